//! What differs between operating systems.

use std::fs::DirBuilder;

/// Makes folders that only this user can reach into.
#[cfg(unix)]
pub(crate) fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// A new folder is as private as the user's profile, in which it lies.
#[cfg(windows)]
pub(crate) fn private_folders() -> DirBuilder {
    DirBuilder::new()
}
