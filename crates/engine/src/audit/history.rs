//! What the audit would have said of past commits. Objects are read, and nothing is checked out.

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::Verdict;

use crate::survey::{Survey, repository};
use crate::{Engine, Error, Result};

#[derive(Serialize, JsonSchema)]
pub struct AuditedCommit {
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Engine {
    /// The latest `count` commits that are not merges, newest first, each against its parent.
    pub fn audit_history(&self, count: u32) -> Result<Vec<AuditedCommit>> {
        let repository = repository(&self.project, "--history")?;
        if let Some(vcs) = self.project.vcs().filter(|vcs| !vcs.has_history()) {
            let message = format!(
                "--history needs a list of revisions, which is not read from {}",
                vcs.name()
            );
            return Err(Error::usage(message, "audit one change with --base"));
        }
        let audited = repository.latest_commits(count)?.into_iter().map(|commit| {
            let mut survey = Survey::of_commit(&self.project, repository, &commit)?;
            let verdict = match self.audit_of(&survey) {
                // A past mistake in the config is no reason to stop reading history.
                Err(Error::Config(error)) => {
                    survey.notes.push(format!(
                        "its config is broken, so the defaults stand for it: {error}"
                    ));
                    survey.subject.overlook_config();
                    self.audit_of(&survey)
                }
                verdict => verdict,
            };
            Ok(AuditedCommit { verdict: verdict?, commit: commit.id, subject: commit.subject })
        });
        audited.collect()
    }
}
