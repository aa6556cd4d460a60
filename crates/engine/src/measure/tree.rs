//! A tree in which steps run: the working tree, or a scratch copy.

use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use truegreen_core::{Ending, StepEvidence, StepRun, TestResult, outcome};
use truegreen_system::{Scratch, Snapshot, os_path, require_room};
use truegreen_toolchains::ToolStep;

use super::attempt::Attempt;
use super::relocate::number_repeats;
use super::{Lab, artifacts};
use crate::plan::Tier;
use crate::{Progress, Result, TreeRole, variable};

/// A suite that crashes more often than this is left with the trouble that it has.
const MOST_RESUMES: usize = 20;
/// How many times slower a busy machine may make a run.
const SLOWEST: f64 = 5.0;

/// Which start of a step this is, and whether it collects coverage.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Ended after this long, if that is before the step's own limit.
    Within(Duration),
    Covered,
    Again,
    CoveredAgain,
}

pub(super) struct Tree<'a> {
    pub lab: &'a Lab<'a>,
    pub role: TreeRole,
    pub scratch: Option<Scratch>,
    /// How a step that ran here reached the working tree's code.
    pub seen_leak: OnceLock<String>,
}

impl<'a> Tree<'a> {
    pub(super) fn working(lab: &'a Lab<'a>) -> Self {
        Self { lab, role: TreeRole::Working, scratch: None, seen_leak: OnceLock::new() }
    }

    pub(super) fn scratch(
        lab: &'a Lab<'a>,
        role: TreeRole,
        snapshot: &Snapshot,
        commit: Option<&str>,
    ) -> Result<Self> {
        let may_mount = variable("TRUEGREEN_NO_MOUNT").is_none();
        let scratch = Scratch::create(
            lab.survey.project,
            role.name(),
            snapshot,
            commit,
            &lab.survey.working,
            may_mount,
        )?;
        Ok(Self { lab, role, scratch: Some(scratch), seen_leak: OnceLock::new() })
    }

    pub(super) fn on_disk(&self) -> &Path {
        self.scratch.as_ref().map_or(self.lab.survey.project.root(), Scratch::on_disk)
    }

    pub(super) fn leak(&self) -> Option<&str> {
        self.scratch.as_ref()?.leak().or(self.seen_leak.get().map(String::as_str))
    }

    /// Runs a whole step.
    pub(super) fn run(&self, tier: &Tier, step: &ToolStep) -> Result<StepRun> {
        super::covering::run(self, tier, step)
    }

    /// Runs at least the given tests again, or all of them if none is given.
    pub(super) fn rerun(
        &self,
        tier: &Tier,
        step: &ToolStep,
        only: &[&TestResult],
    ) -> Result<StepRun> {
        self.start(tier, step, only, Pass::Again)
    }

    /// Runs at least the given tests, without coverage, on code that they were not written for.
    /// One may never end there, so they get `grace` and a multiple of the time that was `measured`.
    pub(super) fn run_only(
        &self,
        tier: &Tier,
        step: &ToolStep,
        only: &[&TestResult],
        measured: &StepEvidence,
        grace: Duration,
    ) -> Result<StepRun> {
        let known = measured.run.seconds + measured.base.run().map_or(0.0, |run| run.seconds);
        let limit = grace + Duration::from_secs_f64(known * SLOWEST);
        self.start(tier, step, only, Pass::Within(limit))
    }

    pub(super) fn start(
        &self,
        tier: &Tier,
        step: &ToolStep,
        only: &[&TestResult],
        pass: Pass,
    ) -> Result<StepRun> {
        if let Some(missing) = &step.missing {
            return Ok(StepRun::without_output(Ending::ToolMissing(missing.clone())));
        }
        if !os_path(self.on_disk(), &tier.root).is_dir() {
            return Ok(StepRun::without_output(Ending::ToolMissing(format!(
                "there is no folder {}",
                tier.root
            ))));
        }
        (self.lab.progress)(Progress::Started {
            tier: &tier.name,
            step: &step.step.name,
            tree: self.role,
            is_rerun: matches!(pass, Pass::Again | Pass::CoveredAgain),
        });
        let started = SystemTime::now();
        let own = Duration::from_secs(step.step.timeout_seconds);
        let limit = if let Pass::Within(limit) = pass { own.min(limit) } else { own };
        let mut attempt = Attempt::new(self, tier, step, limit)?;
        let mut run = match pass {
            Pass::Covered | Pass::CoveredAgain => attempt.run_covered(only)?,
            Pass::Within(_) | Pass::Again => {
                attempt.run(step.runner.invocation(&attempt.site(), only))?
            }
        };
        for _ in 0..MOST_RESUMES {
            let has_crashed =
                matches!(run.ending, Ending::Exited(_)) && !run.report.trouble.is_empty();
            let Some(rest) =
                has_crashed.then(|| step.runner.resume(&attempt.site(), &run.report)).flatten()
            else {
                break;
            };
            // The step's time limit is for all of its starts together.
            let left = limit.saturating_sub(Duration::from_secs_f64(run.seconds));
            attempt = Attempt::new(self, tier, step, left)?;
            if !add_the_rest(&mut run, attempt.run(rest)?) {
                break;
            }
        }
        require_room(self.lab.folder)?;
        self.scratch.iter().try_for_each(Scratch::require_room)?;
        number_repeats(&mut run.report);
        if let Some(output) = tier.output_of(step).filter(|_| run.exited_cleanly()) {
            run.built = Some(artifacts::size(self, tier, output, started)?);
        }
        (self.lab.progress)(Progress::Finished {
            tier: &tier.name,
            outcome: outcome(step.step.kind, &run),
            seconds: run.seconds,
        });
        Ok(run)
    }
}

/// Returns whether resuming again could get any further.
fn add_the_rest(run: &mut StepRun, rest: StepRun) -> bool {
    if !matches!(rest.ending, Ending::Exited(_)) {
        return false;
    }
    let known: std::collections::HashSet<String> =
        run.report.tests.iter().map(|test| test.id.clone()).collect();
    run.report.tests.extend(rest.report.tests.into_iter().filter(|test| !known.contains(&test.id)));
    run.report.trouble = rest.report.trouble;
    run.seconds += rest.seconds;
    run.report.tests.len() > known.len()
}
