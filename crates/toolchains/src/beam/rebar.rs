//! `rebar3 eunit` and `rebar3 ct`, under a config that adds a reporter of ours to the project's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, Step, StepKind, TestResult, pattern};

use super::{NAME, Task, own_paths};
use crate::layout::{self, Folder, file_name};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site, ToolStep};

const BORROW: &str = "borrow-deps.sh";

const SELECTING: [&str; 18] = [
    "--app",
    "--application",
    "--case",
    "--dir",
    "--file",
    "--generator",
    "--group",
    "--module",
    "--spec",
    "--suite",
    "--test",
    "-a",
    "-d",
    "-f",
    "-g",
    "-m",
    "-s",
    "-t",
];

static COMPILE_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^===> Compiling \S.* failed$"));

pub(super) fn step(folder: &Folder<'_>, task: Task, call: Option<Call>) -> ToolStep {
    let name = if task == Task::Eunit { "eunit" } else { "ct" };
    let program = if folder.has("rebar3") { "./rebar3" } else { "rebar3" };
    let call = call.unwrap_or_else(|| Call::of(&format!("{program} {name}")));
    let call = call.without(&["--fail_fast", "--retry", "--cover", "-c"]);
    let is_own_copy = call.program.iter().any(|word| word.contains("/rebar3"));
    let step = Step::new(name, StepKind::Test, call.line(""));
    let covered = call.line("--cover");
    let modules = own_paths(folder).filter_map(|path| {
        Some((file_name(path).strip_suffix(".erl")?.to_owned(), path.to_owned()))
    });
    let runner = Rebar { task, call, modules: modules.collect() };
    let mut step = ToolStep::new(Some(NAME), step, runner).covered_as(Some(covered));
    step.missing = match is_own_copy {
        true => folder.lacks("escript", "get Erlang from https://www.erlang.org/downloads"),
        false => folder.lacks("rebar3", "get it from https://rebar3.org"),
    };
    step
}

struct Rebar {
    task: Task,
    call: Call,
    /// The file of each module, from the tier's root.
    modules: BTreeMap<String, String>,
}

impl Rebar {
    fn narrowed(&self, only: &[&TestResult]) -> Call {
        let selection = match self.task {
            _ if only.iter().any(|test| !self.modules.contains_key(&test.suite)) => Vec::new(),
            Task::Eunit => eunit_selection(only),
            _ => self.ct_selection(only),
        };
        if selection.is_empty() {
            return self.call.clone();
        }
        let mut call = self.call.clone().without_options(&SELECTING);
        for (option, values) in selection {
            let values = Vec::from_iter(values).join(",");
            call.arguments.push(Word::plain(&format!("{option}={values}")));
        }
        call
    }

    /// Cases can be named only within one suite and group.
    fn ct_selection(&self, only: &[&TestResult]) -> Selection {
        let Some(first) = only.first() else { return Vec::new() };
        let suites = only.iter().map(|test| self.modules[&test.suite].clone());
        let mut selection = vec![("--suite", suites.collect())];
        let group_of = |test: &TestResult| test.names.iter().rev().nth(1).cloned();
        let is_beside_first = |test: &&TestResult| {
            test.is_case()
                && test.names.iter().all(|name| is_plain(name))
                && (&test.suite, group_of(test)) == (&first.suite, group_of(first))
        };
        if only.iter().all(is_beside_first) {
            selection.extend(group_of(first).map(|group| ("--group", BTreeSet::from([group]))));
            let cases = only.iter().filter_map(|test| test.names.last().cloned());
            selection.push(("--case", cases.collect()));
        }
        selection
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], added: &str) -> Invocation {
        let build = site.cache.join("rebar3");
        let mut call = self.narrowed(only);
        let installed = site.project.join(site.tier_root).join("_build");
        let borrow = format!(
            "sh {} \"$TRUEGREEN_INSTALLED\" {}",
            site.out_file(BORROW),
            quote(&build.to_string_lossy())
        );
        let config = format!("export REBAR_CONFIG={}", site.out_file("rebar.config"));
        call.setup.extend([borrow, config]);
        Invocation::new(call.line(added))
            .with_env("TRUEGREEN_INSTALLED", installed)
            .with_env("TRUEGREEN_BUILD", build)
            .with_file(BORROW, include_str!("probes/borrow-deps.sh"))
            .with_file("rebar.config.script", include_str!("probes/rebar.config.script"))
            .with_file("truegreen_rebar.erl", include_str!("probes/truegreen_rebar.erl"))
            .transcribed()
    }
}

/// Options, each with the values to list after it.
type Selection = Vec<(&'static str, BTreeSet<String>)>;

/// Whether rebar3 takes the name as it is. It splits lists at `,`, `+` and `:`, and reads no quotes.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A generator is run whole. A test that a helper makes is reached only through its module.
fn eunit_selection(only: &[&TestResult]) -> Selection {
    let named = |test: &TestResult| {
        let function = test.names.first().filter(|name| test.is_case() && is_plain(name))?;
        let option = match function {
            _ if function.ends_with("_test_") => "--generator",
            _ if function.ends_with("_test") && test.names.len() == 1 => "--test",
            _ => return None,
        };
        Some((option, format!("{}:{function}", test.suite)))
    };
    let each: Option<Vec<_>> = only.iter().map(|test| named(test)).collect();
    let by_module = || only.iter().map(|test| ("--module", test.suite.clone())).collect();
    let mut selection: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for (option, value) in each.unwrap_or_else(by_module) {
        selection.entry(option).or_default().insert(value);
    }
    selection.into_iter().collect()
}

impl Runner for Rebar {
    fn name(&self) -> &'static str {
        if self.task == Task::Eunit { "rebar3 eunit" } else { "rebar3 ct" }
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, "")
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.reporting(site, only, "--cover").with_coverage_folder())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let transcript = site.transcript();
        let mut report = super::read(site, &transcript, &COMPILE_ERROR, ":");
        // Common Test takes leave of its hooks even when it crashes.
        if self.task == Task::CommonTest && transcript.contains("\n===> Error running tests:") {
            report.trouble.push("Common Test did not get through its suites".to_owned());
        }
        for test in &mut report.tests {
            let line = test.location.take().and_then(|place| place.line);
            test.location = self.modules.get(&test.suite).map(|path| Location::new(path, line));
        }
        report
    }

    fn may_hold(&self, test: &TestResult, path: &str, tier_root: &str) -> bool {
        self.modules.get(&test.suite).is_none_or(|own| layout::join(tier_root, own) == path)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.narrowed(&[test]).line(""))
    }
}
