//! The job that this process is part of, as its service describes it.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use truegreen_github::{Client, Server, Surroundings};

use crate::{Annotation, Error, Result, Tell, variable};

/// A pull request, as it was when the run began. A re-run gets the same.
#[derive(Debug, Deserialize)]
pub(crate) struct PullRequest {
    pub number: u64,
    pub head: Head,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Head {
    pub sha: String,
    #[serde(rename = "ref")]
    pub branch: String,
    /// Absent once a fork is deleted.
    pub repo: Option<Source>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Source {
    pub id: u64,
}

#[derive(Deserialize)]
struct Event {
    pull_request: Option<PullRequest>,
}

impl PullRequest {
    /// The one that started this run of GitHub Actions, if one did.
    pub(crate) fn of_this_run() -> Result<Option<Self>> {
        let hint = "this needs the event that GitHub Actions gives each job";
        let file = variable("GITHUB_EVENT_PATH")
            .ok_or_else(|| Error::new("GITHUB_EVENT_PATH is not set", hint))?;
        let bytes = fs_err::read(&file).map_err(|error| Error::new(error.to_string(), hint))?;
        let event: Event = serde_json::from_slice(&bytes)
            .map_err(|error| Error::new(format!("{file} is no event: {error}"), hint))?;
        let name = variable("GITHUB_EVENT_NAME").unwrap_or_default();
        match event.pull_request {
            None if name.starts_with("pull_request") => {
                Err(Error::new(format!("{file} lacks the pull request of this {name} event"), hint))
            }
            pull => Ok(pull),
        }
    }
}

pub(crate) fn short(commit: &str) -> String {
    commit.chars().take(7).collect()
}

/// Where a run belongs, as far as GitHub Actions or GitLab says.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    pub repository: Option<String>,
    /// Such as `#12`, `!12` or `main`.
    pub change: Option<String>,
    pub commit: Option<String>,
    pub link: Option<String>,
}

impl Origin {
    pub(crate) fn of_this_run(pull: Option<&PullRequest>) -> Self {
        let first = |names: [&str; 2]| names.into_iter().find_map(variable);
        let repository = first(["GITHUB_REPOSITORY", "CI_PROJECT_PATH"]);
        let on_github = || {
            let (server, run) = (variable("GITHUB_SERVER_URL")?, variable("GITHUB_RUN_ID")?);
            Some(format!("{server}/{}/actions/runs/{run}", repository.as_ref()?))
        };
        let link = on_github().or_else(|| variable("CI_PIPELINE_URL"));
        let change = pull
            .map(|pull| format!("#{}", pull.number))
            .or_else(|| variable("CI_MERGE_REQUEST_IID").map(|number| format!("!{number}")))
            .or_else(|| first(["GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"]));
        let commit = pull.map(|pull| pull.head.sha.clone());
        let commit = commit.or_else(|| first(["GITHUB_SHA", "CI_COMMIT_SHA"]));
        Self { repository, change, commit: commit.as_deref().map(short), link }
    }
}

/// A job has its token in a variable, and nobody who could sign in.
pub(crate) struct Job<'a>(pub Tell<'a>);

impl Job<'_> {
    pub(crate) fn connect(&self) -> truegreen_github::Result<Client<'_>> {
        let slug = variable("GITHUB_REPOSITORY").unwrap_or_default().parse()?;
        Client::connect(&Server::named(self)?, &slug, self)
    }
}

impl Surroundings for Job<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        variable(name).filter(|_| name != "GITHUB_CLIENT_ID")
    }

    fn gh_token(&self, _: &str) -> Option<String> {
        None
    }

    fn token_folder(&self) -> Option<PathBuf> {
        None
    }

    fn tell(&self, line: &str) {
        self.0(Annotation::notice(line.to_owned()));
    }

    fn wait(&self, time: Duration) -> truegreen_github::Result<()> {
        std::thread::sleep(time);
        Ok(())
    }
}
