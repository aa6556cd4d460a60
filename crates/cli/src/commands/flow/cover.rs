//! `flow cover`, and the hidden command that it starts at the edge of its sandbox.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use truegreen_flows::Flow;
use truegreen_flows::cover::{Cover, Options, carry_out};

use super::{Exit, Opening};
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// What to look at: words, paths or #numbers; or JSON such as {"lookbackDays": 14, "dryRun": true}
    focus: Vec<String>,
    /// Read this project's own history, and never contact GitHub
    #[arg(long)]
    local: bool,
    /// How far back to read merges [default: the config's, or 7]
    #[arg(long, value_name = "DAYS")]
    lookback_days: Option<u32>,
    /// Do everything but publish
    #[arg(long)]
    dry_run: bool,
    /// Run the project's code and tests outside the sandbox, with all of your access
    #[arg(long)]
    no_sandbox: bool,
}

impl Opening for Arguments {
    fn workflow(self, _: &Path) -> Result<Flow, Failure> {
        let Self { focus, local, lookback_days, dry_run, no_sandbox } = self;
        let options = Options { local, lookback_days, dry_run, no_sandbox, focus: focus.join(" ") };
        Ok(Cover::new(options)?.into())
    }
}

#[derive(Args)]
pub(crate) struct Sandboxed {
    order: PathBuf,
    words: Vec<String>,
}

impl Sandboxed {
    pub(crate) fn run(self) -> Exit {
        let (output, code) = carry_out(&self.order, &self.words)?;
        _ = std::io::stdout().write_all(&output);
        Ok(code)
    }
}
