//! Makes a tool of a function: its schemas and its argument checks come from the function's types.

use std::time::Duration;

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::Call;
use super::reply::{Failure, Halt, Reply, Versioned};
use super::runs::{Job, Polled, Running};
use super::schema;
use super::worker::Bench;

/// One host drops a call after a minute.
const USUAL_WAIT: u64 = 30;
const LONGEST_WAIT: u64 = 45;

pub(super) struct About {
    pub name: &'static str,
    pub title: &'static str,
    /// For the model.
    pub description: &'static str,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    /// Adds to truegreen's own records.
    Records,
    /// Runs the project's commands, which may do anything.
    RunsSteps,
}

type Function<Context, Error> = Box<dyn Fn(&Context, Value) -> Result<Reply, Error> + Send>;

pub(super) struct Tool {
    pub about: About,
    schemas: fn() -> [JsonObject; 2],
    in_server: Function<Call, Halt>,
    pub in_worker: Option<Function<Bench, Failure>>,
}

// The arguments of a long tool. How long a call waits has no bearing on which run it joins.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Patient<Input> {
    #[serde(flatten)]
    input: Input,
    /// How long to wait for the result before answering "running".
    #[serde(default = "usual_wait")]
    #[schemars(range(max = LONGEST_WAIT))]
    wait_seconds: u64,
}

// The schema of a result that has a `state` of its own, or of word that there is none yet.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum OrRunning<Output> {
    Own(Output),
    Running(Versioned<Running>),
}

fn usual_wait() -> u64 {
    USUAL_WAIT
}

impl Tool {
    /// A tool that answers within the call.
    pub(super) fn quick<Input, Output>(
        about: About,
        run: fn(&Call, Input) -> Result<Reply<Output>, Halt>,
    ) -> Self
    where
        Input: DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + JsonSchema + 'static,
    {
        Self {
            about,
            schemas: || [schema::of_input::<Input>(), schema::of_output::<Output>()],
            in_server: Box::new(move |call, input| Ok(run(call, parse(input)?)?.into_json())),
            in_worker: None,
        }
    }

    /// A tool whose work goes on between calls, until one of them collects the result.
    pub(super) fn long<Input, Output>(
        about: About,
        run: fn(&Bench, Input) -> Result<Reply<Output>, Failure>,
    ) -> Self
    where
        Input: Serialize + DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + JsonSchema + 'static,
    {
        let name = about.name;
        Self {
            about,
            schemas: || {
                [schema::of_input::<Patient<Input>>(), schema::of_output::<Polled<Output>>()]
            },
            in_server: Box::new(move |call, input| {
                let Patient::<Input> { input, wait_seconds } = parse(input)?;
                let job = Job { tool: name.to_owned(), arguments: json!(input) };
                let wait = Duration::from_secs(wait_seconds.min(LONGEST_WAIT));
                Ok(call.session.runs.follow(
                    &job,
                    wait.saturating_sub(call.began.elapsed()),
                    call,
                )?)
            }),
            in_worker: Some(Box::new(move |bench, input| {
                Ok(run(bench, parse(input)?)?.map(Polled::Finished).into_json())
            })),
        }
    }

    /// A long tool whose result has a `state` of its own.
    pub(super) fn stepping<Input, Output>(
        about: About,
        run: fn(&Bench, Input) -> Result<Reply<Output>, Failure>,
    ) -> Self
    where
        Input: Serialize + DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + JsonSchema + 'static,
    {
        Self {
            schemas: || {
                [schema::of_input::<Patient<Input>>(), schema::of_output::<OrRunning<Output>>()]
            },
            in_worker: Some(Box::new(move |bench, input| {
                Ok(run(bench, parse(input)?)?.into_json())
            })),
            ..Self::long(about, run)
        }
    }

    /// Does something `first`, within the call, where a person can be asked.
    pub(super) fn after(self, first: fn(&Call) -> Result<(), Halt>) -> Self {
        let then = self.in_server;
        let both = move |call: &Call, input| first(call).and_then(|()| then(call, input));
        Self { in_server: Box::new(both), ..self }
    }

    pub(super) fn answer(&self, call: &Call) -> Result<Reply, Halt> {
        (self.in_server)(call, call.arguments())
    }

    pub(super) fn listing(&self) -> rmcp::model::Tool {
        let About { name, title, description, effect } = self.about;
        let [input, output] = (self.schemas)();
        let annotations = ToolAnnotations::new()
            .read_only(effect == Effect::Reads)
            .idempotent(effect == Effect::Reads)
            .destructive(effect == Effect::RunsSteps)
            .open_world(effect == Effect::RunsSteps);
        rmcp::model::Tool::new(name, description, input)
            .with_title(title)
            .with_raw_output_schema(output.into())
            .with_annotations(annotations)
    }
}

fn parse<Input: DeserializeOwned + JsonSchema>(arguments: Value) -> Result<Input, Failure> {
    serde_json::from_value(arguments).map_err(|error| {
        let schema = schema::of_input::<Input>();
        let names = schema["properties"].as_object().into_iter().flat_map(JsonObject::keys);
        let hint = match names.map(String::as_str).collect::<Vec<_>>().join(", ").as_str() {
            "" => "this tool takes no arguments".to_owned(),
            names => format!("this tool takes: {names}"),
        };
        Failure::new("usage", format!("the arguments do not fit: {error}"), hint)
    })
}
