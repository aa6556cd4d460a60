//! A verdict: the decision first, then the few findings that matter most, then how it was reached.

use truegreen_core::{Decision, Detail, Ledger, Note, Outcome, Rule, TierResult, Verdict, count};

use crate::finding::{brief, in_a_line};
use crate::style::{
    BOLD, DIM, base_row, gap_row, inline, of_decision, outcome_mark, paint, row, seconds,
};

/// Findings shown with their evidence, and then by their first line only.
const MOST_IN_DETAIL: usize = 5;
const MOST_LISTED: usize = 15;
/// With these, a passing run stays under ten lines.
const MOST_TIER_ROWS: usize = 2;
const MOST_NOTE_ROWS: usize = 3;

pub fn verdict(verdict: &Verdict) -> String {
    let approval = match verdict.decision {
        Decision::Review if verdict.approval_required => paint(DIM, " (needs a person's approval)"),
        _ => String::new(),
    };
    let decision = paint(of_decision(verdict.decision), verdict.decision);
    let mut lines =
        vec![format!("{decision}  {}{approval}", paint(BOLD, inline(&verdict.summary)))];

    let open = Vec::from_iter(verdict.open_violations());
    for violation in open.iter().take(MOST_IN_DETAIL) {
        lines.push(String::new());
        let mut block = brief(violation);
        if let Some(tier) = tier_to_name(verdict, &violation.detail) {
            block[0] += &paint(DIM, format!("  tier {}", inline(tier)));
        }
        lines.extend(block);
    }
    if open.len() > MOST_IN_DETAIL {
        lines.push(String::new());
        lines.extend(open.iter().take(MOST_LISTED).skip(MOST_IN_DETAIL).copied().map(in_a_line));
        lines.extend(
            (open.len() > MOST_LISTED).then(|| more(open.len() - MOST_LISTED, "more finding")),
        );
    }
    lines.extend((!open.is_empty()).then(String::new));

    lines.extend(step_rows(&verdict.tiers));
    lines.extend(tests_row(&verdict.tests, !open.is_empty()));
    lines.push(base_row(&verdict.receipt.base));
    lines.extend(note_rows(verdict));
    lines.extend(verdict.next_actions.iter().map(|action| row("next", &inline(action))));
    lines.join("\n")
}

/// Among several tiers, a finding with no place of its own would not say which it is about.
fn tier_to_name<'a>(verdict: &Verdict, detail: &'a Detail) -> Option<&'a str> {
    let is_unclear = verdict.tiers.len() > 1 && detail.location.is_none();
    detail.tier.as_deref().filter(|_| is_unclear)
}

fn more(number: usize, noun: &str) -> String {
    paint(DIM, format!("… {}; --json lists all", count(number, noun)))
}

/// Among many tiers, those that passed share one row.
fn step_rows(tiers: &[TierResult]) -> Vec<String> {
    let has_passed =
        |tier: &&TierResult| tier.steps.iter().all(|step| step.outcome == Outcome::Passed);
    let (folded, shown): (Vec<_>, Vec<_>) =
        tiers.iter().partition(|tier| tiers.len() > MOST_TIER_ROWS && has_passed(tier));
    let mut rows = Vec::from_iter(shown.iter().map(|tier| {
        let steps = tier.steps.iter().map(|step| {
            let detail = match step.outcome {
                Outcome::Passed | Outcome::Failed => seconds(step.seconds),
                other => other.to_string(),
            };
            format!("{} {} {}", outcome_mark(step.outcome), inline(&step.name), paint(DIM, detail))
        });
        row(&inline(&tier.name), &steps.collect::<Vec<_>>().join("  "))
    }));
    let all_passed = format!(
        "{} {} passed every step",
        outcome_mark(Outcome::Passed),
        count(folded.len(), "tier")
    );
    rows.extend((!folded.is_empty()).then(|| row("tiers", &all_passed)));
    rows
}

/// The summary of a passing run has the counts already.
fn tests_row(ledger: &Ledger, with_counts: bool) -> Option<String> {
    let phrases = |parts: &[(usize, &str)]| -> Vec<String> {
        parts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!("{number} {what}"))
            .collect()
    };
    let counts = phrases(&[
        (ledger.passed, "passed"),
        (ledger.failed, "failed"),
        (ledger.skipped, "skipped"),
    ]);
    let changes = phrases(&[
        (ledger.fixed.len(), "fixed"),
        (ledger.added.len(), "added"),
        (ledger.removed.len(), "removed"),
        (ledger.newly_skipped.len(), "newly skipped"),
        (ledger.renamed.len(), "renamed"),
    ]);
    let groups = [if with_counts { counts.join(", ") } else { String::new() }, changes.join(", ")];
    let text = groups.into_iter().filter(|group| !group.is_empty()).collect::<Vec<_>>().join("; ");
    (!text.is_empty()).then(|| row("tests", &text))
}

fn note_rows(verdict: &Verdict) -> Vec<String> {
    let note_row = |note: &Note| match (note.rule, &note.detail.location) {
        (None, _) => row("note", &inline(&note.detail.message)),
        (Some(Rule::StepFailed), _) | (_, None) => {
            let tier = tier_to_name(verdict, &note.detail).map(|tier| format!("{tier}: "));
            let message = inline(&(tier.unwrap_or_default() + &note.detail.message));
            row("note", &format!("{message} {}", paint(DIM, &note.id)))
        }
        (_, Some(place)) => row(
            "note",
            &format!(
                "{} {}",
                inline(&format!("{place}: {}", note.detail.message)),
                paint(DIM, &note.id)
            ),
        ),
    };
    let (remarks, ruled): (Vec<&Note>, _) =
        verdict.notes.iter().partition(|note| note.rule.is_none());
    let accepted = verdict.violations.iter().filter(|violation| violation.accepted.is_some());
    let accepted = accepted.map(|violation| {
        row(
            "note",
            &format!(
                "accepted: {} {}",
                inline(&violation.detail.message),
                paint(DIM, &violation.id)
            ),
        )
    });
    let mut rows: Vec<String> = remarks.into_iter().map(note_row).collect();
    rows.extend(
        verdict
            .not_measured
            .iter()
            .map(gap_row)
            .chain(accepted)
            .chain(ruled.into_iter().map(note_row)),
    );
    if rows.len() > MOST_NOTE_ROWS + 1 {
        let left_out = rows.split_off(MOST_NOTE_ROWS).len();
        rows.push(row("note", &more(left_out, "more note")));
    }
    rows
}
