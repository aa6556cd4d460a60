//! What can be said of the touched code only once the tests have run on both sides.

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::facts::{FileFacts, Test};
use truegreen_core::touched::IdleChecks;
use truegreen_core::{
    Coverage, Evidence, FileCoverage, Files, Hunk, StepRun, TestStatus, TierEvidence, defines,
};
use truegreen_settings::left_out_of_coverage;
use truegreen_syntax::{analyse, role};

use crate::survey::{Side, Survey, edits};

pub(crate) fn complete_touched(survey: &Survey<'_>, evidence: &mut Evidence) {
    let Some(before) = &survey.before else { return };
    let touched = &mut evidence.audit.touched;
    // Settings that the change itself brings in excuse nothing.
    let paths = touched.files.iter().map(|file| file.path.clone()).collect();
    let omitted = left_out_of_coverage(&survey.subject, left_out_of_coverage(before, paths));
    for file in &mut touched.files {
        file.is_omitted = omitted.contains(&file.path);
    }
    for tier in evidence.tiers.iter().filter(|tier| !tier.is_narrowed) {
        touched.idle_checks.extend(idle_checks(survey, before, tier).unwrap_or_default());
    }
}

fn idle_checks(
    survey: &Survey<'_>,
    before: &Side<'_>,
    tier: &TierEvidence,
) -> Option<Vec<IdleChecks>> {
    let is_sound = |coverage: &Coverage| coverage.trouble.is_empty();
    let (now, then) = (tier.coverage().filter(is_sound)?, tier.base_coverage().filter(is_sound)?);
    let changed: BTreeSet<&str> = survey.change.files.iter().filter_map(|f| f.after()).collect();
    let runs: Vec<&StepRun> = tier.steps.iter().map(|step| &step.run).collect();
    let moves: BTreeMap<&str, &str> = survey.change.moves().collect();
    let mut idle = Vec::new();
    for (base_path, was) in then.tests.iter().chain(&then.files) {
        let path = moves.get(base_path.as_str()).copied().unwrap_or(base_path);
        let Some(is) = now.tests.get(path).or(now.files.get(path)) else { continue };
        let lines = is.lines();
        let may_hold_tests = role(path).is_for_tests() || path.ends_with(".rs");
        if !may_hold_tests || lines.covered == lines.total || is == was && !changed.contains(path) {
            continue;
        }
        let Some((old, new)) = before.text(base_path).zip(survey.subject.text(path)) else {
            continue;
        };
        let Some(facts) = analyse(path, &new) else { continue };
        let file =
            TestFile { facts: &facts, is, was, edits: edits(&unindented(&old), &unindented(&new)) };
        let found =
            facts.tests.iter().filter_map(|test| Some((test, file.idle(&tier.name, test)?)));
        idle.extend(found.filter(|(test, _)| passes(path, test, &runs)).map(|(_, idle)| idle));
    }
    Some(idle)
}

/// A test that fails or is skipped stops short for a reason that has its own finding.
fn passes(path: &str, test: &Test, runs: &[&StepRun]) -> bool {
    let source = test.reference(path);
    let results = runs.iter().flat_map(|run| &run.report.tests);
    let mut own = results.filter(|result| defines(&source, result)).peekable();
    own.peek().is_some() && own.all(|result| result.status == TestStatus::Passed)
}

struct TestFile<'a> {
    facts: &'a FileFacts,
    is: &'a FileCoverage,
    was: &'a FileCoverage,
    edits: Vec<Hunk>,
}

impl TestFile<'_> {
    fn idle(&self, tier: &str, test: &Test) -> Option<IdleChecks> {
        let mut idle = IdleChecks {
            tier: tier.to_owned(),
            path: self.facts.path.clone(),
            names: test.names.clone(),
            lines: BTreeMap::new(),
            any_other_runs: false,
            any_took_over: false,
        };
        for check in test.conduct.checks.iter().filter(|check| check.can_fail()) {
            let line = check.span.line;
            let ran = at_base(line, &self.edits).and_then(|line| self.was.is_covered(line));
            match self.is.is_covered(line) {
                Some(false) if ran == Some(true) => {
                    let text = self.facts.quote(check.span).lines().next().unwrap_or_default();
                    idle.lines.insert(line, text.to_owned());
                }
                Some(false) => {}
                runs => {
                    idle.any_other_runs = true;
                    idle.any_took_over |= runs == Some(true) && ran != Some(true);
                }
            }
        }
        (!idle.lines.is_empty()).then_some(idle)
    }
}

/// A line that was only put under a condition is still the same line.
fn unindented(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// The number that a line had at the base, unless it is new or edited.
fn at_base(line: u32, edits: &[Hunk]) -> Option<u32> {
    match edits.iter().rfind(|edit| edit.after.start <= line) {
        Some(edit) => line.checked_sub(edit.after.end).map(|further| edit.before.end + further),
        None => Some(line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_traced_back_across_additions_removals_and_edits() {
        let edits = edits("a\nb\nc\nd\ne\nf\n", "new\na\nc\nedited\ne\nf\n");
        let traced: Vec<_> = (1..=6).map(|line| at_base(line, &edits)).collect();
        assert_eq!(traced, [None, Some(1), Some(3), None, Some(5), Some(6)]);
    }
}
