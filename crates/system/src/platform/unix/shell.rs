//! The POSIX shell, which runs every step.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::libc;

pub(crate) fn program() -> io::Result<&'static Path> {
    Ok(Path::new("/bin/sh"))
}

/// Makes a command that starts the shell run `line`.
pub(crate) fn give_line(shell: &mut Command, line: &str) {
    shell.arg("-c").arg(line);
}

/// Starts a program, which may be a script.
pub(crate) fn script(program: &str, arguments: &[String]) -> io::Result<Command> {
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// A step is a background group. If it touched the terminal, the system would stop it until its
/// time ran out. With no terminal, a prompt fails at once, as it would in CI.
#[expect(unsafe_code, reason = "the terminal is given up between fork and exec")]
pub(crate) fn keep_from_terminal(shell: &mut Command) {
    let Ok(terminal) = std::fs::File::open("/dev/tty") else { return };
    // SAFETY: the closure makes one system call, on a descriptor that it owns.
    unsafe {
        shell.pre_exec(move || {
            libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _);
            Ok(())
        });
    }
}
