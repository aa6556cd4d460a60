//! One exact change to one skill, and how it is shown to the person who decides on it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use truegreen_core::{count, digest, plain};
use truegreen_secrets::redact;

use crate::draft::{File, Files};
use crate::front_matter::{Document, SKILL_FILE};
use crate::{Library, Scope, disk};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    /// Takes the steps of other skills in, and leaves those as they are.
    Merge,
    Delete,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub action: Action,
    pub name: String,
    pub scope: Scope,
    pub(crate) sources: Vec<String>,
    /// Of the project in which it was made.
    pub(crate) root: PathBuf,
    pub(crate) folder: PathBuf,
    /// Links to make to a new folder; or for a deletion, all that goes.
    pub(crate) entries: Vec<PathBuf>,
    /// Those to write. The skill's other files stay.
    pub(crate) files: Files,
    /// A fingerprint of what it replaces, which may hold a credential. `None` for a new folder.
    pub(crate) replaces: Option<String>,
    pub(crate) notes: Vec<String>,
}

/// A proposal, for programs and for people.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Shown {
    /// A digest of the exact change.
    pub id: String,
    pub action: Action,
    pub name: String,
    pub scope: Scope,
    /// The skill's folder.
    pub path: PathBuf,
    /// The skills that a merge draws on, and keeps.
    pub sources: Vec<String>,
    pub notes: Vec<String>,
    pub diff: String,
    /// To end the turn with.
    pub question: String,
    /// What the agent is to do now.
    pub next: String,
    /// All of it, for the person who decides.
    #[serde(skip)]
    pub page: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub proposals: Vec<Shown>,
    /// Names that are not to be proposed again.
    pub rejected: Vec<String>,
    pub ignored_topics: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Proposal {
    pub fn id(&self) -> String {
        digest([serde_json::to_vec(self).unwrap_or_default()])[..8].to_owned()
    }

    /// Names the action, the skill and the scope.
    pub fn question(&self) -> String {
        let skill = format!("the {} skill `{}`", self.scope, self.name);
        match self.action {
            Action::Create => format!("Save this as {skill}?"),
            Action::Update => format!("Update {skill} with this change?"),
            Action::Merge => {
                format!("Merge `{0}` into {skill}, and keep `{0}`?", self.sources.join("`, `"))
            }
            Action::Delete => format!("Delete {skill}?"),
        }
    }

    pub fn command(&self) -> String {
        format!("truegreen learn approve {}", self.id())
    }

    /// Empty where the main file is not among those to write.
    pub(crate) fn description(&self) -> String {
        let document = self.files.get(SKILL_FILE).and_then(|file| Document::parse(&file.text).ok());
        document.unwrap_or_default().description().to_owned()
    }

    fn diff(&self) -> String {
        let of_file = |(path, file): (&String, &File)| {
            let old = self.replaces.as_ref().and_then(|_| disk::text(&self.folder.join(path)).ok());
            let from = if old.is_some() { path } else { "/dev/null" };
            let to = format!("{path}{}", if file.is_executable { " (executable)" } else { "" });
            let old = redact(&old.unwrap_or_default(), &[]);
            let mut config = TextDiff::configure();
            let diff =
                config.timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &file.text);
            format!("--- {from}\n+++ {to}\n{}", diff.unified_diff().missing_newline_hint(false))
        };
        plain(&self.files.iter().map(of_file).collect::<String>())
    }
}

impl Library {
    pub fn show(&self, proposal: &Proposal) -> Shown {
        let Proposal { action, name, scope, sources, folder, entries, notes, .. } =
            proposal.clone();
        let (id, diff) = (proposal.id(), proposal.diff());
        let what = match action {
            Action::Create => "save a new",
            Action::Update => "update the",
            Action::Merge => &format!("merge {} into the", sources.join(", ")),
            Action::Delete => "delete the",
        };
        let place = |label: &str, path: &PathBuf| format!("  {label} {}", self.places.show(path));
        let mut lines = vec![format!("Proposal {id}: {what} {scope} skill {name}")];
        lines.extend((action != Action::Delete).then(|| place("writes to", &folder)));
        let label = if action == Action::Delete { "removes" } else { "links it from" };
        lines.extend(entries.iter().map(|entry| place(label, entry)));
        lines.extend(notes.iter().map(|note| format!("  {note}")));
        let heading: Vec<_> = lines.iter().map(|line| plain(line).replace('\n', " ")).collect();
        let page = format!("{}\n\n{diff}", heading.join("\n")).trim_end().to_owned();
        let (question, next) = (proposal.question(), self.next_step(proposal));
        Shown { id, action, name, scope, path: folder, sources, notes, diff, question, next, page }
    }

    pub fn list(&self) -> Listing {
        let proposals: Vec<_> = self.pending().iter().map(|one| self.show(one)).collect();
        let (rejected, ignored_topics) = (self.rejected(), self.settings.ignored_topics.clone());
        let mut parts: Vec<_> = proposals.iter().map(|shown| shown.page.clone()).collect();
        parts.push(format!("{} waiting.", count(proposals.len(), "proposal")));
        for (label, names) in [("Rejected", &rejected), ("Ignored topics", &ignored_topics)] {
            parts.extend((!names.is_empty()).then(|| format!("{label}: {}", names.join(", "))));
        }
        Listing { proposals, rejected, ignored_topics, text: plain(&parts.join("\n\n")) }
    }

    fn next_step(&self, proposal: &Proposal) -> String {
        let (question, command) = (proposal.question(), proposal.command());
        match self.settings.is_strict {
            true => format!(
                "Nothing is saved yet, and a reply in the chat cannot approve it. Give the user your reason in one sentence; they can run, in their own terminal: {command}"
            ),
            false => format!(
                "Nothing is saved yet. Give the user your reason in one sentence, ask nothing else, and end your turn with: {question}\ntruegreen reads their reply. They can also run, in their own terminal: {command}"
            ),
        }
    }
}
