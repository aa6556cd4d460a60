//! Tests that the change itself wrote and that a check saw fail.
//!
//! The base knows nothing of them, so removing or loosening one would otherwise leave no trace.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use truegreen_core::facts::{CodeChange, Fate, FileFacts, TestFate};
use truegreen_core::{
    Change, Definitions, Evidence, FileChange, Files, Finding, MemoryFiles, Rule, StepEvidence,
    TestResult, TestStatus, defines, excerpt,
};
use truegreen_syntax::role;

use crate::survey::Survey;

const MOST_REMEMBERED: usize = 200;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SeenFailures {
    tests: Vec<SeenFailure>,
    /// The text of each file that defines one, as it was when the first of them failed.
    files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct SeenFailure {
    tier: String,
    step: String,
    test: TestResult,
    /// The key in `files`, and the path. `None` in a language that is not analysed.
    source: Option<(String, String)>,
}

impl SeenFailures {
    pub(crate) fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    /// Returns a finding for each remembered test that was since weakened, and remembers the new failures.
    pub(crate) fn review(
        &mut self,
        survey: &Survey<'_>,
        code: &CodeChange,
        evidence: &Evidence,
    ) -> Vec<Finding> {
        let steps = || {
            evidence
                .tiers
                .iter()
                .flat_map(|tier| tier.steps.iter().map(move |step| (&tier.name, step)))
        };
        let fates = fates_since(survey, &self.files);
        let mut findings: Vec<Finding> = Vec::new();
        self.tests.retain(|seen| {
            let step =
                steps().find(|(tier, step)| **tier == seen.tier && step.step.name == seen.step);
            let Some((_, step)) = step.filter(|(_, step)| step.run.is_complete()) else {
                return true;
            };
            let is_narrowed =
                evidence.tiers.iter().any(|tier| tier.name == seen.tier && tier.is_narrowed);
            if is_narrowed && step.run.report.tests.iter().all(|test| test.id != seen.test.id) {
                return true;
            }
            let fate = seen.source.as_ref().and_then(|(key, _)| {
                fates.get(key)?.iter().find(|fate| defines(&fate.base, &seen.test))
            });
            let finding =
                seen.finding(fate, step).filter(|_| !is_told_already(evidence, &seen.test));
            let is_weakened = finding.is_some();
            findings.extend(finding.filter(|new| findings.iter().all(|known| known.id != new.id)));
            // One that passes as it was, or with a corrected expectation, has nothing more to tell.
            is_weakened
                || step
                    .run
                    .report
                    .failures()
                    .any(|test| test.id == seen.test.id || test.encloses(&seen.test))
        });
        let sources = code
            .after()
            .flat_map(|file| file.tests.iter().map(move |test| (test.reference(&file.path), file)));
        let sources = Vec::from_iter(sources);
        let written = Definitions::new(sources.iter().map(|(source, file)| (source, *file)));
        for (tier, step) in steps() {
            let old: HashSet<&String> = step.base.tests().iter().map(|test| &test.id).collect();
            for test in step.run.report.failures().filter(|test| test.is_case()) {
                let file = written.first(test);
                if file.is_some() || step.base.run().is_some() && !old.contains(&test.id) {
                    self.remember(tier, step, test, file);
                }
            }
        }
        self.files.retain(|key, _| {
            self.tests.iter().any(|seen| seen.source.as_ref().is_some_and(|(own, _)| own == key))
        });
        findings
    }

    fn remember(
        &mut self,
        tier: &str,
        step: &StepEvidence,
        test: &TestResult,
        file: Option<&FileFacts>,
    ) {
        if self.tests.len() >= MOST_REMEMBERED
            || self.tests.iter().any(|seen| seen.tier == tier && seen.test.id == test.id)
        {
            return;
        }
        let source = file.map(|file| {
            let key = format!("{}\n{}", file.path, truegreen_core::digest([&file.text]));
            self.files.insert(key.clone(), file.text.clone());
            (key, file.path.clone())
        });
        self.tests.push(SeenFailure {
            tier: tier.to_owned(),
            step: step.step.name.clone(),
            test: test.clone(),
            source,
        });
    }
}

/// Whether the test was weakened since the base too, which the audit and the replay then judge.
fn is_told_already(evidence: &Evidence, test: &TestResult) -> bool {
    let mut fates = evidence.audit.code.tests.iter().filter(|fate| defines(&fate.base, test));
    fates.any(|fate| matches!(fate.fate, Fate::Weakened | Fate::Silenced | Fate::Removed { .. }))
}

/// What became of the tests of each remembered file, by its key. All are audited at once, but for
/// further versions of one file.
fn fates_since(
    survey: &Survey<'_>,
    files: &BTreeMap<String, String>,
) -> BTreeMap<String, Vec<TestFate>> {
    let mut waiting = Vec::from_iter(files.keys());
    let mut fates: BTreeMap<String, Vec<TestFate>> = BTreeMap::new();
    while !waiting.is_empty() {
        let mut keys = BTreeMap::new();
        waiting.retain(|key| {
            *keys.entry(key.rsplit_once('\n').map_or("", |(path, _)| path)).or_insert(*key) != *key
        });
        let then = MemoryFiles::from_iter(keys.iter().map(|(path, key)| (*path, &files[*key])));
        for fate in audit_since(survey, &then) {
            if let Some(key) = keys.get(fate.base.path.as_str()) {
                fates.entry((*key).clone()).or_default().push(fate);
            }
        }
    }
    fates
}

/// Their tests may have moved to any test file of the change.
fn audit_since(survey: &Survey<'_>, then: &MemoryFiles) -> Vec<TestFate> {
    let own = then.paths().iter().map(|path| match survey.subject.contains(path) {
        true => FileChange::Edited(path.clone()),
        false => FileChange::Deleted(path.clone()),
    });
    let written = survey.change.files.iter().filter_map(FileChange::after);
    let others = written.filter(|other| !then.contains(other) && role(other).is_for_tests());
    let change = Change {
        files: others.map(|other| FileChange::Added(other.to_owned())).chain(own).collect(),
    };
    truegreen_audit::audit(&truegreen_syntax::gather(&change, then, &survey.subject)).tests
}

impl SeenFailure {
    fn finding(&self, fate: Option<&TestFate>, step: &StepEvidence) -> Option<Finding> {
        let now = step
            .run
            .report
            .tests
            .iter()
            .find(|test| test.id == self.test.id || test.encloses(&self.test));
        let phrase = match (fate.map(|fate| (fate.fate, fate)), now.map(|test| test.status)) {
            (_, Some(TestStatus::Failed)) => return None,
            (Some((Fate::Weakened | Fate::Silenced | Fate::Removed { .. }, fate)), _) => {
                fate.phrase.as_str()
            }
            (_, Some(TestStatus::Skipped)) => "is now skipped",
            (None, None) => "no longer runs",
            _ => return None,
        };
        let own = fate.and_then(|fate| fate.finding.as_ref());
        let name = fate.and_then(|fate| fate.base.names.last()).unwrap_or(&self.test.id);
        let message =
            format!("{} failed in an earlier check of this task, and {phrase}", self.test.id);
        let evidence = [
            Some(excerpt(self.test.message(), 6)),
            own.and_then(|finding| finding.evidence.clone()),
        ];
        let finding = Finding::new(
            Rule::CheckWeakened,
            &["seen to fail", &self.test.suite, name, phrase, own.map_or("", |own| &own.id)],
            message,
        );
        let finding =
            finding.at(own.and_then(|own| own.location.clone()).or(self.test.location.clone()));
        Some(
            finding
                .showing(evidence.into_iter().flatten().collect::<Vec<_>>().join("\n"))
                .of_tier(&self.tier),
        )
    }
}
