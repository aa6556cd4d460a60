//! The arguments of `flow_start`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::Profile;
use truegreen_flows::tdd::{DEFAULT_ITERATIONS, Tdd};
use truegreen_flows::{Against, Flow, build, pr, refine, review};

use crate::mcp::reply::Failure;

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Opening {
    workflow: Name,
    /// What the user asked for, in their words. `review`: the goal. `refine`: `NAME: REQUEST`.
    /// `tdd`: a spec's path, short name or text. `build`: a request or a spec. `pr`: the
    /// feature's name, or `Spec path: PATH Feature name: NAME`.
    #[serde(default)]
    input: String,
    /// For `review`, a revision to compare with in place of the task's start. For `pr`, the branch
    /// to merge into.
    #[serde(default)]
    base: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Name {
    Review,
    Refine,
    Tdd,
    Build,
    Pr,
}

impl Opening {
    /// As the command of the same name makes it, so that either can resume the other's run.
    pub(super) fn workflow(self) -> Result<Flow, Failure> {
        let Self { workflow, input, base } = self;
        let base = Some(base).filter(|base| !base.is_empty());
        if base.is_some() && !matches!(workflow, Name::Review | Name::Pr) {
            return Err(Failure::new(
                "usage",
                "only `review` and `pr` take a `base`",
                "leave it out",
            ));
        }
        Ok(match workflow {
            Name::Review => review::Review::new(review::Options {
                goal: input,
                non_goals: Vec::new(),
                against: base.map_or(Against::Task, Against::Revision),
                profile: Profile::Auto,
                holds_tests: false,
            })
            .into(),
            Name::Refine => {
                refine::Refine::new(refine::Options { request: input, assumes: false }).into()
            }
            Name::Pr => pr::Pr::new(pr::Options { base, ..pr::Options::from_words(&input) }).into(),
            Name::Tdd => Tdd::new(&input, DEFAULT_ITERATIONS).into(),
            Name::Build => build::Build::new(build::Options {
                wanted: input,
                assumes: false,
                iterations: DEFAULT_ITERATIONS,
            })
            .into(),
        })
    }
}
