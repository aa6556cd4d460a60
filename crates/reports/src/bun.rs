//! `bun test`. Its JUnit file has the cases, and only what it prints has their messages, their
//! retries and the files that did not load.

use std::collections::{HashMap, VecDeque};
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus, pattern, plain};

use crate::stream::Fault;
use crate::stream::xml::{self, Element, Visitor};
use crate::{ReadError, decoded};

const SEPARATOR: &str = " > ";
/// The name under which a hook fails.
const HOOK: &str = "(unnamed)";

static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$"));
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\((?:pass|fail|skip|todo)\)|[✓✗]) (.*?)(?: \(attempt ([0-9]+)\))?(?: \[[0-9.]+m?s\])?$",
    )
});
static HEADLINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:error|\w*Error)(?::|$)"));
static END: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^Ran [0-9]+ tests? across|^No tests found!"));

/// Bun writes no `junit` file if no test ran.
pub fn read(printed: impl Read, junit: Option<impl Read>) -> Result<Report, ReadError> {
    let mut log = Log::default();
    for line in decoded(printed)?.printed_lines() {
        log.take(plain(&line?).trim_end());
    }
    let cases = match junit {
        Some(junit) => xml::walk::<Document>(decoded(junit)?)?.cases,
        None if log.has_ended && log.results.is_empty() => Vec::new(),
        None => return Ok(Report::troubled("ended early, and wrote no report")),
    };
    let mut tests: Vec<TestResult> = Vec::new();
    let mut cases = cases.into_iter().peekable();
    while let Some(mut case) = cases.next() {
        let told = log.results.get_mut(&case.id).and_then(VecDeque::pop_front).unwrap_or_default();
        // Each attempt is a case of its own.
        for _ in 1..told.attempts {
            case = cases.next_if(|next| next.id == case.id).unwrap_or(case);
        }
        if case.status == TestStatus::Passed && told.attempts > 1 {
            case.status = TestStatus::Flaky;
        }
        if case.names.last().is_some_and(|name| name == HOOK) && case.status == TestStatus::Failed {
            case.scope = Scope::Suite;
        }
        let has_failed = matches!(case.status, TestStatus::Failed | TestStatus::Flaky);
        tests.push(if has_failed { case.saying(&told.message) } else { case });
    }
    tests.extend(log.unhandled);
    Ok(Report { tests, ..Report::default() })
}

#[derive(Default)]
struct Told {
    attempts: usize,
    message: String,
}

#[derive(Default)]
struct Log {
    file: String,
    /// What was printed since the last result.
    lines: Vec<String>,
    /// By id, in order.
    results: HashMap<String, VecDeque<Told>>,
    last_id: String,
    is_between_tests: bool,
    unhandled: Vec<TestResult>,
    has_ended: bool,
}

impl Log {
    fn take(&mut self, line: &str) {
        if let Some(found) = RESULT.captures(line) {
            self.last_id = format!("{}{SEPARATOR}{}", self.file, &found[2]);
            let attempts = found.get(3).and_then(|it| it.as_str().parse().ok()).unwrap_or(1);
            let told = Told { attempts, message: self.message() };
            self.results.entry(self.last_id.clone()).or_default().push_back(told);
        } else if let Some(why) = line.strip_prefix("  ^ ").filter(|_| self.lines.is_empty()) {
            // A time-out is told after its test's line.
            let last = self.results.get_mut(&self.last_id).and_then(VecDeque::back_mut);
            last.into_iter().for_each(|told| told.message = why.to_owned());
        } else if line == "# Unhandled error between tests" {
            self.is_between_tests = true;
            self.lines.clear();
        } else if self.is_between_tests && line.starts_with("-----") {
            if !self.lines.is_empty() {
                self.end_unhandled();
            }
        } else if let Some(found) = FILE.captures(line).filter(|_| self.follows_a_gap()) {
            self.file = found[1].to_owned();
            self.lines.clear();
        } else if !line.starts_with("::") {
            self.has_ended |= END.is_match(line);
            self.lines.push(line.to_owned());
        }
    }

    fn follows_a_gap(&self) -> bool {
        !self.is_between_tests && self.lines.last().is_some_and(String::is_empty)
    }

    fn end_unhandled(&mut self) {
        let message = self.message();
        let location = Some(Location::new(&self.file, None));
        let failure = TestResult::of_suite(&self.file, Scope::Suite, &message);
        self.unhandled.push(TestResult { location, ..failure });
        self.is_between_tests = false;
    }

    /// The error, without the test's own output and the quoted source that come before it.
    fn message(&mut self) -> String {
        let lines = std::mem::take(&mut self.lines);
        let after_quote = lines.iter().rposition(|line| line.trim() == "^").map(|at| at + 1);
        let start = after_quote.or_else(|| lines.iter().position(|line| HEADLINE.is_match(line)));
        lines[start.unwrap_or(lines.len())..].join("\n").trim().to_owned()
    }
}

#[derive(Default)]
struct Document {
    /// The file, and the open groups within it.
    open: Vec<String>,
    cases: Vec<TestResult>,
}

impl Visitor for Document {
    const TITLE: &str = "Bun's JUnit XML";
    const ROOTS: &[&str] = &["testsuites"];

    fn open(&mut self, element: &Element<'_>) -> Result<(), Fault> {
        match (element.name, self.cases.last_mut()) {
            ("testsuite", _) => self.open.push(element.string("name")),
            ("testcase", _) => {
                let (file, groups) = self.open.split_first().ok_or("a case has no suite")?;
                let names = [groups, &[element.string("name")]].concat();
                let location = Some(Location::new(file, element.line("line")));
                let case = TestResult::new(file, names, SEPARATOR, TestStatus::Passed);
                self.cases.push(TestResult { location, ..case });
            }
            ("failure" | "error", Some(case)) => case.status = TestStatus::Failed,
            ("skipped", Some(case)) => case.status = TestStatus::Skipped,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, _: &str) -> Result<(), Fault> {
        self.open.pop_if(|_| name == "testsuite");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::listed;

    const PRINTED: &str = r#"bun test v1.3.11

::group::a.test.ts:
error: logged by the test
3 | expect(add(1, 1)).toBe(3)
                      ^
error: expect(received).toBe(expected)

::error file=a.test.ts,line=3::error
(fail) a & b > adds [1.20ms]
error: first
(pass) retried (attempt 2)
error: one row
(fail) row [0.10ms]
(pass) row
(fail) slow [20.46ms]
  ^ this test timed out after 20ms.
error: no server
(fail) (unnamed)

b.test.ts:

# Unhandled error between tests
-------------------------------
error: Cannot find module './gone'
-------------------------------

Ran 6 tests across 2 files. [89.00ms]
"#;

    const JUNIT: &str = r#"<testsuites><testsuite name="a.test.ts">
        <testsuite name="a &amp; b"><testcase name="adds" line="3"><failure/></testcase></testsuite>
        <testcase name="retried"><failure/></testcase><testcase name="retried"/>
        <testcase name="row"><failure/></testcase><testcase name="row"/>
        <testcase name="slow"><failure/></testcase>
        <testcase name="later"><skipped/></testcase>
        <testcase name="(unnamed)"><failure/></testcase>
        </testsuite></testsuites>"#;

    #[test]
    fn cases_get_their_messages_and_only_a_retry_is_flaky() {
        let report = read(PRINTED.as_bytes(), Some(JUNIT.as_bytes())).unwrap();
        let expected = [
            "a.test.ts > a & b > adds Failed",
            "a.test.ts > retried Flaky",
            "a.test.ts > row Failed",
            "a.test.ts > row Passed",
            "a.test.ts > slow Failed",
            "a.test.ts > later Skipped",
            "a.test.ts > (unnamed) Failed Suite",
            "b.test.ts Failed Suite",
        ];
        assert_eq!(listed(&report), expected);
        assert_eq!(report.tests[0].message(), "error: expect(received).toBe(expected)");
        assert_eq!(report.tests[0].location, Some(Location::new("a.test.ts", Some(3))));
        assert_eq!(report.tests[4].message(), "this test timed out after 20ms.");
        assert_eq!(report.tests[7].message(), "error: Cannot find module './gone'");
    }

    #[test]
    fn without_a_file_only_a_run_that_ended_with_no_case_is_whole() {
        let without_file = |printed: &str| read(printed.as_bytes(), None::<&[u8]>).unwrap();
        let unloaded = without_file(&PRINTED[PRINTED.find("\nb.test.ts").unwrap()..]);
        assert_eq!(
            (listed(&unloaded), unloaded.trouble),
            (vec!["b.test.ts Failed Suite".into()], vec![])
        );
        assert!(!without_file(PRINTED).trouble.is_empty());
        assert!(!without_file("bun test v1.3.11\n\na.test.ts:\n").trouble.is_empty());
    }
}
