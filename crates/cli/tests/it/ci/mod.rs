//! The gate in CI: the Action's own steps, run on recorded events against the fake GitHub.

mod approvals;
mod channel;
mod examples;
mod jobs;
mod messages;
mod runner;

use runner::Job;
use serde_json::Value;

use crate::fake_github::FakeGitHub;
use crate::harness::{Project, Ran, repository};
use crate::samples::SHELL_FILES;

const LABEL: &str = "truegreen-approved";
const LINT: &str = "! grep -rq TODO src";

/// A project with a test step and a lint step, on the fake GitHub. Its branch `topic` is checked out.
struct Shop {
    github: FakeGitHub,
    project: Project,
}

impl Shop {
    fn new() -> Option<Self> {
        let project = Project::new(&SHELL_FILES);
        let lint = format!("[[tier.shop.step]]\nname = 'lint'\nkind = 'lint'\nrun = '{LINT}'\n");
        project.append("truegreen.toml", &lint);
        project.edit("run.sh", "\n{\n", "\necho ran >>\"$OUTSIDE/runs\"\n{\n");
        project.commit();
        let (project, github) = FakeGitHub::hosting(project)?;
        project.sh("git checkout -qb topic");
        Some(Self { github, project })
    }

    /// With a pull request that swaps the lint step for `true`.
    fn loosened() -> Option<Self> {
        let shop = Self::new()?;
        shop.project.edit("truegreen.toml", LINT, "true");
        shop.push();
        Some(shop)
    }

    /// Commits everything to the pull request.
    fn push(&self) {
        self.project.commit();
        self.github.push_pull(&self.project, "topic");
    }

    fn push_more(&self) {
        self.project.sh("echo more >>README");
        self.push();
    }

    /// A recorded event, for the change from `main` to what is checked out.
    fn payload(&self, recording: &str) -> Value {
        let file = repository().join(format!("testdata/github-events/{recording}.json"));
        let text = std::fs::read_to_string(file).unwrap();
        let [base, head] =
            ["main", "HEAD"].map(|it| self.project.sh(&format!("git rev-parse {it}")));
        let text = text.replace("@BASE@", &base).replace("@HEAD@", &head);
        self.github.deliver(recording, serde_json::from_str(&text).unwrap())
    }

    fn job(&self, recording: &str) -> Job<'_> {
        let event = recording.rsplit_once('-').map_or(recording, |(event, _)| event);
        Job::new(&self.project, &event.replace('-', "_"), &self.payload(recording))
    }

    fn pull_job(&self) -> Job<'_> {
        self.job("pull-request-synchronize")
    }
}

#[track_caller]
fn assert_blocked(job: Job<'_>) -> Ran {
    job.run().ran.is("REVIEW", &["policy_changed"])
}

#[track_caller]
fn assert_approved(job: Job<'_>) -> Ran {
    let ran = job.run().ran.is("PROCEED", &["policy_changed"]);
    assert_eq!(ran.at("/violations/0/accepted/via"), "ci");
    ran
}
