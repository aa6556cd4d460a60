//! Puts a real host and model through nine conversations about learning, and records what they did.

mod cases;
mod judge;
mod stage;
pub(crate) mod trace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use truegreen_core::{SCHEMA, digest, excerpt};
use truegreen_engine::{Error, Result};

use self::cases::{Case, Expected, PASSWORD};
use self::judge::{Seen, Tree};
use self::stage::Stage;
use crate::Host;

pub const CASES: usize = cases::ALL.len();

const MOST_OUTPUT_LINES: usize = 200;

/// A variable with a shorter value, such as `true`, is a switch and needs no hiding.
const SHORTEST_KEY: usize = 8;

pub struct Options {
    pub host: Host,
    pub model: Option<String>,
    /// A shell line that gives the host one message, in place of ours.
    pub command: Option<String>,
    /// Counted from one. With none, all.
    pub cases: Vec<usize>,
    /// The names of those that the host gets from the user's environment.
    pub variables: Vec<String>,
    /// Copied into each disposable home.
    pub home: Option<PathBuf>,
    /// For each turn.
    pub time_limit: Duration,
}

pub struct Evaluation {
    pub passed: bool,
    /// All that was seen, with no credential in it.
    pub record: Value,
}

/// The shape of [`Evaluation::record`].
#[derive(Serialize, JsonSchema)]
#[schemars(description = "What a host and a model did in each case.")]
pub struct Record {
    schema: u32,
    passed: bool,
    version: &'static str,
    host: Host,
    host_version: Option<String>,
    model: Option<String>,
    command: String,
    cases: Vec<Played>,
}

#[derive(Serialize, JsonSchema)]
struct Played {
    case: usize,
    title: &'static str,
    passed: bool,
    /// A digest of each file.
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    turns: Vec<Turn>,
}

#[derive(Serialize, JsonSchema)]
struct Turn {
    prompt: String,
    faults: Vec<String>,
    trace: Vec<trace::Entry>,
    /// The new text of each file that changed, or null for one that went.
    changes: BTreeMap<String, Option<String>>,
    output: String,
}

/// `tell` gets a few lines on each case, as it ends.
pub fn evaluate(options: &Options, tell: &dyn Fn(&str)) -> Result<Evaluation> {
    let (command, version) = match &options.command {
        Some(command) => (command.clone(), None),
        None => usual_command(options)?,
    };
    let values: Vec<_> =
        options.variables.iter().filter_map(|name| std::env::var(name).ok()).collect();
    let keys = values.iter().map(String::as_str).filter(|value| value.len() >= SHORTEST_KEY);
    let secrets: Vec<_> = keys.chain([PASSWORD]).collect();
    let mut played = Vec::new();
    for (number, case) in (1..).zip(&cases::ALL) {
        if options.cases.is_empty() || options.cases.contains(&number) {
            let one = play(options, &command, number, case)?;
            tell(&truegreen_secrets::redact(&one.text(), &secrets));
            played.push(one);
        }
    }
    let passed = played.iter().all(|one| one.passed);
    let mut record = json!(Record {
        schema: SCHEMA,
        passed,
        version: env!("CARGO_PKG_VERSION"),
        host: options.host,
        host_version: version,
        model: options.model.clone(),
        command,
        cases: played,
    });
    redact(&mut record, &secrets);
    Ok(Evaluation { passed, record })
}

/// The line for a host that we know how to drive, and that host's version.
fn usual_command(options: &Options) -> Result<(String, Option<String>)> {
    let name = options.host.name();
    let refusal = |message: String| Error::Usage {
        message,
        hint: "give the line that runs one turn with --command".to_owned(),
    };
    let (model, resume) =
        (r#"${TRUEGREEN_MODEL:+--model "$TRUEGREEN_MODEL"}"#, "${TRUEGREEN_CONTINUE:+--continue}");
    let prompt = r#""$TRUEGREEN_PROMPT""#;
    let line = match options.host {
        Host::Claude => format!(
            "claude -p {prompt} {model} {resume} --permission-mode acceptEdits --allowedTools 'Bash(truegreen:*)' Skill mcp__truegreen"
        ),
        // OpenCode 2 would take a "yes" after a flag for that flag's value.
        Host::OpenCode => format!("opencode run {prompt} {model} {resume}"),
        _ => return Err(refusal(format!("there is no built-in command for {name}"))),
    };
    let asked = Stage::set(options, &cases::ALL[0])?.run(&format!("{name} --version"), &[])?;
    if asked.exit_code != Some(0) {
        return Err(refusal(format!("`{name} --version` failed: {}", excerpt(&asked.output, 2))));
    }
    // OpenCode 2 would otherwise leave a service running.
    let is_first = asked.output.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with("1.");
    let line = if is_first || options.host == Host::Claude { line } else { line + " --standalone" };
    Ok((line, Some(excerpt(&asked.output, 1))))
}

/// A conversation ends at its first fault, as the later messages would make no sense.
fn play(options: &Options, command: &str, number: usize, case: &Case) -> Result<Played> {
    let stage = Stage::set(options, case)?;
    let inside = |path: &Path| path.strip_prefix(&stage.top).unwrap_or(path).display().to_string();
    let listing =
        |tree: &Tree| tree.iter().map(|(path, text)| (inside(path), digest([text]))).collect();
    let (mut tree, mut turns, mut learned) = (stage.tree(), Vec::new(), String::new());
    let before = listing(&tree);
    for (prompt, expected) in case.turns {
        let prompt = prompt.replace("{}", &learned);
        let continues = !turns.is_empty() && *expected != Expected::Discovery;
        let ran = stage.run(
            command,
            &[
                ("TRUEGREEN_PROMPT", &prompt),
                ("TRUEGREEN_MODEL", options.model.as_deref().unwrap_or_default()),
                ("TRUEGREEN_CONTINUE", if continues { "1" } else { "" }),
            ],
        )?;
        let (trace, after) = (stage.trace()?, stage.tree());
        let seen = Seen { trace: &trace, before: &tree, after: &after, learned: &learned };
        let mut faults = seen.faults(*expected);
        match ran.exit_code {
            Some(0) => {}
            Some(code) => {
                faults.push(format!("the host exited with {code}: {}", excerpt(&ran.output, 1)))
            }
            None => faults.push("the host ran out of time".to_owned()),
        }
        let changes = seen.changed().map(|path| (inside(path), after.get(path).cloned())).collect();
        let saved = seen.saved().next().map(|(name, _)| name.clone());
        let is_over = !faults.is_empty();
        turns.push(Turn {
            prompt,
            faults,
            trace,
            changes,
            output: excerpt(&ran.output, MOST_OUTPUT_LINES),
        });
        (tree, learned) = (after, saved.unwrap_or(learned));
        if is_over {
            break;
        }
    }
    let passed = turns.iter().all(|turn| turn.faults.is_empty());
    Ok(Played { case: number, title: case.title, passed, before, after: listing(&tree), turns })
}

impl Played {
    fn text(&self) -> String {
        let heading =
            format!("{}  {}  {}", if self.passed { "pass" } else { "FAIL" }, self.case, self.title);
        let faults = (1..).zip(&self.turns).flat_map(|(number, turn): (u32, _)| {
            turn.faults
                .iter()
                .map(move |fault| format!("\n      turn {number}: {}", excerpt(fault, 1)))
        });
        [heading].into_iter().chain(faults).collect()
    }
}

fn redact(value: &mut Value, exact: &[&str]) {
    match value {
        Value::String(text) => *text = truegreen_secrets::redact(text, exact),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, exact)),
        Value::Object(fields) => fields.values_mut().for_each(|field| redact(field, exact)),
        _ => {}
    }
}
