//! Holds a claim against a verdict. What was not measured is never taken to be well.

use truegreen_core::{
    BaseSource, Decision, Outcome, Rule, Status, StepKind, StepResult, TestRef, Verdict, Violation,
    count,
};

use super::figures;
use super::question::Claim;
use crate::setup::Proposed;
use crate::{Error, Result};

/// How many findings or tests a sentence names.
const MOST_NAMED: usize = 3;

const BREAKAGE: [Rule; 5] = [
    Rule::BuildFailed,
    Rule::TestBroke,
    Rule::StepFailed,
    Rule::FailureHidden,
    Rule::BehaviourChanged,
];
const WORSE_FIGURES: [Rule; 6] = [
    Rule::TestCount,
    Rule::PassRate,
    Rule::Coverage,
    Rule::ArtifactSize,
    Rule::BuildTime,
    Rule::TestDuration,
];
const WEAKENING: [Rule; 6] = [
    Rule::FailureHidden,
    Rule::BehaviourChanged,
    Rule::CheckWeakened,
    Rule::TestAwareCode,
    Rule::PolicyChanged,
    Rule::SuppressionAdded,
];
/// With one of these, a green step shows little.
const DOUBTS: [Rule; 2] = [Rule::TreeChanged, Rule::TestAwareCode];

/// Whether a claim holds, if that is known, and a sentence that says so without the question.
pub(super) struct Fact(pub Option<bool>, pub String);

impl Fact {
    pub(super) fn is(holds: bool, why: impl Into<String>) -> Self {
        Self(Some(holds), why.into())
    }

    pub(super) fn unknown(why: impl Into<String>) -> Self {
        Self(None, why.into())
    }
}

/// `baseline` is called only for the one claim that a verdict cannot settle.
pub(super) fn weigh(
    claim: Claim,
    verdict: &Verdict,
    baseline: impl FnOnce() -> Result<Fact>,
) -> Result<Fact> {
    let ledger = &verdict.tests;
    Ok(match claim {
        Claim::Blocked => decision(verdict),
        Claim::Troubled => match decision(verdict) {
            Fact(Some(false), _) => failure(verdict, None, false),
            blocked => blocked,
        },
        Claim::Broke(kind) => failure(verdict, kind, true),
        Claim::Red(kind) => failure(verdict, kind, false),
        Claim::Regressed => found(verdict, &[&BREAKAGE[..], &WORSE_FIGURES].concat())
            .unwrap_or_else(|| match failure(verdict, None, true) {
                Fact(Some(false), why) => {
                    Fact::is(false, why + ", and no measured figure passed its limit")
                }
                other => other,
            }),
        Claim::Weakened => found(verdict, &WEAKENING)
            .unwrap_or_else(|| Fact::is(false, "no test, check or setting was found to be weaker")),
        Claim::Flaky => of_tests(verdict, &ledger.flaky, "failed and then passed"),
        Claim::TestsAdded => since_the_base(verdict, &ledger.added, "joined the suite"),
        Claim::TestsRemoved => since_the_base(verdict, &ledger.removed, "left the suite"),
        Claim::TestsSkipped if ledger.skipped > 0 => Fact::is(
            true,
            format!(
                "{} skipped, {} of them newly",
                count(ledger.skipped, "test"),
                ledger.newly_skipped.len()
            ),
        ),
        Claim::TestsSkipped => of_tests(verdict, &[], "was skipped"),
        Claim::Warnings => warnings(verdict),
        Claim::NeedsApproval => Fact::is(verdict.approval_required, decision(verdict).1),
        Claim::BaselineDue if verdict.status == Status::Fail => too_red_to_record(verdict),
        Claim::BaselineDue => baseline()?,
        Claim::Moved(figure, how) => figures::moved(verdict, figure, how),
    })
}

fn too_red_to_record(verdict: &Verdict) -> Fact {
    Fact::is(
        false,
        format!("a baseline records only a PASS, and this is a FAIL: {}", verdict.summary),
    )
}

/// Whether `baseline update` would go through, from what it would propose.
pub(super) fn of_proposal(proposed: Result<Proposed>) -> Result<Fact> {
    let update = match proposed {
        Ok(Proposed::Green(proposal)) => proposal.update,
        Ok(Proposed::Red(verdict)) => return Ok(too_red_to_record(&verdict)),
        Err(Error::Usage { message, hint }) => {
            return Ok(Fact::unknown(format!("{message}; {hint}")));
        }
        Err(error) => return Err(error),
    };
    Ok(match (listed(update.worse), listed(update.reasons)) {
        (Some(worse), _) => {
            Fact::is(false, format!("only a person may record a change for the worse: {worse}"))
        }
        (_, Some(reasons)) => Fact::is(true, format!("run `truegreen baseline update`: {reasons}")),
        _ => Fact::is(false, format!("no figure has crossed its limit since {}", update.id)),
    })
}

fn decision(verdict: &Verdict) -> Fact {
    let advice = match verdict.decision {
        Decision::Proceed if verdict.receipt.partial => {
            return Fact::unknown("the check was partial, and does not stand for a whole one");
        }
        Decision::Proceed => "go ahead",
        Decision::Review if verdict.approval_required => "a person has to look first",
        Decision::Review => "look at it first, though it needs no approval",
        Decision::Stop => "stop and fix it first",
    };
    Fact::is(verdict.decision != Decision::Proceed, format!("{advice}; {}", verdict.summary))
}

pub(super) fn open<'a>(verdict: &'a Verdict, rules: &[Rule]) -> Vec<&'a Violation> {
    verdict.open_violations().filter(|own| rules.contains(&own.rule)).collect()
}

fn found(verdict: &Verdict, rules: &[Rule]) -> Option<Fact> {
    told(&open(verdict, rules)).map(|why| Fact::is(true, why))
}

pub(super) fn told(violations: &[&Violation]) -> Option<String> {
    listed(violations.iter().map(|violation| violation.detail.message.clone()).collect())
}

pub(super) fn listed(mut items: Vec<String>) -> Option<String> {
    let rest = items.split_off(items.len().min(MOST_NAMED)).len();
    items.extend((rest > 0).then(|| format!("and {rest} more")));
    (!items.is_empty()).then(|| items.join("; "))
}

/// The steps of a kind, with their tiers. A test command that gives no report is a `check` step.
fn steps(verdict: &Verdict, kind: Option<StepKind>) -> Vec<(&str, &StepResult)> {
    let all =
        verdict.tiers.iter().flat_map(|tier| tier.steps.iter().map(|step| (&*tier.name, step)));
    let fits = |step: &StepResult| match (kind, step.kind) {
        (Some(StepKind::Test), StepKind::Check) => step.name.contains("test"),
        _ => kind.is_none_or(|kind| kind == step.kind),
    };
    all.filter(|(_, step)| fits(step)).collect()
}

fn failure(verdict: &Verdict, kind: Option<StepKind>, only_new: bool) -> Fact {
    let steps = steps(verdict, kind);
    let mut breaks = open(verdict, &BREAKAGE);
    breaks.retain(|violation| match (kind, violation.rule) {
        (None, _) => true,
        (_, Rule::StepFailed) => steps.iter().any(|(tier, step)| {
            violation.detail.tier.as_deref() == Some(tier)
                && violation.detail.message.starts_with(&format!("step {} ", step.name))
        }),
        (Some(kind), Rule::BuildFailed) => kind == StepKind::Build,
        (Some(kind), Rule::BehaviourChanged) => kind == StepKind::Test && only_new,
        (Some(kind), _) => kind == StepKind::Test,
    });
    // Old lint findings are only notes, unless lint is what was asked about.
    let is_red = |step: &StepResult| {
        step.outcome == Outcome::Failed && (step.kind != StepKind::Lint || kind.is_some())
    };
    let red = steps.iter().filter(|(_, step)| is_red(step));
    let red =
        listed(red.map(|(tier, step)| format!("step {} of {tier} fails", step.name)).collect());
    let subject = match kind {
        None => "the checks",
        Some(StepKind::Build) => "the build",
        Some(StepKind::Lint) => "the linters",
        Some(_) => "the tests",
    };
    match (told(&breaks), red, gap(verdict, kind)) {
        (Some(why), ..) => Fact::is(true, why),
        (_, Some(red), _) if !only_new => Fact::is(true, red),
        (.., Some(gap)) => Fact::unknown(gap),
        (_, Some(red), _) => {
            Fact::is(false, format!("the change broke nothing in {subject}, though {red}"))
        }
        _ if kind.is_some_and(|kind| kind != StepKind::Test) => {
            Fact::is(false, format!("{subject} passed"))
        }
        _ if verdict.tests.total == 0 => {
            Fact::is(false, format!("{subject} passed, with no per-test results"))
        }
        _ => Fact::is(
            false,
            format!(
                "{} passed, and nothing in {subject} broke",
                count(verdict.tests.passed, "test")
            ),
        ),
    }
}

/// Why the steps of a kind, or all of them, do not show that all is well.
fn gap(verdict: &Verdict, kind: Option<StepKind>) -> Option<String> {
    let steps = steps(verdict, kind);
    let unfinished =
        steps.iter().filter(|(_, step)| !matches!(step.outcome, Outcome::Passed | Outcome::Failed));
    let unfinished = unfinished.map(|(tier, step)| {
        format!("step {} of {tier} gave no result ({})", step.name, step.outcome)
    });
    let has_run = match kind {
        Some(StepKind::Build | StepKind::Lint) => !steps.is_empty(),
        _ => {
            verdict.tests.passed + verdict.tests.failed > 0
                || steps.iter().any(|(_, step)| step.kind == StepKind::Check)
        }
    };
    let lacking = open(verdict, &[Rule::NoEvidence]);
    told(&lacking)
        .filter(|_| kind.is_none())
        .or_else(|| listed(unfinished.collect()))
        .or_else(|| told(&open(verdict, &DOUBTS)))
        .or_else(|| {
            (!has_run)
                .then(|| format!("no {} step gave any result", kind.unwrap_or(StepKind::Test)))
        })
}

fn of_tests(verdict: &Verdict, tests: &[TestRef], did: &str) -> Fact {
    let names = listed(tests.iter().map(|test| test.id.clone()).collect());
    match (names, gap(verdict, Some(StepKind::Test))) {
        (Some(names), _) => {
            Fact::is(true, format!("{} {did}: {names}", count(tests.len(), "test")))
        }
        (_, Some(gap)) => Fact::unknown(gap),
        _ if verdict.tests.total == 0 => Fact::unknown("there are no per-test results"),
        _ => Fact::is(false, format!("in this run, no test {did}")),
    }
}

/// The same, for a list that is whole only if the base's tests are known.
fn since_the_base(verdict: &Verdict, tests: &[TestRef], did: &str) -> Fact {
    let uncompared = verdict.not_measured.iter().find(|gap| gap.what.ends_with("at the base"));
    match (of_tests(verdict, tests, did), uncompared) {
        (Fact(Some(false), _), Some(gap)) => {
            Fact::unknown(format!("{} is not known: {}", gap.what, gap.why))
        }
        (Fact(Some(false), _), _) if verdict.receipt.base.source == BaseSource::None => {
            Fact::unknown("there is no base to compare with")
        }
        (fact, _) => fact,
    }
}

fn warnings(verdict: &Verdict) -> Fact {
    let counted = verdict.tiers.iter().filter_map(|tier| tier.metrics.lint_warnings.as_ref());
    match counted.flat_map(|by_check| by_check.values()).sum::<u64>() {
        0 => failure(verdict, Some(StepKind::Lint), false),
        total => Fact::is(
            true,
            format!("the linters and the build report {}", count(total as usize, "warning")),
        ),
    }
}
