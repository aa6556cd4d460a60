//! Checkpoints: the working tree as it stood, to compare with and to go back to.
//!
//! One is a commit's id, and copies of the files that differed from that commit. It lives in the
//! store, so the user's branch, index and stash are never written, and no repository is needed.

mod copy;
mod difference;
mod hiding;
mod moves;
mod patch;
mod rewrite;
#[cfg(test)]
mod tests;
mod uncommitted;

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

pub use difference::{Content, Difference};
pub use moves::Move;
use serde::{Deserialize, Serialize};
use truegreen_core::digest;

use self::hiding::IgnoreRules;
use self::moves::Standing;
use crate::{Entry, Error, Project, Result, Shelf, Snapshot, remove_tree};

/// Names a record in the store, and lasts until [`Project::forget_checkpoints`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    name: String,
    tree: String,
    rev: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// A file that is older than this was there already.
    taken: SystemTime,
    uncommitted: BTreeMap<String, Option<Entry>>,
    rules: IgnoreRules,
    set_aside: BTreeSet<String>,
    standing: Standing,
}

impl Checkpoint {
    /// The id of its files, as a receipt has it.
    pub fn tree(&self) -> &str {
        &self.tree
    }

    /// The commit that was checked out.
    pub fn rev(&self) -> Option<&str> {
        self.rev.as_deref()
    }
}

impl Project {
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        let rev = self.git().map(|git| git.commit("HEAD")).transpose()?.flatten();
        let working = self.working_snapshot()?;
        let uncommitted = working.changes_from(&self.committed(rev.as_deref())?);
        self.keep_on(Shelf::Checkpoints, &uncommitted)?;
        self.record(&working, rev, uncommitted, &working, SystemTime::now())
    }

    /// A checkpoint of a base: the commit `rev`, or a task's snapshot on top of it.
    pub fn checkpoint_of(&self, base: &Snapshot, rev: Option<String>) -> Result<Checkpoint> {
        let uncommitted = base.changes_from(&self.committed(rev.as_deref())?);
        for entry in uncommitted.values().flatten() {
            // Tasks prune their copies, so these are linked to where the checkpoint keeps its own.
            let own = self.store().folder(Shelf::Checkpoints).join(&entry.id);
            let tasks = self.kept(entry);
            if !own.exists() && tasks.exists() && std::fs::hard_link(&tasks, &own).is_err() {
                fs_err::copy(tasks, own)?;
            }
        }
        self.record(base, rev, uncommitted, &self.working_snapshot()?, SystemTime::UNIX_EPOCH)
    }

    fn record(
        &self,
        tree: &Snapshot,
        rev: Option<String>,
        uncommitted: BTreeMap<String, Option<Entry>>,
        working: &Snapshot,
        taken: SystemTime,
    ) -> Result<Checkpoint> {
        let record = Record {
            taken,
            uncommitted,
            rules: IgnoreRules::of(self, working)?,
            set_aside: working.set_aside.clone(),
            standing: Standing::of(self)?,
        };
        let tree = tree.id();
        let name = digest([&tree, &format!("{:?}", SystemTime::now())]);
        self.store().write(Shelf::Checkpoints, &name, &record)?;
        Ok(Checkpoint { name, tree, rev })
    }

    pub fn snapshot_at(&self, checkpoint: &Checkpoint) -> Result<Snapshot> {
        Ok(self.recall(checkpoint)?.0)
    }

    /// The files that source control would show as changed since a checkpoint.
    pub fn differences(&self, checkpoint: &Checkpoint) -> Result<Vec<Difference>> {
        let mut differences = self.edits(checkpoint)?;
        differences.retain(|difference| !(difference.is_ignored && difference.before.is_none()));
        Ok(differences)
    }

    /// What was written since a checkpoint, by the ignore rules of that time: a new rule hides
    /// nothing, and a file that a dropped rule uncovers is not new.
    pub fn edits(&self, checkpoint: &Checkpoint) -> Result<Vec<Difference>> {
        let (then, record) = self.recall(checkpoint)?;
        let mut now = self.working_snapshot()?;
        let hidden = hiding::see_as_before(self, &record, &then, &mut now)?;
        difference::between(self, &then, &now, &hidden)
    }

    /// Drops every checkpoint.
    pub fn forget_checkpoints(&self) {
        for name in self.store().list(Shelf::Checkpoints) {
            _ = remove_tree(&self.store().folder(Shelf::Checkpoints).join(name));
        }
    }

    fn committed(&self, rev: Option<&str>) -> Result<Snapshot> {
        self.git()
            .zip(rev)
            .map_or_else(|| Ok(Snapshot::default()), |(git, rev)| git.snapshot_of(rev))
    }

    fn recall(&self, checkpoint: &Checkpoint) -> Result<(Snapshot, Record)> {
        let damaged = |why: &str| Error::DamagedRecord {
            path: self.store().path(Shelf::Checkpoints, &checkpoint.name),
            why: why.to_owned(),
        };
        let record: Option<Record> = self.store().read(Shelf::Checkpoints, &checkpoint.name)?;
        let record = record.ok_or_else(|| damaged("the checkpoint is gone"))?;
        let mut snapshot = self.committed(checkpoint.rev())?;
        snapshot.apply(record.uncommitted.clone());
        match snapshot.id() == checkpoint.tree {
            true => Ok((snapshot, record)),
            false => Err(damaged("the repository no longer holds the checkpoint's commit")),
        }
    }
}
