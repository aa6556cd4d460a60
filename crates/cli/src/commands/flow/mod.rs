//! `flow`: starts a workflow, or steps through one. Each workflow's own flags are in its file.

mod answer;
mod build;
pub(crate) mod cover;
mod operator;
mod pr;
mod refine;
mod review;
mod tdd;

use std::path::Path;
use std::time::Duration;

use clap::{Arg, Args, Subcommand};
use truegreen_flows::{Driver, Flow, Report, Runs, State, built_in_prompts};

use self::operator::Terminal;
use super::Exit;
use crate::documents::Prompts;
use crate::failure::{Failure, exit};
use crate::output::Output;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the gate, have a fresh agent review the change, and repair it once
    Review(Start<review::Arguments>),
    /// Turn a feature request into a spec
    Refine(Start<refine::Arguments>),
    /// Implement a spec test-first: red, green, refactor
    Tdd(Start<tdd::Arguments>),
    /// Refine a request, implement it test-first, and review it
    Build(Start<build::Arguments>),
    /// Check the branch, then commit, push and open a draft pull request
    // No model takes part. The flags for one are taken all the same, so that one line starts any workflow.
    #[command(mut_arg("agent", hidden), mut_arg("agent_command", hidden))]
    #[command(mut_arg("timeout", hidden))]
    Pr(Start<pr::Arguments>),
    /// Find what recent merges left untested, and propose tests alone
    Cover(Start<cover::Arguments>),
    /// Resume the run, or show what it waits for
    Next,
    /// Hand in a role's reply, or a person's answer to a question
    Answer(answer::Arguments),
    /// Show where the run stands; changes nothing
    Show,
    /// End the run, and leave the files as they are
    Abort {
        /// Also put the files back as they were before its first role, and keep the roles' edits as a patch
        #[arg(long)]
        undo: bool,
    },
    /// List the prompts that a project can override, or print one
    Prompts {
        /// The prompt to print
        name: Option<String>,
    },
}

/// A workflow's own arguments, and those that all have.
#[derive(Args)]
pub(crate) struct Start<A: Args> {
    #[command(flatten)]
    own: A,
    /// Start claude, codex, gemini, opencode, a custom agent or `default` for each role; without one, the run pauses at each role for the calling agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Run this shell line for each role: the prompt on stdin, the reply on stdout
    #[arg(long, value_name = "CMD", conflicts_with = "agent")]
    agent_command: Option<String>,
    /// The time limit of each role's turn, such as 10m, in place of the config's
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    timeout: Option<Duration>,
}

/// What each workflow's arguments are for.
pub(crate) trait Opening: Args {
    /// The first state. The same arguments must give the same, as that is how a run is resumed.
    fn workflow(self, folder: &Path) -> Result<Flow, Failure>;
}

pub(super) fn run(folder: &Path, command: Command, output: Output) -> Exit {
    let terminal = Terminal::new(output);
    let runs = || -> Result<Runs<'_>, Failure> {
        truegreen_engine::take_charge()?;
        Ok(Runs::open(folder, &terminal)?)
    };
    let is_abort = matches!(command, Command::Abort { .. });
    let report = match command {
        Command::Review(start) => start.run(folder, &runs()?)?,
        Command::Refine(start) => start.run(folder, &runs()?)?,
        Command::Tdd(start) => start.run(folder, &runs()?)?,
        Command::Build(start) => start.run(folder, &runs()?)?,
        Command::Pr(start) => start.run(folder, &runs()?)?,
        Command::Cover(start) => start.run(folder, &runs()?)?,
        Command::Next => runs()?.next()?,
        Command::Answer(arguments) => {
            let (runs, request) = (Runs::open(folder, &terminal)?, arguments.request);
            let response = arguments.response(folder)?;
            // Not before, as a signal must still end a read that hangs.
            truegreen_engine::take_charge()?;
            runs.answer(response, request)?
        }
        Command::Show => runs()?.show()?,
        Command::Abort { undo } => runs()?.abort(undo)?,
        Command::Prompts { name } => return prompts(name.as_deref(), output),
    };
    output.show(&report, || report.text());
    Ok(match report.state {
        _ if is_abort => exit::SUCCESS,
        State::Success => exit::SUCCESS,
        State::Failed | State::Aborted => exit::STOP,
        State::NeedsPerson => exit::NEEDS_PERSON,
        State::Waiting | State::Running | State::Interrupted | State::Outdated => exit::NO_RESULT,
    })
}

impl<A: Opening> Start<A> {
    fn run(self, folder: &Path, runs: &Runs<'_>) -> Result<Report, Failure> {
        let driver = self.agent.map(Driver::Named).or(self.agent_command.map(Driver::Command));
        Ok(runs.start(self.own.workflow(folder)?, driver.unwrap_or_default(), self.timeout)?)
    }
}

fn hidden(argument: Arg) -> Arg {
    argument.hide(true)
}

fn time_limit(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().map(Duration::from_secs);
    match seconds.or_else(|_| humantime::parse_duration(text)) {
        Ok(limit) if limit.is_zero() => Err("it must be longer than nothing".to_owned()),
        limit => limit.map_err(|error| error.to_string()),
    }
}

fn prompts(name: Option<&str>, output: Output) -> Exit {
    let names: Vec<&str> = built_in_prompts().iter().map(|(name, _)| *name).collect();
    match name.map(|name| (name, built_in_prompts().iter().find(|(known, _)| *known == name))) {
        None => output.show_versioned(&Prompts::Names { prompts: &names }, || names.join("\n")),
        Some((name, Some((_, text)))) => {
            output.show_versioned(&Prompts::One { name, text }, || text.trim_end().to_owned());
        }
        Some((name, None)) => {
            let hint = format!("use one of: {}", names.join(", "));
            return Err(Failure::usage(format!("there is no prompt named `{name}`"), hint));
        }
    }
    Ok(exit::SUCCESS)
}
