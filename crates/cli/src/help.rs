//! `--help --json`: the command line as data, from which the manual's reference is made too.

use clap::builder::{PossibleValue, StyledStr};
use clap::{Arg, ArgAction, Command, CommandFactory};
use schemars::JsonSchema;
use serde::Serialize;

use crate::arguments::Arguments;

/// A command, with those below it.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Help {
    /// As it is typed, such as `truegreen flow tdd`.
    command: String,
    about: Option<String>,
    usage: String,
    /// What the help ends with.
    remarks: Option<String>,
    /// Whether it works, but is not listed.
    hidden: bool,
    /// Those that every command takes are listed under `truegreen` alone.
    arguments: Vec<Argument>,
    commands: Vec<Help>,
}

#[derive(Serialize, JsonSchema)]
struct Argument {
    /// Such as `--output` and `-o`. A positional argument has none.
    flags: Vec<String>,
    /// Null for a switch.
    value_name: Option<String>,
    about: Option<String>,
    required: bool,
    repeatable: bool,
    /// What may part several values in one word.
    delimiter: Option<char>,
    default: Option<String>,
    /// Empty where the value is free.
    choices: Vec<Choice>,
    hidden: bool,
}

#[derive(Serialize, JsonSchema)]
struct Choice {
    /// Its name, and then any others.
    names: Vec<String>,
    about: Option<String>,
}

/// For the command that `words` name.
pub(crate) fn describe(words: impl Iterator<Item = String>) -> Help {
    let mut root = Arguments::command();
    root.build();
    let words = words.filter(|word| word != "help");
    Help::of(words.fold(&root, |command, word| command.find_subcommand(word).unwrap_or(command)))
}

fn text(styled: Option<&StyledStr>) -> Option<String> {
    styled.map(StyledStr::to_string)
}

impl Help {
    fn of(command: &Command) -> Self {
        let name = command.get_bin_name().unwrap_or(command.get_name());
        let is_own = |argument: &&Arg| {
            argument.get_id() != "help" && (!argument.is_global_set() || !name.contains(' '))
        };
        let below = command.get_subcommands().filter(|below| below.get_name() != "help");
        Self {
            command: name.to_owned(),
            about: text(command.get_about()),
            usage: command.clone().render_usage().to_string().replacen("Usage: ", "", 1),
            remarks: text(command.get_after_help()),
            hidden: command.is_hide_set(),
            arguments: command.get_arguments().filter(is_own).map(Argument::of).collect(),
            commands: below.map(Self::of).collect(),
        }
    }
}

impl Argument {
    fn of(argument: &Arg) -> Self {
        let longs =
            argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
        let short = argument.get_short().map(|short| format!("-{short}"));
        let takes_value = argument.get_action().takes_values();
        let value_name = argument.get_value_names().and_then(<[_]>::first).filter(|_| takes_value);
        let default = argument.get_default_values().first().filter(|_| takes_value);
        Self {
            flags: longs.map(|long| format!("--{long}")).chain(short).collect(),
            value_name: value_name.map(ToString::to_string),
            about: text(argument.get_help()),
            required: argument.is_required_set(),
            repeatable: matches!(argument.get_action(), ArgAction::Append),
            delimiter: argument.get_value_delimiter(),
            default: default.map(|value| value.to_string_lossy().into_owned()),
            choices: argument.get_possible_values().iter().map(Choice::of).collect(),
            hidden: argument.is_hide_set(),
        }
    }
}

impl Choice {
    fn of(value: &PossibleValue) -> Self {
        let names = value.get_name_and_aliases().map(str::to_owned).collect();
        Self { names, about: text(value.get_help()) }
    }
}
