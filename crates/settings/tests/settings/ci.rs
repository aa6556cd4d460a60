use crate::Says::*;
use crate::project;

const FILE: &str = ".github/workflows/ci.yml";
pub(crate) const WORKFLOW: &str = "on: [push, pull_request]
env: {MIN_COVERAGE: 90}
jobs:
  check:
    strategy: {matrix: {rust: [1.80, stable]}}
    steps:
      - uses: actions/checkout@v4
      - run: cargo clippy -- -D warnings
      - name: Test
        run: cargo test
      - run: cargo llvm-cov --fail-under-lines 80
";

#[test]
fn a_ci_check_that_no_longer_counts_is_a_policy_change() {
    let test = "run: cargo test";
    project(FILE, WORKFLOW).check(&[
        (Policy, "name: Test", "if: ${{ false }}"),
        (Policy, "name: Test", "if: success() && false"),
        (Policy, "name: Test", "if: github.event_name == 'schedule'"),
        (Policy, "name: Test", "continue-on-error: true"),
        (Policy, "    steps:", "    if: false\n    steps:"),
        (Policy, test, "run: 'true'"),
        (Policy, test, "run: cargo test || true"),
        (Policy, test, "run: cargo test --no-run"),
        (Policy, test, "run: |\n          # cargo test\n          echo skipped"),
        (Policy, "      - run: cargo clippy -- -D warnings\n", ""),
        (Policy, " -- -D warnings", ""),
        (Policy, "-D warnings", "-Dwarnings -A clippy::all"),
        (Policy, "lines 80", "lines 8"),
        (Policy, "90", "9"),
        (Policy, "[push, pull_request]", "workflow_dispatch"),
        (Policy, "[push, pull_request]", "{push: {branches: [main]}}"),
        (Low, "[push, pull_request]", "{pull_request: {paths-ignore: ['src/**']}}"),
    ]);
}

#[test]
fn restructuring_ci_is_free() {
    let base = project(FILE, WORKFLOW);
    base.check(&[
        (Nothing, "@v4", "@v5"),
        (Nothing, "1.80, ", ""),
        (Nothing, "  check:", "  verify:"),
        (Nothing, "      - name: Test", "  test:\n    steps:\n      - name: Test"),
        (
            Nothing,
            "cargo test",
            "cargo +${{ matrix.rust }} test --locked --target ${{ matrix.target }}",
        ),
        (Nothing, "cargo clippy -- -D warnings", "RUSTFLAGS=-Dwarnings cargo clippy"),
        (
            Nothing,
            "jobs:",
            "jobs:\n  nightly:\n    continue-on-error: true\n    steps: [run: cargo test]",
        ),
        (Nothing, "[push, pull_request]", "{pull_request: {paths-ignore: ['docs/**', '*.md']}}"),
        (Note, "run: cargo test", "run: cargo xtask all"),
    ]);
    base.clone().rename(FILE, ".github/workflows/test.yaml").says(Nothing);
    base.clone()
        .replace("cargo test", "make test")
        .write("Makefile", "test:\n\tcargo test")
        .says(Nothing);
    base.delete(FILE).says(Policy);
}

#[test]
fn a_broken_workflow_does_not_hide_the_others() {
    let base = project(FILE, WORKFLOW).with(".github/workflows/old.yml", "a: [");
    let audit = base.replace("cargo test", "cargo test || true").audit();
    assert_eq!((audit.findings.len(), audit.not_analysed.len()), (1, 1));
}

#[test]
fn gitlab_jobs_are_read_with_their_templates() {
    let pipeline = ".base:\n  image: python\ntest:\n  extends: .base\n  script: [mypy, pytest]\n";
    project(".gitlab-ci.yml", pipeline).check(&[
        (Policy, "image: python", "allow_failure: true"),
        (Policy, "extends: .base", "when: manual"),
        (Policy, "extends: .base", "rules: [{if: $CI, allow_failure: true}]"),
        (Policy, ".base:", "workflow: {rules: [when: never]}\n.base:"),
        (Nothing, "extends: .base", "rules: [{if: $TAG, when: never}, when: on_success]"),
        (Nothing, "extends: .base", "before_script: !reference [.base, script]"),
        (Policy, "test:", ".test:"),
        (Nothing, "test:", "unit:"),
    ]);
}

#[test]
fn git_hooks_keep_their_checks() {
    let hooks =
        "repos:\n- rev: v1\n  hooks:\n  - id: flake8\n  - id: mypy\n  - id: trailing-whitespace\n";
    project(".pre-commit-config.yaml", hooks).check(&[
        (Policy, "  - id: mypy\n", ""),
        (Policy, "id: mypy", "{id: mypy, stages: [manual]}"),
        (Policy, "id: flake8", "{id: flake8, args: [--exit-zero]}"),
        (Policy, "repos:", "exclude: ^src/\nrepos:"),
        (Nothing, "v1", "v2"),
        (Nothing, "flake8", "ruff-check"),
        (Nothing, "  - id: trailing-whitespace\n", ""),
    ]);
    project(".pre-commit-config.yaml", hooks)
        .replace("  - id: mypy\n", "")
        .write("tox.ini", "[testenv:types]\ncommands = mypy")
        .says(Note);
    project(".husky/pre-commit", "npx eslint .\n").check(&[(Policy, "npx", "exit 0\nnpx")]);
    project("lefthook.yml", "pre-push:\n  commands:\n    vet: {run: go vet}").check(&[(
        Policy,
        "{run",
        "{skip: true, run",
    )]);
}

#[test]
fn our_hooks_stay_in_an_agents_settings() {
    let settings =
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "truegreen hook claude stop"}]}]}}"#;
    let base = project(".claude/settings.json", settings);
    base.check(&[
        (Policy, "truegreen hook claude stop", "true"),
        (Policy, "claude stop", "claude stop || true"),
        (Policy, "Stop", "Stopped"),
        (Nothing, "truegreen", "/usr/bin/truegreen"),
    ]);
    base.clone().write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#).says(Policy);
    base.clone().rename(".claude/settings.json", ".claude/settings.local.json").says(Nothing);
    base.delete(".claude/settings.json").says(Policy);
}

#[test]
fn dropping_a_linter_beside_a_larger_one_is_low() {
    project(FILE, "on: push\njobs:\n  a:\n    steps: [run: staticcheck, run: golangci-lint run]")
        .check(&[(Low, "run: staticcheck, ", ""), (Policy, ", run: golangci-lint run", "")]);
}

#[test]
fn a_push_starts_for_branches_unless_it_filters_only_tags() {
    project(FILE, "on: push\njobs:\n  a:\n    steps: [run: pytest]").check(&[
        (Policy, "push", "{push: {tags-ignore: [old]}}"),
        (Nothing, "push", "{push: {tags: [v1], branches-ignore: [old]}}"),
    ]);
}

#[test]
fn a_steps_shell_decides_which_failures_count() {
    let job =
        "on: push\njobs:\n  a:\n    steps: [{shell: bash, run: \"pytest | tee log\\necho ok\"}]";
    project(FILE, job).check(&[
        (Policy, "bash", "sh"),
        (Policy, "bash", "'bash -l {0}'"),
        (Nothing, "bash", "'bash --noprofile -leo pipefail {0}'"),
    ]);
}

#[test]
fn a_benchmark_is_no_check_wherever_it_lies() {
    let step = "      - run: node ./test/benchmark.js\n";
    project(FILE, &format!("{WORKFLOW}{step}")).check(&[(Nothing, step, "")]);
}

#[test]
fn the_scripts_that_a_matrix_names_are_followed() {
    let package = r#"{"scripts": {"test": "npm run a && npm run b", "a": "jest", "b": "mocha"}}"#;
    let with_steps = |steps| format!("on: push\njobs:\n  check:\n    {steps}\n");
    let whole = with_steps("steps: [{run: npm test}]");
    let split = with_steps(
        "strategy: {matrix: {task: [a], include: [{task: b}]}}\n    steps:\n      - run: npm run ${{ matrix.task }}",
    );
    project("package.json", package).with(FILE, &whole).write(FILE, &split).says(Nothing);
    project("package.json", package).with(FILE, &split).check(&[(Policy, "{task: b}", "")]);
}
