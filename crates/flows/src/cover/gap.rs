//! Ranks the merged lines by how little the tests protect them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use truegreen_core::mutation::MutantStatus;
use truegreen_core::{Files, count};
use truegreen_engine::study::{Study, Tried};
use truegreen_syntax::functions;

use super::focus::Focus;
use super::merges::{Merge, MergedLines};

/// A bug that the tests run past is worse than a line that they leave out, as it looks tested.
const SURVIVOR_WEIGHT: usize = 3;

/// The unprotected merged lines of one function.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Gap {
    pub path: String,
    /// Empty outside any function.
    pub function: String,
    pub unrun_lines: BTreeSet<u32>,
    pub missed_mutants: Vec<Tried>,
    /// The names of the merges that wrote them.
    pub merges: BTreeSet<String>,
    pub score: usize,
}

/// The material gaps, the widest first.
pub(super) fn rank(
    study: &Study,
    (merges, lines): (&[Merge], &MergedLines),
    snapshot: &dyn Files,
    focus: &Focus,
) -> Vec<Gap> {
    let each = lines.keys().flat_map(|path| of_file(path, study, snapshot));
    let mut gaps: Vec<Gap> = each.filter(Gap::is_material).collect();
    for gap in &mut gaps {
        let authors = gap.lines().filter_map(|line| merges.get(*lines[&gap.path].get(&line)?));
        let authors: Vec<&Merge> = authors.collect();
        let weight = |mutant: &Tried| match mutant.status {
            MutantStatus::Survived => SURVIVOR_WEIGHT,
            _ => 1,
        };
        gap.score = gap.unrun_lines.len() + gap.missed_mutants.iter().map(weight).sum::<usize>();
        gap.score *= if authors.iter().any(|merge| !merge.has_tests) { 2 } else { 1 };
        gap.merges = authors.iter().map(|merge| merge.name.clone()).collect();
    }
    gaps.sort_by_key(|gap| Reverse((focus.mentions(&gap.path, &gap.function), gap.score)));
    gaps
}

fn of_file(path: &str, study: &Study, snapshot: &dyn Files) -> Vec<Gap> {
    let text = snapshot.text(path).unwrap_or_default();
    let outline = functions::outline(path, &text).unwrap_or_default();
    let mut gaps = BTreeMap::new();
    let mut add = |line: u32, mutant: Option<&Tried>| {
        let mut inner_first = outline.functions.iter().rev();
        let holder = inner_first.find(|it| (it.line..=it.last_line).contains(&line));
        let function = holder.map(|it| it.name.clone()).unwrap_or_default();
        let gap = gaps.entry(function.clone());
        let gap = gap.or_insert_with(|| Gap { path: path.to_owned(), function, ..Gap::default() });
        match mutant {
            Some(mutant) => gap.missed_mutants.push(mutant.clone()),
            None => _ = gap.unrun_lines.insert(line),
        }
    };
    let unrun = study.ran.get(path).into_iter().flatten().filter(|(_, has_run)| !**has_run);
    unrun.for_each(|(line, _)| add(*line, None));
    let missed = study.mutants.iter().filter(|it| it.path == path && it.status.is_missed());
    missed.for_each(|mutant| add(mutant.line, Some(mutant)));
    gaps.into_values().collect()
}

impl Gap {
    pub(super) fn lines(&self) -> impl Iterator<Item = u32> {
        self.unrun_lines.iter().copied().chain(self.missed_mutants.iter().map(|it| it.line))
    }

    /// Imports and declarations are not worth a pull request.
    fn is_material(&self) -> bool {
        !(self.function.is_empty() && self.missed_mutants.is_empty())
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{} {}", self.path, self.function);
        let lines = count(self.unrun_lines.len(), "line");
        let mutants = count(self.missed_mutants.len(), "mutant");
        write!(f, "{}: {lines} not run, {mutants} missed", place.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::MemoryFiles;

    use super::super::tests::{mutant, study};
    use super::*;

    const SOURCE: &str =
        "import os\ndef fee(a):\n    return a + 1\ndef tax(a):\n    b = a\n    return b\n";

    fn ranked(has_tests: [bool; 2], focus: &str) -> Vec<(String, usize)> {
        let snapshot = MemoryFiles::from_iter([("shop.py", SOURCE)]);
        let merges = has_tests.map(|has_tests| Merge { has_tests, ..Merge::default() });
        let lines = [("shop.py".to_owned(), BTreeMap::from([(1, 0), (3, 0), (5, 1), (6, 1)]))];
        let study = study(
            &[(1, false), (3, true), (5, false), (6, false)],
            vec![mutant(3, MutantStatus::Survived), mutant(3, MutantStatus::Killed)],
        );
        let gaps = rank(&study, (&merges, &lines.into()), &snapshot, &Focus::new(focus));
        gaps.into_iter().map(|gap| (gap.function, gap.score)).collect()
    }

    #[test]
    fn survivors_outweigh_unrun_lines_and_imports_are_no_gap() {
        assert_eq!(ranked([true, true], ""), [("fee".into(), 3), ("tax".into(), 2)]);
    }

    #[test]
    fn a_merge_without_tests_and_the_focus_come_first() {
        assert_eq!(ranked([true, false], "")[0], ("tax".into(), 4));
        assert_eq!(ranked([true, true], "Look at the tax rules.")[0], ("tax".into(), 2));
    }
}
