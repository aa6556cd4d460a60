//! What truegreen keeps about one working tree, outside it and private to the user.
//!
//! Every record is JSON with a format version, and is written whole or not at all.

mod prune;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::platform::{modes, names};
use crate::{Error, Result};

const FORMAT: u32 = 1;

/// The file that names a store's working tree.
const ROOT_FILE: &str = "root";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    /// Tasks and acceptances, which are never pruned while the working tree exists.
    State,
    /// The contents of files that tasks' snapshots need.
    Blobs,
    /// A folder per run, with its logs and its verdict.
    Runs,
    /// Results of steps, to stand for the base in later runs.
    Results,
    /// Tools' caches and build folders.
    Cache,
    /// A folder per run of a workflow, with its state, transcript and patches.
    Flows,
    /// The current workflow's checkpoints, and the contents of files that they need.
    Checkpoints,
    /// Revisions that a system other than Git has exported, and the contents of their files.
    Revisions,
}

impl Shelf {
    const ALL: [Self; 8] = [
        Self::State,
        Self::Blobs,
        Self::Runs,
        Self::Results,
        Self::Cache,
        Self::Flows,
        Self::Checkpoints,
        Self::Revisions,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Blobs => "blobs",
            Self::Runs => "runs",
            Self::Results => "results",
            Self::Cache => "cache",
            Self::Flows => "flows",
            Self::Checkpoints => "checkpoints",
            Self::Revisions => "revisions",
        }
    }
}

pub struct Store {
    home: PathBuf,
    folder: PathBuf,
    id: String,
    /// Stands in for a home that cannot, or must not, be written.
    temporary: Option<TempDir>,
    /// The folder in that home, whose state still counts.
    read_only: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    format: u32,
    content: T,
}

impl Store {
    pub(crate) fn open(home: Option<&Path>, root: &Path) -> Result<Self> {
        let id = truegreen_core::digest([names::to_bytes(root)])[..16].to_owned();
        let home = home.and_then(|home| std::path::absolute(home).ok()).unwrap_or_default();
        let is_usable = home.is_absolute() && prepare(&folder_in(&home, &id), root).is_ok();
        let home = names::canonical(&home).unwrap_or(home);
        let mut store =
            Self { folder: folder_in(&home, &id), home, id, temporary: None, read_only: None };
        if !is_usable {
            store.make_temporary(root)?;
        }
        Ok(store)
    }

    pub(crate) fn make_temporary(&mut self, root: &Path) -> Result<()> {
        if self.temporary.is_none() {
            let temporary = self.temporary.insert(TempDir::with_prefix("truegreen-")?);
            self.home = names::canonical(temporary.path())?;
            let own = std::mem::replace(&mut self.folder, folder_in(&self.home, &self.id));
            self.read_only = Some(own).filter(|own| own.is_absolute());
        }
        prepare(&self.folder, root)
    }

    /// Whether all that is written goes when this run ends.
    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub fn folder(&self, shelf: Shelf) -> PathBuf {
        let inherited = self.read_only.as_ref().filter(|_| shelf == Shelf::Blobs);
        inherited.unwrap_or(&self.folder).join(shelf.name())
    }

    pub(crate) fn path(&self, shelf: Shelf, name: &str) -> PathBuf {
        self.folder(shelf).join(format!("{name}.json"))
    }

    pub fn read<T: DeserializeOwned>(&self, shelf: Shelf, name: &str) -> Result<Option<T>> {
        let inherited = self
            .read_only
            .as_ref()
            .map(|folder| folder.join(shelf.name()).join(format!("{name}.json")));
        let mut places = [self.path(shelf, name)].into_iter().chain(inherited);
        places.find(|path| path.is_file()).map(Self::read_file).transpose()
    }

    /// Reads a record that belongs to no one working tree, too.
    pub fn read_file<T: DeserializeOwned>(path: PathBuf) -> Result<T> {
        let bytes = fs_err::read(&path)?;
        let damaged = |error: serde_json::Error| Error::DamagedRecord {
            path: path.clone(),
            why: error.to_string(),
        };
        match serde_json::from_slice::<Record<T>>(&bytes) {
            Ok(record) if record.format <= FORMAT => Ok(record.content),
            other => match serde_json::from_slice::<Record<serde::de::IgnoredAny>>(&bytes)
                .map_err(damaged)?
                .format
            {
                version if version > FORMAT => Err(Error::NewerRecord { path, version }),
                _ => other.map(|record| record.content).map_err(damaged),
            },
        }
    }

    pub fn write<T: Serialize>(&self, shelf: Shelf, name: &str, content: &T) -> Result<()> {
        Self::write_record(&self.path(shelf, name), content)
    }

    /// Fails if a later truegreen wrote the record. Reads only its start, where every format has its number.
    pub fn refuse_newer(path: &Path) -> Result<()> {
        let mut start = Vec::new();
        _ = std::fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let number = start.strip_prefix("{\"format\":").and_then(|rest| rest.split_once(','));
        match number.and_then(|(number, _)| number.parse().ok()) {
            Some(version) if version > FORMAT => {
                Err(Error::NewerRecord { path: path.to_owned(), version })
            }
            _ => Ok(()),
        }
    }

    /// Writes what [`Self::read_file`] reads. A damaged record is replaced, and a newer one never.
    pub fn write_record<T: Serialize>(path: &Path, content: &T) -> Result<()> {
        Self::refuse_newer(path)?;
        let bytes =
            serde_json::to_vec(&Record { format: FORMAT, content }).map_err(io::Error::other)?;
        Self::write_file(path, bytes.as_slice())
    }

    /// The names on a shelf, in order.
    pub fn list(&self, shelf: Shelf) -> Vec<String> {
        let entries = self.folder(shelf).read_dir().into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names
    }

    pub(crate) fn write_file(path: &Path, mut content: impl Read) -> Result<()> {
        let folder = path.parent().expect("a record is inside the store");
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
        };
        let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(named)?;
        io::copy(&mut content, &mut draft).map_err(named)?;
        draft.persist(path).map_err(|failure| named(failure.error))?;
        Ok(())
    }
}

fn folder_in(home: &Path, id: &str) -> PathBuf {
    home.join("trees").join(id)
}

/// Creates the folders, and proves by writing that they can be used.
fn prepare(folder: &Path, root: &Path) -> Result<()> {
    for shelf in Shelf::ALL {
        modes::private_folders().recursive(true).create(folder.join(shelf.name()))?;
    }
    Store::write_file(&folder.join(ROOT_FILE), &*names::to_bytes(root))
}
