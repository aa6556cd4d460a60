//! Whether a maintainer has approved the very commit that is being judged.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use truegreen_github::{Account, Client, Labelling, Result, Review, WorkflowRun};

use crate::job::{PullRequest, short};
use crate::{Annotation, Tell};

/// The ways in which a maintainer may approve.
#[derive(Debug, Clone)]
pub struct Means {
    pub label: Option<String>,
    pub review: bool,
}

impl Means {
    pub(crate) fn are_none(&self) -> bool {
        self.label.is_none() && !self.review
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Approval {
    pub by: String,
    /// `label` or `review`.
    pub via: &'static str,
    pub head: String,
}

/// A label or an approving review that is still there, whether or not it counts.
#[derive(Debug)]
pub(crate) struct Word {
    pub by: Account,
    via: &'static str,
    at: Timestamp,
    is_by_app: bool,
    is_for_other_commit: bool,
}

impl Word {
    pub(crate) fn of_label(Labelling { by, at, is_by_app }: Labelling) -> Self {
        Self { by, via: "label", at, is_by_app, is_for_other_commit: false }
    }

    /// Each reviewer's last decision, where that is an approval. A mere comment decides nothing.
    pub(crate) fn of_reviews(reviews: Vec<Review>, head: &str) -> Vec<Self> {
        let decisions = reviews.into_iter().filter_map(|review| {
            let login = review.user.as_ref()?.login.clone();
            (!matches!(review.state.as_str(), "COMMENTED" | "PENDING")).then_some((login, review))
        });
        let last: BTreeMap<String, Review> = decisions.collect();
        let approvals = last.into_values().filter(|review| review.state == "APPROVED");
        let words = approvals.filter_map(|review| {
            let is_for_other_commit = review.commit_id.as_deref() != Some(head);
            let (by, at) = (review.user?, review.submitted_at?);
            Some(Self { by, via: "review", at, is_by_app: false, is_for_other_commit })
        });
        words.collect()
    }

    /// A label names no commit, and GitHub can move a review's onto a later one. So both must also be younger than the head.
    pub(crate) fn flaw(&self, head_since: Option<Timestamp>) -> Option<&'static str> {
        if self.by.is_bot() || self.is_by_app {
            Some("it comes from a bot")
        } else if self.is_for_other_commit || head_since.is_none_or(|since| self.at <= since) {
            Some("it was not given for this commit")
        } else {
            None
        }
    }
}

/// Since when `head` has been the branch's head without a break, by the runs that it started.
/// Those are dated by GitHub, whereas a commit's dates are whatever its author likes.
pub(crate) fn head_since(runs: &[WorkflowRun], head: &str) -> Option<Timestamp> {
    let times = |is_own: bool| {
        runs.iter().filter(move |run| (run.head_sha == head) == is_own).map(|run| run.created_at)
    };
    let last_of_another = times(false).max();
    times(true).filter(|time| Some(*time) > last_of_another).min()
}

/// Tells of each label or review that does not count, and why.
pub(crate) fn find(
    github: &Client<'_>,
    pull: &PullRequest,
    means: &Means,
    tell: Tell<'_>,
) -> Result<Option<Approval>> {
    let head = &pull.head;
    let mut words = Vec::new();
    if let Some(label) = &means.label {
        words.extend(github.labelling(pull.number, label)?.map(Word::of_label));
    }
    if means.review {
        words.extend(Word::of_reviews(github.reviews(pull.number)?, &head.sha));
    }
    let Some(source) = head.repo.as_ref().filter(|_| !words.is_empty()) else { return Ok(None) };
    let since = head_since(&github.pull_runs(source.id, &head.branch)?, &head.sha);
    for word in words {
        let flaw = match word.flaw(since) {
            Some(flaw) => flaw,
            None if !github.may_write(&word.by)? => "they have no write access",
            None => {
                let approval =
                    Approval { by: word.by.login, via: word.via, head: head.sha.clone() };
                return Ok(Some(approval));
            }
        };
        let (via, by, commit) = (word.via, word.by.login, short(&head.sha));
        tell(Annotation::notice(format!("the {via} by {by} does not approve {commit}: {flaw}")));
    }
    Ok(None)
}
