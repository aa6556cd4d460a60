//! `refine`: from a request, through clarifying questions, to a spec in `specs`.

mod draft;

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::plain;
use truegreen_system::whole_file;

use self::draft::{Decision, Draft};
use crate::phrasing::one_line;
use crate::spec::{self, Spec};
use crate::{
    Answer, Assignment, Desk, Ending, Error, Event, Outcome, Question, Reply, Request, Result,
    Role, Workflow,
};

const MOST_QUESTIONS: usize = 5;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    /// `name: request`, a request alone, or nothing.
    pub request: String,
    /// Whether to go by the refiner's assumptions instead of asking.
    pub assumes: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Refine {
    name: Option<String>,
    request: String,
    assumes: bool,
    phase: Phase,
    decisions: Vec<Decision>,
    edge_cases: Vec<String>,
    spec: Option<Spec>,
}

/// What the workflow is waiting for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Start,
    Request,
    Name,
    Questions,
    /// The answer to the decision at this place.
    Answer(usize),
    /// The path is chosen first, so that a step that is repeated writes no second file.
    Draft {
        path: String,
    },
}

/// What is still unclear.
#[derive(Deserialize, JsonSchema)]
struct Doubts {
    #[schemars(length(max = MOST_QUESTIONS))]
    questions: Vec<Doubt>,
    /// Unusual inputs and situations, a few words each.
    edge_cases: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Doubt {
    question: String,
    /// What the spec will say if there is no answer.
    assumption: String,
}

impl Workflow for Refine {
    fn name(&self) -> &'static str {
        "refine"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        match (self.phase.clone(), event) {
            (Phase::Start, Event::Started) => self.gather(desk),
            (Phase::Request, Event::Answered(Answer::Text(text))) => {
                let (name, request) = spec::split_name(&text);
                self.request = if self.name.is_some() { text.trim() } else { request }.to_owned();
                self.name = self.name.take().or(name);
                if self.request.is_empty() {
                    Ok(fail("there is no request"))
                } else {
                    self.gather(desk)
                }
            }
            (Phase::Name, Event::Answered(Answer::Text(text))) => {
                self.name = Some(spec::slug(&text).unwrap_or_else(|| self.suggested_name()));
                self.gather(desk)
            }
            (Phase::Questions, Event::Replied(replied)) => {
                let Doubts { questions, edge_cases } = replied.reply.parse()?;
                let open = |Doubt { question, assumption }| Decision::open(question, assumption);
                self.decisions = questions.into_iter().map(open).collect();
                self.edge_cases = edge_cases;
                self.ask_from(0, desk)
            }
            (Phase::Answer(place), Event::Answered(Answer::Text(text))) => {
                self.decisions[place].answer =
                    Some(one_line(&text)).filter(|text| !text.is_empty());
                self.ask_from(place + 1, desk)
            }
            (Phase::Draft { path }, Event::Replied(replied)) => {
                self.finish(&replied.reply.parse()?, path, desk)
            }
            (_, Event::RoleFailed(failed)) => Ok(fail(&failed.to_string())),
            (_, event) => Err(event.unexpected()),
        }
    }

    fn vet(&self, reply: &Reply, _: &Desk<'_>) -> Result<Option<String>> {
        let objections = match &self.phase {
            Phase::Questions => {
                let is_blank = |doubt: &Doubt| {
                    doubt.question.trim().is_empty() || doubt.assumption.trim().is_empty()
                };
                let questions = reply.parse::<Doubts>()?.questions;
                let is_wrong = questions.len() > MOST_QUESTIONS || questions.iter().any(is_blank);
                let rule = || format!("ask at most {MOST_QUESTIONS}, each with its assumption");
                Vec::from_iter(is_wrong.then(rule))
            }
            Phase::Draft { .. } => reply.parse::<Draft>()?.faults(),
            _ => Vec::new(),
        };
        Ok((!objections.is_empty()).then(|| objections.join("; ")))
    }
}

impl Refine {
    pub fn new(options: Options) -> Self {
        let (name, request) = spec::split_name(&options.request);
        Self {
            name,
            request: request.to_owned(),
            assumes: options.assumes,
            phase: Phase::Start,
            decisions: Vec::new(),
            edge_cases: Vec::new(),
            spec: None,
        }
    }

    /// What a successful run wrote.
    pub(crate) fn spec(&self) -> Option<&Spec> {
        self.spec.as_ref()
    }

    fn suggested_name(&self) -> String {
        Spec::described(&self.request).name
    }

    /// Gets the request and the name, whichever is lacking, and then turns to the refiner.
    fn gather(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let folder = desk.root().join(spec::FOLDER);
        if folder.symlink_metadata().is_ok() && !folder.is_dir() {
            let message = format!("{} is not a folder, so no spec can go there", spec::FOLDER);
            return Err(Error::usage(message, "rename it"));
        }
        if self.request.is_empty() {
            self.phase = Phase::Request;
            return Ok(Request::Person(Question::plain("What should the feature do?")));
        }
        if self.name.is_none() {
            let suggested = self.suggested_name();
            if !self.assumes {
                self.phase = Phase::Name;
                let text = format!("What short name should it have? With no answer: {suggested}");
                return Ok(Request::Person(Question::plain(text)));
            }
            self.name = Some(suggested);
        }
        desk.progress("Looking for open questions and edge cases...");
        self.phase = Phase::Questions;
        self.ask_refiner::<Doubts>("refine-questions", desk)
    }

    fn ask_from(&mut self, place: usize, desk: &Desk<'_>) -> Result<Request> {
        if let Some(decision) = self.decisions.get(place).filter(|_| !self.assumes) {
            let Decision { question, assumption, .. } = decision;
            let of = format!("{}/{}", place + 1, self.decisions.len());
            let text = format!("({of}) {question}\nWith no answer: {assumption}");
            self.phase = Phase::Answer(place);
            return Ok(Request::Person(Question::plain(text)));
        }
        desk.progress("Writing the spec...");
        self.phase = Phase::Draft { path: self.next_path(desk.root()) };
        self.ask_refiner::<Draft>("refine", desk)
    }

    fn ask_refiner<R: JsonSchema>(&self, prompt: &str, desk: &Desk<'_>) -> Result<Request> {
        let Self { name, request, decisions, edge_cases, .. } = self;
        let values = json!({
            "name": name,
            "request": request,
            "decisions": decisions,
            "edge_cases": edge_cases,
            "most_questions": MOST_QUESTIONS,
        });
        let assignment = Assignment::new::<R>(Role::Refiner, desk.prompt(prompt, &values)?);
        Ok(Request::Ask(assignment.in_session("refiner")))
    }

    fn next_path(&self, root: &Path) -> String {
        let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
        spec::next_path(root, today, self.name.as_deref().unwrap_or_default())
    }

    fn finish(&mut self, draft: &Draft, mut path: String, desk: &Desk<'_>) -> Result<Request> {
        let text = draft.markdown(self.name.as_deref().unwrap_or_default(), &self.decisions);
        let there = fs_err::read(desk.root().join(&path)).ok();
        if there.as_deref() != Some(text.as_bytes()) {
            path = self.next_path(desk.root());
            whole_file::create(&desk.root().join(&path), &text, whole_file::PLAIN)?;
        }
        let spec = Spec::read(desk.root(), &path)?;
        let mut lines =
            vec![format!("Wrote {path}"), String::new(), "Acceptance criteria:".to_owned()];
        lines.extend(spec.criteria.iter().map(|it| format!("{}. {}", it.number, it.text)));
        let assumed = self.decisions.iter().filter(|decision| decision.answer.is_none());
        lines.extend(assumed.map(|it| format!("Assumed: {} {}", it.question, it.assumption)));
        let outcome = Outcome::new(Ending::Success, plain(&lines.join("\n"))).with(&json!({
            "name": spec.name,
            "path": path,
            "criteria": spec.criteria,
            "decisions": self.decisions,
        }));
        self.spec = Some(spec);
        Ok(Request::Finish(outcome))
    }
}

fn fail(why: &str) -> Request {
    Request::Finish(Outcome::new(Ending::Failed, format!("No spec was written: {why}")))
}
