//! sbt, which writes JUnit XML into each project's `target`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Coverage, Diagnostic, Files, Report, TestResult, path_text, pattern};

use super::results::{self, Selector};
use super::sources::Sources;
use super::{BuildTool, compiler, leftovers, test_step};
use crate::graph::Manifest;
use crate::layout::{self, Folder, join};
use crate::script::{Call, Word};
use crate::{Detected, Invocation, Runner, Site};

const MANIFEST: &str = "build.sbt";

pub(super) const SBT: BuildTool = BuildTool {
    name: "sbt",
    program: "sbt",
    wrapper: "sbtx",
    manifests: &[MANIFEST],
    members: |files, folders| folders.iter().filter(|it| is_member(files, it)).cloned().collect(),
    manifest: |_| Manifest::default(),
    as_test_call,
    detect,
};

const FLAGS: &str =
    "-batch -Dsbt.log.noformat=true -Dsbt.supershell=false -Dsbt.server.autostart=false";
const NO_SCOVERAGE: &str = "add sbt-scoverage to project/plugins.sbt";

static IS_VERSION_2: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*sbt\.version\s*[=:]\s*[2-9]"));
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
          ^(?<end>\[success\]|\[error\]\x20(?:Total|elapsed)\x20time:)
        | ^\[error\]\s+(?<crash>Forked\x20test\x20harness\x20failed|.*failed\x20with\x20exit\x20code\x20[0-9]+$)
        | ^\[error\]\x20\((?<task>[\w./\x20-]+)\)\x20(?<why>.*)",
    )
});

/// A project of another build has no `project/build.properties` of its own.
fn is_member(files: &dyn Files, folder: &str) -> bool {
    let has = |folder, path| files.contains(&join(folder, path));
    has(folder, MANIFEST)
        && !has(folder, "project/build.properties")
        && layout::and_above(folder).skip(1).any(|above| has(above, MANIFEST))
}

fn is_test_command(word: &Word) -> bool {
    matches!(word.value.rsplit(['/', ':', '+']).next().map(str::trim), Some("test" | "testFull"))
}

/// Keeps the options and the first command that tests. sbt would drop the rest at a failure.
fn as_test_call(call: Call) -> Option<Call> {
    let mut call = call.without(&["--client", "-client"]);
    let first = call.arguments.iter().find(|word| is_test_command(word))?.value.replace('+', "");
    let mut before = String::new();
    call.arguments.retain(|word| {
        let is_value =
            matches!(std::mem::replace(&mut before, word.value.clone()).as_str(), "-mem" | "--mem");
        is_value || word.value.starts_with(['-', '$']) || word.value.starts_with("++")
    });
    call.arguments.push(Word::plain(&first));
    Some(call)
}

fn detect(folder: &Folder<'_>, mut call: Call) -> Detected {
    let mut command = call.arguments.pop().map_or("test".to_owned(), |word| word.value);
    let is_version_2 = IS_VERSION_2.is_match(&folder.text("project/build.properties"));
    // From version 2, `test` leaves out what passed before.
    if is_version_2 && command.ends_with("test") {
        command += "Full";
    }
    let sbt =
        Sbt { call, command, is_version_2, sources: Sources::under(folder.files, [folder.root]) };
    let has_scoverage = folder.text("project/plugins.sbt").contains("sbt-scoverage");
    let covered = has_scoverage.then(|| sbt.with(&sbt.covered(&[])).line("")).ok_or(NO_SCOVERAGE);
    test_step(sbt.with(&[sbt.narrowed(&[])]).line(""), covered, sbt)
}

struct Sbt {
    /// With its options alone.
    call: Call,
    command: String,
    is_version_2: bool,
    sources: Sources,
}

impl Sbt {
    fn with(&self, commands: &[String]) -> Call {
        let mut call = self.call.clone();
        call.arguments.extend(commands.iter().map(|command| Word::plain(command)));
        call
    }

    /// Each framework has its own way to select a test, so whole classes are run.
    fn narrowed(&self, only: &[&TestResult]) -> String {
        let Some(selectors) = Selector::each(only) else { return self.command.clone() };
        let classes: BTreeSet<&str> = selectors.iter().map(|selector| selector.class).collect();
        let scope = self.command.trim_end_matches("Full").trim_end_matches("test");
        format!("{scope}testOnly {}", Vec::from_iter(classes).join(" "))
    }

    fn covered(&self, only: &[&TestResult]) -> [String; 3] {
        ["coverage".to_owned(), self.narrowed(only), "coverageReport".to_owned()]
    }

    fn start(&self, mut call: Call) -> Invocation {
        call.program.push(FLAGS.to_owned());
        // Version 2 would hand the build to a server that stays, and that may be another tree's.
        call.program.extend(self.is_version_2.then(|| "--server".to_owned()));
        Invocation::new(call.line("")).transcribed()
    }
}

fn find(site: &Site<'_>, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    leftovers::find(&site.on_disk.join(site.tier_root), Some("project/build.properties"), is_wanted)
}

fn is_report(file: &Path) -> bool {
    let is_in = |name| file.parent().is_some_and(|folder| folder.ends_with(name));
    (is_in("test-reports") || is_in("it-reports")) && file.extension().is_some_and(|it| it == "xml")
}

fn is_coverage(file: &Path) -> bool {
    file.ends_with("coverage-report/cobertura.xml")
}

/// Adds what sbt printed and its reports do not show.
fn add_output(report: &mut Report, site: &Site<'_>) {
    let (mut has_ended, mut unbuilt) = (false, None);
    for line in compiler::printed(site) {
        let Some(found) = LINE.captures(&line) else { continue };
        let text = |name| found.name(name).map(|part| part.as_str());
        has_ended |= text("end").or(text("task")).is_some();
        report
            .trouble
            .extend(text("crash").map(|_| "a forked run of the tests broke off".to_owned()));
        match text("task").zip(text("why")) {
            Some((_, why)) if why.contains("TestsFailedException") => {}
            Some((task, why)) if task.ends_with("compileIncremental") => {
                unbuilt = Some(why.to_owned())
            }
            Some((task, why)) => report.trouble.push(format!("task {task} failed: {why}")),
            None => {}
        }
    }
    report.trouble.extend((!has_ended).then(|| "sbt did not get to the end of its run".to_owned()));
    report.tests.extend(unbuilt.map(|summary| compiler::failure(site, &summary)));
}

impl Runner for Sbt {
    fn name(&self) -> &'static str {
        "sbt"
    }

    fn invocation(&self, _: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.start(self.with(&[self.narrowed(only)]))
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let is_stale = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            is_coverage(file) || name.starts_with("scoverage.measurements.")
        };
        Some(leftovers::removing(
            self.start(self.with(&self.covered(only))),
            find(site, is_stale),
            site,
        ))
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        let reports =
            find(site, is_coverage).into_iter().map(|file| (module_of(site, &file), file));
        self.sources.coverage(site, &reports.collect::<Vec<_>>())
    }

    fn survey(&self, site: &Site<'_>) -> Vec<String> {
        leftovers::survey(find(site, is_report))
    }

    fn read(&self, site: &Site<'_>, surveyed: &[String]) -> Report {
        let mut report = Report::default();
        for file in find(site, is_report) {
            let mut part = leftovers::read_if_fresh(&file, surveyed);
            results::tidy(&mut part, &self.sources, |_| module_of(site, &file), site);
            report.absorb(part);
        }
        add_output(&mut report, site);
        report
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        compiler::errors(report)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.with(&[self.narrowed(&[test])]).line(""))
    }
}

/// The folder in whose `target` a file lies.
fn module_of(site: &Site<'_>, file: &Path) -> String {
    let parts = file.strip_prefix(site.on_disk).unwrap_or(file).iter();
    path_text::of(&parts.take_while(|part| *part != "target").collect::<PathBuf>())
}
