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
}
