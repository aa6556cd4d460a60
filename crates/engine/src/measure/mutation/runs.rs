//! One run of some tests, with a mutant or without, in a fork, a resident or a process, and within its time.

mod processes;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

use truegreen_core::TestResult;
use truegreen_core::mutation::Effort;
use truegreen_system::process::check_interrupt;
use truegreen_toolchains::ToolStep;
use truegreen_toolchains::trial::{self, Setting};

use super::control::Control;
use super::forks::{ForkEnding, Worker};
use super::resident::Resident;
use super::rig::Rig;
use super::sources::Mutant;
use crate::Result;

/// A time limit is this many times the tests' own time, and then some seconds more.
const SLOWDOWN: f64 = 3.0;
const SPARE_FOR_A_START: f64 = 2.0;
const SPARE_FOR_A_FORK: f64 = 0.5;
/// A run without a mutant gets this many limits, as it may show the limit to be too short.
const LIMITS_WITHOUT_A_MUTANT: f64 = 20.0;
/// A first guess at the seconds that a few tests take, where the runner does not time each.
const FEW_TESTS_SECONDS: f64 = 2.0;

/// A test's id is given where the runner names one.
pub(super) enum Ran {
    Passed,
    Failed(Option<String>),
    TimedOut(Option<String>),
    Unbuilt,
    OutOfBudget,
    Unclear,
}

pub(super) struct Runs<'a, 'r> {
    step: &'a ToolStep,
    control: &'a Control,
    /// Written by a run that needs the tree to itself, and read by forks that can share it.
    rig: RwLock<&'a mut Rig<'r>>,
    resident: Mutex<Option<Resident<'a>>>,
    deadline: Instant,
    past: Mutex<Past>,
}

#[derive(Default)]
struct Past {
    effort: Effort,
    /// The seconds that a selection takes to pass without a mutant.
    calm: HashMap<String, f64>,
    /// The most seconds that a process has taken for one test, which is mostly its start.
    slowest_start: f64,
    /// The ids of the tests whose failures do not count.
    overlooked: HashSet<String>,
    /// Whether a fork has hung without a mutant, as one does that waits for its parent's threads.
    has_hung: bool,
}

impl<'a, 'r> Runs<'a, 'r> {
    pub(super) fn new(
        step: &'a ToolStep,
        control: &'a Control,
        rig: &'a mut Rig<'r>,
        resident: Option<Resident<'a>>,
        deadline: Instant,
    ) -> Self {
        let past = Past { overlooked: control.unsound.clone(), ..Past::default() };
        let (rig, resident, past) = (RwLock::new(rig), Mutex::new(resident), Mutex::new(past));
        Self { step, control, rig, resident, deadline, past }
    }

    /// No tests stand for the whole step, which takes a process.
    pub(super) fn run(
        &self,
        mutant: Option<Mutant<'_>>,
        tests: &[&TestResult],
        worker: Option<&mut Worker>,
    ) -> Result<Ran> {
        check_interrupt()?;
        let is_start = worker.is_none() && tests.len() == 1;
        let (ran, seconds) = match worker {
            _ if self.time_left().is_zero() => return Ok(Ran::OutOfBudget),
            Some(worker) => self.in_fork(mutant, tests, worker),
            None => self.in_process(mutant.as_slice(), tests, self.time_left())?,
        };
        if mutant.is_none() && matches!(ran, Ran::Passed) {
            let mut past = self.past();
            past.calm.insert(key_of(tests), seconds);
            past.slowest_start = past.slowest_start.max(if is_start { seconds } else { 0.0 });
        }
        let may_be_cut_off = matches!(ran, Ran::TimedOut(_) | Ran::Unbuilt | Ran::Unclear);
        Ok(if may_be_cut_off && self.time_left().is_zero() { Ran::OutOfBudget } else { ran })
    }

    /// Whether the tests pass with all these switched mutants on at once. This may exceed the budget.
    pub(super) fn pass_together(
        &self,
        mutants: &[Mutant<'_>],
        tests: &[&TestResult],
    ) -> Result<bool> {
        check_interrupt()?;
        Ok(matches!(self.in_process(mutants, tests, Duration::MAX)?.0, Ran::Passed))
    }

    fn in_fork(
        &self,
        mutant: Option<Mutant<'_>>,
        tests: &[&TestResult],
        worker: &mut Worker,
    ) -> (Ran, f64) {
        let shares = tests.iter().any(|test| self.control.journal.sharing.contains(&test.id));
        let _turn = (shares.then(|| self.rig.write()), (!shares).then(|| self.rig.read()));
        let (setting, limits) = match mutant {
            Some(mutant) => (Setting::On(mutant.id), 1.0),
            None => (Setting::Off, LIMITS_WITHOUT_A_MUTANT),
        };
        let limited = tests.iter().map(|test| (&*test.id, self.time_limit(&[test], true) * limits));
        let (limited, started) = (Vec::from_iter(limited), Instant::now());
        let ran = worker.run(setting, &limited, self.time_left()).map_or(Ran::Unclear, |reply| {
            let culprit = tests.get(reply.passed).map(|test| test.id.clone());
            match reply.ending {
                ForkEnding::Passed => Ran::Passed,
                ForkEnding::Failed => Ran::Failed(culprit),
                ForkEnding::TimedOut => Ran::TimedOut(culprit),
            }
        });
        let mut past = self.past();
        past.effort.forks += 1;
        past.has_hung |= mutant.is_none() && matches!(ran, Ran::TimedOut(_));
        (ran, started.elapsed().as_secs_f64())
    }

    /// In seconds.
    pub(super) fn time_limit(&self, tests: &[&TestResult], is_fork: bool) -> f64 {
        let whole = self.control.run.seconds;
        let own = match tests {
            [test] if is_fork => self.control.seconds_of(test).unwrap_or(whole),
            [] => whole,
            _ => {
                let share = tests.len() as f64 / self.control.run.report.tests.len() as f64;
                whole.min(FEW_TESTS_SECONDS.max(whole * share).max(self.past().slowest_start))
            }
        };
        let own = match self.calm_seconds(tests) {
            Some(calm) if self.is_timed_first(tests) => calm,
            calm => own.max(calm.unwrap_or_default()),
        };
        own * SLOWDOWN + if is_fork { SPARE_FOR_A_FORK } else { SPARE_FOR_A_START }
    }

    /// Whether the tests must pass on their own, as a group, before a mutant is tried with them.
    pub(super) fn is_timed_first(&self, tests: &[&TestResult]) -> bool {
        trial::knows_company(self.step) && !tests.is_empty()
    }

    pub(super) fn is_switched(&self, mutant: Mutant<'_>) -> bool {
        self.rig.read().unwrap_or_else(PoisonError::into_inner).is_switched(mutant)
    }

    /// How long the tests took to pass without a mutant, if they have been run so.
    pub(super) fn calm_seconds(&self, tests: &[&TestResult]) -> Option<f64> {
        self.past().calm.get(&key_of(tests)).copied()
    }

    /// From now on, this test's failures do not count.
    pub(super) fn overlook(&self, id: String) {
        self.past().overlooked.insert(id);
    }

    pub(super) fn can_fork(&self) -> bool {
        !self.past().has_hung
    }

    pub(super) fn effort(&self) -> Effort {
        let effort = self.past().effort;
        Effort {
            starts: effort.starts + self.resident().as_ref().map_or(0, Resident::starts),
            ..effort
        }
    }

    fn resident(&self) -> MutexGuard<'_, Option<Resident<'a>>> {
        self.resident.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn past(&self) -> MutexGuard<'_, Past> {
        self.past.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key_of(tests: &[&TestResult]) -> String {
    truegreen_core::digest(tests.iter().map(|test| &test.id).collect::<BTreeSet<_>>())
}
