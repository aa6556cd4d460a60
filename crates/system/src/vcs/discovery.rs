//! Finds the checkout that a folder is in, by its marker alone.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{KINDS, Kind, jujutsu};
use crate::git::is_git_checkout;

/// The nearest checkout. In one folder, Git wins over any other system.
pub(crate) struct Found {
    pub root: PathBuf,
    pub is_git: bool,
    /// With Git, this is a Jujutsu that shares its commits.
    pub(super) kind: Option<&'static Kind>,
    /// Says which system was chosen, where another was there too.
    pub note: Option<String>,
}

impl Found {
    pub(crate) fn around(folder: &Path) -> Option<Self> {
        let root = folder.ancestors().find(|it| is_checkout_root(it))?;
        let (is_git, mut kinds) = (is_git_checkout(root), kinds_in(root).peekable());
        let kind = kinds.next_if(|kind| !is_git || kind.name == jujutsu::KIND.name);
        let name = kind.filter(|_| !is_git).map_or("Git", |kind| kind.name);
        let beside = kinds.next().map(|other| {
            let marker = other.markers[0].split('/').next().unwrap_or_default();
            format!("{name} is used, though {marker} is in the same folder")
        });
        let above = || {
            let outer = root.ancestors().skip(1).find(|outer| is_checkout_root(outer))?;
            Some(format!(
                "{name} is used, as its checkout is nearer than the one at {}; name that one with -C",
                outer.display()
            ))
        };
        let note = beside.or_else(|| (!is_git).then(above).flatten());
        Some(Self { root: root.to_owned(), is_git, kind, note })
    }
}

fn kinds_in(folder: &Path) -> impl Iterator<Item = &'static Kind> {
    KINDS.into_iter().filter(|kind| kind.markers.iter().any(|it| folder.join(it).exists()))
}

/// Whether `folder` is the top of a working tree, of any system. No program is asked.
pub fn is_checkout_root(folder: &Path) -> bool {
    is_git_checkout(folder) || kinds_in(folder).next().is_some()
}

/// Whether a file or folder of this name is where some system keeps its own data.
pub(crate) fn is_history(name: &OsStr) -> bool {
    let mut markers = KINDS.iter().flat_map(|kind| kind.markers);
    name == ".git" || markers.any(|marker| marker.split('/').next() == name.to_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The root, the system and the note for `a/b`, among the given files.
    fn found(files: &[&str]) -> Option<(String, &'static str, String)> {
        let top = tempfile::tempdir().unwrap();
        for file in files.iter().chain(&["a/b/file"]) {
            crate::Mode::File.create(&top.path().join(file), b"").unwrap();
        }
        let found = Found::around(&top.path().join("a/b"))?;
        let name = found.kind.map_or("", |kind| kind.name);
        let root = found.root.strip_prefix(top.path()).ok()?.display().to_string();
        Some((root, if found.is_git { "Git" } else { name }, found.note.unwrap_or_default()))
    }

    #[test]
    fn the_nearest_checkout_wins_and_in_one_folder_git_does() {
        for (files, root, system, note) in [
            (&["a/.hg/requires"][..], "a", "Mercurial", ""),
            (&[".git/HEAD", "a/.svn/wc.db"], "a", "Subversion", "nearer than the one at"),
            (&[".hg/requires", "a/.git/HEAD"], "a", "Git", ""),
            (&["a/.hg/requires", "a/.git/HEAD"], "a", "Git", "Git is used, though .hg is"),
            (&["a/.jj/repo", "a/.git/HEAD"], "a", "Git", ""),
            (&["a/.fslckout", "a/_darcs/format"], "a", "Fossil", "though _darcs is"),
            (&[".git/HEAD", "a/b/.hg/hgrc"], "", "Git", ""),
            // These files are empty.
            (&[".git", "a/.hg/requires", "a/b/.git"], "a", "Mercurial", ""),
        ] {
            let found = found(files).unwrap();
            assert_eq!((found.0.as_str(), found.1), (root, system), "{files:?}");
            assert!(found.2.contains(note) && found.2.is_empty() == note.is_empty(), "{found:?}");
        }
        assert_eq!(found(&["a/.bzr/README"]), None);
    }
}
