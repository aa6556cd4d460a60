//! Mutants and what became of each, in the same terms for every mutation tester.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Location, NotMeasured, paths};

/// A language whose mutants truegreen makes itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
    Rust,
    Go,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match paths::extension(path) {
            "py" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Self::JavaScript),
            "rs" => Some(Self::Rust),
            "go" => Some(Self::Go),
            _ => None,
        }
    }
}

/// What the built-in mutation of a change showed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Trial {
    pub tiers: Vec<TierTrial>,
    pub losses: Vec<Loss>,
    /// Whether a loss is a finding in itself, and not only the proof of one.
    pub is_thorough: bool,
    /// What was left undone that no floor asks for.
    pub unmeasured: Vec<NotMeasured>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TierTrial {
    pub name: String,
    /// What the protocol may call the tier.
    pub names: Vec<String>,
    pub mutants: Vec<Bug>,
    /// Changed code that its tests may run, and whose mutants could not be tried.
    pub gaps: Vec<NotMeasured>,
    pub effort: Effort,
}

/// Where the time of a trial went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Effort {
    /// On building, and on running the tests without a mutant. The budget does not count these.
    pub setup_seconds: f64,
    pub mutant_seconds: f64,
    /// How often the test runner was started for the mutants.
    pub starts: u32,
    /// How often a runner that had started already was forked, or asked again, instead.
    pub forks: u32,
}

impl std::ops::Add for Effort {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            setup_seconds: self.setup_seconds + other.setup_seconds,
            mutant_seconds: self.mutant_seconds + other.mutant_seconds,
            starts: self.starts + other.starts,
            forks: self.forks + other.forks,
        }
    }
}

/// A mutant that the base's tests catch, and the change's tests do not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    pub tier: String,
    pub bug: Bug,
    /// The id of the base test that catches it.
    pub test: String,
    /// Where that test, or its file, is now.
    pub place: Option<Location>,
    /// The id of the audit's finding about that test.
    pub cause: Option<String>,
}

/// A mutant of truegreen's own, whose edit is known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bug {
    #[serde(flatten)]
    pub mutant: Mutant,
    /// Empty outside any function.
    pub function: String,
    /// The line as it is, without its indentation.
    pub before: String,
    /// The line with the bug in it.
    pub after: String,
    /// The test that failed, or ran out of time, where the runner names it.
    pub caught_by: Option<String>,
}

impl Bug {
    pub fn diff(&self) -> String {
        format!("{}\n- {}\n+ {}", self.mutant.location, self.before, self.after)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    pub location: Location,
    /// The tool's name for the kind of change.
    pub mutator: String,
    pub status: MutantStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    Killed,
    TimedOut,
    Survived,
    /// No test reaches it.
    NotCovered,
    /// It did not compile, or it broke the run itself.
    Unviable,
    /// It was not tried, for a reason other than time.
    Ignored,
    /// The run ended before its turn did.
    Pending,
}

impl MutantStatus {
    pub fn is_caught(self) -> bool {
        matches!(self, Self::Killed | Self::TimedOut)
    }

    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::NotCovered)
    }
}

/// How many mutants came to each end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    /// Includes those that ran out of time.
    pub caught: usize,
    pub survived: usize,
    pub not_covered: usize,
    pub unviable: usize,
    /// Those that the budget left out.
    pub pending: usize,
}

impl Counts {
    pub fn missed(self) -> usize {
        self.survived + self.not_covered
    }

    /// The percentage caught. Mutants that no test reaches cost no time, so a budget would count
    /// all of them and only some of the rest. The pending are therefore taken to go as the tried did.
    pub fn score(self) -> Option<f64> {
        let tried = self.caught + self.survived;
        if tried == 0 {
            return (self.pending == 0 && self.not_covered > 0).then_some(0.0);
        }
        let reached = tried + self.pending;
        Some((100 * self.caught * reached) as f64 / (tried * (reached + self.not_covered)) as f64)
    }
}

impl FromIterator<MutantStatus> for Counts {
    fn from_iter<I: IntoIterator<Item = MutantStatus>>(statuses: I) -> Self {
        let mut counts = Self::default();
        for status in statuses {
            match status {
                MutantStatus::Killed | MutantStatus::TimedOut => counts.caught += 1,
                MutantStatus::Survived => counts.survived += 1,
                MutantStatus::NotCovered => counts.not_covered += 1,
                MutantStatus::Unviable => counts.unviable += 1,
                MutantStatus::Pending => counts.pending += 1,
                MutantStatus::Ignored => {}
            }
        }
        counts
    }
}

/// What `mutate` prints: a verdict on the tests alone, and every mutant.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct MutationVerdict {
    #[serde(flatten)]
    pub verdict: crate::Verdict,
    /// The percentage caught. Null where none was tried.
    pub score: Option<f64>,
    pub counts: Counts,
    pub mutants: Vec<Bug>,
    pub effort: Effort,
}
