//! `baseline update`: a proposal from a fresh PASS of every tier, and then its writing.

use std::collections::BTreeSet;

use truegreen_core::setup::BaselineUpdate;
use truegreen_core::{
    Baseline, Figures, Outcome, Rule, SCHEMA, Status, StepKind, StepResult, TestRef, TierResult,
    Verdict, Violation,
};
use truegreen_policy::BASELINE_FILE;
use truegreen_policy::baseline::{self, Document, Measurement};
use truegreen_system::whole_file;

use super::reasons::Reasons;
use super::{Setting, recorded_name};
use crate::plan::Tier;
use crate::{Against, CheckOptions, Engine, Error, Progress, Result};

pub enum Proposed {
    /// The status is FAIL, so there is nothing to record.
    Red(Box<Verdict>),
    Green(Box<Proposal>),
}

pub struct Proposal {
    /// What the update would come to. It has no reasons if it would change nothing.
    pub update: BaselineUpdate,
    old_bytes: Vec<u8>,
    new: Document,
    summary: String,
    /// The check's findings on the very limits that the update moves past.
    findings: Vec<Violation>,
    /// Whether the baseline had been made worse already, in ways that the update does not list.
    was_edited: bool,
}

impl Engine {
    /// Measures every tier, or takes a fresh run that did. Writes nothing.
    pub fn propose_baseline(
        &mut self,
        wait: bool,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Proposed> {
        let options = {
            let setting = Setting::of(self)?;
            setting.require_baseline()?;
            setting.whole_check(wait)
        };
        let old_bytes = self.baseline_bytes()?;
        let earlier = self.fresh_pass(&options)?;
        let reused = earlier.is_some();
        let verdict = earlier.map_or_else(|| self.check(&options, progress), Ok)?;
        if verdict.status == Status::Fail {
            return Ok(Proposed::Red(verdict.into()));
        }
        let setting = Setting::of(self)?;
        let old = setting.require_baseline()?;
        let recorded = old.figures()?;
        refuse_if_incomplete(&setting, &recorded, &verdict)?;

        let mut new = old.clone();
        record_run(&mut new, &recorded, &setting, &verdict)?;
        let gone = recorded
            .tiers
            .keys()
            .filter(|name| setting.tier_recorded_as(&recorded, name).is_none());
        gone.for_each(|name| new.remove(name));
        let reasons = Reasons::of(&setting, old, &baseline::parse(&new.text())?, &verdict)?;

        let is_moved_past = |Violation { rule, detail, .. }: &&Violation| {
            let mut crossed = reasons.crossed.iter();
            detail.breach.is_some()
                && crossed.any(|it| (Some(&it.0), it.1) == (detail.tier.as_ref(), *rule))
        };
        Ok(Proposed::Green(Box::new(Proposal {
            old_bytes,
            new,
            summary: reasons.sentence(),
            findings: verdict.open_violations().filter(is_moved_past).cloned().collect(),
            was_edited: verdict.open_violations().any(is_about_the_baseline),
            update: BaselineUpdate {
                schema: SCHEMA,
                updated: false,
                id: recorded.id,
                reasons: reasons.all,
                worse: reasons.worse,
                accepted: Vec::new(),
                measured_at: verdict.receipt.finished_at.clone(),
                reused,
            },
        })))
    }

    /// `consent` says how a person agreed. A change for the worse is refused without it.
    pub fn update_baseline(
        &self,
        proposal: Proposal,
        consent: Option<&str>,
    ) -> Result<BaselineUpdate> {
        let Proposal { mut update, old_bytes, mut new, summary, mut findings, was_edited } =
            proposal;
        if update.reasons.is_empty() {
            return Ok(update);
        }
        let consent = consent.filter(|_| !update.worse.is_empty());
        match consent {
            Some(_) => self.require_lasting_store()?,
            None if update.worse.is_empty() => {}
            None => {
                return Err(Error::usage(
                    "a worse baseline needs a person",
                    "ask them to update it",
                ));
            }
        }
        {
            let _lock = self.lock(true, &|_| {})?;
            if self.baseline_bytes()? != old_bytes {
                let message = format!("{BASELINE_FILE} was edited meanwhile, and is left as it is");
                return Err(Error::usage(message, "run `truegreen baseline update` again"));
            }
            (update.id, update.updated) = (new.advance(&crate::now(), &summary).id, true);
            whole_file::replace(&self.project.root().join(BASELINE_FILE), new.text())?;
        }
        let Some(via) = consent else { return Ok(update) };
        for against in [Against::Usual, Against::Task].iter().filter(|_| !was_edited) {
            let raised = self.audit(against).map(|verdict| verdict.violations).unwrap_or_default();
            findings.extend(raised.into_iter().filter(is_about_the_baseline));
        }
        for finding in findings {
            if !update.accepted.contains(&finding.id) {
                self.accept(&finding, &format!("agreed to {}", update.id), via)?;
                update.accepted.push(finding.id);
            }
        }
        Ok(update)
    }

    /// Text in another encoding can be read for its figures, but not written back unharmed.
    fn baseline_bytes(&self) -> Result<Vec<u8>> {
        let bytes = fs_err::read(self.project.root().join(BASELINE_FILE))?;
        let is_garbled =
            truegreen_core::decode(&bytes).is_none_or(|text| text.contains('\u{fffd}'));
        match is_garbled && str::from_utf8(&bytes).is_err() {
            true => Err(Error::usage(
                format!(
                    "{BASELINE_FILE} is neither UTF-8 nor UTF-16, so an update would garble its text"
                ),
                "save it as UTF-8",
            )),
            false => Ok(bytes),
        }
    }

    /// The verdict for this very tree, if it is a PASS of all the steps that `options` ask for.
    fn fresh_pass(&self, options: &CheckOptions) -> Result<Option<Verdict>> {
        let Ok(verdict) = self.status(&options.against) else { return Ok(None) };
        let is_whole = self.plan(options)?.tiers.iter().all(|tier| {
            let result = verdict.tiers.iter().find(|result| result.name == tier.name);
            result.is_some_and(|result| result.steps.len() == tier.steps.len())
        });
        Ok((is_whole && verdict.status == Status::Pass).then_some(verdict))
    }
}

fn is_about_the_baseline(violation: &Violation) -> bool {
    let place = violation.detail.location.as_ref();
    violation.rule == Rule::PolicyChanged && place.is_some_and(|it| it.path == BASELINE_FILE)
}

fn refuse_if_incomplete(
    setting: &Setting<'_>,
    recorded: &Baseline,
    verdict: &Verdict,
) -> Result<()> {
    if let Some(edit) = verdict.open_violations().find(|it| it.rule == Rule::TreeChanged) {
        let message = format!("the baseline was not updated: {}", edit.detail.message);
        return Err(Error::usage(message, "run it again on a tree that stays as it is"));
    }
    let has_run = |tier: &Tier| verdict.tiers.iter().any(|result| result.name == tier.name);
    let mut tiers = setting.definition.tiers.iter();
    match tiers.find(|tier| recorded_name(recorded, tier).is_some() && !has_run(tier)) {
        Some(tier) => Err(Error::usage(
            format!("tier {} did not run, and an update needs a PASS of every tier", tier.name),
            "`truegreen check --profile full --dry-run` says why",
        )),
        None => Ok(()),
    }
}

/// Puts a run's figures into `document`, which had those of `recorded`.
pub(super) fn record_run(
    document: &mut Document,
    recorded: &Baseline,
    setting: &Setting<'_>,
    verdict: &Verdict,
) -> Result<()> {
    let (mut taken, unmeasured) = (BTreeSet::new(), Figures::default());
    for (tier, result) in setting.results(verdict) {
        let name = recorded_name(recorded, tier).unwrap_or(&tier.baseline_name);
        if !taken.insert(name.to_ascii_lowercase()) {
            let hint = format!("give tier {} a `baseline_name` of its own", tier.name);
            return Err(Error::usage(format!("two tiers would be recorded as {name}"), hint));
        }
        let runner =
            tier.steps.iter().find(|own| own.step.kind == StepKind::Test && !own.is_configured());
        document.record(&Measurement {
            name,
            framework: runner.map_or("", |own| own.runner.name()),
            figures: if is_sound(result) { &result.metrics } else { &unmeasured },
            has_passed: result.steps.iter().all(is_green),
        });
    }
    fn ids(tests: &[TestRef]) -> impl Iterator<Item = &str> {
        tests.iter().map(|test| test.id.as_str())
    }
    let failed = ids(&verdict.tests.broke).chain(ids(&verdict.tests.still_failing));
    document.list_tests(&failed.collect(), &ids(&verdict.tests.flaky).collect());
    Ok(())
}

/// As for a verdict's status, in which a linter's old findings do not count.
fn is_green(step: &StepResult) -> bool {
    step.kind == StepKind::Lint || step.outcome == Outcome::Passed
}

/// Figures mean something where tests failed, but not where a build did or a run broke off.
fn is_sound(result: &TierResult) -> bool {
    let has_run =
        |step: &StepResult| step.kind != StepKind::Build && step.outcome == Outcome::Failed;
    result.steps.iter().all(|step| is_green(step) || has_run(step))
}
