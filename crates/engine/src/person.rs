//! A person's word: findings that they accepted, and an agent's requests for them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use truegreen_core::{Acceptance, Explained, Finding, Policy, Rule, Violation};
use truegreen_system::{Project, Shelf};

use crate::survey::{Against, Survey};
use crate::task::Task;
use crate::{Engine, Error, Result};

const ACCEPTANCES: &str = "acceptances";
const ESCALATIONS: &str = "escalations";

#[derive(Serialize, Deserialize)]
struct Escalation {
    reason: String,
    at: String,
}

impl Escalation {
    /// The time is part of the content, so that answering a question once does not answer it for good.
    fn finding(&self) -> Finding {
        let headline = truegreen_core::excerpt(self.reason.lines().next().unwrap_or_default(), 1);
        let finding = Finding::new(
            Rule::Escalated,
            &[&self.reason, &self.at],
            format!("the agent asked for a person: {headline}"),
        );
        finding.showing(if headline == self.reason {
            String::new()
        } else {
            truegreen_core::excerpt(&self.reason, 40)
        })
    }
}

fn escalations(project: &Project) -> Result<Vec<Escalation>> {
    Ok(project.store().read(Shelf::State, ESCALATIONS)?.unwrap_or_default())
}

fn acceptances(project: &Project) -> Result<BTreeMap<String, Acceptance>> {
    Ok(project.store().read(Shelf::State, ACCEPTANCES)?.unwrap_or_default())
}

/// Whether an agent's request has no answer yet.
pub(crate) fn is_awaited(project: &Project) -> Result<bool> {
    let asked = escalations(project)?;
    Ok(!asked.is_empty() && {
        let answered = acceptances(project)?;
        asked.iter().any(|escalation| !answered.contains_key(&escalation.finding().id))
    })
}

/// Drops the agent's requests, once they are answered or a person has ended the task.
pub(crate) fn close_requests(project: &Project) -> Result<()> {
    Ok(project.store().write(Shelf::State, ESCALATIONS, &Vec::<Escalation>::new())?)
}

impl Engine {
    pub(crate) fn acceptances(&self) -> Result<BTreeMap<String, Acceptance>> {
        acceptances(&self.project)
    }

    pub(crate) fn escalation_findings(&self) -> Result<Vec<Finding>> {
        Ok(escalations(&self.project)?.iter().map(Escalation::finding).collect())
    }

    /// The agent's latest request for a person, if it is from after `then` and has no answer.
    pub(crate) fn request_since(&self, then: Timestamp) -> Result<Option<Finding>> {
        let is_recent = |asked: &Escalation| asked.at.parse().is_ok_and(|at: Timestamp| at > then);
        let Some(asked) = escalations(&self.project)?.pop().filter(is_recent) else {
            return Ok(None);
        };
        let answered = self.acceptances()?;
        Ok(Some(asked.finding()).filter(|finding| !answered.contains_key(&finding.id)))
    }

    /// Asks for a person. Every verdict needs approval until one accepts the finding, whose id is returned.
    pub fn escalate(&self, reason: &str) -> Result<String> {
        self.require_lasting_store()?;
        let mut all = escalations(&self.project)?;
        let escalation =
            Escalation { reason: reason.trim().to_owned(), at: Timestamp::now().to_string() };
        let id = escalation.finding().id;
        all.push(escalation);
        self.project.store().write(Shelf::State, ESCALATIONS, &all)?;
        Ok(id)
    }

    /// The violations with these ids, for a person to look at.
    pub fn acceptable(&self, ids: &[String]) -> Result<Vec<Violation>> {
        let found = ids.iter().map(|id| match self.explain(id)? {
            Some(Explained::Violation(violation)) if violation.rule.is_fixed() => {
                let message = format!(
                    "{} is a finding of {}, which cannot be accepted",
                    violation.id, violation.rule
                );
                Err(Error::usage(message, "fix its cause, and check again"))
            }
            Some(Explained::Violation(violation)) => Ok(violation),
            Some(Explained::Note(note)) => {
                Err(Error::usage(format!("{} is only a note", note.id), "notes need no acceptance"))
            }
            _ => Err(Error::usage(
                format!("`{id}` is not the id of a recent finding"),
                "`truegreen check` prints ids",
            )),
        });
        found.collect()
    }

    /// Records that a person accepted a violation. The caller has their word for it, given `via`.
    pub fn accept(&self, violation: &Violation, reason: &str, via: &str) -> Result<()> {
        self.require_lasting_store()?;
        let mut all = self.acceptances()?;
        all.insert(
            violation.id.clone(),
            Acceptance { reason: reason.to_owned(), via: via.to_owned(), at: crate::now() },
        );
        self.project.store().write(Shelf::State, ACCEPTANCES, &all)?;
        // The last verdict may now need no approval, which settles the task without another run.
        for against in [Against::Usual, Against::Task] {
            if self.status(&against).is_ok_and(|verdict| !verdict.approval_required) {
                return Task::record_verdict(&Survey::take(&self.project, &against)?, Some(true));
            }
        }
        Ok(())
    }

    /// Fails where nothing can be kept from one run to the next.
    pub fn require_lasting_store(&self) -> Result<()> {
        match self.project.store().is_temporary() {
            true => Err(Error::usage(
                "the state folder cannot be written, so this would be lost",
                "inside a host's sandbox, use truegreen's MCP tools; elsewhere, set TRUEGREEN_HOME to a folder that can",
            )),
            false => Ok(()),
        }
    }
}

/// What `--accept` stands for: a maintainer's word, which the CI job has checked.
pub(crate) fn from_ci(ids: &[String], policy: &mut Policy) {
    let given = || Acceptance {
        reason: "given by --accept".to_owned(),
        via: "ci".to_owned(),
        at: crate::now(),
    };
    policy.acceptances.extend(ids.iter().map(|id| (id.to_lowercase(), given())));
}
