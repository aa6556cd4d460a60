//! How each JavaScript runner comes to collect coverage, without a threshold that it did not have.

use std::collections::BTreeSet;
use std::path::Path;

use truegreen_core::Coverage;
use truegreen_reports::jest;

use super::runners::{Framework, JEST_REPORT};
use super::{Node, Package};
use crate::coverage::{self, FOLDER, REPORT};
use crate::layout::file_name;
use crate::script::{Call, Word, parse, quote};
use crate::{Invocation, Site};

const EXTENSIONS: [&str; 10] =
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte"];
const WRAPPERS: [&str; 2] = ["c8", "nyc"];
/// The folder of a step's output for the data from which a report is made.
const RAW: &str = "raw-coverage";
/// nyc leaves test files as they are, so V8's own data, in this folder, tells which of their lines ran.
const BESIDE_NYC: &str = "v8-coverage";

pub(super) enum Collector {
    Vitest {
        /// Whether the script turns coverage on.
        is_asked_for: bool,
        /// Named only where the default one is not installed.
        provider: Option<&'static str>,
        sources: Vec<String>,
    },
    /// The project's own command collects it, and Jest adds it to its results.
    JestAsItIs,
    Jest {
        /// Empty where the project says what to measure.
        sources: Vec<String>,
        measures_tests: bool,
    },
    NodeTest,
    /// c8 or nyc, which is installed and which the script does not use.
    Wrapped(&'static str),
    /// c8 or nyc in the script: the call that reports on its data once more.
    Reported(Call),
}

impl Collector {
    /// The error says how to get a tool.
    pub(super) fn find(
        package: &Package<'_>,
        framework: Framework,
        call: &Call,
    ) -> Result<Self, String> {
        if let Some(report) = second_report(call).filter(|_| framework != Framework::Vitest) {
            return Ok(Self::Reported(report));
        }
        match framework {
            Framework::Vitest => {
                let has =
                    |provider: &&str| package.has_module(&format!("@vitest/coverage-{provider}"));
                let provider = ["v8", "istanbul"].into_iter().find(has);
                let provider = provider.ok_or_else(|| package.how_to_add("@vitest/coverage-v8"))?;
                Ok(Self::Vitest {
                    is_asked_for: turns_on(call, &["--coverage", "--coverage.enabled"]),
                    provider: Some(provider).filter(|provider| *provider != "v8"),
                    sources: source_globs(package),
                })
            }
            Framework::Jest => Ok(Self::for_jest(package, call)),
            Framework::NodeTest => Ok(Self::NodeTest),
            Framework::Mocha | Framework::Ava => {
                let wrapper = WRAPPERS.into_iter().find(|name| package.has_module(name));
                wrapper.map(Self::Wrapped).ok_or_else(|| package.how_to_add("c8"))
            }
        }
    }

    fn for_jest(package: &Package<'_>, call: &Call) -> Self {
        let named = call.arguments.iter().filter_map(|word| word.value.rsplit('=').next());
        let usual = package.folder.paths().filter(|path| path.starts_with("jest.config."));
        let files = named.chain(usual).chain(["package.json"]);
        let mut settings: String = files.map(|path| package.folder.text(path)).collect();
        settings = settings.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        settings.retain(|c| !c.is_whitespace() && !matches!(c, '"' | '\''));
        let is_set =
            settings.contains("collectCoverage:") && !settings.contains("collectCoverage:false");
        if is_set || turns_on(call, &["--coverage", "--collectCoverage"]) {
            return Self::JestAsItIs;
        }
        // Globs start at Jest's root, which these keys move.
        let has_scope = call.has(&["--collectCoverageFrom", "--rootDir", "-c", "--config"])
            || ["collectCoverageFrom", "rootDir:", "projects:"]
                .iter()
                .any(|key| settings.contains(key));
        // It takes a reporter, which would displace the project's own. And a function that a test
        // sends to a browser does not run there once it is instrumented.
        let measures_tests = !call.has(&["--reporters"])
            && !["reporters:", "puppeteer", "playwright"].iter().any(|it| settings.contains(it));
        let sources = if has_scope { Vec::new() } else { source_globs(package) };
        Self::Jest { sources, measures_tests }
    }

    /// Whether the call turns off what the project's settings would collect.
    pub(super) fn is_declined_by(&self, call: &Call) -> bool {
        let refusals = ["--no-coverage", "--coverage=false", "--collectCoverage=false"];
        matches!(self, Self::JestAsItIs)
            && call.arguments.iter().any(|word| refusals.contains(&word.value.as_str()))
    }

    /// The call as a person would type it to get the same coverage.
    pub(super) fn shown(&self, call: &Call) -> Call {
        match self {
            Self::Vitest { is_asked_for: false, provider, .. } => {
                call.with_flags(&format!("--coverage.enabled{}", provider_flag(*provider)))
            }
            Self::Jest { .. } => call.with_flags("--coverage"),
            Self::NodeTest => call.with_flags("--experimental-test-coverage"),
            Self::Wrapped(wrapper) => wrapped_in(call, wrapper),
            Self::Vitest { .. } | Self::JestAsItIs | Self::Reported(_) => call.clone(),
        }
    }

    /// `run` gives the invocation of a call, with the flags by which its tests are reported.
    pub(super) fn invocation(
        &self,
        site: &Site<'_>,
        call: &Call,
        run: impl Fn(&Call) -> Invocation,
    ) -> Invocation {
        let (folder, raw) = (site.out_file(FOLDER), site.out_file(RAW));
        let run = |call: &Call| match self.is_nyc() {
            true => run(call).with_env("NODE_V8_COVERAGE", site.out.join(BESIDE_NYC)),
            false => run(call),
        };
        match self {
            Self::Vitest { is_asked_for, provider, sources } => {
                let probe = "vitest-coverage.mjs";
                let mut flags = format!("--reporter={}", site.out_file(probe));
                let mut call = call.clone();
                if !is_asked_for {
                    call = call
                        .without(&["--no-coverage", "--coverage", "--coverage.enabled"])
                        .without_options(&["--coverage.reportsDirectory"]);
                    let provider = provider.filter(|_| !call.has(&["--coverage.provider"]));
                    flags += &format!(" --coverage.enabled --coverage.reportsDirectory={folder}");
                    flags += &provider_flag(provider);
                }
                let told = serde_json::json!({"isAskedFor": is_asked_for, "sources": sources});
                run(&call.with_flags(&flags))
                    .with_env("TRUEGREEN_COVERAGE", told.to_string())
                    .with_file(probe, include_str!("probes/vitest-coverage.mjs"))
            }
            Self::JestAsItIs => run(call),
            Self::Jest { sources, measures_tests } => {
                let probe = "jest-coverage.cjs";
                let reporters = match measures_tests {
                    true => format!("--reporters=default --reporters={} ", site.out_file(probe)),
                    false => String::new(),
                };
                let scope =
                    sources.iter().map(|glob| format!(" --collectCoverageFrom={}", quote(glob)));
                // A list of values goes on until the next flag.
                let flags = format!(
                    "{reporters}--coverageReporters=none{} --coverageThreshold={{}} --coverageDirectory={folder} --coverage=true",
                    String::from_iter(scope)
                );
                let call = call.clone().without(&["--no-coverage", "--coverage"]);
                run(&call.without_options(&["--coverageDirectory"]).with_flags(&flags))
                    .with_file(probe, include_str!("probes/jest-coverage.cjs"))
            }
            Self::NodeTest => {
                let flags = format!(
                    "--experimental-test-coverage --test-reporter=lcov --test-reporter-destination={}",
                    site.out_file(REPORT)
                );
                let mut call = call.with_flags(&flags);
                call.program.insert(0, format!("NODE_V8_COVERAGE={raw}"));
                run(&call)
            }
            Self::Wrapped(wrapper) => {
                let own = match *wrapper {
                    "c8" => format!("--temp-directory={raw}"),
                    _ => format!("--temp-dir={raw} --cache=false"),
                };
                run(&wrapped_in(call, &format!("{wrapper} --all {own} {}", reporting_to(&folder))))
            }
            Self::Reported(report) => {
                let mut invocation = run(call);
                let report = report.line(&reporting_to(&folder));
                invocation.line += &format!("; ended=$?; {report} >/dev/null; exit $ended");
                invocation
            }
        }
    }

    pub(super) fn read(&self, site: &Site<'_>) -> Coverage {
        match self {
            Self::Jest { .. } | Self::JestAsItIs => {
                coverage::read_with(site, JEST_REPORT, jest::read_coverage)
            }
            Self::NodeTest | Self::Wrapped("c8") => with_tests(site, &site.out.join(RAW)),
            Self::Reported(report) if let Some(data) = report.value_of(&["--temp-directory"]) => {
                with_tests(site, &site.on_disk.join(site.tier_root).join(data))
            }
            _ if self.is_nyc() => with_tests(site, &site.out.join(BESIDE_NYC)),
            _ => coverage::read(site),
        }
    }

    fn is_nyc(&self) -> bool {
        match self {
            Self::Wrapped(wrapper) => *wrapper == "nyc",
            Self::Reported(report) => report.program.concat().ends_with("nyc report"),
            _ => false,
        }
    }
}

fn with_tests(site: &Site<'_>, data: &Path) -> Coverage {
    Coverage { tests: super::test_lines::read(site, data), ..coverage::read(site) }
}

fn reporting_to(folder: &str) -> String {
    format!("--reporter=lcovonly --report-dir={folder} --check-coverage=false")
}

fn provider_flag(provider: Option<&str>) -> String {
    provider.map(|name| format!(" --coverage.provider={name}")).unwrap_or_default()
}

fn turns_on(call: &Call, flags: &[&str]) -> bool {
    call.arguments
        .iter()
        .any(|word| flags.contains(&word.flag()) && !word.value.ends_with("=false"))
}

/// The wrapper goes after the call's variables.
fn wrapped_in(call: &Call, wrapper: &str) -> Call {
    let mut call = call.clone();
    let variables = call.program.iter().take_while(|word| word.contains('=')).count();
    call.program.insert(variables, wrapper.to_owned());
    call
}

/// `c8 report` or `nyc report`, with the options that the script gives that wrapper.
fn second_report(call: &Call) -> Option<Call> {
    let command = parse(&call.program.join(" "))?.pop()?;
    let mut words =
        command.words.into_iter().skip_while(|word| !WRAPPERS.contains(&file_name(&word.value)));
    let wrapper = words.next()?;
    let is_option = |word: &Word| {
        let name = file_name(&word.value);
        !super::runners::WRAPPERS.contains(&name)
            && !name.ends_with("mocha")
            && !matches!(name, "jest" | "ava")
    };
    let arguments: Vec<Word> = words.take_while(is_option).collect();
    let mut report = Call { arguments, ..Call::of(&format!("{} report", wrapper.raw)) };
    let folder_options = ["-o", "--reports-dir", "--report-dir"];
    if file_name(&wrapper.value) == "c8" && !report.has(&["--temp-directory"]) {
        // c8 keeps its data within the folder of its reports.
        let data = format!("{}/tmp", report.value_of(&folder_options).unwrap_or("coverage"));
        report.arguments.push(Word::plain(&format!("--temp-directory={data}")));
    }
    let report = report.without(&["--check-coverage", "--100", "-s", "--silent", "--"]);
    Some(report.without_options(&folder_options).without_options(&["-r", "--reporter"]))
}

/// A glob for each top folder that holds source, and the source files beside those.
fn source_globs(package: &Package<'_>) -> Vec<String> {
    let glob = |path: &str| match path.split_once('/') {
        Some((top, _)) => Some(format!("{top}/**/*.{}", truegreen_core::paths::extension(path))),
        None => (!path.contains(".config.") && !path.contains(".setup.")).then(|| path.to_owned()),
    };
    let sources = coverage::sources(package.folder, &Node, &EXTENSIONS).into_iter();
    let globs: BTreeSet<String> =
        sources.filter(|path| !path.ends_with(".d.ts")).filter_map(glob).collect();
    globs.into_iter().collect()
}
