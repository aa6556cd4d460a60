use clap::Args;
use truegreen_engine::ask::{Answer, Reply};
use truegreen_engine::{CheckOptions, Engine};
use truegreen_render::report;

use super::Exit;
use crate::arguments::{BaseArguments, ExitArguments};
use crate::output::Output;
use crate::progress::Display;

#[derive(Args)]
pub(crate) struct Arguments {
    /// In plain words, with or without quotes
    #[arg(value_name = "QUESTION", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    base: BaseArguments,
    /// Queue behind another run in this tree, instead of exiting BUSY
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    exit: ExitArguments,
}

pub(super) fn run(mut engine: Engine, arguments: Arguments, output: Output) -> Exit {
    let Arguments { words, base, wait, exit } = arguments;
    let options = CheckOptions { against: base.against(), wait, ..CheckOptions::default() };
    truegreen_engine::take_charge()?;
    let reply = {
        let display = Display::new(output);
        engine.ask(&words.join(" "), options, &|progress| display.update(progress))?
    };
    output.show(&reply, || text(&reply));
    Ok(exit.code(&reply.verdict))
}

fn text(reply: &Reply) -> String {
    let word = reply.answer.map(Answer::word);
    report::answer(word, &reply.why, reply.topic.is_some(), &reply.verdict)
}
