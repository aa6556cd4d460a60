//! A small client for the parts of GitHub that truegreen uses.
//!
//! [`Client::connect`] finds a token and the repository; the modules under `endpoints` add the calls. A token goes
//! to the server that it was issued for, in a header, and nowhere else. Nothing here can merge, or move a branch.

mod client;
mod device;
mod endpoints;
mod error;
mod http;
mod platform;
mod remote;
mod retry;
mod server;
#[cfg(test)]
mod tests;
mod token;

use std::path::PathBuf;
use std::time::Duration;

pub use client::{Client, Repository};
pub use endpoints::git::{Commit, NewFile, Tree, TreeEntry};
pub use endpoints::history::{Labelling, Review, WorkflowRun};
pub use endpoints::labels::Label;
pub use endpoints::people::Account;
pub use endpoints::pulls::{Branch, ChangedFile, NewPull, Opened, Pull};
pub use error::{Error, Result};
pub use remote::{Remote, Slug};
pub use server::Server;
pub use token::token_variables;

/// What the client needs from the program around it.
pub trait Surroundings {
    fn variable(&self, name: &str) -> Option<String>;

    /// What `gh auth token --hostname HOST` prints.
    fn gh_token(&self, host: &str) -> Option<String>;

    /// Where the device flow keeps its tokens.
    fn token_folder(&self) -> Option<PathBuf>;

    /// A line for the person: a code to enter, or the reason for a wait.
    fn tell(&self, line: &str);

    /// Fails with [`Error::Interrupted`] if the wait is cut short.
    fn wait(&self, time: Duration) -> Result<()>;
}

/// A variable that holds more than white space.
fn setting(around: &dyn Surroundings, name: &str) -> Option<String> {
    around.variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
