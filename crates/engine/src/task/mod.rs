//! Tasks: the point from which an agent's work is measured, through commits and new conversations.

mod basis;
mod failures;
mod history;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::{BaseSource, digest};
use truegreen_system::{Entry, Project, Shelf, Snapshot};

use self::failures::SeenFailures;
use crate::survey::{Position, Survey, default_ancestor, table};
use crate::{Engine, Result, person};

const RECORD_PREFIX: &str = "task-";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    /// Tells this task from any other, on whichever branch it has come to be.
    id: String,
    began_at: String,
    /// `None` for a detached HEAD, or no source control.
    branch: Option<String>,
    began_on: Option<String>,
    rev: Option<String>,
    /// The source control that `rev` is of, if not Git. Such a system may lose a revision, so
    /// `uncommitted` then holds the whole tree.
    #[serde(default)]
    system: Option<String>,
    /// The common ancestor with the default branch, where Git does not make the commits.
    #[serde(default)]
    fork: Option<String>,
    /// The id of the tree as it stood, and how that differed from `rev`.
    tree: String,
    uncommitted: BTreeMap<String, Option<Entry>>,
    /// Those of the uncommitted files that are the work of earlier tasks.
    #[serde(default)]
    inherited: BTreeSet<String>,
    /// The files that the last verdict saw this task change.
    #[serde(default)]
    worked_on: BTreeSet<String>,
    /// The branches that there were. Any other was made during the task.
    branches: Vec<String>,
    /// How many moves of HEAD its reflog held, and the latest.
    reflog_mark: Option<(usize, String)>,
    /// The tree whose verdict needed no approval, if the last verdict was such.
    cleared_tree: Option<String>,
    pub failures: SeenFailures,
    /// Whether the agent has asked for a person, who has not answered. Kept with the request itself.
    #[serde(skip)]
    awaits_person: bool,
}

/// What `begin` did.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Begun {
    /// False if an unsettled task goes on instead.
    pub opened: bool,
    pub began_at: String,
    pub branch: Option<String>,
    pub rev: Option<String>,
    pub tree: String,
}

impl Engine {
    /// Opens a task, unless the last one is unsettled.
    pub fn begin(&self) -> Result<Begun> {
        self.require_lasting_store()?;
        let renewed = table::renewed(&self.project)?;
        if renewed.is_some() && Task::all(&self.project)?.is_empty() {
            return self.begin_afresh();
        }
        let position = Position::find(&self.project)?;
        let working = self.project.working_snapshot()?;
        let tree = working.id();
        if let Some(task) = position.task.as_ref().filter(|task| !task.is_settled(&tree)) {
            // Other people's commits may be all that has changed the tree.
            let basis = task.basis(&self.project, &position)?;
            if task.awaits_person
                || task.lost_start(&self.project, &position)?.is_some()
                || basis.snapshot.is_none_or(|snapshot| snapshot.id() != tree)
            {
                task.save(&self.project)?;
                return Ok(task.begun(false));
            }
        }
        if !person::is_awaited(&self.project)? {
            person::close_requests(&self.project)?;
        }
        match renewed {
            Some(project) => Task::open_afresh(&project),
            None => Task::open(&self.project, &position, &working),
        }
    }

    /// Like `begin`, where no agent has written since the tree was `left_at`. A task that was
    /// settled then still is, so what the user has edited becomes part of the next one's base.
    pub(crate) fn begin_past_the_users_edits(&self, left_at: &str) -> Result<Begun> {
        match Position::find(&self.project)?.task {
            Some(task) if task.is_settled(left_at) => self.begin_afresh(),
            _ => self.begin(),
        }
    }

    /// What was uncommitted when the task began, and is no task's work. Empty without a task.
    pub fn users_earlier_edits(&self) -> Result<BTreeMap<String, Option<Entry>>> {
        let Some(mut task) = Position::find(&self.project)?.task else {
            return Ok(BTreeMap::new());
        };
        task.uncommitted.retain(|path, _| !task.inherited.contains(path));
        Ok(task.uncommitted)
    }

    /// Ends the task whatever its state, and opens another. The caller has a person's word for it.
    pub fn begin_afresh(&self) -> Result<Begun> {
        self.require_lasting_store()?;
        person::close_requests(&self.project)?;
        Task::open_afresh(table::renewed(&self.project)?.as_ref().unwrap_or(&self.project))
    }
}

fn system_of(project: &Project) -> Option<String> {
    project.vcs().map(|vcs| vcs.name().to_owned())
}

fn record_name(branch: Option<&str>) -> String {
    format!("{RECORD_PREFIX}{}", &digest(branch)[..16])
}

impl Task {
    fn open_afresh(project: &Project) -> Result<Begun> {
        Self::open(project, &Position::without_task(project)?, &project.working_snapshot()?)
    }

    fn open(project: &Project, position: &Position, working: &Snapshot) -> Result<Begun> {
        let (mut committed, mut branches, mut reflog_mark, mut fork) =
            (Snapshot::default(), Vec::new(), None, None);
        if let Some((repository, head)) = project.repository().zip(position.head.as_deref()) {
            branches = repository.branches()?;
            if let Some(git) = project.git() {
                (committed, reflog_mark) = (git.snapshot_of(head)?, history::reflog_mark(git)?);
            }
            if repository.writer().is_some() {
                fork = default_ancestor(repository, position)?;
            }
        }
        let uncommitted = working.changes_from(&committed);
        // A record that is damaged must not keep a person from starting afresh.
        let last = Self::stored(project, position).ok().flatten();
        let earlier_work = last.into_iter().flat_map(|last| &last.inherited | &last.worked_on);
        let task = Self {
            id: digest([jiff::Timestamp::now().to_string()]),
            began_at: crate::now(),
            branch: position.branch.clone(),
            began_on: position.branch.clone(),
            rev: position.head.clone(),
            system: system_of(project),
            fork,
            tree: working.id(),
            inherited: earlier_work.filter(|path| uncommitted.contains_key(path)).collect(),
            worked_on: BTreeSet::new(),
            uncommitted,
            branches,
            reflog_mark,
            cleared_tree: None,
            failures: SeenFailures::default(),
            awaits_person: false,
        };
        project.keep(&task.uncommitted)?;
        table::keep(project)?;
        task.save(project)?;
        task.forget_the_unneeded(project);
        Ok(task.begun(true))
    }

    fn begun(&self, opened: bool) -> Begun {
        let Self { began_at, branch, rev, tree, .. } = self.clone();
        Begun { opened, began_at, branch, rev, tree }
    }

    fn save(&self, project: &Project) -> Result<()> {
        Ok(project.store().write(Shelf::State, &record_name(self.branch.as_deref()), self)?)
    }

    /// Each with its file's name. One that is damaged may be the one that counts, so it is an error.
    fn all(project: &Project) -> Result<Vec<(String, Self)>> {
        let (store, mut all) = (project.store(), Vec::new());
        for file in store.list(Shelf::State).iter().filter(|file| file.starts_with(RECORD_PREFIX)) {
            let task = store.read(Shelf::State, file.trim_end_matches(".json"))?;
            all.extend(task.map(|task| (file.clone(), task)));
        }
        Ok(all)
    }

    /// Drops the tasks of deleted branches, and the kept files that no task needs.
    fn forget_the_unneeded(&self, project: &Project) {
        let store = project.store();
        let mut needed = HashSet::new();
        // What a damaged task needs, or a later version's, cannot be told.
        let Ok(all) = Self::all(project) else { return };
        for (file, task) in all {
            // Without a revision, as on an orphan branch, the branches were not listed.
            if task.id != self.id
                && self.rev.is_some()
                && task.branch.as_ref().is_some_and(|branch| !self.branches.contains(branch))
            {
                _ = std::fs::remove_file(store.folder(Shelf::State).join(file));
            } else {
                needed.extend(task.uncommitted.into_values().flatten().map(|entry| entry.id));
            }
        }
        for blob in store.list(Shelf::Blobs).iter().filter(|blob| !needed.contains(*blob)) {
            _ = std::fs::remove_file(store.folder(Shelf::Blobs).join(blob));
        }
    }

    pub(crate) fn find(project: &Project, position: &Position) -> Result<Option<Self>> {
        let Some(task) = Self::stored(project, position)? else { return Ok(None) };
        Ok(Some(Self { awaits_person: person::is_awaited(project)?, ..task }))
    }

    /// The branch's own task, or else that of the branch which it was made from.
    fn stored(project: &Project, position: &Position) -> Result<Option<Self>> {
        let own: Option<Self> =
            project.store().read(Shelf::State, &record_name(position.branch.as_deref()))?;
        let is_detached = position.branch.is_none() && project.git().is_some();
        if own.is_some() && !is_detached {
            return Ok(own);
        }
        let mut candidates: Vec<Self> =
            Self::all(project)?.into_iter().map(|(_, task)| task).collect();
        candidates.retain(|task| {
            task.system != system_of(project)
                || position.branch.as_ref().is_none_or(|branch| !task.branches.contains(branch))
        });
        candidates.sort_by(|a, b| b.began_at.cmp(&a.began_at));
        for task in candidates {
            if task.goes_on_at(project, position)? {
                return Ok(Some(Self { branch: position.branch.clone(), ..task }));
            }
        }
        Ok(None)
    }

    /// Where it began, unless the tree has since come under another system.
    fn rev_in(&self, project: &Project) -> Option<&str> {
        self.rev.as_deref().filter(|_| self.system == system_of(project))
    }

    pub(crate) fn is_settled(&self, tree: &str) -> bool {
        !self.awaits_person && (tree == self.tree || self.cleared_tree.as_deref() == Some(tree))
    }

    /// Notes a verdict on the working tree: whether it needs no approval, if it can say. Only one
    /// that saw the whole of the task can settle it.
    pub(crate) fn record_verdict(survey: &Survey<'_>, is_clear: Option<bool>) -> Result<()> {
        let Some(task) = survey.task.as_ref().filter(|_| !survey.is_staged) else { return Ok(()) };
        let sees_all = match (
            survey.base.source,
            survey.project.repository(),
            &survey.base.rev,
            task.rev_in(survey.project),
        ) {
            (BaseSource::Explicit | BaseSource::Ci, Some(repository), Some(base), Some(rev)) => {
                repository.is_ancestor(base, rev).unwrap_or(false)
            }
            (source, ..) => !matches!(source, BaseSource::Explicit | BaseSource::Ci),
        };
        // `begin` may have opened another task while the steps ran.
        let name = record_name(task.branch.as_deref());
        let latest = survey
            .project
            .store()
            .read::<Self>(Shelf::State, &name)?
            .unwrap_or_else(|| task.clone());
        if latest.id != task.id {
            return Ok(());
        }
        let cleared_tree = match is_clear {
            Some(true) if sees_all => Some(survey.subject.id.clone()),
            Some(false) => None,
            _ => latest.cleared_tree,
        };
        Self { cleared_tree, worked_on: task.own_changes(survey), ..task.clone() }
            .save(survey.project)
    }

    /// The paths of the survey's change that are not as the task found them.
    fn own_changes(&self, survey: &Survey<'_>) -> BTreeSet<String> {
        let paths = survey.change.files.iter().flat_map(|file| [file.before(), file.after()]);
        let is_as_found = |path: &str| {
            self.uncommitted
                .get(path)
                .is_some_and(|then| then.as_ref() == survey.working.entries.get(path))
        };
        paths.flatten().filter(|path| !is_as_found(path)).map(str::to_owned).collect()
    }
}
