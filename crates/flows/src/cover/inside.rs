//! What this program does when `cover` starts it again, at the edge of the sandbox.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use truegreen_engine::Engine;
use truegreen_engine::study::{Inquiry, Study};
use truegreen_system::process::{self, Job};
use truegreen_system::{Means, Sandbox};

use crate::{Error, Result};

const TRY_LIMIT: Duration = Duration::from_secs(60 * 60);
/// As `timeout` exits.
const OUT_OF_TIME: u8 = 124;

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// Of the current folder, by a process that is inside already.
    Study(Inquiry),
    /// For an agent, which is outside.
    Try { sandbox: Sandbox, folder: PathBuf },
}

/// A study, or why there is none.
pub(super) type Answer = Result<Study, String>;

/// Carries out the order in `file`. Returns what to print, and the exit code.
pub fn carry_out(file: &Path, words: &[String]) -> Result<(Vec<u8>, u8)> {
    process::take_charge()?;
    match serde_json::from_slice(&fs_err::read(file)?).map_err(std::io::Error::other)? {
        Order::Study(inquiry) => {
            let study = Engine::open(Path::new(".")).and_then(|engine| engine.study(&inquiry));
            let answer: Answer = study.map_err(|error| format!("{error}; {}", error.hint()));
            Ok((serde_json::to_vec(&answer).map_err(std::io::Error::other)?, 0))
        }
        Order::Try { sandbox, folder } => attempt(sandbox, &folder, words),
    }
}

fn attempt(mut sandbox: Sandbox, folder: &Path, words: &[String]) -> Result<(Vec<u8>, u8)> {
    // Within the agent's own sandbox, another means may be the one that works.
    if sandbox.means != Means::Nothing {
        let hint = "reply without running it; truegreen runs the tests and reports back";
        let missing = || Error::new("no_sandbox", "no sandbox can be had from here", hint);
        sandbox.means = Means::strongest().ok_or_else(missing)?;
    }
    let line = match words {
        [line] => line.clone(),
        _ => shlex::try_join(words.iter().map(String::as_str)).map_err(std::io::Error::other)?,
    };
    let log = tempfile::NamedTempFile::new()?;
    let (env, timeout) = (&[], TRY_LIMIT);
    let job =
        Job { line: &line, folder, env, timeout, log: log.path(), transcript: None, view: None };
    let code = sandbox.run(&job)?.exit_code.map_or(OUT_OF_TIME, |code| code as u8);
    let mut output = Vec::new();
    log.as_file().read_to_end(&mut output)?;
    Ok((output, code))
}
