//! Puts shards' evidence together, as one machine would have gathered it.

mod runs;

use std::collections::BTreeSet;

use truegreen_core::mutation::Trial;
use truegreen_core::{
    Evidence, Metric, RedProof, Replayed, StepEvidence, StepKind, TierEvidence, Timing,
};

use super::layout::{StepLayout, TierLayout};
use super::part::Part;
use crate::audit::Reading;
use crate::measure::{complete, new_tests, renamed};
use crate::survey::Survey;

/// From some of the shards or all, each with its index. They must agree on their layout.
pub(super) fn evidence(
    survey: &Survey<'_>,
    reading: &Reading,
    parts: &[(usize, &Part)],
) -> Evidence {
    let layout = parts.first().map_or(&[][..], |(_, part)| &part.layout.tiers);
    let mut owed = layout.iter().flat_map(|tier| &tier.steps).flat_map(|step| &step.shards);
    let is_whole = owed.all(|shard| parts.iter().any(|(index, _)| index == shard));
    let mut tiers = Vec::from_iter(layout.iter().filter_map(|it| tier(survey, it, parts)));
    if !is_whole {
        tiers.iter_mut().for_each(leave_figures_open);
        tiers.retain(|tier| !tier.steps.is_empty());
    }

    let all = || parts.iter().map(|(_, part)| *part);
    let place = |name: &String| layout.iter().position(|tier| tier.name == *name);
    let mut trial = Trial {
        tiers: all().flat_map(|part| part.trial.tiers.clone()).collect(),
        losses: all().flat_map(|part| part.trial.losses.clone()).collect(),
        is_thorough: all().any(|part| part.trial.is_thorough),
        unmeasured: distinct(all().flat_map(|part| &part.trial.unmeasured)),
    };
    trial.tiers.sort_by_key(|tier| place(&tier.name));
    trial.losses.sort_by_key(|loss| place(&loss.tier));
    let proofs = Vec::from_iter(all().flat_map(|part| &part.red_proofs));
    let mut evidence = Evidence {
        change: survey.change.clone(),
        audit: reading.evidence.clone(),
        red_proofs: tiers.iter().filter_map(|tier| red_proof(tier, &proofs)).collect(),
        tiers,
        trial,
        findings: distinct(all().flat_map(|part| &part.findings)),
        rewritten: Vec::from_iter(BTreeSet::from_iter(all().flat_map(|it| it.rewritten.clone()))),
        notes: distinct(all().flat_map(|part| &part.notes)),
        not_measured: distinct(all().flat_map(|part| &part.not_measured)),
        ..Evidence::default()
    };
    complete(survey, &mut evidence);
    evidence
}

fn distinct<'a, T: PartialEq + Clone + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(item) {
            kept.push(item.clone());
        }
    }
    kept
}

/// Another shard may run the tests, and cover the lines, that seem to be lacking here.
fn leave_figures_open(tier: &mut TierEvidence) {
    (tier.is_narrowed, tier.lacks_steps) = (true, true);
    tier.steps.retain(|it| {
        let has_none =
            it.run.exited_cleanly() && it.run.is_complete() && it.run.report.executed() == 0;
        !(it.step.kind == StepKind::Test && has_none && !it.owes_tests)
    });
}

fn tier(
    survey: &Survey<'_>,
    layout: &TierLayout,
    parts: &[(usize, &Part)],
) -> Option<TierEvidence> {
    let held = parts.iter().filter_map(|(index, part)| {
        Some((*index, part.tiers.iter().find(|tier| tier.name == layout.name)?))
    });
    let mut held: Vec<(usize, &TierEvidence)> = held.collect();
    held.sort_by_key(|(index, _)| *index != layout.lead);
    let held: Vec<&TierEvidence> = held.into_iter().map(|(_, tier)| tier).collect();
    let first = *held.first()?;

    let steps = layout.steps.iter().filter_map(|laid_out| {
        let own =
            held.iter().flat_map(|tier| &tier.steps).filter(|it| it.step.name == laid_out.name);
        Some((laid_out, step(survey, &first.root, laid_out, &Vec::from_iter(own))?))
    });
    let mut steps: Vec<(&StepLayout, StepEvidence)> = steps.collect();
    // A step may be empty while another, or another share of it, runs the tier's tests.
    let has_all =
        |it: &StepLayout| it.shards.iter().all(|shard| parts.iter().any(|(at, _)| at == shard));
    let has_run_none = layout.steps.iter().all(has_all)
        && steps.iter().all(|(_, step)| step.run.report.executed() == 0);
    for (laid_out, step) in &mut steps {
        step.owes_tests &= laid_out.is_configured || has_run_none;
    }
    let builds = first.timings.iter().filter(|timing| timing.metric != Metric::TestDuration);
    Some(TierEvidence {
        name: first.name.clone(),
        names: first.names.clone(),
        root: first.root.clone(),
        selected_because: first.selected_because.clone(),
        is_narrowed: first.is_narrowed,
        lacks_steps: first.lacks_steps,
        steps: steps.into_iter().map(|(_, step)| step).collect(),
        timings: builds.copied().chain(test_timing(&held)).collect(),
    })
}

/// The lead's comes first among the `shares`.
fn step(
    survey: &Survey<'_>,
    root: &str,
    layout: &StepLayout,
    shares: &[&StepEvidence],
) -> Option<StepEvidence> {
    let first = *shares.first()?;
    if layout.shards.len() == 1 {
        // A build that several shards needed has to have worked in each.
        let failed = shares.iter().find(|own| !own.run.exited_cleanly());
        let mut step = StepEvidence::clone(failed.unwrap_or(&first));
        runs::forget_absent_log(&mut step.run);
        return Some(step);
    }
    let run = runs::joined(shares.iter().map(|share| &share.run));
    let base = runs::joined_base(&Vec::from_iter(shares.iter().map(|share| &share.base)));
    Some(StepEvidence {
        step: first.step.clone(),
        reproduce: first.reproduce.clone(),
        owes_tests: shares.iter().any(|share| share.owes_tests),
        replay: replay(shares),
        renamed: renamed(survey, root, &base, &run),
        run,
        base,
    })
}

/// A shard whose tests could not differ made no replay, and its suites count as not run.
fn replay(shares: &[&StepEvidence]) -> Option<Replayed> {
    let made = || shares.iter().filter_map(|share| Some((*share, share.replay.as_ref()?)));
    made().next()?;
    let is_of_all = made().filter(|(_, replay)| replay.suites.is_none()).count() == shares.len();
    let suites = made().flat_map(|(share, replay)| {
        let tests =
            share.base.run().into_iter().chain([&replay.run]).flat_map(|it| &it.report.tests);
        replay.suites.clone().unwrap_or_else(|| tests.map(|test| test.suite.clone()).collect())
    });
    Some(Replayed {
        run: runs::joined(made().map(|(_, replay)| &replay.run)),
        suites: (!is_of_all).then(|| suites.collect()),
        bad_calls: made().flat_map(|(_, replay)| replay.bad_calls.clone()).collect(),
        set_aside: distinct(made().flat_map(|(_, replay)| &replay.set_aside)),
    })
}

/// A shard that saw no cause to time its tests back to back counts as no slower.
fn test_timing(held: &[&TierEvidence]) -> Option<Timing> {
    let metric = Metric::TestDuration;
    let timed = |tier: &TierEvidence| tier.timings.iter().find(|it| it.metric == metric).copied();
    held.iter().find_map(|tier| timed(tier))?;
    let each = held.iter().map(|tier| {
        let tests = tier.steps.iter().filter(|step| step.step.kind == StepKind::Test);
        let seconds = tests.map(|step| step.run.seconds).sum();
        timed(tier).unwrap_or(Timing { metric, base_seconds: seconds, seconds })
    });
    each.reduce(|sum, more| Timing {
        metric,
        base_seconds: sum.base_seconds + more.base_seconds,
        seconds: sum.seconds + more.seconds,
    })
}

/// A test that one shard took for new may be one that another shard's base had.
fn red_proof(tier: &TierEvidence, proofs: &[&RedProof]) -> Option<RedProof> {
    let among = |ids: fn(&RedProof) -> &Vec<String>| -> Vec<String> {
        let own = proofs.iter().filter(|proof| proof.tier == tier.name);
        let tried: BTreeSet<&String> = own.flat_map(|proof| ids(proof)).collect();
        let new = tier.steps.iter().flat_map(new_tests);
        new.filter(|test| tried.contains(&test.id)).map(|test| test.id.clone()).collect()
    };
    let (red, green) = (among(|proof| &proof.red), among(|proof| &proof.green));
    (red.len() + green.len() > 0).then(|| RedProof { tier: tier.name.clone(), red, green })
}
