//! tasty's console: a tree of groups whose leaves read `name: OK`. Its list joins names with dots.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{TestStatus, pattern};

use super::{Case, Results, Totals};

/// It ends the test's line, or a later one if the test prints. tasty-expected-failure adds the rest.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(OK|FAIL|TIMEOUT|SKIP|IGNORED)( \(expected[^)]*\)| \(unexpected[^)]*\))?(?: \([0-9.]+m?s\))?$",
    )
});
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:All ([0-9]+) tests passed|([0-9]+) out of ([0-9]+) tests failed)(?: \(.*\))?$")
});

pub(super) fn read(listing: &[&str], run: &[&str]) -> Results {
    let (mut tests, mut rest, mut started) = (Vec::new(), run, 0);
    for path in listing.iter().filter(|path| !path.is_empty()) {
        let mut lines = rest.iter().enumerate();
        let Some((at, (indent, name))) = lines.find_map(|(at, line)| Some((at, leaf(line, path)?)))
        else {
            continue;
        };
        started += 1;
        let mut lines = rest.iter().enumerate().skip(at);
        let Some((end, verdict)) =
            lines.find_map(|(end, line)| Some((end, VERDICT.captures(line)?)))
        else {
            break;
        };
        rest = &rest[end + 1..];
        let status = match (&verdict[1], verdict.get(2).map(|note| note.as_str())) {
            (_, Some(note)) if note.starts_with(" (expected") => TestStatus::Skipped,
            ("OK", None) => TestStatus::Passed,
            ("IGNORED", _) => TestStatus::Skipped,
            _ => TestStatus::Failed,
        };
        let margin = " ".repeat(indent + 2);
        let own = rest.iter().take_while(|line| line.starts_with(&margin)).count();
        let details = rest[..own].iter().filter(|line| {
            status == TestStatus::Failed && !line.ends_with("to rerun this test only.")
        });
        let groups = path[..path.len() - name.len()].strip_suffix('.');
        let names = groups.into_iter().chain([name]).map(str::to_owned).collect();
        tests.push(Case { names, status, details: details.map(|it| (*it).to_owned()).collect() });
        rest = &rest[own..];
    }
    let totals = run.iter().rev().find_map(|line| {
        let found = SUMMARY.captures(line)?;
        let number = |at| found.get(at).and_then(|digits| digits.as_str().parse().ok());
        Some(Totals { tests: number(1).or(number(3))?, failures: number(2).unwrap_or(0) })
    });
    Results { tests, listed: started, totals }
}

/// The indentation and the name, if `line` starts the result of the test at `path`.
fn leaf<'a>(line: &'a str, path: &str) -> Option<(usize, &'a str)> {
    let text = line.trim_start_matches(' ');
    let mut names = text.rmatch_indices(": ").map(|(end, _)| &text[..end]);
    let is_own =
        |name: &&str| path.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    Some((line.len() - text.len(), names.find(is_own)?))
}
