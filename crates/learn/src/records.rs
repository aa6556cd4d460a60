//! What is kept between commands and hooks, in the state folder. A file each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use truegreen_core::digest;
use truegreen_secrets::Proof;
use truegreen_system::platform::{locks, modes};
use truegreen_system::{Store, main_checkout, remove_tree};

use crate::{Action, Kind, Proposal, Result, Scope};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A folder of records, and how long each counts.
#[derive(Clone, Copy)]
struct Drawer(&'static str, Duration);

const PROPOSALS: Drawer = Drawer("proposals", DAY.saturating_mul(14));
const BEGUN: Drawer = Drawer("begun", PROPOSALS.1);
const DECLINED_SKILLS: Drawer = Drawer("declined-skills", Duration::MAX);
/// A no to one change must not freeze the skill for ever.
const DECLINED_CHANGES: Drawer = Drawer("declined-changes", DAY.saturating_mul(30));
const QUESTIONS: Drawer = Drawer("questions", DAY);
const UNGUIDED: Drawer = Drawer("unguided", DAY);
const SCHEDULED: Drawer = Drawer("scheduled", DAY.saturating_mul(30));
const OVERHEARD: Drawer = Drawer("overheard", DAY);

/// Without one of these, a message is not searched for credentials, which takes time.
const LABELS: [&str; 8] =
    ["passw", "passphrase", "passcode", "secret", "token", " key ", "_key", "apikey"];

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Declined {
    pub name: String,
    pub action: Action,
    /// `None` for every project.
    root: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Records(PathBuf);

impl Records {
    /// Touches nothing.
    pub fn within(state_home: &Path) -> Self {
        Self(state_home.join("learn"))
    }

    /// In any project. This is all that a hook does while nothing waits.
    pub fn has_proposals(&self) -> bool {
        !self.files(PROPOSALS).is_empty()
    }

    pub(crate) fn proposals(&self) -> Vec<Proposal> {
        // One that was altered is no longer what was checked.
        let is_intact =
            |(file, proposal): &(PathBuf, Proposal)| *file == self.file(PROPOSALS, &proposal.id());
        self.all(PROPOSALS).filter(is_intact).map(|(_, proposal)| proposal).collect()
    }

    pub(crate) fn refuse_newer_proposal(&self, id: &str) -> Result<()> {
        Store::refuse_newer(&self.file(PROPOSALS, id))
            .map_err(|error| Kind::State.because(error.to_string(), "upgrade truegreen"))
    }

    /// Waits for any other approval to end, and holds the next one back until it is dropped.
    pub(crate) fn lock(&self) -> Result<std::fs::File> {
        let folder = locks::for_folder(&self.0)?;
        locks::take(&folder)?;
        Ok(folder)
    }

    pub(crate) fn keep(&self, proposal: &Proposal) -> Result<()> {
        self.write(PROPOSALS, &proposal.id(), proposal)
    }

    pub(crate) fn discard(&self, proposal: &Proposal) -> Result<()> {
        let files = [PROPOSALS, BEGUN].map(|drawer| self.file(drawer, &proposal.id()));
        Ok(files.iter().try_for_each(|file| remove_tree(file))?)
    }

    /// Notes what an approval is about to replace, by which the next knows its work if it is killed.
    pub(crate) fn note_begun(&self, proposal: &Proposal, fingerprints: &[String]) -> Result<()> {
        self.write(BEGUN, &proposal.id(), &fingerprints)
    }

    pub(crate) fn begun(&self, proposal: &Proposal) -> Option<Vec<String>> {
        Store::read_file(self.file(BEGUN, &proposal.id())).ok()
    }

    pub(crate) fn decline(&self, proposal: &Proposal) -> Result<()> {
        let Proposal { name, action, scope, root, .. } = proposal.clone();
        // A no outlasts the worktree in which it was said.
        let root = (scope == Scope::Project).then(|| main_checkout(&root));
        let declined = Declined { name, action, root };
        let drawer = if action == Action::Create { DECLINED_SKILLS } else { DECLINED_CHANGES };
        self.write(drawer, &digest([format!("{declined:?}")]), &declined)
    }

    pub(crate) fn declined(&self, root: &Path) -> Vec<Declined> {
        self.declined_files(root).map(|(_, declined)| declined).collect()
    }

    pub(crate) fn forget_declined(&self, root: &Path, name: &str) -> Result<()> {
        let mut named = self.declined_files(root).filter(|(_, declined)| declined.name == name);
        Ok(named.try_for_each(|(file, _)| remove_tree(&file))?)
    }

    fn declined_files(&self, root: &Path) -> impl Iterator<Item = (PathBuf, Declined)> {
        let all = self.all::<Declined>(DECLINED_SKILLS).chain(self.all(DECLINED_CHANGES));
        let main = main_checkout(root);
        all.filter(move |(_, no)| no.root.as_deref().is_none_or(|own| main_checkout(own) == main))
    }

    /// Notes that a conversation's turn ended by asking about the things with these ids.
    pub fn await_reply(&self, conversation: &str, ids: &[String]) -> Result<()> {
        self.write(QUESTIONS, &digest([conversation]), &ids)
    }

    /// What the conversation's last turn asked about. It can be taken once.
    pub fn take_awaited(&self, conversation: &str) -> Vec<String> {
        self.take(QUESTIONS, conversation).unwrap_or_default()
    }

    /// Notes that a conversation is to get the guidance with its next message.
    pub fn owe_guidance(&self, conversation: &str) -> Result<()> {
        self.write(UNGUIDED, &digest([conversation]), &true)
    }

    pub fn take_guidance(&self, conversation: &str) -> bool {
        self.take(UNGUIDED, conversation).unwrap_or_default()
    }

    /// Of two hooks that race for a record, the one that removes it gets it.
    fn take<T: DeserializeOwned>(&self, drawer: Drawer, conversation: &str) -> Option<T> {
        let file = self.file(drawer, &digest([conversation]));
        age_within(&file, drawer)?;
        let record = Store::read_file(file.clone()).ok();
        std::fs::remove_file(file).ok().and(record)
    }

    /// Notes a message that an agent has arranged to be sent, as a host passes it on unmarked.
    pub fn note_scheduled(&self, root: &Path, message: &str) -> Result<()> {
        self.write(SCHEDULED, &scheduled(root, message), &())
    }

    pub fn was_scheduled(&self, root: &Path, message: &str) -> bool {
        age_within(&self.file(SCHEDULED, &scheduled(root, message)), SCHEDULED).is_some()
    }

    /// Notes the credentials in a user's message, so that a draft cannot hold one without its label.
    pub fn overhear(&self, message: &str) -> Result<()> {
        let lower = message.to_ascii_lowercase();
        if !LABELS.iter().any(|label| lower.contains(label)) {
            return Ok(());
        }
        let labelled = truegreen_secrets::find(message)
            .into_iter()
            .filter(|secret| secret.proof == Proof::Label);
        // A plain word would turn up in honest drafts.
        let mut values = labelled
            .map(|secret| &message[secret.span])
            .filter(|value| !value.chars().all(char::is_lowercase));
        values.try_for_each(|value| self.write(OVERHEARD, &mark(value), &()))
    }

    /// A test of whether a line holds a credential that was overheard.
    pub(crate) fn overheard(&self) -> impl Fn(&str) -> bool {
        let name = |file: &PathBuf| Some(file.file_stem()?.to_str()?.to_owned());
        let marks: HashSet<_> = self.files(OVERHEARD).iter().filter_map(name).collect();
        move |line| {
            let words = line.split(|c: char| c.is_whitespace() || "\"'`".contains(c));
            let mut pieces = words.flat_map(|word| {
                word.split(['=', ':', '@', '/', '(', ')', '<', '>']).chain([word])
            });
            !marks.is_empty() && pieces.any(|piece| marks.contains(&mark(piece)))
        }
    }

    fn file(&self, Drawer(folder, _): Drawer, name: &str) -> PathBuf {
        self.0.join(folder).join(format!("{name}.json"))
    }

    /// Oldest first. Those that no longer count are dropped on the way.
    fn files(&self, drawer: Drawer) -> Vec<PathBuf> {
        let mut kept = Vec::new();
        for file in self
            .0
            .join(drawer.0)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            match age_within(&file, drawer) {
                Some(age) => kept.push((std::cmp::Reverse(age), file)),
                None => _ = std::fs::remove_file(file),
            }
        }
        kept.sort();
        kept.into_iter().map(|(_, file)| file).collect()
    }

    /// A record that cannot be read approves nothing, and so may count as missing.
    fn all<T: DeserializeOwned>(&self, drawer: Drawer) -> impl Iterator<Item = (PathBuf, T)> {
        self.files(drawer)
            .into_iter()
            .filter_map(|file| Some((file.clone(), Store::read_file(file).ok()?)))
    }

    fn write(&self, drawer: Drawer, name: &str, content: &impl Serialize) -> Result<()> {
        // Listing a drawer is what prunes it.
        self.files(drawer);
        let made = modes::private_folders().recursive(true).create(self.0.join(drawer.0));
        let written = made
            .map_err(Into::into)
            .and_then(|()| Store::write_record(&self.file(drawer, name), content));
        written.map_err(|error| {
            let hint = "inside a host's sandbox, use truegreen's MCP tools; elsewhere, set TRUEGREEN_HOME to a folder that you may write";
            Kind::Io.because(format!("nothing can be stored in {}: {error}", self.0.display()), hint)
        })
    }
}

fn age_within(file: &Path, Drawer(_, lifetime): Drawer) -> Option<Duration> {
    let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    (age < lifetime).then_some(age)
}

fn scheduled(root: &Path, message: &str) -> String {
    digest([root.as_os_str().as_encoded_bytes(), message.trim().as_bytes()])
}

/// Enough of a digest to know a value again, and too little to stand for it.
fn mark(value: &str) -> String {
    digest([value.trim_matches(|c: char| !c.is_alphanumeric())])[..7].to_owned()
}
