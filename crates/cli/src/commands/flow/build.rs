//! `flow build`

use std::path::Path;

use clap::{Args, value_parser};
use truegreen_flows::Flow;
use truegreen_flows::build::{Build, Options};
use truegreen_flows::tdd::DEFAULT_ITERATIONS;

use super::Opening;
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// `NAME: REQUEST`, or the path or short name of a spec
    request: Vec<String>,
    /// Ask nothing about the request, and record the refiner's assumptions in the spec
    #[arg(long)]
    no_questions: bool,
    /// The most rounds that the implementer gets
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ITERATIONS)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    iterations: u32,
}

impl Opening for Arguments {
    fn workflow(self, _: &Path) -> Result<Flow, Failure> {
        let Self { request, no_questions, iterations } = self;
        let options = Options { wanted: request.join(" "), assumes: no_questions, iterations };
        Ok(Build::new(options).into())
    }
}
