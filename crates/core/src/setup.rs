//! What `init` and `baseline` have to say. These types are their JSON.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Delta, Figures, PlannedTier, Status};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Initialised {
    pub schema: u32,
    pub tiers: Vec<PlannedTier>,
    pub written: Vec<String>,
    /// The files that were there already, and are as they were.
    pub kept: Vec<String>,
    /// Null unless this run captured the first baseline.
    pub baseline: Option<Captured>,
    /// Rows for the protocol's table, which bind nothing until someone moves them into it.
    pub suggested_limits: Vec<Suggestion>,
    /// What could not be detected, for an agent to put to the user.
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Captured {
    pub id: String,
    pub status: Status,
    pub tiers: Vec<RecordedTier>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Suggestion {
    pub row: String,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Question {
    pub topic: Topic,
    /// The tier or folder that it concerns, if any.
    pub subject: String,
    pub question: String,
    /// Where the answer goes in `truegreen.toml`.
    pub how_to_answer: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// Which of the project's tiers an inherited name stands for.
    BaselineName,
    /// What checks a folder.
    Command,
    Artifacts,
    Watch,
    /// Whether there is a tier that is not code.
    OtherTier,
}

/// The baseline, beside the last run of each tier.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BaselineView {
    pub schema: u32,
    pub id: String,
    pub updated_at: Option<String>,
    pub tiers: Vec<RecordedTier>,
    /// The project's tiers that the baseline lacks.
    pub unrecorded: Vec<String>,
    /// The oldest first.
    pub changelog: Vec<Entry>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RecordedTier {
    /// Its name in the baseline.
    pub name: String,
    /// Null where the project has no tier that goes by that name.
    pub tier: Option<String>,
    pub status: Status,
    pub metrics: Figures,
    pub last_run: Option<LastRun>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LastRun {
    pub finished_at: String,
    /// Whether the files are still as that run found them.
    pub is_current: bool,
    pub metrics: Figures,
    pub deltas: Vec<Delta>,
}

/// One entry of the changelog.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Entry {
    pub id: String,
    pub date: String,
    pub summary: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct BaselineUpdate {
    pub schema: u32,
    pub updated: bool,
    /// The baseline's id, after the update if there was one.
    pub id: String,
    /// Empty when there was none, and so nothing changed.
    pub reasons: Vec<String>,
    /// What the new baseline no longer asks of the project. Any of it needs a person.
    pub worse: Vec<String>,
    /// The ids of the findings that the person's word also accepted.
    pub accepted: Vec<String>,
    /// When the run that supplied the figures ended.
    pub measured_at: String,
    /// Whether that was an earlier run, on the same files and tools.
    pub reused: bool,
}
