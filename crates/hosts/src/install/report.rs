//! What `install` or `uninstall` did, for programs and for people.

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::plain;

use super::part::Kind;
use crate::{Host, Scope};

#[derive(Serialize, JsonSchema)]
pub struct Report {
    pub(super) schema: u32,
    pub(super) action: Action,
    pub(super) version: &'static str,
    pub(super) scope: Scope,
    pub(super) hosts: Vec<Host>,
    /// What the hooks run.
    pub(super) program: Option<String>,
    pub(super) dry_run: bool,
    pub(super) changed: bool,
    pub(super) files: Vec<File>,
    pub(super) notes: Vec<String>,
    pub(super) next_actions: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Action {
    Install,
    Uninstall,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct File {
    pub path: String,
    pub holds: Vec<Kind>,
    pub outcome: Outcome,
    /// Why something in it was left as it is.
    pub left_because: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Created,
    Updated,
    Removed,
    Unchanged,
    Left,
}

impl Report {
    pub fn text(&self) -> String {
        let shown = self.files.iter().filter(|file| file.outcome != Outcome::Unchanged);
        let files: Vec<String> = shown.map(File::line).collect();
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        let steps = self.next_actions.iter().map(|step| format!("next: {step}"));
        let parts = [vec![self.headline()], files, notes.chain(steps).collect()];
        let parts: Vec<String> =
            parts.iter().filter(|part| !part.is_empty()).map(|part| part.join("\n")).collect();
        plain(&parts.join("\n\n"))
    }

    fn headline(&self) -> String {
        let mut users: Vec<&str> = self.hosts.iter().map(|host| host.name()).collect();
        if self.files.iter().any(|file| file.holds.contains(&Kind::GitHook)) {
            users.push("git");
        }
        let users =
            if users.is_empty() { String::new() } else { format!(" for {}", users.join(", ")) };
        let version = self.version;
        let place =
            if self.scope == Scope::Local { "in this project" } else { "in your home folder" };
        match (self.action, self.changed, self.dry_run) {
            (Action::Install, false, _) => {
                format!("truegreen {version} is already installed {place}{users}.")
            }
            (Action::Uninstall, false, _) => format!("There is nothing to remove {place}."),
            (_, true, true) => {
                format!("Nothing was written. These would be the changes {place}{users}:")
            }
            (Action::Install, true, false) => {
                format!("Installed truegreen {version} {place}{users}.")
            }
            (Action::Uninstall, true, false) => format!("Uninstalled {place}{users}."),
        }
    }
}

impl File {
    fn line(&self) -> String {
        let verb = match self.outcome {
            Outcome::Created => "created",
            Outcome::Updated => "updated",
            Outcome::Removed => "removed",
            Outcome::Unchanged | Outcome::Left => "left",
        };
        let why = self.left_because.map(|why| format!(" ({why})")).unwrap_or_default();
        format!("  {verb:<8}{}{why}", self.path)
    }
}
