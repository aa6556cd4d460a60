//! `dotnet build`, and what every call of MSBuild needs.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Location, Report, TestResult, pattern};

use crate::layout::{files_below, folder_of, join};
use crate::script::quote;
use crate::{Invocation, Runner, Site, backdated};

/// A server outlives its step. One that was there before sees the working tree, and would compile
/// that in place of a scratch tree which is mounted over it.
pub(super) const NO_SERVERS: [(&str, &str); 4] = [
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("DOTNET_CLI_USE_MSBUILD_SERVER", "0"),
    ("UseSharedCompilation", "false"),
    ("UseRazorBuildServer", "false"),
];

/// Plain English output, nothing sent away, and no diff tool opened over a snapshot.
const UNATTENDED: [(&str, &str); 7] = [
    ("DOTNET_CLI_UI_LANGUAGE", "en"),
    ("DOTNET_NOLOGO", "1"),
    ("MSBUILDTERMINALLOGGER", "off"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("TESTINGPLATFORM_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true"),
    ("DiffEngine_Disabled", "true"),
];

/// `origin(line,column): error CODE: text [project]`, where the origin is a file or a tool.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(\S.*?)(?:\(([0-9]+)[0-9,]*\))? ?: (?:[a-z]+ )?error ([A-Za-z]+[0-9]+): (.*?)(?: \[[^\[]*(?:proj|slnx?)(?:::[^\]]*)?\])?$",
    )
});

/// A tier's files and projects, from its root.
#[derive(Clone)]
pub(super) struct MsBuild {
    pub sources: Vec<String>,
    pub projects: Vec<String>,
}

impl MsBuild {
    pub(super) fn invocation(&self, site: &Site<'_>, line: &str) -> Invocation {
        let root = site.on_disk.join(site.tier_root);
        let folders = Vec::from_iter(self.projects.iter().map(|it| join(folder_of(it), "obj")));
        let built =
            Vec::from_iter(folders.iter().flat_map(|it| files_below(&root.join(it), ".dll")));
        let line = match backdated::has_source(site, &self.sources, &built) {
            true => {
                let folders = Vec::from_iter(folders.iter().map(|it| quote(&format!("./{it}"))));
                format!("find {} -name '*.dll' -delete 2>/dev/null\n{line}", folders.join(" "))
            }
            false => line.to_owned(),
        };
        let variables = NO_SERVERS.iter().chain(&UNATTENDED);
        variables
            .fold(Invocation::new(line), |all, (name, value)| all.with_env(name, value))
            .transcribed()
    }
}

pub(super) struct Build {
    pub msbuild: MsBuild,
    pub line: String,
}

impl Runner for Build {
    fn name(&self) -> &'static str {
        "dotnet build"
    }

    fn invocation(&self, site: &Site<'_>, _: &[&TestResult]) -> Invocation {
        self.msbuild.invocation(site, &self.line)
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let mut report = Report::default();
        for error in site.transcript().lines().filter_map(error_in) {
            // Each is printed once for every target framework, and again in the summary.
            if !report.diagnostics.contains(&error) {
                report.diagnostics.push(error);
            }
        }
        report
    }
}

pub(super) fn error_in(line: &str) -> Option<Diagnostic> {
    let found = ERROR.captures(line.trim_end())?;
    let line = found.get(2).and_then(|line| line.as_str().parse().ok());
    let location = found[1].contains('.').then(|| Location::new(&found[1], line));
    Some(Diagnostic::new(&found[3], true, &found[4], location))
}
