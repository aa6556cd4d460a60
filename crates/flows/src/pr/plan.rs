//! All that would be published. The check is of this, the consent is to this, and only this is carried out.

use serde::{Deserialize, Serialize};
use truegreen_github::Pull;
use truegreen_system::{Git, Snapshot};

use super::files::{Files, Selection, Sorter, require_exclusions_to_match, unmatched};
use super::options::BRANCH_PREFIX;
use super::secrets::{Search, refuse_committed};
use super::target::Target;
use super::{Options, earlier, page, specs};
use crate::spec::Spec;
use crate::{Against, Desk, Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    pub remote: String,
    /// The repository's web address.
    pub repository: String,
    pub branch: String,
    pub base: String,
    pub title: String,
    pub spec: Option<Spec>,
    /// Where the user stands: the commit, and the branch unless HEAD is detached.
    pub head: String,
    pub from_branch: Option<String>,
    /// The commit at which the branch leaves the base.
    pub fork: String,
    /// Those that are made already and in no open pull request, the newest first: an id and a subject each.
    pub commits: Vec<(String, String)>,
    pub selection: Selection,
    /// The id of the files that the branch will hold, as a receipt has it.
    pub tree: String,
    pub open_pull: Option<Pull>,
    /// One that has put some of these commits into the base already, under other ids.
    #[serde(default)]
    pub merged_pull: Option<Pull>,
    /// The branch's commit on GitHub.
    pub pushed: Option<String>,
}

impl Plan {
    pub(super) fn make(
        desk: &Desk<'_>,
        target: &Target<'_>,
        options: &Options,
        name: &str,
        spec: Option<Spec>,
    ) -> Result<Self> {
        let (git, client, branch) = (target.git, &target.client, format!("{BRANCH_PREFIX}{name}"));
        let head = git.commit("HEAD")?.ok_or_else(|| {
            Error::new("base", "this repository has no commit", "make the first one, and push it")
        })?;
        let open_pull = client.find_open_pull(&branch)?;
        let base = base_of(options, open_pull.as_ref(), &client.repository().default_branch)?;
        let (fork, pushed) = (target.fork_point(&head, &base)?, target.head_of(&branch)?);
        let unsent: Vec<&str> =
            [&head, "--not", &fork].into_iter().chain(pushed.as_deref()).collect();

        let (mut tree, working) = (git.snapshot_of(&head)?, desk.project().working_snapshot()?);
        let changes = working.changes_from(&tree);
        require_exclusions_to_match(&options.exclude, &changes)?;
        let search = Search { project: desk.project(), token: client.password() };
        refuse_committed(&search, &git.written_files(&unsent)?, &options.include)?;
        let earlier = earlier::edits(desk, name)?;
        let mut work = working.changes_from(&git.snapshot_of(&fork)?);
        work.retain(|path, entry| earlier.get(path) != Some(entry));
        let spec = spec.or_else(|| specs::of_feature(desk, name, &work));
        let sorter = Sorter {
            options,
            search: &search,
            head: &tree,
            working: &working,
            earlier,
            spec: spec.as_ref().and_then(|spec| spec.path.as_deref()),
        };
        let selection = sorter.select(changes)?;
        tree.apply(selection.changes());
        for path in unmatched(&options.include, tree.entries.keys().chain(work.keys())) {
            desk.note(format!("--include {path:?} adds nothing; is it mistyped, or ignored?"));
        }
        let (proposed, merged_pull) = match open_pull {
            Some(_) => (git.log(&unsent)?, None),
            None => (git.log(&[&head, "--not", &fork])?, target.merged_already(&head, &fork)?),
        };
        Ok(Self {
            remote: target.remote.clone(),
            repository: client.repository().url.clone(),
            title: options.title(name)?,
            from_branch: git.branch()?,
            commits: proposed.into_iter().map(|it| (it.id, it.subject)).collect(),
            tree: tree.id(),
            branch,
            spec,
            head,
            fork,
            selection,
            open_pull,
            merged_pull: merged_pull.filter(|pull| pull.base.name == base),
            base,
            pushed,
        })
    }

    /// Whether the open pull request lacks some of the work, or the verdict on what was pushed by hand.
    pub(super) fn has_news(&self) -> bool {
        let body = self.open_pull.as_ref().and_then(|pull| pull.body.as_deref());
        let lacks_verdict = self.pushed.as_ref() == Some(&self.head)
            && body.is_some_and(|body| page::is_stale(body, &self.head));
        lacks_verdict || !(self.selection.files.is_empty() && self.commits.is_empty())
    }

    /// Why there is nothing to propose, if that is so.
    pub(super) fn emptiness(&self) -> Option<String> {
        match &self.merged_pull {
            _ if !self.selection.files.is_empty() => None,
            Some(pull) if pull.head.sha == self.head => {
                Some(format!("This branch was merged in {}, and has not changed since.", pull.url))
            }
            _ => (self.head == self.fork)
                .then(|| format!("There is no change to propose for {}.", self.base)),
        }
    }

    /// Why the branch cannot take the commit without losing one of its own.
    pub(super) fn obstacle(&self, git: &Git) -> Result<Option<String>> {
        let Self { branch, remote, .. } = self;
        let is_apart = |tip: &Option<String>| match tip {
            Some(tip) => git.is_ancestor(tip, &self.head).map(|is_within| !is_within),
            None => Ok(false),
        };
        Ok(if *branch == self.base {
            Some(format!("{branch} cannot be merged into itself. Choose another name or base."))
        } else if is_apart(&git.commit(&format!("refs/heads/{branch}"))?)? {
            Some(format!(
                "Your branch {branch} has commits that HEAD lacks. Run `git switch {branch}`, or choose another name."
            ))
        } else if let (true, Some(pushed)) = (is_apart(&self.pushed)?, &self.pushed) {
            Some(match self.was_rewritten(git, pushed)? {
                true => format!(
                    "{branch} was amended or rebased since it was pushed, and truegreen never forces a push. Run `git push --force-with-lease={branch}:{pushed} {remote} {branch}` yourself and then this again, or choose another name."
                ),
                false => format!(
                    "{branch} on GitHub has commits that HEAD lacks. Run `git pull --rebase --autostash {remote} {branch}`, or choose another name."
                ),
            })
        } else {
            None
        })
    }

    /// Whether the user's own branch once stood at `pushed`. Pulling would then undo their rewriting.
    fn was_rewritten(&self, git: &Git, pushed: &str) -> Result<bool> {
        let moves = ["--walk-reflogs", &format!("refs/heads/{}", self.branch)];
        Ok(self.from_branch.as_ref() == Some(&self.branch)
            && git.log(&moves)?.iter().any(|commit| commit.id == pushed))
    }

    /// The whole branch as it will be, which is the working tree unless something is left out.
    pub(super) fn against(&self) -> Against {
        let left_out: Vec<String> =
            self.selection.left_out.iter().map(|it| it.path.clone()).collect();
        match left_out.is_empty() {
            true => Against::Revision(self.fork.clone()),
            false => Against::Partial { revision: self.fork.clone(), left_out },
        }
    }

    /// What is no longer as it was when the plan was made. Files that it does not commit may change freely.
    pub(super) fn drift(&self, desk: &Desk<'_>, git: &Git) -> Result<Option<String>> {
        if self.is_committed(git)? {
            return Ok(None);
        }
        if self.obstacle(git)?.is_some() {
            return Ok(Some(self.branch.clone()));
        }
        let branch = git.branch()?;
        let is_in_place = branch == self.from_branch || branch.as_ref() == Some(&self.branch);
        if !is_in_place || git.commit("HEAD")?.as_ref() != Some(&self.head) {
            return Ok(Some("HEAD".to_owned()));
        }
        let Snapshot { entries, .. } = desk.project().working_snapshot()?;
        let mut files = self.selection.files.iter();
        Ok(files
            .find(|file| entries.get(&file.path) != file.entry.as_ref())
            .map(|file| file.path.clone()))
    }

    /// Whether a run that was interrupted had made the commit.
    fn is_committed(&self, git: &Git) -> Result<bool> {
        Ok(git.branch()?.as_ref() == Some(&self.branch)
            && git.commit("HEAD^")?.as_ref() == Some(&self.head)
            && git.commit("HEAD^2")?.is_none()
            && git.snapshot_of("HEAD")?.id() == self.tree)
    }

    /// The first path at which `committed` is not what was planned.
    pub(super) fn departure(&self, git: &Git, committed: &Files) -> Result<Option<String>> {
        // Where Git does not trust the disk's modes, it keeps those that it has.
        let trusts_modes = git.setting("core.fileMode")?.as_deref() != Some("false");
        let (planned, before) = (self.selection.changes(), git.snapshot_of(&self.head)?);
        let differs = |path: &&String| {
            let [a, b] = [&planned, committed].map(|files| {
                let entry = files.get(*path).map_or(before.entries.get(*path), Option::as_ref);
                entry.map(|entry| (&entry.id, trusts_modes.then_some(entry.mode)))
            });
            a != b
        };
        Ok(planned.keys().chain(committed.keys()).find(differs).cloned())
    }
}

fn base_of(options: &Options, open_pull: Option<&Pull>, default: &str) -> Result<String> {
    match (&options.base, open_pull) {
        (Some(base), Some(pull)) if *base != pull.base.name => Err(Error::usage(
            format!("{} is open, and goes into {}", pull.url, pull.base.name),
            "leave out --base, or change its base on GitHub",
        )),
        (_, Some(pull)) => Ok(pull.base.name.clone()),
        (base, None) => Ok(base.as_deref().unwrap_or(default).to_owned()),
    }
}
