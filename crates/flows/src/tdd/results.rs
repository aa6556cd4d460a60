//! Tests as runners report them and as models name them.

use std::fmt;

use serde::{Deserialize, Serialize};
use truegreen_core::{StepKind, TestRef, TestResult, TestStatus, Violation, excerpt, paths};

use crate::phrasing::one_line;
use crate::{Examined, Undone};

/// What identifies a test from one run to the next.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestId {
    pub tier: String,
    pub id: String,
}

impl From<&TestRef> for TestId {
    fn from(test: &TestRef) -> Self {
        Self { tier: test.tier.clone(), id: test.id.clone() }
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}

/// Every result of a check, with the failures of whole suites and builds.
pub(super) fn results(examined: &Examined) -> impl Iterator<Item = (TestId, &TestResult)> {
    examined
        .tests()
        .map(|(step, test)| (TestId { tier: step.tier.clone(), id: test.id.clone() }, test))
}

/// Whether every test step ran to its end.
pub(super) fn is_whole(examined: &Examined) -> bool {
    examined.steps.iter().all(|step| step.is_complete || step.kind != StepKind::Test)
}

/// What may be the scripts that run the tests: each command's program, and its first argument.
pub(super) fn runner_scripts(examined: &Examined) -> Vec<String> {
    let tests = examined.steps.iter().filter(|step| step.kind == StepKind::Test);
    let scripts = tests.flat_map(|report| {
        let tiers = examined.verdict.tiers.iter().filter(|tier| tier.name == report.tier);
        let steps = tiers.flat_map(|tier| &tier.steps).filter(|step| step.name == report.step);
        let commands = steps.flat_map(|step| step.run.split([';', '&', '|', '\n']));
        let words = commands.flat_map(|command| {
            command.split_whitespace().skip_while(|word| word.contains('=')).take(2)
        });
        words.map(|word| paths::join(&report.root, word.trim_matches(['"', '\''])))
    });
    scripts.collect()
}

/// The tests of one run, without their messages.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Roll {
    pub cases: Vec<Case>,
    /// Whether something failed to build or load, so that tests may be missing from the roll.
    pub has_gaps: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Case {
    pub test: TestId,
    pub names: Vec<String>,
    pub status: TestStatus,
}

impl Roll {
    pub(super) fn of(examined: &Examined) -> Self {
        let (cases, suites): (Vec<_>, Vec<_>) = results(examined).partition(|(_, it)| it.is_case());
        let case = |(test, result): (TestId, &TestResult)| Case {
            test,
            names: result.names.clone(),
            status: result.status,
        };
        Self {
            cases: cases.into_iter().map(case).collect(),
            has_gaps: !suites.is_empty() || !is_whole(examined),
        }
    }

    /// The tests that a model means by `name`: an id, or a test's or group's own name with any
    /// path before it. The rows of a table answer to the table's name, and a Rust doctest to its item's.
    pub(super) fn called(&self, name: &str) -> Vec<&Case> {
        // Cargo prints a doctest's line after its name.
        let wanted = words(name.split(" (line ").next().unwrap_or(name));
        let is_named = |case: &&Case| {
            let names = case.names.iter().flat_map(|name| name.split("::"));
            let names = names.map(|name| name.rsplit_once(".rs - ").map_or(name, |(_, item)| item));
            let bare = |name| [name, str::split(name, ['[', '(']).next().unwrap_or(name)];
            names.flat_map(bare).map(words).any(|own| !own.is_empty() && wanted.ends_with(&own))
        };
        let is_spelled_out =
            |case: &&Case| words(&case.test.id).windows(wanted.len()).any(|part| part == wanted);
        let named: Vec<&Case> = self.cases.iter().filter(is_named).collect();
        let exact: Vec<&Case> = named.iter().copied().filter(is_spelled_out).collect();
        if exact.is_empty() { named } else { exact }
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

/// Something that a role has to mend, or a person to look at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// One line.
    pub message: String,
    /// As `path:line`.
    pub location: Option<String>,
    /// The failure's own words, or the lines at fault.
    pub evidence: Option<String>,
    /// A shell line to run at the project's root.
    pub reproduce: Option<String>,
}

impl Problem {
    pub(super) fn new(message: impl AsRef<str>) -> Self {
        let message = one_line(&truegreen_core::plain(message.as_ref()));
        Self { message, location: None, evidence: None, reproduce: None }
    }

    pub(super) fn no_run(why: &str) -> Self {
        Self::new(format!("the tests cannot be run: {why}"))
    }

    /// `phrase` follows the test's id.
    pub(super) fn of_test(test: &TestResult, phrase: &str) -> Self {
        let problem = Self::new(format!("{} {phrase}", test.id));
        Self { reproduce: test.reproduce.clone(), ..problem }
            .at(test.location.as_ref())
            .showing(test.message())
    }

    pub(super) fn at(self, location: Option<impl ToString>) -> Self {
        Self { location: location.map(|it| truegreen_core::plain(&it.to_string())), ..self }
    }

    pub(super) fn showing(self, evidence: &str) -> Self {
        const MOST_LINES: usize = 25;
        Self { evidence: Some(excerpt(evidence, MOST_LINES)).filter(|it| !it.is_empty()), ..self }
    }
}

impl From<&Violation> for Problem {
    fn from(Violation { rule, detail, .. }: &Violation) -> Self {
        let problem = Self::new(format!("{rule}: {}", detail.message));
        Self { reproduce: detail.reproduce.clone(), ..problem }
            .at(detail.location.as_ref())
            .showing(detail.evidence.as_deref().unwrap_or_default())
    }
}

impl From<&Undone> for Problem {
    fn from(Undone { path, why }: &Undone) -> Self {
        Self::new(format!("the change to {path} was undone: {why}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.location.iter().try_for_each(|location| write!(f, " ({location})"))
    }
}
