//! Runs failures again, to tell the ones that come and go from the ones that stay.

use std::collections::{HashMap, HashSet};

use truegreen_core::{StepRun, TestResult, TestStatus, fails_alike};
use truegreen_toolchains::ToolStep;

use super::tree::Tree;
use crate::Result;
use crate::plan::Tier;

const RERUNS: usize = 2;
/// Runs by name at the base, in search of a flake that the change's run showed.
const PROBES: usize = 3;
/// So many failures at once are no flake.
const MOST_RERUN_TESTS: usize = 100;

/// A failure that is `known` already, as from the base's stored result, is not run again.
pub(super) fn rerun_failures<'k>(
    tree: &Tree<'_>,
    tier: &Tier,
    step: &ToolStep,
    run: &mut StepRun,
    known: impl IntoIterator<Item = &'k TestResult>,
) -> Result<()> {
    let old: HashMap<&str, &TestResult> =
        known.into_iter().map(|test| (test.id.as_str(), test)).collect();
    // No re-run makes evidence of a run that ended early, and one that hung would hang again.
    let is_complete = run.is_complete();
    let tests = &mut run.report.tests;
    let is_suspect = |test: &TestResult| {
        test.status == TestStatus::Failed
            && test.is_case()
            && !old.get(test.id.as_str()).is_some_and(|old| fails_alike(test, old))
    };
    let mut failing: Vec<usize> = (0..tests.len()).filter(|&at| is_suspect(&tests[at])).collect();
    if !is_complete || failing.len() > MOST_RERUN_TESTS {
        return Ok(());
    }

    let can_narrow = step.runner.can_narrow();
    let mut passed = Vec::new();
    for _ in 0..if can_narrow { RERUNS } else { 1 } {
        passed.extend(passing(tree, tier, step, tests, &mut failing, can_narrow)?);
    }
    // A test that another test breaks also passes alone. Only a whole run can clear it.
    let mut flaky = if can_narrow { Vec::new() } else { std::mem::take(&mut passed) };
    for _ in 0..RERUNS {
        flaky.extend(passing(tree, tier, step, tests, &mut passed, false)?);
    }
    flaky.iter().for_each(|&at| tests[at].status = TestStatus::Flaky);
    passed.into_iter().for_each(|at| tests[at].passes_alone = true);
    super::covering::clear_victims(tree, tier, step, run, flaky)
}

/// Runs the tests at `indices` once more, and takes out those that pass.
fn passing(
    tree: &Tree<'_>,
    tier: &Tier,
    step: &ToolStep,
    tests: &mut [TestResult],
    indices: &mut Vec<usize>,
    by_name: bool,
) -> Result<Vec<usize>> {
    if indices.is_empty() {
        return Ok(Vec::new());
    }
    let only: Vec<&TestResult> = indices.iter().filter(|_| by_name).map(|&at| &tests[at]).collect();
    let again = tree.rerun(tier, step, &only)?.report.tests;
    let again: HashMap<String, TestResult> =
        again.into_iter().map(|test| (test.id.clone(), test)).collect();
    // A name that the run did not report has not passed, whatever the exit code.
    let passed = indices.extract_if(.., |&mut at| {
        let Some(result) = again.get(&tests[at].id) else { return false };
        tests[at].messages.extend(
            result.messages.iter().filter(|_| result.status == TestStatus::Failed).cloned(),
        );
        matches!(result.status, TestStatus::Passed | TestStatus::Flaky)
    });
    Ok(passed.collect())
}

/// Marks as flaky those of `ids` that passed in `base` and fail there on another try.
pub(super) fn probe(
    tree: &Tree<'_>,
    tier: &Tier,
    step: &ToolStep,
    base: &mut StepRun,
    ids: &[&str],
) -> Result<()> {
    let ids: HashSet<&str> = ids.iter().copied().collect();
    for _ in 0..if step.runner.can_narrow() { PROBES } else { 1 } {
        let is_open =
            |test: &TestResult| test.status == TestStatus::Passed && ids.contains(test.id.as_str());
        let only: Vec<&TestResult> =
            base.report.tests.iter().filter(|test| is_open(test)).collect();
        if only.is_empty() {
            break;
        }
        let again = tree.rerun(tier, step, &only)?;
        let failed: HashSet<&String> = again.report.failures().map(|test| &test.id).collect();
        for test in base.report.tests.iter_mut().filter(|test| is_open(test)) {
            if failed.contains(&test.id) {
                test.status = TestStatus::Flaky;
            }
        }
    }
    Ok(())
}
