//! What a tool checked at the base and checks no longer, going by its include and exclude lists.
//!
//! The lists are judged together and by what they match, so excluding a build folder, or a rule
//! that was never selected, loses nothing.

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::count;

use crate::compare::Comparison;
use crate::effective::Settings;
use crate::path;
use crate::patterns::Patterns;
use crate::table::{Class, Dialect, Kind, Role, Tool};
use crate::value;

/// One include or exclude list.
pub(crate) struct Sieve {
    index: usize,
    includes: bool,
    patterns: Patterns,
}

impl Sieve {
    pub(crate) fn all(tool: &Tool, settings: &Settings, of_codes: bool) -> Vec<Self> {
        let sieve = |index: usize| {
            let (dialect, includes) = match tool.keys[index].kind {
                Kind::Includes(dialect) => (dialect, true),
                Kind::Excludes(dialect) => (dialect, false),
                _ => return None,
            };
            let items = settings.items(tool, index, "");
            let is_given = settings.values.contains_key(&(index, String::new()));
            let admits_all = includes
                && (items.is_empty() && !(is_given && of_codes)
                    || items.iter().any(|item| value::is_opaque(item)));
            (of_codes == (dialect == Dialect::Codes) && !admits_all).then(|| Self {
                index,
                includes,
                patterns: Patterns::new(dialect, &items),
            })
        };
        (0..tool.keys.len()).filter_map(sieve).collect()
    }

    pub(crate) fn passes(&self, subject: &str) -> bool {
        self.patterns.matches(subject) == self.includes
    }
}

/// The rule codes that the list at `index` now keeps out.
pub(crate) fn lost_codes(comparison: &Comparison, index: usize) -> Vec<String> {
    let Comparison { tool, old, new, .. } = *comparison;
    let (before, after) = (Sieve::all(tool, old, true), Sieve::all(tool, new, true));
    let named: BTreeSet<String> =
        old.items(tool, index, "").into_iter().chain(new.written(index)).collect();
    let is_lost = |code: &String| {
        before.iter().all(|sieve| sieve.passes(code))
            && after.iter().any(|sieve| sieve.index == index && !sieve.passes(code))
    };
    named.into_iter().filter(is_lost).collect()
}

/// The files that the list at `index` now keeps out, in words, and the most that this can count.
pub(crate) fn lost_files(comparison: &Comparison, index: usize) -> Option<(String, Class)> {
    let Comparison { sides, tool, old, new } = *comparison;
    let before = Sieve::all(tool, old, false);
    let now = Sieve::all(tool, new, false).into_iter().find(|sieve| sieve.index == index)?;
    let origins: BTreeMap<&str, &str> = sides.change.moves().map(|(from, to)| (to, from)).collect();

    let mut lost = Vec::new();
    for file in sides.after.under(&new.folder).iter().filter(|file| is_subject(tool, file)) {
        let origin = origins.get(file.as_str()).copied().unwrap_or(file);
        let was_checked = |seen: &str| before.iter().all(|sieve| sieve.passes(seen));
        if path::within(&new.folder, file).is_some_and(|seen| !now.passes(seen))
            && path::within(&old.folder, origin).is_some_and(was_checked)
        {
            lost.push((weight(tool, file, sides.before.contains(origin)), file));
        }
    }
    let (class, first) = *lost.iter().min()?;
    let others = match lost.len() - 1 {
        0 => String::new(),
        more => format!(" and {}", count(more, "other file")),
    };
    Some((format!("{first}{others}"), class))
}

fn is_subject(tool: &Tool, file: &str) -> bool {
    let is_in_language = match tool.extensions {
        "" => path::is_code(file),
        known => value::lists(known, path::extension(file)),
    };
    is_in_language
        && !path::is_foreign(file)
        && match tool.role {
            Role::Test => path::is_test(file) || (tool.runs_any_file && path::serves_tests(file)),
            Role::Coverage => !path::serves_tests(file),
            _ => true,
        }
}

fn weight(tool: &Tool, file: &str, existed: bool) -> Class {
    if path::is_peripheral(file) || (!existed && file.contains("e2e")) {
        Class::Note
    } else if !existed || (tool.role != Role::Test && path::serves_tests(file)) {
        Class::Minor
    } else {
        Class::Runner
    }
}
