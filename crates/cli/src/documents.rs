//! The JSON of the commands whose result is no type of another crate.

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::Decision;
use truegreen_engine::{AuditedCommit, Begun};

use crate::output_files::Format;

// A document with the version that every one carries.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}")]
pub(crate) struct Versioned<T> {
    pub schema: u32,
    #[serde(flatten)]
    pub content: T,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Accepted<'a> {
    /// The ids that the person said yes to.
    pub accepted: &'a [&'a String],
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Beginning<'a> {
    pub task: &'a Begun,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Completions<'a> {
    pub script: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Deferred {
    /// The check that started this one, and gives the verdict.
    pub deferred_to: Process,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Process {
    pub pid: u32,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Escalated<'a> {
    /// Of the finding that a person has to accept.
    pub id: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct History<'a> {
    /// The newest first.
    pub commits: &'a [AuditedCommit],
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Prompts<'a> {
    Names { prompts: &'a [&'a str] },
    One { name: &'a str, text: &'a str },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rejection<'a> {
    /// The name that is not to be proposed again.
    Rejected(&'a str),
    /// The name that may be, after `--undo`.
    Reconsidered(&'a str),
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Reported<'a> {
    /// The first file that was written.
    pub path: &'a str,
    pub written: Vec<Written<'a>>,
    pub decision: Decision,
    pub finished_at: &'a str,
    /// Whether the files are still as that check found them.
    pub is_current: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Written<'a> {
    pub format: Format,
    pub path: &'a str,
}
