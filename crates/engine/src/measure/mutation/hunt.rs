//! Tries mutants: each one's own tests first, and a second look at any failure before it counts.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use truegreen_core::mutation::MutantStatus;
use truegreen_core::{TestResult, TestStatus};

use super::control::Control;
use super::forks::Worker;
use super::runs::{Ran, Runs};
use super::sitting::End;
use super::sources::Mutant;
use crate::Result;

/// A mutant to try, with the tests that reach it.
pub(super) struct Quarry<'a> {
    pub mutant: Mutant<'a>,
    pub tests: Vec<&'a TestResult>,
    /// Those and the tests that share a process with them, which may see what they left behind.
    pub company: Vec<&'a TestResult>,
    /// Whether any other test may depend on it too.
    pub is_wide: bool,
}

pub(super) struct Hunt<'a, 'n, 'r> {
    control: &'a Control,
    runs: &'a Runs<'n, 'r>,
    /// The most tests to run. Empty for the whole step.
    widest: Vec<&'a TestResult>,
    lore: Mutex<Lore>,
}

/// What the hunt has learnt of the tests, by their ids.
#[derive(Default)]
struct Lore {
    /// Those that have failed twice on one mutant, and passed without it.
    killers: HashSet<String>,
    /// Those that cannot be believed apart from the rest.
    dependent: HashSet<String>,
}

/// What a run of some tests showed, after a second look.
enum Showing {
    Ended(MutantStatus, Option<String>),
    /// A failure, of this test if one is named, that was not the mutant's doing.
    Misled(Option<String>),
}

impl<'a, 'n, 'r> Hunt<'a, 'n, 'r> {
    pub(super) fn new(
        control: &'a Control,
        runs: &'a Runs<'n, 'r>,
        widest: Vec<&'a TestResult>,
    ) -> Self {
        Self { control, runs, widest, lore: Mutex::default() }
    }

    /// Each worker takes the next in the queue. With none, each mutant gets a process.
    pub(super) fn try_all(
        &self,
        queue: &[Quarry<'_>],
        mut workers: Vec<Worker>,
    ) -> Result<Vec<(usize, End)>> {
        let next = AtomicUsize::new(0);
        let work = |worker: Option<&mut Worker>| {
            let turns = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)));
            self.try_each(turns, worker)
        };
        if workers.is_empty() {
            return work(None);
        }
        thread::scope(|scope| {
            let threads: Vec<_> =
                workers.iter_mut().map(|it| scope.spawn(|| work(Some(it)))).collect();
            let shares = threads.into_iter().map(|it| it.join().expect("a hunt does not panic"));
            Ok(shares.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn try_each<'q>(
        &self,
        turns: impl Iterator<Item = &'q Quarry<'q>>,
        mut worker: Option<&mut Worker>,
    ) -> Result<Vec<(usize, End)>> {
        let (mut ends, mut survivors) = (Vec::new(), Vec::<&Quarry<'_>>::new());
        for quarry in turns {
            if let Some(end) = self.try_one(quarry, worker.as_deref_mut())? {
                ends.push((quarry.mutant.id, end));
                continue;
            }
            // Two mutants of one function could hide or undo each other.
            let place = |it: &Quarry<'q>| (&it.mutant.source.path, &it.mutant.candidate.function);
            if survivors.iter().any(|earlier| place(earlier) == place(quarry)) {
                ends.extend(self.try_together(&std::mem::take(&mut survivors))?);
            }
            survivors.push(quarry);
        }
        ends.extend(self.try_together(&survivors)?);
        Ok(ends)
    }

    /// `None` for a mutant that survived its own tests, and has yet to meet their company.
    fn try_one(&self, quarry: &Quarry<'_>, mut worker: Option<&mut Worker>) -> Result<Option<End>> {
        let mutant = quarry.mutant;
        loop {
            let tests = self.in_order(&quarry.tests);
            let is_wide = quarry.is_wide || tests.len() < quarry.tests.len();
            if tests.is_empty() {
                break;
            }
            match self.confirmed(mutant, &tests, worker.as_deref_mut())? {
                Showing::Ended(MutantStatus::Survived, _) if is_wide => break,
                Showing::Ended(MutantStatus::Survived, _) if tests.len() < quarry.company.len() => {
                    match self.runs.is_switched(mutant) {
                        true => return Ok(None),
                        false => break,
                    }
                }
                Showing::Ended(status, killer) => {
                    return Ok(Some(self.end(mutant, status, killer)));
                }
                Showing::Misled(Some(id)) if tests.iter().any(|test| test.id == id) => {
                    self.lore().dependent.insert(id);
                    if !quarry.company.is_empty() {
                        break;
                    }
                }
                Showing::Misled(_) => break,
            }
        }
        self.try_widely(quarry).map(Some)
    }

    /// One run usually shows that no test in the company of these survivors notices any of them.
    fn try_together(&self, survivors: &[&Quarry<'_>]) -> Result<Vec<(usize, End)>> {
        let mutants: Vec<_> = survivors.iter().map(|it| it.mutant).collect();
        let company = survivors.iter().flat_map(|it| &it.company).map(|test| (&test.id, *test));
        let company = Vec::from_iter(BTreeMap::from_iter(company).into_values());
        let have_passed = !mutants.is_empty() && self.runs.pass_together(&mutants, &company)?;
        let end = |quarry: &Quarry<'_>| match have_passed {
            true => Ok(self.end(quarry.mutant, MutantStatus::Survived, None)),
            false => self.try_widely(quarry),
        };
        survivors.iter().map(|it| Ok((it.mutant.id, end(it)?))).collect()
    }

    /// With the company of its tests, or failing that with all.
    fn try_widely(&self, quarry: &Quarry<'_>) -> Result<End> {
        let mutant = quarry.mutant;
        if !(quarry.is_wide || quarry.company.is_empty())
            && let Showing::Ended(status, killer) = self.confirmed(mutant, &quarry.company, None)?
        {
            return Ok(self.end(mutant, status, killer));
        }
        loop {
            match self.confirmed(mutant, &self.widest, None)? {
                Showing::Ended(status, killer) => return Ok(self.end(mutant, status, killer)),
                Showing::Misled(Some(id)) => {
                    self.lore().dependent.insert(id.clone());
                    self.runs.overlook(id);
                }
                Showing::Misled(None) => return Ok(End::unsound()),
            }
        }
    }

    fn end(&self, mutant: Mutant<'_>, status: MutantStatus, killer: Option<String>) -> End {
        if status == MutantStatus::Survived && self.control.lacks_a_test_of(mutant.id) {
            return End::unsound();
        }
        let killer = killer.map(|id| {
            let known = self.control.run.report.tests.iter().find(|test| test.id == id).cloned();
            known.unwrap_or_else(|| TestResult::new(&id, Vec::new(), "", TestStatus::Failed))
        });
        End::Judged { status, killer: killer.map(Box::new) }
    }

    /// Those that can be run on their own: the quickest first, and of equals the proven killers.
    fn in_order<'t>(&self, tests: &[&'t TestResult]) -> Vec<&'t TestResult> {
        let (lore, mut tests) = (self.lore(), tests.to_vec());
        tests.retain(|test| !lore.dependent.contains(&test.id));
        let hundredths = |test| (self.control.seconds_of(test).unwrap_or_default() * 100.0) as u64;
        tests.sort_by_cached_key(|test| (hundredths(test), !lore.killers.contains(&test.id)));
        tests
    }

    fn confirmed(
        &self,
        mutant: Mutant<'_>,
        tests: &[&TestResult],
        worker: Option<&mut Worker>,
    ) -> Result<Showing> {
        let ended = |status| Ok(Showing::Ended(status, None));
        let mut worker = worker.filter(|_| self.runs.can_fork());
        let is_fork = worker.is_some();
        let mut run =
            |mutant, tests: &[&TestResult]| self.runs.run(mutant, tests, worker.as_deref_mut());
        let is_timed_first = self.runs.is_timed_first(tests);
        if is_timed_first && self.runs.calm_seconds(tests).is_none() {
            match run(None, tests)? {
                Ran::Passed => {}
                Ran::OutOfBudget => return ended(MutantStatus::Pending),
                Ran::Failed(culprit) => return Ok(Showing::Misled(culprit)),
                _ => return Ok(Showing::Misled(None)),
            }
        }
        let (status, culprit) = match run(Some(mutant), tests)? {
            Ran::Passed => return ended(MutantStatus::Survived),
            Ran::Unbuilt => return ended(MutantStatus::Unviable),
            Ran::OutOfBudget => return ended(MutantStatus::Pending),
            Ran::Unclear => return Ok(Showing::Misled(None)),
            Ran::Failed(culprit) => (MutantStatus::Killed, culprit),
            Ran::TimedOut(culprit) => (MutantStatus::TimedOut, culprit),
        };
        let place = tests.iter().position(|test| Some(&test.id) == culprit.as_ref());
        let suspects =
            place.filter(|_| !is_timed_first).map_or(tests, |index| &tests[index..=index]);
        let name = culprit.clone().unwrap_or_default();
        let needs_a_repeat = match status {
            // A fork runs tests in an order of ours, in which one may upset the next.
            MutantStatus::Killed if is_fork && place != Some(0) => true,
            MutantStatus::Killed => !self.lore().killers.contains(&name),
            // These have so little time to spare that a busy machine could use it up.
            _ => is_fork || is_timed_first,
        };
        match needs_a_repeat.then(|| run(Some(mutant), suspects)).transpose()? {
            None | Some(Ran::Failed(_) | Ran::TimedOut(_)) => {}
            Some(Ran::OutOfBudget) => return ended(MutantStatus::Pending),
            Some(_) => return Ok(Showing::Misled(culprit)),
        }
        // A time-out is held against how long the tests take now, as the machine may have got busy.
        if status == MutantStatus::TimedOut || self.runs.calm_seconds(suspects).is_none() {
            let allowed = self.runs.time_limit(suspects, is_fork);
            match run(None, suspects)? {
                Ran::Passed => {}
                Ran::OutOfBudget => return ended(MutantStatus::Pending),
                _ => return Ok(Showing::Misled(culprit)),
            }
            let needed = self.runs.calm_seconds(suspects).unwrap_or_default();
            if status == MutantStatus::TimedOut && needed * 2.0 > allowed {
                return self.confirmed(mutant, tests, worker);
            }
        }
        self.lore().killers.insert(name);
        Ok(Showing::Ended(status, culprit))
    }

    fn lore(&self) -> MutexGuard<'_, Lore> {
        self.lore.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
