//! Reads from a step's replay how one base test did in it.

use super::origin::Definitions;
use super::roster::Roster;
use crate::{Ending, Replayed, Scope, TestResult, TestStatus};

/// How a base test did in the replay.
pub(super) enum Replay<'a> {
    /// It passed, was skipped, or was not run because it could not differ.
    Held,
    Failed(&'a str),
    /// It did not load, or get as far as a check.
    CannotRun(&'a str),
    CannotCompile(&'a str),
}

pub(super) struct ReplayView<'a> {
    replay: &'a Replayed,
    pub results: Roster<'a>,
    /// With the error that took each out.
    set_aside: Definitions<'a, &'a str>,
    has_run_any: bool,
}

impl<'a> ReplayView<'a> {
    pub(super) fn new(replay: &'a Replayed) -> Self {
        let set_aside = replay.set_aside.iter().map(|(source, error)| (source, error.as_str()));
        Self {
            replay,
            results: Roster::of(&replay.run.report),
            set_aside: Definitions::new(set_aside),
            has_run_any: replay.run.report.executed() > 0,
        }
    }

    pub(super) fn of(&self, test: &TestResult) -> Replay<'a> {
        let Replayed { suites, bad_calls, .. } = self.replay;
        match self.results.get(&test.id) {
            Some(result) if result.status != TestStatus::Failed => Replay::Held,
            Some(result) if bad_calls.contains(&result.id) || !result.is_case() => {
                Replay::CannotRun(result.message())
            }
            Some(result) => Replay::Failed(result.message()),
            None if !test.is_case() => Replay::Held,
            None if suites.as_ref().is_some_and(|suites| !suites.contains(&test.suite)) => {
                Replay::Held
            }
            None => match self.set_aside.first(test) {
                Some(error) => Replay::CannotCompile(error),
                None => self.without_result(test),
            },
        }
    }

    /// For a test that was to run, and that the run does not list.
    fn without_result(&self, test: &TestResult) -> Replay<'a> {
        let run = &self.replay.run;
        let is_cut_short = !run.is_complete();
        match self.results.failed_suites.around(test) {
            Some(suite) if suite.scope == Scope::Build => Replay::CannotCompile(suite.message()),
            Some(suite) => Replay::CannotRun(suite.message()),
            None if matches!(run.ending, Ending::AfterFailedBuild(_)) => {
                Replay::CannotCompile(&run.tail)
            }
            None if is_cut_short && self.has_run_any => {
                Replay::Failed(run.report.trouble.first().map_or("it timed out", String::as_str))
            }
            None if is_cut_short => Replay::CannotRun(&run.tail),
            // Cases that are made from production data come and go with that data.
            None if self.results.has_other_cases(test) => Replay::Held,
            None => Replay::CannotRun("it has no place in the new code"),
        }
    }
}
