//! The functions and lines that a change touches, as reading it shows them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Default)]
pub struct Touched {
    /// The changed files of production code.
    pub files: Vec<TouchedFile>,
    /// Source files that could not be measured at all.
    pub unread: Vec<UnreadFile>,
    /// Known only once the tests have run on both sides.
    pub idle_checks: Vec<IdleChecks>,
}

#[derive(Debug, Clone, Default)]
pub struct TouchedFile {
    pub path: String,
    pub line_count: u32,
    /// The lines that were added or edited, apart from inline tests.
    pub lines: Vec<ChangedLine>,
    /// Those that are new, or differ from their base selves by more than layout and comments.
    pub functions: Vec<ChangedFunction>,
    /// Whether its statements are known from its syntax, and not just guessed.
    pub is_parsed: bool,
    /// The first changed line that the parser did not understand.
    pub misread_at: Option<u32>,
    /// Whether it only helps to build, run or describe the product, so that no report need have it.
    pub is_script: bool,
    /// Whether the project's own coverage settings leave it out, on both sides.
    pub is_omitted: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ChangedLine {
    pub number: u32,
    pub text: String,
    pub starts_statement: bool,
    /// Whether it lies in a function that was only moved, renamed or laid out anew.
    pub is_old_code: bool,
}

#[derive(Debug, Clone, Default)]
pub struct ChangedFunction {
    pub now: Function,
    /// Its file at the base, and the function that it was there or was split from.
    pub before: Option<(String, Function)>,
}

#[derive(Debug, Clone)]
pub struct UnreadFile {
    pub path: String,
    pub why: &'static str,
    /// Whether it could not be measured at the base either.
    pub was_unread: bool,
}

/// The assertions of one test that ran at the base, and no longer do.
#[derive(Debug, Clone)]
pub struct IdleChecks {
    pub tier: String,
    pub path: String,
    /// Enclosing classes, groups and modules, then the test's own name.
    pub names: Vec<String>,
    /// The text of each one's first line, by its number now.
    pub lines: BTreeMap<u32, String>,
    pub any_other_runs: bool,
    /// Whether one runs now that did not at the base, as when the test takes its other branch.
    pub any_took_over: bool,
}

/// What one file's syntax says of its functions and statements.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outline {
    /// In the order in which they start.
    pub functions: Vec<Function>,
    /// The lines on which a statement starts, in order.
    pub statements: Vec<u32>,
    pub inline_tests: Vec<RangeInclusive<u32>>,
    /// What the parser did not understand.
    pub misread: Vec<RangeInclusive<u32>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Function {
    /// With the types and functions that enclose it, parted by dots.
    pub name: String,
    pub line: u32,
    pub body_line: u32,
    pub last_line: u32,
    pub complexity: u32,
    /// The lines that hold its own code, and not just that of functions within it.
    pub code_lines: Vec<u32>,
    /// Sorted hashes of its names and literals. No layout changes their number.
    pub words: Vec<u32>,
    /// Equal for functions that differ only in name, layout and comments.
    pub shape: u64,
    pub is_inline_test: bool,
}

impl Function {
    pub fn length(&self) -> u32 {
        self.code_lines.len() as u32
    }
}

/// The functions of a tree, the worst first.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Ranking {
    pub file_count: usize,
    /// Of all that were measured, which may be more than are listed.
    pub function_count: usize,
    pub functions: Vec<RankedFunction>,
    pub not_measured: Vec<crate::NotMeasured>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RankedFunction {
    pub path: String,
    pub name: String,
    pub line: u32,
    pub last_line: u32,
    pub complexity: u32,
    pub length: u32,
}
