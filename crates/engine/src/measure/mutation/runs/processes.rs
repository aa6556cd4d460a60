//! A run in a resident runner or a fresh one, and what its report shows.

use std::sync::PoisonError;
use std::time::Duration;

use truegreen_core::{Ending, Scope, StepKind, StepRun, TestResult};
use truegreen_toolchains::trial;

use super::{LIMITS_WITHOUT_A_MUTANT, Mutant, Ran, Resident, Rig, Runs, SLOWDOWN};
use crate::Result;

impl Runs<'_, '_> {
    /// Also returns the seconds that it took.
    pub(super) fn in_process(
        &self,
        mutants: &[Mutant<'_>],
        tests: &[&TestResult],
        most: Duration,
    ) -> Result<(Ran, f64)> {
        let mut rig = self.rig.write().unwrap_or_else(PoisonError::into_inner);
        let is_switched = mutants.iter().all(|mutant| rig.is_switched(*mutant));
        let limit = self.time_limit(tests, false);
        let limit = match mutants {
            [] => limit * LIMITS_WITHOUT_A_MUTANT,
            _ if is_switched => limit,
            // The runner may have to compile it first, as it did for the control.
            _ => limit + self.control.run.seconds,
        };
        let time = |more: f64| Duration::from_secs_f64(limit + more).min(most);
        let only = trial::selection(self.step, tests, &self.control.run.report.tests);
        let only = Vec::from_iter(&only);
        let mut start_seconds = 0.0;
        if let Some(resident) = self.resident().as_mut() {
            let is_fit = is_switched && rig.is_as_recorded() && !only.is_empty();
            if is_fit
                && resident.is_ready()
                && let Some(told) = self.in_resident(resident, &rig, mutants, tests, time(0.0))?
            {
                return Ok(told);
            }
            // Its global set-up may hold a port or a database that a second runner needs.
            resident.dismiss();
            start_seconds = resident.start_seconds;
        }
        // In a whole run, a failure that does not count is sure to come, and would hide those that do.
        let mut stops_early = self.past().overlooked.is_empty() || !only.is_empty();
        loop {
            self.past().effort.starts += 1;
            let run = rig.run(mutants, &only, time(start_seconds * SLOWDOWN), stops_early)?;
            match run {
                Some(run) if stops_early && self.has_only_overlooked(&run) => stops_early = false,
                // A pattern that misses some of its tests would let mutants through.
                Some(run) if mutants.is_empty() && self.has_missed_some(tests, &run) => {
                    return Ok((Ran::Unclear, run.seconds));
                }
                Some(run) => return Ok((self.read(&run), run.seconds)),
                None => return Ok((Ran::Unbuilt, 0.0)),
            }
        }
    }

    /// `None` where only a fresh start can be believed.
    fn in_resident(
        &self,
        resident: &mut Resident<'_>,
        rig: &Rig<'_>,
        mutants: &[Mutant<'_>],
        tests: &[&TestResult],
        time: Duration,
    ) -> Result<Option<(Ran, f64)>> {
        rig.switch_on(mutants)?;
        let answer = resident.run(tests, time);
        rig.switch_on(&[])?;
        self.past().effort.forks += 1;
        let Some(answer) = answer.filter(|it| !self.has_only_overlooked(&it.run)) else {
            return Ok(None);
        };
        let ran = self.read(&answer.run);
        let is_believed = match ran {
            Ran::Passed => !self.has_missed_some(tests, &answer.run),
            _ if mutants.is_empty() => false,
            Ran::TimedOut(_) => true,
            // An earlier mutant's failing test may have left a module of Node's patched.
            Ran::Failed(_) if answer.is_shared => {
                self.in_resident(resident, rig, &[], tests, time)?.is_some()
            }
            Ran::Failed(_) => true,
            _ => false,
        };
        Ok(is_believed.then_some((ran, answer.run.seconds)))
    }

    fn has_missed_some(&self, tests: &[&TestResult], run: &StepRun) -> bool {
        self.is_timed_first(tests) && run.exited_cleanly() && run.report.executed() < tests.len()
    }

    fn has_only_overlooked(&self, run: &StepRun) -> bool {
        run.report.failures().next().is_some() && self.failures(run).is_empty()
    }

    /// Those that count. A parent fails along with a subtest that may not.
    fn failures<'t>(&self, run: &'t StepRun) -> Vec<&'t TestResult> {
        let past = self.past();
        let counts =
            |it: &&TestResult| it.scope != Scope::Parent && !past.overlooked.contains(&it.id);
        run.report.failures().filter(counts).collect()
    }

    fn read(&self, run: &StepRun) -> Ran {
        let failures = self.failures(run);
        let may_exit_badly =
            run.report.failures().next().is_some() || !self.control.run.exited_cleanly();
        let has_run_none = self.step.step.kind == StepKind::Test && run.report.executed() == 0;
        match failures.first() {
            Some(_) if failures.iter().copied().any(trial::is_compile_error) => Ran::Unbuilt,
            Some(failure) => Ran::Failed(Some(failure.id.clone())),
            None if run.ending == Ending::TimedOut => Ran::TimedOut(None),
            None if !run.is_complete() || !(run.exited_cleanly() || may_exit_badly) => {
                Ran::Failed(None)
            }
            None if has_run_none => Ran::Unclear,
            None => Ran::Passed,
        }
    }
}
