//! The user's own edits from before the work on a feature began.

use serde::{Deserialize, Serialize};
use truegreen_core::digest;
use truegreen_system::Shelf;

use super::files::Files;
use crate::{Desk, Result};

#[derive(Serialize, Deserialize)]
struct Outset {
    head: String,
    uncommitted: Files,
}

const RECORD_PREFIX: &str = "feature-";

fn record(name: &str) -> String {
    format!("{RECORD_PREFIX}{}", &digest([name])[..16])
}

/// Notes what is uncommitted as a feature is begun. A second try at it keeps the first one's note.
pub(crate) fn note_outset(desk: &Desk<'_>, name: &str) -> Result<()> {
    let project = desk.project();
    let Some(git) = project.git() else { return Ok(()) };
    let Some(head) = git.commit("HEAD")? else { return Ok(()) };
    if noted(desk, name)?.is_none_or(|outset| outset.head != head) {
        let uncommitted = project.working_snapshot()?.changes_from(&git.snapshot_of(&head)?);
        project.store().write(Shelf::State, &record(name), &Outset { head, uncommitted })?;
        project.store().prune_notes(RECORD_PREFIX);
    }
    Ok(())
}

fn noted(desk: &Desk<'_>, name: &str) -> Result<Option<Outset>> {
    Ok(desk.project().store().read(Shelf::State, &record(name))?)
}

/// As they were then: when `build` began this feature, or else the task.
pub(super) fn edits(desk: &Desk<'_>, name: &str) -> Result<Files> {
    match noted(desk, name)? {
        Some(outset) => Ok(outset.uncommitted),
        None => Ok(desk.engine().users_earlier_edits()?),
    }
}
