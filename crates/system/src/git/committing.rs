//! Making a branch and a commit, with the user's identity, signing and hooks. Only for `flow pr`, after consent.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use super::export::index_listing;
use super::{Git, succeed};
use crate::paths::{path_to_bytes, temporary_folder};
use crate::platform::inodes;
use crate::{Entry, Error, Result, process};

/// A hook may run a whole test suite.
const TIME_WITH_HOOKS: Duration = Duration::from_secs(3600);
const MOST_LINES_OF_FAILURE: usize = 15;
const ADD: [&str; 5] = ["update-index", "--add", "--replace", "-z", "--stdin"];
const REMOVE: [&str; 4] = ["update-index", "--force-remove", "-z", "--stdin"];

/// Each path's new entry, or `None` for one that is deleted.
type Files = BTreeMap<String, Option<Entry>>;

impl Git {
    /// Such as `merge`, if one has stopped halfway.
    pub fn unfinished_operation(&self) -> Result<Option<&'static str>> {
        for (marker, operation) in [
            ("MERGE_HEAD", "merge"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ] {
            if self.own_file(marker)?.exists() {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    /// Puts `branch` at HEAD and makes it the current one. No file changes.
    pub fn move_onto(&self, branch: &str) -> Result<()> {
        with_hooks(self.command_with_hooks(&["checkout", "--quiet", "-B", branch]), "checkout")
    }

    /// Commits these files as they are on the disk, or as deleted, and nothing else that is staged.
    /// What a hook adds to the commit is left for [`Git::stage`].
    pub fn commit_only(&self, files: &Files, message: &str) -> Result<()> {
        let (head, staged) = (self.commit("HEAD")?, self.staged_snapshot(None)?.entries);
        let committed = self.commit_in_a_copy(files, message);
        process::despite_interrupt(|| {
            if committed.is_err() && self.commit("HEAD")? == head {
                let before = files.keys().map(|path| (path.clone(), staged.get(path).cloned()));
                // What failed first says more than this, which may fail for the same reason.
                _ = self.stage(&before.collect());
            }
            committed
        })
    }

    fn commit_in_a_copy(&self, files: &Files, message: &str) -> Result<()> {
        let folder = temporary_folder()?;
        let index = folder.path().join("index");
        // A copy keeps what a sparse checkout has marked, without which hooks would see deletions.
        let original = self.own_file("index")?;
        fs_err::copy(&original, &index)?;
        // Git rereads a file that is as new as the index, so a later date could hide an edit.
        inodes::set_date(&index, original.metadata()?.modified()?)?;
        let in_copy = |arguments: &[&str], input| {
            let mut command = self.command_with_hooks(arguments);
            command.env("GIT_INDEX_FILE", &index);
            succeed(command, input)
        };
        in_copy(&["read-tree", "--reset", "HEAD"], Vec::new())?;
        for (update, paths) in
            [(&REMOVE[..], listed(files, Option::is_none)), (&ADD, listed(files, Option::is_some))]
        {
            in_copy(update, paths.clone())?;
            // The commit can outlive a killed run. An index that lacked it would stage its reversal.
            succeed(self.command_with_hooks(update), paths)?;
        }
        let mut commit = self.command_with_hooks(&["commit", "--quiet", "--message", message]);
        commit.env("GIT_INDEX_FILE", &index);
        with_hooks(commit, "commit")
    }

    /// Sets these entries of the user's index, which Git must have stored.
    pub fn stage(&self, files: &Files) -> Result<()> {
        let written =
            files.iter().filter_map(|(path, entry)| Some((path.as_str(), entry.as_ref()?)));
        let update = |arguments: &[&str], input| succeed(self.command_with_hooks(arguments), input);
        update(&REMOVE, listed(files, Option::is_none))?;
        update(&["update-index", "-z", "--index-info"], index_listing(written)).map(drop)
    }

    /// Hooks get the user's own locale, and none of the variables that are withheld.
    pub(super) fn command_with_hooks(&self, arguments: &[&str]) -> Command {
        let mut command = process::command("git", &self.root);
        command.args(arguments).env("LANGUAGE", "en").env("GIT_TERMINAL_PROMPT", "0");
        process::withheld::remove_from(&mut command);
        command
    }
}

/// A failure quotes the end of the output, which is where a hook gives its reason.
pub(super) fn with_hooks(command: Command, verb: &str) -> Result<()> {
    let output = process::capture(command, Vec::new(), TIME_WITH_HOOKS)?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("hint:")).collect();
    let last = lines[lines.len().saturating_sub(MOST_LINES_OF_FAILURE)..].join("\n");
    let message = match last.trim() {
        "" => format!("it ended with {}", output.status),
        last => truegreen_core::excerpt(last, MOST_LINES_OF_FAILURE),
    };
    Err(Error::ProgramFailed { command: format!("git {verb}"), message })
}

fn listed(files: &Files, is_wanted: fn(&Option<Entry>) -> bool) -> Vec<u8> {
    let wanted = files.iter().filter(|(_, entry)| is_wanted(entry));
    wanted.flat_map(|(path, _)| path_to_bytes(path).into_iter().chain([0])).collect()
}
