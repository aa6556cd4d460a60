//! CTest's JUnit report, which lists a test that could not be started among the skipped.

use std::io::Read;

use truegreen_core::{Report, TestResult, TestStatus};

use crate::stream::Fault;
use crate::stream::xml::{self, Element, Visitor};
use crate::{ReadError, decoded};

pub fn read(source: impl Read) -> Result<Report, ReadError> {
    Ok(xml::walk::<Document>(decoded(source)?)?.report)
}

#[derive(Default)]
struct Document {
    report: Report,
    name: String,
    status: String,
    /// Why it was not run, or how it failed.
    reason: String,
    output: String,
}

impl Visitor for Document {
    const TITLE: &str = "CTest's JUnit XML";
    const ROOTS: &[&str] = &["testsuite"];
    const TEXTS: &[&str] = &["system-out"];

    fn open(&mut self, element: &Element<'_>) -> Result<(), Fault> {
        match element.name {
            "testcase" => {
                (self.name, self.status) = (element.required("name")?, element.required("status")?)
            }
            "skipped" | "failure" => self.reason = element.string("message"),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        match name {
            "system-out" => text.clone_into(&mut self.output),
            "testcase" => self.end_case(),
            _ => {}
        }
        Ok(())
    }
}

impl Document {
    fn end_case(&mut self) {
        let [name, reason, output] =
            [&mut self.name, &mut self.reason, &mut self.output].map(std::mem::take);
        let status = match self.status.as_str() {
            // GoogleTest and Catch2 succeed when their filter matches nothing.
            "run" if has_run_nothing(&output) => TestStatus::Skipped,
            "run" => TestStatus::Passed,
            "disabled" => TestStatus::Skipped,
            "notrun" if reason.starts_with("SKIP_") => TestStatus::Skipped,
            _ => TestStatus::Failed,
        };
        let is_unfinished = output.contains("[ RUN      ]")
            && !output.contains("[  PASSED  ]")
            && !output.contains("test output was removed");
        if status == TestStatus::Passed && is_unfinished {
            self.report.trouble.push(format!("{name} ended its process before it finished"));
        }
        let result = TestResult::new("", vec![name], "", status);
        self.report.tests.push(match status {
            TestStatus::Passed => result,
            _ => result.saying(&said(&reason, &output)),
        });
    }
}

fn has_run_nothing(output: &str) -> bool {
    output.contains("[==========] Running 0 tests") || output.contains("\nNo tests ran\n")
}

/// Without the frameworks' progress, seeds and totals, which change while a failure stays the same.
fn said(reason: &str, output: &str) -> String {
    const PROGRESS: [&str; 13] = [
        "Running main() from",
        "Note: Google Test filter",
        "[==========]",
        "[----------]",
        "[ RUN      ]",
        "[       OK ]",
        "[  PASSED  ]",
        "Filters: ",
        "Randomness seeded to",
        "Run with -? for options",
        "test cases: ",
        "assertions: ",
        "[doctest] ",
    ];
    let lines = output.lines().filter(|line| {
        let is_rule = line.trim_matches([' ', '-', '.', '=', '~']).is_empty();
        let is_banner = line.ends_with(" host application.");
        !(is_rule || is_banner || PROGRESS.iter().any(|start| line.starts_with(start)))
    });
    // Later versions give a plain failure this reason, which says nothing.
    let reason = Some(reason).filter(|it| !["", "Failed"].contains(it) && !output.contains(it));
    reason.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use crate::testing::listed;

    fn read(cases: &str) -> truegreen_core::Report {
        super::read(format!("<testsuite name='(empty)'>{cases}</testsuite>").as_bytes()).unwrap()
    }

    #[test]
    fn only_a_test_that_was_meant_not_to_run_is_skipped() {
        let report = read(
            r#"<testcase name="ok" status="run"><system-out>hi</system-out></testcase>
            <testcase name="later" status="notrun"><skipped message="SKIP_RETURN_CODE=77"/></testcase>
            <testcase name="off" status="disabled"><system-out>Disabled</system-out></testcase>
            <testcase name="gone" status="notrun"><skipped message="Unable to find executable"/></testcase>
            <testcase name="after" status="notrun"><skipped message="Fixture dependency failed"/></testcase>
            <testcase name="none" status="run"><system-out>[==========] Running 0 tests from</system-out></testcase>
            <testcase name="bad" status="fail"><failure message=""/><system-out>Randomness seeded to: 41
--------
a.cc:3: FAILED</system-out></testcase>"#,
        );
        let expected =
            "ok Passed,later Skipped,off Skipped,gone Failed,after Failed,none Skipped,bad Failed";
        assert_eq!(listed(&report).join(","), expected);
        assert_eq!(report.tests[3].message(), "Unable to find executable");
        assert_eq!(report.tests[6].message(), "a.cc:3: FAILED");
    }

    #[test]
    fn a_test_that_exits_midway_is_noticed() {
        let trouble = |end: &str| {
            let output = format!("<system-out>[ RUN      ] A.B\n{end}</system-out>");
            read(&format!("<testcase name='A.B' status='run'>{output}</testcase>")).trouble
        };
        assert_eq!(trouble(""), ["A.B ended its process before it finished"]);
        assert!(trouble("[  PASSED  ] 1 test.").is_empty());
    }
}
