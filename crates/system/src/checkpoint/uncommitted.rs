//! The work that was uncommitted at a checkpoint, and so may be nowhere else.

use std::collections::HashSet;

use super::{Checkpoint, Content, Difference, patch};
use crate::{Project, Result, Snapshot};

impl Project {
    /// All of it, as a patch on the checkpoint's commit.
    pub fn uncommitted_at(&self, checkpoint: &Checkpoint) -> Result<String> {
        let as_patch = |work: &Difference| {
            patch::for_applying(&work.path, work.before.as_ref(), work.after.as_ref())
        };
        Ok(self.uncommitted(checkpoint, |_| true)?.iter().map(as_patch).collect())
    }

    /// The files in which `edits` leave nothing of it, each with a patch that holds it.
    pub fn discarded_by(
        &self,
        edits: &[Difference],
        checkpoint: &Checkpoint,
    ) -> Result<Vec<(String, String)>> {
        let edit_of = |path: &str| edits.iter().find(|edit| edit.path == path);
        let works = self.uncommitted(checkpoint, |path| edit_of(path).is_some())?;
        let discarded = works.into_iter().filter_map(|work| {
            let edit = edit_of(&work.path)?;
            let is_lost =
                shows_in(&work, edit.before.as_ref()) && !shows_in(&work, edit.after.as_ref());
            let onto = edit.after.as_ref().and(work.before.as_ref().or(edit.after.as_ref()));
            is_lost.then(|| {
                (work.path.clone(), patch::for_applying(&work.path, onto, work.after.as_ref()))
            })
        });
        Ok(discarded.collect())
    }

    /// From the commit to the checkpoint.
    fn uncommitted(
        &self,
        checkpoint: &Checkpoint,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Difference>> {
        let (then, committed) = (self.snapshot_at(checkpoint)?, self.committed(checkpoint.rev())?);
        let difference = |path: String| {
            let read = |side: &Snapshot| -> Result<Option<Content>> {
                let Some(entry) = side.entries.get(&path) else { return Ok(None) };
                let bytes = self.read_recorded(&path, entry, u64::MAX)?;
                Ok(bytes.map(|bytes| Content { mode: entry.mode, bytes }))
            };
            Ok(Difference {
                before: read(&committed)?,
                after: read(&then)?,
                is_ignored: false,
                path,
            })
        };
        then.changes_from(&committed)
            .into_keys()
            .filter(|path| is_wanted(path))
            .map(difference)
            .collect()
    }
}

/// Whether `file` has a line that `work` added; or if it added none, is not as it was without it.
fn shows_in(work: &Difference, file: Option<&Content>) -> bool {
    let lines = |content: Option<&Content>| -> HashSet<String> {
        let text = content.and_then(Content::text).unwrap_or_default();
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    };
    let added = &lines(work.after.as_ref()) - &lines(work.before.as_ref());
    match added.is_empty() {
        true => work.after.is_some() && file.is_some() && file != work.before.as_ref(),
        false => !added.is_disjoint(&lines(file)),
    }
}
