//! What has happened to a pull request: its reviews, its labels and its workflow runs.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::encoded;
use super::pulls::Named;
use crate::{Account, Client, Result};

#[derive(Debug, Clone, Deserialize)]
pub struct Review {
    /// Absent once the account is deleted.
    pub user: Option<Account>,
    /// `APPROVED`, `CHANGES_REQUESTED`, `DISMISSED`, `COMMENTED` or `PENDING`.
    pub state: String,
    pub commit_id: Option<String>,
    pub submitted_at: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct Labelling {
    pub by: Account,
    pub at: Timestamp,
    /// Whether an app did it in that account's name.
    pub is_by_app: bool,
}

#[derive(Deserialize)]
struct Event {
    event: String,
    actor: Option<Account>,
    created_at: Timestamp,
    label: Option<Named>,
    performed_via_github_app: Option<IgnoredAny>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct WorkflowRun {
    pub head_sha: String,
    /// A re-run leaves this as it was.
    pub created_at: Timestamp,
    head_repository: Option<Numbered>,
}

#[derive(Debug, Clone, Deserialize)]
struct Numbered {
    id: u64,
}

#[derive(Deserialize)]
struct Runs {
    workflow_runs: Vec<WorkflowRun>,
}

impl Client<'_> {
    /// The oldest first.
    pub fn reviews(&self, pull: u64) -> Result<Vec<Review>> {
        self.all(&format!("pulls/{pull}/reviews"))
    }

    /// How the pull request last got `label`, if it still has it.
    pub fn labelling(&self, pull: u64, label: &str) -> Result<Option<Labelling>> {
        let events: Vec<Event> = self.all(&format!("issues/{pull}/events"))?;
        let is_about_it = |event: &Event| event.label.as_ref().is_some_and(|named| named.is(label));
        let last = events.into_iter().filter(is_about_it).max_by_key(|event| event.created_at);
        Ok(last.filter(|event| event.event == "labeled").and_then(|event| {
            let is_by_app = event.performed_via_github_app.is_some();
            Some(Labelling { by: event.actor?, at: event.created_at, is_by_app })
        }))
    }

    /// Of the last hundred that pull requests from a branch of that name started, those from the repository with this id.
    pub fn pull_runs(&self, repository: u64, branch: &str) -> Result<Vec<WorkflowRun>> {
        let query = format!("event=pull_request&branch={}&per_page=100", encoded(branch));
        let mut runs = self.get::<Runs>(&format!("actions/runs?{query}"))?.workflow_runs;
        runs.retain(|run| run.head_repository.as_ref().is_some_and(|from| from.id == repository));
        Ok(runs)
    }
}
