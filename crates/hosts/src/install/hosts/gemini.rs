//! Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use truegreen_system::real_path;

use super::{Adapter, HookForm, Obstacle, Rendered, listed_server, tell_the_user};
use crate::install::catalog::Prompt;
use crate::install::draft::Draft;
use crate::install::error::Result;
use crate::install::part::Item;
use crate::install::site::Site;
use crate::install::{json, toml};
use crate::{Host, Scope};

const HOOKS: HookForm = HookForm {
    host: Host::Gemini,
    events: ["SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent"],
    is_grouped: true,
    fallback: tell_the_user,
    define: |event, line, seconds| json!({"name": format!("truegreen-{}", event.name()), "type": "command", "command": line, "timeout": seconds * 1000}),
};

pub(super) struct Gemini;

fn base(site: &Site) -> PathBuf {
    site.either("", site.named_by("GEMINI_CLI_HOME", ""))
}

impl Adapter for Gemini {
    fn programs(&self) -> &'static [&'static str] {
        &["gemini"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        base(site).join(".gemini")
    }

    fn skills(&self, site: &Site) -> PathBuf {
        base(site).join(".agents/skills")
    }

    fn command(&self, prompt: &Prompt<'_>) -> Rendered {
        let body = prompt.body.replace("$ARGUMENTS", "{{args}}");
        let text = toml::strings(&[("description", prompt.description), ("prompt", &body)]);
        Some((format!("commands/{}.toml", prompt.name), text))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let text = prompt.named_markdown("tools: [read_file, grep_search, glob, list_directory]\n");
        Some((format!("agents/{}.md", prompt.name), text))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        HOOKS.items(&self.folder(site).join("settings.json"), site.scope)
    }

    fn server(&self, site: &Site) -> Item {
        listed_server(
            self.folder(site).join("settings.json"),
            |program| json!({"command": program, "args": ["mcp"]}),
        )
    }

    fn obstacles(&self, site: &Site, draft: &Draft) -> Result<Vec<Obstacle>> {
        let [own, users] =
            [Scope::Local, Scope::Global].map(|scope| self.folder(&site.with_scope(scope)));
        let files = [own.join("settings.json"), users.join("settings.json")];
        let settings = [json::read(draft, &files[0])?, json::read(draft, &files[1])?];
        let mut obstacles = Vec::new();
        let switches = || settings.iter().map(|settings| &settings["hooksConfig"]).zip(&files);
        let is_ours =
            |name: &Value| name.as_str().is_some_and(|name| name.starts_with("truegreen"));
        let all_off = switches()
            .find(|(set, _)| !set["enabled"].is_null())
            .filter(|(set, _)| set["enabled"] == false);
        let ours_off = || {
            switches().find(|(set, _)| {
                set["disabled"].as_array().is_some_and(|names| names.iter().any(is_ours))
            })
        };
        if let Some((_, file)) = all_off.or_else(ours_off) {
            obstacles.push(Obstacle::Fault(format!(
                "Gemini has hooks switched off: see hooksConfig in {}",
                site.show(file)
            )));
        }
        let asks = settings[1]["security"]["folderTrust"]["enabled"] != false
            && site.variable("GEMINI_CLI_TRUST_WORKSPACE").is_none_or(|value| value != "true");
        let list = site
            .variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
            .map_or_else(|| users.join("trustedFolders.json"), PathBuf::from);
        obstacles.extend(match distrust(&json::read(draft, &list)?, &site.project).filter(|_| asks) {
            Some(Distrust::Unasked) => Some(Obstacle::Question("Gemini runs hooks only in a trusted folder: start `gemini` here and trust it".to_owned())),
            Some(Distrust::Refused) => Some(Obstacle::Fault("Gemini was told not to trust this folder, and so runs no hooks: change that with /permissions".to_owned())),
            None => None,
        });
        Ok(obstacles)
    }
}

enum Distrust {
    Unasked,
    Refused,
}

/// The longest rule that covers the project decides.
fn distrust(rules: &Value, project: &Path) -> Option<Distrust> {
    let covers = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder.is_some_and(|folder| project.starts_with(real_path(folder)))
    };
    match rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len())
    {
        None => Some(Distrust::Unasked),
        Some((_, level)) => (level == "DO_NOT_TRUST").then_some(Distrust::Refused),
    }
}
