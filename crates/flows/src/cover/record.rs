//! What a run found and did. This is the public JSON of its `details`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use truegreen_core::{NotMeasured, count};

use super::gap::Gap;
use super::origin::Published;
use super::proof::Proof;
use super::refusal::Refusal;
use super::survey::Survey;
use crate::{Ending, Outcome, Request};

const MOST_GAPS_NAMED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Created,
    Existing,
    DryRun,
    NoGap,
    Declined,
    Blocked,
    Refused,
    NotMeasured,
    AgentFailed,
    BranchTaken,
    HeadMoved,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub status: Option<Status>,
    pub repository: String,
    pub base: String,
    pub base_sha: String,
    pub branch: String,
    pub sandbox: String,
    pub lookback_days: u32,
    /// The names of those that were read.
    pub merges: Vec<String>,
    pub gaps: Vec<Gap>,
    pub not_measured: Vec<NotMeasured>,
    pub attempts: usize,
    /// Of the last attempt.
    pub refusals: Vec<Refusal>,
    /// The agent's words, where it wrote no tests.
    pub reason: Option<String>,
    pub files: Vec<File>,
    pub proof: Option<Proof>,
    pub title: Option<String>,
    pub body: Option<String>,
    /// For `git apply`.
    pub patch: Option<PathBuf>,
    pub commit: Option<String>,
    #[serde(flatten)]
    pub published: Published,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct File {
    pub path: String,
    pub bytes: usize,
    pub is_new: bool,
}

impl Record {
    pub(super) fn take_in(&mut self, survey: &Survey) {
        self.merges = survey.merges.iter().map(|merge| merge.name.clone()).collect();
        (self.gaps, self.not_measured) = (survey.gaps.clone(), survey.not_measured.clone());
    }

    /// The pull request, or else the branch.
    pub(super) fn place(&self) -> &str {
        self.published.url.as_ref().unwrap_or(&self.branch)
    }

    pub(super) fn finish(&mut self, status: Status, headline: impl Into<String>) -> Request {
        use Status::*;
        let ending = match status {
            Created | Existing | DryRun | NoGap | Declined => Ending::Success,
            Blocked => Ending::NeedsPerson,
            Refused | NotMeasured | AgentFailed | BranchTaken | HeadMoved => Ending::Failed,
        };
        self.status = Some(status);
        let mut lines = vec![headline.into().trim_end().to_owned()];
        lines.extend(self.refusals.iter().map(|refusal| format!("  {refusal}")));
        if matches!(status, Declined | Blocked) {
            lines.push(format!("The widest gaps of {}:", count(self.merges.len(), "merge")));
            lines.extend(self.gaps.iter().take(MOST_GAPS_NAMED).map(|gap| format!("  {gap}")));
        }
        let unmeasured = self.not_measured.iter().filter(|_| status != NotMeasured);
        lines.extend(unmeasured.map(|gap| format!("Not measured: {}: {}", gap.what, gap.why)));
        lines.extend(self.patch.iter().map(|patch| format!("Patch: {}", patch.display())));
        Request::Finish(Outcome::new(ending, crate::tokens::redact(&lines.join("\n"))).with(self))
    }
}
