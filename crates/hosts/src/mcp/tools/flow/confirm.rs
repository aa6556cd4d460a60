//! A person's consent to a workflow's step, by a form.

use truegreen_flows::Runs;

use super::next;
use crate::mcp::call::Call;
use crate::mcp::form::Form;
use crate::mcp::reply::Halt;
use crate::mcp::tool::{About, Effect, Tool};

pub(super) fn tool() -> Tool {
    let about = About {
        name: "flow_confirm",
        title: "Ask the user to confirm a step",
        description: "Shows the user, in a form, a workflow's question that needs their consent, \
            and goes on as they decide. If they cannot be reached, nothing changes, and you get a \
            command to pass on to them. While `state` is \"running\", call again.",
        effect: Effect::RunsSteps,
    };
    Tool::stepping(about, next).after(ask)
}

/// Records their word here, so that no input of a worker's can stand for it. There is nothing to
/// ask when a call only waits for an earlier one's result.
fn ask(call: &Call) -> Result<(), Halt> {
    let runs = Runs::open(&call.session.folder, &())?;
    let run = runs.show()?;
    let (Some(id), Some(question)) = (run.consent_id(), run.question) else { return Ok(()) };
    let form = Form {
        message: question.text,
        // A yes to an earlier form then names no question of this one.
        questions: vec![(id.clone(), "Go ahead".to_owned())],
        command: "truegreen flow next".to_owned(),
        wait: None,
    };
    let is_yes = match form.put(call) {
        Err(Halt::Failed(failure)) if failure.is("declined") => false,
        put => put.map(|_| true)?,
    };
    Ok(runs.note_consent(&id, is_yes, "mcp")?)
}
