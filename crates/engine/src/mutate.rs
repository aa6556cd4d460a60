//! `mutate`: bugs put into the changed lines, to see whether the tests notice.

use std::time::Duration;

use truegreen_core::mutation::{Counts, Effort, MutationVerdict};
use truegreen_core::{Evidence, NotMeasured, Profile, Rule, StaticEvidence, amend, count, judge};

use crate::audit::Reading;
use crate::check::receipt;
use crate::outset::Outset;
use crate::record::Run;
use crate::{CheckOptions, Engine, Progress, Result};

#[derive(Debug, Clone, Default)]
pub struct MutationOptions {
    /// In place of the config's.
    pub budget: Option<Duration>,
}

impl Engine {
    /// Runs nothing in the working tree, and leaves no receipt.
    pub fn mutate(
        &self,
        options: &CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<MutationVerdict> {
        let outset = self.set_out(options, progress)?;
        let Outset { survey, plan, .. } = &outset;
        let run = Run::start(self.project.store())?;
        let reading = Reading::of(survey, &plan.policy)?;
        let mut evidence = Evidence {
            change: survey.change.clone(),
            audit: reading.evidence.clone(),
            notes: survey.notes.clone(),
            ..Evidence::default()
        };
        evidence.trial = outset.lab(&reading, &run, progress).try_mutants(&evidence, true)?;
        if survey.before.is_none() {
            evidence
                .not_measured
                .push(NotMeasured::new("mutants", "there is no base to differ from"));
        }
        // Of all that reading showed, only weakened tests bear on what the tests catch.
        evidence.audit = StaticEvidence { code: evidence.audit.code, ..StaticEvidence::default() };
        let mut verdict = judge(&plan.policy, &evidence, receipt(survey, Profile::Fast, true));
        let bears =
            |rule| matches!(rule, Rule::MutationScore | Rule::CheckWeakened | Rule::NoEvidence);
        verdict.violations.retain(|violation| bears(violation.rule));
        verdict.notes.retain(|note| note.rule.is_none_or(bears));
        amend(&mut verdict, &plan.policy, Vec::new());

        let effort = evidence.trial.tiers.iter().fold(Effort::default(), |sum, it| sum + it.effort);
        let mutants: Vec<_> = evidence.trial.tiers.into_iter().flat_map(|it| it.mutants).collect();
        let counts: Counts = mutants.iter().map(|bug| bug.mutant.status).collect();
        match counts.caught + counts.missed() {
            0 if !verdict.violations.is_empty() => {}
            0 if mutants.is_empty() && verdict.not_measured.is_empty() => {
                verdict.summary = "the changed lines have nothing to mutate".to_owned();
            }
            0 => verdict.summary = "no mutant could be judged".to_owned(),
            tried => {
                verdict.summary =
                    format!("the tests caught {} of {}", counts.caught, count(tried, "mutant"));
            }
        }
        Ok(MutationVerdict { verdict, score: counts.score(), counts, mutants, effort })
    }
}
