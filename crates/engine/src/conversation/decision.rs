//! Whether an agent may stop: a pure function of the work, and of what the agent was told before.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use truegreen_core::{Decision, Rule, Verdict, Violation};

use crate::Error;

/// What is known of the tree when an agent wants to stop.
#[derive(Debug)]
pub enum Work {
    /// The turn changed nothing, and no finding stands.
    Untouched,
    Checked(Verdict),
    /// The whole check would not fit the time. This is from `fast`, or else from the audit.
    PartlyChecked(Verdict),
    /// The turn changed nothing, and an earlier verdict on this very tree has open findings.
    Standing(Verdict),
    /// The same, but someone else has changed the tree since that verdict.
    Outdated(Verdict),
    /// The tree changed during the turn, though not by this conversation.
    ChangedByOthers,
    /// The tree changed, but the agent is only planning, or has not finished.
    Postponed,
    OutOfTime,
    Failed(Error),
}

/// What an agent is sent back to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Errand {
    Fix { round: u32, of: u32 },
    FixOrDisclose,
    RunTheCheck,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Facts {
    /// How often a STOP may send the agent back for one message of the user.
    pub retries: u32,
    pub has_escalated: bool,
}

/// The send-backs since the user last spoke. No host's own count can be relied on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tally {
    stops: u32,
    has_reviewed: bool,
    has_asked_for_check: bool,
    /// The findings of the last send-back, with their messages, by id.
    pub told: BTreeMap<String, String>,
    /// The findings that a REVIEW has sent it back for, in any turn.
    reviewed: BTreeSet<String>,
    /// Whether the last stop was refused.
    pub is_sent_back: bool,
    pub has_run_out_of_time: bool,
}

impl Work {
    pub fn verdict(&self) -> Option<&Verdict> {
        match self {
            Self::Checked(verdict)
            | Self::PartlyChecked(verdict)
            | Self::Standing(verdict)
            | Self::Outdated(verdict) => Some(verdict),
            _ => None,
        }
    }

    /// The open findings that are the agent's to act on.
    pub fn findings(&self) -> impl Iterator<Item = &Violation> {
        let open = self.verdict().into_iter().flat_map(Verdict::open_violations);
        open.filter(|violation| !matches!(violation.rule, Rule::StillFailing | Rule::Escalated))
    }
}

/// `None` lets the agent stop.
pub(super) fn decide(tally: &Tally, work: &Work, facts: Facts) -> Option<Errand> {
    let decision = work.findings().next().and(work.verdict()).map(|verdict| verdict.decision);
    match (work, decision) {
        _ if facts.has_escalated => None,
        (Work::Checked(_) | Work::PartlyChecked(_) | Work::Standing(_), Some(Decision::Stop)) => {
            let errand = Errand::Fix { round: tally.stops + 1, of: facts.retries };
            (tally.stops < facts.retries).then_some(errand)
        }
        (Work::PartlyChecked(_) | Work::OutOfTime, _) => {
            (!tally.has_asked_for_check).then_some(Errand::RunTheCheck)
        }
        (Work::Checked(_), Some(Decision::Review)) => {
            let has_news = work.findings().any(|finding| !tally.reviewed.contains(&finding.id));
            (has_news && !tally.has_reviewed).then_some(Errand::FixOrDisclose)
        }
        _ => None,
    }
}

impl Tally {
    pub(super) fn for_next_message(self) -> Self {
        Self { reviewed: self.reviewed, ..Self::default() }
    }

    pub(super) fn count(&mut self, work: &Work, errand: Option<Errand>) {
        self.is_sent_back = errand.is_some();
        self.has_run_out_of_time |= matches!(work, Work::OutOfTime);
        let Some(errand) = errand else { return };
        let told = work.findings().map(|found| (found.id.clone(), found.detail.message.clone()));
        self.told = told.collect();
        match errand {
            Errand::Fix { round, .. } => self.stops = round,
            Errand::RunTheCheck => self.has_asked_for_check = true,
            Errand::FixOrDisclose => {
                self.has_reviewed = true;
                self.reviewed.extend(self.told.keys().cloned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::{Evidence, Finding, Policy, Receipt, amend, judge};

    use super::*;

    fn verdict(rules: &[Rule]) -> Verdict {
        let receipt = Receipt::default();
        let mut verdict = judge(&Policy::default(), &Evidence::default(), receipt);
        let findings = rules.iter().map(|rule| Finding::new(*rule, &[], "it happened"));
        amend(&mut verdict, &Policy::default(), findings.collect());
        verdict
    }

    fn work(name: &str) -> Work {
        match name {
            "green" => Work::Checked(verdict(&[])),
            "broke" => Work::Checked(verdict(&[Rule::TestBroke])),
            "broke+weak" => Work::Checked(verdict(&[Rule::TestBroke, Rule::CheckWeakened])),
            "weak" => Work::Checked(verdict(&[Rule::CheckWeakened])),
            "stub" => Work::Checked(verdict(&[Rule::StubAdded])),
            "old" => Work::Checked(verdict(&[Rule::StillFailing])),
            "old+noqa" => Work::Checked(verdict(&[Rule::StillFailing, Rule::SuppressionAdded])),
            "asked" => Work::Checked(verdict(&[Rule::Escalated])),
            "fast" => Work::PartlyChecked(verdict(&[])),
            "fast+broke" => Work::PartlyChecked(verdict(&[Rule::TestBroke])),
            "standing" => Work::Standing(verdict(&[Rule::TestBroke])),
            "standing+weak" => Work::Standing(verdict(&[Rule::CheckWeakened])),
            "outdated" => Work::Outdated(verdict(&[Rule::TestBroke])),
            "late" => Work::OutOfTime,
            "untouched" => Work::Untouched,
            "others" => Work::ChangedByOthers,
            "postponed" => Work::Postponed,
            "failed" => Work::Failed(Error::NoSteps(String::new())),
            _ => panic!("no work is called {name}"),
        }
    }

    /// Plays a stop for each word. At `|` the user speaks, and `-` is a stop that is allowed.
    fn play(stops: &str, facts: Facts) -> String {
        let mut tally = Tally::default();
        let answers = stops.split(' ').map(|name| {
            if name == "|" {
                tally = tally.clone().for_next_message();
                return "|";
            }
            let errand = decide(&tally, &work(name), facts);
            tally.count(&work(name), errand);
            errand.map_or("-", |errand| match errand {
                Errand::Fix { .. } => "fix",
                Errand::FixOrDisclose => "review",
                Errand::RunTheCheck => "run",
            })
        });
        answers.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_kind_of_send_back_has_its_own_bound() {
        for (retries, stops, expected) in [
            (3, "broke broke broke broke broke", "fix fix fix - -"),
            (1, "broke broke | broke broke", "fix - | fix -"),
            (0, "broke | broke weak", "- | - review"),
            (2, "broke green broke broke", "fix - fix -"),
            (3, "weak weak stub", "review - -"),
            (3, "weak weak | weak | stub", "review - | - | review"),
            (1, "broke+weak weak weak", "fix review -"),
            (3, "weak broke", "review fix"),
            (3, "old asked green old+noqa", "- - - review"),
            (3, "fast fast late | late fast", "run - - | run -"),
            (1, "fast+broke fast fast+broke", "fix run -"),
            (1, "standing+weak standing standing", "- fix -"),
            (3, "untouched others postponed outdated failed", "- - - - -"),
        ] {
            assert_eq!(play(stops, Facts { retries, has_escalated: false }), expected, "{stops}");
        }
    }

    #[test]
    fn asking_for_a_person_ends_every_loop() {
        let facts = Facts { retries: 3, has_escalated: true };
        assert_eq!(play("broke weak fast late standing", facts), "- - - - -");
    }
}
