//! `tdd`: tests that are proven to fail, then code that makes them pass while they are frozen.
//!
//! `red` and `green` hold the phases and what each asks for. What they decide comes from the pure
//! modules: `items` for the analyst's claims, `proof` for RED, and `standing` for each round.

mod examples;
mod false_red;
mod green;
mod items;
mod proof;
mod reading;
mod red;
mod report;
mod results;
mod standing;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use truegreen_core::Profile;

pub use self::items::{Class, Item};
pub use self::report::{Attempt, Report};
pub use self::results::{Problem, TestId};
use crate::phrasing::one_line;
use crate::spec::{self, Located, Spec};
use crate::{
    Answer, Check, Checkpoint, Desk, Ending, Error, Event, Question, Reply, Request, Result, Work,
    Workflow,
};

/// The implementer's rounds, unless the user says otherwise.
pub const DEFAULT_ITERATIONS: u32 = 5;

#[derive(Serialize, Deserialize)]
pub struct Tdd {
    iterations: u32,
    stage: Stage,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    /// Holds a spec's path or name, a description, or nothing.
    Locating(String),
    Given(Spec),
    Running(Box<Run>, Phase),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Red(Box<red::Red>),
    Green(Box<green::Green>),
}

/// What all phases share.
#[derive(Serialize, Deserialize)]
struct Run {
    spec: Spec,
    /// The tree as the user left it, which every check is against.
    start: Checkpoint,
    report: Report,
}

impl Tdd {
    /// `wanted` is a spec's path or short name, a description, or empty.
    pub fn new(wanted: &str, iterations: u32) -> Self {
        Self { iterations, stage: Stage::Locating(wanted.to_owned()) }
    }

    pub(crate) fn of_spec(spec: Spec, iterations: u32) -> Self {
        Self { iterations, stage: Stage::Given(spec) }
    }

    fn begin(&mut self, spec: Spec, desk: &Desk<'_>) -> Result<Request> {
        // No role may mend the config, and its faults would pass for a project without tests.
        desk.engine().settings()?;
        desk.progress(match &spec.path {
            Some(path) => format!("Using the spec {path}"),
            None => "No spec file: using the description".to_owned(),
        });
        desk.progress("Analyzing coverage...");
        let report =
            Report { feature: spec.summary.clone(), spec: spec.path.clone(), ..Report::default() };
        let run = Run { spec, start: desk.checkpoint()?, report };
        let request = run.check(Profile::Auto);
        self.stage = Stage::Running(Box::new(run), Phase::Red(Box::default()));
        Ok(request)
    }
}

impl Workflow for Tdd {
    fn name(&self) -> &'static str {
        "tdd"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        let spec = match (&mut self.stage, event) {
            (Stage::Locating(wanted), Event::Started) => match spec::locate(desk.root(), wanted)? {
                Located::Found(spec) => spec,
                Located::Choice(paths) => {
                    return Ok(Request::Person(Question::choice("Which spec?", paths)));
                }
                Located::Nothing => {
                    let hint = "describe the feature, as in `truegreen flow tdd \"sum a list of numbers\"`";
                    return Err(Error::usage("there is no spec in specs or spec.md", hint));
                }
            },
            (Stage::Locating(_), Event::Answered(Answer::Text(path))) => {
                Spec::read(desk.root(), &path)?
            }
            (Stage::Given(spec), Event::Started) => spec.clone(),
            (Stage::Running(run, Phase::Green(green)), event) => {
                return green.advance(event, run, desk);
            }
            (Stage::Running(run, phase), event) => {
                let Phase::Red(red) = phase else { return Err(event.unexpected()) };
                return match red.advance(event, run, desk)? {
                    red::Next::Request(request) => Ok(request),
                    red::Next::Proven(proven) => {
                        let (green, request) =
                            green::Green::begin(proven, self.iterations, run, desk)?;
                        *phase = Phase::Green(Box::new(green));
                        Ok(request)
                    }
                };
            }
            (_, event) => return Err(event.unexpected()),
        };
        self.begin(spec, desk)
    }

    fn vet(&self, reply: &Reply, desk: &Desk<'_>) -> Result<Option<String>> {
        match &self.stage {
            Stage::Running(run, Phase::Red(red)) => red.vet(reply, run, desk),
            _ => Ok(None),
        }
    }
}

impl Run {
    fn check(&self, profile: Profile) -> Request {
        Request::Check(Check::new(&self.start, profile))
    }

    /// Renders a prompt with the spec and its items, and the object `more`.
    fn prompt(&self, name: &str, more: Value, desk: &Desk<'_>) -> Result<String> {
        let mut values = json!({ "spec": self.spec, "items": self.report.items });
        for (key, value) in more.as_object().into_iter().flatten() {
            values[key] = value.clone();
        }
        desk.prompt(name, &values)
    }

    fn finish(&mut self, ending: Ending, headline: &str, problems: Vec<Problem>) -> Request {
        self.report.problems = problems;
        Request::Finish(self.report.outcome(ending, &one_line(headline)))
    }
}

/// The edits that a role made to files that were not its own. A file that it merely added is gone
/// again and did no harm; running the tests can leave such files too.
fn trespasses(work: &Work, before: &Checkpoint, desk: &Desk<'_>) -> Result<Vec<Problem>> {
    if work.undone.is_empty() {
        return Ok(Vec::new());
    }
    let existing = desk.paths_at(before)?;
    let edits = work.undone.iter().filter(|it| existing.contains(&it.path) && !it.is_harmless());
    Ok(edits.map(Problem::from).collect())
}
