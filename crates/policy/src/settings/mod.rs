//! The user's own config, and the parts of it that a project may change.

pub(crate) mod agents;
mod cover;
pub(crate) mod learn;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::agents::{Agents, Casting, Launch, ROLES};
pub use self::cover::{Cover, Enforcer, Network};
pub use self::learn::Learn;
use crate::parse::Source;
use crate::{Config, ConfigError};

/// From the platform's config folder.
pub const USER_CONFIG_FILE: &str = "truegreen/config.toml";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub agents: Agents,
    pub learn: Learn,
    pub cover: Cover,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "truegreen/config.toml")]
pub(crate) struct RawSettings {
    /// Who plays each role of a workflow.
    agents: agents::RawAgents,
    /// Whether and how skills are learned.
    learn: learn::RawLearn,
    /// Where and how `flow cover` works. A project cannot set it.
    cover: cover::RawCover,
}

impl Settings {
    /// Reads the text of the user's config.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let read = || {
            let raw: RawSettings =
                toml::from_str(text).map_err(|error| ConfigError::from_toml(text, &error))?;
            let source = Source::of(text);
            Ok(Self {
                agents: source.agents(&raw.agents)?,
                learn: source.learn(&raw.learn)?,
                cover: source.cover(&raw.cover)?,
            })
        };
        read().map_err(|error| ConfigError { file: USER_CONFIG_FILE, ..error })
    }

    /// What holds in a project: it overrides `[agents]`, and may only tighten `[learn]`.
    #[must_use]
    pub fn within(self, project: &Config) -> Self {
        Self {
            agents: self.agents.overridden_by(&project.agents),
            learn: self.learn.tightened_by(&project.learn),
            cover: self.cover,
        }
    }
}
