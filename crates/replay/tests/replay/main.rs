//! The composer, from the texts of two trees to the texts of the replay.

mod aside;
mod beam;
mod go;
mod javascript;
mod layout;
mod python;
mod reach;
mod rust;

use std::collections::BTreeMap;

use truegreen_core::{Change, FileChange, MemoryFiles};
use truegreen_replay::{Edit, Replay, compose};

/// A base tree, and the tree that a change is making of it.
#[derive(Clone)]
struct Case {
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    renamed: BTreeMap<String, String>,
}

fn base(files: &[(&str, &str)]) -> Case {
    let before: BTreeMap<_, _> =
        files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect();
    Case { after: before.clone(), before, renamed: BTreeMap::new() }
}

impl Case {
    fn write(mut self, path: &str, text: &str) -> Self {
        self.after.insert(path.to_owned(), text.to_owned());
        self
    }

    #[track_caller]
    fn edit(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.after[path].clone();
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.write(path, &text.replace(old, new))
    }

    fn append(self, path: &str, more: &str) -> Self {
        let text = self.after[path].clone() + more;
        self.write(path, &text)
    }

    fn delete(mut self, path: &str) -> Self {
        self.after.remove(path);
        self
    }

    fn rename(mut self, from: &str, to: &str) -> Self {
        self.renamed.insert(from.to_owned(), to.to_owned());
        let text = self.after[from].clone();
        self.delete(from).write(to, &text)
    }

    fn compose(&self) -> Option<Replay> {
        let old = self.before.iter().filter_map(|(path, text)| {
            match (self.renamed.get(path), self.after.get(path)) {
                (Some(to), _) => Some(FileChange::Renamed { from: path.clone(), to: to.clone() }),
                (None, None) => Some(FileChange::Deleted(path.clone())),
                (None, Some(now)) => (now != text).then(|| FileChange::Edited(path.clone())),
            }
        });
        let is_new = |path: &&String| {
            !self.before.contains_key(*path) && !self.renamed.values().any(|to| to == *path)
        };
        let added = self.after.keys().filter(is_new).cloned().map(FileChange::Added);
        let change = Change { files: old.chain(added).collect() };
        let [before, after] =
            [&self.before, &self.after].map(|files| MemoryFiles::from_iter(files.clone()));
        let code = truegreen_syntax::gather(&change, &before, &after);
        compose(&change, &before, &after, &code, &truegreen_audit::audit(&code))
    }

    fn tree(&self, replay: &Replay) -> BTreeMap<String, String> {
        let mut tree = self.after.clone();
        for (path, edit) in replay.edits() {
            match edit {
                Edit::Remove => tree.remove(path),
                Edit::Write(text) => tree.insert(path.clone(), text.clone()),
                Edit::Restore(base) => tree.insert(path.clone(), self.before[base].clone()),
            };
        }
        tree
    }

    /// The replay tree. Test data is added to the change, so that there always is one.
    fn replayed(&self) -> BTreeMap<String, String> {
        let case = self.clone().write("other/testdata/extra", "");
        case.tree(&case.compose().expect("a replay"))
    }

    /// Compares a file of the replay, leaving out the attributes that quieten Rust's lints.
    #[track_caller]
    fn gives(&self, path: &str, expected: &str) {
        let tree = self.replayed();
        let text = tree.get(path).unwrap_or_else(|| panic!("no {path} in {:?}", tree.keys()));
        let lenient = "[allow(unused, deprecated, warnings)] ";
        let text = text.replace(&format!("#{lenient}"), "").replace(&format!("#!{lenient}"), "");
        assert_eq!(text.trim_end(), expected.trim_end());
    }

    /// The file is as at the base but for these replacements.
    #[track_caller]
    fn adapts(&self, path: &str, replacements: &[(&str, &str)]) {
        let expected = replacements
            .iter()
            .fold(self.before[path].clone(), |text, (old, new)| text.replace(old, new));
        self.gives(path, &expected);
    }

    #[track_caller]
    fn lays_out(&self, expected: &str) {
        let mut expected: Vec<&str> = expected.split_whitespace().collect();
        expected.sort_unstable();
        assert_eq!(self.replayed().keys().collect::<Vec<_>>(), expected);
    }
}
