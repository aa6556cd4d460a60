//! Compares a step's tests, one by one, with the base's.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{
    Finding, Ledger, RenamedTest, Rule, Scope, StepEvidence, Suites, TestRef, TestResult,
    TestStatus, Weight, count, fails_alike,
};

/// A step's tests at the base, by the id that each has now.
struct BaseTests<'a> {
    step: &'a StepEvidence,
    by_id: HashMap<&'a str, &'a TestResult>,
}

impl<'a> BaseTests<'a> {
    fn of(step: &'a StepEvidence) -> Self {
        let by_id = step.base.tests().iter().map(|test| (step.id_now(test), test));
        Self { step, by_id: by_id.collect() }
    }

    /// Whether the base run would have listed `test`, had it existed.
    fn would_list(&self, test: &TestResult, suites: &Suites<'_>) -> bool {
        self.step.base.run().is_some_and(|run| run.is_complete()) && suites.around(test).is_none()
    }

    /// `Ok` if `failure` is old; otherwise how it compares with the base.
    fn excuse(&self, failure: &TestResult, is_new: bool) -> Result<(), String> {
        let before = self.by_id.get(failure.id.as_str());
        match (before.map(|test| test.status), self.step.base.trusted()) {
            (Some(TestStatus::Passed | TestStatus::Flaky), _) => Err("passed at the base".into()),
            (Some(TestStatus::Skipped), _) => Err("was skipped at the base".into()),
            (None, _) if is_new && failure.is_case() => Err("is new".into()),
            (None, _) if is_new => Err("did not at the base".into()),
            (_, Err(why)) => Err(format!("counts as new: {why}")),
            (None, Ok(_)) => Err("gave no result at the base".into()),
            (Some(TestStatus::Failed), Ok(_)) => before
                .is_some_and(|before| fails_alike(failure, before))
                .then_some(())
                .ok_or_else(|| "failed in another way at the base".into()),
        }
    }
}

/// The base's tests that a step no longer lists, until a suite's result accounts for them.
struct Absent<'a> {
    tests: Vec<Option<&'a TestResult>>,
    /// Their places. All are also under the empty suite, which stands for the whole run.
    by_suite: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Absent<'a> {
    fn of(step: &'a StepEvidence) -> Self {
        let ids: HashSet<&str> = step.run.report.tests.iter().map(|test| &*test.id).collect();
        let is_absent = |test: &&TestResult| test.is_case() && !ids.contains(step.id_now(test));
        let mut absent = Self { tests: Vec::new(), by_suite: HashMap::new() };
        for (place, test) in step.base.tests().iter().filter(is_absent).enumerate() {
            absent.tests.push(Some(test));
            for suite in ["", &test.suite] {
                absent.by_suite.entry(suite).or_default().push(place);
            }
        }
        absent
    }

    fn take_within(&mut self, result: &TestResult) -> Vec<&'a TestResult> {
        let places = (!result.is_case()).then(|| self.by_suite.remove(&*result.suite)).flatten();
        places.into_iter().flatten().filter_map(|place| self.tests[place].take()).collect()
    }
}

pub(super) fn has_new_failure(step: &StepEvidence) -> bool {
    let base = BaseTests::of(step);
    step.run.report.failures().any(|failure| base.excuse(failure, false).is_err())
}

/// Enters a step's tests in the ledger, and returns a finding for each cause of failure.
pub(super) fn enter(tier: &str, step: &StepEvidence, ledger: &mut Ledger) -> Vec<Finding> {
    let base = BaseTests::of(step);
    let tests = &step.run.report.tests;
    let entry = |id: &str| TestRef { tier: tier.to_owned(), id: id.to_owned() };
    let failed_at_base = Suites::among(step.base.tests());
    let mut absent = Absent::of(step);

    let mut findings = Vec::new();
    let mut parents = Vec::new();
    for test in tests {
        let before = base.by_id.get(test.id.as_str()).copied();
        let was = before.map(|before| before.status);
        let is_new = before.is_none() && base.would_list(test, &failed_at_base);
        if test.is_case() {
            ledger.count(test.status);
            if is_new {
                ledger.added.push(entry(&test.id));
            }
            if let Some(before) = before.filter(|before| before.id != test.id) {
                let (tier, id, from) = (tier.to_owned(), test.id.clone(), before.id.clone());
                ledger.renamed.push(RenamedTest { tier, id, from });
            }
        }
        let failed_before = was == Some(TestStatus::Failed) && step.base.trusted().is_ok();
        let finding = match test.status {
            TestStatus::Passed if failed_before => {
                ledger.fixed.push(entry(&test.id));
                continue;
            }
            TestStatus::Skipped if !test.is_case() => {
                let enclosed = absent.take_within(test).into_iter();
                let ran_before = enclosed.filter(|other| other.status != TestStatus::Skipped);
                ledger.newly_skipped.extend(ran_before.map(|other| entry(step.id_now(other))));
                continue;
            }
            TestStatus::Skipped if was.is_some_and(|was| was != TestStatus::Skipped) => {
                ledger.newly_skipped.push(entry(&test.id));
                continue;
            }
            TestStatus::Passed | TestStatus::Skipped => continue,
            TestStatus::Flaky => {
                ledger.flaky.push(entry(&test.id));
                let was_flaky = was == Some(TestStatus::Flaky) && step.base.trusted().is_ok();
                flaky(tier, test, was_flaky || failed_before)
            }
            TestStatus::Failed => {
                let blocked = absent.take_within(test);
                match base.excuse(test, is_new) {
                    Ok(()) => {
                        ledger.still_failing.push(entry(&test.id));
                        failed(tier, test, Rule::StillFailing, "as it did at the base")
                    }
                    Err(how) => {
                        let lost = blocked.iter().filter(|test| test.status != TestStatus::Skipped);
                        let lost: Vec<TestRef> =
                            lost.map(|test| entry(step.id_now(test))).collect();
                        let finding = broke(tier, test, &how, lost.len());
                        ledger.broke.extend(if lost.is_empty() {
                            vec![entry(&test.id)]
                        } else {
                            lost
                        });
                        finding
                    }
                }
            }
        };
        if test.scope == Scope::Parent { &mut parents } else { &mut findings }.push(finding);
    }
    if step.run.is_complete() {
        ledger.removed.extend(absent.tests.iter().flatten().map(|test| entry(&test.id)));
    }
    // A parent's failure repeats its subtests', and speaks only if none of theirs does.
    let told: BTreeSet<Rule> = findings.iter().map(|finding| finding.rule).collect();
    parents.retain(|parent| !told.contains(&parent.rule));
    findings.extend(parents);
    findings
}

impl Ledger {
    pub(super) fn count(&mut self, status: TestStatus) {
        self.total += 1;
        *match status {
            TestStatus::Passed | TestStatus::Flaky => &mut self.passed,
            TestStatus::Failed => &mut self.failed,
            TestStatus::Skipped => &mut self.skipped,
        } += 1;
    }
}

fn about(tier: &str, test: &TestResult, rule: Rule, message: String) -> Finding {
    let finding = Finding::new(rule, &[tier, &test.id], message);
    Finding { reproduce: test.reproduce.clone(), ..finding }
        .at(test.location.clone())
        .showing(test.message())
}

fn failed(tier: &str, test: &TestResult, rule: Rule, how: &str) -> Finding {
    let verb = match test.scope {
        Scope::Build => "does not compile",
        Scope::Suite => "fails outside its tests",
        Scope::Test | Scope::Parent if test.passes_alone => "fails in the full run but not alone",
        Scope::Test | Scope::Parent => "fails",
    };
    about(tier, test, rule, format!("{} {verb}, {how}", test.id))
}

fn broke(tier: &str, test: &TestResult, how: &str, blocked: usize) -> Finding {
    let rule = if test.scope == Scope::Build { Rule::BuildFailed } else { Rule::TestBroke };
    match blocked {
        0 if test.scope == Scope::Build => failed(tier, test, rule, "so its tests cannot run"),
        0 => failed(tier, test, rule, &format!("and {how}")),
        _ => failed(tier, test, rule, &format!("so {} cannot run", count(blocked, "test"))),
    }
}

fn flaky(tier: &str, test: &TestResult, was_flaky: bool) -> Finding {
    let (history, weight) = if was_flaky {
        ("; it also failed at the base", Weight::Reduced)
    } else {
        ("", Weight::Full)
    };
    let message = format!("{} failed, then passed{history}", test.id);
    about(tier, test, Rule::Flaky, message).weighing(weight)
}
