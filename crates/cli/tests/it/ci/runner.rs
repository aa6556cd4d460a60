//! Runs the steps of `action.yml` as GitHub's runner would. Folders stand for its cache and its artifacts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{Project, Ran, repository};

pub(super) fn yaml(path: &str) -> Value {
    serde_saphyr::from_str(&std::fs::read_to_string(repository().join(path)).unwrap()).unwrap()
}

pub(super) struct Job<'a> {
    project: &'a Project,
    /// What expressions can read, by its dotted name.
    context: BTreeMap<String, String>,
    variables: Vec<(&'static str, String)>,
    temporary: PathBuf,
}

pub(super) struct Finished {
    /// The code of the step that failed the job, all that the steps printed, and the verdict.
    pub ran: Ran,
    pub summary: String,
}

impl<'a> Job<'a> {
    /// On a fresh machine, whose checkout is the project.
    pub(super) fn new(project: &'a Project, event: &str, payload: &Value) -> Self {
        let temporary = project.outside("runner");
        _ = std::fs::remove_dir_all(&temporary);
        std::fs::create_dir(&temporary).unwrap();
        std::fs::write(temporary.join("event"), payload.to_string()).unwrap();
        let path = |name: &str| temporary.join(name).display().to_string();
        let commit = project.sh("git rev-parse HEAD");
        let base = payload.pointer("/pull_request/base/sha");
        let text = |value: Option<&Value>| value.and_then(Value::as_str).unwrap_or("").to_owned();
        let context = [
            ("github.event_name", event.to_owned()),
            ("github.sha", commit.clone()),
            ("github.token", crate::fake_github::TOKEN.to_owned()),
            ("github.event.before", text(payload.get("before"))),
            ("github.event.pull_request.base.sha", text(base)),
            ("inputs.binary", env!("CARGO_BIN_EXE_truegreen").to_owned()),
        ];
        let fixed = [
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_JOB", "gate"),
            ("GITHUB_REPOSITORY", "acme/shop"),
            ("GITHUB_RUN_ID", "77"),
            ("GITHUB_SERVER_URL", "https://github.invalid"),
            ("GITHUB_EVENT_NAME", event),
            ("GITHUB_SHA", &commit),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ];
        let mut variables = Vec::from(fixed.map(|(name, value)| (name, value.to_owned())));
        variables.extend([
            ("GITHUB_ACTION_PATH", repository().display().to_string()),
            ("GITHUB_WORKSPACE", project.root.display().to_string()),
            ("GITHUB_EVENT_PATH", path("event")),
            ("GITHUB_OUTPUT", path("output")),
            ("GITHUB_ENV", path("variables")),
            ("GITHUB_STEP_SUMMARY", path("summary")),
            ("RUNNER_TEMP", temporary.display().to_string()),
        ]);
        let context = context.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { project, context, variables, temporary }
    }

    pub(super) fn with(mut self, input: &str, value: &str) -> Self {
        self.context.insert(format!("inputs.{input}"), value.to_owned());
        self
    }

    pub(super) fn with_env(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    pub(super) fn run(mut self) -> Finished {
        let action = yaml("action.yml");
        for (name, input) in action["inputs"].as_object().unwrap() {
            let default = self.filled(&input["default"]);
            self.context.entry(format!("inputs.{name}")).or_insert(default);
        }
        let (mut code, mut log) = (0, String::new());
        for step in action["runs"]["steps"].as_array().unwrap() {
            let condition = step["if"].as_str().unwrap_or("'true'");
            let condition = condition.trim_start_matches("${{ ").trim_end_matches(" }}");
            if self.value(condition).is_empty() || code != 0 && !condition.contains("cancelled()") {
                continue;
            }
            let ran = self.step(step);
            log += &(ran.stdout + &ran.stderr);
            if code == 0 && step["continue-on-error"] != true {
                code = ran.code;
            }
        }
        let read = |file: PathBuf| std::fs::read_to_string(file).unwrap_or_default();
        let verdict = read(self.filled(&action["outputs"]["verdict"]["value"]).into());
        let json = serde_json::from_str(&verdict).unwrap_or_default();
        assert_eq!(read(self.temporary.join("variables")), "", "a step set later steps' variables");
        let ran = Ran { code, stdout: log, stderr: String::new(), json };
        Finished { ran, summary: read(self.temporary.join("summary")) }
    }

    fn step(&mut self, step: &Value) -> Ran {
        let script =
            step["run"].as_str().unwrap_or_else(|| stand_in(step["uses"].as_str().unwrap()));
        let mut bash = self.project.command("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
        // A job has the token only where it is handed over.
        bash.env_remove("GITHUB_TOKEN").envs(self.variables.iter().cloned());
        let given = ["env", "with"].into_iter().filter_map(|key| step[key].as_object()).flatten();
        bash.envs(given.map(|(name, value)| (name.replace('-', "_"), self.filled(value))));
        let outputs = self.temporary.join("output");
        std::fs::write(&outputs, "").unwrap();
        let ran = Ran::from(bash.output().unwrap());

        let id = step["id"].as_str().unwrap_or_default();
        let outcome = if ran.code == 0 { "success" } else { "failure" };
        self.context.insert(format!("steps.{id}.outcome"), outcome.to_owned());
        for line in std::fs::read_to_string(outputs).unwrap().lines() {
            let (name, value) = line.split_once('=').unwrap();
            self.context.insert(format!("steps.{id}.outputs.{name}"), value.to_owned());
        }
        ran
    }

    fn filled(&self, template: &Value) -> String {
        let mut parts = template.as_str().unwrap_or_default().split("${{ ");
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |text, part| {
            let (expression, rest) = part.split_once(" }}").unwrap();
            text + &self.value(expression) + rest
        })
    }

    /// Empty stands for false.
    fn value(&self, expression: &str) -> String {
        let truth = |is_so: bool| if is_so { "true" } else { "" }.to_owned();
        let sides =
            |operator| expression.split_once(operator).map(|(a, b)| (self.value(a), self.value(b)));
        if let Some((left, right)) = sides(" || ") {
            if left.is_empty() { right } else { left }
        } else if let Some((left, right)) = sides(" && ") {
            if left.is_empty() { left } else { right }
        } else if let Some((left, right)) = sides(" == ") {
            truth(left == right)
        } else if let Some((left, right)) = sides(" != ") {
            truth(left != right)
        } else if let Some(negated) = expression.strip_prefix('!') {
            truth(self.value(negated).is_empty())
        } else if let Some(literal) = expression.strip_prefix('\'') {
            literal.trim_end_matches('\'').to_owned()
        } else {
            self.context.get(expression).cloned().unwrap_or_default()
        }
    }
}

/// A script that does what one of GitHub's own actions does, given its inputs as variables.
fn stand_in(action: &str) -> &'static str {
    match action.split('@').next().unwrap() {
        "actions/cache/save" => {
            r#"mkdir -p "$OUTSIDE/cache"; tar -cPf "$OUTSIDE/cache/$key" $path"#
        }
        "actions/cache/restore" => {
            r#"[ ! -f "$OUTSIDE/cache/$key" ] || tar -xPf "$OUTSIDE/cache/$key""#
        }
        "actions/upload-artifact" => {
            r#"mkdir -p "$OUTSIDE/up/$name"; cp "$path" "$OUTSIDE/up/$name""#
        }
        "actions/download-artifact" => r#"mkdir -p "$path"; cp "$OUTSIDE"/up/$pattern/* "$path""#,
        other => panic!("nothing stands in for {other}"),
    }
}
