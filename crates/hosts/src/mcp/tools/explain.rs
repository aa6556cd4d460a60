use schemars::JsonSchema;
use serde::Deserialize;
use truegreen_core::Explained;

use crate::mcp::call::Call;
use crate::mcp::reply::{Failure, Halt, Reply, Versioned};
use crate::mcp::tool::{About, Effect, Tool};

pub(super) fn tool() -> Tool {
    let about = About {
        name: "explain",
        title: "Explain a finding or a rule",
        description: "Gives a finding's full evidence, its log and the command that reproduces it, \
            or says what a rule means.",
        effect: Effect::Reads,
    };
    Tool::quick(about, run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// A finding's id, or a rule's name such as `test_broke`.
    #[serde(alias = "rule")]
    id: String,
}

fn run(call: &Call, Input { id }: Input) -> Result<Reply<Versioned<Explained>>, Halt> {
    let explained = match Explained::rule(&id) {
        Some(rule) => rule,
        None => call.engine()?.explain(&id)?.ok_or_else(|| {
            let message = format!("`{id}` is neither a rule nor the id of a recent finding");
            Failure::new("usage", message, "`check` gives each finding's `id` and `rule`")
        })?,
    };
    let text = truegreen_render::explain(&explained);
    Ok(Reply::versioned(explained, text))
}
