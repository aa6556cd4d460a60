//! Codex. It has no slash commands: `$skill-name` in a prompt does their job.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::Document;

use super::{Adapter, HookForm, Obstacle, Rendered, claude, has_working_stop};
use crate::install::catalog::Prompt;
use crate::install::draft::Draft;
use crate::install::error::Result;
use crate::install::json::Located;
use crate::install::part::{Item, Kind};
use crate::install::site::Site;
use crate::install::toml;
use crate::{Host, Scope};

const HOOKS: HookForm = HookForm { host: Host::Codex, ..claude::HOOKS };

pub(super) struct Codex;

impl Adapter for Codex {
    fn programs(&self) -> &'static [&'static str] {
        &["codex"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.either(".codex", site.named_by("CODEX_HOME", ".codex"))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let mut keys = vec![
            ("name", prompt.name),
            ("description", prompt.description),
            ("developer_instructions", prompt.body),
        ];
        keys.extend(prompt.only_reads.then_some(("sandbox_mode", "read-only")));
        Some((format!("agents/{}.toml", prompt.name), toml::strings(&keys)))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        HOOKS.items(&self.folder(site).join("hooks.json"), site.scope)
    }

    fn server(&self, site: &Site) -> Item {
        Item::new(Kind::McpServer, toml::Server { file: self.folder(site).join("config.toml") })
    }

    fn obstacles(&self, site: &Site, draft: &Draft) -> Result<Vec<Obstacle>> {
        let main = main_checkout(site);
        let config = |site: &Site| {
            let file = self.folder(site).join("config.toml");
            toml::parse(&file, draft.read(&file)?.unwrap_or_default())
        };
        let (own, users) =
            (config(&site.with_scope(Scope::Local))?, config(&site.with_scope(Scope::Global))?);
        let mut faults = Vec::new();
        let mut switches = [&own, &users].into_iter().flat_map(|config| {
            ["hooks", "codex_hooks"].map(|name| setting(config, &["features", name])?.as_bool())
        });
        if switches.find_map(|switch| switch) == Some(false) {
            faults.push(
                "Codex runs no hooks: remove `hooks = false` from [features] in its config.toml"
                    .to_owned(),
            );
        }
        let level = [site, &main].into_iter().find_map(|site| {
            setting(&users, &["projects", &site.project.to_string_lossy(), "trust_level"])?.as_str()
        });
        if site.scope == Scope::Local && level != Some("trusted") {
            faults.push("Codex does not trust this project, and so ignores its hooks: start `codex` here and trust it".to_owned());
        }
        let file = self.folder(&main).join("hooks.json");
        let hooks = HOOKS
            .entries(&file, site.scope)
            .map(|entry| entry.locate(draft))
            .collect::<Result<Vec<_>>>()?;
        if hooks.iter().flatten().any(|hook| !is_trusted(hook, &file, &users)) {
            faults.push("Codex silently skips hooks that you have not trusted: start `codex`, and trust truegreen's under /hooks".to_owned());
        }
        if file != self.folder(site).join("hooks.json") && hooks.iter().all(Option::is_none) {
            faults.push(format!(
                "Codex takes a linked worktree's hooks from the main one: install in {} too",
                main.project.display()
            ));
        }
        Ok(faults.into_iter().map(Obstacle::Fault).collect())
    }

    /// Trusted global hooks must not leave the gate to local ones that Codex skips.
    fn holds_the_stop(&self, site: &Site) -> bool {
        let is_heeded = |site: &Site| {
            self.obstacles(site, &Draft::view(site)).is_ok_and(|found| found.is_empty())
        };
        let global = site.with_scope(Scope::Global);
        has_working_stop(&self.hooks(&main_checkout(site)), site)
            && (is_heeded(site)
                || !is_heeded(&global)
                || !has_working_stop(&self.hooks(&global), site))
    }
}

/// The site itself, unless its project is a linked worktree.
fn main_checkout(site: &Site) -> Site {
    Site { project: truegreen_system::main_checkout(&site.project), ..site.clone() }
}

fn setting<'a>(config: &'a Document<String>, keys: &[&str]) -> Option<&'a toml_edit::Item> {
    keys.iter().try_fold(config.as_item(), |table, key| table.get(key))
}

/// Codex records its trust by a hook's place in its file, as a hash of the definition.
fn is_trusted(hook: &Located, file: &Path, users: &Document<String>) -> bool {
    let [_, event, group, _, index] = &hook.steps[..] else { return false };
    let words = event.chars().flat_map(|letter| {
        letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase())
    });
    let event: String = words.skip(1).collect();
    let key = format!("{}:{event}:{group}:{index}", file.display());
    let state = |field| setting(users, &["hooks", "state", &key, field]);
    let recorded = state("trusted_hash").and_then(|hash| hash.as_str());
    state("enabled").and_then(|enabled| enabled.as_bool()) != Some(false)
        && recorded.is_some_and(|recorded| hook.is_adorned || recorded == hash(&event, &hook.value))
}

/// Over the definition with its defaults filled in, and its keys in order.
fn hash(event: &str, hook: &Value) -> String {
    let mut full = json!({"async": false, "timeout": 600});
    for (key, value) in hook.as_object().into_iter().flatten() {
        full[key] = value.clone();
    }
    full.sort_all_objects();
    let digest = Sha256::digest(json!({"event_name": event, "hooks": [full]}).to_string());
    digest.iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}
