//! The snapshot of a working tree: what the current revision has, and what is not ignored.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::GitignoreBuilder;

use super::{Sight, Vcs, is_checkout_root, is_history};
use crate::folders::{set_tool_folders_aside, tool_folder};
use crate::paths::folders_above;
use crate::project::relative;
use crate::{Result, Snapshot, Store, os_path};

#[derive(Default)]
struct Unignored {
    files: Vec<String>,
    /// Tools' folders, and other checkouts.
    set_aside: BTreeSet<String>,
}

impl Vcs {
    /// Every file is read, since several systems miss an edit that keeps a file's size and date.
    pub(crate) fn working_snapshot(&self, store: &Store) -> Result<Snapshot> {
        let recorded = self.current()?.map(|it| self.snapshot_of(&it, store)).transpose()?;
        let tracked = recorded.unwrap_or_default().entries;
        let Unignored { mut files, mut set_aside } = self.unignored()?;
        files.retain(|path| {
            !tracked.contains_key(path) && !os_path(&self.root, path).starts_with(store.home())
        });
        set_aside.extend(set_tool_folders_aside(&self.root, &mut files));
        let mut snapshot = Snapshot { set_aside, ..Snapshot::default() };
        snapshot.add_from_disk(&self.root, tracked.keys().chain(&files))?;
        snapshot.untracked.extend(files.into_iter().filter(|it| snapshot.entries.contains_key(it)));
        Ok(snapshot)
    }

    pub(crate) fn is_ignored(&self, path: &str) -> Result<bool> {
        let Unignored { files, set_aside } = self.unignored()?;
        let is_inside = |inner: &String| Path::new(inner).starts_with(path);
        Ok(!files.iter().chain(&set_aside).any(is_inside))
    }

    fn unignored(&self) -> Result<Unignored> {
        match self.system.sight()? {
            Sight::Only(files) => Ok(self.outside_other_checkouts(files)),
            Sight::AllBut(ignored) => self.walk(&ignored, &[]),
            Sight::ByIgnoreFiles => self.walk(&[], self.ignore_files),
        }
    }

    fn outside_other_checkouts(&self, mut files: Vec<String>) -> Unignored {
        let folders: BTreeSet<&str> = files.iter().flat_map(|path| folders_above(path)).collect();
        let nested = folders.into_iter().filter(|it| is_checkout_root(&os_path(&self.root, it)));
        let set_aside: BTreeSet<String> = nested.map(str::to_owned).collect();
        files.retain(|path| {
            let path = Path::new(path);
            !path.iter().any(is_history) && !set_aside.iter().any(|it| path.starts_with(it))
        });
        Unignored { files, set_aside }
    }

    fn walk(&self, ignored: &[String], ignore_files: &[&str]) -> Result<Unignored> {
        let ignored: HashSet<PathBuf> = ignored.iter().map(|it| os_path(&self.root, it)).collect();
        let mut patterns = GitignoreBuilder::new(&self.root);
        self.ignore.iter().for_each(|line| _ = patterns.add_line(None, line));
        let patterns = patterns.build().map_err(std::io::Error::other)?;

        let mut walker = ignore::WalkBuilder::new(&self.root);
        walker.standard_filters(false).require_git(false);
        walker.git_global(ignore_files.contains(&".gitignore"));
        ignore_files.iter().for_each(|name| _ = walker.add_custom_ignore_filename(name));
        let (set_aside, aside) = mpsc::channel();
        walker.filter_entry(move |found| {
            let (path, is_folder) = (found.path(), found.file_type().is_some_and(|it| it.is_dir()));
            let is_left_out = is_history(found.file_name())
                || ignored.contains(path)
                || patterns.matched(path, is_folder).is_ignore();
            if !is_left_out && is_folder && (tool_folder(path).is_some() || is_checkout_root(path))
            {
                _ = set_aside.send(path.to_owned());
                return false;
            }
            !is_left_out
        });
        let mut listed = Unignored::default();
        for found in walker.build() {
            crate::process::check_interrupt()?;
            let found = found.map_err(std::io::Error::other)?;
            if found.file_type().is_some_and(|kind| !kind.is_dir()) {
                listed.files.push(relative(&self.root, found.path()));
            }
        }
        listed.set_aside.extend(aside.try_iter().map(|folder| relative(&self.root, &folder)));
        Ok(listed)
    }
}
