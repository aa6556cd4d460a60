//! What truegreen keeps about one working tree, outside it and private to the user.

mod prune;
mod record;

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::Result;
use crate::paths::{contents, temporary_folder};
use crate::platform::{modes, names};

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
            let temporary = self.temporary.insert(temporary_folder()?);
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
        places.find(|path| path.exists()).map(Self::read_file).transpose()
    }

    pub fn write<T: Serialize>(&self, shelf: Shelf, name: &str, content: &T) -> Result<()> {
        Self::write_record(&self.path(shelf, name), content)
    }

    /// The names on a shelf, in order.
    pub fn list(&self, shelf: Shelf) -> Vec<String> {
        let inherited = self.read_only.as_ref().filter(|_| shelf == Shelf::State);
        let folders =
            inherited.map(|it| it.join(shelf.name())).into_iter().chain([self.folder(shelf)]);
        let entries = folders.flat_map(|folder| contents(&folder));
        let mut names: Vec<String> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Makes a private folder in a store. A file in its place is damage, and goes.
    pub fn make_folder(folder: &Path) -> io::Result<()> {
        let make = || modes::private_folders().recursive(true).create(folder);
        make().or_else(|error| std::fs::remove_file(folder).or(Err(error)).and_then(|()| make()))
    }
}

fn folder_in(home: &Path, id: &str) -> PathBuf {
    home.join("trees").join(id)
}

/// Creates the folders, and proves by writing that they can be used.
fn prepare(folder: &Path, root: &Path) -> Result<()> {
    for shelf in Shelf::ALL {
        Store::make_folder(&folder.join(shelf.name()))?;
    }
    Store::write_file(&folder.join(ROOT_FILE), &*names::to_bytes(root))
}
