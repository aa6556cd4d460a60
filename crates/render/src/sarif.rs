//! A verdict as SARIF 2.1.0, within what GitHub's code scanning requires and shows.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use truegreen_core::{Detail, Location, Rule, Severity, Verdict, Violation, excerpt, plain};

use crate::finding::rule_effect;
use crate::markdown::prose;

/// GitHub shows no more, and refuses a file with five times as many.
const MOST_RESULTS: usize = 5_000;
const EVIDENCE_LINES: usize = 40;
/// GitHub refuses a result with no file, so one about a whole step is put on the config.
const PLACE_OF_THE_WHOLE: &str = "truegreen.toml";
const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Each violation is a result, and so is each note of a rule that has a place.
pub fn sarif(verdict: &Verdict) -> String {
    let placed_notes = verdict.notes.iter().filter(|note| note.detail.location.is_some());
    let placed_notes =
        placed_notes.filter_map(|note| Some(result(&note.id, note.rule?, "note", &note.detail)));
    let mut results = Vec::from_iter(verdict.violations.iter().map(violation).chain(placed_notes));
    let left_out = results.split_off(results.len().min(MOST_RESULTS)).len();

    let remarks =
        verdict.notes.iter().filter(|it| it.rule.is_none() || it.detail.location.is_none());
    let remarks = remarks
        .map(|note| note.detail.message.clone())
        .chain(
            verdict.not_measured.iter().map(|it| format!("not measured: {}: {}", it.what, it.why)),
        )
        .chain((left_out > 0).then(|| format!("the mildest {left_out} results are left out")))
        .map(|text| json!({"level": "note", "message": message(&text)}));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "truegreen",
                "semanticVersion": verdict.receipt.version,
                "rules": Vec::from_iter(Rule::ALL.iter().copied().map(descriptor)),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "endTimeUtc": verdict.receipt.finished_at,
                "toolExecutionNotifications": Vec::from_iter(remarks),
            }],
            "results": results,
            "properties": {
                "decision": verdict.decision,
                "approval_required": verdict.approval_required,
                "summary": verdict.summary,
                "receipt": verdict.receipt,
            },
        }],
    });
    crate::json(&log) + "\n"
}

fn descriptor(rule: Rule) -> Value {
    let level = level(rule.default_severity());
    json!({
        "id": rule,
        "name": rule,
        "shortDescription": {"text": rule.meaning().split(['.', ':']).next()},
        "fullDescription": {"text": rule.meaning()},
        "help": {"text": format!("{} By default: {}.", rule.meaning(), rule_effect(rule))},
        "defaultConfiguration": {"level": level},
        "properties": {
            "tags": ["testing"],
            "problem.severity": if level == "note" { "recommendation" } else { level },
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

fn violation(violation: &Violation) -> Value {
    let Violation { id, rule, severity, detail, accepted } = violation;
    // GitHub does not read suppressions, and would go on failing its check over an accepted error.
    let mut found =
        result(id, *rule, accepted.as_ref().map_or(level(*severity), |_| "note"), detail);
    found["properties"]["severity"] = json!(severity);
    if let Some(accepted) = accepted {
        let justification = plain(&accepted.reason);
        found["suppressions"] =
            json!([{"kind": "external", "status": "accepted", "justification": justification}]);
    }
    found
}

fn result(id: &str, rule: Rule, level: &str, detail: &Detail) -> Value {
    let whole = Location::new(PLACE_OF_THE_WHOLE, None);
    let Location { path, line } =
        detail.location.as_ref().filter(|place| !place.path.is_empty()).unwrap_or(&whole);
    let line = line.unwrap_or(1).max(1);
    json!({
        "ruleId": rule,
        "ruleIndex": Rule::ALL.iter().position(|known| *known == rule),
        "level": level,
        "message": message(&detail.message),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(path, NOT_IN_A_PATH).to_string()},
            "region": {"startLine": line, "startColumn": 1, "endLine": line},
        }}],
        // The only key by which GitHub follows an alert. An id outlives edits, as its hash would.
        "partialFingerprints": {"primaryLocationLineHash": format!("{id}:1")},
        "properties": {
            "id": id,
            "tier": detail.tier,
            "message": plain(&detail.message),
            "evidence": detail.evidence.as_deref().map(|text| excerpt(text, EVIDENCE_LINES)),
            "reproduce": detail.reproduce.as_deref().map(plain),
        },
    })
}

/// Even a plain message has links and placeholders, and may end up in a comment as Markdown.
fn message(text: &str) -> Value {
    let text = prose(&excerpt(&text.replace('\n', " "), 1));
    json!({"text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}
