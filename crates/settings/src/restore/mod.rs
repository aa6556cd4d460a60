//! Puts the base's runner settings back into a copy of the new tree, and nothing else.

mod cmake;
mod edit;
mod functional;
mod jvm;
mod manifests;
mod msbuild;
mod runners;
mod scripts;

use std::collections::BTreeMap;

use crate::path;
use crate::side::Sides;
use crate::tools::TOOLS;
use crate::value::{self, Value};

/// The files of the new tree as restored so far. Several runners may share one file.
struct Draft<'d> {
    sides: &'d Sides<'d>,
    files: BTreeMap<String, Option<String>>,
}

impl Draft<'_> {
    fn text(&self, file: &str) -> Option<String> {
        let in_tree = || self.sides.after.text(file).map(|text| text.to_string());
        self.files.get(file).cloned().unwrap_or_else(in_tree)
    }

    fn set(&mut self, file: &str, text: Option<String>) {
        if text != self.text(file) {
            self.files.insert(file.to_owned(), text);
        }
    }

    /// Rewrites a file of the new tree, unless the edit has nothing to say.
    fn edit(&mut self, file: &str, edit: impl FnOnce(&str) -> Option<String>) {
        if let Some(edited) = self.text(file).and_then(|text| edit(&text)) {
            self.set(file, Some(edited));
        }
    }

    /// Renames the source files that the change moved. Tests go back to their old paths in a
    /// replay, so their names stay.
    fn with_moves(&self, text: &str, [from, to]: [&str; 2]) -> String {
        let moves = self.sides.change.moves().filter(|(old, _)| !path::serves_tests(old));
        let moves =
            moves.filter_map(|(old, new)| path::within(from, old).zip(path::within(to, new)));
        moves.fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
    }
}

pub(crate) fn runner_settings(sides: &Sides) -> Vec<(String, Option<String>)> {
    let mut draft = Draft { sides, files: BTreeMap::new() };
    for tool in TOOLS.iter().filter(|tool| tool.replay_keeps.is_some()) {
        for folders in sides.folders(|file| tool.home(file)) {
            runners::restore(&mut draft, tool, folders);
        }
    }
    for file in &sides.change.files {
        if let Some(to) = file.after().filter(|to| !path::is_foreign(to)) {
            jvm::script(&mut draft, file.before(), to);
        }
        let Some((from, to)) = file.before().zip(file.after()) else { continue };
        match path::name(to) {
            _ if path::is_foreign(to) || path::name(from) != path::name(to) => None,
            "Cargo.toml" => manifests::cargo(&mut draft, from, to),
            "pom.xml" => manifests::maven(&mut draft, from, to),
            "package.json" => scripts::package(&mut draft, from, to),
            "tox.ini" => scripts::tox(&mut draft, from, to),
            _ => scripts::recipes(&mut draft, from, to),
        };
    }
    for (from, to) in crate::ctest::changed_files(sides) {
        cmake::restore(&mut draft, from, to);
    }
    msbuild::restore(&mut draft);
    functional::restore(&mut draft);
    draft.files.into_iter().collect()
}

/// A value without what differs between its spellings: order, quoting, and list against text.
fn essence(value: &Value) -> Vec<String> {
    let mut essence: Vec<String> = match value {
        Value::Object(map) => map
            .iter()
            .flat_map(|(key, v)| essence(v).into_iter().map(move |e| format!("{key}={e}")))
            .collect(),
        Value::Array(list) => list.iter().flat_map(essence).collect(),
        _ => (value::strings(value).concat().split_whitespace())
            .map(|word| {
                word.trim_matches(['"', '\'']).replace("True", "true").replace("False", "false")
            })
            .collect(),
    };
    essence.sort();
    essence
}
