//! What the gate has found during a review. No role's word changes any of it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use truegreen_core::{Decision, Receipt, Rule, Severity, Verdict, Violation, excerpt};

use super::losses::Losses;
use super::packet::fenced;
use crate::Checkpoint;
use crate::phrasing::one_line;

const MOST_SHOWN: usize = 30;
const MOST_EVIDENCE_LINES: usize = 25;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Gate {
    /// The latest, on the whole change.
    pub verdict: Option<Box<Verdict>>,
    /// Whether files have changed since it was given.
    pub is_stale: bool,
    pub runs: Vec<Run>,
    /// How often the change has gone back to its author since the run or the repair began.
    pub fixes: u32,
    pub losses: Losses,
    /// The ids of findings that the author has seen.
    sent_back: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    decision: Decision,
    summary: String,
    receipt: Receipt,
}

impl Gate {
    pub(super) fn record(&mut self, verdict: Verdict) {
        let Verdict { decision, summary, receipt, .. } = verdict.clone();
        self.runs.push(Run { decision, summary, receipt });
        self.verdict = Some(Box::new(verdict));
    }

    /// Every violation that no person has accepted, the worst first.
    pub(super) fn open(&self) -> Vec<&Violation> {
        let own = self.verdict.iter().flat_map(|verdict| &verdict.violations);
        let mut seen = BTreeSet::new();
        let mut open: Vec<&Violation> = own.chain(self.losses.violations()).collect();
        open.retain(|violation| seen.insert(&violation.id) && violation.accepted.is_none());
        open.sort_by_key(|violation| std::cmp::Reverse(violation.severity));
        open
    }

    pub(super) fn stops(&self) -> bool {
        self.open().iter().any(|violation| violation.severity >= Severity::High)
    }

    pub(super) fn needs_approval(&self) -> bool {
        self.open().iter().any(|violation| violation.severity >= Severity::Medium)
    }

    pub(super) fn is_escalated(&self) -> bool {
        self.open().iter().any(|violation| violation.rule == Rule::Escalated)
    }

    pub(super) fn is_about(&self, tree: &Checkpoint) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.receipt.tree == tree.tree())
    }

    /// A finding that only needs approval may be intended, so the author hears of it once. Changed
    /// behaviour is what many a change is for, and is for a person alone to judge.
    pub(super) fn has_work_for_author(&self) -> bool {
        let is_news = |violation: &&Violation| {
            violation.severity == Severity::Medium
                && violation.rule != Rule::BehaviourChanged
                && !self.sent_back.contains(&violation.id)
        };
        self.stops() || self.open().iter().any(is_news)
    }

    /// Counts a round, and returns the values of the author's prompt.
    pub(super) fn send_back(&mut self) -> Value {
        self.fixes += 1;
        let mut caused = self.open();
        caused.retain(|violation| violation.severity > Severity::Low);
        let values = listed(&caused, true);
        let ids: Vec<String> = caused.iter().map(|violation| violation.id.clone()).collect();
        self.sent_back.extend(ids);
        values
    }

    pub(super) fn for_reviewer(&self) -> Value {
        let verdict = self.verdict.as_deref();
        let gaps = verdict.iter().flat_map(|verdict| &verdict.not_measured);
        let notes = verdict.iter().flat_map(|verdict| &verdict.notes);
        let notes = notes.filter(|note| note.rule.is_some()).take(MOST_SHOWN);
        json!({
            "decision": verdict.map(|verdict| verdict.decision),
            "summary": verdict.map(|verdict| &verdict.summary),
            "violations": listed(&self.open(), false),
            "rewritten": listed(&Vec::from_iter(self.losses.rewritten()), true),
            "notes": Vec::from_iter(notes.map(|note| placed(&note.detail))),
            "not_measured": Vec::from_iter(gaps.map(|gap| &gap.what)),
        })
    }
}

/// A violation on one line.
pub(super) fn headline(violation: &Violation) -> String {
    format!("{} {} {}", violation.rule, violation.id, placed(&violation.detail))
}

fn placed(detail: &truegreen_core::Detail) -> String {
    let place = detail.location.as_ref().map(|location| format!("{location}: "));
    one_line(&format!("{}{}", place.unwrap_or_default(), detail.message))
}

fn listed(violations: &[&Violation], with_evidence: bool) -> Value {
    let shown = violations.iter().take(MOST_SHOWN).map(|violation| {
        let evidence = violation.detail.evidence.as_deref().filter(|_| with_evidence);
        json!({
            "headline": headline(violation),
            "stops": violation.severity >= Severity::High,
            "evidence": evidence.map(|text| fenced(&excerpt(text, MOST_EVIDENCE_LINES))),
            "reproduce": violation.detail.reproduce,
        })
    });
    json!({ "shown": Vec::from_iter(shown), "more": violations.len().saturating_sub(MOST_SHOWN) })
}
