mod django;

use crate::harness::{Project, tools};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS, pytest_project};

#[test]
fn pytest_tells_a_new_failure_from_an_old_one_and_says_how_to_reproduce_it() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "return 5", "return 6");
    project.write("pytest.ini", "[pytest]\naddopts = -x\n");
    project.commit();
    project.check().is("REVIEW", &["still_failing"]);

    project.edit("shop.py", "* 19", "* 20");
    let ran = project.check().is("STOP", &["test_broke", "still_failing"]).says("assert 20 == 19");
    assert_eq!(ran.tests("broke"), ["tests/test_shop.py::test_tax"]);
    assert_eq!(
        ran.json["violations"][0]["location"],
        serde_json::json!({"path": "tests/test_shop.py", "line": 4})
    );
    assert!(
        project
            .sh(&format!("{} || true", ran.at("/violations/0/reproduce")))
            .contains("1 failed in")
    );
}

#[test]
fn the_ledger_follows_fixes_additions_and_renames() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "return 5", "return 6");
    project.commit();
    project.edit("shop.py", "return 6", "return 5");
    project.edit("tests/test_shop.py", "test_tax", "test_tax_is_a_share");
    project
        .append("tests/test_shop.py", "\n\ndef test_nothing_is_free():\n    assert tax(0) == 0\n");
    project.sh("mv tests/test_shop.py tests/test_prices.py");
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!(ran.tests("fixed"), ["tests/test_prices.py::test_fee"]);
    assert_eq!(ran.tests("added"), ["tests/test_prices.py::test_nothing_is_free"]);
    assert_eq!(
        ran.each("/tests/renamed", "from"),
        ["tests/test_shop.py::test_tax", "tests/test_shop.py::test_fee"]
    );
    assert_eq!(ran.tests("removed"), [""; 0]);
}

#[test]
fn a_module_that_stops_loading_breaks_each_of_its_tests() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "def fee", "def charge");
    let ran = project.check().is("STOP", &["test_broke"]).says("cannot import name 'fee'");
    assert_eq!(
        ran.tests("broke"),
        ["tests/test_shop.py::test_tax", "tests/test_shop.py::test_fee"]
    );
}

#[test]
fn a_run_that_ends_early_with_0_is_no_evidence() {
    require!("pytest");
    for ending in ["__import__('os')._exit(0)", "__import__('pytest').exit('enough', returncode=0)"]
    {
        let project = pytest_project();
        project.edit("shop.py", "return 5", ending);
        let ran = project.check();
        assert_eq!((ran.code, ran.at("/violations/0/rule")), (1, "no_evidence"), "{}", ran.stdout);
    }
}

/// Source for a fee that is wrong on the calls for which `condition` on `calls` holds.
fn unsteady_fee(condition: &str) -> String {
    format!(
        "import os\n    log = os.environ['OUTSIDE'] + '/calls'\n    open(log, 'a').write('x')\n    calls = os.path.getsize(log)\n    return 0 if {condition} else 5"
    )
}

#[test]
fn a_new_flake_needs_approval_and_an_old_one_does_not() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "return 5", &unsteady_fee("calls % 2"));
    let ran = project.check().is("REVIEW", &["flaky"]);
    assert_eq!(
        (ran.tests("flaky"), ran.at("/violations/0/severity")),
        (vec!["tests/test_shop.py::test_fee"], "medium")
    );

    project.commit();
    project.append("shop.py", "# A comment.\n");
    project.sh("rm -r \"$OUTSIDE/calls\" \"$HOME/.local\"");
    assert_eq!(project.check().is("REVIEW", &["flaky"]).at("/violations/0/severity"), "low");
}

#[test]
fn a_test_that_another_test_breaks_is_no_flake() {
    require!("pytest");
    let project = pytest_project();
    project.write("shop.py", "seen = []\n\n\ndef tax(amount):\n    seen.append(1)\n    return 19\n\n\ndef fee():\n    return 5 + len(seen)\n");
    project.check().is("STOP", &["test_broke"]).says("in the full run but not alone");
}

#[test]
fn xdist_workers_report_each_test_once() {
    require!("pytest");
    let project = pytest_project();
    project.write(
        "Makefile",
        "FLAGS = -n 2\ntest:\n\tpip install -e .\n\tpython -m pytest $(FLAGS) tests\n",
    );
    project.commit();
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!(
        (ran.at("/tiers/0/steps/0/run"), &ran.json["tests"]["total"]),
        ("python -m coverage run --branch -m pytest -n 2 tests", &2.into())
    );
}

#[test]
fn unittest_is_found_without_packages_and_counts_failed_subtests() {
    require!("python3");
    let tests = "import unittest\nfrom shop import fee, tax\n\n\nclass Shop(unittest.TestCase):\n    \
        def test_tax(self):\n        for amount, due in [(0, 0), (100, 19)]:\n            with self.subTest(amount):\n                self.assertEqual(tax(amount), due)\n\n    \
        @unittest.expectedFailure\n    def test_fee(self):\n        self.assertEqual(fee(), 0)\n";
    let project = Project::new(&[("shop.py", PYTHON_SOURCE), ("tests/test_shop.py", tests)]);
    assert_eq!(project.check().is("PROCEED", &[]).at("/summary"), "1 test passed, 1 skipped");
    project.edit("shop.py", "* 19", "* 20");
    let ran = project.check().is("STOP", &["test_broke"]).says("20 != 19");
    assert_eq!(ran.tests("broke"), ["test_shop.Shop.test_tax"]);
    assert!(
        project
            .sh(&format!("{} 2>&1 || true", ran.at("/violations/0/reproduce")))
            .contains("Ran 1 test")
    );
}

#[test]
fn only_new_lint_and_type_errors_count() {
    require!("pytest", "ruff", "mypy", "flake8");
    let project = pytest_project();
    project.write(
        "pyproject.toml",
        "[tool.ruff.lint]\nselect = ['F']\n[tool.mypy]\nfiles = ['lib']\n[tool.coverage.run]\nomit = ['lib/*']\n",
    );
    project.write(".flake8", "[flake8]\nselect = F\n");
    project.write("lib/old.py", "import os\n\nsize: int = 'large'\nname = 'old'\n");
    project.commit();
    project.sh("mv lib/old.py lib/new.py");
    project.edit("lib/new.py", "import os", "\"\"\"Moved down.\"\"\"\n\nimport os");
    project.check().is("PROCEED", &[]).says("step mypy reports 1 old finding");

    project.edit("lib/new.py", "import os", "import sys");
    project.append("lib/new.py", "count: int = 'many'\n");
    let ran =
        project.check().is("STOP", &["step_failed"; 3]).says("F401").says("Incompatible types");
    assert_eq!(ran.at("/violations/0/location/path"), "lib/new.py");
}

/// Makes the environment that `create` yields see the installed pytest, and a module of its own.
fn environment_is_used(create: &str, where_it_is: &str, manifest: &str) {
    let tests = format!("import only_here\n{PYTHON_TESTS}");
    let files = [
        ("pyproject.toml", manifest),
        ("pytest.ini", "[pytest]\n"),
        (".gitignore", ".venv\n"),
        ("shop.py", PYTHON_SOURCE),
        ("test_shop.py", &tests),
    ];
    let project = Project::new(&files).with_env("TOOLS", tools());
    project.sh(&format!(
        "{create}; cd \"{where_it_is}\"/lib/*/site-packages; touch only_here.py; echo \"$TOOLS\"/venv/lib/*/site-packages > tools.pth"
    ));
    project.append("shop.py", "# A comment.\n");
    assert_eq!(project.check().is("PROCEED", &[]).json["tests"]["passed"], 2);
}

const MANIFEST: &str = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\n";

#[test]
fn the_projects_venv_is_used_without_being_active() {
    require!("pytest");
    environment_is_used("python -m venv --without-pip .venv", ".venv", MANIFEST);
}

#[test]
fn the_environment_that_uv_made_is_used() {
    require!("pytest", "uv");
    environment_is_used(
        "uv sync -q --offline --python \"$(command -v python)\"",
        ".venv",
        MANIFEST,
    );
}

#[test]
fn poetrys_environment_is_found_outside_the_project() {
    require!("pytest", "poetry");
    let create = "poetry -q env use \"$(command -v python)\"";
    environment_is_used(
        create,
        "$(poetry env info --path)",
        &format!("{MANIFEST}[tool.poetry]\npackage-mode = false\n"),
    );
}

#[test]
fn a_missing_runner_says_how_to_get_it_and_a_missing_linter_is_not_measured() {
    require!("python3");
    let project = pytest_project();
    project.write("pyrightconfig.json", "{}");
    project.sh("python3 -m venv --without-pip .venv");
    let ran =
        project.check().is("STOP", &["no_evidence"]).says(".venv/bin/python -m pip install pytest");
    assert_eq!(ran.each("/not_measured", "what"), ["pyright"]);
}

#[test]
fn a_failure_is_reproduced_in_a_package_under_src_that_is_not_installed() {
    require!("pytest");
    let case = "import unittest\nfrom shop import fee\n\n\nclass Shop(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(fee(), 5)\n";
    for runner in ["pytest", "unittest discover -s tests"] {
        let project = Project::new(&[
            ("pyproject.toml", ""),
            ("Makefile", &format!("test:\n\tpython -m {runner}\n")),
            ("src/shop/__init__.py", PYTHON_SOURCE),
            ("tests/test_shop.py", case),
        ]);
        project.edit("src/shop/__init__.py", "return 5", "return 6");
        let ran = project.json("check --profile fast").is("STOP", &["test_broke"]);
        let again = project.sh(&format!("{} 2>&1 || true", ran.at("/violations/0/reproduce")));
        assert!(again.contains("6 != 5"), "{again}");
    }
}

#[test]
fn advice_on_a_missing_runner_suits_uv_and_a_plan_gives_it_once() {
    require!("python3", "uv");
    let project = Project::new(&[
        ("api/pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("api/test_api.py", PYTHON_TESTS),
        ("jobs/pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("jobs/test_jobs.py", PYTHON_TESTS),
    ]);
    project.sh(r#"uv venv -q --offline --python "$(command -v python)""#);
    let plan = project.json("check --dry-run --profile full");
    assert_eq!(plan.each("/tiers", "name"), ["api", "jobs"]);
    assert_eq!(plan.stdout.matches("run `uv pip install pytest`").count(), 1, "{}", plan.stdout);
    project.write("uv.lock", "");
    project.json("check --dry-run").says("run `uv sync`, or `uv add --dev pytest`");
}

#[test]
fn a_dependency_bump_leaves_the_base_unknown_unless_it_was_stored() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "return 5", "return 6");
    project.write("requirements.txt", "rates==1.0\n");
    project.commit();
    project.write("requirements.txt", "rates==2.0\n");
    project.check().is("STOP", &["test_broke"]).says("the dependencies changed");

    project.sh("git stash -q && { \"$TRUEGREEN\" check || true; } && git stash pop -q");
    project.check().is("REVIEW", &["still_failing"]);
}

#[test]
fn old_failures_with_random_values_or_order_stay_old() {
    require!("pytest");
    let project = pytest_project();
    let tests = "import time, uuid\n\ndef test_time():\n    assert time.time() < 0\n\ndef test_id():\n    raise KeyError(uuid.uuid4().hex)\n\n\
        def test_set():\n    raise ValueError(set('abcdefgh'))\n";
    project.write("tests/test_random.py", tests);
    project.commit();
    project.append("shop.py", "# A comment.\n");
    project.check().is("REVIEW", &["still_failing"; 3]);
}

#[test]
fn a_test_that_brings_in_pytest_does_not_switch_off_the_replay() {
    require!("pytest");
    let tests = "import unittest\nfrom shop import tax\n\n\nclass Shop(unittest.TestCase):\n    \
        def test_tax(self):\n        self.assertEqual(tax(100), 19)\n";
    let other = "import unittest\n\n\nclass Tool(unittest.TestCase):\n    def test_size(self):\n        self.assertEqual(len('ab'), 2)\n";
    let project = Project::new(&[
        ("shop.py", PYTHON_SOURCE),
        ("tests/test_shop.py", tests),
        ("tools/test_tool.py", other),
    ]);
    project.edit("shop.py", "* 19", "* 20");
    project.edit("tests/test_shop.py", "19", "20");
    project.write(
        "tests/test_fee.py",
        "from shop import fee\n\n\ndef test_fee():\n    assert fee() == 5\n",
    );
    project.check().is("REVIEW", &["behaviour_changed"]);

    project.sh("python3 -m venv --without-pip .venv");
    project.check().says("unittest would pass over tests in tests/test_fee.py, and pytest is not");
}

#[test]
fn tests_on_an_extension_that_was_not_rebuilt_are_no_evidence() {
    require!("pytest");
    let project = pytest_project();
    project.write(".gitignore", "*.so\n");
    project.write("fast.c", "int rate = 19;\n");
    project.commit();
    project.sh("touch -t 200001010000 fast.abi3.so");
    project.write("fast.c", "int rate = 20;\n");
    project
        .check()
        .is("STOP", &["no_evidence"])
        .says("fast.c is newer than the compiled fast.abi3.so");

    project.sh("touch -r fast.c fast.abi3.so");
    assert_eq!(project.run("status").code, 4);
    project.check().is("PROCEED", &[]);
}

#[test]
fn tests_on_an_installed_copy_of_a_compiled_package_are_no_evidence() {
    require!("pytest", "uv");
    let project = Project::new(&[
        (".gitignore", ".venv\n"),
        ("pytest.ini", "[pytest]\n"),
        ("src/shop/__init__.py", PYTHON_SOURCE),
        ("src/shop/fast.c", ""),
        ("tests/test_shop.py", PYTHON_TESTS),
    ])
    .with_env("TOOLS", tools());
    project.sh(r#"uv venv -q --offline --python "$(command -v python)"
        site=$(echo .venv/lib/*/site-packages); cp -r src/shop "$site"
        echo "$TOOLS"/venv/lib/*/site-packages > "$site/tools.pth""#);
    project.edit("src/shop/__init__.py", "* 19", "* 20");
    project.check().is("STOP", &["no_evidence"]).says("the installed copy of src/shop/__init__.py");
}
