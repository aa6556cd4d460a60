//! Snapshots of a commit, the index and the working tree.

use std::collections::BTreeSet;
use std::path::Path;
use std::thread;

use super::{Git, records, succeed, trimmed};
use crate::folders::set_tool_folders_aside;
use crate::paths::path_to_bytes;
use crate::platform::modes;
use crate::{Entry, Error, Mode, Result, Snapshot, link_target, os_path};

struct IndexEntry {
    path: String,
    entry: Entry,
    /// `H` normally; `S` for skip-worktree, and lower case for assume-unchanged.
    tag: char,
    in_conflict: bool,
}

impl Git {
    pub fn snapshot_of(&self, commit: &str) -> Result<Snapshot> {
        let listed = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", commit], Vec::new())?;
        let entries = records(&listed).filter_map(|record| {
            let (fields, path) = record.split_once('\t')?;
            let [mode, _, id] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((path.to_owned(), Entry { mode: Mode::from_octal(mode), id: id.to_owned() }))
        });
        self.with_submodules(Snapshot { entries: entries.collect(), ..Snapshot::default() })
    }

    /// What a commit would hold. `index` is the one that Git gave to a hook, if any.
    pub fn staged_snapshot(&self, index: Option<&Path>) -> Result<Snapshot> {
        let listed = self.index(index)?;
        if let Some(conflict) = listed.iter().find(|entry| entry.in_conflict) {
            return Err(Error::Conflict(conflict.path.clone()));
        }
        let entries = listed.into_iter().map(|listed| (listed.path, listed.entry)).collect();
        let mut snapshot = Snapshot { entries, ..Snapshot::default() };
        // `git add -N` leaves an empty entry, which no commit will hold.
        let mut intended = self.command(&[
            "diff-files",
            "-z",
            "--name-only",
            "--diff-filter=A",
            "--ita-invisible-in-index",
        ]);
        intended.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
        snapshot.apply(records(&succeed(intended, Vec::new())?).map(|path| (path, None)));
        self.with_submodules(snapshot)
    }

    fn with_submodules(&self, mut snapshot: Snapshot) -> Result<Snapshot> {
        for (folder, commit) in submodules(&snapshot) {
            if let Some(inner) = self.submodule(&folder)
                && inner.commit(&commit)?.is_some()
            {
                snapshot.graft(&folder, inner.snapshot_of(&commit)?);
            }
        }
        Ok(snapshot)
    }

    fn index(&self, index: Option<&Path>) -> Result<Vec<IndexEntry>> {
        let mut command = self.command(&["ls-files", "-z", "--stage", "-v"]);
        command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
        let listed = succeed(command, Vec::new())?;
        let entries = records(&listed).filter_map(|record| {
            let (fields, path) = record.split_once('\t')?;
            let [tag, mode, id, stage] = fields.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let entry = Entry { mode: Mode::from_octal(mode), id: id.to_owned() };
            Some(IndexEntry {
                path: path.to_owned(),
                entry,
                tag: tag.chars().next()?,
                in_conflict: stage != "0",
            })
        });
        Ok(entries.collect())
    }

    /// Tracked and untracked files as they are on the disk. `excluded` is a folder to leave out.
    pub(crate) fn working_snapshot(&self, excluded: Option<&str>) -> Result<Snapshot> {
        let status =
            ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"];
        let (index, status) = thread::scope(|scope| {
            let index = scope.spawn(|| self.index(None));
            let status = self.bytes(&status, Vec::new());
            (index.join().expect("listing does not panic"), status)
        });
        let mut snapshot = Snapshot::default();
        let (mut stale, mut untracked) = (BTreeSet::new(), Vec::new());
        for record in records(&status?) {
            match record.split_at_checked(3) {
                Some(("?? ", path)) => untracked.push(path.to_owned()),
                Some((state, path)) if !state.ends_with("  ") => _ = stale.insert(path.to_owned()),
                _ => {}
            }
        }
        let index = index?;
        let is_sparse = index.iter().any(|listed| listed.tag == 'S')
            && self.maybe(&["config", "--bool", "core.sparseCheckout"])?.as_deref() == Some("true");
        for IndexEntry { path, entry, tag, in_conflict } in index {
            // Git does not look at a file that is marked, but the checks will.
            if tag != 'H' || in_conflict {
                let left_out = is_sparse && tag == 'S' && !os_path(&self.root, &path).exists();
                if left_out { &mut snapshot.sparse } else { &mut stale }.insert(path.clone());
                snapshot.unwatched.extend((!left_out).then(|| path.clone()));
            }
            snapshot.entries.insert(path, entry);
        }

        untracked.retain(|path| excluded.is_none_or(|folder| !Path::new(path).starts_with(folder)));
        // Git lists another repository inside this one as a folder.
        let repositories: Vec<String> =
            untracked.extract_if(.., |path| path.ends_with('/')).collect();
        snapshot.set_aside = set_tool_folders_aside(&self.root, &mut untracked);
        snapshot
            .set_aside
            .extend(repositories.iter().map(|path| path.trim_end_matches('/').to_owned()));
        snapshot.untracked.extend(untracked.iter().cloned());
        stale.extend(untracked);

        let checked_out = submodules(&snapshot)
            .into_iter()
            .filter_map(|(folder, _)| Some((self.submodule(&folder)?, folder)));
        for (inner, folder) in checked_out.collect::<Vec<_>>() {
            snapshot.graft(&folder, inner.working_snapshot(None)?);
            snapshot.unwatched.insert(folder);
        }
        let mut on_disk = self.entries_on_disk(stale.clone())?;
        if !modes::ARE_RECORDED {
            keep_modes(&mut on_disk, &snapshot);
        }
        snapshot.apply(on_disk);
        snapshot.unrecorded.extend(stale);
        Ok(snapshot)
    }

    /// Hashed by Git, so that its filters and line-ending rules apply.
    fn entries_on_disk(&self, paths: BTreeSet<String>) -> Result<Vec<(String, Option<Entry>)>> {
        let mut entries = Vec::new();
        let (mut files, mut listing) = (Vec::new(), Vec::new());
        for path in paths {
            let file = os_path(&self.root, &path);
            match Mode::on_disk(&file) {
                None => entries.push((path, None)),
                Some(Mode::Symlink) => {
                    let target = link_target(&file)?;
                    let id = trimmed(&self.bytes(&["hash-object", "--stdin"], target)?);
                    entries.push((path, Some(Entry { mode: Mode::Symlink, id })));
                }
                Some(mode) => {
                    push_quoted(&mut listing, &path);
                    files.push((path, mode));
                }
            }
        }
        if !files.is_empty() {
            let ids = trimmed(&self.bytes(&["hash-object", "--stdin-paths"], listing)?);
            let hashed = files.into_iter().zip(ids.lines());
            entries.extend(
                hashed.map(|((path, mode), id)| (path, Some(Entry { mode, id: id.to_owned() }))),
            );
        }
        Ok(entries)
    }

    pub(crate) fn is_ignored(&self, path: &str) -> Result<bool> {
        Ok(self.maybe(&["check-ignore", "--quiet", "--", path])?.is_some())
    }

    /// Ignored files, and folders of nothing else. Those of submodules are included.
    pub(crate) fn ignored(&self) -> Result<Vec<String>> {
        let arguments =
            ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let listed = self.bytes(&arguments, Vec::new())?;
        let mut paths: Vec<String> =
            records(&listed).map(|path| path.trim_end_matches('/').to_owned()).collect();
        if self.root.join(".gitmodules").exists() {
            for listed in
                self.index(None)?.iter().filter(|listed| listed.entry.mode == Mode::Submodule)
            {
                let inner =
                    self.submodule(&listed.path).map(|inner| inner.ignored()).transpose()?;
                paths.extend(
                    inner.into_iter().flatten().map(|path| format!("{}/{path}", listed.path)),
                );
            }
        }
        Ok(paths)
    }
}

/// Where the disk shows a script or a link as a plain file, Git goes by the index.
fn keep_modes(on_disk: &mut [(String, Option<Entry>)], index: &Snapshot) {
    for (path, entry) in on_disk {
        if let Some((entry, indexed)) = entry.as_mut().zip(index.entries.get(path))
            && entry.mode == Mode::File
            && indexed.mode != Mode::Submodule
        {
            entry.mode = indexed.mode;
        }
    }
}

fn submodules(snapshot: &Snapshot) -> Vec<(String, String)> {
    let found = snapshot.entries.iter().filter(|(_, entry)| entry.mode == Mode::Submodule);
    found.map(|(folder, entry)| (folder.clone(), entry.id.clone())).collect()
}

/// A line in Git's C-like quoting, which lets a path hold any byte.
fn push_quoted(listing: &mut Vec<u8>, path: &str) {
    listing.push(b'"');
    for byte in path_to_bytes(path) {
        match byte {
            b'"' | b'\\' | ..0x20 => listing.extend(format!("\\{byte:03o}").bytes()),
            _ => listing.push(byte),
        }
    }
    listing.extend(b"\"\n");
}
