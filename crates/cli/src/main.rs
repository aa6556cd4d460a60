//! The command line: arguments to calls, and errors to messages. It holds no logic of the gate.

mod arguments;
mod commands;
mod failure;
mod output;
mod output_files;
mod person;
mod progress;
mod sharding;

use std::process::ExitCode;

use clap::Parser;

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
        // The arguments did not parse, so whether they ask for JSON is read from the words.
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            (Output { json: true }, Err(Failure::from(error)))
        }
        Err(error) => error.exit(),
    };
    ExitCode::from(result.unwrap_or_else(|failure| output.failure(&failure)))
}
