//! `dotnet test`, on VSTest or on Microsoft.Testing.Platform.

use truegreen_core::{Coverage, Diagnostic, Report, Scope, TestResult};

use super::build::{self, MsBuild};
use super::platform::{Framework, Platform};
use super::results;
use crate::layout::files_below;
use crate::script::{Call, Word, each_of};
use crate::{Invocation, Runner, Site, configured, coverage};

const RESULTS: &str = "results";

/// One call of `dotnet test`.
pub(super) struct Run {
    /// Without its filter.
    call: Call,
    filter: Option<String>,
    pub platform: Platform,
    /// Whether the platform's flags have to be handed through MSBuild, after `--`.
    is_indirect: bool,
}

impl Run {
    pub(super) fn new(call: Call, platform: Platform, is_native: bool) -> Self {
        let filter = call.value_of(&["--filter"]).map(str::to_owned);
        let mut call = call
            .without(&["--no-build", "--no-restore", "--report-trx", "--report-xunit-trx"])
            .without_options(&["--filter", "--logger", "-l", "--results-directory", "--collect"])
            .without_options(&["--verbosity", "-v", "--maximum-failed-tests"]);
        let joined = ["--logger:", "-l:", "--collect:", "--verbosity:", "-v:"];
        call.arguments.retain(|word| !joined.iter().any(|start| word.value.starts_with(start)));
        Self { call, filter, platform, is_indirect: platform != Platform::VsTest && !is_native }
    }

    fn line(&self, only: &[&TestResult], added: &[&str]) -> String {
        let mut flags = self.platform.selection(only, self.filter.as_deref());
        flags.extend(added.iter().map(|flag| (*flag).to_owned()));
        let mut call = self.call.clone();
        let dashes = call.arguments.iter().position(|word| word.value == "--");
        if self.is_indirect && dashes.is_none() && !flags.is_empty() {
            call.arguments.push(Word::plain("--"));
        }
        let place = dashes.filter(|_| !self.is_indirect).unwrap_or(call.arguments.len());
        let flags = flags.into_iter().map(|raw| Word { raw, ..Word::plain("") });
        call.arguments.splice(place..place, flags);
        call.line("")
    }
}

pub(super) struct DotnetTest {
    pub msbuild: MsBuild,
    pub runs: Vec<Run>,
}

impl DotnetTest {
    /// What a person would type.
    pub(super) fn shown(&self, only: &[&TestResult], is_covered: bool) -> String {
        let lines = self.runs.iter().map(|run| {
            run.line(only, is_covered.then(|| run.platform.coverage_flags()).as_slice())
        });
        lines.collect::<Vec<_>>().join(" && ")
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], is_covered: bool) -> Invocation {
        let lines = self.runs.iter().enumerate().map(|(number, run)| {
            let folder = site.out_file(&format!("{RESULTS}/{number}"));
            let mut flags = vec![run.platform.report_flags(), "--results-directory", &folder];
            flags.extend(is_covered.then(|| run.platform.coverage_flags()));
            run.line(only, &flags)
        });
        self.msbuild.invocation(site, &each_of(&lines.collect::<Vec<_>>()))
    }
}

impl Runner for DotnetTest {
    fn name(&self) -> &'static str {
        "dotnet test"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, false)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.reporting(site, only, true))
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        let reports = files_below(&site.out.join(RESULTS), ".cobertura.xml");
        let each = reports.iter().map(|file| {
            let read = coverage::read_named(site, &file.to_string_lossy());
            configured::from_its_root(read, site)
        });
        let whole = each.reduce(|mut whole, part| {
            whole.absorb(part);
            whole
        });
        whole.unwrap_or_else(|| coverage::troubled("the coverage tool wrote no report"))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let printed = site.transcript();
        let folder = site.out.join(RESULTS);
        let files = files_below(&folder, ".trx");
        let mut report = results::read(&files, site.tree);

        let mut errors = Vec::from_iter(printed.lines().filter(|it| build::error_in(it).is_some()));
        errors.sort_unstable();
        errors.dedup();
        // A test may print a compiler's error too, and then it does so in its report.
        errors.retain(|error| report.tests.iter().all(|test| !test.message().contains(error)));
        if !errors.is_empty() {
            let location = build::error_in(errors[0]).and_then(|error| error.location);
            let failure = TestResult::of_suite("", Scope::Build, &errors.join("\n"));
            report.tests.push(TestResult { location, ..failure });
            return report;
        }
        let started = printed.lines().filter(|line| line.starts_with("Test run for ")).count();
        let is_silent = |(number, run): (usize, &Run)| {
            let own = folder.join(number.to_string());
            run.platform != Platform::VsTest && !files.iter().any(|file| file.starts_with(&own))
        };
        if files.len() < started || self.runs.iter().enumerate().any(is_silent) {
            report.trouble.push("a test project wrote no report".to_owned());
        }
        report
    }

    fn can_narrow(&self) -> bool {
        self.runs.iter().any(|run| run.platform != Platform::Testing(Framework::TUnit))
    }

    /// A class may be inherited, or spread over several files.
    fn may_hold(&self, _: &TestResult, _: &str, _: &str) -> bool {
        true
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        let unbuilt = report.failures().filter(|test| test.scope == Scope::Build);
        unbuilt.flat_map(|test| test.message().lines()).filter_map(build::error_in).collect()
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.shown(&[test], false))
    }
}
