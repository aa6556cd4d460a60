//! Changes to files, held in memory until all of them are known to be possible.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use truegreen_system::real_path;

use super::disk::{self, NewFile};
use super::error::{Error, Result};
use super::found::{self, FoundEmpty};
use super::site::Site;
use crate::Scope;

/// Claude keeps its history of projects in the file that lists its servers, so this is generous.
const MOST_MEBIBYTES: u64 = 64;

pub(super) struct Draft {
    base: PathBuf,
    /// For new files. Hosts go on to keep secrets in those of the home.
    mode: u32,
    /// By real path, so that two links to one file are one change. `None` deletes.
    changes: BTreeMap<PathBuf, Option<NewFile>>,
    /// These are done first.
    moves: Vec<(PathBuf, PathBuf)>,
    found: FoundEmpty,
}

impl Draft {
    /// For looking only.
    pub(super) fn view(site: &Site) -> Self {
        let mode = if site.scope == Scope::Global { 0o600 } else { 0o666 };
        let (changes, moves, found) = Default::default();
        Self { base: site.base().to_owned(), mode, changes, moves, found }
    }

    pub(super) fn open(site: &Site) -> Result<Self> {
        let view = Self::view(site);
        Ok(Self { found: view.recorded()?, ..view })
    }

    fn recorded(&self) -> Result<FoundEmpty> {
        let file = self.base.join(found::FILE);
        let Some(text) = self.read(&file)? else { return Ok(FoundEmpty::default()) };
        FoundEmpty::parse(&file, &text)
    }

    fn bytes(&self, file: &Path) -> Result<Option<Vec<u8>>> {
        if let Some(change) = self.changes.get(&real_path(file)) {
            return Ok(change.as_ref().map(|new| new.text.clone().into_bytes()));
        }
        match fs_err::metadata(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.into()),
            Ok(found) if !found.is_file() => {
                Err(io::Error::other(format!("{} is not a file", file.display())).into())
            }
            Ok(found) if found.len() > MOST_MEBIBYTES << 20 => {
                Err(Error::TooLarge { file: file.to_owned(), mebibytes: MOST_MEBIBYTES })
            }
            Ok(_) => {
                let mut bytes = Vec::new();
                fs_err::File::open(file)?.read_to_end(&mut bytes)?;
                Ok(Some(bytes))
            }
        }
    }

    pub(super) fn read(&self, file: &Path) -> Result<Option<String>> {
        self.bytes(file)?.map(String::from_utf8).transpose().map_err(|error| {
            let text = String::from_utf8_lossy(error.as_bytes());
            Error::at(file, &text, error.utf8_error().valid_up_to(), "the file is not UTF-8")
        })
    }

    /// For a file that will not be written back.
    pub(super) fn read_lossily(&self, file: &Path) -> Result<Option<String>> {
        Ok(self.bytes(file)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// A file that is there but cannot be read may name us too.
    pub(super) fn names_us(&self, file: &Path) -> bool {
        match self.read_lossily(file) {
            Ok(text) => text.is_some_and(|text| text.contains("truegreen")),
            Err(_) => file.is_file(),
        }
    }

    pub(super) fn write(&mut self, file: &Path, text: String) -> Result<()> {
        self.write_with_mode(file, text, self.mode)
    }

    /// The mode is for a new file; one that exists keeps its own.
    pub(super) fn write_with_mode(&mut self, file: &Path, text: String, mode: u32) -> Result<()> {
        if self.bytes(file)?.as_deref() != Some(text.as_bytes()) {
            let file = real_path(file);
            if let Some(folder) =
                disk::empty_folder_above(&file).filter(|folder| *folder != self.base)
            {
                self.found.empty_folders.insert(self.key(folder));
            }
            self.changes.insert(file, Some(NewFile { text, mode, displaces: false }));
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, file: &Path) -> Result<()> {
        self.changes.insert(real_path(file), None);
        Ok(())
    }

    /// Moves a file or a link to `aside`, and puts a script in its place.
    pub(super) fn displace(&mut self, file: &Path, aside: PathBuf, text: String) {
        self.moves.push((file.to_owned(), aside));
        self.changes.insert(file.to_owned(), Some(NewFile { text, mode: 0o777, displaces: true }));
    }

    pub(super) fn move_back(&mut self, aside: PathBuf, file: &Path) {
        self.moves.push((aside, file.to_owned()));
    }

    fn key(&self, path: &Path) -> PathBuf {
        let real = real_path(path);
        real.strip_prefix(&self.base).map_or_else(|_| real.clone(), Path::to_owned)
    }

    pub(super) fn remember_empty(&mut self, file: &Path, pointer: &str, text: &str) {
        let values = self.found.empty_values.entry(self.key(file)).or_default();
        values.insert(pointer.to_owned(), text.to_owned());
    }

    pub(super) fn found_empty(&self, file: &Path, pointer: &str) -> Option<&str> {
        Some(self.found.empty_values.get(&self.key(file))?.get(pointer)?)
    }

    /// Whether `file` will be there afterwards, if it changes at all.
    pub(super) fn fate(&self, file: &Path) -> Option<bool> {
        let change = self.changes.get(file).or_else(|| self.changes.get(&real_path(file)));
        let is_restored = || self.moves.iter().any(|(_, to)| to == file).then_some(true);
        change.map(Option::is_some).or_else(is_restored)
    }

    /// Brings the list of what was found empty up to date. `places` are all that we ever write to.
    pub(super) fn settle(&mut self, places: &[&Path]) -> Result<()> {
        let in_use = places.iter().filter(|file| self.names_us(file));
        let in_use: Vec<PathBuf> = in_use.map(|file| real_path(file)).collect();
        let mut needed = self.found.clone();
        needed.retain(|path| in_use.iter().any(|file| file.starts_with(self.base.join(path))));
        let file = self.base.join(found::FILE);
        if needed == self.recorded()? {
            Ok(())
        } else if needed == FoundEmpty::default() {
            self.delete(&file)
        } else {
            self.write(&file, needed.text()?)
        }
    }

    pub(super) fn apply(self) -> Result<()> {
        let was_there = |folder: &Path| {
            self.base.starts_with(folder) || self.found.empty_folders.contains(&self.key(folder))
        };
        Ok(disk::apply(&self.changes, &self.moves, was_there)?)
    }
}
