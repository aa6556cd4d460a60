//! From the first run of the tests to tests that are proven red and reviewed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::{Profile, TestStatus, count, excerpt};

use super::items::{Analysis, Item, tally};
use super::proof::{Proof, Trial, Written};
use super::reading::Reading;
use super::results::{Problem, Roll, runner_scripts};
use super::standing::Standing;
use super::{Run, trespasses};
use crate::files::Recorded;
use crate::{
    Assignment, Desk, Ending, Event, Examined, Permit, Replied, Reply, Request, Result, Role, Work,
};

/// The test writer's turns, whether the proof or the reviewer sends it back.
const MOST_ATTEMPTS: u32 = 3;
const MOST_DIFF_LINES: usize = 3000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Red {
    step: Step,
    opening: Roll,
    attempts: u32,
    /// What the test reviewer last objected to.
    objections: Vec<Problem>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    #[default]
    Opening,
    Analysing,
    Writing,
    Proving(Written, Work),
    Reviewing(Proven),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Proven {
    pub proof: Proof,
    pub standing: Standing,
    /// The paths that are frozen with the tests.
    pub frozen: Vec<String>,
}

pub(super) enum Next {
    Request(Request),
    Proven(Proven),
}

#[derive(Deserialize, JsonSchema)]
struct Review {
    /// Empty if the tests will do.
    problems: Vec<Objection>,
}

#[derive(Deserialize, JsonSchema)]
struct Objection {
    /// What is wrong with which test or item, and what would mend it.
    problem: String,
    /// The test's `path:line`, where there is one.
    #[serde(default)]
    location: Option<String>,
}

impl Red {
    pub(super) fn advance(&mut self, event: Event, run: &mut Run, desk: &Desk<'_>) -> Result<Next> {
        let request = match (std::mem::take(&mut self.step), event) {
            (Step::Opening, Event::Checked(examined)) => {
                self.opening = Roll::of(&examined);
                self.analyse(run, desk)
            }
            (Step::Opening, Event::NotChecked(_)) => self.analyse(run, desk),
            (Step::Analysing, Event::Replied(replied)) => {
                self.take_items(&replied.reply, run, desk)
            }
            (Step::Writing, Event::Replied(Replied { reply, work })) => {
                desk.progress("Validating RED...");
                self.step = Step::Proving(reply.parse()?, work);
                Ok(run.check(Profile::Auto))
            }
            (Step::Proving(written, work), Event::Checked(examined)) => {
                self.prove(&written, &work, &examined, run, desk)
            }
            (Step::Proving(_, work), Event::NotChecked(why)) => {
                self.send_back(&work, vec![Problem::no_run(&why)], run, desk)
            }
            (Step::Reviewing(proven), Event::Replied(replied)) => {
                return self.take_review(proven, replied, run, desk);
            }
            (step, Event::RoleFailed(failed)) => {
                // Tests that were proven red are worth keeping, even unreviewed.
                if matches!(step, Step::Writing) {
                    give_up_tests(run, desk)?;
                }
                Ok(run.finish(Ending::Failed, &failed.to_string(), Vec::new()))
            }
            (_, event) => Err(event.unexpected()),
        };
        request.map(Next::Request)
    }

    pub(super) fn vet(&self, reply: &Reply, run: &Run, desk: &Desk<'_>) -> Result<Option<String>> {
        Ok(match self.step {
            Step::Analysing => self.items(reply, run, desk)?.err(),
            Step::Writing => {
                let mut numbers = reply.parse::<Written>()?.items.into_iter().map(|it| it.number);
                let unknown =
                    numbers.find(|it| run.report.items.iter().all(|item| item.number != *it));
                unknown.map(|number| format!("there is no item {number}"))
            }
            Step::Reviewing(_) => {
                let is_blank = |it: &Objection| it.problem.trim().is_empty();
                let has_blank = reply.parse::<Review>()?.problems.iter().any(is_blank);
                has_blank.then(|| "a problem has no text".to_owned())
            }
            _ => None,
        })
    }

    fn analyse(&mut self, run: &Run, desk: &Desk<'_>) -> Result<Request> {
        let failing = self.opening.cases.iter().filter(|case| case.status == TestStatus::Failed);
        let failing: Vec<&str> = failing.map(|case| case.test.id.as_str()).collect();
        let values = json!({ "test_count": self.opening.cases.len(), "failing": failing });
        self.step = Step::Analysing;
        let prompt = run.prompt("tdd-analyst", values, desk)?;
        Ok(Request::Ask(Assignment::new::<Analysis>(Role::Analyst, prompt)))
    }

    fn items(
        &self,
        reply: &Reply,
        run: &Run,
        desk: &Desk<'_>,
    ) -> Result<Result<Vec<Item>, String>> {
        let files = Recorded::at(&run.start, desk.project())?;
        Ok(reply.parse::<Analysis>()?.items(&run.spec, &files, &self.opening))
    }

    fn take_items(&mut self, reply: &Reply, run: &mut Run, desk: &Desk<'_>) -> Result<Request> {
        run.report.items = self.items(reply, run, desk)?.map_err(crate::Error::Reply)?;
        let items = &run.report.items;
        desk.progress(format!("Coverage report: {}", tally(items)));
        if items.iter().all(Item::is_settled) {
            return Ok(nothing_to_build(run));
        }
        let found = items.iter().filter(|item| item.is_open()).flat_map(|item| &item.tests);
        desk.progress(match found.collect::<std::collections::BTreeSet<_>>().len() {
            0 => "No existing tests found for the open items".to_owned(),
            found => format!("Found {} for the open items", count(found, "existing test")),
        });
        self.write(Vec::new(), run, desk)
    }

    /// Asks the test writer, unless it has had all its turns.
    fn write(&mut self, problems: Vec<Problem>, run: &mut Run, desk: &Desk<'_>) -> Result<Request> {
        if let Some(first) = problems.first() {
            desk.progress(format!("RED is not accepted: {first}"));
        }
        if self.attempts == MOST_ATTEMPTS {
            give_up_tests(run, desk)?;
            let headline = format!("the tests were not proven red in {MOST_ATTEMPTS} attempts");
            return Ok(run.finish(Ending::Failed, &headline, problems));
        }
        self.attempts += 1;
        desk.progress("Generating tests (RED)...");
        let may_scaffold = self.opening.cases.is_empty() && !self.opening.has_gaps;
        let values = json!({ "problems": problems, "has_no_tests": may_scaffold });
        let frozen = Vec::from_iter(run.spec.path.clone());
        let permit = Permit::TestsAndStubs { since: run.start.clone(), may_scaffold, frozen };
        self.step = Step::Writing;
        let prompt = run.prompt("tdd-test-writer", values, desk)?;
        Ok(Request::Ask(Assignment::new::<Written>(Role::TestWriter, prompt).writing(permit)))
    }

    /// What was undone comes first, as it may be the cause of the rest.
    fn send_back(
        &mut self,
        work: &Work,
        problems: Vec<Problem>,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        self.write(work.undone.iter().map(Problem::from).chain(problems).collect(), run, desk)
    }

    fn prove(
        &mut self,
        written: &Written,
        work: &Work,
        examined: &Examined,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        let (reading, items) = (&Reading::since(&run.start, desk)?, &run.report.items);
        let trial = Trial { items, written, opening: &self.opening, examined, reading };
        let proof = match trial.prove() {
            Ok(proof) if trespasses(work, &run.start, desk)?.is_empty() => proof,
            refused => return self.send_back(work, refused.err().unwrap_or_default(), run, desk),
        };
        run.report.test_files = Vec::from_iter(proof.files.clone());
        run.report.red = Vec::from_iter(proof.red.clone());
        let unread = reading.unread_source();
        run.report.not_verified =
            unread.map(|path| format!("that the test writer put only stubs in {path}")).collect();
        if proof.red.is_empty() {
            run.report.items = proof.items;
            return Ok(nothing_to_build(run));
        }
        desk.progress(format!("RED confirmed: {}", count(proof.red.len(), "failing test")));
        desk.progress("Reviewing tests...");
        let values = json!({
            "items": proof.items,
            "diff": excerpt(&desk.diff_since(&run.start)?, MOST_DIFF_LINES),
            "problems": self.objections,
        });
        let prompt = run.prompt("tdd-test-reviewer", values, desk)?;
        let standing = Standing::of(examined, &proof.red, Vec::new());
        let mut frozen = runner_scripts(examined);
        frozen.retain(|path| desk.root().join(path).is_file());
        frozen.extend(run.spec.path.clone());
        self.step = Step::Reviewing(Proven { proof, standing, frozen });
        Ok(Request::Ask(Assignment::new::<Review>(Role::TestReviewer, prompt).on_a_copy()))
    }

    fn take_review(
        &mut self,
        proven: Proven,
        Replied { reply, work }: Replied,
        run: &mut Run,
        desk: &Desk<'_>,
    ) -> Result<Next> {
        let objection = |it: Objection| Problem::new(it.problem).at(it.location);
        self.objections = reply.parse::<Review>()?.problems.into_iter().map(objection).collect();
        let request = if !work.undone.is_empty() {
            let edits =
                work.undone.iter().map(|it| Problem::new(format!("it changed {}", it.path)));
            let headline = "the test reviewer changed files, so its review does not count";
            run.finish(Ending::Failed, headline, edits.collect())
        } else if self.objections.is_empty() {
            return Ok(Next::Proven(proven));
        } else if self.attempts == MOST_ATTEMPTS {
            let headline = "the tests are proven red, but the test reviewer still objects to them";
            run.finish(Ending::NeedsPerson, headline, self.objections.clone())
        } else {
            self.write(self.objections.clone(), run, desk)?
        };
        Ok(Next::Request(request))
    }
}

fn give_up_tests(run: &mut Run, desk: &Desk<'_>) -> Result<()> {
    desk.roll_back(&run.start)?;
    run.report.test_files.clear();
    run.report.red.clear();
    Ok(())
}

/// With no test seen to fail, all that says the feature exists is a model's choice of passing tests.
fn nothing_to_build(run: &mut Run) -> Request {
    let claims = run.report.items.iter().map(|item| {
        let tests: Vec<&str> = item.tests.iter().map(|test| test.id.as_str()).collect();
        Problem::new(format!("item {} is said to be checked by {}", item.number, tests.join(", ")))
    });
    let headline = "every item is said to be implemented already, and no test fails; \
                    a person has to confirm that these tests check the spec";
    run.finish(Ending::NeedsPerson, headline, claims.collect())
}
