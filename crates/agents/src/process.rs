//! An agent's process, under the one supervisor.

use truegreen_core::{excerpt, plain};
use truegreen_flows::{Fault, Turn};
use truegreen_system::process::{self, Job, Talk};

/// The longest reply that is read.
pub(crate) const MOST_REPLY_BYTES: usize = 8 << 20;

/// A shell's exit codes for a program that it cannot run, and cannot find.
const NOT_STARTED: [i32; 2] = [126, 127];

/// Starts `line` for a turn, with the variables that are its `own` beside the turn's.
pub(crate) fn start(line: &str, own: &[(String, String)], turn: &Turn<'_>) -> Result<Talk, Fault> {
    let job = Job {
        line,
        folder: turn.folder,
        env: &[turn.env, own].concat(),
        timeout: turn.time_limit,
        log: turn.log,
        transcript: None,
        view: None,
    };
    let withheld: Vec<&str> = turn.withheld.iter().map(String::as_str).collect();
    process::talk(&job, &withheld, turn.sandbox)
        .map_err(|error| Fault::Unavailable(format!("it could not be started: {error}")))
}

/// The fault of a process that ended by itself, with the last that it said.
pub(crate) fn ended(exit_code: i32, turn: &Turn<'_>) -> Fault {
    let log = std::fs::read(turn.log).unwrap_or_default();
    let log = plain(&String::from_utf8_lossy(&log));
    let last = log.lines().map(str::trim).rfind(|line| !line.is_empty());
    let said = last.map(|line| format!(": {}", excerpt(line, 1))).unwrap_or_default();
    let why = format!("it exited with {exit_code}{said}");
    if NOT_STARTED.contains(&exit_code) { Fault::Unavailable(why) } else { Fault::Crashed(why) }
}

pub(crate) fn timed_out(turn: &Turn<'_>) -> Fault {
    Fault::TimedOut { seconds: turn.time_limit.as_secs() }
}

pub(crate) fn too_long() -> Fault {
    Fault::Crashed(format!("its reply is over the limit of {} MiB", MOST_REPLY_BYTES >> 20))
}

pub(crate) fn crashed(cause: impl ToString) -> Fault {
    Fault::Crashed(cause.to_string())
}
