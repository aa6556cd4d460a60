//! A handle on `testdata/fake_github`, which serves the private repository `acme/shop` on loopback.
//!
//! When it is dropped, the test fails if any request or reply broke GitHub's OpenAPI description, or if the token
//! went anywhere but into a header for the first host.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Project, Ran, repository, skip, tools};

pub(crate) const TOKEN: &str = "token-that-only-the-fake-knows";

const DESCRIPTION: &str = "openapi/api.github.com.json";

/// For `GITHUB_CLIENT_ID`.
pub(crate) const APP: &str = "fake-app";

#[derive(Clone, Copy)]
pub(crate) enum Fault {
    /// Such as 401, 422 or 503, with no effect.
    Status(u16),
    /// It resets in this many seconds.
    PrimaryLimit(u32),
    /// With this `retry-after`, or with no header at all.
    SecondaryLimit(Option<u32>),
    DroppedBefore,
    /// The call takes effect, and gets no reply.
    DroppedAfter,
    /// The call takes effect, and gets a 502.
    ErrorAfter,
    /// The call takes effect, and gets half of its reply.
    CutShort,
    /// Somebody pushes to this branch just before the call.
    MovedHead(&'static str),
}

pub(crate) struct FakeGitHub {
    /// Such as `http://127.0.0.1:40000`.
    pub web: String,
    bare: PathBuf,
    process: RefCell<(Child, BufReader<ChildStdout>)>,
}

impl FakeGitHub {
    /// Publishes the project's `main` and makes the fake its `origin`. The project comes back with `GITHUB_API_URL`
    /// and `GITHUB_TOKEN` set, and with a `gh` of ours, which prints `$OUTSIDE/gh-token` if there is one.
    /// `None`, and a skipped test, if the tools are not installed.
    pub(crate) fn hosting(project: Project) -> Option<(Project, Self)> {
        let github = Self::start(&project)?;
        project.sh(&format!("git remote add origin {}/acme/shop.git", github.web));
        github.push_main(&project);

        let gh = project.outside("fake-bin/gh");
        std::fs::create_dir(project.outside("fake-bin")).unwrap();
        let script = "#!/bin/sh\necho \"$@\" >>\"$OUTSIDE/gh-calls\"\ncat \"$OUTSIDE/gh-token\"\n";
        std::fs::write(&gh, script).unwrap();
        std::fs::set_permissions(&gh, PermissionsExt::from_mode(0o755)).unwrap();
        let path = project.sh("echo \"$OUTSIDE/fake-bin:$PATH\"");
        let project = project.with_env("PATH", path).with_env("GITHUB_TOKEN", TOKEN);
        Some((project.with_env("GITHUB_API_URL", github.api()), github))
    }

    /// If not, the test is marked as skipped.
    pub(crate) fn is_installed() -> bool {
        tools().join(DESCRIPTION).is_file() || skip("GitHub's OpenAPI description is not installed")
    }

    fn start(project: &Project) -> Option<Self> {
        let description = Self::is_installed().then(|| tools().join(DESCRIPTION))?;
        let bare = project.outside("hub/shop.git");
        let mut command = project.command("python3");
        command.current_dir(repository().join("testdata")).args(["-B", "-m", "fake_github"]);
        command.args([&bare, &description]).arg(TOKEN);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap());
        let web = answer(&mut answers).as_str().unwrap().to_owned();
        Some(Self { web, bare, process: RefCell::new((child, answers)) })
    }

    pub(crate) fn api(&self) -> String {
        format!("{}/api/v3", self.web)
    }

    fn order(&self, order: &str, value: Value) -> Value {
        let (child, answers) = &mut *self.process.borrow_mut();
        writeln!(child.stdin.as_mut().unwrap(), "{}", json!([order, value])).unwrap();
        answer(answers)
    }

    /// Makes the project's `main` GitHub's, without a request.
    pub(crate) fn push_main(&self, project: &Project) {
        let bare = self.bare.display();
        project.sh(&format!(
            "git push -q '{bare}' main; git update-ref refs/remotes/origin/main main"
        ));
    }

    /// Pushes `branch` to the first pull request, which that opens if need be.
    pub(crate) fn push_pull(&self, project: &Project, branch: &str) {
        project.sh(&format!("git push -qf '{}' {branch}", self.bare.display()));
        self.act("push", "contributor", branch);
    }

    /// Somebody does something to the first pull request. `testdata/fake_github/people.py` says who may do what.
    pub(crate) fn act(&self, what: &str, by: &str, value: &str) {
        self.order("act", json!([what, by, value]));
    }

    pub(crate) fn comments(&self) -> Vec<String> {
        let all: Vec<Value> = serde_json::from_value(self.order("comments", Value::Null)).unwrap();
        all.iter().map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }

    /// An event's payload, completed from the description of the webhook `name` and held to it.
    pub(crate) fn deliver(&self, name: &str, payload: Value) -> Value {
        self.order("deliver", json!([name, payload]))
    }

    /// Runs Git in GitHub's copy.
    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&self.bare);
        let ran = Ran::from(git.args(arguments.split_whitespace()).output().unwrap());
        assert_eq!(ran.code, 0, "git {arguments}: {}", ran.stderr);
        ran.stdout.trim().to_owned()
    }

    /// Adds a pull request that was squashed into `commit`, which GitHub must have, and returns its number.
    /// `fields` may give its `title`, `body`, `base`, `updated_at` and `is_merged`.
    pub(crate) fn merged(&self, commit: &str, days_ago: f64, mut fields: Value) -> u64 {
        (fields["commit"], fields["days"]) = (commit.into(), days_ago.into());
        self.order("close", fields).as_u64().unwrap()
    }

    /// Somebody changes these fields of the pull request that has their `number`.
    pub(crate) fn edit_pull(&self, fields: Value) {
        self.order("edit", fields);
    }

    /// Somebody else pushes a commit that writes `NEWS.md`. A new branch starts at `main`.
    pub(crate) fn advance(&self, branch: &str) {
        self.order("advance", branch.into());
    }

    /// Any of `name`, `default_branch`, `archived`, `has_drafts`, `page_size` and `pages_elsewhere`.
    pub(crate) fn set(&self, settings: Value) {
        self.order("set", settings);
    }

    /// The errors that the device flow's next polls get.
    pub(crate) fn delay_sign_in(&self, errors: &[&str]) {
        self.order("device", json!(errors));
    }

    /// Spoils the next `times` calls whose name, as [`Self::calls`] gives it, matches the regular expression `call`.
    pub(crate) fn fail(&self, call: &str, times: u32, fault: Fault) {
        self.fail_after(0, call, times, fault);
    }

    /// Like [`Self::fail`], once `after` such calls have succeeded.
    pub(crate) fn fail_after(&self, after: u32, call: &str, times: u32, fault: Fault) {
        let (kind, value) = match fault {
            Fault::Status(status) => ("status", json!(status)),
            Fault::PrimaryLimit(seconds) => ("primary_limit", json!(seconds)),
            Fault::SecondaryLimit(seconds) => ("secondary_limit", json!(seconds)),
            Fault::DroppedBefore => ("dropped_before", Value::Null),
            Fault::DroppedAfter => ("dropped_after", Value::Null),
            Fault::ErrorAfter => ("error_after", Value::Null),
            Fault::CutShort => ("cut_short", Value::Null),
            Fault::MovedHead(branch) => ("moved_head", json!(branch)),
        };
        let fault =
            json!({"call": call, "kind": kind, "value": value, "times": times, "after": after});
        self.order("fault", fault);
    }

    /// Every request so far: `GET repository`, `GET git/ref/heads/main`, `POST pulls`, `archive`, `push` and so on.
    /// One for another repository ends in ` of OWNER/NAME`.
    pub(crate) fn calls(&self) -> Vec<String> {
        serde_json::from_value(self.order("calls", Value::Null)).unwrap()
    }

    /// The calls that could change something.
    pub(crate) fn writes(&self) -> Vec<String> {
        let is_write =
            |call: &String| call == "push" || call.starts_with('P') && !call.contains("login/");
        self.calls().into_iter().filter(is_write).collect()
    }

    /// As the API gives them.
    pub(crate) fn open_pulls(&self) -> Vec<Value> {
        let all: Vec<Value> = serde_json::from_value(self.order("pulls", Value::Null)).unwrap();
        all.into_iter().filter(|pull| pull["state"] == "open").collect()
    }

    /// What would fail the test, which then no longer does.
    pub(crate) fn take_problems(&self) -> Vec<String> {
        serde_json::from_value(self.order("problems", Value::Null)).unwrap()
    }
}

fn answer(answers: &mut impl BufRead) -> Value {
    let line = answers.lines().next().expect("the fake GitHub has ended").unwrap();
    serde_json::from_str(&line).unwrap()
}

impl Drop for FakeGitHub {
    fn drop(&mut self) {
        let is_running = self.process.get_mut().0.try_wait().unwrap().is_none();
        let problems = if is_running { self.take_problems().join("\n") } else { "it ended".into() };
        // Waiting closes its input, which ends it.
        self.process.get_mut().0.wait().unwrap();
        if std::thread::panicking() {
            _ = std::io::stderr().write_all(problems.as_bytes());
        } else {
            assert_eq!(problems, "", "the fake GitHub objects");
        }
    }
}
