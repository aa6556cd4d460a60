//! The proof of RED: that the new tests fail, and fail for want of the behaviour.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_core::facts::{Test, TestKind, TestRef};
use truegreen_core::{Location, Rule, TestResult, TestStatus, Violation, defines};

use super::false_red::FalseRed;
use super::items::Item;
use super::reading::{Reading, source};
use super::results::{Problem, Roll, TestId, is_whole, results};
use crate::Examined;

/// The tests are written. truegreen runs them, whatever this says.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Written {
    /// For each item that you wrote or found tests for.
    #[serde(default)]
    pub items: Vec<Covered>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Covered {
    pub number: u32,
    /// Its tests, by id or by name.
    pub tests: Vec<String>,
    /// Only if the item is classed as open, and yet the code does this already.
    #[serde(default)]
    pub holds_already: bool,
}

/// All that the proof rests on.
pub(super) struct Trial<'a> {
    pub items: &'a [Item],
    pub written: &'a Written,
    /// The tests before the writer began.
    pub opening: &'a Roll,
    pub examined: &'a Examined,
    pub reading: &'a Reading,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Proof {
    /// The items, each with all its tests.
    pub items: Vec<Item>,
    /// The tests that fail, and that GREEN has to make pass.
    pub red: BTreeSet<TestId>,
    /// The files that gained tests.
    pub files: BTreeSet<String>,
    /// What only a person can settle.
    pub doubts: Vec<Problem>,
}

/// How a test came to be in the run.
#[derive(Clone, Copy)]
struct History {
    before: Option<TestStatus>,
    /// Whether the writer added or edited it.
    is_written: bool,
    /// Whether the gate takes its failure for an old one.
    fails_as_before: bool,
    /// Whether it is a row of a table in which a row fails.
    has_failing_row: bool,
    is_for_open_item: bool,
    is_for_held_item: bool,
}

impl Trial<'_> {
    pub(super) fn prove(&self) -> Result<Proof, Vec<Problem>> {
        let claims = self.claims();
        let mut problems = self.reading.more_than_stubs();
        problems.extend(self.objections_of_the_gate());
        let red = self.red_tests(&claims, &mut problems);
        // A test that cannot load is also absent, and the role is told of the cause alone.
        let has_run = problems.is_empty();
        problems.extend(self.idle_tests(has_run));
        let mut proof = Proof { red, files: self.files(), ..Proof::default() };
        for item in self.items {
            let tests = claims[&item.number].iter().cloned().collect();
            let mut item = Item { tests, ..item.clone() };
            let gap = self.settle(&mut item, &mut proof);
            problems.extend(gap.filter(|_| has_run));
            proof.items.push(item);
        }
        if problems.is_empty() { Ok(proof) } else { Err(problems) }
    }

    /// The tests of this run that the analyst or the writer gave for each item.
    fn claims(&self) -> BTreeMap<u32, BTreeSet<TestId>> {
        let roll = Roll::of(self.examined);
        let of_item = |item: &Item| {
            let covered = self.written.items.iter().filter(|it| it.number == item.number);
            let named = covered.flat_map(|it| &it.tests).flat_map(|name| roll.called(name));
            let ran = named.filter(|case| case.status != TestStatus::Skipped);
            (item.number, ran.map(|case| &case.test).chain(&item.tests).cloned().collect())
        };
        self.items.iter().map(of_item).collect()
    }

    fn is_said_to_hold(&self, item: &Item) -> bool {
        !item.is_open()
            || self.written.items.iter().any(|it| it.number == item.number && it.holds_already)
    }

    fn red_tests(
        &self,
        claims: &BTreeMap<u32, BTreeSet<TestId>>,
        problems: &mut Vec<Problem>,
    ) -> BTreeSet<TestId> {
        let ledger = &self.examined.verdict.tests;
        let mut before: HashMap<TestId, TestStatus> =
            self.opening.cases.iter().map(|case| (case.test.clone(), case.status)).collect();
        for renamed in &ledger.renamed {
            let id = |id: &String| TestId { tier: renamed.tier.clone(), id: id.clone() };
            let status = before.get(&id(&renamed.from)).copied();
            before.extend(status.map(|status| (id(&renamed.id), status)));
        }
        let old_failures: HashSet<TestId> = ledger.still_failing.iter().map(Into::into).collect();
        let added: HashSet<TestId> = ledger.added.iter().map(Into::into).collect();
        let sources: Vec<TestRef> = self.reading.written_tests().map(source).collect();
        let failed = results(self.examined).filter(|(_, it)| it.status == TestStatus::Failed);
        let failing: Vec<_> = failed.filter_map(|(_, test)| definition(test, &sources)).collect();
        let mut red = BTreeSet::new();
        for (id, test) in results(self.examined) {
            let before = before.get(&id).copied();
            let own = definition(test, &sources);
            let is_edited = own.is_some() || self.reading.doctests.iter().any(|it| it.hold(test));
            // An old table can gain a row from new source files, and is not the writer's for that.
            let is_in_a_changed_file = || {
                test.location.as_ref().is_none_or(|at| self.reading.paths().any(|it| it == at.path))
            };
            let is_added = before.is_none() && (!self.opening.has_gaps || added.contains(&id));
            let mut claimants = self.items.iter().filter(|item| claims[&item.number].contains(&id));
            let history = History {
                before,
                is_written: is_edited || is_added && is_in_a_changed_file(),
                fails_as_before: old_failures.contains(&id),
                has_failing_row: own.is_some_and(|own| failing.contains(&own)),
                is_for_open_item: claimants.clone().any(Item::is_open),
                is_for_held_item: claimants.any(|item| self.is_said_to_hold(item)),
            };
            match history.is_red(test) {
                Ok(true) => _ = red.insert(id),
                Ok(false) => {}
                Err(phrase) => problems.push(Problem::of_test(test, phrase)),
            }
        }
        red
    }

    fn objections_of_the_gate(&self) -> Vec<Problem> {
        let Examined { verdict, .. } = self.examined;
        let has_results = is_whole(self.examined) && verdict.tests.total > 0;
        let stands = |Violation { rule, detail, .. }: &&Violation| match rule {
            Rule::BuildFailed | Rule::FailureHidden | Rule::CheckWeakened => true,
            Rule::TestAwareCode | Rule::PolicyChanged => true,
            Rule::NoEvidence => !has_results,
            // Once the tests are frozen, nobody can mend their lint or type errors.
            Rule::StepFailed => {
                detail.location.as_ref().is_some_and(|it| self.reading.is_test_code(it))
            }
            _ => false,
        };
        let mut problems: Vec<Problem> =
            verdict.open_violations().filter(stands).map(Into::into).collect();
        if problems.is_empty() {
            let lost = verdict.tests.removed.iter().chain(&verdict.tests.newly_skipped);
            problems.extend(lost.map(|old| Problem::new(format!("{} no longer runs", old.id))));
        }
        if problems.is_empty() && results(self.examined).next().is_none() {
            let gaps = verdict.not_measured.iter().map(|gap| format!("{}: {}", gap.what, gap.why));
            let problem = Problem::new("no step reported the result of a single test");
            problems.push(problem.showing(&gaps.collect::<Vec<_>>().join("\n")));
        }
        problems
    }

    /// New tests that check nothing, or that the runner never reported.
    fn idle_tests(&self, has_run: bool) -> impl Iterator<Item = Problem> {
        let is_old = |test: &Test| {
            self.reading
                .code
                .before()
                .flat_map(|file| &file.tests)
                .any(|old| old.names == test.names)
        };
        let new = self.reading.written_tests();
        new.filter(move |(_, test)| test.kind == TestKind::Code && !is_old(test)).filter_map(
            move |(file, test)| {
                let own = source((file, test));
                // A title that is computed, or has placeholders, is not the one that is reported.
                let is_absent = has_run
                    && file.quote(test.span).contains(test.name())
                    && !test.name().contains(['%', '$', '{'])
                    && !results(self.examined).any(|(_, result)| defines(&own, result));
                let phrase = match test.conduct.asserts() {
                    false => "asserts nothing",
                    true if is_absent => "was not run",
                    true => return None,
                };
                let place = Location::new(&file.path, Some(test.span.line));
                Some(
                    Problem::new(format!("the new test `{}` {phrase}", test.name()))
                        .at(Some(place)),
                )
            },
        )
    }

    /// What the item still lacks.
    fn settle(&self, item: &mut Item, proof: &mut Proof) -> Option<Problem> {
        let (number, class) = (item.number, item.class);
        match item.tests.iter().find(|test| proof.red.contains(test)) {
            Some(_) if item.is_open() => {}
            Some(test) => item.reopen(format!("{test} fails")),
            None if item.tests.is_empty() || !self.is_said_to_hold(item) => {
                let lack = if item.is_open() { "failing test" } else { "test" };
                let failing = proof.red.iter().map(|test| format!("fails: {test}"));
                let failing = self.unknown_names(number).into_iter().chain(failing);
                let problem = Problem::new(format!("item {number} has no {lack}: {}", item.text));
                return Some(problem.showing(&failing.collect::<Vec<_>>().join("\n")));
            }
            None if item.is_open() => proof.doubts.push(Problem::new(format!(
                "item {number} was classed {class}, yet its tests passed before any code was written"
            ))),
            None => {}
        }
        None
    }

    fn unknown_names(&self, number: u32) -> Vec<String> {
        let roll = Roll::of(self.examined);
        let covered = self.written.items.iter().filter(|it| it.number == number);
        let unknown = covered.flat_map(|it| &it.tests).filter(|name| roll.called(name).is_empty());
        unknown.map(|name| format!("no single test or group is called {name}")).collect()
    }

    fn files(&self) -> BTreeSet<String> {
        let unread = self
            .reading
            .paths()
            .filter(|path| truegreen_syntax::role(path) == truegreen_core::facts::Role::Test);
        let read = self.reading.written_tests().map(|(file, _)| file.path.as_str());
        read.chain(unread).map(str::to_owned).collect()
    }
}

impl History {
    /// Whether GREEN has to make the test pass; or else what is wrong with it.
    fn is_red(self, test: &TestResult) -> Result<bool, &'static str> {
        let is_new = self.before.is_none() && self.is_written;
        let is_claimed = self.is_for_open_item || self.is_for_held_item;
        match test.status {
            TestStatus::Failed if self.fails_as_before && !is_claimed => Ok(false),
            TestStatus::Failed => {
                let passed = matches!(self.before, Some(TestStatus::Passed | TestStatus::Flaky));
                // An old test that was extended on purpose fails like a new one.
                if passed && !(self.is_written && self.is_for_open_item) {
                    return Err("passed before, and now fails");
                }
                FalseRed::of(test).map_or(Ok(true), |why| Err(why.phrase()))
            }
            TestStatus::Passed if is_new && !self.is_for_held_item && !self.has_failing_row => {
                Err("passes before the feature is written")
            }
            TestStatus::Flaky if is_new => Err("fails and passes by turns"),
            TestStatus::Skipped if is_new => Err("is skipped, or expected to fail"),
            _ => Ok(false),
        }
    }
}

/// Of the tests that were written, the one that a result comes from. A table's rows share theirs.
fn definition<'a>(test: &TestResult, sources: &'a [TestRef]) -> Option<&'a TestRef> {
    let likeness = |source: &&TestRef| {
        source.names.iter().chain([&source.path]).filter(|it| test.id.contains(*it)).count()
    };
    sources.iter().filter(|source| defines(source, test)).max_by_key(likeness)
}
