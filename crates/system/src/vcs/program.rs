//! Runs a system's program: never with a prompt, and never without a time limit.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use crate::paths::path_from_bytes;
use crate::platform::names;
use crate::{Error, Result, process};

const TO_ANSWER: Duration = Duration::from_secs(60);
const TO_EXPORT: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(super) struct Program {
    name: &'static str,
    pub root: PathBuf,
    /// Come before every command's own.
    flags: &'static [&'static str],
    variables: Vec<(&'static str, String)>,
    timeout: Option<Duration>,
}

impl Program {
    pub(super) fn new(name: &'static str, root: &Path, timeout: Option<Duration>) -> Self {
        // Several programs refuse a name that is not ASCII where no locale is set, as in a hook.
        let has_locale = ["LC_ALL", "LC_CTYPE", "LANG"].iter().any(|it| variable(it).is_some());
        let variables = Vec::from_iter((!has_locale).then(|| ("LC_CTYPE", "C.UTF-8".to_owned())));
        Self { name, root: root.to_owned(), flags: &[], variables, timeout }
    }

    pub(super) fn with_flags(self, flags: &'static [&'static str]) -> Self {
        Self { flags, ..self }
    }

    pub(super) fn with_variable(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    /// Another program, for the same checkout.
    pub(super) fn sibling(&self, name: &'static str) -> Self {
        Self::new(name, &self.root, self.timeout)
    }

    /// With the time that writing out a whole tree may take.
    pub(super) fn patient(&self) -> Self {
        Self { timeout: self.timeout.or(Some(TO_EXPORT)), ..self.clone() }
    }

    pub(super) fn limit(&self) -> Duration {
        self.timeout.unwrap_or(TO_ANSWER)
    }

    /// Whatever its exit code.
    pub(super) fn output(&self, arguments: &[&str]) -> Result<Output> {
        let mut command: Command = process::command(self.name, &self.root);
        command.args(self.flags).envs(self.variables.iter().cloned());
        command.args(arguments.iter().map(|argument| crate::os_path(Path::new(""), argument)));
        process::capture(command, Vec::new(), self.limit())
    }

    /// All that it prints, if it succeeds.
    pub(super) fn text(&self, arguments: &[&str]) -> Result<String> {
        let output = self.output(arguments)?;
        match output.status.success() {
            true => Ok(path_from_bytes(&output.stdout)),
            false => Err(self.failure(arguments, &String::from_utf8_lossy(&output.stderr))),
        }
    }

    /// For a question that the program refuses when the answer is "none".
    pub(super) fn maybe(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.output(arguments)?;
        Ok(output.status.success().then(|| path_from_bytes(&output.stdout)).and_then(some_text))
    }

    /// The records of output that ends each with `end`.
    pub(super) fn list(&self, arguments: &[&str], end: char) -> Result<Vec<String>> {
        let text = self.text(arguments)?;
        Ok(text.split(end).filter(|record| !record.is_empty()).map(str::to_owned).collect())
    }

    pub(super) fn failure(&self, arguments: &[&str], message: &str) -> Error {
        let command = format!("{} {}", self.name, arguments.first().unwrap_or(&""));
        Error::ProgramFailed { command, message: truegreen_core::excerpt(message.trim(), 6) }
    }

    /// For output that lacks what it should hold, which must never pass for "nothing".
    pub(super) fn puzzled(&self, arguments: &[&str], output: &str) -> Error {
        self.failure(arguments, &format!("its answer is not understood: {}", output.trim()))
    }
}

/// Trimmed, unless nothing is left.
pub(super) fn some_text(text: impl AsRef<str>) -> Option<String> {
    Some(text.as_ref().trim().to_owned()).filter(|text| !text.is_empty())
}

/// The rest of the first line that starts with `label`.
pub(super) fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.trim_start().strip_prefix(label)).map(str::trim)
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().and_then(some_text)
}

/// A path as an argument.
pub(super) fn word(path: &Path) -> String {
    path_from_bytes(&names::to_bytes(path))
}

/// Unpacks a `.tar.gz`.
pub(super) fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let unzipped = flate2::read::GzDecoder::new(fs_err::File::open(archive)?);
    Ok(tar::Archive::new(unzipped).unpack(folder)?)
}
