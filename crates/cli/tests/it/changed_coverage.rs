//! Changed-line coverage.

use crate::coverage::with_llvm_cov;
use crate::harness::Project;
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS, RUST_FILES, SHELL_FILES};

const FLOOR: &str = "| Metric | Threshold | Direction |\n|---|---|---|\n\
    | Changed-line coverage | < 100% | Floor |\n";
const DISCOUNT: &str = "\n\ndef discount(amount):\n    if amount > 100:\n        \
    return 10\n    return 0\n";

/// A project with a floor of 100%, whose tests pass and then run `reporting`.
fn reported_by(reporting: &str) -> Project {
    let config = format!(
        "[[tier.shop.step]]\nname = 'test'\nkind = 'test'\nreports = ['lcov.info']\n\
         run = '''sh run.sh; {reporting}'''\n"
    );
    let own = [
        ("truegreen.toml", config.as_str()),
        ("testing-protocol.md", FLOOR),
        (".gitignore", "lcov.info\n"),
        (".coveragerc", "[run]\nomit = legacy.py\n"),
        ("shop.py", PYTHON_SOURCE),
    ];
    Project::new(&[&SHELL_FILES[..], &own].concat())
}

/// In a project this small, any line moves the whole figure past its default limit.
fn small_project(files: &[(&str, &str)]) -> Project {
    Project::new(&[files, &[("truegreen.toml", "[rules]\ncoverage = 'off'\n")]].concat())
}

/// A command that reports the first two lines of `path` as covered.
fn covering(path: &str) -> String {
    format!("printf 'SF:{path}\\nDA:1,1\\nDA:2,1\\nend_of_record\\n' > lcov.info")
}

#[test]
fn a_report_whose_paths_match_no_file_is_no_evidence() {
    let project = reported_by(&covering("/elsewhere/other.py"));
    project.append("shop.py", DISCOUNT);
    project.check().is("STOP", &["no_evidence"]).says("no path in the coverage report");
}

#[test]
fn a_stale_report_is_no_evidence() {
    let project = reported_by("true");
    project.sh(&format!("{}; touch -t 202001010000 lcov.info", covering("shop.py")));
    project.append("shop.py", DISCOUNT);
    let ran = project.check().is("STOP", &["no_evidence"]).says("lcov.info");
    assert_eq!(ran.json["tiers"][0]["metrics"].get("changed_coverage"), None);
}

#[test]
fn an_untracked_module_that_the_report_lacks_is_uncovered_unless_it_was_always_left_out() {
    let project = reported_by(&covering("shop.py"));
    project.edit("shop.py", "19", "20");
    for path in ["legacy.py", "scripts/release.py", "docs/conf.py", "tests/helpers.py"] {
        project.write(path, DISCOUNT);
    }
    project.write("empty.py", "'''Only words.'''\n# And a comment.\n");
    project.check().is("PROCEED", &[]).says("left out by the project's coverage settings");

    project.write("offers.py", DISCOUNT);
    let ran = project.check().is("REVIEW", &["changed_coverage"]);
    assert_eq!(ran.at("/violations/0/evidence"), "not run: offers.py:3-6");
    project.edit(".coveragerc", "legacy.py", "legacy.py, offers.py");
    assert!(project.check().each("/violations", "rule").contains(&"changed_coverage"));
}

#[test]
fn pytests_own_run_shows_the_lines_that_it_missed() {
    require!("pytest", "coverage");
    let project = small_project(&[("shop.py", PYTHON_SOURCE), ("test_shop.py", PYTHON_TESTS)]);
    project.append("shop.py", DISCOUNT);
    project.edit("test_shop.py", "import fee", "import discount, fee");
    project.append("test_shop.py", "\n\ndef test_discount():\n    assert discount(5) == 0\n");
    let ran = project.check().is("PROCEED", &[]).says("not run: shop.py:11");
    assert_eq!(ran.json["tiers"][0]["metrics"]["changed_coverage"], 75.0);
}

#[test]
fn an_assertion_that_production_code_no_longer_lets_run_is_a_weaker_check() {
    require!("pytest", "coverage");
    let tests = "from shop import rates\n\n\ndef test_rates():\n    for rate in rates():\n        \
        assert rate < 100\n";
    let source = "def rates():\n    return [7, 19]\n";
    let project =
        small_project(&[("shop.py", source), ("tests/test_shop.py", tests), ("conftest.py", "")]);
    project.edit("shop.py", "[7, 19]", "[]");
    project.edit("tests/test_shop.py", "from shop", "# Rates are percentages.\nfrom shop");
    let ran = project.check().is("REVIEW", &["check_weakened"]);
    assert_eq!(ran.at("/violations/0/evidence"), "7: assert rate < 100");
    assert_eq!(ran.json["tiers"][0]["metrics"]["lines"]["total"], 2);

    // The audit sees an early return, and a failure explains what did not run after it.
    project.write("shop.py", source);
    project.edit("tests/test_shop.py", "    for rate", "    return\n    for rate");
    project.check().is("REVIEW", &["check_weakened"]);
    project.write("tests/test_shop.py", tests);
    project.edit("shop.py", "[7, 19]", "None");
    project.check().is("STOP", &["test_broke"]);
}

/// Empties the list of rates in `source`, and expects the assertion to be missed.
#[track_caller]
fn notices_the_idle_assertion(project: &Project, source: &str, assertion: &str) {
    project.edit(source, "7, 19", "");
    let ran = project.check().is("REVIEW", &["check_weakened"]);
    assert!(ran.at("/violations/0/evidence").ends_with(assertion), "{}", ran.stdout);
    let measured = ran.json["tiers"][0]["metrics"]["lines"]["total"].as_u64();
    assert!(matches!(measured, Some(1..=3)), "the tests are in the figure: {}", ran.stdout);
}

#[test]
fn unittest_shows_an_idle_assertion() {
    require!("coverage");
    let assertion = "self.assertLess(rate, 100)";
    let tests = format!(
        "import shop, unittest\nclass Rates(unittest.TestCase):\n def test_rates(self):\n  \
         for rate in shop.RATES:\n   {assertion}\n"
    );
    let files =
        [("pyproject.toml", ""), ("shop.py", "RATES = [7, 19]\n"), ("test_shop.py", &tests)];
    notices_the_idle_assertion(&small_project(&files), "shop.py", assertion);
}

#[test]
fn each_javascript_runner_shows_an_idle_assertion() {
    require!("vitest", "jest", "mocha", "c8", "nyc");
    for script in ["vitest --globals", "jest", "mocha", "c8 mocha", "nyc mocha", "node --test"] {
        let runner =
            if script == "node --test" { "const { it } = require('node:test');" } else { "" };
        let assertion = "assert.ok(rate < 100)";
        let tests = format!(
            "const assert = require('node:assert'); {runner}\nit('has rates', () => {{\n  \
             for (const rate of require('../shop.js').rates) {{\n    {assertion}\n  }}\n}});\n"
        );
        let manifest = serde_json::json!({"scripts": {"test": script}}).to_string();
        let project = small_project(&[
            ("package.json", &manifest),
            (".gitignore", "node_modules\n"),
            ("shop.js", "exports.rates = [7, 19];\n"),
            ("test/shop.test.js", &tests),
        ]);
        notices_the_idle_assertion(&project.with_node_modules(), "shop.js", assertion);
    }
}

#[test]
fn cargo_shows_an_idle_assertion_in_a_test_file() {
    let assertion = "assert!(rate < 100)";
    let tests = format!(
        "#[test]\nfn rates() {{\n    for rate in shop::rates() {{\n        {assertion};\n    }}\n}}\n"
    );
    let own =
        [("src/lib.rs", "pub fn rates() -> Vec<u8> { vec![7, 19] }\n"), ("tests/shop.rs", &tests)];
    if let Some(project) = with_llvm_cov(small_project(&[&RUST_FILES[..2], &own].concat())) {
        notices_the_idle_assertion(&project, "src/lib.rs", assertion);
    }
}

#[test]
fn go_shows_an_idle_assertion() {
    require!("go");
    let tests = "package shop_test\n\nimport (\n\t\"example.com/shop\"\n\t\"testing\"\n)\n\n\
        func TestRates(t *testing.T) {\n\tfor _, rate := range shop.Rates() {\n\
        \t\tif rate > 99 {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}";
    let project = small_project(&[
        ("go.mod", "module example.com/shop\n\ngo 1.22\n"),
        ("shop.go", "package shop\n\nfunc Rates() []int { return []int{7, 19} }\n"),
        ("shop_test.go", tests),
        ("unbuilt_test.go", "//go:build ignore\n\npackage main\n\nfunc main() { other() }\n"),
    ]);
    notices_the_idle_assertion(&project, "shop.go", "if rate > 99");
}
