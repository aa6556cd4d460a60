//! `flow tdd`

use std::path::Path;

use clap::{Args, value_parser};
use truegreen_flows::Flow;
use truegreen_flows::tdd::{DEFAULT_ITERATIONS, Tdd};

use super::Opening;
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The path or short name of a spec, or a description [default: the file in specs, or spec.md]
    spec: Vec<String>,
    /// The most rounds that the implementer gets
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ITERATIONS)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    iterations: u32,
}

impl Opening for Arguments {
    fn workflow(self, _: &Path) -> Result<Flow, Failure> {
        Ok(Tdd::new(&self.spec.join(" "), self.iterations).into())
    }
}
