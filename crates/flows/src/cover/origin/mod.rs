//! Where the merges and the snapshot come from, and where the tests go.

mod github;
mod local;

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use truegreen_system::Difference;

pub(super) use self::github::GitHub;
pub(super) use self::local::Local;
use super::baseline::{Baseline, Head};
use super::merges::Merge;
use crate::Result;

/// Older merges are left out, and the run says so.
pub(super) const MOST_MERGES: usize = 100;

/// None of these can merge, or move a branch that exists.
pub(super) trait Origin {
    /// `owner/name`, or a folder.
    fn name(&self) -> String;

    fn default_branch(&self) -> &str;

    /// `None` if there is no such branch.
    fn commit_of(&self, branch: &str) -> Result<Option<String>>;

    /// Whether `commit` is the one that `delivery` makes, but for its message and date.
    fn holds_only(&self, commit: &str, delivery: &Delivery<'_>) -> Result<bool>;

    /// What an earlier run published on `branch`, for the commit `head`.
    fn published(&self, branch: &str, head: &str) -> Result<Option<Published>>;

    /// Into the default branch, the latest first, and at most one more than [`MOST_MERGES`].
    fn merges(&self, commit: &str, since: Timestamp) -> Result<Vec<Merge>>;

    /// Puts an exact copy of `commit` under `folder`.
    fn fetch(&self, commit: &str, folder: &Path) -> Result<Head>;

    /// Makes the commit and its branch, which must be new. Returns the commit.
    fn create_branch(&self, delivery: &Delivery<'_>) -> Result<String>;

    fn propose(&self, delivery: &Delivery<'_>) -> Result<Published>;
}

/// Tests that were audited and proved, ready to publish.
pub(super) struct Delivery<'a> {
    pub baseline: &'a Baseline,
    pub head: &'a Head,
    pub changes: &'a [Difference],
    /// The id of the head's tree with those changes.
    pub tree: String,
    pub branch: String,
    pub title: String,
    pub body: String,
    pub message: String,
    pub is_draft: bool,
}

/// A pull request. A local branch has neither of these.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Published {
    pub number: Option<u64>,
    pub url: Option<String>,
}
