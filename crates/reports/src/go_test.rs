//! The output of `go test -json`, with whatever plain text the toolchain put between the events.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use serde::Deserialize;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus};

use crate::format::{Format, Reader};
use crate::stream::{MOST_TEXT_BYTES, Source};
use crate::{ReadError, decoded, lines};

pub(crate) const FORMAT: Format = Format {
    name: "go-test-json",
    recognises: |head| head.lines().any(is_event),
    reader: Reader::Tests(|source| Ok(parse(source, None, Unfinished::LeaveOut)?.report)),
};

pub struct GoRun {
    pub report: Report,
    /// Packages in which a failing test took the process down, so that later tests never began.
    /// Each has a line in the report's `trouble`. One that ran out of time is not among them, as
    /// each further start could take as long again.
    pub crashed: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Event {
    action: String,
    package: String,
    test: Option<String>,
    output: String,
    import_path: String,
    failed_build: Option<String>,
}

impl Event {
    fn is_known(&self) -> bool {
        ["start", "run", "pause", "cont", "pass", "bench", "fail", "output", "skip"]
            .contains(&self.action.as_str())
    }
}

#[derive(Default)]
struct Package {
    tests: BTreeMap<String, Test>,
    output: String,
    end: Option<TestStatus>,
    /// Whether the test binary reached its closing PASS or FAIL line.
    concluded: bool,
    ran_out_of_time: bool,
    failed_build: Option<String>,
}

#[derive(Default)]
struct Test {
    end: Option<TestStatus>,
    paused: bool,
    output: String,
}

/// What becomes of the tests that were under way when their process died.
#[derive(Clone, Copy, PartialEq)]
enum Unfinished {
    /// They share the failure, so that a caller can go on from the tests after them.
    Fail,
    /// They have no result, as in the stream itself.
    LeaveOut,
}

/// `module` is the import path of the folder in which the command ran; it places files.
pub fn read(source: impl Read, module: &str) -> Result<GoRun, ReadError> {
    let mut run = parse(decoded(source)?, Some(module), Unfinished::Fail)?;
    // Nothing is wrong with the code then, though every package is said to have failed.
    let unfetched = run.report.tests.iter().map(unfetched_module).collect::<Option<Vec<_>>>();
    if let Some(module) = unfetched.and_then(|modules| modules.first().copied()) {
        let trouble =
            format!("{module} could not be downloaded; run `go mod download` with a network");
        run.report = Report::troubled(trouble);
    }
    Ok(run)
}

/// The module of `a.go:3:2: example.com/m@v1.0.0: Get "https://…": no such host`.
fn unfetched_module(package: &TestResult) -> Option<&str> {
    let lines = package.message().lines().filter(|_| package.scope == Scope::Build);
    lines.filter_map(|line| line.split_once(": ")?.1.split_once(": ")).find_map(|(module, why)| {
        let is_download = why.starts_with("Get \"") || why.starts_with("reading ");
        (is_download && module.contains("@v")).then_some(module)
    })
}

fn is_event(line: &str) -> bool {
    line.starts_with('{')
        && line.contains("\"Action\"")
        && serde_json::from_str::<Event>(line)
            .is_ok_and(|event| event.is_known() || event.action.starts_with("build-"))
}

fn parse(
    mut source: Source<'_>,
    module: Option<&str>,
    unfinished: Unfinished,
) -> Result<GoRun, ReadError> {
    let mut packages: BTreeMap<String, Package> = BTreeMap::new();
    let mut build_output: HashMap<String, String> = HashMap::new();
    let mut unbuilt = Vec::new();
    let mut ends_mid_event = false;
    source.each_line("go test's JSON", |line| {
        let event = serde_json::from_slice::<Event>(line);
        ends_mid_event = line.starts_with(b"{") && event.as_ref().is_err_and(|why| why.is_eof());
        match event {
            Ok(event) if event.action == "build-output" => {
                append(build_output.entry(event.import_path).or_default(), &event.output);
            }
            Ok(event) if event.action == "build-fail" => unbuilt.push(event.import_path),
            // `go tool test2json` names no package unless it is told one.
            Ok(event) if event.package.is_empty() && !event.is_known() => {}
            Ok(event) => packages.entry(event.package.clone()).or_default().take(event),
            // Before Go 1.24, compile errors are plain text.
            Err(_) => {
                let line = String::from_utf8_lossy(line);
                if let Some(name) = unbuilt_package(&line) {
                    packages.entry(name.to_owned()).or_default().failed_build = Some(String::new());
                } else {
                    append(build_output.entry(String::new()).or_default(), &format!("{line}\n"));
                }
            }
        }
        Ok(())
    })?;
    // A stream that ends early may never say whose tests a failed build kept from running.
    if packages.values().all(|package| package.failed_build.is_none()) {
        for culprit in unbuilt {
            let name = culprit.split(' ').next().unwrap_or_default().to_owned();
            packages.entry(name).or_default().failed_build = Some(culprit);
        }
    }
    if packages.is_empty() {
        return Err(ReadError::Empty);
    }
    let mut run = GoRun { report: Report::default(), crashed: Vec::new() };
    for (name, package) in packages {
        match &package.failed_build {
            Some(culprit) => {
                let output = build_output.get(culprit).map_or("", String::as_str);
                let first = lines::diagnostics(output).into_iter().next();
                let failure = TestResult::of_suite(&name, Scope::Build, output);
                let location = first.and_then(|diagnostic| diagnostic.location);
                run.report.tests.push(TestResult { location, ..failure });
            }
            None => package.conclude(&name, module, unfinished, &mut run),
        }
    }
    if ends_mid_event && run.report.trouble.is_empty() {
        run.report.trouble.push("the last event is cut off".to_owned());
    }
    Ok(run)
}

fn unbuilt_package(line: &str) -> Option<&str> {
    let rest = line.trim_end().strip_prefix("FAIL\t")?;
    rest.strip_suffix(" [build failed]").or_else(|| rest.strip_suffix(" [setup failed]"))
}

fn append(kept: &mut String, text: &str) {
    if kept.len() < MOST_TEXT_BYTES {
        kept.push_str(text);
    }
}

impl Package {
    fn take(&mut self, event: Event) {
        let end = match event.action.as_str() {
            "pass" | "bench" => Some(TestStatus::Passed),
            "fail" => Some(TestStatus::Failed),
            "skip" => Some(TestStatus::Skipped),
            _ => None,
        };
        self.concluded |= matches!(event.output.as_str(), "PASS\n" | "FAIL\n");
        self.ran_out_of_time |= event.output.starts_with("panic: test timed out after ");
        let Some(name) = event.test.filter(|name| !name.is_empty()) else {
            self.end = end.or(self.end);
            let unbuilt = unbuilt_package(&event.output).map(|_| String::new());
            self.failed_build = event.failed_build.or(self.failed_build.take()).or(unbuilt);
            return append(&mut self.output, &event.output);
        };
        let test = self.tests.entry(name).or_default();
        append(&mut test.output, &event.output);
        if matches!(event.action.as_str(), "pause" | "cont") {
            test.paused = event.action == "pause";
        }
        // Under `-count`, one failure is enough.
        if end.is_some() && test.end != Some(TestStatus::Failed) {
            test.end = end;
            if end != Some(TestStatus::Failed) {
                test.output = String::new();
            }
        }
    }

    fn conclude(
        mut self,
        name: &str,
        module: Option<&str>,
        unfinished: Unfinished,
        run: &mut GoRun,
    ) {
        let failed = self.end == Some(TestStatus::Failed);
        let died = failed && !self.concluded;
        let panicked = self
            .tests
            .values()
            .any(|test| test.end == Some(TestStatus::Failed) && test.output.contains("\npanic: "));
        if died && !panicked && unfinished == Unfinished::Fail {
            // Nothing names the test that ended the process, so those under way share the failure.
            for test in self.tests.values_mut().filter(|test| test.end.is_none() && !test.paused) {
                test.end = Some(TestStatus::Failed);
            }
        }
        let has_failure = self.tests.values().any(|test| test.end == Some(TestStatus::Failed));
        let folder = module
            .and_then(|module| name.strip_prefix(module))
            .map(|rest| rest.trim_start_matches('/'));
        run.report
            .tests
            .extend(self.tests.keys().filter_map(|test| self.result(name, test, folder)));

        let label = if name.is_empty() { "the test binary" } else { name };
        let mut under_way = self
            .tests
            .iter()
            .filter(|(test, state)| state.end.is_none() && !test.starts_with("Benchmark"));
        if died && self.ran_out_of_time {
            run.report.trouble.push(format!("{label} was stopped at go test's time limit"));
        } else if died && has_failure {
            run.crashed.push(name.to_owned());
            run.report.trouble.push(format!("a crash kept the last tests of {label} from running"));
        } else if let Some((test, _)) = under_way.next() {
            run.report.trouble.push(format!("{label} ended during {test}"));
        } else if self.end.is_none() {
            run.report.trouble.push(format!("{label} never finished"));
        } else if failed && !has_failure {
            run.report.tests.push(TestResult::of_suite(name, Scope::Suite, &message(&self.output)));
        }
    }

    fn result(&self, package: &str, name: &str, folder: Option<&str>) -> Option<TestResult> {
        let test = &self.tests[name];
        let status = test.end?;
        let names = name.split('/').map(str::to_owned).collect();
        let mut result = TestResult::new(package, names, "/", status);
        let steady = without_random_folders(name);
        result.id = if package.is_empty() { steady } else { format!("{package}.{steady}") };
        if status != TestStatus::Failed {
            return Some(result);
        }
        let prefix = format!("{name}/");
        let mut subtests =
            self.tests.range(prefix.clone()..).take_while(|(n, _)| n.starts_with(&prefix));
        let mut text = message(&test.output);
        let has_own_failure = !text.is_empty() && !text.starts_with("panic: ");
        if !has_own_failure && subtests.any(|(_, subtest)| subtest.end == Some(TestStatus::Failed))
        {
            result.scope = Scope::Parent;
        }
        if text.is_empty() && result.scope == Scope::Test {
            // A subtest's panic is printed under its top-level test.
            let top = name.split('/').next().and_then(|top| self.tests.get(top));
            text = top.map(|top| message(&top.output)).unwrap_or_default();
        }
        let place = text.lines().next().and_then(bare_place);
        let place =
            place.or_else(|| lines::diagnostics(&text).into_iter().find_map(|line| line.location));
        result.location = place.zip(folder).map(|(place, folder)| match folder {
            "" => place,
            _ => Location::new(format!("{folder}/{}", place.path), place.line),
        });
        Some(result.saying(&text))
    }
}

/// A subtest may be named after a path from `t.TempDir`, such as `/tmp/TestLoad1491521627/001`.
fn without_random_folders(name: &str) -> String {
    let mut parts: Vec<&str> = name.split('/').collect();
    for at in 2..parts.len() {
        let is_counter = parts[at].len() == 3 && parts[at].bytes().all(|it| it.is_ascii_digit());
        if is_counter && parts[at - 1].starts_with("Test") {
            parts[at - 1] = parts[at - 1].trim_end_matches(|it: char| it.is_ascii_digit());
        }
    }
    parts.join("/")
}

/// `shop_test.go:15:` alone, as testify starts its message on the next line.
fn bare_place(line: &str) -> Option<Location> {
    let (file, number) = line.trim().strip_suffix(':')?.rsplit_once(':')?;
    let is_file = file.ends_with(".go") && !file.contains(' ');
    is_file.then_some(Location::new(file, Some(number.parse().ok()?)))
}

/// A test's own words: no progress lines, and no goroutine dump.
fn message(output: &str) -> String {
    let is_progress = |line: &&str| {
        let line = line.trim_start();
        ["=== ", "--- FAIL", "--- PASS", "--- SKIP", "FAIL\t"]
            .iter()
            .any(|mark| line.starts_with(mark))
            || matches!(line, "" | "PASS" | "FAIL")
    };
    let own = output.lines().take_while(|line| !line.starts_with("goroutine "));
    let own =
        own.filter(|line| !is_progress(line)).map(|line| line.strip_prefix("    ").unwrap_or(line));
    own.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::listed;

    /// Events of package `m/p`, each written as `action test output`, with `-` for no test.
    fn run(events: &[&str]) -> GoRun {
        let json = events.iter().map(|event| {
            let mut words = event.splitn(3, ' ');
            let (action, test) = (words.next(), words.next().filter(|test| *test != "-"));
            let output = words.next().map(|text| format!("{text}\n")).unwrap_or_default();
            let event = serde_json::json!({"Action": action, "Package": "m/p", "Test": test, "Output": output});
            format!("{event}\n")
        });
        read(json.collect::<String>().as_bytes(), "m").unwrap()
    }

    #[test]
    fn a_subtest_owns_its_failure_and_its_place() {
        let output = "output T/a     p_test.go:9: got 1";
        let run =
            run(&["run T", "run T/a", output, "fail T/a", "fail T", "output - FAIL", "fail -"]);
        assert_eq!(listed(&run.report), ["m/p.T Failed Parent", "m/p.T/a Failed"]);
        assert_eq!(run.report.tests[1].message(), "p_test.go:9: got 1");
        assert_eq!(run.report.tests[1].location, Some(Location::new("p/p_test.go", Some(9))));
        assert!(run.report.trouble.is_empty());
    }

    #[test]
    fn a_message_that_starts_on_the_next_line_has_its_place() {
        let output = ["output T     p_test.go:9: ", "output T         \tError: \tShould be true"];
        let run = run(&["run T", output[0], output[1], "fail T", "output - FAIL", "fail -"]);
        assert_eq!(run.report.tests[0].location, Some(Location::new("p/p_test.go", Some(9))));
    }

    #[test]
    fn a_subtest_that_is_named_after_a_temporary_folder_keeps_its_id() {
        let run = run(&["pass Test2/001", "pass Test2//tmp/Test21491521627/001/a1", "pass -"]);
        assert_eq!(
            listed(&run.report),
            ["m/p.Test2//tmp/Test/001/a1 Passed", "m/p.Test2/001 Passed"]
        );
    }

    #[test]
    fn a_module_that_cannot_be_downloaded_is_named_and_is_no_compile_error() {
        let with_error = |error: &str| {
            let output = format!("# m/p\np.go:3:2: {error}\nFAIL\tm/p [setup failed]\n");
            read(output.as_bytes(), "m").unwrap().report
        };
        let report = with_error(r#"example.com/a@v1.0.0: Get "https://example.com": no such host"#);
        assert!(report.tests.is_empty() && report.trouble[0].starts_with("example.com/a@v1.0.0 "));
        let report = with_error("no required module provides package example.com/a");
        assert_eq!((report.tests.len(), report.trouble.len()), (1, 0));
    }

    #[test]
    fn a_test_that_takes_the_process_down_fails_and_leaves_trouble() {
        let run = run(&["run A", "pass A", "run B", "output B fatal", "fail -"]);
        assert_eq!(listed(&run.report), ["m/p.A Passed", "m/p.B Failed"]);
        assert_eq!((run.crashed.len(), run.report.trouble.len()), (1, 1));
    }

    #[test]
    fn a_package_that_ran_out_of_time_is_not_one_to_resume() {
        let run = run(&["run A", "output A panic: test timed out after 1s", "fail -"]);
        assert_eq!(listed(&run.report), ["m/p.A Failed"]);
        assert_eq!(run.report.trouble, ["m/p was stopped at go test's time limit"]);
        assert!(run.crashed.is_empty());
    }

    #[test]
    fn a_package_that_passes_with_a_test_unfinished_is_trouble() {
        assert_eq!(run(&["run A", "pass -"]).report.trouble, ["m/p ended during A"]);
        assert_eq!(run(&["run A", "pass A"]).report.trouble, ["m/p never finished"]);
    }

    #[test]
    fn a_saved_stream_lists_only_the_tests_that_ended_and_needs_no_package() {
        let stream = r#"go: downloading m
{"Action":"pass","Test":"A"}
{"Action":"run","Test":"B"}
{"Action":"fail"}"#;
        let report = crate::testing::report("go-test-json", stream);
        assert_eq!(listed(&report), ["A Passed"]);
        assert_eq!(report.trouble, ["the test binary ended during B"]);
    }

    #[test]
    fn a_failed_build_that_no_package_claims_is_still_a_failure() {
        let stream = r#"{"ImportPath":"m/p [m/p.test]","Action":"build-fail"}"#;
        assert_eq!(listed(&crate::testing::report("go-test-json", stream)), ["m/p Failed Build"]);
    }

    #[test]
    fn an_event_with_an_empty_test_name_is_the_packages() {
        let stream = r#"{"Action":"fail","Package":"m","Test":""}"#;
        assert_eq!(listed(&read(stream.as_bytes(), "m").unwrap().report), ["m Failed Suite"]);
    }

    #[test]
    fn half_an_event_after_a_whole_package_is_trouble() {
        let stream = "{\"Action\":\"pass\",\"Package\":\"m\"}\n{\"Action\":\"sta";
        assert_eq!(
            read(stream.as_bytes(), "m").unwrap().report.trouble,
            ["the last event is cut off"]
        );
    }

    #[test]
    fn plain_text_compile_errors_fail_the_build() {
        let output = "# m/p\np/a.go:3:1: undefined: x\nFAIL\tm/p [build failed]\n";
        let report = read(output.as_bytes(), "m").unwrap().report;
        assert_eq!(listed(&report), ["m/p Failed Build"]);
        assert_eq!(report.tests[0].location, Some(Location::new("p/a.go", Some(3))));
    }
}
