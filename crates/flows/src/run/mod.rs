//! Runs of workflows in one working tree: starting, resuming, answering and aborting them.

mod drive;
mod part;
mod report;
mod role;
mod saved;
#[cfg(test)]
mod tests;
mod unsettled;
mod words;

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

use truegreen_core::digest;
use truegreen_engine::Engine;
use truegreen_system::{Shelf, Store, process, remove_tree};

use self::drive::Run;
pub use self::report::{Handout, Report, State};
pub use self::role::is_in_a_role;
use self::saved::{Lock, Saved, Step};
use crate::prompts::Prompts;
use crate::{
    Agent, Answer, Driver, Error, Event, Flow, Question, Result, Watcher, Workflow, tokens,
};

/// Whoever has started the program: the command line, or the MCP server.
pub trait Operator: Watcher {
    /// The agent for a driver other than [`Driver::Caller`].
    fn hire(&self, _driver: &Driver, _engine: &Engine) -> Result<Box<dyn Agent>> {
        Err(Error::usage(
            "this run starts agents of its own, which cannot be done from here",
            "run `truegreen flow next` at a terminal",
        ))
    }

    fn has_person(&self) -> bool {
        false
    }

    /// `None` leaves the run paused at the question.
    fn ask(&self, _question: &Question) -> Result<Option<Answer>> {
        Ok(None)
    }
}

/// Starts no agent, and has nobody to ask.
impl Operator for () {}

/// What is handed in for the request that a run is paused at.
#[derive(Debug, Clone)]
pub enum Response {
    /// A role's reply, or a person's answer to a plain question, as the calling agent passes it on.
    Text(String),
    /// The calling agent has nobody to play the role. Holds the reason.
    Unavailable(String),
    /// Only for a caller that has the person's own word, and says `via` what.
    Consent { given: bool, via: String },
}

pub struct Runs<'a, W = Flow> {
    engine: Engine,
    home: Option<PathBuf>,
    operator: &'a dyn Operator,
    workflows: PhantomData<W>,
}

impl<'a> Runs<'a> {
    /// For the project that `folder` is in.
    pub fn open(folder: &Path, operator: &'a dyn Operator) -> Result<Self> {
        Self::open_with_home(folder, truegreen_engine::state_home(), operator)
    }
}

impl<'a, W: Workflow> Runs<'a, W> {
    pub(crate) fn open_with_home(
        folder: &Path,
        home: Option<PathBuf>,
        operator: &'a dyn Operator,
    ) -> Result<Self> {
        let engine = Engine::open_with_home(folder, home.as_deref())?;
        Ok(Self { engine, home, operator, workflows: PhantomData })
    }

    /// Goes as far as it can. If the same workflow with the same options is unfinished, resumes that.
    pub fn start(&self, workflow: W, driver: Driver, limit: Option<Duration>) -> Result<Report> {
        let _lock = self.lock()?;
        let state = drive::to_json(&workflow);
        let opening = digest([state.to_string()]);
        if let Some(earlier) = Saved::latest(self.store())?.filter(|saved| !saved.has_ended()) {
            // What the calling agent supplied must never pass for the work of an agent of ours.
            let is_same = earlier.opening == opening
                && (earlier.driver != Driver::Caller || driver == Driver::Caller);
            if is_same && !self.is_outdated(&earlier)? {
                let time_limit = limit.or(earlier.time_limit);
                return Run::new(self, Saved { driver, time_limit, ..earlier }).resume();
            }
            if earlier.left_at.is_none() {
                let message = format!("a run of `{}` is unfinished in this tree", earlier.name);
                let hint = "`truegreen flow next` resumes it, and `truegreen flow abort` ends it";
                return Err(Error::new("unfinished_run", message, hint));
            }
            Run::new(self, earlier).abort(false)?;
        }
        // An agent that cannot be had is refused while that leaves no run behind.
        let agent = (driver != Driver::Caller).then(|| self.hire(&driver)).transpose()?;
        let saved = Saved {
            prompts: Prompts::of(self.engine.project())?,
            id: Saved::make_room(self.store())?,
            name: workflow.name().to_owned(),
            opening,
            driver,
            time_limit: limit,
            state,
            step: Step::Advance(Event::Started),
            requests: 0,
            sessions: Default::default(),
            began: None,
            left_at: None,
            told: Default::default(),
        };
        self.engine.project().remove_copy();
        self.engine.project().forget_checkpoints();
        self.store().prune_flows();
        Run::new(self, saved).begin(agent)
    }

    /// Resumes the run. One that waits for the calling agent, or has ended, is only shown.
    pub fn next(&self) -> Result<Report> {
        let _lock = self.lock()?;
        let saved = self.latest()?;
        if saved.has_ended() {
            return self.report(&saved, false);
        }
        Run::new(self, saved).resume()
    }

    /// `request` is the number of the request that this is meant for, if the caller knows it.
    pub fn answer(&self, response: Response, request: Option<u32>) -> Result<Report> {
        let _lock = self.lock()?;
        let saved = self.latest()?;
        if let Some(number) = request.filter(|number| *number != saved.requests) {
            let message = format!("the run is at request {}, not {number}", saved.requests);
            return Err(Error::usage(message, "`truegreen flow next` shows what it waits for"));
        }
        Run::new(self, saved).answer(response)
    }

    /// Records a person's word on the question that has this [`Report::consent_id`], for a caller
    /// that has no time to go on. `next` does that.
    pub fn note_consent(&self, id: &str, given: bool, via: &str) -> Result<()> {
        let _lock = self.lock()?;
        let saved = self.latest()?;
        let report = self.report(&saved, false)?;
        let is_asked = report.consent_id().is_some_and(|asked| asked == id);
        let question = report.question.filter(|_| is_asked).ok_or_else(|| {
            let hint = "`truegreen flow next` says where it stands";
            Error::usage("the run has moved on since that was asked", hint)
        })?;
        Run::new(self, saved).answered(&question, Answer::Consent { given, via: via.into() })
    }

    /// The latest run, if there has been one. Changes nothing, and needs no lock.
    pub fn current(&self) -> Result<Option<Report>> {
        let is_running = Lock::is_held(self.store());
        Saved::latest(self.store())?.map(|saved| self.report(&saved, is_running)).transpose()
    }

    pub fn show(&self) -> Result<Report> {
        self.current()?.ok_or_else(no_run)
    }

    /// Ends the run. The files stay as they are, unless `undo` asks for them as they were before its
    /// first role; that also serves a run which has ended.
    pub fn abort(&self, undo: bool) -> Result<Report> {
        let _lock = self.lock()?;
        let saved = match Saved::latest(self.store()) {
            Err(error @ Error::Other { code: "state", .. }) if !undo => {
                return self.set_aside(&error);
            }
            found => found?.ok_or_else(no_run)?,
        };
        Run::new(self, saved).abort(undo)
    }

    /// Makes way past a run that cannot be read. Its transcript and patches stay.
    fn set_aside(&self, why: &Error) -> Result<Report> {
        let shelf = self.store().folder(Shelf::Flows);
        let mut ids = self.store().list(Shelf::Flows);
        ids.retain(|id| shelf.join(id).join("run.json").exists());
        let id = ids.pop().ok_or_else(no_run)?;
        remove_tree(&shelf.join(&id).join("run.json"))?;
        Ok(Report::of_lost_run(&shelf, id, &why.to_string()))
    }

    fn store(&self) -> &Store {
        self.engine.project().store()
    }

    fn lock(&self) -> Result<Lock> {
        self.engine.require_lasting_store()?;
        self.engine.require_utf8_paths()?;
        process::withhold(tokens::withheld());
        Lock::take(self.store())
    }

    fn latest(&self) -> Result<Saved> {
        Saved::latest(self.store())?.ok_or_else(no_run)
    }

    fn hire(&self, driver: &Driver) -> Result<Box<dyn Agent>> {
        self.operator.hire(driver, &self.engine)
    }

    /// Whether the files have changed since the run was left.
    fn is_outdated(&self, saved: &Saved) -> Result<bool> {
        let Some(tree) = saved.left_at.as_ref().filter(|tree| !tree.is_empty()) else {
            return Ok(false);
        };
        Ok(*tree != self.engine.tree_id()?)
    }

    fn report(&self, saved: &Saved, is_running: bool) -> Result<Report> {
        let mut report = Report::of(saved, &saved.folder(self.store()), is_running);
        if report.state == State::Success && self.is_outdated(saved)? {
            report.state = State::Outdated;
        }
        Ok(report)
    }
}

fn no_run() -> Error {
    let hint =
        "run this in the project's own folder, or start one, as with `truegreen flow review`";
    Error::new("no_run", "no workflow has been started in this tree", hint)
}
