use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use truegreen_core::plain;
use truegreen_engine::gate::{Gate, Options, Report};

use super::Exit;
use crate::arguments::ProfileName;
use crate::failure::exit;
use crate::output::{Output, tell};

#[derive(Args)]
#[command(args_override_self = true)]
#[command(after_help = "The script is quality/gate, gate.sh, gate.mjs, gate.py or gate.ps1.\n\
                  Exit codes: the script's own; 2 ERROR, 75 BUSY, 124 TIMEOUT, 128+N INTERRUPTED")]
pub(crate) struct Arguments {
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The script's first argument
    #[arg(long, value_enum, default_value = "auto")]
    profile: ProfileName,
    /// A revision to pass on to the script as its --base
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Stop the script after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// How many of its last lines to show when it fails
    #[arg(long, value_name = "N", default_value_t = 20)]
    show_lines: usize,
    /// Keep the logs of N earlier runs instead of one; passed on to the script too
    #[arg(long, value_name = "N")]
    keep_previous_runs: Option<usize>,
    /// Find the script and run nothing; --json shows the command
    #[arg(long)]
    dry_run: bool,
    /// Be the guard of the process that has this id
    #[arg(long, hide = true)]
    guard_for: Option<u32>,
}

pub(super) fn run(folder: &Path, arguments: Arguments, output: Output) -> Exit {
    let options = Options {
        profile: arguments.profile.into(),
        base: arguments.base,
        timeout_seconds: arguments.timeout,
        show_lines: arguments.show_lines,
        keep_previous_runs: arguments.keep_previous_runs,
    };
    let gate = match Gate::find(&folder.join(arguments.repo), options) {
        Ok(gate) => gate,
        Err(error) => {
            tell(&format!("QUALITY_GATE ERROR {}", plain(&error.to_string())));
            return Ok(exit::NO_VERDICT);
        }
    };
    if let Some(runner) = arguments.guard_for {
        gate.guard(runner, &print_json_line);
        return Ok(exit::SUCCESS);
    }
    let report = if arguments.dry_run { gate.dry_run() } else { gate.run(&guard_arguments()) };
    if output.json {
        print_json_line(&report);
    } else {
        _ = writeln!(io::stdout(), "{}", plain(&text(&report)));
    }
    Ok(report.exit_code)
}

/// This run's own arguments, and one more.
fn guard_arguments() -> Vec<OsString> {
    let own = std::env::args_os().skip(1).filter(|word| word != "--");
    own.chain([format!("--guard-for={}", std::process::id()).into()]).collect()
}

fn text(report: &Report) -> String {
    let Report { status, profile, exit_code, elapsed_seconds, log, diagnostics, .. } = report;
    let line = format!(
        "QUALITY_GATE {status} profile={profile} exit={exit_code} elapsed={elapsed_seconds:?}s log={log}"
    );
    diagnostics.iter().flatten().fold(line, |text, diagnostic| text + "\n" + diagnostic)
}

fn print_json_line(report: &Report) {
    let mut line = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut line, Spaced);
    report.serialize(&mut serializer).expect("a report has only string keys");
    _ = writeln!(io::stdout(), "{}", String::from_utf8_lossy(&line));
}

/// A space after each comma and colon, as scripts that search the line for `"status": "PASS"` expect.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
