//! Why a proposal is not published.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The audit's reasons, then the proof's. Scripts may rely on the names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    Empty,
    NotATest,
    Unlisted,
    Unchanged,
    Deleted,
    Symlink,
    ModeChanged,
    Oversized,
    Weakened,
    Secret,
    Unreliable,
    Broke,
    NoGain,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Refusal {
    pub reason: Reason,
    pub path: Option<String>,
    pub message: String,
    pub evidence: Option<String>,
}

impl Refusal {
    pub(super) fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, path: None, message: message.into(), evidence: None }
    }

    /// `what` follows the path in a sentence.
    pub(super) fn of(reason: Reason, path: &str, what: &str) -> Self {
        Self { path: Some(path.to_owned()), ..Self::new(reason, format!("{path} {what}")) }
    }

    pub(super) fn showing(self, evidence: Option<&str>) -> Self {
        let evidence =
            evidence.map(|text| crate::tokens::redact(&truegreen_core::excerpt(text, 30)));
        Self { evidence: evidence.filter(|text| !text.is_empty()), ..self }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
