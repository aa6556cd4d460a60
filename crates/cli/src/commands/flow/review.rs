//! `flow review`

use std::path::Path;

use clap::Args;
use truegreen_flows::review::{Options, Review};
use truegreen_flows::{Against, Flow};

use super::Opening;
use crate::arguments::ProfileName;
use crate::failure::Failure;

#[derive(Args)]
pub(crate) struct Arguments {
    /// What the change is meant to do; the reviewer reads it
    goal: Vec<String>,
    /// Something that is out of scope; may be repeated
    #[arg(long = "non-goal", value_name = "TEXT")]
    non_goals: Vec<String>,
    /// Review everything since the common ancestor with REV, instead of the task's change
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Which steps the gate includes
    #[arg(long, value_enum, default_value = "auto")]
    profile: ProfileName,
}

impl Opening for Arguments {
    fn workflow(self, _: &Path) -> Result<Flow, Failure> {
        let options = Options {
            goal: self.goal.join(" "),
            non_goals: self.non_goals,
            against: self.base.map_or(Against::Task, Against::Revision),
            profile: self.profile.into(),
            holds_tests: false,
        };
        Ok(Review::new(options).into())
    }
}
