//! Runs Gradle with an init script that reports each test.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Coverage, Diagnostic, Report, TestResult, path_text, pattern};
use truegreen_reports::events;

use crate::jvm::compiler;
use crate::jvm::results::{self, SEPARATOR, Selector, USUAL_TASK};
use crate::jvm::sources::Sources;
use crate::layout::{files_below, folder_of, join};
use crate::runner::EVENTS;
use crate::script::{Call, Word};
use crate::{Invocation, Runner, Site, coverage};

const PROBE: &str = "probe.gradle";

/// A daemon that is running already, Gradle's or Kotlin's, would see the working tree where the base
/// is mounted. The configuration cache would leave the probe out.
const FLAGS: &str = "--no-daemon --continue --console=plain \
    -Pkotlin.compiler.execution.strategy=in-process -Dorg.gradle.configuration-cache=false \
    -Dorg.gradle.unsafe.configuration-cache=false -Dorg.gradle.unsafe.isolated-projects=false";

static FAILED_TASK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^Execution failed for task '([^']*)'"));
static COMPILING_TASK: LazyLock<Regex> = LazyLock::new(|| pattern(r":(?:compile|kapt|ksp)[^:]*$"));

pub(super) struct Gradle {
    pub call: Call,
    pub sources: Sources,
}

impl Gradle {
    /// Each task is named in full, as a filter that matches nothing in another project is an error.
    fn narrowed(&self, only: &[&TestResult]) -> Call {
        let Some(selectors) = Selector::each(only) else { return self.call.clone() };
        let mut by_task: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for selector in &selectors {
            let task = if selector.task.is_empty() { USUAL_TASK } else { selector.task };
            by_task.entry(task).or_default().extend(selector.patterns('.'));
        }
        let mut call =
            super::keeping_tasks(self.call.clone(), |_| false).without_options(&["--tests"]);
        for (task, patterns) in by_task {
            let filters = patterns.iter().flat_map(|pattern| ["--tests", pattern]);
            call.arguments.extend([task].into_iter().chain(filters).map(Word::plain));
        }
        call
    }
}

/// Each task that failed, with the first line of its reason.
fn failed_tasks(site: &Site<'_>) -> Vec<(String, String)> {
    let mut lines = compiler::printed(site);
    let mut failed = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(found) = FAILED_TASK.captures(&line) {
            let reason = lines.next().unwrap_or_default();
            failed.push((found[1].to_owned(), reason.trim_start_matches("> ").to_owned()));
        }
    }
    failed
}

impl Runner for Gradle {
    fn name(&self) -> &'static str {
        "gradle"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let line = self.narrowed(only).line(&format!("{FLAGS} -I {}", site.out_file(PROBE)));
        Invocation::new(line).with_file(PROBE, include_str!("probe.gradle")).transcribed()
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.invocation(site, only).with_env("TRUEGREEN_COVERS", "1"))
    }

    /// The probe puts each report under its project's path.
    fn coverage(&self, site: &Site<'_>) -> Coverage {
        let folder = site.out.join(coverage::FOLDER);
        let reports = files_below(&folder, ".xml").into_iter().map(|file| {
            let path = path_text::of(file.strip_prefix(&folder).unwrap_or(&file));
            (join(site.tier_root, folder_of(&path)), file)
        });
        self.sources.coverage(site, &reports.collect::<Vec<_>>())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let mut report = site.read(EVENTS, |file| events::read(file, SEPARATOR));
        let module = |task: &str| join(site.tier_root, folder_of(&task.replace(':', "/")));
        results::tidy(&mut report, &self.sources, module, site);
        let (unbuilt, others): (Vec<_>, Vec<_>) =
            failed_tasks(site).into_iter().partition(|(task, why)| {
                COMPILING_TASK.is_match(task) && !why.contains("Could not resolve")
            });
        if let Some((_, summary)) = unbuilt.first() {
            report.trouble.retain(|trouble| !trouble.ends_with("did not run"));
            report.tests.push(compiler::failure(site, summary));
        }
        let others = others.iter().map(|(task, why)| Diagnostic::new(task, true, why, None));
        report.diagnostics.extend(others);
        report
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        compiler::errors(report)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.narrowed(&[test]).line(""))
    }
}
