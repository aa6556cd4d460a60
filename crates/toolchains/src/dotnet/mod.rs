//! .NET: a tier for each solution, or for each set of projects that refer to each other.

mod build;
mod platform;
mod results;
mod solution;
mod test;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use truegreen_core::paths::extension;
use truegreen_core::{Files, NotMeasured, Step, StepKind};

use self::build::{Build, MsBuild};
use self::platform::{Abilities, Platform};
use self::solution::{Entry, PROJECTS, SOLUTIONS};
use self::test::{DotnetTest, Run};
use crate::layout::{self, Folder, file_name, is_inside};
use crate::script::{Call, Word, make, quote};
use crate::{Detected, Ecosystem, Invocation, Site, ToolStep};

const NAME: &str = "dotnet";

pub(crate) struct Dotnet;

impl Ecosystem for Dotnet {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let entries = solution::entries(files, "");
        // Without a solution or tests, an inner project is more likely a tool or a fixture than the product.
        let own = entries.iter().filter(|entry| {
            entry.is_solution() || !entry.tests.is_empty() || entry.span().is_empty()
        });
        let spans: BTreeSet<&str> = own.map(Entry::span).collect();
        let outermost =
            spans.iter().filter(|span| !spans.iter().any(|outer| is_inside(span, outer)));
        outermost.map(|span| (*span).to_owned()).collect()
    }

    fn is_root(&self, folder: &Folder<'_>) -> bool {
        let is_own = |path: &str| {
            !path.contains('/')
                && PROJECTS.iter().chain(&SOLUTIONS).any(|it| *it == extension(path))
        };
        folder.paths().any(is_own) || self.roots(folder.files).iter().any(|it| it == folder.root)
    }

    fn detect(&self, folder: &Folder<'_>, _: Option<&str>) -> Detected {
        let mut detected = Detected::default();
        let entries = chosen(folder, &mut detected.not_measured);
        let projects: BTreeSet<&String> = entries.iter().flat_map(|it| &it.projects).collect();
        if !projects.is_empty() && projects.iter().all(|it| solution::is_legacy(folder.files, it)) {
            let why =
                "`dotnet` cannot run projects without an SDK; give them steps in truegreen.toml";
            return Detected { not_measured: vec![NotMeasured::new("all steps", why)], ..detected };
        }
        let msbuild = MsBuild {
            sources: folder.paths().map(str::to_owned).collect(),
            projects: projects.iter().map(|path| within(folder, path).to_owned()).collect(),
        };
        let (calls, rest) = make::calls_of(folder, |words| {
            let is_call = |pair: &[&str]| file_name(pair[0]) == NAME && pair[1] == "test";
            words.windows(2).position(is_call).map(|at| at + 2)
        });
        // The project's own call builds what it needs, with flags that ours would lack.
        if calls.is_empty() && !entries.is_empty() {
            detected.add(build_step(folder, &entries, msbuild.clone()));
        }

        detected.absorb(tests(folder, &entries, calls, msbuild));
        detected.add_after_test(&rest);
        if let Some(missing) = folder.lacks(NAME, "get the SDK from https://dot.net/download") {
            let has_tests = detected.has_tests();
            detected.steps.retain(|found| !has_tests || found.step.kind == StepKind::Test);
            detected.not_measured.retain(|gap| gap.what != "coverage");
            detected.cannot_start(&missing);
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let (stem, kind) = file_name(path).rsplit_once('.').unwrap_or_default();
        let is_among_tests = layout::folder_of(path).to_lowercase().contains("test");
        ["cs", "fs", "vb"].contains(&kind)
            && (stem.ends_with("Tests") || (is_among_tests && stem.contains("Test")))
    }

    /// Packages need no stamp: each side restores the versions that it names.
    fn stamp(&self, folder: &Folder<'_>) -> String {
        let program = folder.machine.which(NAME).and_then(|found| dunce::canonicalize(found).ok());
        let home = program.as_deref().and_then(Path::parent);
        let installed = home.into_iter().flat_map(|home| {
            ["sdk", "shared/Microsoft.NETCore.App", "shared/Microsoft.AspNetCore.App"]
                .map(|inner| home.join(inner))
        });
        let installed = installed.inspect(|versions| folder.machine.consult(versions));
        installed.map(|versions| layout::listing(&versions).join(" ") + ";").collect()
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &["MissingMethodException", "RuntimeBinderException"]
    }

    fn isolate(&self, _: &Site<'_>, invocation: &mut Invocation) {
        invocation.env.extend(build::NO_SERVERS.map(|(name, value)| (name.into(), value.into())));
    }
}

fn within<'p>(folder: &Folder<'_>, path: &'p str) -> &'p str {
    Path::new(path).strip_prefix(folder.root).ok().and_then(Path::to_str).unwrap_or(path)
}

/// The fewest entries that run all the tests. Where there is a solution, it says what belongs.
fn chosen(folder: &Folder<'_>, gaps: &mut Vec<NotMeasured>) -> Vec<Entry> {
    let mut all = solution::entries(folder.files, folder.root);
    let nested = Vec::from_iter(folder.tiers.iter().filter(|root| is_inside(root, folder.root)));
    all.retain(|entry| !nested.iter().any(|root| is_inside(&entry.path, root)));
    all.sort_by_key(|entry| !entry.is_solution());
    let mut chosen: Vec<Entry> = Vec::new();
    for entry in all {
        let Some(first) = chosen.first().filter(|first| first.is_solution()) else {
            chosen.push(entry);
            continue;
        };
        let lacks = |path, list: fn(&Entry) -> &BTreeSet<String>| {
            chosen.iter().all(|known| !list(known).contains(path))
        };
        let adds_tests = entry.tests.iter().any(|path| lacks(path, |it| &it.tests));
        let adds_code = entry.projects.iter().any(|path| lacks(path, |it| &it.projects));
        let (own, first) = (within(folder, &entry.path), within(folder, &first.path));
        match (entry.is_solution(), adds_tests) {
            (true, true) => chosen.push(entry),
            (true, false) if adds_code => gaps.push(NotMeasured::new(
                format!("solution {own}"),
                format!("{first} was chosen, as this one adds no tests; a step in truegreen.toml can build it"),
            )),
            (false, true) => gaps.push(NotMeasured::new(
                format!("the tests of {own}"),
                format!("no solution lists it; run `dotnet sln {} add {}`", quote(first), quote(own)),
            )),
            _ => {}
        }
    }
    chosen
}

fn build_step(folder: &Folder<'_>, entries: &[Entry], msbuild: MsBuild) -> ToolStep {
    let lines =
        entries.iter().map(|it| format!("dotnet build {}", quote(within(folder, &it.path))));
    let line = lines.collect::<Vec<_>>().join(" && ");
    let step = Step::new("build", StepKind::Build, &line);
    ToolStep { blocks: true, ..ToolStep::new(Some(NAME), step, Build { msbuild, line }) }
}

/// `calls` are the project's own, if it has any.
fn tests(folder: &Folder<'_>, entries: &[Entry], calls: Vec<Call>, msbuild: MsBuild) -> Detected {
    let is_native = platform::is_native(folder.files, folder.root);
    let projects: BTreeSet<&String> = entries.iter().flat_map(|entry| &entry.tests).collect();
    let projects = Vec::from_iter(
        projects.into_iter().map(|path| (path, Abilities::of(folder.files, path, is_native))),
    );
    let mut detected = Detected::default();
    let Some((_, first)) = projects.first() else { return detected };
    let on = |path: &str, platform| {
        let words = is_native.then_some("--project").into_iter().chain([within(folder, path)]);
        let call = Call { arguments: words.map(Word::plain).collect(), ..Call::of("dotnet test") };
        Run::new(call, platform, is_native)
    };
    let listings: usize = entries.iter().map(|entry| entry.tests.len()).sum();
    let runs = if !calls.is_empty() {
        calls.into_iter().map(|call| Run::new(call, first.platform, is_native)).collect()
    } else if listings == projects.len()
        && projects.iter().all(|it| it.1.platform == Platform::VsTest)
    {
        let tested = entries.iter().filter(|entry| !entry.tests.is_empty());
        tested.map(|entry| on(&entry.path, Platform::VsTest)).collect()
    } else {
        // One framework's flags are an error to another, and no project is to run twice.
        projects.iter().map(|(path, own)| on(path, own.platform)).collect()
    };

    let lacking = |has: fn(&Abilities) -> bool| projects.iter().find(|(_, own)| !has(own));
    let remedy = |path: &str, package: &str| {
        format!("run `dotnet add {} package {package}`", quote(within(folder, path)))
    };
    let uncovered = lacking(|own| own.collects_coverage);
    let runner = DotnetTest { msbuild, runs };
    let covered = uncovered.is_none().then(|| runner.shown(&[], true));
    let step = Step::new("test", StepKind::Test, runner.shown(&[], false));
    let missing = lacking(|own| own.writes_trx).map(|(path, _)| {
        format!(
            "no reporter is installed; {}",
            remedy(path, "Microsoft.Testing.Extensions.TrxReport")
        )
    });
    detected
        .add(ToolStep { missing, ..ToolStep::new(Some(NAME), step, runner) }.covered_as(covered));
    if let Some((path, own)) = uncovered {
        detected.lacks_coverage(remedy(path, own.platform.coverage_package()));
    }
    detected
}
