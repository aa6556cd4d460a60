//! `check --merge`: one verdict from the shards' evidence. It runs no step.

use std::collections::BTreeMap;

use truegreen_core::dossier::Particulars;
use truegreen_core::{BaseSource, Verdict, amend, count};

use super::join;
use super::part::Planned;
use super::roll::{Entry, Roll};
use crate::audit::Reading;
use crate::measure::tools_stamp;
use crate::outset::Outset;
use crate::record::Run;
use crate::{Against, CheckOptions, Engine, Error, Progress, Result};

const SHORTFALL: &str = "the shards do not add up to a whole check";
const REMEDY: &str =
    "Run every shard on the same commit with the same flags, and merge all of their files.";

impl Engine {
    pub(crate) fn merge(
        &self,
        options: &CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Verdict> {
        let mut roll = Roll::read(&options.merge);
        let mut outset = match self.set_out(&as_the_shards_had(options, &roll.entries), progress) {
            // Another project's shards may name a commit or a tier that this one lacks.
            Err(Error::Base { .. } | Error::Usage { .. }) => self.set_out(options, progress),
            outset => outset,
        }?;
        roll.call(&outset.survey, options);
        let Roll { entries, objections } = roll;
        let is_complete = objections.is_empty();
        let tools = match is_complete {
            true => tools_stamp(&outset.plan.tiers, &outset.survey.subject, &outset.machine),
            false => BTreeMap::new(),
        };
        take_plan(&mut outset, &entries);
        outset.plan.partial |= !is_complete;

        let run = Run::start(self.project.store())?;
        let reading = Reading::of(&outset.survey, &outset.plan.policy)?;
        let parts = Vec::from_iter(entries.iter().map(|entry| (entry.shard.index, &entry.part)));
        let mut evidence = join::evidence(&outset.survey, &reading, &parts);
        evidence.notes.push(format!("merged from {}", count(parts.len(), "shard")));
        let mut verdict = self.judge_measured(&mut outset, &reading, &mut evidence)?;
        if is_complete {
            // The hour for which a verdict may be reused starts with its oldest results.
            let times = entries.iter().map(|entry| entry.receipt.finished_at.clone());
            verdict.receipt.finished_at = times.fold(verdict.receipt.finished_at, String::min);
        } else {
            let so_far = (!entries.is_empty()).then(|| format!("; so far, {}", verdict.summary));
            let actions = std::mem::take(&mut verdict.next_actions);
            amend(&mut verdict, &outset.plan.policy, objections);
            // The usual words for missing evidence speak of a step.
            verdict.summary = SHORTFALL.to_owned() + &so_far.unwrap_or_default();
            verdict.next_actions = [vec![REMEDY.to_owned()], actions].concat();
        }

        run.keep(&Particulars::new(crate::dossier::diffs(&outset.survey), &evidence))?;
        self.record(&outset, run, &verdict, tools, parts.iter().all(|(_, part)| part.is_valid))?;
        Ok(verdict)
    }
}

/// The shards' flags need not be repeated. A base that they chose by themselves is chosen anew.
fn as_the_shards_had(options: &CheckOptions, entries: &[Entry]) -> CheckOptions {
    let mut options = options.clone();
    let Some(Entry { receipt, part, .. }) = entries.first() else { return options };
    if let (Against::Usual, BaseSource::Explicit, Some(rev)) =
        (&options.against, receipt.base.source, &receipt.base.rev)
    {
        options.against = Against::Revision(rev.clone());
    }
    CheckOptions { profile: receipt.profile, tiers: part.named_tiers.clone(), ..options }
}

/// What the shards' plans said stands, as it is their tools that ran.
fn take_plan(outset: &mut Outset<'_>, entries: &[Entry]) {
    let Some(first) = entries.first() else { return };
    let Planned { findings, notes, not_measured, partial } = first.part.planned.clone();
    let plan = &mut outset.plan;
    (plan.findings, plan.notes, plan.not_measured) = (findings, notes, not_measured);
    plan.partial = partial;
    outset.options.profile = first.receipt.profile;
}
