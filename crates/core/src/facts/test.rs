//! Tests, and what keeps them from running.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Check, Span, Term, TestRef, Token};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestKind {
    Code,
    /// An example in a doc comment. Its names are those of the item that it documents.
    Example,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Test {
    /// Enclosing classes, groups and modules, then the test's own name, all as written.
    pub names: Vec<String>,
    pub kind: TestKind,
    /// The whole definition, with its attributes.
    pub span: Span,
    /// Equal for bodies that differ only in formatting and comments.
    pub shape: u64,
    /// The literals in the body, and the names that are not local to it.
    pub words: BTreeSet<Token>,
    pub conduct: Conduct,
}

impl Test {
    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// What is enough to find it again, given its file.
    pub fn reference(&self, path: &str) -> TestRef {
        TestRef {
            path: path.to_owned(),
            names: self.names.clone(),
            kind: self.kind,
            span: self.span,
        }
    }
}

/// What a test or a helper does, with its helpers and table rows written out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Conduct {
    pub checks: Vec<Check>,
    /// Calls that are not checks.
    pub actions: Vec<Term>,
    pub silences: Vec<Silence>,
    /// The table rows that are skipped everywhere, while the rest of the test runs.
    pub skipped_rows: Vec<Span>,
    pub mocks: Vec<Mock>,
    /// Whether it calls a method that has the name of a test helper which checks something.
    pub may_check_by_method: bool,
}

impl Conduct {
    /// Whether a wrong result could fail it.
    pub fn asserts(&self) -> bool {
        // Two equal calls may be compared on purpose, to test equality itself.
        let says_something =
            |check: &Check| !check.tautology || check.subject.calls().next().is_some();
        self.may_check_by_method
            || self.checks.iter().any(|check| check.can_fail() && says_something(check))
    }
}

/// A function that a test replaces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mock {
    pub target: String,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Silence {
    pub kind: SilenceKind,
    pub when: When,
    /// What causes it. Tests that are silenced together share this.
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SilenceKind {
    Skipped,
    ExpectedToFail,
    /// Passes when anything in it throws, its own assertions included.
    ExpectedToThrow,
    /// A later definition takes its name.
    Shadowed,
    /// The runner does not find it.
    Uncollected,
    /// Another test in the file has the focus.
    Unfocused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// On some platforms or versions, or without some dependency.
    Sometimes,
    /// Unless a tag or a variable asks for the test.
    ByDefault,
    Always,
}
