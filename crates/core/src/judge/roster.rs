//! The results of one run, to be looked up.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::{Report, Suites, TestResult};

pub(super) struct Roster<'a> {
    by_id: HashMap<&'a str, &'a TestResult>,
    pub failed_suites: Suites<'a>,
    /// Whatever stands before a bracket in an id.
    stems: OnceCell<HashSet<&'a str>>,
}

impl<'a> Roster<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        Self {
            by_id: report.tests.iter().map(|test| (test.id.as_str(), test)).collect(),
            failed_suites: Suites::among(report.failures()),
            stems: OnceCell::new(),
        }
    }

    pub(super) fn get(&self, id: &str) -> Option<&'a TestResult> {
        self.by_id.get(id).copied()
    }

    /// Whether `test` is a row or a subtest of a test that is still here.
    pub(super) fn has_other_cases(&self, test: &TestResult) -> bool {
        // .NET puts a row's values after its method's name, as in a call.
        let called = test.id.split_once('(').filter(|(stem, _)| !stem.trim_end().contains(' '));
        let stem = called.or(test.id.split_once('[')).map(|(stem, _)| stem);
        let mut parents =
            test.id.rmatch_indices(['/', '>']).map(|(end, _)| test.id[..end].trim_end());
        parents.any(|parent| self.get(parent).is_some_and(TestResult::is_case))
            || stem.is_some_and(|stem| self.stems().contains(stem))
    }

    fn stems(&self) -> &HashSet<&'a str> {
        let stems = |id: &'a str| id.match_indices(['[', '(']).map(|(end, _)| &id[..end]);
        self.stems.get_or_init(|| self.by_id.keys().copied().flat_map(stems).collect())
    }
}
