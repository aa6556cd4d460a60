//! How a target's bytes become texts, files and changes. They stay text, so that a find can be read.

use std::collections::BTreeMap;

use truegreen_core::{Change, FileChange, MemoryFiles};

/// As a file of the project is read. A binary one is never parsed.
pub(crate) fn text(bytes: &[u8]) -> String {
    truegreen_core::decode(bytes).unwrap_or_default()
}

pub(crate) fn first_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// What is before and after a line of `==`.
pub(crate) fn halves(text: &str) -> (&str, &str) {
    text.split_once("==\n").unwrap_or((text, ""))
}

/// Each file is a line of `@@ PATH`, and then its text. A path that no checkout has is passed over.
pub(crate) fn files(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_inside = |path: &str| path.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let sections = text.strip_prefix("@@ ").unwrap_or(text).split("\n@@ ");
    sections.map(first_line).filter(move |(path, _)| path.split(" => ").all(is_inside))
}

/// The two sides of a change.
pub(crate) struct Sides {
    pub change: Change,
    pub before: MemoryFiles,
    pub after: MemoryFiles,
}

impl Sides {
    /// A path that comes again is edited, and `OLD => NEW` moves one. No text stands for no file.
    pub(crate) fn of(text: &str) -> Self {
        let (mut before, mut after, mut moves) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (heading, text) in files(text) {
            let (from, to) = heading.split_once(" => ").unwrap_or((heading, heading));
            before.entry(from).or_insert(text);
            after.remove(from);
            after.insert(to, text);
            moves.push((from, to));
        }
        before.retain(|_, text| !text.is_empty());
        after.retain(|_, text| !text.is_empty());

        let (mut old, mut new, mut files) = (before.clone(), after.clone(), Vec::new());
        for (from, to) in moves {
            let has_left = old.contains_key(from) && !after.contains_key(from);
            if has_left && !before.contains_key(to) && new.remove(to).is_some() {
                old.remove(from);
                files.push(FileChange::Renamed { from: from.to_owned(), to: to.to_owned() });
            }
        }
        for (path, text) in old {
            match new.remove(path) {
                None => files.push(FileChange::Deleted(path.to_owned())),
                Some(now) if now != text => files.push(FileChange::Edited(path.to_owned())),
                Some(_) => {}
            }
        }
        files.extend(new.into_keys().map(|path| FileChange::Added(path.to_owned())));
        let [before, after] = [before, after].map(MemoryFiles::from_iter);
        Self { change: Change { files }, before, after }
    }

    /// A change that touches every file of the base, and alters none.
    pub(crate) fn idle(&self) -> Change {
        let touched = self.change.files.iter().filter_map(FileChange::before);
        Change { files: touched.map(|path| FileChange::Edited(path.to_owned())).collect() }
    }
}
