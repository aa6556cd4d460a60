//! A second copy of this program, which sees a script to its end even if the first is killed.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use super::running::Stopping;
use super::{Running, TICK, signals};
use crate::gate::UserLock;
use crate::platform::{orphans, processes, shell};

/// A shell's background jobs ignore INT, so the script gets TERM whatever we got.
const STOPPING_A_SCRIPT: Stopping =
    Stopping { grace: Duration::from_secs(2), forwards_signal: false };

/// Runs this program again with `arguments`, passes signals on to it, and returns what it printed.
pub fn delegate(arguments: &[OsString]) -> io::Result<String> {
    signals::take_charge()?;
    let mut guard = Command::new(std::env::current_exe()?);
    // It holds none of our output open, so whoever reads that is not kept waiting once we are gone.
    let mut guard = guard.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let output = guard.stdout.take().expect("its output is piped");
    let reader = thread::spawn(move || io::read_to_string(output));
    let mut forwarded = 0;
    while !reader.is_finished() {
        if let Some(signal) = signals::first().filter(|_| signals::received() > forwarded) {
            forwarded += 1;
            processes::signal(guard.id(), signal);
        }
        thread::sleep(TICK / 5);
    }
    guard.wait()?;
    // A guard that was killed leaves its script's daemons to us.
    orphans::kill_all();
    reader.join().expect("reading does not panic")
}

/// Makes this process the guard: out of reach of its caller's terminal and process group.
pub fn take_post() -> io::Result<()> {
    signals::take_charge()?;
    processes::detach()
}

/// A program to run with the user's own environment and input.
pub struct Script<'a> {
    pub program: &'a str,
    pub arguments: &'a [String],
    pub folder: &'a Path,
    pub env: &'a [(&'a str, &'a str)],
    /// Gets both output streams; past 8 MiB, their head and tail.
    pub log: &'a Path,
    pub lock: Option<&'a UserLock>,
}

impl Script<'_> {
    pub fn start(&self) -> io::Result<Running> {
        let mut command = shell::script(self.program, self.arguments)?;
        command.current_dir(self.folder).env("PWD", self.folder);
        command.envs(self.env.iter().copied());
        Running::start(command, self.log, None, self.lock.map(UserLock::file), STOPPING_A_SCRIPT)
    }
}
