//! What a file is, apart from its name and content.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The number of the file that `found` tells of, which is at the path or at the end of its links.
pub(crate) fn number(_: &Path, found: &Metadata) -> u64 {
    found.ino()
}

/// When that file was last written or moved. Unlike its date, this cannot be set back.
pub fn changed(_: &Path, found: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
}

/// Whether `path` is the one name that `file` has, and no link to it.
pub(crate) fn is_only_name(path: &Path, file: &File) -> io::Result<bool> {
    let (opened, named) = (file.metadata()?, fs_err::symlink_metadata(path)?);
    Ok((opened.dev(), opened.ino()) == (named.dev(), named.ino()) && opened.nlink() == 1)
}

/// Works on a read-only file too.
pub(crate) fn set_date(path: &Path, date: SystemTime) -> io::Result<()> {
    File::open(path)?.set_modified(date)
}
