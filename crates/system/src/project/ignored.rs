//! What lies in a working tree and is no part of its snapshot.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use super::{Project, relative};
use crate::folders::{ToolFolder, tool_folder};
use crate::vcs::is_history;
use crate::{Result, Snapshot, os_path};

impl Project {
    /// What is on the disk and not in `working`: files, and whole folders.
    pub(crate) fn ignored(&self, working: &Snapshot) -> Result<BTreeSet<String>> {
        if let Some(git) = &self.git {
            return Ok(git
                .ignored()?
                .into_iter()
                .chain(working.set_aside.iter().cloned())
                .collect());
        }
        let parents = working
            .entries
            .keys()
            .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
        let folders: BTreeSet<&str> = parents.chain([""]).collect();
        let mut ignored = BTreeSet::new();
        for folder in &folders {
            for found in fs_err::read_dir(os_path(&self.root, folder))? {
                let path = relative(&self.root, &found?.path());
                if !folders.contains(path.as_str()) && !working.entries.contains_key(&path) {
                    ignored.insert(path);
                }
            }
        }
        Ok(ignored)
    }

    /// The ignored files that are not some tool's own, up to a number that keeps this quick.
    pub fn ignored_files(&self, working: &Snapshot) -> Result<Vec<String>> {
        const MOST: usize = 5000;
        let mut waiting: VecDeque<PathBuf> =
            self.ignored(working)?.iter().map(|path| os_path(&self.root, path)).collect();
        let mut files = Vec::new();
        while let Some(next) = waiting.pop_front().filter(|_| files.len() < MOST) {
            if self.vcs.is_some() && next.file_name().is_some_and(is_history) {
                continue;
            }
            if next.is_file() {
                files.push(relative(&self.root, &next));
            } else if !next.is_symlink() && tool_folder(&next).is_none() {
                waiting.extend(
                    next.read_dir().into_iter().flatten().flatten().map(|inner| inner.path()),
                );
            }
        }
        Ok(files)
    }

    /// Removes the unignored caches, such as `__pycache__`, that have appeared between two snapshots.
    pub fn remove_new_caches(&self, before: &Snapshot, after: &Snapshot) {
        // A tool may write into a folder, such as `build`, that holds files of the project's too.
        let is_shared = |path: &str| {
            let inside = format!("{path}/");
            let next = before.entries.range(inside.clone()..).next();
            before.entries.contains_key(path)
                || next.is_some_and(|(own, _)| own.starts_with(&inside))
        };
        let new = after.set_aside.difference(&before.set_aside).filter(|path| !is_shared(path));
        for folder in new.map(|path| os_path(&self.root, path)) {
            if tool_folder(&folder) == Some(ToolFolder::Cache) {
                _ = crate::remove_tree(&folder);
            }
        }
    }

    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        match (&self.git, &self.vcs) {
            (Some(git), _) => git.is_ignored(path),
            (None, Some(vcs)) => vcs.is_ignored(path),
            (None, None) => Ok(false),
        }
    }
}
