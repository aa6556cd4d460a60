//! How paths are written.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// Stands between the folders of PATH and its like.
pub const LIST_SEPARATOR: char = ':';

/// The path without links, in the form that other programs print. Use it in place of std's.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs_err::canonicalize(path)
}

/// With `/` between its parts, as source control writes a path.
pub fn to_bytes(path: &Path) -> Cow<'_, [u8]> {
    Cow::Borrowed(path.as_os_str().as_bytes())
}

pub(crate) fn from_bytes(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

/// Each way in which a command, a variable or a message may write this path.
pub fn spellings(path: &Path) -> [String; 1] {
    [truegreen_core::path_text::of(path)]
}

/// The files that a shell tries for a program at `path`, in order.
pub(crate) fn of_program(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    std::iter::once(path)
}

/// Whether it names an open stream, even where that leads to a plain file.
pub(crate) fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
}
