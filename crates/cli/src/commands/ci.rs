use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use truegreen_ci::{Annotation, Means, Request};
use truegreen_core::Verdict;

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::{Output, annotate};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// On GitHub Actions, print the flags for `check`: what blocks this run, and a maintainer's approval
    Flags(Approving),
    /// Post a saved verdict to the pull request, and to the address in TRUEGREEN_WEBHOOK
    Notify {
        /// What `check --output json=FILE` wrote
        file: PathBuf,
        /// Keep one comment on the pull request
        #[arg(long)]
        comment: bool,
        /// This gate's name, where a pull request has several
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        approving: Approving,
    },
}

#[derive(Args)]
pub(crate) struct Approving {
    /// How a maintainer may approve
    #[arg(long, value_name = "WAY", value_delimiter = ',', default_value = "label,review")]
    approve_by: Vec<Way>,
    /// The label that approves
    #[arg(long, value_name = "NAME", default_value = "truegreen-approved")]
    label: String,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Way {
    Label,
    Review,
    None,
}

impl From<Approving> for Means {
    fn from(Approving { approve_by, label }: Approving) -> Self {
        let label = approve_by.contains(&Way::Label).then_some(label);
        Self { label, review: approve_by.contains(&Way::Review) }
    }
}

pub(super) fn run(folder: &Path, command: Command, output: Output) -> Exit {
    let tell = |annotation: Annotation| annotate(&annotation);
    match command {
        Command::Flags(approving) => {
            let terms = truegreen_ci::terms(folder, &approving.into(), &tell)
                .map_err(|error| Failure::usage(error.message, error.hint))?;
            output.show(&terms, || terms.flags.join(" "));
        }
        Command::Notify { file, comment, name, approving } => {
            let (file, name, means) = (&folder.join(file), name.as_deref(), approving.into());
            let sent = truegreen_ci::notify(&Request { file, comment, name, means }, &tell);
            output.show(&sent, || {
                format!("comment: {}\nwebhook: {}", sent.comment.name(), sent.webhook.name())
            });
        }
    }
    Ok(exit::SUCCESS)
}

/// On GitHub Actions, adds the annotations and the step summary.
pub(super) fn present(verdict: &Verdict, output: Output) {
    if truegreen_ci::is_github_actions() {
        truegreen_ci::annotations(verdict).iter().for_each(|it| output.annotate(it));
        if let Err(warning) = truegreen_ci::write_summary(verdict) {
            annotate(&warning);
        }
    }
}
