//! What the audit makes of a change.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Span, TestKind};
use crate::Finding;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Audit {
    /// What is not tied to one base test.
    pub findings: Vec<Observation>,
    /// Every base test in a changed file.
    pub tests: Vec<TestFate>,
    pub renames: Vec<Rename>,
}

impl Audit {
    /// The findings that stand when no run is behind them, one for each cause.
    pub fn standing(&self) -> Vec<Finding> {
        let of_tests = self.tests.iter().filter_map(|test| test.finding.as_ref());
        let all = self.findings.iter().map(|seen| &seen.finding).chain(of_tests);
        let mut ids = HashSet::new();
        all.filter(|finding| ids.insert(&finding.id)).cloned().collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Observation {
    pub finding: Finding,
    pub reach: Reach,
}

/// The base tests whose failure an observation would explain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    /// The tests in this file, by its path at the base.
    File(String),
    /// Any test under this folder; the project's root is the empty string.
    Folder(String),
}

impl Reach {
    pub fn covers(&self, test_path: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::File(path) => path == test_path,
            Self::Folder(folder) => {
                folder.is_empty()
                    || test_path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestRef {
    pub path: String,
    /// Enclosing classes, groups and modules, then the test's own name, all as written.
    pub names: Vec<String>,
    pub kind: TestKind,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TestFate {
    pub base: TestRef,
    /// The tests that make its checks now. Its closest successor comes first.
    pub became: Vec<TestRef>,
    pub fate: Fate,
    /// Follows the test's name in a sentence: "is now skipped".
    pub phrase: String,
    /// Stands when no run is behind it. Tests that share a cause share the finding, id and all.
    pub finding: Option<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// The same checks or stronger ones, wherever they are now.
    Kept,
    /// The same expectations, of calls that gained or lost arguments.
    CallsChanged,
    /// Other expectations, or other inputs.
    ExpectationEdited,
    Weakened,
    /// Skipped, expected to fail, shadowed, unfocused or out of discovery.
    Silenced,
    Removed {
        subject_remains: bool,
    },
}

/// A production symbol that changed its name, its file, or both.
#[derive(Debug, Clone, PartialEq)]
pub struct Rename {
    pub old_name: String,
    pub new_name: String,
    pub old_path: String,
    pub new_path: String,
    /// The type that it belongs to, as named now.
    pub owner: Option<String>,
}
