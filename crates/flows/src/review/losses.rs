//! What the author's edits take away from the tests.
//!
//! The base lacks the tests that the change added, so a check against it cannot see them weakened.
//! The edits are therefore also checked against each tree that the author was given.

use serde::{Deserialize, Serialize};
use truegreen_core::{Rule, Verdict, Violation};

use crate::{Checkpoint, Desk, Result};

const RULES: [Rule; 5] = [
    Rule::FailureHidden,
    Rule::BehaviourChanged,
    Rule::CheckWeakened,
    Rule::TestAwareCode,
    Rule::PolicyChanged,
];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Losses {
    /// From before the review.
    settled: Vec<Violation>,
    given: Vec<Given>,
}

#[derive(Serialize, Deserialize)]
struct Given {
    tree: Checkpoint,
    /// Whether its tests passed, and the reviewer may allow a change in what they expect.
    may_rewrite: bool,
    /// `None` until the latest edits have been checked against it.
    found: Option<Vec<Violation>>,
}

impl Losses {
    /// Notes the tree as the author's turn begins.
    pub(super) fn give(&mut self, tree: Checkpoint, may_rewrite: bool) {
        self.given.retain(|given| given.tree.tree() != tree.tree() || given.may_rewrite);
        self.given.push(Given { tree, may_rewrite, found: None });
        self.given.iter_mut().for_each(|given| given.found = None);
    }

    /// The next tree to check the edits against.
    pub(super) fn due(&mut self, desk: &Desk<'_>) -> Result<Option<&Checkpoint>> {
        for given in self.given.iter_mut().filter(|given| given.found.is_none()) {
            if !desk.changes_since(&given.tree)?.is_empty() {
                return Ok(Some(&given.tree));
            }
            given.found = Some(Vec::new());
        }
        Ok(None)
    }

    /// Takes the verdict against the tree that was due. A test in one of the `restored` files
    /// expects again what it did at the base, which is no loss.
    pub(super) fn record(&mut self, verdict: Verdict, restored: &[String]) {
        let is_restored = |violation: &Violation| {
            let place = violation.detail.location.as_ref();
            violation.rule == Rule::BehaviourChanged
                && place.is_some_and(|place| restored.contains(&place.path))
        };
        let mut found = verdict.violations;
        found.retain(|it| RULES.contains(&it.rule) && it.accepted.is_none() && !is_restored(it));
        if let Some(given) = self.given.iter_mut().find(|given| given.found.is_none()) {
            given.found = Some(found);
        }
    }

    /// From here on, edits are those of the repair.
    pub(super) fn settle(&mut self) {
        self.settled = self.violations().cloned().collect();
        self.given.clear();
    }

    pub(super) fn violations(&self) -> impl Iterator<Item = &Violation> {
        self.settled.iter().chain(self.found(false))
    }

    /// The tests whose expectations the repair changed, for the reviewer to judge.
    pub(super) fn rewritten(&self) -> impl Iterator<Item = &Violation> {
        self.found(true)
    }

    fn found(&self, rewritten: bool) -> impl Iterator<Item = &Violation> {
        self.given.iter().flat_map(move |given| {
            given.found.iter().flatten().filter(move |violation| {
                rewritten == (given.may_rewrite && violation.rule == Rule::BehaviourChanged)
            })
        })
    }
}
