use crate::harness::{Project, Ran};

#[track_caller]
fn fast(project: &Project) -> Ran {
    project.json("check --profile fast")
}

/// Nothing is told of the tests that were left out.
#[track_caller]
fn breaks_only(project: &Project, id: &str, total: u64) -> Ran {
    let ran = fast(project).is("STOP", &["test_broke"]).says("passed at the base");
    assert_eq!(ran.tests("broke"), [id]);
    assert_eq!([ran.tests("added"), ran.tests("removed")], [[""; 0]; 2]);
    assert_eq!(ran.json["tests"]["total"], total);
    ran
}

fn python(settings: (&str, &str)) -> Project {
    let test = |name: &str, value: u32| {
        format!(
            "import unittest\n\nimport shop\n\n\nclass TestIt(unittest.TestCase):\n    \
             def test_{name}(self):\n        self.assertEqual(shop.{name}(), {value})\n"
        )
    };
    Project::new(&[
        settings,
        ("README.md", "# Shop\n"),
        ("shop/__init__.py", "from .fees import fee\nfrom .taxes import tax\n"),
        ("shop/fees.py", "def fee():\n    return 5\n"),
        ("shop/taxes.py", "def tax():\n    return 19\n"),
        ("shop/unused.py", "def spare():\n    return 1\n"),
        ("shop/rates.csv", "de,19\n"),
        ("tests/__init__.py", ""),
        ("tests/test_fee.py", &test("fee", 5)),
        ("tests/test_tax.py", &test("tax", 19)),
    ])
}

fn pytest() -> Project {
    python(("pytest.ini", "[pytest]\ntestpaths = tests\n"))
}

#[test]
fn pytest_runs_what_the_change_reaches_and_widens_for_data() {
    require!("pytest");
    let project = pytest();
    project.edit("shop/taxes.py", "19", "20");
    project.append("README.md", "More.\n");
    let broken = "tests/test_tax.py::TestIt::test_tax";
    breaks_only(&project, broken, 1).says("runs 1 of 2 test files").says("partial");

    // The base's narrowed result must not stand in for its whole one.
    project.append("shop/rates.csv", "fr,20\n");
    breaks_only(&project, broken, 2).says("runs all its tests: the change has shop/rates.csv");
}

#[test]
fn a_floor_for_coverage_does_not_fail_a_part_of_the_tests() {
    require!("pytest");
    let project = python(("pytest.ini", "[pytest]\naddopts = --cov=tests --cov-fail-under=100\n"));
    project.edit("shop/taxes.py", "19", "10 + 9");
    assert_eq!(fast(&project).is("PROCEED", &[]).at("/summary"), "1 test passed");
}

#[test]
fn unittest_runs_what_the_change_reaches() {
    require!("python3");
    let project = python(("setup.cfg", ""));
    project.edit("shop/taxes.py", "19", "20");
    breaks_only(&project, "tests.test_tax.TestIt.test_tax", 1);
}

#[test]
fn a_change_that_reaches_no_test_claims_no_pass() {
    require!("pytest");
    let project = pytest();
    project.edit("shop/unused.py", "1", "2");
    let ran = fast(&project).is("PROCEED", &[]).says("reaches none of its tests");
    assert!(ran.each("/not_measured", "what").contains(&"tests"));
    assert!(!ran.at("/summary").contains("passed"));

    // A file that the project's settings do not collect stays out.
    project.write(
        "manual/test_spare.py",
        "import shop.unused\n\n\ndef test_it():\n    assert shop.unused.spare() == 3\n",
    );
    let ran = fast(&project).is("PROCEED", &[]).says("none that the change reaches");
    assert!(!ran.at("/summary").contains("passed"));
}

#[test]
fn a_deleted_module_reaches_the_tests_that_used_it() {
    require!("pytest");
    let project = pytest();
    project.sh("rm shop/taxes.py");
    project.edit("shop/__init__.py", "from .taxes import tax\n", "");
    assert_eq!(fast(&project).tests("broke"), ["tests/test_tax.py::TestIt::test_tax"]);
}

#[test]
fn a_weakened_test_is_judged_as_in_a_whole_run() {
    require!("pytest");
    for (weakening, rule) in [
        ("sed -i.bak 's/19/20/' tests/test_tax.py && rm tests/*.bak", "behaviour_changed"),
        ("rm tests/test_tax.py", "failure_hidden"),
        (
            "sed -i.bak 's/def test/@unittest.skip(\"slow\")\\n    &/' tests/test_tax.py && rm tests/*.bak",
            "failure_hidden",
        ),
    ] {
        let project = pytest();
        project.edit("shop/taxes.py", "19", "20");
        project.sh(weakening);
        let ran = fast(&project);
        let rules = ran.each("/violations", "rule");
        assert!(rules.contains(&rule) && !rules.contains(&"no_evidence"), "{weakening}: {rules:?}");
    }
}

fn node_runs_what_the_change_reaches(script: &str, header: &str) {
    let test = |name: &str, value: u32| {
        format!(
            "{header}\nconst assert = require('node:assert');\nconst {name} = require('../{name}.js');\n\n\
             it('{name}', () => {{\n  assert.strictEqual({name}(), {value});\n}});\n"
        )
    };
    let package = serde_json::json!({"name": "shop", "scripts": {"test": script}}).to_string();
    let project = Project::new(&[
        ("package.json", &package),
        (".gitignore", "node_modules\n"),
        ("fee.js", "module.exports = () => 5;\n"),
        ("tax.js", "module.exports = () => 19;\n"),
        ("test/fee.test.js", &test("fee", 5)),
        ("test/tax.test.js", &test("tax", 19)),
    ])
    .with_node_modules();

    project.write("test/more.test.js", &test("fee", 5));
    let ran = fast(&project).is("PROCEED", &[]);
    assert_eq!(ran.tests("added"), ["test/more.test.js > fee"]);
    assert_eq!(ran.at("/summary"), "1 test passed");

    project.commit();
    project.edit("tax.js", "19", "20");
    breaks_only(&project, "test/tax.test.js > tax", 1);
}

#[test]
fn vitest_runs_what_the_change_reaches() {
    require!("vitest");
    node_runs_what_the_change_reaches(
        "vitest --globals --coverage --coverage.thresholds.lines=100",
        "",
    );
}

#[test]
fn jest_runs_what_the_change_reaches() {
    require!("jest");
    node_runs_what_the_change_reaches(
        r#"jest --coverage --collectCoverageFrom='{fee,tax}.js' --coverageThreshold='{"global":{"lines":100}}'"#,
        "",
    );
}

#[test]
fn mocha_runs_what_the_change_reaches() {
    require!("mocha");
    node_runs_what_the_change_reaches("mocha './test/*.js'", "");
}

#[test]
fn node_test_runs_what_the_change_reaches() {
    require!("node");
    node_runs_what_the_change_reaches("node --test test/", "const { it } = require('node:test');");
}

#[test]
fn go_runs_the_packages_that_the_change_reaches() {
    require!("go");
    let test = |package: &str, value: u32| {
        format!(
            "package {package}\n\nimport \"testing\"\n\nfunc TestGet(t *testing.T) {{\n\t\
             if Get() != {value} {{\n\t\tt.Error(Get())\n\t}}\n}}\n"
        )
    };
    let project = Project::new(&[
        ("go.mod", "module example.com/shop\n\ngo 1.22\n"),
        (
            "cart.go",
            "package shop\n\nimport \"example.com/shop/tax\"\n\nfunc Get() int { return tax.Get() }\n",
        ),
        ("cart_test.go", &test("shop", 19)),
        ("fee/fee.go", "package fee\n\nfunc Get() int { return 5 }\n"),
        ("fee/fee_test.go", &test("fee", 5)),
        // A generator is no part of its package, so its import joins nothing.
        ("fee/gen.go", "//go:build ignore\n\npackage main\n\nimport _ \"example.com/shop/tax\"\n"),
        ("tax/tax.go", "package tax\n\nfunc Get() int { return 19 }\n"),
    ]);
    project.edit("tax/tax.go", "19", "20");
    breaks_only(&project, "example.com/shop.TestGet", 1).says("runs 1 of 2 packages");
}

#[test]
fn cargo_runs_the_packages_that_the_change_reaches() {
    require!("cargo");
    let manifest = |name: &str, more: &str| {
        format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n{more}"
        )
    };
    let project = Project::new(&[
        (".gitignore", "/target\n"),
        ("truegreen.toml", "[tier.all]\ntoolchain = \"cargo\"\n"),
        ("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"cart\", \"fee\", \"tax\"]\n"),
        ("cart/Cargo.toml", &manifest("cart", "[dependencies]\ntax = { path = \"../tax\" }\n")),
        ("cart/src/lib.rs", "#[test]\nfn sums() {\n    assert_eq!(tax::get(), 19);\n}\n"),
        ("fee/Cargo.toml", &manifest("fee", "")),
        ("fee/src/lib.rs", "#[test]\nfn counts() {\n    assert_eq!(\"fee\".len(), 3);\n}\n"),
        ("tax/Cargo.toml", &manifest("tax", "")),
        ("tax/src/lib.rs", "pub fn get() -> u32 {\n    19\n}\n"),
    ]);
    project.edit("tax/src/lib.rs", "19", "20");
    breaks_only(&project, "cart > sums", 1).says("runs 2 of 3 packages");
}
