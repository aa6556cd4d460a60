//! Locks that the system releases however a process ends, and that hinder no reader or writer.
//!
//! Use these in place of std's, whose locks on Windows keep others from reading the file.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// What to lock in order to lock a folder.
pub fn for_folder(folder: &Path) -> io::Result<File> {
    Ok(fs_err::File::open(folder)?.into_file())
}

/// Waits for the lock, which lasts until the file is closed.
pub fn take(file: &File) -> io::Result<()> {
    file.lock()
}

pub fn try_take(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

pub(crate) fn try_share(file: &File) -> Result<(), TryLockError> {
    file.try_lock_shared()
}
