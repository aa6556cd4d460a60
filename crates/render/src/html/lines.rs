//! The changed lines, each with whether it ran, the mutants of it that were missed, and its findings.

use serde::Serialize;
use truegreen_core::dossier::{DiffLine, FileDiff, Particulars, TriedMutant};
use truegreen_core::mutation::{Counts, Mutant};
use truegreen_core::{Location, Rule, Tally, Violation};

const MOST_FILES: usize = 1_000;
/// Files with nothing to point at are unfolded only in a change as small as this.
const MOST_LINES_UNFOLDED: usize = 150;

#[derive(Serialize)]
pub(super) struct Changes<'a> {
    files: Vec<File<'a>>,
    file_count: usize,
    added: usize,
    removed: usize,
    covered: Tally,
    coverage: Option<f64>,
    mutants: Counts,
    score: Option<f64>,
}

#[derive(Serialize)]
struct File<'a> {
    anchor: String,
    path: &'a str,
    /// "new", "deleted" or "moved from …".
    fate: Option<String>,
    added: usize,
    removed: usize,
    covered: Tally,
    survivor_count: usize,
    is_open: bool,
    hunks: Vec<Vec<Row<'a>>>,
    /// Those whose line is not shown.
    other_survivors: Vec<Survivor<'a>>,
    omission: Option<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    line: &'a DiffLine,
    survivors: Vec<Survivor<'a>>,
    findings: Vec<(&'a str, Rule)>,
}

/// A mutant that no test caught, to be shown beneath the line as it is.
#[derive(Serialize)]
struct Survivor<'a> {
    mutant: &'a Mutant,
    indentation: &'a str,
    /// What stays the same, what the mutant has instead, and what stays the same again.
    parts: [&'a str; 3],
}

impl<'a> Changes<'a> {
    pub(super) fn of(kept: &'a Particulars, violations: &[&'a Violation]) -> Self {
        let line_count: usize = kept.files.iter().flat_map(|it| &it.hunks).map(Vec::len).sum();
        let files = kept.files.iter().take(MOST_FILES).enumerate().map(|(index, diff)| {
            let mut file = File::new(format!("file-{}", index + 1), diff, kept, violations);
            file.is_open |= line_count <= MOST_LINES_UNFOLDED;
            file
        });
        let (covered, mutants) = (kept.changed_lines(), kept.mutant_counts());
        Self {
            files: files.collect(),
            file_count: kept.files.len(),
            added: kept.files.iter().map(|file| file.added).sum(),
            removed: kept.files.iter().map(|file| file.removed).sum(),
            covered,
            coverage: covered.percent(),
            mutants,
            score: mutants.score(),
        }
    }

    /// Of the line, or where that is not shown, of its file.
    pub(super) fn anchor(&self, place: &Location) -> Option<String> {
        let file = self.files.iter().find(|file| file.path == place.path)?;
        let is_shown = |line: &u32| file.rows().any(|row| row.line.after == Some(*line));
        Some(match place.line.filter(is_shown) {
            Some(line) => format!("{}-{line}", file.anchor),
            None => file.anchor.clone(),
        })
    }
}

impl<'a> File<'a> {
    fn new(
        anchor: String,
        diff: &'a FileDiff,
        kept: &'a Particulars,
        violations: &[&'a Violation],
    ) -> Self {
        let is_here = |place: &Location| Some(&place.path) == diff.after.as_ref();
        let missed = kept.mutants.iter().filter(|tried| tried.mutant.status.is_missed());
        let mut survivors = Vec::from_iter(missed.filter(|it| is_here(&it.mutant.location)));
        let survivor_count = survivors.len();
        let findings = Vec::from_iter(violations.iter().filter_map(|&violation| {
            Some((violation.detail.location.as_ref().filter(|it| is_here(it))?.line?, violation))
        }));
        let mut row = |line: &'a DiffLine| {
            let is_on_it = |number: Option<u32>| number.is_some() && number == line.after;
            let findings = findings.iter().filter(|(number, _)| is_on_it(Some(*number)));
            let own = survivors.extract_if(.., |it| is_on_it(it.mutant.location.line));
            Row {
                line,
                survivors: own.map(|tried| Survivor::new(tried, &line.text)).collect(),
                findings: findings.map(|(_, found)| (found.id.as_str(), found.rule)).collect(),
            }
        };
        let hunks = diff.hunks.iter().map(|hunk| hunk.iter().map(&mut row).collect()).collect();
        Self {
            anchor,
            path: diff.path(),
            fate: match (&diff.before, &diff.after) {
                (None, _) => Some("new".to_owned()),
                (_, None) => Some("deleted".to_owned()),
                (Some(from), Some(to)) => (from != to).then(|| format!("moved from {from}")),
            },
            added: diff.added,
            removed: diff.removed,
            covered: diff.covered,
            survivor_count,
            is_open: survivor_count + findings.len() > 0
                || diff.covered.covered < diff.covered.total,
            hunks,
            other_survivors: survivors.into_iter().map(|tried| Survivor::new(tried, "")).collect(),
            omission: diff.omission.as_deref(),
        }
    }

    fn rows(&self) -> impl Iterator<Item = &Row<'a>> {
        self.hunks.iter().flatten()
    }
}

impl<'a> Survivor<'a> {
    fn new(tried: &'a TriedMutant, line: &'a str) -> Self {
        let indentation = &line[..line.len() - line.trim_start().len()];
        let parts = match &tried.after {
            Some(after) => around_difference(line.trim(), after),
            None => ["", &tried.mutant.mutator, ""],
        };
        Self { mutant: &tried.mutant, indentation, parts }
    }
}

/// Splits `after` around the words in which it differs from `before`.
fn around_difference<'a>(before: &str, after: &'a str) -> [&'a str; 3] {
    fn shared<'w>(
        one: impl Iterator<Item = &'w str>,
        other: impl Iterator<Item = &'w str>,
    ) -> usize {
        one.zip(other).take_while(|(one, other)| one == other).map(|(word, _)| word.len()).sum()
    }
    let start = shared(before.split_inclusive(' '), after.split_inclusive(' '));
    let [old, new] =
        [&before[start..], &after[start..]].map(|rest| rest.split_inclusive(' ').rev());
    let end = start + after[start..after.len() - shared(old, new)].trim_end().len();
    [&after[..start], &after[start..end], &after[end..]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_that_a_mutant_changes_are_set_apart() {
        assert_eq!(around_difference("if n >= 5:", "if n > 5:"), ["if n ", ">", " 5:"]);
        assert_eq!(around_difference("return é // 2", "return None"), ["return ", "None", ""]);
        assert_eq!(around_difference("not not a", "not a"), ["not ", "", "a"]);
        assert_eq!(around_difference("", "pass"), ["", "pass", ""]);
    }
}
