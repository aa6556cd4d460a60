//! The tests: how they differ from the base's, and every one by its suite.

use std::collections::BTreeMap;

use serde::Serialize;
use truegreen_core::TestStatus;
use truegreen_core::dossier::{Dossier, ListedTest, StepTests};

use crate::words::{ChangedTest, test_changes};

/// With more, a browser grows slow.
const MOST_OF_A_CHANGE: usize = 1_000;
const MOST_TESTS: usize = 20_000;

#[derive(Serialize)]
pub(super) struct Ledger<'a> {
    changes: Vec<Change<'a>>,
    /// Those with failures first.
    suites: Vec<Suite<'a>>,
    left_out: usize,
}

#[derive(Serialize)]
struct Change<'a> {
    what: &'static str,
    count: usize,
    tests: Vec<ChangedTest<'a>>,
}

#[derive(Serialize)]
struct Suite<'a> {
    name: &'a str,
    tier: &'a str,
    passed: usize,
    failed: usize,
    skipped: usize,
    tests: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    status: TestStatus,
    /// The first line of why it failed or was skipped.
    why: &'a str,
}

impl<'a> Ledger<'a> {
    pub(super) fn of(dossier: &'a Dossier) -> Self {
        let changes = test_changes(&dossier.verdict.tests).into_iter().map(|(what, mut tests)| {
            let count = tests.len();
            tests.truncate(MOST_OF_A_CHANGE);
            Change { what, count, tests }
        });
        let steps = dossier.particulars.iter().flat_map(|kept| &kept.steps);
        let mut suites = Vec::from_iter(steps.flat_map(suites));
        suites.sort_by_key(|suite| (suite.failed == 0, suite.skipped == 0));

        let (mut room, mut left_out) = (MOST_TESTS, 0);
        for suite in &mut suites {
            left_out += suite.tests.split_off(suite.tests.len().min(room)).len();
            room -= suite.tests.len();
        }
        suites.retain(|suite| !suite.tests.is_empty());
        Self { changes: changes.collect(), suites, left_out }
    }
}

fn suites(step: &StepTests) -> impl Iterator<Item = Suite<'_>> {
    let mut by_suite: BTreeMap<&str, Vec<&ListedTest>> = BTreeMap::new();
    step.tests.iter().for_each(|test| by_suite.entry(&test.suite).or_default().push(test));
    by_suite.into_iter().map(|(name, mut tests)| {
        tests.sort_by_key(|it| (it.status != TestStatus::Failed, it.status == TestStatus::Passed));
        let number = |status| tests.iter().filter(|test| test.status == status).count();
        Suite {
            name: if name.is_empty() { &step.step } else { name },
            tier: &step.tier,
            passed: number(TestStatus::Passed) + number(TestStatus::Flaky),
            failed: number(TestStatus::Failed),
            skipped: number(TestStatus::Skipped),
            tests: tests.into_iter().map(row).collect(),
        }
    })
}

fn row(test: &ListedTest) -> Row<'_> {
    let own_part = test.id.strip_prefix(&test.suite).and_then(|rest| {
        ["::", " > ", ".", " "].into_iter().find_map(|separator| rest.strip_prefix(separator))
    });
    Row {
        name: own_part
            .filter(|name| !name.is_empty() && !test.suite.is_empty())
            .unwrap_or(&test.id),
        status: test.status,
        why: test.message.lines().next().unwrap_or_default(),
    }
}
