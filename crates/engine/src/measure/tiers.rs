//! Runs the plan's tiers, side by side where they can: on the tree under check, then on the base.

use std::path::Path;
use std::sync::OnceLock;

use truegreen_core::{Ending, StepRun, TierEvidence};

use super::base::BaseTree;
use super::guard::Guard;
use super::schedule::{self, Turn};
use super::tree::Tree;
use super::{Lab, flakes};
use crate::Result;
use crate::plan::{Plan, Tier};

/// The build that keeps a tier's later steps, and its dependants, from running.
#[derive(Clone, Copy)]
struct FailedBuild<'a> {
    tier: &'a str,
    step: &'a str,
}

/// The base comes second for all tiers at once, as it is given the ignored files that they write.
pub(super) fn run<'a>(
    lab: &'a Lab<'a>,
    subject: &Tree<'_>,
    base: &BaseTree<'a>,
    guard: &Guard<'_>,
) -> Result<Vec<TierEvidence>> {
    let (tiers, turns) = (&lab.plan.tiers, turns(lab.plan));
    let failed_builds = Vec::from_iter(tiers.iter().map(|_| OnceLock::new()));
    let runs = schedule::run(&turns, schedule::cores(), |at| {
        let all = tiers.iter().zip(&failed_builds);
        let mut needed = all.filter(|(need, _)| tiers[at].needs.contains(&need.name));
        let mut failed_build = needed.find_map(|(_, failed)| failed.get().copied());
        let runs = run_steps(&tiers[at], subject, base, guard, &mut failed_build)?;
        _ = failed_build.map(|failed| failed_builds[at].set(failed));
        Ok(runs)
    })?;
    let at_base =
        schedule::run(&turns, schedule::cores(), |at| base.results(&tiers[at], &runs[at]))?;

    let each = tiers.iter().zip(runs).zip(at_base).map(|((tier, runs), at_base)| {
        let steps = tier.steps.iter().zip(runs).zip(at_base);
        let steps = steps.map(|((step, run), base)| lab.step_evidence(tier, step, run, base));
        lab.tier_evidence(tier, steps.collect())
    });
    Ok(each.collect())
}

fn turns(plan: &Plan) -> Vec<Turn<'_>> {
    // Nobody has said that detected tiers in the same folders keep out of each other's way.
    let may_collide = |one: &Tier, other: &Tier| {
        let holds = |outer: &Tier, inner: &Tier| Path::new(&inner.root).starts_with(&outer.root);
        plan.config.tiers.is_empty() && (holds(one, other) || holds(other, one))
    };
    let turns = plan.tiers.iter().enumerate().map(|(at, tier)| {
        let waits_for =
            |earlier: &Tier| tier.needs.contains(&earlier.name) || may_collide(tier, earlier);
        let after = (0..at).filter(|&earlier| waits_for(&plan.tiers[earlier])).collect();
        Turn { after, resource: tier.resource.as_deref() }
    });
    turns.collect()
}

fn run_steps<'a>(
    tier: &'a Tier,
    subject: &Tree<'_>,
    base: &BaseTree<'a>,
    guard: &Guard<'_>,
    failed_build: &mut Option<FailedBuild<'a>>,
) -> Result<Vec<StepRun>> {
    let mut runs = Vec::new();
    for step in &tier.steps {
        if let Some(failed) = failed_build {
            let name = match failed.tier == tier.name {
                true => failed.step.to_owned(),
                false => format!("{} of tier {}", failed.step, failed.tier),
            };
            runs.push(StepRun::without_output(Ending::AfterFailedBuild(name)));
            continue;
        }
        let mut run = guard.watching(step.step.kind, || subject.run(tier, step))?;
        if run.report.failures().next().is_some() {
            let stored = base.stored(tier, step);
            let known = stored.iter().flat_map(|run| run.report.failures());
            flakes::rerun_failures(subject, tier, step, &mut run, known)?;
        }
        if step.blocks && !run.exited_cleanly() {
            *failed_build = Some(FailedBuild { tier: &tier.name, step: &step.step.name });
        }
        runs.push(run);
    }
    Ok(runs)
}
