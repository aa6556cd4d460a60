//! The `[agents]` table: who plays each role of a workflow, with which model, and for how long.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;

use crate::ConfigError;
use crate::parse::Source;
use crate::schema::Spanned;

/// The roles that have a table of their own.
pub const ROLES: [&str; 8] = [
    "author",
    "reviewer",
    "refiner",
    "analyst",
    "test-writer",
    "test-reviewer",
    "implementer",
    "refactorer",
];

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Agents {
    every_role: Choice,
    roles: BTreeMap<&'static str, Choice>,
    /// Agents beside the presets, by name.
    pub custom: BTreeMap<String, Launch>,
}

/// A shell line, and how to talk to the program that it starts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Launch {
    Acp(String),
    Command(String),
}

/// Who plays one role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Casting<'a> {
    pub agent: &'a str,
    pub model: Option<&'a str>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Choice {
    agent: Option<String>,
    model: Option<String>,
    seconds: Option<u64>,
}

impl Agents {
    /// The agent that `[agents]` itself names.
    pub fn default_agent(&self) -> Option<&str> {
        self.every_role.agent.as_deref()
    }

    /// `named` plays the role unless the config gives it to another agent.
    pub fn casting<'a>(&'a self, role: &str, named: &'a str) -> Casting<'a> {
        let own = self.roles.get(role);
        let own_agent = own.and_then(|own| own.agent.as_deref());
        let agent = own_agent.unwrap_or(named);
        // A model's name means nothing to any agent but the one that it was chosen for.
        let is_usual = agent == self.default_agent().unwrap_or(named);
        let own_model = own.and_then(|own| own.model.as_deref());
        let model = own_model.filter(|_| own_agent.is_some() || is_usual).or(self
            .every_role
            .model
            .as_deref()
            .filter(|_| is_usual));
        Casting { agent, model }
    }

    /// For each time that the role is asked.
    pub fn time_limit(&self, role: &str) -> Duration {
        let seconds = self.roles.get(role).and_then(|own| own.seconds).or(self.every_role.seconds);
        seconds.map_or(DEFAULT_TIME_LIMIT, Duration::from_secs)
    }

    pub(super) fn overridden_by(mut self, project: &Self) -> Self {
        if self.every_role.is_recast_by(&project.every_role) {
            let inheriting = self.roles.values_mut().filter(|role| role.agent.is_none());
            inheriting.for_each(|role| role.model = None);
        }
        self.every_role.override_with(&project.every_role);
        for (role, choice) in &project.roles {
            self.roles.entry(role).or_default().override_with(choice);
        }
        self.custom.extend(project.custom.clone());
        self
    }
}

impl Choice {
    fn is_recast_by(&self, other: &Self) -> bool {
        matches!((&self.agent, &other.agent), (Some(old), Some(new)) if old != new)
    }

    fn override_with(&mut self, other: &Self) {
        if self.is_recast_by(other) {
            self.model = None;
        }
        self.agent = other.agent.clone().or(self.agent.take());
        self.model = other.model.clone().or(self.model.take());
        self.seconds = other.seconds.or(self.seconds);
    }
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
#[serde(expecting = "a table such as [agents]")]
pub(crate) struct RawAgents {
    /// The agent for `--agent default`: a preset, or a custom one.
    agent: Option<Spanned<String>>,
    /// The model, as that agent names it.
    model: Option<Spanned<String>>,
    /// The time limit of each turn. Default: 30 minutes.
    #[schemars(with = "Option<String>")]
    timeout: Option<Spanned<Value>>,
    /// Repairs the change in `review`.
    author: RawChoice,
    /// Reviews the change in `review`.
    reviewer: RawChoice,
    /// Drafts the spec in `refine`.
    refiner: RawChoice,
    /// Says what is there already in `tdd`.
    analyst: RawChoice,
    /// Writes the tests in `tdd` and `cover`.
    test_writer: RawChoice,
    /// Reviews the tests in `tdd`.
    test_reviewer: RawChoice,
    /// Makes the tests pass in `tdd`.
    implementer: RawChoice,
    /// Tidies the code in `tdd`.
    refactorer: RawChoice,
    /// Agents of your own, by name. One with a preset's name changes how that preset is started.
    custom: BTreeMap<Spanned<String>, RawLaunch>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [agents.reviewer]")]
struct RawChoice {
    /// Plays this role, whichever `--agent` is named.
    agent: Option<Spanned<String>>,
    /// The role's model.
    model: Option<Spanned<String>>,
    /// The time limit of the role's turns.
    #[schemars(with = "Option<String>")]
    timeout: Option<Spanned<Value>>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [agents.custom.NAME]")]
struct RawLaunch {
    /// A shell line that starts a program which speaks ACP.
    acp: Option<Spanned<String>>,
    /// In place of `acp`, a shell line that reads the prompt and prints the reply.
    command: Option<Spanned<String>>,
}

impl Source<'_> {
    pub(crate) fn agents(&self, raw: &RawAgents) -> Result<Agents, ConfigError> {
        let RawAgents { agent, model, timeout, .. } = raw;
        let every_role =
            RawChoice { agent: agent.clone(), model: model.clone(), timeout: timeout.clone() };
        let mut agents = Agents { every_role: self.choice(&every_role)?, ..Agents::default() };
        let tables = [
            &raw.author,
            &raw.reviewer,
            &raw.refiner,
            &raw.analyst,
            &raw.test_writer,
            &raw.test_reviewer,
            &raw.implementer,
            &raw.refactorer,
        ];
        for (role, table) in ROLES.into_iter().zip(tables) {
            agents.roles.insert(role, self.choice(table)?);
        }
        agents.roles.retain(|_, choice| *choice != Choice::default());
        for (name, launch) in &raw.custom {
            agents.custom.insert(name.get_ref().clone(), self.launch(name, launch)?);
        }
        Ok(agents)
    }

    fn choice(&self, raw: &RawChoice) -> Result<Choice, ConfigError> {
        Ok(Choice {
            agent: self.filled("agent", raw.agent.as_ref())?,
            model: self.filled("model", raw.model.as_ref())?,
            seconds: raw.timeout.as_ref().map(|timeout| self.seconds(timeout)).transpose()?,
        })
    }

    fn launch(&self, name: &Spanned<String>, raw: &RawLaunch) -> Result<Launch, ConfigError> {
        let acp = self.filled("acp", raw.acp.as_ref())?;
        match (acp, self.filled("command", raw.command.as_ref())?) {
            (Some(line), None) => Ok(Launch::Acp(line)),
            (None, Some(line)) => Ok(Launch::Command(line)),
            _ => Err(self.error(
                name,
                format!("agent `{name}` needs one way to be started"),
                "give either `acp = \"…\"` or `command = \"…\"`",
            )),
        }
    }

    fn filled(
        &self,
        key: &str,
        value: Option<&Spanned<String>>,
    ) -> Result<Option<String>, ConfigError> {
        let Some(value) = value else { return Ok(None) };
        match value.get_ref().trim() {
            "" => Err(self.error(value, format!("`{key}` is empty"), "fill it in, or remove it")),
            text => Ok(Some(text.to_owned())),
        }
    }
}
