//! Tells a step that writes a file just as it was from an edit that was put back during the run.
//!
//! Both leave only a date behind, but after the second the results may be of code that is gone.
//! A step does the same each time, so the steps are run again to see.

use std::collections::BTreeSet;
use std::time::SystemTime;

use truegreen_core::facts::Role;
use truegreen_syntax::role;
use truegreen_system::{Shelf, Stamp, os_path};

use crate::Result;
use crate::measure::Measured;
use crate::survey::Survey;

/// The files that the steps are known to touch, which then cost no second run.
const HABITS: &str = "touched-by-steps";

pub(crate) fn rule_out(
    survey: &Survey<'_>,
    measure: impl Fn() -> Result<Measured>,
) -> Result<Measured> {
    let store = survey.project.store();
    let watched = || {
        let started = SystemTime::now();
        measure().map(|measured| (measured, touched_since(survey, started)))
    };
    let (measured, first) = watched()?;
    let mut habits: BTreeSet<String> =
        store.read(Shelf::Results, HABITS).ok().flatten().unwrap_or_default();
    if first.is_subset(&habits) || !measured.evidence.rewritten.is_empty() {
        return Ok(measured);
    }

    let (Measured { mut evidence, is_valid }, second) = watched()?;
    habits.extend(first.intersection(&second).cloned());
    // Failing to remember only costs the second run again.
    _ = store.write(Shelf::Results, HABITS, &habits);
    if evidence.rewritten.is_empty() {
        evidence.rewritten.extend(second.difference(&habits).cloned());
    }
    let edited = first.difference(&habits).next();
    evidence.notes.extend(edited.map(|path| {
        format!(
            "{path} was touched during the run, so the steps were run again, and no receipt is kept"
        )
    }));
    let is_valid = is_valid && edited.is_none() && evidence.rewritten.is_empty();
    Ok(Measured { evidence, is_valid })
}

/// By the time of the last change, which `mv` and `cp -p` do not bring back as they do the date.
fn touched_since(survey: &Survey<'_>, started: SystemTime) -> BTreeSet<String> {
    let run = started..SystemTime::now();
    let is_a_leftover =
        |path: &str| survey.working.untracked.contains(path) && role(path) == Role::Other;
    let is_touched = |path: &&String| {
        let file = os_path(survey.project.root(), path);
        let changed = Stamp::of(&file).written().filter(|changed| run.contains(changed));
        changed.is_some() && !file.is_dir() && !is_a_leftover(path)
    };
    // Staged files run in a copy, which nobody else edits.
    let paths = survey.working.entries.keys().filter(|_| !survey.is_staged);
    paths.filter(is_touched).cloned().collect()
}
