//! Where a tier seems to have slowed, runs base and change back to back to see whether it has.

use truegreen_core::{Metric, Profile, StepKind, StepRun, TierEvidence, Timing, seems_slower};
use truegreen_toolchains::ToolStep;

use super::base::BaseTree;
use super::guard::Guard;
use super::tree::Tree;
use crate::Result;
use crate::plan::Tier;

/// Each side must show it this many times, in turns.
const ROUNDS: usize = 2;

pub(super) struct Stopwatch<'r, 'a> {
    pub subject: &'r Tree<'r>,
    pub guard: &'r Guard<'r>,
    pub base: &'r BaseTree<'a>,
}

impl<'a> Stopwatch<'_, 'a> {
    /// Nothing else may be running.
    pub(super) fn confirm(&self, tier: &'a Tier, measured: &TierEvidence) -> Result<Vec<Timing>> {
        let mut timings = Vec::new();
        if self.subject.lab.options.profile == Profile::Fast {
            return Ok(timings);
        }
        for (metric, kind) in
            [(Metric::BuildTime, StepKind::Build), (Metric::TestDuration, StepKind::Test)]
        {
            let of_kind = || measured.steps.iter().filter(|step| step.step.kind == kind);
            let now = of_kind().map(|step| seconds(&step.run)).sum();
            let before = of_kind().map(|step| seconds(step.base.run()?)).sum();
            // A share is timed if the whole would seem slower, were the other shares like it.
            let shares =
                tier.steps.iter().filter(|own| own.step.kind == kind).flat_map(|it| &it.share);
            let parts = shares.map(|share| share.parts).max().unwrap_or(1) as f64;
            let is_slower = |Timing { metric, base_seconds, seconds }| {
                let whole =
                    Timing { metric, base_seconds: base_seconds * parts, seconds: seconds * parts };
                seems_slower(&self.subject.lab.plan.policy, measured, whole)
            };
            if let (Some(seconds), Some(base_seconds)) = (now, before)
                && (kind == StepKind::Test || self.subject.lab.leads(tier))
                && is_slower(Timing { metric, base_seconds, seconds })
            {
                let steps = Vec::from_iter(tier.steps.iter().filter(|own| own.step.kind == kind));
                let first = Timing { metric, base_seconds, seconds };
                timings.extend(self.in_turns(tier, &steps, first, is_slower)?);
            }
        }
        Ok(timings)
    }

    /// Stops at the first run that fails to bear it out. Both sides are timed with warm caches.
    fn in_turns(
        &self,
        tier: &'a Tier,
        steps: &[&'a ToolStep],
        mut timing: Timing,
        is_slower: impl Fn(Timing) -> bool,
    ) -> Result<Option<Timing>> {
        for round in 0..ROUNDS {
            let Some(seconds) = self.time_change(tier, steps)? else { return Ok(None) };
            timing.seconds = timing.seconds.min(seconds);
            if !is_slower(timing) {
                break;
            }
            let Some(mut base_seconds) = self.time_base(tier, steps)? else { return Ok(None) };
            if round == 0 && !is_slower(Timing { base_seconds, ..timing }) {
                // That may have been the first run in the base's tree, with nothing cached.
                base_seconds = self.time_base(tier, steps)?.unwrap_or(base_seconds);
            }
            timing.base_seconds =
                if round == 0 { base_seconds } else { timing.base_seconds.max(base_seconds) };
            if !is_slower(timing) {
                break;
            }
        }
        Ok(Some(timing))
    }

    fn time_change(&self, tier: &Tier, steps: &[&ToolStep]) -> Result<Option<f64>> {
        let each = steps.iter().map(|step| {
            let run =
                self.guard.watching(step.step.kind, || self.subject.rerun(tier, step, &[]))?;
            Ok(seconds(&run))
        });
        each.sum()
    }

    fn time_base(&self, tier: &'a Tier, steps: &[&'a ToolStep]) -> Result<Option<f64>> {
        let each = steps.iter().map(|step| {
            let (tier, step) = self.base.definition(tier, step);
            match self.base.prepare(tier, step)? {
                Ok(tree) => Ok(seconds(&tree.rerun(tier, step, &[])?)),
                Err(_) => Ok(None),
            }
        });
        each.sum()
    }
}

/// A run that fails may have stopped early, or waited for something, so only a clean one is timed.
fn seconds(run: &StepRun) -> Option<f64> {
    (run.exited_cleanly() && run.is_complete() && run.seconds > 0.0).then_some(run.seconds)
}
