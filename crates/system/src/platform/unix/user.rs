//! Who the user is, and where programs keep that user's things.

use std::ffi::OsString;
use std::path::PathBuf;

use nix::unistd::{User, geteuid, getuid};

/// Where settings are kept, unless a variable names another folder.
pub fn config_folder() -> Option<PathBuf> {
    in_home(".config")
}

/// Where state is kept, unless a variable names another folder.
pub fn state_folder() -> Option<PathBuf> {
    in_home(".local/state")
}

fn in_home(on_linux: &str) -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") { "Library/Application Support" } else { on_linux };
    Some(std::env::home_dir()?.join(usual))
}

/// A path that all the user's programs agree on. TMPDIR differs between them, so it has no say.
pub(crate) fn temporary_folder(name: &str) -> PathBuf {
    format!("/tmp/{name}-{}", id()).into()
}

/// The environment, as a step's shell would find it.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
}

/// One of [`variables`].
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name)
}

/// As a list of files shows their owner.
pub(crate) fn id() -> String {
    geteuid().to_string()
}

pub(crate) fn name() -> Option<String> {
    Some(User::from_uid(getuid()).ok()??.name)
}
