//! The POSIX shell of Git for Windows, so that one line serves on every system.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::which;

const LINE: &str = "TRUEGREEN_LINE";

pub(crate) fn program() -> io::Result<&'static Path> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(find);
    let lack =
        "steps run in the `sh` of Git for Windows, and neither `git` nor `sh` on PATH leads to one";
    FOUND.as_deref().ok_or_else(|| io::Error::other(lack))
}

/// Git's `bin\sh.exe` comes first, as it puts `env`, `sed` and the like on PATH.
fn find() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let git = which("git", &folders);
    // It lies in `cmd`, `bin` or `mingw64\bin`.
    let beside_git = git.iter().flat_map(|git| git.ancestors().skip(2).take(2).map(Path::to_owned));
    let usual = std::env::var_os("ProgramFiles").map(|programs| Path::new(&programs).join("Git"));
    let mut shells = beside_git.chain(usual).map(|top| top.join("bin").join("sh.exe"));
    shells.find(|shell| shell.is_file()).or_else(|| which("sh", &folders))
}

/// In a variable, as this shell reads backslashes in its arguments by rules of its own.
pub(crate) fn give_line(shell: &mut Command, line: &str) {
    shell.arg("-c").arg(format!("eval \"${LINE}\"")).env(LINE, format!("unset {LINE}; {line}"));
}

/// Only the shell reads a script's first line.
pub(crate) fn script(name: &str, arguments: &[String]) -> io::Result<Command> {
    let words = std::iter::once(name).chain(arguments.iter().map(String::as_str));
    let mut shell = Command::new(program()?);
    give_line(&mut shell, &shlex::try_join(words).map_err(io::Error::other)?);
    Ok(shell)
}

/// Every group starts on a hidden console of its own already.
pub(crate) fn keep_from_terminal(_: &mut Command) {}
