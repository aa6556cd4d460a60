//! How each tier's figures have moved, over runs and over baselines.

use std::collections::BTreeSet;

use serde::Serialize;
use truegreen_core::dossier::{Dossier, Levels, PastRun};
use truegreen_core::setup::Entry;
use truegreen_core::{Decision, Metric, Verdict};

use super::chart::{Chart, Sample};
use super::moment;

const MOST_TIERS: usize = 12;
/// In the order in which they are shown.
const CHARTED: [Metric; 9] = [
    Metric::TestCount,
    Metric::PassRate,
    Metric::Coverage,
    Metric::BranchCoverage,
    Metric::ChangedCoverage,
    Metric::MutationScore,
    Metric::TestDuration,
    Metric::BuildTime,
    Metric::ArtifactSize,
];

#[derive(Serialize)]
pub(super) struct Trends<'a> {
    runs: &'a [PastRun],
    decisions: [(Decision, usize); 3],
    over_runs: Groups<'a>,
    over_baselines: Groups<'a>,
    changelog: &'a [Entry],
}

#[derive(Serialize)]
struct Groups<'a> {
    tiers: Vec<Group<'a>>,
    left_out: usize,
}

/// One tier's charts, and the same figures as a table.
#[derive(Serialize)]
struct Group<'a> {
    tier: &'a str,
    charts: Vec<Chart>,
    rows: Vec<(String, Vec<Option<String>>)>,
}

/// A run or a baseline.
struct Moment<'a> {
    label: String,
    decision: Option<Decision>,
    levels: &'a Levels,
}

impl<'a> Trends<'a> {
    pub(super) fn of(dossier: &'a Dossier) -> Self {
        let Dossier { verdict, runs, baselines, changelog, .. } = dossier;
        let of_runs = runs.iter().map(|run| Moment {
            label: moment(&run.finished_at),
            decision: Some(run.decision),
            levels: &run.levels,
        });
        let of_baselines = baselines.iter().map(|baseline| Moment {
            label: baseline.id.clone(),
            decision: None,
            levels: &baseline.levels,
        });
        let number = |decision| runs.iter().filter(|run| run.decision == decision).count();
        Self {
            runs,
            decisions: [Decision::Proceed, Decision::Review, Decision::Stop]
                .map(|it| (it, number(it))),
            over_runs: groups(&Vec::from_iter(of_runs), Some(verdict)),
            over_baselines: groups(&Vec::from_iter(of_baselines), None),
            changelog,
        }
    }
}

/// With a verdict, its tiers come first, and their charts show the baseline that it was held to.
fn groups<'a>(moments: &[Moment<'a>], verdict: Option<&Verdict>) -> Groups<'a> {
    let result = |name: &str| verdict?.tiers.iter().find(|tier| tier.name == name);
    let names = BTreeSet::from_iter(moments.iter().flat_map(|moment| moment.levels.keys()));
    let groups = names.into_iter().map(|tier| {
        let baseline = |metric| {
            let mut deltas = result(tier)?.deltas.iter().filter(|it| it.against != "base");
            let delta = deltas.find(|delta| delta.metric == metric && delta.file.is_none())?;
            Some((delta.against.as_str(), delta.reference))
        };
        group(tier, moments, baseline)
    });
    let mut tiers = Vec::from_iter(groups.filter(|group| !group.charts.is_empty()));
    tiers.sort_by_key(|group| result(group.tier).is_none());
    Groups { left_out: tiers.split_off(tiers.len().min(MOST_TIERS)).len(), tiers }
}

fn group<'a, 'b>(
    tier: &'a str,
    moments: &[Moment<'_>],
    baseline: impl Fn(Metric) -> Option<(&'b str, f64)>,
) -> Group<'a> {
    let moments = Vec::from_iter(moments.iter().filter(|it| it.levels.contains_key(tier)));
    let level = |moment: &Moment<'_>, metric| moment.levels[tier].get(&metric).copied();
    let charts = CHARTED.into_iter().filter_map(|metric| {
        let samples = moments.iter().filter_map(|moment| {
            let value = level(moment, metric)?;
            Some(Sample { label: &moment.label, decision: moment.decision, value })
        });
        Some((metric, Chart::new(metric, &Vec::from_iter(samples), baseline(metric))?))
    });
    let (metrics, charts): (Vec<Metric>, _) = charts.unzip();
    let rows = moments.iter().rev().map(|moment| {
        let shown = |metric: &Metric| Some(metric.unit().show(level(moment, *metric)?));
        (moment.label.clone(), metrics.iter().map(shown).collect())
    });
    Group { tier, charts, rows: rows.collect() }
}
