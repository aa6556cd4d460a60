//! The standard library's unittest, run through a module of ours, as it has no report format.

use std::collections::BTreeSet;

use truegreen_core::{Report, Step, StepKind, TestResult};

use super::{Environment, NAME, Python, TestRun, UNDER_COVERAGE};
use crate::layout::{Folder, file_name, folder_of, is_inside, join};
use crate::runner::EVENTS;
use crate::script::{Call, Word, quote};
use crate::{Ecosystem, Invocation, Runner, Site, ToolStep};

/// Discovery stops silently at a folder without `__init__.py`, so each such folder gets a call.
pub(super) fn default_calls(folder: &Folder<'_>) -> Vec<Call> {
    let mut starts = BTreeSet::new();
    let apart = super::workspace::members_apart(folder);
    let own = folder.paths().filter(|path| !apart.iter().any(|root| is_inside(path, root)));
    for path in own.filter(|path| Python.is_test_file(path)) {
        // A script that is only named like a test would do its work on being imported.
        if !["test", "Test"].iter().any(|word| folder.text(path).contains(word)) {
            continue;
        }
        let mut start = folder_of(path);
        while !start.is_empty() && folder.has(&join(start, "__init__.py")) {
            start = folder_of(start);
        }
        starts.insert((start, if file_name(path).starts_with("test") { "" } else { "*_test.py" }));
    }
    if starts.is_empty() {
        starts.insert(("", ""));
    }
    let calls = starts.into_iter().map(|(start, pattern)| {
        let options =
            [["-s", start], ["-p", pattern]].into_iter().filter(|[_, value]| !value.is_empty());
        let words = ["discover"].into_iter().chain(options.flatten());
        Call { arguments: words.map(Word::plain).collect(), ..Call::default() }
    });
    calls.collect()
}

pub(super) fn step(folder: &Folder<'_>, environment: &Environment, call: Call) -> ToolStep {
    let call = call.without(&["-f", "--failfast"]);
    let start = call.arguments.iter().skip_while(|word| word.value != "-s").nth(1);
    let name = match start.map(|word| word.value.as_str()) {
        None | Some("test" | "tests" | ".") => "test".to_owned(),
        Some(start) => format!("test:{start}"),
    };
    let runner = Unittest {
        call,
        python: environment.program().to_owned(),
        run: TestRun::new(folder, environment),
    };
    let step = Step::new(name, StepKind::Test, runner.line("unittest", &[]));
    let covered = environment
        .has("coverage")
        .then(|| runner.line(&format!("{UNDER_COVERAGE} unittest"), &[]));
    let step = ToolStep::new(Some(NAME), step, runner).covered_as(covered);
    ToolStep { missing: environment.lacks(folder, "unittest"), ..step }
}

pub(super) fn with_probe(invocation: Invocation) -> Invocation {
    invocation
        .with_file("probes/truegreen_unittest.py", include_str!("probes/truegreen_unittest.py"))
}

pub(super) fn read(site: &Site<'_>) -> Report {
    site.read(EVENTS, |file| truegreen_reports::events::read(file, "."))
}

struct Unittest {
    call: Call,
    python: String,
    run: TestRun,
}

impl Unittest {
    fn line(&self, module: &str, only: &[&TestResult]) -> String {
        self.line_of(self.call.clone(), module, only)
    }

    fn line_of(&self, mut call: Call, module: &str, only: &[&TestResult]) -> String {
        call.program.push(format!("{} -m {module}", self.python));
        let patterns = only.iter().map(|test| {
            let rest = if test.is_case() { "" } else { ".*" };
            format!("-k {}", quote(&format!("*{}{rest}", test.id.replace('[', "[[]"))))
        });
        call.line(&patterns.collect::<Vec<_>>().join(" "))
    }
}

impl Runner for Unittest {
    fn name(&self) -> &'static str {
        "unittest"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        with_probe(self.run.invocation(site, self.line("truegreen_unittest", only)))
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let line = self.line("truegreen_coverage truegreen_unittest", only);
        Some(self.run.with_coverage(site, Invocation { line, ..self.invocation(site, only) }))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        read(site)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        test.is_case().then(|| self.line_of(self.run.by_hand(&self.call), "unittest", &[test]))
    }
}
