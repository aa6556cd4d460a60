//! When a past verdict may stand in for a run, as it does for `status` and `--reuse`.

use std::cmp::Ordering;

use jiff::{SignedDuration, Timestamp};
use truegreen_core::{Decision, Note, Policy, Profile, Receipt, Rule, Verdict, amend};
use truegreen_policy::{BASELINE_FILE, CONFIG_FILE, PROTOCOL_FILE};
use truegreen_system::Shelf;
use truegreen_toolchains::Machine;

use super::{reads, records};
use crate::machine::ThisMachine;
use crate::measure::tools_stamp;
use crate::memo::{Grounds, remembered};
use crate::plan::{Plan, Tier};
use crate::survey::{Against, Survey};
use crate::{CheckOptions, Engine, Error, Result};

/// How long a verdict may stand in for a run.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(1);

/// The latest verdict that can stand for a run of `tiers`, or why there is none.
/// With `any_stop`, a STOP also counts when it came from a narrower run, as a wider cannot do better.
pub(crate) fn reusable(
    survey: &Survey<'_>,
    tiers: &[Tier],
    profile: Profile,
    machine: &dyn Machine,
    any_stop: bool,
) -> Result<Verdict> {
    let mut objection = None;
    let tools = std::cell::LazyCell::new(|| tools_stamp(tiers, &survey.subject, machine));
    // Dropping a test that was seen to fail can restore a tree whose verdict knew nothing of it.
    let has_seen_failures = survey.task.as_ref().is_some_and(|task| !task.failures.is_empty());
    let reads = reads(survey.project.store()).map(|(_, read)| read);
    let reads = reads.filter(|read| !read.as_ref().is_ok_and(|record| record.is_interim));
    for read in reads.take(if has_seen_failures { 1 } else { usize::MAX }) {
        // It may have overturned an earlier verdict.
        let Ok(record) = read else {
            objection.get_or_insert("the record of the last check is damaged");
            break;
        };
        let receipt = &record.verdict.receipt;
        let is_wide = || -> Result<bool> {
            let has_tiers = tiers.iter().all(|tier| record.tools.contains_key(&tier.name));
            Ok(has_tiers
                && receipt.profile >= profile
                && survey.is_covered_by(
                    &receipt.base,
                    record.base_tree.as_deref(),
                    record.base_is_commit,
                )?)
        };
        let has_other_tools = || -> Result<bool> {
            let now = match receipt.profile.cmp(&profile) {
                Ordering::Less => return Ok(false),
                Ordering::Equal => &*tools,
                // A stamp covers a tier's steps, of which a wider profile may have more.
                Ordering::Greater => {
                    let wider =
                        CheckOptions { profile: receipt.profile, ..CheckOptions::default() };
                    &tools_stamp(
                        &Plan::make(survey, &wider, machine)?.tiers,
                        &survey.subject,
                        machine,
                    )
                }
            };
            Ok(now
                .iter()
                .any(|(tier, stamp)| record.tools.get(tier).is_some_and(|old| old != stamp)))
        };
        let (why, is_final) = match () {
            () if receipt.tree != survey.subject.id => {
                ("it has changed since the last check", false)
            }
            () if !record.is_valid => ("it was edited during the last check", true),
            () if !is_fresh(receipt) => ("the last check is over an hour old", true),
            () if receipt.version != env!("CARGO_PKG_VERSION") || has_other_tools()? => {
                ("its tools, packages or .env have changed since the last check", true)
            }
            () if is_wide()? || (any_stop && record.verdict.decision == Decision::Stop) => {
                return Ok(reused(record.verdict));
            }
            () => (
                "the last check was narrower, by its base, profile or tiers",
                record.verdict.decision == Decision::Stop,
            ),
        };
        objection.get_or_insert(why);
        if is_final {
            break;
        }
    }
    Err(Error::NoResult(objection.unwrap_or("it has not been checked").to_owned()))
}

fn is_fresh(receipt: &Receipt) -> bool {
    let age = receipt.finished_at.parse().map(|finished| Timestamp::now().duration_since(finished));
    age.is_ok_and(|age| (SignedDuration::ZERO..=FRESH_FOR).contains(&age))
}

fn reused(mut verdict: Verdict) -> Verdict {
    verdict.tiers.iter_mut().flat_map(|tier| &mut tier.steps).for_each(|step| step.reused = true);
    let remark = format!(
        "nothing was run: this is the result of {}, for the same files and tools",
        verdict.receipt.finished_at
    );
    verdict.notes.insert(0, Note::remark(&remark));
    verdict
}

impl Engine {
    /// The last verdict, if it is for this very tree. Runs no check.
    pub fn status(&self, against: &Against) -> Result<Verdict> {
        // A revision may be any expression, and the index may be a hook's own.
        if matches!(against, Against::Revision(_) | Against::Staged) {
            return self.status_on(against, &Grounds::default());
        }
        let question = format!("status {against:?} {:?}", crate::survey::ci_target());
        remembered(
            &self.project,
            &question,
            |verdict: &Verdict| is_fresh(&verdict.receipt),
            |grounds| self.status_on(against, grounds),
        )
    }

    /// The id of the working tree, as a receipt has it.
    pub fn tree_id(&self) -> Result<String> {
        remembered(
            &self.project,
            "tree",
            |_| true,
            |grounds| {
                let working = self.project.working_snapshot()?;
                grounds.add_tree(&self.project, &working);
                Ok(working.id())
            },
        )
    }

    fn status_on(&self, against: &Against, grounds: &Grounds) -> Result<Verdict> {
        let (root, store) = (self.project.root(), self.project.store());
        let [state, runs] = [Shelf::State, Shelf::Runs].map(|shelf| store.folder(shelf));
        let last_run = store.list(Shelf::Runs).pop().map(|name| runs.join(name));
        let project_files = [CONFIG_FILE, PROTOCOL_FILE, BASELINE_FILE].map(|file| root.join(file));
        for path in [state, runs].into_iter().chain(last_run).chain(project_files) {
            grounds.add_file(&path);
        }
        let survey = Survey::take(&self.project, against)?;
        grounds.add_tree(&self.project, &survey.working);
        let machine = ThisMachine::new(root).telling(grounds);
        if records(self.project.store())
            .all(|record| record.verdict.receipt.tree != survey.subject.id)
        {
            return reusable(&survey, &[], Profile::default(), &machine, true);
        }
        let mut plan = Plan::make(&survey, &CheckOptions::default(), &machine)?;
        plan.policy.acceptances = self.acceptances()?;
        self.brought_up_to_date(
            reusable(&survey, &plan.tiers, plan.profile, &machine, true)?,
            &plan.policy,
        )
    }

    /// A person may have been asked for, or have answered, since a verdict was reached.
    pub(crate) fn brought_up_to_date(
        &self,
        mut verdict: Verdict,
        policy: &Policy,
    ) -> Result<Verdict> {
        let Verdict { violations, summary, next_actions, .. } = verdict.clone();
        verdict.violations.retain(|violation| violation.rule != Rule::Escalated);
        verdict.notes.retain(|note| note.rule != Some(Rule::Escalated));
        amend(&mut verdict, policy, self.escalation_findings()?);
        // A run may have had words of its own for its findings, as a merge that lacks a shard has.
        if verdict.violations == violations {
            (verdict.summary, verdict.next_actions) = (summary, next_actions);
        }
        Ok(verdict)
    }
}
