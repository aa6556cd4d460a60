//! A process that tidies up if this one is killed.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Its input closes however truegreen ends.
const JANITOR: &str = r#"read _; rm -rf -- "$1"; shift; rmdir -- "$@""#;

/// Dropping it dismisses it.
pub(crate) struct Janitor(Child);

impl Janitor {
    /// It is to remove `path`, and then those of `folders` that are empty.
    pub(crate) fn post(path: &Path, folders: &[PathBuf]) -> Option<Self> {
        let mut shell = Command::new(super::shell::program().ok()?);
        shell.args(["-c", JANITOR, "sh"]).arg(path).args(folders).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().ok().map(Self)
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
