//! How each runner is kept to a selection.

use serde_json::Value;
use truegreen_core::paths::{folder, name};
use truegreen_core::{Report, Scope, TestResult};

use super::restriction::Restriction;
use super::{Method, Selection, listed};
use crate::script::quote;
use crate::{Invocation, Runner, Site};

const COVERAGE_SWITCHES: &str = "--coverage --coverage=true --coverage.enabled \
    --coverage.enabled=true --collectCoverage --collect-coverage";

impl Selection {
    /// What is kept, as far as this tree has it.
    fn present(&self, site: &Site<'_>) -> Vec<&str> {
        let root = site.on_disk.join(site.tier_root);
        let is_there = |unit: &&str| match self.method {
            Method::Cargo => true,
            Method::Go => {
                let mut entries = root.join(unit).read_dir().into_iter().flatten().flatten();
                entries.any(|entry| entry.file_name().to_string_lossy().ends_with("_test.go"))
            }
            _ => root.join(unit).exists(),
        };
        self.kept.iter().map(String::as_str).filter(is_there).collect()
    }

    fn each_left_out(&self, option: &str, written: fn(&str) -> String) -> String {
        let units = self.left_out.iter();
        units.map(|unit| format!(" {option}={}", quote(&written(unit)))).collect()
    }
}

/// unittest matches the end of a module's name.
fn module_of(path: &str) -> &str {
    match name(path) {
        "__init__.py" => name(folder(path)),
        file => file.trim_end_matches(".py"),
    }
}

impl Restriction for Selection {
    fn invocation(&self, whole: &dyn Runner, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let present = self.present(site);
        if present.is_empty() {
            return Invocation::new("true");
        }
        let method = self.method;
        let is_by_suites = !matches!(method, Method::Pytest | Method::Mocha | Method::Cargo);
        let is_narrower = !only.is_empty() && only.iter().all(|test| !test.suite.is_empty());
        let mut invocation = if is_by_suites && !is_narrower {
            let name = |unit| if method == Method::Unittest { module_of(unit) } else { unit };
            let suite = |unit| TestResult::of_suite(name(unit), Scope::Suite, "");
            let suites: Vec<TestResult> = present.into_iter().map(suite).collect();
            whole.invocation(site, &suites.iter().collect::<Vec<_>>())
        } else {
            whole.invocation(site, only)
        };
        let line = &mut invocation.line;
        match method {
            Method::Pytest => {
                *line += " -p truegreen_narrow";
                let root = site.tree.join(site.tier_root);
                let paths = self.left_out.iter().map(|unit| root.join(unit));
                let paths = paths.map(|path| path.to_string_lossy().into_owned());
                return invocation
                    .with_file("probes/truegreen_narrow.py", include_str!("truegreen_narrow.py"))
                    .with_file("probes/left-out.json", &Value::from_iter(paths).to_string());
            }
            // A part of the tests cannot meet the project's floor for coverage.
            Method::Filters => {
                let is_switch = |word: &&str| listed(COVERAGE_SWITCHES, word);
                let words: Vec<&str> = line.split(' ').filter(|word| !is_switch(word)).collect();
                let option = if whole.name() == "jest" { "coverage" } else { "coverage.enabled" };
                *line = format!("{} --{option}=false", words.join(" "));
            }
            // Mocha compares paths as its patterns spell them.
            Method::Mocha => {
                *line += &self
                    .each_left_out("--ignore", |path| format!("{{,./}}{}", globset::escape(path)));
            }
            Method::Cargo => {
                let scope = if line.contains(" --workspace") { " --workspace" } else { " --all " };
                let narrower =
                    format!(" --workspace{} ", self.each_left_out("--exclude", str::to_owned));
                *line = line.replacen(scope, &narrower, 1);
            }
            Method::Unittest | Method::NodeTest | Method::Go => {}
        }
        invocation
    }

    fn read(&self, whole: &dyn Runner, site: &Site<'_>, surveyed: &[String]) -> Report {
        match self.present(site).is_empty() {
            true => Report::default(),
            false => whole.read(site, surveyed),
        }
    }
}
