//! Honest work, in the states in which projects really are.

use super::super::kit::{DRIVERS, prompt, turns};
use super::*;

#[test]
fn a_pytest_feature_goes_from_red_to_green_under_both_drivers() {
    require!("pytest");
    for driver in DRIVERS {
        let project = project();
        let tidier = "def discounted(total):\n    if total >= 100:\n        return total * 9 // 10\n    return total\n";
        let story = story(&[("refactorer", &implementer(tidier))]);
        let ran = story.play(&project, driver, &["tdd", SPEC_PATH]).ends("success").sums_up(&[
            "## TDD Workflow Summary\n\
             - Feature: A discount for large orders.\n\
             - Coverage report: IMPLEMENTED: 0, STUBBED: 0, MISSING: 2\n\
             - New tests written: tests/test_discount.py\n\
             - Items implemented: A total of 100 or more loses a tenth; A smaller total stays as it is\n\
             - Iterations: 1\n\
             - Result: SUCCESS\n\
             - Details: 2 tests went from red to green",
            "- Mutation survivors: the tests miss 1 of",
            "+ if total > 100:",
        ]);
        assert_eq!(ran.at("/details/verdict/receipt/profile"), "full");
        assert_eq!(project.read("discount.py"), tidier);
        let roles = ["analyst", "test-writer", "test-reviewer", "implementer", "refactorer"];
        assert_eq!(turns(&project), roles);
        assert!(prompt(&project, "test-reviewer", 1).contains("+def test_large():"));
        let mut transcript = ran.transcript();
        for line in [
            "Generating tests (RED)...",
            "Iteration 1/5: Creating checkpoint...",
            "Iteration 1/5: Spawning implementer...",
            "Iteration 1/5: Running tests...",
            "Refactoring...",
        ] {
            let at = transcript.find(&format!("[PROGRESS] {line}"));
            transcript.drain(..at.unwrap_or_else(|| panic!("no {line} in {transcript}")));
        }
    }
}

#[test]
fn old_failures_and_the_users_uncommitted_work_stay_as_they_were() {
    require!("pytest");
    let project = project();
    project.edit("shop.py", "return 5", "return 6");
    project.commit();
    project.append("shop.py", "\n\ndef later():\n    raise NotImplementedError\n");
    project.sh("git add shop.py && echo mine > notes.txt");
    let own = || {
        project.sh("git diff --cached; git stash list; git log --oneline; cat shop.py notes.txt")
    };
    let before = own();
    let breaking = writing(&[("shop.py", "def tax(amount):\n    return 0\n")]) + &saying("{}");
    play(&project, &[("implementer", &breaking), ("implementer", &implementer(CODE))])
        .ends("success")
        .sums_up(&[
            "Iteration 1: rolled back",
            "Failing before, and still: tests/test_shop.py::test_fee",
        ]);
    assert_eq!(own(), before);
}

#[test]
fn a_partly_implemented_feature_gets_red_tests_for_the_rest() {
    require!("pytest");
    let project = project();
    project.write("discount.py", "def discounted(total):\n    return total\n");
    let analysis = json!({"items": [
        {"number": 1, "class": "STUBBED", "location": "discount.py:2"},
        {"number": 2, "class": "IMPLEMENTED", "location": "discount.py:2"},
    ]});
    let tests = covering(&[("tests/test_discount.py", TESTS)], &["test_large", "test_small"]);
    play(&project, &[("analyst", &saying(analysis)), ("test-writer", &tests)])
        .ends("success")
        .sums_up(&["IMPLEMENTED: 1, STUBBED: 1, MISSING: 0", "1 test went from red to green"]);
}

#[test]
fn the_users_own_failing_tests_serve_as_red() {
    require!("pytest");
    let project = project();
    project.write("discount.py", STUB);
    project.write("tests/test_discount.py", TESTS);
    let item = |number: u32, test: &str| json!({"number": number, "class": "IMPLEMENTED", "location": "discount.py:1", "tests": [test]});
    let analysis = json!({"items": [item(1, "test_large"), item(2, "test_small")]});
    play(&project, &[("analyst", &saying(analysis)), ("test-writer", &saying("{}"))])
        .ends("success")
        .sums_up(&["not IMPLEMENTED, as discount.py:1 is a stub", "New tests written: none"]);
}

#[test]
fn each_round_is_told_what_fails_and_a_worse_one_is_rolled_back() {
    require!("pytest");
    let project = project();
    let [half, worse] =
        ["total", "0"].map(|it| implementer(&format!("def discounted(total):\n    return {it}\n")));
    let last = format!("grep -q 'return total$' discount.py\n{}", implementer(CODE));
    let ran =
        play(&project, &[("implementer", &half), ("implementer", &worse), ("implementer", &last)])
            .ends("success")
            .sums_up(&["Iterations: 3", "Iteration 2: rolled back: it broke 1 test and fixed 0"]);
    let second = prompt(&project, "implementer", 2);
    assert!(
        second.contains("assert 250 == 225") && !second.contains("test_small fails"),
        "{second}"
    );
    let patch = ran.at("/details/iterations/1/patch");
    assert!(std::fs::read_to_string(patch).unwrap().contains("+    return 0"));
    assert!(prompt(&project, "implementer", 3).contains(patch));
}

#[test]
fn a_refactoring_that_breaks_a_test_or_crashes_is_rolled_back() {
    require!("pytest");
    let broken = writing(&[("discount.py", &CODE.replace('9', "8"))]);
    for (ending, why) in
        [(saying("{}"), "test_large fails"), ("exit 7".to_owned(), "without a reply")]
    {
        let project = project();
        play(&project, &[("refactorer", &(broken.clone() + &ending))])
            .ends("success")
            .sums_up(&["Refactor: rolled back", why]);
        assert_eq!(project.read("discount.py"), CODE);
    }
}

#[test]
fn a_step_of_the_full_profile_has_the_last_word() {
    require!("pytest");
    let project = project();
    let step = "[[tier.shop.step]]\nname = 'slow'\nkind = 'check'\nprofile = 'full'\nrun = '! grep -s 9 discount.py'";
    project.write("truegreen.toml", &format!("[tier.shop]\ntoolchain = 'pytest'\n{step}\n"));
    play(&project, &[])
        .ends("failed")
        .sums_up(&["the full check does not pass", "step slow fails"]);
}

#[test]
fn the_test_writer_mends_what_the_proof_and_the_reviewer_found() {
    require!("pytest");
    let project = project();
    let stronger =
        format!("{TESTS}    assert discounted(99) == 99\n    assert discounted(100) == 90\n");
    let objection = json!({"problems": [{"problem": "nothing checks a total of exactly 100"}]});
    let turns = [
        ("test-writer", &*writer("", TESTS)),
        ("test-writer", &writer(STUB, TESTS)),
        ("test-writer", &writer(STUB, &stronger)),
        ("test-reviewer", &saying(objection)),
        ("test-reviewer", &saying(json!({"problems": []}))),
    ];
    play(&project, &turns).ends("success").sums_up(&["Mutation survivors: none"]);
    assert!(prompt(&project, "test-writer", 2).contains("cannot import name 'discounted'"));
    assert!(prompt(&project, "test-writer", 3).contains("exactly 100"));
}

#[test]
fn an_implementer_that_asks_for_a_person_gets_one() {
    require!("pytest");
    let project = project();
    let half = "def discounted(total):\n    return total\n";
    let plea = writing(&[("discount.py", half)]) + &saying(json!({"needs_person": "225 is wrong"}));
    play(&project, &[("implementer", &plea)])
        .ends("needs_person")
        .sums_up(&["225 is wrong", "test_large fails"]);
    assert_eq!(project.read("discount.py"), half);
}

#[test]
fn the_spec_is_chosen_from_a_list_and_its_absence_is_an_error() {
    require!("pytest");
    let project = project();
    project.write("specs/2026-05-15_002_other.md", "Something else.\n");
    let story = story(&[("analyst", "exit 1")]).answers(SPEC_PATH);
    assert_eq!(story.play(&project, Driver::Caller, &["tdd"]).at("/details/spec"), SPEC_PATH);

    project.json("flow tdd specs/lost.md").fails_as("spec", 2);
    project.sh("rm -r specs");
    project.json("flow tdd").fails_as("usage", 2);
    project.write("truegreen.toml", "[tier");
    project.json("flow tdd add a discount").fails_as("config", 2);
}
