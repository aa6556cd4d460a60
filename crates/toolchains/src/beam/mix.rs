//! `mix test`, with a formatter of ours.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Report, Step, StepKind, TestResult, pattern};

use super::{NAME, own_paths};
use crate::layout::{self, Folder, file_name};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site, ToolStep, backdated};

const PROBE: &str = "truegreen_mix.exs";

/// The last of an option wins, over an alias and over the test helper.
const REPORTING: &str =
    "--formatter Truegreen.Formatter --formatter ExUnit.CLIFormatter --max-failures 1000000";

/// Newer compilers print their errors above the banner. Erlang's has none.
static COMPILE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^ *error: .*\n(?s:.*)^== Compilation error|^== Compilation error|^\S+\.erl:[0-9:]+ syntax error",
    )
});

pub(super) fn step(folder: &Folder<'_>, call: Option<Call>) -> ToolStep {
    let call = call
        .unwrap_or_else(|| Call::of("mix test"))
        .without(&["--stale", "--failed", "--listen-on-stdin", "--raise", "--cover"])
        .without_options(&["--max-failures", "--export-coverage"]);
    let step = Step::new("test", StepKind::Test, call.line(""));
    let covered = call.line("--cover");
    let sources = own_paths(folder).filter(|path| path.ends_with(".ex"));
    let runner = MixTest { call, sources: sources.map(str::to_owned).collect() };
    let mut step = ToolStep::new(Some(NAME), step, runner).covered_as(Some(covered));
    let apps = own_paths(folder).filter(|path| file_name(path) == "mix.exs");
    step.also_writes = apps.map(|path| layout::join(layout::folder_of(path), "cover")).collect();
    let remedy = "get Elixir from https://elixir-lang.org/install.html";
    step.missing = ["mix", "elixir"].iter().find_map(|program| folder.lacks(program, remedy));
    step
}

struct MixTest {
    call: Call,
    /// From the tier's root.
    sources: Vec<String>,
}

impl MixTest {
    /// The call on other files than its own.
    fn on(&self, files: impl IntoIterator<Item = String>) -> Call {
        let mut call = self.call.clone().without_options(&["--only", "--partitions"]);
        let is_path = |word: &Word| word.value == "test" || word.value.contains('/');
        call.arguments.retain(|word| word.value.starts_with('-') || !is_path(word));
        call.arguments.extend(files.into_iter().map(|file| Word::plain(&file)));
        call
    }

    /// Before Elixir 1.16 only one file can be given lines, so each line is asked of every file.
    fn narrowed(&self, only: &[&TestResult]) -> Call {
        if only.is_empty() || only.iter().any(|test| test.suite.is_empty()) {
            return self.call.clone();
        }
        let mut call = self.on(BTreeSet::from_iter(only.iter().map(|test| test.suite.clone())));
        let lines: Option<BTreeSet<u32>> = only.iter().map(|test| line_of(test)).collect();
        for line in lines.into_iter().flatten() {
            call.arguments.extend([Word::plain("--only"), Word::plain(&format!("line:{line}"))]);
        }
        call
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], added: &str) -> Invocation {
        let mut call = self.narrowed(only);
        let mut program = call.program.join(" ");
        program.truncate(program.rfind("mix").unwrap_or_default());
        call.program = vec![format!("{program}elixir {} test", site.out_file(PROBE))];
        let is_rerun = !only.is_empty() && only.iter().all(|test| test.is_case());
        if site.is_scratch() && !is_rerun {
            call.setup.insert(0, forget_own_apps(site));
        }
        let force = if self.has_backdated_source(site) { " --force" } else { "" };
        let invocation = Invocation::new(call.line(&format!("{REPORTING}{force}{added}")))
            .with_file(PROBE, include_str!("probes/truegreen_mix.exs"))
            .transcribed();
        match site.is_scratch() {
            true => invocation.with_env("MIX_BUILD_PATH", site.cache.join("mix")),
            false => invocation,
        }
    }

    fn has_backdated_source(&self, site: &Site<'_>) -> bool {
        let root = site.on_disk.join(site.tier_root);
        let apps = root.join("_build/test/lib");
        let manifest = |app: String| apps.join(app).join(".mix/compile.elixir");
        let manifests: Vec<_> = layout::listing(&apps).into_iter().map(manifest).collect();
        !site.is_scratch() && backdated::has_source(site, &self.sources, &manifests)
    }
}

/// The base and the replay share a build folder, in which only the dependencies may be kept.
fn forget_own_apps(site: &Site<'_>) -> String {
    let apps = quote(&site.cache.join("mix/lib").to_string_lossy());
    format!(r#"for app in {apps}/*; do [ -d "deps/${{app##*/}}" ] || rm -rf "$app"; done"#)
}

fn line_of(test: &TestResult) -> Option<u32> {
    test.location.as_ref()?.line
}

impl Runner for MixTest {
    fn name(&self) -> &'static str {
        "mix test"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, "")
    }

    /// Exporting spares the pages and the threshold of Mix's summary. The file's name is taken
    /// from each app's `cover` folder, and so has to climb out of it.
    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let depth = site.tree.join(site.tier_root).components().count() + 8;
        let export = format!("{}{}", "../".repeat(depth), site.out_file("export"));
        let flags = format!(" --cover --export-coverage {export}");
        Some(self.reporting(site, only, &flags).with_coverage_folder())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let transcript = site.transcript();
        let mut report = super::read(site, &transcript, &COMPILE_ERROR, " > ");
        if report.tests.is_empty() && transcript.contains("errors on dependencies") {
            report.trouble = vec!["its dependencies are not ready; run `mix deps.get`".to_owned()];
        }
        report
    }

    /// A doctest stands in a source file, and runs from a test file.
    fn may_hold(&self, test: &TestResult, path: &str, tier_root: &str) -> bool {
        let is_doctest = test.names.last().is_some_and(|name| name.starts_with("doctest "));
        path == layout::join(tier_root, &test.suite) || (is_doctest && path.ends_with(".ex"))
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        let line = line_of(test).map(|line| format!(":{line}")).unwrap_or_default();
        (!test.suite.is_empty()).then(|| self.on([format!("{}{line}", test.suite)]).line(""))
    }
}
