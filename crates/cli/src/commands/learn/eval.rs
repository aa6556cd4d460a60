use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use truegreen_hosts::Host;
use truegreen_hosts::evaluation::{self, CASES, Options};

use crate::commands::{Exit, install};
use crate::failure::{Failure, exit};
use crate::output::{Output, tell};

#[derive(Args)]
pub(super) struct Arguments {
    /// The host to start
    #[arg(long, value_parser = install::host())]
    host: Host,
    /// The model, as the host names it
    #[arg(long)]
    model: Option<String>,
    /// Where to write the versions, traces and skill trees, as JSON
    #[arg(long, value_name = "FILE", default_value = "learn-eval.json")]
    record: PathBuf,
    /// Only this case; may be repeated
    #[arg(long = "case", value_name = "N", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=CASES as u64))]
    cases: Vec<usize>,
    /// Pass this variable on to the host, such as its key; may be repeated
    #[arg(long = "env", value_name = "NAME", value_delimiter = ',')]
    variables: Vec<String>,
    /// Copy this folder into each disposable home, for the host's settings
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// A shell line that gives the host $TRUEGREEN_PROMPT, resuming if $TRUEGREEN_CONTINUE is set
    #[arg(long, value_name = "LINE")]
    command: Option<String>,
    /// How long each turn may take
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = humantime::parse_duration)]
    time_limit: Duration,
}

pub(super) fn run(folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let Arguments { host, model, record, cases, variables, home, command, time_limit } = arguments;
    if let Some(name) =
        variables.iter().find(|name| name.contains('=') || std::env::var_os(name).is_none())
    {
        let name = name.split('=').next().unwrap_or_default();
        return Err(Failure::usage(
            format!("--env needs the name of a variable that is set, not `{name}`"),
            "export it, and give its name alone",
        ));
    }
    // Found out now, and not after the model has been paid for.
    let file = folder.join(&record);
    let is_new = !file.exists();
    fs_err::File::options().append(true).create(true).open(&file)?;
    if is_new {
        fs_err::remove_file(&file)?;
    }
    let home = home.map(|home| truegreen_engine::canonical(folder.join(home))).transpose()?;

    truegreen_engine::take_charge()?;
    let options = Options { host, model, command, cases, variables, home, time_limit };
    let evaluation = evaluation::evaluate(&options, &|lines| tell(lines))?;
    fs_err::write(&file, format!("{:#}\n", evaluation.record))?;
    output.show(&evaluation.record, || {
        let outcome = if evaluation.passed { "Every case passed" } else { "Not every case passed" };
        format!("{outcome}. Read the model's own words in {}", record.display())
    });
    Ok(if evaluation.passed { exit::SUCCESS } else { exit::STOP })
}
