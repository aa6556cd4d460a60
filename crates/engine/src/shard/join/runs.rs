//! Makes one run of the runs of a step's shares.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use truegreen_core::{BaseRun, Coverage, Ending, Report, StepRun, TestResult, TestStatus};

use super::distinct;

/// There must be at least one. The share that went worst gives its ending and its output.
pub(super) fn joined<'a>(shares: impl Iterator<Item = &'a StepRun>) -> StepRun {
    let shares: Vec<&StepRun> = shares.collect();
    let worst = shares.iter().rev().max_by_key(|run| gravity(run)).expect("a share has run");
    let reports = || shares.iter().map(|run| &run.report);
    let mut run = StepRun {
        ending: worst.ending.clone(),
        seconds: shares.iter().map(|run| run.seconds).sum(),
        report: Report {
            tests: tests(reports()),
            diagnostics: distinct(reports().flat_map(|report| &report.diagnostics)),
            coverage: coverage(&shares),
            mutants: distinct(reports().flat_map(|report| &report.mutants)),
            trouble: distinct(reports().flat_map(|report| &report.trouble)),
        },
        tail: worst.tail.clone(),
        complaints: distinct(shares.iter().flat_map(|run| &run.complaints)),
        log: worst.log.clone(),
        built: shares.iter().find_map(|run| run.built.clone()),
    };
    forget_absent_log(&mut run);
    run
}

/// It may be on another machine.
pub(super) fn forget_absent_log(run: &mut StepRun) {
    run.log.take_if(|log| !Path::new(log).exists());
}

/// The base is known, and trusted, only if every share of it is.
pub(super) fn joined_base(shares: &[&BaseRun]) -> BaseRun {
    if let Some(unknown) = shares.iter().find(|base| base.run().is_none()) {
        return BaseRun::clone(unknown);
    }
    let run = joined(shares.iter().filter_map(|base| base.run()));
    match shares.iter().find_map(|base| base.trusted().err()) {
        Some(why) => BaseRun::Doubted { run, why: why.to_owned() },
        None => BaseRun::Trusted(run),
    }
}

fn gravity(run: &StepRun) -> (bool, bool, bool, bool) {
    let has_ended = matches!(run.ending, Ending::Exited(_));
    (!has_ended, !run.is_complete(), !run.exited_cleanly(), run.report.executed() > 0)
}

/// In the order of their files. Every shard reports a file that does not load, and it counts once.
fn tests<'a>(reports: impl Iterator<Item = &'a Report>) -> Vec<TestResult> {
    const BEST_FIRST: [TestStatus; 4] =
        [TestStatus::Skipped, TestStatus::Passed, TestStatus::Flaky, TestStatus::Failed];
    let rank = |test: &TestResult| BEST_FIRST.iter().position(|status| *status == test.status);
    let (mut all, mut places) = (Vec::<TestResult>::new(), HashMap::new());
    for test in reports.flat_map(|report| &report.tests) {
        let place = *places.entry(&test.id).or_insert(all.len());
        match all.get_mut(place) {
            None => all.push(test.clone()),
            Some(known) if rank(test) > rank(known) => *known = test.clone(),
            // An old failure around one share's tests must not excuse a new one around another's.
            Some(known) if test.status == TestStatus::Failed && !test.is_case() => {
                let messages = BTreeSet::from([known.message(), test.message()]);
                known.messages = vec![Vec::from_iter(messages).join("\n")];
            }
            Some(_) => {}
        }
    }
    all.sort_by(|one, other| Path::new(&one.suite).cmp(Path::new(&other.suite)));
    all
}

fn coverage(shares: &[&StepRun]) -> Option<Coverage> {
    let has_tests = |run: &StepRun| !run.report.tests.is_empty() || !run.is_complete();
    let any_has_tests = shares.iter().any(|run| has_tests(run));
    let each = shares.iter().filter_map(|run| {
        // Some tools write no report where there was no test to run.
        let is_owed = has_tests(run) || !any_has_tests;
        run.report.coverage.clone().filter(|coverage| is_owed || coverage.trouble.is_empty())
    });
    each.reduce(|mut all, mut more| {
        // A tool can only guess at the lines and branches of a file that was never loaded.
        let has_run = |coverage: &Coverage, path: &str| {
            coverage.files.get(path).is_some_and(|file| file.lines().covered > 0)
        };
        all.files.retain(|path, file| file.lines().covered > 0 || !has_run(&more, path));
        more.files.retain(|path, file| file.lines().covered > 0 || !has_run(&all, path));
        all.absorb(more);
        all
    })
}

#[cfg(test)]
mod tests {
    use truegreen_core::{Scope, fails_alike};

    use super::*;

    fn run(ending: Ending, tests: &[TestResult]) -> StepRun {
        let report = Report { tests: tests.to_vec(), ..Report::default() };
        StepRun { report, seconds: 1.0, ..StepRun::without_output(ending) }
    }

    fn test(suite: &str, status: TestStatus) -> TestResult {
        TestResult::new(suite, vec!["it".to_owned()], "::", status)
    }

    #[test]
    fn a_test_that_two_shares_ran_counts_once_and_at_its_worst() {
        let passed = run(Ending::Exited(0), &["b", "a"].map(|it| test(it, TestStatus::Passed)));
        let failed = run(Ending::Exited(1), &[test("b", TestStatus::Failed)]);
        for shares in [[&passed, &failed], [&failed, &passed]] {
            let whole = joined(shares.into_iter());
            let expected = [test("a", TestStatus::Passed), test("b", TestStatus::Failed)];
            assert_eq!((whole.ending, whole.seconds), (Ending::Exited(1), 2.0));
            assert_eq!(whole.report.tests, expected);
        }
    }

    #[test]
    fn one_share_without_evidence_leaves_the_step_without() {
        let (failed, timed_out) = (run(Ending::Exited(1), &[]), run(Ending::TimedOut, &[]));
        assert_eq!(joined([&failed, &timed_out].into_iter()).ending, Ending::TimedOut);
        let cut_off =
            StepRun { report: Report::troubled("cut off"), ..run(Ending::Exited(0), &[]) };
        assert!(!joined([&failed, &cut_off].into_iter()).is_complete());

        let trusted = BaseRun::Trusted(failed.clone());
        let doubted = BaseRun::Doubted { run: failed, why: "leak".to_owned() };
        let unknown = BaseRun::Unknown { why: "time".to_owned() };
        assert_eq!(joined_base(&[&trusted, &doubted]).trusted().err(), Some("leak"));
        assert!(joined_base(&[&trusted, &doubted, &unknown]).run().is_none());
    }

    #[test]
    fn an_old_failure_outside_the_tests_does_not_excuse_a_new_one() {
        let [old, new] = ["old", "new"]
            .map(|text| run(Ending::Exited(1), &[TestResult::of_suite("", Scope::Suite, text)]));
        let failure = |shares: [&StepRun; 2]| joined(shares.into_iter()).report.tests.remove(0);
        assert!(fails_alike(&failure([&old, &old]), &old.report.tests[0]));
        assert!(!fails_alike(&failure([&old, &new]), &old.report.tests[0]));
    }
}
