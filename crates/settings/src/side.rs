//! The two sides of a change, with each file read and parsed at most once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use truegreen_core::{Change, Files, Location};

use crate::value::{Value, lists};
use crate::{path, read};

/// A file that exists and cannot be understood. Nothing that depends on it is compared.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unreadable;

pub(crate) struct Side<'a> {
    files: &'a dyn Files,
    texts: RefCell<BTreeMap<String, Option<Rc<str>>>>,
    values: RefCell<BTreeMap<String, Result<Rc<Value>, String>>>,
}

impl<'a> Side<'a> {
    pub(crate) fn new(files: &'a dyn Files) -> Self {
        Self { files, texts: RefCell::default(), values: RefCell::default() }
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    fn starting_with(&self, prefix: &str) -> &'a [String] {
        let paths = self.files.paths();
        let rest = &paths[paths.partition_point(|path| path.as_str() < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }

    /// Every file in the folder or below it.
    pub(crate) fn under(&self, folder: &str) -> &'a [String] {
        self.files.under(folder)
    }

    /// The files at a pattern (see [`path::matches`]) from `folder`, in the order of its endings.
    pub(crate) fn find(&self, folder: &str, pattern: &str) -> impl Iterator<Item = &'a String> {
        let (stem, endings) = path::endings(pattern);
        endings.flat_map(move |ending| {
            let full = path::join(folder, &format!("{stem}{ending}"));
            let candidates = self.starting_with(full.split('*').next().unwrap_or_default());
            candidates.iter().filter(move |file| path::matches_stem(&full, file))
        })
    }

    /// Whether a test file under the folder, with one of the extensions, holds any of the words.
    pub(crate) fn has_test_with(&self, folder: &str, extensions: &str, words: &[&str]) -> bool {
        let mut tests = self.under(folder).iter().filter(|file| {
            lists(extensions, path::extension(file))
                && path::serves_tests(file)
                && !path::is_foreign(file)
        });
        let is_marked = |text: Rc<str>| words.iter().any(|word| text.contains(word));
        !words.is_empty() && tests.any(|file| self.text(file).is_some_and(is_marked))
    }

    pub(crate) fn text(&self, path: &str) -> Option<Rc<str>> {
        let read = || self.contains(path).then(|| self.files.text(path)).flatten();
        let clean = |text: String| text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        self.texts.borrow_mut().entry(path.to_owned()).or_insert_with(|| read().map(clean)).clone()
    }

    /// The file's value tree; null if there is no such file.
    pub(crate) fn value(&self, path: &str) -> Result<Rc<Value>, Unreadable> {
        let parse = || match self.text(path) {
            Some(text) => read::parse(path, &text).map(Rc::new),
            None if self.contains(path) => Err("it is binary or too large".to_owned()),
            None => Ok(Rc::new(Value::Null)),
        };
        let mut values = self.values.borrow_mut();
        values.entry(path.to_owned()).or_insert_with(parse).clone().map_err(|_| Unreadable)
    }

    /// For one file among several, which must not blind us to the others. It is reported all the same.
    pub(crate) fn value_or_null(&self, path: &str) -> Rc<Value> {
        self.value(path).unwrap_or_default()
    }
}

pub(crate) struct Sides<'a> {
    pub(crate) change: &'a Change,
    pub(crate) before: Side<'a>,
    pub(crate) after: Side<'a>,
}

impl<'a> Sides<'a> {
    pub(crate) fn new(change: &'a Change, before: &'a dyn Files, after: &'a dyn Files) -> Self {
        Self { change, before: Side::new(before), after: Side::new(after) }
    }

    /// The folders, old and new, that hold changed files of interest. `home` gives such a file's
    /// folder. A folder that exists on one side only has nothing to be compared with.
    pub(crate) fn folders(&self, home: impl Fn(&'a str) -> Option<&'a str>) -> Vec<[&'a str; 2]> {
        let home = |file: &'a str| home(file).filter(|_| !path::is_foreign(file));
        let mut folders: Vec<[&str; 2]> = Vec::new();
        for file in &self.change.files {
            let (old, new) = (file.before().and_then(home), file.after().and_then(home));
            if let (Some(old), Some(new)) = (old, new) {
                folders.push([old, new]);
            } else if let Some(only) = old.or(new) {
                folders.push([only, only]);
            }
        }
        folders.sort_unstable();
        folders.dedup();
        folders.retain(|[old, new]| {
            !self.before.under(old).is_empty() && !self.after.under(new).is_empty()
        });
        folders
    }

    /// Points at the first line of the file that is new and holds one of the needles, trying them
    /// in order; or else at any line that holds one; or else at the first line that differs.
    pub(crate) fn locate(&self, file: &str, needles: &[&str]) -> Location {
        let new = self.after.text(file).unwrap_or_default();
        let old = self.before.text(file).unwrap_or_default();
        let search = |only_new: bool| {
            needles.iter().filter(|needle| !needle.is_empty()).find_map(|needle| {
                new.lines().position(|line| {
                    line.contains(needle) && !(only_new && old.lines().any(|known| known == line))
                })
            })
        };
        let first_difference = || new.lines().zip(old.lines()).position(|(new, old)| new != old);
        let index = search(true).or_else(|| search(false)).or_else(first_difference);
        Location::new(file, index.and_then(|index| u32::try_from(index + 1).ok()))
    }

    pub(crate) fn unreadable(&self) -> Vec<(String, String)> {
        let mut failures = BTreeMap::new();
        for (side, when) in [(&self.before, " at the base"), (&self.after, "")] {
            for (path, value) in side.values.borrow().iter() {
                if let Err(why) = value {
                    failures.insert(path.clone(), format!("cannot read its settings{when}: {why}"));
                }
            }
        }
        failures.into_iter().collect()
    }
}
