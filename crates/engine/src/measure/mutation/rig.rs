//! A scratch tree that is set up to run one step with any one mutant, or with none.

mod wiring;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::Duration;

use truegreen_core::{StepRun, TestResult};
use truegreen_toolchains::trial::{self, Journal, Setting, Switchboard, Trying};
use truegreen_toolchains::{Invocation, ToolStep};

use super::sitting::Sitting;
use super::sources::{Mutant, Source};
use crate::Result;
use crate::measure::attempt::Attempt;
use crate::measure::schedule::cores;

/// The memory of each process of a test run.
const MOST_BYTES: u64 = 2 << 30;
/// The same, for tests that fail with less.
const MOST_BYTES_IF_NEEDED: u64 = 8 << 30;

pub(super) struct Rig<'a> {
    sitting: &'a Sitting<'a>,
    step: &'a ToolStep,
    mutants: &'a [Mutant<'a>],
    compilers: Vec<ToolStep>,
    board: Switchboard,
    most_bytes: u64,
    /// The mutants that are wired in. Any other is tried by writing it into its file.
    pub wired: HashSet<usize>,
    /// Those that did not compile behind their switches.
    pub unviable: HashSet<usize>,
    /// What each edited or added file holds.
    texts: BTreeMap<String, String>,
    /// The mutant that is written into its file.
    written: Option<usize>,
    is_built: bool,
}

impl<'a> Rig<'a> {
    pub(super) fn new(
        sitting: &'a Sitting<'a>,
        step: &'a ToolStep,
        mutants: &'a [Mutant<'a>],
    ) -> Result<Self> {
        let lab = sitting.tree.lab;
        let board = Switchboard { folder: lab.folder.join("switchboard") };
        fs_err::create_dir_all(&board.folder)?;
        board.probes().try_for_each(|(file, text)| fs_err::write(file, text))?;
        let mut languages: Vec<_> = mutants.iter().map(|mutant| mutant.source.language).collect();
        languages.dedup();
        let compilers = languages.into_iter().flat_map(|language| {
            trial::compilers(step, language, (&lab.survey.subject, &sitting.tier.root), lab.machine)
        });
        let wirable = mutants.iter().filter(|mutant| {
            mutant.candidate.can_be_watched()
                && !trial::runs_in_the_compiler(&mutant.source.path, &lab.survey.subject)
        });
        let rig = Self {
            sitting,
            step,
            mutants,
            compilers: compilers.collect(),
            board,
            most_bytes: MOST_BYTES,
            wired: wirable.map(|mutant| mutant.id).collect(),
            unviable: HashSet::new(),
            texts: BTreeMap::new(),
            written: None,
            is_built: false,
        };
        rig.switch_on(&[])?;
        Ok(rig)
    }

    /// Runs the tests on the code as the change has it, with more memory. The rig stays that way
    /// only if `is_better` says so of the result.
    pub(super) fn try_plain(
        &mut self,
        is_better: impl Fn(&StepRun) -> bool,
    ) -> Result<Option<StepRun>> {
        let wired = std::mem::take(&mut self.wired);
        self.most_bytes = MOST_BYTES_IF_NEEDED;
        self.lay_out(None)?;
        let run = self.run(&[], &[], self.sitting.time_for(self.step), false)?.filter(is_better);
        if run.is_none() {
            (self.wired, self.most_bytes) = (wired, MOST_BYTES);
            self.lay_out(None)?;
        }
        Ok(run)
    }

    /// Runs the step with a file that is no longer valid code, to see whether the step reads it.
    pub(super) fn run_broken(&mut self, source: &Source) -> Result<Option<StepRun>> {
        self.write(&source.path, format!("{}\n)(\n", source.text))?;
        let run = self.run(&[], &[], self.sitting.time_for(self.step), false)?;
        self.lay_out(None)?;
        Ok(run)
    }

    /// Only switched mutants can be run together. `None` if the tree does not build.
    pub(super) fn run(
        &mut self,
        mutants: &[Mutant<'_>],
        only: &[&TestResult],
        time: Duration,
        stops_early: bool,
    ) -> Result<Option<StepRun>> {
        let written = mutants.iter().copied().find(|mutant| !self.is_switched(*mutant));
        if self.written != written.map(|it| it.id) {
            self.lay_out(written)?;
        }
        if self.build()?.is_some() {
            return Ok(None);
        }
        self.switch_on(if written.is_some() { &[] } else { mutants })?;
        let attempt = self.attempt(time)?;
        let trying = Trying { stops_early, ..self.trying(&attempt, only) };
        let run = attempt.run_without_log(trying.invocation(self.step, &attempt.site()))?;
        self.switch_on(&[])?;

        if stops_early && trial::has_stopped_for_nothing(&attempt.site(), &run) {
            return self.run(mutants, only, time, false);
        }
        Ok(Some(run))
    }

    /// Whether the files are as they were for the recording.
    pub(super) fn is_as_recorded(&self) -> bool {
        self.written.is_none() && !self.wired.is_empty()
    }

    /// For the runs that start from now on.
    pub(super) fn switch_on(&self, mutants: &[Mutant<'_>]) -> Result<()> {
        match mutants {
            [] => self.set([Setting::Off]),
            _ => self.set(mutants.iter().map(|mutant| Setting::On(mutant.id))),
        }
    }

    pub(super) fn is_switched(&self, mutant: Mutant<'_>) -> bool {
        self.wired.contains(&mutant.id) && mutant.candidate.can_be_switched()
    }

    /// The whole step, recording which tests reach each switch.
    pub(super) fn recording(&self) -> Result<(Attempt<'a>, Invocation)> {
        fs_err::write(self.board.journal(), "")?;
        self.set([Setting::Recording])?;
        let attempt = self.attempt(self.sitting.time_for(self.step))?;
        let trying = Trying { is_recording: true, ..self.trying(&attempt, &[]) };
        let invocation = trying.invocation(self.step, &attempt.site());
        Ok((attempt, invocation))
    }

    /// A run of one test, after which the runner stays and calls in at `socket`.
    pub(super) fn staying(
        &self,
        attempt: &Attempt<'_>,
        test: &TestResult,
        socket: &Path,
    ) -> Invocation {
        let only = [test];
        let trying =
            Trying { stops_early: true, stays: Some(socket), ..self.trying(attempt, &only) };
        trying.invocation(self.step, &attempt.site())
    }

    pub(super) fn stop_recording(&self) -> Result<Journal> {
        self.switch_on(&[])?;
        Ok(Journal::read(&String::from_utf8_lossy(&fs_err::read(self.board.journal())?)))
    }

    /// Leaves the tree as it was found.
    pub(super) fn dismantle(mut self) -> Result<()> {
        self.wired.clear();
        self.lay_out(None)?;
        Ok(truegreen_system::remove_tree(&self.board.folder)?)
    }

    fn trying<'s>(&'s self, attempt: &Attempt<'_>, only: &'s [&'s TestResult]) -> Trying<'s> {
        Trying {
            board: &self.board,
            only,
            stops_early: false,
            is_recording: false,
            stays: None,
            is_as_recorded: self.is_as_recorded(),
            most_bytes: self.most_bytes,
            most_cpu_seconds: (attempt.timeout.as_secs() + 1).saturating_mul(cores() as u64),
        }
    }

    /// Of the step that is being tried.
    fn attempt(&self, time: Duration) -> Result<Attempt<'a>> {
        Attempt::new(self.sitting.tree, self.sitting.tier, self.step, time)
    }

    fn set(&self, settings: impl IntoIterator<Item = Setting>) -> Result<()> {
        let numbers: Vec<_> = settings.into_iter().map(|it| it.number().to_string()).collect();
        Ok(fs_err::write(self.board.setting(), numbers.join(" "))?)
    }
}
