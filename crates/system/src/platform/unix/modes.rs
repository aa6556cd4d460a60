//! Who may read, write and run a file.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use fs_err::os::unix::fs::OpenOptionsExt;
use nix::libc::{O_NOFOLLOW, O_NONBLOCK};
use nix::sys::stat::Mode;

/// Whether the disk records which files are executable.
pub(crate) const ARE_RECORDED: bool = true;

pub(crate) fn of(found: &Metadata) -> u32 {
    found.mode() & 0o7777
}

pub fn set(path: &Path, mode: u32) -> io::Result<()> {
    fs_err::set_permissions(path, Permissions::from_mode(mode))
}

/// Whether source control would record it as executable.
pub fn is_executable(found: &Metadata) -> bool {
    found.mode() & 0o100 != 0
}

/// Whether its mode lets a shell start it.
pub fn may_run(found: &Metadata) -> bool {
    is_executable(found)
}

pub(crate) fn is_own(found: &Metadata) -> bool {
    found.uid() == nix::unistd::geteuid().as_raw()
}

/// Whether it is a folder that only this user can reach into.
pub(crate) fn is_private_folder(found: &Metadata) -> bool {
    found.is_dir() && is_own(found) && of(found) == 0o700
}

/// Makes folders that only this user can reach into.
pub fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// Makes files that only this user can read, and neither follows a link nor waits for a pipe.
pub(crate) fn private_files() -> fs_err::OpenOptions {
    let mut options = fs_err::OpenOptions::new();
    options.mode(0o600).custom_flags(O_NOFOLLOW | O_NONBLOCK);
    options
}

pub(crate) fn make_private(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o600))
}

/// A place at `path` from which another program can read what is written, while this is open.
/// It is a pipe, so nothing reaches the disk.
pub(crate) fn private_channel(path: &Path) -> io::Result<fs_err::File> {
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    fs_err::OpenOptions::new().read(true).write(true).open(path)
}

/// Makes a file of `mode`, less the user's umask, where there is none.
pub(crate) fn new_file(path: &Path, mode: u32) -> io::Result<File> {
    Ok(fs_err::OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?.into_file())
}

/// Gives a file the owner and mode of the one that it will replace.
pub(crate) fn inherit(new: &File, old: &Metadata) -> io::Result<()> {
    // Only root may give a file away, and only root has need to.
    _ = std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()));
    new.set_permissions(old.permissions())
}
