//! The tools that we know, with where their settings live and which way each is looser.

mod dotnet;
mod functional;
mod go;
mod javascript;
mod javascript_lint;
mod jvm;
mod python;
mod rust;
mod scripting;
mod web;

use crate::table::Dialect::Regex;
use crate::table::Kind::{Ceiling, Excludes, Filter, Floor, Includes, Lax, Waives};
use crate::table::{Dialect, Role, Tool, key, own};

/// Where several tools share a program, the first one gives the command its name and role.
pub(crate) static TOOLS: &[&Tool] = &[
    &python::PYTEST,
    &python::UNITTEST,
    &python::TOX,
    &python::COVERAGE,
    &python::RUFF,
    &python::FLAKE8,
    &python::PYLINT,
    &python::MYPY,
    &python::PYRIGHT,
    &javascript::VITEST,
    &javascript::VITEST_COVERAGE,
    &javascript::JEST,
    &javascript::JEST_COVERAGE,
    &javascript::MOCHA,
    &javascript::AVA,
    &web::PLAYWRIGHT,
    &web::BUN,
    &web::DENO,
    &web::WEB_TEST_RUNNER,
    &web::ANGULAR,
    &javascript::OTHER_RUNNERS,
    &javascript::NYC,
    &javascript_lint::ESLINT,
    &javascript_lint::ESLINT_IGNORE,
    &javascript_lint::ESLINT_SUPPRESSIONS,
    &javascript_lint::BIOME,
    &javascript_lint::TYPESCRIPT,
    &javascript_lint::TYPESCRIPT_BASE,
    &javascript_lint::TYPESCRIPT_APP,
    &rust::CARGO_TEST,
    &rust::CARGO_CONFIG,
    &rust::NEXTEST,
    &rust::CLIPPY,
    &rust::PACKAGE_LINTS,
    &rust::WORKSPACE_LINTS,
    &rust::COVERAGE,
    &functional::MIX,
    &functional::EUNIT,
    &functional::COMMON_TEST,
    &functional::HASKELL,
    &go::GO_TEST,
    &go::GO_VET,
    &go::GOLANGCI,
    &go::COVERAGE,
    &jvm::MAVEN,
    &jvm::GRADLE,
    &jvm::SBT,
    &dotnet::DOTNET_TEST,
    &dotnet::PROJECT,
    &dotnet::BUILD_PROPERTIES,
    &dotnet::ANALYZERS,
    &CTEST,
    &scripting::RSPEC,
    &scripting::PHPUNIT,
    &CODECOV,
    &PRE_COMMIT,
    &OTHER_LINTERS,
    &FORMATTERS,
    &TRUEGREEN,
];

static CTEST: Tool = Tool {
    programs: &["ctest"],
    keys: &[
        key(Filter, "-R --tests-regex"),
        key(Filter, "-L --label-regex"),
        key(Waives, "-E --exclude-regex"),
        key(Waives, "-LE --label-exclude"),
        key(Waives, "--repeat"),
        key(Lax, "-N --show-only"),
    ],
    ..Tool::new("ctest", Role::Test)
};

static CODECOV: Tool = Tool {
    sources: &[own("codecov.y*ml", ""), own(".codecov.y*ml", ""), own(".github/codecov.y*ml", "")],
    keys: &[
        key(Floor, "coverage/status/*/**/target"),
        key(Ceiling, "coverage/status/*/**/threshold").or("0"),
        key(Lax, "coverage/status/*/**/informational"),
        key(Excludes(Dialect::Anchored), "ignore coverage/ignore"),
    ],
    inherits: false,
    ..Tool::new("codecov", Role::Coverage)
};

static PRE_COMMIT: Tool = Tool {
    programs: &["pre-commit run", "prek run", "pre-commit", "prek", "lefthook run", "lint-staged"],
    sources: &[own(".pre-commit-config.yaml", "")],
    keys: &[key(Excludes(Regex), "exclude"), key(Includes(Regex), "files")],
    inherits: false,
    ..Tool::new("pre-commit", Role::Lint)
};

static OTHER_LINTERS: Tool = Tool {
    programs: &["staticcheck", "oxlint", "xo", "standard", "bandit", "shellcheck", "stylelint"],
    ..Tool::new("linter", Role::Lint)
};

static FORMATTERS: Tool = Tool {
    programs: &["cargo fmt", "ruff format", "black", "isort", "prettier", "gofmt", "dotnet format"],
    ..Tool::new("formatter", Role::Format)
};

static TRUEGREEN: Tool = Tool {
    programs: &["truegreen check", "truegreen audit", "truegreen gate", "truegreen hook"],
    keys: &[key(Filter, "--fail-on --tier --base"), key(Waives, "--accept")],
    ..Tool::new("truegreen", Role::Gate)
};

/// A coverage minimum that a script or variable enforces by its own means.
pub(crate) static COVERAGE_GATE: Tool =
    Tool { keys: &[key(Floor, "--minimum")], ..Tool::new("coverage", Role::Coverage) };
