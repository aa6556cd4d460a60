use std::collections::BTreeMap;

use crate::*;

pub(super) fn test(name: &str, status: TestStatus, message: &str) -> TestResult {
    TestResult::new("suite", vec![name.to_owned()], "::", status).saying(message)
}

/// Tests written as `name` (passed), `name!message` (failed), `name?` (skipped), `name~` (flaky).
pub(super) fn tests(spec: &str) -> StepRun {
    let parse = |word: &str| match word.find(['!', '?', '~']).map(|at| word.split_at(at)) {
        None => test(word, TestStatus::Passed, ""),
        Some((name, "?")) => test(name, TestStatus::Skipped, ""),
        Some((name, "~")) => test(name, TestStatus::Flaky, "at times"),
        Some((name, message)) => test(name, TestStatus::Failed, &message[1..]),
    };
    let mut run = exited(i32::from(spec.contains(['!', '~'])), "");
    run.report.tests = spec.split_whitespace().map(parse).collect();
    run
}

pub(super) fn exited(code: i32, output: &str) -> StepRun {
    StepRun { complaints: complaints(output), ..StepRun::without_output(Ending::Exited(code)) }
}

fn lints(found: &[(&str, u32, &str)]) -> StepRun {
    let mut run = exited(i32::from(!found.is_empty()), "");
    run.report.diagnostics = Vec::from_iter(found.iter().map(|(path, line, text)| Diagnostic {
        source_line: (*text).to_owned(),
        ..Diagnostic::new("E1", true, "bad", Some(Location::new(*path, Some(*line))))
    }));
    run
}

pub(super) fn step(kind: StepKind, run: StepRun, base: BaseRun) -> StepEvidence {
    let step = Step::new(kind.to_string(), kind, "run");
    StepEvidence {
        step,
        reproduce: "run".into(),
        owes_tests: true,
        run,
        base,
        replay: None,
        renamed: BTreeMap::new(),
    }
}

pub(super) fn evidence(steps: Vec<StepEvidence>) -> Evidence {
    let (name, selected_because) = ("api".to_owned(), String::new());
    let tier = TierEvidence { name, selected_because, steps, ..TierEvidence::default() };
    Evidence { tiers: vec![tier], ..Evidence::default() }
}

pub(super) fn verdict_under(policy: &Policy, evidence: &Evidence) -> Verdict {
    let receipt = Receipt::default();
    judge(policy, evidence, receipt)
}

fn verdict(evidence: &Evidence) -> Verdict {
    verdict_under(&Policy::default(), evidence)
}

fn compare(kind: StepKind, base: StepRun, run: StepRun) -> Verdict {
    verdict(&evidence(vec![step(kind, run, BaseRun::Trusted(base))]))
}

fn rules(verdict: &Verdict) -> Vec<&str> {
    verdict.violations.iter().map(|violation| violation.rule.name()).collect()
}

fn ids(listed: &[TestRef]) -> Vec<&str> {
    listed.iter().map(|test| test.id.trim_start_matches("suite::")).collect()
}

#[test]
fn the_ledger_sorts_every_kind_of_difference() {
    let base = tests("same broke fixed!x old!x flake gone skip was");
    let run = tests("same broke!x fixed old!x flake~ new skip? is");
    let mut step = step(StepKind::Test, run, BaseRun::Trusted(base));
    step.renamed.insert("suite::was".into(), "suite::is".into());
    let verdict = verdict(&evidence(vec![step]));
    let ledger = &verdict.tests;
    assert_eq!(ids(&ledger.broke), ["broke"]);
    assert_eq!(ids(&ledger.fixed), ["fixed"]);
    assert_eq!(ids(&ledger.still_failing), ["old"]);
    assert_eq!(ids(&ledger.flaky), ["flake"]);
    assert_eq!(ids(&ledger.added), ["new"]);
    assert_eq!(ids(&ledger.removed), ["gone"]);
    assert_eq!(ids(&ledger.newly_skipped), ["skip"]);
    assert_eq!(ledger.renamed[0].from, "suite::was");
    assert_eq!((ledger.total, ledger.passed, ledger.failed, ledger.skipped), (8, 5, 2, 1));
    assert_eq!(rules(&verdict), ["test_broke", "check_weakened", "flaky", "still_failing"]);
}

#[test]
fn an_old_failure_asks_for_review_without_approval_and_keeps_the_status_red() {
    let verdict = compare(StepKind::Test, tests("a b!x"), tests("a b!x"));
    assert_eq!((verdict.decision, verdict.status), (Decision::Review, Status::Fail));
    assert_eq!((verdict.risk_level, verdict.approval_required), (Severity::Medium, false));
}

#[test]
fn a_failure_is_new_when_it_differs_was_skipped_or_the_base_is_doubted() {
    assert_eq!(rules(&compare(StepKind::Test, tests("a!x"), tests("a!y"))), ["test_broke"]);
    assert_eq!(rules(&compare(StepKind::Test, tests("a? b"), tests("a!x b"))), ["test_broke"]);
    let base = BaseRun::Doubted { run: tests("a!x"), why: "a dependency changed".into() };
    let verdict = verdict(&evidence(vec![step(StepKind::Test, tests("a!x"), base)]));
    assert_eq!(rules(&verdict), ["test_broke"]);
    assert!(verdict.violations[0].detail.message.contains("a dependency changed"));
}

#[test]
fn a_flake_is_low_only_if_it_flaked_before() {
    let severity = |base| compare(StepKind::Test, tests(base), tests("a~")).violations[0].severity;
    assert_eq!((severity("a"), severity("a~")), (Severity::Medium, Severity::Low));
}

#[test]
fn a_suite_that_stops_loading_is_one_finding_and_breaks_each_of_its_tests() {
    let mut run = exited(1, "");
    run.report.tests.push(TestResult::of_suite("suite", Scope::Suite, "ImportError"));
    let verdict = compare(StepKind::Test, tests("a b"), run);
    assert_eq!(rules(&verdict), ["test_broke"]);
    assert_eq!(ids(&verdict.tests.broke), ["a", "b"]);
    assert!(verdict.tests.removed.is_empty());
}

#[test]
fn zero_tests_is_a_gap_unless_neither_side_has_any() {
    assert_eq!(rules(&compare(StepKind::Test, tests("a"), tests(""))), ["no_evidence"]);
    assert_eq!(rules(&compare(StepKind::Test, tests("a?"), tests("a?"))), ["no_evidence"]);
    let mut empty = evidence(vec![step(StepKind::Test, tests(""), BaseRun::Trusted(tests("")))]);
    assert_eq!(rules(&verdict(&empty)), ["no_evidence"]);
    empty.tiers[0].steps[0].owes_tests = false;
    assert_eq!(verdict(&empty).decision, Decision::Proceed);
}

#[test]
fn a_runner_that_fails_with_every_test_green_is_a_failed_step() {
    let run = StepRun { ending: Ending::Exited(1), ..tests("a") };
    assert_eq!(rules(&compare(StepKind::Test, tests("a"), run)), ["step_failed"]);
}

#[test]
fn a_check_step_is_an_old_failure_only_with_the_same_exit_and_no_new_complaint() {
    let judged =
        |code, output| compare(StepKind::Check, exited(1, "a is bad"), exited(code, output));
    assert_eq!(rules(&judged(1, "a is bad")), ["still_failing"]);
    assert_eq!(rules(&judged(1, "a is bad\nb is bad")), ["step_failed"]);
    assert_eq!(rules(&judged(2, "a is bad")), ["step_failed"]);
}

#[test]
fn a_broken_build_explains_the_steps_after_it_but_an_old_one_leaves_a_gap() {
    let judged = |base| {
        let skipped = StepRun::without_output(Ending::AfterFailedBuild("build".into()));
        verdict(&evidence(vec![
            step(StepKind::Build, exited(1, "no"), BaseRun::Trusted(base)),
            step(StepKind::Test, skipped, BaseRun::Unknown { why: String::new() }),
        ]))
    };
    assert_eq!(rules(&judged(exited(0, ""))), ["build_failed"]);
    assert_eq!(rules(&judged(exited(1, "no"))), ["no_evidence", "still_failing"]);
}

#[test]
fn an_error_that_breaks_one_tiers_build_is_not_told_again_by_anothers_linter() {
    let failing = |kind| step(kind, lints(&[("a", 1, "x")]), BaseRun::Trusted(lints(&[])));
    let mut both = evidence(vec![failing(StepKind::Lint)]);
    both.tiers.extend(evidence(vec![failing(StepKind::Build)]).tiers);
    assert_eq!(rules(&verdict(&both)), ["build_failed"]);
}

#[test]
fn old_lint_findings_are_notes_through_moves_renames_and_reformatting() {
    let base =
        lints(&[("a.py", 1, "import os"), ("a.py", 5, "x=f('a')"), ("a.py", 9, "y == None")]);
    let run = lints(&[("b.py", 3, "import os"), ("b.py", 8, "x = f("), ("c.py", 1, "y == None")]);
    let mut evidence = evidence(vec![step(StepKind::Lint, run, BaseRun::Trusted(base))]);
    evidence.change.files.push(FileChange::Renamed { from: "a.py".into(), to: "b.py".into() });
    evidence.hunks.insert("b.py".into(), vec![Hunk { before: 5..6, after: 8..11 }]);
    let verdict = verdict(&evidence);
    assert_eq!((verdict.decision, verdict.status), (Decision::Proceed, Status::Pass));
    assert_eq!(verdict.notes[0].detail.message, "step lint reports 3 old findings");
}

#[test]
fn fixing_one_lint_error_does_not_excuse_another() {
    let swapped = compare(StepKind::Lint, lints(&[("a", 1, "one")]), lints(&[("a", 7, "two")]));
    assert_eq!(rules(&swapped), ["step_failed"]);
    let copied = lints(&[("a", 1, "one"), ("a", 7, "one")]);
    assert_eq!(rules(&compare(StepKind::Lint, lints(&[("a", 1, "one")]), copied)), ["step_failed"]);
}

#[test]
fn a_finding_keeps_its_id_when_its_line_moves() {
    let id = |line| compare(StepKind::Lint, lints(&[]), lints(&[("a", line, "x")])).violations;
    assert_eq!(id(1)[0].id, id(40)[0].id);
}
