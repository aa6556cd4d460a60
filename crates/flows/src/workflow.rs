//! A workflow is a state machine: it takes an event, and answers with a request.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use truegreen_core::{Profile, excerpt};
use truegreen_engine::{Against, Examined};
use truegreen_system::Sandbox;

use crate::{Assignment, Desk, Edit, Error, Replied, Reply, Result, RoleFailed, Ruling};

/// The rules of one workflow. Its value is its state, which is saved before every request.
pub trait Workflow: Serialize + DeserializeOwned {
    /// As in `truegreen flow NAME`.
    fn name(&self) -> &'static str;

    /// Takes the answer to the last request, and makes the next.
    ///
    /// If this fails or the process is killed, the state is not saved and the same event comes
    /// again, so whatever is done here must be safe to repeat. A run whose very first step fails
    /// leaves nothing behind.
    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request>;

    /// What is wrong with a reply that fits its schema, in words for the agent. An objection, or
    /// an error from [`Reply::parse`], uses up the agent's one chance to correct.
    fn vet(&self, _reply: &Reply, _desk: &Desk<'_>) -> Result<Option<String>> {
        Ok(None)
    }

    /// Rules on one edit of a role that has [`crate::Permit::Own`].
    fn rule_on(&self, _edit: &Edit) -> Ruling {
        Ruling::Undo("this role may change no file".to_owned())
    }

    /// Where the work is done, if not in the user's project. While this is set, it is the desk's
    /// project: roles, permits, checkpoints and checks all apply there.
    fn site(&self) -> Option<Site> {
        None
    }

    /// Removes what it made for itself, however the run ends. `desk` is on the user's project.
    fn clear_away(&self, _desk: &Desk<'_>) {}
}

/// A folder that a workflow made for itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    pub folder: PathBuf,
    /// Confines each agent that is started there.
    pub sandbox: Option<Sandbox>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Answered by [`Event::Replied`] or [`Event::RoleFailed`].
    Ask(Assignment),
    /// Answered by [`Event::Checked`] or [`Event::NotChecked`].
    Check(Check),
    /// Answered by [`Event::Answered`].
    Person(Question),
    Finish(Outcome),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Started,
    Replied(Replied),
    RoleFailed(RoleFailed),
    /// Never saved: a run that was killed checks again.
    #[serde(skip)]
    Checked(Box<Examined>),
    /// There was nothing to run, or the config does not parse. Holds the reason.
    NotChecked(String),
    Answered(Answer),
}

impl Event {
    /// The error for an event that answers no request of the workflow's phase.
    pub fn unexpected(&self) -> Error {
        Error::OutOfStep(match self {
            Self::Started => "a start",
            Self::Replied(_) => "a reply",
            Self::RoleFailed(_) => "a role's failure",
            Self::Checked(_) | Self::NotChecked(_) => "a check",
            Self::Answered(_) => "an answer",
        })
    }
}

/// A run of the gate on the working tree.
///
/// One against a checkpoint is the workflow's own: it leaves no receipt, and the task neither
/// remembers its failures nor is settled by it. Any other is an ordinary `check`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    pub against: Against,
    pub profile: Profile,
}

impl Check {
    /// Takes a `&Checkpoint` or an [`Against`].
    pub fn new(against: impl Into<Against>, profile: Profile) -> Self {
        Self { against: against.into(), profile }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    pub text: String,
    /// If there are any, the answer is one of them.
    pub choices: Vec<String>,
    /// A yes or no that only a person's own word can give. The calling agent may relay the answer
    /// to any other question.
    pub needs_consent: bool,
}

impl Question {
    /// Answered by [`Answer::Text`], which may be empty.
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), choices: Vec::new(), needs_consent: false }
    }

    /// Answered by [`Answer::Text`], which is one of the choices.
    pub fn choice(text: impl Into<String>, choices: Vec<String>) -> Self {
        Self { choices, ..Self::plain(text) }
    }

    /// Answered by [`Answer::Consent`].
    pub fn consent(text: impl Into<String>) -> Self {
        Self { needs_consent: true, ..Self::plain(text) }
    }

    /// The text, and the choices with their numbers.
    pub fn with_choices(&self) -> String {
        let choices =
            self.choices.iter().zip(1..).map(|(choice, at)| format!("\n  {at}. {choice}"));
        self.text.clone() + &choices.collect::<String>()
    }

    /// What an answer stands for. A choice may be given by its number.
    pub fn understand(&self, answer: &str) -> Result<String> {
        let answer = answer.trim();
        if self.choices.is_empty() {
            return Ok(answer.to_owned());
        }
        let exact = self.choices.iter().find(|choice| *choice == answer);
        let alike = || self.choices.iter().find(|choice| choice.eq_ignore_ascii_case(answer));
        let numbered = || self.choices.get(answer.parse::<usize>().ok()?.checked_sub(1)?);
        exact.or_else(alike).or_else(numbered).cloned().ok_or_else(|| {
            let hint =
                format!("answer with one of these, or its number: {}", self.choices.join(", "));
            Error::usage(format!("`{}` is not one of the choices", excerpt(answer, 1)), hint)
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Text(String),
    /// `via` says how the person's word arrived, such as `terminal`.
    Consent {
        given: bool,
        via: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub ending: Ending,
    /// For people. The first line says what happened.
    pub summary: String,
    /// For programs. Each workflow's page describes its own.
    pub details: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Success,
    Failed,
    NeedsPerson,
    Aborted,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Success => "SUCCESS",
            Self::Failed => "FAILED",
            Self::NeedsPerson => "NEEDS A PERSON",
            Self::Aborted => "ABORTED",
        })
    }
}

impl Outcome {
    pub fn new(ending: Ending, summary: impl Into<String>) -> Self {
        Self { ending, summary: summary.into(), details: Value::Null }
    }

    pub fn with(self, details: &impl Serialize) -> Self {
        Self { details: serde_json::to_value(details).expect("details have string keys"), ..self }
    }
}
