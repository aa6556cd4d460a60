//! `cover`: finds what recent merges left untested, has an agent test it, and proposes those tests.
//!
//! A `survey` measures the gap on a `bench`, in a sandbox. The agent writes on a bench of its own.
//! What it changed there is held to the `audit`, copied to the first bench for the `proof`, and only
//! then handed to the `origin`.

mod audit;
mod baseline;
mod bench;
mod brief;
mod confinement;
mod focus;
mod gap;
mod inside;
mod loans;
mod merges;
mod options;
mod origin;
mod page;
mod proof;
mod record;
mod refusal;
mod run;
mod survey;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::brief::Proposal;
pub use self::inside::carry_out;
pub use self::options::Options;
use self::run::Run;
use crate::{Desk, Event, Reply, Request, Result, Site, Workflow};

#[derive(Serialize, Deserialize)]
pub struct Cover {
    options: Options,
    /// `None` until it has started.
    run: Option<Run>,
}

impl Cover {
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self { options: options.resolved()?, run: None })
    }
}

impl Workflow for Cover {
    fn name(&self) -> &'static str {
        "cover"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        Ok(match (event, &mut self.run) {
            (Event::Started, None) => {
                let run = self.run.insert(Run::new(self.options.clone(), desk)?);
                run.start(desk).inspect_err(|_| run.clear_away())?
            }
            (Event::Replied(replied), Some(run)) => {
                run.consider(&replied.reply.parse()?, &run.own_desk(desk)?)?
            }
            (Event::RoleFailed(failed), Some(run)) => run.give_up(&failed),
            (event, _) => return Err(event.unexpected()),
        })
    }

    fn vet(&self, reply: &Reply, _: &Desk<'_>) -> Result<Option<String>> {
        Ok(reply.parse::<Proposal>()?.objection())
    }

    fn site(&self) -> Option<Site> {
        self.run.as_ref()?.site()
    }

    fn clear_away(&self, desk: &Desk<'_>) {
        let Some(run) = &self.run else { return Run::clear_away_unsaved(desk) };
        run.clear_away();
        if let Some(patch) = run.untold_patch(desk) {
            desk.note(format!("the tests were proved, and are kept in {}", patch.display()));
        }
    }
}
