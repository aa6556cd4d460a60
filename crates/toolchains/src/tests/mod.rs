//! Detection, from a project's files to its plan.

mod scripting;
mod tiers;
mod web;

use std::path::{Path, PathBuf};

use truegreen_core::{Change, FileChange, MemoryFiles};

use crate::{Machine, ToolStep, changed_dependencies, detect};

/// Has every program, and nothing on its disk.
pub(crate) struct WellStocked;

impl Machine for WellStocked {
    fn project(&self) -> &Path {
        Path::new("/nowhere")
    }

    fn var(&self, _: &str) -> Option<String> {
        None
    }

    fn which(&self, program: &str) -> Option<PathBuf> {
        (!["pytest", "cargo-llvm-cov"].contains(&program))
            .then(|| Path::new("/nowhere/bin").join(program))
    }

    fn ask(&self, _: &Path, _: &[&str], _: &Path) -> Option<String> {
        Some("answer".to_owned())
    }
}

/// Each step as `tier name: command`.
pub(crate) fn plan(files: &[(&str, &str)]) -> Vec<String> {
    let mut tiers = detect(&files.iter().copied().collect::<MemoryFiles>(), &WellStocked);
    tiers.iter_mut().flat_map(|tier| &mut tier.found.steps).for_each(ToolStep::drop_coverage);
    let steps =
        tiers.iter().flat_map(|tier| tier.found.steps.iter().map(move |found| (tier, &found.step)));
    steps.map(|(tier, step)| format!("{} {}: {}", tier.name, step.name, step.run)).collect()
}

fn found(files: &[(&str, &str)]) -> impl Iterator<Item = crate::Detected> + use<> {
    let tiers = detect(&files.iter().copied().collect::<MemoryFiles>(), &WellStocked);
    tiers.into_iter().map(|tier| tier.found)
}

pub(crate) fn steps_of(files: &[(&str, &str)]) -> Vec<ToolStep> {
    found(files).flat_map(|found| found.steps).collect()
}

/// Why each thing is not measured.
pub(crate) fn gaps(files: &[(&str, &str)]) -> Vec<String> {
    found(files).flat_map(|found| found.not_measured).map(|gap| gap.why).collect()
}

/// What a step makes of these files in its output folder.
pub(crate) fn read_from(step: &ToolStep, written: &[(&str, &str)]) -> truegreen_core::Report {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    written.iter().for_each(|(name, text)| std::fs::write(out.join(name), text).unwrap());
    let (tree, placed) = (out, |_: &_, _: &_| std::time::SystemTime::now());
    let site =
        crate::Site { project: tree, tree, on_disk: tree, tier_root: "", out, cache: out, placed };
    step.runner.read(&site, &[])
}

#[track_caller]
fn scripts_give(scripts: &str, expected: &[&str]) {
    let expected: Vec<String> = expected.iter().map(|step| format!("node {step}")).collect();
    assert_eq!(plan(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#))]), expected);
}

#[test]
fn a_runner_is_found_through_hooks_wrappers_and_other_scripts() {
    scripts_give(
        r#""pretest": "node gen.js", "test": "TZ=UTC jest -i || true""#,
        &["test: node gen.js && TZ=UTC jest -i"],
    );
    scripts_give(
        r#""test": "nyc npm run unit -- -t 5", "unit": "A=1 mocha -R dot x""#,
        &["test: A=1 nyc mocha x -t 5"],
    );
    scripts_give(
        r#""test": "run-s t:*", "t:a": "vitest", "t:b": "node --test""#,
        &["test: vitest run", "test-2: node --test"],
    );
    scripts_give(
        r#""test": "node --experimental-vm-modules node_modules/jest/bin/jest.js""#,
        &["test: node --experimental-vm-modules node_modules/jest/bin/jest.js"],
    );
}

#[test]
fn pnpm_runs_the_scripts_that_an_expression_matches() {
    scripts_give(
        r#""test": "pnpm run \"/^test:.*/\"", "test:lint": "eslint .", "test:spec": "vitest", "dev": "jest""#,
        &["eslint: eslint .", "test: vitest run"],
    );
    scripts_give(r#""test": "pnpm run /^none/""#, &["test: npm run test"]);
}

#[test]
fn xos_findings_are_read_one_by_one_as_eslints_are() {
    let steps = steps_of(&[("package.json", r#"{"scripts": {"lint": "xo --reporter unix"}}"#)]);
    let json =
        r#"[{"filePath": "a.js", "messages": [{"severity": 2, "message": "m", "line": 3}]}]"#;
    assert_eq!(steps[0].step.run, "xo");
    assert_eq!(read_from(&steps[0], &[("findings", json)]).diagnostics.len(), 1);
}

#[test]
fn a_call_of_jest_that_opts_out_of_coverage_owes_none() {
    let manifest = r#"{"jest": {"collectCoverage": true},
        "scripts": {"test": "jest && jest --no-coverage && jest --coverage=false"}}"#;
    let steps = steps_of(&[("package.json", manifest)]);
    let collecting = Vec::from_iter(steps.iter().map(ToolStep::collects_coverage));
    assert_eq!(collecting, [true, false, false]);
}

#[test]
fn a_linter_that_two_scripts_call_runs_once() {
    scripts_give(
        r#""test": "eslint . && prettier --check . && ava --watch",
        "lint": "eslint . --fix && prettier --check . --write""#,
        &["eslint: eslint .", "prettier: prettier --check .", "test: ava"],
    );
}

#[test]
fn nothing_watches_rewrites_installs_or_uploads() {
    scripts_give(r#""test": "jest", "posttest": "npx npm@10 audit""#, &["test: jest"]);
    scripts_give(r#""test": "npm ci && vitest watch -u && codecov""#, &["test: vitest run"]);
    scripts_give(
        r#""lint": "eslint --fix . && prettier --write .""#,
        &["eslint: eslint .", "prettier: prettier . --check"],
    );
    scripts_give(r#""lint": "ownlint --fix", "types:check": "tsc""#, &["tsc: tsc --noEmit"]);
}

#[test]
fn vitests_command_is_dropped_and_a_value_of_the_same_name_is_not() {
    let script = r#""test": "vitest dev --mode dev --project run""#;
    scripts_give(script, &["test: vitest run --mode dev --project run"]);
}

#[test]
fn a_check_script_is_a_step_unless_it_repeats_others() {
    scripts_give(
        r#""test": "jest", "validate": "ajv a""#,
        &["validate: npm run validate", "test: jest"],
    );
    scripts_give(r#""test": "jest", "check": "ajv a && npm test""#, &["test: jest"]);
}

#[test]
fn what_follows_the_runner_is_still_run() {
    scripts_give(
        r#""test": "mocha && node smoke.js""#,
        &["test: mocha", "after-test: node smoke.js"],
    );
}

#[test]
fn a_script_that_cannot_be_taken_apart_is_run_whole() {
    scripts_give(r#""test": "cd lib && jest""#, &["test: npm run test"]);
    scripts_give(r#""test": "npm test""#, &["test: npm run test"]);
    scripts_give(r#""test": "echo \"Error: no test specified\" && exit 1""#, &[]);
}

#[test]
fn workspace_members_are_tiers_unless_the_root_runs_their_tests() {
    let with_root = |script: &str| {
        let root = format!(r#"{{"workspaces": ["p/*"], "scripts": {{"test": "{script}"}}}}"#);
        plan(&[("package.json", &root), ("p/a/package.json", r#"{"scripts": {"test": "jest"}}"#)])
    };
    assert_eq!(with_root("pnpm -r test"), ["p/a test: jest"]);
    assert_eq!(with_root("vitest"), ["node test: vitest run"]);
}

#[test]
fn compiler_settings_that_members_only_extend_are_not_checked_by_themselves() {
    let root = r#"{"workspaces": ["p/*"], "devDependencies": {"typescript": "5"}}"#;
    let with_settings = |settings| {
        plan(&[("package.json", root), ("tsconfig.json", settings), ("p/a/tsconfig.json", "{}")])
    };
    assert_eq!(with_settings(r#"{"compilerOptions": {}}"#), [""; 0]);
    assert_eq!(with_settings(r#"{"include": ["p"]}"#), ["node tsc: tsc --noEmit"]);
}

#[test]
fn each_project_of_a_mixed_repository_is_a_tier_and_fixtures_are_none() {
    let files = [
        ("api/go.mod", "module a"),
        ("api/a_test.go", ""),
        ("core/Cargo.toml", "[workspace]"),
        ("core/inner/Cargo.toml", ""),
        ("core/tests/broken/Cargo.toml", "[workspace]"),
        ("examples/x/go.mod", ""),
    ];
    let expected = [
        "core build: cargo test --workspace --no-run",
        "core test: cargo test --workspace",
        "api test: go test ./...",
    ];
    assert_eq!(plan(&files), expected);
}

#[test]
fn a_makefiles_flags_variables_and_set_up_are_kept() {
    let makefile = "TAGS ?= db\nexport TZ := UTC\ntest: gen vet\n\t@go test -tags $(TAGS) \\\n\t  ./...\ngen:\n\tgo generate\nvet:\n\tgo vet ./...\n";
    let steps = plan(&[("go.mod", "module a"), ("a.go", ""), ("Makefile", makefile)]);
    assert_eq!(
        steps,
        ["go vet: go vet ./...", "go test: export TZ=UTC && go generate && go test -tags db ./..."]
    );
}

#[test]
fn a_makefile_that_only_make_could_read_is_left_alone() {
    let makefile = "test:\n\tgo test $(shell go list ./...)\n";
    assert_eq!(
        plan(&[("go.mod", "module a"), ("a_test.go", ""), ("Makefile", makefile)]),
        ["go test: go test ./..."]
    );
}

#[test]
fn unittest_is_chosen_only_where_it_would_find_every_test() {
    let with_tests = |text| plan(&[("setup.py", ""), ("tests/test_a.py", text)]);
    assert_eq!(
        with_tests("import unittest\nclass TestA(unittest.TestCase): ..."),
        ["python test: python -m unittest discover -s tests"]
    );
    let mixed = "import unittest\nclass A(unittest.TestCase): ...\ndef test_b(): assert 1";
    assert_eq!(with_tests(mixed), ["python test: python -m pytest"]);
    let mixin = "class TestBase: ...\nclass A(TestBase, TestCase): ...\ndef test_suite(): ...";
    assert_eq!(with_tests(mixin), ["python test: python -m unittest discover -s tests"]);
    assert_eq!(with_tests("def test_a():\n    assert 1"), ["python test: python -m pytest"]);
    assert_eq!(
        with_tests("class TestA:\n    def test_a(self): ..."),
        ["python test: python -m pytest"]
    );
}

#[test]
fn only_a_changed_dependency_counts_as_one() {
    let changed = |path: &str, before: &str, after: &str| {
        let side = |text: &str| MemoryFiles::from_iter([(path, text)]);
        let step = crate::configured_step(
            truegreen_core::Step::new("a", truegreen_core::StepKind::Test, "a"),
            Vec::new(),
        );
        let change = Change { files: vec![FileChange::Edited(path.to_owned())] };
        !changed_dependencies(&step, &change, &side(before), &side(after)).is_empty()
    };
    for (path, text) in [
        ("pyproject.toml", "[project]\nversion = 'OWN'\ndependencies = ['a>=DEP']"),
        ("requirements/dev.txt", "a==DEP  # since OWN"),
        ("setup.cfg", "version = OWN\ninstall_requires =\n  a DEP\n"),
        (
            "uv.lock",
            "[[package]]\nname = 'a'\nversion = 'DEP'\n[[package]]\nname = 'own'\nversion = 'OWN'\nsource = {editable = '.'}",
        ),
        ("package.json", r#"{"version": "OWN", "devDependencies": {"a": "DEP"}}"#),
        (
            "package-lock.json",
            r#"{"packages": {"": {"version": "OWN"}, "node_modules/a": {"version": "DEP"}}}"#,
        ),
    ] {
        assert!(changed(path, text, &text.replace("DEP", "2")), "{path}");
        assert!(!changed(path, text, &text.replace("OWN", "2")), "{path}");
    }
}
