//! Finds the files that hold the helpers of changed tests.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use truegreen_core::{Change, Files};

use super::reach::Directory;
use super::{Sides, closeness, parallel, unchanged_paths};
use crate::conduct::is_tester;
use crate::role::role;
use crate::tree::{Kind, Node};
use crate::unit::Unit;
use crate::words::mentions;

const MOST_READS_PER_FILE: usize = 24;

/// The unchanged files that define something that a changed test calls.
pub(super) fn unchanged(changed: &[Sides], change: &Change, files: &dyn Files) -> Vec<Unit> {
    let mut wanted: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let others =
        LazyCell::new(|| Directory::new(unchanged_paths(change, files).map(|it| (it, it))));
    let sides = changed.iter().flat_map(|[was, is]| [(was, is), (is, was)]);
    for (unit, other) in sides.filter_map(|(unit, other)| Some((unit.as_ref()?, other.as_ref()))) {
        let names = unresolved(unit, other);
        if names.is_empty() {
            continue;
        }
        let mut paths = others.reached_from(unit);
        paths.sort_by_cached_key(|path| {
            Reverse((closeness(path, &unit.path), mentions("help util", path)))
        });
        for path in paths.into_iter().take(MOST_READS_PER_FILE) {
            wanted.entry(path).or_default().extend(&names);
        }
    }
    let wanted: Vec<_> = wanted.into_iter().collect();
    let units = parallel::map(&wanted, |(path, names)| {
        let text =
            files.text(path).filter(|text| names.iter().any(|name| may_define(text, name)))?;
        Unit::parse(path, role(path), text)
    });
    units.into_iter().flatten().collect()
}

/// Spares the parsing of a file that only calls the name: at the start of a line, or as a method.
fn may_define(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_in_word = before.ends_with(is_letter) || after.starts_with(is_letter);
        !(is_in_word || before.ends_with('\t') || before.ends_with('.') && after.starts_with('('))
    })
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Those of `side` whose helpers `unit` can call, nearest first.
pub(super) fn related<'a>(unit: &Unit, side: &Directory<'a, &'a Unit>) -> Vec<&'a Unit> {
    if unit.suite.drafts.is_empty() && !unit.role.is_for_tests() {
        return Vec::new();
    }
    side.reached_from(unit)
}

/// The helpers that the file's changed test code calls, and that the file does not define.
fn unresolved<'a>(unit: &'a Unit, other: Option<&Unit>) -> BTreeSet<&'a str> {
    fn bodies(unit: &Unit) -> impl Iterator<Item = &Node> {
        let helpers = unit.items.iter().filter(|item| item.for_tests && item.is_function());
        unit.suite
            .drafts
            .iter()
            .map(|draft| &draft.body)
            .chain(helpers.map(|item| item.value.part(1)))
    }
    let kept: HashSet<u64> = other.into_iter().flat_map(bodies).map(|body| body.hash).collect();
    let was_here = |name: &str| other.is_some_and(|other| other.definition(name, 0).is_some());
    let calls = bodies(unit).flat_map(|body| {
        let is_changed = !kept.contains(&body.hash);
        body.walk()
            .filter(move |node| node.kind == Kind::Call && (is_changed || was_here(node.name())))
    });
    let may_be_helper = |call: &&Node| {
        let receiver = call.receiver();
        match () {
            () if !unit.language.folder_is_scope => true,
            () if receiver.is_missing() => call.arguments().iter().any(is_tester),
            () => !is_tester(receiver) && unit.import_of(receiver.name()).is_none(),
        }
    };
    let names = calls.filter(may_be_helper).map(Node::name);
    names.filter(|name| !name.is_empty() && unit.definition(name, 0).is_none()).collect()
}
