//! Tells a task's own commits from other people's, which arrive by pull, merge or rebase.

use std::collections::HashSet;

use truegreen_core::{BaseSource, Finding, Rule};
use truegreen_system::{Arrivals, Git, Project, Reader, ReflogEntry, Repository, os_path};

use super::Task;
use crate::survey::{Position, default_ancestor};
use crate::{Result, short};

/// The commit from which a task's work is measured.
pub(crate) struct Start {
    pub rev: String,
    pub source: BaseSource,
    /// Why that is not where the task began.
    pub note: Option<String>,
}

fn mark_of(entry: &ReflogEntry) -> String {
    format!("{} {} {}", entry.commit, entry.when, entry.action)
}

pub(super) fn reflog_mark(git: &Git) -> Result<Option<(usize, String)>> {
    let reflog = git.reflog()?;
    Ok(reflog.first().map(|latest| (reflog.len(), mark_of(latest))))
}

fn makes_a_commit(action: &str) -> bool {
    let (command, detail) = action.split_once(": ").unwrap_or((action, ""));
    let rewrites = ["(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)", "(merge)"];
    matches!(command.split(' ').next(), Some("commit" | "cherry-pick" | "revert" | "am"))
        || rewrites.iter().any(|step| command.ends_with(step))
        || detail.starts_with("Merge made")
}

impl Task {
    /// The commit at which it began, where that is Git's, and so holds what the task did not keep.
    pub(super) fn git_rev(&self) -> Option<&str> {
        self.rev.as_deref().filter(|_| self.system.is_none())
    }

    /// Whether a branch that has no task of its own goes on with this one.
    pub(super) fn goes_on_at(&self, project: &Project, position: &Position) -> Result<bool> {
        let descends = match (project.repository(), self.rev_in(project), &position.head) {
            // A task that keeps its whole tree outlives its source control.
            (None, ..) => self.system.is_some(),
            // Where Git does not make the commits, rewriting them is part of everyday work.
            (Some(repository), ..) if repository.writer().is_some() => true,
            (Some(repository), Some(rev), Some(head)) => {
                repository.is_ancestor(rev, head).unwrap_or(false)
            }
            (_, rev, _) => rev.is_none(),
        };
        Ok(descends
            || self.lost_start(project, position)?.is_some()
            || self.was_carried_over(project, position)?)
    }

    /// A finding, if the commit at which it began went with its repository and nothing can take its place.
    pub(crate) fn lost_start(
        &self,
        project: &Project,
        position: &Position,
    ) -> Result<Option<Finding>> {
        let Some(rev) = self.git_rev().filter(|rev| position.head.as_deref() != Some(rev)) else {
            return Ok(None);
        };
        if let Some((git, repository)) = project.git().zip(project.repository())
            && (git.commit(rev)?.is_some() || default_ancestor(repository, position)?.is_some())
        {
            return Ok(None);
        }
        let message = format!(
            "the history in which the task began, at {}, is gone, so its work cannot be compared with what was there",
            short(rev)
        );
        Ok(Some(Finding::new(Rule::PolicyChanged, &["lost start", rev], message)))
    }

    /// Whether the branch has none of the task's history and most of its files, as after
    /// `git checkout --orphan`. One that starts empty, such as for a web site, is other work.
    fn was_carried_over(&self, project: &Project, position: &Position) -> Result<bool> {
        let Some((git, rev)) = project.git().zip(self.git_rev()) else { return Ok(false) };
        if position.branch.is_none() || git.commit(rev)?.is_none() {
            return Ok(false);
        }
        if let Some(head) = &position.head
            && git.common_ancestor(head, &[rev])?.is_some()
        {
            return Ok(false);
        }
        let paths = git.snapshot_of(rev)?.entries.into_keys();
        let (all, kept) = (paths.len(), paths.filter(|it| os_path(project.root(), it).exists()));
        Ok(2 * kept.count() > all)
    }

    /// `None` where no commit can stand for it, as for a task that began before the first.
    pub(crate) fn start(&self, project: &Project, position: &Position) -> Result<Option<Start>> {
        let Some((repository, rev)) = project.repository().zip(self.rev_in(project)) else {
            return Ok(None);
        };
        let unmoved = Start { rev: rev.to_owned(), source: BaseSource::Task, note: None };
        let Some(head) = position.head.as_deref() else {
            return Ok(repository.commit(rev)?.map(|_| unmoved));
        };
        if rev == head {
            return Ok(Some(unmoved));
        }
        let moved = |to: String, source, why: &str| {
            let note = format!(
                "{why} since the task began at {}, so its base is now {}",
                short(rev),
                short(&to)
            );
            Ok(Some(Start { rev: to, source, note: Some(note) }))
        };
        let ancestor = default_ancestor(repository, position)?;
        let exists = repository.commit(rev)?.is_some();
        if !exists || !repository.is_ancestor(rev, head)? {
            let why = "the history was rewritten";
            return match (self.if_untouched(repository, ancestor)?, exists) {
                (Some(ancestor), _) => moved(ancestor, BaseSource::DefaultBranch, why),
                // With nothing else to go by, the tree at which the task began is still the truth.
                (None, true) => Ok(Some(unmoved)),
                (None, false) if self.system.is_some() => Ok(None),
                (None, false) => moved(head.to_owned(), BaseSource::Head, why),
            };
        }

        let Arrivals { commits, own } = self.arrivals(repository, rev, head)?;
        // Parents come last in the list, so going backwards meets each commit after its parents.
        let mut holds_own: HashSet<&str> = HashSet::new();
        for commit in commits.iter().rev() {
            if own.contains(&commit[0])
                || commit[1..].iter().any(|parent| holds_own.contains(parent.as_str()))
            {
                holds_own.insert(&commit[0]);
            }
        }
        let Some(latest) = commits
            .iter()
            .map(|commit| &commit[0])
            .find(|commit| !holds_own.contains(commit.as_str()))
        else {
            let is_mixed = commits.iter().any(|commit| !own.contains(&commit[0]));
            let note = "other people's commits build on this task's, so they are checked with it";
            return Ok(Some(Start { note: is_mixed.then(|| note.to_owned()), ..unmoved }));
        };
        let why = "other people's commits have arrived";
        match ancestor.filter(|ancestor| !holds_own.contains(ancestor.as_str())) {
            Some(ancestor) if ancestor == *latest || !repository.is_ancestor(rev, latest)? => {
                moved(ancestor, BaseSource::DefaultBranch, why)
            }
            _ => moved(latest.clone(), BaseSource::Task, why),
        }
    }

    /// The default branch's ancestor, unless the task's work has reached it. That is an everyday
    /// thing where amending a commit moves its branch along, as in Jujutsu.
    fn if_untouched(
        &self,
        repository: Repository<'_>,
        ancestor: Option<String>,
    ) -> Result<Option<String>> {
        Ok(match (repository.writer(), &self.fork, ancestor) {
            (None, _, ancestor) => ancestor,
            (Some(vcs), Some(fork), Some(ancestor)) if repository.commit(fork)?.is_some() => {
                vcs.arrivals(fork, &ancestor)?.own.is_empty().then_some(ancestor)
            }
            _ => None,
        })
    }

    fn arrivals(&self, repository: Repository<'_>, rev: &str, head: &str) -> Result<Arrivals> {
        let writer = repository.writer();
        let mut arrivals =
            writer.map(|vcs| vcs.arrivals(rev, head)).transpose()?.unwrap_or_default();
        if let Reader::Git(git) = repository.reader() {
            arrivals.commits = git.commits(&[&format!("{rev}..{head}")])?;
            arrivals.own.extend(self.own_commits(git, rev, head)?);
        }
        Ok(arrivals)
    }

    /// Commits that were made here on the task's branches, or that nobody else is known to have.
    fn own_commits(&self, git: &Git, rev: &str, head: &str) -> Result<HashSet<String>> {
        let is_theirs = |branch: &str| {
            self.branches.iter().any(|known| known == branch)
                && ![&self.branch, &self.began_on].iter().any(|own| own.as_deref() == Some(branch))
        };
        let range = format!("{rev}..{head}");
        let theirs: Vec<String> = self
            .branches
            .iter()
            .filter(|branch| is_theirs(branch))
            .map(|branch| format!("refs/heads/{branch}"))
            .collect();
        let mut selection = vec!["--ignore-missing", &range, "--not", "--remotes", "FETCH_HEAD"];
        selection.extend(theirs.iter().map(String::as_str));
        let mut own: HashSet<String> =
            git.commits(&selection)?.into_iter().map(|mut commit| commit.swap_remove(0)).collect();

        let mut reflog = git.reflog()?;
        if reflog.is_empty() {
            // With no record of what was made here, the safe guess is everything.
            own.extend(git.commits(&[&range])?.into_iter().map(|mut commit| commit.swap_remove(0)));
        }
        if let Some((length, mark)) = &self.reflog_mark {
            // Old entries expire, which can only move the mark further down the list.
            let earliest = reflog.len().saturating_sub(*length);
            let at = reflog.iter().skip(earliest).position(|entry| mark_of(entry) == *mark);
            reflog.truncate(at.map_or(reflog.len(), |at| earliest + at));
        }
        let mut on_their_branch = false;
        for entry in reflog.into_iter().rev() {
            if let Some((_, to)) = entry
                .action
                .strip_prefix("checkout: moving from ")
                .and_then(|rest| rest.split_once(" to "))
            {
                on_their_branch = is_theirs(to);
            } else if makes_a_commit(&entry.action) && !on_their_branch {
                own.insert(entry.commit);
            }
        }
        Ok(own)
    }
}
