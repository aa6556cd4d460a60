//! A run as it is kept between steps, and the lock that gives a working tree one at a time.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use truegreen_system::platform::locks;
use truegreen_system::{Checkpoint, Shelf, Store};

use crate::prompts::Prompts;
use crate::transcript::Told;
use crate::{Assignment, Check, Driver, Error, Event, Exchange, Outcome, Question, Result, Work};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    /// Its folder's name. Runs are numbered, so that their order survives a clock that is set back.
    pub id: String,
    pub name: String,
    /// A digest of the workflow's first state, by which the same command is known again.
    pub opening: String,
    pub driver: Driver,
    pub time_limit: Option<Duration>,
    pub prompts: Prompts,
    /// The workflow's state. It is kept as JSON, so that a run can be shown and aborted even by a
    /// version that cannot resume it.
    pub state: Value,
    pub step: Step,
    /// How many requests were put to a role or a person, the current one included.
    pub requests: u32,
    pub sessions: BTreeMap<String, Vec<Exchange>>,
    /// The user's project before the first role.
    pub began: Option<Checkpoint>,
    /// The id of the tree, if the run has ended, or was left at a question or an error.
    pub left_at: Option<String>,
    pub told: Told,
}

/// What is to be done next.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    Advance(Event),
    Play(Box<Part>),
    Check(Check),
    Ask(Question),
    Ended(Outcome),
}

/// An assignment that has been handed out.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Part {
    pub assignment: Assignment,
    pub before: Checkpoint,
    pub folder: PathBuf,
    pub session: String,
    /// What the agent is told: the assignment in full, or what to correct.
    pub prompt: String,
    pub is_correction: bool,
    pub work: Work,
}

impl Saved {
    pub(super) fn latest(store: &Store) -> Result<Option<Self>> {
        for id in store.list(Shelf::Flows).iter().rev() {
            let unreadable = |error| match error {
                truegreen_system::Error::NewerRecord { .. } => Error::from(error),
                _ => Error::new(
                    "state",
                    error.to_string(),
                    "`truegreen flow abort` sets that run aside",
                ),
            };
            if let Some(saved) =
                store.read(Shelf::Flows, &format!("{id}/run")).map_err(unreadable)?
            {
                return Ok(Some(saved));
            }
        }
        Ok(None)
    }

    /// Makes the next run's folder, and returns its id.
    pub(super) fn make_room(store: &Store) -> Result<String> {
        let last = store.list(Shelf::Flows).iter().filter_map(|id| id.parse::<u64>().ok()).max();
        let id = format!("{:08}", last.unwrap_or(0) + 1);
        fs_err::create_dir(store.folder(Shelf::Flows).join(&id))?;
        Ok(id)
    }

    pub(super) fn folder(&self, store: &Store) -> PathBuf {
        store.folder(Shelf::Flows).join(&self.id)
    }

    pub(super) fn save(&self, store: &Store) -> Result<()> {
        Ok(store.write(Shelf::Flows, &format!("{}/run", self.id), self)?)
    }

    pub(super) fn is_callers(&self) -> bool {
        self.driver == Driver::Caller
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.step, Step::Ended(_))
    }
}

/// Apart from the lock of a check, which a role may still run. The system releases it however the
/// process ends.
pub(super) struct Lock {
    _held: File,
}

impl Lock {
    pub(super) fn take(store: &Store) -> Result<Self> {
        let path = Self::file(store);
        if path.is_dir() {
            truegreen_system::remove_tree(&path)?;
        }
        let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
        // Whoever only looks at the lock holds it for a moment.
        for _ in 0..10 {
            match locks::try_take(&file) {
                Ok(()) => {
                    file.set_len(0)?;
                    write!(file, "{}", std::process::id())?;
                    return Ok(Self { _held: file });
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(25)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(Error::Busy(fs_err::read_to_string(path)?.parse().ok()))
    }

    pub(super) fn is_held(store: &Store) -> bool {
        truegreen_system::is_held(&Self::file(store))
    }

    pub(super) fn file(store: &Store) -> PathBuf {
        store.folder(Shelf::State).join("flow.lock")
    }
}
