//! A verdict as JUnit XML: a suite of its findings, and one for each step that reported tests.

use std::collections::HashSet;

use truegreen_core::dossier::{Dossier, ListedTest, StepTests};
use truegreen_core::{Location, Outcome, Rule, TestStatus, TierResult, Verdict, Violation};

use crate::markup::escaped;
use crate::style::inline;

const OWN_SUITE: &str = "truegreen";

struct Suite<'a> {
    name: String,
    seconds: f64,
    cases: Vec<Case<'a>>,
}

struct Case<'a> {
    class: String,
    name: String,
    location: Option<&'a Location>,
    end: End,
}

enum End {
    Passed,
    Skipped(String),
    Failed { kind: &'static str, message: String, body: String },
}

/// It has a failure for each test that fails and each other violation that is not accepted.
pub fn junit(dossier: &Dossier) -> String {
    let verdict = &dossier.verdict;
    let steps = dossier.particulars.as_ref().map_or(&[][..], |kept| &kept.steps);
    let mut suites = vec![findings(verdict, steps)];
    suites.extend(verdict.tiers.iter().flat_map(|tier| tier_suites(tier, steps)));

    let totals = counts(
        suites.iter().flat_map(|suite| &suite.cases),
        suites.iter().map(|suite| suite.seconds).sum(),
    );
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        format!(r#"<testsuites name="{OWN_SUITE}"{totals}>"#),
    ];
    for Suite { name, seconds, cases } in &suites {
        lines.push(format!(
            "  <testsuite{}{}{}>",
            attribute("name", name),
            counts(cases.iter(), *seconds),
            // The format's schema allows no zone.
            attribute("timestamp", verdict.receipt.finished_at.trim_end_matches('Z')),
        ));
        lines.extend((name == OWN_SUITE).then(|| properties(verdict)));
        lines.extend(cases.iter().map(element));
        lines.push("  </testsuite>".to_owned());
    }
    lines.push("</testsuites>\n".to_owned());
    lines.join("\n")
}

/// Some readers refuse a file with no case, so the lack of findings is one.
fn findings<'a>(verdict: &'a Verdict, steps: &[StepTests]) -> Suite<'a> {
    let fails = |step: &&StepTests| step.tests.iter().any(|test| test.status == TestStatus::Failed);
    let failing: HashSet<&str> = steps.iter().filter(fails).map(|step| &*step.tier).collect();
    let is_told_by_its_test = |violation: &&Violation| {
        violation.rule == Rule::TestBroke
            && violation.detail.tier.as_deref().is_some_and(|tier| failing.contains(tier))
    };
    let untold = verdict.violations.iter().filter(|violation| !is_told_by_its_test(violation));
    let mut cases = Vec::from_iter(untold.map(finding));
    cases.extend(verdict.violations.is_empty().then(|| Case {
        class: OWN_SUITE.to_owned(),
        name: "no findings".to_owned(),
        location: None,
        end: End::Passed,
    }));
    Suite { name: OWN_SUITE.to_owned(), seconds: 0.0, cases }
}

fn finding(violation: &Violation) -> Case<'_> {
    let detail = &violation.detail;
    let body = [Some(&detail.message), detail.evidence.as_ref(), detail.reproduce.as_ref()];
    Case {
        class: format!("{OWN_SUITE}.{}", violation.rule),
        name: format!("{} ({})", detail.message, violation.id),
        location: detail.location.as_ref(),
        end: match &violation.accepted {
            Some(accepted) => End::Skipped(format!("accepted: {}", accepted.reason)),
            None => End::Failed {
                kind: violation.rule.name(),
                message: detail.message.clone(),
                body: Vec::from_iter(body.into_iter().flatten().map(String::as_str)).join("\n\n"),
            },
        },
    }
}

/// A step without tests is a case of its own, unless it went wrong: a finding or a note tells of that.
fn tier_suites<'a>(
    tier: &TierResult,
    reported: &'a [StepTests],
) -> impl Iterator<Item = Suite<'a>> {
    tier.steps.iter().filter_map(move |step| {
        let name = format!("{}.{}", tier.name, step.name);
        let whole = |end| {
            vec![Case { class: tier.name.clone(), name: step.name.clone(), location: None, end }]
        };
        let own = reported.iter().find(|own| own.tier == tier.name && own.step == step.name);
        let cases = match (own, step.outcome) {
            (Some(own), _) => own.tests.iter().map(|listed| test(&name, listed)).collect(),
            (None, Outcome::Passed) => whole(End::Passed),
            (None, Outcome::NotRun) => whole(End::Skipped(step.outcome.to_string())),
            (None, _) => return None,
        };
        Some(Suite { name, seconds: step.seconds, cases })
    })
}

fn test<'a>(step: &str, test: &'a ListedTest) -> Case<'a> {
    let first_line = test.message.lines().next().unwrap_or_default().to_owned();
    Case {
        class: if test.suite.is_empty() { step.to_owned() } else { test.suite.clone() },
        name: test.id.clone(),
        location: test.location.as_ref(),
        end: match test.status {
            TestStatus::Passed | TestStatus::Flaky => End::Passed,
            TestStatus::Skipped => End::Skipped(first_line),
            TestStatus::Failed => {
                let kind = if test.is_case { "test" } else { "suite" };
                End::Failed { kind, message: first_line, body: test.message.clone() }
            }
        },
    }
}

fn element(case: &Case<'_>) -> String {
    let place = case.location.map(|Location { path, line }| {
        attribute("file", path) + &line.map(|it| format!(r#" line="{it}""#)).unwrap_or_default()
    });
    let (class, name) = (attribute("classname", &case.class), attribute("name", &case.name));
    let start = format!("    <testcase{class}{name}{}", place.unwrap_or_default());
    let inner = match &case.end {
        End::Passed => return format!("{start}/>"),
        End::Skipped(why) => format!("<skipped{}/>", attribute("message", why)),
        End::Failed { kind, message, body } => {
            let message = attribute("message", message);
            format!(r#"<failure type="{kind}"{message}>{}</failure>"#, escaped(body))
        }
    };
    format!("{start}>\n      {inner}\n    </testcase>")
}

fn properties(verdict: &Verdict) -> String {
    let values = [
        ("decision", verdict.decision.to_string()),
        ("approval_required", verdict.approval_required.to_string()),
        ("summary", verdict.summary.clone()),
        ("tree", verdict.receipt.tree.clone()),
    ];
    let lines = values.map(|(name, value)| {
        format!("      <property{}{}/>\n", attribute("name", name), attribute("value", &value))
    });
    format!("    <properties>\n{}    </properties>", lines.concat())
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case<'a>> + Clone, seconds: f64) -> String {
    let failures = cases.clone().filter(|case| matches!(case.end, End::Failed { .. })).count();
    let skipped = cases.clone().filter(|case| matches!(case.end, End::Skipped(_))).count();
    let tests = cases.count();
    format!(
        r#" tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{seconds:.3}""#
    )
}

fn attribute(name: &str, value: &str) -> String {
    format!(r#" {name}="{}""#, escaped(&inline(value)))
}
