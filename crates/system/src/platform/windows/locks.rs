//! Locks that the system releases however a process ends, and that hinder no reader or writer.
//!
//! Windows keeps others from the bytes that are locked, so ours is one that no file reaches.

use std::fs::{File, TryLockError};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::{checked, names, user};

/// A folder cannot be locked, so an empty file that is named after it stands for it.
pub fn for_folder(folder: &Path) -> io::Result<File> {
    let name = truegreen_core::digest([names::to_bytes(&names::canonical(folder)?)]);
    let all = user::temporary_folder("truegreen-locks");
    fs_err::create_dir_all(&all)?;
    let mut options = fs_err::OpenOptions::new();
    Ok(options.write(true).create(true).open(all.join(name))?.into_file())
}

pub fn take(file: &File) -> io::Result<()> {
    lock(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub fn try_take(file: &File) -> Result<(), TryLockError> {
    attempt(file, LOCKFILE_EXCLUSIVE_LOCK)
}

pub(crate) fn try_share(file: &File) -> Result<(), TryLockError> {
    attempt(file, 0)
}

fn attempt(file: &File, flags: u32) -> Result<(), TryLockError> {
    lock(file, flags | LOCKFILE_FAIL_IMMEDIATELY).map_err(|error| {
        match error.raw_os_error() == Some(ERROR_LOCK_VIOLATION.cast_signed()) {
            true => TryLockError::WouldBlock,
            false => TryLockError::Error(error),
        }
    })
}

#[expect(unsafe_code, reason = "std locks only a whole file")]
fn lock(file: &File, flags: u32) -> io::Result<()> {
    let mut start = OVERLAPPED::default();
    start.Anonymous.Anonymous.OffsetHigh = 1 << 30;
    // SAFETY: the file is open, and not for overlapped use, so the call is done with `start` when it returns.
    checked(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &raw mut start) })
}
