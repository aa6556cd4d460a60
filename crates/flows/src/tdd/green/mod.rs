//! The implementer's rounds, from frozen tests to green ones.

mod ending;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::{Profile, Verdict, count};

use super::reading::Reading;
use super::red::Proven;
use super::report::Attempt;
use super::results::{Problem, TestId};
use super::standing::Standing;
use super::{Run, trespasses};
use crate::phrasing::one_line;
use crate::{Assignment, Checkpoint, Desk, Ending, Event, Permit, Replied, Request, Result, Role};

#[derive(Serialize, Deserialize)]
pub(super) struct Green {
    step: Step,
    most_rounds: u32,
    targets: BTreeSet<TestId>,
    /// The tree whose tests were proven red.
    red: Checkpoint,
    permit: Permit,
    /// The best tree so far, which the role at work began from, and how it stands.
    best: Checkpoint,
    standing: Standing,
    /// What the role at work has done.
    attempt: Attempt,
    /// What only a person can settle, whatever the checks say.
    doubts: Vec<Problem>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Implementing,
    Testing { is_stuck: bool },
    Refactoring,
    Retesting,
    Finishing,
}

/// Your turn is over. truegreen runs the tests, whatever this says.
#[derive(Deserialize, JsonSchema)]
struct Implemented {
    /// Only if the tests cannot honestly be made to pass: what a person has to decide.
    #[serde(default)]
    needs_person: Option<String>,
}

impl Green {
    pub(super) fn begin(
        Proven { proof, standing, frozen }: Proven,
        most_rounds: u32,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<(Self, Request)> {
        run.report.items = proof.items;
        let red = desk.checkpoint()?;
        let mut green = Self {
            step: Step::Implementing,
            most_rounds,
            targets: proof.red,
            best: red.clone(),
            red,
            permit: Permit::Code { frozen },
            standing,
            attempt: Attempt::default(),
            doubts: proof.doubts,
        };
        let request = green.implement(Vec::new(), run, desk)?;
        Ok((green, request))
    }

    pub(super) fn advance(
        &mut self,
        event: Event,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        match (self.step, event) {
            (Step::Implementing, Event::Replied(replied)) => self.test(replied, run, desk),
            (Step::Implementing, Event::RoleFailed(failed)) => {
                self.attempt.files.clone_from(&failed.work.kept);
                run.report.iterations.push(self.undo(failed.to_string(), desk)?);
                let problems = self.standing.problems().cloned().collect();
                Ok(run.finish(Ending::Failed, &failed.to_string(), problems))
            }
            (Step::Testing { is_stuck }, event) => {
                let (standing, _) = self.measure(event, run, desk)?;
                self.compare(standing, is_stuck, run, desk)
            }
            (_, event) => self.wind_up(event, run, desk),
        }
    }

    fn ask<R: JsonSchema>(&self, role: Role, prompt: String) -> Request {
        Request::Ask(Assignment::new::<R>(role, prompt).writing(self.permit.clone()))
    }

    fn announce(&self, what: &str, run: &Run, desk: &Desk<'_>) {
        let round = run.report.iterations.len() + 1;
        desk.progress(format!("Iteration {round}/{}: {what}", self.most_rounds));
    }

    /// Starts a round, if one is left. `rejected` is what was wrong with one that was rolled back.
    fn implement(
        &mut self,
        rejected: Vec<Problem>,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        let rounds = run.report.iterations.len();
        if rounds >= self.most_rounds as usize {
            let headline = format!("the work is not green after {}", count(rounds, "iteration"));
            return Ok(run.finish(
                Ending::Failed,
                &headline,
                self.standing.problems().cloned().collect(),
            ));
        }
        self.announce("Creating checkpoint...", run, desk);
        self.best = desk.checkpoint()?;
        self.announce("Spawning implementer...", run, desk);
        let values = json!({
            "round": rounds + 1,
            "rounds": self.most_rounds,
            "test_files": run.report.test_files,
            "problems": self.standing.failures,
            "last": run.report.iterations.last(),
            "rejected": rejected,
        });
        self.step = Step::Implementing;
        let prompt = run.prompt("tdd-implementer", values, desk)?;
        Ok(self.ask::<Implemented>(Role::Implementer, prompt))
    }

    fn test(
        &mut self,
        Replied { reply, work }: Replied,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        self.attempt.files.clone_from(&work.kept);
        let trespasses = trespasses(&work, &self.best, desk)?;
        if let Some(first) = trespasses.first() {
            return self.reject(first.to_string(), trespasses, run, desk);
        }
        let plea = reply.parse::<Implemented>()?.needs_person.filter(|it| !it.trim().is_empty());
        self.step = Step::Testing { is_stuck: plea.is_some() };
        self.doubts.extend(plea.map(|plea| Problem::new(format!("the implementer says: {plea}"))));
        self.announce("Running tests...", run, desk);
        Ok(run.check(Profile::Auto))
    }

    /// The tree is read after its tests have run, as code can rewrite them while it does.
    fn measure(
        &self,
        event: Event,
        run: &Run,
        desk: &Desk<'_>,
    ) -> Result<(Standing, Option<Verdict>)> {
        match event {
            Event::Checked(examined) => {
                let reading = Reading::since(&self.red, desk)?;
                let tests: Vec<_> = examined.tests().map(|(_, test)| test).collect();
                let examples = reading.rewritten_examples(&tests);
                let shortcuts = [examples, reading.shortcuts(&run.spec)].concat();
                Ok((Standing::of(&examined, &self.targets, shortcuts), Some(examined.verdict)))
            }
            Event::NotChecked(why) => {
                let failures = vec![Problem::no_run(&why)];
                Ok((Standing { red: self.targets.clone(), failures, ..Standing::default() }, None))
            }
            event => Err(event.unexpected()),
        }
    }

    fn compare(
        &mut self,
        standing: Standing,
        is_stuck: bool,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        // The person is to judge the code that the implementer stands by, so that stays.
        if let Some(why) = standing.setback(&self.standing).filter(|_| !is_stuck) {
            return self.reject(why, standing.problems().cloned().collect(), run, desk);
        }
        let passing = self.targets.difference(&standing.red).count();
        let all = count(self.targets.len(), "red test");
        self.announce(&format!("{passing} of {all} now green"), run, desk);
        run.report.iterations.push(std::mem::take(&mut self.attempt));
        self.take(standing, run);
        if self.standing.is_green() {
            self.refactor(run, desk)
        } else if is_stuck {
            let problems = self.doubts.iter().chain(self.standing.problems()).cloned().collect();
            Ok(run.finish(Ending::NeedsPerson, "the implementer asks for a person", problems))
        } else {
            self.implement(Vec::new(), run, desk)
        }
    }

    fn take(&mut self, standing: Standing, run: &mut Run) {
        let done = run.report.items.iter().filter(|item| {
            standing.shortcuts.is_empty()
                && item.tests.iter().any(|test| self.targets.contains(test))
                && !item.tests.iter().any(|test| standing.red.contains(test))
        });
        run.report.implemented = done.map(|item| item.number).collect();
        self.standing = standing;
    }

    fn reject(
        &mut self,
        why: String,
        problems: Vec<Problem>,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        self.announce(&format!("Rolling back: {why}"), run, desk);
        run.report.iterations.push(self.undo(why, desk)?);
        self.implement(problems, run, desk)
    }

    fn undo(&mut self, why: String, desk: &Desk<'_>) -> Result<Attempt> {
        let patch = desk.roll_back(&self.best)?.patch;
        let rolled_back = Some(one_line(&why));
        Ok(Attempt { rolled_back, patch, ..std::mem::take(&mut self.attempt) })
    }
}
