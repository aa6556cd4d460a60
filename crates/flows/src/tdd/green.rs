//! From frozen tests to the end: the implementer's rounds, the refactoring and the full check.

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
use crate::{
    Assignment, Checkpoint, Desk, Done, Ending, Event, Permit, Replied, Request, Result, Role,
};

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
            (Step::Refactoring, Event::Replied(Replied { work, .. })) => {
                self.attempt.files.clone_from(&work.kept);
                match trespasses(&work, &self.best, desk)?.first() {
                    None if !work.kept.is_empty() => {
                        desk.progress("Running tests...");
                        self.step = Step::Retesting;
                        Ok(run.check(Profile::Auto))
                    }
                    trespass => self.check_in_full(trespass.map(ToString::to_string), run, desk),
                }
            }
            (Step::Refactoring, Event::RoleFailed(failed)) => {
                self.attempt.files.clone_from(&failed.work.kept);
                self.check_in_full(Some(failed.to_string()), run, desk)
            }
            (Step::Retesting, event) => {
                let (standing, _) = self.measure(event, run, desk)?;
                let is_new = |it: &&Problem| {
                    self.standing.cautions.iter().all(|old| old.message != it.message)
                };
                let has_more = standing.cautions.len() > self.standing.cautions.len();
                let caution = standing.cautions.iter().find(is_new).filter(|_| has_more);
                let why = standing.problems().next().or(caution).map(ToString::to_string);
                self.check_in_full(why.or_else(|| standing.setback(&self.standing)), run, desk)
            }
            (Step::Finishing, event) => {
                let (standing, verdict) = self.measure(event, run, desk)?;
                Ok(self.conclude(standing, verdict, run))
            }
            (_, event) => Err(event.unexpected()),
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
                let shortcuts = Reading::since(&self.red, desk)?.shortcuts(&run.spec);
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
        let rolled_back = Some(crate::spec::one_line(&why));
        Ok(Attempt { rolled_back, patch, ..std::mem::take(&mut self.attempt) })
    }

    fn refactor(&mut self, run: &Run, desk: &Desk<'_>) -> Result<Request> {
        desk.progress("Refactoring...");
        self.best = desk.checkpoint()?;
        let files: Vec<String> =
            desk.changes_since(&self.red)?.into_iter().map(|it| it.path).collect();
        let values = json!({ "files": files, "problems": self.standing.cautions });
        self.step = Step::Refactoring;
        let prompt = run.prompt("tdd-refactorer", values, desk)?;
        Ok(self.ask::<Done>(Role::Refactorer, prompt))
    }

    /// Keeps the refactoring, or with a `fault` rolls it back.
    fn check_in_full(
        &mut self,
        fault: Option<String>,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        run.report.refactor = Some(match fault {
            Some(why) => {
                desk.progress(format!("Rolling back the refactoring: {why}"));
                self.undo(why, desk)?
            }
            None => std::mem::take(&mut self.attempt),
        });
        desk.progress("Running the full check...");
        self.step = Step::Finishing;
        Ok(run.check(Profile::Full))
    }

    fn conclude(&mut self, standing: Standing, verdict: Option<Verdict>, run: &mut Run) -> Request {
        let tiers = verdict.iter().flat_map(|verdict| &verdict.tiers);
        let best_score = tiers.filter_map(|tier| tier.metrics.mutation_score).reduce(f64::max);
        run.report.verdict = verdict;
        self.take(standing, run);
        if !self.standing.is_green() {
            let problems = self.standing.problems().cloned().collect();
            return run.finish(Ending::Failed, "the full check does not pass", problems);
        }
        let mut doubts = [self.doubts.clone(), self.standing.cautions.clone()].concat();
        // However a pass was forced, it passes with bugs in the code too.
        if best_score == Some(0.0) {
            doubts.push(Problem::new("the tests noticed none of the bugs put into the new code"));
        }
        let turned = format!("{} went from red to green", count(self.targets.len(), "test"));
        match doubts.is_empty() {
            true => {
                run.finish(Ending::Success, &format!("{turned}, and the full check passes"), doubts)
            }
            false => run.finish(
                Ending::NeedsPerson,
                &format!("{turned}, but a person has to look"),
                doubts,
            ),
        }
    }
}
