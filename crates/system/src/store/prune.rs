//! Keeps the store bounded by age, number and size.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;

use super::{ROOT_FILE, Shelf, Store};
use crate::paths::{contents, size_within};
use crate::platform::names;
use crate::remove_tree;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MOST_AGE: Duration = DAY.saturating_mul(30);

struct Bound {
    entries: usize,
    bytes: u64,
}

const RUNS: Bound = Bound { entries: 20, bytes: 256 << 20 };
const RESULTS: Bound = Bound { entries: 200, bytes: 256 << 20 };
const FLOWS: Bound = Bound { entries: 20, bytes: 1 << 30 };
const NOTES: Bound = Bound { entries: 200, bytes: 256 << 20 };
const CACHE: Bound = Bound { entries: 200, bytes: 20 << 30 };

impl Store {
    /// A record that only saves work. One that is used stays as if it were new.
    pub fn reuse<T: DeserializeOwned>(&self, shelf: Shelf, name: &str) -> Option<T> {
        Self::mark_used(&self.path(shelf, name));
        self.read(shelf, name).ok()?
    }

    /// Makes a file or folder of a shelf the last to be pruned.
    pub fn mark_used(path: &Path) {
        _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// The caller holds the workflows' lock, and has just begun a run.
    pub fn prune_flows(&self) {
        trim(entries(&self.folder(Shelf::Flows)), &FLOWS, Duration::ZERO);
    }

    /// Bounds the records among the state whose names start with `prefix`, which may hold a folder.
    pub fn prune_notes(&self, prefix: &str) {
        let (folder, start) = prefix.rsplit_once('/').unwrap_or(("", prefix));
        let mut notes = entries(&self.folder(Shelf::State).join(folder));
        notes.retain(|it| it.file_name().is_some_and(|it| it.to_string_lossy().starts_with(start)));
        trim(notes, &NOTES, Duration::ZERO);
    }

    /// The caller has held the project's lock for `run_time`, and what it used in that time stays,
    /// however many steps it has. A failure here must not cost a verdict, so none is told.
    pub fn prune(&self, run_time: Duration) {
        trim(entries(&self.folder(Shelf::Runs)), &RUNS, Duration::ZERO);
        trim(entries(&self.folder(Shelf::Results)), &RESULTS, run_time);

        // Sizing build folders and visiting other trees is slow, so it is done once a day.
        let stamp = self.folder.join("pruned");
        match age(&stamp) {
            Some(age) if age < DAY => return,
            Some(_) => trim(entries(&self.folder(Shelf::Cache)), &CACHE, run_time),
            None => {}
        }
        _ = std::fs::write(stamp, "");
        entries(&self.home.join("trees")).iter().for_each(|tree| prune_if_idle(tree));
    }
}

/// Tasks and acceptances go only once their working tree is known to be gone.
fn prune_if_idle(tree: &Path) {
    let idle = age(&tree.join(ROOT_FILE)).unwrap_or_default();
    let root = names::from_bytes(std::fs::read(tree.join(ROOT_FILE)).unwrap_or_default());
    let is_gone = idle > DAY && root.is_absolute() && root.try_exists().is_ok_and(|it| !it);
    match (is_gone, idle > MOST_AGE) {
        (false, false) => return,
        (true, true) => _ = remove_tree(tree),
        (true, false) => _ = remove_tree(&tree.join(Shelf::Cache.name())),
        (false, true) => {
            for shelf in [Shelf::Runs, Shelf::Results, Shelf::Cache, Shelf::Revisions] {
                _ = remove_tree(&tree.join(shelf.name()));
            }
            // The last workflow may be one that can still be resumed.
            trim(entries(&tree.join(Shelf::Flows.name())), &FLOWS, Duration::ZERO);
        }
    }
    // No later run will clear away the scratch trees that a killed one left.
    let id = tree.file_name().unwrap_or_default().to_string_lossy();
    let is_scratch = |name: &OsStr| name.to_string_lossy().starts_with(&format!("truegreen-{id}-"));
    let mut leftovers = entries(&std::env::temp_dir());
    leftovers.retain(|it| it.file_name().is_some_and(is_scratch) && age(it) > Some(DAY));
    leftovers.iter().for_each(|folder| _ = remove_tree(folder));
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    contents(folder).map(|entry| entry.path()).collect()
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Keeps the newest entries that fit, the very newest, and those younger than `in_use`.
fn trim(entries: Vec<PathBuf>, bound: &Bound, in_use: Duration) {
    let mut aged: Vec<_> =
        entries.into_iter().filter_map(|path| Some((age(&path)?, path))).collect();
    aged.sort_by_key(|(age, path)| (*age, Reverse(path.clone())));
    let mut room = Some(bound.bytes);
    for (rank, (age, path)) in aged.iter().enumerate() {
        room = room.and_then(|room| Some(room - size_within(path, room)?));
        if rank > 0
            && *age >= in_use
            && (room.is_none() || rank >= bound.entries || *age > MOST_AGE)
        {
            _ = remove_tree(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which files, each given as its age in days and its size in blocks, outlive a trim.
    fn kept(files: &[(u32, usize)], bound: &Bound) -> Vec<usize> {
        let folder = tempfile::tempdir().unwrap();
        let path = |index: usize| folder.path().join(index.to_string());
        for (index, (days, blocks)) in files.iter().enumerate() {
            std::fs::write(path(index), vec![0; blocks * 4096]).unwrap();
            crate::platform::inodes::set_date(&path(index), SystemTime::now() - DAY * *days)
                .unwrap();
        }
        trim(entries(folder.path()), bound, DAY / 2);
        (0..files.len()).filter(|index| path(*index).exists()).collect()
    }

    #[test]
    fn each_bound_drops_the_oldest() {
        let bound = Bound { entries: 3, bytes: 10 * 4096 };
        assert_eq!(kept(&[(4, 1), (1, 1), (2, 1), (3, 1)], &bound), [1, 2, 3]);
        assert_eq!(kept(&[(1, 6), (2, 6), (3, 1)], &bound), [0]);
        assert_eq!(kept(&[(1, 1), (31, 1)], &bound), [0]);
        assert_eq!(kept(&[(1, 11)], &bound), [0]);
    }

    #[test]
    fn what_this_run_used_outlives_every_bound() {
        let bound = Bound { entries: 1, bytes: 4096 };
        assert_eq!(kept(&[(0, 2), (1, 1), (0, 2), (0, 2)], &bound), [0, 2, 3]);
    }

    fn backdate(path: &Path, days: u32) {
        std::fs::File::open(path).unwrap().set_modified(SystemTime::now() - DAY * days).unwrap();
    }

    #[test]
    fn a_result_that_is_reused_and_all_state_outlive_any_number_of_newer_records() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(Some(home.path()), home.path()).unwrap();
        for (shelf, name) in [(Shelf::Results, "base"), (Shelf::State, "acceptances")] {
            store.write(shelf, name, &0).unwrap();
            backdate(&store.path(shelf, name), 40);
        }
        for index in 0..RESULTS.entries + 5 {
            for shelf in [Shelf::Results, Shelf::State] {
                std::fs::write(store.path(shelf, &format!("note-{index}")), "").unwrap();
            }
        }
        assert_eq!(store.reuse(Shelf::Results, "base"), Some(0));
        store.prune(Duration::ZERO);
        store.prune_notes("note-");
        assert_eq!(store.list(Shelf::Results).len(), RESULTS.entries);
        assert_eq!(store.list(Shelf::State).len(), NOTES.entries + 1);
        assert_eq!(store.reuse(Shelf::Results, "base"), Some(0));
        assert_eq!(store.reuse(Shelf::State, "acceptances"), Some(0));
    }

    #[test]
    fn an_idle_tree_loses_its_state_only_when_it_has_long_been_gone() {
        let home = tempfile::tempdir().unwrap();
        // Whether its state, its results and a killed run's scratch tree are left.
        let left = |root: &Path, days| {
            let store = Store::open(Some(home.path()), root).unwrap();
            let scratch = crate::private_folder(&format!("truegreen-{}-base", store.id())).unwrap();
            backdate(&scratch, days);
            backdate(&store.folder.join(ROOT_FILE), days);
            prune_if_idle(&store.folder);
            let [state, results] =
                [Shelf::State, Shelf::Results].map(|it| store.folder(it).exists());
            [state, results, std::fs::remove_dir(scratch).is_ok()]
        };
        let gone = home.path().join("gone");
        assert_eq!(left(home.path(), 29), [true, true, true]);
        assert_eq!(left(home.path(), 31), [true, false, false]);
        assert_eq!(left(&gone, 29), [true, true, false]);
        assert_eq!(left(&gone, 31), [false, false, false]);
    }
}
