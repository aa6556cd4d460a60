//! `build`: `refine` unless there is a spec, then `tdd`, then `review`, and an offer of `pr`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use truegreen_core::Profile;

use crate::pr::{self, Pr};
use crate::refine::{self, Refine};
use crate::review::{self, Review};
use crate::spec::{self, Located, Spec};
use crate::tdd::Tdd;
use crate::{
    Answer, Checkpoint, Desk, Edit, Ending, Event, Flow, Outcome, Question, Reply, Request, Result,
    Ruling, Workflow,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    /// A spec's path or short name, or what [`refine::Options::request`] takes.
    pub wanted: String,
    /// As [`refine::Options::assumes`].
    pub assumes: bool,
    pub iterations: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    options: Options,
    stage: Stage,
    feature: Option<Feature>,
    /// What each workflow came to, by its name.
    ended: Vec<(String, Outcome)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Locating,
    /// One of the workflows has the events.
    Running(Flow),
    Offering,
}

#[derive(Clone, Serialize, Deserialize)]
struct Feature {
    spec: Spec,
    /// The tree before `tdd`. What differs from it is the feature, and none of the user's work.
    start: Checkpoint,
}

impl Workflow for Build {
    fn name(&self) -> &'static str {
        "build"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        match (&mut self.stage, event) {
            (Stage::Running(flow), event) => match flow.advance(event, desk)? {
                Request::Finish(outcome) => self.take_over(outcome, desk),
                request => Ok(request),
            },
            (Stage::Locating, Event::Started) => self.locate(desk),
            (Stage::Locating, Event::Answered(Answer::Text(path))) => {
                self.implement(Spec::read(desk.root(), &path)?, desk)
            }
            (Stage::Offering, Event::Answered(Answer::Consent { given, .. })) => {
                if given {
                    self.publish(desk)
                } else {
                    Ok(self.succeed())
                }
            }
            (_, event) => Err(event.unexpected()),
        }
    }

    fn vet(&self, reply: &Reply, desk: &Desk<'_>) -> Result<Option<String>> {
        self.running().map_or(Ok(None), |flow| flow.vet(reply, desk))
    }

    fn rule_on(&self, edit: &Edit) -> Ruling {
        let nobodys = || Ruling::Undo("no role is at work".to_owned());
        self.running().map_or_else(nobodys, |flow| flow.rule_on(edit))
    }
}

impl Build {
    pub fn new(options: Options) -> Self {
        Self { options, stage: Stage::Locating, feature: None, ended: Vec::new() }
    }

    fn running(&self) -> Option<&Flow> {
        match &self.stage {
            Stage::Running(flow) => Some(flow),
            _ => None,
        }
    }

    fn begin(&mut self, flow: impl Into<Flow>, desk: &Desk<'_>) -> Result<Request> {
        let flow = flow.into();
        desk.progress(format!("Starting {}...", flow.name()));
        self.stage = Stage::Running(flow);
        self.advance(Event::Started, desk)
    }

    fn locate(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let Options { wanted, assumes, .. } = self.options.clone();
        let is_request = spec::split_name(&wanted).0.is_some();
        match if is_request { Located::Nothing } else { spec::locate(desk.root(), &wanted)? } {
            Located::Found(spec) if spec.path.is_some() => self.implement(spec, desk),
            Located::Choice(paths) => Ok(Request::Person(Question::choice("Which spec?", paths))),
            _ => self.begin(Refine::new(refine::Options { request: wanted, assumes }), desk),
        }
    }

    /// Goes on from a workflow that has ended, if that was a success.
    fn take_over(&mut self, outcome: Outcome, desk: &Desk<'_>) -> Result<Request> {
        let flow = self.running().expect("only a running workflow ends");
        let (name, ending) = (flow.name(), outcome.ending);
        let refined = if let Flow::Refine(refine) = flow { refine.spec().cloned() } else { None };
        let is_declined = outcome.details["status"] == "declined";
        self.ended.push((name.to_owned(), outcome));
        match (self.running(), refined) {
            (Some(Flow::Pr(_)), _) if is_declined => Ok(self.succeed()),
            _ if ending != Ending::Success => Ok(self.end(ending, &format!("stopped at {name}"))),
            (_, Some(spec)) => self.implement(spec, desk),
            (Some(Flow::Tdd(_)), _) => self.review(desk),
            (Some(Flow::Review(_)), _) => self.offer(desk),
            _ => Ok(self.end(ending, "built, reviewed and published")),
        }
    }

    fn implement(&mut self, spec: Spec, desk: &Desk<'_>) -> Result<Request> {
        pr::note_outset(desk, &spec.name)?;
        self.feature = Some(Feature { spec: spec.clone(), start: desk.checkpoint()? });
        self.begin(Tdd::of_spec(spec, self.options.iterations), desk)
    }

    fn feature(&self) -> &Feature {
        self.feature.as_ref().expect("it is set before tdd begins")
    }

    fn review(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let Feature { spec, start } = self.feature();
        let options = review::Options {
            goal: spec.text.clone(),
            non_goals: Vec::new(),
            against: start.into(),
            profile: Profile::Auto,
            holds_tests: true,
        };
        self.begin(Review::new(options), desk)
    }

    fn offer(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let Feature { spec, start } = self.feature();
        if desk.changes_since(start)?.iter().any(|edit| Some(&edit.path) == spec.path.as_ref()) {
            return Ok(self.end(Ending::NeedsPerson, "the spec was edited during the review"));
        }
        // A question would leave a run with nobody to answer it waiting, though its work is done.
        let git = desk.project().git().filter(|_| desk.has_person());
        if git.map(|git| git.remotes()).transpose()?.is_none_or(|remotes| remotes.is_empty()) {
            return Ok(self.succeed());
        }
        self.stage = Stage::Offering;
        let review = self.ended.last().and_then(|(_, outcome)| outcome.summary.lines().next());
        let text = format!("{}\nPrepare a draft pull request?", review.unwrap_or_default());
        Ok(Request::Person(Question::consent(text)))
    }

    /// `pr` shows its plan, and asks again before it commits or pushes.
    fn publish(&mut self, desk: &Desk<'_>) -> Result<Request> {
        match self.begin(Pr::new(pr::Options::of_spec(&self.feature().spec)), desk) {
            Err(error) if error.signal().is_none() => {
                desk.note(format!("no pull request could be prepared: {error}; {}", error.hint()));
                Ok(self
                    .end_unpublished(Ending::NeedsPerson, "built and reviewed, but not published"))
            }
            begun => begun,
        }
    }

    fn succeed(&self) -> Request {
        self.end_unpublished(Ending::Success, "built and reviewed")
    }

    fn end_unpublished(&self, ending: Ending, why: &str) -> Request {
        let mut outcome = self.outcome(ending, why);
        let name = &self.feature().spec.name;
        outcome.summary += &format!("\n\nFor a draft pull request, run: truegreen flow pr {name}");
        Request::Finish(outcome)
    }

    fn end(&self, ending: Ending, why: &str) -> Request {
        Request::Finish(self.outcome(ending, why))
    }

    fn outcome(&self, ending: Ending, why: &str) -> Outcome {
        let spec = self.feature.as_ref().map(|feature| &feature.spec);
        let stages: Map<String, Value> = (self.ended.iter())
            .map(|(name, it)| (name.clone(), json!({"ending": it.ending, "details": it.details})))
            .collect();
        let accounts = Vec::from_iter(self.ended.iter().map(|(_, it)| it.summary.as_str()));
        let summary = format!("Build: {ending}, {why}\n\n{}", accounts.join("\n\n"));
        Outcome::new(ending, summary).with(&json!({
            "name": spec.map(|spec| &spec.name),
            "spec": spec.map(|spec| &spec.path),
            "stages": stages,
        }))
    }
}
