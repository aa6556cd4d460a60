//! Report files, and what runners print.

use std::io::Read;

use truegreen_core::{Coverage, Report, Scope, TestResult, complaints, fails_alike, plain};
use truegreen_reports::{
    Contents, Counts, Reading, bun, cargo, ctest, deno, events, gcov, go_test, jest, libtest,
    lines, read_any, v8,
};
use truegreen_toolchains::trial::Journal;

use crate::input::{first_line, halves};

/// Every format that `inspect` knows.
pub fn reports(bytes: &[u8]) {
    let Ok(reading) = read_any(bytes) else { return };
    let summary = reading.summary();
    assert_eq!(summary.to_string(), plain(&summary.to_string()));
    match &reading.contents {
        Contents::Tests(report) | Contents::Lint(report) => is_storable(report),
        Contents::Coverage(coverage) => adds_up(coverage),
        Contents::Mutation(_) => {}
    }
    if let Counts::Tests { total, passed, failed, skipped } = summary.counts {
        assert_eq!(passed + failed + skipped, total);
    }

    let (start, rest) = bytes.split_at(place_in(bytes));
    assert_eq!(read_any(start.chain(rest)).ok().as_ref(), Some(&reading), "in two pieces");
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else { return };
    if text.is_ascii() && !text.contains("encoding") {
        let wide = [0xFF, 0xFE].into_iter().chain(text.bytes().flat_map(|byte| [byte, 0]));
        assert_eq!(read_any(&Vec::from_iter(wide)[..]).ok().as_ref(), Some(&reading), "in UTF-16");
    }
    is_missed_if_cut(&reading, start);
}

/// Differs from one input to the next, and is the same for the same.
fn place_in(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |sum, byte| (sum * 31 + usize::from(*byte)) % bytes.len())
}

/// The start of a document is refused, or troubled, or holds all the results.
fn is_missed_if_cut(whole: &Reading, start: &[u8]) {
    // These are lists of records, and a cut between two leaves no trace.
    let is_listing = ["lcov", "go-cover", "go-test-json", "tap"].contains(&whole.format);
    let Ok(part) = read_any(start) else { return };
    if !is_listing && part.format == whole.format && part.summary().trouble.is_empty() {
        assert_eq!(part.summary().counts, whole.summary().counts, "cut at {}", start.len());
    }
}

fn adds_up(coverage: &Coverage) {
    for file in coverage.files.values() {
        for tally in [Some(file.lines()), file.branches(), file.statements()].into_iter().flatten()
        {
            assert!(tally.covered <= tally.total, "{tally:?}");
        }
    }
}

/// A stored result stands in for a run of the base, so it must come back as it was.
pub(crate) fn is_storable(report: &Report) {
    let stored = serde_json::to_vec(report).expect("a report is JSON");
    assert_eq!(&serde_json::from_slice::<Report>(&stored).expect("it was just written"), report);
    assert!(report.tests.iter().all(|test| !test.id.is_empty()), "a test without an id");
}

/// The name of a reader, and then its input. Those that take two files get the two halves.
pub fn runner_output(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (reader, text) = first_line(&text);
    let (first, second) = halves(text);
    let (whole, junit) = (text.as_bytes(), Some(second.as_bytes()).filter(|it| !it.is_empty()));
    let covered = |coverage: Coverage| {
        adds_up(&coverage);
        Report::default()
    };
    let report = match reader {
        "bun" => bun::read(first.as_bytes(), junit),
        "cargo" => cargo::read(whole),
        "ctest" => ctest::read(whole),
        "deno" => deno::read(first.as_bytes(), junit),
        "deno check" => deno::read_errors(whole),
        "events" => events::read(whole, "::"),
        "gcov" => gcov::read(whole).map(covered),
        "go" => go_test::read(whole, "shop").map(|run| run.report),
        "jest coverage" => jest::read_coverage(whole).map(covered),
        "libtest" => libtest::read(whole),
        "lines" => lines::read(whole),
        "v8" => v8::read(first.as_bytes()).map(|scripts| {
            let files = scripts.iter().filter_map(|it| Some((it.url.clone(), it.lines(second)?)));
            covered(Coverage { files: files.collect(), ..Coverage::default() })
        }),
        "journal" => return drop(Journal::read(text)),
        "failure" => return failure(first, second),
        _ => return,
    };
    report.iter().for_each(is_storable);
}

fn failure(message: &str, other: &str) {
    let [now, base] = [message, other].map(|said| TestResult::of_suite("a", Scope::Suite, said));
    assert!(fails_alike(&now, &now), "a failure is like itself");
    fails_alike(&now, &base);
    complaints(message);
    libtest::panic_location(&libtest::without_backtrace(message));
    assert_eq!(plain(&plain(message)), plain(message));
}
