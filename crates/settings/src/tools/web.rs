//! Bun's and Deno's test runners, and those that drive a browser.

use super::javascript::EXTENSIONS;
use crate::table::Dialect::{Anchored, Floating, Regex};
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own, shared};

pub(super) static PLAYWRIGHT: Tool = Tool {
    programs: &["playwright test"],
    sources: &[own("playwright.config.{ts,js,mts,mjs,cts,cjs}", "")],
    keys: &[
        key(Includes(Anchored), "testDir"),
        key(Includes(Regex), "@"),
        key(Picks, "testMatch").minor(),
        key(Waives, "testIgnore"),
        key(Waives, "projects/*/testIgnore").minor(),
        key(Picks, "--project --config -c").minor(),
        key(Filter, "grep --grep -g"),
        key(Filter, "grepInvert --grep-invert -G"),
        key(Filter, "shard --shard --test-list --test-list-invert"),
        key(Lax, "--list --last-failed --only-changed --pass-with-no-tests"),
        key(Lax, "ignoreSnapshots --ignore-snapshots"),
        key(Lax, "-u --update-snapshots"),
        key(OneOf("{all,changed}"), "updateSnapshots"),
        key(Strict, "forbidOnly --forbid-only"),
        key(Strict, "failOnFlakyTests --fail-on-flaky-tests"),
        key(Ceiling, "retries --retries").or("0"),
    ],
    extensions: EXTENSIONS,
    inherits: false,
    replay_keeps: Some("use webServer tsconfig build outputDir reporter workers"),
    ..Tool::new("playwright", Role::Test)
};

pub(super) static BUN: Tool = Tool {
    programs: &["bun test"],
    sources: &[shared("bunfig.toml", "test")],
    keys: &[
        key(Includes(Anchored), "root"),
        key(Includes(Regex), "@"),
        key(Excludes(Floating), "pathIgnorePatterns --path-ignore-patterns"),
        key(Picks, "--test-name-pattern -t"),
        key(Filter, "--filter --shard"),
        key(Lax, "--only --changed --pass-with-no-tests"),
        key(Lax, "-u --update-snapshots"),
        key(Ceiling, "retry --retry").or("0"),
        key(Strict, "coverage --coverage").policy(),
        key(Floor, "coverageThreshold").policy(),
        key(Floor, "coverageThreshold/*").policy(),
        key(Waives, "coveragePathIgnorePatterns").policy(),
    ],
    extensions: EXTENSIONS,
    marks: &["bun:test"],
    replay_keeps: Some("coverage* reporter smol"),
    ..Tool::new("bun", Role::Test)
};

pub(super) static DENO: Tool = Tool {
    programs: &["deno test"],
    sources: &[shared("deno.{json,jsonc}", "test")],
    keys: &[
        key(Includes(Anchored), "include @"),
        key(Excludes(Anchored), "exclude --ignore"),
        key(Filter, "--filter"),
        key(Lax, "--no-run --permit-no-files"),
        key(Lax, "--no-check"),
        key(Strict, "--doc"),
    ],
    extensions: EXTENSIONS,
    marks: &["Deno.test"],
    replay_keeps: Some("permissions"),
    ..Tool::new("deno", Role::Test)
};

pub(super) static WEB_TEST_RUNNER: Tool = Tool {
    programs: &["web-test-runner", "wtr"],
    sources: &[own("web-test-runner.config.{mjs,cjs,js}", "")],
    keys: &[
        key(Includes(Anchored), "files @ --files"),
        key(Picks, "--group"),
        key(Filter, "testFramework/config/{grep,fgrep}"),
        key(Lax, "--update-snapshots"),
        key(Ceiling, "testFramework/config/retries").or("0"),
        key(Floor, "coverageConfig/threshold/*").policy(),
    ],
    extensions: EXTENSIONS,
    inherits: false,
    replay_keeps: Some("browsers plugins middleware nodeResolve rootDir port coverage*"),
    ..Tool::new("web-test-runner", Role::Test)
};

pub(super) static ANGULAR: Tool = Tool {
    programs: &["ng test"],
    sources: &[own("angular.json", "")],
    keys: &[
        key(Waives, "projects/*/architect/test/options/exclude +--exclude"),
        key(Picks, "projects/*/architect/test/options/include --include"),
        key(Filter, "projects/*/architect/test/options/filter --filter"),
        key(Lax, "--list-tests"),
    ],
    extensions: EXTENSIONS,
    inherits: false,
    ..Tool::new("ng test", Role::Test)
};
