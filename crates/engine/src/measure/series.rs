//! Runs a change's new and edited tests several times, with no second chance for a failure.

use std::collections::{HashMap, HashSet};

use truegreen_core::facts::Test;
use truegreen_core::{Evidence, StepEvidence, StepKind, StepRun, TestResult, TestStatus};

use super::Lab;
use super::red_proof::MOST_NAMED_TESTS;
use super::tree::Tree;
use crate::Result;
use crate::study::Repeated;

impl Lab<'_> {
    /// The run that `evidence` holds, among all the other tests, is the first of the `runs`.
    pub(crate) fn repeat_new_tests(
        &self,
        evidence: &Evidence,
        runs: usize,
    ) -> Result<Vec<Repeated>> {
        let edited = self.edited_tests();
        let tiers = self.plan.tiers.iter().zip(&evidence.tiers).filter(|_| runs > 0);
        let mut steps = Vec::new();
        for (tier, measured) in tiers {
            for (step, measured) in tier.steps.iter().zip(&measured.steps) {
                if matches!(step.step.kind, StepKind::Test | StepKind::Check) {
                    steps.push((tier, step, &measured.run, subjects(measured, &edited)));
                }
            }
        }
        if steps.iter().any(|(.., subjects)| !subjects.is_empty()) {
            steps.retain(|(.., subjects)| !subjects.is_empty());
        }

        let (tree, mut all) = (Tree::working(self), Vec::new());
        for (tier, step, first, subjects) in steps {
            let mut series = Series::new(&step.step.run, &subjects);
            let by_name = step.runner.can_narrow() && subjects.len() <= MOST_NAMED_TESTS;
            let mut goes_on = series.add(first);
            for _ in 1..runs {
                goes_on = goes_on
                    && series.add(&tree.rerun(
                        tier,
                        step,
                        if by_name { &subjects } else { &[] },
                    )?);
            }
            all.extend(series.each);
        }
        Ok(all)
    }

    /// The names of the tests whose bodies the base does not have.
    fn edited_tests(&self) -> HashSet<&str> {
        let each = self.reading.code.files.iter().flat_map(|pair| {
            let old = || pair.before.iter().flat_map(|file| &file.tests);
            let is_edited = move |test: &&Test| {
                let mut namesakes = old().filter(|old| old.names == test.names).peekable();
                namesakes.peek().is_some() && namesakes.all(|old| old.shape != test.shape)
            };
            pair.after.iter().flat_map(|file| &file.tests).filter(is_edited).map(Test::name)
        });
        each.collect()
    }
}

fn subjects<'a>(step: &'a StepEvidence, edited: &HashSet<&str>) -> Vec<&'a TestResult> {
    let old = step.base.tests().iter();
    let known: HashSet<&String> = old.map(|test| &test.id).chain(step.renamed.values()).collect();
    // A table's row follows its test's name in brackets.
    let is_edited = |name: &String| edited.contains(name.split('[').next().unwrap_or(name));
    let cases = step.run.report.tests.iter().filter(|test| test.is_case());
    cases.filter(|test| !known.contains(&test.id) || test.names.iter().any(is_edited)).collect()
}

struct Series {
    each: Vec<Repeated>,
    is_whole_step: bool,
}

impl Series {
    fn new(command: &str, tests: &[&TestResult]) -> Self {
        let ids = tests.iter().map(|test| &*test.id).chain(tests.is_empty().then_some(command));
        let each = ids.map(|id| Repeated { id: id.to_owned(), passes: 0, failure: None });
        Self { each: each.collect(), is_whole_step: tests.is_empty() }
    }

    /// Returns whether all have passed so far.
    fn add(&mut self, run: &StepRun) -> bool {
        let results: HashMap<_, _> = run.report.tests.iter().map(|it| (&it.id, it)).collect();
        for one in &mut self.each {
            let result = results.get(&one.id);
            one.failure = match result.map(|test| (test.status, test.message())) {
                Some((TestStatus::Passed, _)) => None,
                Some((TestStatus::Skipped, why)) => Some(format!("it was skipped\n{why}")),
                Some((_, message)) => Some(message.to_owned()),
                None if self.is_whole_step && run.exited_cleanly() => None,
                None => Some(run.tail.clone()),
            };
            one.passes += usize::from(one.failure.is_none());
        }
        self.each.iter().all(|one| one.failure.is_none())
    }
}
