//! The evidence behind a verdict that is worth showing, read just as the rules read it.

use super::{mutation, touched};
use crate::dossier::{FileDiff, ListedTest, Particulars, StepTests};
use crate::{Evidence, Tally, TestResult};

impl Particulars {
    /// `files` must have been read before any step ran.
    pub fn new(mut files: Vec<FileDiff>, evidence: &Evidence) -> Self {
        let measured = touched::measured_lines(evidence);
        for file in &mut files {
            let Some(lines) = file.after.as_deref().and_then(|path| measured.get(path)) else {
                continue;
            };
            file.covered = lines.values().map(|is_covered| Tally::of(1, *is_covered)).sum();
            for line in file.hunks.iter_mut().flatten().filter(|line| line.before.is_none()) {
                line.is_covered = line.after.and_then(|number| lines.get(&number).copied());
            }
        }
        let steps = evidence.tiers.iter().flat_map(|tier| {
            let with_tests = tier.steps.iter().filter(|step| !step.run.report.tests.is_empty());
            with_tests.map(|step| StepTests {
                tier: tier.name.clone(),
                step: step.step.name.clone(),
                tests: step.run.report.tests.iter().map(listed).collect(),
            })
        });
        Self { steps: steps.collect(), files, mutants: mutation::tried(evidence) }
    }
}

fn listed(test: &TestResult) -> ListedTest {
    ListedTest {
        id: test.id.clone(),
        suite: test.suite.clone(),
        status: test.status,
        is_case: test.is_case(),
        location: test.location.clone(),
        message: test.message().to_owned(),
    }
}
