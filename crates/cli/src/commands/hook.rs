use std::io::Write;
use std::path::Path;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use truegreen_hosts::hook::{self, Invocation};
use truegreen_hosts::{Event, Host, Scope};

use super::Exit;
use crate::failure::exit;
use crate::output::{Output, tell};

#[derive(Args)]
pub(crate) struct Arguments {
    /// The host that is calling
    #[arg(value_parser = super::install::host())]
    host: Host,
    /// What is happening there
    #[arg(value_parser = event())]
    event: Event,
    /// Say that this hook is in the user's settings, so that it yields to one in the project's
    #[arg(long)]
    global: bool,
    /// How long the host waits, such as 20m, if you have changed that in its settings
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
}

fn event() -> impl TypedValueParser<Value = Event> {
    PossibleValuesParser::new(Event::ALL.map(Event::name)).map(|name| {
        Event::ALL.into_iter().find(|event| event.name() == name).expect("it is one of their names")
    })
}

pub(super) fn run(folder: &Path, arguments: Arguments, _: Output) -> Exit {
    let Arguments { host, event, global, time_limit } = arguments;
    let scope = if global { Scope::Global } else { Scope::Local };
    let invocation = Invocation { host, event, scope, folder: folder.to_owned(), time_limit };
    let answer = hook::answer(invocation, std::io::stdin());
    answer.aside.as_deref().map(tell);
    // On one line, as Copilot reads no progress from more.
    _ = writeln!(std::io::stdout(), "{}", answer.reply);
    Ok(exit::SUCCESS)
}

/// Whether the words call a hook, whether or not they parse.
pub(crate) fn is_called() -> bool {
    let mut words = std::env::args_os().skip(1);
    while let Some(word) = words.next() {
        if word == "-C" {
            words.next();
        } else if !word.to_string_lossy().starts_with('-') {
            return word == "hook";
        }
    }
    false
}

/// Hosts read exit code 2 as a refusal, and Copilot any but 0.
pub(crate) fn misused(error: &clap::Error) -> std::process::ExitCode {
    _ = error.print();
    let notice = "[truegreen] This work is unchecked: the hook's command line is wrong. Run `truegreen doctor`.";
    _ = writeln!(std::io::stdout(), "{}", serde_json::json!({"systemMessage": notice}));
    exit::SUCCESS.into()
}
