//! Phrasings that the Markdown and the page share.

use std::collections::HashMap;

use serde::Serialize;
use truegreen_core::{Decision, Delta, Ledger, TestRef, TierResult, Unit, Verdict, Violation};

/// What the decision asks of the reader.
pub(crate) fn consequence(verdict: &Verdict) -> &'static str {
    match verdict.decision {
        Decision::Stop => "This change should not go on as it is.",
        Decision::Review if verdict.approval_required => "This change needs a person's approval.",
        Decision::Review => "This change needs no approval, but is worth a look.",
        Decision::Proceed if verdict.tiers.is_empty() => "No step was run.",
        Decision::Proceed if verdict.receipt.partial => {
            "Nothing stands in the way, in the part of the checks that ran."
        }
        Decision::Proceed => "Nothing stands in the way of this change.",
    }
}

/// In their order, but so that a flood under one rule buries none under another.
pub(crate) fn varied(violations: &[Violation]) -> Vec<&Violation> {
    const MOST_IN_A_ROW: usize = 5;
    let mut counts = HashMap::new();
    let (first, rest): (Vec<_>, Vec<_>) = violations.iter().partition(|violation| {
        let count = counts.entry(violation.rule).and_modify(|count| *count += 1).or_insert(1);
        *count <= MOST_IN_A_ROW && violation.accepted.is_none()
    });
    [first, rest].concat()
}

/// "+2.5 points" for a rate, and otherwise "+12%".
pub(crate) fn movement(delta: &Delta) -> String {
    match (delta.change, delta.unit) {
        (Some(change), Unit::Percent) => Unit::Points.show_change(change),
        (Some(change), _) => Unit::Percent.show_change(change),
        (None, unit) => unit.show_change(delta.current - delta.reference),
    }
}

/// Whether a finding stands on the figure. Noise, drift and moves that harm nothing cross limits too.
pub(crate) fn is_violated(verdict: &Verdict, tier: &TierResult, delta: &Delta) -> bool {
    verdict.violations.iter().any(|violation| {
        Some(violation.rule) == delta.metric.rule()
            && violation.detail.tier.as_ref() == Some(&tier.name)
    })
}

#[derive(Serialize)]
pub(crate) struct ChangedTest<'a> {
    tier: &'a str,
    pub id: &'a str,
    /// The id that a renamed test had.
    from: Option<&'a str>,
}

/// The ledger's lists that are not empty, the worst first.
pub(crate) fn test_changes(ledger: &Ledger) -> Vec<(&'static str, Vec<ChangedTest<'_>>)> {
    fn listed(tests: &[TestRef]) -> Vec<ChangedTest<'_>> {
        tests
            .iter()
            .map(|test| ChangedTest { tier: &test.tier, id: &test.id, from: None })
            .collect()
    }
    let renamed = ledger.renamed.iter().map(|test| ChangedTest {
        tier: &test.tier,
        id: &test.id,
        from: Some(&test.from),
    });
    let mut lists = vec![
        ("broke", listed(&ledger.broke)),
        ("flaky", listed(&ledger.flaky)),
        ("still failing", listed(&ledger.still_failing)),
        ("newly skipped", listed(&ledger.newly_skipped)),
        ("removed", listed(&ledger.removed)),
        ("fixed", listed(&ledger.fixed)),
        ("added", listed(&ledger.added)),
        ("renamed", renamed.collect()),
    ];
    lists.retain(|(_, tests)| !tests.is_empty());
    lists
}
