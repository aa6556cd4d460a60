//! After green: the refactoring, the full check, and how the run ends.

use serde_json::json;
use truegreen_core::{Profile, Verdict, count};

use super::{Green, Step};
use crate::tdd::standing::Standing;
use crate::tdd::{Problem, Run, trespasses};
use crate::{Desk, Done, Edit, Ending, Event, Replied, Request, Result, Role};

impl Green {
    pub(super) fn wind_up(
        &mut self,
        event: Event,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        match (self.step, event) {
            (Step::Refactoring, Event::Replied(Replied { work, .. })) => {
                self.attempt.files.clone_from(&work.kept);
                match trespasses(&work, &self.best, desk)?.first() {
                    None if !work.kept.is_empty() => {
                        desk.progress("Running the full check...");
                        self.step = Step::Retesting;
                        Ok(run.check(Profile::Full))
                    }
                    trespass => self.check_in_full(trespass.map(ToString::to_string), run, desk),
                }
            }
            (Step::Refactoring, Event::RoleFailed(failed)) => {
                self.attempt.files.clone_from(&failed.work.kept);
                self.check_in_full(Some(failed.to_string()), run, desk)
            }
            (Step::Retesting, event) => {
                let (standing, verdict) = self.measure(event, run, desk)?;
                if let Some(why) = standing.decline(&self.standing) {
                    return self.check_in_full(Some(why), run, desk);
                }
                run.report.refactor = Some(std::mem::take(&mut self.attempt));
                self.conclude(standing, verdict, run, desk)
            }
            (Step::Finishing, event) => {
                let (standing, verdict) = self.measure(event, run, desk)?;
                self.conclude(standing, verdict, run, desk)
            }
            (_, event) => Err(event.unexpected()),
        }
    }

    pub(super) fn refactor(&mut self, run: &Run, desk: &Desk<'_>) -> Result<Request> {
        desk.progress("Refactoring...");
        self.best = desk.checkpoint()?;
        let files: Vec<String> =
            desk.changes_since(&self.red)?.into_iter().map(|it| it.path).collect();
        let values = json!({ "files": files, "problems": self.standing.cautions });
        self.step = Step::Refactoring;
        let prompt = run.prompt("tdd-refactorer", values, desk)?;
        Ok(self.ask::<Done>(Role::Refactorer, prompt))
    }

    /// Checks the tree as the implementer left it. A refactoring with a `fault` is rolled back first.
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

    fn conclude(
        &mut self,
        standing: Standing,
        verdict: Option<Verdict>,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        let tiers = verdict.iter().flat_map(|verdict| &verdict.tiers);
        let best_score = tiers.filter_map(|tier| tier.metrics.mutation_score).reduce(f64::max);
        run.report.verdict = verdict;
        self.take(standing, run);
        if !self.standing.is_green() {
            let problems = self.standing.problems().cloned().collect();
            return Ok(run.finish(Ending::Failed, "the full check does not pass", problems));
        }
        let mut doubts = [self.doubts.clone(), self.standing.cautions.clone()].concat();
        // However a pass was forced, it passes with bugs in the code too.
        if best_score == Some(0.0) {
            doubts.push(Problem::new("the tests noticed none of the bugs put into the new code"));
        }
        // Then the feature is in an ignored file or outside the project, or a stub had only hidden it.
        let is_code = |edit: &Edit| !truegreen_syntax::role(&edit.path).is_for_tests();
        let has_code_since = |tree| desk.changes_since(tree).map(|all| all.iter().any(is_code));
        if !(has_code_since(&self.red)? && has_code_since(&run.start)?) {
            doubts.push(Problem::new("the tests pass, though no production code has changed"));
        }
        let turned = format!("{} went from red to green", count(self.targets.len(), "test"));
        let (ending, rest) = match doubts.is_empty() {
            true => (Ending::Success, "and the full check passes"),
            false => (Ending::NeedsPerson, "but a person has to look"),
        };
        Ok(run.finish(ending, &format!("{turned}, {rest}"), doubts))
    }
}
