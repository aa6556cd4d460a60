//! Web Test Runner, which Lit's and Open Web Components' templates use.

use truegreen_core::{Report, TestResult};

use super::Package;
use super::browser::into_our_folder;
use super::launch::Launch;
use super::runners::{read_events, suites_of};
use crate::script::{Call, Word};
use crate::{Invocation, Runner, Site, ToolStep};

const PROBE: &str = "web-test-runner.mjs";

pub(super) fn step(package: &Package<'_>, call: Call) -> ToolStep {
    let call = call.without(&["--watch", "--manual", "--open", "--update-snapshots"]);
    let usual = ["mjs", "cjs", "js"].map(|ending| format!("web-test-runner.config.{ending}"));
    let usual = usual.into_iter().find(|path| package.folder.has(path));
    let settings = call.value_of(&["--config"]).map(str::to_owned).or(usual).unwrap_or_default();
    let launch = Launch::new(package, call, &[]);
    let flag = if launch.call.has(&["--coverage"]) { "" } else { "--coverage" };
    let covered = launch.shown(&launch.call.line(flag));
    launch.step("test", |launch| WebTestRunner { launch, settings }).covered_as(Some(covered))
}

struct WebTestRunner {
    launch: Launch,
    /// The project's file, or empty.
    settings: String,
}

/// The call with the files of `only` in the place of its own, which come first if it has any.
fn narrowed(mut call: Call, only: &[&TestResult]) -> Call {
    let files = suites_of(only);
    let own = call.arguments.iter().take_while(|word| !word.value.starts_with('-')).count();
    let names_more = call.arguments[own..].iter().any(|word| word.value.contains('*'));
    if !files.is_empty() && !names_more && !call.has(&["--files", "--group", "--groups"]) {
        call.arguments.splice(..own, files.into_iter().map(Word::plain));
    }
    call
}

impl Runner for WebTestRunner {
    fn name(&self) -> &'static str {
        "web-test-runner"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let call = narrowed(self.launch.call.clone().without_options(&["--config"]), only);
        self.launch
            .invocation(call.line(&format!("--config={}", site.out_file(PROBE))))
            .with_file(PROBE, include_str!("probes/web-test-runner.mjs"))
            .with_env("TRUEGREEN_SETTINGS", &self.settings)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(into_our_folder(self.invocation(site, only), site))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        read_events(site)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.launch.shown(&narrowed(self.launch.call.clone(), &[test]).line("")))
    }
}
