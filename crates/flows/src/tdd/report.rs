//! What a run came to, for programs and for people.

use std::fmt::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use truegreen_core::{Decision, NotMeasured, Rule, Verdict, plain};

use super::items::{Class, Item, tally};
use super::results::{Problem, TestId};
use crate::{Ending, Outcome};

/// Every field is the program's own record, but for the items' texts and first classes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
    pub feature: String,
    /// The spec's path. Null for a description.
    pub spec: Option<String>,
    pub items: Vec<Item>,
    /// The files that gained tests.
    pub test_files: Vec<String>,
    /// The tests that were proven to fail before the implementation.
    pub red: Vec<TestId>,
    /// The numbers of the open items whose tests were all seen to pass.
    pub implemented: Vec<u32>,
    pub iterations: Vec<Attempt>,
    pub refactor: Option<Attempt>,
    /// Why the run is no success.
    pub problems: Vec<Problem>,
    /// What the program had no means to verify.
    pub not_verified: Vec<String>,
    /// The full check at the end.
    pub verdict: Option<Verdict>,
}

/// One turn of the implementer or the refactorer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Attempt {
    /// The files that it changed.
    pub files: Vec<String>,
    /// Why it was rolled back, if it was.
    pub rolled_back: Option<String>,
    /// What was rolled back, for `git apply`.
    pub patch: Option<PathBuf>,
}

impl Report {
    /// `headline` says in one line how the run ended.
    pub(super) fn outcome(&self, ending: Ending, headline: &str) -> Outcome {
        let mut text = format!("{headline}\n");
        self.write_coverage(&mut text)
            .and_then(|()| self.write_summary(&mut text, ending, headline))
            .expect("a string takes any text");
        Outcome::new(ending, plain(text.trim_end())).with(self)
    }

    fn write_coverage(&self, out: &mut String) -> fmt::Result {
        if !self.items.is_empty() {
            writeln!(out, "\n## Coverage Report")?;
        }
        for class in Class::ALL {
            let mut items = self.items.iter().filter(|item| item.class == class).peekable();
            let need = match class {
                _ if items.peek().is_none() => continue,
                Class::Implemented => "needs no code",
                Class::Stubbed => "needs implementation",
                Class::Missing => "needs stubs + implementation",
            };
            writeln!(out, "### {class} ({need})")?;
            for Item { number, text, location, correction, .. } in items {
                let found = location.as_ref().map_or("nothing found".into(), ToString::to_string);
                let why = correction.as_ref().map(|why| format!("; not IMPLEMENTED, as {why}"));
                writeln!(out, "- {number}. {text} — {found}{}", why.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    fn write_summary(&self, out: &mut String, ending: Ending, headline: &str) -> fmt::Result {
        const MOST_PROBLEMS: usize = 10;
        let result = match ending {
            Ending::Success => "SUCCESS",
            Ending::NeedsPerson => "NEEDS A PERSON",
            Ending::Failed | Ending::Aborted => "FAILED",
        };
        let implemented = self.items.iter().filter(|item| self.implemented.contains(&item.number));
        let implemented: Vec<_> = implemented.map(|item| item.text.trim_end_matches('.')).collect();
        let or_none = |list: String| if list.is_empty() { "none".to_owned() } else { list };
        writeln!(out, "\n## TDD Workflow Summary")?;
        writeln!(out, "- Feature: {}", self.feature)?;
        writeln!(out, "- Coverage report: {}", tally(&self.items))?;
        writeln!(out, "- New tests written: {}", or_none(self.test_files.join(", ")))?;
        writeln!(out, "- Items implemented: {}", or_none(implemented.join("; ")))?;
        writeln!(out, "- Iterations: {}", self.iterations.len())?;
        writeln!(out, "- Result: {result}")?;
        writeln!(out, "- Details: {headline}")?;
        for problem in self.problems.iter().take(MOST_PROBLEMS) {
            writeln!(out, "  - {problem}")?;
        }
        if self.problems.len() > MOST_PROBLEMS {
            writeln!(out, "  - and {} more", self.problems.len() - MOST_PROBLEMS)?;
        }
        for (number, round) in (1..).zip(&self.iterations) {
            if let Some(why) = &round.rolled_back {
                writeln!(out, "- Iteration {number}: rolled back: {why}")?;
            }
        }
        match &self.refactor {
            Some(Attempt { rolled_back: Some(why), .. }) => {
                writeln!(out, "- Refactor: rolled back: {why}")?;
            }
            Some(Attempt { files, .. }) => {
                writeln!(out, "- Refactor: {}", or_none(files.join(", ")))?
            }
            None => {}
        }
        self.verdict.iter().try_for_each(|verdict| write_check(out, verdict))?;
        self.not_verified.iter().try_for_each(|gap| writeln!(out, "- Not verified: {gap}"))
    }
}

fn write_check(out: &mut String, verdict: &Verdict) -> fmt::Result {
    writeln!(out, "- Full check: {}, {}", verdict.decision, verdict.summary)?;
    if verdict.decision != Decision::Stop && !verdict.tests.still_failing.is_empty() {
        let ids: Vec<&str> = verdict.tests.still_failing.iter().map(|it| &*it.id).collect();
        writeln!(out, "- Failing before, and still: {}", ids.join(", "))?;
    }
    let violations = verdict.violations.iter().map(|it| (Some(it.rule), &it.detail));
    let findings = violations.chain(verdict.notes.iter().map(|it| (it.rule, &it.detail)));
    let mut missed = findings.filter(|(rule, _)| *rule == Some(Rule::MutationScore)).peekable();
    if missed.peek().is_none() {
        let scores = verdict.tiers.iter().filter_map(|tier| tier.metrics.mutation_score);
        let survivors = match scores.reduce(f64::min) {
            None => "not measured".to_owned(),
            Some(100.0) => "none".to_owned(),
            Some(score) => format!("some; the tests caught {score:.0}% of the mutants"),
        };
        writeln!(out, "- Mutation survivors: {survivors}")?;
    }
    for (_, detail) in missed {
        writeln!(out, "- Mutation survivors: {}", detail.message)?;
        let mut lines = detail.evidence.iter().flat_map(|evidence| evidence.lines());
        lines.try_for_each(|line| writeln!(out, "      {line}"))?;
    }
    let mut gaps = verdict.not_measured.iter();
    gaps.try_for_each(|NotMeasured { what, why }| writeln!(out, "- Not measured: {what}: {why}"))
}
