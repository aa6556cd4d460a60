//! Everything that was measured, which is all that the judge may know.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::facts::{Audit, TestRef};
use crate::mutation::Trial;
use crate::touched::Touched;
use crate::{Artifacts, Change, Coverage, Finding, Metric, NotMeasured, Report, Step, TestResult};

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub change: Change,
    /// The edited regions of changed files that hold a diagnostic, by their new path.
    pub hunks: BTreeMap<String, Vec<Hunk>>,
    pub tiers: Vec<TierEvidence>,
    pub audit: StaticEvidence,
    pub trial: Trial,
    pub red_proofs: Vec<RedProof>,
    /// Findings that need no run of a step, and explain no test's failure.
    pub findings: Vec<Finding>,
    /// Files of the project that were rewritten or deleted while the steps ran.
    pub rewritten: Vec<String>,
    pub notes: Vec<String>,
    pub not_measured: Vec<NotMeasured>,
}

impl Evidence {
    /// Those of every tier.
    pub fn steps(&self) -> impl Iterator<Item = &StepEvidence> {
        self.tiers.iter().flat_map(|tier| &tier.steps)
    }
}

/// What reading the change showed.
#[derive(Debug, Clone, Default)]
pub struct StaticEvidence {
    pub code: Audit,
    /// The lines that were added or edited, in order, by the file's new path.
    pub changed_lines: BTreeMap<String, Vec<u32>>,
    pub touched: Touched,
    /// Settings that got looser. Those of test runners can explain why a test no longer runs.
    pub settings: Vec<Finding>,
    /// Whether a changed test file could not be analysed, so that a test with no fate may have one.
    pub has_unread_tests: bool,
    /// Whether a function gained a required parameter or lost one, so that old calls cannot work.
    pub has_new_signature: bool,
}

/// A step, run on the new source under the base's tests and runner settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replayed {
    /// Its tests have the ids and paths that they had at the base.
    pub run: StepRun,
    /// The suites that were run. `None` for all.
    pub suites: Option<BTreeSet<String>>,
    /// The ids of tests that failed over a name or a call, before they could check anything.
    pub bad_calls: BTreeSet<String>,
    /// Tests that were taken out so that the rest would compile, each with its error.
    pub set_aside: Vec<(TestRef, String)>,
}

/// Lines of the base, and the lines that replaced them. Both count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub before: Range<u32>,
    pub after: Range<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TierEvidence {
    pub name: String,
    /// What the protocol and the baseline may call it.
    pub names: Vec<String>,
    /// From the project's root, which is the empty string.
    pub root: String,
    pub selected_because: String,
    /// Whether its steps ran only some of their tests, so that their figures are not the tier's.
    pub is_narrowed: bool,
    /// Whether the profile left out a step that a baseline's figures may include.
    pub lacks_steps: bool,
    pub steps: Vec<StepEvidence>,
    /// Runs of base and change back to back, made where one seemed slower.
    pub timings: Vec<Timing>,
}

impl TierEvidence {
    /// What its steps covered together.
    pub fn coverage(&self) -> Option<Coverage> {
        merged(self.steps.iter().map(|step| &step.run))
    }

    /// The same at the base, by the paths that the files had there.
    pub fn base_coverage(&self) -> Option<Coverage> {
        let covering = self.steps.iter().filter(|step| step.run.report.coverage.is_some());
        let runs: Option<Vec<_>> = covering.map(|step| step.base.run()).collect();
        merged(runs?.into_iter())
    }
}

fn merged<'a>(runs: impl Iterator<Item = &'a StepRun>) -> Option<Coverage> {
    runs.filter_map(|run| run.report.coverage.clone()).reduce(|mut all, more| {
        all.absorb(more);
        all
    })
}

/// The least favourable pair for a slowdown: the base's slowest run, and the change's quickest.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub metric: Metric,
    pub base_seconds: f64,
    pub seconds: f64,
}

impl Timing {
    /// In seconds. A smaller slowdown is never a violation.
    pub const LEAST_SLOWDOWN: f64 = 2.0;
}

/// A step's new tests, run on the base's source.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RedProof {
    pub tier: String,
    /// The ids of those that fail there, or cannot load.
    pub red: Vec<String>,
    pub green: Vec<String>,
}

/// A tier's output folder, after its build.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Built {
    pub artifacts: Artifacts,
    /// Every file's size, by its path without a content hash.
    pub sizes: BTreeMap<String, u64>,
    /// Watched files that are not there.
    pub missing: Vec<String>,
    /// Whether the config names the folder, as opposed to detection.
    pub is_configured: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepEvidence {
    pub step: Step,
    /// The step's command, as typed at the project's root.
    pub reproduce: String,
    /// Whether there are tests for it to run, so that running none is a gap even if the base ran none.
    pub owes_tests: bool,
    pub run: StepRun,
    pub base: BaseRun,
    pub replay: Option<Replayed>,
    /// The id that a base test has now, where it was renamed or moved.
    pub renamed: BTreeMap<String, String>,
}

impl StepEvidence {
    /// The id that a test of the base has now.
    pub fn id_now<'a>(&'a self, base_test: &'a TestResult) -> &'a str {
        self.renamed.get(&base_test.id).unwrap_or(&base_test.id)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepRun {
    pub ending: Ending,
    pub seconds: f64,
    pub report: Report,
    /// The last lines of output, kept when something went wrong.
    pub tail: String,
    /// The output of a failed step, as [`crate::complaints`] reduces it.
    pub complaints: Vec<String>,
    pub log: Option<String>,
    /// For the step after which the tier's artifacts are sized.
    #[serde(default)]
    pub built: Option<Built>,
}

impl StepRun {
    pub fn without_output(ending: Ending) -> Self {
        Self {
            ending,
            seconds: 0.0,
            report: Report::default(),
            tail: String::new(),
            complaints: Vec::new(),
            log: None,
            built: None,
        }
    }

    pub fn exited_cleanly(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Whether the step ran to its end and its report is whole.
    pub fn is_complete(&self) -> bool {
        matches!(self.ending, Ending::Exited(_)) && self.report.trouble.is_empty()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Death by signal N is 128 + N, as in a shell.
    Exited(i32),
    TimedOut,
    /// Names the tool, and how to get it.
    ToolMissing(String),
    /// Not started, because the named build step failed.
    AfterFailedBuild(String),
}

/// The same step on the base's code.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum BaseRun {
    Trusted(StepRun),
    /// It ran, but possibly with the change's code or dependencies, so its failures prove nothing.
    Doubted {
        run: StepRun,
        why: String,
    },
    Unknown {
        why: String,
    },
}

impl BaseRun {
    pub fn run(&self) -> Option<&StepRun> {
        match self {
            Self::Trusted(run) | Self::Doubted { run, .. } => Some(run),
            Self::Unknown { .. } => None,
        }
    }

    /// Empty where the base is unknown.
    pub fn tests(&self) -> &[TestResult] {
        self.run().map_or(&[], |run| &run.report.tests)
    }

    /// The run, if its failures can be believed; otherwise why not.
    pub fn trusted(&self) -> Result<&StepRun, &str> {
        match self {
            Self::Trusted(run) => Ok(run),
            Self::Doubted { why, .. } | Self::Unknown { why } => Err(why),
        }
    }
}
