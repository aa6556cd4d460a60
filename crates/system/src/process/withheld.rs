//! Variables that no step or agent may see, for as long as this process lives.

use std::process::Command;
use std::sync::OnceLock;

static WITHHELD: OnceLock<Vec<String>> = OnceLock::new();

/// Keeps these variables from every job and Git hook. A Git that only reads still gets them, for its credentials.
pub fn withhold(names: Vec<String>) {
    _ = WITHHELD.set(names);
}

pub(crate) fn remove_from(command: &mut Command) {
    for name in WITHHELD.get().into_iter().flatten() {
        command.env_remove(name);
    }
}
