//! Who the user is, and where programs keep that user's things.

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

pub(crate) fn id() -> String {
    name().unwrap_or_default()
}

pub(crate) fn name() -> Option<String> {
    std::env::var("USERNAME").ok()
}
