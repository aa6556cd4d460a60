//! hspec's `checks` format: a tree of groups whose leaves end in a mark, then each failure.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{TestStatus, pattern};

use super::{Case, PLACE, Results, Totals, depth};

/// The second form of each mark is for a locale without Unicode. A slow test's time may follow.
static LEAF: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.*) \[([✔v✘x‐-])\](?: \([0-9]+ms\))?$"));
static SUMMARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([0-9]+) examples?, ([0-9]+) failures?(?:, [0-9]+ pending)?$"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^  [0-9]+\) "));

pub(super) fn read(listing: &[&str], run: &[&str]) -> Results {
    let listed = listed(listing);
    let mut reports = failure_reports(run).into_iter();
    let (mut tests, mut rest) = (Vec::new(), run);
    for (written, names) in &listed {
        // A test's own output may stand before its name, on the same line.
        let found = rest.iter().enumerate().find_map(|(at, line)| {
            let (_, [text, mark]) = LEAF.captures(line)?.extract();
            text.ends_with(written).then_some((at, mark))
        });
        let Some((at, mark)) = found else { continue };
        rest = &rest[at + 1..];
        let (status, details) = match mark {
            "✔" | "v" => (TestStatus::Passed, Vec::new()),
            "✘" | "x" => {
                let own = |(heading, _): &(&str, _)| heading.ends_with(written.trim());
                (TestStatus::Failed, reports.find(own).map(|(_, it)| it).unwrap_or_default())
            }
            _ => (TestStatus::Skipped, Vec::new()),
        };
        tests.push(Case { names: names.clone(), status, details });
    }
    let summaries = run.iter().filter_map(|line| {
        let found = SUMMARY.captures(line)?;
        Some(Totals { tests: found[1].parse().ok()?, failures: found[2].parse().ok()? })
    });
    let totals = summaries
        .reduce(|a, b| Totals { tests: a.tests + b.tests, failures: a.failures + b.failures });
    Results { tests, listed: listed.len(), totals }
}

/// Each test of a dry run: its line without the mark, and its names.
fn listed<'a>(listing: &[&'a str]) -> Vec<(&'a str, Vec<String>)> {
    let (mut tests, mut groups) = (Vec::new(), Vec::new());
    for line in listing.iter().filter(|line| !line.trim().is_empty()) {
        groups.truncate(depth(line));
        let leaf = LEAF.captures(line).and_then(|found| found.get(1)).map(|text| text.as_str());
        groups.push(leaf.unwrap_or(line).trim().to_owned());
        tests.extend(leaf.map(|written| (written, groups.clone())));
    }
    tests
}

/// What follows `Failures:`, in order: each one's heading, then its place and message.
fn failure_reports<'a>(run: &[&'a str]) -> Vec<(&'a str, Vec<String>)> {
    let start = run.iter().position(|line| *line == "Failures:").unwrap_or(run.len());
    let headings = (start..run.len()).filter(|&at| HEADING.is_match(run[at]));
    let report = |at: usize| {
        let place = Some(&run[at - 1]).filter(|line| PLACE.is_match(line));
        let is_own = |line: &&&str| line.is_empty() || line.starts_with("       ");
        let details = place.into_iter().chain(run[at + 1..].iter().take_while(is_own));
        (run[at].trim_end(), details.map(|line| (*line).to_owned()).collect())
    };
    headings.map(report).collect()
}
