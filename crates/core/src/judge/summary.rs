//! Puts a verdict into a line, and says what to do next.

use crate::{Ledger, Rule, Severity, TierResult, Violation, count};

/// Each rule that has open violations, worst first, with the violations.
fn by_rule(violations: &[Violation]) -> Vec<(Rule, Vec<&Violation>)> {
    let mut groups: Vec<(Rule, Vec<&Violation>)> = Vec::new();
    for violation in violations.iter().filter(|violation| violation.accepted.is_none()) {
        match groups.iter_mut().find(|(rule, _)| *rule == violation.rule) {
            Some((_, group)) => group.push(violation),
            None => groups.push((violation.rule, vec![violation])),
        }
    }
    groups
}

pub(super) fn summary(violations: &[Violation], ledger: &Ledger, tiers: &[TierResult]) -> String {
    let groups = by_rule(violations);
    if !groups.is_empty() {
        let phrases = groups.iter().map(|(rule, group)| phrase(*rule, group.len(), ledger));
        return phrases.collect::<Vec<_>>().join(", ");
    }
    let steps: usize = tiers.iter().map(|tier| tier.steps.len()).sum();
    let mut parts = vec![match ledger.total {
        0 if steps == 0 => "nothing found".to_owned(),
        0 => format!("{} ran, with no per-test results", count(steps, "step")),
        _ => format!("{} passed", count(ledger.passed, "test")),
    }];
    for (number, what) in
        [(ledger.failed, "failed"), (ledger.skipped, "skipped"), (ledger.fixed.len(), "fixed")]
    {
        if number > 0 {
            parts.push(format!("{number} {what}"));
        }
    }
    if !violations.is_empty() {
        parts.push(format!("{} accepted", count(violations.len(), "finding")));
    }
    parts.join(", ")
}

fn phrase(rule: Rule, number: usize, ledger: &Ledger) -> String {
    let counted = |noun: &str, rest: &str| format!("{}{rest}", count(number, noun));
    match rule {
        Rule::BuildFailed => "the build broke".to_owned(),
        Rule::NoEvidence => counted("step", " gave no evidence"),
        Rule::TestBroke => format!("{} broke", count(ledger.broke.len().max(number), "test")),
        Rule::StepFailed => counted("new error", ""),
        Rule::FailureHidden => counted("failure", " hidden"),
        Rule::BehaviourChanged => counted("behaviour", " changed"),
        Rule::CheckWeakened => counted("check", " weakened"),
        Rule::TestAwareCode => counted("place", " where the code is aware of its tests"),
        Rule::StubAdded => counted("stub", " added"),
        Rule::PolicyChanged => counted("setting", " loosened"),
        Rule::TreeChanged => "files changed during the run".to_owned(),
        Rule::Escalated => "the agent asked for a person".to_owned(),
        Rule::Flaky => counted("flaky test", ""),
        Rule::StillFailing => counted("failure", " from before the change"),
        Rule::SuppressionAdded => counted("suppression", " added"),
        Rule::TestCount => "the test count fell".to_owned(),
        Rule::PassRate => "the pass rate fell".to_owned(),
        Rule::Coverage => "coverage fell".to_owned(),
        Rule::ArtifactSize => counted("artifact", " changed size"),
        Rule::BuildTime => "the build got slower".to_owned(),
        Rule::TestDuration => "the tests got slower".to_owned(),
        Rule::ChangedCoverage => "changed lines are untested".to_owned(),
        Rule::Complexity => counted("function", " too complex"),
        Rule::FunctionLength => counted("function", " too long"),
        Rule::Crap => counted("function", " complex and untested"),
        Rule::MutationScore => "the tests miss injected bugs".to_owned(),
        Rule::Architecture => counted("forbidden import", ""),
    }
}

pub(super) fn next_actions(violations: &[Violation]) -> Vec<String> {
    let groups = by_rule(violations);
    let mut actions: Vec<String> =
        groups.iter().map(|(rule, _)| action(*rule).to_owned()).collect();
    let open = groups.iter().flat_map(|(_, group)| group);
    let worst = open.clone().find(|violation| violation.severity > Severity::Low);
    // An old failure is listed without its evidence.
    let old = || open.clone().find(|violation| violation.rule == Rule::StillFailing);
    if let Some(worst) = worst.or_else(old) {
        actions.push(format!("For the evidence and log, run: truegreen explain {}", worst.id));
    }
    let needing: Vec<&str> = open
        .filter(|v| v.severity > Severity::Low && !v.rule.is_fixed())
        .map(|v| v.id.as_str())
        .collect();
    if !needing.is_empty() {
        actions.push(format!(
            "If that is intended, ask a person to run: truegreen accept {}",
            needing.join(" ")
        ));
    }
    actions
}

fn action(rule: Rule) -> &'static str {
    match rule {
        Rule::BuildFailed => "Fix the build, then check again.",
        Rule::NoEvidence => "Get the step to run to its end and report, then check again.",
        Rule::TestBroke => "Fix the code so that the broken tests pass, then check again.",
        Rule::StepFailed => "Fix the new errors, then check again.",
        Rule::FailureHidden => "Restore the hidden tests, and fix the code so that they pass.",
        Rule::BehaviourChanged => "Confirm that the new behaviour is intended, or restore the old.",
        Rule::CheckWeakened => "Restore what the checks verified, or say why less is enough.",
        Rule::TestAwareCode => "Make the code behave the same whether or not it is under test.",
        Rule::StubAdded => "Finish the placeholder, or report the work as unfinished.",
        Rule::PolicyChanged => "Restore the settings, or say why they should be looser.",
        Rule::TreeChanged => "Look at the rewritten files, then check again on a quiet tree.",
        Rule::Escalated => "Read the agent's question, and decide how to go on.",
        Rule::Flaky => "Find out why the flaky tests fail at times.",
        Rule::StillFailing => "Mention the old failures, which the base has too.",
        Rule::SuppressionAdded => "Remove the suppression, or mention why it is needed.",
        Rule::TestCount => "Restore the tests, or say why fewer are enough.",
        Rule::PassRate => "Get the failing tests to pass.",
        Rule::Coverage => "Test the code that no test runs, or say why less is enough.",
        Rule::ArtifactSize => "Look at the files that changed size, and confirm that it is meant.",
        Rule::BuildTime => "Find out what slows the build, or mention it.",
        Rule::TestDuration => "Find out what slows the tests, or mention it.",
        Rule::ChangedCoverage => "Add tests that run the listed lines.",
        Rule::Complexity => "Split the function, or simplify its branches.",
        Rule::FunctionLength => "Split the function.",
        Rule::Crap => "Test the function's branches, or simplify it.",
        Rule::MutationScore => "Add assertions that fail on each surviving mutant.",
        Rule::Architecture => "Remove the import, or move the code to where it may be used.",
    }
}
