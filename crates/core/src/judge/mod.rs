//! The judge: a pure function from policy and evidence to a verdict.

mod diagnostics;
mod figures;
mod ledger;
mod limits;
mod losses;
mod mutation;
mod origin;
mod particulars;
#[cfg(test)]
mod properties;
mod red_proof;
mod replay;
mod roster;
mod step;
mod summary;
#[cfg(test)]
mod tests;
mod touched;
mod unmeasured;
mod weakening;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::policy::Ruling;
use crate::{
    Decision, Detail, Evidence, Finding, Ledger, Note, Outcome, Policy, Receipt, Rule, SCHEMA,
    Severity, Status, StepKind, StepResult, TierEvidence, TierResult, Verdict, Violation, digest,
    excerpt, some_files,
};

pub use limits::seems_slower;
pub use origin::{Definitions, defines};
pub use step::outcome;

pub fn judge(policy: &Policy, evidence: &Evidence, receipt: Receipt) -> Verdict {
    let mut ledger = Ledger::default();
    let mut findings = Vec::new();
    let mut tiers = Vec::new();
    let mut not_measured = evidence.not_measured.clone();
    for tier in &evidence.tiers {
        findings.extend(step::judge_tier(tier, evidence, &mut ledger, &findings));
        tiers.push(tier_result(tier));
    }
    step::leave_errors_to_the_build(&mut findings);
    findings.extend(weakening::findings(evidence, &ledger, &mut not_measured));
    for tier in evidence.tiers.iter().zip(&mut tiers) {
        findings.extend(limits::findings(policy, evidence, tier, &findings, &mut not_measured));
    }
    findings.extend(evidence.findings.iter().cloned());
    findings.extend(tree_changed(&evidence.rewritten));
    findings.extend(touched::findings(policy, evidence, &mut tiers, &mut not_measured));
    mutation::add_to(&mut findings, policy, evidence, &mut tiers, &mut not_measured);
    unmeasured::coverage(evidence, &mut findings, &mut not_measured);

    let mut verdict = Verdict {
        schema: SCHEMA,
        decision: Decision::Stop,
        status: Status::Fail,
        risk_level: Severity::Critical,
        approval_required: true,
        summary: String::new(),
        violations: Vec::new(),
        notes: evidence
            .notes
            .iter()
            .map(|remark| Note::remark(remark))
            .chain(evidence.red_proofs.iter().map(red_proof::note))
            .collect(),
        not_measured,
        next_actions: Vec::new(),
        tests: ledger,
        tiers,
        receipt,
        shard: None,
    };
    amend(&mut verdict, policy, findings);
    verdict
}

/// Adds findings to a verdict, applies the policy's acceptances, and decides anew.
pub fn amend(verdict: &mut Verdict, policy: &Policy, findings: Vec<Finding>) {
    weigh(verdict, policy, findings);
    for violation in &mut verdict.violations {
        violation.accepted = policy.acceptance(violation.rule, &violation.id);
    }
    verdict.violations.sort_by_key(|v| (v.accepted.is_some(), Reverse(v.severity), v.rule));

    let worst = verdict.open_violations().map(|violation| violation.severity).max();
    (verdict.decision, verdict.risk_level, verdict.approval_required) = match worst {
        None => (Decision::Proceed, Severity::Low, false),
        Some(Severity::Low) => (Decision::Review, Severity::Medium, false),
        Some(Severity::Medium) => (Decision::Review, Severity::Medium, true),
        Some(severity) => (Decision::Stop, severity, true),
    };
    let mut steps = verdict.tiers.iter().flat_map(|tier| &tier.steps);
    let is_red = steps.any(|step| step.kind != StepKind::Lint && step.outcome != Outcome::Passed);
    verdict.status =
        if is_red || verdict.decision == Decision::Stop { Status::Fail } else { Status::Pass };
    verdict.summary = summary::summary(&verdict.violations, &verdict.tests, &verdict.tiers);
    verdict.next_actions = summary::next_actions(&verdict.violations);
}

impl Note {
    /// A note on how the check ran, under no rule.
    pub fn remark(message: &str) -> Self {
        let detail = Detail { message: message.to_owned(), ..Detail::default() };
        Self { id: digest(["remark", message])[..8].to_owned(), rule: None, detail }
    }
}

fn weigh(verdict: &mut Verdict, policy: &Policy, findings: Vec<Finding>) {
    let (mut taken, mut latest) = (HashSet::new(), HashMap::new());
    for mut finding in findings {
        // Findings of equal content get ids of their own, so accepting one never accepts two.
        let id: &mut String = latest.entry(finding.id.clone()).or_insert(finding.id);
        while !taken.insert(id.clone()) {
            *id = digest([&*id])[..8].to_owned();
        }
        finding.id = id.clone();
        let ruling = policy.rule_on(&finding);
        let Finding { id, rule, tier, message, location, evidence, reproduce, log, breach, .. } =
            finding;
        let detail = Detail { tier, message, location, evidence, reproduce, log, breach };
        match ruling {
            Ruling::Ignore => {}
            Ruling::Note => verdict.notes.push(Note { id, rule: Some(rule), detail }),
            Ruling::Violation(severity) => {
                verdict.violations.push(Violation { id, rule, severity, detail, accepted: None });
            }
        }
    }
}

fn tree_changed(rewritten: &[String]) -> Option<Finding> {
    let first = rewritten.first()?;
    let verb = if rewritten.len() == 1 { "was" } else { "were" };
    let message = format!("{} {verb} rewritten while the checks ran", some_files(rewritten));
    let paths = rewritten.join("\n");
    let finding = Finding::new(Rule::TreeChanged, &[&paths], message);
    Some(finding.at(crate::Location::new(first, None)).showing(excerpt(&paths, 50)))
}

fn tier_result(tier: &TierEvidence) -> TierResult {
    let steps = tier.steps.iter().map(|evidence| StepResult {
        name: evidence.step.name.clone(),
        kind: evidence.step.kind,
        run: evidence.step.run.clone(),
        outcome: match outcome(evidence.step.kind, &evidence.run) {
            Outcome::Passed if step::no_test_ran(evidence).is_some() => Outcome::Error,
            outcome => outcome,
        },
        seconds: (evidence.run.seconds * 1000.0).round() / 1000.0,
        reused: false,
        log: evidence.run.log.clone(),
    });
    TierResult {
        name: tier.name.clone(),
        selected_because: tier.selected_because.clone(),
        metrics: figures::now(tier),
        deltas: Vec::new(),
        steps: steps.collect(),
    }
}
