//! The store's copies of files, by which a snapshot outlives edits.
//!
//! A copy is named by its content's id, and counts only while it still has that content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::walk::content_id;
use crate::{Entry, Error, Mode, Project, Result, Shelf, Store, link_target, os_path};

/// A larger copy is examined only when it is used.
const MOST_EXAMINED_BYTES: u64 = 64 << 20;

impl Project {
    /// Copies files of the working tree into the store.
    pub fn keep(&self, changes: &BTreeMap<String, Option<Entry>>) -> Result<()> {
        self.keep_on(Shelf::Blobs, changes)
    }

    pub(crate) fn keep_on(
        &self,
        shelf: Shelf,
        changes: &BTreeMap<String, Option<Entry>>,
    ) -> Result<()> {
        let [folder, exported] = [shelf, Shelf::Revisions].map(|it| self.store().folder(it));
        for (path, entry) in changes {
            let Some(entry) = entry.as_ref().filter(|entry| entry.mode != Mode::Submodule) else {
                continue;
            };
            if self.vcs().is_some() {
                // Most of the tree is there already. Where it is not, it is copied below.
                _ = std::fs::hard_link(exported.join(&entry.id), folder.join(&entry.id));
            }
            keep_file(&os_path(self.root(), path), entry, &folder)?;
        }
        Ok(())
    }

    /// Where an entry's copy is, or would be.
    pub(crate) fn kept(&self, entry: &Entry) -> PathBuf {
        let found = self.places_of(entry).find(|kept| kept.exists());
        found.unwrap_or_else(|| self.store().folder(Shelf::Blobs).join(&entry.id))
    }

    fn places_of(&self, entry: &Entry) -> impl Iterator<Item = PathBuf> {
        let exported = self.vcs().map(|_| Shelf::Revisions);
        let shelves = [Some(Shelf::Checkpoints), exported, Some(Shelf::Blobs)].into_iter();
        shelves.flatten().map(|shelf| self.store().folder(shelf).join(&entry.id))
    }

    /// A damaged copy is set aside on the way, so that a sound one can take its place.
    pub(crate) fn kept_content(&self, path: &str, entry: &Entry) -> Result<Option<Vec<u8>>> {
        for kept in self.places_of(entry).filter(|kept| kept.exists()) {
            match kept.is_file().then(|| fs_err::read(&kept)).transpose()? {
                Some(content) if self.is_content_of(path, entry, &content)? => {
                    return Ok(Some(content));
                }
                _ => _ = std::fs::rename(&kept, kept.with_extension("damaged")),
            }
        }
        Ok(None)
    }

    fn is_content_of(&self, path: &str, entry: &Entry, content: &[u8]) -> Result<bool> {
        let is_gits = |content: &[u8]| git_id(content) == entry.id;
        if content_id(blake3::hash(content)) == entry.id
            || is_gits(content)
            || str::from_utf8(content).is_ok_and(|it| is_gits(it.replace("\r\n", "\n").as_bytes()))
        {
            return Ok(true);
        }
        // Only Git knows the file's filters, and the repository's kind of id.
        let asked = self.asking_git(path, |git, path| git.id_of(path, content))?;
        Ok(asked.is_some_and(|id| id == entry.id))
    }

    /// Fails unless an entry's content can be had, from a copy or from Git.
    pub fn require_recorded(&self, path: &str, entry: &Entry) -> Result<()> {
        let kept = self.kept(entry);
        let is_there = entry.mode == Mode::Submodule
            || kept.metadata().is_ok_and(|found| found.len() > MOST_EXAMINED_BYTES)
            || self.kept_content(path, entry)?.is_some()
            || self.asking_git(path, |git, _| git.has_blob(&entry.id))? == Some(true);
        is_there.then_some(()).ok_or_else(|| lost(kept, path))
    }
}

pub(crate) fn lost(kept: PathBuf, path: &str) -> Error {
    Error::DamagedRecord { path: kept, why: format!("it no longer holds the earlier {path}") }
}

/// Of a blob, in a repository with SHA-1 ids.
pub(crate) fn git_id(content: &[u8]) -> String {
    let mut hasher = sha1_smol::Sha1::from(format!("blob {}\0", content.len()));
    hasher.update(content);
    hasher.digest().to_string()
}

/// Copies a file's content into a shelf's folder, unless it is there.
pub(crate) fn keep_file(file: &Path, entry: &Entry, shelf: &Path) -> Result<()> {
    let kept = shelf.join(&entry.id);
    match entry.mode {
        _ if kept.is_file() => Ok(()),
        Mode::Symlink => Store::write_file(&kept, link_target(file)?.as_slice()),
        _ => Store::write_file(&kept, fs_err::File::open(file)?),
    }
}
