//! The list of workflows.

use serde::{Deserialize, Serialize};

use crate::{Desk, Edit, Event, Reply, Request, Result, Ruling, Site, Workflow};

macro_rules! flows {
    ($($variant:ident($state:ty),)*) => {
        /// Any of truegreen's workflows.
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Flow {
            $($variant(Box<$state>),)*
        }

        $(impl From<$state> for Flow {
            fn from(state: $state) -> Self {
                Self::$variant(Box::new(state))
            }
        })*

        impl Workflow for Flow {
            fn name(&self) -> &'static str {
                match *self { $(Self::$variant(ref flow) => flow.name(),)* }
            }

            fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
                match *self { $(Self::$variant(ref mut flow) => flow.advance(event, desk),)* }
            }

            fn vet(&self, reply: &Reply, desk: &Desk<'_>) -> Result<Option<String>> {
                match *self { $(Self::$variant(ref flow) => flow.vet(reply, desk),)* }
            }

            fn rule_on(&self, edit: &Edit) -> Ruling {
                match *self { $(Self::$variant(ref flow) => flow.rule_on(edit),)* }
            }

            fn site(&self) -> Option<Site> {
                match *self { $(Self::$variant(ref flow) => flow.site(),)* }
            }

            fn clear_away(&self, desk: &Desk<'_>) {
                match *self { $(Self::$variant(ref flow) => flow.clear_away(desk),)* }
            }
        }
    };
}

flows! {
    Review(crate::review::Review),
    Refine(crate::refine::Refine),
    Tdd(crate::tdd::Tdd),
    Build(crate::build::Build),
    Pr(crate::pr::Pr),
    Cover(crate::cover::Cover),
}
