//! Matches tests that vanished with tests that appeared, in any language.
//!
//! A test is the same if its file moved, if it moved under its own name, or if only its name changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use truegreen_core::{Files, Report, TestResult};

use crate::survey::Survey;

/// Past this many new and lost names, bodies are not compared.
const MOST_NAMES: usize = 1000;

/// The id that each renamed or moved test of `base` has in `now`.
pub(super) fn find(
    survey: &Survey<'_>,
    tier_root: &str,
    base: &Report,
    now: &Report,
) -> BTreeMap<String, String> {
    let mut pairing = Pairing::by_place(survey, tier_root, base, now);
    let names = pairing.renamed_names(survey);
    let translated = |test: &TestResult| -> Vec<String> {
        let translate = |name: &String| {
            names
                .get(own_name(name))
                .map_or(name.clone(), |new| name.replacen(own_name(name), new, 1))
        };
        test.names.iter().map(translate).collect()
    };
    pairing.pair(translated, |test| test.names.clone());
    pairing.pair(|test| last_name(&translated(test)), |test| last_name(&test.names));
    pairing.pairs
}

/// The same, where no test has been given another name.
pub(super) fn of_moved_tests(
    survey: &Survey<'_>,
    tier_root: &str,
    base: &Report,
    now: &Report,
) -> BTreeMap<String, String> {
    let mut pairing = Pairing::by_place(survey, tier_root, base, now);
    pairing.pair(|test| last_name(&test.names), |test| last_name(&test.names));
    pairing.pairs
}

/// Without the modules before it, or the file that an example is in.
fn last_name(names: &[String]) -> Option<String> {
    names.last()?.rsplit("::").next()?.rsplit(" - ").next().map(str::to_owned)
}

fn only_in<'a>(report: &'a Report, other: &Report) -> Vec<&'a TestResult> {
    let ids: HashSet<&str> = other.tests.iter().map(|test| test.id.as_str()).collect();
    report.tests.iter().filter(|test| !ids.contains(test.id.as_str())).collect()
}

/// A name as the source spells it: without parameters, or the modules around it.
fn own_name(name: &str) -> &str {
    let called = name.split_once('(').filter(|(method, _)| !method.contains([' ', '[']));
    let name = called.or(name.split_once('[')).map_or(name, |(name, _)| name);
    name.rsplit("::").next().unwrap_or(name)
}

struct Pairing<'a> {
    gone: Vec<&'a TestResult>,
    new: Vec<&'a TestResult>,
    pairs: BTreeMap<String, String>,
}

impl<'a> Pairing<'a> {
    fn by_place(survey: &Survey<'_>, tier_root: &str, base: &'a Report, now: &'a Report) -> Self {
        let mut pairing =
            Self { gone: only_in(base, now), new: only_in(now, base), pairs: BTreeMap::new() };
        let in_tier = |path| Path::strip_prefix(Path::new(path), tier_root).ok();
        let moved: HashMap<&Path, &Path> =
            survey.change.moves().filter_map(|(from, to)| in_tier(from).zip(in_tier(to))).collect();
        let in_moved_file = |test: &TestResult| match moved.get(Path::new(&test.suite)) {
            Some(to) => test.id.replacen(&test.suite, &to.to_string_lossy(), 1),
            None => test.id.clone(),
        };
        pairing.pair(in_moved_file, |test| test.id.clone());
        pairing.pair(|test| test.names.clone(), |test| test.names.clone());
        pairing
    }

    /// Pairs the tests whose key no other test has.
    fn pair<K: Ord>(
        &mut self,
        old_key: impl Fn(&TestResult) -> K,
        new_key: impl Fn(&TestResult) -> K,
    ) {
        let mut by_key: BTreeMap<K, (Vec<&TestResult>, Vec<&TestResult>)> = BTreeMap::new();
        self.gone.iter().for_each(|test| by_key.entry(old_key(test)).or_default().0.push(test));
        self.new.iter().for_each(|test| by_key.entry(new_key(test)).or_default().1.push(test));
        for (old, new) in by_key.values() {
            if let ([old], [new]) = (&old[..], &new[..])
                && (old.is_case() && new.is_case()
                    || old.suite != new.suite && !old.is_case() && !new.is_case())
            {
                self.pairs.insert(old.id.clone(), new.id.clone());
            }
        }
        let taken: HashSet<&String> = self.pairs.values().collect();
        self.gone.retain(|test| !self.pairs.contains_key(&test.id));
        self.new.retain(|test| !taken.contains(&test.id));
    }

    /// Old names to new, for tests and groups whose body is unchanged.
    fn renamed_names(&self, survey: &Survey<'_>) -> HashMap<String, String> {
        let names = |tests: &[&TestResult]| -> BTreeSet<String> {
            tests
                .iter()
                .flat_map(|test| &test.names)
                .map(|name| own_name(name).to_owned())
                .collect()
        };
        let (old, new) = (names(&self.gone), names(&self.new));
        let Some(before) = survey
            .before
            .as_ref()
            .filter(|_| !old.is_empty() && !new.is_empty() && old.len() + new.len() <= MOST_NAMES)
        else {
            return HashMap::new();
        };
        let old_texts: Vec<String> =
            survey.change.files.iter().filter_map(|file| before.text(file.before()?)).collect();
        let new_texts: Vec<String> = survey
            .change
            .files
            .iter()
            .filter_map(|file| survey.subject.text(file.after()?))
            .collect();
        let body_in = |texts: &[String], name: &str| texts.iter().find_map(|text| body(text, name));
        let by_body: HashMap<String, &String> = new
            .difference(&old)
            .filter_map(|name| Some((body_in(&new_texts, name)?, name)))
            .collect();
        let renamed = old.difference(&new).filter_map(|name| {
            Some((name.clone(), (*by_body.get(&body_in(&old_texts, name)?)?).clone()))
        });
        renamed.collect()
    }
}

/// What follows `name` on the line that declares it and on those indented under that, without spacing.
fn body(text: &str, name: &str) -> Option<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (at, _) = text.match_indices(name).find(|(at, _)| {
        !text[..*at].ends_with(is_word)
            && text[at + name.len()..].starts_with(['(', ':', '"', '\'', '`'])
    })?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = indent(&text[text[..at].rfind('\n').map_or(0, |end| end + 1)..]);
    let mut lines = text[at + name.len()..].lines();
    let first = lines.next();
    let inner = lines.take_while(|line| line.trim().is_empty() || indent(line) > depth);
    Some(first.into_iter().chain(inner).flat_map(str::split_whitespace).collect())
}
