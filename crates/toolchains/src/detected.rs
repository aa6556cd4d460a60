//! What detection finds: tiers, their steps, and what those leave unmeasured.

use truegreen_core::{NotMeasured, Step, StepKind};

use crate::runner::ByExitCode;
use crate::script::each_of;
use crate::{Invocation, ToolStep};

/// What was found in one folder.
#[derive(Default)]
pub struct Detected {
    pub steps: Vec<ToolStep>,
    pub not_measured: Vec<NotMeasured>,
    pub artifacts: Option<Output>,
}

/// Where a build leaves what it makes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    /// From the tier's root.
    pub dir: String,
    /// Names or globs of files in it, without their content hashes.
    pub watch: Vec<String>,
}

pub struct DetectedTier {
    pub name: String,
    pub root: String,
    /// The tiers that it is built on, which come before it.
    pub needs: Vec<String>,
    /// Tiers that name the same one never run together.
    pub resource: Option<String>,
    /// Globs of its inputs, from the project's root. Empty stands for all under its own.
    pub paths: Vec<String>,
    pub found: Detected,
}

impl Detected {
    pub(crate) fn has_tests(&self) -> bool {
        self.steps.iter().any(ToolStep::is_test)
    }

    pub(crate) fn tests_only(mut self) -> Self {
        self.steps.retain(ToolStep::is_test);
        Self { steps: self.steps, ..Self::default() }
    }

    /// Adds a step, numbering its name if that is taken.
    pub(crate) fn add(&mut self, mut added: ToolStep) {
        let wanted = added.step.name.clone();
        let mut number = 1;
        while self.steps.iter().any(|known| known.step.name == added.step.name) {
            number += 1;
            added.step.name = format!("{wanted}-{number}");
        }
        let place = self.steps.partition_point(|known| known.step.kind <= added.step.kind);
        self.steps.insert(place, added);
    }

    /// Adds the commands that follow the runner in a project's test script.
    pub(crate) fn add_after_test(&mut self, commands: &[String]) {
        if !commands.is_empty() {
            let step = Step::new("after-test", StepKind::Check, commands.join(" && "));
            let runner = ByExitCode(Invocation::new(each_of(commands)));
            self.add(ToolStep::new(None, step, runner));
        }
    }

    /// Says of each step so far which tool it lacks.
    pub(crate) fn cannot_start(&mut self, missing: &str) {
        self.steps.iter_mut().for_each(|step| step.missing = Some(missing.to_owned()));
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        other.steps.into_iter().for_each(|step| self.add(step));
        self.not_measured.extend(other.not_measured);
        self.artifacts = self.artifacts.take().or(other.artifacts);
    }

    pub(crate) fn leave_out(&mut self, roots: &[String]) {
        self.steps.iter_mut().for_each(|step| step.leaves_out = roots.to_vec());
    }
}
