use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use truegreen_core::mutation::MutationVerdict;
use truegreen_core::setup::{BaselineUpdate, BaselineView, Initialised};
use truegreen_core::touched::Ranking;
use truegreen_core::{Explained, Plan, Verdict};
use truegreen_engine::ask::Reply;
use truegreen_hosts::{evaluation, install};
use truegreen_learn::{Curation, Ignored, Listing, Saved, Shown};

use super::Exit;
use crate::documents::{
    Accepted, Beginning, Completions, Deferred, Escalated, History, Prompts, Rejection, Reported,
    Versioned,
};
use crate::failure::{ErrorDocument, exit};
use crate::help::Help;
use crate::output::print_json;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SchemaName {
    /// What `check`, `status`, `audit` and `demo` print
    Verdict,
    /// What `check --dry-run` prints
    Plan,
    /// What `flow` prints
    Flow,
    /// What `ask` prints
    Ask,
    /// What `mutate` prints
    Mutate,
    /// What `init` prints
    Init,
    /// What `baseline show` prints
    Baseline,
    /// What `baseline update` prints
    BaselineUpdate,
    /// What `audit --history` prints
    History,
    /// What a `check` prints that another check has started
    Deferred,
    /// What `explain` prints
    Explain,
    /// What `accept` prints
    Accept,
    /// What `escalate` prints
    Escalate,
    /// What `begin` prints
    Begin,
    /// What `complexity` prints
    Complexity,
    /// What `report` prints
    Report,
    /// What `ci flags` prints
    CiFlags,
    /// What `ci notify` prints
    CiNotify,
    /// What `gate` prints
    Gate,
    /// What `flow prompts` prints
    FlowPrompts,
    /// What `learn propose` prints
    LearnPropose,
    /// What `learn list` prints
    LearnList,
    /// What `learn approve` prints
    LearnApprove,
    /// What `learn reject` prints
    LearnReject,
    /// What `learn ignore` prints
    LearnIgnore,
    /// What `learn curate` prints
    LearnCurate,
    /// What `learn eval` prints
    LearnEval,
    /// What `install` and `uninstall` print
    Install,
    /// What `doctor` prints
    Doctor,
    /// What `inspect` prints
    Inspect,
    /// What `completions` prints
    Completions,
    /// What `--help --json` prints
    Help,
    /// What any command prints when it fails
    Error,
    /// truegreen.toml
    Config,
    /// Your own truegreen/config.toml
    UserConfig,
}

pub(super) fn run(name: SchemaName) -> Exit {
    print_json(&match name {
        SchemaName::Verdict => printed::<Verdict>(),
        SchemaName::Plan => printed::<Plan>(),
        SchemaName::Flow => printed::<truegreen_flows::Report>(),
        SchemaName::Ask => printed::<Reply>(),
        SchemaName::Mutate => printed::<MutationVerdict>(),
        SchemaName::Init => printed::<Initialised>(),
        SchemaName::Baseline => printed::<BaselineView>(),
        SchemaName::BaselineUpdate => printed::<BaselineUpdate>(),
        SchemaName::History => printed::<Versioned<History<'_>>>(),
        SchemaName::Deferred => printed::<Versioned<Deferred>>(),
        SchemaName::Explain => printed::<Versioned<Explained>>(),
        SchemaName::Accept => printed::<Versioned<Accepted<'_>>>(),
        SchemaName::Escalate => printed::<Versioned<Escalated<'_>>>(),
        SchemaName::Begin => printed::<Versioned<Beginning<'_>>>(),
        SchemaName::Complexity => printed::<Versioned<Ranking>>(),
        SchemaName::Report => printed::<Versioned<Reported<'_>>>(),
        SchemaName::CiFlags => printed::<truegreen_ci::Terms>(),
        SchemaName::CiNotify => printed::<truegreen_ci::Notified>(),
        SchemaName::Gate => printed::<truegreen_engine::gate::Report>(),
        SchemaName::FlowPrompts => printed::<Versioned<Prompts<'_>>>(),
        SchemaName::LearnPropose => printed::<Versioned<Shown>>(),
        SchemaName::LearnList => printed::<Versioned<Listing>>(),
        SchemaName::LearnApprove => printed::<Versioned<Saved>>(),
        SchemaName::LearnReject => printed::<Versioned<Rejection<'_>>>(),
        SchemaName::LearnIgnore => printed::<Versioned<Ignored>>(),
        SchemaName::LearnCurate => printed::<Versioned<Curation>>(),
        SchemaName::LearnEval => printed::<evaluation::Record>(),
        SchemaName::Install => printed::<install::Report>(),
        SchemaName::Doctor => printed::<install::Checkup>(),
        SchemaName::Inspect => printed::<Versioned<truegreen_reports::Summary>>(),
        SchemaName::Completions => printed::<Versioned<Completions<'_>>>(),
        SchemaName::Help => printed::<Versioned<Help>>(),
        SchemaName::Error => printed::<ErrorDocument<'_>>(),
        SchemaName::Config => truegreen_engine::config_schema(),
        SchemaName::UserConfig => truegreen_engine::user_config_schema(),
    });
    Ok(exit::SUCCESS)
}

fn printed<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}
