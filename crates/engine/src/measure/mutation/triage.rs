//! Sorts mutants into those that the control has settled, and those that must be tried.

use std::time::UNIX_EPOCH;

use truegreen_core::mutation::MutantStatus;
use truegreen_core::{Coverage, StepKind, TestResult, TierEvidence};
use truegreen_toolchains::{ToolStep, trial};

use super::control::{Control, Reach, soundness};
use super::hunt::Quarry;
use super::rig::Rig;
use super::sitting::{End, Sitting};
use super::sources::{Mutant, take_turns};
use crate::Result;

pub(super) const NEVER_LOADED: &str =
    "the tests never load it, and may be running a built or installed copy";
const ANOTHER_COPY: &str = "the tests import another copy of it; install the project as editable";

pub(super) struct Triage<'a> {
    pub settled: Vec<(usize, End)>,
    /// In the order in which to try them.
    pub queue: Vec<Quarry<'a>>,
}

impl<'a> Triage<'a> {
    pub(super) fn of(
        sitting: &Sitting<'_>,
        step: &ToolStep,
        rig: &mut Rig<'_>,
        control: &'a Control,
        mutants: &[Mutant<'a>],
    ) -> Result<Self> {
        let coverage = sitting.measured.and_then(TierEvidence::coverage);
        let coverage = coverage.filter(|found| found.trouble.is_empty());
        let mut triage = Self { settled: Vec::new(), queue: Vec::new() };
        let mut open = Vec::new();
        for own in mutants.chunk_by(|a, b| a.source.path == b.source.path) {
            match doubt(sitting, step, rig, control, own)? {
                Some(why) => {
                    triage.settled.extend(own.iter().map(|it| (it.id, End::unjudged(why))))
                }
                None => open.extend(own),
            }
        }
        take_turns(&mut open);
        // Each that is written into its file costs a build, and so does going back.
        open.sort_by_key(|mutant| !rig.is_switched(*mutant));
        let is_in_focus = |test: &&TestResult| sitting.is_in_focus(test);
        let has_tests = control.sound_tests().any(|test| sitting.is_in_focus(test))
            || (step.step.kind == StepKind::Check && sitting.focus.is_none());
        for mutant in open {
            let end = match reach(mutant, rig, control, coverage.as_ref()) {
                _ if rig.unviable.contains(&mutant.id) => End::from(MutantStatus::Unviable),
                Reach::OnlyUnsoundTests => End::unsound(),
                Reach::Tests { mut tests, mut company, is_wide }
                    if has_tests && (is_wide || tests.iter().any(is_in_focus)) =>
                {
                    tests.retain(is_in_focus);
                    company.retain(is_in_focus);
                    // Where the company is known, it has the last word on every survivor.
                    let may_remember =
                        company.is_empty() && trial::may_remember(&mutant.source.text);
                    let is_wide = is_wide || may_remember;
                    triage.queue.push(Quarry { mutant, tests, company, is_wide });
                    continue;
                }
                _ => End::from(MutantStatus::NotCovered),
            };
            triage.settled.push((mutant.id, end));
        }
        Ok(triage)
    }
}

/// Without a switch to tell, the working tree's line coverage is all that is known.
fn reach<'a>(
    mutant: Mutant<'_>,
    rig: &Rig<'_>,
    control: &'a Control,
    coverage: Option<&Coverage>,
) -> Reach<'a> {
    let lines = coverage.and_then(|coverage| coverage.files.get(&mutant.source.path));
    match lines.and_then(|lines| lines.is_covered(mutant.candidate.line)) {
        _ if rig.wired.contains(&mutant.id) => control.reach(mutant.id),
        Some(false) => Reach::Nobody,
        _ => Reach::Tests { tests: Vec::new(), company: Vec::new(), is_wide: true },
    }
}

/// Why the tests may not be running this tree's copy of the file that holds `mutants`.
fn doubt(
    sitting: &Sitting<'_>,
    step: &ToolStep,
    rig: &mut Rig<'_>,
    control: &Control,
    mutants: &[Mutant<'_>],
) -> Result<Option<&'static str>> {
    let source = mutants[0].source;
    if mutants.iter().any(|mutant| control.journal.reached.contains_key(&mutant.id)) {
        return Ok(None);
    }
    if control.journal.copies.contains(&source.path) {
        return Ok(Some(ANOTHER_COPY));
    }
    let scratch = sitting.tree.scratch.iter();
    let mut outputs = scratch.flat_map(|scratch| scratch.inputs_written_since(UNIX_EPOCH));
    let may_be_a_copy = step.is_configured()
        || step.step.kind == StepKind::Check
        || mutants.iter().all(|mutant| !rig.wired.contains(&mutant.id))
        || outputs.any(|output| trial::may_be_built_from(output, &source.path));
    let is_unread = may_be_a_copy
        && rig.run_broken(source)?.is_some_and(|run| soundness(&run) >= soundness(&control.run));
    Ok(is_unread.then_some(NEVER_LOADED))
}
