//! The first stage: which tree is checked, against which base, and what differs between them.

mod base;
mod change;
mod ci;
mod lines;
mod side;
pub(crate) mod table;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use base::{Basis, default_ancestor};
pub(crate) use change::change_between;
pub(crate) use ci::{is_ci, target as ci_target};
pub(crate) use lines::{changed_lines, edits, hunks};
use serde::{Deserialize, Serialize};
pub(crate) use side::{MOST_SOURCE_BYTES, Side};
use truegreen_core::{Base, BaseSource, Change, Finding};
use truegreen_system::{Checkpoint, Commit, Git, Project, Repository, Snapshot};

use crate::task::Task;
use crate::{Error, Result};

/// What a change is measured against.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Against {
    /// CI's target, the default branch, an unsettled task or the current revision.
    #[default]
    Usual,
    /// The common ancestor with a revision.
    Revision(String),
    /// The tree as it stood when the task began.
    Task,
    /// The current revision, with the index in place of the working tree.
    Staged,
    /// As `Revision`, for a scratch copy in which the files that are left out are as HEAD has them.
    Partial { revision: String, left_out: Vec<String> },
    /// A workflow's checkpoint. Such a check has no part in the task, and leaves no receipt.
    Checkpoint(Checkpoint),
}

impl From<&Checkpoint> for Against {
    fn from(checkpoint: &Checkpoint) -> Self {
        Self::Checkpoint(checkpoint.clone())
    }
}

pub(crate) struct Survey<'a> {
    pub project: &'a Project,
    pub working: Arc<Snapshot>,
    /// The tree under check: the working tree, or what a commit would hold.
    pub subject: Side<'a>,
    pub is_staged: bool,
    pub head: Option<String>,
    pub base: Base,
    /// `None` when there is no base.
    pub before: Option<Side<'a>>,
    /// Whether the base is a commit as it stands, without a task's uncommitted files.
    pub base_is_commit: bool,
    pub task: Option<Task>,
    pub change: Change,
    pub notes: Vec<String>,
    pub findings: Vec<Finding>,
}

impl<'a> Survey<'a> {
    pub(crate) fn take(project: &'a Project, against: &Against) -> Result<Self> {
        let (working, position) = std::thread::scope(|scope| {
            let working = scope.spawn(|| project.working_snapshot());
            let position = Position::find(project);
            (working.join().expect("listing does not panic"), position)
        });
        let (working, position) = (Arc::new(working?), position?);
        let subject = subject(project, against, &working)?;
        let is_staged = !subject.is_working_tree();
        let Basis { base, snapshot, is_commit, mut notes } =
            base::choose(project, against, &position, &subject.id)?;
        let before =
            snapshot.map(|snapshot| Side::recorded(project, snapshot, Some(Arc::clone(&working))));
        let change =
            before.as_ref().map(|before| change_between(before, &subject)).unwrap_or_default();
        if is_staged && before.is_some() && change.files.is_empty() {
            notes.push("nothing is staged, so no uncommitted edit was checked".to_owned());
        }
        if let Some(before) = before.as_ref().filter(|_| !is_commit || project.git().is_none()) {
            before.require_recorded(change.files.iter().filter_map(|file| file.before()))?;
        }
        notes.extend(table::settle(project)?);
        let rests_on_the_task = !matches!(base.source, BaseSource::Explicit | BaseSource::Ci)
            && !matches!(against, Against::Checkpoint(_));
        let findings = match position.task.as_ref().filter(|task| !task.is_settled(&subject.id)) {
            Some(task) if rests_on_the_task => Vec::from_iter(task.lost_start(project, &position)?),
            _ => Vec::new(),
        };
        let Position { head, task, .. } = position;
        let task = task.filter(|_| !matches!(against, Against::Checkpoint(_)));
        Ok(Self {
            project,
            working,
            subject,
            is_staged,
            head,
            base,
            before,
            base_is_commit: is_commit,
            task,
            change,
            notes,
            findings,
        })
    }

    /// A past commit against its parent.
    pub(crate) fn of_commit(
        project: &'a Project,
        repository: Repository<'_>,
        commit: &Commit,
    ) -> Result<Self> {
        let side = |id: &String| {
            repository.snapshot_of(id).map(|snapshot| Side::recorded(project, snapshot, None))
        };
        let (subject, before) = (side(&commit.id)?, commit.parent.as_ref().map(side).transpose()?);
        let source = if before.is_some() { BaseSource::Explicit } else { BaseSource::None };
        Ok(Self {
            project,
            working: Arc::default(),
            is_staged: false,
            head: Some(commit.id.clone()),
            base: Base { rev: commit.parent.clone(), source },
            base_is_commit: true,
            task: None,
            change: before
                .as_ref()
                .map(|before| change_between(before, &subject))
                .unwrap_or_default(),
            notes: Vec::new(),
            findings: Vec::new(),
            subject,
            before,
        })
    }

    /// Whether a check against `other` saw at least all that this one would.
    pub(crate) fn is_covered_by(
        &self,
        other: &Base,
        other_tree: Option<&str>,
        other_is_commit: bool,
    ) -> Result<bool> {
        let Some(before) = &self.before else { return Ok(other.source == BaseSource::None) };
        Ok(match (self.project.repository(), &other.rev, &self.base.rev) {
            _ if other_tree == Some(&before.id) => true,
            (Some(repository), Some(other), Some(own)) if other_is_commit => {
                repository.is_ancestor(other, own).unwrap_or(false)
            }
            // A task that began before the first commit holds all of history.
            (Some(_), None, Some(_)) => other.source == BaseSource::Task,
            _ => false,
        })
    }
}

fn subject<'a>(
    project: &'a Project,
    against: &Against,
    working: &Arc<Snapshot>,
) -> Result<Side<'a>> {
    Ok(match against {
        Against::Staged => {
            let index = git(project, "--staged")?.staged_snapshot(hook_index().as_deref())?;
            Side::recorded(project, index, None)
        }
        Against::Partial { left_out, .. } => {
            let mut part = git(project, "a partial commit")?.snapshot_of("HEAD")?;
            let mut changes = working.changes_from(&part);
            left_out.iter().for_each(|path| _ = changes.remove(path));
            part.apply(changes);
            Side::recorded(project, part, Some(Arc::clone(working)))
        }
        _ => Side::working(project, Arc::clone(working)),
    })
}

/// Where the working tree stands in its history.
pub(crate) struct Position {
    pub head: Option<String>,
    pub branch: Option<String>,
    pub task: Option<Task>,
}

impl Position {
    pub(crate) fn without_task(project: &Project) -> Result<Self> {
        let Some(repository) = project.repository() else {
            return Ok(Self { head: None, branch: None, task: None });
        };
        Ok(Self { head: repository.head()?, branch: repository.branch()?, task: None })
    }

    pub(crate) fn find(project: &Project) -> Result<Self> {
        let position = Self::without_task(project)?;
        Ok(Self { task: Task::find(project, &position)?, ..position })
    }
}

/// The project's repository, for something that cannot do without one.
pub(crate) fn repository<'a>(project: &'a Project, needed_by: &str) -> Result<Repository<'a>> {
    project.repository().ok_or_else(|| {
        let root = project.root().display();
        let message = format!("{needed_by} needs source control, and {root} is under none");
        Error::usage(message, "run `truegreen begin` before a change, and check without it")
    })
}

/// The same, for something that only Git has.
pub(crate) fn git<'a>(project: &'a Project, needed_by: &str) -> Result<&'a Git> {
    project.git().ok_or_else(|| {
        let (state, hint) = match project.vcs() {
            Some(vcs) => (format!("is under {}", vcs.name()), "check the working tree without it"),
            None => (
                "is not in one".to_owned(),
                "run `truegreen begin` before a change, and check without it",
            ),
        };
        let root = project.root().display();
        Error::usage(format!("{needed_by} needs a Git repository, and {root} {state}"), hint)
    })
}

/// `git commit -a` stages into an index of its own, and names that to its hooks.
fn hook_index() -> Option<PathBuf> {
    std::path::absolute(crate::variable("GIT_INDEX_FILE")?).ok().filter(|index| index.is_file())
}
