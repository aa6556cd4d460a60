use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_engine::ask;
use truegreen_render::report;

use crate::mcp::reply::{Failure, Reply};
use crate::mcp::tool::{About, Effect, Tool};
use crate::mcp::worker::{Bench, tell};

pub(super) fn tool() -> Tool {
    let about = About {
        name: "ask",
        title: "Ask about the change",
        description: "Answers a question about the change with a yes or a no, and why. It uses a \
            recent verdict for these very files, or else runs a check. While `state` is \
            \"running\" there is no answer: call it again with the same question.",
        effect: Effect::RunsSteps,
    };
    Tool::long(about, run)
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Input {
    /// In plain words, such as "Did we break anything?" or "Is it safe to commit?"
    question: String,
}

fn run(bench: &Bench, Input { question }: Input) -> Result<Reply<ask::Reply>, Failure> {
    let reply = bench.engine()?.ask(&question, bench.options(), &tell)?;
    bench.rest_on(&reply.verdict);
    let word = reply.answer.map(ask::Answer::word);
    let text = report::answer(word, &reply.why, reply.topic.is_some(), &reply.verdict);
    Ok(Reply { text, document: reply })
}
