//! What the file system says of a file, all of which a write cannot leave as it was.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::platform::inodes;

/// Of a link and of what it leads to, as far as each exists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(Vec<Inode>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Inode {
    number: u64,
    bytes: u64,
    /// Unlike the time of modification, this cannot be set back.
    changed: Duration,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let own = path.symlink_metadata().ok();
        let target = own.as_ref().filter(|own| own.is_symlink()).and_then(|_| path.metadata().ok());
        let inode = |found: Metadata| Inode {
            number: inodes::number(path, &found),
            bytes: found.len(),
            changed: inodes::changed(path, &found)
                .duration_since(SystemTime::UNIX_EPOCH)
                .unwrap_or_default(),
        };
        Self(own.into_iter().chain(target).map(inode).collect())
    }

    pub fn written(&self) -> Option<SystemTime> {
        self.0.iter().map(|inode| SystemTime::UNIX_EPOCH + inode.changed).max()
    }
}
