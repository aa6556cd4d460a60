//! A working tree, with or without source control.

pub(crate) mod copies;
mod ignored;
mod recorded;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::paths::path_from_bytes;
use crate::platform::{inodes, names};
use crate::vcs::Found;
use crate::{Error, Git, Result, Snapshot, Store, Table, Vcs, os_path};

pub struct Project {
    root: PathBuf,
    git: Option<Git>,
    /// With Git, this is a Jujutsu that shares its commits.
    vcs: Option<Vcs>,
    found: Option<Found>,
    submodules: Mutex<HashMap<String, Option<Arc<Git>>>>,
    store: Store,
}

impl Project {
    /// The project that `folder` is in. Without source control, that is the nearest folder that
    /// has a file called `marker`, or else `folder` itself. `home` is where truegreen keeps state.
    pub fn open(folder: &Path, marker: &str, home: Option<&Path>) -> Result<Self> {
        if !folder.is_dir() {
            return Err(Error::NoFolder(folder.to_owned()));
        }
        let folder = names::canonical(folder)?;
        let found = Found::around(&folder);
        let is_git = found.as_ref().is_some_and(|found| found.is_git);
        let git = if is_git { Git::discover(&folder)? } else { None };
        let checkout = git.as_ref().map(Git::root).or(found.as_ref().map(|found| &*found.root));
        let marked = || folder.ancestors().find(|folder| folder.join(marker).is_file());
        let root = checkout.or_else(marked).unwrap_or(&folder).to_owned();
        Self::at(root, git, found, home)
    }

    fn at(
        root: PathBuf,
        git: Option<Git>,
        found: Option<Found>,
        home: Option<&Path>,
    ) -> Result<Self> {
        let (store, vcs) =
            (Store::open(home, &root)?, Vcs::open(&root, found.as_ref(), &Table::default()));
        Ok(Self { store, root, git, vcs, found, submodules: Mutex::default() })
    }

    /// The same working tree, which is not Git's, as it is before any table.
    pub fn reopen(&self) -> Result<Self> {
        Self::at(self.root.clone(), None, Found::around(&self.root), Some(self.store.home()))
    }

    /// Lets a `[vcs]` table have its say, which it has not under Git.
    #[must_use]
    pub fn with_table(self, table: &Table) -> Self {
        match self.git {
            Some(_) => self,
            None => Self { vcs: Vcs::open(&self.root, self.found.as_ref(), table), ..self },
        }
    }

    /// The source control, if there is one and it is not Git.
    pub fn vcs(&self) -> Option<&Vcs> {
        self.vcs.as_ref().filter(|_| self.git.is_none())
    }

    pub(crate) fn colocated(&self) -> Option<&Vcs> {
        self.vcs.as_ref().filter(|_| self.git.is_some())
    }

    /// Which source control was chosen, where there was a choice.
    pub fn choice(&self) -> Option<&str> {
        self.found.as_ref()?.note.as_deref()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&Git> {
        self.git.as_ref()
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The state folder as a project path, for the rare project that holds it.
    pub(crate) fn own_folder(&self) -> Option<&str> {
        self.store.home().strip_prefix(&self.root).ok()?.to_str()
    }

    pub fn working_snapshot(&self) -> Result<Snapshot> {
        Ok(self.without_outputs(match (&self.git, &self.vcs) {
            (Some(git), _) => git.working_snapshot(self.own_folder())?,
            (None, Some(vcs)) => vcs.working_snapshot(&self.store)?,
            (None, None) => self.walk(&self.root)?,
        }))
    }

    pub(crate) fn walk(&self, root: &Path) -> Result<Snapshot> {
        Snapshot::walk(root, Some(self.store.home()))
    }

    /// From here on, what is written to the store goes when the run ends. What is there still counts.
    pub fn store_nothing(&mut self) -> Result<()> {
        self.store.make_temporary(&self.root)
    }

    /// When a file, or else the folder that lost it, was last written or moved.
    pub fn last_touched(&self, path: &str) -> Option<SystemTime> {
        let file = os_path(&self.root, path);
        file.ancestors()
            .find_map(|file| Some(inodes::changed(file, &file.symlink_metadata().ok()?)))
    }

    /// A file on the disk, unless it is absent or longer than `most`.
    pub fn read_working(&self, path: &str, most: u64) -> Option<Vec<u8>> {
        read_within(&os_path(&self.root, path), most)
    }
}

/// The project path of a file under `root`.
pub fn relative(root: &Path, file: &Path) -> String {
    path_from_bytes(&names::to_bytes(file.strip_prefix(root).unwrap_or(file)))
}

fn read_within(file: &Path, most: u64) -> Option<Vec<u8>> {
    let size = file.metadata().ok().filter(|found| found.is_file() && found.len() <= most)?.len();
    let mut content = Vec::with_capacity(size as usize);
    std::fs::File::open(file).ok()?.take(most).read_to_end(&mut content).ok()?;
    Some(content)
}
