//! Paths on the disk: finding, following, sizing and removing what is there.

use std::ffi::OsStr;
use std::fs::DirEntry;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use truegreen_core::path_text::{
    from_bytes as path_from_bytes, to_bytes as path_to_bytes,
};

use tempfile::TempDir;

use crate::platform::{links, modes, names};
use crate::{Error, Result};

/// Where a project path is under `root`.
pub fn os_path(root: &Path, path: &str) -> PathBuf {
    if path.is_empty() {
        root.to_owned()
    } else {
        root.join(names::from_bytes(path_to_bytes(path)))
    }
}

/// The folders that a project path lies in, the outermost first. The root is not among them.
pub(crate) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// What a folder holds, as far as it can be read.
pub(crate) fn contents(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    TempDir::with_prefix("truegreen-")
}

/// Where `path` leads, through every link, whether or not anything is there yet.
pub fn real_path(path: &Path) -> PathBuf {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    follow(path, MOST_LINKS)
}

fn follow(path: &Path, links_left: usize) -> PathBuf {
    names::canonical(path).unwrap_or_else(|_| {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return path.to_owned();
        };
        let folder = follow(folder, links_left);
        match path.read_link() {
            Ok(target) if links_left > 0 => follow(&folder.join(target), links_left - 1),
            _ => folder.join(name),
        }
    })
}

/// `root` itself, unless it is a linked worktree.
pub fn main_checkout(root: &Path) -> PathBuf {
    let link = std::fs::read_to_string(root.join(".git")).unwrap_or_default();
    let own = link.trim().strip_prefix("gitdir: ").map(|own| real_path(&root.join(own)));
    let all = own.as_deref().and_then(Path::parent).filter(|all| all.ends_with(".git/worktrees"));
    all.and_then(|all| all.ancestors().nth(2)).unwrap_or(root).to_owned()
}

/// Where a link leads, as source control records it.
pub fn link_target(link: &Path) -> io::Result<Vec<u8>> {
    Ok(names::to_bytes(&fs_err::read_link(link)?).into_owned())
}

/// The first executable file called `program` in a list of folders written as PATH is.
pub fn which(program: &str, search_path: &OsStr) -> Option<PathBuf> {
    let mut candidates = std::env::split_paths(search_path)
        .flat_map(|folder| names::of_program(folder.join(program)));
    candidates
        .find(|path| path.metadata().is_ok_and(|found| found.is_file() && modes::may_run(&found)))
}

/// Removes a file or a folder, even one that a step made read-only. Links are never followed.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if !found.is_dir() => links::unlink(path),
        _ => std::fs::remove_dir_all(path).or_else(|_| {
            modes::set(path, 0o700)?;
            fs_err::read_dir(path)?.try_for_each(|entry| remove_tree(&entry?.path()))?;
            fs_err::remove_dir(path)
        }),
    }
}

/// Proves by writing that `folder` has some room left. A tool that had none may fail in any way.
pub fn require_room(folder: &Path) -> Result<()> {
    const ROOM: usize = 64 << 10;
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![1; ROOM]));
    written.map_err(|error| Error::Unwritable { folder: folder.to_owned(), error })
}

/// The bytes under `path`, or `None` as soon as they pass `most`.
pub(crate) fn size_within(path: &Path, most: u64) -> Option<u64> {
    /// Counted for each entry, so that a great many empty files are large too.
    const BLOCK: u64 = 4096;
    let Ok(found) = path.symlink_metadata() else { return Some(0) };
    let mut size = found.len().max(BLOCK);
    if found.is_dir() {
        for entry in contents(path) {
            size += size_within(&entry.path(), most.checked_sub(size)?)?;
        }
    }
    (size <= most).then_some(size)
}
