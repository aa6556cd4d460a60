//! The commands that GitHub Actions and GitLab CI run on a change.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::classify;
use super::runs::{Collector, Context};
use crate::path;
use crate::table::Role;
use crate::value::{self, Value, lists};

const GITLAB: &str = ".gitlab-ci.yml";

const CHANGE_EVENTS: &str = "push pull_request pull_request_target merge_group workflow_call";

pub(super) fn is_ci_file(file: &str) -> bool {
    let is_yaml = matches!(path::extension(file), "yml" | "yaml");
    file == GITLAB
        || (is_yaml
            && (path::folder(file) == ".github/workflows" || file.starts_with(".github/actions/")))
}

pub(super) fn is_action(file: &str) -> bool {
    matches!(path::name(file), "action.yml" | "action.yaml")
}

pub(super) fn collect(collector: &mut Collector) {
    let side = collector.side;
    for file in side.under(".github/workflows").iter().filter(|file| is_ci_file(file)) {
        workflow(collector, file, &side.value_or_null(file));
    }
    gitlab(collector, &side.value_or_null(GITLAB));
}

/// The events that start a workflow for a change of code, as opposed to a tag, a date or a click.
pub(super) fn change_events(workflow: &Value) -> Vec<String> {
    let on = &workflow["on"];
    let mut events = match on {
        Value::Object(events) => events.keys().cloned().collect(),
        _ => value::strings(on),
    };
    let filters = |kind: &str| value::entries(&on["push"]).any(|(key, _)| key.starts_with(kind));
    let is_for_tags = filters("tags") && !filters("branches");
    events.retain(|event| lists(CHANGE_EVENTS, event) && !(event == "push" && is_for_tags));
    events
}

fn workflow(collector: &mut Collector, file: &str, workflow: &Value) {
    let is_idle = change_events(workflow).is_empty();
    let mut outer = Context::new(file, "", String::new())
        .muted_by(is_idle.then_some("no push or pull request starts its workflow"));
    set_variables(collector, &workflow["env"], &mut outer);
    for (name, job) in value::entries(&workflow["jobs"]) {
        let mut context = outer.muted_by(muting(job));
        context.place = format!("CI job `{name}`");
        let defaults = [job, workflow].map(|level| &level["defaults"]["run"]);
        let default = |key: &str| defaults.iter().find_map(|run| run[key].as_str());
        context.folder = path::join("", default("working-directory").unwrap_or_default());
        set_variables(collector, &job["env"], &mut context);
        if let Some(other) = job["uses"].as_str().filter(|other| !other.starts_with("./")) {
            collector.push(
                other.split('@').next().unwrap_or(other),
                Vec::new(),
                None,
                None,
                &context,
            );
        }
        let mut own = job["steps"].clone();
        value::rewrite(&mut own, &|text| for_each_task(text, &job["strategy"]["matrix"]));
        steps(collector, &own, default("shell"), &context);
    }
}

/// Repeats each line whose command or script the matrix names, once for every value. A value that
/// is only an argument, such as a version, stays unknown.
fn for_each_task(script: &str, matrix: &Value) -> String {
    static TASK: LazyLock<Regex> = LazyLock::new(|| {
        let runner = r"(?:(?:npm|pnpm|yarn|bun)(?: run)?|make|just) +";
        let pattern = format!(r"(?m)^ *({runner})?\$\{{\{{ *matrix\.([A-Za-z0-9_-]+) *\}}\}}(.*)$");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let spell_out = |found: &Captures| {
        let included = value::elements(&matrix["include"]).iter().map(|entry| &entry[&found[2]]);
        let tasks = value::elements(&matrix[&found[2]]).iter().chain(included);
        let runner = found.get(1).map_or("", |runner| runner.as_str());
        let line = |task| format!("{runner}{task}{}", &found[3]);
        let lines: Vec<String> = tasks.filter_map(Value::as_str).map(line).collect();
        if lines.is_empty() { found[0].to_owned() } else { lines.join("\n") }
    };
    TASK.replace_all(script, spell_out).into_owned()
}

fn steps(collector: &mut Collector, steps: &Value, shell: Option<&str>, job: &Context) {
    for step in value::elements(steps) {
        let mut context = job.muted_by(muting(step));
        set_variables(collector, &step["env"], &mut context);
        if let Some(folder) = step["working-directory"].as_str() {
            context.folder = path::join("", folder);
        }
        if let Some(script) = step["run"].as_str() {
            let options = shell_options(step["shell"].as_str().or(shell));
            collector.shell(&format!("{options}\n{script}"), true, &context);
        } else if let Some(name) = step["uses"].as_str() {
            action(collector, name.split('@').next().unwrap_or(name), &step["with"], context);
        }
    }
}

/// The options that a step's `shell` starts with, as a line of script.
fn shell_options(shell: Option<&str>) -> String {
    match shell {
        None | Some("sh") => "set -e".to_owned(),
        // A template such as `bash -l {0}` has only the options that it names.
        Some(template) if template.contains("{0}") => {
            let is_short = |word: &&str| word.starts_with('-') && !word.starts_with("--");
            let stops = template.split(' ').filter(is_short).any(|flags| flags.contains('e'));
            let pipes = if template.contains("pipefail") { "o pipefail" } else { "" };
            if stops { format!("set -e{pipes}") } else { "set +e".to_owned() }
        }
        Some(_) => "set -eo pipefail".to_owned(),
    }
}

fn action(collector: &mut Collector, name: &str, inputs: &Value, mut context: Context) {
    const SUPPORT: [&str; 8] =
        ["checkout", "setup", "cache", "artifact", "toolchain", "install", "codecov", "coveralls"];
    let input = |key: &str| inputs[key].as_str().unwrap_or_default();
    let line = match name {
        "actions-rs/cargo" => format!("cargo {} {}", input("command"), input("args")),
        "actions-rs/clippy-check" => format!("cargo clippy {}", input("args")),
        "golangci/golangci-lint-action" => format!("golangci-lint run {}", input("args")),
        "astral-sh/ruff-action" | "chartboost/ruff-action" => format!("ruff {}", input("args")),
        "pre-commit/action" | "pre-commit-ci/lite-action" | "j178/prek-action" => {
            "pre-commit run".to_owned()
        }
        _ => ["run", "command", "cmd"].map(input).join("\n"),
    };
    let local = collector.side.find("", &format!("{name}/action.y*ml")).next();
    if let Some(file) =
        local.filter(|file| !context.files.contains(file) && context.files.len() < 4)
    {
        context.files.push(file.clone());
        let action = collector.side.value_or_null(file);
        return steps(collector, &action["runs"]["steps"], None, &context);
    }
    if !line.trim().is_empty() {
        collector.shell(&line, true, &context);
    } else if !SUPPORT.iter().any(|word| name.contains(word)) {
        let role = name.contains("truegreen").then_some(Role::Gate);
        collector.push(name, Vec::new(), None, role, &context);
    }
}

fn muting(level: &Value) -> Option<&'static str> {
    let bare = |key: &str| {
        let text = value::strings(&level[key]).concat();
        text.trim().trim_start_matches("${{").trim_end_matches("}}").replace([' ', '(', ')'], "")
    };
    let is_never =
        |part: &str| lists("false 0 null !true !always 1==0 0==1 1==2 true==false", part);
    let is_manual = |part: &str| {
        let event = part.strip_prefix("github.event_name==");
        event.is_some_and(|event| !lists(CHANGE_EVENTS, event.trim_matches(['"', '\''])))
    };
    let condition = bare("if");
    if condition.split("||").all(|choice| choice.split("&&").any(|p| is_never(p) || is_manual(p))) {
        Some("its `if` is never true for a change")
    } else {
        (bare("continue-on-error") == "true").then_some("`continue-on-error` is on")
    }
}

fn set_variables(collector: &mut Collector, variables: &Value, context: &mut Context) {
    for (name, value) in value::entries(variables) {
        collector.variable(name, &value::strings(value).concat(), context);
    }
}

fn gitlab(collector: &mut Collector, pipeline: &Value) {
    let is_idle = is_held(&pipeline["workflow"]);
    let mut outer = Context::new(GITLAB, "", String::new())
        .muted_by(is_idle.then_some("its `workflow` rules start no pipeline"));
    set_variables(collector, &pipeline["variables"], &mut outer);
    for included in value::strings(&pipeline["include"]) {
        collector.push(&included, Vec::new(), None, classify::role_by_name(&included), &outer);
    }
    for (name, own) in value::entries(pipeline).filter(|(name, _)| !name.starts_with('.')) {
        let job = with_templates(pipeline, own, 0);
        let may_fail = always(&job, |level| {
            level["allow_failure"] == true || level["allow_failure"].is_object()
        });
        let reason = is_held(&job).then_some("its job no longer starts by itself");
        let mut context = outer.muted_by(reason.or(may_fail.then_some("`allow_failure` is on")));
        context.place = format!("CI job `{name}`");
        set_variables(collector, &job["variables"], &mut context);
        let lines = ["before_script", "script"].map(|key| value::strings(&job[key]).join("\n"));
        collector.shell(&format!("set -eo pipefail\n{}", lines.join("\n")), true, &context);
    }
}

fn is_held(job: &Value) -> bool {
    always(job, |level| level["when"] == "manual" || level["when"] == "never")
}

/// Whether something holds for a GitLab job whichever of its rules applies.
fn always(job: &Value, holds: impl Fn(&Value) -> bool) -> bool {
    let rules = value::elements(&job["rules"]);
    let is_conditional =
        |rule: &Value| ["if", "changes", "exists"].iter().any(|key| rule.get(key).is_some());
    // The first rule that matches decides, so none after an unconditional one is reached.
    let last = rules.iter().position(|rule| rule.is_object() && !is_conditional(rule));
    let reached = last.map_or(rules, |last| &rules[..=last]);
    holds(job) || (!reached.is_empty() && reached.iter().all(holds))
}

fn with_templates(pipeline: &Value, job: &Value, depth: usize) -> Value {
    let mut merged = Value::Null;
    for template in value::strings(&job["extends"]).iter().take(if depth < 4 { 8 } else { 0 }) {
        value::merge(&mut merged, with_templates(pipeline, &pipeline[template], depth + 1));
    }
    value::merge(&mut merged, job.clone());
    merged
}
