use truegreen_engine::Engine;

use super::Exit;
use crate::documents::Escalated;
use crate::failure::exit;
use crate::output::Output;

pub(super) fn run(engine: &Engine, reason: &str, output: Output) -> Exit {
    let id =
        engine.escalate(if reason.trim().is_empty() { "no reason was given" } else { reason })?;
    output.show_versioned(&Escalated { id: &id }, || {
        format!("A person is asked for. Stop here and tell them why.\nEvery verdict needs approval until they run: truegreen accept {id}")
    });
    Ok(exit::SUCCESS)
}
