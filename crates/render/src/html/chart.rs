//! Lays out one figure's line. Places are in percent of the plot, so that it fits any width.

use serde::Serialize;
use truegreen_core::{Decision, Metric, Unit};

pub(super) struct Sample<'a> {
    pub label: &'a str,
    pub decision: Option<Decision>,
    pub value: f64,
}

#[derive(Serialize)]
pub(super) struct Chart {
    title: &'static str,
    /// The oldest first.
    points: Vec<Point>,
    /// The ends of the scale.
    levels: [Level; 2],
    baseline: Option<Level>,
}

#[derive(Serialize)]
struct Point {
    x: f64,
    y: f64,
    label: String,
    value: String,
    decision: Option<Decision>,
}

#[derive(Serialize)]
struct Level {
    y: f64,
    label: String,
}

impl Chart {
    /// `None` where there are too few samples for a line.
    pub(super) fn new(
        metric: Metric,
        samples: &[Sample<'_>],
        baseline: Option<(&str, f64)>,
    ) -> Option<Self> {
        let last = samples.len().checked_sub(1).filter(|last| *last > 0)?;
        let unit = metric.unit();
        let values = samples.iter().map(|it| it.value).chain(baseline.map(|it| it.1));
        let (least, most) = scale(unit, values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
        let y = |value: f64| percent(most - value, most - least);

        let points = samples.iter().enumerate().map(|(index, sample)| Point {
            x: percent(index as f64, last as f64),
            y: y(sample.value),
            label: sample.label.to_owned(),
            value: unit.show(sample.value),
            decision: sample.decision,
        });
        Some(Self {
            title: metric.label(),
            points: points.collect(),
            levels: [most, least].map(|value| Level { y: y(value), label: unit.show(value) }),
            baseline: baseline.map(|(id, value)| Level {
                y: y(value),
                label: format!("{id}: {}", unit.show(value)),
            }),
        })
    }
}

/// Never so narrow that noise would look like a trend.
fn scale(unit: Unit, least: f64, most: f64) -> (f64, f64) {
    const POINTS: f64 = 5.0;
    match unit {
        Unit::Seconds => (0.0, most.max(1.0)),
        Unit::Percent => {
            let top = (most / POINTS).ceil().max(1.0) * POINTS;
            (((least / POINTS).floor() * POINTS).min(top - POINTS), top)
        }
        _ => (least.min(most * 0.9).floor(), most.max(1.0)),
    }
}

fn percent(part: f64, whole: f64) -> f64 {
    (part / whole * 1000.0).round() / 10.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(metric: Metric, values: &[f64], baseline: Option<f64>) -> Option<Vec<(f64, f64)>> {
        let samples = values.iter().map(|&value| Sample { label: "", decision: None, value });
        let chart =
            Chart::new(metric, &Vec::from_iter(samples), baseline.map(|it| ("BL-001", it)))?;
        Some(chart.points.iter().map(|point| (point.x, point.y)).collect())
    }

    #[test]
    fn the_scale_holds_every_sample_and_the_baseline_with_more_above() {
        let drawn = places(Metric::Coverage, &[80.0, 70.0, 75.0], Some(90.0));
        assert_eq!(drawn.unwrap(), [(0.0, 50.0), (50.0, 100.0), (100.0, 75.0)]);
    }

    #[test]
    fn noise_is_not_drawn_as_a_trend() {
        let times = places(Metric::TestDuration, &[10.0, 9.9], None);
        assert_eq!(times.unwrap(), [(0.0, 0.0), (100.0, 1.0)]);
        let rates = places(Metric::Coverage, &[81.0, 81.1], None);
        assert_eq!(rates.unwrap(), [(0.0, 80.0), (100.0, 78.0)]);
        let counts = places(Metric::TestCount, &[999.0, 1000.0], None);
        assert_eq!(counts.unwrap(), [(0.0, 1.0), (100.0, 0.0)]);
    }

    #[test]
    fn a_figure_that_stays_at_zero_lies_on_the_floor() {
        for metric in [Metric::TestCount, Metric::Coverage, Metric::BuildTime] {
            assert_eq!(places(metric, &[0.0, 0.0], None).unwrap(), [(0.0, 100.0), (100.0, 100.0)]);
        }
    }

    #[test]
    fn one_sample_is_no_line() {
        assert_eq!(places(Metric::TestCount, &[3.0], Some(2.0)), None);
    }
}
