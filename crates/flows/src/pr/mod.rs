//! `pr`: plans a commit, checks the branch as it will be, asks, and opens a draft pull request. No model takes part.

mod earlier;
mod files;
mod options;
mod page;
mod plan;
mod publish;
mod secrets;
mod specs;
mod target;
#[cfg(test)]
mod tests;
mod words;

use serde::{Deserialize, Serialize};
use truegreen_core::{Decision, Verdict};

pub(crate) use self::earlier::note_outset;
pub use self::options::Options;
use self::options::{BRANCH_PREFIX, feature_name};
use self::plan::Plan;
use self::publish::{Done, Publisher};
use self::target::Target;
use self::words::Status;
use crate::{Answer, Check, Desk, Event, Question, Request, Result, Workflow};

#[derive(Serialize, Deserialize)]
pub struct Pr {
    options: Options,
    phase: Phase,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    #[default]
    Planning,
    Checking(Box<Plan>),
    Asking(Box<Plan>, Box<Verdict>),
}

impl Workflow for Pr {
    fn name(&self) -> &'static str {
        "pr"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        match (std::mem::take(&mut self.phase), event) {
            (Phase::Planning, Event::Started) => self.plan(desk),
            (Phase::Planning, Event::Answered(Answer::Text(name))) => {
                self.options.name = feature_name(&name).ok();
                self.plan(desk)
            }
            (Phase::Checking(plan), Event::Checked(examined)) => {
                self.weigh(plan, examined.verdict, desk)
            }
            (Phase::Checking(plan), Event::NotChecked(why)) => {
                Ok(refuse(&plan, None, &format!("The branch could not be checked: {why}")))
            }
            (Phase::Asking(plan, verdict), Event::Answered(Answer::Consent { given, .. })) => {
                match given {
                    true => self.publish(&plan, &verdict, desk),
                    false => {
                        let summary = "Declined, so nothing was changed.";
                        Ok(finish(
                            Status::Declined,
                            summary,
                            &plan,
                            Some(&verdict),
                            &Done::default(),
                        ))
                    }
                }
            }
            (_, event) => Err(event.unexpected()),
        }
    }
}

impl Pr {
    pub fn new(options: Options) -> Self {
        Self { options, phase: Phase::Planning }
    }

    fn plan(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let spec =
            self.options.spec.as_deref().map(|wanted| specs::named(desk, wanted)).transpose()?;
        let branch = target::repository(desk)?.branch()?.filter(|it| it.starts_with(BRANCH_PREFIX));
        let name = self.options.name.clone().or(spec.as_ref().map(|it| it.name.clone())).or(branch);
        let Some(name) = name else {
            let text = "What is the feature called? Its branch will be feat/NAME.";
            return Ok(Request::Person(Question::plain(text)));
        };
        let name = feature_name(&name)?;
        desk.progress("Looking at the remote and the changes...");
        let target = Target::reach(desk, self.options.remote.as_deref())?;
        let plan = Plan::make(desk, &target, &self.options, &name, spec)?;

        if let Some(pull) = plan.open_pull.as_ref().filter(|_| !plan.has_news()) {
            let (mut done, left_out) = (Done::found(pull), words::left_out(&plan));
            let summary = format!("Already open, with nothing to add: {}\n\n{left_out}", pull.url);
            let labelled = publish::label(&target, pull, &mut done);
            return conclude(labelled.map(|()| (Status::Existing, summary)), &plan, None, &done);
        }
        if let Some(why) = plan.obstacle(target.git)?.or_else(|| plan.emptiness()) {
            return Ok(refuse(&plan, None, &why));
        }
        words::repetition(&plan).into_iter().for_each(|warning| desk.note(warning));
        desk.progress("Checking the whole branch...");
        let check = Check::new(plan.against(), self.options.profile);
        self.phase = Phase::Checking(Box::new(plan));
        Ok(Request::Check(check))
    }

    fn weigh(&mut self, plan: Box<Plan>, verdict: Verdict, desk: &Desk<'_>) -> Result<Request> {
        if verdict.decision == Decision::Stop {
            return Ok(refuse(&plan, Some(&verdict), words::judgement(&verdict).trim_end()));
        }
        let is_of_the_plan = verdict.receipt.tree == plan.tree;
        let drift = plan.drift(desk, target::repository(desk)?)?;
        if let Some(changed) = drift.or_else(|| (!is_of_the_plan).then(|| "A file".to_owned())) {
            let changed = words::shown(&changed);
            let why =
                format!("{changed} changed during the check. Run this again to check it as it is.");
            return Ok(refuse(&plan, Some(&verdict), &why));
        }
        if self.options.yes {
            return self.publish(&plan, &verdict, desk);
        }
        let question = Question::consent(words::question(&plan, &verdict));
        self.phase = Phase::Asking(plan, Box::new(verdict));
        Ok(Request::Person(question))
    }

    fn publish(&mut self, plan: &Plan, verdict: &Verdict, desk: &Desk<'_>) -> Result<Request> {
        let mut done = Done::default();
        let target = match Target::reach(desk, Some(&plan.remote)) {
            Ok(target) => target,
            Err(error) => return conclude(Err(error), plan, Some(verdict), &done),
        };
        if let Some(changed) = outdated(plan, &target, desk)? {
            // Consent was to another plan, so there is a new one to check and to ask about.
            desk.note(format!("{} has changed since the plan was made", words::shown(&changed)));
            return self.plan(desk);
        }
        let published = Publisher { desk, target: &target, plan, verdict }.run(&mut done);
        let ending = published.map(|()| {
            let (status, what) = match done.is_new {
                true => (Status::Created, "Opened a draft pull request"),
                false => (Status::Updated, "Updated the pull request"),
            };
            let url = done.url.as_deref().unwrap_or_default();
            (
                status,
                format!("{what}: {url}\n\n{}{}", words::judgement(verdict), words::left_out(plan)),
            )
        });
        conclude(ending, plan, Some(verdict), &done)
    }
}

/// What no longer fits the plan, which may have waited long for its answer.
fn outdated(plan: &Plan, target: &Target<'_>, desk: &Desk<'_>) -> Result<Option<String>> {
    if target.client.repository().url != plan.repository {
        return Ok(Some("the remote".to_owned()));
    }
    plan.drift(desk, target.git)
}

/// A failure ends the run with what is done so far. An interrupt leaves it to be resumed.
fn conclude(
    ending: Result<(Status, String)>,
    plan: &Plan,
    verdict: Option<&Verdict>,
    done: &Done,
) -> Result<Request> {
    let (status, summary) = match ending {
        Err(error) if error.signal().is_none() => {
            (Status::Unfinished, words::setback(plan, done, &error))
        }
        ending => ending?,
    };
    Ok(finish(status, &summary, plan, verdict, done))
}

fn refuse(plan: &Plan, verdict: Option<&Verdict>, why: &str) -> Request {
    let summary = format!("Nothing was published. {why}\n\n{}", words::left_out(plan));
    finish(Status::Refused, &summary, plan, verdict, &Done::default())
}

fn finish(
    status: Status,
    summary: &str,
    plan: &Plan,
    verdict: Option<&Verdict>,
    done: &Done,
) -> Request {
    Request::Finish(words::outcome(status, summary, plan, verdict, done))
}
