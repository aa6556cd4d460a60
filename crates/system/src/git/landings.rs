//! What arrived on a branch lately, commit by commit.

use super::{Git, records};
use crate::{Mode, Result};

/// A commit on the branch's own line. For a merge, that is all that it brought in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Landing {
    pub id: String,
    pub subject: String,
    pub body: String,
    /// `None` at the edge of a shallow clone, where they cannot be known.
    pub files: Option<Vec<LandedFile>>,
}

/// A regular file that was added, edited or moved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LandedFile {
    pub path: String,
    pub moved_from: Option<String>,
    /// The ids of its content. A new file has none before.
    pub before: Option<String>,
    pub after: String,
}

impl Git {
    pub fn tree_of(&self, commit: &str) -> Result<String> {
        self.text(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")])
    }

    /// The newest first, back to `since` in seconds of Unix time.
    pub fn landings(&self, head: &str, since: i64, most: usize) -> Result<Vec<Landing>> {
        let (since, most) = (format!("--max-age={since}"), format!("--max-count={most}"));
        let log = ["log", "--first-parent", "--no-show-signature", "-z", "--format=%H %P%n%s%n%b"];
        let listed = self.bytes(&[&log[..], &[&since, &most, head, "--"]].concat(), Vec::new())?;
        let each = records(&listed).map(|record| {
            let mut lines = record.splitn(3, '\n').map(str::trim);
            let mut ids = lines.next().unwrap_or_default().split(' ');
            let (id, parent) = (ids.next().unwrap_or_default(), ids.next());
            let files = match parent {
                None if self.is_shallow()? => None,
                _ => Some(self.landed_files(parent.unwrap_or("--root"), id)?),
            };
            let mut next = || lines.next().unwrap_or_default().to_owned();
            Ok(Landing { id: id.to_owned(), subject: next(), body: next(), files })
        });
        each.collect()
    }

    fn landed_files(&self, parent: &str, commit: &str) -> Result<Vec<LandedFile>> {
        let diff = ["diff-tree", "-r", "-z", "--find-renames", "--no-commit-id", parent, commit];
        let listed = self.bytes(&diff, Vec::new())?;
        let (mut records, mut files) = (records(&listed), Vec::new());
        while let Some(fields) = records.next() {
            let [_, mode, before, after, status] = fields.split(' ').collect::<Vec<_>>()[..] else {
                break;
            };
            let moved_from = status.starts_with('R').then(|| records.next()).flatten();
            let path = records.next().unwrap_or_default();
            if status != "D" && matches!(Mode::from_octal(mode), Mode::File | Mode::Executable) {
                let before = (status != "A").then(|| before.to_owned());
                files.push(LandedFile { path, moved_from, before, after: after.to_owned() });
            }
        }
        Ok(files)
    }
}
