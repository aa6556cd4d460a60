//! One file on the two sides of a comparison, with its contents.

use std::collections::BTreeSet;
use std::path::Path;

use crate::paths::temporary_folder;
use crate::{Entry, Mode, Project, Result, Snapshot, link_target, os_path};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub path: String,
    /// `None` for a file that was added.
    pub before: Option<Content>,
    /// `None` for a file that was deleted.
    pub after: Option<Content>,
    /// Whether an ignore rule now keeps it out of the gate's sight.
    pub is_ignored: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Content {
    pub mode: Mode,
    /// For a link, its target.
    pub bytes: Vec<u8>,
}

impl Difference {
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.before, &mut self.after);
    }

    /// As a unified diff to read. A binary file is only named.
    pub fn diff(&self) -> String {
        super::patch::for_reading(self)
    }
}

impl Content {
    /// `None` for a link, or a binary file.
    pub fn text(&self) -> Option<String> {
        (self.mode != Mode::Symlink).then(|| truegreen_core::decode(&self.bytes)).flatten()
    }

    pub(super) fn read(file: &Path) -> Result<Option<Self>> {
        let Some(mode) = Mode::on_disk(file) else { return Ok(None) };
        let bytes = match mode {
            Mode::Symlink => link_target(file)?,
            _ => fs_err::read(file)?,
        };
        Ok(Some(Self { mode, bytes }))
    }
}

/// `now` is on the disk. The files of `then` are checked out, so that the two sides have been
/// through the same filters.
pub(super) fn between(
    project: &Project,
    then: &Snapshot,
    now: &Snapshot,
    hidden: &BTreeSet<String>,
) -> Result<Vec<Difference>> {
    let changes = now.changes_from(then);
    let is_file = |entry: &&Entry| entry.mode != Mode::Submodule;
    let old: Vec<(&str, &Entry)> = changes
        .keys()
        .filter_map(|path| Some((path.as_str(), then.entries.get(path).filter(is_file)?)))
        .collect();
    let holder = temporary_folder()?;
    let checkout = holder.path().join("tree");
    if !old.is_empty() {
        project.export(&old, &Snapshot::default(), &checkout, &holder.path().join("index"))?;
    }
    let mut differences = Vec::new();
    for path in changes.keys() {
        let read = |side: &Snapshot, root: &Path| match side.entries.get(path).filter(is_file) {
            Some(_) => Content::read(&os_path(root, path)),
            None => Ok(None),
        };
        let (before, after) = (read(then, &checkout)?, read(now, project.root())?);
        if before != after {
            let is_ignored = hidden.contains(path);
            differences.push(Difference { path: path.clone(), before, after, is_ignored });
        }
    }
    Ok(differences)
}
