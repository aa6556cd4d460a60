//! What workflows need of a check beyond its verdict.

use truegreen_core::{Report, StepKind, TestResult, TierEvidence, Verdict};
use truegreen_system::Checkpoint;

use crate::survey::{Against, Survey};
use crate::{Engine, Result};

#[derive(Debug, Clone)]
pub struct Examined {
    pub verdict: Verdict,
    pub steps: Vec<StepReport>,
}

/// What one step said of the tree under check.
#[derive(Debug, Clone)]
pub struct StepReport {
    pub tier: String,
    /// The tier's, from the project's root.
    pub root: String,
    pub step: String,
    pub kind: StepKind,
    /// Whether it ran to its end, and its report is whole.
    pub is_complete: bool,
    /// Every test's result, with diagnostics and coverage.
    pub report: Report,
    /// The last lines of output, kept when something went wrong.
    pub tail: String,
}

impl Examined {
    pub(crate) fn new(verdict: Verdict, tiers: Vec<TierEvidence>) -> Self {
        let steps = tiers.into_iter().flat_map(|TierEvidence { name, root, steps, .. }| {
            steps.into_iter().map(move |measured| StepReport {
                tier: name.clone(),
                root: root.clone(),
                step: measured.step.name,
                kind: measured.step.kind,
                is_complete: measured.run.is_complete(),
                report: measured.run.report,
                tail: measured.run.tail,
            })
        });
        Self { verdict, steps: steps.collect() }
    }

    /// Every result, with its step. Failures of whole suites and builds are among them.
    pub fn tests(&self) -> impl Iterator<Item = (&StepReport, &TestResult)> {
        self.steps.iter().flat_map(|step| step.report.tests.iter().map(move |test| (step, test)))
    }
}

impl Engine {
    /// The base that a check would use, as a checkpoint. `None` where there is no base.
    pub fn base_checkpoint(&self, against: &Against) -> Result<Option<Checkpoint>> {
        let Survey { before, base, .. } = Survey::take(&self.project, against)?;
        Ok(before.map(|it| self.project.checkpoint_of(&it.snapshot, base.rev)).transpose()?)
    }
}
