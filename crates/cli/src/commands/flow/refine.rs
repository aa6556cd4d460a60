//! `flow refine`

use std::path::Path;

use clap::Args;
use truegreen_flows::Flow;
use truegreen_flows::refine::{Options, Refine};

use super::Opening;
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// `NAME: REQUEST`; whichever is left out is asked for
    request: Vec<String>,
    /// Ask nothing, and record the refiner's assumptions in the spec
    #[arg(long)]
    no_questions: bool,
}

impl Opening for Arguments {
    fn workflow(self, _: &Path) -> Result<Flow, Failure> {
        let options = Options { request: self.request.join(" "), assumes: self.no_questions };
        Ok(Refine::new(options).into())
    }
}
