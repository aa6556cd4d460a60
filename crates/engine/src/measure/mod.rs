//! The third stage: runs the steps on the tree under check, and on the base where that matters.

mod artifacts;
mod attempt;
mod base;
mod covering;
mod doubt;
mod flakes;
mod guard;
mod mutation;
mod placing;
mod red_proof;
mod relocate;
mod renames;
mod replay;
mod results;
mod schedule;
mod series;
mod tiers;
mod timing;
mod tree;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use self::base::BaseTree;
pub(crate) use self::guard::FILE_CLOCK_TICK;
use self::guard::Guard;
pub(crate) use self::red_proof::new_tests;
use self::results::Results;
use self::timing::Stopwatch;
use self::tree::Tree;
use truegreen_core::{
    BaseRun, Evidence, Files, Finding, Hunk, NotMeasured, Rule, StepEvidence, StepKind, StepRun,
    TierEvidence,
};
use truegreen_toolchains::{self as toolchains, Machine, ToolStep};

use crate::audit::Reading;
use crate::plan::{Plan, Tier};
use crate::shard::Post;
use crate::survey::{Side, Survey, hunks};
use crate::{CheckOptions, Progress, Result, TreeRole};

/// What every part of a measurement needs.
pub(crate) struct Lab<'a> {
    pub survey: &'a Survey<'a>,
    pub plan: &'a Plan,
    pub options: &'a CheckOptions,
    pub reading: &'a Reading,
    pub machine: &'a dyn Machine,
    /// For logs and steps' output.
    pub folder: &'a Path,
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
    /// For a shard, whose `plan` has only its own steps.
    pub post: Option<&'a Post>,
}

pub(crate) struct Measured {
    pub evidence: Evidence,
    /// Whether the tree stayed as it was, so that the results describe it.
    pub is_valid: bool,
}

/// Changes when any tool or package that the tiers run on does.
pub(crate) fn tools_stamp(
    tiers: &[Tier],
    side: &Side<'_>,
    machine: &dyn Machine,
) -> BTreeMap<String, String> {
    let stamps = tiers.iter().map(|tier| {
        let steps = tier.steps.iter().map(|step| {
            let missing = step.missing.as_deref().unwrap_or_default();
            side.stamp(step, &tier.root, machine) + &step.step.run + missing
        });
        (tier.name.clone(), truegreen_core::digest(steps))
    });
    stamps.collect()
}

impl Lab<'_> {
    pub(crate) fn measure(&self) -> Result<Measured> {
        let mut measured = self.gather()?;
        complete(self.survey, &mut measured.evidence);
        Ok(measured)
    }

    /// All that takes a run.
    pub(crate) fn gather(&self) -> Result<Measured> {
        let survey = self.survey;
        let subject = match survey.is_staged {
            true => Tree::scratch(
                self,
                TreeRole::Staged,
                &survey.subject.snapshot,
                survey.head.as_deref(),
            )?,
            false => Tree::working(self),
        };
        let guard = Guard::new(self, &subject)?;
        let base = BaseTree::new(self);
        let mut evidence = Evidence {
            change: survey.change.clone(),
            audit: self.reading.evidence.clone(),
            ..Evidence::default()
        };
        evidence.tiers = tiers::run(self, &subject, &base, &guard)?;
        let stopwatch = Stopwatch { subject: &subject, guard: &guard, base: &base };
        for (tier, measured) in self.plan.tiers.iter().zip(&mut evidence.tiers) {
            measured.timings = stopwatch.confirm(tier, measured)?;
        }
        // The replay takes over the base's build caches, so it is laid out only once the base is done.
        red_proof::add_to(self, base, &mut evidence)?;
        replay::add_to(self, &mut evidence)?;
        let plan = self.post.map_or(self.plan, |post| &post.whole);
        mutation::add_to(&Lab { plan, ..*self }, &mut evidence)?;
        evidence.findings.extend(subject.leak().map(|leak| {
            Finding::new(
                Rule::NoEvidence,
                &["leak"],
                format!("the staged files could not be run on their own: {leak}"),
            )
        }));

        let is_valid = guard.finish(&mut evidence)?;
        if is_valid {
            self.keep_as_future_base(&evidence)?;
        }
        Ok(Measured { evidence, is_valid })
    }

    fn step_evidence(
        &self,
        tier: &Tier,
        step: &ToolStep,
        mut run: StepRun,
        base: BaseRun,
    ) -> StepEvidence {
        for test in run.report.tests.iter_mut().filter(|test| !test.messages.is_empty()) {
            test.reproduce = step.runner.reproduce(test).map(|line| tier.at_root(&line));
        }
        let renamed = renamed(self.survey, &tier.root, &base, &run);
        StepEvidence {
            step: step.step.clone(),
            reproduce: tier.at_root(&step.step.run),
            run,
            owes_tests: true,
            base,
            replay: None,
            renamed,
        }
    }

    fn tier_evidence(&self, tier: &Tier, mut steps: Vec<StepEvidence>) -> TierEvidence {
        // A step for doctests, or for one folder, may be empty while another runs the tier's tests.
        let has_run_none = steps.iter().all(|measured| measured.run.report.executed() == 0);
        let sides =
            || [Some(&self.survey.subject), self.survey.before.as_ref()].into_iter().flatten();
        for (step, measured) in tier.steps.iter().zip(&mut steps) {
            let has_files =
                || sides().any(|side| toolchains::has_test_files(step, side, &tier.root));
            // A project that configures a test step has said that it has tests.
            measured.owes_tests = step.is_configured()
                || (has_run_none
                    && !tier.is_narrowed
                    && (!measured.run.report.tests.is_empty() || has_files()));
        }
        TierEvidence {
            name: tier.name.clone(),
            names: self.plan.names_of(tier),
            root: tier.root.clone(),
            selected_because: tier.selected_because.clone(),
            is_narrowed: tier.is_narrowed,
            lacks_steps: tier.lacks_steps,
            steps,
            timings: Vec::new(),
        }
    }

    /// Once this tree is committed, it is the next change's base.
    fn keep_as_future_base(&self, evidence: &Evidence) -> Result<()> {
        let results = Results::of(self, &self.survey.subject);
        for (tier, measured) in self.plan.tiers.iter().zip(&evidence.tiers) {
            for (step, measured) in tier.steps.iter().zip(&measured.steps) {
                results.keep(tier, step, &measured.run, None)?;
            }
        }
        Ok(())
    }
}

/// Adds what follows from the steps' results, once they are all in.
pub(crate) fn complete(survey: &Survey<'_>, evidence: &mut Evidence) {
    evidence.hunks = hunks_near_diagnostics(survey, evidence);
    let mut gaps = Vec::from_iter(evidence.tiers.iter().flat_map(without_tests));
    gaps.extend(evidence.steps().filter_map(behind_a_failure));
    if !survey.change.files.is_empty() {
        gaps.extend(evidence.steps().filter_map(uncompared));
    }
    evidence.not_measured.extend(gaps);
}

/// The id that each renamed or moved test of `base` has in `run`.
pub(crate) fn renamed(
    survey: &Survey<'_>,
    tier_root: &str,
    base: &BaseRun,
    run: &StepRun,
) -> BTreeMap<String, String> {
    let found = base.run().map(|base| renames::find(survey, tier_root, &base.report, &run.report));
    found.unwrap_or_default()
}

fn hunks_near_diagnostics(survey: &Survey<'_>, evidence: &Evidence) -> BTreeMap<String, Vec<Hunk>> {
    let Some(before) = &survey.before else { return BTreeMap::new() };
    let diagnostics = evidence.steps().flat_map(|step| &step.run.report.diagnostics);
    let paths: HashSet<&str> =
        diagnostics.filter_map(|found| Some(found.location.as_ref()?.path.as_str())).collect();
    let edited = evidence.change.files.iter().filter_map(|file| file.before().zip(file.after()));
    let edited = edited.filter(|(_, after)| paths.contains(after));
    let diffed = edited.filter_map(|(old, new)| {
        Some((new.to_owned(), hunks(&before.text(old)?, &survey.subject.text(new)?)))
    });
    diffed.collect()
}

fn without_tests(tier: &TierEvidence) -> Option<NotMeasured> {
    let mut steps = tier.steps.iter().filter(|step| step.step.kind == StepKind::Test).peekable();
    steps.peek()?;
    let has_none = steps
        .all(|step| !step.owes_tests && step.run.is_complete() && step.run.report.tests.is_empty());
    let among = if tier.is_narrowed { " that the change reaches" } else { "" };
    has_none.then(|| NotMeasured::new("tests", format!("tier {} has none{among}", tier.name)))
}

/// A test step whose ledger may lack entries, as the base's tests are not all known.
fn uncompared(step: &StepEvidence) -> Option<NotMeasured> {
    (step.step.kind == StepKind::Test && step.run.is_complete()).then_some(())?;
    let why = match step.base.run() {
        Some(run) => run.report.trouble.first()?.clone(),
        None => step.base.trusted().err()?.to_owned(),
    };
    Some(NotMeasured::new(format!("step {} at the base", step.step.name), why))
}

/// Tests that a failure may have kept from running, which no result lists.
fn behind_a_failure(step: &StepEvidence) -> Option<NotMeasured> {
    const STOPS_EARLY: [&str; 6] =
        ["-x", "--exitfirst", "--maxfail", "--bail", "--fail-fast", "-failfast"];
    let mut failures = step.run.report.failures().peekable();
    failures.peek()?;
    if step.step.run.split([' ', '=']).any(|word| STOPS_EARLY.contains(&word)) {
        return Some(NotMeasured::new(
            format!("the rest of step {}", step.step.name),
            "its command stops at a failure",
        ));
    }
    let old: HashSet<&String> = step.base.run()?.report.failures().map(|test| &test.id).collect();
    let suite = failures.find(|test| !test.is_case() && old.contains(&test.id))?;
    Some(NotMeasured::new(
        format!("the tests behind {}", suite.id),
        "it fails around them, so they may not have run",
    ))
}
