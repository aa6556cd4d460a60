//! Answers about measured figures.

use truegreen_core::{Delta, Metric, Rule, Standing, TierResult, Timing, Unit, Verdict};

use super::answer::{Fact, listed, open, told};
use super::question::{Figure, Move};

/// The growth, in percent, from which people say that something has doubled.
const DOUBLED: f64 = 80.0;

type Moved<'a> = (&'a TierResult, &'a Delta);

fn deltas(verdict: &Verdict) -> impl Iterator<Item = Moved<'_>> {
    verdict.tiers.iter().flat_map(|tier| tier.deltas.iter().map(move |delta| (tier, delta)))
}

pub(super) fn moved(verdict: &Verdict, figure: Figure, how: Move) -> Fact {
    let metrics = figure.metrics();
    let rules: Vec<Rule> = metrics.iter().filter_map(|metric| metric.rule()).collect();
    let mut all: Vec<Moved<'_>> =
        deltas(verdict).filter(|(_, own)| metrics.contains(&own.metric)).collect();
    all.sort_by_key(|(_, delta)| (!delta.is_worse, delta.change == Some(0.0)));

    // An artifact that shrinks is a finding too, and a time is worse only once that is confirmed.
    let mut violations = open(verdict, &rules);
    violations.retain(|own| {
        figure != Figure::Size || own.detail.breach.as_ref().is_none_or(|breach| breach.value > 0.0)
    });
    if let (Some(why), Move::AtAll | Move::Worse | Move::PastLimit) = (told(&violations), how) {
        return Fact::is(true, why);
    }
    let is_real = |delta: &Delta| match delta.unit {
        Unit::Seconds if delta.is_worse => !violations.is_empty(),
        Unit::Seconds => delta.reference - delta.current > Timing::LEAST_SLOWDOWN,
        _ => delta.change != Some(0.0),
    };
    let has_any_worse = all.iter().any(|(_, delta)| is_real(delta) && delta.is_worse);
    let fits = |delta: &Delta| match how {
        Move::AtAll => true,
        Move::Better => !delta.is_worse && !has_any_worse,
        Move::Worse => delta.is_worse,
        Move::PastLimit => delta.is_worse && delta.standing == Standing::Exceeded,
        Move::Doubled => delta.change.is_some_and(|change| change >= DOUBLED),
    };
    let fitting: Vec<Moved<'_>> =
        all.iter().copied().filter(|(_, own)| is_real(own) && fits(own)).collect();
    let said =
        |moves: &[Moved<'_>]| listed(moves.iter().map(|own| sentence(verdict, *own)).collect());
    match (said(&fitting), said(&all), gap(verdict, figure)) {
        (Some(why), ..) => Fact::is(true, why),
        (_, Some(known), Some(gap)) => Fact::unknown(format!("{gap}; {known}")),
        (_, Some(known), None) => Fact::is(false, known),
        (_, None, gap) => {
            Fact::unknown(gap.unwrap_or_else(|| {
                format!("{} was not measured", metrics[0].label().to_lowercase())
            }))
        }
    }
}

fn sentence(verdict: &Verdict, (tier, delta): Moved<'_>) -> String {
    let place = if verdict.tiers.len() > 1 { format!("in {}, ", tier.name) } else { String::new() };
    let since = if delta.against == Delta::BASE { "the base" } else { &delta.against };
    if delta.change == Some(0.0) {
        let subject = delta.file.clone().unwrap_or_else(|| delta.metric.label().to_lowercase());
        return format!(
            "{place}{subject} is {}, unchanged since {since}",
            delta.unit.show(delta.current)
        );
    }
    let limit = match (delta.standing, &delta.threshold) {
        _ if delta.unit == Unit::Seconds && delta.is_worse => {
            ", which single runs cannot tell from noise"
        }
        (Standing::Exceeded, _) => ", past the limit",
        (Standing::AtLimit, _) => ", at the limit",
        (Standing::Within, Some(_)) => ", within the limit",
        (Standing::Within, None) => "",
    };
    format!("{place}{} since {since}{limit}", delta.sentence())
}

/// The tiers that should have the figure, and cannot say how it moved.
fn gap(verdict: &Verdict, figure: Figure) -> Option<String> {
    let reason =
        |subject: &str| verdict.not_measured.iter().find(|gap| gap.what.ends_with(subject));
    let metric = figure.metrics()[0];
    let label = metric.label().to_lowercase();
    let each =
        verdict.tiers.iter().filter(|tier| tier.deltas.iter().all(|own| own.metric != metric));
    let gaps = each.filter_map(|tier| match tier.metrics.get(metric) {
        Some(now) => Some(format!(
            "{label} of {} is {}, with no earlier figure to compare",
            tier.name,
            metric.unit().show(now)
        )),
        None if metric == Metric::Coverage && tier.metrics.test_count.is_some() => {
            let why = reason("coverage").map(|gap| format!(" ({})", gap.why));
            Some(format!("coverage of {} was not measured{}", tier.name, why.unwrap_or_default()))
        }
        None => None,
    });
    let unbuilt = reason("artifacts").filter(|_| figure == Figure::Size);
    listed(
        gaps.chain(unbuilt.map(|gap| format!("{} were not measured ({})", gap.what, gap.why)))
            .collect(),
    )
}
