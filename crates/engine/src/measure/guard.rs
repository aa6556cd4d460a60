//! Watches the tree under check while steps run in it, and puts back what tools write unasked.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use truegreen_core::facts::Role;
use truegreen_core::{Evidence, StepKind, count, digest};
use truegreen_syntax::role;
use truegreen_system::{Mode, Project, os_path, remove_tree, whole_file};

use super::Lab;
use super::tree::Tree;
use crate::Result;

/// The clock that dates files lags the real one by up to this much.
pub(crate) const FILE_CLOCK_TICK: Duration = Duration::from_millis(11);

pub(super) struct Guard<'a> {
    lab: &'a Lab<'a>,
    subject: &'a Tree<'a>,
    /// The tree's ordinary files, apart from the side files.
    watched: Vec<&'a str>,
    side_files: Vec<SideFile>,
    started: SystemTime,
    /// A build may write a generated file again just as it was.
    builds: Mutex<Vec<Range<SystemTime>>>,
}

/// Something such as `Cargo.lock` or `coverage/`, and what it held, if it was there.
struct SideFile {
    path: String,
    file: PathBuf,
    original: Option<Vec<u8>>,
}

impl SideFile {
    /// Returns what a file of the project's own held, if it had to be put back.
    fn restore(&self, project: &Project) -> Option<Vec<u8>> {
        match &self.original {
            Some(bytes) => {
                let now = std::fs::read(&self.file).ok();
                let is_put_back =
                    now.as_ref() != Some(bytes) && whole_file::replace(&self.file, bytes).is_ok();
                is_put_back.then(|| now.unwrap_or_default())
            }
            None => {
                // An interrupted run can no longer ask what is ignored, and takes back all that it made.
                let is_ignored = || project.is_ignored(&self.path).unwrap_or(false);
                if self.file.exists() && !is_ignored() {
                    _ = remove_tree(&self.file);
                }
                None
            }
        }
    }
}

impl<'a> Guard<'a> {
    pub(super) fn new(lab: &'a Lab<'a>, subject: &'a Tree<'a>) -> Result<Self> {
        let entries = &lab.survey.subject.snapshot.entries;
        let mut side_files: Vec<SideFile> = Vec::new();
        let named = lab.plan.tiers.iter().flat_map(|tier| {
            tier.steps.iter().flat_map(|step| step.side_files()).map(|name| tier.path_of(name))
        });
        for path in named.chain(reports_among(lab, entries.keys())) {
            let file = os_path(subject.on_disk(), &path);
            let is_own = entries.contains_key(&path) && file.is_file();
            if (is_own || !file.exists()) && side_files.iter().all(|known| known.path != path) {
                let original = is_own.then(|| fs_err::read(&file)).transpose()?;
                side_files.push(SideFile { path, file, original });
            }
        }
        let files =
            entries.iter().filter(|(_, entry)| matches!(entry.mode, Mode::File | Mode::Executable));
        let mut watched: Vec<&str> = files.map(|(path, _)| path.as_str()).collect();
        let aside: BTreeSet<&str> = side_files.iter().map(|side| side.path.as_str()).collect();
        watched.retain(|path| !aside.contains(path));
        let started = SystemTime::now();
        if lab.survey.is_staged {
            // Only their dates tell a step's writes from those that have just laid out the tree.
            watched.retain(|path| os_path(subject.on_disk(), path).exists());
            std::thread::sleep(FILE_CLOCK_TICK);
        }
        Ok(Self { lab, subject, watched, side_files, started, builds: Mutex::default() })
    }

    pub(super) fn watching<T>(&self, kind: StepKind, step: impl FnOnce() -> T) -> T {
        let started = SystemTime::now();
        let result = step();
        self.builds().extend((kind == StepKind::Build).then(|| started..SystemTime::now()));
        result
    }

    fn builds(&self) -> MutexGuard<'_, Vec<Range<SystemTime>>> {
        self.builds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds what happened to the tree to the evidence. Returns whether nothing did.
    pub(super) fn finish(self, evidence: &mut Evidence) -> Result<bool> {
        evidence.notes.extend(self.restore_side_files()?);
        let run = self.started..SystemTime::now();
        let dated = self.watched.iter().map(|&path| {
            (
                path,
                os_path(self.subject.on_disk(), path)
                    .metadata()
                    .and_then(|found| found.modified())
                    .ok(),
            )
        });
        let touched: Vec<_> = dated
            .filter(|(_, written)| written.is_none_or(|written| run.contains(&written)))
            .collect();
        let (mut rewritten, mut created) = self.changed(touched.iter().map(|(path, _)| *path))?;
        let reports = BTreeSet::from_iter(reports_among(self.lab, created.iter()));
        for report in created.extract_if(.., |path| reports.contains(path)) {
            remove_tree(&os_path(self.subject.on_disk(), &report))?;
        }
        // What an earlier run left behind, such as a log, is not the project's own.
        let is_leftover = |path: &mut String| {
            self.lab.survey.working.untracked.contains(path) && role(path) == Role::Other
        };
        let leftovers: Vec<String> = rewritten.extract_if(.., is_leftover).collect();
        evidence.rewritten = rewritten;

        // An edit that is undone before the run ends leaves only its date behind.
        let rewritten: BTreeSet<&str> = evidence.rewritten.iter().map(String::as_str).collect();
        let undone = touched.iter().filter(|(path, written)| {
            written
                .is_some_and(|written| !self.builds().iter().any(|build| build.contains(&written)))
                && !rewritten.contains(path)
        });
        let undone: BTreeSet<String> =
            undone.map(|(path, _)| (*path).to_owned()).chain(leftovers).collect();
        let undone = Vec::from_iter(undone);
        for (paths, what) in [(&created, "appeared, unignored,"), (&undone, "was written to")] {
            if let [first, rest @ ..] = paths.as_slice() {
                let more = if rest.is_empty() {
                    String::new()
                } else {
                    format!(" (and {})", count(rest.len(), "more file"))
                };
                evidence
                    .notes
                    .push(format!("{first}{more} {what} during the run, so no receipt is kept"));
            }
        }
        Ok(evidence.rewritten.is_empty() && created.is_empty() && undone.is_empty())
    }

    /// Returns a note for each. What it held is kept, as the user may have written that.
    fn restore_side_files(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for side in &self.side_files {
            let Some(held) = side.restore(self.lab.survey.project) else { continue };
            let kept = self.lab.folder.join(format!("put-back-{}", &digest([&held])[..8]));
            fs_err::write(&kept, held)?;
            notes.push(format!(
                "{} was rewritten by a step, and put back as it was; what it held is in {}",
                side.path,
                kept.display()
            ));
        }
        Ok(notes)
    }

    /// The files whose content is not what it was, and those that are new.
    fn changed(
        &self,
        touched: impl Iterator<Item = &'a str>,
    ) -> Result<(Vec<String>, Vec<String>)> {
        let survey = self.lab.survey;
        if !survey.is_staged {
            let now = survey.project.working_snapshot()?;
            survey.project.remove_new_caches(&survey.working, &now);
            let changed = now.changes_from(&survey.working);
            return Ok(changed
                .into_keys()
                .partition(|path| survey.working.entries.contains_key(path)));
        }
        let mut rewritten = Vec::new();
        for path in touched {
            if std::fs::read(os_path(self.subject.on_disk(), path)).ok()
                != survey.subject.bytes(path, u64::MAX)?
            {
                rewritten.push(path.to_owned());
            }
        }
        Ok((rewritten, Vec::new()))
    }
}

/// Those of `paths` that a configured step names as its reports.
fn reports_among<'p>(
    lab: &Lab<'_>,
    paths: impl Iterator<Item = &'p String> + Clone,
) -> Vec<String> {
    let steps =
        lab.plan.tiers.iter().flat_map(|tier| tier.steps.iter().map(move |step| (tier, step)));
    let found = steps.filter(|(_, step)| !step.reports.is_empty()).flat_map(|(tier, step)| {
        let reports = step.report_paths();
        paths.clone().filter(move |path| {
            Path::new(path).strip_prefix(&tier.root).is_ok_and(|inside| reports.is_match(inside))
        })
    });
    found.cloned().collect()
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.side_files.iter().for_each(|side| _ = side.restore(self.lab.survey.project));
    }
}
