//! Workflows in which a model writes and the program decides.
//!
//! A [`Workflow`] holds the rules, and makes requests. The driver serves them, by starting an
//! [`Agent`] or by handing the request to the agent that called it. It saves the run at every
//! step, checks each reply against its schema, and undoes what a role's permit does not allow.

mod agent;
mod assignment;
pub mod build;
pub mod cover;
mod desk;
mod error;
mod files;
mod flow;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod github;
mod markdown;
mod permit;
mod phrasing;
pub mod pr;
mod prompts;
pub mod refine;
mod reply;
pub mod review;
mod run;
mod spec;
pub mod tdd;
mod tokens;
mod transcript;
mod workflow;

pub use agent::{Agent, Driver, Exchange, Turn};
pub use assignment::{Fault, Role};
pub use desk::Watcher;
pub use error::{Error, Result};
pub use flow::Flow;
pub use prompts::built_in_prompts;
pub use reply::MOST_REPLY_BYTES;
pub use run::{Handout, Operator, Report, Response, Runs, State, is_in_a_role};
pub use truegreen_engine::Against;
pub use workflow::{Answer, Question, Workflow};

// Workflows are written in this crate alone.
use assignment::{Assignment, Done, Replied, Reply, RoleFailed, Undone, Work};
use desk::Desk;
use permit::{Edit, Permit, Ruling};
use truegreen_engine::Examined;
use truegreen_system::Checkpoint;
use workflow::{Check, Ending, Event, Outcome, Request, Site};

/// Fails once a signal has come, for an [`Operator`] that waits for a person.
pub fn check_interrupt() -> Result<()> {
    Ok(truegreen_system::process::check_interrupt()?)
}
