//! Cursor.

use std::path::PathBuf;

use serde_json::json;

use super::{Adapter, HookForm, Rendered, listed_server};
use crate::install::catalog::Prompt;
use crate::install::part::Item;
use crate::install::site::Site;
use crate::{Event, Host};

const HOOKS: HookForm = HookForm {
    host: Host::Cursor,
    events: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"],
    is_grouped: false,
    // It logs a failed hook and goes on, unless the exit code is 2.
    fallback: |_| "exit 1",
    define: |event, line, seconds| match event {
        // Its own limit of five follow-ups would overrule `retries`.
        Event::Stop => json!({"command": line, "timeout": seconds, "loop_limit": null}),
        _ => json!({"command": line, "timeout": seconds}),
    },
};

pub(super) struct Cursor;

impl Adapter for Cursor {
    fn programs(&self) -> &'static [&'static str] {
        &["cursor", "cursor-agent"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.base().join(".cursor")
    }

    fn skills(&self, site: &Site) -> PathBuf {
        site.either(".agents/skills", self.folder(site).join("skills"))
    }

    fn command(&self, prompt: &Prompt<'_>) -> Rendered {
        let body = prompt.body.replace("$ARGUMENTS", "whatever the user wrote after the command");
        Some((format!("commands/{}.md", prompt.name), body))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let text = prompt.named_markdown("readonly: true\n");
        Some((format!("agents/{}.md", prompt.name), text))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        HOOKS.items(&self.folder(site).join("hooks.json"), site.scope)
    }

    /// It does not start servers in the project's folder.
    fn server(&self, site: &Site) -> Item {
        listed_server(
            self.folder(site).join("mcp.json"),
            |program| json!({"type": "stdio", "command": program, "args": ["mcp", "-C", "${workspaceFolder}"]}),
        )
    }
}
