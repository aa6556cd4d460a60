//! `gate`: runs the repository's own `quality/gate*` script, one at a time for the user.
//!
//! The process that the user starts only relays. A second one, the guard, holds the lock, keeps the
//! log and watches the clock, so that all three outlast a `kill -9` of the first.

mod entry;
mod guard;
mod lock;
mod nesting;
mod report;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use entry::{Doubt, Entry};
pub(crate) use lock::{has_started_this, lock_for_check, queue};
pub(crate) use nesting::Within;
pub use report::{Report, Status};
use truegreen_core::Profile;
use truegreen_system::platform::names;
use truegreen_system::{Git, process};

use crate::{Error, Result};

/// Tells a script that a runner started it.
pub(crate) const SCRIPT_VARIABLE: (&str, &str) = ("AGENTIC_QUALITY_GATE", "1");

#[derive(Debug, Clone)]
pub struct Options {
    pub profile: Profile,
    /// Passed on as it is.
    pub base: Option<String>,
    pub timeout_seconds: u64,
    /// How many of its last lines to show when the script fails.
    pub show_lines: usize,
    pub keep_previous_runs: Option<usize>,
}

/// A repository's script, and how to run it.
pub struct Gate {
    root: PathBuf,
    entry: Entry,
    options: Options,
    started: Instant,
}

impl Gate {
    /// The one script of the repository that `folder` is in.
    pub fn find(folder: &Path, options: Options) -> Result<Self> {
        if !folder.is_dir() {
            return Err(truegreen_system::Error::NoFolder(folder.to_owned()).into());
        }
        let folder = names::canonical(folder)?;
        let git = Git::discover(&folder)?.ok_or_else(|| {
            let message = format!("{} is not in a Git repository", folder.display());
            Error::usage(message, "name one with --repo")
        })?;
        let root = git.root().to_owned();
        let entry = Entry::only(|path| root.join(path).is_file())
            .map_err(|doubt| Error::usage(doubt.to_string(), "see `truegreen gate --help`"))?;
        Ok(Self { root, entry, options, started: Instant::now() })
    }

    pub fn dry_run(&self) -> Report {
        Report { elapsed_seconds: 0.0, diagnostics: None, ..self.report(Status::DryRun, 0, []) }
    }

    /// Runs the script under a guard: this program, started with arguments that make it call
    /// [`Gate::guard`] and print each report as a line of JSON.
    pub fn run(&self, guard_arguments: &[OsString]) -> Report {
        let told = match process::guard::delegate(guard_arguments) {
            Ok(told) => told,
            Err(error) => {
                let why = format!("the gate's guard could not start: {error}");
                return self.report(Status::Error, report::CANNOT_START, [why]);
            }
        };
        match told.lines().rev().find_map(|line| serde_json::from_str::<Report>(line).ok()) {
            Some(report) => Report { elapsed_seconds: self.elapsed_seconds(), ..report },
            None => self.cut_short(process::check_interrupt().err().map(Error::from)),
        }
    }

    fn command(&self) -> Vec<String> {
        let Options { profile, base, keep_previous_runs, .. } = &self.options;
        let mut words = self.entry.command(*profile, base.as_deref());
        if let Some(count) = keep_previous_runs {
            words.extend(["--keep-previous-runs".to_owned(), count.to_string()]);
        }
        words
    }
}
