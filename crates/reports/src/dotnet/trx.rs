//! Visual Studio's TRX. Its counters leave skipped tests out, so the results are counted.

use std::collections::HashMap;

use truegreen_core::{Report, TestResult, TestStatus};

use super::{Words, case};
use crate::fail_run;
use crate::format::{Format, Reader};
use crate::stream::xml::{self, Element, Visitor};
use crate::stream::{Fault, unreadable};

pub(crate) const FORMAT: Format = Format {
    name: "trx",
    recognises: |head| head.has_root(Document::ROOTS),
    reader: Reader::Tests(|source| Ok(xml::walk::<Document>(source)?.finish())),
};

#[derive(Default)]
struct Document {
    /// With each one's test id. Their classes are defined elsewhere, before or after.
    results: Vec<(String, TestResult)>,
    classes: HashMap<String, String>,
    methods: HashMap<String, String>,
    /// The id of the definition that is open.
    defining: String,
    depth: usize,
    open_result: Option<(String, TestResult)>,
    words: Words,
    outcome: String,
    in_run_info: bool,
    ended_early: bool,
}

/// Results deeper than this are the rows or attempts of another.
const RESULT_DEPTH: usize = 3;

impl Visitor for Document {
    const TITLE: &str = "TRX";
    const ROOTS: &[&str] = &["TestRun"];
    const TEXTS: &[&str] = &["Message", "StackTrace", "Text"];

    fn open(&mut self, element: &Element<'_>) -> Result<(), Fault> {
        self.depth += 1;
        match (element.parent, element.name) {
            ("Results", _) if self.depth == RESULT_DEPTH => {
                // The serializer leaves out an outcome that has its default value.
                let outcome = element.get("outcome").unwrap_or("Error".into());
                self.ended_early |= matches!(&*outcome, "PassedButRunAborted" | "InProgress");
                let result =
                    TestResult::new("", vec![element.string("testName")], "", status(&outcome)?);
                self.open_result = Some((element.string("testId"), result));
            }
            ("TestDefinitions", _) => self.defining = element.string("id"),
            (_, "TestMethod") => {
                self.methods.insert(self.defining.clone(), element.string("name"));
                // Older versions follow the class with its assembly.
                let class = element.string("className").split(", ").next().map(str::to_owned);
                self.classes.extend(
                    class
                        .filter(|class| !class.is_empty())
                        .map(|class| (self.defining.clone(), class)),
                );
            }
            (_, "ResultSummary") => self.outcome = element.string("outcome"),
            (_, "RunInfo") => self.in_run_info = true,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str, text: &str) -> Result<(), Fault> {
        match name {
            "Message" | "StackTrace" if self.open_result.is_some() => self.words.add(text),
            // When a test host crashes, the outcome is only `Failed`.
            "Text" if self.in_run_info => self.ended_early |= text.contains("test run was aborted"),
            "RunInfo" => self.in_run_info = false,
            _ if self.depth == RESULT_DEPTH => {
                let ended = self.open_result.take();
                self.results.extend(ended.map(|(id, result)| (id, self.words.given_to(result))));
            }
            _ => {}
        }
        self.depth -= 1;
        Ok(())
    }
}

impl Document {
    fn finish(self) -> Report {
        let placed = |(id, result): (String, TestResult)| {
            let class = self.classes.get(&id).map(String::as_str);
            let mut test = case(class, &result.names.concat(), result.status);
            // Only its method leads from a display name to the source, or to a filter.
            let method = self.methods.get(&id).filter(|method| {
                let rest = test.names[0].strip_prefix(*method);
                !method.contains('.')
                    && !rest.is_some_and(|it| it.is_empty() || it.starts_with('('))
            });
            test.names.splice(..0, method.filter(|method| !method.is_empty()).cloned());
            TestResult { messages: result.messages, ..test }
        };
        let mut report =
            Report { tests: self.results.into_iter().map(placed).collect(), ..Report::default() };
        let outcome = self.outcome.as_str();
        if self.ended_early
            || matches!(
                outcome,
                "Aborted" | "Timeout" | "Disconnected" | "InProgress" | "PassedButRunAborted"
            )
        {
            report.trouble.push("the run ended early".to_owned());
        } else if matches!(outcome, "Failed" | "Error") {
            fail_run(&mut report, &format!("the run's outcome is {outcome}"));
        }
        report
    }
}

fn status(outcome: &str) -> Result<TestStatus, Fault> {
    match outcome {
        "Passed" | "PassedButRunAborted" | "Completed" | "Warning" => Ok(TestStatus::Passed),
        "Failed" | "Error" | "Timeout" | "Aborted" | "Disconnected" | "NotRunnable" => {
            Ok(TestStatus::Failed)
        }
        "NotExecuted" | "Inconclusive" | "Pending" | "InProgress" => Ok(TestStatus::Skipped),
        _ => Err(unreadable("known outcome", outcome)),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{listed, refusal, report};

    #[test]
    fn results_get_their_class_and_inner_results_are_not_counted() {
        let read = report(
            "trx",
            r#"<TestRun><Results>
              <UnitTestResult testId="1" testName="Adds" outcome="Timeout"><Output><StdOut>log</StdOut>
                <ErrorInfo><Message>slow</Message><StackTrace> at A</StackTrace></ErrorInfo></Output>
                <InnerResults><UnitTestResult testName="row" outcome="Passed"/></InnerResults></UnitTestResult>
              <UnitTestResult testId="2" testName="N.D.Later" outcome="NotExecuted"/>
              <UnitTestResult testId="3" testName="Lost"/></Results>
            <TestDefinitions><UnitTest id="1"><TestMethod className="N.C, Shop, Version=1"/></UnitTest>
            </TestDefinitions></TestRun>"#,
        );
        assert_eq!(listed(&read), ["N.C.Adds Failed", "N.D.Later Skipped", "Lost Failed"]);
        assert_eq!(read.tests[0].message(), "slow\nat A");
    }

    #[test]
    fn a_display_name_follows_its_method() {
        let names = |shown: &str| {
            let results =
                format!("<Results><R testId='1' testName='{shown}' outcome='Passed'/></Results>");
            let method = "<UnitTest id='1'><TestMethod className='N.C' name='T'/></UnitTest>";
            let run =
                format!("<TestRun>{results}<TestDefinitions>{method}</TestDefinitions></TestRun>");
            report("trx", &run).tests.remove(0).names
        };
        assert_eq!(names("Ten percent"), ["T", "Ten percent"]);
        assert_eq!(names("T (1,2)"), ["T", "T (1,2)"]);
        assert_eq!(names("N.C.T(a: 1)"), ["T(a: 1)"]);
    }

    #[test]
    fn a_run_that_failed_or_crashed_does_not_read_as_clean() {
        let run = |info: &str| {
            let summary =
                format!("<ResultSummary outcome='Failed'><RunInfo><Text>{info}</Text></RunInfo>");
            report("trx", &format!("<TestRun>{summary}</ResultSummary></TestRun>"))
        };
        assert_eq!(listed(&run("")), ["the test run Failed Suite"]);
        assert_eq!(run("The active test run was aborted.").trouble, ["the run ended early"]);
        assert!(refusal("<TestRun><Results><R outcome='Odd'/>").contains("not a known outcome"));
    }
}
