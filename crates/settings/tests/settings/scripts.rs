use crate::Says::*;
use crate::project;

pub(crate) const PACKAGE: &str = r#"{
  "scripts": {
    "test": "npm run build && npm run unit",
    "unit": "vitest run",
    "build": "esbuild src",
    "lint": "eslint . --max-warnings 0"
  }
}"#;

pub(crate) const MAKEFILE: &str = "COVER_MIN = 95
PACKAGES := ./...

test:
\tgo test $(PACKAGES)

vet:
\t@go vet ./...

cover: test
\tgo tool cover -func=c.out | \\
\t  awk -v min=$(COVER_MIN) '/^total:/ { exit ($$3 + 0 < min) }'
";

#[test]
fn a_script_that_cannot_fail_is_weaker() {
    let run = "vitest run";
    project("package.json", PACKAGE).check(&[
        (Weakened, run, "vitest run || true"),
        (Weakened, run, "vitest run 2>&1 || echo failed"),
        (Weakened, run, "vitest run; exit 0"),
        (Weakened, run, "(vitest run) || exit 0"),
        (Weakened, run, "vitest run | tee log"),
        (Weakened, run, "exit 0; vitest run"),
        (Weakened, run, "echo vitest run"),
        (Weakened, " && npm run unit", ""),
        (Weakened, "run unit", "run unit -- -u"),
        (Weakened, run, "vitest run test/app.test.js"),
        (Weakened, run, "npx vitest run --exclude '**/tax*'"),
        (Weakened, run, "vitest run app"),
        (Low, run, "node ok.js"),
        (Low, run, "vitest run --config fast.js"),
        (Policy, " --max-warnings 0", ""),
        (Policy, "warnings 0", "warnings 0 || :"),
        (Nothing, run, "vitest run || (echo failed && exit 1)"),
        (Nothing, run, "vitest run; s=$?; rm -r tmp; exit $s"),
        (Nothing, run, "cross-env TZ=UTC vitest --run --reporter dot && echo done"),
        (Nothing, run, "jest"),
        (Nothing, "eslint . --max-warnings 0", "biome check"),
        (Nothing, r#""lint":"#, r#""test:update": "vitest -u", "check:style":"#),
    ]);
}

#[test]
fn a_makefile_is_read_with_its_variables() {
    project("Makefile", MAKEFILE).check(&[
        (Weakened, "\tgo test", "\t-go test"),
        (Weakened, "go test", "go test -skip TestTax"),
        (Weakened, "go test", "go test -run='^TestApp$$'"),
        (Weakened, "go test", "GOFLAGS=-short go test"),
        (Weakened, ":= ./...", ":= ."),
        (Weakened, "test:", ".IGNORE: test\ntest:"),
        (Policy, "95", "40"),
        (Policy, "$(COVER_MIN)", "40"),
        (Policy, "@go vet", "@-go vet"),
        (Policy, "go vet", "go vet -copylocks=false"),
        (Policy, "@go vet ./...", "@true"),
        (Nothing, "95", "97"),
        (Nothing, "go test", "go test -race -count=1 -timeout 30s"),
        (Nothing, "vet:", "lint:"),
    ]);
}

#[test]
fn just_tox_and_shell_scripts_are_scripts_too() {
    project("justfile", "test *args:\n    cargo test --workspace\n").check(&[
        (Weakened, "cargo", "-cargo"),
        (Weakened, "--workspace", "--workspace -- --skip parses"),
        (Weakened, "--workspace", "--workspace --lib"),
        (Nothing, "cargo test", "cargo nextest run"),
    ]);
    project("tox.ini", "[testenv]\ncommands =\n    pytest {posargs}\n").check(&[
        (Weakened, "pytest", "- pytest"),
        (Weakened, "commands", "ignore_outcome = true\ncommands"),
        (Nothing, "pytest", "coverage run -m pytest -q"),
    ]);
    project("scripts/check", "#!/bin/sh -e\nmypy src\n${PREFIX}pytest\necho ok\n")
        .check(&[(Policy, "mypy src\n", ""), (Policy, "mypy src", "set +e\nmypy src\nset -e")]);
}

#[test]
fn a_script_and_the_job_that_calls_it_share_a_finding() {
    project("Makefile", MAKEFILE)
        .with(".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    steps: [run: make test]")
        .replace("\tgo test", "\t-go test")
        .replace("  a:", "  b:")
        .says(Weakened);
}

#[test]
fn a_folder_or_a_prompt_does_not_make_a_command_a_check() {
    project("Makefile", "lint:\n\tautoflake src tests\n\tread -p 'run lint?'\n\tmypy\n").check(&[
        (Nothing, "\tautoflake src tests\n", ""),
        (Nothing, "\tread -p 'run lint?'\n", ""),
    ]);
}

#[test]
fn a_suite_may_move_to_a_runner_that_is_already_there() {
    project("Makefile", "test:\n\tvitest\n\tjest\n").check(&[(
        Nothing,
        "jest",
        "vitest --dir e2e",
    )]);
}

#[test]
fn bun_test_is_a_runner_and_not_the_test_script() {
    let scripts = r#"{"scripts": {"test": "vitest -c a.ts && jest", "test:bun": "bun test test/app.test.js"}}"#;
    project("package.json", scripts)
        .check(&[(Note, "-c a.ts", "--project a"), (Weakened, "bun test", "bun test --filter a")]);
}

#[test]
fn pnpm_is_followed_into_the_scripts_that_an_expression_matches() {
    let package = r#"{"scripts": {"test": "pnpm run /^t:/", "t:a": "vitest", "t:b": "eslint ."}}"#;
    project("package.json", package).check(&[
        (Weakened, "vitest", "vitest || true"),
        (Weakened, "/^t:/", "/^t:b/"),
        (Nothing, "pnpm run /^t:/", "pnpm t:a && pnpm t:b"),
    ]);
}

#[test]
fn a_flags_number_is_no_part_of_an_unknown_commands_name() {
    project("Makefile", "test:\n\tgo-13 test -parallel 1\n").check(&[(
        Nothing,
        "parallel 1",
        "parallel 2",
    )]);
}
