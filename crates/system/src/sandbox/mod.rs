//! Runs other people's code with a list of what it may read and write, and no more.
//!
//! bubblewrap is tried first, then Landlock. Each is proved by starting a process in it, as
//! containers and some distributions have the program or the call, and forbid its use.

mod bubblewrap;
mod programs;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::platform::{self, names, shell};
use crate::process::{self, Finished, Job};
use crate::{Result, which};

/// What enforces a sandbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Means {
    Bubblewrap(PathBuf),
    Landlock,
    /// Only the environment is filtered.
    Nothing,
}

impl Means {
    /// `None` where bubblewrap is not on PATH, or may not make namespaces.
    pub fn bubblewrap() -> Option<Self> {
        let program = which("bwrap", &std::env::var_os("PATH")?)?;
        Some(Self::Bubblewrap(std::path::absolute(program).ok()?)).filter(Self::works)
    }

    /// `None` where the kernel's Landlock is absent, off, or too old to stop every write.
    pub fn landlock() -> Option<Self> {
        Some(Self::Landlock).filter(Self::works)
    }

    pub fn strongest() -> Option<Self> {
        Self::bubblewrap().or_else(Self::landlock)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Bubblewrap(_) => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Nothing => "none",
        }
    }

    fn works(&self) -> bool {
        let mut sandbox = Sandbox::new(self.clone());
        sandbox.set("/", Access::Read);
        let Ok(shell) = shell::program() else { return false };
        sandbox.command(shell, Path::new("/")).is_ok_and(|mut probe| {
            probe.args(["-c", ":"]);
            process::capture(probe, Vec::new(), Duration::from_secs(30))
                .is_ok_and(|output| output.status.success())
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Hidden,
    Read,
    Write,
}

/// It names the variables that it passes on, and never holds their values, so it may be stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    pub means: Means,
    pub has_network: bool,
    /// The variables to pass on. `None` passes all.
    pub passed: Option<Vec<String>>,
    pub variables: BTreeMap<String, String>,
    /// By real path. The innermost decides, and what lies under none is hidden.
    pub(crate) paths: BTreeMap<PathBuf, Access>,
    /// The paths that were given by way of a link, with where each leads.
    aliases: BTreeMap<PathBuf, PathBuf>,
}

impl Sandbox {
    /// With no file, no variable and no network.
    pub fn new(means: Means) -> Self {
        Self {
            means,
            has_network: false,
            passed: Some(Vec::new()),
            variables: BTreeMap::new(),
            paths: BTreeMap::new(),
            aliases: BTreeMap::new(),
        }
    }

    /// Applies to all under `path`, if that exists now.
    pub fn set(&mut self, path: impl AsRef<Path>, access: Access) {
        let given = path.as_ref();
        let Some(real) = names::canonical(given).ok().filter(|real| real.to_str().is_some()) else {
            return;
        };
        if given.is_absolute() && given != real && given.to_str().is_some() {
            self.aliases.insert(given.to_owned(), real.clone());
        }
        self.paths.insert(real, access);
    }

    /// Lets it read the system's programs and settings, and the installations that PATH leads to.
    pub fn show_programs(&mut self) {
        let (path, home) = (std::env::var_os("PATH").unwrap_or_default(), std::env::home_dir());
        for folder in programs::folders(&path, home.as_deref()) {
            self.set(folder, Access::Read);
        }
        for private in programs::private_files(Path::new("/etc")) {
            self.set(private, Access::Hidden);
        }
    }

    /// A command that starts `program` inside, in `folder`. Arguments and variables may be added.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Result<Command> {
        let mut command = match &self.means {
            Means::Bubblewrap(bwrap) => {
                let mut command = process::command(bwrap, folder);
                command.args(bubblewrap::arguments(self, folder)).arg("--").arg(program);
                command
            }
            _ => process::command(program, folder),
        };
        if let Some(passed) = &self.passed {
            let values = passed.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
            command.env_clear().envs(values).env("PWD", folder);
        }
        command.envs(&self.variables);
        if self.means == Means::Landlock {
            platform::landlock::enter(self, &mut command)?;
        }
        Ok(command)
    }

    /// As [`process::run`], inside.
    pub fn run(&self, job: &Job<'_>) -> Result<Finished> {
        process::run_in(job, Some(self))
    }

    /// What the rules of the folders above `path` give it.
    fn access_above(&self, path: &Path) -> Access {
        let mut above = path.ancestors().skip(1);
        above.find_map(|folder| self.paths.get(folder).copied()).unwrap_or(Access::Hidden)
    }
}
