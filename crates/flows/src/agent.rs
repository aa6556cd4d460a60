//! What an agent must offer, for a workflow to start it.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use truegreen_system::Sandbox;

use crate::{Fault, Role};

/// For a role that the config gives no other.
pub(crate) const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// Plays every role of a run. Dropping it ends whatever it started.
pub trait Agent {
    fn time_limit(&self, _role: Role) -> Duration {
        DEFAULT_TIME_LIMIT
    }

    /// Returns the text of the reply. By then the agent has stopped writing, even after a fault.
    ///
    /// It returns soon after a signal, with any fault; the driver then sees the signal for itself.
    fn ask(&mut self, turn: &Turn<'_>) -> Result<String, Fault>;
}

/// One prompt to one role.
pub struct Turn<'a> {
    pub role: Role,
    /// A new key is a fresh agent, and a repeated one the same agent.
    pub session: &'a str,
    /// What was said in this session so far. An agent that does not remember it, such as a command
    /// or one started after a kill, is given [`Turn::prompt_with_history`].
    pub earlier: &'a [Exchange],
    pub prompt: &'a str,
    /// The same throughout a session.
    pub folder: &'a Path,
    /// What its process must be started in.
    pub sandbox: Option<&'a Sandbox>,
    pub may_write: bool,
    pub time_limit: Duration,
    /// Variables to set, `TRUEGREEN_ROLE` among them.
    pub env: &'a [(String, String)],
    /// Variables to remove.
    pub withheld: &'a [String],
    /// A file for the agent's standard error. The driver moves it into the transcript, redacted.
    pub log: &'a Path,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub prompt: String,
    pub reply: String,
}

impl Turn<'_> {
    pub fn prompt_with_history(&self) -> String {
        with_history(self.earlier, self.prompt)
    }
}

pub(crate) fn with_history(earlier: &[Exchange], prompt: &str) -> String {
    let heading = if earlier.is_empty() { "" } else { "# Now\n\n" };
    let earlier = earlier.iter().map(|Exchange { prompt, reply }| {
        format!("# Earlier, you were asked\n\n{prompt}\n\n# You replied\n\n{reply}\n\n")
    });
    format!("{}{heading}{prompt}", earlier.collect::<String>())
}

/// Who plays the roles. It is saved with the run, so that `flow next` resumes with the same.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// The agent that is already in the conversation.
    #[default]
    Caller,
    /// `--agent NAME`
    Named(String),
    /// `--agent-command CMD`
    Command(String),
}
