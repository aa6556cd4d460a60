//! The answer to a check. These types are the public JSON, and their comments its schema.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Breach, Delta, Figures, Location, NotMeasured, Profile, Rule, Severity, StepKind};

/// The version of every JSON document that truegreen prints.
pub const SCHEMA: u32 = 1;

/// Whether a change is really green, with the evidence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub schema: u32,
    pub decision: Decision,
    pub status: Status,
    pub risk_level: Severity,
    pub approval_required: bool,
    pub summary: String,
    /// The worst first.
    pub violations: Vec<Violation>,
    /// Notes never affect the decision.
    pub notes: Vec<Note>,
    pub not_measured: Vec<NotMeasured>,
    pub next_actions: Vec<String>,
    pub tests: Ledger,
    /// Only the selected tiers.
    pub tiers: Vec<TierResult>,
    pub receipt: Receipt,
    /// Only from `check --shard`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardResult>,
}

impl Verdict {
    /// The violations that nobody has accepted.
    pub fn open_violations(&self) -> impl Iterator<Item = &Violation> + Clone {
        self.violations.iter().filter(|violation| violation.accepted.is_none())
    }
}

/// One part of a check that was split, for `check --merge`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShardResult {
    /// Counted from 1.
    pub index: usize,
    pub total: usize,
    /// All that it measured, packed. Only the same version of truegreen can read it.
    pub evidence: String,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Decision {
    Proceed,
    Review,
    Stop,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Proceed => "PROCEED",
            Self::Review => "REVIEW",
            Self::Stop => "STOP",
        })
    }
}

/// FAIL when the decision is STOP, or a test, build or check step is red, even an old one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pass,
    Fail,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    /// Depends on the rule and the content alone.
    pub id: String,
    pub rule: Rule,
    pub severity: Severity,
    #[serde(flatten)]
    pub detail: Detail,
    pub accepted: Option<Acceptance>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub id: String,
    /// Null for a remark on how the check ran.
    pub rule: Option<Rule>,
    #[serde(flatten)]
    pub detail: Detail,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    pub tier: Option<String>,
    pub message: String,
    pub location: Option<Location>,
    /// The failure's own message, or the lines that changed.
    pub evidence: Option<String>,
    /// A shell line to run at the project's root.
    pub reproduce: Option<String>,
    /// The path of the step's output.
    pub log: Option<String>,
    /// Present in a finding about a limit.
    #[serde(flatten)]
    pub breach: Option<Box<Breach>>,
}

/// A person's word that a finding may stand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Acceptance {
    pub reason: String,
    pub via: String,
    pub at: String,
}

/// The tests of this run, and how each differs from the base.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ledger {
    pub total: usize,
    /// Includes the flaky ones.
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub broke: Vec<TestRef>,
    pub fixed: Vec<TestRef>,
    pub still_failing: Vec<TestRef>,
    pub flaky: Vec<TestRef>,
    pub added: Vec<TestRef>,
    pub removed: Vec<TestRef>,
    pub newly_skipped: Vec<TestRef>,
    pub renamed: Vec<RenamedTest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestRef {
    pub tier: String,
    pub id: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RenamedTest {
    pub tier: String,
    pub id: String,
    /// The id at the base.
    pub from: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TierResult {
    pub name: String,
    pub selected_because: String,
    pub metrics: Figures,
    /// Against the baseline, or for a figure that it lacks, against the base.
    pub deltas: Vec<Delta>,
    pub steps: Vec<StepResult>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StepResult {
    pub name: String,
    pub kind: StepKind,
    pub run: String,
    pub outcome: Outcome,
    pub seconds: f64,
    /// Whether the result comes from an earlier run on identical inputs and tools.
    pub reused: bool,
    pub log: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    Failed,
    TimedOut,
    NotRun,
    Error,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::NotRun => "not run",
            Self::Error => "error",
        })
    }
}

/// What the verdict is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// A digest of the checked files' paths, modes and contents.
    pub tree: String,
    pub base: Base,
    pub profile: Profile,
    /// Whether steps or tiers of the default plan were left out.
    pub partial: bool,
    pub finished_at: String,
    pub version: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Base {
    /// Null where there is no commit to compare with.
    pub rev: Option<String>,
    pub source: BaseSource,
}

/// The rule that chose the base.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BaseSource {
    /// The common ancestor with the revision given as `--base`.
    Explicit,
    /// The common ancestor with a pull request's target, or the commit before a push.
    Ci,
    /// The common ancestor with the default branch.
    DefaultBranch,
    /// Where the task began.
    Task,
    /// The current revision.
    Head,
    /// There is no base, so any failure is new.
    #[default]
    None,
}
