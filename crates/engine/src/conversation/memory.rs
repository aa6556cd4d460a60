//! What is kept of each conversation between one hook and the next.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use truegreen_core::digest;
use truegreen_system::platform::locks;
use truegreen_system::{Shelf, Store};

use super::decision::Tally;
use crate::Result;

/// A folder of its own, as `status` takes any write beside the tasks for news.
const FOLDER: &str = "conversations";

/// A turn that is silent for longer has probably been abandoned.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_hours(1);

/// What a conversation's tool calls have shown, its subagents' included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Tools {
    /// It has used none, or the host does not tell.
    #[default]
    Unseen,
    Reading,
    /// With the time of the last call that could write.
    Writing(Timestamp),
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// The tree up to which its work is accounted for. `None` if we missed its start.
    pub tree: Option<String>,
    pub tools: Tools,
    /// When the user last spoke.
    pub turn_began: Timestamp,
    /// Whether the agent has yet to be let stop. A turn that the user cuts short never is.
    pub is_mid_turn: bool,
    pub is_planning: bool,
    /// Whether its own work had open findings when it last stopped, without asking for a person.
    pub left_findings: bool,
    pub tally: Tally,
    /// As it was before the last send-back, for a host that may take that back.
    pub earlier_tally: Option<Tally>,
    pub saved_at: Timestamp,
}

impl Memory {
    /// One that cannot be read counts as missing, which errs towards checking.
    pub(super) fn find(store: &Store, id: &str) -> Option<Self> {
        Self::read(store, &file_name(id))
    }

    fn read(store: &Store, file: &str) -> Option<Self> {
        store.read(Shelf::State, &record_name(file)?).ok()?
    }

    /// Tools run side by side, and none's write may be lost, so this takes a lock.
    pub(super) fn update<T>(
        store: &Store,
        id: &str,
        edit: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        Store::make_folder(&folder(store))?;
        let lock = locks::for_folder(&folder(store))?;
        // Network file systems cannot lock a folder.
        _ = locks::take(&lock);
        let mut memory = Self::find(store, id).unwrap_or_else(|| {
            store.prune_notes(&format!("{FOLDER}/"));
            Self::default()
        });
        let result = edit(&mut memory);
        memory.saved_at = Timestamp::now();
        let name = record_name(&file_name(id)).expect("it is a record's file");
        store.write(Shelf::State, &name, &memory)?;
        Ok(result)
    }

    /// Those of the tree's other conversations.
    pub(super) fn others(store: &Store, id: &str) -> Vec<Self> {
        let files = folder(store).read_dir().into_iter().flatten().flatten();
        let others = files.filter(|file| file.file_name() != *file_name(id));
        others.filter_map(|file| Self::read(store, file.file_name().to_str()?)).collect()
    }

    /// Whether a change to the tree during this turn is its doing. In doubt, it is.
    pub(super) fn is_author(&self, others: impl FnOnce() -> Vec<Self>) -> bool {
        let wrote_meanwhile =
            |other: &Self| matches!(other.tools, Tools::Writing(at) if at > self.turn_began);
        match self.tools {
            Tools::Writing(_) => true,
            Tools::Reading => false,
            Tools::Unseen => self.tree.is_none() || !others().iter().any(wrote_meanwhile),
        }
    }

    pub(super) fn may_have_written_since(&self, then: Timestamp) -> bool {
        let unseen_for = if self.is_mid_turn { LONGEST_SILENCE } else { SignedDuration::ZERO };
        self.tools != Tools::Reading && self.saved_at.duration_until(then) < unseen_for
    }
}

fn folder(store: &Store) -> PathBuf {
    store.folder(Shelf::State).join(FOLDER)
}

/// An id comes from the host, and may hold anything.
fn file_name(id: &str) -> String {
    format!("{}.json", &digest([id])[..16])
}

fn record_name(file: &str) -> Option<String> {
    Some(format!("{FOLDER}/{}", file.strip_suffix(".json")?))
}
