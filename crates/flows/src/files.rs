//! The trees that a workflow reads, in the form that the gate's audits take.

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::{Change, FileChange, Files, decode};
use truegreen_system::{Checkpoint, Content, Project, Snapshot};

use crate::Result;

/// A larger file is not read as source.
pub(crate) const MOST_SOURCE_BYTES: u64 = 8 << 20;

/// The files of a checkpoint.
pub(crate) struct Recorded<'a> {
    project: &'a Project,
    pub snapshot: Snapshot,
    paths: Vec<String>,
}

impl<'a> Recorded<'a> {
    pub(crate) fn at(checkpoint: &Checkpoint, project: &'a Project) -> Result<Self> {
        let snapshot = project.snapshot_at(checkpoint)?;
        Ok(Self { project, paths: snapshot.entries.keys().cloned().collect(), snapshot })
    }
}

impl Files for Recorded<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        let entry = self.snapshot.entries.get(path)?;
        decode(&self.project.read_recorded(path, entry, MOST_SOURCE_BYTES).ok()??)
    }
}

/// A tree in which some files have other contents, or with `None` are gone.
pub(crate) struct Overlay<'a> {
    under: &'a dyn Files,
    changed: BTreeMap<&'a str, Option<&'a Content>>,
    paths: Vec<String>,
}

impl<'a> Overlay<'a> {
    pub(crate) fn new(
        under: &'a dyn Files,
        changed: impl Iterator<Item = (&'a str, Option<&'a Content>)>,
    ) -> Self {
        let changed: BTreeMap<_, _> = changed.collect();
        let all = under.paths().iter().map(String::as_str).chain(changed.keys().copied());
        let present = BTreeSet::from_iter(all.filter(|path| changed.get(path) != Some(&None)));
        Self { under, paths: present.into_iter().map(str::to_owned).collect(), changed }
    }
}

impl Files for Overlay<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        match self.changed.get(path) {
            Some(content) => (*content)?.text(),
            None => self.under.text(path),
        }
    }
}

/// What became of each of the `changed` paths. A move is a deletion and an addition.
pub(crate) fn change(
    changed: impl Iterator<Item = String>,
    before: &dyn Files,
    after: &dyn Files,
) -> Change {
    let file = |path: String| match (before.contains(&path), after.contains(&path)) {
        (false, _) => FileChange::Added(path),
        (_, false) => FileChange::Deleted(path),
        _ => FileChange::Edited(path),
    };
    Change { files: changed.map(file).collect() }
}
