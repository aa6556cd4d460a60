//! Finds where the source defines a test that a runner reported.

use std::collections::HashMap;

use crate::TestResult;
use crate::facts::{TestFate, TestKind, TestRef};

/// A runner's names for a test, as the source spells them: without parameters, modules split up.
fn spelled(test: &TestResult) -> Vec<&str> {
    let names = test.names.iter().flat_map(|name| {
        // An example is named by its file and its item; a title may hold anything, and stays whole.
        let name = name
            .strip_prefix(file_of(test))
            .map_or(name.as_str(), |rest| rest.trim_start_matches([' ', '-']));
        let head = name.split(['[', '(']).next().unwrap_or(name);
        let is_title = head.contains(' ') || head.is_empty();
        if is_title { vec![name] } else { head.split("::").collect() }
    });
    names.collect()
}

fn file_of(test: &TestResult) -> &str {
    let file = test.names.first().map_or("", |name| name.split(" - ").next().unwrap_or(name));
    if test.suite.ends_with("::doc/") { file } else { "\0" }
}

/// Where the suite is a file, the runner has said where the test is. Elsewhere a place is only
/// where the failure arose.
fn known_file(test: &TestResult) -> Option<&str> {
    test.location.as_ref().map(|place| &*place.path).filter(|path| path.ends_with(&test.suite))
}

/// How well `source` fits `test`, given the test's spelled `names`.
/// `None` if it cannot be its definition.
fn fit(source: &TestRef, test: &TestResult, names: &[&str]) -> Option<usize> {
    let place = test.location.as_ref();
    let in_file = place.is_some_and(|place| place.path == source.path);
    if !in_file && known_file(test).is_some() {
        return None;
    }
    if (source.kind == TestKind::Example) != test.suite.ends_with("::doc/") {
        return None;
    }
    let lines = source.span.line..=source.span.last_line;
    let on_line =
        in_file && place.and_then(|place| place.line).is_some_and(|line| lines.contains(&line));
    let own = source.names.last().map_or("", String::as_str);
    let is_named = names.contains(&own) || test.names.iter().any(|name| name == own);
    (on_line || is_named).then(|| {
        let groups = source.names.iter().filter(|name| names.contains(&name.as_str())).count();
        let mut words =
            source.path.split(['/', '.']).filter(|word| !matches!(*word, "" | "src" | "tests"));
        let near = words.by_ref().filter(|word| {
            test.id.split(|c: char| !c.is_alphanumeric() && c != '_').any(|part| part == *word)
        });
        usize::from(is_named) * 1000
            + usize::from(on_line) * 500
            + groups * 20
            + usize::from(in_file) * 10
            + near.count()
    })
}

/// Whether `source` can be the definition of `test`.
pub fn defines(source: &TestRef, test: &TestResult) -> bool {
    fit(source, test, &spelled(test)).is_some()
}

/// Tests of the source, each with something that is known of it, to be found by a runner's result.
pub struct Definitions<'a, T> {
    all: Vec<(&'a TestRef, T)>,
    by_clue: HashMap<Clue<'a>, Vec<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    /// A test's own name, in one file or in any.
    Name(Option<&'a str>, &'a str),
    Line(&'a str, u32),
}

impl<'a, T: Copy> Definitions<'a, T> {
    pub fn new(all: impl IntoIterator<Item = (&'a TestRef, T)>) -> Self {
        let all = Vec::from_iter(all);
        let mut by_clue: HashMap<Clue<'a>, Vec<usize>> = HashMap::new();
        for (index, (TestRef { path, names, span, .. }, _)) in all.iter().enumerate() {
            let own = names.last().map_or("", String::as_str);
            let lines = (span.line..=span.last_line).map(|line| Clue::Line(path, line));
            for clue in lines.chain([Clue::Name(None, own), Clue::Name(Some(path), own)]) {
                by_clue.entry(clue).or_default().push(index);
            }
        }
        Self { all, by_clue }
    }

    /// Of the first that [`defines`] `test`.
    pub fn first(&self, test: &TestResult) -> Option<T> {
        self.fitting(test).first().map(|(_, known)| *known)
    }

    pub(super) fn best(&self, test: &TestResult) -> Option<T> {
        self.fitting(test).into_iter().max_by_key(|(fit, _)| *fit).map(|(_, known)| known)
    }

    fn fitting(&self, test: &TestResult) -> Vec<(usize, T)> {
        let names = spelled(test);
        let written = names.iter().copied().chain(test.names.iter().map(String::as_str));
        let line = test.location.as_ref().and_then(|at| Some(Clue::Line(&at.path, at.line?)));
        let clues = written.map(|name| Clue::Name(known_file(test), name)).chain(line);
        let mut found: Vec<usize> =
            clues.filter_map(|clue| self.by_clue.get(&clue)).flatten().copied().collect();
        found.sort();
        found.dedup();
        let candidates = found.into_iter().map(|index| self.all[index]);
        candidates.filter_map(|(source, known)| Some((fit(source, test, &names)?, known))).collect()
    }
}

/// What the audit knows of the base's tests. It knows only those in changed files.
pub(super) type Fates<'a> = Definitions<'a, &'a TestFate>;

pub(super) fn fates(tests: &[TestFate]) -> Fates<'_> {
    Definitions::new(tests.iter().map(|fate| (&fate.base, fate)))
}
