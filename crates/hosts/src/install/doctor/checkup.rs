//! What `doctor` found, for programs and for people.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::plain;

use crate::install::part::{Item, Kind, Present};
use crate::{Event, Host, Scope};

#[derive(Default, Serialize, JsonSchema)]
pub struct Checkup {
    pub(super) schema: u32,
    pub healthy: bool,
    pub(super) version: &'static str,
    pub(super) on_path: Option<String>,
    pub(super) installs: Vec<Install>,
    pub(super) git_hooks: BTreeSet<String>,
    /// Each keeps the gate from running, or from giving a verdict.
    pub(super) problems: BTreeSet<String>,
    /// Questions that a host has yet to ask.
    pub(super) next_actions: BTreeSet<String>,
    pub(super) notes: BTreeSet<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Install {
    host: Host,
    scope: Scope,
    version: Option<String>,
    program: Option<String>,
    skills: BTreeSet<&'static str>,
    pub hooks: Vec<Answer>,
    mcp_server: bool,
    files: BTreeSet<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Answer {
    pub event: Event,
    pub answers: bool,
    pub why: Option<String>,
}

impl Install {
    pub(super) fn new(host: Host, scope: Scope) -> Self {
        let (version, program, skills, hooks, mcp_server, files) = Default::default();
        Self { host, scope, version, program, skills, hooks, mcp_server, files }
    }

    pub(super) fn add(&mut self, item: &Item, path: String, present: Present) {
        self.version = self.version.take().or(present.version);
        self.program = self.program.take().or(present.program);
        self.skills.extend(item.skill.filter(|_| item.kind == Kind::Skill));
        self.mcp_server |= item.kind == Kind::McpServer;
        self.files.insert(path);
    }

    fn text(&self) -> String {
        let scope = if self.scope == Scope::Local { "local" } else { "global" };
        let version = self.version.as_deref().unwrap_or("of an unknown version");
        let mark = |hook: &Answer| {
            format!("{} {}", if hook.answers { '✓' } else { '✗' }, hook.event.name())
        };
        [
            format!("{}: {scope}, {version}", self.host.name()),
            row("hooks", self.hooks.iter().map(mark)),
            row("skills", &self.skills),
            row("server", self.mcp_server.then_some("registered")),
            row("program", &self.program),
            row("files", &self.files),
        ]
        .join("\n")
    }
}

fn row(label: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let joint = if label == "files" { "\n          " } else { ", " };
    format!("  {label:<8}{}", if items.is_empty() { "none".to_owned() } else { items.join(joint) })
}

impl Checkup {
    pub fn text(&self) -> String {
        let place =
            self.on_path.as_ref().map(|path| format!("; on PATH is {path}")).unwrap_or_default();
        let mut parts = vec![format!("This is truegreen {}{place}", self.version)];
        parts.extend(self.installs.iter().map(Install::text));
        if !self.git_hooks.is_empty() {
            parts.push(format!("git:\n{}", row("files", &self.git_hooks)));
        }
        let lists =
            [("note", &self.notes), ("next", &self.next_actions), ("problem", &self.problems)];
        let mut lines: Vec<String> = lists
            .iter()
            .flat_map(|(label, texts)| texts.iter().map(move |text| format!("{label}: {text}")))
            .collect();
        lines.push(match self.problems.len() {
            0 if self.installs.is_empty() && self.git_hooks.is_empty() => {
                "Nothing is installed here.".to_owned()
            }
            0 => "No problems.".to_owned(),
            1 => "1 problem.".to_owned(),
            count => format!("{count} problems."),
        });
        parts.push(lines.join("\n"));
        plain(&parts.join("\n\n"))
    }
}
