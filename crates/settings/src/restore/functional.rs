//! Restores what picks the tests in the manifests of Mix, rebar3, Cabal and hpack. None of them is
//! read as a value, so their entries are found by brackets and by indentation.

use std::ops::Range;

use super::Draft;
use crate::path;

/// Entries of a list, by how each starts.
const OF_MIX: [&str; 5] =
    ["test_paths:", "test_pattern:", "test_load_filters:", "test_ignore_filters:", "test: "];
const OF_REBAR: [&str; 3] = ["{eunit_tests,", "{eunit_opts,", "{ct_opts,"];

/// Settings that are all the runner's.
const WHOLE: [&str; 1] = [".hspec"];

pub(super) fn restore(draft: &mut Draft) {
    let sides = draft.sides;
    for file in &sides.change.files {
        let to = file.path();
        if path::is_foreign(to) {
            continue;
        }
        let old = file.before().and_then(|from| sides.before.text(from));
        let name = path::name(to);
        match old {
            _ if WHOLE.contains(&name) => draft.set(to, old.map(|text| text.to_string())),
            Some(old) if name == "mix.exs" => draft.edit(to, |new| entries(&old, new, &OF_MIX)),
            Some(old) if name == "rebar.config" => {
                draft.edit(to, |new| entries(&old, new, &OF_REBAR));
            }
            Some(old) if name == "package.yaml" || name.ends_with(".cabal") => {
                draft.edit(to, |new| suites(&old, new));
            }
            _ => {}
        }
    }
}

fn compact(text: &str) -> String {
    text.split_whitespace().collect()
}

/// `new` with each of these entries as `old` has it, or without it. One that `new` has dropped
/// stays out, as there is no telling where it would go.
fn entries(old: &str, new: &str, starts: &[&str]) -> Option<String> {
    let mut text = new.to_owned();
    for start in starts {
        let (wanted, present) = (places(old, start), places(&text, start));
        if wanted.is_empty() {
            present.into_iter().rev().for_each(|place| remove(&mut text, place));
        } else if wanted.len() == present.len() {
            for (wanted, present) in wanted.into_iter().zip(present).rev() {
                text.replace_range(present, &old[wanted]);
            }
        }
    }
    (compact(&text) != compact(new)).then_some(text)
}

/// Each entry, up to the comma, full stop or bracket that ends it.
fn places(text: &str, start: &str) -> Vec<Range<usize>> {
    let is_entry = |(at, _): &(usize, &str)| {
        let line = text[..*at].rsplit('\n').next().unwrap_or_default();
        !line.contains(['#', '%']) && (line.is_empty() || line.ends_with([' ', '\t', '[', ',']))
    };
    let place = |(at, _): (usize, &str)| {
        let (mut depth, mut is_quoted) = (0, false);
        let length = text[at..].find(|character| {
            match character {
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => {}
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth -= 1,
                ',' => return depth == 0,
                '.' => return depth == 0 && start.starts_with('{'),
                _ => {}
            }
            depth < 0
        })?;
        Some(at..at + text[at..at + length].trim_end().len())
    };
    text.match_indices(start).filter(is_entry).filter_map(place).collect()
}

/// Takes the separator after the entry along, or else the one before it.
fn remove(text: &mut String, Range { start, end }: Range<usize>) {
    let (before, after) = (text[..start].trim_end(), text[end..].trim_start());
    let range = match after.starts_with([',', '.']) {
        true => start..text.len() - after.len() + 1,
        false => before.strip_suffix(',').map_or(start, str::len)..end,
    };
    text.replace_range(range, "");
}

/// `new` with the test suites of `old`. They list their modules, of which the replay has the base's.
fn suites(old: &str, new: &str) -> Option<String> {
    let is_suite = |stanza: &&str| {
        let head = stanza.to_ascii_lowercase();
        head.starts_with("test-suite ") || head.starts_with("tests:")
    };
    let (wanted, _): (Vec<&str>, Vec<&str>) = stanzas(old).into_iter().partition(is_suite);
    let (present, rest): (Vec<&str>, Vec<&str>) = stanzas(new).into_iter().partition(is_suite);
    let essence = |suites: &[&str]| Vec::from_iter(suites.iter().map(|it| selecting(it)));
    let is_same = essence(&wanted) == essence(&present);
    (!is_same).then(|| format!("{}\n{}", rest.concat(), wanted.concat()))
}

/// Each line at the margin, with all up to the next.
fn stanzas(text: &str) -> Vec<&str> {
    let lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let heads = lines.filter(|&at| text[at..].starts_with(|first: char| first.is_alphabetic()));
    let cuts = Vec::from_iter([0].into_iter().chain(heads).chain([text.len()]));
    cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// A suite without its comments and its dependencies, whose bounds must follow the library's.
fn selecting(suite: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut dependencies = None;
    let lines = suite.lines().filter(|line| {
        let own = line.trim_start();
        if own.is_empty() || own.starts_with("--") || own.starts_with('#') {
            return false;
        }
        let is_within = |depth: &usize| indent(line) > *depth || own.starts_with("- ");
        let opens = ["build-depends", "dependencies"].iter().any(|it| own.starts_with(it));
        dependencies = dependencies.filter(is_within).or(opens.then(|| indent(line)));
        dependencies.is_none()
    });
    lines.map(compact).collect()
}
