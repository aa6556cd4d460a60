use clap::{Args, Subcommand};
use truegreen_core::Verdict;
use truegreen_core::setup::BaselineUpdate;
use truegreen_engine::Engine;
use truegreen_engine::setup::Proposed;
use truegreen_render::setup as render;

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::{Output, tell};
use crate::person::{Person, declined};
use crate::progress::Display;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Print the recorded figures against the last run (the default)
    Show,
    /// Record a passing run's figures, if a limit was crossed, the tiers changed or a red tier now passes
    Update {
        /// Queue behind another run in this tree, instead of exiting BUSY
        #[arg(long)]
        wait: bool,
    },
}

pub(super) fn run(engine: Engine, arguments: Arguments, output: Output) -> Exit {
    match arguments.action.unwrap_or(Action::Show) {
        Action::Show => {
            let view = engine.baseline()?;
            output.show(&view, || render::baseline(&view));
            Ok(exit::SUCCESS)
        }
        Action::Update { wait } => update(engine, wait, output),
    }
}

fn update(mut engine: Engine, wait: bool, output: Output) -> Exit {
    truegreen_engine::take_charge()?;
    let proposed = {
        let display = Display::new(output);
        engine.propose_baseline(wait, &|progress| display.update(progress))?
    };
    let proposal = match proposed {
        Proposed::Green(proposal) => proposal,
        Proposed::Red(verdict) => return Err(not_passing(&verdict)),
    };
    let consent = consent_to(&proposal.update)?;
    let update = engine.update_baseline(*proposal, consent)?;
    output.show(&update, || render::updated(&update));
    Ok(exit::SUCCESS)
}

/// How a person agreed, where the update needs one.
fn consent_to(update: &BaselineUpdate) -> Result<Option<&'static str>, Failure> {
    if update.worse.is_empty() {
        return Ok(None);
    }
    let person = Person::at_terminal("truegreen baseline update").map_err(|failure| {
        let worse = update.worse.join("; ");
        Failure {
            message: format!("the baseline would be worse ({worse}); {}", failure.message),
            ..failure
        }
    })?;
    tell(&render::worse(update));
    match person.agrees("Record it, and accept the findings on these figures?")? {
        true => Ok(Some("terminal")),
        false => Err(declined()),
    }
}

fn not_passing(verdict: &Verdict) -> Failure {
    Failure {
        code: "not_passing",
        message: format!(
            "the baseline needs a PASS of every tier, and the status is FAIL: {}",
            verdict.summary
        ),
        hint: "`truegreen status` has the details; nothing was changed".to_owned(),
        exit: exit::STOP,
    }
}
