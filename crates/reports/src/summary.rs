//! A report in a few figures, as `inspect` shows it.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::{Report, TestResult, TestStatus, count, plain};

use crate::{Contents, Coverage, MutantStatus, Mutation, Reading};

const MOST_TROUBLE_SHOWN: usize = 10;

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Summary {
    pub format: &'static str,
    #[serde(flatten)]
    pub counts: Counts,
    /// Why the counts are not the whole story.
    pub trouble: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Counts {
    Tests {
        total: usize,
        passed: usize,
        failed: usize,
        skipped: usize,
    },
    /// Statements and branches are null where the report has none.
    Coverage {
        files: usize,
        lines_total: u64,
        lines_covered: u64,
        statements_total: Option<u64>,
        statements_covered: Option<u64>,
        branches_total: Option<u64>,
        branches_covered: Option<u64>,
    },
    Lint {
        findings: usize,
    },
    Mutation {
        total: usize,
        killed: usize,
        survived: usize,
    },
}

impl Reading {
    pub fn summary(&self) -> Summary {
        let (counts, mut trouble) = match &self.contents {
            Contents::Tests(report) => (tests(report), test_trouble(report)),
            Contents::Coverage(coverage) => (covered(coverage), coverage.trouble.clone()),
            Contents::Lint(report) => {
                (Counts::Lint { findings: report.diagnostics.len() }, report.trouble.clone())
            }
            Contents::Mutation(mutation) => (mutants(mutation), mutation.trouble.clone()),
        };
        trouble.extend(counts.emptiness().map(str::to_owned));
        Summary { format: self.format, counts, trouble }
    }
}

fn tests(report: &Report) -> Counts {
    let cases = || report.tests.iter().filter(|test| test.is_case());
    let with = |status| cases().filter(|test| test.status == status).count();
    let (total, failed, skipped) =
        (cases().count(), with(TestStatus::Failed), with(TestStatus::Skipped));
    Counts::Tests { total, passed: total - failed - skipped, failed, skipped }
}

/// A failure outside any test is in no count, so it is told here.
fn test_trouble(report: &Report) -> Vec<String> {
    let told = |failure: &TestResult| match failure.message().lines().next() {
        Some(why) => format!("{} failed outside any test: {}", failure.id, why.trim()),
        None => format!("{} failed outside any test", failure.id),
    };
    let around = report.failures().filter(|failure| !failure.is_case());
    report.trouble.iter().cloned().chain(around.map(told)).collect()
}

fn covered(coverage: &Coverage) -> Counts {
    let (lines, statements, branches) =
        (coverage.lines(), coverage.statements(), coverage.branches());
    Counts::Coverage {
        files: coverage.files.len(),
        lines_total: lines.total,
        lines_covered: lines.covered,
        statements_total: statements.map(|tally| tally.total),
        statements_covered: statements.map(|tally| tally.covered),
        branches_total: branches.map(|tally| tally.total),
        branches_covered: branches.map(|tally| tally.covered),
    }
}

fn mutants(mutation: &Mutation) -> Counts {
    let with = |status| mutation.mutants.iter().filter(|mutant| mutant.status == status).count();
    let killed = with(MutantStatus::Killed) + with(MutantStatus::TimedOut);
    let survived = with(MutantStatus::Survived) + with(MutantStatus::NotCovered);
    Counts::Mutation { total: killed + survived, killed, survived }
}

impl Counts {
    fn emptiness(&self) -> Option<&'static str> {
        match self {
            Self::Tests { passed: 0, failed: 0, .. } => Some("no test ran"),
            Self::Coverage { lines_total: 0, statements_total: None | Some(0), .. } => {
                Some("no line was measured")
            }
            Self::Mutation { total: 0, .. } => Some("no mutant was tested"),
            _ => None,
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Tests { total, passed, failed, skipped } => {
                let tests = count(total, "test");
                write!(f, "{tests}: {passed} passed, {failed} failed, {skipped} skipped")
            }
            Self::Coverage {
                files,
                lines_total,
                lines_covered,
                statements_total,
                statements_covered,
                branches_total,
                branches_covered,
            } => {
                write!(f, "{}: {lines_covered} of {lines_total} lines", count(files, "file"))?;
                if let Some((covered, total)) = statements_covered.zip(statements_total) {
                    write!(f, ", {covered} of {total} statements")?;
                }
                if let Some((covered, total)) = branches_covered.zip(branches_total) {
                    write!(f, ", {covered} of {total} branches")?;
                }
                f.write_str(" covered")
            }
            Self::Lint { findings } => f.write_str(&count(findings, "finding")),
            Self::Mutation { total, killed, survived } => {
                write!(f, "{}: {killed} killed, {survived} survived", count(total, "mutant"))
            }
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.format, self.counts)?;
        for trouble in self.trouble.iter().take(MOST_TROUBLE_SHOWN) {
            write!(f, "\n  trouble: {}", plain(trouble).replace('\n', " "))?;
        }
        match self.trouble.len().saturating_sub(MOST_TROUBLE_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
