//! The workflows, with the calling agent in every role. No agent is ever started from here.

mod confirm;
mod opening;

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use truegreen_engine::Progress;
use truegreen_flows::{
    Driver, MOST_REPLY_BYTES, Operator, Report, Response, Result, Runs, State, Watcher, Workflow,
    check_interrupt,
};

use self::opening::Opening;
use crate::mcp::call::Call;
use crate::mcp::reply::{Failure, Halt, Reply};
use crate::mcp::tool::{About, Effect, Tool};
use crate::mcp::worker::{Bench, tell, tell_doing};

/// How long `flow_next` waits for a run that another process drives, which may be its own caller's.
const WAIT_FOR_ANOTHER: Duration = Duration::from_secs(20);

type Answer<Error = Failure> = Result<Reply<Report>, Error>;

pub(super) fn tools() -> Vec<Tool> {
    let about = |name, title, description, effect| About { name, title, description, effect };
    let starting = about(
        "flow_start",
        "Start a workflow",
        "Starts a workflow that the user asked for. truegreen decides each step, and you supply the \
         replies: do as `next` says, and hand in each with `flow_answer`. Only the `state` \
         \"success\" means success. While it is \"running\", call again with the same arguments.",
        Effect::RunsSteps,
    );
    let resuming = about(
        "flow_next",
        "Resume the workflow",
        "Resumes the workflow in this tree, and says what it waits for.",
        Effect::RunsSteps,
    );
    let answering = about(
        "flow_answer",
        "Answer the workflow",
        "Hands in a role's reply, or the user's own answer to a question. truegreen checks the \
         work, and says what comes next. While `state` is \"running\", call again with the same \
         arguments.",
        Effect::RunsSteps,
    );
    let showing = about(
        "flow_show",
        "Show the workflow",
        "Says where the latest workflow stands. Runs nothing.",
        Effect::Reads,
    );
    let aborting = about(
        "flow_abort",
        "Abort the workflow",
        "Ends the workflow, if the user no longer wants it. The files stay as they are, unchecked.",
        Effect::Records,
    );
    vec![
        Tool::stepping(starting, start),
        Tool::stepping(resuming, next),
        Tool::stepping(answering, answer),
        confirm::tool(),
        Tool::quick(showing, show),
        Tool::quick(aborting, abort),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Given {
    /// The `request` number that this answers.
    request: u32,
    /// The role's JSON reply, unchanged; or the user's own words.
    #[serde(default)]
    #[schemars(with = "String", default = "String::new")]
    answer: Value,
    /// In place of an answer: why no other agent can be started for the role.
    #[serde(default)]
    unavailable: String,
}

/// Passes a run's progress on to the client.
struct Relay;

impl Watcher for Relay {
    fn line(&self, line: &str) {
        tell_doing(line);
    }

    fn step(&self, progress: Progress<'_>) {
        tell(progress);
    }
}

impl Operator for Relay {}

fn runs(bench: &Bench) -> Result<Runs<'static>> {
    Runs::open(bench.folder(), &Relay)
}

fn start(bench: &Bench, opening: Opening) -> Answer {
    let (runs, workflow) = (runs(bench)?, opening.workflow()?);
    let begun = bench.is_a_repeat().then(|| runs.show()).transpose()?;
    match begun.filter(|run| run.workflow == workflow.name() && run.state != State::Outdated) {
        Some(run) => Ok(reply(run)),
        None => Ok(reply(runs.start(workflow, Driver::Caller, None)?)),
    }
}

fn next(bench: &Bench, Nothing {}: Nothing) -> Answer {
    let (runs, started) = (runs(bench)?, Instant::now());
    while runs.show()?.state == State::Running {
        if started.elapsed() > WAIT_FOR_ANOTHER {
            return Ok(reply(runs.show()?));
        }
        check_interrupt()?;
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(reply(runs.next()?))
}

fn answer(bench: &Bench, Given { request, answer, unavailable }: Given) -> Answer {
    if bench.is_a_repeat() {
        return next(bench, Nothing {});
    }
    let usage = |message| Failure::new("usage", message, "give either `answer` or `unavailable`");
    let response = match (answer, unavailable.trim()) {
        (Value::Null, "") => return Err(usage("no answer was given")),
        (Value::String(text), "") => Response::Text(text),
        // Some hosts parse a string that holds JSON.
        (json, "") => Response::Text(json.to_string()),
        (none, _) if none.is_null() || none == "" => Response::Unavailable(unavailable),
        _ => return Err(usage("there is both an answer and a reason for having none")),
    };
    if matches!(&response, Response::Text(text) if text.len() > MOST_REPLY_BYTES) {
        return Err(Failure::new("usage", "the answer is over the limit of 4 MiB", "shorten it"));
    }
    Ok(reply(runs(bench)?.answer(response, Some(request))?))
}

fn show(call: &Call, Nothing {}: Nothing) -> Answer<Halt> {
    Ok(reply(Runs::open(&call.session.folder, &())?.show()?))
}

fn abort(call: &Call, Nothing {}: Nothing) -> Answer<Halt> {
    Ok(reply(Runs::open(&call.session.folder, &())?.abort(false)?))
}

/// The report names commands, so the tools that stand for them are named first.
fn reply(mut report: Report) -> Reply<Report> {
    let needs_consent = report.question.as_ref().is_some_and(|question| question.needs_consent);
    let tool = match report.state {
        _ if needs_consent => "Call `flow_confirm`, which asks the user in a form.".to_owned(),
        State::Waiting => {
            let request = report.request;
            format!(
                "The tool `flow_answer`, with `request` {request}, stands for the command below."
            )
        }
        _ => "The tools `flow_next` and `flow_abort` stand for those commands.".to_owned(),
    };
    report.next = report.next.map(|next| match report.state {
        State::Running => next,
        State::Interrupted => format!("{next} {tool}"),
        _ => format!("{tool}\n{next}"),
    });
    let progress = report.progress.iter().filter(|_| report.has_ended());
    let text = progress.flat_map(|line| [line, "\n"]).collect::<String>() + &report.text();
    Reply { text, document: report }
}
