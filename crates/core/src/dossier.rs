//! A verdict with what lies behind it and what came before it, for the outputs that show more.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::mutation::{Counts, Mutant};
use crate::setup::Entry;
use crate::{Decision, Figures, Location, Metric, Profile, Tally, TestStatus, Verdict};

#[derive(Debug, Clone)]
pub struct Dossier {
    /// The name of the project's folder.
    pub project: String,
    pub verdict: Verdict,
    /// `None` for a run of which only the verdict was kept.
    pub particulars: Option<Particulars>,
    pub currency: Currency,
    /// The oldest first.
    pub runs: Vec<PastRun>,
    /// The oldest first.
    pub baselines: Vec<PastBaseline>,
    pub changelog: Vec<Entry>,
}

/// Whether a verdict still describes the files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Currency {
    Current,
    EditedSince,
    EditedDuring,
}

/// What was judged, as it was then.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Particulars {
    /// Only those that reported tests.
    pub steps: Vec<StepTests>,
    pub files: Vec<FileDiff>,
    /// Those of the changed lines.
    pub mutants: Vec<TriedMutant>,
}

impl Particulars {
    /// The changed lines that the tests ran, of those that were measured.
    pub fn changed_lines(&self) -> Tally {
        self.files.iter().map(|file| file.covered).sum()
    }

    pub fn mutant_counts(&self) -> Counts {
        self.mutants.iter().map(|tried| tried.mutant.status).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepTests {
    pub tier: String,
    pub step: String,
    pub tests: Vec<ListedTest>,
}

/// A test, or a failure around tests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedTest {
    pub id: String,
    pub suite: String,
    pub status: TestStatus,
    pub is_case: bool,
    pub location: Option<Location>,
    /// The failure's own message, or the reason for a skip.
    pub message: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FileDiff {
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a deleted one.
    pub after: Option<String>,
    pub added: usize,
    pub removed: usize,
    /// Of the added lines.
    pub covered: Tally,
    /// Stretches of edits, each with a few lines around it.
    pub hunks: Vec<Vec<DiffLine>>,
    /// Why some or all of its lines are not here.
    pub omission: Option<String>,
}

impl FileDiff {
    pub fn path(&self) -> &str {
        self.after.as_deref().or(self.before.as_deref()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    /// Its number at the base. `None` for an added line.
    pub before: Option<u32>,
    /// `None` for a removed line.
    pub after: Option<u32>,
    pub text: String,
    /// Known only of added lines that a report measured.
    pub is_covered: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriedMutant {
    pub mutant: Mutant,
    /// The line with the bug in it, where that is known.
    pub after: Option<String>,
}

/// By tier.
pub type Levels = BTreeMap<String, BTreeMap<Metric, f64>>;

/// The little of a run that trends need, which is kept for longer than the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastRun {
    pub finished_at: String,
    pub decision: Decision,
    pub summary: String,
    /// Empty for a fast run, which runs only some tests, and so would show as a fall.
    pub levels: Levels,
}

impl From<&Verdict> for PastRun {
    fn from(verdict: &Verdict) -> Self {
        let whole = verdict.tiers.iter().filter(|_| verdict.receipt.profile > Profile::Fast);
        Self {
            finished_at: verdict.receipt.finished_at.clone(),
            decision: verdict.decision,
            summary: verdict.summary.clone(),
            levels: levels(whole.map(|tier| (&tier.name, &tier.metrics))),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct PastBaseline {
    pub id: String,
    pub levels: Levels,
}

impl From<crate::Baseline> for PastBaseline {
    fn from(baseline: crate::Baseline) -> Self {
        Self { levels: levels(baseline.tiers.iter()), id: baseline.id }
    }
}

fn levels<'a>(tiers: impl Iterator<Item = (&'a String, &'a Figures)>) -> Levels {
    let measured = |figures: &Figures| {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, figures.get(metric)?))).collect()
    };
    tiers.map(|(name, figures)| (name.clone(), measured(figures))).collect()
}
