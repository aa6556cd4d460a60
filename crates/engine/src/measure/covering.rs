//! Collects coverage in a step's first run, and keeps the collecting from changing any result.

use truegreen_core::{Coverage, Ending, Scope, StepRun, TestResult, TestStatus};
use truegreen_toolchains::ToolStep;

use super::tree::{Pass, Tree};
use crate::Result;
use crate::plan::Tier;

/// No test that fails at random, or on every other run, is likely to follow this order.
const CROSS_CHECK: [Pass; 6] = [
    Pass::CoveredAgain,
    Pass::CoveredAgain,
    Pass::Again,
    Pass::CoveredAgain,
    Pass::Again,
    Pass::Again,
];

/// Runs a whole step, with coverage unless the coverage tool is what breaks it.
pub(super) fn run(tree: &Tree<'_>, tier: &Tier, step: &ToolStep) -> Result<StepRun> {
    let covered = tree.start(tier, step, &[], Pass::Covered)?;
    if !is_instrumented(step, &covered) || !is_broken(&covered) {
        return Ok(covered);
    }
    let mut plain = tree.start(tier, step, &[], Pass::Again)?;
    // A run that breaks only now and then is the project's to know about.
    if is_broken(&plain) || !is_broken(&tree.start(tier, step, &[], Pass::CoveredAgain)?) {
        return Ok(covered);
    }
    let mut coverage = Coverage::default();
    coverage.note(&format!("`{}` fails, so the tests ran without coverage", step.step.run));
    plain.report.coverage = Some(coverage);
    Ok(plain)
}

fn is_instrumented(step: &ToolStep, run: &StepRun) -> bool {
    step.collects_coverage() && run.report.coverage.is_some()
}

/// Whether a run went wrong in a way that no test explains, as when not one of its files loads.
fn is_broken(run: &StepRun) -> bool {
    let is_unloaded = |test: &TestResult| test.scope == Scope::Suite;
    run.ending != Ending::TimedOut
        && (run.report.failures().next().is_none() || run.report.tests.iter().all(is_unloaded))
        && !(run.exited_cleanly() && run.is_complete())
}

/// A test that failed in the first run alone may be one that instrumentation breaks, and no flake.
pub(super) fn clear_victims(
    tree: &Tree<'_>,
    tier: &Tier,
    step: &ToolStep,
    run: &mut StepRun,
    flaky: Vec<usize>,
) -> Result<()> {
    let mut victims = if is_instrumented(step, run) { flaky } else { Vec::new() };
    let tests = &mut run.report.tests;
    // Each failure leaves a message.
    victims.retain(|&at| tests[at].messages.len() <= 1);
    for pass in CROSS_CHECK {
        if victims.is_empty() {
            return Ok(());
        }
        let only: Vec<&TestResult> = victims.iter().map(|&at| &tests[at]).collect();
        let again = tree.start(tier, step, &only, pass)?.report.tests;
        let expected = if pass == Pass::Again { TestStatus::Passed } else { TestStatus::Failed };
        victims.retain(|&at| {
            again.iter().any(|test| test.id == tests[at].id && test.status == expected)
        });
    }
    for &at in &victims {
        tests[at].status = TestStatus::Passed;
        tests[at].messages.clear();
    }
    let is_green = tests.iter().all(|test| test.status != TestStatus::Failed);
    if !victims.is_empty() && is_green {
        run.ending = Ending::Exited(0);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_in_which_no_file_loads_is_broken_and_one_with_a_failed_test_is_not() {
        for (scope, expected) in [(Scope::Suite, true), (Scope::Test, false)] {
            let mut run = StepRun::without_output(Ending::Exited(1));
            let failure = TestResult::new("a.js", Vec::new(), " > ", TestStatus::Failed);
            run.report.tests.push(TestResult { scope, ..failure });
            assert_eq!(is_broken(&run), expected);
        }
    }
}
