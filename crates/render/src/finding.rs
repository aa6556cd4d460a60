//! One finding: in brief within a verdict, and in full for `explain`.

use truegreen_core::{Detail, Explained, Note, Rule, Severity, Violation, excerpt};

use crate::style::{BOLD, DIM, GREEN, RED, inline, of_severity, paint, row};

const BRIEF_EVIDENCE_LINES: usize = 8;

/// An old or accepted finding gets only its first lines.
pub fn brief(violation: &Violation) -> Vec<String> {
    let mut lines = heading(violation);
    if violation.accepted.is_none() && violation.rule != Rule::StillFailing {
        lines.extend(quoted(&evidence(violation, BRIEF_EVIDENCE_LINES)));
        lines.extend(command(&violation.detail));
    }
    lines
}

/// With its place, unless the message names the file.
pub(crate) fn in_a_line(violation: &Violation) -> String {
    let Detail { message, location, .. } = &violation.detail;
    let place = location.iter().filter(|place| !message.contains(&place.path));
    let labels = place.fold(violation.id.clone(), |id, place| format!("{id}  {place}"));
    format!("{}  {}  {}", violation.rule, paint(DIM, inline(&labels)), inline(message))
}

/// The lines of a violation's evidence that matter most.
pub(crate) fn evidence(violation: &Violation, most_lines: usize) -> String {
    let evidence = violation.detail.evidence.as_deref().unwrap_or_default();
    // A step's output ends with what matters; a test's message begins with it.
    let is_log = match violation.rule {
        Rule::NoEvidence => true,
        Rule::TestBroke | Rule::Flaky => false,
        _ => violation.detail.location.is_none(),
    };
    let skipped = if is_log { evidence.lines().count().saturating_sub(most_lines) } else { 0 };
    excerpt(&Vec::from_iter(evidence.lines().skip(skipped)).join("\n"), most_lines)
}

fn heading(violation: &Violation) -> Vec<String> {
    let accepted = violation.accepted.as_ref().map(|_| "accepted");
    let place = violation.detail.location.as_ref().map(|location| inline(&location.to_string()));
    let labels: Vec<&str> =
        [Some(violation.id.as_str()), place.as_deref(), accepted].into_iter().flatten().collect();
    vec![
        format!(
            "{}  {}",
            paint(of_severity(violation.severity), violation.rule),
            paint(DIM, labels.join("  "))
        ),
        format!("  {}", inline(&violation.detail.message)),
    ]
}

fn quoted(text: &str) -> Vec<String> {
    let line = |line: &str| match line.as_bytes() {
        [b'-', b' ', ..] => paint(RED, line),
        [b'+', b' ', ..] => paint(GREEN, line),
        _ => line.to_owned(),
    };
    text.lines()
        .map(|text| format!("  {} {}", paint(DIM, "│"), line(text)).trim_end().to_owned())
        .collect()
}

fn command(detail: &Detail) -> Option<String> {
    Some(format!("  {} {}", paint(DIM, "$"), inline(detail.reproduce.as_ref()?)))
}

fn in_full(mut lines: Vec<String>, detail: &Detail, rule: Option<Rule>) -> String {
    lines.extend(quoted(&excerpt(detail.evidence.as_deref().unwrap_or_default(), usize::MAX)));
    lines.extend(command(detail));
    lines.push(String::new());
    lines.extend(detail.tier.as_deref().map(|tier| row("tier", &inline(tier))));
    lines.extend(detail.log.as_deref().map(|log| row("log", &inline(log))));
    lines.extend(rule.map(|rule| row("rule", rule.meaning())));
    lines.join("\n").trim_end().to_owned()
}

pub fn explain(explained: &Explained) -> String {
    match explained {
        Explained::Rule { rule, .. } => explain_rule(*rule),
        Explained::Violation(violation) => explain_violation(violation),
        Explained::Note(note) => explain_note(note),
    }
}

pub fn explain_violation(violation: &Violation) -> String {
    let mut text = in_full(heading(violation), &violation.detail, Some(violation.rule));
    if let Some(accepted) = &violation.accepted {
        let how = format!("accepted at {} via {}: {}", accepted.at, accepted.via, accepted.reason);
        text = format!("{text}\n{}", row("note", &inline(&how)));
    }
    text
}

fn explain_note(note: &Note) -> String {
    let place = note
        .detail
        .location
        .as_ref()
        .map(|location| format!("  {}", inline(&location.to_string())));
    let title = format!(
        "{}  {}",
        paint(BOLD, "note"),
        paint(DIM, format!("{}{}", note.id, place.unwrap_or_default()))
    );
    in_full(vec![title, format!("  {}", inline(&note.detail.message))], &note.detail, note.rule)
}

/// What a violation of the rule leads to, unless the config says otherwise.
pub(crate) fn rule_effect(rule: Rule) -> &'static str {
    match rule.default_severity() {
        Severity::Low => "REVIEW, with no approval needed",
        Severity::Medium => "REVIEW, and a person must approve",
        Severity::High | Severity::Critical => "STOP",
    }
}

fn explain_rule(rule: Rule) -> String {
    let (severity, effect) = (rule.default_severity(), rule_effect(rule));
    let leeway = match rule.is_fixed() {
        true => "It cannot be turned off or accepted.",
        false => "[rules] in truegreen.toml can set it to off, note, low, medium or high.",
    };
    format!(
        "{}  {severity}: {effect}\n  {}\n  {leeway}",
        paint(of_severity(severity), rule),
        rule.meaning()
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_finding_in_one_line_names_its_file_once() {
        for message in ["each of 2 tests is skipped", "a.js > adds is skipped"] {
            let violation = json!({"id": "1", "rule": "failure_hidden", "severity": "high",
                                   "message": message, "location": {"path": "a.js", "line": 3}});
            assert_eq!(in_a_line(&from_value(violation).unwrap()).matches("a.js").count(), 1);
        }
    }

    #[test]
    fn a_tests_message_is_shown_from_its_start_and_a_steps_output_from_its_end() {
        for (rule, shown) in [("test_broke", "first"), ("step_failed", "last")] {
            let violation = json!({"id": "1", "rule": rule, "severity": "high", "message": "",
                                   "evidence": "first\nsecond\nlast"});
            assert!(evidence(&from_value(violation).unwrap(), 1).starts_with(shown), "{rule}");
        }
    }
}
