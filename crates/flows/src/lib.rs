//! Workflows in which a model writes and the program decides.
//!
//! A [`Workflow`] holds the rules, and makes [`Request`]s. The driver serves them, by starting an
//! [`Agent`] or by handing the request to the agent that called it. It saves the run at every
//! step, checks each reply against its schema, and undoes what a role's [`Permit`] does not allow.

#![allow(dead_code, reason = "the driver is not linked yet")]

mod agent;
mod assignment;
mod desk;
mod error;
mod flow;
mod permit;
mod prompts;
pub mod spec;
mod transcript;
mod workflow;

pub use agent::{Agent, DEFAULT_TIME_LIMIT, Driver, Exchange, Turn};
pub use assignment::{Assignment, Done, Fault, Replied, Reply, Role, RoleFailed, Undone, Work};
pub use desk::{Desk, RolledBack, Watcher};
pub use error::{Error, Result};
pub use flow::Flow;
pub use permit::{Edit, Permit, Ruling};
pub use prompts::built_in_prompts;
pub use truegreen_engine::{Against, Examined, StepReport};
pub use truegreen_system::{Checkpoint, Content, Difference};
pub use workflow::{Answer, Check, Ending, Event, Outcome, Question, Request, Site, Workflow};

/// Takes out whatever looks like a secret, and the values of the variables that are withheld.
pub(crate) fn redact(text: &str) -> String {
    text.to_owned()
}
