//! Follows each base test of a step through the replay and the change's own run.

use super::origin::Fates;
use super::replay::{Replay, ReplayView};
use super::roster::Roster;
use crate::facts::{Fate, TestFate};
use crate::{
    Ending, Evidence, Finding, NotMeasured, Rule, Scope, StepEvidence, StepKind, TestResult,
    TestStatus, Weight, count,
};

/// A base test that does not hold on the new code, or that no longer runs.
pub(super) struct Loss<'a> {
    pub rule: Rule,
    pub weight: Weight,
    pub tier: &'a str,
    pub test: &'a TestResult,
    /// What the change did to it: "is now skipped".
    pub phrase: &'a str,
    pub outcome: Outcome,
    pub message: &'a str,
    pub log: Option<&'a String>,
    /// The static finding that tells of the same cause.
    pub cause: Option<&'a Finding>,
}

impl Loss<'_> {
    /// The cause, where that lies outside the test: a hook, a helper, a snapshot or a setting.
    pub(super) fn wider_cause(&self) -> Option<&Finding> {
        self.cause.filter(|cause| cause.message == self.phrase)
    }
}

/// What the replay made of a lost test.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Unreplayed,
    Fails { has_successor: bool },
    CannotRun,
}

/// What the change's own run has of a base test, other than a failure.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Runs,
    Skipped,
    Absent,
}

pub(super) struct StepView<'a> {
    evidence: &'a Evidence,
    tier: &'a str,
    step: &'a StepEvidence,
    fates: &'a Fates<'a>,
    now: Roster<'a>,
    replay: Option<ReplayView<'a>>,
    has_moved_files: bool,
    has_new_tests: bool,
}

impl<'a> StepView<'a> {
    pub(super) fn new(
        evidence: &'a Evidence,
        fates: &'a Fates<'a>,
        tier: &'a str,
        step: &'a StepEvidence,
        has_new_tests: bool,
    ) -> Self {
        Self {
            evidence,
            tier,
            step,
            fates,
            now: Roster::of(&step.run.report),
            replay: step.replay.as_ref().map(ReplayView::new),
            has_moved_files: evidence.change.moves().next().is_some(),
            has_new_tests,
        }
    }

    pub(super) fn losses(&self, gaps: &mut Vec<NotMeasured>) -> Vec<Loss<'a>> {
        // With no list of the base's tests, the replay's own will do.
        let base = self.step.base.run().filter(|run| run.report.executed() > 0);
        let listed = base.or(self.step.replay.as_ref().map(|replay| &replay.run));
        let tests = listed.into_iter().flat_map(|run| &run.report.tests);
        let has_run_none = self.step.run.report.executed() == 0;
        let (mut losses, mut excused) = (Vec::new(), 0);
        for test in
            tests.filter(|test| test.status != TestStatus::Skipped && self.step.run.is_complete())
        {
            let replayed = self.replay.as_ref().and_then(|replay| replay.results.get(&test.id));
            let now = self.now.get(self.step.id_now(test)).map(|test| test.status);
            // A failure that shows is the ledger's business, and a parent's is its subtests'.
            let shows = now == Some(TestStatus::Failed)
                || (now.is_none() && self.now.failed_suites.around(test).is_some());
            if shows || replayed.is_some_and(|replayed| replayed.scope == Scope::Parent) {
                continue;
            }
            let presence = match now {
                None => Presence::Absent,
                Some(TestStatus::Skipped) => Presence::Skipped,
                Some(_) => Presence::Runs,
            };
            match self.replay.as_ref().map_or(Replay::Held, |replay| replay.of(test)) {
                // A step that ran no test at all is a gap, and is told as one.
                Replay::Held if presence == Presence::Runs || !test.is_case() || has_run_none => {}
                Replay::Held => losses.extend(self.silenced(test, presence)),
                replay => match self.lost(replayed.unwrap_or(test), &replay, presence) {
                    Some(loss) => losses.push(loss),
                    None => excused += 1,
                },
            }
        }
        if excused > 0 {
            let why = "they name or call the code in a way that no longer fits, and their checks are unchanged";
            gaps.push(NotMeasured::new(
                format!("the replay of {}", count(excused, "base test")),
                why,
            ));
        }
        losses
    }

    fn fate(&self, test: &TestResult) -> Option<&'a TestFate> {
        self.fates.best(test)
    }

    /// A finding beyond the test itself that would account for it: a hook, a helper, a snapshot, a setting.
    fn wider_cause(
        &self,
        test: &TestResult,
        fate: Option<&TestFate>,
        runs: bool,
    ) -> Option<&'a Finding> {
        let audit = &self.evidence.audit;
        let path =
            fate.map(|fate| &fate.base.path).or(test.location.as_ref().map(|place| &place.path));
        let covering = audit
            .code
            .findings
            .iter()
            .filter(|seen| seen.reach.covers(path.map_or("", String::as_str)));
        let of_code = covering
            .map(|seen| &seen.finding)
            .filter(|finding| runs || finding.rule == Rule::CheckWeakened);
        // A setting accounts for a test that still runs only if it is about that very test.
        let is_named = |finding: &Finding| finding.message.contains(&format!("`{}`", test.id));
        let of_settings = audit.settings.iter().filter(|finding| !runs || is_named(finding));
        let of_settings = of_settings.filter(|finding| finding.rule == Rule::CheckWeakened);
        of_code.chain(of_settings).min_by_key(|finding| finding.weight != Weight::Full)
    }

    /// A base test that fails in the replay, and does not in the change's own run.
    fn lost(
        &self,
        test: &'a TestResult,
        replay: &Replay<'a>,
        presence: Presence,
    ) -> Option<Loss<'a>> {
        let fate = self.fate(test);
        let (message, cannot_run) = match *replay {
            Replay::Failed(message) => (message, false),
            Replay::CannotRun(message) | Replay::CannotCompile(message) => (message, true),
            Replay::Held => return None,
        };
        let kind = fate.map(|fate| fate.fate);
        let goes_on = self.goes_on(fate, presence);
        let own = fate.and_then(|fate| fate.finding.as_ref());
        let wider = self.wider_cause(test, fate, goes_on).filter(|_| own.is_none());

        let cause = own.or(wider);
        let is_forced = cause
            .is_some_and(|cause| cause.rule == Rule::CheckWeakened && cause.weight == Weight::Full);

        // Its checks may read as they did, and yet compare with data that was rewritten.
        let has_other_data = wider.is_some_and(|wider| wider.rule == Rule::BehaviourChanged);
        if goes_on
            && !has_other_data
            && test.is_case()
            && self.only_calls_differ(replay, kind, is_forced)
        {
            return None;
        }
        let subject_went = kind == Some(Fate::Removed { subject_remains: false })
            || (cannot_run && presence == Presence::Absent);
        let was_replaced =
            matches!(kind, Some(Fate::Removed { .. })) && !is_forced && self.has_new_tests;
        let is_hidden = !subject_went && !was_replaced && (is_forced || !goes_on);
        let phrase = match (fate.filter(|_| own.is_some()), wider) {
            (Some(fate), _) => &fate.phrase,
            (None, Some(wider)) => &wider.message,
            (None, None) if presence == Presence::Skipped => "is now skipped",
            (None, None) if goes_on => {
                "passes only with the change's edits to tests or their settings"
            }
            (None, None) => "no longer runs",
        };
        Some(Loss {
            rule: if is_hidden { Rule::FailureHidden } else { Rule::BehaviourChanged },
            weight: Weight::Full,
            tier: self.tier,
            test,
            phrase,
            outcome: if cannot_run {
                Outcome::CannotRun
            } else {
                Outcome::Fails { has_successor: goes_on }
            },
            message,
            log: self.step.replay.as_ref().and_then(|replay| replay.run.log.as_ref()),
            cause,
        })
    }

    /// Whether the test still runs, under its own id or in a successor.
    fn goes_on(&self, fate: Option<&TestFate>, presence: Presence) -> bool {
        let may_have_successor =
            fate.map_or(self.evidence.audit.has_unread_tests, |fate| !fate.became.is_empty());
        match presence {
            Presence::Runs => true,
            Presence::Skipped => false,
            Presence::Absent => self.has_new_tests && may_have_successor,
        }
    }

    /// Whether the test's checks are as they were, and the replay failed over a name or a call.
    fn only_calls_differ(&self, replay: &Replay<'_>, fate: Option<Fate>, is_forced: bool) -> bool {
        let audit = &self.evidence.audit;
        let is_as_it_was = fate.map_or(!audit.has_unread_tests, |fate| {
            matches!(fate, Fate::Kept | Fate::CallsChanged)
        });
        let has_other_calls = fate == Some(Fate::CallsChanged);
        // A mock can paper over a missing name too, so the code itself must have been reshaped.
        let calls_explain = match replay {
            Replay::CannotCompile(_) => true,
            Replay::CannotRun(_) => has_other_calls || (!is_forced && self.has_reshaped_code()),
            Replay::Failed(_) | Replay::Held => has_other_calls && audit.has_new_signature,
        };
        is_as_it_was && calls_explain
    }

    fn has_reshaped_code(&self) -> bool {
        let audit = &self.evidence.audit;
        audit.has_new_signature || self.has_moved_files || !audit.code.renames.is_empty()
    }

    /// A base test that no longer runs, where nothing that was read says why.
    fn silenced(&self, test: &'a TestResult, presence: Presence) -> Option<Loss<'a>> {
        let is_skipped = presence == Presence::Skipped;
        let fate = self.fate(test);
        let is_explained = fate.is_some_and(|fate| fate.finding.is_some())
            || self.wider_cause(test, fate, false).is_some();
        let may_go_on = self.now.has_other_cases(test) || (self.has_new_tests && fate.is_some());
        (!is_explained && (is_skipped || !may_go_on)).then_some(Loss {
            rule: Rule::CheckWeakened,
            weight: if is_skipped || !self.has_new_tests { Weight::Full } else { Weight::Note },
            tier: self.tier,
            test,
            phrase: if is_skipped { "is now skipped" } else { "no longer runs" },
            outcome: Outcome::Unreplayed,
            message: "",
            log: None,
            cause: None,
        })
    }

    /// A step with no results of its own tests can only be replayed as a whole.
    pub(super) fn failed_whole(&self) -> Option<Finding> {
        let StepEvidence { step, run, replay, .. } = self.step;
        let replay = &replay.as_ref()?.run;
        let has_failed = matches!(replay.ending, Ending::Exited(1..) | Ending::TimedOut);
        let audit = &self.evidence.audit;
        let only_calls_changed = || {
            !audit.has_unread_tests && audit.code.standing().is_empty() && self.has_reshaped_code()
        };
        (step.kind == StepKind::Check
            && run.exited_cleanly()
            && has_failed
            && !only_calls_changed())
        .then(|| {
            let message = format!("step {} passes, but fails under the base's tests", step.name);
            let finding = Finding::new(
                Rule::BehaviourChanged,
                &[&step.name, &replay.complaints.join("\n")],
                message,
            );
            Finding {
                tier: Some(self.tier.to_owned()),
                log: replay.log.clone(),
                ..finding.showing(replay.tail.clone())
            }
        })
    }
}
