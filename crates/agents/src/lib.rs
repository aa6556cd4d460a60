//! Starts the agents that play a workflow's roles.
//!
//! Each prompt gets a process group of its own, which is gone before the reply is returned, so
//! nothing that an agent started can write after its turn.

mod acp;
mod command;
mod platform;
mod preset;
mod process;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use truegreen_flows::{Agent, Driver, Error, Fault, Result, Role, Turn};
use truegreen_policy::settings::{Agents, Casting, Launch};

use self::preset::{PRESETS, Preset};

/// Stands for the agent that `[agents]` names.
const DEFAULT: &str = "default";

/// The agents of one run.
pub struct Cast {
    config: Agents,
    lead: Lead,
    /// The ACP session behind each of the run's session keys.
    sessions: HashMap<String, String>,
}

enum Lead {
    /// Plays each role that the config gives to no other.
    Named(String),
    /// Plays every role.
    Command(String),
}

impl Cast {
    /// `None` where the calling agent plays the roles. Nothing is started yet.
    pub fn of(driver: &Driver, config: Agents) -> Result<Option<Self>> {
        let lead = match driver {
            Driver::Caller => return Ok(None),
            Driver::Command(line) if line.trim().is_empty() => {
                let hint = "give a shell line that reads a prompt and prints a reply";
                return Err(Error::usage("--agent-command is empty", hint));
            }
            Driver::Command(line) => Lead::Command(line.clone()),
            Driver::Named(name) => Lead::Named(vetted(name, &config)?.to_owned()),
        };
        Ok(Some(Self { config, lead, sessions: HashMap::new() }))
    }
}

impl Agent for Cast {
    fn time_limit(&self, role: Role) -> Duration {
        self.config.time_limit(role.name())
    }

    fn ask(&mut self, turn: &Turn<'_>) -> Result<String, Fault> {
        let Casting { agent, model } = match &self.lead {
            Lead::Command(line) => return command::ask(line, None, turn),
            Lead::Named(name) => self.config.casting(turn.role.name(), name),
        };
        let preset = Preset::named(agent);
        let line = match (self.config.custom.get(agent), preset) {
            (Some(Launch::Command(line)), _) => return command::ask(line, model, turn),
            (Some(Launch::Acp(line)), _) => line.clone(),
            (None, Some(preset)) => preset
                .line()
                .map_err(|missing| Fault::Unavailable(format!("{missing}; {}", missing.hint())))?,
            (None, None) => return Err(Fault::Unavailable(format!("no agent is named `{agent}`"))),
        };
        let earlier = self.sessions.remove(turn.session).filter(|_| !turn.earlier.is_empty());
        let answer = acp::ask(&acp::Player { line: &line, preset, model }, earlier, turn)?;
        self.sessions.insert(turn.session.to_owned(), answer.session);
        Ok(answer.text)
    }
}

/// The lead's name, once every role is known to have an agent and the lead's program is found.
fn vetted<'a>(name: &'a str, config: &'a Agents) -> Result<&'a str> {
    let lead = match config.default_agent() {
        _ if name != DEFAULT || config.custom.contains_key(name) => name,
        Some(named) => named,
        None => {
            let hint = "set `agent` under [agents], or name one with --agent";
            return Err(Error::usage("the config names no default agent", hint));
        }
    };
    let presets = PRESETS.iter().map(|preset| preset.name);
    let own = config.custom.keys().map(String::as_str).filter(|own| Preset::named(own).is_none());
    let known: Vec<&str> = presets.chain(own).collect();
    let unknown = |message: String| {
        let hint =
            format!("use one of: {}; or define it as [agents.custom.NAME]", known.join(", "));
        Err(Error::usage(message, hint))
    };
    if !known.contains(&lead) {
        return unknown(format!("no agent is named `{lead}`"));
    }
    for role in Role::ALL {
        let Casting { agent, .. } = config.casting(role.name(), lead);
        if !known.contains(&agent) {
            return unknown(format!("[agents.{role}] names `{agent}`, and no agent is named so"));
        }
    }
    if let Some(preset) = Preset::named(lead).filter(|_| !config.custom.contains_key(lead)) {
        preset.line()?;
    }
    Ok(lead)
}
