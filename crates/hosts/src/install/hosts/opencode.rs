//! OpenCode 1 and 2, which read the same files. A plugin stands in for hook commands.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Adapter, Rendered};
use crate::Scope;
use crate::hook::OPENCODE_PLUGIN;
use crate::install::catalog::Prompt;
use crate::install::draft::Draft;
use crate::install::error::Result;
use crate::install::json::{self, Entry, Place};
use crate::install::part::{Document, Item, Kind, Part, Present};
use crate::install::site::Site;

/// How the one line of the plugin that differs between installs begins.
const INSTALLED: &str = "const INSTALLED = { program: ";

pub(super) struct OpenCode;

impl OpenCode {
    /// The files that may hold its settings, the usual one first.
    fn configs(&self, site: &Site) -> Vec<PathBuf> {
        let mut folders = vec![site.either("", self.folder(site)), self.folder(site)];
        folders.dedup();
        folders
            .iter()
            .flat_map(|folder| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)))
            .collect()
    }
}

impl Adapter for OpenCode {
    fn programs(&self) -> &'static [&'static str] {
        &["opencode"]
    }

    fn folder(&self, site: &Site) -> PathBuf {
        site.either(".opencode", site.named_by("XDG_CONFIG_HOME", ".config").join("opencode"))
    }

    fn sign(&self, site: &Site) -> PathBuf {
        self.configs(site)
            .into_iter()
            .find(|file| file.exists())
            .unwrap_or_else(|| self.folder(site))
    }

    fn command(&self, prompt: &Prompt<'_>) -> Rendered {
        Some((format!("commands/{}.md", prompt.name), prompt.markdown("")))
    }

    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered {
        let limits = if prompt.only_reads { "permission: {edit: deny, bash: deny}\n" } else { "" };
        let text = prompt.markdown(&format!("mode: subagent\n{limits}"));
        Some((format!("agents/{}.md", prompt.name), text))
    }

    fn hooks(&self, site: &Site) -> Vec<Item> {
        let file = self.folder(site).join("plugins/truegreen.js");
        vec![Item::new(Kind::Hooks, Plugin { file, scope: site.scope })]
    }

    fn server(&self, site: &Site) -> Item {
        let (configs, draft) = (self.configs(site), Draft::view(site));
        let entry = |file: &PathBuf| Entry {
            file: file.clone(),
            // Version 1 would add this line itself, in the middle of a task.
            preamble: Some(("$schema", "https://opencode.ai/config.json".into())),
            keys: vec!["mcp", "truegreen"],
            place: Place::Named,
            make: Box::new(|program| json!({"type": "local", "command": [program, "mcp"]})),
        };
        let in_place =
            configs.iter().map(entry).find(|entry| matches!(entry.locate(&draft), Ok(Some(_))));
        let usual = || entry(configs.iter().find(|file| file.exists()).unwrap_or(&configs[0]));
        Item::new(Kind::McpServer, in_place.unwrap_or_else(usual))
    }

    fn package_named_in(&self, site: &Site, draft: &Draft) -> Option<PathBuf> {
        self.configs(site).into_iter().find(|file| {
            let config = json::read(draft, file).unwrap_or_default();
            let mut plugins =
                ["plugin", "plugins"].iter().filter_map(|key| config[key].as_array()).flatten();
            plugins.any(|plugin| is_our_package(plugin, file, draft))
        })
    }
}

/// A tarball or a folder, given alone or with options. A registry's package could be anybody's.
fn is_our_package(plugin: &Value, config: &Path, draft: &Draft) -> bool {
    let Some(name) = [plugin, &plugin[0], &plugin["package"]].iter().find_map(|name| name.as_str())
    else {
        return false;
    };
    let path = config.with_file_name(name.trim_start_matches("file:"));
    let is_archive = |file: &str| file.starts_with("truegreen-") && file.ends_with(".tgz");
    name.rsplit('/').next().is_some_and(is_archive)
        || json::read(draft, &path.join("package.json"))
            .is_ok_and(|package| package["name"] == "truegreen")
}

struct Plugin {
    file: PathBuf,
    scope: Scope,
}

impl Plugin {
    fn document(&self, program: &str) -> Document {
        let own = format!(
            "{INSTALLED}{}, global: {} }};",
            Value::from(program),
            self.scope == Scope::Global
        );
        let lines = OPENCODE_PLUGIN
            .lines()
            .map(|line| if line.starts_with(INSTALLED) { &own } else { line });
        // A project's own `eslint .` reaches this folder, with rules that are not ours.
        let lines = ["/* eslint-disable */"].into_iter().chain(lines);
        Document { file: self.file.clone(), text: lines.flat_map(|line| [line, "\n"]).collect() }
    }
}

impl Part for Plugin {
    fn file(&self) -> &Path {
        &self.file
    }

    fn inspect(&self, draft: &Draft) -> Result<Option<Present>> {
        Ok(draft.read_lossily(&self.file)?.map(|text| {
            let rest = text.split_once(INSTALLED).map_or("", |(_, rest)| rest);
            let program =
                serde_json::Deserializer::from_str(rest).into_iter().next().and_then(Result::ok);
            Present { program, ..crate::install::stamp::read(&text) }
        }))
    }

    fn put(&self, draft: &mut Draft, program: &str) -> Result<()> {
        self.document(program).put(draft, program)
    }

    fn remove(&self, draft: &mut Draft) -> Result<()> {
        draft.delete(&self.file)
    }
}
