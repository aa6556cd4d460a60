//! The `[cover]` table, which only the user's own config may hold.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::ConfigError;
use crate::parse::Source;
use crate::schema::Spanned;

/// Where agent hosts keep their sessions and caches.
const AGENT_FOLDERS: &str = "~/.cache ~/.npm ~/.claude ~/.claude.json ~/.codex ~/.copilot \
    ~/.cursor ~/.gemini ~/.config/opencode ~/.local/share/opencode ~/.local/state/opencode";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    /// `owner/name`.
    pub repository: Option<String>,
    /// If set, it must be the repository's own.
    pub default_branch: Option<String>,
    pub publish: bool,
    pub draft: bool,
    pub lookback_days: u32,
    /// A shell line that installs the target's dependencies.
    pub setup: Option<String>,
    pub network: Network,
    /// `None` takes the strongest that works.
    pub sandbox: Option<Enforcer>,
    /// The names of more variables that the target's code gets.
    pub env: Vec<String>,
    /// More paths that the target's code may read. Each starts with `/` or `~/`.
    pub readable: Vec<String>,
    /// What the agent's own process may write, beside the snapshot.
    pub agent_writable: Vec<String>,
    /// For each trial of mutants.
    pub budget_seconds: u64,
}

/// When the target's code may use the network.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    #[default]
    Never,
    Setup,
    Always,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Enforcer {
    Bubblewrap,
    Landlock,
}

impl Cover {
    pub const MOST_LOOKBACK_DAYS: u32 = 365;
}

impl Default for Cover {
    fn default() -> Self {
        Self {
            repository: None,
            default_branch: None,
            publish: false,
            draft: false,
            lookback_days: 7,
            setup: None,
            network: Network::Never,
            sandbox: None,
            env: Vec::new(),
            readable: Vec::new(),
            agent_writable: AGENT_FOLDERS.split_whitespace().map(str::to_owned).collect(),
            budget_seconds: 120,
        }
    }
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [cover]")]
pub(super) struct RawCover {
    /// `owner/name`. A repository that was renamed or transferred is refused.
    repository: Option<Spanned<String>>,
    /// If set, a repository with another is refused. `--local` prefers the branch of this name.
    default_branch: Option<Spanned<String>>,
    /// Your consent to a branch and a pull request. Default: `false`.
    publish: bool,
    /// Open it as a draft. Default: `false`.
    draft: bool,
    /// How far back to read merges, from 1 to 365. Default: 7.
    lookback_days: Option<Spanned<i64>>,
    /// A shell line that installs dependencies in the sandbox: once to measure, and once for the
    /// agent's copy.
    setup: Option<String>,
    /// When the target's code may use the network. Default: `never`.
    network: Network,
    /// Default: the first that works.
    sandbox: Option<Enforcer>,
    /// Names of more variables for the target's code. GitHub's tokens are refused.
    env: Vec<Spanned<String>>,
    /// More paths that it may read, each from `/` or `~/`.
    readable: Vec<Spanned<String>>,
    /// What the agent's process may write, if it exists. Default: the known hosts' folders,
    /// `~/.cache` and `~/.npm`.
    agent_writable: Option<Vec<Spanned<String>>>,
    /// The time for each trial of mutants. Default: `"2m"`.
    #[schemars(with = "Option<String>")]
    budget: Option<Spanned<Value>>,
}

/// What a value must be, and how to make it so.
struct Form {
    fits: fn(&str) -> bool,
    name: &'static str,
    hint: &'static str,
}

const REPOSITORY: Form = Form {
    fits: |text| {
        let is_name = |name| is_made_of(name, "-_.") && !matches!(name, "." | "..");
        text.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
    },
    name: "a repository's name",
    hint: "write it as \"owner/name\"",
};
const BRANCH: Form = Form {
    fits: |text| is_made_of(text, "-_./+") && !text.starts_with('-') && !text.contains(".."),
    name: "a branch's name",
    hint: "give a name such as \"main\"",
};
const VARIABLE: Form = Form {
    fits: |text| is_made_of(text, "_"),
    name: "a variable's name",
    hint: "list names alone; the values come from the environment",
};
const PATH: Form = Form {
    fits: |text| text.starts_with('/') || text.starts_with("~/"),
    name: "a full path",
    hint: "start it with / or ~/",
};

fn is_made_of(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || signs.contains(it))
}

impl Source<'_> {
    pub(super) fn cover(&self, raw: &RawCover) -> Result<Cover, ConfigError> {
        let usual = Cover::default();
        let one = |value: &Option<_>, form| value.as_ref().map(|it| self.formed(it, form));
        let all = |values: &[_], form| -> Result<Vec<_>, _> {
            values.iter().map(|value| self.formed(value, form)).collect()
        };
        let (days, budget) = (raw.lookback_days.as_ref(), raw.budget.as_ref());
        let agent_writable = raw.agent_writable.as_deref();
        Ok(Cover {
            repository: one(&raw.repository, &REPOSITORY).transpose()?,
            default_branch: one(&raw.default_branch, &BRANCH).transpose()?,
            publish: raw.publish,
            draft: raw.draft,
            lookback_days: days.map_or(Ok(usual.lookback_days), |days| self.days(days))?,
            setup: raw.setup.clone().filter(|line| !line.trim().is_empty()),
            network: raw.network,
            sandbox: raw.sandbox,
            env: all(&raw.env, &VARIABLE)?,
            readable: all(&raw.readable, &PATH)?,
            agent_writable: agent_writable.map_or(Ok(usual.agent_writable), |it| all(it, &PATH))?,
            budget_seconds: budget.map_or(Ok(usual.budget_seconds), |it| self.seconds(it))?,
        })
    }

    fn formed(&self, value: &Spanned<String>, form: &Form) -> Result<String, ConfigError> {
        match value.get_ref().trim() {
            text if (form.fits)(text) => Ok(text.to_owned()),
            text => Err(self.error(value, format!("`{text}` is not {}", form.name), form.hint)),
        }
    }

    fn days(&self, days: &Spanned<i64>) -> Result<u32, ConfigError> {
        let most = Cover::MOST_LOOKBACK_DAYS;
        let fitting = u32::try_from(*days.get_ref()).ok().filter(|days| (1..=most).contains(days));
        fitting.ok_or_else(|| {
            let message = format!("`lookback_days` is not between 1 and {most}");
            self.error(days, message, "give a whole number of days")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    #[test]
    fn nothing_is_published_or_reached_unless_the_operator_says_so() {
        let cover = Settings::parse("[cover]\nrepository = \" acme/shop \"").unwrap().cover;
        assert_eq!(cover.repository.as_deref(), Some("acme/shop"));
        assert_eq!((cover.publish, cover.network, cover.lookback_days), (false, Network::Never, 7));
    }

    #[test]
    fn a_value_of_the_wrong_form_is_refused_at_its_line() {
        for (line, message) in [
            ("repository = \"https://example.com/acme/shop\"", "not a repository's name"),
            ("repository = \"acme/..\"", "not a repository's name"),
            ("default_branch = \"--all\"", "not a branch's name"),
            ("lookback_days = 0", "not between 1 and 365"),
            ("env = [\"A=1\"]", "not a variable's name"),
            ("readable = [\"tools\"]", "not a full path"),
            ("network = \"yes\"", "yes"),
            ("budget = 5", "not a length of time"),
        ] {
            let error = Settings::parse(&format!("[cover]\n{line}")).unwrap_err();
            assert!(error.line == 2 && error.message.contains(message), "{line}: {error}");
        }
    }
}
