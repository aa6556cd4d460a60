//! The loop that serves a workflow's requests, saving the run before each.

use std::path::PathBuf;

use serde_json::Value;
use truegreen_core::count;
use truegreen_engine::Engine;
use truegreen_system::{Checkpoint, Move, process, remove_tree};

use super::saved::{Saved, Step};
use super::{Report, Response, Runs};
use crate::desk::Office;
use crate::transcript::Transcript;
use crate::{
    Agent, Answer, Check, Desk, Ending, Error, Event, Fault, Outcome, Question, Request, Result,
    Workflow, tokens,
};

/// A run in the hands of the process that holds the lock.
pub(super) struct Run<'a, W> {
    pub runs: &'a Runs<'a, W>,
    pub saved: Saved,
    pub folder: PathBuf,
    pub transcript: Transcript<'a>,
    /// For a run that is resumed, it is hired only once the role that was cut short has been held
    /// to its permit, as that role may have edited the config that names the agents.
    pub agent: Option<Box<dyn Agent>>,
}

pub(super) fn to_json(workflow: &impl Workflow) -> Value {
    serde_json::to_value(workflow).expect("a workflow's state has only string keys")
}

impl<'a, W: Workflow> Run<'a, W> {
    pub(super) fn new(runs: &'a Runs<'a, W>, saved: Saved) -> Self {
        let folder = saved.folder(runs.store());
        let transcript = Transcript::new(&folder, runs.operator);
        Self { runs, transcript, folder, saved, agent: None }
    }

    pub(super) fn begin(mut self, agent: Option<Box<dyn Agent>>) -> Result<Report> {
        self.agent = agent;
        self.transcript.entry("Start", &self.saved.name);
        if let Some(note) = self.saved.prompts.note() {
            self.transcript.note(&note);
        }
        self.save()?;
        match self.advance(Event::Started) {
            Ok(()) => self.drive(),
            Err(error) => {
                _ = remove_tree(&self.folder);
                Err(error)
            }
        }
    }

    pub(super) fn resume(mut self) -> Result<Report> {
        self.own_desk()?.finish_rolling_back()?;
        if let (Step::Play(part), false) = (&self.saved.step, self.saved.is_callers()) {
            self.clear_up_after(*part.clone())?;
        }
        self.drive()
    }

    pub(super) fn answer(mut self, response: Response) -> Result<Report> {
        let is_callers = self.saved.is_callers();
        match (self.saved.step.clone(), response) {
            (Step::Play(part), Response::Text(text)) if is_callers => self.hear(*part, Ok(text))?,
            (Step::Play(part), Response::Unavailable(why)) if is_callers => {
                self.hear(*part, Err(Fault::Unavailable(why)))?;
            }
            (Step::Ask(question), Response::Consent { given, via }) if question.needs_consent => {
                self.answered(&question, Answer::Consent { given, via })?;
            }
            (Step::Ask(question), _) if question.needs_consent => {
                return Err(Error::new(
                    "needs_person",
                    "this needs a person's own word, so nothing was changed",
                    "ask them to run, in their own terminal: truegreen flow next",
                ));
            }
            (Step::Ask(question), Response::Text(text)) => {
                self.answered(&question, Answer::Text(text))?;
            }
            _ => {
                let hint = "`truegreen flow next` says where it stands";
                return Err(Error::usage("the run is not waiting for such an answer", hint));
            }
        }
        self.drive()
    }

    pub(super) fn abort(mut self, undo: bool) -> Result<Report> {
        let mut summary = format!("The run of `{}` was aborted.", self.saved.name);
        if let Some(began) = &self.saved.began {
            let desk = self.own_desk()?;
            if undo {
                refuse_on_another_branch(&desk, began)?;
                let paths = desk.roll_back(began)?.paths;
                summary += &format!(" {} put back.", count(paths.len(), "file"));
            } else if let Ok(changes @ [_, ..]) = desk.changes_since(began).as_deref() {
                summary +=
                    "\nThese files changed since it began, and were left as they are, unchecked:";
                summary.extend(changes.iter().flat_map(|change| ["\n  ", &change.path]));
                summary += "\n`truegreen flow abort --undo` puts them back, keeping a patch.";
            }
        }
        if undo || !self.saved.has_ended() {
            self.end(Outcome::new(Ending::Aborted, summary))?;
        }
        self.runs.report(&self.saved, false)
    }

    fn drive(mut self) -> Result<Report> {
        let driven = self.serve();
        // The agents end before the report says that the run has.
        self.agent = None;
        if let Err(error) = &driven {
            self.transcript.entry("Stopped", &error.to_string());
            if error.signal().is_none() && !matches!(self.saved.step, Step::Play(_)) {
                _ = self.leave();
            }
        }
        driven.map(|()| Report::of(&self.saved, &self.folder, false))
    }

    fn serve(&mut self) -> Result<()> {
        loop {
            let step = self.saved.step.clone();
            if !matches!(step, Step::Ended(_)) {
                process::check_interrupt()?;
            }
            match step {
                Step::Advance(event) => self.advance(event)?,
                Step::Check(check) => {
                    let event = self.check(&check)?;
                    self.advance(event)?;
                }
                Step::Play(part) if self.saved.is_callers() => return self.leave_to_caller(&part),
                Step::Play(part) => self.play(*part)?,
                Step::Ask(question) => {
                    if self.saved.left_at.is_none() {
                        self.leave()?;
                    }
                    let Some(answer) = self.runs.operator.ask(&question)? else { return Ok(()) };
                    self.answered(&question, answer)?;
                }
                Step::Ended(_) => return Ok(()),
            }
        }
    }

    fn advance(&mut self, event: Event) -> Result<()> {
        let mut workflow = self.workflow()?;
        let desk = self.desk(&workflow)?;
        let step = match workflow.advance(event, &desk)? {
            Request::Ask(assignment) => Step::Play(self.hand_out(assignment, &workflow)?.into()),
            Request::Check(check) => Step::Check(check),
            Request::Person(question) => Step::Ask(question),
            Request::Finish(outcome) => {
                self.saved.state = to_json(&workflow);
                return self.end(outcome);
            }
        };
        if let (Step::Play(part), None) = (&step, workflow.site()) {
            self.saved.began.get_or_insert_with(|| part.before.clone());
        }
        self.saved.state = to_json(&workflow);
        self.go_to(step)
    }

    fn check(&self, check: &Check) -> Result<Event> {
        match self.desk(&self.workflow()?)?.check(check) {
            Ok(examined) => Ok(Event::Checked(Box::new(examined))),
            Err(error) if matches!(error.code(), "no_steps" | "config") => {
                self.transcript.entry("Check", &error.to_string());
                Ok(Event::NotChecked(error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    pub(super) fn answered(&mut self, question: &Question, answer: Answer) -> Result<()> {
        let (said, answer) = match answer {
            Answer::Text(text) => {
                let text = question.understand(&tokens::scrub(&text))?;
                (text.clone(), Answer::Text(text))
            }
            Answer::Consent { given, ref via } => {
                (format!("{}, by {via}", if given { "yes" } else { "no" }), answer)
            }
        };
        self.transcript.entry("Question", &question.text);
        self.transcript.entry("Answer", &said);
        self.go_to(Step::Advance(Event::Answered(answer)))
    }

    pub(super) fn go_to(&mut self, step: Step) -> Result<()> {
        self.saved.requests += u32::from(matches!(step, Step::Play(_) | Step::Ask(_)));
        (self.saved.step, self.saved.left_at) = (step, None);
        self.save()
    }

    pub(super) fn end(&mut self, mut outcome: Outcome) -> Result<()> {
        outcome.summary = tokens::scrub(&outcome.summary);
        let details = serde_json::from_str(&tokens::scrub(&outcome.details.to_string()));
        outcome.details = details.unwrap_or_default();
        self.take_log();
        self.transcript.entry("End", &outcome.summary);
        // A state that this version cannot read must still be possible to abort.
        if let (Ok(workflow), Ok(desk)) = (self.workflow(), self.own_desk()) {
            workflow.clear_away(&desk);
        }
        // These hold prompts and replies that were not redacted.
        (self.saved.state, self.saved.sessions) = Default::default();
        _ = remove_tree(&self.folder.join(super::part::PROMPT_FILE));
        self.saved.step = Step::Ended(outcome);
        self.runs.engine.project().remove_copy();
        self.leave()
    }

    fn leave(&mut self) -> Result<()> {
        // A workflow that works elsewhere can be started in any folder, even a whole home folder.
        let engine = self.own_desk()?.engine;
        let has_tree = engine.project().repository().is_some() || self.saved.began.is_some();
        let tree = has_tree.then(|| engine.tree_id().ok()).flatten();
        self.saved.left_at = Some(tree.unwrap_or_default());
        self.save()
    }

    pub(super) fn save(&mut self) -> Result<()> {
        self.transcript.collect_into(&mut self.saved.told);
        self.saved.save(self.runs.store())
    }

    pub(super) fn workflow(&self) -> Result<W> {
        W::deserialize(&self.saved.state).map_err(|error| {
            let message = format!("this version cannot resume the saved run: {error}");
            Error::new("state", message, "run `truegreen flow abort`, and start again")
        })
    }

    pub(super) fn desk(&self, workflow: &W) -> Result<Desk<'_>> {
        let desk = self.own_desk()?;
        match workflow.site() {
            Some(site) => desk.at(&site),
            None => Ok(desk),
        }
    }

    /// The project is opened anew each time, as a role may have made it a repository.
    fn own_desk(&self) -> Result<Desk<'_>> {
        let root = self.runs.engine.project().root();
        let office = Office {
            folder: &self.folder,
            prompts: &self.saved.prompts,
            transcript: &self.transcript,
            driver: &self.saved.driver,
            has_person: self.runs.operator.has_person(),
        };
        Ok(Desk { engine: Engine::open_with_home(root, self.runs.home.as_deref())?, office })
    }
}

fn refuse_on_another_branch(desk: &Desk<'_>, began: &Checkpoint) -> Result<()> {
    match desk.project().move_since(began)? {
        Some(Move::Switched { .. } | Move::Rewound) => Err(Error::usage(
            "the run began on another branch or history, so its files were not put back",
            "go back to where it began, or leave out --undo",
        )),
        _ => Ok(()),
    }
}
