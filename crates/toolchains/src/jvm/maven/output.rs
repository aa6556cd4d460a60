//! What Maven prints and its reports do not show. With failures ignored, even a crash exits with 0.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Report, count, pattern};

use crate::Site;
use crate::jvm::compiler;

/// A line's level may follow a time, or a thread's name.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
          \[INFO\]\x20(?<end>BUILD\x20(?:SUCCESS|FAILURE))$
        | \[INFO\]\x20(?<skipped>.*?)[\x20.]+SKIPPED$
        | \[ERROR\]\x20Failed\x20to\x20execute\x20goal\x20(?:\S*:(?<goal>[\w-]+)\x20)?.*?on\x20project\x20(?<failure>.*)
        | \[ERROR\]\x20Tests\x20run:\x20[0-9]+,\x20Failures:\x20(?<failed>[0-9]+),\x20Errors:\x20(?<errors>[0-9]+),
            \x20Skipped:\x20[0-9]+(?:,\x20Flakes:\x20[0-9]+)?$
        | \[ERROR\]\x20(?<red>There\x20(?:are|were)\x20test\x20failures)",
    )
});

static CRASH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"The forked VM terminated|There was (?:an error|a timeout).* in the fork(?:ed process)?",
    )
});

#[derive(Default)]
struct Output {
    has_ended: bool,
    crash: Option<String>,
    /// Maven's word that a compiler failed.
    unbuilt: Option<String>,
    /// The other goals that failed, such as a linter's.
    goals: Vec<Diagnostic>,
    skipped: Vec<String>,
    failures: usize,
}

impl Output {
    fn take(&mut self, line: &str) {
        if let Some(crash) = CRASH.find(line).filter(|_| self.crash.is_none()) {
            self.crash = Some(crash.as_str().replacen('T', "t", 1));
        }
        let Some(found) = LINE.captures(line) else { return };
        let text = |name| found.name(name).map(|part| part.as_str());
        let number = |name| text(name).and_then(|digits| digits.parse().ok()).unwrap_or(0);
        self.has_ended |= text("end").is_some();
        self.skipped.extend(text("skipped").map(str::to_owned));
        self.failures += number("failed") + number("errors");
        self.failures = self.failures.max(usize::from(text("red").is_some()));
        match (text("goal").unwrap_or_default(), text("failure")) {
            (_, None) => {}
            ("compile" | "testCompile" | "test-compile" | "compileTests", Some(why)) => {
                self.unbuilt = Some(why.to_owned());
            }
            (_, Some(why)) if why.contains("test failures") => {}
            (goal, Some(why)) => self.goals.push(Diagnostic::new(goal, true, why, None)),
        }
    }
}

/// `has_every_module` says whether the report is of all the tests that ran.
pub(super) fn add_to(report: &mut Report, site: &Site<'_>, has_every_module: bool) {
    let mut output = Output::default();
    compiler::printed(site).for_each(|line| output.take(&line));
    let unreported = output.failures.saturating_sub(report.failures().count());
    if let Some(crash) = output.crash {
        report.trouble.push(format!("the tests broke off: {crash}"));
    } else if !output.has_ended {
        report.trouble.push("Maven did not get to the end of its build".to_owned());
    } else if unreported > 0 && has_every_module {
        let failures = count(unreported, "failure");
        report.trouble.push(format!("Maven told of {failures} that no XML report holds"));
    }
    match output.unbuilt {
        Some(summary) => report.tests.push(compiler::failure(site, &summary)),
        None if output.skipped.is_empty() => {}
        None => report.trouble.push(format!("Maven skipped {}", output.skipped.join(", "))),
    }
    report.diagnostics = output.goals;
}
