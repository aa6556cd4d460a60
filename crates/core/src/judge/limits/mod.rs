//! Holds each tier's figures against the protocol's limits.
//!
//! A limit that is crossed is a violation only if the change is to blame. One that was crossed
//! by earlier drift, or for the better, is a note.

mod artifacts;
mod blame;
#[cfg(test)]
mod tests;
mod timing;

use super::figures;
use crate::{
    Bounds, Breach, Delta, Evidence, Figures, Finding, Level, Metric, NotMeasured, Policy, Rule,
    Standing, StepKind, TierEvidence, TierResult, Weight, deltas,
};

pub use timing::seems_slower;

/// Also fills in the tier's deltas. `earlier` are the findings about its tests.
pub(super) fn findings(
    policy: &Policy,
    evidence: &Evidence,
    (tier, result): (&TierEvidence, &mut TierResult),
    earlier: &[Finding],
    not_measured: &mut Vec<NotMeasured>,
) -> Vec<Finding> {
    let view = TierView::new(policy, tier);
    let sides: Vec<_> = (0..policy.baselines.len().max(1)).map(|side| view.deltas(side)).collect();
    result.deltas = sides.last().cloned().unwrap_or_default();

    // Tests that fail, openly or not, run less. That is their doing, and is judged once they pass.
    let has_failures = earlier.iter().any(|finding| {
        matches!(finding.rule, Rule::TestBroke | Rule::FailureHidden)
            && finding.tier.as_ref() == Some(&tier.name)
            && policy.level(finding.rule) == Level::High
    });
    let mut findings = timing::confirmed(&view);
    let mut of_artifacts = Vec::new();
    for (metric, file, current) in view.now.each().filter(|(metric, ..)| view.can_judge(*metric)) {
        let Some(crossing) = view.crossing(evidence, &sides, metric, file, current) else {
            continue;
        };
        match metric {
            Metric::ArtifactSize => of_artifacts.push(crossing),
            Metric::BuildTime | Metric::TestDuration => {
                findings.extend(timing::note(&view, crossing));
            }
            // The tests that broke are findings already, so it is told only to those who ask.
            Metric::PassRate if policy.limits.rows().all(|row| row.metric != metric) => {}
            Metric::TestCount | Metric::Coverage | Metric::BranchCoverage if has_failures => {
                findings.push(crossing.finding(&tier.name).weighing(Weight::Note));
            }
            _ => findings.push(crossing.finding(&tier.name)),
        }
    }
    findings.extend(artifacts::findings(tier, of_artifacts, not_measured));
    findings.extend(view.unmeasured_floor());
    findings.into_iter().map(|finding| finding.of_tier(&tier.name)).collect()
}

struct TierView<'a> {
    policy: &'a Policy,
    tier: &'a TierEvidence,
    now: Figures,
    base: Figures,
}

/// A figure that is past a limit.
struct Crossing {
    metric: Metric,
    file: Option<String>,
    /// How far it moved, unless it is past a floor or ceiling alone.
    delta: Option<Delta>,
    breach: Breach,
    sentence: String,
    is_changes_doing: bool,
}

impl<'a> TierView<'a> {
    fn new(policy: &'a Policy, tier: &'a TierEvidence) -> Self {
        Self { policy, tier, now: figures::now(tier), base: figures::at_base(tier) }
    }

    fn bounds(&self, metric: Metric) -> Bounds {
        self.policy.limits.on(metric, &self.tier.names)
    }

    /// Figures of tests mean nothing where some were left out, or could not run.
    fn can_judge(&self, metric: Metric) -> bool {
        let mut steps = self.tier.steps.iter().filter(|step| step.step.kind == StepKind::Test);
        matches!(metric, Metric::BuildTime | Metric::ArtifactSize)
            || !self.tier.is_narrowed
                && self.now.pass_rate.is_some()
                && steps.all(|step| {
                    step.run.is_complete() && step.run.report.failures().all(|test| test.is_case())
                })
    }

    /// Against one side's baseline, and against the base for each figure which that lacks.
    fn deltas(&self, side: usize) -> Vec<Delta> {
        let (limits, names) = (&self.policy.limits, &self.tier.names);
        let baseline = self.policy.baselines.get(side).and_then(Option::as_ref);
        let recorded = baseline.filter(|_| !self.tier.lacks_steps).and_then(|baseline| {
            Some(deltas(limits, names, (&baseline.id, baseline.tier(names)?), &self.now))
        });
        let mut all = recorded.unwrap_or_default();
        for delta in deltas(limits, names, (Delta::BASE, &self.base), &self.now) {
            if all.iter().all(|known| (known.metric, &known.file) != (delta.metric, &delta.file)) {
                all.push(delta);
            }
        }
        all.retain(|delta| self.can_judge(delta.metric));
        all.sort_by_key(|delta| delta.metric);
        all
    }

    /// The limit that a figure is past, if any: first one for which the change is to blame.
    /// `sides` holds each side's deltas, the newest last.
    fn crossing(
        &self,
        evidence: &Evidence,
        sides: &[Vec<Delta>],
        metric: Metric,
        file: Option<&str>,
        current: f64,
    ) -> Option<Crossing> {
        let bounds = self.bounds(metric);
        let at_base = self.base.of(metric, file);
        let own = blame::own_figure(self, evidence, metric, current);

        let mut crossings = Vec::new();
        for (side, moves) in sides.iter().enumerate() {
            let Some(delta) = moves.iter().find(|delta| {
                (delta.metric, delta.file.as_deref(), delta.standing)
                    == (metric, file, Standing::Exceeded)
            }) else {
                continue;
            };
            let is_changes_doing = blame::for_move(delta, bounds, at_base, own);
            // A baseline that the change has replaced is not due any more.
            if is_changes_doing || side + 1 == sides.len() {
                crossings.push(Crossing::of_move(delta.clone(), bounds, is_changes_doing));
            }
        }
        // A step that was left out can only add tests and coverage.
        let floor = bounds.floor.filter(|floor| current < *floor && !self.tier.lacks_steps);
        let level = floor.or(bounds.ceiling.filter(|ceiling| current > *ceiling));
        if let Some(limit) = level.filter(|_| file.is_none()) {
            let is_changes_doing = blame::for_level(metric, limit, at_base, own);
            crossings.push(Crossing::of_level(metric, current, at_base, limit, is_changes_doing));
        }
        crossings.into_iter().min_by_key(|crossing| !crossing.is_changes_doing)
    }

    /// A floor is a limit that the project set, so it cannot pass for want of a figure.
    fn unmeasured_floor(&self) -> Option<Finding> {
        let has_run = self.can_judge(Metric::Coverage);
        let metric = [Metric::Coverage, Metric::BranchCoverage].into_iter().find(|metric| {
            let has_nothing_to_cover =
                *metric == Metric::BranchCoverage && self.now.lines.is_some();
            self.bounds(*metric).floor.is_some()
                && self.now.get(*metric).is_none()
                && !(has_nothing_to_cover && self.base.get(*metric).is_none())
        });
        let label = metric.filter(|_| has_run && !self.tier.lacks_steps)?.label().to_lowercase();
        let message = format!("the protocol sets a floor for {label}, and none was measured");
        let why = self.tier.coverage().map(|coverage| coverage.trouble.join("\n"));
        let remedy = "install the runner's coverage tool, or have a step write a coverage report";
        let finding = Finding::new(Rule::NoEvidence, &[&self.tier.name, &label], message);
        Some(finding.showing(why.filter(|why| !why.is_empty()).unwrap_or(remedy.to_owned())))
    }
}

impl Crossing {
    fn of_move(delta: Delta, bounds: Bounds, is_changes_doing: bool) -> Self {
        let breach = delta.breach(bounds);
        let ending = match (is_changes_doing, delta.against.as_str()) {
            (true, Delta::BASE) => format!("; the limit is {}", breach.threshold),
            (true, id) => format!(" since {id}; the limit is {}", breach.threshold),
            (false, Delta::BASE) => String::new(),
            (false, id) => format!(" since {id}, so the baseline is due for an update"),
        };
        let (metric, file, sentence) =
            (delta.metric, delta.file.clone(), delta.sentence() + &ending);
        Self { metric, file, delta: Some(delta), breach, sentence, is_changes_doing }
    }

    fn of_level(
        metric: Metric,
        current: f64,
        at_base: Option<f64>,
        limit: f64,
        is_changes_doing: bool,
    ) -> Self {
        let breach = Breach::of_level(metric, current, at_base, limit);
        let sentence = format!(
            "{} is {}, {} of {}{}",
            metric.label().to_lowercase(),
            breach.current,
            if current < limit { "under the floor" } else { "over the ceiling" },
            metric.unit().show(limit),
            match at_base {
                Some(_) if !is_changes_doing => ", through no fault of this change".to_owned(),
                Some(_) => format!("; it was {} at the base", breach.baseline),
                None => String::new(),
            }
        );
        Self { metric, file: None, delta: None, breach, sentence, is_changes_doing }
    }

    /// The id holds the figure only roughly, so that an acceptance outlives a small further edit.
    fn finding(self, tier: &str) -> Finding {
        let rule = self.metric.rule().expect("a tier's figures all have a rule");
        let (file, size) = (self.file.unwrap_or_default(), format!("{:.0}", self.breach.value));
        Finding::new(rule, &[tier, self.metric.label(), &file, &size], self.sentence)
            .breaching(self.breach)
            .weighing(if self.is_changes_doing { Weight::Full } else { Weight::Note })
    }
}
