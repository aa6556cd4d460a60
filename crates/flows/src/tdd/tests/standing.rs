use truegreen_core::{Rule, Scope};

use super::*;
use crate::tdd::standing::Standing;

/// `a`, `b` and `c` were proven red, and `old` and `older` passed when the run began.
fn standing(failing: &[&str], findings: Vec<Finding>) -> Standing {
    let all = ["a", "b", "c", "old", "older"];
    let tests = all.map(|name| if failing.contains(&name) { failed(name) } else { passed(name) });
    let mut examined = examined(&tests, findings);
    examined.verdict.tests.broke = failing.iter().copied().map(entry).collect();
    examined.verdict.tests.added = ["a", "b", "c"].map(entry).into();
    Standing::of(&examined, &["a", "b", "c"].map(id).into(), Vec::new())
}

fn of_one_target(examined: &Examined) -> Standing {
    Standing::of(examined, &[id("a")].into(), Vec::new())
}

#[test]
fn a_round_is_worse_if_it_breaks_as_many_tests_as_it_fixes() {
    let setback = |before: &[&str], after: &[&str]| {
        standing(after, Vec::new()).setback(&standing(before, Vec::new()))
    };
    assert_eq!(setback(&["a", "b", "c"], &["a", "b", "c"]), None);
    assert_eq!(setback(&["a", "b", "c"], &["c", "old"]), None);
    assert_eq!(setback(&["a"], &["b"]).unwrap(), "it broke 1 test and fixed 1");
    assert_eq!(setback(&["a"], &["a", "old", "older"]).unwrap(), "it broke 2 tests and fixed 0");
}

#[test]
fn a_target_that_does_not_plainly_pass_is_not_green() {
    assert!(of_one_target(&examined(&[passed("a")], Vec::new())).is_green());
    for (test, phrase) in [
        (failed("a"), "a fails"),
        (result("a", TestStatus::Skipped), "is skipped"),
        (result("a", TestStatus::Flaky), "by turns"),
        (passed("another"), "a did not run"),
    ] {
        let standing = of_one_target(&examined(&[test], Vec::new()));
        assert!(!standing.is_green());
        say(&standing.failures, &[phrase]);
    }
}

#[test]
fn a_run_that_does_not_load_or_finish_is_always_worse() {
    let red = of_one_target(&examined(&[failed("a")], Vec::new()));
    let unloaded = examined(&[TestResult::of_suite(FILE, Scope::Suite, "SyntaxError")], Vec::new());
    let mut cut_short = examined(&[passed("a")], Vec::new());
    cut_short.steps[0].is_complete = false;
    for examined in [unloaded, cut_short] {
        let standing = of_one_target(&examined);
        assert!(!standing.is_green() && standing.setback(&red).is_some());
    }
}

#[test]
fn an_old_failure_does_not_count_and_a_new_subtest_is_no_setback() {
    let mut with_old = examined(&[passed("a"), failed("old")], Vec::new());
    with_old.verdict.tests.still_failing = vec![entry("old")];
    assert!(of_one_target(&with_old).is_green());

    let mut deeper = examined(&[failed("a"), failed("a/second")], Vec::new());
    deeper.verdict.tests.broke = vec![entry("a"), entry("a/second")];
    deeper.verdict.tests.added.clone_from(&deeper.verdict.tests.broke);
    let red = of_one_target(&examined(&[failed("a")], Vec::new()));
    assert_eq!(of_one_target(&deeper).setback(&red), None);
}

#[test]
fn findings_roll_a_round_back_keep_it_open_or_wait_for_a_person() {
    let red = standing(&["a", "b", "c"], Vec::new());
    for (rule, is_green, is_worse, cautions) in [
        (Rule::TestAwareCode, false, true, 0),
        (Rule::CheckWeakened, false, true, 0),
        (Rule::BuildFailed, false, true, 0),
        (Rule::StubAdded, false, false, 0),
        (Rule::StepFailed, false, false, 0),
        (Rule::Complexity, true, false, 1),
        (Rule::SuppressionAdded, true, false, 0),
    ] {
        let now = standing(&[], vec![Finding::new(rule, &[], "found")]);
        let found = (now.is_green(), now.setback(&red).is_some(), now.cautions.len());
        assert_eq!(found, (is_green, is_worse, cautions), "{rule}");
    }
}

#[test]
fn a_refactoring_may_bring_no_failure_and_no_further_caution() {
    let with = |rules: &[Rule]| {
        standing(&[], rules.iter().map(|rule| Finding::new(*rule, &[], "found")).collect())
    };
    let green = with(&[Rule::Complexity]);
    assert_eq!((with(&[]).decline(&green), green.decline(&green)), (None, None));
    assert_eq!(with(&[Rule::Complexity, Rule::Crap]).decline(&green).unwrap(), "crap: found");
    assert!(standing(&["old"], Vec::new()).decline(&green).is_some());
}
