//! The account of a review, written from receipts and replies. No role writes any of it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::{Rule, Severity, Verdict, count, excerpt, plain, short};

use super::Review;
use super::findings::{self, Entry, Stance, Status};
use super::gate::{Gate, headline};
use crate::phrasing::{first_few, one_line};
use crate::{Ending, Outcome};

const MOST_LISTED: usize = 20;
const MOST_REMARKS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Independence {
    /// The run ended at the gate.
    NotReached,
    Unavailable,
    NotVerified,
    Fresh,
}

pub(super) fn write(review: &Review, ending: Ending, why: &str) -> Outcome {
    let Review { options, gate, docket, independence, undone, .. } = review;
    let mut lines = vec![format!("Review: {ending}, {}", line(why)), String::new()];
    let goal = options.goal.lines().map(|line| line.trim_start_matches(['#', ' ']));
    lines.extend(goal.filter(|line| !line.is_empty()).take(1).map(|goal| item("Goal", goal)));
    lines.extend(gate.verdict.iter().flat_map(|verdict| receipt(verdict, gate)));
    lines.push(item("Review", independence.words()));

    let (old, open): (Vec<_>, Vec<_>) =
        gate.open().into_iter().partition(|violation| violation.rule == Rule::StillFailing);
    let accepted = gate.verdict.iter().flat_map(|verdict| &verdict.violations);
    let accepted = accepted.filter(|violation| violation.accepted.is_some());
    let undone_lines = undone.iter().map(|undone| format!("{}: {}", undone.path, undone.why));
    lines.extend(section("Findings of the gate", open.into_iter().map(headline)));
    lines.extend(section("Failing before the change", old.into_iter().map(headline)));
    lines.extend(section("Accepted by a person", accepted.map(headline)));
    lines.extend(section("Tests that the author rewrote", gate.losses.rewritten().map(headline)));
    lines.extend(section("Edits of the author that were undone", undone_lines));
    if !docket.entries.is_empty() {
        lines.extend([String::new(), "Findings of the reviewer:".to_owned()]);
        lines.extend(docket.entries.iter().flat_map(finding));
    }
    lines.extend(section("Ideas, recorded and not done", docket.ideas.iter().cloned()));
    lines.extend(approval(gate).into_iter().flat_map(|next| [String::new(), next]));

    Outcome::new(ending, lines.join("\n")).with(&json!({
        "reason": why,
        "goal": options.goal,
        "independence": independence,
        "verdict": gate.verdict,
        "verdict_is_stale": gate.is_stale,
        "violations": gate.open(),
        "gate_runs": gate.runs,
        "findings": docket.entries,
        "ideas": docket.ideas,
        "undone": undone,
    }))
}

impl Independence {
    fn words(self) -> &'static str {
        match self {
            Self::NotReached => "none; the run ended at the gate",
            Self::Unavailable => "independent review was unavailable",
            Self::NotVerified => "supplied by the calling agent; independence was not verified",
            Self::Fresh => "by a fresh agent, on a read-only copy",
        }
    }
}

fn receipt(verdict: &Verdict, gate: &Gate) -> Vec<String> {
    let Verdict { decision, summary, receipt, tests, not_measured, .. } = verdict;

    let base = receipt.base.rev.as_deref().map_or("no commit", short);
    let stale = if gate.is_stale { "; files have changed since" } else { "" };
    let mut lines = vec![
        item("Gate", &format!("{decision}, {summary}{stale}")),
        item(
            "Receipt",
            &format!(
                "profile {}, tree {}, base {base}, at {}; the last of {}",
                receipt.profile,
                short(&receipt.tree),
                receipt.finished_at,
                count(gate.runs.len(), "run"),
            ),
        ),
    ];
    if tests.total > 0 {
        let (passed, failed, skipped) = (tests.passed, tests.failed, tests.skipped);
        lines.push(item("Tests", &format!("{passed} passed, {failed} failed, {skipped} skipped")));
    }
    let remarks = verdict.notes.iter().filter(|note| note.rule.is_none());
    lines.extend(remarks.take(MOST_REMARKS).map(|note| item("Note", &note.detail.message)));
    let gaps = not_measured.iter().map(|gap| gap.what.as_str());
    let gaps = Vec::from_iter(gaps).join("; ");
    lines.extend((!gaps.is_empty()).then(|| item("Not measured", &gaps)));
    lines
}

fn finding(entry: &Entry) -> Vec<String> {
    let Entry { number, finding, stance, dispute, status, ruling } = entry;
    let severity = match finding.severity {
        findings::Severity::Severe => "severe",
        findings::Severity::Moderate => "moderate",
    };
    let fate = match (status, stance) {
        (Status::Fixed, _) => "fixed",
        (Status::Withdrawn, _) => "disputed and withdrawn",
        (Status::Remains, Some(Stance::Dispute)) => "disputed and upheld",
        (Status::Remains, Some(Stance::Accept)) => "remains",
        (Status::Remains, None) => "new in the repair",
        (Status::Unverified, _) => "not verified",
    };
    let place = line(&format!("{}:{}", finding.path, finding.line));
    let mut lines =
        vec![format!("{number}. {place} ({severity}, {fate}): {}", line(&finding.problem))];
    let is_open = matches!(status, Status::Remains | Status::Unverified);
    let said = [
        ("Scenario", Some(&finding.failure_scenario).filter(|_| is_open)),
        ("Author", dispute.as_ref()),
        ("Reviewer", ruling.as_ref().filter(|_| is_open)),
    ];
    lines.extend(said.iter().filter_map(|(who, text)| Some(format!("   {}", item(who, (*text)?)))));
    lines
}

/// The command for a person, where approval is all that the gate lacks.
fn approval(gate: &Gate) -> Option<String> {
    let waiting = gate.open().into_iter().filter(|it| it.severity == Severity::Medium);
    let ids = Vec::from_iter(waiting.map(|violation| violation.id.as_str())).join(" ");
    (!ids.is_empty() && !gate.stops())
        .then(|| format!("If that is intended, a person can run: truegreen accept {ids}"))
}

fn section(title: &str, items: impl Iterator<Item = String>) -> Vec<String> {
    let items = items.map(|text| format!("- {}", line(&text)));
    let mut lines =
        first_few(items, MOST_LISTED, |more| format!("- … {more} more; --json lists all"));
    if !lines.is_empty() {
        lines.splice(..0, [String::new(), format!("{title}:")]);
    }
    lines
}

fn item(label: &str, text: &str) -> String {
    format!("- {label}: {}", line(text))
}

/// Others' words stay on their line, so that they cannot pass for a part of the account.
fn line(text: &str) -> String {
    excerpt(&one_line(&plain(text)), 1)
}
