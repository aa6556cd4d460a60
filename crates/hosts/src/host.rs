//! The hosts, the moments at which they call us, and the places where we can be installed.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Claude,
    Codex,
    OpenCode,
    Gemini,
    Cursor,
    Copilot,
}

impl Host {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::OpenCode, Self::Gemini, Self::Cursor, Self::Copilot];

    /// As it is typed on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::OpenCode => "opencode",
            Self::Gemini => "gemini",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Start,
    Prompt,
    Tool,
    Stop,
}

impl Event {
    pub const ALL: [Self; 4] = [Self::Start, Self::Prompt, Self::Tool, Self::Stop];

    /// As it is typed on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Prompt => "prompt",
            Self::Tool => "tool",
            Self::Stop => "stop",
        }
    }

    /// How long a host is told to wait for the hook. Codex withdraws its trust if this changes.
    pub(crate) fn time_limit(self) -> Duration {
        Duration::from_secs(if self == Self::Stop { 600 } else { 30 })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// In one project.
    Local,
    /// In the user's home, for every project.
    Global,
}
