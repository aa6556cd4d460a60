//! Git, through its own program, so that truegreen sees what the user's Git sees.
//!
//! Only `committing` and `remotes` write to the user's repository, and no check uses them.

mod committing;
mod export;
mod glance;
mod history;
mod landings;
mod listing;
mod objects;
mod remotes;
mod vault;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

pub use glance::Glance;
pub use history::{Commit, ReflogEntry};
pub use landings::{LandedFile, Landing};
pub use remotes::{Login, WrittenFile};
pub use vault::{Intake, Vault};

use crate::paths::path_from_bytes;
use crate::platform::names;
use crate::{Error, Result, os_path, process};

const TIME_LIMIT: Duration = Duration::from_secs(300);

pub struct Git {
    root: PathBuf,
    objects: objects::Reader,
}

impl Git {
    pub(crate) fn at(root: PathBuf) -> Self {
        Self { root, objects: objects::Reader::default() }
    }

    /// The repository that `folder` is in. One that Git cannot open is an error, never "none".
    pub fn discover(folder: &Path) -> Result<Option<Self>> {
        if !folder.ancestors().any(is_git_checkout) {
            return Ok(None);
        }
        let top =
            Self::at(folder.to_owned()).bytes(&["rev-parse", "--show-toplevel"], Vec::new())?;
        let top = path_from_bytes(top.strip_suffix(b"\n").unwrap_or(&top));
        Ok(Some(Self::at(names::canonical(os_path(Path::new("/"), &top))?)))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a file of the repository's own is, such as `info/exclude`.
    pub(crate) fn own_file(&self, name: &str) -> Result<PathBuf> {
        let answer = self.bytes(&["rev-parse", "--git-path", name], Vec::new())?;
        Ok(os_path(&self.root, &path_from_bytes(answer.trim_ascii_end())))
    }

    /// The user's list of files to ignore in every repository, if they have named one.
    pub(crate) fn global_ignore_file(&self) -> Result<Option<PathBuf>> {
        let named = self.maybe(&["config", "--path", "core.excludesFile"])?;
        Ok(named.map(|file| self.root.join(file)))
    }

    /// The submodule at `folder`, if it is checked out.
    pub(crate) fn submodule(&self, folder: &str) -> Option<Self> {
        Some(os_path(&self.root, folder)).filter(|root| is_git_checkout(root)).map(Self::at)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = process::command("git", &self.root);
        command.args(arguments).env("LC_ALL", "C").env("GIT_OPTIONAL_LOCKS", "0");
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_NO_REPLACE_OBJECTS", "1");
        command
    }

    fn bytes(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>> {
        succeed(self.command(arguments), input)
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(trimmed(&self.bytes(arguments, Vec::new())?))
    }

    /// For questions to which exit code 1 means "no" or "none".
    fn maybe(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = process::capture(self.command(arguments), Vec::new(), TIME_LIMIT)?;
        match output.status.code() {
            Some(0) => Ok(Some(trimmed(&output.stdout))),
            Some(1) => Ok(None),
            _ => Err(failure(&arguments.join(" "), &output)),
        }
    }
}

/// An empty `.git` makes none. Codex's sandbox puts one into each folder that it may write to.
pub fn is_git_checkout(folder: &Path) -> bool {
    let marker = folder.join(".git");
    marker.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) || marker.join("HEAD").exists()
}

fn succeed(command: Command, input: Vec<u8>) -> Result<Vec<u8>> {
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    let arguments = arguments.join(" ");
    let output = process::capture(command, input, TIME_LIMIT)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(&arguments, &output)) }
}

fn failure(arguments: &str, output: &Output) -> Error {
    let message = truegreen_core::excerpt(&trimmed(&output.stderr), 6);
    Error::ProgramFailed { command: format!("git {arguments}"), message }
}

fn trimmed(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}

/// The records of `-z` output.
fn records(output: &[u8]) -> impl Iterator<Item = String> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty()).map(path_from_bytes)
}
