//! CTest, after a build that brings its programs up to date.

use truegreen_core::{Coverage, Location, Report, Scope, TestResult, excerpt};
use truegreen_reports::{ctest, gcov, lines};

use super::build::{self, Project, USUAL_FOLDER};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site, coverage};

const REPORT: &str = "ctest.xml";
/// Is made once the build has succeeded.
const BUILT: &str = "built";
/// CMake refuses a much longer pattern.
const MOST_PATTERN_BYTES: usize = 20_000;
const TAIL_LINES: usize = 25;

pub(super) struct CTest {
    pub project: Project,
    /// The project's own.
    pub flags: Vec<Word>,
}

impl CTest {
    /// What a person would type.
    pub(super) fn shown(&self, only: &[&TestResult]) -> String {
        format!("{} && {}", self.project.line(USUAL_FOLDER, None), self.line(USUAL_FOLDER, only))
    }

    fn line(&self, folder: &str, only: &[&TestResult]) -> String {
        let program = format!("ctest --test-dir {folder} --output-on-failure");
        let mut call = Call { arguments: self.flags.clone(), ..Call::of(&program) };
        if let Some(pattern) = any_of(only) {
            call = call.without_options(&["-R", "--tests-regex"]);
            call.arguments.extend(["-R", &pattern].map(Word::plain));
        }
        let configuration = self.project.configuration.iter().flat_map(|name| ["-C", name]);
        call.arguments.extend(configuration.map(Word::plain));
        call.line("")
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], is_covered: bool) -> Invocation {
        let folder = quote(&Project::folder(site, is_covered).to_string_lossy());
        // A passing test's output is read too, and would be cut to a kilobyte.
        let mut tests = format!(
            "{} --test-output-size-passed 65536 --output-junit {}",
            self.line(&folder, only),
            site.out_file(REPORT)
        );
        if is_covered {
            let gcov = format!("sh {folder}/truegreen-gcov -t -r -s \"$PWD\"");
            tests = format!(
                "{{ find {folder} -name '*.gcda' -delete; {tests}; code=$?; \
                 find {folder} -name '*.gcno' -exec {gcov} {{}} + > {} 2>/dev/null; exit $code; }}",
                site.out_file(coverage::REPORT)
            );
        }
        let then = format!(" && : > {} && {tests}", site.out_file(BUILT));
        let invocation = self.project.invocation(site, is_covered, &then);
        if is_covered { invocation.with_coverage_folder() } else { invocation }
    }
}

/// `None` stands for all tests. CMake's patterns allow only nine groups, so this has none.
fn any_of(only: &[&TestResult]) -> Option<String> {
    let escaped = |c: char| "^$.[]|()?*+\\".contains(c).then_some('\\').into_iter().chain([c]);
    let exactly = |test: &&TestResult| {
        Some(format!("^{}$", String::from_iter(test.names.first()?.chars().flat_map(escaped))))
    };
    let pattern = only.iter().map(exactly).collect::<Option<Vec<_>>>()?.join("|");
    (1..MOST_PATTERN_BYTES).contains(&pattern.len()).then_some(pattern)
}

impl Runner for CTest {
    fn name(&self) -> &'static str {
        "ctest"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, false)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.reporting(site, only, true))
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        coverage::read_with(site, coverage::REPORT, gcov::read)
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        if !site.out.join(BUILT).exists() {
            // The instrumentation may be at fault, which only a run without it can tell.
            return match site.out.join(coverage::FOLDER).exists() {
                true => Report::troubled("did not build with coverage"),
                false => Report { tests: vec![unbuilt(site)], ..Report::default() },
            };
        }
        let mut report = site.read(REPORT, ctest::read);
        for test in &mut report.tests {
            test.location = place_in(test.message(), site);
        }
        report
    }

    /// One program holds the tests of many files.
    fn may_hold(&self, _: &TestResult, _: &str, _: &str) -> bool {
        true
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.shown(&[test]))
    }
}

fn unbuilt(site: &Site<'_>) -> TestResult {
    let printed = site.transcript();
    let errors = build::errors(&printed);
    let listed =
        errors.iter().filter_map(|it| Some(format!("{}: {}", it.location.as_ref()?, it.message)));
    let mut said = Vec::from_iter(listed);
    if said.is_empty() {
        said.extend(printed.lines().rev().take(TAIL_LINES).map(str::to_owned));
        said.reverse();
    }
    let failure = TestResult::of_suite("", Scope::Build, &excerpt(&said.join("\n"), TAIL_LINES));
    TestResult { location: errors.into_iter().find_map(|error| error.location), ..failure }
}

/// The first of the project's lines that a failure names. `assert` puts its program's name first.
fn place_in(message: &str, site: &Site<'_>) -> Option<Location> {
    let tree = site.tree.to_str()?;
    let starts = message.lines().filter_map(|line| Some(&line[line.find(tree)?..]));
    let mut read = starts.filter_map(|line| lines::read(line.as_bytes()).ok());
    read.find_map(|report| report.diagnostics.into_iter().next()?.location)
}
