//! One command in one project, run again and again from the same start under one fault or another.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::harness::{Project, Ran, on_terminal, wait_until};

/// What is in the project and the home, `.git` included and the store left out.
pub(super) type Files = BTreeMap<PathBuf, String>;

pub(super) struct Trial {
    pub project: Project,
    arguments: Vec<String>,
    /// What a person presses, for a command that asks.
    keys: Option<&'static str>,
    pub before: Files,
    /// What an undisturbed run leaves, and how it ends.
    pub after: Files,
    pub ending: Ran,
    /// The files as an agent leaves them for a while.
    meanwhile: Option<Files>,
}

impl Trial {
    pub(super) fn new(project: Project, arguments: &[&str], keys: Option<&'static str>) -> Self {
        project.sh("cd .. && mkdir start && cp -a 'my shop' home start");
        let (before, ending) = (files(&project), project.run("--version"));
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let mut trial =
            Self { project, arguments, keys, before, after: Files::new(), ending, meanwhile: None };
        trial.ending = trial.run(&[]);
        trial.after = files(&trial.project);
        trial
    }

    /// Allows for what a shell line does to the files.
    pub(super) fn passing_through(mut self, edits: &str) -> Self {
        self.project.sh(edits);
        self.meanwhile = Some(files(&self.project));
        self
    }

    pub(super) fn reset(&self) {
        self.project.sh("cd .. && rm -rf 'my shop' home tmp && mkdir tmp && cp -a start/* .");
    }

    /// Runs the command by way of `wrapper`, and waits until no process that it started is left.
    pub(super) fn run(&self, wrapper: &[&str]) -> Ran {
        // Every descendant inherits this lock.
        let witness = self.project.outside("alive");
        let mut command = self.project.command("flock");
        command.arg(&witness).args(wrapper).arg(env!("CARGO_BIN_EXE_truegreen"));
        command.args(&self.arguments);
        let ran = match self.keys {
            Some(keys) => on_terminal(command, keys),
            None => command.arg("--json").output().unwrap().into(),
        };
        wait_until(|| File::open(&witness).unwrap().try_lock().is_ok());
        ran
    }

    /// Holds what a run left under `fault` to all that is promised, and runs the command again.
    #[track_caller]
    pub(super) fn recovers_from(&self, fault: &str) {
        let left = files(&self.project);
        let whole = [&self.before, &self.after].into_iter().chain(&self.meanwhile);
        assert_among(&left, &Vec::from_iter(whole), fault);
        if self.ending.code != 0 {
            let status = self.project.json("status");
            assert!([self.ending.code, 4].contains(&status.code), "{fault}: {}", status.stdout);
        }
        // A workflow that has succeeded would begin anew, and an approved proposal is gone.
        if self.arguments[0] != "flow" || self.project.json("flow show").json["state"] != "success"
        {
            let next = self.run(&[]);
            let was_approved = next.stdout.contains("no proposal");
            assert!(was_approved || ending(&next) == ending(&self.ending), "{fault}: {next:#?}");
        }
        assert_among(&files(&self.project), &[&self.after], &format!("{fault}, and run again"));
    }
}

/// The exit code, and the ids of any violations.
pub(super) fn ending(ran: &Ran) -> (i32, Vec<&str>) {
    let has_verdict = ran.json["violations"].is_array();
    (ran.code, if has_verdict { ran.each("/violations", "id") } else { Vec::new() })
}

/// Each path is as one of the `states` has it, which may be absent.
#[track_caller]
pub(super) fn assert_among(found: &Files, states: &[&Files], fault: &str) {
    let paths = BTreeSet::from_iter(states.iter().flat_map(|it| it.keys()).chain(found.keys()));
    for path in paths {
        let is_known = states.iter().any(|state| state.get(path) == found.get(path));
        assert!(is_known, "{fault}: {} is {:?}", path.display(), found.get(path));
    }
}

pub(super) fn files(project: &Project) -> Files {
    let store = project.outside("home/.local");
    let (mut found, mut waiting) =
        (Files::new(), vec![project.root.clone(), project.outside("home")]);
    while let Some(path) = waiting.pop() {
        if path != store {
            let inner = path.read_dir().into_iter().flatten().filter(|_| !path.is_symlink());
            waiting.extend(inner.map(|entry| entry.unwrap().path()));
            found.insert(path.clone(), described(&path));
        }
    }
    found
}

fn described(path: &Path) -> String {
    let mode = path.symlink_metadata().unwrap().permissions().mode();
    let mut text = match (path.read_link(), std::fs::read(path)) {
        (Ok(target), _) => target.display().to_string(),
        (_, bytes) => bytes.unwrap_or_default().escape_ascii().to_string(),
    };
    // Baselines and reports hold dates and durations.
    if path.extension().is_some_and(|extension| extension == "xml") {
        text.retain(|character| !character.is_ascii_digit() && character != '.');
    }
    format!("{mode:o} {text}")
}
