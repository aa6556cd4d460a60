//! A read-only copy of the working tree, for a role that is only to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::paths::temporary_folder;
use crate::platform::modes;
use crate::scratch::private_folder;
use crate::{Entry, Mode, Project, Result, Shelf, Snapshot, os_path, remove_tree};

const RECORD: &str = "copy";

impl Project {
    /// Lays out the files that the gate sees, so nothing that is ignored. An earlier copy is
    /// refilled where it is, as an agent may have it for its working folder.
    pub fn read_only_copy(&self) -> Result<PathBuf> {
        let folder = match self.last_copy()? {
            Some((folder, _)) => {
                fs_err::read_dir(&folder)?.try_for_each(|inner| remove_tree(&inner?.path()))?;
                folder
            }
            None => private_folder(&format!("truegreen-{}-copy", self.store().id()))?,
        };
        let working = self.working_snapshot()?;
        let present = working.entries.iter().filter(|(path, _)| !working.sparse.contains(*path));
        let entries: Vec<(&str, &Entry)> =
            present.map(|(path, entry)| (path.as_str(), entry)).collect();
        let holder = temporary_folder()?;
        self.export(&entries, &working, &folder, &holder.path().join("index"))?;
        for (path, entry) in entries {
            let access = match entry.mode {
                Mode::File => 0o444,
                Mode::Executable => 0o555,
                Mode::Symlink | Mode::Submodule => continue,
            };
            modes::set(&os_path(&folder, path), access)?;
        }
        self.store().write(Shelf::Checkpoints, RECORD, &(&folder, self.walk(&folder)?.entries))?;
        Ok(folder)
    }

    /// The paths that were written in the copy all the same. Tools' caches do not count.
    pub fn edits_to_copy(&self) -> Result<Vec<String>> {
        let Some((folder, entries)) = self.last_copy()? else { return Ok(Vec::new()) };
        let then = Snapshot { entries, ..Snapshot::default() };
        Ok(self.walk(&folder)?.changes_from(&then).into_keys().collect())
    }

    pub fn remove_copy(&self) {
        if let Ok(Some((folder, _))) = self.last_copy() {
            _ = remove_tree(&folder);
        }
    }

    fn last_copy(&self) -> Result<Option<(PathBuf, BTreeMap<String, Entry>)>> {
        let record: Option<(PathBuf, _)> = self.store().read(Shelf::Checkpoints, RECORD)?;
        Ok(record.filter(|(folder, _)| is_own_folder(folder)))
    }
}

/// The temporary folder is everyone's, and may have been emptied since.
fn is_own_folder(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|found| found.is_dir() && modes::is_own(&found))
}
