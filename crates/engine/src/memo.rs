//! Remembers an answer about the working tree for as long as nothing that it rests on has changed.
//!
//! Hooks ask at every turn, and a look at what Git and the file system say costs far less than
//! listing the tree and asking the tools again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use truegreen_core::digest;
use truegreen_system::{Project, Shelf, Snapshot, Stamp, os_path};

use crate::measure::FILE_CLOCK_TICK;
use crate::{Result, variable};

/// What an answer rests on beyond the repository, each as it was when first consulted.
#[derive(Default)]
pub(crate) struct Grounds(Mutex<Consulted>);

#[derive(Default, Serialize, Deserialize)]
struct Consulted {
    files: BTreeMap<PathBuf, Stamp>,
    /// As digests, since a value may be a secret.
    variables: BTreeMap<String, String>,
    /// Set where something was consulted whose changes would leave no sign.
    is_incomplete: bool,
}

fn value_of(name: &str) -> String {
    digest(variable(name))
}

impl Grounds {
    fn consulted(&self) -> MutexGuard<'_, Consulted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a folder, that is the names in it.
    pub(crate) fn add_file(&self, path: &Path) {
        self.consulted().files.entry(path.to_owned()).or_insert_with(|| Stamp::of(path));
    }

    pub(crate) fn add_variable(&self, name: &str) {
        self.consulted().variables.entry(name.to_owned()).or_insert_with(|| value_of(name));
    }

    pub(crate) fn add_tree(&self, project: &Project, working: &Snapshot) {
        for file in working.unwatched.iter().map(|path| os_path(project.root(), path)) {
            self.consulted().is_incomplete |= file.is_dir();
            self.add_file(&file);
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Memo<T> {
    glance: String,
    consulted: Consulted,
    answer: T,
}

/// The answer to `question`: the last one if it still holds and `is_current`, or else from `work`.
pub(crate) fn remembered<T: Serialize + DeserializeOwned>(
    project: &Project,
    question: &str,
    is_current: impl FnOnce(&T) -> bool,
    work: impl FnOnce(&Grounds) -> Result<T>,
) -> Result<T> {
    let grounds = Grounds::default();
    let Some(git) = project.git() else { return work(&grounds) };
    let (name, started) =
        (digest(["memo", env!("CARGO_PKG_VERSION"), question]), SystemTime::now());
    let glance = git.glance()?;
    if let Ok(Some(memo)) = project.store().read::<Memo<T>>(Shelf::Results, &name)
        && memo.glance == glance.digest
        && memo.consulted.files.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
        && memo.consulted.variables.iter().all(|(name, value)| value_of(name) == *value)
        && is_current(&memo.answer)
    {
        return Ok(memo.answer);
    }

    let answer = work(&grounds)?;
    let consulted = std::mem::take(&mut *grounds.consulted());
    let writes = consulted.files.values().filter_map(Stamp::written).chain(glance.latest_write);
    // A second write within one tick of the clock may leave no sign.
    let is_settled = writes.max().is_none_or(|latest| latest + FILE_CLOCK_TICK < started);
    // An edit that is made during the work and undone later would bring the same glance back.
    let holds = is_settled && !consulted.is_incomplete && git.glance()?.digest == glance.digest;
    let memo = Memo { glance: glance.digest, consulted, answer };
    if holds {
        // Failing to remember only costs the work again.
        _ = project.store().write(Shelf::Results, &name, &memo);
    }
    Ok(memo.answer)
}
