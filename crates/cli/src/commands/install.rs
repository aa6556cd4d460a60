use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use truegreen_hosts::install::{self, Error, Options};
use truegreen_hosts::{Host, Scope};

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::Output;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Only this host; may be repeated
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', value_parser = host())]
    hosts: Vec<Host>,
    /// In this project, or in your home folder for every project
    #[arg(long, short, default_value = "local", value_parser = scope())]
    scope: Scope,
    /// Only this skill and its commands; may be repeated
    #[arg(long, value_name = "SKILL", value_delimiter = ',')]
    only: Vec<String>,
    /// Include Git's pre-commit and pre-push hooks
    #[arg(long)]
    git_hooks: bool,
    /// Print the changes and make none
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let report = install::install(folder, &arguments.into())?;
    output.show(&report, || report.text());
    Ok(exit::SUCCESS)
}

pub(super) fn host() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).map(|name| {
        Host::ALL.into_iter().find(|host| host.name() == name).expect("it is one of their names")
    })
}

pub(super) fn scope() -> impl TypedValueParser<Value = Scope> {
    PossibleValuesParser::new(["local", "global"])
        .map(|name| if name == "local" { Scope::Local } else { Scope::Global })
}

impl From<Arguments> for Options {
    fn from(Arguments { hosts, scope, only, git_hooks, dry_run }: Arguments) -> Self {
        Self { hosts, scope, only, git_hooks, dry_run }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: error.code(), ..Self::usage(error.to_string(), error.hint()) }
    }
}
