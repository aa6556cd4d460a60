//! The contents of a snapshot's entries, from the store's copies or from Git.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, PoisonError};
use std::time::SystemTime;

use super::Project;
use super::copies::lost;
use crate::platform::{inodes, links};
use crate::{Entry, Git, Result, Snapshot, os_path, require_room};

impl Project {
    /// The content of an entry of a commit, the index or a kept snapshot.
    pub fn read_recorded(&self, path: &str, entry: &Entry, most: u64) -> Result<Option<Vec<u8>>> {
        if self.kept(entry).metadata().is_ok_and(|kept| kept.len() > most) {
            return Ok(None);
        }
        match self.kept_content(path, entry)? {
            None => Ok(self.asking_git(path, |git, _| git.blob(&entry.id, most))?.flatten()),
            kept => Ok(kept),
        }
    }

    /// Puts a question to the repository that holds `path`, with the path as that knows it.
    pub(crate) fn asking_git<T>(
        &self,
        path: &str,
        question: impl FnOnce(&Git, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.submodule_of(path) {
            Some((folder, inner)) => question(&inner, &path[folder.len() + 1..]).map(Some),
            None => self.git.as_ref().map(|git| question(git, path)).transpose(),
        }
    }

    /// The innermost checked-out submodule that holds `path`, and its folder.
    fn submodule_of<'a>(&self, path: &'a str) -> Option<(&'a str, Arc<Git>)> {
        let git = self.git.as_ref()?;
        let mut known = self.submodules.lock().unwrap_or_else(PoisonError::into_inner);
        path.rmatch_indices('/').find_map(|(end, _)| {
            let folder = &path[..end];
            let inner = known
                .entry(folder.to_owned())
                .or_insert_with(|| git.submodule(folder).map(Arc::new));
            Some((folder, inner.clone()?))
        })
    }

    /// Writes `entries` under `folder`, leaving Git's index for them at `index`.
    pub(crate) fn export(
        &self,
        entries: &[(&str, &Entry)],
        working: &Snapshot,
        folder: &Path,
        index: &Path,
    ) -> Result<()> {
        let mut own = Vec::new();
        let mut nested: BTreeMap<&str, (Arc<Git>, Vec<_>)> = BTreeMap::new();
        for &(path, entry) in entries {
            let is_only_on_disk = self.git.is_none() || working.unrecorded.contains(path);
            if let Some(content) = self.kept_content(path, entry)? {
                entry.mode.create(&os_path(folder, path), &content)?;
            } else if is_only_on_disk && working.entries.get(path) == Some(entry) {
                copy_file(&os_path(&self.root, path), &os_path(folder, path))?;
            } else if self.git.is_none() {
                return Err(lost(self.kept(entry), path));
            } else if let Some((inside, inner)) = self.submodule_of(path) {
                nested
                    .entry(inside)
                    .or_insert((inner, Vec::new()))
                    .1
                    .push((&path[inside.len() + 1..], entry));
            } else {
                own.push((path, entry));
            }
        }
        for (inside, (inner, entries)) in nested {
            inner.export(&entries, &os_path(folder, inside), index)?;
            fs_err::remove_file(index)?;
        }
        let Some(Err(error)) = self.git.as_ref().map(|git| git.export(&own, folder, index)) else {
            return Ok(());
        };
        // Git's own words name neither of these causes.
        require_room(index.parent().expect("the index is in a folder"))?;
        own.iter().try_for_each(|(path, entry)| self.require_recorded(path, entry))?;
        Err(error)
    }
}

fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    copy.parent().map(fs_err::create_dir_all).transpose()?;
    if original.is_symlink() {
        return Ok(links::create(fs_err::read_link(original)?, copy)?);
    }
    fs_err::copy(original, copy)?;
    // Some systems copy the date too, and build tools must take the file for new.
    Ok(inodes::set_date(copy, SystemTime::now())?)
}
