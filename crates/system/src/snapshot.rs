//! A tree as a list of paths and content ids.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::platform::{links, modes};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    File,
    Executable,
    Symlink,
    /// A submodule whose files are not to be had.
    Submodule,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub mode: Mode,
    /// The source-control system's name for the content, so that committing changes no id.
    pub id: String,
}

#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    /// Files of submodules are listed like any other.
    pub entries: BTreeMap<String, Entry>,
    /// Entries that source control does not track.
    pub untracked: BTreeSet<String>,
    /// Entries whose content source control has not stored.
    pub(crate) unrecorded: BTreeSet<String>,
    /// Entries that a sparse checkout leaves off the disk.
    pub(crate) sparse: BTreeSet<String>,
    /// Entries whose edits source control does not report: marked files, and submodules.
    pub unwatched: BTreeSet<String>,
    /// Folders on the disk that are not ignored, and not the project's own either.
    pub(crate) set_aside: BTreeSet<String>,
}

impl Snapshot {
    /// A digest of every path, mode and content.
    pub fn id(&self) -> String {
        let fields = self
            .entries
            .iter()
            .flat_map(|(path, entry)| [path.as_str(), entry.mode.octal(), entry.id.as_str()]);
        truegreen_core::digest(fields)
    }

    /// What turns `base` into this snapshot: the new entry, or `None` for a path that is gone.
    pub fn changes_from(&self, base: &Self) -> BTreeMap<String, Option<Entry>> {
        let written =
            self.entries.iter().filter(|(path, entry)| base.entries.get(*path) != Some(entry));
        let gone = base.entries.keys().filter(|path| !self.entries.contains_key(*path));
        let written = written.map(|(path, entry)| (path.clone(), Some(entry.clone())));
        written.chain(gone.map(|path| (path.clone(), None))).collect()
    }

    pub fn apply(&mut self, changes: impl IntoIterator<Item = (String, Option<Entry>)>) {
        for (path, entry) in changes {
            match entry {
                Some(entry) => self.entries.insert(path, entry),
                None => self.entries.remove(&path),
            };
        }
    }

    pub(crate) fn graft(&mut self, folder: &str, inner: Self) {
        let under = |path: String| format!("{folder}/{path}");
        self.entries.remove(folder);
        self.entries.extend(inner.entries.into_iter().map(|(path, entry)| (under(path), entry)));
        self.unrecorded.extend(inner.unrecorded.into_iter().map(under));
        self.untracked.extend(inner.untracked.into_iter().map(under));
        self.sparse.extend(inner.sparse.into_iter().map(under));
        self.set_aside.extend(inner.set_aside.into_iter().map(under));
    }
}

impl Mode {
    pub(crate) fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }

    pub fn from_octal(octal: &str) -> Self {
        let modes = [Self::Executable, Self::Symlink, Self::Submodule];
        modes.into_iter().find(|mode| mode.octal() == octal).unwrap_or(Self::File)
    }

    /// Writes a new file of this mode. A link's content is its target.
    pub(crate) fn create(self, file: &Path, content: &[u8]) -> io::Result<()> {
        file.parent().map(fs_err::create_dir_all).transpose()?;
        match self {
            Self::Symlink => links::check_out(content, file),
            Self::Submodule => fs_err::create_dir(file),
            Self::File => fs_err::write(file, content),
            Self::Executable => {
                fs_err::write(file, content)?;
                modes::set(file, 0o755)
            }
        }
    }

    /// `None` for a folder, a socket and the like.
    pub(crate) fn on_disk(path: &Path) -> Option<Self> {
        let found = path.symlink_metadata().ok()?;
        match found.file_type() {
            kind if kind.is_symlink() => Some(Self::Symlink),
            kind if kind.is_file() && modes::is_executable(&found) => Some(Self::Executable),
            kind => kind.is_file().then_some(Self::File),
        }
    }
}
