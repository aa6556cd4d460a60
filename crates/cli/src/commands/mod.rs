//! A file per command. Each returns its exit code.

mod accept;
pub(crate) mod ask;
mod audit;
pub(crate) mod baseline;
mod begin;
mod check;
pub(crate) mod ci;
mod completions;
pub(crate) mod complexity;
mod demo;
pub(crate) mod doctor;
mod escalate;
mod explain;
pub(crate) mod flow;
pub(crate) mod gate;
pub(crate) mod hook;
pub(crate) mod init;
mod inspect;
pub(crate) mod install;
pub(crate) mod learn;
pub(crate) mod mcp;
pub(crate) mod mutate;
pub(crate) mod report;
pub(crate) mod schema;
mod status;
pub(crate) mod uninstall;

use std::path::Path;

use truegreen_engine::Engine;

use crate::arguments::{Arguments, Command};
use crate::failure::Failure;
use crate::output::Output;

type Exit = Result<u8, Failure>;

pub(crate) fn run(arguments: Arguments, output: Output) -> Exit {
    let folder = arguments.folder.as_deref().unwrap_or(Path::new("."));
    let engine = || Engine::open(folder);
    match arguments.command {
        Command::Check(check) => check::run(engine()?, folder, check, output),
        Command::Status { base, page, exit } => {
            status::run(&engine()?, &base, &page, &exit, output)
        }
        Command::Explain { subject } => explain::run(engine, &subject, output),
        Command::Audit { history: Some(count), .. } => audit::history(&engine()?, count, output),
        Command::Audit { base, outputs, exit, .. } => {
            audit::run(&engine()?, folder, &base, &outputs, &exit, output)
        }
        Command::Accept { ids, reason } => accept::run(&engine()?, &ids, &reason, output),
        Command::Escalate { words, reason } => {
            escalate::run(&engine()?, &reason.unwrap_or_else(|| words.join(" ")), output)
        }
        Command::Begin { reset } => begin::run(&engine()?, reset, output),
        Command::Ask(arguments) => ask::run(engine()?, arguments, output),
        Command::Init(arguments) => init::run(engine()?, arguments, output),
        Command::Baseline(arguments) => baseline::run(engine()?, arguments, output),
        Command::Complexity(arguments) => complexity::run(folder, arguments, output),
        Command::Mutate(arguments) => mutate::run(engine()?, arguments, output),
        Command::Report(arguments) => report::run(&engine()?, folder, arguments, output),
        Command::Ci(command) => ci::run(folder, command, output),
        Command::Gate(arguments) => gate::run(folder, arguments, output),
        Command::Flow(command) => flow::run(folder, command, output),
        Command::Sandboxed(order) => order.run(),
        Command::Learn(arguments) => learn::run(folder, arguments, output),
        Command::Install(arguments) => install::run(folder, arguments, output),
        Command::Uninstall(arguments) => uninstall::run(folder, arguments, output),
        Command::Doctor(arguments) => doctor::run(folder, arguments, output),
        Command::Hook(arguments) => hook::run(folder, arguments, output),
        Command::Mcp(arguments) => mcp::run(folder, arguments, output),
        Command::Inspect { file } => inspect::run(&folder.join(file), output),
        Command::Demo => demo::run(output),
        Command::Schema { name } => schema::run(name),
        Command::Completions { shell } => completions::run(shell, output),
    }
}
