//! What was done to the repository itself since a checkpoint. None of it is ever taken back.

use serde::{Deserialize, Serialize};

use super::Checkpoint;
use crate::{Project, Result};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Standing {
    branch: Option<String>,
    stash: Option<String>,
    index: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Move {
    /// `None` is a detached HEAD.
    Switched {
        from: Option<String>,
        to: Option<String>,
    },
    /// The checkpoint's commit is no longer in the branch's history.
    Rewound,
    /// The stash changed, and with it files that had uncommitted work.
    StashedWork,
    Stashed,
    Committed,
    Staged,
}

impl Standing {
    pub(super) fn of(project: &Project) -> Result<Self> {
        let Some(git) = project.git() else { return Ok(Self::default()) };
        // An index with a conflict has no id, which is a state like any other.
        let index = git.staged_snapshot(None).ok().map(|staged| staged.id());
        Ok(Self { branch: git.branch()?, stash: git.commit("refs/stash")?, index })
    }
}

impl Project {
    /// The gravest, if there were several. Making a repository where there was none is no move.
    pub fn move_since(&self, checkpoint: &Checkpoint) -> Result<Option<Move>> {
        let Some(git) = self.git() else { return Ok(None) };
        let (snapshot, record) = self.recall(checkpoint)?;
        let (then, now, head) = (record.standing, Standing::of(self)?, git.commit("HEAD")?);
        if then.branch.is_none() && checkpoint.rev.is_none() {
            return Ok(None);
        }
        let descends = match (checkpoint.rev(), &head) {
            (Some(rev), Some(head)) => rev == head || git.is_ancestor(rev, head)?,
            (rev, _) => rev.is_none(),
        };
        let took_work = || -> Result<bool> {
            let changes = self.working_snapshot()?.changes_from(&snapshot);
            Ok(changes.keys().any(|path| record.uncommitted.contains_key(path)))
        };
        Ok(match () {
            () if then.branch != now.branch => {
                Some(Move::Switched { from: then.branch, to: now.branch })
            }
            () if !descends => Some(Move::Rewound),
            () if then.stash != now.stash && took_work()? => Some(Move::StashedWork),
            () if head != checkpoint.rev => Some(Move::Committed),
            () if then.stash != now.stash => Some(Move::Stashed),
            () => (then.index != now.index).then_some(Move::Staged),
        })
    }

    /// What was uncommitted at a checkpoint, as a patch on its commit.
    pub fn uncommitted_at(&self, checkpoint: &Checkpoint) -> Result<String> {
        let (then, committed) = (self.snapshot_at(checkpoint)?, self.committed(checkpoint.rev())?);
        let mut patch = String::new();
        for path in then.changes_from(&committed).into_keys() {
            let read = |side: &crate::Snapshot| -> Result<Option<super::Content>> {
                let Some(entry) = side.entries.get(&path) else { return Ok(None) };
                let bytes = self.read_recorded(&path, entry, u64::MAX)?;
                Ok(bytes.map(|bytes| super::Content { mode: entry.mode, bytes }))
            };
            let (before, after) = (read(&committed)?, read(&then)?);
            patch += &super::patch::for_applying(&path, before.as_ref(), after.as_ref());
        }
        Ok(patch)
    }

    /// The files whose uncommitted work at a checkpoint is gone, as they were deleted or are as the
    /// commit has them. Each comes with the patch that brings it back.
    pub fn discarded_since(&self, checkpoint: &Checkpoint) -> Result<Vec<(String, String)>> {
        let uncommitted = self.recall(checkpoint)?.1.uncommitted;
        if uncommitted.is_empty() {
            return Ok(Vec::new());
        }
        let still = self.working_snapshot()?.changes_from(&self.committed(checkpoint.rev())?);
        let discarded = self.edits(checkpoint)?.into_iter().filter(|edit| {
            let is_gone =
                edit.after.is_none() || !(edit.is_ignored || still.contains_key(&edit.path));
            edit.before.is_some() && uncommitted.contains_key(&edit.path) && is_gone
        });
        let way_back = |super::Difference { path, before, after, .. }| {
            let patch = super::patch::for_applying(&path, after.as_ref(), before.as_ref());
            (path, patch)
        };
        Ok(discarded.map(way_back).collect())
    }
}
