//! What a role is asked to do, and what came of it.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Permit, Result};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Author,
    Reviewer,
    Refiner,
    Analyst,
    TestWriter,
    TestReviewer,
    Implementer,
    Refactorer,
}

impl Role {
    pub const ALL: [Self; 8] = [
        Self::Author,
        Self::Reviewer,
        Self::Refiner,
        Self::Analyst,
        Self::TestWriter,
        Self::TestReviewer,
        Self::Implementer,
        Self::Refactorer,
    ];

    /// The value of `TRUEGREEN_ROLE`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Author => "author",
            Self::Reviewer => "reviewer",
            Self::Refiner => "refiner",
            Self::Analyst => "analyst",
            Self::TestWriter => "test-writer",
            Self::TestReviewer => "test-reviewer",
            Self::Implementer => "implementer",
            Self::Refactorer => "refactorer",
        }
    }

    /// The subagent that `install` writes for it. The calling agent plays the others itself.
    pub fn subagent(self) -> Option<String> {
        let is_own = matches!(self, Self::Author | Self::Refiner | Self::Analyst);
        (!is_own).then(|| format!("truegreen-{self}"))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub role: Role,
    /// The driver adds what the role may write, and the schema.
    pub prompt: String,
    pub schema: Value,
    pub permit: Permit,
    /// Whether it works in a read-only copy of the tree.
    pub on_copy: bool,
    /// A new key is a fresh agent, and a repeated one the same agent. `None` is always fresh.
    pub session: Option<String>,
}

impl Assignment {
    /// For a fresh agent in the project, which may write nothing and replies with an `R`.
    pub fn new<R: JsonSchema>(role: Role, prompt: String) -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let schema = settings.into_generator().into_root_schema_for::<R>().to_value();
        Self { role, prompt, schema, permit: Permit::Nothing, on_copy: false, session: None }
    }

    pub fn writing(self, permit: Permit) -> Self {
        Self { permit, ..self }
    }

    pub fn on_a_copy(self) -> Self {
        Self { on_copy: true, permit: Permit::Nothing, ..self }
    }

    pub fn in_session(self, key: impl Into<String>) -> Self {
        Self { session: Some(key.into()), ..self }
    }
}

/// The work is finished. truegreen measures it, whatever this says.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Done {
    /// What you did, in a sentence or two.
    #[serde(default)]
    pub summary: String,
}

/// JSON that fits the assignment's schema.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reply(pub Value);

impl Reply {
    pub fn parse<R: DeserializeOwned>(&self) -> Result<R> {
        R::deserialize(&self.0).map_err(|error| Error::Reply(error.to_string()))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Replied {
    pub reply: Reply,
    pub work: Work,
}

/// What a role did to the files, as measured.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Work {
    /// The paths whose changes stand.
    pub kept: Vec<String>,
    /// Changes that the permit did not allow. Those to a read-only copy are among them.
    pub undone: Vec<Undone>,
    /// Files for `git apply`, which hold what was undone in the project.
    pub patches: Vec<PathBuf>,
}

impl Work {
    /// Adds a later turn of the same assignment, which was measured from the same point.
    pub(crate) fn absorb(&mut self, mut later: Self) {
        later.undone.retain(|undone| !self.undone.contains(undone));
        self.undone.extend(later.undone);
        self.patches.extend(later.patches);
        self.kept = later.kept;
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Undone {
    pub path: String,
    pub why: String,
}

/// The role gave no usable reply. Its permit was enforced all the same.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoleFailed {
    pub role: Role,
    pub fault: Fault,
    pub work: Work,
}

impl fmt::Display for RoleFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {}", self.role, self.fault)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    #[error("gave no reply within {seconds} s")]
    TimedOut { seconds: u64 },
    #[error("ended without a reply: {0}")]
    Crashed(String),
    #[error("gave no usable reply, even when asked to correct it: {0}")]
    Malformed(String),
    /// There is no such agent to start.
    #[error("is unavailable: {0}")]
    Unavailable(String),
}

impl Fault {
    /// An agent's last words may hold its own key.
    pub(crate) fn redacted(mut self) -> Self {
        if let Self::Crashed(text) | Self::Malformed(text) | Self::Unavailable(text) = &mut self {
            *text = crate::tokens::redact(text);
        }
        self
    }
}
