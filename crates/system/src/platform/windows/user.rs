//! Who the user is, and where programs keep that user's things.

use std::ffi::OsString;
use std::path::PathBuf;

pub fn config_folder() -> Option<PathBuf> {
    application_data("APPDATA", "Roaming")
}

pub fn state_folder() -> Option<PathBuf> {
    application_data("LOCALAPPDATA", "Local")
}

/// Some hosts start a server with few variables.
fn application_data(variable: &str, usual: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join("AppData").join(usual)))
}

pub(crate) fn temporary_folder(name: &str) -> PathBuf {
    state_folder().map_or_else(std::env::temp_dir, |local| local.join("Temp")).join(name)
}

/// Names have no case here, and PATH is usually written `Path`.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    let all = std::env::vars_os().map(|(name, value)| (name.to_ascii_uppercase(), value));
    all.filter(|(name, _)| name != "HOME").chain(variable("HOME").map(|home| ("HOME".into(), home)))
}

/// Git's shell makes up a HOME where there is none.
pub fn variable(name: &str) -> Option<OsString> {
    let home = || std::env::home_dir().filter(|_| name == "HOME").map(PathBuf::into_os_string);
    std::env::var_os(name).or_else(home)
}

pub(crate) fn id() -> String {
    name().unwrap_or_default()
}

pub(crate) fn name() -> Option<String> {
    std::env::var("USERNAME").ok()
}
