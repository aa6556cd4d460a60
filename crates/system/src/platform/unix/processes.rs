//! Single processes: their kin, their ends, and their ties to the terminal.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use nix::sys::signal::Signal;
use nix::unistd::Pid;

pub(crate) fn parent() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

pub(crate) fn parent_of(pid: u32) -> Option<u32> {
    let parent = if cfg!(target_os = "linux") {
        let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.to_owned()
    } else {
        let question = ["-o", "ppid=", "-p", &pid.to_string()];
        crate::process::ask(Path::new("ps"), &question, Path::new("/"))?
    };
    parent.trim().parse().ok()
}

/// Passes a signal on to a child of ours.
pub(crate) fn signal(pid: u32, signal: i32) {
    let pid = Pid::from_raw(pid.cast_signed());
    _ = Signal::try_from(signal).and_then(|signal| nix::sys::signal::kill(pid, signal));
}

/// Death by signal N is 128 + N.
pub(crate) fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Keeps a command out of reach of what is sent to our own group.
pub fn set_apart(command: &mut Command) {
    command.process_group(0);
}

/// Takes this process out of reach of its caller's terminal and group.
pub(crate) fn detach() -> io::Result<()> {
    Ok(nix::unistd::setsid().map(drop)?)
}
