//! One tier's mutants, tried by each of its test steps in turn.

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use truegreen_core::mutation::{Bug, Effort, MutantStatus};
use truegreen_core::{Evidence, NotMeasured, Outcome, StepRun, TestResult, TierEvidence};
use truegreen_system::platform::CAN_FORK;
use truegreen_toolchains::ToolStep;
use truegreen_toolchains::trial::{self, Journal};

use super::control::{Control, soundness};
use super::forks::{Door, Worker};
use super::hunt::Hunt;
use super::resident::Resident;
use super::rig::Rig;
use super::runs::Runs;
use super::sources::{self, Mutant, Source};
use super::triage::{NEVER_LOADED, Triage};
use crate::measure::attempt::Attempt;
use crate::measure::schedule::cores;
use crate::measure::tree::Tree;
use crate::plan::Tier;
use crate::{Progress, Result};

const MOST_WORKERS: usize = 4;
/// How long a resident runner may outlast the budget, for the last run of the survivors.
const LAST_WORD: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(super) struct Sitting<'a> {
    pub tree: &'a Tree<'a>,
    pub tier: &'a Tier,
    /// What the tier's steps did in the working tree, if they ran.
    pub measured: Option<&'a TierEvidence>,
    /// For the mutants alone.
    budget: Duration,
    /// For the builds and the control too.
    pub deadline: Option<Instant>,
    /// Picks the only tests to try the mutants with.
    pub focus: Option<&'a (dyn Fn(&TestResult) -> bool + Sync)>,
}

#[derive(Default)]
pub(super) struct Held {
    /// In the order of the sources, each with the test that caught it.
    pub ends: Vec<(Bug, Option<TestResult>)>,
    pub gaps: Vec<NotMeasured>,
    pub effort: Effort,
}

/// What one step made of a mutant.
#[derive(Clone)]
pub(super) enum End {
    Judged { status: MutantStatus, killer: Option<Box<TestResult>> },
    Unjudged { why: String },
}

impl From<MutantStatus> for End {
    fn from(status: MutantStatus) -> Self {
        Self::Judged { status, killer: None }
    }
}

impl End {
    const FINAL: u8 = 4;

    pub(super) fn unjudged(why: &str) -> Self {
        Self::Unjudged { why: why.to_owned() }
    }

    pub(super) fn unsound() -> Self {
        Self::unjudged("tests that may run it fail or flake in a scratch tree without a mutant")
    }

    /// Of two steps' ends for one mutant, the more final stands.
    fn finality(&self) -> u8 {
        match self {
            Self::Judged { status: MutantStatus::NotCovered, .. } => 0,
            Self::Unjudged { .. } => 1,
            Self::Judged { status: MutantStatus::Survived, .. } => 2,
            Self::Judged { status: MutantStatus::Pending, .. } => 3,
            Self::Judged { .. } => Self::FINAL,
        }
    }
}

impl<'a> Sitting<'a> {
    pub(super) fn new(
        tree: &'a Tree<'a>,
        tier: &'a Tier,
        evidence: &'a Evidence,
        budget: Duration,
    ) -> Self {
        let measured = evidence.tiers.iter().find(|measured| measured.name == tier.name);
        Self { tree, tier, measured, budget, deadline: None, focus: None }
    }

    pub(super) fn time_for(&self, step: &ToolStep) -> Duration {
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        Duration::from_secs(step.step.timeout_seconds).min(left.unwrap_or(Duration::MAX))
    }

    pub(super) fn is_in_focus(&self, test: &TestResult) -> bool {
        self.focus.is_none_or(|focus| focus(test))
    }

    pub(super) fn hold(&self, sources: &[Source]) -> Result<Held> {
        let (progress, tier, started) = (self.tree.lab.progress, &*self.tier.name, Instant::now());
        progress(Progress::Started { tier, step: "tests", tree: self.tree.role, is_rerun: false });
        let mutants = Mutant::all_of(sources);
        let mut ends = vec![End::from(MutantStatus::NotCovered); mutants.len()];
        let (mut effort, mut loaded) = (Effort::default(), HashSet::new());
        for step in &self.tier.steps {
            let is_open = |mutant: &Mutant<'_>| {
                ends[mutant.id].finality() < End::FINAL && self.tries(step, mutant.source)
            };
            let open: Vec<Mutant<'_>> = mutants.iter().copied().filter(is_open).collect();
            for (id, end) in self.by_step(step, &open, &mut effort)? {
                let path = &mutants[id].source.path;
                match &end {
                    // That one step does not load a file is no gap, once another is known to.
                    End::Unjudged { why } if why == NEVER_LOADED && loaded.contains(path) => {
                        continue;
                    }
                    End::Unjudged { .. } => {}
                    End::Judged { .. } => _ = loaded.insert(path),
                }
                ends[id] = std::cmp::max_by_key(ends[id].clone(), end, End::finality);
            }
        }
        let seconds = started.elapsed().as_secs_f64();
        progress(Progress::Finished { tier, outcome: Outcome::Passed, seconds });
        effort.setup_seconds = seconds - effort.mutant_seconds;
        let mut held = Held { effort, ..Held::default() };
        mutants.into_iter().zip(ends).for_each(|(mutant, end)| held.add(mutant, end));
        Ok(held)
    }

    /// A step that runs another mutation tester is not itself a test.
    fn tries(&self, step: &ToolStep, source: &Source) -> bool {
        let testers = sources::testers(self.tier, Some(source.language));
        testers.iter().any(|tester| std::ptr::eq(*tester, step))
            && self.earlier_run(step).is_none_or(|run| run.report.mutants.is_empty())
    }

    fn earlier_run(&self, step: &ToolStep) -> Option<&'a StepRun> {
        Some(&self.measured?.steps.iter().find(|it| it.step.name == step.step.name)?.run)
    }

    fn by_step(
        &self,
        step: &ToolStep,
        mutants: &[Mutant<'_>],
        effort: &mut Effort,
    ) -> Result<Vec<(usize, End)>> {
        let none = |why: &str| Ok(mutants.iter().map(|it| (it.id, End::unjudged(why))).collect());
        if mutants.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(why) = step.missing.as_deref().or(self.tree.leak()) {
            return none(why);
        }
        if self.earlier_run(step).is_some_and(|run| !run.is_complete()) {
            return none(&format!("step {} did not run to its end", step.step.name));
        }
        let mut rig = Rig::new(self, step, mutants)?;
        if let Some(build) = rig.wire()? {
            rig.dismantle()?;
            return none(&format!("step {build} fails in a scratch tree without a mutant"));
        }
        let (attempt, mut invocation) = rig.recording()?;
        let door =
            (CAN_FORK && trial::can_fork(step)).then(|| Door::open(self.workers())).flatten();
        if trial::can_fork(step) {
            let wired = mutants.iter().map(|mutant| mutant.source.path.as_str());
            let (workers, files) =
                (door.as_ref().map(Door::address), &self.tree.lab.survey.subject);
            invocation = trial::with_forks(invocation, workers, wired, files);
        }
        let ends = thread::scope(|scope| {
            let (mut run, mut workers) = match door {
                Some(door) => door.run(scope, step, &attempt, invocation)?,
                None => (attempt.run(invocation)?, Vec::new()),
            };
            let (mut journal, earlier) = (rig.stop_recording()?, self.earlier_run(step));
            // Tests that read their own source fail on the switches. So does a floor on coverage,
            // which is better left failing, as it would take any skipped branch for a caught bug.
            let has_passed = run.exited_cleanly()
                || (run.report.executed() > 0 && run.report.failures().next().is_none());
            if !(has_passed && run.is_complete())
                && earlier.is_none_or(|earlier| soundness(earlier) > soundness(&run))
                && let Some(plain) = rig.try_plain(|plain| soundness(plain) > soundness(&run))?
            {
                (run, journal, workers) = (plain, Journal::default(), Vec::new());
            }
            let control = Control::new(step, &attempt.site(), run, journal, earlier);
            match control.obstacle(step).as_deref().or(self.tree.leak()) {
                Some(why) => none(why),
                None => self.hunt(step, &mut rig, &control, mutants, workers, effort),
            }
        })?;
        rig.dismantle()?;
        Ok(ends)
    }

    fn workers(&self) -> usize {
        if self.tier.resource.is_some() { 1 } else { cores().min(MOST_WORKERS) }
    }

    fn hunt(
        &self,
        step: &ToolStep,
        rig: &mut Rig<'_>,
        control: &Control,
        mutants: &[Mutant<'_>],
        workers: Vec<Worker>,
        effort: &mut Effort,
    ) -> Result<Vec<(usize, End)>> {
        let Triage { settled, queue } = Triage::of(self, step, rig, control, mutants)?;
        let started = Instant::now();
        let budget = self.budget.saturating_sub(Duration::from_secs_f64(effort.mutant_seconds));
        let deadline = self.deadline.into_iter().fold(started + budget, Instant::min);
        let focused = control.sound_tests().filter(|test| self.focus.is_some_and(|it| it(test)));
        let limit = budget + Duration::from_secs_f64(control.run.seconds) + LAST_WORD;
        let attempt = Attempt::new(self.tree, self.tier, step, limit)?;
        let first = queue.iter().find_map(|quarry| quarry.tests.first());
        let (tried, spent) = thread::scope(|scope| -> Result<_> {
            let resident = first.filter(|_| trial::can_stay(step)).and_then(|test| {
                Resident::new(scope, step, &attempt, |socket| rig.staying(&attempt, test, socket))
            });
            let runs = Runs::new(step, control, rig, resident, deadline);
            let tried = Hunt::new(control, &runs, focused.collect()).try_all(&queue, workers)?;
            Ok((tried, runs.effort()))
        })?;
        let mutant_seconds = started.elapsed().as_secs_f64();
        *effort = *effort + Effort { mutant_seconds, ..spent };
        Ok([settled, tried].concat())
    }
}

impl Held {
    fn add(&mut self, mutant: Mutant<'_>, end: End) {
        let (status, killer) = match end {
            End::Judged { status, killer } => (status, killer.map(|test| *test)),
            End::Unjudged { why } => {
                let gap = sources::gap(&mutant.source.path, why);
                self.gaps.extend((!self.gaps.contains(&gap)).then_some(gap));
                (MutantStatus::Ignored, None)
            }
        };
        self.ends.push((mutant.as_bug(status, killer.as_ref().map(|it| it.id.clone())), killer));
    }
}
