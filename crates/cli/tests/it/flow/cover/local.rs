//! `--local`: the gap, the audit and the proof, with real runners.

use super::*;
use crate::flow::kit::{DRIVERS, Driver, prompt, turns};
use crate::harness::repository;

const LOCAL: [&str; 2] = ["cover", "--local"];

#[test]
fn it_measures_the_default_branch_and_commits_to_a_branch_of_its_own() {
    require!("pytest");
    let project = shop();
    configure(&project, "publish = true");
    let head = project.sh("git rev-parse main");
    project.sh("git switch -qc work && echo broken >shop.py");
    let state = || project.sh("git status --porcelain; git branch --show-current; cat shop.py");
    let before = state();

    let ran = good_story().play(&project, Driver::Command, &LOCAL).covers("success", "created");
    assert_eq!(ran.each("/details/gaps", "function"), ["fee"]);
    assert_eq!(ran.json["details"]["gaps"][0]["unrun_lines"], json!([7, 9]));
    assert!(prompt(&project, WRITER, 1).contains("+ if count > 10:"));
    assert_eq!(ran.json["details"]["proof"]["newly_run"], json!({"shop.py": [9]}));
    assert!(ran.each("/details/proof/newly_killed", "after").contains(&"if count > 10:"));

    let branch = format!("test/coverage-{}", &head[..12]);
    assert_eq!(project.sh(&format!("git rev-parse {branch}^")), head);
    assert_eq!(project.sh(&format!("git diff --name-status main {branch}")), "A\ttest_fee.py");
    assert_eq!((state(), project.sh("ls \"$TMPDIR\"")), (before, String::new()));
    project.sh("git fsck --strict");

    good_story().play(&project, Driver::Command, &LOCAL).covers("success", "existing");
    assert!(turns(&project).is_empty());
}

#[test]
fn a_rust_module_gets_inline_tests() {
    require!("cargo");
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    let start = "pub fn one() -> u32 {\n    1\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(super::one(), 1);\n    }\n}\n";
    let merged = format!("pub mod fee;\n\n{start}");
    let fee = "pub fn fee(count: u32) -> u32 {\n    if count >= 10 {\n        return 0;\n    }\n    5\n}\n";
    let project = with_history(
        &[("Cargo.toml", manifest), ("src/lib.rs", start), (".gitignore", "/target\n")],
        &[("src/lib.rs", &merged), ("src/fee.rs", fee)],
    );
    let tested = format!(
        "{fee}\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn ten_ship_free() {{\n        assert_eq!(super::fee(10), 0);\n    }}\n}}\n"
    );
    let tries = "sh ../orders/try 'cargo test' >/dev/null";
    let attempt = |text: &str| turn(&(writing(&[("src/fee.rs", text)]) + tries), &["src/fee.rs"]);
    let story = Story::new().runs(WRITER, attempt(&tested.replace(">= 10", "> 9")));
    let ran = story.runs(WRITER, attempt(&tested)).play(&project, Driver::Command, &LOCAL);
    let ran = ran.covers("success", "dry-run");
    assert!(prompt(&project, WRITER, 2).contains("was changed outside its `#[cfg(test)]` items"));
    assert!(ran.each("/details/proof/newly_killed", "after").contains(&"if count > 10 {"));
    project.sh(&format!("git apply '{}'", ran.at("/details/patch")));
    assert_eq!((project.read("src/fee.rs"), &*project.sh("git branch")), (tested, "* main"));
}

#[test]
fn vitest_runs_on_the_packages_that_are_installed() {
    require!("vitest");
    let manifest = r#"{"type": "module", "scripts": {"test": "vitest run"}}"#;
    let test = |call: &str| {
        format!(
            "import {{ expect, test }} from 'vitest';\nimport {{ fee }} from './fee.js';\n\ntest('{call}', () => {{\n  expect({call}).toBe(5);\n}});\n"
        )
    };
    let fee = "export function fee(count) {\n  return count > 9 ? 0 : 5;\n}\n";
    let project = with_history(
        &[("package.json", manifest), (".gitignore", "node_modules\n")],
        &[("fee.js", fee), ("fee.test.js", &test("fee(1)"))],
    );
    let script = turn(&writing(&[("edge.test.js", &test("fee(9)"))]), &["edge.test.js"]);
    let ran = Story::new().runs(WRITER, script).play(
        &project.with_node_modules(),
        Driver::Caller,
        &LOCAL,
    );
    let ran = ran.covers("success", "dry-run");
    assert_eq!(ran.each("/details/proof/newly_killed", "after"), ["return count >= 9 ? 0 : 5;"]);
}

#[test]
fn the_audit_sees_on_the_disk_what_the_reply_does_not_say() {
    require!("pytest");
    let project = shop_with(&[("tests/data/a.csv", "1\n"), ("tests/data/b.csv", "2\n")]);
    let script = writing(&[(NEW_FILE, GOOD_TEST), (".github/workflows/test.yml", "on: push\n")])
        + "rm tests/data/a.csv; chmod +x tests/data/b.csv; ln -s ../../shop.py tests/data/c.csv
           echo 3 >tests/data/d.csv; head -c 1000001 /dev/zero >tests/data/e.bin
           sed -i.old 's/== 3/> 0/' test_shop.py; rm test_shop.py.old
           git config core.fsmonitor 'touch \"$OUTSIDE/escaped\"'";
    let listed = [NEW_FILE, "test_shop.py", "test_absent.py"];
    let ran = Story::new().runs(WRITER, turn(&script, &listed));
    let script = "rm -f tests/data/c.csv; echo 1 >tests/data/a.csv\n".to_owned() + &script;
    let ran = ran.runs(WRITER, turn(&script, &listed)).play(&project, Driver::Command, &LOCAL);
    let ran = ran.covers("failed", "refused");
    assert_eq!(
        ran.each("/details/refusals", "reason"),
        [
            "not_a_test",
            "deleted",
            "mode_changed",
            "symlink",
            "unlisted",
            "oversized",
            "unchanged",
            "weakened"
        ]
    );
    assert_eq!(turns(&project).len(), 3);
    assert!(!project.outside("escaped").exists());
}

#[test]
fn the_proof_refuses_a_fifth_run_that_fails_a_broken_neighbour_and_no_gain() {
    require!("pytest");
    let project = shop();
    let tires = GOOD_TEST.replace("():\n", "():\n    runs = pathlib.Path.home() / 'runs'\n    runs.open('a').write('.')\n    assert runs.stat().st_size != 5\n");
    let spoils = GOOD_TEST.replace("():\n", "():\n    shop.sum = max\n");
    let story = Story::new()
        .runs(WRITER, adding(&format!("import pathlib\n{tires}")))
        .runs(WRITER, adding(&format!("import shop\n{spoils}")))
        .runs(WRITER, adding(&GOOD_TEST.replace("fee(10) == 0", "fee(2) == 5")));
    let ran = story.play(&project, Driver::Command, &LOCAL).covers("failed", "refused");
    assert!(prompt(&project, WRITER, 2).contains("test_ten_ship_free did not pass on run 5 of 5"));
    assert!(prompt(&project, WRITER, 3).contains("test_shop.py::test_total"));
    assert_eq!(ran.each("/details/refusals", "reason"), ["no_gain"]);
}

#[test]
fn a_needed_refactor_is_a_blocker_and_an_agent_may_decline_or_fail() {
    require!("pytest");
    let project = shop();
    let blocked = json!({"result": "blocked", "why": "The clock must be passed in."});
    for driver in DRIVERS {
        let ran = Story::new().says(WRITER, &blocked).play(&project, driver, &LOCAL);
        ran.covers("needs_person", "blocked")
            .says("The clock must be passed in.")
            .says("shop.py fee");
    }
    let story =
        Story::new().says(WRITER, json!({"result": "tests", "why": "", "title": "Fixes #1"}));
    let story = story.says(WRITER, json!({"result": "none", "why": "It is trivial."}));
    story.play(&project, Driver::Command, &LOCAL).covers("success", "declined");
    assert!(prompt(&project, WRITER, 2).contains("`title` must be one line"));
    Story::new().play(&project, Driver::Command, &LOCAL).covers("failed", "agent-failed");
}

#[test]
fn with_no_material_gap_no_agent_is_asked() {
    require!("pytest");
    let project =
        with_history(&[("a.txt", "")], &[("shop.py", TOTAL), ("test_shop.py", OLD_TESTS)]);
    let ran = Story::new().play(&project, Driver::Command, &LOCAL);
    ran.covers("success", "no-gap").says("no untested line or missed mutant");
    let ran = Story::new().play(&shop(), Driver::Command, &["cover", "--local", "test_shop.py"]);
    ran.covers("success", "no-gap").says("no production code within the focus");
}

#[test]
fn a_default_branch_that_is_behind_its_remote_is_named() {
    let project = with_history(&[("a.txt", "")], &[("b.txt", "")]);
    project.sh("git update-ref refs/remotes/origin/main main; git reset -q --hard main^");
    let ran = project.json("flow cover --local --no-sandbox").covers("success", "no-gap");
    ran.says("origin/main has commits that main lacks");
}

#[test]
fn tests_that_cannot_run_are_not_taken_for_no_gap() {
    require!("pytest");
    let project = shop_with(&[("conftest.py", "import installed_by_setup\n")]);
    let ran = good_story().play(&project, Driver::Command, &LOCAL);
    ran.covers("failed", "not-measured").says("installed_by_setup").says("[cover] setup");

    configure(&project, "setup = \"echo no mirror; exit 7\"");
    good_story().play(&project, Driver::Command, &LOCAL).fails_as("setup", 2).says("no mirror");
    assert_eq!(project.sh("ls \"$TMPDIR\""), "");

    configure(&project, "setup = \"touch installed_by_setup.py\"");
    let ran = good_story().play(&project, Driver::Command, &LOCAL).covers("success", "dry-run");
    assert_eq!(ran.each("/details/files", "path"), [NEW_FILE]);
}

#[test]
fn the_example_workflow_passes_actionlint() {
    let program = tools().join("actionlint/bin/actionlint");
    if program.exists() || crate::harness::is_installed("actionlint") {
        let program = if program.exists() { program } else { "actionlint".into() };
        let example = repository().join("docs/cover-workflow.yml");
        Project::folder(&[]).sh(&format!("'{}' '{}'", program.display(), example.display()));
    }
}
