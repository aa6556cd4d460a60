//! Reading, finding and opening pull requests.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::encoded;
use crate::client::Creation;
use crate::{Client, Result};

/// Its title and body are anybody's words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    #[serde(rename = "html_url")]
    pub url: String,
    #[serde(default)]
    pub draft: bool,
    pub head: Branch,
    pub base: Branch,
    pub updated_at: Timestamp,
    pub merged_at: Option<Timestamp>,
    /// After a rebase merge, only the last of its commits.
    pub merge_commit_sha: Option<String>,
    #[serde(default)]
    labels: Vec<Named>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Named {
    name: String,
}

impl Named {
    pub(super) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    #[serde(rename = "filename")]
    pub path: String,
    /// Such as `added`, `modified`, `removed` or `renamed`.
    pub status: String,
    /// Hunks of a unified diff. Absent for a binary or very large change.
    pub patch: Option<String>,
    #[serde(rename = "previous_filename")]
    pub previous_path: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct NewPull<'a> {
    pub title: &'a str,
    pub body: &'a str,
    /// A branch of this same repository.
    pub head: &'a str,
    pub base: &'a str,
    pub draft: bool,
}

#[derive(Debug, Clone)]
pub struct Opened {
    pub pull: Pull,
    /// False if the branch had an open one already.
    pub is_new: bool,
}

impl Pull {
    pub fn has_label(&self, name: &str) -> bool {
        self.labels.iter().any(|label| label.is(name))
    }
}

impl Client<'_> {
    pub fn pull(&self, number: u64) -> Result<Pull> {
        self.get(&format!("pulls/{number}"))
    }

    /// Those merged into `base` at or after `since`, the latest first.
    pub fn merged_pulls(&self, base: &str, since: Timestamp) -> Result<Vec<Pull>> {
        // GitHub cannot filter by merge, but a merge is an update. One updated while we page comes twice.
        let path = format!("pulls?state=closed&base={}&sort=updated&direction=desc", encoded(base));
        let mut merged = BTreeMap::new();
        self.each(&path, |pull: Pull| {
            if pull.updated_at < since {
                return Break(());
            }
            if pull.merged_at.is_some_and(|at| at >= since) {
                merged.insert(pull.number, pull);
            }
            Continue(())
        })?;
        let mut merged: Vec<Pull> = merged.into_values().collect();
        merged.sort_by_key(|pull| Reverse((pull.merged_at, pull.number)));
        Ok(merged)
    }

    /// GitHub lists 3,000 at most.
    pub fn pull_files(&self, number: u64) -> Result<Vec<ChangedFile>> {
        self.all(&format!("pulls/{number}/files"))
    }

    /// The open one from this repository's `branch`, whatever its base.
    pub fn find_open_pull(&self, branch: &str) -> Result<Option<Pull>> {
        Ok(self.pulls_from(branch, "open")?.into_iter().next())
    }

    /// The latest from this repository's `branch` that was merged.
    pub fn find_merged_pull(&self, branch: &str) -> Result<Option<Pull>> {
        Ok(self.pulls_from(branch, "closed")?.into_iter().find(|pull| pull.merged_at.is_some()))
    }

    fn pulls_from(&self, branch: &str, state: &str) -> Result<Vec<Pull>> {
        let owner = self.repository().slug.owner();
        let mut pulls: Vec<Pull> =
            self.get(&format!("pulls?state={state}&head={owner}:{}", encoded(branch)))?;
        pulls.retain(|pull| pull.head.name == branch);
        Ok(pulls)
    }

    pub fn set_pull_body(&self, number: u64, body: &str) -> Result<()> {
        self.patch(&format!("pulls/{number}"), json!({"body": body}))
    }

    /// Never makes a second one for a branch, even when a reply is lost.
    pub fn open_pull(&self, new: NewPull<'_>) -> Result<Opened> {
        Ok(match self.create("pulls", json!(new), || self.find_open_pull(new.head))? {
            Creation::Made(pull) => Opened { pull, is_new: true },
            Creation::Found(pull) => Opened { pull, is_new: false },
        })
    }
}
