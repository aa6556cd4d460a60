//! Files that truegreen was asked to write into the project, which are no part of any change.
//!
//! One is left out of a snapshot only while it is untracked and holds just what was written, so
//! its name can shelter nothing else.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use truegreen_core::digest;

use crate::platform::names;
use crate::project::relative;
use crate::{Project, Result, Shelf, Snapshot, os_path, real_path, whole_file};

const RECORD: &str = "outputs";

/// The digest of what each file was given, by its path in the project.
type Written = BTreeMap<String, String>;

impl Project {
    /// The first of `files` that source control has.
    pub fn first_tracked<'a>(&self, files: &[&'a Path]) -> Result<Option<&'a Path>> {
        let existing = files.iter().filter(|file| file.exists());
        let inside = Vec::from_iter(existing.filter_map(|file| Some((*file, self.path_of(file)?))));
        if inside.is_empty() {
            return Ok(None);
        }
        let working = self.working_snapshot()?;
        let is_tracked =
            |path: &str| working.entries.contains_key(path) && !self.is_loose(&working, path);
        Ok(inside.into_iter().find(|(_, path)| is_tracked(path)).map(|(file, _)| file))
    }

    pub fn write_output(&self, file: &Path, text: &str) -> Result<()> {
        if is_stream(file) {
            let mut stream = fs_err::OpenOptions::new().append(true).open(file)?;
            return Ok(stream.write_all(text.as_bytes())?);
        }
        if let Some(path) = self.path_of(file) {
            let mut written = self.written();
            written.retain(|path, _| os_path(self.root(), path).exists());
            written.insert(path, digest([text]));
            self.store().write(Shelf::State, RECORD, &written)?;
        }
        Ok(whole_file::replace(file, text)?)
    }

    /// Takes the untracked files that `is_output` picks for outputs, for as long as they stay as they are.
    pub fn adopt_outputs(&self, is_output: impl Fn(&str) -> bool) -> Result<()> {
        let working = self.working_snapshot()?;
        let loose = working.entries.keys().filter(|path| self.is_loose(&working, path));
        let mut written = self.written();
        for path in loose.filter(|path| is_output(path)) {
            written.insert(path.clone(), digest([fs_err::read(os_path(self.root(), path))?]));
        }
        self.store().write(Shelf::State, RECORD, &written)
    }

    pub(crate) fn without_outputs(&self, mut working: Snapshot) -> Snapshot {
        for (path, expected) in self.written() {
            let content = || std::fs::read(os_path(self.root(), &path));
            if self.is_loose(&working, &path) && content().is_ok_and(|it| digest([it]) == expected)
            {
                working.entries.remove(&path);
                working.untracked.remove(&path);
                working.unrecorded.remove(&path);
            }
        }
        working
    }

    fn is_loose(&self, working: &Snapshot, path: &str) -> bool {
        self.repository().is_none() || working.untracked.contains(path)
    }

    /// A damaged record hides nothing.
    fn written(&self) -> Written {
        self.store().read(Shelf::State, RECORD).ok().flatten().unwrap_or_default()
    }

    fn path_of(&self, file: &Path) -> Option<String> {
        let file = real_path(file);
        file.starts_with(self.root()).then(|| relative(self.root(), &file))
    }
}

/// Such as a pipe or `/dev/stdout`, which is written to and must never be replaced.
fn is_stream(file: &Path) -> bool {
    names::is_stream(file) || file.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Proves by writing beside it that `file` can be written, and leaves it as it is.
pub fn try_output(file: &Path) -> io::Result<()> {
    if is_stream(file) {
        return file.metadata().map(drop);
    }
    let real = real_path(file);
    if real.exists() {
        std::fs::OpenOptions::new().append(true).open(&real)?;
    }
    let nearest = real.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&real);
    let is_named_as_folder = names::to_bytes(file).ends_with(b"/");
    match real.symlink_metadata() {
        _ if is_named_as_folder => Err(io::ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => tempfile::tempfile_in(nearest).map(drop),
    }
}

/// Removes what an earlier run left at `file`, so that it cannot pass for the next one's.
pub fn clear_output(file: &Path) -> io::Result<()> {
    match real_path(file) {
        real if !is_stream(file) && real.is_file() => fs_err::remove_file(real),
        _ => Ok(()),
    }
}
