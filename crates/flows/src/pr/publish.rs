//! Carries out a plan: commit, push, open, label. Each step sees what is done already, so any can be repeated.

use serde::Serialize;
use truegreen_core::Verdict;
use truegreen_engine::short;
use truegreen_github::{Label, NewPull, Opened, Pull};
use truegreen_system::{Git, process};

use super::page;
use super::plan::Plan;
use super::target::Target;
use crate::{Desk, Error, Result};

pub(super) const LABEL: Label<'static> = Label {
    name: "automatically-generated",
    color: "ededed",
    description: "Opened by a tool, on a person's word",
};

/// How far publishing has come.
#[derive(Debug, Default, Serialize)]
pub(super) struct Done {
    pub commit: Option<String>,
    pub pushed: bool,
    pub number: Option<u64>,
    pub url: Option<String>,
    pub labelled: bool,
    #[serde(skip)]
    pub is_new: bool,
}

impl Done {
    pub(super) fn found(pull: &Pull) -> Self {
        Self {
            commit: Some(pull.head.sha.clone()),
            pushed: true,
            number: Some(pull.number),
            url: Some(pull.url.clone()),
            labelled: pull.has_label(LABEL.name),
            is_new: false,
        }
    }
}

pub(super) struct Publisher<'a> {
    pub desk: &'a Desk<'a>,
    pub target: &'a Target<'a>,
    pub plan: &'a Plan,
    pub verdict: &'a Verdict,
}

impl Publisher<'_> {
    pub(super) fn run(&self, done: &mut Done) -> Result<()> {
        let commit = self.commit()?;
        done.commit = Some(commit.clone());
        self.require_as_planned(&commit)?;
        self.push(&commit)?;
        done.pushed = true;
        let Opened { pull, is_new } = self.open(&commit)?;
        *done = Done { commit: Some(commit.clone()), is_new, ..Done::found(&pull) };
        if is_new && pull.head.sha != commit {
            let moved = short(&pull.head.sha);
            self.desk.note(format!("somebody has since pushed {moved}, which was not checked"));
        }
        let updated =
            pull.body.as_deref().and_then(|body| page::updated(body, self.verdict, &commit));
        if let Some(body) = updated.filter(|body| !is_new && Some(body) != pull.body.as_ref()) {
            self.target.client.set_pull_body(pull.number, &body)?;
        }
        label(self.target, &pull, done)
    }

    fn commit(&self) -> Result<String> {
        let (git, plan) = (self.target.git, self.plan);
        if git.branch()?.as_ref() != Some(&plan.branch) {
            git.move_onto(&plan.branch)?;
        }
        if head(git)? == plan.head && !plan.selection.files.is_empty() {
            self.desk.progress(format!("Committing to {}...", plan.branch));
            git.commit_only(&plan.selection.changes(), &plan.title)?;
        }
        head(git)
    }

    /// A hook may have put something else into the commit.
    fn require_as_planned(&self, commit: &str) -> Result<()> {
        let git = self.target.git;
        let committed = process::despite_interrupt(|| {
            let committed =
                git.snapshot_of(commit)?.changes_from(&git.snapshot_of(&self.plan.head)?);
            git.stage(&committed).map(|()| committed)
        })?;
        self.plan.departure(git, &committed)?.map_or(Ok(()), |path| {
            let message = format!(
                "{path:?} is not in the commit as it was checked; a Git hook may have changed it"
            );
            Err(Error::new("changed", message, "look at `git show`"))
        })
    }

    fn push(&self, commit: &str) -> Result<()> {
        let Self { target, plan, .. } = self;
        let Plan { remote, branch, .. } = plan;
        self.desk.progress(format!("Pushing {branch}..."));
        let Err(error) = target.git.push(remote, commit, branch, target.login()) else {
            return Ok(());
        };
        process::check_interrupt()?;
        match target.client.branch_head(branch) {
            // Only the reply was lost.
            Ok(Some(head)) if head == commit => Ok(()),
            Ok(head @ Some(_)) if head != plan.pushed => Err(Error::new(
                "remote",
                format!("somebody else has pushed to {branch} meanwhile"),
                format!("run `git pull --rebase --autostash {remote} {branch}`"),
            )),
            _ => Err(error.into()),
        }
    }

    fn open(&self, commit: &str) -> Result<Opened> {
        let (client, Plan { title, branch, base, .. }) = (&self.target.client, self.plan);
        if let Some(pull) = client.find_open_pull(branch)? {
            return Ok(Opened { pull, is_new: false });
        }
        self.desk.progress("Opening a draft pull request...");
        let body = page::body(self.plan, self.verdict, commit);
        Ok(client.open_pull(NewPull { title, body: &body, head: branch, base, draft: true })?)
    }
}

/// One that a person opened themselves is left as it is.
pub(super) fn label(target: &Target<'_>, pull: &Pull, done: &mut Done) -> Result<()> {
    if !done.labelled && pull.body.as_deref().is_some_and(page::is_ours) {
        target.client.add_label(pull.number, LABEL)?;
        done.labelled = true;
    }
    Ok(())
}

fn head(git: &Git) -> Result<String> {
    Ok(git.commit("HEAD")?.unwrap_or_default())
}
