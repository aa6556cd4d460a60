//! Exported revisions, kept in the store by content, so that each is asked for once.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use truegreen_core::digest;

use super::{Vcs, is_history};
use crate::paths::temporary_folder;
use crate::platform::{inodes, names};
use crate::project::copies::keep_file;
use crate::project::relative;
use crate::walk::entry_of;
use crate::{Entry, Mode, Result, Shelf, Snapshot, Store, os_path};

/// The revisions that are kept, besides those that a run may be using.
const MOST: usize = 20;
const IN_USE: Duration = Duration::from_secs(6 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Record {
    entries: BTreeMap<String, Entry>,
    ignore_properties: BTreeMap<String, String>,
}

impl Vcs {
    pub(crate) fn snapshot_of(&self, revision: &str, store: &Store) -> Result<Snapshot> {
        let mut entries = self.record(revision, store)?.entries;
        if !self.system.keeps_modes() {
            for (path, entry) in entries.iter_mut().filter(|(_, it)| it.mode == Mode::File) {
                if Mode::on_disk(&os_path(&self.root, path)) == Some(Mode::Executable) {
                    entry.mode = Mode::Executable;
                }
            }
        }
        Ok(Snapshot { entries, ..Snapshot::default() })
    }

    /// The ignore lists that are no files, at a revision and in the working tree.
    pub fn ignore_properties(
        &self,
        revision: &str,
        store: &Store,
    ) -> Result<[BTreeMap<String, String>; 2]> {
        let now = self.system.ignore_properties(None)?;
        // With none now, none is new, and the revision need not be one that can still be had.
        let then = if now.is_empty() { None } else { Some(self.record(revision, store)?) };
        Ok([then.map(|record| record.ignore_properties).unwrap_or_default(), now])
    }

    fn record(&self, revision: &str, store: &Store) -> Result<Record> {
        let mut name = digest([self.name, &self.system.fingerprint(revision)?]);
        let folder = store.folder(Shelf::Revisions);
        if let Ok(Some(record)) = store.read::<Record>(Shelf::Revisions, &name)
            && record.entries.values().all(|entry| folder.join(&entry.id).exists())
        {
            _ = inodes::set_date(&store.path(Shelf::Revisions, &name), SystemTime::now());
            return Ok(record);
        }
        prune(store);
        let record = self.import(revision, store)?;
        // Without a history to resolve it, a name such as `main` may mean other files tomorrow.
        if !self.has_history() && self.current()?.as_deref() != Some(revision) {
            name = digest([&name, "by name"]);
        }
        store.write(Shelf::Revisions, &name, &record)?;
        Ok(record)
    }

    fn import(&self, revision: &str, store: &Store) -> Result<Record> {
        let holder = temporary_folder()?;
        let tree = names::canonical(holder.path())?.join("tree");
        self.system.export(revision, &tree)?;
        fs_err::create_dir_all(&tree)?;

        let mut entries = BTreeMap::new();
        let mut walker = ignore::WalkBuilder::new(&tree);
        walker.standard_filters(false).filter_entry(|found| !is_history(found.file_name()));
        for found in walker.build() {
            crate::process::check_interrupt()?;
            let file = found.map_err(std::io::Error::other)?.into_path();
            if let Some(entry) = entry_of(&file)? {
                keep_file(&file, &entry, &store.folder(Shelf::Revisions))?;
                entries.insert(relative(&tree, &file), entry);
            }
        }
        Ok(Record { entries, ignore_properties: self.system.ignore_properties(Some(revision))? })
    }
}

/// Drops the revisions that were used longest ago, and the contents that only they needed.
fn prune(store: &Store) {
    let folder = store.folder(Shelf::Revisions);
    let age = |file: &PathBuf| {
        let written = file.metadata().and_then(|found| found.modified()).ok();
        written.and_then(|written| written.elapsed().ok()).unwrap_or_default()
    };
    let files = store.list(Shelf::Revisions).into_iter().map(|name| folder.join(name));
    let (mut records, contents): (Vec<_>, Vec<_>) =
        files.partition(|file| file.extension().is_some());
    records.sort_by_cached_key(age);
    let kept = records.iter().take_while(|file| age(file) < IN_USE).count().max(MOST);
    let Some((kept, stale)) = records.split_at_checked(kept).filter(|it| !it.1.is_empty()) else {
        return;
    };
    let read = kept.iter().filter_map(|file| Store::read_file::<Record>(file.clone()).ok());
    let needed: HashSet<PathBuf> =
        read.flat_map(|it| it.entries.into_values()).map(|entry| folder.join(entry.id)).collect();
    let unneeded = contents.iter().filter(|file| !needed.contains(*file) && age(file) > IN_USE);
    stale.iter().chain(unneeded).for_each(|file| _ = std::fs::remove_file(file));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_revisions_go_with_the_contents_that_only_they_need() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(Some(home.path()), home.path()).unwrap();
        for index in 0..MOST as u32 + 2 {
            let ids = ["shared".to_owned(), format!("own{index}")];
            let entries = ids.clone().map(|id| (id.clone(), Entry { mode: Mode::File, id })).into();
            let record = Record { entries, ignore_properties: BTreeMap::new() };
            store.write(Shelf::Revisions, &index.to_string(), &record).unwrap();
            for name in ids.into_iter().chain([format!("{index}.json")]) {
                let path = store.folder(Shelf::Revisions).join(name);
                let file = std::fs::File::options().create(true).append(true).open(path).unwrap();
                file.set_modified(SystemTime::now() - IN_USE * (index + 2)).unwrap();
            }
        }
        prune(&store);
        let left = store.list(Shelf::Revisions);
        let has = |name: &str| left.contains(&name.to_owned());
        assert_eq!(left.len(), 2 * MOST + 1);
        assert!(has("shared") && has("own19") && has("19.json") && !has("own20"));
    }
}
