//! The output of `cargo test --message-format=json`, with both streams in one.
//!
//! Child processes write into the middle of result lines. So the closing list of failures decides
//! what failed, and each binary's totals must account for the tests that were seen.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus, pattern};

use crate::cargo::{self, Message};
use crate::{ReadError, decoded};

const MOST_OUTPUT_BYTES: usize = 64 * 1024;

static TOTALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"test result: [A-Za-z]+\. ([0-9]+) passed; ([0-9]+) failed; ([0-9]+) ignored")
});
static PANIC_PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"panicked at (.+):([0-9]+):[0-9]+"));

/// Suites are named as nextest names binaries: `package`, `package::test`, `package::bin/name`.
/// Doctests are in `crate::doc/`.
pub fn read(source: impl Read) -> Result<Report, ReadError> {
    let mut report = Report::default();
    let mut binaries: HashMap<String, String> = HashMap::new();
    let mut suite: Option<Suite> = None;
    // A build that fails may be followed by one of fewer packages.
    let mut built = None;
    for line in decoded(source)?.printed_lines() {
        let line = line?;
        if built != Some(true) {
            match cargo::message(&line) {
                Some(Message::CompilerArtifact { package_id, target, executable: Some(path) }) => {
                    binaries.insert(file_name(&path).to_owned(), suite_name(&package_id, &target));
                }
                Some(Message::BuildFinished { success }) => built = Some(success),
                _ => {}
            }
        } else if let Some(name) = announced(&line, &binaries) {
            let ended = suite.replace(Suite { name, ..Suite::default() });
            ended.into_iter().for_each(|suite| suite.close(&mut report));
        } else if let Some(suite) = &mut suite {
            suite.take(&line, &mut report);
        }
    }
    suite.into_iter().for_each(|suite| suite.close(&mut report));
    built.map(|_| report).ok_or(ReadError::Empty)
}

/// The line that a panic message points at.
pub fn panic_location(message: &str) -> Option<Location> {
    let found = PANIC_PLACE.captures(message)?;
    Some(Location::new(&found[1], found[2].parse().ok()))
}

/// A panic's own words, without the backtrace and the advice about one.
pub fn without_backtrace(output: &str) -> String {
    let own = output.lines().take_while(|line| !line.starts_with("stack backtrace:"));
    let own = own.filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE"));
    own.collect::<Vec<_>>().join("\n")
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn suite_name(package_id: &str, target: &cargo::Target) -> String {
    let package = cargo::package_name(package_id);
    match target.kind.first().map(String::as_str) {
        Some("test") => format!("{package}::{}", target.name),
        Some(kind @ ("bin" | "example" | "bench")) => format!("{package}::{kind}/{}", target.name),
        _ => package.to_owned(),
    }
}

fn announced(line: &str, binaries: &HashMap<String, String>) -> Option<String> {
    if let Some((_, name)) = line.split_once("   Doc-tests ") {
        return Some(format!("{}::doc/", name.trim()));
    }
    let (_, rest) = line.split_once("     Running ")?;
    binaries.get(file_name(rest.trim_end().strip_suffix(')')?)).cloned()
}

#[derive(Default)]
struct Suite {
    name: String,
    /// Edition 2024 runs a crate's doctests in two blocks.
    block: Option<Block>,
    has_failure: bool,
    /// What was printed outside any block, which is all that a custom harness leaves.
    other_output: String,
    failed_exit: bool,
}

#[derive(Default)]
struct Block {
    /// `None` for a test whose result line was broken up.
    tests: BTreeMap<String, Option<TestStatus>>,
    outputs: HashMap<String, String>,
    /// The test whose captured output is being printed.
    printing: Option<String>,
    /// The names under the latest `failures:` heading.
    failures: Option<Vec<String>>,
}

impl Suite {
    fn take(&mut self, line: &str, report: &mut Report) {
        let Some(block) = &mut self.block else {
            let words: Vec<&str> = line.split(' ').collect();
            if matches!(words[..], [.., first, _, "test" | "tests"] if first.ends_with("running")) {
                self.block = Some(Block::default());
            } else if line.starts_with("error: test failed")
                || line.starts_with("error: doctest failed")
            {
                self.failed_exit = true;
            } else if !self.failed_exit && self.other_output.len() < MOST_OUTPUT_BYTES {
                self.other_output.extend([line, "\n"]);
            }
            return;
        };
        let totals = line.contains("test result: ").then(|| TOTALS.captures(line)).flatten();
        let totals =
            totals.map(|found| [1, 2, 3].map(|at| found[at].parse().unwrap_or(usize::MAX)));
        match totals {
            Some(totals) if block.ends_with(totals) => self.end_block(Some(totals), report),
            _ => block.take(line),
        }
    }

    fn end_block(&mut self, totals: Option<[usize; 3]>, report: &mut Report) {
        let Some(mut block) = self.block.take() else { return };
        for name in block.failures.take().unwrap_or_default() {
            block.tests.insert(name, Some(TestStatus::Failed));
        }
        let is_doc = self.name.ends_with("::doc/");
        let expected =
            totals.map(|totals| totals.iter().fold(0, |sum: usize, n| sum.saturating_add(*n)));
        if !is_doc && Some(block.tests.len()) > expected {
            // trybuild and its like print result lines of their own, named by file.
            block.tests.retain(|name, _| !name.contains(".rs"));
        }
        match expected {
            None => report.trouble.push(format!("{} ended before its last test did", self.name)),
            Some(expected) if block.tests.len() < expected => {
                let seen = block.tests.len();
                report
                    .trouble
                    .push(format!("{} names only {seen} of its {expected} tests", self.name));
            }
            Some(_) => {}
        }
        let mut tests = Vec::new();
        for (name, status) in &block.tests {
            let Some(status) = status.or(totals.map(|_| TestStatus::Passed)) else { continue };
            self.has_failure |= status == TestStatus::Failed;
            let message = without_backtrace(block.outputs.get(name).map_or("", String::as_str));
            let (name, location) = match doctest(name).filter(|_| is_doc) {
                Some((name, location)) => (name, Some(location)),
                None => (name.clone(), panic_location(&message)),
            };
            let test = TestResult::new(&self.name, vec![name], " > ", status).saying(&message);
            tests.push(TestResult { location, ..test });
        }
        if is_doc {
            // An item's doctests share a name, and are told apart by their order.
            tests.sort_by(|a, b| a.location.cmp(&b.location));
        }
        report.tests.extend(tests);
    }

    fn close(mut self, report: &mut Report) {
        let cut_short = self.block.is_some();
        self.end_block(None, report);
        if self.failed_exit && !self.has_failure && !cut_short {
            let message = without_backtrace(&self.other_output);
            report.tests.push(TestResult::of_suite(&self.name, Scope::Suite, &message));
        }
    }
}

/// A doctest's name without its line number, which moves, and where it is.
fn doctest(name: &str) -> Option<(String, Location)> {
    let (rest, line) = name.strip_suffix(')')?.rsplit_once("(line ")?;
    let (file, _) = rest.split_once(" - ")?;
    Some((rest.trim_end_matches([' ', '-']).to_owned(), Location::new(file, line.parse().ok())))
}

impl Block {
    /// Captured output can hold a nested run's totals; the real ones follow the list of failures.
    fn ends_with(&self, [_, failed, _]: [usize; 3]) -> bool {
        let listed = self.failures.as_deref().unwrap_or_default();
        self.printing.is_none()
            && listed.len() == failed
            && (self.outputs.is_empty()
                || listed.iter().any(|name| self.outputs.contains_key(name)))
    }

    fn take(&mut self, line: &str) {
        let heading = line.strip_prefix("---- ").and_then(|rest| rest.strip_suffix(" ----"));
        if let Some(name) = heading.map(|name| name.strip_suffix(" stdout").unwrap_or(name))
            && self.tests.contains_key(name)
        {
            self.printing = Some(name.to_owned());
        } else if line == "failures:" {
            (self.printing, self.failures) = (None, Some(Vec::new()));
        } else if let Some(name) = &self.printing {
            let output = self.outputs.entry(name.clone()).or_default();
            if output.len() < MOST_OUTPUT_BYTES {
                output.extend([line, "\n"]);
            }
        } else if let (Some(failures), Some(name)) = (&mut self.failures, line.strip_prefix("    "))
        {
            failures.push(name.to_owned());
        } else {
            self.take_results(line);
        }
    }

    fn take_results(&mut self, mut line: &str) {
        while let Some((head, rest)) = line.split_once(" ... ") {
            line = rest;
            let start =
                head.strip_prefix("test ").or(head.rsplit_once("test ").map(|(_, name)| name));
            let Some(name) = start else { continue };
            let modes = [" - should panic", " - compile fail", " - compile"];
            let name = modes.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name);
            let status = match rest {
                _ if rest.starts_with("ok") => Some(TestStatus::Passed),
                _ if rest.starts_with("FAILED") => Some(TestStatus::Failed),
                _ if rest.starts_with("ignored") => Some(TestStatus::Skipped),
                _ => None,
            };
            self.tests.insert(name.trim_end().to_owned(), status);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::listed;

    fn run(output: &str) -> Report {
        let head = r#"{"reason":"compiler-artifact","package_id":"path+file:///x/shop#1.0.0","target":{"name":"it","kind":["test"]},"executable":"/x/deps/it-1a"}
{"reason":"build-finished","success":true}
     Running tests/it.rs (deps/it-1a)
"#;
        read(format!("{head}{output}").as_bytes()).unwrap()
    }

    #[test]
    fn noise_inside_result_lines_loses_nothing() {
        let report = run("
running 4 tests
test a ... noise
ok
noisetest b - should panic ... ok
test tests/ui/x.rs ... ok
test c ... ignored, slow
test d ... noise
FAILED

failures:

---- d stdout ----
test result: ok. 1 passed; 0 failed; 0 ignored
thread 'd' panicked at tests/it.rs:9:5:
boom
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

failures:
    d

test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured
error: test failed, to rerun pass `--test it`
");
        let expected = ["a Passed", "b Passed", "c Skipped", "d Failed"];
        assert_eq!(listed(&report), expected.map(|line| format!("shop::it > {line}")));
        assert_eq!(report.tests[3].location, Some(Location::new("tests/it.rs", Some(9))));
        assert!(report.tests[3].message().ends_with("boom"));
        assert!(report.trouble.is_empty());
    }

    #[test]
    fn a_binary_without_totals_or_with_too_few_names_is_trouble() {
        let early = run("running 2 tests\ntest a ... ok\ntest b ... ");
        assert_eq!(early.trouble, ["shop::it ended before its last test did"]);
        assert_eq!(listed(&early), ["shop::it > a Passed"]);
        let terse = run("running 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored\n");
        assert_eq!(terse.trouble, ["shop::it names only 0 of its 2 tests"]);
    }

    #[test]
    fn a_custom_harness_that_fails_is_a_failed_suite() {
        let report = run("bad table\nerror: test failed, to rerun pass `--test it`\n");
        assert_eq!(listed(&report), ["shop::it Failed Suite"]);
        assert_eq!(report.tests[0].message(), "bad table");
    }

    #[test]
    fn doctests_are_named_without_their_line() {
        let report = run("   Doc-tests shop
running 2 tests
test src/lib.rs - (line 3) ... ok
test src/lib.rs - add (line 12) - compile fail ... ok
test result: ok. 2 passed; 0 failed; 0 ignored
");
        let expected = ["shop::doc/ > src/lib.rs Passed", "shop::doc/ > src/lib.rs - add Passed"];
        assert_eq!(listed(&report), expected);
    }
}
