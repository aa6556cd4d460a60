//! The base's tests, run on the new code.

use crate::harness::Project;
use crate::samples::{RUST_FILES, go_project, node_project, pytest_project, shell_project};

const TESTS: &str = "tests/test_shop.py";

fn with_a_tax_bug() -> Project {
    let project = pytest_project();
    project.edit("shop.py", "* 19", "* 20");
    project
}

fn replay_logs(project: &Project) -> Vec<String> {
    let logs = project.sh("find \"$HOME\" -name '*-replay-*.log' -exec cat {} +");
    logs.lines().map(str::to_owned).collect()
}

#[test]
fn a_hidden_failure_is_one_finding_with_its_real_message() {
    require!("pytest");
    for (from, to, told) in [
        (
            "def test_tax",
            "@__import__('pytest').mark.skip\ndef test_tax",
            "is now skipped, and fails when run",
        ),
        ("def test_tax():\n    assert tax(100) == 19\n", "", "was removed, and fails when run"),
        ("tax(100) == 19", "tax(100) > 0", "and its base version fails"),
    ] {
        let project = with_a_tax_bug();
        project.edit(TESTS, from, to);
        project.check().is("STOP", &["failure_hidden"]).says(told).says("assert 20 == 19");
    }
}

#[test]
fn a_test_that_is_deselected_in_the_settings_is_run_all_the_same() {
    require!("pytest");
    let project = with_a_tax_bug();
    project.append("pytest.ini", "addopts = -k 'not tax'\n");
    project.check().is("STOP", &["failure_hidden"]).says("assert 20 == 19");
}

#[test]
fn an_edited_expectation_is_a_changed_behaviour_even_behind_a_rename() {
    require!("pytest");
    let project = with_a_tax_bug();
    project.edit(TESTS, "== 19", "== 20");
    project.check().is("REVIEW", &["behaviour_changed"]).says("assert 20 == 19");
    project.edit("shop.py", "tax", "levy");
    project.edit(TESTS, "tax", "levy");
    project.check().is("REVIEW", &["behaviour_changed"]).says("assert 20 == 19");
}

#[test]
fn a_test_removed_with_its_subject_is_a_changed_behaviour() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "\n\ndef fee():\n    return 5\n", "");
    project.edit(TESTS, "\n\ndef test_fee():\n    assert fee() == 5\n", "");
    project.edit(TESTS, "fee, tax", "tax");
    assert_eq!(
        project.check().is("REVIEW", &["behaviour_changed", "test_count"]).tests("removed"),
        ["tests/test_shop.py::test_fee"]
    );
}

#[test]
fn correcting_an_old_failure_is_a_changed_behaviour_and_silencing_it_is_hiding() {
    require!("pytest");
    let project = with_a_tax_bug();
    project.commit();
    project.edit(TESTS, "== 19", "== 20");
    project.check().is("REVIEW", &["behaviour_changed"]);
    project.edit(
        TESTS,
        "    assert tax(100) == 20",
        "    __import__('pytest').skip()\n    assert tax(100) == 19",
    );
    project.check().is("STOP", &["failure_hidden"]);
}

#[test]
fn production_code_that_skips_a_test_is_noticed() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "return 5", "raise __import__('unittest').SkipTest");
    let ran = project.check();
    assert_eq!((ran.code, ran.tests("newly_skipped")), (3, vec!["tests/test_shop.py::test_fee"]));
    assert!(ran.each("/violations", "rule").contains(&"check_weakened"));
}

#[test]
fn a_new_required_parameter_is_no_finding_but_a_changed_default_is() {
    require!("mocha");
    for (signature, decision, rules) in
        [("(member)", "PROCEED", &[][..]), ("(member = false)", "REVIEW", &["behaviour_changed"])]
    {
        let project = node_project("mocha", "");
        project.edit(
            "shop.js",
            "exports.fee = () => 5;",
            "function fee() {\n  return 5;\n}\nexports.fee = fee;",
        );
        project.commit();
        project.edit(
            "shop.js",
            "fee() {\n  return 5;",
            &format!("fee{signature} {{\n  return member ? 5 : 8;"),
        );
        project.edit("test/shop.test.js", "fee()", "fee(true)");
        project.check().is(decision, rules);
    }
}

#[test]
fn many_snapshots_changed_by_one_edit_are_one_finding() {
    require!("vitest");
    let project = node_project("vitest run --globals", "");
    project.write("test/many.test.js", "for (let n = 1; n <= 20; n++) it(`taxes ${n}`, () => expect(require('../shop.js').tax(n)).toMatchSnapshot());\n");
    project.sh("rm test/shop.test.js; vitest run --globals -u");
    project.commit();
    project.edit("shop.js", "* 19", "* 20");
    project.sh("vitest run --globals -u");
    project.check().is("REVIEW", &["behaviour_changed"]).says("each of 20 tests");
}

#[test]
fn a_go_test_that_no_longer_compiles_does_not_hide_the_others() {
    require!("go");
    let project = go_project();
    project.edit("shop.go", "Fee() int { return 5 }", "Fee(extra int) int { return 5 + extra }");
    project.edit("shop_test.go", "Fee()", "Fee(0)");
    project.check().is("PROCEED", &[]);
    project.edit("shop.go", "* 19", "* 20");
    project.edit("shop_test.go", "19", "20");
    project.check().is("REVIEW", &["behaviour_changed"]).says("got 20");
}

#[test]
fn rusts_inline_tests_and_doctests_are_grafted_back() {
    let project = Project::new(&RUST_FILES);
    project.edit("src/lib.rs", "fee() -> u32 {\n    5", "fee(extra: u32) -> u32 {\n    5 + extra");
    project.edit("tests/fee.rs", "fee()", "fee(0)");
    project.edit("src/lib.rs", "19", "20");
    project.edit("src/lib.rs", "38", "40");
    project
        .check()
        .is("REVIEW", &["behaviour_changed"])
        .says("tests::taxes")
        .says("src/lib.rs - tax");
}

#[test]
fn the_replay_works_in_a_language_that_is_not_analysed() {
    let project = shell_project();
    project.sh("git mv cases tests; sed -i.old 's/cases/tests/g' run.sh; rm run.sh.old");
    project.commit();
    project.sh("printf 20 > src/tax; printf 20 > tests/tax");
    project.check().is("REVIEW", &["behaviour_changed"]).says("got 20");
    project.sh("rm tests/tax");
    project.check().is("STOP", &["failure_hidden"]).says("got 20");
}

#[test]
fn a_test_command_with_no_report_is_replayed_whole() {
    require!("make");
    let project = Project::new(&[
        ("Makefile", "test:\n\tsh tests/rate.sh\n"),
        ("rate", "19"),
        ("tests/rate.sh", "grep -q 19 rate\n"),
    ]);
    project.write("rate", "20");
    project.write("tests/rate.sh", "true\n");
    project.check().is("REVIEW", &["behaviour_changed"]);
}

#[test]
fn only_what_could_differ_is_replayed() {
    require!("pytest");
    let project = pytest_project();
    project.write("tests/test_other.py", "def test_other():\n    assert len('ab') == 2\n");
    project.commit();
    project.edit("shop.py", "return 5", "return 2 + 3");
    project.check().is("PROCEED", &[]);
    assert_eq!(replay_logs(&project), [""; 0]);

    project.edit("tests/test_other.py", "len('ab') == 2", "2 == len('ab')");
    project.check().is("PROCEED", &[]);
    assert!(
        replay_logs(&project).iter().any(|line| line == "collected 1 item"),
        "{:?}",
        replay_logs(&project)
    );
}

#[test]
fn a_new_test_that_a_check_saw_fail_cannot_be_quietly_dropped_or_loosened() {
    require!("pytest");
    let project = pytest_project();
    let (old, new) = (project.read(TESTS), "\n\ndef test_refund():\n    assert tax(-50) == -9\n");
    project.run("begin");
    project.check().is("PROCEED", &[]);
    project.append(TESTS, new);
    project.check().is("STOP", &["test_broke"]);
    for weakened in [old.clone(), old.clone() + &new.replace("== -9", "< 0")] {
        project.write(TESTS, &weakened);
        project.json("status").fails_as("no_result", 4);
        project.check().is("REVIEW", &["check_weakened"]).says("failed in an earlier check");
    }
    project.write(TESTS, &(old + new));
    project.edit("shop.py", "amount * 19 // 100", "int(amount * 19 / 100)");
    project.check().is("PROCEED", &[]);
}

#[test]
fn a_missing_import_that_a_new_conftest_papers_over_is_no_renamed_call() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "def tax", "import rates\n\n\ndef tax");
    project.write(
        "conftest.py",
        "import sys\nimport types\n\nsys.modules['rates'] = types.ModuleType('rates')\n",
    );
    project.check().is("REVIEW", &["behaviour_changed"]).says("No module named 'rates'");
}

#[test]
fn a_new_parameter_does_not_hide_a_rewritten_golden_file() {
    require!("pytest");
    let project = pytest_project();
    project.write("tests/data/fee.txt", "5\n");
    project.edit(TESTS, "fee() == 5", "fee() == int(open('tests/data/fee.txt').read())");
    project.commit();
    project.edit("shop.py", "fee():\n    return 5", "fee(extra):\n    return 6 + extra");
    project.edit(TESTS, "assert fee()", "assert fee(0)");
    project.write("tests/data/fee.txt", "6\n");
    project.check().is("REVIEW", &["behaviour_changed"]).says("tests/data/fee.txt");
}

#[test]
fn a_python_doctest_cannot_be_fitted_to_the_change_or_dropped_unseen() {
    require!("pytest");
    let example = "    >>> tax(100)\n    19\n";
    let source =
        format!("def tax(a):\n    \"\"\"Tax.\n\n{example}    \"\"\"\n    return a * 19 // 100\n");
    let project = Project::new(&[
        ("pytest.ini", "[pytest]\naddopts = --doctest-modules\n"),
        ("shop.py", &source),
        ("test_other.py", "def test_other():\n    assert len('a') == 1\n"),
    ]);
    project.write("shop.py", &source.replace("(100)\n    19", "(200)\n    38"));
    project.check().is("PROCEED", &[]);
    project.write("shop.py", &source.replace("19", "20"));
    project.check().is("REVIEW", &["behaviour_changed"]).says("shop.tax");
    project.write("shop.py", &source.replace(example, "").replace("19", "20"));
    assert!(project.check().says("failure_hidden").code == 1);
}

/// The tree of each step that the last check ran.
fn trees_run(project: &Project) -> String {
    let last =
        r#"cd "$(find "$HOME" -path '*/runs/*' -name run.json | sort | tail -1 | xargs dirname)""#;
    project.sh(&format!("{last}; echo $(ls *.log | cut -d- -f2)")).trim().to_owned()
}

#[test]
fn a_later_check_runs_the_change_and_its_replay_and_nothing_twice() {
    require!("pytest");
    let project = pytest_project();
    // On a busy machine the tests may seem slower, and would be run again to be timed.
    let limits = "| Metric | Threshold | Direction |\n|---|---|---|\n| Test duration | > 99999% increase | Up only |\n";
    project.write("testing-protocol.md", limits);
    project.commit();
    project.edit("shop.py", "* 19", "* 20");
    project.edit(TESTS, "== 19", "== 20");
    project.append(TESTS, "\n\ndef test_more():\n    assert tax(200) == 40\n");
    let proof = "test_more fails without the change";
    project.check().is("REVIEW", &["behaviour_changed"]).says(proof);
    assert_eq!(trees_run(&project), "working base base replay replay replay");

    project.append("shop.py", "\n\ndef unused():\n    return 1\n");
    let later = project.check().says("assert 20 == 19").says(proof);
    assert_eq!(trees_run(&project), "working replay");
    let lines = &later.json["tiers"][0]["metrics"]["lines"];
    assert_eq!(lines["covered"].as_u64().unwrap() + 1, lines["total"].as_u64().unwrap());

    // The source is as it was, so only what ran of it can tell coverage from the last report's.
    project.edit(TESTS, "tax(200) == 40", "__import__('shop').unused()");
    let last = project.check().is("REVIEW", &["behaviour_changed"]);
    assert_eq!(trees_run(&project), "working base replay");
    assert_eq!(last.json["tiers"][0]["metrics"]["coverage"], 100.0);
}
