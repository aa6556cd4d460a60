//! The JSON lines that truegreen's own reporters write from inside a test runner.
//!
//! A run opens with `start` and closes with `end`, so one that dies midway cannot look whole.

use std::io::Read;

use serde::Deserialize;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus};

use crate::{ReadError, decoded};

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Start,
    Result {
        suite: String,
        #[serde(default)]
        names: Vec<String>,
        status: TestStatus,
        #[serde(default)]
        scope: Scope,
        file: Option<String>,
        line: Option<u32>,
        #[serde(default)]
        message: String,
    },
    Trouble {
        message: String,
    },
    End,
}

/// `separator` joins a suite and names into an id, as the runner's users write it.
pub fn read(source: impl Read, separator: &str) -> Result<Report, ReadError> {
    let mut report = Report::default();
    let (mut started, mut ended) = (0, 0);
    for line in decoded(source)?.printed_lines() {
        match serde_json::from_str(&line?) {
            Ok(Event::Start) => started += 1,
            Ok(Event::End) => ended += 1,
            Ok(Event::Trouble { message }) => report.trouble.push(message),
            Ok(Event::Result { suite, names, status, scope, file, line, message }) => {
                let location = file.map(|file| Location::new(file, line));
                let test = TestResult::new(&suite, names, separator, status).saying(&message);
                report.tests.push(TestResult { scope, location, ..test });
            }
            Err(error) if error.is_eof() => return Err(ReadError::CutOff),
            Err(error) => {
                return Err(ReadError::Malformed { format: "test events", why: error.to_string() });
            }
        }
    }
    if started == 0 {
        return Err(ReadError::Empty);
    }
    if ended < started {
        let last = report.tests.last().map(|test| format!(", after {}", test.id));
        report.trouble.push(format!("the run ended early{}", last.unwrap_or_default()));
    }
    Ok(report)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::listed;

    const RUN: &str = r#"{"event": "start"}
{"event": "result", "suite": "a.py", "names": ["T", "x"], "status": "passed"}
{"event": "result", "suite": "b.py", "status": "failed", "scope": "suite", "message": "no"}
{"event": "end"}"#;

    #[test]
    fn a_whole_run_has_no_trouble() {
        let report = read(RUN.as_bytes(), "::").unwrap();
        assert_eq!(listed(&report), ["a.py::T::x Passed", "b.py Failed Suite"]);
        assert!(report.trouble.is_empty());
    }

    #[test]
    fn no_run_that_is_cut_short_reads_as_whole() {
        for end in 0..RUN.len() {
            let report = read(&RUN.as_bytes()[..end], "::");
            assert!(!report.is_ok_and(|report| report.trouble.is_empty()), "cut at {end}");
        }
    }
}
