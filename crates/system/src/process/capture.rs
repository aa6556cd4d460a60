//! Short commands whose output is an answer: source control, and tools' versions.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::{TICK, check_interrupt};
use crate::platform::{processes, signal};
use crate::{Error, Result};

/// The trimmed output of a program that succeeds soon; otherwise `None`.
pub fn ask(program: &Path, arguments: &[&str], folder: &Path) -> Option<String> {
    let mut command = super::command(program, folder);
    command.args(arguments);
    super::withheld::remove_from(&mut command);
    let output = capture(command, Vec::new(), Duration::from_secs(30)).ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub(crate) fn capture(mut command: Command, input: Vec<u8>, limit: Duration) -> Result<Output> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Error::ProgramMissing(program.clone()),
        _ => error.into(),
    })?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    let pid = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));

    let started = Instant::now();
    loop {
        let answer = receiver.recv_timeout(TICK).ok();
        // Ctrl-C reaches the program and us together, and its death can be the first news of it.
        if matches!(&answer, Some(Ok(output)) if output.status.code().is_none()) {
            thread::sleep(TICK);
        }
        let hung = || Error::ProgramHung { command: program.clone(), seconds: limit.as_secs() };
        let give_up = check_interrupt().err().or_else(|| (started.elapsed() > limit).then(hung));
        match (answer, give_up) {
            (Some(output), None) => return Ok(output?),
            (None, None) => {}
            (answer, Some(error)) => {
                if answer.is_none() {
                    processes::signal(pid, signal::KILL);
                }
                return Err(error);
            }
        }
    }
}
