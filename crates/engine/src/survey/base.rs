//! Chooses the base. `docs/base.md` gives the rules in the order that they apply.

use truegreen_core::{Base, BaseSource};
use truegreen_system::{Project, Reader, Repository, Snapshot};

use super::ci::{self, Target};
use super::{Against, Position, repository};
use crate::{Error, Result, short};

const DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];
const HOW_TO_DEEPEN: &str =
    "run `git fetch --unshallow` (or `--deepen=N`); with actions/checkout, set `fetch-depth: 0`";

pub(crate) struct Basis {
    pub base: Base,
    pub snapshot: Option<Snapshot>,
    pub is_commit: bool,
    pub notes: Vec<String>,
}

impl Basis {
    pub(crate) fn commit(
        repository: Repository<'_>,
        rev: String,
        source: BaseSource,
    ) -> Result<Self> {
        let snapshot = Some(repository.snapshot_of(&rev)?);
        Ok(Self {
            base: Base { rev: Some(rev), source },
            snapshot,
            is_commit: true,
            notes: Vec::new(),
        })
    }

    pub(crate) fn none(why: &str) -> Self {
        let notes = vec![format!("there is no base, so any failure counts as new: {why}")];
        Self {
            base: Base { rev: None, source: BaseSource::None },
            snapshot: None,
            is_commit: false,
            notes,
        }
    }

    fn noting(mut self, notes: Vec<String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

/// `tree` is the id of the tree under check, which tells whether the task is settled.
pub(super) fn choose(
    project: &Project,
    against: &Against,
    position: &Position,
    tree: &str,
) -> Result<Basis> {
    let mut notes = Vec::new();
    let history = project.repository().zip(position.head.as_deref());
    match (against, &position.task, history) {
        (Against::Revision(revision) | Against::Partial { revision, .. }, ..) => {
            return explicit(repository(project, "--base")?, revision, position);
        }
        (Against::Checkpoint(checkpoint), ..) => {
            let base = Base { rev: checkpoint.rev().map(str::to_owned), source: BaseSource::Task };
            let snapshot = Some(project.snapshot_at(checkpoint)?);
            return Ok(Basis { base, snapshot, is_commit: false, notes });
        }
        (Against::Staged, _, Some((repository, head))) => {
            return Basis::commit(repository, head.to_owned(), BaseSource::Head);
        }
        (Against::Task, Some(task), _) | (Against::Usual, Some(task), None) => {
            return task.basis(project, position);
        }
        (Against::Task, None, _) => {
            notes.push("no task has begun here, so the usual base applies".to_owned())
        }
        _ => {}
    }
    let Some((repository, head)) = history else {
        return Ok(Basis::none(match project.repository() {
            Some(_) => "the repository has no commit",
            None => {
                "there is no source control here; run `truegreen begin` before a change to make one"
            }
        }));
    };
    if let Some(rev) = from_ci(repository, head, &mut notes)? {
        return Ok(Basis::commit(repository, rev, BaseSource::Ci)?.noting(notes));
    }
    let ancestor = default_ancestor(repository, position)?;
    let mut chosen = ancestor.clone().map(|rev| (rev, BaseSource::DefaultBranch));
    if let Some(task) = position.task.as_ref().filter(|task| !task.is_settled(tree)) {
        let Some(start) = task.start(project, position)? else {
            return task.basis(project, position);
        };
        let is_earlier = match &ancestor {
            Some(ancestor) => !repository.is_ancestor(ancestor, &start.rev)?,
            None => true,
        };
        notes.extend(start.note);
        if is_earlier {
            chosen = Some((start.rev, start.source));
        }
    }
    if chosen.is_none() && repository.is_shallow()? {
        notes.push(format!("this shallow clone lacks the default branch, so commits are not part of the change; {HOW_TO_DEEPEN}"));
    }
    let (rev, source) = chosen.unwrap_or((head.to_owned(), BaseSource::Head));
    Ok(Basis::commit(repository, rev, source)?.noting(notes))
}

fn explicit(repository: Repository<'_>, revision: &str, position: &Position) -> Result<Basis> {
    let Some((commit, head)) = repository.commit(revision)?.zip(position.head.as_deref()) else {
        return Err(unreachable_base(
            repository,
            format!("--base {revision} names no commit here"),
            "check the spelling, or fetch it",
        ));
    };
    let ancestor = repository
        .common_ancestor(head, &commit)?
        .ok_or_else(|| no_ancestor(repository, revision))?;
    Basis::commit(repository, ancestor, BaseSource::Explicit)
}

fn unreachable_base(repository: Repository<'_>, message: String, hint: &str) -> Error {
    match repository.is_shallow() {
        Ok(true) => Error::Base {
            message: format!("{message}, in this shallow clone"),
            hint: HOW_TO_DEEPEN.to_owned(),
        },
        Ok(false) => Error::Base { message, hint: hint.to_owned() },
        Err(error) => error.into(),
    }
}

fn no_ancestor(repository: Repository<'_>, other: &str) -> Error {
    unreachable_base(
        repository,
        format!("HEAD has no common ancestor with {other}"),
        "name a base with --base",
    )
}

fn from_ci(
    repository: Repository<'_>,
    head: &str,
    notes: &mut Vec<String>,
) -> Result<Option<String>> {
    match ci::target() {
        None => Ok(None),
        Some(Target::Branch { name, commit }) => {
            let Reader::Git(git) = repository.reader() else {
                return with_target(repository, head, &name).map(Some);
            };
            let mut known = Vec::new();
            for candidate in [format!("refs/remotes/origin/{name}")].into_iter().chain(commit) {
                known.extend(git.commit(&candidate)?);
            }
            if known.is_empty() {
                let hint = format!("run `git fetch origin {name}:refs/remotes/origin/{name}`");
                let message = format!("the pull request's target, {name}, is not here");
                known.push(
                    git.commit(&format!("refs/heads/{name}"))?
                        .ok_or_else(|| unreachable_base(repository, message, &hint))?,
                );
            }
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            git.common_ancestor(head, &known)?
                .ok_or_else(|| no_ancestor(repository, &name))
                .map(Some)
        }
        Some(Target::BeforePush(before)) => {
            let ancestor = repository
                .commit(&before)?
                .map(|before| repository.common_ancestor(head, &before))
                .transpose()?
                .flatten();
            let message =
                format!("the commit before the push, {}, is not in the history", short(&before));
            match ancestor {
                None if repository.is_shallow()? => {
                    return Err(unreachable_base(repository, message, ""));
                }
                None => notes.push(format!("{message}, so the usual base applies")),
                Some(_) => {}
            }
            Ok(ancestor)
        }
    }
}

/// The common ancestor with a pull request's target, under a system other than Git.
fn with_target(repository: Repository<'_>, head: &str, name: &str) -> Result<String> {
    // Heptapod calls Mercurial's `default` `branch/default`.
    let target = repository.commit(name.trim_start_matches("branch/"))?.ok_or_else(|| {
        let message = format!("the pull request's target, {name}, is not here");
        unreachable_base(repository, message, "pull it, or name a base with --base")
    })?;
    repository.common_ancestor(head, &target)?.ok_or_else(|| no_ancestor(repository, name))
}

/// The common ancestor with the default branch; when on that branch, with its remote copy.
pub(crate) fn default_ancestor(
    repository: Repository<'_>,
    position: &Position,
) -> Result<Option<String>> {
    let Some(head) = &position.head else { return Ok(None) };
    let git = match repository.reader() {
        Reader::Git(git) => git,
        Reader::Other(vcs) => return Ok(vcs.default_ancestor(head)?),
    };
    let listed = |names: &[&str]| {
        let patterns: Vec<String> = names
            .iter()
            .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")])
            .collect();
        git.references(&patterns.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let usual = listed(&[&DEFAULT_BRANCHES[..], &["HEAD"]].concat())?;
    let pointer = usual
        .get("refs/remotes/origin/HEAD")
        .or_else(|| usual.iter().find(|(name, _)| name.ends_with("/HEAD")).map(|(_, to)| to));
    let declared = pointer.and_then(|to| to.splitn(4, '/').nth(3));
    let is_copy_of = |reference: &str, name: &str| {
        reference.strip_prefix("refs/heads/").or_else(|| reference.splitn(4, '/').nth(3))
            == Some(name)
    };
    let by_habit = || {
        DEFAULT_BRANCHES
            .into_iter()
            .find(|name| usual.keys().any(|reference| is_copy_of(reference, name)))
    };
    let name = match declared.or_else(by_habit) {
        Some(name) => name.to_owned(),
        None => git.setting("init.defaultBranch")?.unwrap_or_else(|| "main".to_owned()),
    };
    let mut copies =
        if DEFAULT_BRANCHES.contains(&name.as_str()) { usual.clone() } else { listed(&[&name])? };
    copies.retain(|reference, _| is_copy_of(reference, &name));
    if position.branch.as_ref() == Some(&name) {
        copies.remove(&format!("refs/heads/{name}"));
    }
    let tips: Vec<&str> = copies.values().map(String::as_str).collect();
    match tips.is_empty() {
        true => Ok(None),
        false => match git.common_ancestor(head, &tips)? {
            None if git.is_shallow()? => Err(no_ancestor(repository, &name)),
            ancestor => Ok(ancestor),
        },
    }
}
