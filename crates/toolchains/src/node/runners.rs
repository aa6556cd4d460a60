//! Vitest, Jest, Mocha, node:test and AVA: how each is told to report, and to run only some tests.

use std::collections::BTreeSet;

use truegreen_core::{Coverage, Report, TestResult};
use truegreen_reports::{events, jest};

use super::browser::preloading;
use super::coverage::Collector;
use super::launch::Launch;
use super::{Node, Package, ava};
use crate::layout::file_name;
use crate::runner::EVENTS;
use crate::script::{Call, Command, Word, operand, quote};
use crate::{Detected, Ecosystem, Invocation, Runner, Site};

pub(super) const JEST_REPORT: &str = "jest.json";

/// Programs that go on to run the rest of their arguments.
pub(super) const WRAPPERS: [&str; 19] = [
    "bun",
    "bunx",
    "c8",
    "cross-env",
    "dotenv",
    "env",
    "env-cmd",
    "exec",
    "istanbul",
    "node",
    "npm",
    "npx",
    "nyc",
    "pnpm",
    "time",
    "timeout",
    "tsx",
    "xvfb-run",
    "yarn",
];

/// Options of Vitest whose value may read like one of its commands.
const VITEST_OPTIONS: [&str; 7] =
    ["--mode", "--project", "--dir", "-r", "--root", "-t", "--testNamePattern"];
/// Options of node whose value is a word of its own.
const NODE_OPTIONS: [&str; 9] = [
    "-r",
    "--require",
    "--import",
    "--loader",
    "--experimental-loader",
    "--env-file",
    "-C",
    "--conditions",
    "--test-timeout",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framework {
    Vitest,
    Jest,
    Mocha,
    NodeTest,
    Ava,
}

impl Framework {
    const ALL: [Self; 5] = [Self::Vitest, Self::Jest, Self::Mocha, Self::NodeTest, Self::Ava];

    fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "jest",
            Self::Mocha => "mocha",
            Self::NodeTest => "node:test",
            Self::Ava => "ava",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|framework| framework.name() == name)
    }

    /// The runner that a command starts, and where the runner's own arguments begin.
    pub(super) fn called_by(command: &Command) -> Option<(Self, usize)> {
        let (first, words) = (command.assignments(), command.values());
        let reach = if WRAPPERS.contains(&command.program()) {
            words.len()
        } else {
            words.len().min(first + 1)
        };
        (first..reach).find_map(|at| {
            match file_name(words[at]).trim_end_matches(".mjs").trim_end_matches(".js") {
                "vitest" => Some((Self::Vitest, at + 1)),
                "jest" => Some((Self::Jest, at + 1)),
                "mocha" | "_mocha" | "ts-mocha" => Some((Self::Mocha, at + 1)),
                "ava" => Some((Self::Ava, at + 1)),
                "react-scripts" | "react-app-rewired" | "craco"
                    if words.get(at + 1) == Some(&"test") =>
                {
                    Some((Self::Jest, at + 2))
                }
                "--test" => Some((Self::NodeTest, at + 1)),
                _ => None,
            }
        })
    }

    /// The runner of a package that has no test script.
    pub(super) fn used_in(package: &Package<'_>) -> Option<Self> {
        let mut tests = package.folder.paths().filter(|path| Node.is_test_file(path)).peekable();
        tests.peek()?;
        let is_set_up = |framework: &Self| {
            let name = framework.name();
            package.depends_on(name)
                || package.has_key(name)
                || package.has_settings(&[&format!("{name}.config."), &format!(".{name}rc")])
        };
        let by_settings = Self::ALL.into_iter().find(is_set_up);
        by_settings.or_else(|| {
            tests
                .any(|path| package.folder.text(path).contains("node:test"))
                .then_some(Self::NodeTest)
        })
    }

    pub(super) fn default_call(self) -> Call {
        Call::of(if self == Self::NodeTest { "node --test" } else { self.name() })
    }
}

pub(super) fn add_step(to: &mut Detected, package: &Package<'_>, framework: Framework, call: Call) {
    // Nothing may watch, stop at the first failure, rewrite a snapshot or report elsewhere.
    let mut call = match framework {
        Framework::Vitest => {
            let mut call = call.without(&[
                "-w",
                "--watch",
                "--run",
                "--ui",
                "-u",
                "--update",
                "--passWithNoTests",
                "--changed",
            ]);
            call.drop_words(&VITEST_OPTIONS, |word| matches!(word, "run" | "watch" | "dev"));
            call.program.push("run".to_owned());
            call.without_options(&["--bail", "--reporter", "--outputFile"])
        }
        Framework::Jest => call
            .without(&[
                "--watch",
                "--watchAll",
                "-u",
                "--updateSnapshot",
                "-b",
                "--bail",
                "--ci",
                "--json",
                "-o",
                "--onlyChanged",
                "--passWithNoTests",
            ])
            .without_options(&["--outputFile"]),
        Framework::Mocha => {
            call.without(&["-w", "--watch", "-b", "--bail"]).without_options(&["-R", "--reporter"])
        }
        Framework::NodeTest => call
            .without(&["--watch", "--test-update-snapshots"])
            .without_options(&["--test-reporter", "--test-reporter-destination"]),
        Framework::Ava => {
            call.without(&["-w", "--watch", "-u", "--update-snapshots", "--fail-fast"])
        }
    };
    call.program.retain(|word| !word.starts_with("--test-reporter"));
    let program = Call { setup: Vec::new(), ..call.clone() }.line("");
    let own = Some(framework.name()).filter(|name| program.split(' ').any(|word| word == *name));
    let needs = Vec::from_iter(["node"].into_iter().chain(own));
    let (collector, remedy) = match Collector::find(package, framework, &call) {
        Ok(collector) => (Some(collector).filter(|it| !it.is_declined_by(&call)), None),
        Err(remedy) => (None, Some(remedy)),
    };
    let covered = collector.as_ref().map(|found| package.shown(&found.shown(&call).line("")));
    let runner = |launch| NodeRunner { framework, launch, collector };
    to.add(Launch::new(package, call, &needs).step("test", runner).covered_as(covered));
    remedy.into_iter().for_each(|remedy| to.lacks_coverage(remedy));
}

struct NodeRunner {
    framework: Framework,
    launch: Launch,
    collector: Option<Collector>,
}

/// A command cannot hold a NUL, so control characters go by their numbers.
pub(crate) fn escaped(text: &str) -> String {
    let each = text.chars().map(|c| match c {
        _ if c.is_ascii_control() => format!(r"\x{:02x}", u32::from(c)),
        _ if r"\^$.*+?()[]{}|".contains(c) => format!(r"\{c}"),
        _ => c.to_string(),
    });
    each.collect()
}

pub(crate) fn any_of(patterns: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(patterns)).join("|")
}

/// A pattern for the full titles of at least the tests that have these names.
pub(crate) fn titled<'a>(tests: impl Iterator<Item = &'a [String]>) -> String {
    any_of(
        tests.map(|names| {
            Vec::from_iter(names.iter().map(|it| escaped(it.trim()))).join(".*") + "$"
        }),
    )
}

/// The files that hold these tests. None, if one of them may be in any.
pub(crate) fn suites_of<'a>(tests: &[&'a TestResult]) -> BTreeSet<&'a str> {
    let files: BTreeSet<&str> = tests.iter().map(|test| test.suite.as_str()).collect();
    if files.contains("") { BTreeSet::new() } else { files }
}

/// What one of our probes wrote.
pub(super) fn read_events(site: &Site<'_>) -> Report {
    site.read(EVENTS, |file| events::read(file, " > "))
}

impl NodeRunner {
    /// The script's line with `flags`, narrowed to at least `only`.
    fn line(&self, call: &Call, flags: &str, only: &[&TestResult]) -> String {
        let mut call = call.clone();
        let files: BTreeSet<&str> =
            only.iter().map(|test| test.suite.as_str()).filter(|file| !file.is_empty()).collect();
        let has_own_filter = call.has(&[
            "-t",
            "--testNamePattern",
            "-g",
            "--grep",
            "-f",
            "--fgrep",
            "--test-name-pattern",
        ]);
        let by_name = !only.is_empty() && !has_own_filter && only.iter().all(|test| test.is_case());
        let names = only.iter().map(|test| &test.names[..]);
        let pattern =
            quote(&match self.framework {
                // Node 20 matches one level at a time, and runs all that is inside a match.
                Framework::NodeTest => any_of(names.map(|names| {
                    format!("^{}$", escaped(names.first().map_or("", String::as_str)))
                })),
                _ => titled(names),
            });
        let filter =
            |option: &str| if by_name { format!("{option}={pattern}") } else { String::new() };
        let paths = |written: fn(&str) -> String| {
            files.iter().map(|file| quote(&operand(&written(file)))).collect::<Vec<_>>().join(" ")
        };
        let added = match self.framework {
            Framework::Vitest => {
                [flags.to_owned(), filter("--testNamePattern"), paths(str::to_owned)]
            }
            Framework::Jest => [flags.to_owned(), filter("--testNamePattern"), paths(escaped)],
            Framework::Mocha => [flags.to_owned(), filter("--grep"), String::new()],
            Framework::NodeTest => {
                // Node takes its options only before the first file.
                call.program.extend([flags.to_owned(), filter("--test-name-pattern")]);
                if !files.is_empty() {
                    call.drop_operands(&NODE_OPTIONS);
                    call.arguments.extend(files.iter().map(|file| Word::plain(&operand(file))));
                }
                Default::default()
            }
            Framework::Ava => {
                call = ava::narrowed(call, only);
                Default::default()
            }
        };
        call.line(
            &added.into_iter().filter(|words| !words.is_empty()).collect::<Vec<_>>().join(" "),
        )
    }

    fn reporting(&self, site: &Site<'_>, call: &Call, only: &[&TestResult]) -> Invocation {
        let mut invocation = self.launch.invocation(String::new());
        let mut probe = |name: &'static str, source: &str| {
            invocation.files.push((name, source.to_owned()));
            site.out_file(name)
        };
        let flags = match self.framework {
            Framework::Vitest => {
                let reporter = probe("vitest.mjs", include_str!("probes/vitest.mjs"));
                format!("--reporter=default --reporter={reporter} --bail=0 --passWithNoTests")
            }
            Framework::Jest => {
                let report = site.out_file(JEST_REPORT);
                format!(
                    "--ci --watchAll=false --bail=0 --passWithNoTests --testLocationInResults --json --outputFile={report}"
                )
            }
            // A `.mocharc.cjs` that reads the command line would take a value of its own for a file.
            Framework::Mocha => format!(
                "--no-bail --reporter={}",
                probe("mocha.cjs", include_str!("probes/mocha.cjs"))
            ),
            Framework::NodeTest => format!(
                "--require {} --test-reporter=spec --test-reporter-destination=stdout --test-reporter={} --test-reporter-destination=stderr",
                probe("exit-watch.cjs", include_str!("probes/exit-watch.cjs")),
                probe("node-test.cjs", include_str!("probes/node-test.cjs")),
            ),
            Framework::Ava => {
                let mut launch = self.launch.clone();
                launch.call = ava::narrowed(call.clone(), only);
                return preloading(&launch, ava::PROBE, "--no-fail-fast");
            }
        };
        Invocation { line: self.line(call, &flags, only), ..invocation }
    }
}

impl Runner for NodeRunner {
    fn name(&self) -> &'static str {
        self.framework.name()
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, &self.launch.call, only)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let run = |call: &Call| self.reporting(site, call, only);
        Some(
            self.collector
                .as_ref()?
                .invocation(site, &self.launch.call, run)
                .with_coverage_folder(),
        )
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        self.collector.as_ref().map(|collector| collector.read(site)).unwrap_or_default()
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        match self.framework {
            Framework::Jest => site.read(JEST_REPORT, jest::read),
            _ => read_events(site),
        }
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.launch.shown(&self.line(&self.launch.call, "", &[test])))
    }
}
