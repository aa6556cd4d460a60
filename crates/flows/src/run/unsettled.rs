//! The run that still has a bearing on the files, for whoever judges an agent's stop.

use super::saved::{Lock, Saved};
use super::{Report, Runs, State};
use crate::{Result, Workflow};

impl<W: Workflow> Runs<'_, W> {
    /// The latest run, if it is unfinished, or fell short of success on the files as they are now.
    pub fn unsettled(&self) -> Result<Option<Report>> {
        let store = self.store();
        let Some(saved) = Saved::latest(store)? else { return Ok(None) };
        let report = Report::of(&saved, &saved.folder(store), Lock::is_held(store));
        let fell_short = matches!(report.state, State::Failed | State::NeedsPerson);
        let is_unsettled =
            !saved.has_ended() || fell_short && saved.left_at == Some(self.engine.tree_id()?);
        Ok(is_unsettled.then_some(report))
    }
}
