//! Claude Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Adapter, HookForm, Obstacle, Rendered, listed_server, tell_the_user};
use crate::install::catalog::Prompt;
use crate::install::draft::Draft;
use crate::install::error::Result;
use crate::install::json;
use crate::install::part::Item;
use crate::install::site::Site;
use crate::{Host, Scope};

pub(super) const HOOKS: HookForm = HookForm {
    host: Host::Claude,
    events: ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"],
    is_grouped: true,
    fallback: tell_the_user,
    define: |_, line, seconds| json!({"type": "command", "command": line, "timeout": seconds}),
};

pub(super) struct Claude;

impl Adapter for Claude {
    fn programs(&self) -> &'static [&'static str] {
        &["claude"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.either(".claude", site.named_by("CLAUDE_CONFIG_DIR", ".claude"))
    }

    /// It alone does not read `.agents/skills`.
    fn skills(&self, site: &Site) -> PathBuf {
        self.folder(site).join("skills")
    }

    fn command(&self, prompt: &Prompt<'_>) -> Rendered {
        Some((format!("commands/{}.md", prompt.name), prompt.markdown("")))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let text = prompt.named_markdown("tools: Read, Grep, Glob\n");
        Some((format!("agents/{}.md", prompt.name), text))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        HOOKS.items(&self.folder(site).join("settings.json"), site.scope)
    }

    fn server(&self, site: &Site) -> Item {
        listed_server(
            site.either(".mcp.json", state_file(site)),
            |program| json!({"type": "stdio", "command": program, "args": ["mcp"]}),
        )
    }

    fn obstacles(&self, site: &Site, draft: &Draft) -> Result<Vec<Obstacle>> {
        // The first of these to set a key decides it.
        let files = [
            site.project.join(".claude/settings.local.json"),
            site.project.join(".claude/settings.json"),
            self.folder(&site.with_scope(Scope::Global)).join("settings.json"),
        ];
        let mut settings =
            files.iter().map(|file| json::read(draft, file)).collect::<Result<Vec<_>>>()?;
        let mut obstacles = Vec::new();
        let switch = settings.iter().zip(&files).find(|(set, _)| !set["disableAllHooks"].is_null());
        if let Some((_, file)) = switch.filter(|(set, _)| set["disableAllHooks"] == true) {
            obstacles.push(Obstacle::Fault(format!(
                "Claude runs no hooks: remove disableAllHooks from {}",
                site.show(file)
            )));
        }
        if site.scope == Scope::Global {
            return Ok(obstacles);
        }
        let state = json::read(draft, &state_file(site))?;
        let projects =
            site.project.ancestors().map(|folder| &state["projects"][&*folder.to_string_lossy()]);
        if !projects.clone().any(|project| project["hasTrustDialogAccepted"] == true) {
            obstacles.push(Obstacle::Question("Claude does not trust this folder yet: start `claude` here and answer yes (`claude -p` does not ask)".to_owned()));
        }
        settings.extend(projects.take(1).cloned());
        if !settings.iter().any(has_answered_for_server) {
            obstacles.push(Obstacle::Question("Claude has not approved the MCP server in .mcp.json yet: start `claude` here and allow truegreen".to_owned()));
        }
        Ok(obstacles)
    }
}

fn state_file(site: &Site) -> PathBuf {
    site.named_by("CLAUDE_CONFIG_DIR", "").join(".claude.json")
}

fn has_answered_for_server(settings: &Value) -> bool {
    let lists = |key: &str| {
        settings[key].as_array().is_some_and(|names| names.contains(&"truegreen".into()))
    };
    settings["enableAllProjectMcpServers"] == true
        || lists("enabledMcpjsonServers")
        || lists("disabledMcpjsonServers")
}
