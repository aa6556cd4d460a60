//! One run at a time across all of a user's repositories.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Commons, private_folder, refusal};
use crate::lock::is_held;
use crate::platform::{inodes, locks, modes};
use crate::process::is_ancestor;
use crate::{Result, Store};

const MOST_OWNER_BYTES: usize = 16 << 10;

/// What the owner file says. Another program may have written it, so any field may be absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Holder(Map<String, Value>);

impl Holder {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self.0.sort_keys();
        self
    }

    pub fn get(&self, key: &str) -> Option<String> {
        let value = self.0.get(key)?;
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}

pub struct UserLock {
    file: File,
    owner_file: PathBuf,
}

impl UserLock {
    pub(crate) fn file(&self) -> &File {
        &self.file
    }
}

impl Drop for UserLock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.owner_file);
    }
}

impl Commons {
    /// The lock, or else its holder as far as that is known.
    pub fn try_lock(&self, holder: &Holder) -> Result<Result<UserLock, Holder>> {
        private_folder(&self.folder)?;
        let file = open_lock_file(&self.lock_file())?;
        match locks::try_take(&file) {
            Ok(()) => {
                let lock = UserLock { file, owner_file: self.owner_file() };
                let text = format!("{}\n", Value::from(holder.0.clone()));
                Store::write_file(&lock.owner_file, text.as_bytes())?;
                Ok(Ok(lock))
            }
            Err(TryLockError::WouldBlock) => {
                // A run that won the lock a moment ago has yet to give its name.
                for _ in (0..10).take_while(|_| !self.owner_file().exists()) {
                    std::thread::sleep(Duration::from_millis(5));
                }
                Ok(Err(self.holder().unwrap_or_default()))
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// The holder of the lock, if this process descends from it.
    pub fn held_above(&self) -> Option<Holder> {
        self.folder.symlink_metadata().ok().filter(modes::is_own)?;
        let holder = self.holder()?;
        let guard = holder.get("guard_pid")?.parse().ok()?;
        // Trying the lock comes last, as that could make a run that starts just then busy.
        (is_ancestor(guard) && is_held(&self.lock_file())).then_some(holder)
    }

    fn holder(&self) -> Option<Holder> {
        let file = File::open(Some(self.owner_file()).filter(|file| file.is_file())?).ok()?;
        let mut bytes = Vec::new();
        file.take(MOST_OWNER_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok().filter(|_| bytes.len() <= MOST_OWNER_BYTES)
    }
}

fn open_lock_file(path: &Path) -> io::Result<File> {
    let doubt = || refusal(path, "a regular file with one link and no symlink");
    let opened = modes::private_files().read(true).write(true).create(true).open(path);
    let file = opened.map_err(|error| if path.is_symlink() { doubt() } else { error })?.into_file();
    let found = file.metadata()?;
    if !(inodes::is_only_name(path, &file)? && found.is_file() && modes::is_own(&found)) {
        return Err(doubt());
    }
    modes::make_private(&file)?;
    Ok(file)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::platform::{links, processes};

    fn commons() -> (TempDir, Commons) {
        let home = TempDir::new().unwrap();
        let commons = Commons::locate(Some(home.path()));
        private_folder(&commons.folder).unwrap();
        (home, commons)
    }

    fn holder() -> Holder {
        Holder::default().with("repo", "/shop").with("pid", 7)
    }

    #[test]
    fn a_second_taker_learns_of_the_first_until_that_lets_go() {
        let (_home, commons) = commons();
        let first = commons.try_lock(&holder()).unwrap().unwrap();
        assert_eq!(commons.try_lock(&Holder::default()).unwrap().err(), Some(holder()));
        for file in [commons.lock_file(), commons.owner_file()] {
            assert_eq!(modes::of(&file.metadata().unwrap()), 0o600);
        }
        drop(first);
        assert!(!commons.owner_file().exists() && commons.lock_file().exists());
        // A process that another test is just starting shares the lock until it execs.
        std::fs::File::open(commons.lock_file())
            .and_then(|file| file.lock().and(file.unlock()))
            .unwrap();
        assert!(commons.try_lock(&holder()).unwrap().is_ok());
    }

    #[test]
    fn an_owner_file_that_is_malformed_or_too_long_names_nobody() {
        let (_home, commons) = commons();
        let _first = commons.try_lock(&holder()).unwrap().unwrap();
        for text in ["{\"pid\":", "[7]", &format!("{{\"pid\": 7}}{}", " ".repeat(16 << 10))] {
            fs::write(commons.owner_file(), text).unwrap();
            assert_eq!(commons.try_lock(&holder()).unwrap().err(), Some(Holder::default()));
        }
    }

    #[test]
    fn a_doubtful_folder_or_file_is_refused_and_nothing_behind_it_is_touched() {
        let doubts: [fn(&Commons, &Path) -> io::Result<()>; 4] = [
            |commons, _| modes::set(&commons.folder, 0o755),
            |commons, other| {
                fs::rename(&commons.folder, other.with_file_name("moved"))?;
                links::create("moved", &commons.folder)
            },
            |commons, other| links::create(other, commons.lock_file()),
            |commons, other| fs::hard_link(other, commons.lock_file()),
        ];
        for make_doubtful in doubts {
            let (home, commons) = commons();
            let other = home.path().join("other");
            fs::write(&other, "mine").unwrap();
            modes::set(&other, 0o644).unwrap();
            make_doubtful(&commons, &other).unwrap();
            assert!(commons.try_lock(&holder()).err().unwrap().to_string().contains("must be"));
            assert_eq!(modes::of(&other.metadata().unwrap()), 0o644);
        }
    }

    #[test]
    fn an_owner_file_that_names_an_ancestor_counts_only_while_the_lock_is_held() {
        let (_home, commons) = commons();
        let above = holder().with("guard_pid", processes::parent().unwrap());
        let lock = commons.try_lock(&above).unwrap().unwrap();
        assert_eq!(commons.held_above(), Some(above));
        let text = fs::read(commons.owner_file()).unwrap();
        drop(lock);
        fs::write(commons.owner_file(), text).unwrap();
        assert_eq!(commons.held_above(), None);
    }
}
