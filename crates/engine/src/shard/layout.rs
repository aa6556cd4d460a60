//! Which shards run each step of the plan, and cutting the plan down to one of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use truegreen_core::{StepKind, count, digest};
use truegreen_toolchains::ToolStep;
use truegreen_toolchains::narrow::share::Share;

use super::Shard;
use super::deal::{Hand, deal};
use super::work::{Scales, Split, Work};
use crate::audit::Reading;
use crate::plan::{Plan, Tier};
use crate::survey::Survey;

/// Shards that agree on it have between them run every step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(super) tiers: Vec<TierLayout>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TierLayout {
    pub name: String,
    /// The shard that has a part in each of its steps.
    pub lead: usize,
    pub steps: Vec<StepLayout>,
}

/// It leaves out the command, which may hold a path of one machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StepLayout {
    pub name: String,
    runner: String,
    has_coverage: bool,
    pub is_configured: bool,
    /// The lead, and any others that have some of its tests.
    pub shards: BTreeSet<usize>,
    /// A digest of which shard has which.
    dealt: String,
}

/// The shard of each of a step's units.
type Owners = BTreeMap<String, usize>;

impl Layout {
    pub(super) fn lead_of(&self, tier: &str) -> Option<usize> {
        Some(self.tiers.iter().find(|own| own.name == tier)?.lead)
    }
}

/// Leaves `plan` with the steps of `shard`, and returns notes on them. Tiers that are left with
/// none stay in it, as they still decide which files are whose.
pub(crate) fn divide(
    plan: &mut Plan,
    survey: &Survey<'_>,
    reading: &Reading,
    shard: Shard,
) -> (Layout, Vec<String>) {
    let scales = Scales { survey, plan, reading };
    let work: Vec<Work> = plan.tiers.iter().map(|tier| scales.work(tier)).collect();
    let hands = deal(&Vec::from_iter(work.iter().map(Work::load)), shard.total);

    let (mut layout, mut notes) = (Layout { tiers: Vec::new() }, Vec::new());
    for ((tier, work), Hand { lead, steps }) in plan.tiers.iter_mut().zip(work).zip(hands) {
        let mut laid_out = TierLayout { name: tier.name.clone(), lead, steps: Vec::new() };
        for ((step, split), shards) in tier.steps.iter_mut().zip(work.steps).zip(steps) {
            let owners = split.as_ref().map(|split| owners(split, &shards)).unwrap_or_default();
            let placed = StepLayout::new(step, lead, &owners);
            let label = format!("step {} of tier {}", step.step.name, tier.name);
            match split {
                _ if !placed.shards.contains(&shard.index) => {}
                Ok(split) if placed.shards.len() > 1 => {
                    let share = placed.share(owners, lead, shard.index);
                    let own = share.units.values().filter(|is_own| **is_own).count();
                    let all = count(share.units.len(), split.now.noun());
                    notes.push(format!("{label} runs {own} of {all}"));
                    let old = plan.at_base.tiers.iter_mut().filter(|old| old.name == tier.name);
                    let mut old = old.flat_map(|old| &mut old.steps);
                    if let Some((then, old)) =
                        split.then.zip(old.find(|it| it.step.name == placed.name))
                    {
                        then.confine(old, &share);
                    }
                    split.now.confine(step, &share);
                }
                Err(why) if step.step.kind == StepKind::Test && step.missing.is_none() => {
                    notes.push(format!("{label} runs whole: {why}"));
                }
                _ => {}
            }
            laid_out.steps.push(placed);
        }
        layout.tiers.push(laid_out);
    }
    keep_own_steps(&mut plan.tiers, &layout, shard.index);
    if plan.tiers.iter().all(|tier| tier.steps.is_empty()) {
        notes.push("no step falls to this shard".to_owned());
    }
    (layout, notes)
}

fn owners(split: &Split, shards: &[usize]) -> Owners {
    let pieces = split.pieces.iter().zip(shards);
    pieces
        .flat_map(|(piece, &shard)| piece.units.iter().map(move |it| (it.clone(), shard)))
        .collect()
}

impl StepLayout {
    fn new(step: &ToolStep, lead: usize, owners: &Owners) -> Self {
        Self {
            name: step.step.name.clone(),
            runner: step.runner.name().to_owned(),
            has_coverage: step.collects_coverage(),
            is_configured: step.is_configured(),
            shards: owners.values().copied().chain([lead]).collect(),
            dealt: digest(owners.iter().map(|(unit, shard)| format!("{shard} {unit}"))),
        }
    }

    fn share(&self, owners: Owners, lead: usize, index: usize) -> Share {
        Share {
            units: owners.into_iter().map(|(unit, shard)| (unit, shard == index)).collect(),
            has_the_rest: lead == index,
            parts: self.shards.len(),
        }
    }
}

/// The steps that the shard has a part in, and the builds that those may need.
fn keep_own_steps(tiers: &mut [Tier], layout: &Layout, index: usize) {
    let last_own = |tier: &TierLayout| tier.steps.iter().rposition(|it| it.shards.contains(&index));
    let own = tiers.iter().zip(&layout.tiers).filter(|(_, laid_out)| last_own(laid_out).is_some());
    let needed: BTreeSet<String> =
        own.flat_map(|(tier, _)| tier.all_needs(tiers)).map(|need| need.name.clone()).collect();
    for (tier, laid_out) in tiers.iter_mut().zip(&layout.tiers).filter(|(_, it)| it.lead != index) {
        let (is_needed, last) = (needed.contains(&tier.name), last_own(laid_out));
        let mut places = laid_out.steps.iter().enumerate();
        tier.steps.retain(|step| {
            let (at, placed) = places.next().expect("each step was laid out");
            let is_build = step.blocks || step.leaves_output;
            placed.shards.contains(&index) || (is_build && (is_needed || Some(at) < last))
        });
        tier.artifacts = None;
    }
}
