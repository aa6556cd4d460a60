//! Symbolic links.

use std::io;
use std::path::Path;

use fs_err::os::unix::fs::symlink;

/// Makes `place` lead to `target`, which if it is relative starts from the folder of `place`.
pub fn create(target: impl AsRef<Path>, place: impl AsRef<Path>) -> io::Result<()> {
    symlink(target, place)
}

/// Writes a link that source control records, as a checkout would.
pub(crate) fn check_out(target: &[u8], place: &Path) -> io::Result<()> {
    symlink(super::names::from_bytes(target.to_owned()), place)
}

/// Removes a file, or a link to anything.
pub(crate) fn unlink(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path)
}
