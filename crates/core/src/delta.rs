//! How a tier's figures have moved against earlier ones, and where that stands with the limits.

use crate::{Baseline, Bound, Bounds, Breach, Delta, Figures, Limits, Metric, Standing, Unit};

/// The metrics of a whole tier, which a baseline records.
const RECORDED: [Metric; 7] = [
    Metric::TestCount,
    Metric::PassRate,
    Metric::Coverage,
    Metric::BranchCoverage,
    Metric::BuildTime,
    Metric::TestDuration,
    Metric::ArtifactSize,
];

/// One delta for each figure that both sides have. `names` are the tier's.
pub fn deltas(
    limits: &Limits,
    names: &[impl AsRef<str>],
    (against, reference): (&str, &Figures),
    now: &Figures,
) -> Vec<Delta> {
    let each = now.each().filter_map(|(metric, file, current)| {
        let reference = reference.of(metric, file)?;
        let delta = Delta::new(metric, limits.on(metric, names), reference, current);
        Some(Delta { file: file.map(str::to_owned), against: against.to_owned(), ..delta })
    });
    each.collect()
}

impl Baseline {
    /// The ways in which it asks less of a project than `before` did, each as a line for a person.
    /// Times are left out, as a slowdown is always measured against the base.
    pub fn losses_since(&self, before: &Self, limits: &Limits) -> Vec<String> {
        let mut losses = Vec::new();
        for (name, old) in &before.tiers {
            let Some(new) = self.tier(&[name]) else {
                losses.push(format!("{name} is no longer recorded"));
                continue;
            };
            for (metric, file, was) in
                old.each().filter(|(metric, ..)| metric.unit() != Unit::Seconds)
            {
                let bounds = limits.on_recorded(metric, name);
                let delta = new.of(metric, file).map(|now| Delta::new(metric, bounds, was, now));
                let subject = file.map_or(metric.label().to_lowercase(), str::to_owned);
                match delta.map(|delta| Delta { file: file.map(str::to_owned), ..delta }) {
                    None => losses.push(format!("{name}: {subject} is no longer recorded")),
                    Some(delta) if delta.is_worse && !delta.is_slight(bounds) => {
                        losses.push(format!("{name}: {}", delta.sentence()));
                    }
                    Some(_) => {}
                }
            }
        }
        losses
    }
}

impl Figures {
    /// Each figure that a baseline records, with the watched file that it is of, if any.
    pub(crate) fn each(&self) -> impl Iterator<Item = (Metric, Option<&str>, f64)> {
        let whole =
            RECORDED.into_iter().filter_map(|metric| Some((metric, None, self.get(metric)?)));
        let watched = self.artifacts.iter().flat_map(|built| &built.watched);
        whole
            .chain(watched.map(|file| (Metric::ArtifactSize, Some(&*file.name), file.bytes as f64)))
    }

    pub(crate) fn of(&self, metric: Metric, file: Option<&str>) -> Option<f64> {
        self.each().find(|own| (own.0, own.1) == (metric, file)).map(|own| own.2)
    }
}

impl Delta {
    /// What a delta is `against` where there is no baseline.
    pub const BASE: &str = "base";

    pub(crate) fn new(metric: Metric, bounds: Bounds, reference: f64, current: f64) -> Self {
        let difference = current - reference;
        let change = match metric.unit() {
            Unit::Percent => Some(difference),
            _ if difference == 0.0 => Some(0.0),
            _ => (reference != 0.0).then(|| 100.0 * difference / reference),
        };
        // Figures are recorded to two places, so a finer difference must not tip a limit.
        let change = change.map(|change| (change * 100.0).round() / 100.0 + 0.0);
        let bound = bounds.on_move(difference > 0.0);
        let standing = match (bound, change.map_or(f64::INFINITY, f64::abs)) {
            (Some(Bound::Change { percent, .. }), size) if size > percent => Standing::Exceeded,
            (Some(Bound::Change { percent, .. }), size) if size == percent && size > 0.0 => {
                Standing::AtLimit
            }
            _ => Standing::Within,
        };
        Self {
            metric,
            file: None,
            current,
            reference,
            unit: metric.unit(),
            against: String::new(),
            change,
            threshold: bound.map(|bound| bound.threshold(metric)),
            standing,
            is_worse: change != Some(0.0) && (difference < 0.0) == metric.more_is_better(),
        }
    }

    fn limit(&self, bounds: Bounds) -> f64 {
        if self.current > self.reference { bounds.rise } else { bounds.fall }.unwrap_or_default()
    }

    /// Whether it is within a fifth of its limit, as the moves of everyday work are.
    pub(crate) fn is_slight(&self, bounds: Bounds) -> bool {
        self.change.is_some_and(|change| change.abs() <= self.limit(bounds) / 5.0)
    }

    /// The unit of `change`.
    fn moves_in(&self) -> Unit {
        if self.unit == Unit::Percent { Unit::Points } else { Unit::Percent }
    }

    /// The move with its sign, such as `-6 points` or `+104%`.
    pub fn shown_change(&self) -> String {
        match self.change {
            Some(change) => self.moves_in().show_change(change),
            None => self.unit.show_change(self.current),
        }
    }

    /// Such as `coverage fell from 84% to 78% (-6 points)`.
    pub fn sentence(&self) -> String {
        let subject = self.file.clone().unwrap_or_else(|| self.metric.label().to_lowercase());
        let verb = match (self.current > self.reference, self.unit) {
            (true, Unit::Bytes) => "grew",
            (false, Unit::Bytes) => "shrank",
            (true, _) => "rose",
            (false, _) => "fell",
        };
        let (from, to) = (self.unit.show(self.reference), self.unit.show(self.current));
        format!("{subject} {verb} from {from} to {to} ({})", self.shown_change())
    }

    pub(crate) fn breach(&self, bounds: Bounds) -> Breach {
        Breach {
            metric: self.metric.rule().map_or("", crate::Rule::name).to_owned(),
            current: self.unit.show(self.current),
            baseline: self.unit.show(self.reference),
            delta: self.shown_change(),
            threshold: self.threshold.clone().unwrap_or_default(),
            value: self.change.unwrap_or(100.0),
            limit: self.limit(bounds),
            unit: self.moves_in(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branch_coverage_with_no_limit_may_slip_as_far_as_line_coverage() {
        let baseline = |branches| {
            let figures = Figures { branch_coverage: Some(branches), ..Figures::default() };
            Baseline { tiers: [("api".to_owned(), figures)].into(), ..Baseline::default() }
        };
        let losses = |now| baseline(now).losses_since(&baseline(90.0), &Limits::default());
        assert!(losses(89.0).is_empty());
        assert_eq!(losses(88.5), ["api: branch coverage fell from 90% to 88.5% (-1.5 points)"]);
    }
}
