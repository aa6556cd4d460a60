//! What running a proposal showed: that its tests hold, break nothing, and close some of the gap.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use truegreen_core::mutation::MutantStatus;
use truegreen_core::{Outcome, Rule, Severity, Verdict, Violation};
use truegreen_engine::study::{Lines, Study, Tried};
use truegreen_system::Difference;

use super::audit::text;
use super::gap::Gap;
use super::merges::{bare_lines, matches};
use super::refusal::{Reason, Refusal};

pub(super) const RUNS: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Proof {
    /// Each passed [`RUNS`] times running.
    pub tests: Vec<String>,
    pub commands: Vec<Ran>,
    pub passed: usize,
    pub still_failing: usize,
    pub skipped: usize,
    /// These two number their lines as the proposal does.
    pub newly_run: BTreeMap<String, BTreeSet<u32>>,
    pub newly_killed: Vec<Tried>,
    /// The indices of the gaps in which they lie.
    pub narrowed: Vec<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Ran {
    pub tier: String,
    pub command: String,
    pub outcome: Outcome,
}

/// The gaps as a proposal numbers their lines. An inline test may push some down.
pub(super) fn follow(gaps: &[Gap], changes: &[Difference]) -> Vec<Gap> {
    let mut gaps = gaps.to_vec();
    for gap in &mut gaps {
        let Some(change) = changes.iter().find(|change| change.path == gap.path) else { continue };
        let places = matches(&bare_lines(&text(&change.before)), &bare_lines(&text(&change.after)));
        let now = |line: u32| places.get(&(line as usize - 1)).map_or(line, |at| *at as u32 + 1);
        gap.unrun_lines = gap.unrun_lines.iter().map(|line| now(*line)).collect();
        gap.missed_mutants.iter_mut().for_each(|mutant| mutant.line = now(mutant.line));
    }
    gaps
}

pub(super) fn lines_of(gaps: &[Gap]) -> Lines {
    let mut lines = BTreeMap::<String, BTreeSet<u32>>::new();
    gaps.iter().for_each(|gap| lines.entry(gap.path.clone()).or_default().extend(gap.lines()));
    lines.into_iter().map(|(path, lines)| (path, Vec::from_iter(lines))).collect()
}

impl Proof {
    /// `study` is of the proposal, on the lines of `gaps`.
    pub(super) fn of(study: &Study, gaps: &[Gap]) -> Result<Self, Vec<Refusal>> {
        let ledger = &study.verdict.tests;
        let narrows = |at: &usize| {
            let gap = &gaps[*at..=*at];
            !(newly_run(study, gap).is_empty() && newly_killed(study, gap).is_empty())
        };
        let proof = Self {
            narrowed: (0..gaps.len()).filter(narrows).collect(),
            tests: study.repeated.iter().map(|test| test.id.clone()).collect(),
            commands: commands(&study.verdict),
            passed: ledger.passed,
            still_failing: ledger.failed,
            skipped: ledger.skipped,
            newly_run: newly_run(study, gaps),
            newly_killed: newly_killed(study, gaps),
        };
        let mut refusals = unreliable(study);
        refusals
            .extend(study.verdict.violations.iter().filter_map(|it| breakage(it, &proof.tests)));
        if refusals.is_empty() && proof.narrowed.is_empty() {
            let message = "the tests run none of the unrun lines, and kill none of the mutants";
            refusals.push(Refusal::new(Reason::NoGain, message));
        }
        if refusals.is_empty() { Ok(proof) } else { Err(refusals) }
    }
}

fn commands(verdict: &Verdict) -> Vec<Ran> {
    let steps = verdict.tiers.iter().flat_map(|tier| tier.steps.iter().map(move |it| (tier, it)));
    let each = steps.map(|(tier, step)| Ran {
        tier: tier.name.clone(),
        command: step.run.clone(),
        outcome: step.outcome,
    });
    each.collect()
}

fn unreliable(study: &Study) -> Vec<Refusal> {
    let failed = study.repeated.iter().filter(|test| test.failure.is_some()).map(|test| {
        let message = format!("{} did not pass on run {} of {RUNS}", test.id, test.passes + 1);
        Refusal::new(Reason::Unreliable, message).showing(test.failure.as_deref())
    });
    let mut refusals: Vec<Refusal> = failed.collect();
    let fewest = study.repeated.iter().map(|test| test.passes).min();
    if refusals.is_empty() && fewest < Some(RUNS) {
        refusals.push(Refusal::new(Reason::Unreliable, "no test was seen to run"));
    }
    refusals
}

/// New tests move every figure, and old failures and flakes are not theirs.
fn breakage(violation: &Violation, own: &[String]) -> Option<Refusal> {
    let reason = match violation.rule {
        Rule::FailureHidden | Rule::BehaviourChanged | Rule::CheckWeakened => Reason::Weakened,
        _ if violation.detail.breach.is_some() || violation.severity == Severity::Low => {
            return None;
        }
        _ => Reason::Broke,
    };
    let detail = &violation.detail;
    let is_told = matches!(violation.rule, Rule::TestBroke | Rule::Flaky)
        && own.iter().any(|id| detail.message.starts_with(&format!("{id} ")));
    let refusal = Refusal::new(reason, &detail.message).showing(detail.evidence.as_deref());
    let path = detail.location.as_ref().map(|place| place.path.clone());
    Some(Refusal { path, ..refusal }).filter(|_| !is_told)
}

fn newly_run(study: &Study, gaps: &[Gap]) -> BTreeMap<String, BTreeSet<u32>> {
    let mut lines = BTreeMap::<String, BTreeSet<u32>>::new();
    for gap in gaps {
        let has_run =
            |line: &&u32| study.ran.get(&gap.path).and_then(|it| it.get(line)) == Some(&true);
        lines.entry(gap.path.clone()).or_default().extend(gap.unrun_lines.iter().filter(has_run));
    }
    lines.retain(|_, lines| !lines.is_empty());
    lines
}

/// A time-out is no kill here: a busy machine can cause one.
fn newly_killed(study: &Study, gaps: &[Gap]) -> Vec<Tried> {
    let was_missed = |now: &Tried| {
        let mut missed = gaps.iter().flat_map(|gap| &gap.missed_mutants);
        missed.any(|old| (&old.path, old.line, &old.after) == (&now.path, now.line, &now.after))
    };
    let killed = study.mutants.iter().filter(|mutant| mutant.status == MutantStatus::Killed);
    killed.filter(|mutant| was_missed(mutant)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use truegreen_core::mutation::MutantStatus::{Killed, Survived, TimedOut};
    use truegreen_engine::study::Repeated;
    use truegreen_system::{Content, Mode};

    use super::super::tests::{mutant, study};
    use super::*;

    fn gap() -> Gap {
        let (unrun_lines, missed_mutants) = ([2].into(), vec![mutant(3, Survived)]);
        Gap { path: "shop.py".to_owned(), unrun_lines, missed_mutants, ..Gap::default() }
    }

    fn judged(mut study: Study, passes: Option<usize>) -> Vec<Reason> {
        let failure = passes.filter(|passes| *passes < RUNS).map(|_| "boom".to_owned());
        study.repeated.extend(passes.map(|passes| Repeated {
            id: "t".to_owned(),
            passes,
            failure,
        }));
        Proof::of(&study, &[gap()]).err().into_iter().flatten().map(|it| it.reason).collect()
    }

    #[test]
    fn a_gain_is_a_line_that_did_not_run_or_a_kill_of_a_mutant_that_was_missed() {
        assert_eq!(judged(study(&[(2, true)], Vec::new()), Some(5)), []);
        assert_eq!(judged(study(&[], vec![mutant(3, Killed)]), Some(5)), []);
        let idle = study(&[(2, false), (3, true)], vec![mutant(3, TimedOut), mutant(4, Killed)]);
        assert_eq!(judged(idle, Some(5)), [Reason::NoGain]);
    }

    #[test]
    fn four_passes_or_no_run_prove_nothing() {
        for passes in [Some(4), None] {
            assert_eq!(judged(study(&[(2, true)], Vec::new()), passes), [Reason::Unreliable]);
        }
    }

    #[test]
    fn lines_move_with_an_inline_test_above_them() {
        let side = |text: &str| Some(Content { mode: Mode::File, bytes: text.into() });
        let (before, after) = (side("a\nb\nc\n"), side("a\nb\ntest\nc\n"));
        let change = Difference { path: "shop.py".to_owned(), before, after, is_ignored: false };
        assert_eq!(lines_of(&follow(&[gap()], &[change]))["shop.py"], [2, 4]);
    }
}
