use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use truegreen_core::mutation::MutationVerdict;
use truegreen_core::setup::{BaselineUpdate, BaselineView, Initialised};
use truegreen_core::{Plan, Verdict};
use truegreen_engine::ask::Reply;

use super::Exit;
use crate::failure::{ErrorDocument, exit};
use crate::output::print_json;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SchemaName {
    /// What `check` and `status` print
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
    /// What any command prints when it fails
    Error,
}

pub(super) fn run(name: SchemaName) -> Exit {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    print_json(&match name {
        SchemaName::Verdict => generator.into_root_schema_for::<Verdict>(),
        SchemaName::Plan => generator.into_root_schema_for::<Plan>(),
        SchemaName::Flow => generator.into_root_schema_for::<truegreen_flows::Report>(),
        SchemaName::Ask => generator.into_root_schema_for::<Reply>(),
        SchemaName::Mutate => generator.into_root_schema_for::<MutationVerdict>(),
        SchemaName::Init => generator.into_root_schema_for::<Initialised>(),
        SchemaName::Baseline => generator.into_root_schema_for::<BaselineView>(),
        SchemaName::BaselineUpdate => generator.into_root_schema_for::<BaselineUpdate>(),
        SchemaName::Error => generator.into_root_schema_for::<ErrorDocument<'_>>(),
    });
    Ok(exit::SUCCESS)
}
