//! What a workflow has at hand: the project, checkpoints of it, and the prompts.

use std::path::{Path, PathBuf};

use serde::Serialize;
use truegreen_core::decode;
use truegreen_engine::{Against, CheckOptions, Engine, Examined, Progress};
use truegreen_system::{Checkpoint, Difference, Move, Project, Shelf};

use crate::files::MOST_SOURCE_BYTES;
use crate::prompts::Prompts;
use crate::transcript::Transcript;
use crate::{Check, Driver, Result, Site};

/// The record of the checkpoint to which the files are being put back, while they are.
const ROLLING_BACK: &str = "rolling-back";

/// Whoever is watching a run.
pub trait Watcher: Sync {
    /// A `[PROGRESS]` or `[NOTE]` line, as it happens.
    fn line(&self, _line: &str) {}

    /// A step of a check.
    fn step(&self, _progress: Progress<'_>) {}

    /// A check has ended.
    fn checked(&self) {}
}

/// Nobody.
impl Watcher for () {}

pub struct Desk<'a> {
    pub(crate) engine: Engine,
    pub(crate) office: Office<'a>,
}

/// The part of a desk that belongs to the run, whichever project it is on.
#[derive(Clone, Copy)]
pub(crate) struct Office<'a> {
    pub folder: &'a Path,
    pub prompts: &'a Prompts,
    pub transcript: &'a Transcript<'a>,
    pub driver: &'a Driver,
    pub has_person: bool,
}

/// What a rollback undid.
#[derive(Debug, Clone, Default, Serialize, serde::Deserialize)]
pub struct RolledBack {
    pub paths: Vec<String>,
    /// A file for `git apply`, unless nothing differed.
    pub patch: Option<PathBuf>,
}

impl<'a> Desk<'a> {
    /// The same desk, on another project.
    pub fn at(&self, site: &Site) -> Result<Self> {
        Ok(Self { engine: Engine::open(&site.folder)?, office: self.office })
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub fn project(&self) -> &Project {
        self.engine.project()
    }

    pub fn root(&self) -> &Path {
        self.project().root()
    }

    /// A private folder outside the project, for as long as the run is on record.
    pub fn run_folder(&self) -> &Path {
        self.office.folder
    }

    /// Whether the calling agent supplies the replies, so that nothing is known of who wrote them.
    pub fn is_driven_by_caller(&self) -> bool {
        *self.office.driver == Driver::Caller
    }

    /// Whether a question would be answered at once. If not, asking one pauses the run.
    pub fn has_person(&self) -> bool {
        self.office.has_person
    }

    /// Prints `[PROGRESS] text`.
    pub fn progress(&self, text: impl AsRef<str>) {
        self.office.transcript.progress(text.as_ref());
    }

    /// Tells the user something that the run's report repeats at its end.
    pub fn note(&self, text: impl AsRef<str>) {
        self.office.transcript.note(text.as_ref());
    }

    /// Renders `prompts/NAME.md`, or the project's own version of it, with minijinja.
    pub fn prompt(&self, name: &str, values: &impl Serialize) -> Result<String> {
        self.office.prompts.render(name, values)
    }

    /// The working tree as it stands. Equal trees give checkpoints with equal `tree()`s.
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        Ok(self.project().checkpoint()?)
    }

    /// The base that a check would use, to read and compare with. `None` where there is none.
    pub fn base(&self, against: &Against) -> Result<Option<Checkpoint>> {
        Ok(self.engine.base_checkpoint(against)?)
    }

    /// The files that differ now, in order of their paths.
    pub fn changes_since(&self, checkpoint: &Checkpoint) -> Result<Vec<Difference>> {
        Ok(self.project().differences(checkpoint)?)
    }

    /// The same as a unified diff to read. Binary files are only named.
    pub fn diff_since(&self, checkpoint: &Checkpoint) -> Result<String> {
        Ok(self.changes_since(checkpoint)?.iter().map(Difference::diff).collect())
    }

    /// Every path of a checkpoint, in order.
    pub fn paths_at(&self, checkpoint: &Checkpoint) -> Result<Vec<String>> {
        Ok(self.project().snapshot_at(checkpoint)?.entries.into_keys().collect())
    }

    /// `None` for a file that is absent, binary or over 8 MiB.
    pub fn text_at(&self, checkpoint: &Checkpoint, path: &str) -> Result<Option<String>> {
        let snapshot = self.project().snapshot_at(checkpoint)?;
        let Some(entry) = snapshot.entries.get(path) else { return Ok(None) };
        Ok(self
            .project()
            .read_recorded(path, entry, MOST_SOURCE_BYTES)?
            .and_then(|bytes| decode(&bytes)))
    }

    /// Puts the working tree back. What this undoes is saved as a patch first, and the user is told.
    pub fn roll_back(&self, checkpoint: &Checkpoint) -> Result<RolledBack> {
        let mut edits = self.project().edits(checkpoint)?;
        edits.iter_mut().for_each(Difference::reverse);
        let store = self.project().store();
        store.write(Shelf::Checkpoints, ROLLING_BACK, &Some(checkpoint))?;
        let patch = self.rewrite(&edits)?;
        store.write(Shelf::Checkpoints, ROLLING_BACK, &None::<Checkpoint>)?;
        if let Some(patch) = &patch {
            self.note(format!("what was rolled back is kept in {}", patch.display()));
        }
        Ok(RolledBack { paths: edits.into_iter().map(|edit| edit.path).collect(), patch })
    }

    /// Half a rollback would pass for the role's own work, and might be kept.
    pub(crate) fn finish_rolling_back(&self) -> Result<()> {
        let begun = self.project().store().read(Shelf::Checkpoints, ROLLING_BACK)?.flatten();
        if let Some(checkpoint) = begun
            && matches!(self.project().move_since(&checkpoint)?, None | Some(Move::Staged))
        {
            self.roll_back(&checkpoint)?;
        }
        Ok(())
    }

    /// Makes changes to the working tree, having saved the patch that would take them back.
    pub(crate) fn rewrite(&self, changes: &[Difference]) -> Result<Option<PathBuf>> {
        if changes.is_empty() {
            return Ok(None);
        }
        let patch = self.unused_file("undone", "patch");
        self.project().rewrite(changes, &patch)?;
        Ok(Some(patch))
    }

    pub(crate) fn unused_file(&self, stem: &str, extension: &str) -> PathBuf {
        let file = |number| self.run_folder().join(format!("{stem}-{number}.{extension}"));
        (1..).map(file).find(|file| !file.exists()).expect("the numbers never run out")
    }

    /// Runs the gate here and now. A [`crate::Request::Check`] does the same between two saves.
    pub fn check(&self, check: &Check) -> Result<Examined> {
        let watcher = self.office.transcript.watcher();
        let Check { against, profile } = check.clone();
        let options = CheckOptions { against, profile, wait: true, ..Default::default() };
        let examined = self.engine.examine(&options, &|progress| watcher.step(progress));
        watcher.checked();
        let examined = examined?;
        self.office.transcript.verdict(&examined.verdict);
        Ok(examined)
    }
}
