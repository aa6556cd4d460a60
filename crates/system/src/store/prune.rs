//! Keeps the store bounded by age, number and size.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{ROOT_FILE, Shelf, Store};
use crate::paths::size_within;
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
const CACHE: Bound = Bound { entries: 200, bytes: 20 << 30 };

impl Store {
    /// The caller holds the workflows' lock, and has just begun a run.
    pub fn prune_flows(&self) {
        trim(&self.folder(Shelf::Flows), &FLOWS);
    }

    /// The caller holds the project's lock. A failure here must not cost a verdict, so none is told.
    pub fn prune(&self) {
        trim(&self.folder(Shelf::Runs), &RUNS);
        trim(&self.folder(Shelf::Results), &RESULTS);

        // Sizing build folders and visiting other trees is slow, so it is done once a day.
        let stamp = self.folder.join("pruned");
        match age(&stamp) {
            Some(age) if age < DAY => return,
            Some(_) => trim(&self.folder(Shelf::Cache), &CACHE),
            None => {}
        }
        _ = std::fs::write(stamp, "");
        for tree in entries(&self.home.join("trees")) {
            let idle = age(&tree.join(ROOT_FILE)).unwrap_or_default();
            let root = std::fs::read(tree.join(ROOT_FILE)).unwrap_or_default();
            if idle > DAY && !names::from_bytes(root).exists() {
                _ = remove_tree(&if idle > MOST_AGE {
                    tree
                } else {
                    tree.join(Shelf::Cache.name())
                });
            } else if idle > MOST_AGE {
                for shelf in [Shelf::Runs, Shelf::Results, Shelf::Cache, Shelf::Revisions] {
                    _ = remove_tree(&tree.join(shelf.name()));
                }
            }
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Keeps the newest entries that fit, and the very newest whatever its size.
fn trim(folder: &Path, bound: &Bound) {
    let mut aged: Vec<_> =
        entries(folder).into_iter().filter_map(|path| Some((age(&path)?, path))).collect();
    aged.sort_by_key(|(age, path)| (*age, Reverse(path.clone())));
    let mut room = Some(bound.bytes);
    for (rank, (age, path)) in aged.iter().enumerate() {
        room = room.and_then(|room| Some(room - size_within(path, room)?));
        if rank > 0 && (room.is_none() || rank >= bound.entries || *age > MOST_AGE) {
            _ = remove_tree(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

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
        trim(folder.path(), bound);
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
}
