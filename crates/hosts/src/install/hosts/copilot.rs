//! Copilot CLI. It offers each skill as a slash command, and has no others.

use std::path::PathBuf;

use serde_json::json;

use super::{Adapter, HookForm, Rendered, listed_server};
use crate::install::catalog::Prompt;
use crate::install::part::Item;
use crate::install::site::Site;
use crate::{Event, Host};

const HOOKS: HookForm = HookForm {
    host: Host::Copilot,
    events: ["sessionStart", "userPromptSubmitted", "preToolUse", "agentStop"],
    is_grouped: false,
    // It logs a failed hook and goes on, except that it denies the tool call.
    fallback: |event| if event == Event::Tool { "echo '{}'" } else { "exit 1" },
    define: |_, line, seconds| json!({"type": "command", "bash": line, "timeoutSec": seconds}),
};

pub(super) struct Copilot;

impl Adapter for Copilot {
    fn programs(&self) -> &'static [&'static str] {
        &["copilot"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.either(".github", site.named_by("COPILOT_HOME", ".copilot"))
    }

    fn sign(&self, site: &Site) -> PathBuf {
        site.either(".github/copilot-instructions.md", self.folder(site))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let text = prompt.named_markdown("tools: [read, search]\n");
        Some((format!("agents/{}.agent.md", prompt.name), text))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        HOOKS.items(&self.folder(site).join("hooks/truegreen.json"), site.scope)
    }

    fn server(&self, site: &Site) -> Item {
        let file = site.either(".github/mcp.json", self.folder(site).join("mcp-config.json"));
        listed_server(
            file,
            |program| json!({"type": "local", "command": program, "args": ["mcp"], "tools": ["*"]}),
        )
    }
}
