//! From the labels that the switches record to tests, and from tests to what a runner is asked for.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde_json::json;
use truegreen_core::{Scope, TestResult, TestStatus, path_text, paths};

use crate::{Site, ToolStep};

/// More tests than this are selected by their suites, to keep the command short.
const MOST_NAMED: usize = 100;

/// Whether a label names the file or package whose tests share a process, and then the test.
pub fn knows_company(step: &ToolStep) -> bool {
    matches!(step.runner.name(), "vitest" | "jest" | "mocha" | "node:test" | "go test")
}

/// The tests that a label stands for, by their places in the report.
#[derive(Default)]
pub struct Labelled {
    /// Empty if they could be any.
    pub tests: Vec<usize>,
    /// Those and all that share a process with them, where [`knows_company`].
    pub company: Vec<usize>,
}

/// Looks up the labels of one run.
pub struct Roster<'a> {
    step: &'a ToolStep,
    site: &'a Site<'a>,
    tests: &'a [TestResult],
    by_title: HashMap<String, Vec<usize>>,
    by_holder: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Roster<'a> {
    pub fn new(step: &'a ToolStep, site: &'a Site<'a>, tests: &'a [TestResult]) -> Self {
        let mut by_title: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, test) in tests.iter().enumerate() {
            for title in titles(step, test) {
                by_title.entry(title).or_default().push(index);
            }
        }
        Self { step, site, tests, by_title, by_holder: HashMap::new() }
    }

    pub fn look_up(&mut self, label: &'a str) -> Labelled {
        if !knows_company(self.step) {
            let tests = self.by_title.get(label).cloned().unwrap_or_default();
            return Labelled { tests, company: Vec::new() };
        }
        let (holder, title) = label.split_once('\t').unwrap_or((label, ""));
        let company = self.held_by(holder);
        let mut tests = self.by_title.get(title).cloned().unwrap_or_default();
        tests.retain(|index| company.binary_search(index).is_ok());
        if tests.is_empty() && !holder.is_empty() {
            tests.clone_from(&company);
        }
        Labelled { tests, company }
    }

    /// No holder stands for a process that runs every test.
    fn held_by(&mut self, holder: &'a str) -> Vec<usize> {
        let Self { step, site, tests, .. } = *self;
        let inside = Path::new(holder).strip_prefix(site.tree).ok().map(path_text::of);
        let is_held = |test: &TestResult| match (inside.as_deref(), step.runner.name()) {
            (None, _) => holder.is_empty(),
            (Some(folder), "go test") => {
                step.runner.may_hold(test, &paths::join(folder, "any.go"), site.tier_root)
            }
            (Some(file), _) => file == paths::join(site.tier_root, &test.suite),
        };
        let held = || (0..tests.len()).filter(|index| is_held(&tests[*index])).collect();
        self.by_holder.entry(holder).or_insert_with(held).clone()
    }
}

/// What a switch may call a test. A subtest also goes by the title of each test around it.
fn titles(step: &ToolStep, test: &TestResult) -> Vec<String> {
    let names = own_names(step, test);
    let joined =
        |count| Vec::from_iter(names[..count].iter().flat_map(|it: &String| it.split_whitespace()));
    match step.runner.name() {
        "pytest" | "unittest" => vec![test.id.clone()],
        "libtest" | "nextest" => names.iter().take(1).cloned().collect(),
        "go test" | "node:test" => (1..=names.len()).map(|count| joined(count).join(" ")).collect(),
        _ if names.is_empty() || !knows_company(step) => Vec::new(),
        _ => vec![joined(names.len()).join(" ")],
    }
}

/// Without the Vitest project, which the report puts first.
fn own_names<'t>(step: &ToolStep, test: &'t TestResult) -> &'t [String] {
    let is_project = |name: &str| name.starts_with('[') && name.ends_with(']');
    match &test.names[..] {
        [first, rest @ ..] if step.runner.name() == "vitest" && is_project(first) => rest,
        names => names,
    }
}

/// What to ask the runner for, so that it runs the `wanted` tests and as few others of `all` as it can.
pub fn selection(step: &ToolStep, wanted: &[&TestResult], all: &[TestResult]) -> Vec<TestResult> {
    let runner = step.runner.name();
    let mut named: Vec<TestResult> = wanted.iter().map(|test| (*test).clone()).collect();
    if knows_company(step) {
        for test in &mut named {
            let names = own_names(step, test);
            // Go runs a test with all its subtests, and node:test matches a test by its own name.
            test.names = match runner {
                "go test" => names.first().into_iter().cloned().collect(),
                "node:test" => names.last().into_iter().cloned().collect(),
                _ => names.to_vec(),
            };
        }
        let mut seen = HashSet::new();
        named.retain(|test| seen.insert((test.suite.clone(), test.names.clone())));
    }
    let suites: BTreeSet<&str> = wanted.iter().map(|test| test.suite.as_str()).collect();
    let ids: HashSet<&str> = wanted.iter().map(|test| test.id.as_str()).collect();
    // Mocha cannot be given files in place of those that its settings name.
    let leaves_out = |test: &TestResult| {
        (runner == "mocha" || suites.contains(&*test.suite))
            && test.status != TestStatus::Skipped
            && !ids.contains(&*test.id)
    };
    let is_whole = knows_company(step) && !all.iter().any(leaves_out);
    let is_nameless = |test: &TestResult| knows_company(step) && test.names.is_empty();
    if is_whole || named.len() > MOST_NAMED || named.iter().any(is_nameless) {
        return suites.iter().map(|suite| TestResult::of_suite(suite, Scope::Suite, "")).collect();
    }
    named
}

/// A line of JSON that asks a runner that stays for some tests. It names each, as no command limits its length.
pub fn request(step: &ToolStep, site: &Site<'_>, tests: &[&TestResult]) -> String {
    let file = |test: &&TestResult| site.tree.join(paths::join(site.tier_root, &test.suite));
    let files: BTreeSet<_> = tests.iter().map(|test| file(test).display().to_string()).collect();
    let pattern = crate::node::titled(tests.iter().map(|test| own_names(step, test)));
    json!({"files": files, "pattern": pattern}).to_string()
}
