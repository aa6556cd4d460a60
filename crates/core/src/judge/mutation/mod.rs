//! Whether the tests notice bugs in the changed lines.

use crate::dossier::TriedMutant;
use crate::mutation::{Bug, Counts, Loss, Mutant, MutantStatus, TierTrial};
use crate::{
    Breach, Evidence, Finding, Metric, NotMeasured, Policy, Rule, TierResult, Weight, count,
    excerpt,
};

const MOST_EVIDENCE_LINES: usize = 120;

/// Comes last, so that it can attach its proof to the `findings` of other rules.
pub(super) fn add_to(
    findings: &mut Vec<Finding>,
    policy: &Policy,
    evidence: &Evidence,
    tiers: &mut [TierResult],
    not_measured: &mut Vec<NotMeasured>,
) {
    // A broken build or run is why nothing could be tried, and is told once.
    let is_stopped = findings.iter().any(|it| it.rule.is_fixed() && it.weight == Weight::Full);
    for tier in Mutants::of_each_tier(evidence) {
        let floor = policy.limits.on(Metric::MutationScore, tier.names).floor;
        let counts = tier.counts();
        if let Some(result) = tiers.iter_mut().find(|result| result.name == tier.name) {
            result.metrics.mutation_score = counts.score();
        }
        findings.extend(tier.missed(floor));
        let left_out = tier.left_out();
        let lacks_a_score = left_out.as_ref().filter(|_| counts.score().is_none());
        if floor.is_some() && !is_stopped {
            findings.extend(tier.gaps.iter().chain(lacks_a_score).map(|gap| tier.unmet(gap)));
        }
        not_measured.extend(tier.gaps.iter().cloned().chain(left_out));
    }
    not_measured.extend(evidence.trial.unmeasured.iter().cloned());
    prove(findings, &evidence.trial.losses, evidence.trial.is_thorough);
}

/// Every mutant that a tier's score is made of.
pub(super) fn tried(evidence: &Evidence) -> Vec<TriedMutant> {
    let each = Mutants::of_each_tier(evidence).into_iter().flat_map(|tier| {
        let own = tier.own.iter().map(|bug| (&bug.mutant, Some(bug.after.clone())));
        own.chain(tier.reported.into_iter().map(|mutant| (mutant, None)))
    });
    each.map(|(mutant, after)| TriedMutant { mutant: mutant.clone(), after }).collect()
}

/// The mutants of one tier's changed lines, whoever made them.
struct Mutants<'a> {
    name: &'a str,
    names: &'a [String],
    own: &'a [Bug],
    gaps: &'a [NotMeasured],
    reported: Vec<&'a Mutant>,
}

impl<'a> Mutants<'a> {
    fn of_each_tier(evidence: &'a Evidence) -> Vec<Self> {
        let of_trial = |trial: &'a TierTrial| Self {
            name: &trial.name,
            names: &trial.names,
            own: &trial.mutants,
            gaps: &trial.gaps,
            reported: Vec::new(),
        };
        let mut all: Vec<Self> = evidence.trial.tiers.iter().map(of_trial).collect();
        let is_on_a_changed_line = |mutant: &&Mutant| {
            let lines = evidence.audit.changed_lines.get(&mutant.location.path);
            lines.zip(mutant.location.line).is_some_and(|(lines, line)| lines.contains(&line))
        };
        for tier in &evidence.tiers {
            let reported = tier.steps.iter().flat_map(|step| &step.run.report.mutants);
            let reported = reported.filter(is_on_a_changed_line).collect();
            match all.iter_mut().find(|known| known.name == tier.name) {
                Some(known) => known.reported = reported,
                None => {
                    let (name, names) = (&tier.name, &tier.names);
                    all.push(Self { name, names, own: &[], gaps: &[], reported });
                }
            }
        }
        all
    }

    fn all(&self) -> impl Iterator<Item = &Mutant> {
        self.own.iter().map(|bug| &bug.mutant).chain(self.reported.iter().copied())
    }

    fn counts(&self) -> Counts {
        self.all().map(|mutant| mutant.status).collect()
    }

    fn missed(&self, floor: Option<f64>) -> Option<Finding> {
        let own = self.own.iter().filter(|bug| bug.mutant.status.is_missed());
        let reported = self.reported.iter().filter(|mutant| mutant.status.is_missed());
        let first = self.all().find(|mutant| mutant.status.is_missed())?;
        let shown = own.clone().map(Bug::diff);
        let shown =
            shown.chain(reported.clone().map(|it| format!("{} {}", it.location, it.mutator)));
        let mut content: Vec<String> = own
            .map(|bug| [&*bug.mutant.location.path, &bug.before, &bug.after].join("\n"))
            .chain(reported.map(|mutant| format!("{}\n{}", mutant.location.path, mutant.mutator)))
            .collect();
        content.sort_unstable();

        let counts = self.counts();
        let tried = count(counts.caught + counts.missed(), "bug");
        let mut message =
            format!("the tests miss {} of {tried} put into the changed lines", counts.missed());
        if counts.not_covered > 0 {
            message += &format!(", {} of them where no test runs", counts.not_covered);
        }
        let under = counts.score().zip(floor).filter(|(score, floor)| score < floor);
        if let Some((score, floor)) = under {
            let show = |percent| Metric::MutationScore.unit().show(percent);
            message += &format!("; the score of {} is under {}", show(score), show(floor));
        }
        let content: Vec<&str> = content.iter().map(String::as_str).collect();
        let finding = Finding::new(Rule::MutationScore, &content, message)
            .at(first.location.clone())
            .of_tier(self.name)
            .showing(excerpt(&shown.collect::<Vec<_>>().join("\n"), MOST_EVIDENCE_LINES));
        Some(match under {
            Some((score, floor)) => {
                finding.breaching(Breach::of_level(Metric::MutationScore, score, None, floor))
            }
            None => finding.weighing(Weight::Note),
        })
    }

    fn left_out(&self) -> Option<NotMeasured> {
        const MOST_PLACES: usize = 5;
        let pending = self.all().filter(|mutant| mutant.status == MutantStatus::Pending);
        let mut places: Vec<String> = pending.map(|mutant| mutant.location.to_string()).collect();
        let number = places.len();
        places.dedup();
        let more = if places.len() > MOST_PLACES { ", …" } else { "" };
        places.truncate(MOST_PLACES);
        (number > 0).then(|| {
            NotMeasured::new(
                format!("{number} of {}", count(self.all().count(), "mutant")),
                format!("the budget ran out before those at {}{more}", places.join(", ")),
            )
        })
    }

    fn unmet(&self, gap: &NotMeasured) -> Finding {
        let message = format!(
            "the protocol sets a mutation score, which is not known for {}: {}",
            gap.what, gap.why
        );
        Finding::new(Rule::NoEvidence, &["mutation", self.name, &gap.what], message)
            .of_tier(self.name)
    }
}

/// Gives each loss to the finding about its test, or else to one about that test's file.
fn prove(findings: &mut Vec<Finding>, losses: &[Loss], is_thorough: bool) {
    for loss in losses {
        let path = |place: &Option<crate::Location>| place.as_ref().map(|it| it.path.clone());
        let fits: [&dyn Fn(&Finding) -> bool; 3] = [
            &|finding| loss.cause.as_ref() == Some(&finding.id),
            &|finding| finding.message.split(' ').any(|word| word == loss.test),
            &|finding| loss.place.is_some() && path(&finding.location) == path(&loss.place),
        ];
        let known = fits.iter().find_map(|fits| {
            findings.iter().position(|it| it.rule == Rule::CheckWeakened && fits(it))
        });
        let finding = match known {
            Some(index) => &mut findings[index],
            None => {
                findings.push(of_loss(loss, is_thorough));
                findings.last_mut().expect("one was just added")
            }
        };
        if is_thorough {
            finding.weight = Weight::Full;
        }
        // The proof comes first, as only the head of the evidence is shown unasked.
        let proof =
            format!("{} caught this bug, and no test does now: {}", loss.test, loss.bug.diff());
        let parts = [Some(excerpt(&proof, 3)), finding.evidence.take()];
        finding.evidence = Some(parts.into_iter().flatten().collect::<Vec<_>>().join("\n"));
    }
}

/// Names no mutant in its id, as a budget decides which one is found.
fn of_loss(loss: &Loss, is_thorough: bool) -> Finding {
    let file = &loss.bug.mutant.location.path;
    let message = format!("the tests no longer catch a bug in {file} that {} caught", loss.test);
    Finding::new(Rule::CheckWeakened, &["lost protection", &loss.test, file], message)
        .at(loss.place.clone())
        .of_tier(&loss.tier)
        .weighing(if is_thorough { Weight::Full } else { Weight::Note })
}

#[cfg(test)]
mod tests;
