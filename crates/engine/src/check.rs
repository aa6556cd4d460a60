//! `check`: survey, plan, measure, judge and record, under the working tree's lock.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use truegreen_core::dossier::Particulars;
use truegreen_core::{Evidence, Outcome, Profile, Receipt, SCHEMA, Verdict, judge};
use truegreen_system::{Lock, Owner, process};

use crate::audit::Reading;
use crate::machine::ThisMachine;
use crate::measure::{Measured, tools_stamp};
use crate::outset::Outset;
use crate::plan::Plan;
use crate::record::{self, Run};
use crate::shard::{self, Shard};
use crate::survey::{Against, Survey, is_ci};
use crate::task::Task;
use crate::{Engine, Error, Examined, Result};

#[derive(Debug, Clone, Default)]
pub struct CheckOptions {
    pub against: Against,
    pub profile: Profile,
    /// Empty leaves the choice to the profile.
    pub tiers: Vec<String>,
    /// Whether a recent verdict for identical inputs and tools may stand in for a run.
    pub reuse: bool,
    /// Whether to queue behind another run, instead of failing as busy.
    pub wait: bool,
    /// Ids, or `all`, that a maintainer has accepted. Only for CI, and such a run stores nothing.
    pub accept: Vec<String>,
    pub mutation: crate::mutate::MutationOptions,
    /// The one part of the check to run.
    pub shard: Option<Shard>,
    /// Shards' files to judge, in place of running anything.
    pub merge: Vec<PathBuf>,
    /// The narrowest profile that they may have. A merge takes its shards' profile.
    pub least_merged_profile: Option<Profile>,
}

/// The tree in which a step runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TreeRole {
    Working,
    Staged,
    Base,
    /// The new source under the base's tests.
    Replay,
    /// The change with bugs put into it.
    Mutant,
}

impl TreeRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Staged => "staged",
            Self::Base => "base",
            Self::Replay => "replay",
            Self::Mutant => "mutant",
        }
    }
}

pub enum Progress<'a> {
    /// Another run has the tree.
    Waiting(&'a Error),
    Started {
        tier: &'a str,
        step: &'a str,
        tree: TreeRole,
        is_rerun: bool,
    },
    /// Of the step that the tier started last. Tiers run side by side.
    Finished {
        tier: &'a str,
        outcome: Outcome,
        seconds: f64,
    },
}

impl Engine {
    /// What `check` would run.
    pub fn plan(&self, options: &CheckOptions) -> Result<truegreen_core::Plan> {
        let survey = Survey::take(&self.project, &options.against)?;
        let mut plan = Plan::make(&survey, options, &ThisMachine::new(self.project.root()))?;
        if let Some(shard) = options.shard {
            let reading = Reading::of(&survey, &plan.policy)?;
            let (_, notes) = shard::divide(&mut plan, &survey, &reading, shard);
            plan.notes.extend(notes);
            plan.tiers.retain(|tier| !tier.steps.is_empty());
        }
        let steps = plan.tiers.iter().flat_map(|tier| &tier.steps);
        let missing = BTreeSet::from_iter(steps.filter_map(|step| step.missing.clone()));
        Ok(truegreen_core::Plan {
            schema: SCHEMA,
            profile: plan.profile,
            changed_files: survey.change.files.iter().map(|file| file.path().to_owned()).collect(),
            tiers: plan.tiers.iter().map(|tier| tier.described()).collect(),
            notes: survey
                .notes
                .iter()
                .chain(&plan.notes)
                .chain(plan.findings.iter().map(|finding| &finding.message))
                .cloned()
                .chain(missing)
                .collect(),
            not_measured: plan.not_measured,
            base: survey.base,
        })
    }

    pub fn check(
        &mut self,
        options: &CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Verdict> {
        if !options.accept.is_empty() {
            if !is_ci() {
                return Err(Error::usage(
                    "--accept works only in CI",
                    "a person can run `truegreen accept ID` at a terminal",
                ));
            }
            self.project.store_nothing()?;
        }
        match options.shard {
            Some(shard) => self.check_shard(shard, options, progress),
            None if !options.merge.is_empty() => self.merge(options, progress),
            None => Ok(self.examine(options, progress)?.verdict),
        }
    }

    /// A check, with all that its steps reported. A verdict that is reused comes with none of that.
    pub fn examine(
        &self,
        options: &CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Examined> {
        let mut outset = self.set_out(options, progress)?;
        let Outset { survey, machine, plan, options, .. } = &outset;
        if options.reuse
            && let Ok(verdict) =
                record::reusable(survey, &plan.tiers, options.profile, machine, false)
        {
            return Ok(Examined::new(self.brought_up_to_date(verdict, &plan.policy)?, Vec::new()));
        }

        let run = Run::start(self.project.store())?;
        let reading = Reading::of(survey, &plan.policy)?;
        let diffs = crate::dossier::diffs(survey);
        let (measured, tools) = std::thread::scope(|scope| {
            // Asking tools for their versions takes a while, and no step waits for the answers.
            let tools = scope.spawn(|| tools_stamp(&plan.tiers, &survey.subject, machine));
            let lab = outset.lab(&reading, &run, progress);
            let measured = crate::meddling::rule_out(survey, || lab.measure());
            (measured, tools.join().expect("stamping does not panic"))
        });
        let Measured { mut evidence, is_valid } = measured?;
        let verdict = self.judge_measured(&mut outset, &reading, &mut evidence)?;
        run.keep(&Particulars::new(diffs, &evidence))?;
        self.record(&outset, run, &verdict, tools, is_valid)?;
        Ok(Examined::new(verdict, evidence.tiers))
    }

    /// Adds what the survey, the plan and the reading found to what was measured, and judges it all.
    pub(crate) fn judge_measured(
        &self,
        outset: &mut Outset<'_>,
        reading: &Reading,
        evidence: &mut Evidence,
    ) -> Result<Verdict> {
        let Outset { survey, plan, options, .. } = outset;
        crate::audit::complete_touched(survey, evidence);
        if let Some(mut task) = survey.task.take() {
            evidence.findings.extend(task.failures.review(survey, &reading.code, evidence));
            survey.task = Some(task);
        }
        evidence.findings.extend(
            plan.findings
                .iter()
                .chain(&reading.findings)
                .cloned()
                .chain(self.escalation_findings()?),
        );
        evidence
            .not_measured
            .extend(plan.not_measured.iter().chain(&reading.not_measured).cloned());
        evidence.notes.splice(..0, survey.notes.iter().chain(&plan.notes).cloned());
        if self.project.store().is_temporary() && options.accept.is_empty() {
            evidence.notes.push(
                "the state folder cannot be written, so no receipt was kept; set TRUEGREEN_HOME"
                    .to_owned(),
            );
        }
        let verdict = judge(&plan.policy, evidence, receipt(survey, options.profile, plan.partial));
        process::check_interrupt()?;
        Ok(verdict)
    }

    pub(crate) fn record(
        &self,
        Outset { survey, plan, options, started, .. }: &Outset<'_>,
        run: Run<'_>,
        verdict: &Verdict,
        tools: BTreeMap<String, String>,
        is_valid: bool,
    ) -> Result<()> {
        run.finish(survey, verdict, tools, is_valid, &options.against)?;
        let can_say = verdict.approval_required || (is_valid && !plan.partial);
        Task::record_verdict(survey, can_say.then_some(!verdict.approval_required))?;
        self.project.store().prune(started.elapsed());
        Ok(())
    }

    pub(crate) fn lock(&self, wait: bool, progress: &dyn Fn(Progress<'_>)) -> Result<Lock> {
        let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        let command =
            arguments.fold("truegreen".to_owned(), |command, word| format!("{command} {word}"));
        crate::gate::queue(wait, progress, || {
            let owner =
                Owner { pid: std::process::id(), command: command.clone(), since: crate::now() };
            Lock::try_take(&self.project, &owner)?.map_err(Error::Busy)
        })
    }
}

pub(crate) fn receipt(survey: &Survey<'_>, profile: Profile, partial: bool) -> Receipt {
    Receipt {
        tree: survey.subject.id.clone(),
        base: survey.base.clone(),
        profile,
        partial,
        finished_at: crate::now(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
    }
}
