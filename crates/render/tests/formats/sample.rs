//! A dossier with every part filled in.

use serde_json::{Value, from_value, json};
use truegreen_core::dossier::{Currency, Dossier, PastBaseline, PastRun};
use truegreen_core::setup::Entry;
use truegreen_core::{Acceptance, Verdict};

pub(crate) const HOSTILE: [&str; 12] = [
    "<script>alert(1)</script><img src=x onerror=alert(1)>",
    "\"'></title></pre></details>]]><!-- &amp;",
    "**bold** [link](https://example.com) ![i](x) www.example.com",
    "@team @org/team fixes #12 :tada: $x$",
    "a | b \\| c `` ` \\",
    "a\n```\n# heading\n~~~\n<b>",
    "::error file=a::boom",
    "a\n  ::stop-commands::x\r::add-mask::y",
    "##[error]boom ##vso[task.complete]",
    "\x1b[2J\x1b]0;title\x07\x1b[31m::error::red\u{9b}2J\u{202e}",
    "{0} {{ 7 * 7 }} {% raw %} \0\u{ffff}",
    "",
];

/// Of a run in which `number` tests broke, and `text` is the name of everything.
pub(crate) fn dossier(text: &str, number: usize) -> Dossier {
    let each = |item: Value| vec![item; number];
    let place = json!({"path": text, "line": 1});
    let detail = |rule: &str| {
        json!({"id": "3fa9c1d2", "rule": rule, "severity": "high", "tier": text, "message": text,
               "location": place, "evidence": text, "reproduce": text, "log": text})
    };
    let tests = each(json!({"tier": text, "id": text}));
    let tier = json!({
        "name": text, "selected_because": text, "metrics": {"test_count": number},
        "deltas": [{"metric": "artifact_size", "file": text, "current": 2, "reference": 1,
                    "unit": "bytes", "against": text, "standing": "exceeded", "is_worse": true}],
        "steps": [{"name": text, "kind": "test", "run": text, "outcome": "failed", "seconds": 1.5,
                   "reused": false}],
    });
    let mut verdict: Verdict = from_value(json!({
        "schema": 1, "decision": "STOP", "status": "FAIL", "risk_level": "high",
        "approval_required": true, "summary": text, "next_actions": each(json!(text)),
        "violations": ([each(detail("test_broke")), vec![detail("policy_changed"); 2]].concat()),
        "notes": each(detail("changed_coverage")),
        "not_measured": each(json!({"what": text, "why": text})),
        "tests": {"total": number, "passed": 0, "failed": number, "skipped": 0, "broke": tests,
                  "fixed": tests, "still_failing": tests, "flaky": tests, "added": tests,
                  "removed": tests, "newly_skipped": tests,
                  "renamed": each(json!({"tier": text, "id": text, "from": text}))},
        "tiers": vec![tier; number.min(50)],
        "receipt": {"tree": "5a59", "base": {"rev": "ba9fded", "source": "head"}, "profile": "auto",
                    "partial": false, "finished_at": "2026-01-02T03:04:05Z", "version": "0.1.0"},
    }))
    .unwrap();
    let [reason, via, at] = [text; 3].map(str::to_owned);
    verdict.violations[number + 1].accepted = Some(Acceptance { reason, via, at });

    let test = json!({"id": text, "suite": text, "status": "failed", "is_case": true,
                      "location": place, "message": text});
    let mutant = |line: u32| {
        let location = json!({"path": text, "line": line});
        json!({"mutant": {"location": location, "mutator": text, "status": "survived"}, "after": text})
    };
    let particulars = json!({
        "steps": [{"tier": text, "step": text, "tests": each(test)}],
        "files": [{"before": "old", "after": text, "added": 1, "removed": 0, "omission": text,
                   "covered": {"covered": 0, "total": 1},
                   "hunks": [[{"after": 1, "text": text, "is_covered": false}]]}],
        "mutants": [mutant(1), mutant(9)],
    });
    let run = PastRun::from(&verdict);
    let [id, date, summary] = [text; 3].map(str::to_owned);
    Dossier {
        project: text.to_owned(),
        verdict,
        particulars: Some(from_value(particulars).unwrap()),
        currency: Currency::Current,
        baselines: vec![PastBaseline { id: id.clone(), levels: run.levels.clone() }; 2],
        runs: vec![run; 2],
        changelog: vec![Entry { id, date, summary }],
    }
}
