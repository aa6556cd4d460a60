//! Every command and flag. The comments are the help text.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use truegreen_core::{Decision, Profile, Verdict};
use truegreen_engine::Against;

use crate::commands::schema::SchemaName;
use crate::commands::{
    ask, baseline, ci, complexity, doctor, flow, gate, hook, init, install, learn, mcp, mutate,
    report, uninstall,
};
use crate::failure::exit;
use crate::output_files::OutputArguments;

const GLOBAL: &str = "Options of every command";

/// Finds out whether a change is really green.
#[derive(Parser)]
#[command(name = "truegreen", version)]
#[command(
    after_help = "Exit codes: 0 PROCEED, 1 STOP, 2 no verdict, 3 REVIEW, 4 no result yet, 75 BUSY"
)]
pub(crate) struct Arguments {
    /// Work as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, help_heading = GLOBAL)]
    pub folder: Option<PathBuf>,
    /// Print JSON alone on stdout, errors included
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the project's checks and compare them with the base, test by test
    Check(CheckArguments),
    /// Show the last verdict, if nothing has changed since; runs nothing
    Status {
        #[command(flatten)]
        base: BaseArguments,
        #[command(flatten)]
        page: PageArguments,
        #[command(flatten)]
        exit: ExitArguments,
    },
    /// Show a finding's evidence, log and command, or what a rule means
    Explain {
        /// A finding's id, or a rule's name such as test_broke
        #[arg(value_name = "ID|RULE")]
        subject: String,
    },
    /// Look for weakened checks by reading the change; runs nothing
    Audit {
        #[command(flatten)]
        base: BaseArguments,
        /// Audit each of the last N commits that are not merges
        #[arg(long, value_name = "N", conflicts_with_all = ["BaseArguments", "outputs"])]
        history: Option<u32>,
        #[command(flatten)]
        outputs: OutputArguments,
        #[command(flatten)]
        exit: ExitArguments,
    },
    /// Approve findings, so that they no longer count; needs a person at a terminal
    Accept {
        /// The findings, as `check` prints them
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// Why, for the record
        #[arg(long, default_value = "intended")]
        reason: String,
    },
    /// Ask for a person, when the work cannot be done honestly
    Escalate {
        /// What the person needs to decide
        #[arg(value_name = "REASON")]
        words: Vec<String>,
        /// REASON, given as an option
        #[arg(long, conflicts_with = "words")]
        reason: Option<String>,
    },
    /// Open a task, so that later checks measure from here
    Begin {
        /// End an unsettled task first; needs a person at a terminal
        #[arg(long)]
        reset: bool,
    },
    /// Answer a question such as "Did we break anything?"
    Ask(ask::Arguments),
    /// Write the config, the protocol and the first baseline
    Init(init::Arguments),
    /// Show or advance the recorded figures
    Baseline(baseline::Arguments),
    /// List the most complex functions
    Complexity(complexity::Arguments),
    /// Put bugs into the changed lines, and see whether the tests notice
    Mutate(mutate::Arguments),
    /// Write the last verdict and the history as an HTML page
    Report(report::Arguments),
    /// In CI, read a maintainer's approval before `check`, and post the verdict after it
    #[command(subcommand)]
    Ci(ci::Command),
    /// Run the repository's own quality/gate script
    Gate(gate::Arguments),
    /// Run a workflow in which an agent writes and truegreen decides
    #[command(subcommand)]
    Flow(flow::Command),
    /// What `flow cover` starts at the edge of its sandbox
    #[command(hide = true)]
    Sandboxed(flow::cover::Sandboxed),
    /// Turn a repeated procedure into a skill, with a person's consent
    Learn(learn::Arguments),
    /// Add the skills, hooks and MCP server to your coding agents
    Install(install::Arguments),
    /// Remove what `install` wrote
    Uninstall(uninstall::Arguments),
    /// Show what is installed where, and whether it works
    Doctor(doctor::Arguments),
    /// Answer an agent host's hook; `install` has the host call this
    Hook(hook::Arguments),
    /// Serve MCP on standard input and output
    Mcp(mcp::Arguments),
    /// Read one test, coverage, lint or mutation report
    Inspect {
        /// The report; its format is told by its content
        file: PathBuf,
    },
    /// Run a real check on a throwaway sample; needs Python
    Demo,
    /// Print the JSON Schema of a command's output, or of a config
    Schema {
        /// Which one
        name: SchemaName,
    },
    /// Print shell completions
    Completions {
        /// The shell that is to read them
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct CheckArguments {
    #[command(flatten)]
    pub base: BaseArguments,
    /// Which tiers and steps to run [default: auto]
    #[arg(long, value_enum)]
    pub profile: Option<ProfileName>,
    /// Run only this tier and those that need it; may be repeated
    #[arg(long = "tier", value_name = "NAME")]
    pub tiers: Vec<String>,
    /// Use a verdict up to an hour old for the same files and tools
    #[arg(long)]
    pub reuse: bool,
    /// Queue behind another run in this tree, instead of exiting BUSY
    #[arg(long)]
    pub wait: bool,
    /// In CI, pass on a maintainer's acceptance of a finding, or of `all`; stores nothing
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub accept: Vec<String>,
    /// Print the plan and run nothing
    #[arg(long, conflicts_with = "outputs")]
    pub dry_run: bool,
    #[command(flatten)]
    pub sharding: crate::sharding::ShardArguments,
    #[command(flatten)]
    pub outputs: OutputArguments,
    #[command(flatten)]
    pub page: PageArguments,
    #[command(flatten)]
    pub exit: ExitArguments,
}

#[derive(Args)]
#[group(multiple = false)]
pub(crate) struct BaseArguments {
    /// Compare with the common ancestor of REV and the current revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Compare with the tree as it stood when the task began
    #[arg(long)]
    task: bool,
    /// Take only what is staged, and compare it with the current revision
    #[arg(long)]
    staged: bool,
}

impl BaseArguments {
    pub(crate) fn against(&self) -> Against {
        match &self.base {
            Some(revision) => Against::Revision(revision.clone()),
            None if self.task => Against::Task,
            None if self.staged => Against::Staged,
            None => Against::Usual,
        }
    }
}

#[derive(Args)]
pub(crate) struct PageArguments {
    /// Print the full report, with every figure and how it moved
    #[arg(long)]
    report: bool,
}

impl PageArguments {
    pub(crate) fn text(&self, verdict: &Verdict) -> String {
        let page =
            if self.report { truegreen_render::report::report } else { truegreen_render::verdict };
        page(verdict)
    }
}

#[derive(Args)]
pub(crate) struct ExitArguments {
    /// The mildest verdict that gives a non-zero exit code
    #[arg(long, value_name = "LEVEL", value_enum, default_value = "review")]
    fail_on: FailOn,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    /// Any REVIEW
    Review,
    /// A REVIEW that needs a person's approval
    Approval,
    /// Only STOP
    Stop,
}

impl ExitArguments {
    pub(crate) fn code(&self, verdict: &Verdict) -> u8 {
        match (verdict.decision, self.fail_on) {
            (Decision::Stop, _) => exit::STOP,
            (Decision::Review, FailOn::Review) => exit::NEEDS_PERSON,
            (Decision::Review, FailOn::Approval) if verdict.approval_required => exit::NEEDS_PERSON,
            _ => exit::SUCCESS,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ProfileName {
    /// Only the tests that the change can reach
    Fast,
    /// The tiers that the change can affect
    Auto,
    /// Every tier, with mutation
    Full,
    /// As full, with the steps that are marked native
    Native,
}

impl From<ProfileName> for Profile {
    fn from(name: ProfileName) -> Self {
        match name {
            ProfileName::Fast => Self::Fast,
            ProfileName::Auto => Self::Auto,
            ProfileName::Full => Self::Full,
            ProfileName::Native => Self::Native,
        }
    }
}
