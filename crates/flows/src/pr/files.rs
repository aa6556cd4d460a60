//! Which of the uncommitted changes go into the commit.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use truegreen_system::{Entry, Mode, Snapshot, is_git_checkout, os_path};

use super::Options;
use super::secrets::{Search, Suspicion};
use crate::{Error, Result};

/// Each path's new entry, or `None` for one that is deleted.
pub(super) type Files = BTreeMap<String, Option<Entry>>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Selection {
    pub files: Vec<Chosen>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Chosen {
    pub path: String,
    pub entry: Option<Entry>,
    pub is_new: bool,
    /// Something to know before agreeing.
    pub remark: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct LeftOut {
    pub path: String,
    pub why: String,
}

pub(super) struct Sorter<'a> {
    pub options: &'a Options,
    pub search: &'a Search<'a>,
    pub head: &'a Snapshot,
    pub working: &'a Snapshot,
    pub earlier: Files,
    /// The spec's path. It is usually written before the work begins.
    pub spec: Option<&'a str>,
}

enum Fate {
    In(Option<String>),
    Out(String),
}

impl Sorter<'_> {
    pub(super) fn select(&self, changes: Files) -> Result<Selection> {
        let mut selection = Selection::default();
        for (path, entry) in changes {
            match self.fate(&path, entry.as_ref())? {
                Fate::Out(why) => selection.left_out.push(LeftOut { path, why }),
                Fate::In(remark) => {
                    let is_new = !self.head.entries.contains_key(&path);
                    selection.files.push(Chosen { path, entry, is_new, remark });
                }
            }
        }
        Ok(selection)
    }

    fn fate(&self, path: &str, entry: Option<&Entry>) -> Result<Fate> {
        let Options { include, exclude, .. } = self.options;
        let is_named = include.iter().any(|named| named == path);
        let out = |why: &str| Ok(Fate::Out(why.to_owned()));
        if !is_named && is_under(path, exclude) {
            return out("named by --exclude");
        }
        if self.is_of_a_submodule(path, entry) {
            return out("in a submodule, which you commit yourself");
        }
        if self.working.unwatched.contains(path) {
            return out("marked for Git to overlook");
        }
        let earlier =
            self.earlier.get(path).filter(|_| Some(path) != self.spec && !is_under(path, include));
        if earlier.is_some_and(|then| then.as_ref() == entry) {
            return out("changed before this work began");
        }
        let suspicion = match entry {
            Some(entry) if entry.mode != Mode::Symlink => {
                self.search.file(path, self.head.entries.get(path), None)?
            }
            _ => None,
        };
        Ok(match suspicion {
            Some(Suspicion::Likely(why)) if is_named => Fate::In(Some(why)),
            Some(suspicion) => Fate::Out(suspicion.reason()),
            None => Fate::In(earlier.map(|_| "it also holds edits from before this work".into())),
        })
    }

    fn is_of_a_submodule(&self, path: &str, entry: Option<&Entry>) -> bool {
        let root = self.search.project.root();
        let file = os_path(root, path);
        let mut folders = file.ancestors().take_while(|folder| *folder != root);
        entry.is_some_and(|entry| entry.mode == Mode::Submodule)
            || folders.any(|folder| !folder.is_symlink() && is_git_checkout(folder))
    }
}

impl Selection {
    pub(super) fn changes(&self) -> Files {
        self.files.iter().map(|file| (file.path.clone(), file.entry.clone())).collect()
    }
}

fn is_under(path: &str, named: &[String]) -> bool {
    named.iter().any(|named| Path::new(path).starts_with(named))
}

/// Those of the `named` files and folders that hold none of the `paths`.
pub(super) fn unmatched<'a>(
    named: &'a [String],
    paths: impl Iterator<Item = &'a String> + Clone,
) -> impl Iterator<Item = &'a String> {
    named.iter().filter(move |named| !paths.clone().any(|path| Path::new(path).starts_with(named)))
}

/// A mistyped one would publish the very file that it was meant to keep back.
pub(super) fn require_exclusions_to_match(exclude: &[String], changes: &Files) -> Result<()> {
    unmatched(exclude, changes.keys()).next().map_or(Ok(()), |named| {
        let message = format!("--exclude {named:?} names no uncommitted change");
        Err(Error::usage(message, "check it against `git status`"))
    })
}
