//! `review`: the gate, a fresh reviewer, one repair pass, the gate again, and one verification.

mod findings;
mod gate;
mod handoff;
mod losses;
mod packet;
mod roles;
mod scope;

use serde::{Deserialize, Serialize};
use truegreen_core::{Profile, Verdict};
use truegreen_engine::CheckOptions;

use self::findings::{Docket, Report, Verification};
use self::gate::Gate;
use self::handoff::Independence;
use self::scope::Scope;
use crate::{
    Against, Check, Checkpoint, Desk, Ending, Error, Event, Fault, Replied, Reply, Request, Result,
    Role, RoleFailed, Undone, Workflow,
};

/// How often the gate sends the change back to its author: before the review, and after the repair.
const MOST_FIXES_BEFORE: u32 = 2;
const MOST_FIXES_AFTER: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    /// What the change is meant to do. May be empty.
    pub goal: String,
    pub non_goals: Vec<String>,
    pub against: Against,
    pub profile: Profile,
    /// Whether the change's own tests stand for a spec, so that only a person may change what they
    /// expect.
    pub holds_tests: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Review {
    options: Options,
    phase: Phase,
    /// Set by the first step.
    scope: Option<Scope>,
    gate: Gate,
    docket: Docket,
    independence: Independence,
    /// What the author changed and may not.
    undone: Vec<Undone>,
}

/// What the workflow is waiting for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Start,
    /// A check of the author's edits alone.
    Comparison,
    Gate,
    Fix,
    Review,
    Repair,
    Verification,
}

impl Workflow for Review {
    fn name(&self) -> &'static str {
        "review"
    }

    fn advance(&mut self, event: Event, desk: &Desk<'_>) -> Result<Request> {
        match (self.phase, event) {
            (Phase::Start, Event::Started) => self.start(desk),
            (Phase::Comparison, Event::Checked(examined)) => {
                let restored = match self.options.holds_tests {
                    true => Vec::new(),
                    false => self.scope()?.unchanged_files(desk)?,
                };
                self.gate.losses.record(examined.verdict, &restored);
                self.compare(desk)
            }
            (Phase::Gate, Event::Checked(examined)) => self.gated(examined.verdict, desk),
            (Phase::Comparison | Phase::Gate, Event::NotChecked(why)) => {
                self.gate.verdict = None;
                self.end(Ending::Failed, format!("the gate gave no verdict: {why}"))
            }
            (Phase::Fix | Phase::Repair, Event::Replied(replied)) => self.edited(replied, desk),
            (Phase::Review | Phase::Verification, Event::Replied(replied)) => {
                self.reviewed(replied, desk)
            }
            (_, Event::RoleFailed(failed)) => self.role_failed(failed),
            (_, event) => Err(event.unexpected()),
        }
    }

    fn vet(&self, reply: &Reply, desk: &Desk<'_>) -> Result<Option<String>> {
        let scope = self.scope()?;
        let objections = match self.phase {
            Phase::Review => findings::vet(&reply.parse::<Report>()?.findings, scope, desk)?,
            Phase::Repair => self.docket.vet_responses(&reply.parse()?, self.has_edits(desk)?),
            Phase::Verification => {
                let verification: Verification = reply.parse()?;
                let mut objections = self.docket.vet_rulings(&verification);
                objections.extend(findings::vet(&verification.new_findings, scope, desk)?);
                objections
            }
            _ => Vec::new(),
        };
        Ok((!objections.is_empty()).then(|| objections.join("; ")))
    }
}

impl Review {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            phase: Phase::Start,
            scope: None,
            gate: Gate::default(),
            docket: Docket::default(),
            independence: Independence::NotReached,
            undone: Vec::new(),
        }
    }

    fn scope(&self) -> Result<&Scope> {
        self.scope.as_ref().ok_or(Error::OutOfStep("a step before the start"))
    }

    fn mark(&self) -> Result<&Checkpoint> {
        Ok(&self.scope()?.mark)
    }

    fn has_edits(&self, desk: &Desk<'_>) -> Result<bool> {
        Ok(!desk.changes_since(self.mark()?)?.is_empty())
    }

    fn start(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let scope = Scope::find(self.options.against.clone(), desk)?;
        // A project that cannot be checked is refused now, while that leaves no run behind.
        let (against, profile) = (scope.against.clone(), self.options.profile);
        desk.engine().plan(&CheckOptions { against, profile, ..CheckOptions::default() })?;
        self.scope = Some(scope);
        self.run_gate(desk)
    }

    fn run_gate(&mut self, desk: &Desk<'_>) -> Result<Request> {
        desk.progress("Running the gate...");
        self.phase = Phase::Gate;
        Ok(Request::Check(Check::new(self.scope()?.pinned(desk)?, self.options.profile)))
    }

    fn gated(&mut self, verdict: Verdict, desk: &Desk<'_>) -> Result<Request> {
        desk.progress(format!("Gate: {}, {}", verdict.decision, verdict.summary));
        self.gate.record(verdict);
        if self.gate.is_escalated() {
            return self.end(Ending::NeedsPerson, "the author asked for a person");
        }
        let is_reviewed = self.independence != Independence::NotReached;
        let most = if is_reviewed { MOST_FIXES_AFTER } else { MOST_FIXES_BEFORE };
        if self.gate.has_work_for_author() && self.gate.fixes < most {
            return self.ask_for_fix(most, desk);
        }
        match (self.gate.stops(), is_reviewed) {
            (true, false) => self.end(Ending::Failed, "the change does not pass the gate"),
            (true, true) => self.end(Ending::Failed, "the repair does not pass the gate"),
            (false, false) => self.ask_for_review(desk),
            (false, true) => self.ask_for_verification(desk),
        }
    }

    /// Whatever the author says that it did, the gate runs again.
    fn edited(&mut self, Replied { reply, work }: Replied, desk: &Desk<'_>) -> Result<Request> {
        self.undone.extend(work.undone);
        if self.phase == Phase::Repair {
            self.docket.record_responses(reply.parse()?);
            if !self.has_edits(desk)? {
                return self.ask_for_verification(desk);
            }
        }
        self.compare(desk)
    }

    fn compare(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let Some(given) = self.gate.losses.due(desk)? else { return self.run_gate(desk) };
        desk.progress("Checking the author's edits...");
        self.phase = Phase::Comparison;
        Ok(Request::Check(Check::new(given, self.options.profile)))
    }

    fn reviewed(&mut self, Replied { reply, work }: Replied, desk: &Desk<'_>) -> Result<Request> {
        if let Some(Undone { path, .. }) = work.undone.first() {
            self.lose_reviewer();
            let why =
                format!("{path} was changed during the review, which therefore does not count");
            return self.end(Ending::Failed, why);
        }
        if self.phase == Phase::Verification {
            self.docket.record_verification(reply.parse()?);
            return self.conclude(desk);
        }
        self.independence = match desk.is_driven_by_caller() {
            true => Independence::NotVerified,
            false => Independence::Fresh,
        };
        self.docket.record_report(reply.parse()?);
        if self.docket.entries.is_empty() { self.conclude(desk) } else { self.ask_for_repair(desk) }
    }

    fn role_failed(&mut self, failed: RoleFailed) -> Result<Request> {
        if failed.role == Role::Reviewer {
            self.lose_reviewer();
        } else {
            self.gate.is_stale = !failed.work.kept.is_empty();
        }
        let is_absent = matches!(failed.fault, Fault::Unavailable(_));
        let can_wait = is_absent && !self.gate.stops();
        self.end(if can_wait { Ending::NeedsPerson } else { Ending::Failed }, failed.to_string())
    }

    fn lose_reviewer(&mut self) {
        if self.phase == Phase::Review {
            self.independence = Independence::Unavailable;
        }
    }

    fn conclude(&mut self, desk: &Desk<'_>) -> Result<Request> {
        self.gate.is_stale = !self.gate.is_about(&desk.checkpoint()?);
        let doubts = [
            (self.docket.has_severe_leftover(), "a severe finding remains"),
            (self.gate.needs_approval(), "the gate has findings that need a person's approval"),
            (!self.undone.is_empty(), "the author changed files that it may not"),
            (self.gate.is_stale, "the files have changed since the gate ran"),
        ];
        let doubts: Vec<&str> =
            doubts.iter().filter(|doubt| doubt.0).map(|doubt| doubt.1).collect();
        match doubts.is_empty() {
            true => self.end(Ending::Success, self.docket.tally()),
            false => self.end(Ending::NeedsPerson, doubts.join("; ")),
        }
    }

    fn end(&self, ending: Ending, why: impl AsRef<str>) -> Result<Request> {
        Ok(Request::Finish(handoff::write(self, ending, why.as_ref())))
    }
}
