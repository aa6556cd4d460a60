//! Where the pull request goes: the remote, its repository on GitHub, and what that holds.

use truegreen_core::excerpt;
use truegreen_github::{Client, Pull, Remote, Server};
use truegreen_system::{Git, Login};

use crate::{Desk, Error, Result};

pub(super) struct Target<'a> {
    pub git: &'a Git,
    pub remote: String,
    pub client: Client<'a>,
    origin: String,
}

pub(super) fn repository<'a>(desk: &'a Desk<'_>) -> Result<&'a Git> {
    let git = desk.project().git().ok_or_else(|| {
        Error::usage("`flow pr` needs a Git repository", "run it in a clone of one on GitHub")
    })?;
    if let Some(operation) = git.unfinished_operation()? {
        let hint = format!("finish it, or run `git {operation} --abort`");
        return Err(Error::new("source_control", format!("a {operation} is in progress"), hint));
    }
    // Fails on a conflict that no operation owns, as `git stash pop` leaves.
    git.staged_snapshot(None)?;
    Ok(git)
}

impl<'a> Target<'a> {
    pub(super) fn reach(desk: &'a Desk<'_>, remote: Option<&str>) -> Result<Self> {
        let git = repository(desk)?;
        let remote = choose_remote(git.remotes()?, remote)?;
        // The URL is not quoted, as it may hold a password.
        let place = Remote::parse(&git.push_url(&remote)?).ok_or_else(|| {
            let message = format!("the remote {remote} is not a repository on GitHub");
            Error::new("remote", message, "its URL should end in OWNER/NAME; see `git remote -v`")
        })?;
        let server = Server::of(&place, desk)?;
        let client = Client::connect(&server, &place.slug, desk)?;
        if client.repository().archived {
            let message = format!("{} is archived", client.repository().slug);
            return Err(Error::new("remote", message, "name another remote with --remote"));
        }
        Ok(Self { git, remote, client, origin: server.web() })
    }

    pub(super) fn login(&self) -> Login<'_> {
        Login { origin: &self.origin, token: self.client.password() }
    }

    /// The commit that `branch` is at on GitHub, which is fetched if this clone lacks it.
    pub(super) fn head_of(&self, branch: &str) -> Result<Option<String>> {
        let Some(head) = self.client.branch_head(branch)? else { return Ok(None) };
        if self.git.commit(&head)?.is_none() {
            self.git.fetch_commits(&self.remote, branch, self.login())?;
        }
        self.git.commit(&head)?.map(Some).ok_or_else(|| {
            let message =
                format!("{branch} on GitHub is at a commit that {} did not send", self.remote);
            Error::new("remote", message, "try again, and check where the remote fetches from")
        })
    }

    /// The pull request that squashed or rebased the current branch, whose commits then still look new.
    pub(super) fn merged_already(&self, head: &str, fork: &str) -> Result<Option<Pull>> {
        let Some(branch) = self.git.branch()?.filter(|_| head != fork) else { return Ok(None) };
        let Some(pull) = self.client.find_merged_pull(&branch)? else { return Ok(None) };
        let own = self.git.log(&[head, "--not", fork])?;
        Ok(own.iter().any(|commit| commit.id == pull.head.sha).then_some(pull))
    }

    /// The commit at which `head` left `base`.
    pub(super) fn fork_point(&self, head: &str, base: &str) -> Result<String> {
        let (slug, remote) = (&self.client.repository().slug, &self.remote);
        let tip = self.head_of(base)?.ok_or_else(|| {
            let message = format!("{slug} has no branch {} to merge into", excerpt(base, 1));
            Error::new("base", message, format!("push it to {remote}, or name another with --base"))
        })?;
        self.git.common_ancestor(head, &[&tip])?.ok_or_else(|| {
            let message = format!("HEAD has no commit in common with {base} of {slug}");
            Error::new(
                "base",
                message,
                "check the remote; in a shallow clone, run `git fetch --unshallow`",
            )
        })
    }
}

fn choose_remote(remotes: Vec<String>, wanted: Option<&str>) -> Result<String> {
    let name = wanted.unwrap_or("origin");
    match &remotes[..] {
        _ if remotes.iter().any(|remote| remote == name) => Ok(name.to_owned()),
        [only] if wanted.is_none() => Ok(only.clone()),
        [] => Err(Error::new(
            "remote",
            "this repository has no remote",
            "add one: git remote add origin https://github.com/OWNER/NAME.git",
        )),
        _ => Err(Error::new(
            "remote",
            format!("there is no remote called {}", excerpt(name, 1)),
            format!("name one with --remote: {}", remotes.join(", ")),
        )),
    }
}
