//! What the reviewer and the author reply, and what became of each finding.
//!
//! The comments on the replies are their schemas, which the roles read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::{count, paths};

use super::scope::Scope;
use crate::{Checkpoint, Desk, Result};

/// Shorter text, such as "n/a", says nothing.
const FEWEST_CHARACTERS: usize = 10;

/// Your review.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Report {
    /// Only what must be fixed before this change is done. Empty if there is nothing.
    pub findings: Vec<Finding>,
    /// What is worth knowing and need not hold up the change, a sentence each.
    #[serde(default)]
    ideas: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Finding {
    pub severity: Severity,
    /// The file, from the project's root.
    pub path: String,
    /// In the file as it is now; for a deleted file, as it was.
    #[schemars(range(min = 1))]
    pub line: u32,
    /// What should hold and does not, in a sentence.
    pub problem: String,
    /// The input or the events that lead to the failure, and what then goes wrong.
    pub failure_scenario: String,
    /// The smallest fix, or a test that would prove the failure.
    #[serde(default)]
    pub fix: Option<String>,
}

/// `severe` is a wrong result, a security hole, lost data or exceeded authority. Any other blocking
/// finding is `moderate`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Severity {
    Severe,
    Moderate,
}

/// Your answer to the review.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Responses {
    /// One for each finding.
    responses: Vec<Response>,
}

#[derive(Deserialize, JsonSchema)]
struct Response {
    /// The finding's number.
    finding: usize,
    stance: Stance,
    /// For a dispute: why the failure cannot happen, with evidence that the reviewer can check.
    #[serde(default)]
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stance {
    Accept,
    Dispute,
}

/// Your verification.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Verification {
    /// One for each finding.
    rulings: Vec<Ruling>,
    /// Only blocking faults that the repair itself brought in.
    #[serde(default)]
    pub new_findings: Vec<Finding>,
    #[serde(default)]
    ideas: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    /// The finding's number.
    finding: usize,
    /// True if the failure can no longer happen, or if the dispute shows that it never could.
    resolved: bool,
    /// What you saw, in a sentence.
    #[serde(default)]
    reason: Option<String>,
}

/// The findings and ideas of one review.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Docket {
    pub entries: Vec<Entry>,
    /// These never reach the author.
    pub ideas: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub number: usize,
    #[serde(flatten)]
    pub finding: Finding,
    pub stance: Option<Stance>,
    /// The author's reason for a dispute. Nothing else that it says reaches the reviewer.
    pub dispute: Option<String>,
    pub status: Status,
    /// The reviewer's reason for the status.
    pub ruling: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    /// The run ended before the reviewer could look again.
    Unverified,
    Fixed,
    Withdrawn,
    Remains,
}

impl Docket {
    pub(super) fn record_report(&mut self, Report { findings, ideas }: Report) {
        self.add(findings, Status::Unverified, ideas);
    }

    pub(super) fn vet_responses(&self, replied: &Responses, has_edits: bool) -> Vec<String> {
        let Responses { responses } = replied;
        let mut objections = self.vet_numbers(responses.iter().map(|response| response.finding));
        for Response { finding, stance, reason } in responses {
            match stance {
                Stance::Dispute if !says_something(reason.as_deref().unwrap_or_default()) => {
                    objections.push(format!("the dispute of finding {finding} gives no reason"));
                }
                Stance::Accept if !has_edits => objections.push(format!(
                    "finding {finding} is accepted, but no file has changed: repair it or dispute it"
                )),
                _ => {}
            }
        }
        objections
    }

    pub(super) fn record_responses(&mut self, Responses { responses }: Responses) {
        for Response { finding, stance, reason } in responses {
            if let Some(entry) = self.numbered(finding) {
                entry.stance = Some(stance);
                entry.dispute = reason.filter(|_| stance == Stance::Dispute);
            }
        }
    }

    pub(super) fn vet_rulings(&self, verification: &Verification) -> Vec<String> {
        self.vet_numbers(verification.rulings.iter().map(|ruling| ruling.finding))
    }

    pub(super) fn record_verification(&mut self, verification: Verification) {
        for Ruling { finding, resolved, reason } in verification.rulings {
            if let Some(entry) = self.numbered(finding) {
                entry.ruling = reason;
                entry.status = match (resolved, entry.stance) {
                    (true, Some(Stance::Dispute)) => Status::Withdrawn,
                    (true, _) => Status::Fixed,
                    (false, _) => Status::Remains,
                };
            }
        }
        self.add(verification.new_findings, Status::Remains, verification.ideas);
    }

    pub(super) fn has_accepted(&self) -> bool {
        self.entries.iter().any(|entry| entry.stance == Some(Stance::Accept))
    }

    pub(super) fn has_severe_leftover(&self) -> bool {
        self.entries.iter().any(|entry| {
            entry.finding.severity == Severity::Severe
                && !matches!(entry.status, Status::Fixed | Status::Withdrawn)
        })
    }

    /// "2 blocking findings: 1 fixed, 1 withdrawn"
    pub(super) fn tally(&self) -> String {
        if self.entries.is_empty() {
            return "no blocking findings".to_owned();
        }
        let kinds = [
            (Status::Fixed, "fixed"),
            (Status::Withdrawn, "withdrawn"),
            (Status::Remains, "left, not severe"),
        ];
        let parts = kinds.iter().filter_map(|(status, word)| {
            let number = self.entries.iter().filter(|entry| entry.status == *status).count();
            (number > 0).then(|| format!("{number} {word}"))
        });
        format!("{}: {}", count(self.entries.len(), "finding"), Vec::from_iter(parts).join(", "))
    }

    fn add(&mut self, findings: Vec<Finding>, status: Status, ideas: Vec<String>) {
        for mut finding in findings {
            finding.path = paths::join("", finding.path.trim());
            let number = self.entries.len() + 1;
            let (stance, dispute, ruling) = (None, None, None);
            self.entries.push(Entry { number, finding, stance, dispute, status, ruling });
        }
        for idea in ideas {
            if !idea.trim().is_empty() && !self.ideas.contains(&idea) {
                self.ideas.push(idea);
            }
        }
    }

    fn numbered(&mut self, number: usize) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.number == number)
    }

    fn vet_numbers(&self, given: impl Iterator<Item = usize>) -> Vec<String> {
        let mut given: Vec<usize> = given.collect();
        given.sort_unstable();
        let wanted: Vec<usize> = self.entries.iter().map(|entry| entry.number).collect();
        let objection = || format!("answer each of the findings {wanted:?} once, not {given:?}");
        Vec::from_iter((given != wanted).then(objection))
    }
}

/// What keeps findings from counting: each needs a real place and a failure scenario.
pub(super) fn vet(findings: &[Finding], scope: &Scope, desk: &Desk<'_>) -> Result<Vec<String>> {
    let now = desk.checkpoint()?;
    let mut objections = Vec::new();
    for Finding { path, line, problem, failure_scenario, .. } in findings {
        let trees = [&now, &scope.mark, &scope.base].into_iter();
        let fault = match lines_in(path.trim(), trees, desk)? {
            None => "names no file of the project; give the path from its root".to_owned(),
            Some(lines) if !(1..=lines).contains(&(*line as usize)) => {
                format!("is outside the file, which has {}", count(lines, "line"))
            }
            _ if !says_something(problem) => "does not say what the problem is".to_owned(),
            _ if !says_something(failure_scenario) => "has no failure scenario".to_owned(),
            _ => continue,
        };
        objections.push(format!("the finding at {path}:{line} {fault}"));
    }
    Ok(objections)
}

/// The length of a file in the first tree that has it. An empty or binary file has one line.
fn lines_in<'a>(
    path: &str,
    trees: impl Iterator<Item = &'a Checkpoint>,
    desk: &Desk<'_>,
) -> Result<Option<usize>> {
    let tidy = paths::join("", path);
    for tree in trees.filter(|_| !path.starts_with('/')) {
        if desk.paths_at(tree)?.contains(&tidy) {
            let text = desk.text_at(tree, &tidy)?.unwrap_or_default();
            return Ok(Some(text.lines().count().max(1)));
        }
    }
    Ok(None)
}

fn says_something(text: &str) -> bool {
    text.trim().chars().count() >= FEWEST_CHARACTERS
}
