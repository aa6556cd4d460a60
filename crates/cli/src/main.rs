//! The command line: arguments to calls, and errors to messages. It holds no logic of the gate.

mod arguments;
mod commands;
mod documents;
mod failure;
mod help;
mod output;
mod output_files;
mod person;
mod progress;
mod sharding;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;

use crate::arguments::Arguments;
use crate::failure::Failure;
use crate::output::Output;

fn main() -> ExitCode {
    let (output, result) = match Arguments::try_parse() {
        Ok(arguments) => {
            let output = Output { json: arguments.json };
            (output, commands::run(arguments, output))
        }
        Err(error) if error.use_stderr() && commands::hook::is_called() => {
            return commands::hook::misused(&error);
        }
        Err(error) if error.kind() == ErrorKind::DisplayHelp && wants_json() => {
            Output { json: true }.show_versioned(&help::describe(words()), String::new);
            return ExitCode::SUCCESS;
        }
        Err(error) if error.use_stderr() && wants_json() => {
            (Output { json: true }, Err(Failure::from(error)))
        }
        Err(error) => error.exit(),
    };
    ExitCode::from(result.unwrap_or_else(|failure| output.failure(&failure)))
}

fn words() -> impl Iterator<Item = String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned())
}

/// For arguments that did not parse.
fn wants_json() -> bool {
    words().any(|word| word == "--json")
}
