//! What toolchains do differently on each operating system.

use std::fs::Metadata;

/// In a Python virtual environment.
pub(crate) const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
pub(crate) const VENV_PYTHON: &str =
    if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };

/// As CMake's presets know it.
pub(crate) const SYSTEM_NAME: &str = match () {
    () if cfg!(windows) => "Windows",
    () if cfg!(target_os = "macos") => "Darwin",
    () => "Linux",
};

/// Whether a test binary can be started through a script. macOS keeps the loader's variables from
/// a shell, and Windows starts no script as a program.
pub(crate) const CAN_WRAP_TESTS: bool = cfg!(target_os = "linux");

/// Whether its mode lets a shell start it.
#[cfg(unix)]
pub(crate) fn may_run(found: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0
}

#[cfg(windows)]
pub(crate) fn may_run(_: &Metadata) -> bool {
    true
}
