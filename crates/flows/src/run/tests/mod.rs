//! The driver, under a workflow that makes a list of requests and an agent that is a shell script.

mod permits;
mod steps;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use truegreen_engine::Engine;

use crate::*;

const COMMIT: &str = "git init -q -b main; git add -A; git commit -qm Start";

/// Ends with the events that it got as its details.
#[derive(Clone, Serialize, Deserialize)]
struct List {
    requests: VecDeque<Request>,
    events: Vec<Event>,
}

impl List {
    fn of(requests: impl IntoIterator<Item = Request>) -> Self {
        Self { requests: requests.into_iter().collect(), events: Vec::new() }
    }
}

impl Workflow for List {
    fn name(&self) -> &'static str {
        "list"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        self.events.extend(Some(event).filter(|event| !matches!(event, Event::Started)));
        let end = Outcome::new(Ending::Success, "It ended.").with(&self.events);
        let mut request = self.requests.pop_front().unwrap_or(Request::Finish(end));
        if let Request::Ask(Assignment { permit: Permit::TestsAndStubs { since, .. }, .. }) =
            &mut request
        {
            *since = desk.checkpoint()?;
        }
        Ok(request)
    }

    fn vet(&self, reply: &Reply, _: &Desk<'_>) -> Result<Option<String>> {
        Ok((reply.parse::<Done>()?.summary == "vague").then(|| "say more".to_owned()))
    }
}

fn assignment(permit: Permit) -> Assignment {
    Assignment::new::<Done>(Role::Implementer, "Work.".to_owned()).writing(permit)
}

fn events(report: &Report) -> Vec<Event> {
    serde_json::from_value(report.details.clone()).unwrap_or_else(|_| panic!("{report:?}"))
}

#[track_caller]
fn sh(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder).env_clear();
    shell.env("PATH", std::env::var_os("PATH").unwrap());
    for name in ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"] {
        shell.env(format!("GIT_{name}"), "dev");
    }
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Runs the next script at each turn, and keeps the prompts.
#[derive(Clone, Default)]
struct Scripted {
    scripts: Arc<Mutex<VecDeque<String>>>,
    prompts: Arc<Mutex<Vec<String>>>,
}

impl Agent for Scripted {
    fn ask(&mut self, turn: &Turn<'_>) -> Result<String, Fault> {
        self.prompts.lock().unwrap().push(turn.prompt_with_history());
        Ok(sh(turn.folder, &self.scripts.lock().unwrap().pop_front().expect("a script")))
    }
}

impl Watcher for Scripted {}

impl Operator for Scripted {
    fn hire(&self, _: &Driver, _: &Engine) -> Result<Box<dyn Agent>> {
        Ok(Box::new(self.clone()))
    }
}

struct Stage {
    holder: TempDir,
    agent: Scripted,
}

impl Stage {
    fn new(setup: &str) -> Self {
        let stage = Self { holder: TempDir::new().unwrap(), agent: Scripted::default() };
        std::fs::create_dir(stage.root()).unwrap();
        stage.sh(setup);
        stage
    }

    fn root(&self) -> PathBuf {
        self.holder.path().join("tree")
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        sh(&self.root(), script)
    }

    fn runs(&self) -> Runs<'_, List> {
        let home = self.holder.path().join("home");
        Runs::open_with_home(&self.root(), Some(home), &self.agent).unwrap()
    }

    /// Has our own agent play the scripts.
    fn play(&self, list: List, scripts: &[&str]) -> Report {
        self.agent.scripts.lock().unwrap().extend(scripts.iter().map(|it| it.to_string()));
        self.runs().start(list, Driver::Command(String::new()), None).unwrap()
    }

    fn call(&self, list: List) -> Result<Report> {
        self.runs().start(list, Driver::Caller, None)
    }

    fn answer(&self, text: &str) -> Result<Report> {
        self.runs().answer(Response::Text(text.to_owned()), None)
    }

    fn prompts(&self) -> Vec<String> {
        self.agent.prompts.lock().unwrap().clone()
    }
}
