//! Where a run stands. These types are the public JSON, and their comments its schema.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use truegreen_core::{SCHEMA, digest};

use super::part::PROMPT_FILE;
use super::saved::{Part, Saved, Step};
use super::words;
use crate::transcript::Transcript;
use crate::{Ending, Permit, Question, Role};

/// Where a run of a workflow stands.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Flow")]
pub struct Report {
    pub schema: u32,
    pub workflow: String,
    /// Runs are numbered within a working tree.
    pub run: String,
    pub state: State,
    /// For people. The first line says what happened, or what is waited for.
    pub summary: String,
    /// What to do next, while the run has not ended.
    pub next: Option<String>,
    /// The number of the latest request, which `flow answer --request` takes.
    pub request: u32,
    /// The role that the calling agent is to have played.
    pub assignment: Option<Handout>,
    /// What a person is to be asked.
    pub question: Option<Question>,
    /// The workflow's own result, once it has ended.
    pub details: Value,
    /// Every `[PROGRESS]` line so far.
    pub progress: Vec<String>,
    /// What was undone and where it is kept, and the like.
    pub notes: Vec<String>,
    pub transcript: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// For the calling agent. Exit 4.
    Waiting,
    /// In another process. Exit 4.
    Running,
    /// Killed, or stopped by an error. `flow next` resumes it. Exit 4.
    Interrupted,
    /// Paused at a question, or ended with something for a person to decide. Exit 3.
    NeedsPerson,
    /// Exit 0.
    Success,
    /// It succeeded, on files that have changed since. Exit 4.
    Outdated,
    /// Exit 1.
    Failed,
    /// Exit 1, but 0 from `flow abort` itself.
    Aborted,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Handout {
    pub role: Role,
    /// The subagent to start. Null when the calling agent plays the role itself.
    pub subagent: Option<String>,
    /// Whether this goes to the agent that had the same `session` before, and not to a fresh one.
    pub continues: bool,
    pub session: String,
    /// Whether this is the one chance to correct a reply.
    pub is_correction: bool,
    /// Where it works: the project, or a read-only copy.
    pub folder: PathBuf,
    pub may_write: bool,
    pub prompt: String,
    /// Holds the prompt, after all that was said in the session so far.
    pub prompt_file: PathBuf,
    /// The JSON Schema of the reply.
    pub reply_schema: Value,
}

impl Report {
    fn blank(workflow: &str, run: &str, folder: &Path) -> Self {
        Self {
            schema: SCHEMA,
            workflow: workflow.to_owned(),
            run: run.to_owned(),
            state: State::Aborted,
            summary: String::new(),
            next: None,
            request: 0,
            assignment: None,
            question: None,
            details: Value::Null,
            progress: Vec::new(),
            notes: Vec::new(),
            transcript: Transcript::file_in(folder),
        }
    }

    pub(super) fn of_lost_run(shelf: &Path, run: String, why: &str) -> Self {
        let summary = format!("The run was aborted, and no file was changed. {why}");
        Self { summary, ..Self::blank("unknown", &run, &shelf.join(&run)) }
    }

    pub(super) fn of(saved: &Saved, folder: &Path, is_running: bool) -> Self {
        let mut report = Self {
            request: saved.requests,
            progress: saved.told.progress.clone(),
            notes: saved.told.notes.clone(),
            ..Self::blank(&saved.name, &saved.id, folder)
        };
        let is_callers = saved.is_callers();
        report.state = match &saved.step {
            Step::Ended(outcome) => {
                (report.summary, report.details) =
                    (outcome.summary.clone(), outcome.details.clone());
                report.state = outcome.ending.into();
                return report;
            }
            _ if is_running => State::Running,
            Step::Play(part) if is_callers => {
                report.assignment = Some(Handout::of(part, saved, folder));
                State::Waiting
            }
            Step::Ask(question) => {
                report.question = Some(question.clone());
                let can_relay = is_callers && !question.needs_consent;
                if can_relay { State::Waiting } else { State::NeedsPerson }
            }
            _ => State::Interrupted,
        };
        (report.summary, report.next) = (words::standing(&report), Some(words::next(&report)));
        report
    }

    /// Names the request for consent that the run waits at, so that a yes serves for no other.
    pub fn consent_id(&self) -> Option<String> {
        let question = self.question.as_ref().filter(|question| question.needs_consent)?;
        Some(digest([&self.run, &self.request.to_string(), &question.text])[..16].to_owned())
    }

    /// A chat reply is weak proof of a person, so it serves for a draft pull request alone.
    pub fn takes_a_chat_reply(&self) -> bool {
        matches!(self.workflow.as_str(), "pr" | "build") && self.consent_id().is_some()
    }

    /// Whether nothing more will happen in this run.
    pub fn has_ended(&self) -> bool {
        self.next.is_none()
    }
}

impl From<Ending> for State {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Success => Self::Success,
            Ending::Failed => Self::Failed,
            Ending::NeedsPerson => Self::NeedsPerson,
            Ending::Aborted => Self::Aborted,
        }
    }
}

impl Handout {
    fn of(part: &Part, saved: &Saved, run_folder: &Path) -> Self {
        Self {
            role: part.assignment.role,
            subagent: part.assignment.role.subagent(),
            continues: saved.sessions.contains_key(&part.session),
            session: part.session.clone(),
            is_correction: part.is_correction,
            folder: part.folder.clone(),
            may_write: part.assignment.permit != Permit::Nothing,
            prompt: part.prompt.clone(),
            prompt_file: run_folder.join(PROMPT_FILE),
            reply_schema: part.assignment.schema.clone(),
        }
    }
}
