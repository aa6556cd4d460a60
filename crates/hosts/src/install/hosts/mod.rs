//! Where each host looks for skills, hooks and servers, and in what form. A module per host.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use std::path::{Path, PathBuf};

use serde_json::Value;
use truegreen_system::which;

use super::catalog::{self, Prompt};
use super::draft::Draft;
use super::error::Result;
use super::json::{Entry, Place};
use super::part::{Author, Document, Item, Kind};
use super::program::{self, quoted};
use super::site::Site;
use crate::{Event, Host, Scope};

pub(super) fn adapter(host: Host) -> &'static dyn Adapter {
    match host {
        Host::Claude => &claude::Claude,
        Host::Codex => &codex::Codex,
        Host::OpenCode => &opencode::OpenCode,
        Host::Gemini => &gemini::Gemini,
        Host::Cursor => &cursor::Cursor,
        Host::Copilot => &copilot::Copilot,
    }
}

/// A file's path in the host's folder, and its text.
type Rendered = Option<(String, String)>;

pub(super) trait Adapter {
    /// The names that it has on PATH.
    fn programs(&self) -> &'static [&'static str];
    /// Its own folder.
    fn folder(&self, site: &Site) -> PathBuf;
    /// A path that is there only where the host is in use.
    fn sign(&self, site: &Site) -> PathBuf {
        self.folder(site)
    }
    fn skills(&self, site: &Site) -> PathBuf {
        site.base().join(".agents/skills")
    }
    fn command(&self, _: &Prompt<'_>) -> Rendered {
        None
    }
    fn subagent(&self, prompt: &Prompt<'_>) -> Rendered;
    /// In the order of the events, so that the last is the one that holds the stop.
    fn hooks(&self, site: &Site) -> Vec<Item>;
    fn server(&self, site: &Site) -> Item;
    /// What keeps the host from running our hooks, as far as its settings show.
    fn obstacles(&self, _: &Site, _: &Draft) -> Result<Vec<Obstacle>> {
        Ok(Vec::new())
    }
    /// Whether other hooks may leave the gate to those at `site`.
    fn holds_the_stop(&self, site: &Site) -> bool {
        has_working_stop(&self.hooks(site), site)
    }
    /// The settings file in which the user has named our package, which brings its own hooks.
    fn package_named_in(&self, _: &Site, _: &Draft) -> Option<PathBuf> {
        None
    }
}

/// Each says what the user can do about it.
pub(super) enum Obstacle {
    /// The host will ask by itself.
    Question(String),
    /// The host goes on without the gate.
    Fault(String),
}

impl Obstacle {
    pub(super) fn text(self) -> String {
        let (Self::Question(text) | Self::Fault(text)) = self;
        text
    }
}

/// A clone's hooks may name a program that only their author has.
fn has_working_stop(hooks: &[Item], site: &Site) -> bool {
    let stop = hooks.last().and_then(|stop| stop.ours(&Draft::view(site)).ok()?);
    stop.is_some_and(|stop| {
        stop.author != Author::Us
            || stop.program.is_some_and(|program| program::exists(&program, site))
    })
}

/// By folders and names alone: no host is started.
pub(super) fn is_detected(host: Host, site: &Site) -> bool {
    let adapter = adapter(host);
    [site.scope, Scope::Global].iter().any(|scope| adapter.sign(&site.with_scope(*scope)).exists())
        || adapter.programs().iter().any(|name| which(name, &site.search_path()).is_some())
}

/// All that a full install gives `host`.
pub(super) fn items(host: Host, site: &Site) -> Vec<Item> {
    let adapter = adapter(host);
    let in_folder =
        |(path, text)| Document { file: adapter.folder(site).join::<String>(path), text };
    let documents = catalog::assets().filter_map(|asset| {
        let (kind, document) = match (asset.prompt_in("commands"), asset.prompt_in("subagents")) {
            (Some(command), _) => (Kind::Command, in_folder(adapter.command(&command)?)),
            (_, Some(subagent)) => (Kind::Subagent, in_folder(adapter.subagent(&subagent)?)),
            _ => {
                let file = adapter.skills(site).join(asset.skill).join(asset.path);
                (Kind::Skill, Document { file, text: asset.text.to_owned() })
            }
        };
        Some(Item { skill: Some(asset.skill), ..Item::new(kind, document) })
    });
    documents.chain(adapter.hooks(site)).chain([adapter.server(site)]).collect()
}

/// The shell line that calls a hook.
pub(super) fn call(program: &str, host: Host, event: Event, scope: Scope) -> String {
    let flag = if scope == Scope::Global { " --global" } else { "" };
    format!("{} hook {} {}{flag}", quoted(program), host.name(), event.name())
}

/// How a host's settings define hooks. Codex withdraws its trust from a definition that changes.
struct HookForm {
    host: Host,
    /// The host's names for `Event::ALL`.
    events: [&'static str; 4],
    /// Whether hooks are in groups, in a file with no `version`.
    is_grouped: bool,
    /// What the shell does when the program is missing or crashes, so that nothing is blocked.
    fallback: fn(Event) -> &'static str,
    /// The definition, from a shell line and a time limit in seconds.
    define: fn(Event, String, u64) -> Value,
}

impl HookForm {
    fn entries(&'static self, file: &Path, scope: Scope) -> impl Iterator<Item = Entry> {
        Event::ALL.into_iter().zip(self.events).map(move |(event, name)| {
            let words = format!(" hook {} {}", self.host.name(), event.name());
            Entry {
                file: file.to_owned(),
                preamble: (!self.is_grouped).then(|| ("version", 1.into())),
                keys: vec!["hooks", name],
                place: if self.is_grouped { Place::Grouped(words) } else { Place::Listed(words) },
                make: Box::new(move |program| {
                    let line = format!(
                        "{} || {}",
                        call(program, self.host, event, scope),
                        (self.fallback)(event)
                    );
                    (self.define)(event, line, event.time_limit().as_secs())
                }),
            }
        })
    }

    fn items(&'static self, file: &Path, scope: Scope) -> Vec<Item> {
        self.entries(file, scope).map(|entry| Item::new(Kind::Hooks, entry)).collect()
    }
}

/// Lets the agent go on, and tells the user, though not at every tool call.
fn tell_the_user(event: Event) -> &'static str {
    match event {
        Event::Prompt | Event::Tool => "echo '{}'",
        Event::Start | Event::Stop => {
            r#"echo '{"systemMessage":"truegreen is missing or failed, so this work is unchecked"}'"#
        }
    }
}

/// The server in a file's `mcpServers`.
fn listed_server(file: PathBuf, make: fn(&str) -> Value) -> Item {
    let keys = vec!["mcpServers", "truegreen"];
    Item::new(
        Kind::McpServer,
        Entry { file, preamble: None, keys, place: Place::Named, make: Box::new(make) },
    )
}
