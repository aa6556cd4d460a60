//! How well the tests protect given lines, whoever changed them last.
//!
//! Both the question and the answer are plain records, so that a study can run in a sandbox.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use truegreen_core::mutation::{Bug, MutantStatus};
use truegreen_core::{Coverage, Evidence, NotMeasured, Policy, TierEvidence, Verdict, judge};

use crate::audit::{Reading, complete_touched};
use crate::check::receipt;
use crate::mutate::MutationOptions;
use crate::outset::Outset;
use crate::record::Run;
use crate::{Against, CheckOptions, Engine, Result};

/// Line numbers, by path.
pub type Lines = BTreeMap<String, Vec<u32>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inquiry {
    /// In order, as the working tree numbers them.
    pub lines: Lines,
    /// For the mutants.
    pub budget_seconds: u64,
    /// How often to run the tests that differ from the current revision's.
    pub runs: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Study {
    /// Against the current revision, under the default rules whatever the project's config says.
    pub verdict: Verdict,
    /// Whether each line ran, of those that a coverage tool measured.
    pub ran: BTreeMap<String, BTreeMap<u32, bool>>,
    pub mutants: Vec<Tried>,
    pub repeated: Vec<Repeated>,
    pub not_measured: Vec<NotMeasured>,
}

/// A mutant, and what became of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tried {
    pub path: String,
    pub line: u32,
    pub before: String,
    pub after: String,
    pub status: MutantStatus,
    pub caught_by: Option<String>,
}

/// A new or edited test, or a whole step where none can be told apart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeated {
    pub id: String,
    /// How many times running it passed.
    pub passes: usize,
    /// What it said on the run that ended the series.
    pub failure: Option<String>,
}

impl Engine {
    /// Leaves no receipt.
    pub fn study(&self, inquiry: &Inquiry) -> Result<Study> {
        let options = CheckOptions {
            against: Against::Revision("HEAD".to_owned()),
            mutation: MutationOptions { budget: Some(Duration::from_secs(inquiry.budget_seconds)) },
            ..CheckOptions::default()
        };
        let outset = self.set_out(&options, &|_| {})?;
        let Outset { survey, plan, .. } = &outset;
        let run = Run::start(self.project.store())?;
        let reading = Reading::of(survey, &plan.policy)?;
        let lab = outset.lab(&reading, &run, &|_| {});
        let mut evidence = lab.measure()?.evidence;
        complete_touched(survey, &mut evidence);
        evidence.findings.extend(plan.findings.iter().chain(&reading.findings).cloned());
        evidence.not_measured.extend(plan.not_measured.iter().cloned());
        let repeated = lab.repeat_new_tests(&evidence, inquiry.runs)?;

        let mut asked = evidence.clone();
        asked.audit.changed_lines.clone_from(&inquiry.lines);
        let trial = lab.try_mutants(&asked, true)?;
        (evidence.trial.losses, evidence.trial.is_thorough) = (trial.losses, true);
        let verdict = judge(&Policy::default(), &evidence, receipt(survey, plan.profile, true));

        let gaps = trial.tiers.iter().flat_map(|tier| &tier.gaps).chain(&trial.unmeasured);
        Ok(Study {
            ran: lines_run(&evidence, &inquiry.lines),
            not_measured: verdict.not_measured.iter().chain(gaps).cloned().collect(),
            mutants: trial.tiers.into_iter().flat_map(|it| it.mutants).map(Tried::from).collect(),
            verdict,
            repeated,
        })
    }
}

fn lines_run(evidence: &Evidence, lines: &Lines) -> BTreeMap<String, BTreeMap<u32, bool>> {
    let mut all = Coverage::default();
    let reports = evidence.tiers.iter().filter_map(TierEvidence::coverage);
    reports.filter(|report| report.trouble.is_empty()).for_each(|report| all.absorb(report));
    let each = lines.iter().filter_map(|(path, lines)| {
        let file = all.files.get(path)?;
        let measured = lines.iter().filter_map(|&line| Some((line, file.is_covered(line)?)));
        Some((path.clone(), measured.collect()))
    });
    each.collect()
}

impl From<Bug> for Tried {
    fn from(Bug { mutant, before, after, caught_by, .. }: Bug) -> Self {
        let (path, line) = (mutant.location.path, mutant.location.line.unwrap_or_default());
        Self { path, line, before, after, status: mutant.status, caught_by }
    }
}
