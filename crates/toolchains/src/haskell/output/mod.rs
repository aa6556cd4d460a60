//! Reads what Cabal or Stack printed: where each suite starts and ends, and its tests between.

mod hspec;
mod tasty;

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus, pattern};

use super::package::{Framework, Package};
use crate::layout;

static CABAL_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^Test suite (\S+): RUNNING\.\.\.$"));
static STACK_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((\S+?) *> )test \(suite: ([^,)]+)"));
static COMPILE_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^.*\.(?:hs|lhs|hsc):[0-9:(),-]+: error\b"));
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(\S.*\.l?hs):([0-9]+):(?:[0-9]+:)?\s*$"));

/// One suite's run.
#[derive(Default)]
struct Section<'a> {
    package: &'a str,
    name: &'a str,
    /// What Stack puts before each line where it builds several packages.
    prefix: &'a str,
    lines: Vec<&'a str>,
    /// `None` if it never ended.
    has_passed: Option<bool>,
}

/// What a framework printed.
struct Results {
    tests: Vec<Case>,
    /// How many tests it listed, where that list holds nothing else.
    listed: usize,
    /// The totals of its summary, if it got that far.
    totals: Option<Totals>,
}

struct Case {
    names: Vec<String>,
    status: TestStatus,
    /// Its first line may be a place.
    details: Vec<String>,
}

struct Totals {
    tests: usize,
    failures: usize,
}

pub(super) fn read(transcript: &str, listing: &str, packages: &[Package]) -> Report {
    let (ran, listed) = (sections(transcript, packages), sections(listing, packages));
    if ran.is_empty() {
        return match COMPILE_ERROR.find(transcript) {
            Some(error) => {
                let failure =
                    TestResult::of_suite("", Scope::Build, &errors(transcript, error.start()));
                Report { tests: vec![failure], ..Report::default() }
            }
            None if packages.iter().all(|package| package.suites.is_empty()) => Report::default(),
            None => Report::troubled("ran no test suite"),
        };
    }
    let mut report = Report::default();
    for section in &ran {
        let list = listed.iter().find(|list| list.id() == section.id());
        let package = packages.iter().find(|package| package.name == section.package);
        let suite = package.and_then(|it| it.suites.iter().find(|it| it.id == section.id()));
        let results = match (suite.and_then(|suite| suite.framework), list) {
            (Some(Framework::Hspec), Some(list)) => hspec::read(&list.lines, &section.lines),
            (Some(Framework::Tasty), Some(list)) => tasty::read(&list.lines, &section.lines),
            _ => Results { tests: Vec::new(), listed: 0, totals: None },
        };
        section.judge(results, package.map_or("", |package| &package.folder), &mut report);
    }
    report
}

/// GHC's errors, without the tool's closing words, which name its build folder.
fn errors(transcript: &str, start: usize) -> String {
    let is_closing = |line: &&str| {
        ["cabal", "Error:", "--  While", "Progress", "Completed"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    Vec::from_iter(transcript[start..].lines().take_while(|line| !is_closing(line))).join("\n")
}

fn sections<'a>(transcript: &'a str, packages: &'a [Package]) -> Vec<Section<'a>> {
    let mut sections: Vec<Section<'a>> = Vec::new();
    for line in transcript.lines() {
        match sections.last_mut() {
            Some(open) if open.has_passed.is_none() => open.take(line),
            Some(ended) if ended.package.is_empty() && line.trim_end().ends_with(".log") => {
                // Only the name of its log says which package Cabal has been testing.
                let owns = |package: &&Package| is_unit_of(layout::file_name(line), package);
                ended.package = packages.iter().find(owns).map_or("", |package| &package.name);
            }
            _ => sections.extend(Section::starting(line)),
        }
    }
    for section in sections.iter_mut().filter(|section| section.package.is_empty()) {
        let has_suite = |package: &&Package| {
            package.suites.iter().any(|suite| suite.id.ends_with(&format!(":{}", section.name)))
        };
        section.package = packages.iter().find(has_suite).map_or("", |package| &package.name);
    }
    sections
}

/// Whether `name` starts with the package's name and a version.
pub(super) fn is_unit_of(name: &str, package: &Package) -> bool {
    let rest = name.strip_prefix(&package.name).and_then(|rest| rest.strip_prefix('-'));
    let version = rest.and_then(|rest| rest.split('-').next()).filter(|it| !it.is_empty());
    version.is_some_and(|version| version.chars().all(|c| c.is_ascii_digit() || c == '.'))
}

impl<'a> Section<'a> {
    fn starting(line: &'a str) -> Option<Self> {
        if let Some(found) = CABAL_START.captures(line) {
            return Some(Self { name: found.get(1)?.as_str(), ..Self::default() });
        }
        let (_, [prefix, package, name]) = STACK_START.captures(line)?.extract();
        Some(Self { package, name, prefix, ..Self::default() })
    }

    fn id(&self) -> String {
        format!("{}:{}", self.package, self.name)
    }

    fn take(&mut self, line: &'a str) {
        let line = line.strip_prefix(self.prefix).unwrap_or(line);
        // A suite that ends without a line break shares its last line with the tool.
        let verdict = line.rsplit_once(&format!("Test suite {}", self.name));
        self.has_passed = match verdict.map(|(_, verdict)| verdict) {
            Some(": PASS" | " passed") => Some(true),
            Some(": FAIL" | ": ERROR" | " failed" | " timed out") => Some(false),
            _ => return self.lines.push(line),
        };
        self.lines.extend(verdict.map(|(before, _)| before));
    }

    /// Tests are believed only as far as the framework's totals and the tool's verdict bear them out.
    fn judge(&self, Results { tests, listed, totals }: Results, folder: &str, report: &mut Report) {
        let id = self.id();
        let failures = tests.iter().filter(|test| test.status == TestStatus::Failed).count();
        let is_unread = match &totals {
            Some(totals) => tests.len() - failures != totals.tests.saturating_sub(totals.failures),
            None => listed == 0 && tests.is_empty(),
        };
        let is_cut_short = match &totals {
            Some(totals) => totals.tests < listed,
            None => !is_unread && self.has_passed == Some(true),
        };
        if is_cut_short || self.has_passed.is_none() {
            report.trouble.push(format!("{id} ended before all its tests had run"));
        }
        let tail = self.lines[self.lines.len().saturating_sub(60)..].join("\n");
        let has_failed = self.has_passed == Some(false);
        if is_unread {
            let whole = TestResult::new(&id, Vec::new(), "", TestStatus::Passed);
            report.tests.extend(self.has_passed.map(|has_passed| match has_passed {
                true => whole,
                false => TestResult { status: TestStatus::Failed, ..whole }.saying(tail.trim()),
            }));
            return;
        }
        report.tests.extend(tests.into_iter().map(|test| test.result(&id, folder)));
        if has_failed && totals.is_none_or(|totals| failures == 0 || totals.failures > failures) {
            report.tests.push(TestResult::of_suite(&id, Scope::Suite, tail.trim()));
        }
    }
}

impl Case {
    /// `folder` is the package's, from which the frameworks give their paths.
    fn result(self, suite: &str, folder: &str) -> TestResult {
        let place = self.details.first().and_then(|line| PLACE.captures(line));
        let location = place
            .map(|found| Location::new(layout::join(folder, &found[1]), found[2].parse().ok()));
        let details = self.details.iter().skip(location.iter().count()).map(|line| line.trim());
        let message = Vec::from_iter(details).join("\n");
        let test = TestResult::new(suite, self.names, " > ", self.status).saying(message.trim());
        TestResult { location, ..test }
    }
}

fn depth(line: &str) -> usize {
    (line.len() - line.trim_start_matches(' ').len()) / 2
}
