//! Remotes: where they are, what a push would send, fetching and pushing.

use std::io::Write;

use super::committing::with_hooks;
use super::{Git, records};
use crate::paths::temporary_folder;
use crate::platform::modes;
use crate::{Entry, Error, Mode, Result};

/// Gives the login to the first to ask. That is Git itself, which signs in before it runs a hook.
const ONE_USE_HELPER: &str = r#"!f() { test "$1" = get && test -e "$TRUEGREEN_LOGIN" && head -n 2 "$TRUEGREEN_LOGIN" && rm "$TRUEGREEN_LOGIN"; }; f"#;

/// How Git says that a host did not let it in.
const TURNED_AWAY: [&str; 4] =
    ["could not read ", "Authentication failed", "returned error: 403", "' not found"];

/// A token for one host, to try if the user's own credentials do not serve.
#[derive(Clone, Copy)]
pub struct Login<'a> {
    /// Such as `https://github.com`.
    pub origin: &'a str,
    pub token: &'a str,
}

/// A file as one commit left it.
pub struct WrittenFile {
    pub commit: String,
    pub path: String,
    pub before: Option<Entry>,
    pub after: Entry,
}

impl Git {
    pub fn remotes(&self) -> Result<Vec<String>> {
        Ok(self.text(&["remote"])?.lines().map(str::to_owned).collect())
    }

    /// Where a push goes, as the user wrote it. A short form is written out.
    pub fn push_url(&self, remote: &str) -> Result<String> {
        let setting = |key| self.setting(&format!("remote.{remote}.{key}"));
        match setting("pushurl")?.or(setting("url")?) {
            Some(url) if url.contains("://") || url.contains('@') => Ok(url),
            _ => self.text(&["remote", "get-url", "--push", "--", remote]),
        }
    }

    /// Every version of a file that the commits in `selection` add.
    pub fn written_files(&self, selection: &[&str]) -> Result<Vec<WrittenFile>> {
        let log = ["log", "-z", "--raw", "-c", "--no-renames", "--no-abbrev", "--format=%H"];
        let plain = ["--no-show-signature", "--no-relative", "--root"];
        let listed = self.bytes(&[&log[..], &plain, selection, &["--"]].concat(), Vec::new())?;
        let (mut records, mut commit, mut files) = (records(&listed), String::new(), Vec::new());
        while let Some(record) = records.next() {
            let Some(fields) = record.trim_start().strip_prefix(':') else {
                commit = record.trim().to_owned();
                continue;
            };
            // A mode for each parent and for the result, then an id for each, then the status.
            let fields: Vec<&str> = fields.trim_start_matches(':').split(' ').collect();
            let (sides, path) = (fields.len() / 2, records.next().unwrap_or_default());
            let entry = |side: usize| {
                let (mode, id) = (fields[side], fields[sides + side].to_owned());
                (mode != "000000").then(|| Entry { mode: Mode::from_octal(mode), id })
            };
            if let Some(after) = entry(sides - 1).filter(|entry| entry.mode != Mode::Submodule) {
                files.push(WrittenFile { commit: commit.clone(), path, before: entry(0), after });
            }
        }
        Ok(files)
    }

    /// Brings in a branch's commits, and moves no reference.
    pub fn fetch_commits(&self, remote: &str, branch: &str, login: Login<'_>) -> Result<()> {
        let only = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];
        let branch = format!("refs/heads/{branch}");
        self.talk("fetch", &[&only[..], &["--", remote, &branch]].concat(), login)
    }

    /// Sends this one commit and its history, never by force. The local `branch` then follows the remote's.
    pub fn push(&self, remote: &str, commit: &str, branch: &str, login: Login<'_>) -> Result<()> {
        let only = ["--no-follow-tags", "--recurse-submodules=check"];
        let target = format!("{commit}:refs/heads/{branch}");
        self.talk("push", &[&only[..], &["--", remote, &target]].concat(), login)?;
        // A clone of a single branch has nothing for it to follow.
        _ = self.text(&[
            "branch",
            &format!("--set-upstream-to=refs/remotes/{remote}/{branch}"),
            branch,
        ]);
        Ok(())
    }

    fn talk(&self, verb: &str, arguments: &[&str], login: Login<'_>) -> Result<()> {
        let command = |settings: &[&str]| {
            self.command_with_hooks(&[settings, &[verb, "--quiet"], arguments].concat())
        };
        match with_hooks(command(&[]), verb) {
            Err(Error::ProgramFailed { message, .. }) if is_turned_away(&message, login) => {}
            done => return done,
        }
        // The token is in no URL, argument or environment.
        let folder = temporary_folder()?;
        let path = folder.path().join("login");
        let mut channel = modes::private_channel(&path)?;
        write!(channel, "username=x-access-token\npassword={}\n", login.token)?;
        // The user's own helpers are set aside, as they would be told to store it.
        let helper = format!("credential.{}.helper={ONE_USE_HELPER}", login.origin);
        let mut with_token = command(&["-c", "credential.helper=", "-c", &helper]);
        with_token.env("TRUEGREEN_LOGIN", &path);
        with_hooks(with_token, verb)
    }
}

/// By Git's own last line, so that nothing that a hook has printed counts.
fn is_turned_away(message: &str, login: Login<'_>) -> bool {
    let host = login.origin.rsplit('/').next().unwrap_or_default();
    let last = message.lines().last().and_then(|line| line.strip_prefix("fatal: "));
    last.is_some_and(|line| line.contains(host) && TURNED_AWAY.iter().any(|it| line.contains(it)))
}
