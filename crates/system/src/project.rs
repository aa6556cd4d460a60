//! A working tree, with or without source control, and the contents of its snapshots.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::copies::lost;
use crate::folders::{ToolFolder, tool_folder};
use crate::paths::path_from_bytes;
use crate::platform::{inodes, links, names};
use crate::vcs::{Found, is_history};
use crate::{Entry, Error, Git, Result, Snapshot, Store, Table, Vcs, os_path, require_room};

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

    /// What is on the disk and not in `working`: files, and whole folders.
    pub(crate) fn ignored(&self, working: &Snapshot) -> Result<BTreeSet<String>> {
        if let Some(git) = &self.git {
            return Ok(git
                .ignored()?
                .into_iter()
                .chain(working.set_aside.iter().cloned())
                .collect());
        }
        let parents = working
            .entries
            .keys()
            .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
        let folders: BTreeSet<&str> = parents.chain([""]).collect();
        let mut ignored = BTreeSet::new();
        for folder in &folders {
            for found in fs_err::read_dir(os_path(&self.root, folder))? {
                let path = relative(&self.root, &found?.path());
                if !folders.contains(path.as_str()) && !working.entries.contains_key(&path) {
                    ignored.insert(path);
                }
            }
        }
        Ok(ignored)
    }

    /// The ignored files that are not some tool's own, up to a number that keeps this quick.
    pub fn ignored_files(&self, working: &Snapshot) -> Result<Vec<String>> {
        const MOST: usize = 5000;
        let mut waiting: VecDeque<PathBuf> =
            self.ignored(working)?.iter().map(|path| os_path(&self.root, path)).collect();
        let mut files = Vec::new();
        while let Some(next) = waiting.pop_front().filter(|_| files.len() < MOST) {
            if self.vcs.is_some() && next.file_name().is_some_and(is_history) {
                continue;
            }
            if next.is_file() {
                files.push(relative(&self.root, &next));
            } else if !next.is_symlink() && tool_folder(&next).is_none() {
                waiting.extend(
                    next.read_dir().into_iter().flatten().flatten().map(|inner| inner.path()),
                );
            }
        }
        Ok(files)
    }

    /// From here on, what is written to the store goes when the run ends. What is there still counts.
    pub fn store_nothing(&mut self) -> Result<()> {
        self.store.make_temporary(&self.root)
    }

    /// Removes the unignored caches, such as `__pycache__`, that have appeared between two snapshots.
    pub fn remove_new_caches(&self, before: &Snapshot, after: &Snapshot) {
        // A tool may write into a folder, such as `build`, that holds files of the project's too.
        let is_shared = |path: &str| {
            let inside = format!("{path}/");
            let next = before.entries.range(inside.clone()..).next();
            before.entries.contains_key(path)
                || next.is_some_and(|(own, _)| own.starts_with(&inside))
        };
        let new = after.set_aside.difference(&before.set_aside).filter(|path| !is_shared(path));
        for folder in new.map(|path| os_path(&self.root, path)) {
            if tool_folder(&folder) == Some(ToolFolder::Cache) {
                _ = crate::remove_tree(&folder);
            }
        }
    }

    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        match (&self.git, &self.vcs) {
            (Some(git), _) => git.is_ignored(path),
            (None, Some(vcs)) => vcs.is_ignored(path),
            (None, None) => Ok(false),
        }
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

    /// The content of an entry of a commit, the index or a kept snapshot.
    pub fn read_recorded(&self, path: &str, entry: &Entry, most: u64) -> Result<Option<Vec<u8>>> {
        if self.kept(entry).metadata().is_ok_and(|kept| kept.len() > most) {
            return Ok(None);
        }
        match self.kept_content(path, entry)? {
            None => Ok(self.asking_git(path, |git, _| git.blob(&entry.id, most))?.flatten()),
            kept => Ok(kept),
        }
    }

    /// Puts a question to the repository that holds `path`, with the path as that knows it.
    pub(crate) fn asking_git<T>(
        &self,
        path: &str,
        question: impl FnOnce(&Git, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        match self.submodule_of(path) {
            Some((folder, inner)) => question(&inner, &path[folder.len() + 1..]).map(Some),
            None => self.git.as_ref().map(|git| question(git, path)).transpose(),
        }
    }

    /// The innermost checked-out submodule that holds `path`, and its folder.
    fn submodule_of<'a>(&self, path: &'a str) -> Option<(&'a str, Arc<Git>)> {
        let git = self.git.as_ref()?;
        let mut known = self.submodules.lock().unwrap_or_else(PoisonError::into_inner);
        path.rmatch_indices('/').find_map(|(end, _)| {
            let folder = &path[..end];
            let inner = known
                .entry(folder.to_owned())
                .or_insert_with(|| git.submodule(folder).map(Arc::new));
            Some((folder, inner.clone()?))
        })
    }

    /// Writes `entries` under `folder`, leaving Git's index for them at `index`.
    pub(crate) fn export(
        &self,
        entries: &[(&str, &Entry)],
        working: &Snapshot,
        folder: &Path,
        index: &Path,
    ) -> Result<()> {
        let mut own = Vec::new();
        let mut nested: BTreeMap<&str, (Arc<Git>, Vec<_>)> = BTreeMap::new();
        for &(path, entry) in entries {
            let is_only_on_disk = self.git.is_none() || working.unrecorded.contains(path);
            if let Some(content) = self.kept_content(path, entry)? {
                entry.mode.create(&os_path(folder, path), &content)?;
            } else if is_only_on_disk && working.entries.get(path) == Some(entry) {
                copy_file(&os_path(&self.root, path), &os_path(folder, path))?;
            } else if self.git.is_none() {
                return Err(lost(self.kept(entry), path));
            } else if let Some((inside, inner)) = self.submodule_of(path) {
                nested
                    .entry(inside)
                    .or_insert((inner, Vec::new()))
                    .1
                    .push((&path[inside.len() + 1..], entry));
            } else {
                own.push((path, entry));
            }
        }
        for (inside, (inner, entries)) in nested {
            inner.export(&entries, &os_path(folder, inside), index)?;
            fs_err::remove_file(index)?;
        }
        let Some(Err(error)) = self.git.as_ref().map(|git| git.export(&own, folder, index)) else {
            return Ok(());
        };
        // Git's own words name neither of these causes.
        require_room(index.parent().expect("the index is in a folder"))?;
        own.iter().try_for_each(|(path, entry)| self.require_recorded(path, entry))?;
        Err(error)
    }
}

/// The project path of a file under `root`.
pub fn relative(root: &Path, file: &Path) -> String {
    path_from_bytes(&names::to_bytes(file.strip_prefix(root).unwrap_or(file)))
}

fn copy_file(original: &Path, copy: &Path) -> Result<()> {
    copy.parent().map(fs_err::create_dir_all).transpose()?;
    if original.is_symlink() {
        return Ok(links::create(fs_err::read_link(original)?, copy)?);
    }
    fs_err::copy(original, copy)?;
    // Some systems copy the date too, and build tools must take the file for new.
    Ok(inodes::set_date(copy, SystemTime::now())?)
}

fn read_within(file: &Path, most: u64) -> Option<Vec<u8>> {
    let size = file.metadata().ok().filter(|found| found.is_file() && found.len() <= most)?.len();
    let mut content = Vec::with_capacity(size as usize);
    std::fs::File::open(file).ok()?.take(most).read_to_end(&mut content).ok()?;
    Some(content)
}
