//! The facts of one file, and of all the code in a change.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Test, Token};

/// What a file is for, judged by its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    /// Holds tests, by its ecosystem's convention.
    Test,
    /// Helpers, fixtures, snapshots and mocks.
    TestSupport,
    /// Docs, settings, examples, and generated or vendored files.
    Other,
}

impl Role {
    pub fn is_for_tests(self) -> bool {
        matches!(self, Self::Test | Self::TestSupport)
    }
}

/// A stretch of a file's decoded text. Lines are counted from 1.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub line: u32,
    pub last_line: u32,
}

impl Span {
    pub fn bytes(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, last_line: last.last_line, ..self }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct FileFacts {
    pub path: String,
    pub role: Role,
    pub text: String,
    /// Whether the path alone leads a runner to the file's tests.
    pub collected_by_path: bool,
    pub tests: Vec<Test>,
    /// Functions of test code that are not tests.
    pub helpers: Vec<Test>,
    /// Test code within a source file: inline test modules and test-only items, with attributes.
    pub test_regions: Vec<Span>,
    /// What the production code declares.
    pub symbols: Vec<Symbol>,
    /// The production code's literals.
    pub literals: BTreeSet<Token>,
    /// The fields that a derived or generated equality compares, each as `Type.field`.
    pub derived_equality: Vec<String>,
    pub marks: Vec<Mark>,
    pub special_cases: Vec<SpecialCase>,
    /// Empty but for production code.
    pub outline: crate::touched::Outline,
}

impl FileFacts {
    pub fn quote(&self, span: Span) -> &str {
        self.text.get(span.bytes()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    /// A function, a type or a constant.
    Definition,
    /// A field or a variant, which has no body to be known by.
    Field,
    Parameter,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The type or function that it belongs to.
    pub owner: Option<String>,
    pub span: Span,
    /// Sorted hashes of the definition's parts, its own name left out. Empty without a body.
    pub body: Vec<u64>,
}

/// Something that is worth a finding when a change brings it in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    /// What identifies it across moves and reformatting.
    pub key: String,
    /// The function that it is in.
    pub owner: Option<String>,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkKind {
    DetectsTestRun,
    EqualsAnything,
    /// A field that a hand-written equality leaves out. Its key is `Type.field`.
    EqualityOmits,
    Stub,
    Suppression,
    RewritesOutcomes,
    DropsTests,
}

/// A branch or a table entry of production code that is taken for particular literals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SpecialCase {
    pub function: Option<String>,
    pub inputs: Vec<Token>,
    /// The literals of its result, when that is fixed.
    pub outputs: Vec<Token>,
    pub span: Span,
}

/// One file on both sides of a change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FilePair {
    pub before: Option<FileFacts>,
    pub after: Option<FileFacts>,
}

/// A snapshot, golden file or other test data that lost lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DataChange {
    pub path: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// An unchanged file of test data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    pub path: String,
    pub text: String,
}

impl Sample {
    pub fn lines_with(&self, part: &str) -> impl Iterator<Item = &str> {
        self.text.lines().filter(move |line| line.contains(part))
    }
}

/// A file, or a part of one, that was not analysed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub path: String,
    pub line: Option<u32>,
    pub why: &'static str,
}

/// All that the audit knows of a change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CodeChange {
    pub files: Vec<FilePair>,
    /// Unchanged files whose tests mention a literal that production code now branches on.
    pub witnesses: Vec<FileFacts>,
    /// The test data that mentions such a literal.
    pub samples: Vec<Sample>,
    pub data: Vec<DataChange>,
    pub not_analysed: Vec<Gap>,
}

impl CodeChange {
    pub fn before(&self) -> impl Iterator<Item = &FileFacts> {
        self.files.iter().filter_map(|pair| pair.before.as_ref())
    }

    pub fn after(&self) -> impl Iterator<Item = &FileFacts> {
        self.files.iter().filter_map(|pair| pair.after.as_ref())
    }

    /// The special cases that bring a distinctive literal into production code that had none of it.
    pub fn new_special_cases(&self) -> impl Iterator<Item = (&FileFacts, &SpecialCase)> {
        let is_new = |literal: &Token| {
            literal.is_distinctive() && !self.before().any(|file| file.literals.contains(literal))
        };
        let cases = self.after().flat_map(|file| file.special_cases.iter().map(move |c| (file, c)));
        cases.filter(move |(_, case)| case.inputs.iter().chain(&case.outputs).any(is_new))
    }
}
