//! The test files that may use other test files' helpers.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use truegreen_core::Files;
use truegreen_core::facts::Role;
use truegreen_syntax::role;

use crate::paths;
use crate::source::Language;

/// Those in the same Go package as one of `used`, or that name one. An abstract class among them
/// runs its tests only in its own users.
pub(crate) fn users<'a>(used: &BTreeSet<String>, files: &'a dyn Files) -> BTreeSet<&'a str> {
    let mut by_language: BTreeMap<Option<Language>, Vec<&str>> = BTreeMap::new();
    used.iter().for_each(|path| by_language.entry(Language::of_code(path)).or_default().push(path));
    let mut found = BTreeSet::new();
    for (language, mut used) in by_language {
        let is_test = |path: &&str| Language::of_code(path) == language && role(path) == Role::Test;
        let mut others = Vec::from_iter(files.paths().iter().map(String::as_str).filter(is_test));
        let passes_on = |path: &&str| {
            matches!(language, Some(Language::Java | Language::CSharp))
                && files.text(path).is_some_and(|text| text.contains("abstract "))
        };
        while !used.is_empty() {
            let direct = take_users(&used, &mut others, files);
            used = direct.iter().copied().filter(passes_on).collect();
            found.extend(direct);
        }
    }
    found
}

/// All are of one language. Each of `others` is read once, however many are `used`.
fn take_users<'a>(used: &[&str], others: &mut Vec<&'a str>, files: &dyn Files) -> Vec<&'a str> {
    if Language::of_code(used[0]) == Some(Language::Go) {
        let packages = BTreeSet::from_iter(used.iter().map(|path| paths::folder(path)));
        return others.extract_if(.., |other| packages.contains(paths::folder(other))).collect();
    }
    let stems = BTreeSet::from_iter(used.iter().map(|path| paths::stem(path)));
    let Ok(stems) = AhoCorasick::new(stems) else { return std::mem::take(others) };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let names_one = |text: String| {
        stems.find_overlapping_iter(&text).any(|stem| {
            let before = text.get(..stem.start()).unwrap_or_default();
            let after = text.get(stem.end()..).unwrap_or_default();
            !before.ends_with(is_word) && !after.starts_with(is_word)
        })
    };
    others.extract_if(.., |other| files.text(other).is_some_and(names_one)).collect()
}
