//! Writes a user's file whole, or not at all, and leaves nothing beside it.

use std::fs::Metadata;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

use crate::paths::contents;
use crate::platform::janitor::Janitor;
use crate::platform::modes;
use crate::remove_tree;

/// Modes before the user's umask.
pub const PLAIN: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// The name of what is half written. It is hidden, so that no tool takes it for the real thing.
const PREFIX: &str = ".truegreen-";
const SUFFIX: &str = ".unfinished";

/// No write takes this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Fails if the file exists.
pub fn create(file: &Path, text: &str, mode: u32) -> io::Result<()> {
    let rename = |from: &Path, to: &Path| Ok(TempPath::try_from_path(from)?.persist_noclobber(to)?);
    let written = stage(file, text, mode, None).and_then(|new| new.finish_by(rename));
    written.map_err(|error| named(file, &error))
}

/// Keeps the owner and mode of a file that is there, and a link to it.
pub fn replace(file: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let file = crate::real_path(file);
    let staged = stage(&file, content, PLAIN, file.metadata().ok());
    staged.and_then(Unfinished::finish).map_err(|error| named(&file, &error))
}

/// The new content of `file`, safely on the disk, for a caller with several to write.
/// An `old` file lends its owner, and its mode in place of `mode`.
pub fn stage(
    file: &Path,
    content: impl AsRef<[u8]>,
    mode: u32,
    old: Option<Metadata>,
) -> io::Result<Unfinished> {
    let staged = Unfinished::of(file);
    staged.write(content.as_ref(), mode, old)?;
    Ok(staged)
}

/// A hidden name under which to build a file or a folder. Unless that is finished, it is removed,
/// even if this process is killed.
pub struct Unfinished {
    path: PathBuf,
    place: PathBuf,
    /// The folders that `place` needs, the deepest first. They are made only at the end.
    missing: Vec<PathBuf>,
    _janitor: Option<Janitor>,
}

impl Unfinished {
    pub fn of(place: &Path) -> Self {
        let folders = || place.ancestors().skip(1);
        let is_missing = |folder: &&Path| folder.symlink_metadata().is_err();
        let missing = Vec::from_iter(folders().take_while(is_missing).map(Path::to_owned));
        let nearest = folders().nth(missing.len()).unwrap_or(Path::new("."));
        sweep(nearest);
        let random = RandomState::new().hash_one(place);
        let path = nearest.join(format!("{PREFIX}{random:x}{SUFFIX}"));
        Self { _janitor: Janitor::post(&path, &missing), path, place: place.to_owned(), missing }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, content: &[u8], mode: u32, old: Option<Metadata>) -> io::Result<()> {
        let mut new = modes::new_file(&self.path, mode)?;
        old.map(|old| modes::inherit(&new, &old)).transpose()?;
        new.write_all(content)?;
        new.sync_all()
    }

    /// Puts it in its place by one rename.
    pub fn finish(self) -> io::Result<()> {
        self.finish_by(|from, to| std::fs::rename(from, to))
    }

    fn finish_by(self, rename: impl FnOnce(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
        self.missing.first().map(fs_err::create_dir_all).transpose()?;
        rename(&self.path, &self.place)
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        _ = remove_tree(&self.path);
        self.missing.iter().for_each(|folder| _ = std::fs::remove_dir(folder));
    }
}

/// Removes what was left when the janitor went too, as with the power or a container.
fn sweep(folder: &Path) {
    for entry in contents(folder) {
        let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_ours) && age() > Some(ABANDONED_AFTER) {
            _ = remove_tree(&entry.path());
        }
    }
}

fn named(file: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {}", file.display(), error.kind()))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_write_clears_away_what_was_abandoned_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let [abandoned, users, in_use] =
            [".truegreen-a.unfinished", ".truegreen-backup", ".truegreen-b.unfinished"]
                .map(|name| folder.path().join(name));
        for (file, minutes) in [(&abandoned, 2), (&users, 2), (&in_use, 0)] {
            let date = SystemTime::now() - ABANDONED_AFTER * minutes;
            std::fs::File::create(file).unwrap().set_modified(date).unwrap();
        }
        replace(&folder.path().join("file"), "text").unwrap();
        assert!(!abandoned.exists() && users.exists() && in_use.exists());
    }

    #[test]
    fn what_is_never_finished_leaves_no_file_or_folder() {
        let folder = tempfile::tempdir().unwrap();
        drop(stage(&folder.path().join("a/b/file"), "text", PLAIN, None).unwrap());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
