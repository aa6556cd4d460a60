//! Carrying out a draft. Every new text is safely on disk before the first file is replaced.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use truegreen_system::whole_file;

pub(super) struct NewFile {
    pub text: String,
    pub mode: u32,
    /// What is at the path now is moved away, and so lends it no mode.
    pub displaces: bool,
}

/// The nearest folder above `file` that exists, if it is empty.
pub(super) fn empty_folder_above(file: &Path) -> Option<&Path> {
    let folder = file.ancestors().skip(1).find(|folder| folder.exists())?;
    folder.read_dir().ok()?.next().is_none().then_some(folder)
}

pub(super) fn apply(
    changes: &BTreeMap<PathBuf, Option<NewFile>>,
    moves: &[(PathBuf, PathBuf)],
    was_there: impl Fn(&Path) -> bool,
) -> io::Result<()> {
    let outcome = replace_all(changes, moves);
    // This takes away the folders that a removal has emptied.
    for file in changes.keys() {
        for folder in file.ancestors().skip(1).take_while(|folder| !was_there(folder)) {
            if folder.exists() && std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
    outcome
}

fn replace_all(
    changes: &BTreeMap<PathBuf, Option<NewFile>>,
    moves: &[(PathBuf, PathBuf)],
) -> io::Result<()> {
    let named = |file: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", file.display()))
    };
    let mut staged = Vec::new();
    for (file, new) in changes {
        let old = |new: &NewFile| file.metadata().ok().filter(|_| !new.displaces);
        let stage = |new: &NewFile| whole_file::stage(file, &new.text, new.mode, old(new));
        let ready = new.as_ref().map(stage).transpose();
        staged.push((file, ready.map_err(|error| named(file, error))?));
    }
    for (from, to) in moves {
        // What is displaced gets a second name, so that its place is never empty.
        if !changes.contains_key(from) || std::fs::hard_link(from, to).is_err() {
            fs_err::rename(from, to)?;
        }
    }
    staged.into_iter().try_for_each(|(file, ready)| match ready {
        Some(ready) => ready.finish().map_err(|error| named(file, error)),
        None => fs_err::remove_file(file),
    })
}
