use truegreen_engine::Engine;

use super::Exit;
use crate::documents::Beginning;
use crate::failure::exit;
use crate::output::Output;
use crate::person::{Person, declined};

pub(super) fn run(engine: &Engine, reset: bool, output: Output) -> Exit {
    let question = "End the current task, so that its changes are no longer checked as its own?";
    let task = match reset {
        false => engine.begin()?,
        true if Person::at_terminal("truegreen begin --reset")?.agrees(question)? => {
            engine.begin_afresh()?
        }
        true => return Err(declined()),
    };
    output.show_versioned(&Beginning { task: &task }, || match task.opened {
        true => "A task has begun. `truegreen check --task` measures from the tree as it is now.".to_owned(),
        false => format!(
            "The task of {} is unsettled, so it goes on from its old base.\nA check that needs no approval settles it; a person can end it with `truegreen begin --reset`.",
            task.began_at
        ),
    });
    Ok(exit::SUCCESS)
}
