//! The tree against which a task's work is measured.

use truegreen_core::{Base, BaseSource};
use truegreen_system::{Project, Repository, Snapshot};

use super::Task;
use super::history::Start;
use crate::Result;
use crate::survey::{Basis, Position};

impl Task {
    /// The tree as it stood, moved past any commits of other people that have arrived since.
    pub(crate) fn basis(&self, project: &Project, position: &Position) -> Result<Basis> {
        let Some((repository, start)) = project.repository().zip(self.start(project, position)?)
        else {
            if self.git_rev().is_some() {
                return Ok(Basis::none("the task's commit is no longer here"));
            }
            let note = "the task's revision is no longer in the history, so its base is the tree as it stood";
            let is_lost = self.system.is_some() && self.rev.is_some();
            return Ok(self.as_kept(project, is_lost.then(|| note.to_owned())));
        };
        let Start { rev, source, note } = start;
        let has_moved = self.rev.as_ref() != Some(&rev);
        if self.system.is_some() && !has_moved {
            return Ok(self.as_kept(project, note));
        }
        let mut basis = Basis::commit(repository, rev, source)?;
        basis.notes.extend(note);
        let snapshot = basis.snapshot.get_or_insert_default();
        let mut edits = self.uncommitted.clone();
        if has_moved {
            // The user's earlier edits still apply to the files that nobody else has touched.
            let original = self.original(repository);
            let arrived = original.as_ref().map(|original| snapshot.changes_from(original));
            if let Some(original) = original.filter(|_| self.system.is_some()) {
                edits = self.kept_tree().changes_from(&original);
            }
            edits.retain(|path, _| arrived.as_ref().is_some_and(|it| !it.contains_key(path)));
        }
        basis.is_commit &= edits.is_empty();
        snapshot.apply(edits);
        Ok(basis)
    }

    fn original(&self, repository: Repository<'_>) -> Option<Snapshot> {
        repository.snapshot_of(self.rev.as_deref()?).ok()
    }

    /// All of the tree, for a task that has no commit under it or is not Git's.
    fn kept_tree(&self) -> Snapshot {
        let mut tree = Snapshot::default();
        tree.apply(self.uncommitted.clone());
        tree
    }

    fn as_kept(&self, project: &Project, note: Option<String>) -> Basis {
        let rev = self.rev_in(project).filter(|_| self.system.is_some()).map(str::to_owned);
        Basis {
            base: Base { rev, source: BaseSource::Task },
            snapshot: Some(self.kept_tree()),
            is_commit: false,
            notes: Vec::from_iter(note),
        }
    }
}
