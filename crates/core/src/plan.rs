//! What a check will run, and why.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long a step may take when its definition sets no limit.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// Declared in the order in which a tier's detected steps run.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Build,
    Lint,
    /// Must yield a report.
    Test,
    /// Judged by its exit code.
    Check,
}

impl fmt::Display for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Build => "build",
            Self::Lint => "lint",
            Self::Test => "test",
            Self::Check => "check",
        })
    }
}

/// Each profile includes the steps of those before it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Fast,
    #[default]
    Auto,
    Full,
    Native,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fast => "fast",
            Self::Auto => "auto",
            Self::Full => "full",
            Self::Native => "native",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub name: String,
    pub kind: StepKind,
    /// The shell line that a person would type in the tier's root.
    pub run: String,
    /// The first profile to include the step.
    pub profile: Profile,
    pub timeout_seconds: u64,
}

impl Step {
    pub fn new(name: impl Into<String>, kind: StepKind, run: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind,
            run: run.into(),
            profile: Profile::Fast,
            timeout_seconds: DEFAULT_TIMEOUT.as_secs(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PlannedTier {
    pub name: String,
    /// From the project's root, which is `.`.
    pub root: String,
    pub selected_because: String,
    pub steps: Vec<Step>,
    /// The folder of the build's output that is sized, from the tier's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifacts: Option<String>,
}

/// Evidence that is optional and absent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NotMeasured {
    pub what: String,
    pub why: String,
}

impl NotMeasured {
    pub fn new(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self { what: what.into(), why: why.into() }
    }
}

/// What `check --dry-run` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Plan {
    pub schema: u32,
    pub base: crate::Base,
    pub profile: Profile,
    pub changed_files: Vec<String>,
    pub tiers: Vec<PlannedTier>,
    pub notes: Vec<String>,
    pub not_measured: Vec<NotMeasured>,
}
