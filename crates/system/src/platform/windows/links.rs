//! Symbolic links, which only an administrator or Developer Mode may make, and their stand-ins.

use std::io;
use std::os::windows::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use fs_err::os::windows::fs::{symlink_dir, symlink_file};

/// A file on another drive can only be copied, which must not take long.
const MOST_COPIED_BYTES: u64 = 16 << 20;

/// Failing a symbolic link, a folder gets a junction, and a file a hard link or a copy.
pub fn create(target: impl AsRef<Path>, place: impl AsRef<Path>) -> io::Result<()> {
    let (target, place) = (target.as_ref(), place.as_ref());
    symlink(target, place).or_else(|refusal| {
        if place.symlink_metadata().is_ok() {
            return Err(refusal);
        }
        stand_in(&reached(target, place)?, place).map_err(|_| {
            io::Error::new(refusal.kind(), format!("{refusal}; Developer Mode allows links"))
        })
    })
}

/// Failing a symbolic link, Git writes a file that holds the target.
pub(crate) fn check_out(target: &[u8], place: &Path) -> io::Result<()> {
    symlink(&super::names::from_bytes(target.to_owned()), place)
        .or_else(|_| io::Write::write_all(&mut fs_err::File::create_new(place)?, target))
}

pub(crate) fn unlink(path: &Path) -> io::Result<()> {
    let found = fs_err::symlink_metadata(path)?;
    if found.file_type().is_symlink_dir() {
        return fs_err::remove_dir(path);
    }
    fs_err::remove_file(path).or_else(|refusal| match found.is_file() {
        // Some file systems remove no file that is read-only.
        true => super::modes::set(path, 0o666).and_then(|()| fs_err::remove_file(path)),
        false => Err(refusal),
    })
}

fn symlink(target: &Path, place: &Path) -> io::Result<()> {
    // Windows follows no `/` in a link, and must be told what kind of thing it leads to.
    let native: PathBuf = target.components().collect();
    match reached(target, place)?.is_dir() {
        true => symlink_dir(native, place),
        false => symlink_file(native, place),
    }
}

fn stand_in(original: &Path, place: &Path) -> io::Result<()> {
    match original.metadata()? {
        found if found.is_dir() => junction::create(original, place),
        found => std::fs::hard_link(original, place).or_else(|refusal| match found.len() {
            ..=MOST_COPIED_BYTES => std::fs::copy(original, place).map(drop),
            _ => Err(refusal),
        }),
    }
}

/// Where a link at `place` would lead.
fn reached(target: &Path, place: &Path) -> io::Result<PathBuf> {
    std::path::absolute(place.parent().unwrap_or(place).join(target))
}
