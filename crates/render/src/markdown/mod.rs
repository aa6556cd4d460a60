//! A verdict as Markdown, for a step summary or a comment on a pull request.

mod escape;

pub use escape::{code, fenced, prose};
use truegreen_core::{
    Decision, Delta, Detail, Outcome, Standing, TierResult, Unit, Verdict, Violation, count,
    excerpt,
};

use crate::finding::evidence;
use crate::log::without_commands;
use crate::style::{base_phrase, seconds};
use crate::words::{consequence, is_violated, movement, test_changes, varied};

/// GitHub refuses a comment of over 65,536 characters. This leaves room for a caller's own lines.
pub const MOST_BYTES: usize = 60_000;
/// The shares of that, so that no long list crowds out the rest.
const FINDINGS_BYTES: usize = 30_000;
const TABLE_BYTES: usize = 3_000;
const LIST_BYTES: usize = 1_500;
const MOST_ITEMS: usize = 25;
/// Later findings have their evidence folded away.
const MOST_UNFOLDED: usize = 3;
const EVIDENCE_LINES: usize = 12;
const EVIDENCE_CHARACTERS: usize = 2_000;

/// At most [`MOST_BYTES`] long, and says what it left out. The project's text is shown as code
/// wherever it could be read as markup, a mention or a reference. Credentials are not looked for.
pub fn markdown(verdict: &Verdict) -> String {
    let (accepted, open): (Vec<_>, Vec<_>) =
        varied(&verdict.violations).into_iter().partition(|violation| violation.accepted.is_some());
    let findings = open.iter().enumerate().map(|(index, it)| finding(it, index >= MOST_UNFOLDED));
    let accepted = accepted.iter().map(|it| format!("{} {}", code(&it.id), placed(&it.detail)));
    let gaps = verdict.not_measured.iter().map(|it| sentence(&format!("{}: {}", it.what, it.why)));
    let figures = verdict.tiers.iter().flat_map(|tier| moves(verdict, tier));
    let mut blocks = vec![
        heading(verdict),
        fitted(findings, FINDINGS_BYTES, "\n\n"),
        titled("Next", list(verdict.next_actions.iter().map(|it| next_action(it)))),
        table("Tier | Steps | Tests", verdict.tiers.iter().map(tier_row).collect()),
        table("Figure | Now | Before | Change", figures.collect()),
        folded_list("Accepted", accepted),
        folded_list("Not measured", gaps),
        folded_list("Notes", verdict.notes.iter().map(|note| placed(&note.detail))),
    ];
    blocks.extend(test_changes(&verdict.tests).iter().map(|(what, tests)| {
        folded_list(&format!("Tests: {what}"), tests.iter().map(|test| code(test.id)))
    }));
    blocks.push(footer(verdict));
    blocks.retain(|block| !block.is_empty());
    without_commands(&blocks.join("\n\n")) + "\n"
}

fn heading(verdict: &Verdict) -> String {
    let sign = match verdict.decision {
        Decision::Proceed => "✅",
        Decision::Review => "⚠️",
        Decision::Stop => "🛑",
    };
    let summary = sentence(&verdict.summary);
    format!("## {sign} {}: {summary}\n\n{}", verdict.decision, consequence(verdict))
}

fn footer(verdict: &Verdict) -> String {
    let receipt = &verdict.receipt;
    let partial = if receipt.partial { ", in part" } else { "" };
    format!(
        "<sub>truegreen {} · profile {}{partial} · base: {}</sub>",
        code(&receipt.version),
        receipt.profile,
        prose(&base_phrase(&receipt.base)),
    )
}

fn finding(violation: &Violation, is_folded: bool) -> String {
    let detail = &violation.detail;
    let labels = [
        Some(format!("**{}**", violation.rule)),
        Some(violation.severity.to_string()),
        place(detail),
        Some(code(&violation.id)),
    ];
    let labels = Vec::from_iter(labels.into_iter().flatten()).join(" · ");
    let shown = clipped(&evidence(violation, EVIDENCE_LINES));
    let is_diff = shown.lines().any(|line| line.starts_with("- ") || line.starts_with("+ "));
    let blocks = [
        (!shown.is_empty()).then(|| fenced(if is_diff { "diff" } else { "text" }, &shown)),
        detail.reproduce.as_deref().map(|line| fenced("sh", &clipped(&excerpt(line, 4)))),
    ];
    let proof = Vec::from_iter(blocks.into_iter().flatten()).join("\n\n");
    let proof = if is_folded { folded("Evidence", proof) } else { proof };
    format!("{labels}<br>{}\n\n{proof}", sentence(&detail.message)).trim_end().to_owned()
}

fn clipped(text: &str) -> String {
    match text.char_indices().nth(EVIDENCE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn sentence(text: &str) -> String {
    prose(&excerpt(&text.replace('\n', " "), 1))
}

fn next_action(action: &str) -> String {
    match action.split_once("run: ") {
        Some((lead, command)) => format!("{} run: {}", sentence(lead), code(command)),
        None => sentence(action),
    }
}

fn placed(detail: &Detail) -> String {
    place(detail).map(|place| place + ": ").unwrap_or_default() + &sentence(&detail.message)
}

/// Its line, or else its tier.
fn place(detail: &Detail) -> Option<String> {
    let line = detail.location.as_ref().map(ToString::to_string);
    line.or_else(|| detail.tier.clone()).map(|place| code(&place))
}

/// Renderers disagree on how a bar is escaped in a cell, so it is swapped for its broken twin.
fn cell(text: &str) -> String {
    code(&text.replace('|', "¦"))
}

fn tier_row(tier: &TierResult) -> String {
    let steps = tier.steps.iter().map(|step| match step.outcome {
        Outcome::Passed => format!("✓ {} {}", cell(&step.name), seconds(step.seconds)),
        Outcome::NotRun => format!("– {} not run", cell(&step.name)),
        outcome => format!("✗ {} **{outcome}**", cell(&step.name)),
    });
    let figures = &tier.metrics;
    let counts = [
        (figures.tests_passed, "passed"),
        (figures.tests_failed, "failed"),
        (figures.tests_skipped, "skipped"),
    ];
    let counts = counts.into_iter().filter_map(|(number, what)| {
        number.filter(|number| *number > 0).map(|number| format!("{number} {what}"))
    });
    let shares = [
        (figures.changed_coverage, "of changed lines run"),
        (figures.mutation_score, "of mutants caught"),
    ];
    let shares = shares
        .into_iter()
        .filter_map(|(share, what)| Some(format!("{} {what}", Unit::Percent.show(share?))));
    let tests = Vec::from_iter(counts.chain(shares)).join(", ");
    format!("| {} | {} | {tests} |", cell(&tier.name), Vec::from_iter(steps).join("<br>"))
}

/// Times move in every run, so they are shown only with a finding.
fn moves(verdict: &Verdict, tier: &TierResult) -> impl Iterator<Item = String> {
    let has_moved = |delta: &&Delta| match delta.unit {
        Unit::Seconds => is_violated(verdict, tier, delta),
        unit => unit.show(delta.current) != unit.show(delta.reference),
    };
    tier.deltas.iter().filter(has_moved).map(|delta| {
        let subject = delta.file.as_deref().map_or(delta.metric.label().to_owned(), cell);
        let is_past = delta.standing == Standing::Exceeded && is_violated(verdict, tier, delta);
        format!(
            "| {subject} of {} | {} | {} at {} | {}{} |",
            cell(&tier.name),
            delta.unit.show(delta.current),
            delta.unit.show(delta.reference),
            cell(&delta.against),
            movement(delta),
            if is_past { ", **past its limit**" } else { "" },
        )
    })
}

fn table(columns: &str, rows: Vec<String>) -> String {
    let rule = "|---".repeat(columns.split('|').count());
    match rows.is_empty() {
        true => String::new(),
        false => format!("| {columns} |\n{rule}|\n{}", fitted(rows.into_iter(), TABLE_BYTES, "\n")),
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    fitted(items.map(|item| format!("- {item}")), LIST_BYTES, "\n")
}

fn folded_list(title: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    folded(&format!("{title} ({})", items.len()), list(items))
}

fn titled(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("**{title}**\n\n{body}") }
}

fn folded(title: &str, body: String) -> String {
    match body.is_empty() {
        true => body,
        false => format!("<details><summary>{title}</summary>\n\n{body}\n\n</details>"),
    }
}

/// The first items that fit into `most_bytes`, and a line that counts the rest.
fn fitted(items: impl ExactSizeIterator<Item = String>, most_bytes: usize, gap: &str) -> String {
    let (total, mut bytes) = (items.len(), 0);
    let kept = items.take(MOST_ITEMS).map(|item| without_commands(&item)).take_while(|item| {
        bytes += item.len() + gap.len();
        bytes <= most_bytes
    });
    let kept = Vec::from_iter(kept);
    match total - kept.len() {
        0 => kept.join(gap),
        rest => format!("{}\n\n… and {}, in the JSON.", kept.join(gap), count(rest, "other")),
    }
}
