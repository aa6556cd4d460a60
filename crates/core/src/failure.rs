//! Tells whether two failures are the same failure.
//!
//! Messages are compared without what varies from run to run or with unrelated edits: addresses,
//! times, temporary paths, line numbers and stack frames.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::{TestResult, pattern, plain};

static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          0x[0-9a-fA-F]{6,}
        | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
        | (?:\d{4}[-/]\d\d[-/]\d\d[T\x20])?\d\d:\d\d:\d\d(?:[.,]\d+)?
        | (?:/private)?(?:/tmp|/var/tmp|/var/folders)/[[:graph:]--['\x22)]]*
        | [\w./@-]*\.[a-zA-Z]{1,4}(?::\d+){1,2}
        | \b1[6-9]\d{8}(?:\d{3})?(?:\.\d+)?\b
        | Makefile:\d+ | ^\d+:\d+
        | \bline\x20\d+
        | \b(?:goroutine|pid|PID|seed)[\x20=:]+\d+
        | thread\x20'[[:print:]--']*'(?:\x20\(\d+\))?
        | (?:\(|\b(?:in|took|after|[Tt]ime:?|[Dd]uration:?)\x20+|\t)\d+(?:\.\d+)?\x20?(?:ms|s|sec|seconds)\b
        | duration_ms:?\x20[\d.]+",
    )
});

static STACK_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:at |❯ |File ").*(?::[0-9]+|line [0-9]+|<anonymous>)"#));

/// Lines that say all is well, and counts of what passed.
static GOOD_NEWS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          ^(?:ok|OK|PASS(?:ED)?|pass(?:ed)?|---\x20PASS|===\x20RUN|1\.\.\d+|Compiling|Checking|Finished
             |Downloading|Downloaded|make(?:\[\d+\])?:\x20(?:Entering|Leaving))\b[[:print:]\t]*
        | ^[[:print:]]*(?:\.\.\.\x20?|:\x20)(?:ok|OK|PASS(?:ED)?)$
        | ^[[:print:]]*\[\x20*\d+%\]$
        | \b(?:Ran|[Rr]unning|collected)\x20\d+\x20(?:tests?|items?)
        | \b\d+\x20(?:passed|passing|total)\b,?
        | ^\#\x20(?:tests|pass|suites)\x20\d+
        | ^[.=\x20-]+ | [=\x20]+$",
    )
});

fn steady_line(line: &str) -> String {
    let line = VOLATILE.replace_all(line.trim(), "_");
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `message` without what varies between runs of the same failure.
pub(crate) fn steady(message: &str) -> String {
    let lines = message.lines().filter(|line| !STACK_FRAME.is_match(line.trim_start()));
    lines.map(steady_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Whether a test fails now as it did at the base.
pub fn fails_alike(now: &TestResult, base: &TestResult) -> bool {
    let attempts = |test: &TestResult| -> Vec<String> {
        let mut messages: Vec<String> = test.messages.iter().map(|text| steady(text)).collect();
        messages.dedup();
        if messages.is_empty() { vec![String::new()] } else { messages }
    };
    let (now, base) = (attempts(now), attempts(base));
    if now.iter().any(|message| base.contains(message)) {
        return true;
    }
    // A message that differed between attempts at the base holds random values, or an arbitrary
    // order. The words that one side always has must then turn up on the other.
    base.len() > 1 && always_among(&base, &now) && always_among(&now, &base)
}

/// Whether each word that all of `messages` have is in one of `others`.
fn always_among(messages: &[String], others: &[String]) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
    }
    let known: HashSet<&str> = others.iter().flat_map(|other| words(other)).collect();
    let mut unknown = words(&messages[0]).filter(|word| !known.contains(word));
    !unknown.any(|word| messages.iter().all(|message| words(message).any(|other| other == word)))
}

/// The lines of a failed step's output that may be why it failed, steadied and sorted.
///
/// Any line that is not plainly good news counts, so that an unfamiliar complaint is never lost.
pub fn complaints(output: &str) -> Vec<String> {
    let output = plain(output);
    let lines = output
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with(['✓', '✔']) && !STACK_FRAME.is_match(line));
    let mut kept: Vec<String> = lines
        .map(|line| steady_line(&GOOD_NEWS.replace_all(line, "")))
        .filter(|line| !line.is_empty())
        .collect();
    kept.sort_unstable();
    kept
}

/// Whether every complaint of `now` was made as often at the base. Both lists are sorted.
pub(crate) fn no_new_complaint(now: &[String], base: &[String]) -> bool {
    let mut base = base.iter();
    now.iter().all(|complaint| base.any(|old| old == complaint))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TestStatus;

    fn alike(now: &[&str], base: &[&str]) -> bool {
        let failure = |messages: &[&str]| {
            let test = TestResult::new("s", vec!["t".into()], "::", TestStatus::Failed);
            messages.iter().fold(test, |test, message| test.saying(message))
        };
        fails_alike(&failure(now), &failure(base))
    }

    #[test]
    fn addresses_lines_frames_and_temporary_paths_do_not_make_a_failure_new() {
        for (now, base) in [
            ("<Cart at 0x7f3a12bc> != 3", "<Cart at 0x55aa00ff> != 3"),
            ("weight_test.go:31: got 453", "mass_test.go:22: got 453"),
            ("boom\n    at run (src/a.js:3:9)", "boom\n    at go (src/b.js:1:2)\n    at x.js:1:1"),
            ("no file /tmp/pytest-3/a0/x.txt", "no file /tmp/pytest-4/a0/x.txt"),
            (
                "thread 'a' (71) panicked at src/a.rs:3:5:",
                "thread 'b' (9) panicked at src/a.rs:9:5:",
            ),
        ] {
            assert!(alike(&[now], &[base]), "{now}");
        }
    }

    #[test]
    fn another_value_or_error_is_another_failure() {
        assert!(!alike(&["assert 4 == 3"], &["assert 5 == 3"]));
        assert!(!alike(&["KeyError: 'a'"], &["assert 5 == 3"]));
        assert!(!alike(&["got 3s, want 5s"], &["got 4s, want 5s"]));
    }

    #[test]
    fn only_the_words_that_varied_at_the_base_are_ignored() {
        let base = ["token ab12 expired: 401", "token 9f3c expired: 401"];
        assert!(alike(&["token 77aa expired: 401", "token 0b0b expired: 401"], &base));
        assert!(!alike(&["token 77aa expired: 500", "token 0b0b expired: 500"], &base));
        assert!(alike(&["{c, a, b} != {}"], &["{a, b, c} != {}", "{b, a, c} != {}"]));
        assert!(!alike(&["{c, a} != {}"], &["{a, b, c} != {}", "{b, a, c} != {}"]));
    }

    #[test]
    fn a_new_passing_test_is_no_new_complaint_but_a_second_failure_is() {
        let base = complaints("ok 1 adds\nwanted 3, got 4\n1 failed, 1 passed in 0.31s\n");
        let grown =
            complaints("ok 1 adds\nok 2 new\nwanted 3, got 4\n1 failed, 2 passed in 2.0s\n");
        let worse = complaints("wanted 1, got 0\nwanted 3, got 4\n");
        let twice = complaints("wanted 3, got 4\nwanted 3, got 4\n");
        assert!(no_new_complaint(&grown, &base));
        assert!(!no_new_complaint(&worse, &base));
        assert!(!no_new_complaint(&twice, &base));
    }
}
