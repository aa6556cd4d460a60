//! The run without a mutant: which tests can be believed, and which of them reach each mutant.

use std::collections::{BTreeSet, HashMap, HashSet};

use truegreen_core::{Ending, StepKind, StepRun, TestResult, TestStatus, excerpt};
use truegreen_toolchains::trial::{Journal, Labelled, Roster};
use truegreen_toolchains::{Site, ToolStep};

pub(super) struct Control {
    pub run: StepRun,
    pub journal: Journal,
    /// The ids of the tests that fail or flake without a mutant.
    pub unsound: HashSet<String>,
    /// Of those, the ones that pass in the working tree.
    lacking: HashSet<String>,
    /// The tests that each of the journal's labels stands for.
    labelled: HashMap<String, Labelled>,
}

/// Who gets to a mutant.
pub(super) enum Reach<'a> {
    Nobody,
    OnlyUnsoundTests,
    Tests {
        tests: Vec<&'a TestResult>,
        /// Those and the tests that share a process with them, where the runner tells.
        company: Vec<&'a TestResult>,
        /// Whether any other test may depend on it too.
        is_wide: bool,
    },
}

/// How much of a run can be built on. More is better.
pub(super) fn soundness(run: &StepRun) -> (bool, usize, bool) {
    let passed = run.report.tests.iter().filter(|test| test.status == TestStatus::Passed);
    (run.is_complete(), passed.count(), run.exited_cleanly())
}

impl Control {
    /// `earlier` is the same step's run in the working tree.
    pub(super) fn new(
        step: &ToolStep,
        site: &Site<'_>,
        run: StepRun,
        journal: Journal,
        earlier: Option<&StepRun>,
    ) -> Self {
        let mut roster = Roster::new(step, site, &run.report.tests);
        let labels: HashSet<&String> = journal.reached.values().flatten().collect();
        let labelled = labels.into_iter().map(|it| (it.clone(), roster.look_up(it))).collect();
        let ids = |run: Option<&StepRun>, status| -> HashSet<String> {
            let tests = run.into_iter().flat_map(|run| &run.report.tests);
            tests.filter(|test| test.status == status).map(|test| test.id.clone()).collect()
        };
        let failing = ids(Some(&run), TestStatus::Failed);
        let flaky = &ids(Some(&run), TestStatus::Flaky) | &ids(earlier, TestStatus::Flaky);
        let lacking = &failing & &ids(earlier, TestStatus::Passed);
        Self { unsound: &failing | &flaky, lacking, run, journal, labelled }
    }

    /// Why no mutant can be judged by this run, if none can.
    pub(super) fn obstacle(&self, step: &ToolStep) -> Option<String> {
        let (StepRun { ending, report, tail, .. }, name) = (&self.run, &step.step.name);
        let has_passed = match step.step.kind {
            StepKind::Test => self.run.is_complete() && self.sound_tests().next().is_some(),
            _ => false,
        };
        let cause = match ending {
            _ if has_passed || (self.run.exited_cleanly() && self.run.is_complete()) => {
                return None;
            }
            Ending::TimedOut => "it timed out",
            Ending::ToolMissing(why) => why,
            _ => {
                let failure = report.failures().next().map(TestResult::message);
                failure
                    .or(report.trouble.first().map(String::as_str))
                    .or(tail.lines().last())
                    .unwrap_or("it fails")
            }
        };
        let cause = excerpt(cause.lines().next().unwrap_or_default(), 1);
        Some(format!("step {name} does not pass in a scratch tree without a mutant: {cause}"))
    }

    pub(super) fn sound_tests(&self) -> impl Iterator<Item = &TestResult> {
        self.run.report.tests.iter().filter(|test| self.is_sound(test))
    }

    fn is_sound(&self, test: &TestResult) -> bool {
        test.status == TestStatus::Passed && test.is_case() && !self.unsound.contains(&test.id)
    }

    pub(super) fn seconds_of(&self, test: &TestResult) -> Option<f64> {
        self.journal.seconds.get(&test.id).copied()
    }

    /// Whether a test that might catch the mutant fails only for being in a scratch tree.
    pub(super) fn lacks_a_test_of(&self, mutant: usize) -> bool {
        let Some(labels) = self.journal.reached.get(&mutant) else {
            return !self.lacking.is_empty();
        };
        let mut reaching = labels.iter().flat_map(|label| &self.labelled[label].tests);
        reaching.any(|index| self.lacking.contains(&self.run.report.tests[*index].id))
    }

    /// For a mutant that is wired in.
    pub(super) fn reach(&self, mutant: usize) -> Reach<'_> {
        let labels = self.journal.reached.get(&mutant).into_iter().flatten();
        let each: Vec<&Labelled> = labels.map(|label| &self.labelled[label]).collect();
        let is_wide = each.iter().any(|named| named.tests.is_empty());
        let split = |among: fn(&Labelled) -> &[usize]| -> (Vec<_>, Vec<_>) {
            let places: BTreeSet<_> = each.iter().flat_map(|named| among(named)).collect();
            let tests = places.into_iter().map(|index| &self.run.report.tests[*index]);
            tests.partition(|test| self.is_sound(test))
        };
        let ((tests, others), (company, _)) = (split(|it| &it.tests), split(|it| &it.company));
        match () {
            () if is_wide || !tests.is_empty() => Reach::Tests { tests, company, is_wide },
            () if others.iter().any(|test| self.unsound.contains(&test.id)) => {
                Reach::OnlyUnsoundTests
            }
            // A file that does not load may hold its tests.
            () if self.run.report.failures().any(|test| !test.is_case()) => Reach::OnlyUnsoundTests,
            () => Reach::Nobody,
        }
    }
}
