//! Coverage from each runner, and the reports of configured steps.

use serde_json::{Value, json};

use crate::harness::{Project, Ran, tools};
use crate::samples::{RUST_FILES, go_project, one_step};

/// Seven statements, of which the test reaches three. `unused.py` is imported by nothing.
const PYTHON_FILES: [(&str, &str); 4] = [
    ("src/shop/__init__.py", ""),
    ("src/shop/tax.py", "def tax(net):\n    if net < 0:\n        return 0\n    return net // 5\n"),
    ("src/shop/unused.py", "def f():\n    a = 1\n    return a\n"),
    (
        "tests/test_tax.py",
        "import unittest\nfrom shop.tax import tax\n\nclass Tax(unittest.TestCase):\n    def test_tax(self):\n        self.assertEqual(tax(10), 2)\n",
    ),
];

fn python_project(settings: &str) -> Project {
    Project::new(&[&PYTHON_FILES[..], &[("pyproject.toml", settings)]].concat())
}

/// The covered and the total, of lines or of branches.
#[track_caller]
fn tally(ran: &Ran, what: &str) -> Value {
    let tally = &ran.json["tiers"][0]["metrics"][what];
    assert!(tally.is_object(), "{}", ran.stdout);
    json!([tally["covered"], tally["total"]])
}

#[track_caller]
fn assert_no_coverage(ran: &Ran) {
    assert_eq!(ran.json["tiers"][0]["metrics"]["coverage"], Value::Null, "{}", ran.stdout);
}

#[test]
fn python_counts_files_that_no_test_imports_and_enforces_no_threshold() {
    require!("pytest");
    let strict = "[tool.coverage.report]\nfail_under = 100\n";
    for runner in [
        "",
        "[tool.pytest.ini_options]\nfilterwarnings = ['error']\n",
        "[tool.pytest.ini_options]\naddopts = '-n 2'\n",
    ] {
        let ran = python_project(&format!("{strict}{runner}")).check().is("PROCEED", &[]);
        assert_eq!(
            [tally(&ran, "lines"), tally(&ran, "branches")],
            [json!([3, 7]), json!([1, 2])],
            "{runner}"
        );
    }
}

#[test]
fn a_python_projects_own_settings_reports_and_threshold_hold() {
    require!("pytest");
    let omitting =
        python_project("[tool.pytest.ini_options]\n[tool.coverage.run]\nomit = ['*/unused.py']\n");
    assert_eq!(tally(&omitting.check(), "lines"), json!([3, 4]));

    let own = "addopts = '--cov=shop --cov-report=json:../own.json --cov-fail-under=40'";
    let project = python_project(&format!("[tool.pytest.ini_options]\n{own}\n"));
    assert_eq!(tally(&project.check().is("PROCEED", &[]), "lines"), json!([3, 7]));
    assert!(project.outside("own.json").exists());
    project.append("src/shop/unused.py", "B = 2\n");
    assert!(project.check().each("/violations", "rule").contains(&"step_failed"));
}

#[test]
fn a_test_that_fails_only_when_traced_has_passed() {
    require!("pytest");
    let project = python_project("[tool.pytest.ini_options]\n");
    project.write(
        "tests/test_plain.py",
        "import sys\n\ndef test_plain():\n    assert 'coverage' not in sys.modules\n",
    );
    project.commit();
    assert_eq!(project.check().is("PROCEED", &[]).at("/summary"), "2 tests passed");
}

#[test]
fn a_coverage_tool_that_fails_leaves_the_verdict_alone() {
    require!("pytest", "vitest");
    let python =
        python_project("[tool.pytest.ini_options]\n[tool.coverage.run]\nplugins = ['absent']\n");
    assert_no_coverage(&python.check().is("PROCEED", &[]));

    let node = node_project("vitest --globals", "");
    node.write("vitest.config.mjs", "export default { test: { coverage: { provider: 'custom', customProviderModule: 'absent' } } };");
    node.commit();
    assert_no_coverage(&node.check().is("PROCEED", &[]));
}

/// `more` are further keys of the manifest, each after a comma.
fn node_project(script: &str, more: &str) -> Project {
    let header =
        if script.contains("--test") { "const { it } = require('node:test');" } else { "" };
    let test = format!(
        "{header}\nit('taxes', async () => {{ require('node:assert').equal((await import('../src/tax.js')).tax(10), 2); }});\n"
    );
    let test =
        if script.contains("vitest") { test } else { test.replace("await import", "require") };
    Project::new(&[
        (".gitignore", "node_modules\n"),
        ("package.json", &format!(r#"{{"scripts": {{"test": "{script}"}}{more}}}"#)),
        ("src/tax.js", "exports.tax = (net) => {\n  if (net < 0) {\n    return 0;\n  }\n  return net / 5;\n};\n"),
        ("src/unused.js", "exports.f = () => 1;\n"),
        ("test/tax.test.js", &test),
    ])
    .with_node_modules()
}

#[test]
fn vitest_enforces_a_threshold_only_where_the_project_turns_coverage_on() {
    require!("vitest");
    let project = node_project("vitest --globals", "");
    let settings = "export default { test: { coverage: { thresholds: { lines: 99 } } } };";
    project.write("vitest.config.mjs", settings);
    project.commit();
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!(
        (tally(&ran, "lines"), ran.stdout.contains("coverage tool")),
        (json!([4, 7]), false)
    );

    project.edit("vitest.config.mjs", "thresholds", "enabled: true, thresholds");
    project.commit();
    assert_eq!(tally(&project.check().is("REVIEW", &["still_failing"]), "lines"), json!([4, 7]));
}

#[test]
fn jest_enforces_a_threshold_only_where_the_project_turns_coverage_on() {
    require!("jest");
    let project =
        node_project("jest", r#", "jest": {"coverageThreshold": {"global": {"lines": 99}}}"#);
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!([tally(&ran, "lines"), tally(&ran, "branches")], [json!([3, 5]), json!([1, 2])]);

    project.edit("package.json", r#""test": "jest"#, r#""test": "jest --coverage"#);
    project.commit();
    assert_eq!(tally(&project.check().is("REVIEW", &["still_failing"]), "lines"), json!([3, 4]));
}

#[test]
fn node_and_mocha_are_measured_with_or_without_a_wrapper_in_the_script() {
    require!("mocha", "c8", "nyc");
    for (script, lines) in [
        ("node --test", [4, 6]),
        ("mocha", [4, 7]),
        ("c8 -r text mocha", [4, 6]),
        ("nyc --all --reporter text mocha", [3, 5]),
    ] {
        let ran = node_project(script, "").check().is("PROCEED", &[]);
        assert_eq!(tally(&ran, "lines"), json!(lines), "{script}");
    }
}

#[test]
fn go_counts_a_package_by_the_tests_of_others_and_one_that_has_none() {
    require!("go");
    let project = go_project();
    let before = tally(&project.check().is("PROCEED", &[]), "lines");
    project.write("idle/idle.go", "package idle\n\nfunc Idle() int { return 1 }\n");
    project.commit();
    let after = tally(&project.check().is("PROCEED", &[]), "lines");
    assert_eq!(after, json!([before[0], before[1].as_u64().unwrap() + 1]));
}

/// `None` where the tool is not installed.
pub(crate) fn with_llvm_cov(project: Project) -> Option<Project> {
    let folder = tools().join("cargo-llvm-cov/bin");
    (folder.exists() || crate::harness::skip("cargo-llvm-cov is not installed")).then_some(())?;
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let project = project.with_env("PATH", path).with_env("LLVM_COV", folder.join("llvm-cov"));
    Some(project.with_env("LLVM_PROFDATA", folder.join("llvm-profdata")))
}

#[test]
fn cargo_is_measured_where_its_tool_is_usable_and_keeps_its_doctests() {
    let plain = Project::new(&RUST_FILES).check().says("cargo install cargo-llvm-cov");
    let Some(project) = with_llvm_cov(Project::new(&RUST_FILES)) else { return };
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!(ran.at("/summary"), plain.at("/summary"));
    assert_ne!(tally(&ran, "lines")[0], 0);
}

const ONE_PASS: &str = "printf '1..1\\nok 1 a\\n' >$TRUEGREEN_OUT/tap";

fn with_script(kind: &str, script: &str, more: &str) -> Project {
    let project = one_step(kind, "sh step.sh", more);
    project.write("step.sh", script);
    project.write("lib/a.c", "int a;\nint b;\n");
    project.write(".gitignore", "out\n");
    project.commit();
    project
}

#[test]
fn a_configured_step_of_any_kind_yields_coverage_from_any_machine() {
    let lcov = r"printf 'SF:C:\\ci\\lib\\a.c\nDA:1,1\nDA:2,0\nend_of_record\n' >$TRUEGREEN_OUT/c";
    for kind in ["test", "check"] {
        let ran = with_script(kind, &format!("{ONE_PASS}\n{lcov}"), "").check().is("PROCEED", &[]);
        assert_eq!(tally(&ran, "lines"), json!([1, 2]));
    }
}

#[test]
fn a_stale_or_cut_off_coverage_report_gives_no_figure_and_fails_no_step() {
    let whole = "SF:lib/a.c\nDA:1,1\nend_of_record\n";
    for more in ["", "printf 'SF:lib/a.c\\nDA:1,1\\n' >out/c"] {
        let project = with_script("test", &format!("{ONE_PASS}\n{more}"), "reports = ['out/c']");
        project.write("out/c", whole);
        let ran = project.check();
        assert_eq!(ran.at("/tiers/0/steps/0/outcome"), "passed");
        assert_no_coverage(&ran);
    }
}

#[test]
fn a_linters_report_stands_in_place_of_what_it_prints() {
    let script = r#"grep -q goto lib/a.c || exit 0
echo 'lib/a.c:3:1: error: goto'
echo '<checkstyle><file name="lib/a.c"><error line="3" severity="error" message="goto" source="jump"/></file></checkstyle>' >$TRUEGREEN_OUT/lint.xml
exit 1"#;
    let project = with_script("lint", script, "");
    project.append("lib/a.c", "goto a;\n");
    let ran = project.check().is("STOP", &["step_failed"]);
    assert_eq!(ran.json["tiers"][0]["metrics"]["lint_warnings"], json!({"jump": 1}));
}
