//! Carries out a proposal. Nothing else writes to a skill folder.

use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::plain;
use truegreen_system::platform::links;
use truegreen_system::real_path;
use truegreen_system::whole_file::{self, Unfinished};

use crate::draft::File;
use crate::front_matter::SKILL_FILE;
use crate::{Action, Error, Kind, Library, Proposal, Result, Scope, disk};

/// What was done.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Saved {
    pub id: String,
    pub action: Action,
    pub name: String,
    pub scope: Scope,
    /// The skill's folder.
    pub path: PathBuf,
    /// The files that were written, from there.
    pub files: Vec<String>,
    /// What could not be done besides.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Library {
    /// The caller has a person's word for this very proposal. One that fails to be written waits on.
    pub fn approve(&self, proposal: &Proposal) -> Result<Saved> {
        self.require_enabled()?;
        let _turn = self.records.lock()?;
        self.find(&proposal.id())?;
        self.require_current(proposal)?;
        self.records.note_begun(proposal, &Vec::from_iter(fingerprints(proposal)))?;
        let mut warnings = match (proposal.action, &proposal.replaces) {
            (Action::Delete, _) => delete(proposal).map(|()| Vec::new())?,
            (_, Some(_)) => overwrite(proposal).map(|()| Vec::new())?,
            (_, None) => create(proposal).map_err(|error| failure(proposal, &[], &error))?,
        };
        warnings.extend(self.records.discard(proposal).err().map(|error| error.message));

        let Proposal { action, name, scope, folder, .. } = proposal.clone();
        let done = match action {
            Action::Create => "Saved",
            Action::Update => "Updated",
            Action::Merge => &format!("Kept {}, and merged into", proposal.sources.join(", ")),
            Action::Delete => "Deleted",
        };
        let mut lines =
            vec![format!("{done} the {scope} skill {name}: {}", self.places.show(&folder))];
        lines.extend(warnings.iter().map(|warning| format!("  But {warning}")));
        let (id, files) = (proposal.id(), proposal.files.keys().cloned().collect());
        Ok(Saved {
            id,
            action,
            name,
            scope,
            path: folder,
            files,
            warnings,
            text: plain(&lines.join("\n")),
        })
    }

    /// Refuses a proposal whose diff is no longer the truth, or that a link would lead astray.
    pub fn require_current(&self, proposal: &Proposal) -> Result<()> {
        let folder = &proposal.folder;
        let now = match proposal.action {
            _ if folder.symlink_metadata().is_err() => None,
            Action::Delete => {
                let entries = disk::entries(folder)?;
                Some(disk::fingerprint(folder, entries.iter().map(|(path, _)| path)))
            }
            _ => Some(disk::fingerprint(folder, proposal.files.keys())),
        };
        let mut files = proposal.files.keys().map(|path| folder.join(path));
        let why = match files.find(|file| file.is_symlink() || real_path(file) != *file) {
            Some(file) => format!("{} is behind a link", self.places.show(&file)),
            None if now == proposal.replaces || self.was_cut_short(proposal) => return Ok(()),
            None if proposal.replaces.is_none() => format!("{} exists", self.places.show(folder)),
            None => format!("{} has changed since the proposal", self.places.show(folder)),
        };
        let hint = "look at what is there now, and propose the change anew";
        Err(Kind::Stale.because(format!("nothing was written, as {why}"), hint))
    }

    /// Whether all that differs is the work of an earlier approval, which did not get to its end.
    fn was_cut_short(&self, proposal: &Proposal) -> bool {
        let Some(then) = self.records.begun(proposal) else { return false };
        if proposal.action == Action::Delete {
            return !proposal.folder.exists();
        }
        let mut files = proposal.files.iter().zip(fingerprints(proposal).zip(then));
        files.all(|((path, file), (now, then))| {
            now == then && proposal.replaces.is_some()
                || std::fs::read(proposal.folder.join(path))
                    .is_ok_and(|it| it == file.text.as_bytes())
        })
    }
}

/// One for each file that a proposal writes, as it is now.
fn fingerprints(proposal: &Proposal) -> impl Iterator<Item = String> {
    proposal.files.keys().map(|path| disk::fingerprint(&proposal.folder, std::iter::once(path)))
}

/// Returns the links that could not be made.
fn create(proposal: &Proposal) -> io::Result<Vec<String>> {
    if !proposal.folder.exists() {
        create_folder(proposal)?;
    }
    let unlinked = proposal.entries.iter().filter(|entry| real_path(entry) != proposal.folder);
    let failures = unlinked.filter_map(|entry| link(entry, &proposal.folder).err());
    Ok(failures.map(|error| format!("one host will not find it: {error}")).collect())
}

/// It appears whole, by one rename.
fn create_folder(proposal: &Proposal) -> io::Result<()> {
    let folder = Unfinished::of(&proposal.folder);
    fs_err::create_dir(folder.path())?;
    // Some hosts look into hidden folders, and take one for a skill once it has its main file.
    let mut files: Vec<_> = proposal.files.iter().collect();
    files.sort_by_key(|(path, _)| *path == SKILL_FILE);
    for (path, file) in files {
        stage(&folder.path().join(path), file)?.finish()?;
    }
    folder.finish()
}

fn stage(path: &Path, file: &File) -> io::Result<Unfinished> {
    let mode = if file.is_executable { whole_file::EXECUTABLE } else { whole_file::PLAIN };
    whole_file::stage(path, &file.text, mode, path.metadata().ok())
}

/// Relative, so that it holds in every clone.
fn link(entry: &Path, folder: &Path) -> io::Result<()> {
    let shelf = parent(entry);
    fs_err::create_dir_all(shelf)?;
    let shared = shelf.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let up = shelf.iter().skip(shared).map(|_| "..".as_ref());
    links::create(up.chain(folder.iter().skip(shared)).collect::<PathBuf>(), entry)
}

/// Every new text is on the disk before the first file is replaced, and the main file goes last.
fn overwrite(proposal: &Proposal) -> Result<()> {
    let mut staged = Vec::new();
    for (path, file) in &proposal.files {
        let ready = stage(&proposal.folder.join(path), file);
        staged.push((path.as_str(), ready.map_err(|error| failure(proposal, &[], &error))?));
    }
    staged.sort_by_key(|(path, _)| *path == SKILL_FILE);
    let mut written = Vec::new();
    for (path, ready) in staged {
        ready.finish().map_err(|error| failure(proposal, &written, &error))?;
        written.push(path);
    }
    Ok(())
}

/// A folder elsewhere that the hosts only have links to is left.
fn delete(proposal: &Proposal) -> Result<()> {
    let mut removed = Vec::new();
    for entry in proposal.entries.iter().filter(|entry| entry.symlink_metadata().is_ok()) {
        let bin = Unfinished::of(entry);
        fs_err::rename(entry, bin.path()).map_err(|error| failure(proposal, &removed, &error))?;
        removed.extend(entry.to_str());
    }
    Ok(())
}

fn parent(path: &Path) -> &Path {
    path.parent().expect("a skill is on a shelf")
}

fn failure(proposal: &Proposal, done: &[&str], error: &io::Error) -> Error {
    let outcome = match done {
        [] => "nothing was changed".to_owned(),
        done => format!("only {} changed", done.join(", ")),
    };
    Kind::Io.because(
        format!("the skill `{}` could not be written, and {outcome}: {error}", proposal.name),
        format!("put that right, and run: {}", proposal.command()),
    )
}
