//! Base tests that have no successor.

use std::collections::{HashMap, HashSet};

use truegreen_core::facts::{FilePair, SilenceKind, Test};

use crate::lineage::{Key, Lineage, Located, key};
use crate::pairing::likeness;
use crate::strength::is_within;

/// How many of its words a test must share with a plain function to have become it.
const ALIKE: f64 = 0.8;

pub(crate) enum Removal<'a> {
    /// Its checks are all made by these tests.
    Merged(Vec<usize>),
    /// It is still there, as a function that nothing runs.
    Demoted(Located<'a>),
    WithSubject,
    /// Its name is still in a file that was not fully understood.
    Unread,
    /// It checked nothing, or did not run everywhere.
    Idle,
    /// The change brings other checks in its place.
    Replaced,
    Plain,
}

/// What the change has that could account for a removed test.
pub(crate) struct Remains<'a, 'l> {
    lineage: &'l Lineage<'a>,
    /// The new tests that run, by each check that they make.
    makers: HashMap<Key, Vec<usize>>,
    /// For each file, the tests with new checks that it gained, less the tests that it lost.
    balances: Vec<isize>,
    /// For each file, the functions that are new and that no test calls.
    idle: Vec<Vec<&'a Test>>,
}

impl<'a, 'l> Remains<'a, 'l> {
    pub(crate) fn of(lineage: &'l Lineage<'a>) -> Self {
        let mut makers: HashMap<Key, Vec<usize>> = HashMap::new();
        for (index, is) in lineage.new.iter().enumerate().filter(|(_, is)| is.runs()) {
            is.checks().for_each(|check| makers.entry(key(check)).or_default().push(index));
        }
        let mut balances = vec![0; lineage.code.files.len()];
        for is in lineage.newcomers().filter(|is| is.runs()) {
            balances[is.pair] += isize::from(is.checks().any(|check| lineage.is_novel(check)));
        }
        for (was, successor) in lineage.old.iter().zip(&lineage.successors) {
            balances[was.pair] -= isize::from(successor.is_none());
        }
        let idle = lineage.code.files.iter().map(idle_functions).collect();
        Self { lineage, makers, balances, idle }
    }

    pub(crate) fn explain(&self, was: Located<'a>) -> Removal<'a> {
        let lineage = self.lineage;
        let heirs: Option<Vec<_>> = was.checks().map(|check| lineage.heir(check, None)).collect();
        if let Some(heirs) = heirs.filter(|heirs| !heirs.is_empty()).or_else(|| self.twin(was)) {
            return Removal::Merged(heirs);
        }
        if let Some(function) = self.demoted(was).filter(|_| was.runs()) {
            return Removal::Demoted(function);
        }
        let checked = was.checks().flat_map(|check| &check.subject.0);
        let mut silences = was.test.conduct.silences.iter();
        if is_unread(was, lineage) {
            Removal::Unread
        } else if was.test.words.iter().chain(checked).any(|word| lineage.has_vanished(word)) {
            Removal::WithSubject
        } else if silences.any(|silence| silence.kind != SilenceKind::ExpectedToThrow)
            || was.checks().next().is_none() && !was.test.conduct.may_check_by_method
        {
            Removal::Idle
        } else if self.balances[was.pair] > 0
            || was.checks().any(|check| lineage.novelty.shares_a_call_with(check))
        {
            Removal::Replaced
        } else {
            Removal::Plain
        }
    }

    /// A remaining test that does all that this one did.
    fn twin(&self, was: Located) -> Option<Vec<usize>> {
        let covers = |&index: &usize| {
            let is = self.lineage.new[index];
            let does = |old| {
                let mut actions = is.test.conduct.actions.iter();
                actions.any(|new| is_within(old, new) && new.calls().eq(old.calls()))
            };
            was.checks().all(|old| {
                is.checks().any(|new| new.subject == old.subject && key(new) == key(old))
            }) && was.test.conduct.actions.iter().all(does)
        };
        let makers = was.checks().map(|check| self.makers.get(&key(check)));
        let fewest = makers.min_by_key(|makers| makers.map(Vec::len))??;
        fewest.iter().copied().find(covers).map(|index| vec![index])
    }

    fn demoted(&self, was: Located<'a>) -> Option<Located<'a>> {
        let file = self.lineage.code.files[was.pair].after.as_ref()?;
        let least_checks = was.checks().count().min(1);
        let mut idle =
            self.idle[was.pair].iter().filter(|it| it.conduct.checks.len() >= least_checks);
        let words = Vec::from_iter(&was.test.words);
        let function = idle
            .clone()
            .find(|function| function.shape == was.test.shape)
            .or_else(|| idle.find(|it| likeness(&words, &Vec::from_iter(&it.words)) >= ALIKE));
        function.map(|test| Located { test, file, pair: was.pair })
    }
}

fn is_unread(was: Located, lineage: &Lineage) -> bool {
    lineage.code.files[was.pair].after.as_ref().is_some_and(|file| {
        lineage.code.not_analysed.iter().any(|gap| gap.path == file.path)
            && file.text.contains(was.test.name())
    })
}

fn idle_functions(FilePair { before, after }: &FilePair) -> Vec<&Test> {
    let Some(file) = after else { return Vec::new() };
    let old = before.iter().flat_map(|file| &file.helpers).map(Test::name);
    let used = file.tests.iter().flat_map(|test| {
        let through = test.conduct.checks.iter().flat_map(|check| &check.via);
        through.map(String::as_str).chain(test.words.iter().map(|word| word.as_str()))
    });
    let known: HashSet<&str> = old.chain(used).collect();
    file.helpers.iter().filter(|helper| !known.contains(helper.name())).collect()
}
