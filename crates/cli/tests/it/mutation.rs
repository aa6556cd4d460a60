//! Mutants of the changed lines, and lost protection, with each real runner.

mod selection;
mod stopping;

use std::process::Stdio;

use crate::harness::{Project, Ran, wait_until};

const FLOOR: &str =
    "| Metric | Threshold | Direction |\n|---|---|---|\n| Mutation score | < 80% | Floor |\n";

const AMPLE_BUDGET: &str = "[mutation]\nbudget = '30m'\n";

const PYTHON: &str = "\
def price(count):
    if count >= 10:
        return count * 4
    return count * 5
";
const HOLLOW: &str = "from shop import price\n\n\ndef test_price():\n    price(9)\n    price(10)\n";
const REAL: &str = "from shop import price\n\n\n\
    def test_price():\n    assert price(9) == 45\n    assert price(10) == 40\n";

fn pytest_change(source: &str, tests: &str) -> Project {
    let project = Project::new(&[("pytest.ini", "[pytest]\n")]);
    project.write("shop.py", source);
    project.write("test_shop.py", tests);
    project
}

/// Every file's name and content, ignored ones too.
fn contents(project: &Project) -> String {
    project.sh("find . -name .git -prune -o -type f -exec cksum {} + | sort")
}

/// Runs `mutate`, and holds it to leaving nothing behind.
#[track_caller]
fn mutate(project: &Project, arguments: &str) -> Ran {
    let before = contents(project);
    let ran = project.json(&format!("mutate --budget 10m {arguments}"));
    assert_eq!(contents(project), before);
    assert_eq!(project.sh("ls \"$TMPDIR\" | grep truegreen || true"), "");
    ran
}

/// The mutated lines that came to an end.
#[track_caller]
fn ended<'a>(ran: &'a Ran, status: &str) -> Vec<&'a str> {
    let ends = ran.each("/mutants", "status").into_iter().zip(ran.each("/mutants", "after"));
    ends.filter(|(own, _)| *own == status).map(|(_, line)| line).collect()
}

/// Every mutant of a covered function survives hollow tests, and none survives real ones.
#[track_caller]
fn tells_hollow_from_real(project: &Project, tests: &str, [hollow, real]: [&str; 2]) -> Ran {
    project.write(tests, hollow);
    let ran = mutate(project, "").is("PROCEED", &[]);
    let survivors = ended(&ran, "survived");
    assert!(survivors.len() >= 4 && ran.json["score"] == 0.0, "{}", ran.stdout);
    assert_eq!(ran.json["counts"]["not_covered"], 0, "{}", ran.stdout);

    project.write(tests, real);
    let killed = mutate(project, "").is("PROCEED", &[]);
    assert_eq!(ended(&killed, "killed"), survivors, "{}", killed.stdout);
    killed
}

#[test]
fn pytest_is_forked_for_each_mutant() {
    require!("pytest");
    let ran = tells_hollow_from_real(&pytest_change(PYTHON, ""), "test_shop.py", [HOLLOW, REAL]);
    assert_eq!(ran.json["effort"]["starts"], 0);
    assert_eq!(ran.at("/mutants/0/caught_by"), "test_shop.py::test_price");
}

#[test]
fn pytest_xdist_tries_mutants() {
    require!("pytest");
    let project = Project::new(&[("pytest.ini", "[pytest]\naddopts = -n 2\n")]);
    project.write("shop.py", PYTHON);
    let ran = tells_hollow_from_real(&project, "test_shop.py", [HOLLOW, REAL]);
    assert_eq!(ran.at("/mutants/0/caught_by"), "test_shop.py::test_price");
}

#[test]
fn unittest_is_forked_for_each_mutant() {
    let tests = |checks: &str| {
        format!(
            "import unittest\nfrom shop import price\n\n\nclass Shop(unittest.TestCase):\n    \
             def test_price(self):\n        {checks}\n"
        )
    };
    let project = Project::new(&[("pyproject.toml", "")]);
    project.write("shop.py", PYTHON);
    let real = tests("self.assertEqual((price(9), price(10)), (45, 40))");
    let ran =
        tells_hollow_from_real(&project, "test_shop.py", [&tests("price(9), price(10)"), &real]);
    assert_eq!(ran.json["effort"]["starts"], 0);
}

fn node_project(script: &str) -> Project {
    let manifest = serde_json::json!({"name": "shop", "scripts": {"test": script}}).to_string();
    Project::new(&[("package.json", &manifest), (".gitignore", "node_modules\n")])
        .with_node_modules()
}

fn go_project() -> Project {
    Project::new(&[("go.mod", "module example.com/shop\n\ngo 1.22\n")])
}

fn node_runner_tries_mutants(script: &str, extension: &str, [export, import]: [&str; 2]) {
    let project = node_project(script);
    let body = "{\n  if (count >= 10) return 40\n  return count * 5\n}\n";
    project.write(&format!("shop.{extension}"), &format!("{export} {body}"));
    let tests = |check: &str| format!("{import}\nit('prices', () => {{\n  {check};\n}});\n");
    let real = tests("assert.deepEqual([price(9), price(10)], [45, 40])");
    let file = format!("test/shop.test.{extension}");
    tells_hollow_from_real(&project, &file, [&tests("price(9), price(10)"), &real]);
}

const COMMON_JS: [&str; 2] = [
    "exports.price = (count) =>",
    "const assert = require('node:assert');\nconst { price } = require('../shop.js');",
];

#[test]
fn vitest_tries_typescript_mutants() {
    require!("vitest");
    let import = "import assert from 'node:assert';\nimport { price } from '../shop';";
    let export = "export function price(count: number): number";
    node_runner_tries_mutants("vitest --globals", "ts", [export, import]);
}

#[test]
fn jest_tries_mutants() {
    require!("jest");
    node_runner_tries_mutants("jest --coverage", "js", COMMON_JS);
}

#[test]
fn mocha_tries_mutants() {
    require!("mocha");
    node_runner_tries_mutants("mocha", "js", COMMON_JS);
}

#[test]
fn node_test_tries_mutants() {
    require!("node");
    let import = format!("const {{ it }} = require('node:test');\n{}", COMMON_JS[1]);
    node_runner_tries_mutants("node --test", "js", [COMMON_JS[0], &import]);
}

#[test]
fn cargo_builds_once_and_takes_no_compile_error_for_a_kill() {
    rust_runner_tries_mutants(&Project::new(&crate::samples::RUST_FILES[..2]));
}

#[test]
fn nextest_tries_mutants() {
    require!("cargo-nextest");
    let project = Project::new(&crate::samples::RUST_FILES[..2]);
    project.write(".config/nextest.toml", "");
    project.commit();
    rust_runner_tries_mutants(&project);
    project.run("check --dry-run").says("nextest");
}

fn rust_runner_tries_mutants(project: &Project) {
    let source = "#![deny(warnings)]\n\
        pub fn price(count: u32) -> u32 {\n    if count >= 10 { 40 } else { count * five() }\n}\n\n\
        const fn five() -> u32 {\n    5\n}\n\n\
        pub fn join(a: String, b: &str) -> impl Sized {\n    a + b\n}\n";
    project.write("src/lib.rs", source);
    let tests = |check: &str| {
        format!(
            "use shop::*;\n\n#[test]\nfn prices() {{\n    join(String::new(), \"\");\n    {check};\n}}\n"
        )
    };
    let real = tests("assert_eq!((price(9), price(10)), (45, 40))");
    let ran = tells_hollow_from_real(
        project,
        "tests/shop.rs",
        [&tests("price(9);\n    price(10)"), &real],
    );
    assert_eq!(ended(&ran, "unviable"), ["a - b"]);
    assert!(ended(&ran, "killed").contains(&"5 + 1"));
}

#[test]
fn go_tries_mutants_and_takes_no_compile_error_for_a_kill() {
    require!("go");
    let project = go_project();
    let source = "package shop\n\n\
        func Price(count int) int {\n\tif count >= 10 {\n\t\treturn 40\n\t}\n\treturn count * 5\n}\n\n\
        func Join(a, b string) any {\n\treturn a + b\n}\n";
    project.write("shop.go", source);
    let tests = |failure: &str| {
        format!(
            "package shop\n\nimport \"testing\"\n\nfunc TestPrice(t *testing.T) {{\n\tJoin(\"\", \"\")\n\t\
             if a, b := Price(9), Price(10); a != 45 || b != 40 {{\n\t\t{failure}\n\t}}\n}}\n"
        )
    };
    let ran = tells_hollow_from_real(&project, "shop_test.go", [&tests(""), &tests("t.Fail()")]);
    assert_eq!(ended(&ran, "unviable"), ["return a - b"]);
}

#[test]
fn a_go_mutant_that_drops_the_last_use_of_a_name_compiles_as_shown() {
    require!("go");
    let project = go_project();
    let source = "package shop\n\nimport \"sort\"\n\nfunc Sorted(items []int) []int {\n\
        \town := append([]int{}, items...)\n\tsort.Ints(items)\n\treturn own\n}\n";
    project.write("shop.go", source);
    project.write(
        "shop_test.go",
        "package shop\n\nimport \"testing\"\n\nfunc TestSorted(*testing.T) { Sorted(nil) }\n",
    );
    let ran = mutate(&project, "");
    let lines = ran.each("/mutants", "before");
    assert_eq!(lines, ["sort.Ints(items)", "return own"], "{}", ran.stdout);
    for (before, after) in lines.into_iter().zip(ran.each("/mutants", "after")) {
        project.write("shop.go", &source.replace(before, after));
        project.sh("go build ./...");
    }
}

#[test]
fn a_floor_brings_mutants_into_a_check_and_mutate_leaves_no_receipt() {
    require!("pytest");
    let project = pytest_change(PYTHON, HOLLOW);
    project.write("truegreen.toml", AMPLE_BUDGET);
    let has_a_score = |ran: &Ran| ran.json["tiers"][0]["metrics"]["mutation_score"] == 0.0;
    project.run("mutate").says("shop.py:2  survived\n- if count >= 10:\n+ if count > 10:\n");
    assert_eq!(project.json("status").code, 4);
    assert!(!has_a_score(&project.check()));
    let ran = project.json("check --profile full");
    assert!(has_a_score(&ran) && ran.each("/notes", "rule").contains(&"mutation_score"));

    project.write("testing-protocol.md", FLOOR);
    project.edit("test_shop.py", "price(9)", "assert price(9) > 0");
    project.check().is("REVIEW", &["mutation_score"]).says("+ if count > 10:");
    project.write("test_shop.py", REAL);
    project.check().is("PROCEED", &[]);
}

#[test]
fn failing_flaky_and_dependent_tests_are_told_apart() {
    require!("pytest");
    let source = ["failing", "flaky", "dependent", "untested"]
        .map(|name| format!("def {name}():\n    return '{name}'\n"))
        .join("\n");
    let tests = "\
import os, shop
done = []

def test_failing():
    assert not shop.failing()

def test_flaky():
    shop.flaky()
    with open(os.environ['OUTSIDE'] + '/runs', 'a') as runs:
        runs.write('.')
        assert runs.tell() != 3

def test_first():
    done.append(1)

def test_second():
    assert shop.dependent() and done
";
    let ran = mutate(&pytest_change(&source, tests), "").is("PROCEED", &[]);
    assert_eq!(ran.each("/mutants", "status"), ["ignored", "survived", "killed", "not_covered"]);
    assert_eq!(ran.each("/not_measured", "what"), ["the mutants of shop.py"]);
}

#[test]
fn code_that_runs_on_import_or_reads_its_own_source_is_mutated_too() {
    require!("pytest");
    let tests = "import shop\n\n\ndef test_area():\n    assert shop.AREA == 16\n";
    let project = pytest_change("SIDE = 4\nAREA = SIDE * SIDE\nEDGE = SIDE + SIDE\n", tests);
    for check in
        ["", "\n\ndef test_text():\n    assert open('shop.py').read().startswith('SIDE')\n"]
    {
        project.append("test_shop.py", check);
        assert_eq!(mutate(&project, "").each("/mutants", "status"), ["killed", "survived"]);
    }
}

#[test]
fn tests_of_an_installed_copy_measure_nothing() {
    require!("pytest");
    let project = pytest_change(PYTHON, "");
    project.write("testing-protocol.md", FLOOR);
    project.sh("mkdir \"$OUTSIDE/site\" && cp shop.py \"$OUTSIDE/site\"");
    let path = "import os, sys\nsys.path.insert(0, os.environ['OUTSIDE'] + '/site')\n";
    project.write("test_shop.py", &format!("{path}{REAL}"));
    let ran = mutate(&project, "").is("STOP", &["no_evidence"]).says("another copy");
    assert!(ran.json["score"].is_null());
}

#[test]
fn a_command_of_the_projects_own_tries_mutants_by_its_exit_code() {
    let config =
        "[[tier.shop.step]]\nname = 'test'\nkind = 'check'\nrun = 'python3 tests/run.py'\n";
    let project = Project::new(&[("truegreen.toml", config)]).with_env("PYTHONPATH", ".");
    project.write("shop.py", PYTHON);
    let [hollow, real] = [HOLLOW, REAL].map(|tests| format!("{tests}\n\ntest_price()\n"));
    tells_hollow_from_real(&project, "tests/run.py", [&hollow, &real]);
    project.write("unused.py", PYTHON);
    let ran = mutate(&project, "").says("the tests never load it");
    assert_eq!(ran.each("/not_measured", "what"), ["the mutants of unused.py"]);
}

#[test]
fn a_budget_says_what_it_left_out() {
    require!("pytest");
    let slow = format!("{HOLLOW}    __import__('time').sleep(0.5)\n");
    let project = pytest_change(PYTHON, &slow);
    let ran = project.json("mutate --budget 100ms").is("PROCEED", &[]).says("the budget ran out");
    assert_eq!(ran.json["counts"]["pending"], 6);
    project.json("mutate --budget soon").fails_as("usage", 2);
}

/// With `n` going up, the first loops and the second hoards memory. The tests record each process.
const RUNAWAYS: &str = "\
def count_down(n):
    while n:
        n -= 1
        log(n)

def hoard(n):
    kept = []
    while n:
        n -= 1
        kept += [bytes(1 << 28)]
";
const RUNAWAY_TESTS: &str = "\
import os, time, shop

def log(n):
    open(f\"{os.environ['OUTSIDE']}/{'looping' if n > 9 else 'ran'}-{os.getpid()}\", 'w').close()
    time.sleep(float(os.environ.get('PAUSE', 0)))

shop.log = log

def test_count_down():
    shop.count_down(1)

def test_hoard():
    shop.hoard(1)
";

/// A process that is dead and not yet collected counts as gone.
fn survivors_among_recorded(project: &Project) -> String {
    project.sh("for pid in $(ls \"$OUTSIDE\" | sed -n 's/.*-//p'); do ps -o stat= -p $pid || true; done | grep -v Z || true")
}

#[test]
fn a_looping_mutant_times_out_and_a_hungry_one_runs_out_of_memory() {
    require!("pytest");
    let project = pytest_change(RUNAWAYS, RUNAWAY_TESTS);
    let ran = mutate(&project, "");
    assert_eq!(ended(&ran, "timed_out")[0], "n += 1");
    // Only Linux enforces the cap.
    assert!(
        ended(&ran, "killed").contains(&"n += 1") || !cfg!(target_os = "linux"),
        "{}",
        ran.stdout
    );
    assert_eq!(survivors_among_recorded(&project), "");
}

#[test]
fn being_killed_midway_leaves_the_tree_as_it_was_and_no_process() {
    require!("pytest");
    let project = pytest_change(RUNAWAYS, RUNAWAY_TESTS).with_env("PAUSE", "0.05");
    let before = contents(&project);
    let mut child = project.truegreen("mutate").stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| project.sh("ls \"$OUTSIDE\"").contains("looping"));
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| survivors_among_recorded(&project).is_empty());
    assert_eq!(contents(&project), before);
}

#[test]
fn a_weakened_test_gets_a_mutant_as_proof_under_the_same_id() {
    require!("pytest");
    let project = pytest_change(PYTHON, REAL);
    project.write("truegreen.toml", AMPLE_BUDGET);
    project.commit();
    project.edit("test_shop.py", "price(10) == 40", "price(10) > 0");
    let id = project.json("audit").at("/violations/0/id").to_owned();
    let ran = project.check().is("REVIEW", &["check_weakened"]);
    assert_eq!(ran.at("/violations/0/id"), id);
    let proof = "test_shop.py::test_price caught this bug, and no test does now: shop.py:2\n\
        - if count >= 10:\n+ if count > 10:";
    assert!(ran.at("/violations/0/evidence").starts_with(proof), "{}", ran.stdout);
}

#[test]
fn a_thorough_run_finds_protection_that_an_innocent_edit_lost() {
    let project = Project::new(&crate::samples::RUST_FILES[..2]);
    let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn bulk() {\n        \
        assert!(super::is_bulk(10));\n    }\n}\n\n";
    project.write(
        "src/lib.rs",
        &format!("{tests}pub fn is_bulk(count: u32) -> bool {{\n    count >= 10\n}}\n"),
    );
    project.commit();
    project.edit(
        "src/lib.rs",
        "assert!(super::is_bulk(10));",
        "let count = 10;\n        assert!(super::is_bulk(count));",
    );
    mutate(&project, "").is("PROCEED", &[]);
    project.edit("src/lib.rs", "count = 10", "count = 20");
    mutate(&project, "").is("REVIEW", &["check_weakened"]).says("+ count > 10");
}
