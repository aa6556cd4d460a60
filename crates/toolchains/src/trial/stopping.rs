//! Ends a run at its first failure.

use crate::Site;
use crate::configured::CONFIGURED;

/// For each runner, the words of ours that make it go on after a failure, and those that stop it.
/// Jest and node:test have none that stop within a file, and are stopped by probes.
pub(super) const FLAGS: [(&str, &str, &str); 7] = [
    ("pytest", "--maxfail=0", "--maxfail=1"),
    ("unittest", "", "--failfast"),
    ("vitest", "--bail=0", "--bail=1"),
    ("mocha", "--no-bail", "--bail"),
    ("libtest", "--no-fail-fast", ""),
    ("nextest", "--no-fail-fast", "--fail-fast"),
    ("go test", " -json", " -json -failfast"),
];

/// All that can be asked of a command that we do not look into.
const VARIABLES: &str = r#"export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --maxfail=1" MOCHA_OPTIONS="$MOCHA_OPTIONS --bail"
export GOFLAGS="${GOFLAGS-$(go env GOFLAGS 2>/dev/null)} -failfast""#;

/// The whole line of a runner that no flag stops.
pub(super) fn around(runner: &str, line: String, site: &Site<'_>) -> String {
    match runner {
        CONFIGURED => format!("{VARIABLES}\n{line}"),
        // Stable Rust's test binaries have no such flag, but they end when nobody reads their output.
        "libtest" => {
            let ended = site.out_file("ended");
            let until_a_failure = r"sed '/^test .* \.\.\. FAILED$/q'";
            format!(
                "{{ ({line}\n); echo $? >{ended}; }} 2>&1 | {until_a_failure}; exit $(cat {ended})"
            )
        }
        _ => line,
    }
}
