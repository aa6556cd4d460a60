//! The agents that need no config, and how each is kept to what a role may do.

use serde_json::{Map, Value, json};
use truegreen_flows::{Error, Result};
use truegreen_system::which;

pub(crate) struct Preset {
    pub name: &'static str,
    program: &'static str,
    arguments: &'static str,
    package: &'static str,
    /// How a person logs in.
    pub login: &'static str,
    /// The host's modes for a role that only reads, and for one that writes. Plan modes are
    /// passed over: they let a shell write, and change what the model is asked to do.
    modes: [&'static str; 2],
    /// What no mode can set, by whether the role may write.
    pub variable: fn(bool) -> Option<(String, String)>,
}

pub(crate) const PRESETS: [Preset; 4] = [
    Preset {
        name: "claude",
        program: "claude-agent-acp",
        arguments: "",
        package: "@agentclientprotocol/claude-agent-acp",
        login: "run `claude` and then /login, or set ANTHROPIC_API_KEY",
        modes: ["default", "default"],
        // It would spend a request on guessing the next prompt.
        variable: |_| Some(("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION".to_owned(), "false".to_owned())),
    },
    Preset {
        name: "codex",
        program: "codex-acp",
        arguments: "",
        package: "@agentclientprotocol/codex-acp",
        login: "run `codex login`",
        modes: ["read-only", "workspace-write"],
        variable: |_| None,
    },
    Preset {
        name: "gemini",
        program: "gemini",
        arguments: " --acp",
        package: "@google/gemini-cli",
        login: "run `gemini` and sign in, or set GEMINI_API_KEY",
        modes: ["default", "default"],
        variable: |_| None,
    },
    Preset {
        name: "opencode",
        program: "opencode",
        arguments: " acp",
        package: "@opencode/cli",
        login: "run `opencode auth login`",
        modes: ["build", "build"],
        variable: |may_write| (!may_write).then(opencode_with_reading_tools),
    },
];

impl Preset {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    /// The shell line that starts it, if its program is on PATH. Nothing is ever fetched.
    pub(crate) fn line(&self) -> Result<String> {
        let Self { name, program, arguments, package, .. } = self;
        match which(program, &std::env::var_os("PATH").unwrap_or_default()) {
            Some(_) => Ok(format!("exec {program}{arguments}")),
            None => Err(Error::new(
                "no_agent",
                format!("the agent `{name}` needs `{program}`, which is not on PATH"),
                format!("install it with: npm install -g {package}"),
            )),
        }
    }

    pub(crate) fn mode(&self, may_write: bool) -> &'static str {
        self.modes[usize::from(may_write)]
    }
}

/// OpenCode edits and runs commands without asking, so a reader is not given those tools.
fn opencode_with_reading_tools() -> (String, String) {
    const NAME: &str = "OPENCODE_CONFIG_CONTENT";
    let users = std::env::var(NAME).ok().and_then(|text| serde_json::from_str(&text).ok());
    let mut config: Map<String, Value> = users.unwrap_or_default();
    let tools = json!({"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"});
    config.insert("permission".to_owned(), tools);
    (NAME.to_owned(), Value::from(config).to_string())
}
