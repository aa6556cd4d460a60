//! Joins what the replay showed with what the audit read, into one finding for each cause.

use std::collections::{BTreeMap, HashSet};

use super::losses::{Loss, Outcome, StepView};
use super::origin::fates;
use crate::failure::steady;
use crate::{Evidence, Finding, Ledger, NotMeasured, Rule, count, excerpt};

const MOST_TESTS_SHOWN: usize = 3;

pub(super) fn findings(
    evidence: &Evidence,
    ledger: &Ledger,
    gaps: &mut Vec<NotMeasured>,
) -> Vec<Finding> {
    let fates = fates(&evidence.audit.code.tests);
    let mut losses = Vec::new();
    let mut findings = Vec::new();
    for tier in &evidence.tiers {
        for step in &tier.steps {
            let view = StepView::new(evidence, &fates, &tier.name, step, !ledger.added.is_empty());
            losses.extend(view.losses(gaps));
            findings.extend(view.failed_whole());
        }
    }
    let told: HashSet<&str> =
        losses.iter().filter_map(|loss| Some(loss.cause?.id.as_str())).collect();
    let standing =
        evidence.audit.code.standing().into_iter().chain(evidence.audit.settings.iter().cloned());
    findings.extend(standing.filter(|finding| !told.contains(finding.id.as_str())));

    let mut groups: BTreeMap<(Rule, &str), Vec<&Loss<'_>>> = BTreeMap::new();
    for loss in &losses {
        // The expectations that one file changed are one list to approve.
        let is_own_edit = loss.rule == Rule::BehaviourChanged && loss.wider_cause().is_none();
        let key = match loss.cause {
            Some(cause) if is_own_edit => {
                cause.location.as_ref().map_or(&cause.id, |place| &place.path)
            }
            Some(cause) => &cause.id,
            None => loss.phrase,
        };
        groups.entry((loss.rule, key)).or_default().push(loss);
    }
    findings.splice(..0, groups.values().map(|group| joined(group)));
    findings
}

fn joined(group: &[&Loss<'_>]) -> Finding {
    let first = group[0];
    let mut causes: Vec<&Finding> = group.iter().filter_map(|loss| loss.cause).collect();
    causes.sort_by_key(|cause| (&cause.location, &cause.id));
    causes.dedup_by_key(|cause| &cause.id);

    // Without a static finding to hold the substance, the failure itself has to.
    let substance = |loss: &&Loss<'_>| {
        format!(
            "{} {}",
            loss.test.id,
            if loss.cause.is_some() { String::new() } else { steady(loss.message) }
        )
    };
    let mut content: Vec<String> =
        group.iter().map(substance).chain(causes.iter().map(|cause| cause.id.clone())).collect();
    content.sort_unstable();

    let who = match group.len() {
        1 => first.test.id.clone(),
        many => format!("each of {many} tests"),
    };
    let outcome = match (first.outcome, first.wider_cause()) {
        (Outcome::Unreplayed, _) => "",
        (Outcome::CannotRun, Some(_)) => "cannot run",
        (Outcome::Fails { .. }, Some(_)) => "fails",
        (Outcome::CannotRun, None) => ", and its base version cannot run",
        (Outcome::Fails { has_successor: true }, None) => ", and its base version fails",
        (Outcome::Fails { has_successor: false }, None) => ", and fails when run",
    };
    let message = match first.wider_cause() {
        Some(cause)
            if cause.rule == Rule::BehaviourChanged
                && matches!(first.outcome, Outcome::CannotRun) =>
        {
            format!("{}, and {who} can no longer run against the old", cause.message)
        }
        Some(cause) => format!("{}; without that, {who} {outcome}", cause.message),
        None if group.iter().all(|loss| loss.phrase == first.phrase) => {
            format!("{who} {}{outcome}", first.phrase)
        }
        None => format!("{who} was changed{outcome}"),
    };
    let failures = group.iter().take(MOST_TESTS_SHOWN).map(|loss| match group.len() {
        1 => excerpt(loss.message, 6),
        _ => format!("{}: {}", loss.test.id, excerpt(loss.message, 2))
            .trim_end_matches([':', ' '])
            .to_owned(),
    });
    let more = (group.len() > MOST_TESTS_SHOWN)
        .then(|| format!("… {}", count(group.len() - MOST_TESTS_SHOWN, "more test")));
    let edits = causes.iter().filter_map(|cause| cause.evidence.clone());
    let evidence: Vec<String> =
        failures.chain(more).chain(edits).filter(|part| !part.is_empty()).collect();

    let content: Vec<&str> = content.iter().map(String::as_str).collect();
    let location =
        causes.first().and_then(|cause| cause.location.clone()).or(first.test.location.clone());
    let finding = Finding::new(first.rule, &content, message).at(location).weighing(first.weight);
    Finding {
        tier: Some(first.tier.to_owned()),
        log: first.log.cloned(),
        ..finding.showing(excerpt(&evidence.join("\n"), 80))
    }
}
