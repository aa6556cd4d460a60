//! The untouched snapshot, which lies in the run's private folder, and what differs from it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use truegreen_core::{Files, decode};
use truegreen_system::{Content, Difference, Entry, Mode, Snapshot, Vault, link_target, os_path};

use super::audit::{MOST_FILE_BYTES, MOST_FILES};
use crate::files::MOST_SOURCE_BYTES;
use crate::{Error, Result};

/// One commit of the default branch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Head {
    pub commit: String,
    pub tree: String,
}

impl Head {
    pub(super) fn short(&self) -> &str {
        short(&self.commit)
    }

    pub(super) fn vault_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.short())
    }
}

pub(super) fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}

pub(super) struct Baseline {
    pub vault: Vault,
    entries: BTreeMap<String, Entry>,
    paths: Vec<String>,
}

impl Baseline {
    /// Fails unless every byte is the commit's.
    pub(super) fn open(folder: &Path, head: &Head) -> Result<Self> {
        let vault = Vault::open(&head.vault_in(folder));
        let tree = vault.verified_tree();
        truegreen_system::process::check_interrupt()?;
        if tree.ok().as_ref() != Some(&head.tree) {
            let message = format!("the baseline is not an exact copy of {}", head.short());
            return Err(Error::new(
                "baseline",
                message,
                "run `truegreen flow abort`, and start again",
            ));
        }
        let entries = vault.snapshot()?.entries;
        Ok(Self { vault, paths: entries.keys().cloned().collect(), entries })
    }

    pub(super) fn content(&self, path: &str) -> Result<Option<Content>> {
        let Some(Entry { mode, id }) = self.entries.get(path) else { return Ok(None) };
        let bytes = self.vault.read(id, MOST_SOURCE_BYTES)?.unwrap_or_default();
        Ok(Some(Content { mode: *mode, bytes }))
    }

    pub(super) fn listing_of(&self, folder: &Path) -> Result<Snapshot> {
        Ok(Snapshot::of_folder(folder, &self.paths)?)
    }

    /// What was done in `folder` since it had the listing `then`. Of an excess of files or bytes,
    /// only enough is read for the audit to refuse it.
    pub(super) fn changes_in(
        &self,
        folder: &Path,
        then: &Snapshot,
        is_litter: impl Fn(&str) -> bool,
    ) -> Result<Vec<Difference>> {
        let mut changes = Vec::new();
        for (path, entry) in self.listing_of(folder)?.changes_from(then) {
            if !self.contains(&path) && is_litter(&path) {
                continue;
            }
            let after = entry.map(|entry| read(&os_path(folder, &path), entry.mode)).transpose()?;
            let before = self.content(&path)?;
            if before != after && changes.len() <= MOST_FILES {
                changes.push(Difference { path, before, after, is_ignored: false });
            }
        }
        Ok(changes)
    }

    /// The id of the tree that has the changes.
    pub(super) fn tree_with(&self, changes: &[Difference]) -> Result<String> {
        let mut entries = BTreeMap::new();
        for (path, Content { mode, bytes }) in written(changes) {
            entries.insert(path.to_owned(), Entry { mode: *mode, id: self.vault.store(bytes)? });
        }
        Ok(self.vault.changed_tree(&entries)?)
    }
}

pub(super) fn written(changes: &[Difference]) -> impl Iterator<Item = (&str, &Content)> {
    changes.iter().filter_map(|change| Some((&*change.path, change.after.as_ref()?)))
}

fn read(file: &Path, mode: Mode) -> Result<Content> {
    let mut bytes = Vec::new();
    match mode {
        Mode::Symlink => bytes = link_target(file)?,
        _ => {
            _ = fs_err::File::open(file)?
                .take(MOST_FILE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)?
        }
    }
    Ok(Content { mode, bytes })
}

impl Files for Baseline {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        let entry = self.entries.get(path).filter(|it| it.mode != Mode::Symlink)?;
        decode(&self.vault.read(&entry.id, MOST_SOURCE_BYTES).ok()??)
    }
}
