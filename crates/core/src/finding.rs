//! One thing that a check found, before the policy says how much it weighs.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Breach, Rule, digest};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    /// From the project's root, with forward slashes.
    pub path: String,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl Location {
    pub fn new(path: impl Into<String>, line: Option<u32>) -> Self {
        Self { path: path.into(), line }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.path),
            None => f.write_str(&self.path),
        }
    }
}

/// How a finding weighs in comparison with its rule's severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Weight {
    Full,
    /// At most low, as for a test that was flaky before the change.
    Reduced,
    /// Worth saying, and never part of the decision.
    Note,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub rule: Rule,
    pub weight: Weight,
    pub tier: Option<String>,
    /// One line that states what happened and accuses nobody.
    pub message: String,
    pub location: Option<Location>,
    /// The failure's own message, or the lines that changed.
    pub evidence: Option<String>,
    pub reproduce: Option<String>,
    pub log: Option<String>,
    pub breach: Option<Box<Breach>>,
}

impl Finding {
    /// `content` names what was found. An acceptance is bound to the id made from it, so it must
    /// change when the substance does, and hold no line number, time or absolute path.
    pub fn new(rule: Rule, content: &[&str], message: impl Into<String>) -> Self {
        let fields = std::iter::once(rule.name()).chain(content.iter().copied());
        Self {
            id: digest(fields)[..8].to_owned(),
            rule,
            weight: Weight::Full,
            tier: None,
            message: message.into(),
            location: None,
            evidence: None,
            reproduce: None,
            log: None,
            breach: None,
        }
    }

    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }

    pub fn showing(self, evidence: impl Into<String>) -> Self {
        Self { evidence: Some(evidence.into()).filter(|text| !text.is_empty()), ..self }
    }

    pub fn of_tier(self, tier: &str) -> Self {
        Self { tier: Some(tier.to_owned()), ..self }
    }

    pub(crate) fn breaching(self, breach: Breach) -> Self {
        Self { breach: Some(Box::new(breach)), ..self }
    }

    pub fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }
}
