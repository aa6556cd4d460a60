//! Tries mutants of the changed lines in a scratch tree.
//!
//! `sources` picks the mutants. For each test step, a `rig` wires them all into the tree, the
//! `control` runs the tests with none on and learns which reach each, `triage` settles those that
//! need no run, and the `hunt` switches on the rest in turn, through `runs`. A `sitting` is all of that for one
//! tier, and `protection` compares two sittings.

mod control;
mod forks;
mod hunt;
mod protection;
mod resident;
mod rig;
mod runs;
mod sitting;
mod sources;
mod triage;

use std::time::Duration;

use truegreen_core::mutation::{TierTrial, Trial};
use truegreen_core::{Evidence, Metric, Profile};

use self::sitting::Sitting;
use super::Lab;
use super::tree::Tree;
use crate::plan::Tier;
use crate::survey::Side;
use crate::{Result, TreeRole};

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);
/// Keeps a deadline within what a clock can hold.
const LONGEST_BUDGET: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Comes after every step, its base and its replay have run.
pub(super) fn add_to(lab: &Lab<'_>, evidence: &mut Evidence) -> Result<()> {
    if lab.options.profile > Profile::Fast {
        evidence.trial = lab.try_mutants(evidence, lab.options.profile >= Profile::Full)?;
    }
    Ok(())
}

impl Lab<'_> {
    /// Unless it `is_thorough`, this tries only what a floor or a finding calls for.
    pub(crate) fn try_mutants(&self, evidence: &Evidence, is_thorough: bool) -> Result<Trial> {
        let has_floor = |tier: &Tier| {
            self.plan
                .policy
                .limits
                .on(Metric::MutationScore, &self.plan.names_of(tier))
                .floor
                .is_some()
        };
        let wanted = self.plan.tiers.iter().filter(|tier| is_thorough || has_floor(tier));
        let wanted = wanted.filter(|tier| self.leads(tier));
        let changed: Vec<_> =
            wanted.map(|tier| (tier, sources::changed(self, tier, evidence))).collect();
        let mut waiting = changed.iter().filter(|(_, (sources, _))| !sources.is_empty()).count();
        let (mut budget, mut tree) = (self.budget(), None);
        let mut tiers = Vec::new();
        for (tier, (sources, mut gaps)) in changed {
            let mut trial = TierTrial {
                name: tier.name.clone(),
                names: self.plan.names_of(tier),
                ..TierTrial::default()
            };
            if !sources.is_empty() {
                let tree = match &tree {
                    Some(tree) => tree,
                    None => tree.insert(self.mutant_tree(&self.survey.subject)?),
                };
                let sitting = Sitting::new(tree, tier, evidence, budget / waiting as u32);
                let held = sitting.hold(&sources)?;
                budget = budget.saturating_sub(Duration::from_secs_f64(held.effort.mutant_seconds));
                waiting -= 1;
                gaps.extend(held.gaps);
                trial.mutants = held.ends.into_iter().map(|(bug, _)| bug).collect();
                trial.effort = held.effort;
            }
            tiers.push(TierTrial { gaps, ..trial });
        }
        drop(tree);
        let losses = protection::losses(self, evidence, is_thorough)?;
        let unmutated = is_thorough.then(|| sources::in_other_languages(self, evidence)).flatten();
        Ok(Trial {
            tiers,
            losses: losses.found,
            is_thorough,
            unmeasured: unmutated.into_iter().chain(losses.gaps).collect(),
        })
    }

    fn budget(&self) -> Duration {
        let set = self.plan.config.mutation_budget_seconds.map(Duration::from_secs);
        self.options.mutation.budget.or(set).unwrap_or(DEFAULT_BUDGET).min(LONGEST_BUDGET)
    }

    fn mutant_tree(&self, side: &Side<'_>) -> Result<Tree<'_>> {
        Tree::scratch(self, TreeRole::Mutant, &side.snapshot, self.survey.head.as_deref())
    }
}
