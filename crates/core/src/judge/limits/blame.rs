//! Whether it is the change that took a figure past its limit.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::TierView;
use crate::facts::Fate;
use crate::judge::origin::fates;
use crate::{Bounds, Delta, Evidence, Figures, Metric, Standing, StepEvidence, Tally};

/// The figure without those of its moves that make nothing worse.
pub(super) fn own_figure(
    view: &TierView<'_>,
    evidence: &Evidence,
    metric: Metric,
    current: f64,
) -> f64 {
    let Some(at_base) = view.base.get(metric) else { return current };
    let has_no_more = |of: fn(&Figures) -> Option<u64>| {
        of(&view.now).zip(of(&view.base)).is_some_and(|(now, before)| now <= before)
    };
    fn missed(tally: Option<Tally>) -> Option<u64> {
        tally.map(|tally| tally.total - tally.covered)
    }
    // A rate also falls when tested code or passing tests go, with nothing new to miss or fail.
    let is_harmless = match metric {
        Metric::TestCount => {
            let kept: usize = view.tier.steps.iter().map(|step| merged(step, evidence)).sum();
            return current.max(at_base.min(current + kept as f64));
        }
        Metric::PassRate => has_no_more(|figures| figures.tests_failed),
        Metric::Coverage => has_no_more(|figures| missed(figures.lines)),
        Metric::BranchCoverage => has_no_more(|figures| missed(figures.branches)),
        _ => false,
    };
    if is_harmless { current.max(at_base) } else { current }
}

/// The base's tests that are no longer listed, and whose checks live on in others.
fn merged(step: &StepEvidence, evidence: &Evidence) -> usize {
    let listed: HashSet<&str> = step.run.report.tests.iter().map(|test| &*test.id).collect();
    let at_base = step.base.tests().iter();
    let gone = at_base.filter(|test| test.is_case() && !listed.contains(step.id_now(test)));
    let fates = LazyCell::new(|| fates(&evidence.audit.code.tests));
    gone.filter_map(|test| fates.best(test))
        .filter(|test| matches!(test.fate, Fate::Kept | Fate::CallsChanged))
        .count()
}

/// An artifact that shrinks may have lost something, so for it both directions count.
pub(super) fn for_move(delta: &Delta, bounds: Bounds, at_base: Option<f64>, own: f64) -> bool {
    let metric = delta.metric;
    let is_exceeded_by =
        |figure| Delta::new(metric, bounds, delta.reference, figure).standing == Standing::Exceeded;
    if !(delta.is_worse || metric == Metric::ArtifactSize) || !is_exceeded_by(own) {
        return false;
    }
    let Some(at_base) = at_base else { return true };
    let is_up = delta.current > delta.reference;
    if own == at_base || (own > at_base) != is_up {
        return false;
    }
    let has_drifted = is_exceeded_by(at_base) && (at_base > delta.reference) == is_up;
    !has_drifted || !Delta::new(metric, bounds, at_base, own).is_slight(bounds)
}

pub(super) fn for_level(metric: Metric, limit: f64, at_base: Option<f64>, own: f64) -> bool {
    let is_worse_than = |other: f64| Delta::new(metric, Bounds::default(), other, own).is_worse;
    is_worse_than(limit) && at_base.is_none_or(is_worse_than)
}
