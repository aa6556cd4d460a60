//! What blocks this run of GitHub Actions, and whether a maintainer has lifted that.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::SCHEMA;
use truegreen_system::process;

use crate::approval::Approval;
use crate::job::{Job, PullRequest, short};
use crate::{Annotation, Error, Means, Result, Tell, approval, variable};

const PERMISSIONS: &str = "give the job `actions: read` and `pull-requests: read`";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Terms {
    schema: u32,
    /// For `check`.
    pub flags: Vec<&'static str>,
    approval: Option<Approval>,
}

/// `folder` is in the checkout. Approvals that cannot be read are a warning, and approve nothing.
pub fn terms(folder: &Path, means: &Means, tell: Tell<'_>) -> Result<Terms> {
    if variable("GITHUB_EVENT_NAME").is_some_and(|name| name == "pull_request_target") {
        return Err(Error::new(
            "pull_request_target would either check the target branch, or run the change with its secrets",
            "start the workflow on pull_request",
        ));
    }
    let git = |arguments: &[&str]| process::ask(Path::new("git"), arguments, folder);
    if git(&["config", "--get-regexp", r"^http\..*\.extraheader$"]).is_some() {
        tell(Annotation::warning(
            "the checkout holds a token, which the change's code can read; set `persist-credentials: false` on actions/checkout".to_owned(),
        ));
    }
    let Some(pull) = PullRequest::of_this_run()? else {
        return Ok(Terms { schema: SCHEMA, flags: vec!["--fail-on", "stop"], approval: None });
    };
    require_checkout_of(&pull, git(&["rev-parse", "HEAD"]))?;

    let job = Job(tell);
    let found = match means.are_none() {
        true => Ok(None),
        false => job.connect().and_then(|github| approval::find(&github, &pull, means, tell)),
    };
    let approval = found.unwrap_or_else(|error| {
        tell(Error::of_github(&error, PERMISSIONS).as_warning("no approval can count"));
        None
    });
    let mut flags = vec!["--fail-on", "approval"];
    if let Some(Approval { by, via, head }) = &approval {
        tell(Annotation::notice(format!("{by} approved {} by {via}", short(head))));
        flags.extend(["--accept", "all"]);
    }
    Ok(Terms { schema: SCHEMA, flags, approval })
}

/// A checkout by a branch's name can be of a later push than the approved one, or of no change at all.
fn require_checkout_of(pull: &PullRequest, commit: Option<String>) -> Result<()> {
    let message = match commit {
        Some(commit) if commit == pull.head.sha => return Ok(()),
        Some(commit) if Some(&commit) == variable("GITHUB_SHA").as_ref() => return Ok(()),
        Some(commit) => format!(
            "the checkout is at {}, which is neither the pull request's head, {}, nor its merge",
            short(&commit),
            short(&pull.head.sha)
        ),
        None => "Git finds no checkout here".to_owned(),
    };
    Err(Error::new(message, "run actions/checkout first, with `fetch-depth: 0` and no `ref`"))
}
