//! `go test -json`.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;

use truegreen_core::{Diagnostic, Report, Scope, Step, StepKind, TestResult};
use truegreen_reports::{go_test, lines};

use super::NAME;
use crate::layout::{self, Folder};
use crate::runner::TRANSCRIPT;
use crate::script::{Call, Word, quote};
use crate::trial::Trying;
use crate::{Invocation, Runner, Site, ToolStep, coverage};

/// Options whose value may look like a package.
const PATH_OPTIONS: [&str; 4] = ["-coverpkg", "-exec", "-modfile", "-overlay"];

pub(super) fn step(folder: &Folder<'_>, call: Call) -> ToolStep {
    let module = super::module_path(&folder.text("go.mod")).unwrap_or_default();
    let call = call.without(&["-failfast", "-json", "-update"]).without_options(&["-coverprofile"]);
    let step = Step::new("test", StepKind::Test, call.line(""));
    let covered = with_coverage(call.clone()).line("");
    ToolStep::new(Some(NAME), step, GoTest { call, module }).covered_as(Some(covered))
}

/// Without `-coverpkg`, a line that only another package's tests reach would count as missed.
fn with_coverage(mut call: Call) -> Call {
    call.program.extend((!call.has(&["-coverpkg"])).then(|| "-coverpkg=./...".to_owned()));
    call
}

/// Stands before the packages in each invocation that collects coverage.
pub(super) fn profile_flag(site: &Site<'_>) -> String {
    format!("-coverprofile={}", site.out_file(coverage::REPORT))
}

struct GoTest {
    call: Call,
    module: String,
}

impl GoTest {
    /// The call on other packages than its own, if any are given.
    fn on<'a>(&self, packages: impl IntoIterator<Item = &'a str>) -> Call {
        let packages: BTreeSet<&str> = packages.into_iter().collect();
        let mut call = self.call.clone();
        if !packages.is_empty() {
            call.drop_words(&PATH_OPTIONS, |word| {
                word.starts_with(['.', '$']) || word.starts_with(&self.module)
            });
        }
        let relative = |package: &str| {
            package.strip_prefix(&self.module).map_or(package.to_owned(), |rest| format!(".{rest}"))
        };
        call.arguments.extend(packages.into_iter().map(|package| Word::plain(&relative(package))));
        call
    }

    /// Subtests may lean on the ones before them, so their top-level test is run whole.
    fn narrowed(&self, only: &[&TestResult]) -> (Call, String) {
        let selection = match only {
            [] => String::new(),
            _ => format!("-run {}", any_of(only.iter().filter_map(|test| test.names.get(..1)))),
        };
        (self.on(only.iter().map(|test| test.suite.as_str())), selection)
    }

    fn reporting(mut call: Call, selection: &str) -> Invocation {
        // A cached result is no fresh run.
        let count = if call.has(&["-count"]) { "" } else { " -count=1" };
        call.program.push(format!("-json{count}"));
        Invocation::new(call.line(selection)).transcribed()
    }
}

fn exactly(names: &[String]) -> String {
    names.iter().map(|name| format!("^{}$", regex::escape(name))).collect::<Vec<_>>().join("/")
}

fn any_of<'a>(tests: impl Iterator<Item = &'a [String]>) -> String {
    quote(&tests.map(exactly).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join("|"))
}

impl Runner for GoTest {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn invocation(&self, _: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let (call, selection) = self.narrowed(only);
        Self::reporting(call, &selection)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let (mut call, selection) = self.narrowed(only);
        call.program.push(profile_flag(site));
        Some(Self::reporting(with_coverage(call), &selection).with_coverage_folder())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        site.read(TRANSCRIPT, |file| Ok(go_test::read(file, &self.module)?.report))
    }

    fn resume(&self, ended: &Site<'_>, so_far: &Report) -> Option<Invocation> {
        let run = go_test::read(File::open(ended.out.join(TRANSCRIPT)).ok()?, &self.module).ok()?;
        (!run.crashed.is_empty() && run.crashed.len() == run.report.trouble.len()).then_some(())?;
        let lines = run.crashed.iter().map(|package| {
            let own = || so_far.tests.iter().filter(|test| test.suite == *package);
            let parents: HashSet<&[String]> = own()
                .filter(|test| test.scope == Scope::Parent)
                .map(|test| &test.names[..])
                .collect();
            let done = own().filter(|test| test.scope == Scope::Test).map(|test| &test.names[..]);
            let done = done.filter(|names| names.len() == 1 || parents.contains(&names[..1]));
            Self::reporting(self.on([package.as_str()]), &format!("-skip {}", any_of(done))).line
        });
        Some(Invocation::new(lines.collect::<Vec<_>>().join("; ")).transcribed())
    }

    fn may_hold(&self, test: &TestResult, path: &str, tier_root: &str) -> bool {
        let package =
            test.suite.strip_prefix(&self.module).unwrap_or_default().trim_start_matches('/');
        path.ends_with(".go") && layout::folder_of(path) == layout::join(tier_root, package)
    }

    fn compiling(&self, folders: &[String]) -> Option<Invocation> {
        let packages: Vec<String> = folders.iter().map(|folder| format!("./{folder}")).collect();
        let mut call = self.on(packages.iter().map(String::as_str)).without_options(&["-exec"]);
        call.program.push("-vet=off -exec=true".to_owned());
        Some(Self::reporting(call, ""))
    }

    fn prebuilt(&self, site: &Site<'_>, trying: &Trying<'_>) -> Option<Invocation> {
        let Trying { board, only, stops_early, .. } = *trying;
        let program = self.call.program.join(" ");
        let start = program.strip_suffix(" test")?;
        let (prefix, go) = start.rsplit_once(' ').unwrap_or(("", start));
        let pattern = any_of(only.iter().filter_map(|test| test.names.get(..1)));
        let mut words = format!("{go} {pattern} {stops_early}");
        for package in only.iter().map(|test| test.suite.as_str()).collect::<BTreeSet<_>>() {
            let inner = package.strip_prefix(&self.module)?.split('/');
            let parts = site.tier_root.split('/').chain(inner).filter(|part| !part.is_empty());
            let folder = parts.fold(site.tree.to_owned(), |folder, part| folder.join(part));
            board.has_kept(&folder).then_some(())?;
            words += &format!(" {} {}", quote(package), quote(&folder.to_string_lossy()));
        }
        let program = vec![format!("{prefix} sh {}", board.quoted("go-again.sh"))];
        let call = Call { setup: self.call.setup.clone(), program, arguments: Vec::new() };
        (!only.is_empty()).then(|| Invocation::new(call.line(&words)).transcribed())
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        let unbuilt = report.failures().filter(|test| test.scope == Scope::Build);
        unbuilt
            .filter_map(|test| lines::read(test.message().as_bytes()).ok())
            .flat_map(|read| read.diagnostics)
            .collect()
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        let selection = if test.names.is_empty() {
            String::new()
        } else {
            format!("-run {}", quote(&exactly(&test.names)))
        };
        Some(self.on([test.suite.as_str()]).line(&selection))
    }
}
