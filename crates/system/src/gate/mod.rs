//! The lock and the logs that all of a user's `gate` runs share.
//!
//! Their names and formats are those of the agentic-quality-loop runner, so that the two exclude
//! each other. They may lie in a folder that others can write to, and any doubt is an error.

mod lock;
mod logs;

use std::io;
use std::path::{Path, PathBuf};

pub use lock::{Holder, UserLock};
pub use logs::RunLog;

use crate::platform::{modes, user};

/// The folder that holds both.
#[derive(Debug, Clone)]
pub struct Commons {
    folder: PathBuf,
}

impl Commons {
    /// In `home` if the user named one.
    pub fn locate(home: Option<&Path>) -> Self {
        let folder = match home {
            Some(home) => std::path::absolute(home).unwrap_or_else(|_| home.into()).join("gate"),
            None => user::temporary_folder("agentic-quality-loop"),
        };
        Self { folder }
    }

    pub fn lock_file(&self) -> PathBuf {
        self.folder.join("machine-gate.lock")
    }

    fn owner_file(&self) -> PathBuf {
        self.folder.join("machine-gate.lock.owner.json")
    }
}

fn refusal(path: &Path, must_be: &str) -> io::Error {
    io::Error::other(format!("{} must be {must_be}, owned by user {}", path.display(), user::id()))
}

/// Creates a folder unless it is there, and makes sure that nobody else can reach into it.
fn private_folder(path: &Path) -> io::Result<()> {
    let created = modes::private_folders().recursive(true).create(path);
    let found = path.symlink_metadata().map_err(|error| {
        let cause = created.err().unwrap_or(error);
        io::Error::new(cause.kind(), format!("cannot create {}: {cause}", path.display()))
    })?;
    if modes::is_private_folder(&found) {
        Ok(())
    } else {
        Err(refusal(path, "a private directory with mode 0700 and no symlink"))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_lock_is_in_one_place_per_user_unless_a_home_is_named() {
        let usual = format!("/tmp/agentic-quality-loop-{}/machine-gate.lock", user::id());
        assert_eq!(Commons::locate(None).lock_file(), Path::new(&usual));
        let named = Commons::locate(Some(Path::new("state"))).lock_file();
        assert_eq!(named, std::env::current_dir().unwrap().join("state/gate/machine-gate.lock"));
    }
}
