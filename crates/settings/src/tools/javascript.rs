//! The test runners and coverage tools of JavaScript and TypeScript.

use serde_json::json;

use crate::path;
use crate::side::Side;
use crate::table::Dialect::{Anchored, Floating, Regex};
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own, shared};
use crate::value::{self, Value};

pub(super) const EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts vue svelte";

const VITEST_FILE: &str = "vitest.config.{ts,mts,cts,js,mjs,cjs}";
const VITE_FILE: &str = "vite.config.{ts,mts,cts,js,mjs,cjs}";

pub(super) static VITEST: Tool = Tool {
    programs: &["vitest"],
    sources: &[own(VITEST_FILE, "test"), shared(VITE_FILE, "test")],
    keys: &[
        key(Includes(Anchored), "include").or("**/*.{test,spec}.?(c|m)[jt]s?(x)"),
        key(Excludes(Anchored), "exclude +--exclude"),
        key(Includes(Anchored), "dir --dir"),
        key(Includes(Regex), "@"),
        key(Filter, "testNamePattern -t --testNamePattern --shard"),
        key(Lax, "changed --changed"),
        key(Waives, "projects/**/exclude").minor(),
        key(Picks, "--config -c --project").minor(),
        key(Lax, "passWithNoTests --passWithNoTests"),
        key(Lax, "update -u --update"),
        key(Lax, "allowOnly --allowOnly"),
        key(Lax, "dangerouslyIgnoreUnhandledErrors --dangerouslyIgnoreUnhandledErrors"),
        key(Lax, "--version --help"),
        key(Ceiling, "retry --retry").or("0"),
        key(Strict, "expect/requireAssertions"),
        key(Strict, "typecheck/enabled --typecheck --typecheck.enabled").minor(),
        key(Floor, "coverage/thresholds/lines --coverage.thresholds.lines").policy(),
        key(Floor, "coverage/thresholds/functions --coverage.thresholds.functions").policy(),
        key(Floor, "coverage/thresholds/branches --coverage.thresholds.branches").policy(),
        key(Floor, "coverage/thresholds/statements --coverage.thresholds.statements").policy(),
        key(Floor, "coverage/thresholds/*/{lines,functions,branches,statements}").policy(),
        key(Strict, "coverage/thresholds/{100,perFile}").policy(),
        key(Strict, "coverage/enabled --coverage --coverage.enabled !--no-coverage").policy(),
    ],
    extensions: EXTENSIONS,
    replay_keeps: Some("alias root deps server css coverage environment transformMode typecheck"),
    ..Tool::new("vitest", Role::Test)
};

pub(super) static VITEST_COVERAGE: Tool = Tool {
    sources: &[shared(VITEST_FILE, "test/coverage"), shared(VITE_FILE, "test/coverage")],
    keys: &[key(Includes(Anchored), "include"), key(Excludes(Floating), "exclude")],
    extensions: EXTENSIONS,
    ..Tool::new("vitest coverage", Role::Coverage)
};

pub(super) static JEST: Tool = Tool {
    programs: &["jest", "react-scripts test"],
    sources: &[own("jest.config.{js,ts,mjs,mts,cjs,cts,json}", ""), shared("package.json", "jest")],
    keys: &[
        key(Includes(Anchored), "testMatch --testMatch"),
        key(Includes(Anchored), "roots --roots"),
        key(Includes(Regex), "testRegex --testRegex"),
        key(Includes(Regex), "@ --testPathPattern --testPathPatterns"),
        key(Excludes(Regex), "testPathIgnorePatterns --testPathIgnorePatterns"),
        key(Excludes(Regex), "modulePathIgnorePatterns"),
        key(Picks, "--config -c --selectProjects").minor(),
        key(Waives, "--ignoreProjects"),
        key(Filter, "--shard --changedSince"),
        key(Filter, "testNamePattern -t --testNamePattern testResultsProcessor filter"),
        key(Lax, "passWithNoTests --passWithNoTests"),
        key(Lax, "updateSnapshot -u --updateSnapshot"),
        key(Lax, "--listTests --collectTests --showConfig --version --help"),
        key(Lax, "onlyChanged --onlyChanged -o --lastCommit --onlyFailures -f"),
        key(Floor, "testFailureExitCode --testFailureExitCode").or("1"),
        key(Floor, "coverageThreshold/*/*").policy(),
        key(Strict, "collectCoverage --collectCoverage --coverage !--no-coverage").policy(),
    ],
    extensions: EXTENSIONS,
    replay_keeps: Some(
        "moduleNameMapper modulePaths moduleDirectories moduleFileExtensions transform preset \
         transformIgnorePatterns roots rootDir resolver extensionsToTreatAsEsm testEnvironment \
         coverage* collectCoverage*",
    ),
    ..Tool::new("jest", Role::Test)
};

pub(super) static JEST_COVERAGE: Tool = Tool {
    sources: JEST.sources,
    keys: &[
        key(Includes(Anchored), "collectCoverageFrom"),
        key(Excludes(Regex), "coveragePathIgnorePatterns"),
    ],
    extensions: EXTENSIONS,
    ..Tool::new("jest", Role::Coverage)
};

pub(super) static MOCHA: Tool = Tool {
    programs: &["mocha", "_mocha"],
    sources: &[
        own(".mocharc.{cjs,js,mjs,yaml,yml,jsonc,json}", ""),
        shared("package.json", "mocha"),
    ],
    keys: &[
        key(Includes(Anchored), "spec +@"),
        key(Excludes(Anchored), "ignore exclude +--ignore +--exclude"),
        key(Filter, "grep fgrep --grep -g --fgrep -f"),
        key(Lax, "invert --invert -i"),
        key(Lax, "{dry-run,pass-on-failing-test-suite}"),
        key(Strict, "{forbid-only,forbid-pending,fail-zero,recursive}"),
        key(Strict, "check-leaks").minor(),
        key(Ceiling, "retries --retries").or("0"),
    ],
    extensions: EXTENSIONS,
    prepare: Some(|section, side, folder| over_manifest(section, side, folder, "mocha")),
    switches: Some(yargs_switch),
    replay_keeps: Some("require loader import node-option extension"),
    runs_any_file: true,
    ..Tool::new("mocha", Role::Test)
};

pub(super) static AVA: Tool = Tool {
    programs: &["ava"],
    sources: &[own("ava.config.{js,cjs,mjs}", ""), shared("package.json", "ava")],
    keys: &[
        key(Includes(Anchored), "files"),
        key(Includes(Anchored), "@"),
        key(Picks, "match --match -m"),
        key(Picks, "--config").minor(),
        key(Lax, "-u --update-snapshots"),
        key(Strict, "failWithoutAssertions").or("true"),
    ],
    extensions: EXTENSIONS,
    replay_keeps: Some("require nodeArguments extensions typescript babel workerThreads"),
    ..Tool::new("ava", Role::Test)
};

pub(super) static OTHER_RUNNERS: Tool = Tool {
    programs: &["node --test", "tap", "karma", "ember test", "testem"],
    keys: &[
        key(Picks, "--test-name-pattern"),
        key(Filter, "--test-skip-pattern --test-shard --grep --grep-invert --filter"),
        key(Includes(Anchored), "@"),
        key(Lax, "--test-only --test-update-snapshots --update-snapshots --pass-with-no-tests"),
        key(Ceiling, "--retries").or("0"),
    ],
    extensions: EXTENSIONS,
    ..Tool::new("test runner", Role::Test)
};

pub(super) static NYC: Tool = Tool {
    programs: &["nyc", "c8"],
    sources: &[
        own(".c8rc{,.json}", ""),
        own(".nycrc{,.json,.yml,.yaml}", ""),
        own("nyc.config.{js,cjs,mjs}", ""),
        shared("package.json", "nyc"),
        shared("package.json", "c8"),
    ],
    keys: &[
        key(Floor, "lines --lines").or("90"),
        key(Floor, "functions --functions"),
        key(Floor, "branches --branches"),
        key(Floor, "statements --statements"),
        key(Strict, "{check-coverage,100,all,per-file}"),
        key(Includes(Anchored), "include --include"),
        key(Excludes(Anchored), "exclude --exclude"),
    ],
    extensions: EXTENSIONS,
    extends: Some("extends"),
    prepare: Some(|section, side, folder| over_manifest(section, side, folder, "nyc")),
    switches: Some(yargs_switch),
    ..Tool::new("nyc", Role::Coverage)
};

/// Mocha and nyc read their key of package.json as well as their own file, and take each option in
/// camel case too.
fn over_manifest(section: Value, side: &Side, folder: &str, key: &str) -> Value {
    let manifest = side.value(&path::join(folder, "package.json")).unwrap_or_default();
    let mut merged = json!({});
    for options in [&manifest[key], &section] {
        let options = value::entries(options).map(|(name, value)| (kebab(name), value.clone()));
        value::merge(&mut merged, options.collect());
    }
    merged
}

fn yargs_switch(name: &str, is_on: bool) -> Value {
    match name.strip_prefix("no-") {
        Some(name) => json!({ kebab(name): !is_on }),
        None => json!({ kebab(name): is_on }),
    }
}

fn kebab(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() {
            words.push('-');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
