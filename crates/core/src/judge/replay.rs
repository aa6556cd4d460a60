//! Reads from a step's replay how one base test did in it.

use std::collections::HashMap;

use super::origin::defines;
use crate::{Ending, Replayed, Scope, StepRun, TestResult, TestStatus};

pub(super) type ById<'a> = HashMap<&'a str, &'a TestResult>;

pub(super) fn by_id(tests: &[TestResult]) -> ById<'_> {
    tests.iter().map(|test| (test.id.as_str(), test)).collect()
}

/// How a base test did in the replay.
pub(super) enum Replay<'a> {
    /// It passed, was skipped, or was not run because it could not differ.
    Held,
    Failed(&'a str),
    /// It did not load, or get as far as a check.
    CannotRun(&'a str),
    CannotCompile(&'a str),
}

impl<'a> Replay<'a> {
    /// `results` are those of `replay`.
    pub(super) fn of(test: &TestResult, replay: &'a Replayed, results: &ById<'a>) -> Self {
        let Replayed { run, suites, bad_calls, set_aside } = replay;
        match results.get(test.id.as_str()) {
            Some(result) if result.status != TestStatus::Failed => Self::Held,
            Some(result) if bad_calls.contains(&result.id) || !result.is_case() => {
                Self::CannotRun(result.message())
            }
            Some(result) => Self::Failed(result.message()),
            None if !test.is_case() => Self::Held,
            None if suites.as_ref().is_some_and(|suites| !suites.contains(&test.suite)) => {
                Self::Held
            }
            None => match set_aside.iter().find(|(source, _)| defines(source, test)) {
                Some((_, error)) => Self::CannotCompile(error),
                None => Self::without_result(test, run, results),
            },
        }
    }

    /// For a test that was to run, and that the run does not list.
    fn without_result(test: &TestResult, run: &'a StepRun, results: &ById<'a>) -> Self {
        let is_cut_short = !run.is_complete();
        match run.report.failures().find(|suite| suite.encloses(test)) {
            Some(suite) if suite.scope == Scope::Build => Self::CannotCompile(suite.message()),
            Some(suite) => Self::CannotRun(suite.message()),
            None if matches!(run.ending, Ending::AfterFailedBuild(_)) => {
                Self::CannotCompile(&run.tail)
            }
            None if is_cut_short && run.report.executed() > 0 => {
                Self::Failed(run.report.trouble.first().map_or("it timed out", String::as_str))
            }
            None if is_cut_short => Self::CannotRun(&run.tail),
            // Cases that are made from production data come and go with that data.
            None if has_other_cases(test, results) => Self::Held,
            None => Self::CannotRun("it has no place in the new code"),
        }
    }
}

/// Whether `test` is a row or a subtest of a test that `results` still has.
pub(super) fn has_other_cases(test: &TestResult, results: &ById<'_>) -> bool {
    // .NET puts a row's values after its method's name, as in a call.
    let called = test.id.split_once('(').filter(|(stem, _)| !stem.trim_end().contains(' '));
    let stem = called.or(test.id.split_once('[')).map(|(stem, _)| stem);
    let mut parents = test.id.rmatch_indices(['/', '>']).map(|(end, _)| test.id[..end].trim_end());
    parents.any(|parent| results.get(parent).is_some_and(|parent| parent.is_case()))
        || stem.is_some_and(|stem| {
            results
                .keys()
                .any(|id| id.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['[', '('])))
        })
}
