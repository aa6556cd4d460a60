//! What a role may write.

mod enforce;
mod rules;
mod source;

use serde::{Deserialize, Serialize};
use truegreen_system::Checkpoint;

pub(crate) use self::enforce::enforce;
pub(crate) use self::rules::is_litter;

/// One file that a role changed.
pub(crate) type Edit = truegreen_system::Difference;

/// Under none but [`Permit::Own`] may a role change the gate's own files, or link out of the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permit {
    Nothing,
    /// Tests, their helpers and Rust's inline test modules. Source files and manifests may be
    /// created or added to, for stubs, but must keep all that they held at `since`.
    ///
    /// With `may_scaffold`, any file that `since` lacks may be written too. `frozen` are paths
    /// that may not be changed, such as the spec's.
    TestsAndStubs {
        since: Checkpoint,
        may_scaffold: bool,
        frozen: Vec<String>,
    },
    /// All but tests, their helpers, Rust's inline test modules, the `frozen` paths, and edits
    /// that loosen a tool's settings.
    Code {
        frozen: Vec<String>,
    },
    /// Code and tests alike. The gate judges the result.
    Project,
    /// Whatever [`crate::Workflow::rule_on`] keeps. Holds a sentence that tells the role so.
    Own(String),
}

impl Permit {
    /// For the role's prompt.
    pub(crate) fn sentence(&self) -> String {
        let (allowed, frozen): (_, &[String]) = match self {
            Self::Nothing => return "You may change no file.".to_owned(),
            Self::Own(sentence) => return sentence.clone(),
            Self::TestsAndStubs { may_scaffold: true, frozen, .. } => {
                ("You may write tests, stubs, and the files that a new project needs.", frozen)
            }
            Self::TestsAndStubs { frozen, .. } => (
                "You may write tests and their helpers. You may add stubs to source files and \
                 dependencies to manifests, keeping all that is in them.",
                frozen,
            ),
            Self::Code { frozen } => (
                "You may change production code. Tests and their helpers are frozen, also those \
                 inside source files, and you may add none. No tool's settings may get looser.",
                frozen,
            ),
            Self::Project => ("You may change code and tests.", &[]),
        };
        let frozen: String = frozen.iter().flat_map(|path| [path, " and "]).collect();
        format!("{allowed} Leave {frozen}truegreen's own files as they are.")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ruling {
    Keep,
    /// Holds the reason.
    Undo(String),
    /// Only a part is undone, and the file gets this text.
    Amend {
        text: String,
        why: String,
    },
}
