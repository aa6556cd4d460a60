//! The one supervisor: every command has a time limit, and none outlives its run.

mod ancestors;
mod capture;
mod group;
pub mod guard;
mod log;
pub(crate) mod mount;
mod running;
mod signals;
mod talk;
pub(crate) mod withheld;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

pub use ancestors::is_ancestor;
pub use capture::ask;
pub(crate) use capture::capture;
pub use mount::View;
use running::Stopping;
pub use running::{Finished, Running};
pub use signals::{catch_signals, check_interrupt, despite_interrupt, interrupt, take_charge};
pub use talk::{Talk, talk};
pub use withheld::withhold;

use crate::platform::{names, shell};
use crate::{Result, Sandbox};

const STOPPING_A_STEP: Stopping = Stopping { grace: Duration::from_secs(3), forwards_signal: true };
const TICK: Duration = Duration::from_millis(25);

/// Git hands these to its hooks. They would point any other `git` at the hook's repository.
const HOOK_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

pub(crate) fn command(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("PWD", folder);
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command
}

/// A shell line to run.
pub struct Job<'a> {
    pub line: &'a str,
    pub folder: &'a Path,
    pub env: &'a [(String, String)],
    pub timeout: Duration,
    /// Gets both output streams; past 8 MiB, their head and tail.
    pub log: &'a Path,
    /// Gets all of the output, for a runner whose output is its report.
    pub transcript: Option<PathBuf>,
    pub view: Option<&'a View>,
}

/// Runs a job to its end, and then ends whatever it started.
pub fn run(job: &Job<'_>) -> Result<Finished> {
    run_in(job, None)
}

pub(crate) fn run_in(job: &Job<'_>, sandbox: Option<&Sandbox>) -> Result<Finished> {
    check_interrupt()?;
    let command = in_shell(job, sandbox)?;
    Running::start(command, job.log, job.transcript.as_deref(), None, STOPPING_A_STEP)?
        .finish(job.timeout)
}

fn in_shell(job: &Job<'_>, sandbox: Option<&Sandbox>) -> Result<Command> {
    let mut command = match sandbox {
        Some(sandbox) => sandbox.command(shell::program()?, job.folder)?,
        None => command(shell::program()?, job.folder),
    };
    let in_bytes = |value| names::from_bytes(truegreen_core::path_text::to_bytes(value));
    command.envs(job.env.iter().map(|(name, value)| (name, in_bytes(value)))).stdin(Stdio::null());
    shell::give_line(&mut command, job.line);
    withheld::remove_from(&mut command);
    shell::keep_from_terminal(&mut command);
    if let Some(view) = job.view {
        view.enter_before_exec(&mut command, job.folder)?;
    }
    Ok(command)
}
