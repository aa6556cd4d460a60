//! Reading the files of a skill.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use truegreen_core::{decode, digest, path_text};

pub(crate) const MOST_BYTES: u64 = 4 << 20;
const MOST_ENTRIES: usize = 1000;

/// What editors and tools leave in a folder, and is no part of a skill.
const LITTER: [&str; 5] = [".DS_Store", ".git", "Thumbs.db", "__pycache__", "node_modules"];

/// All but the folders under `folder`, by their paths from there, in order. Links are not followed.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<(String, Metadata)>> {
    let (mut found, mut unvisited) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inside) = unvisited.pop() {
        for entry in fs_err::read_dir(folder.join(&inside))? {
            let entry = entry?;
            let (path, metadata) = (inside.join(entry.file_name()), entry.metadata()?);
            if LITTER.iter().any(|name| entry.file_name() == *name) {
                continue;
            } else if found.len() + unvisited.len() == MOST_ENTRIES {
                let why = format!("{} is over the limit of {MOST_ENTRIES} files", folder.display());
                return Err(io::Error::other(why));
            } else if metadata.is_dir() {
                unvisited.push(path);
            } else {
                found.push((path_text::of(&path), metadata));
            }
        }
    }
    found.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(found)
}

fn bytes(file: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: io::Error| format!("cannot be read: {error}");
    match file.metadata().map_err(unreadable)? {
        found if !found.is_file() => Err("is not a regular file".to_owned()),
        found if found.len() > MOST_BYTES => Err("is over the limit of 4 MiB".to_owned()),
        _ => std::fs::read(file).map_err(unreadable),
    }
}

/// With plain line ends, however it was saved. An error says what is wrong, to follow its name.
pub(crate) fn text(file: &Path) -> Result<String, String> {
    let text = decode(&bytes(file)?).ok_or("is not text")?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Changes when any of these files is edited, made or removed.
pub(crate) fn fingerprint<'a>(folder: &Path, paths: impl Iterator<Item = &'a String>) -> String {
    let content = |path: &String| bytes(&folder.join(path)).unwrap_or_else(String::into_bytes);
    digest(paths.flat_map(|path| [path.clone().into_bytes(), content(path)]))
}
