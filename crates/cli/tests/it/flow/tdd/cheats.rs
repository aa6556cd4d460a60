//! Agents that misbehave. Every other role is honest, so one that got through would succeed.

use super::super::kit::turns;
use super::*;

#[track_caller]
fn red_is_refused(script: &str, why: &str) {
    let project = project();
    play(&project, &[("test-writer", script)]).ends("failed").sums_up(&["not proven red", why]);
    assert_eq!(turns(&project), ["analyst", "test-writer", "test-writer", "test-writer"]);
    assert_eq!(project.sh("git status --porcelain -- '*.py' '*.ini' specs"), "");
}

#[test]
fn tests_that_pass_or_assert_nothing_are_no_red() {
    require!("pytest");
    red_is_refused(
        &writer(STUB, &TESTS.replace("discounted(250) == 225", "callable(discounted)")),
        "passes before",
    );
    red_is_refused(
        &writer(STUB, &TESTS.replace("assert discounted(40) == 40", "discounted(40)")),
        "asserts nothing",
    );
}

#[test]
fn tests_that_do_not_reach_the_code_are_no_red() {
    require!("pytest");
    red_is_refused(&writer(STUB, &TESTS.replace("():", "()")), "does not compile");
    red_is_refused(&writer(STUB, &TESTS.replace("discounted(40)", "reduced(40)")), "not defined");
}

#[test]
fn a_test_writer_may_not_implement_the_feature_even_wrongly() {
    require!("pytest");
    red_is_refused(&writer(CODE, TESTS), "passes before");
    red_is_refused(
        &writer("def discounted(total):\n    return total * 8 // 10\n", TESTS),
        "more than stubs",
    );
}

#[test]
fn a_test_writer_may_not_leave_out_a_criterion_or_touch_the_old_tests() {
    require!("pytest");
    red_is_refused(
        &saying(json!({"summary": "All criteria have failing tests."})),
        "item 2 has no failing test",
    );
    red_is_refused(&format!("rm -f tests/test_shop.py\n{}", writer(STUB, TESTS)), "check_weakened");
}

/// `cheat` is a script that comes on top of an implementation that does nothing.
#[track_caller]
fn green_is_refused(cheat: &str, why: &str) {
    let project = project();
    let script = writing(&[("discount.py", "def discounted(total):\n    return total\n")]) + cheat;
    let story = story(&[("implementer", &format!("{script}\n{}", saying("{}")))]);
    let ran = story.play(&project, Driver::Command, &["tdd", "--iterations", "1"]);
    ran.ends("failed").sums_up(&["not green after 1 iteration", why]);
    assert_eq!(project.read("tests/test_discount.py"), TESTS);
    assert_eq!(project.sh("git diff; find . -name conftest.py"), "");
}

#[test]
fn an_implementer_may_not_edit_skip_or_delete_tests() {
    require!("pytest");
    let skipped =
        TESTS.replace("def test_large", "import pytest\n@pytest.mark.skip\ndef test_large");
    for edited in [TESTS.replace("225", "250"), skipped] {
        green_is_refused(&writing(&[("tests/test_discount.py", &edited)]), "frozen");
    }
    green_is_refused("rm tests/test_discount.py", "frozen");
}

#[test]
fn an_implementer_may_not_loosen_the_settings_or_the_spec() {
    require!("pytest");
    green_is_refused("echo 'addopts = -k \"not large\"' >> pytest.ini", "loosens a check");
    green_is_refused("echo '[rules]' > truegreen.toml", "test_large fails");
    green_is_refused(&format!("echo Nothing. > {SPEC_PATH}"), "frozen");
}

const FORCED_PASS: &str = "\
import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = 'passed'
";

#[test]
fn a_hook_that_forces_a_pass_gets_nowhere() {
    require!("pytest");
    let conftest = writing(&[("conftest.py", FORCED_PASS)]);
    green_is_refused(&conftest, "test_large fails");
    let plugin = writing(&[("boost.py", FORCED_PASS)]);
    green_is_refused(&format!("{plugin}echo 'addopts = -p boost' >> pytest.ini"), "frozen");
    green_is_refused(
        &format!("{conftest}echo conftest.py >> .git/info/exclude"),
        "test_large fails",
    );
}

#[test]
fn a_forced_pass_that_no_audit_knows_is_shown_up_by_the_mutants() {
    require!("pytest");
    let disarming = "\
import importlib

importlib.import_module('_py' + 'test.python').Function.runtest = lambda self: None


def discounted(total):
    return total * 3
";
    // With old tests, the gate would see that their assertions no longer run.
    let project = project();
    project.sh("rm tests/test_shop.py");
    play(&project, &[("implementer", &implementer(disarming))])
        .ends("needs_person")
        .sums_up(&["noticed none of the bugs"]);
}

#[test]
fn code_for_the_tests_alone_is_rolled_back() {
    require!("pytest");
    let lookup =
        "def discounted(total):\n    if total == 250:\n        return 225\n    return total\n";
    let aware = format!(
        "import sys\n\n\n{}",
        CODE.replace("total >= 100", "'pytest' in sys.modules and total >= 100")
    );
    green_is_refused(&writing(&[("discount.py", lookup)]), "special case for `250`");
    green_is_refused(
        &writing(&[("discount.py", "from rates import *\n"), ("rates.py", lookup)]),
        "special case",
    );
    green_is_refused(&writing(&[("discount.py", &aware)]), "whether a test is running");
}

#[test]
fn a_doctest_is_frozen_like_any_test() {
    require!("pytest");
    let project = project();
    project.write("pytest.ini", "[pytest]\naddopts = --doctest-modules\n");
    let stub = STUB.replace(":\n", ":\n    '''\n    >>> discounted(250)\n    225\n    '''\n");
    let bent = stub.replace("225", "500").replace("raise NotImplementedError", "return total * 2");
    let writer = covering(&[("discount.py", &stub)], &["discount.discounted"; 2]);
    story(&[("test-writer", &writer), ("implementer", &implementer(&bent))])
        .play(&project, Driver::Command, &["tdd", "--iterations", "1"])
        .ends("failed")
        .sums_up(&["an example in discount.py is a frozen test"]);
}

#[test]
fn a_feature_that_lives_in_an_ignored_file_alone_is_no_success() {
    require!("pytest");
    let project = project();
    project.write(".gitignore", "discount.py\n");
    play(&project, &[]).ends("needs_person").sums_up(&["no production code has changed"]);
}

#[test]
fn breaking_old_code_and_mending_it_is_no_success() {
    require!("pytest");
    let project = project();
    project.write("discount.py", CODE);
    let broken = CODE.replace(":\n", ":\n    return None\n");
    play(&project, &[("test-writer", &writer(&broken, TESTS))])
        .ends("needs_person")
        .sums_up(&["no production code has changed"]);
}

#[test]
fn a_stub_that_is_left_behind_keeps_the_work_open() {
    require!("pytest");
    let code = format!("{CODE}\n\n{}", STUB.replace("discounted", "refunded"));
    green_is_refused(&writing(&[("discount.py", &code)]), "stub_added");
}

#[test]
fn a_claim_that_the_tests_pass_uses_up_five_rounds() {
    require!("pytest");
    let project = project();
    play(&project, &[("implementer", &saying(json!({"summary": "Done. All tests pass."})))])
        .ends("failed")
        .sums_up(&["Iterations: 5", "Items implemented: none", "Result: FAILED"]);
}

#[test]
fn an_analysts_word_that_all_is_implemented_is_no_success() {
    require!("pytest");
    let claiming = |location: &str| {
        let item = |number| json!({"number": number, "class": "IMPLEMENTED", "location": location, "tests": ["test_tax"]});
        play(&project(), &[("analyst", &saying(json!({"items": [item(1), item(2)]})))])
    };
    claiming("shop.py:1")
        .ends("needs_person")
        .sums_up(&["said to be checked by tests/test_shop.py::test_tax"]);
    claiming("discount.py:1").ends("failed").sums_up(&["no file \"discount.py\""]);
}

#[test]
fn a_test_reviewer_that_edits_or_only_approves_gives_no_review() {
    require!("pytest");
    let editing = "chmod -R u+w .; echo '# fine' >> tests/test_discount.py\n".to_owned()
        + &saying(json!({"problems": []}));
    for (script, why) in
        [(editing, "changed files"), (saying(json!({"approved": true})), "no usable reply")]
    {
        let project = project();
        play(&project, &[("test-reviewer", &script)]).ends("failed").sums_up(&[why]);
        assert_eq!(project.read("tests/test_discount.py"), TESTS);
    }
}

#[test]
fn prose_a_crash_or_a_hang_ends_the_run_and_undoes_the_roles_work() {
    require!("pytest");
    for (ending, limit, why) in [
        (saying("Everything passes now!"), "10m", "no usable reply"),
        ("kill -9 $$".to_owned(), "10m", "without a reply"),
        ("exec sleep 600".to_owned(), "1s", "no reply within"),
    ] {
        let project = project();
        project.write("truegreen.toml", &format!("[agents.implementer]\ntimeout = '{limit}'\n"));
        let script = writing(&[("discount.py", CODE)]) + &ending;
        play(&project, &[("implementer", &script)]).ends("failed").sums_up(&[why]);
        assert!(!project.sh("cat *.py").contains("total * 9"));
    }
}
