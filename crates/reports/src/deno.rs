//! `deno test` and `deno check`. The JUnit file has the cases, and only what is printed has the
//! files that did not load, and the file that a helper declared a test for.

use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Location, Report, Scope, TestResult, TestStatus, pattern, plain};

use crate::stream::Fault;
use crate::stream::xml::{self, Element, Visitor};
use crate::{ReadError, decoded};

const SEPARATOR: &str = " > ";
/// The name of every example in a file's comments, as Deno's own holds line numbers.
pub const EXAMPLE: &str = "(example)";

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let headline = r"(?:error: )?(TS[0-9]+) \[ERROR\]: (.*)|error: (.*)";
    pattern(&format!(r"(?m)^(?:{headline})(?:\n.+)*?\n +at (file://.+?):([0-9]+):[0-9]+$"))
});
static UNCAUGHT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\./(.+) \(uncaught error\)\n(error: (?s:.*?))\nThis error was not caught")
});
static RUNNING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^running [0-9]+ tests? from (.+)$"));
static STARTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(\./.+?) => )?(\S.*?) \.\.\.(?: |$)"));
static EXAMPLE_LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"[$#]([0-9]+)-[0-9]+\.\w+$"));

fn text_of(printed: impl Read) -> Result<String, ReadError> {
    Ok(plain(&std::io::read_to_string(decoded(printed)?)?))
}

/// The errors of the type checker, the parser and the module loader.
pub fn read_errors(printed: impl Read) -> Result<Report, ReadError> {
    Ok(Report { diagnostics: errors(&text_of(printed)?), ..Report::default() })
}

fn errors(printed: &str) -> Vec<Diagnostic> {
    let each = ERROR.captures_iter(printed).map(|found| {
        let part = |at| found.get(at).map(|part| part.as_str());
        let location = Location::new(&found[4], found[5].parse().ok());
        let message = part(2).or(part(3)).unwrap_or_default();
        Diagnostic::new(part(1).unwrap_or_default(), true, message, Some(location))
    });
    each.collect()
}

/// Deno writes no `junit` file if a module cannot be found or parsed.
pub fn read(printed: impl Read, junit: Option<impl Read>) -> Result<Report, ReadError> {
    let printed = text_of(printed)?;
    let Some(junit) = junit else { return Ok(unloaded(&printed)) };
    let cases = xml::walk::<Document>(decoded(junit)?)?.cases;
    let mut tests = Homes::of(&printed).place(cases);
    tests.extend(UNCAUGHT.captures_iter(&printed).map(|found| TestResult {
        location: Some(Location::new(&found[1], None)),
        ..TestResult::of_suite(&found[1], Scope::Suite, &without_quote(&found[2]))
    }));
    Ok(Report { tests, ..Report::default() })
}

fn unloaded(printed: &str) -> Report {
    let has_started = printed.lines().any(|line| RUNNING.is_match(line));
    match errors(printed).into_iter().next().filter(|_| !has_started) {
        Some(Diagnostic { message, location, .. }) => {
            let failure =
                TestResult { location, ..TestResult::of_suite("", Scope::Build, &message) };
            Report { tests: vec![failure], ..Report::default() }
        }
        None => Report::troubled("ended early, and wrote no report"),
    }
}

/// Drops the line of source that Deno quotes above a caret, which a reformatting would change.
fn without_quote(message: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for line in message.lines() {
        match line.trim() {
            "^" => _ = lines.pop(),
            _ => lines.push(line),
        }
    }
    lines.join("\n")
}

/// For each name of a test, the files that ran one.
struct Homes(HashMap<String, Vec<String>>);

impl Homes {
    fn of(printed: &str) -> Self {
        let mut homes: HashMap<String, Vec<String>> = HashMap::new();
        let mut running = "";
        for line in printed.lines() {
            if let Some(file) = RUNNING.captures(line).and_then(|found| found.get(1)) {
                running = file.as_str();
            } else if let Some(found) = STARTED.captures(line) {
                let file = found.get(1).map_or(running, |file| file.as_str()).to_owned();
                let files = homes.entry(found[2].to_owned()).or_default();
                files.extend(Some(file).filter(|file| !files.contains(file) && !file.is_empty()));
            }
        }
        Self(homes)
    }

    /// A step comes after its test, and has that test's name before its own.
    fn place(&self, cases: Vec<Case>) -> Vec<TestResult> {
        let mut times: HashMap<(String, String), usize> = HashMap::new();
        let each = cases.into_iter().map(|case| {
            let ends = case.name.rmatch_indices(SEPARATOR).map(|(at, _)| at);
            let mut starts = [case.name.len()].into_iter().chain(ends).map(|end| &case.name[..end]);
            let test = starts.find(|name| self.0.contains_key(*name)).unwrap_or(&case.name);
            let homes = self.0.get(test).map_or(&[][..], Vec::as_slice);
            let time = times.entry((case.class.clone(), case.name.clone())).or_default();
            let other = homes.get(*time).or(homes.last()).filter(|_| !homes.contains(&case.class));
            *time += 1;
            case.result(other.unwrap_or(&case.class), test)
        });
        each.collect()
    }
}

struct Case {
    /// The module that called `Deno.test`, which may be a library's.
    class: String,
    name: String,
    line: Option<u32>,
    status: TestStatus,
    scope: Scope,
    message: String,
}

impl Case {
    fn result(&self, home: &str, test: &str) -> TestResult {
        let file = home.strip_prefix("./").unwrap_or_default();
        let (file, line, names) = match EXAMPLE_LINES.captures(file) {
            Some(found) => {
                let file = &file[..file.len() - found[0].len()];
                (file, found[1].parse().ok(), vec![EXAMPLE])
            }
            None => {
                let steps = self.name[test.len()..].split(SEPARATOR).skip(1);
                let line = self.line.filter(|_| home == self.class);
                (file, line, [test].into_iter().chain(steps).collect())
            }
        };
        let names = names.into_iter().map(str::to_owned).collect();
        let location = (!file.is_empty()).then(|| Location::new(file, line));
        let result = TestResult::new(file, names, SEPARATOR, self.status).saying(&self.message);
        TestResult { location, scope: self.scope, ..result }
    }
}

#[derive(Default)]
struct Document {
    cases: Vec<Case>,
}

impl Visitor for Document {
    const TITLE: &str = "Deno's JUnit XML";
    const ROOTS: &[&str] = &["testsuites"];
    const TEXTS: &[&str] = &["failure"];

    fn open(&mut self, element: &Element<'_>) -> Result<(), Fault> {
        match (element.name, self.cases.last_mut()) {
            ("testcase", _) => self.cases.push(Case {
                class: element.string("classname"),
                name: element.string("name"),
                line: element.line("line"),
                status: TestStatus::Passed,
                scope: Scope::Test,
                message: String::new(),
            }),
            ("failure" | "error", Some(case)) => {
                (case.status, case.message) = (TestStatus::Failed, element.string("message"));
                let count = case.message.trim_start_matches(|c: char| c.is_ascii_digit());
                if matches!(count, " test step failed" | " test steps failed") {
                    case.scope = Scope::Parent;
                }
            }
            ("skipped", Some(case)) => case.status = TestStatus::Skipped,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        if let Some(case) = self.cases.last_mut().filter(|_| name == "failure" && !text.is_empty())
        {
            case.message = without_quote(text);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::listed;

    const PRINTED: &str = "running 2 tests from ./a_test.ts
a > b ... FAILED (1ms)
cart ...
  adds ... FAILED (1ms)
cart ... FAILED (due to 1 failed step) (2ms)
running 1 test from ./b_test.ts
cart ... ignored (0ms)
running 1 test from ./m.ts$2-5.ts
file:///p/m.ts$2-5.ts ... ok (19ms)

./c_test.ts (uncaught error)
error: Error: top
throw new Error('top')
      ^
    at file:///p/c_test.ts:1:7
This error was not caught from a test and caused the test runner to fail on the referenced module.
";

    const JUNIT: &str = r#"<testsuites><testsuite>
        <testcase name="a &gt; b" classname="./a_test.ts" line="2"><failure>Error: no</failure></testcase>
        <testcase name="cart" classname="https://lib/bdd.ts"><failure message="1 test step failed"/></testcase>
        <testcase name="cart" classname="https://lib/bdd.ts"><skipped/></testcase>
        <testcase name="cart &gt; adds" classname="https://lib/bdd.ts" line="9"><error message="Cancelled"/></testcase>
        <testcase name="file:///p/m.ts$2-5.ts" classname="./m.ts$2-5.ts"/>
        </testsuite></testsuites>"#;

    #[test]
    fn each_case_is_placed_in_the_file_that_ran_it() {
        let report = read(PRINTED.as_bytes(), Some(JUNIT.as_bytes())).unwrap();
        let expected = [
            "a_test.ts > a > b Failed",
            "a_test.ts > cart Failed Parent",
            "b_test.ts > cart Skipped",
            "a_test.ts > cart > adds Failed",
            "m.ts > (example) Passed",
            "c_test.ts Failed Suite",
        ];
        assert_eq!(listed(&report), expected);
        assert_eq!((report.tests[0].names.len(), report.tests[3].names.len()), (1, 2));
        assert_eq!(report.tests[3].location, Some(Location::new("a_test.ts", None)));
        assert_eq!(report.tests[5].message(), "error: Error: top\n    at file:///p/c_test.ts:1:7");
    }

    #[test]
    fn without_a_file_a_run_has_either_not_built_or_ended_early() {
        let without_file = |printed: &str| read(printed.as_bytes(), None::<&[u8]>).unwrap();
        let unparsed =
            "error: SyntaxError: Expression expected\n  |\n1 | =\n    at file:///p/a.ts:1:7\n";
        assert_eq!(listed(&without_file(unparsed)), ["the test run Failed Build"]);
        assert!(!without_file(PRINTED).trouble.is_empty());
    }

    #[test]
    fn type_errors_have_their_codes_and_places() {
        let printed = "Check a.ts\nTS2322 [ERROR]: Not a number.\nlet a: number = '';\n    ^\n    at file:///p/a.ts:4:5\n\nerror: Type checking failed.\n";
        let place = Location::new("file:///p/a.ts", Some(4));
        let expected = Diagnostic::new("TS2322", true, "Not a number.", Some(place));
        assert_eq!(read_errors(printed.as_bytes()).unwrap().diagnostics, [expected]);
    }
}
