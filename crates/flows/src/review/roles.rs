//! What the author and the reviewer are asked, and what each is shown.

use schemars::JsonSchema;
use serde_json::{Value, json};
use truegreen_core::count;

use super::findings::{Report, Responses, Verification};
use super::{Phase, Review, packet, scope};
use crate::{Assignment, Desk, Done, Ending, Permit, Request, Result, Role};

impl Review {
    pub(super) fn ask_for_fix(&mut self, most: u32, desk: &Desk<'_>) -> Result<Request> {
        let gate = self.gate.send_back();
        desk.progress(format!("Sending it back to the author ({}/{most})...", self.gate.fixes));
        self.phase = Phase::Fix;
        self.gate.losses.give(desk.checkpoint()?, false);
        let files = self.scope()?.files(desk)?;
        let values = json!({ "task": self.task(), "files": files, "gate": gate, "is_last": self.gate.fixes == most });
        Ok(ask_author::<Done>(desk.prompt("review-fix", &values)?))
    }

    pub(super) fn ask_for_review(&mut self, desk: &Desk<'_>) -> Result<Request> {
        if let Some(scope) = &mut self.scope {
            scope.mark = desk.checkpoint()?;
        }
        let scope = self.scope()?;
        let changes = scope.changes(desk)?;
        if changes.is_empty() {
            return self.end(Ending::Failed, "the author's fix took the whole change back");
        }
        desk.progress("Asking a fresh reviewer...");
        let values = json!({
            "task": self.task(),
            "rules": packet::rules(scope, &changes, desk)?,
            "gate": self.gate.for_reviewer(),
            "diff": packet::diff(changes),
        });
        self.gate.losses.settle();
        self.gate.fixes = 0;
        self.phase = Phase::Review;
        Ok(ask_reviewer::<Report>(desk.prompt("review", &values)?))
    }

    pub(super) fn ask_for_repair(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let found = count(self.docket.entries.len(), "blocking finding");
        desk.progress(format!("{found}; the author has one repair pass..."));
        self.phase = Phase::Repair;
        self.gate.losses.give(self.mark()?.clone(), !self.options.holds_tests);
        let files = self.scope()?.files(desk)?;
        let values =
            json!({ "task": self.task(), "files": files, "findings": self.docket.entries });
        Ok(ask_author::<Responses>(desk.prompt("review-repair", &values)?))
    }

    pub(super) fn ask_for_verification(&mut self, desk: &Desk<'_>) -> Result<Request> {
        let repair = scope::changes_since(self.mark()?, desk)?;
        if repair.is_empty() && self.docket.has_accepted() {
            return self.end(Ending::Failed, "the author accepted a finding, and nothing changed");
        }
        desk.progress("Asking the same reviewer to verify...");
        self.phase = Phase::Verification;
        let (gate, diff) = (self.gate.for_reviewer(), packet::diff(repair));
        let values = json!({ "findings": self.docket.entries, "gate": gate, "diff": diff });
        Ok(ask_reviewer::<Verification>(desk.prompt("review-verify", &values)?))
    }

    fn task(&self) -> Value {
        let goal = self.options.goal.trim();
        let goal = (!goal.is_empty()).then(|| packet::fenced(goal));
        json!({ "goal": goal, "non_goals": self.options.non_goals })
    }
}

fn ask_author<R: JsonSchema>(prompt: String) -> Request {
    let assignment = Assignment::new::<R>(Role::Author, prompt).writing(Permit::Project);
    Request::Ask(assignment.in_session("review-author"))
}

fn ask_reviewer<R: JsonSchema>(prompt: String) -> Request {
    let assignment = Assignment::new::<R>(Role::Reviewer, prompt).on_a_copy();
    Request::Ask(assignment.in_session("review-reviewer"))
}
