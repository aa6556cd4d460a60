//! `deno test`, and the type check that it would begin with.

use std::fs::File;

use serde_json::Value;
use truegreen_core::{Report, Step, StepKind, TestResult};
use truegreen_reports::deno;

use super::{Deno, NAME, missing};
use crate::coverage::REPORT;
use crate::layout::{Folder, is_inside, join};
use crate::node::{any_of, escaped, suites_of};
use crate::runner::TRANSCRIPT;
use crate::script::{Call, Word, parse, quote};
use crate::{Detected, Ecosystem, Invocation, Runner, Site, ToolStep};

const JUNIT: &str = "deno.xml";

/// Options whose value may be a word of its own.
const OPTIONS: [&str; 11] = [
    "-c",
    "--config",
    "--import-map",
    "--cert",
    "--conditions",
    "--ext",
    "--filter",
    "--location",
    "--preload",
    "--require",
    "--seed",
];

/// The call of a project with no test task, if it has tests for Deno or `is_wanted` in any case.
pub(super) fn default_call(folder: &Folder<'_>, settings: &Value, is_wanted: bool) -> Option<Call> {
    let is_shared = folder.has("package.json");
    let is_own = |path: &&str| {
        let in_another_tier = |tier: &String| {
            is_inside(tier, folder.root) && is_inside(&join(folder.root, path), tier)
        };
        let is_for_deno =
            |text: String| ["Deno.test", "@std/", "deno.land/"].iter().any(|it| text.contains(it));
        !folder.tiers.iter().any(in_another_tier) && (!is_shared || is_for_deno(folder.text(path)))
    };
    let (own, others): (Vec<&str>, Vec<&str>) =
        folder.paths().filter(|path| Deno.is_test_file(path)).partition(is_own);
    let has_scope = settings["test"].get("include").is_some();
    (is_wanted || has_scope || !own.is_empty()).then_some(())?;
    let mut arguments = permissions(folder, settings);
    if !others.is_empty() && !has_scope {
        arguments.extend(own.into_iter().map(Word::plain));
    }
    Some(Call { arguments, ..Call::of("deno test") })
}

/// Tests are granted what the project's settings or its CI grant them, and no more.
fn permissions(folder: &Folder<'_>, settings: &Value) -> Vec<Word> {
    if settings["test"].get("permissions").is_some() {
        return vec![Word::plain("-P")];
    }
    let is_grant = |word: &Word| {
        let flag = word.flag();
        ["-A", "-R", "-W", "-N", "-E", "-S"].contains(&flag)
            || ["--allow-", "--deny-", "--unstable"].iter().any(|start| flag.starts_with(start))
    };
    let line = folder.mentions("deno test").into_iter().next().unwrap_or_default();
    let commands = parse(line.split_once("deno test").map_or("", |(_, rest)| rest));
    let words = commands.into_iter().flatten().take(1).flat_map(|command| command.words);
    words.filter(is_grant).map(|word| Word::plain(&word.value)).collect()
}

/// The type check is a step of its own, as one error in it would keep every test from running.
pub(crate) fn add_steps(to: &mut Detected, folder: &Folder<'_>, call: Call, base: &Invocation) {
    let call = call
        .without(&["--watch", "--watch-exclude", "--no-clear-screen", "--fail-fast"])
        .without(&["--permit-no-files", "--hide-stacktraces", "-q", "--quiet"])
        .without_options(&["--reporter", "--junit-path"]);
    let call = without_updating(call);
    let base = base.clone().with_env("NO_COLOR", "1").with_env("DENO_NO_UPDATE_CHECK", "1");
    // A package may have installed a Deno of its own.
    let missing = missing(folder).filter(|_| base.search_paths.is_empty());
    if !call.has(&["--no-check"]) {
        let checking = call.clone().without(&["--coverage", "--clean"]).with_flags("--no-run");
        let step = Step::new("build", StepKind::Build, checking.line(""));
        let line = checking.with_flags("--permit-no-files").line("");
        let step = ToolStep::new(Some(NAME), step, Checker(Invocation { line, ..base.clone() }));
        to.add(ToolStep { missing: missing.clone(), ..step });
    }
    let call = call.without(&["--check", "--no-check"]).with_flags("--no-check");
    let own = call.arguments.iter().find(|word| word.flag() == "--coverage");
    let data =
        own.map(|word| word.value.split_once('=').map_or("coverage", |(_, dir)| dir).to_owned());
    let covered = call.with_flags(if data.is_some() { "" } else { "--coverage" }).line("");
    let step = Step::new("test", StepKind::Test, call.line(""));
    let also_writes = Vec::from_iter(data.clone());
    let step = ToolStep::new(Some(NAME), step, DenoTest { call, base, data });
    to.add(ToolStep { missing, also_writes, ..step.covered_as(Some(covered)) });
}

/// The standard library rewrites snapshots when the tests themselves are given `--update`.
fn without_updating(call: Call) -> Call {
    let mut call = call.without(&["-u", "--update"]);
    call.arguments.pop_if(|word| word.value == "--");
    call
}

/// A command that checks types.
pub(super) struct Checker(pub Invocation);

impl Runner for Checker {
    fn name(&self) -> &'static str {
        "deno check"
    }

    fn invocation(&self, _: &Site<'_>, _: &[&TestResult]) -> Invocation {
        self.0.clone().transcribed()
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        site.read(TRANSCRIPT, deno::read_errors)
    }
}

struct DenoTest {
    call: Call,
    base: Invocation,
    /// The folder in which the project's own command collects coverage.
    data: Option<String>,
}

impl DenoTest {
    fn narrowed(&self, only: &[&TestResult]) -> Call {
        let mut call = self.call.clone();
        let files = suites_of(only);
        if !files.is_empty() {
            let end = call.arguments.iter().position(|word| word.value == "--");
            let passed = call.arguments.split_off(end.unwrap_or(call.arguments.len()));
            call.drop_operands(&OPTIONS);
            call.arguments.extend(files.iter().map(|file| Word::plain(&format!("./{file}"))));
            call.arguments.extend(passed);
        }
        // Deno filters tests, and runs all the steps of each.
        let names = only.iter().map(|test| test.names.first().filter(|_| test.is_case()));
        let names = names.map(|name| name.filter(|name| *name != deno::EXAMPLE));
        match names.collect::<Option<Vec<&String>>>() {
            Some(names) if !names.is_empty() && !call.has(&["--filter"]) => {
                let names = any_of(names.into_iter().map(|name| escaped(name)));
                call.with_flags(&format!("--filter={}", quote(&format!("/^(?:{names})$/"))))
            }
            _ => call,
        }
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], flags: &str) -> Invocation {
        let flags = format!("--permit-no-files --junit-path={} {flags}", site.out_file(JUNIT));
        let line = self.narrowed(only).with_flags(&flags).line("");
        Invocation { line, ..self.base.clone() }.transcribed()
    }
}

impl Runner for DenoTest {
    fn name(&self) -> &'static str {
        "deno test"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, "")
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let data = self.data.as_deref().map_or_else(|| site.out_file("raw-coverage"), quote);
        let flags = match &self.data {
            None => format!("--coverage={data}"),
            // An earlier run's data would be counted too.
            Some(_) if !self.call.has(&["--clean"]) => "--clean".to_owned(),
            Some(_) => String::new(),
        };
        let mut invocation = self.reporting(site, only, &flags).with_coverage_folder();
        let report = format!("deno coverage {data} --lcov --output={}", site.out_file(REPORT));
        invocation.line += &format!("; ended=$?; {report} >/dev/null 2>&1; exit $ended");
        Some(invocation)
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let junit = File::open(site.out.join(JUNIT)).ok();
        site.read(TRANSCRIPT, |printed| deno::read(printed, junit))
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.narrowed(&[test]).line(""))
    }
}
