//! One run at a time per working tree.
//!
//! The lock is taken on the project's folder itself. That writes nothing, holds between runs that
//! use different state folders, and is released by the system however the run ends.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::platform::locks;
use crate::process::is_ancestor;
use crate::{Project, Result, Shelf, Store};

const OWNER_RECORD: &str = "owner";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Owner {
    pub pid: u32,
    pub command: String,
    pub since: String,
}

pub struct Lock {
    _held: File,
    /// Locked too, as the proof that it is current. A scratch tree hides the folder, but not this.
    _vouching: File,
    owner_record: PathBuf,
}

impl Lock {
    /// The lock, or else its owner as far as that is known.
    pub fn try_take(project: &Project, owner: &Owner) -> Result<Result<Self, Option<Owner>>> {
        let store = project.store();
        let mut held = locks::for_folder(project.root())?;
        let mut attempt = locks::try_take(&held);
        if let Err(TryLockError::Error(_)) = attempt {
            // Network file systems lock only files that are open for writing.
            held = File::create(store.folder(Shelf::State).join("lock"))?;
            attempt = locks::try_take(&held);
        }
        match attempt {
            Ok(()) => {
                store.write(Shelf::State, OWNER_RECORD, owner)?;
                let owner_record = Self::owner_record(project);
                let vouching = File::options().write(true).open(&owner_record)?;
                // Where that fails, a nested run is taken for any other, and is busy.
                _ = locks::take(&vouching);
                Ok(Ok(Self { _held: held, _vouching: vouching, owner_record }))
            }
            Err(TryLockError::WouldBlock) => {
                Ok(Err(store.read(Shelf::State, OWNER_RECORD).ok().flatten()))
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// The file that names the owner of a project's lock, while there is one.
    pub fn owner_record(project: &Project) -> PathBuf {
        project.store().path(Shelf::State, OWNER_RECORD)
    }

    /// The owner that a record names, if it holds its lock now and this process descends from it.
    pub fn held_above(owner_record: &Path) -> Option<Owner> {
        owner_record.is_file().then_some(())?;
        let owner: Owner = Store::read_file(owner_record.to_owned()).ok()?;
        (is_ancestor(owner.pid) && is_held(owner_record)).then_some(owner)
    }
}

/// Whether some process has locked the file.
pub fn is_held(file: &Path) -> bool {
    File::open(file)
        .is_ok_and(|file| matches!(locks::try_share(&file), Err(TryLockError::WouldBlock)))
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.owner_record);
    }
}
