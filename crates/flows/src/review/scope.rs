//! Which change is under review.

use serde::{Deserialize, Serialize};
use truegreen_system::Snapshot;

use crate::{Against, Checkpoint, Desk, Error, Result};

#[derive(Serialize, Deserialize)]
pub(super) struct Scope {
    pub against: Against,
    /// What `against` stood for when the run began. It has no files where there is no base.
    pub base: Checkpoint,
    /// The tree as it was reviewed, or until then, as the run began.
    pub mark: Checkpoint,
}

/// One changed file.
pub(super) struct Change {
    pub path: String,
    pub diff: String,
}

impl Scope {
    pub(super) fn find(against: Against, desk: &Desk<'_>) -> Result<Self> {
        let scope = Self { base: base_for(&against, desk)?, against, mark: desk.checkpoint()? };
        if !scope.files(desk)?.is_empty() {
            return Ok(scope);
        }
        if scope.against != Against::Task {
            return Err(Error::usage(
                "there is no change to review",
                "to review commits, name the one before them with --base",
            ));
        }
        // Asking for a review after the work has passed the gate opens a new task, which is empty.
        let wider = Self::find(Against::Usual, desk)?;
        desk.note(
            "the task has changed nothing, so all that differs from the usual base is reviewed",
        );
        Ok(wider)
    }

    /// The base to check against. A commit or a new task during the run cannot move it.
    pub(super) fn pinned(&self, desk: &Desk<'_>) -> Result<Against> {
        let has_moved = base_for(&self.against, desk)?.tree() != self.base.tree();
        Ok(if has_moved { (&self.base).into() } else { self.against.clone() })
    }

    pub(super) fn files(&self, desk: &Desk<'_>) -> Result<Vec<String>> {
        Ok(self.changes(desk)?.into_iter().map(|change| change.path).collect())
    }

    /// The files that are as the base has them.
    pub(super) fn unchanged_files(&self, desk: &Desk<'_>) -> Result<Vec<String>> {
        let (mut paths, changed) = (desk.paths_at(&self.base)?, self.files(desk)?);
        paths.retain(|path| changed.binary_search(path).is_err());
        Ok(paths)
    }

    pub(super) fn changes(&self, desk: &Desk<'_>) -> Result<Vec<Change>> {
        changes_since(&self.base, desk)
    }
}

pub(super) fn changes_since(checkpoint: &Checkpoint, desk: &Desk<'_>) -> Result<Vec<Change>> {
    let changes = desk.changes_since(checkpoint)?.into_iter();
    Ok(changes.map(|change| Change { diff: change.diff(), path: change.path }).collect())
}

fn base_for(against: &Against, desk: &Desk<'_>) -> Result<Checkpoint> {
    match desk.base(against)? {
        Some(base) => Ok(base),
        None => Ok(desk.project().checkpoint_of(&Snapshot::default(), None)?),
    }
}
