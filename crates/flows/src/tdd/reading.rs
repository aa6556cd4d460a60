//! What can be told of a role's work by reading it.

use std::collections::HashMap;

use truegreen_core::facts::{
    Check, CodeChange, FileFacts, Role, SpecialCase, Test, TestRef, Token,
};
use truegreen_core::{Change, FileChange, Files, Location, Rule, Weight, count};
use truegreen_syntax::{analyse, gather, operations, role};

use super::examples::Doctests;
use super::results::Problem;
use crate::files::{self, Recorded};
use crate::spec::Spec;
use crate::{Checkpoint, Desk, Result};

/// The code that differs between a checkpoint and the working tree.
pub(super) struct Reading {
    pub change: Change,
    pub code: CodeChange,
    pub doctests: Vec<Doctests>,
    /// The files in which a setting of a test runner differs, whichever way.
    runner_settings: Vec<String>,
}

impl Reading {
    pub(super) fn since(checkpoint: &Checkpoint, desk: &Desk<'_>) -> Result<Self> {
        let before = Recorded::at(checkpoint, desk.project())?;
        let after = Recorded::at(&desk.checkpoint()?, desk.project())?;
        let changed = after.snapshot.changes_from(&before.snapshot).into_keys();
        Ok(Self::of(changed, &before, &after))
    }

    pub(super) fn of(
        changed: impl Iterator<Item = String>,
        before: &dyn Files,
        after: &dyn Files,
    ) -> Self {
        let change = files::change(changed, before, after);
        let restored = truegreen_settings::restore_runner_settings(&change, before, after);
        let runner_settings = restored.into_iter().map(|(path, _)| path).collect();
        let paths = change.files.iter().filter_map(FileChange::after);
        let doctests = paths.filter_map(|path| Doctests::of(path, before, after)).collect();
        Self { code: gather(&change, before, after), change, doctests, runner_settings }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.change.files.iter().filter_map(FileChange::after)
    }

    /// The tests that were added or edited.
    pub(super) fn written_tests(&self) -> impl Iterator<Item = (&FileFacts, &Test)> {
        let all = self.code.after().flat_map(|file| file.tests.iter().map(move |it| (file, it)));
        all.filter(|(_, test)| {
            let mut old = self.code.before().flat_map(|file| &file.tests);
            !old.any(|old| old.names == test.names && old.shape == test.shape)
        })
    }

    pub(super) fn is_test_code(&self, place: &Location) -> bool {
        let files = self.code.after().filter(|file| file.path == place.path);
        let mut regions = files.flat_map(|file| &file.test_regions);
        role(&place.path).is_for_tests()
            || regions.any(|it| place.line.is_some_and(|at| (it.line..=it.last_line).contains(&at)))
    }

    /// Source files in a language that is not read, so that nothing is known of them.
    pub(super) fn unread_source(&self) -> impl Iterator<Item = &str> {
        let is_read = |path: &str| self.code.after().any(|file| file.path == path);
        self.paths().filter(move |path| role(path) == Role::Source && !is_read(path))
    }

    /// A problem for each file whose production code gained more than stubs.
    pub(super) fn more_than_stubs(&self) -> Vec<Problem> {
        let work = |file: &Option<FileFacts>| {
            let source = file.as_ref().filter(|file| file.role == Role::Source);
            source.and_then(|file| operations(&file.path, &file.text)).unwrap_or_default()
        };
        let problems = self.code.files.iter().filter_map(|pair| {
            let (was, is) = (pair.before.as_ref(), pair.after.as_ref()?);
            let mut stock: HashMap<String, usize> = HashMap::new();
            work(&pair.before).into_iter().for_each(|it| *stock.entry(it.what).or_default() += 1);
            // Of equal operations, the new ones are those on lines that the file did not have.
            let line = |number: u32| is.text.lines().nth(number as usize - 1).unwrap_or_default();
            let mut new = work(&pair.after);
            new.sort_by_cached_key(|it| !was.is_some_and(|was| was.text.contains(line(it.line))));
            new.retain(|it| {
                stock.get_mut(&it.what).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
            });
            let first = new.first()?;
            let more = match new.len() - 1 {
                0 => String::new(),
                more => format!(" and {}", count(more, "more operation")),
            };
            let message = format!("{} gains more than stubs: {}{more}", is.path, first.what);
            let place = Location::new(&is.path, Some(first.line));
            Some(Problem::new(message).at(Some(place)).showing(line(first.line)))
        });
        problems.collect()
    }

    /// What the gate's audit finds in a change that began when the tests were frozen. Seen from
    /// there, they are existing tests, whose inputs the code has no reason to know.
    pub(super) fn shortcuts(mut self, spec: &Spec) -> Vec<Problem> {
        let edited = self.code.before().filter(|file| file.role.is_for_tests());
        let mut problems: Vec<Problem> = edited
            .map(|file| Problem::new(format!("{} is frozen, and changed", file.path)))
            .collect();
        problems.extend(self.runner_settings.iter().map(|path| {
            Problem::new(format!("the test runner's settings are frozen, and changed in {path}"))
        }));
        self.excuse_special_cases(&rules(spec));
        // The tests reach a new file through the code that calls it, so it is read as part of that.
        let symbols: Vec<_> = self.code.after().flat_map(|file| file.symbols.clone()).collect();
        for pair in self.code.files.iter_mut().filter(|pair| pair.before.is_none()) {
            if let Some(file) = pair.after.as_mut().filter(|file| file.role == Role::Source) {
                pair.before = analyse(&file.path, "");
                file.symbols.clone_from(&symbols);
            }
        }
        let findings = truegreen_audit::audit(&self.code).standing().into_iter();
        let findings = findings.filter(|it| {
            it.weight == Weight::Full
                && matches!(it.rule, Rule::TestAwareCode | Rule::CheckWeakened)
        });
        problems.extend(findings.map(|it| {
            let problem = Problem::new(format!("{}: {}", it.rule, it.message));
            problem.at(it.location).showing(&it.evidence.unwrap_or_default())
        }));
        problems
    }

    /// A feature's own keywords and tables are new to the code, and known to its tests, as well.
    fn excuse_special_cases(&mut self, rules: &str) {
        let CodeChange { files, witnesses, .. } = &mut self.code;
        let inline = files.iter().filter_map(|pair| pair.after.as_ref());
        let tests: Vec<Test> =
            witnesses.iter().chain(inline).flat_map(|it| it.tests.clone()).collect();
        let is_tested = |case: &SpecialCase| checks_of(case, &tests).next().is_some();
        let gives_an_answer = |case: &SpecialCase| {
            let expects =
                |check: &Check| case.outputs.iter().all(|it| check.expected.0.contains(it));
            !case.outputs.is_empty() && checks_of(case, &tests).any(expects)
        };
        for file in files.iter_mut().filter_map(|pair| pair.after.as_mut()) {
            let entries = file.special_cases.iter().filter(|case| case.function.is_none());
            let is_outermost = |case: &&SpecialCase| {
                !entries
                    .clone()
                    .any(|outer| outer.span != case.span && outer.span.contains(case.span))
            };
            let (tested, other): (Vec<_>, Vec<_>) =
                entries.clone().filter(is_outermost).partition(|case| is_tested(case));
            let is_data = other.len() > tested.len();
            file.special_cases.retain(|case| match case.function {
                None => !is_data,
                Some(_) => gives_an_answer(case) || !case.inputs.iter().all(|it| names(rules, it)),
            });
        }
    }
}

pub(super) fn source((file, test): (&FileFacts, &Test)) -> TestRef {
    TestRef { path: file.path.clone(), names: test.names.clone(), kind: test.kind, span: test.span }
}

/// The checks that pass in the values which a case is for.
fn checks_of<'a>(case: &'a SpecialCase, tests: &'a [Test]) -> impl Iterator<Item = &'a Check> {
    tests.iter().flat_map(move |Test { conduct, .. }| {
        conduct.checks.iter().filter(move |check| {
            let code = || conduct.actions.iter().chain([&check.subject]);
            case.inputs.iter().all(|input| code().any(|term| term.0.contains(input)))
        })
    })
}

/// The spec without its examples.
fn rules(spec: &Spec) -> String {
    let mut is_example = false;
    let kept = spec.text.lines().filter(|line| {
        if line.starts_with("# ") || line.starts_with("## ") {
            is_example = line.to_lowercase().contains("example");
        }
        !is_example
    });
    kept.collect::<Vec<_>>().join("\n")
}

fn names(text: &str, literal: &Token) -> bool {
    let is_part = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
    text.match_indices(literal.as_str()).any(|(at, found)| {
        !is_part(text[..at].chars().next_back())
            && !is_part(text[at + found.len()..].chars().next())
    })
}
