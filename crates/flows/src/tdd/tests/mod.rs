//! The decisions of `tdd`, on results that are made up and sources that are real.

mod analysis;
mod proof;
mod reading;
mod standing;

use truegreen_core::{
    Evidence, Files, Finding, MemoryFiles, Policy, Receipt, Report, StepKind, TestRef, TestResult,
    TestStatus, judge,
};
use truegreen_engine::StepReport;

use super::reading::Reading;
use super::{Problem, TestId};
use crate::Examined;

const FILE: &str = "test_shop.py";

fn result(name: &str, status: TestStatus) -> TestResult {
    TestResult::new(FILE, vec![name.to_owned()], "::", status)
}

fn passed(name: &str) -> TestResult {
    result(name, TestStatus::Passed)
}

fn failed(name: &str) -> TestResult {
    result(name, TestStatus::Failed).saying("NotImplementedError")
}

fn entry(name: &str) -> TestRef {
    TestRef { tier: "shop".to_owned(), id: passed(name).id }
}

fn id(name: &str) -> TestId {
    (&entry(name)).into()
}

/// A check of one step. Its ledger has the total, and no more.
fn examined(tests: &[TestResult], findings: Vec<Finding>) -> Examined {
    let receipt = Receipt::default();
    let mut verdict =
        judge(&Policy::default(), &Evidence { findings, ..Evidence::default() }, receipt);
    verdict.tests.total = tests.len();
    let step = StepReport {
        tier: "shop".to_owned(),
        root: String::new(),
        step: "test".to_owned(),
        kind: StepKind::Test,
        is_complete: true,
        report: Report { tests: tests.to_vec(), ..Report::default() },
        tail: String::new(),
    };
    Examined { verdict, steps: vec![step] }
}

/// `edits` are written over `files`.
fn reading(files: &[(&str, &str)], edits: &[(&str, &str)]) -> Reading {
    let before = MemoryFiles::from_iter(files.iter().copied());
    let after = MemoryFiles::from_iter(files.iter().chain(edits).copied());
    let changed = after.paths().iter().filter(|path| before.text(path) != after.text(path));
    Reading::of(changed.cloned(), &before, &after)
}

/// Asserts that there is a problem for each phrase, in order, and no other.
#[track_caller]
fn say(problems: &[Problem], phrases: &[&str]) {
    let fits = |(problem, phrase): (&Problem, &&str)| problem.to_string().contains(phrase);
    assert!(
        problems.len() == phrases.len() && problems.iter().zip(phrases).all(fits),
        "{problems:#?}"
    );
}
