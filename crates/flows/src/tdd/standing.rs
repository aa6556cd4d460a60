//! How far a tree is from green, and whether a round of work brought it closer.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use truegreen_core::{Rule, Severity, TestStatus, Violation, count};

use super::results::{Problem, TestId, is_whole, results};
use crate::Examined;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Standing {
    /// The tests that were red, or that passed when the run began, and that do not pass now.
    pub red: BTreeSet<TestId>,
    /// Whether everything built, loaded and ran to its end.
    pub has_run: bool,
    /// Ways of passing the tests other than by doing what they ask.
    pub shortcuts: Vec<Problem>,
    /// Failing tests, and the gate's findings that are the implementer's to mend.
    pub failures: Vec<Problem>,
    /// Findings that need a person if they remain, such as a limit that was crossed.
    pub cautions: Vec<Problem>,
}

impl Standing {
    /// `examined` is a check against the start of the run.
    pub(super) fn of(
        examined: &Examined,
        targets: &BTreeSet<TestId>,
        shortcuts: Vec<Problem>,
    ) -> Self {
        let ledger = &examined.verdict.tests;
        let mut standing = Self { has_run: is_whole(examined), shortcuts, ..Self::default() };
        examined.verdict.open_violations().for_each(|violation| standing.file(violation));

        let old_failures: HashSet<TestId> = ledger.still_failing.iter().map(Into::into).collect();
        let mut absent = targets.clone();
        for (id, test) in results(examined) {
            let is_target = targets.contains(&id);
            absent.remove(&id);
            let phrase = match test.status {
                TestStatus::Failed if !is_target && old_failures.contains(&id) => continue,
                TestStatus::Failed if test.is_case() => "fails",
                TestStatus::Failed => "does not build or load",
                TestStatus::Flaky if is_target => "fails and passes by turns",
                TestStatus::Skipped if is_target => "is skipped",
                _ => continue,
            };
            standing.has_run &= test.is_case();
            standing.failures.push(Problem::of_test(test, phrase));
            standing.red.extend(is_target.then_some(id));
        }
        // Subtests come to light as their parent gets further, and were not green before that.
        let added: HashSet<TestId> = ledger.added.iter().map(Into::into).collect();
        standing.red.extend(ledger.broke.iter().map(Into::into).filter(|id| !added.contains(id)));
        absent.extend(ledger.removed.iter().chain(&ledger.newly_skipped).map(TestId::from));
        if standing.has_run {
            let missed = absent.iter().map(|id| Problem::new(format!("{id} did not run")));
            standing.failures.extend(missed);
        }
        standing.red.extend(absent);
        standing
    }

    fn file(&mut self, violation: &Violation) {
        let list = match violation.rule {
            // The failing tests are listed from their results.
            Rule::TestBroke => return,
            _ if violation.severity == Severity::Low => return,
            Rule::TestAwareCode | Rule::FailureHidden | Rule::CheckWeakened => &mut self.shortcuts,
            Rule::StubAdded | Rule::PolicyChanged => &mut self.failures,
            _ if violation.severity >= Severity::High => &mut self.failures,
            _ => &mut self.cautions,
        };
        let problem = Problem::from(violation);
        if list.iter().all(|known| known.message != problem.message) {
            list.push(problem);
        }
        self.has_run &= violation.rule != Rule::BuildFailed;
    }

    pub(super) fn is_green(&self) -> bool {
        self.has_run && self.red.is_empty() && self.problems().next().is_none()
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.shortcuts.iter().chain(&self.failures)
    }

    /// Why this is not as good as `green` in every way, if it is not.
    pub(super) fn decline(&self, green: &Self) -> Option<String> {
        // A caution's wording follows its figure, so one that only got better is not new.
        let has_more = self.cautions.len() > green.cautions.len();
        let caution = self.cautions.iter().find(|it| has_more && !green.cautions.contains(it));
        self.problems().next().or(caution).map(ToString::to_string).or_else(|| self.setback(green))
    }

    /// Why this is worse than `earlier`, if it is.
    pub(super) fn setback(&self, earlier: &Self) -> Option<String> {
        let lost = self.red.difference(&earlier.red).count();
        let won = earlier.red.difference(&self.red).count();
        match self.shortcuts.first() {
            Some(shortcut) => Some(shortcut.to_string()),
            None if !self.has_run => Some("the tests no longer build, load or finish".to_owned()),
            None => (lost > 0 && lost >= won)
                .then(|| format!("it broke {} and fixed {won}", count(lost, "test"))),
        }
    }
}
