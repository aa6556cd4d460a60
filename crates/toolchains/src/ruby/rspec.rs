//! RSpec, with a formatter of ours: its own formats name an example by a line or a place that moves.

use std::collections::BTreeSet;

use truegreen_core::{Report, Step, StepKind, TestResult};

use super::NAME;
use crate::layout::Folder;
use crate::runner::EVENTS;
use crate::script::{Call, Word};
use crate::{Invocation, Runner, Site, ToolStep};

const FORMATTER: &str = "probes/truegreen_formatter.rb";
/// The ids of the examples to run.
const WANTED: &str = "wanted.json";
const OPTIONS_WITH_A_PATH: [&str; 9] = [
    "-I",
    "-r",
    "--require",
    "-O",
    "--options",
    "-P",
    "--pattern",
    "--exclude-pattern",
    "--default-path",
];

pub(super) fn step(folder: &Folder<'_>, call: Call) -> ToolStep {
    let call = call
        .without(&["--fail-fast", "--only-failures", "-n", "--next-failure"])
        .without_options(&["-f", "--format", "-o", "--out"]);
    let mut helpers = folder.paths().filter(|path| {
        path.starts_with("spec/") && path.ends_with(".rb") && !path.ends_with("_spec.rb")
    });
    let has_simplecov =
        folder.has(".simplecov") || helpers.any(|path| folder.text(path).contains("SimpleCov"));
    let run = call.line("");
    let step = Step::new("test", StepKind::Test, &run);
    ToolStep::new(Some(NAME), step, Rspec { call, has_simplecov }).covered_as(Some(run))
}

struct Rspec {
    call: Call,
    /// Ruby counts lines for one party only, so the project's own counts are then used.
    has_simplecov: bool,
}

impl Rspec {
    /// The call on other files than its own, if any are given.
    fn on(&self, files: BTreeSet<String>) -> Call {
        let mut call = self.call.clone();
        if !files.is_empty() {
            call.drop_words(&OPTIONS_WITH_A_PATH, |word| {
                word.starts_with("spec") || word.starts_with("./")
            });
        }
        call.arguments.extend(files.iter().map(|file| Word::plain(file)));
        call
    }
}

/// Without the summary, whose times differ from run to run.
fn errors_in(printed: &str) -> String {
    let opens =
        |line: &&str| line.starts_with("An error occurred") || line.starts_with("While loading");
    let lines = printed.lines().skip_while(|line| !opens(line));
    let lines = lines.take_while(|line| !line.starts_with("Finished in"));
    Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with("# /"))).join("\n")
}

impl Runner for Rspec {
    fn name(&self) -> &'static str {
        "rspec"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let only = if only.iter().any(|test| test.suite.is_empty()) { &[] } else { only };
        let call = self.on(only.iter().map(|test| format!("./{}", test.suite)).collect());
        let flags = format!(
            "--no-fail-fast --no-color --require {} --format progress --format Truegreen::Formatter",
            site.out_file(FORMATTER)
        );
        let wanted = Vec::from_iter(only.iter().map(|test| (&test.suite, &test.names)));
        Invocation::new(call.line(&flags))
            .with_file(FORMATTER, include_str!("probes/truegreen_formatter.rb"))
            .with_file(WANTED, &serde_json::json!(wanted).to_string())
            .transcribed()
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let mut invocation = self.invocation(site, only);
        // Counting must start before `.rspec` has the project's code loaded.
        invocation.line.insert_str(0, "export RUBYOPT=\"$RUBYOPT -rtruegreen_coverage\"\n");
        invocation.search_paths.push(("RUBYLIB", site.out.join("probes")));
        let invocation = invocation
            .with_env("TRUEGREEN_COUNTS", if self.has_simplecov { "simplecov" } else { "own" })
            .with_file(
                "probes/truegreen_coverage.rb",
                include_str!("probes/truegreen_coverage.rb"),
            );
        Some(invocation.with_coverage_folder())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let mut report = site.read(EVENTS, |file| truegreen_reports::events::read(file, " > "));
        let printed = site.transcript();
        // An error outside the examples may come before the formatter is there to hear of it.
        if let Some(failure) = report.tests.pop_if(|test| !test.is_case()) {
            report.tests.push(failure.saying(&errors_in(&printed)));
        } else if report.tests.is_empty() && printed.contains("Could not find gem") {
            report.trouble = vec!["lacks some of its gems; run `bundle install`".to_owned()];
        }
        report
    }

    /// A shared example lies in another file than the one that runs it.
    fn may_hold(&self, test: &TestResult, path: &str, tier_root: &str) -> bool {
        test.suite.is_empty() || path == crate::layout::join(tier_root, &test.suite)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        test.is_case().then_some(())?;
        let line = test.location.as_ref().and_then(|location| location.line);
        let place = line.map_or(test.suite.clone(), |line| format!("{}:{line}", test.suite));
        Some(self.on([place].into()).line(""))
    }
}
