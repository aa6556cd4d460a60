//! A config after validation.

use schemars::JsonSchema;
use serde::Deserialize;
use truegreen_core::{Policy, Step};

use crate::VcsConfig;
use crate::settings::{Agents, Learn};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    /// In an order that puts each tier after those that it needs. Empty leaves all to detection.
    pub tiers: Vec<TierConfig>,
    pub policy: Policy,
    /// How many times a STOP sends an agent back.
    pub hook_retries: Option<u32>,
    pub lock: LockScope,
    /// Whether detected runners are left to run without the coverage that a check would add.
    pub omits_coverage: bool,
    pub mutation_budget_seconds: Option<u64>,
    pub agents: Agents,
    pub learn: Learn,
    pub vcs: VcsConfig,
    pub vcs_timeout_seconds: Option<u64>,
}

/// What a check keeps other runs out of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LockScope {
    #[default]
    Tree,
    /// All of the user's repositories, as `gate` does.
    User,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TierConfig {
    pub name: String,
    /// Where the tier is declared.
    pub line: u32,
    /// From the project's root, which is the empty string.
    pub root: String,
    pub toolchain: Option<String>,
    pub needs: Vec<String>,
    pub resource: Option<String>,
    pub baseline_name: Option<String>,
    pub paths: Vec<String>,
    pub artifacts_dir: Option<String>,
    pub watched_artifacts: Vec<String>,
    pub steps: Vec<StepConfig>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StepConfig {
    pub step: Step,
    /// Globs, from the tier's root.
    pub reports: Vec<String>,
}
