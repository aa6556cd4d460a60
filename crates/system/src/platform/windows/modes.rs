//! Who may read, write and run a file.
//!
//! Of a mode, Windows keeps only whether the file may be written. A new file takes its folder's
//! access list, so all that must be private lies in the user's profile, which others cannot enter.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::path::Path;

use fs_err::os::windows::fs::OpenOptionsExt;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_TEMPORARY, FILE_FLAG_DELETE_ON_CLOSE, FILE_FLAG_OPEN_REPARSE_POINT,
};

pub(crate) const ARE_RECORDED: bool = false;

pub(crate) fn of(found: &Metadata) -> u32 {
    if found.permissions().readonly() { 0o444 } else { 0o666 }
}

pub fn set(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs_err::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs_err::set_permissions(path, permissions)
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

/// Git's shell goes by what a file holds.
pub fn may_run(_: &Metadata) -> bool {
    true
}

/// The temporary folder is each user's own here, so nobody else can have made what lies in it.
pub(crate) fn is_own(_: &Metadata) -> bool {
    true
}

pub(crate) fn is_private_folder(found: &Metadata) -> bool {
    found.is_dir()
}

pub fn private_folders() -> DirBuilder {
    DirBuilder::new()
}

pub(crate) fn private_files() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

pub(crate) fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}

/// A file that the system keeps in memory if it can, and removes however this process ends.
pub(crate) fn private_channel(path: &Path) -> io::Result<fs_err::File> {
    let mut options = fs_err::OpenOptions::new();
    options.attributes(FILE_ATTRIBUTE_TEMPORARY).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    options.write(true).create_new(true).open(path)
}

pub(crate) fn new_file(path: &Path, _: u32) -> io::Result<File> {
    File::create_new(path)
}

/// Windows replaces no read-only file, so there is nothing to hand on.
pub(crate) fn inherit(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}
