//! Past runs: recording one, and finding a verdict or a finding among them.

mod reuse;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use truegreen_core::dossier::Particulars;
use truegreen_core::{Explained, Policy, Receipt, Verdict};
use truegreen_system::{Shelf, Store, remove_tree};

use crate::survey::{Against, Survey};
use crate::{Engine, Result};

pub(crate) use reuse::reusable;

/// Fewer characters of an id would too often fit another finding.
const SHORTEST_ID: usize = 4;

#[derive(Serialize, Deserialize)]
struct Record {
    verdict: Verdict,
    /// False if the tree changed during the run. The verdict can then be explained, and no more.
    is_valid: bool,
    /// A stamp of each tier's steps, tools and packages.
    tools: BTreeMap<String, String>,
    base_tree: Option<String>,
    base_is_commit: bool,
    /// A shard, or a workflow's check against its own checkpoint, whose findings can only be explained.
    #[serde(default)]
    is_interim: bool,
}

/// A run's folder. It is removed unless the run finishes.
pub(crate) struct Run<'a> {
    store: &'a Store,
    name: String,
    folder: PathBuf,
    is_finished: bool,
}

impl<'a> Run<'a> {
    pub(crate) fn start(store: &'a Store) -> Result<Self> {
        // Numbered, not dated, so that the order survives a clock that is set back.
        let last = store.list(Shelf::Runs).iter().filter_map(|name| name.parse::<u64>().ok()).max();
        let name = format!("{:08}", last.unwrap_or(0) + 1);
        let folder = store.folder(Shelf::Runs).join(&name);
        fs_err::create_dir(&folder)?;
        Ok(Self { store, name, folder, is_finished: false })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Apart from the verdict's own record, which `status` has to read quickly.
    pub(crate) fn keep(&self, particulars: &Particulars) -> Result<()> {
        Ok(self.store.write(Shelf::Runs, &format!("{}/particulars", self.name), particulars)?)
    }

    pub(crate) fn finish(
        mut self,
        survey: &Survey<'_>,
        verdict: &Verdict,
        tools: BTreeMap<String, String>,
        is_valid: bool,
        against: &Against,
    ) -> Result<()> {
        let base_tree = survey.before.as_ref().map(|before| before.id.clone());
        let record = Record {
            verdict: verdict.clone(),
            is_valid,
            tools,
            base_tree,
            base_is_commit: survey.base_is_commit,
            is_interim: matches!(against, Against::Checkpoint(_)) || verdict.shard.is_some(),
        };
        if is_valid && !record.is_interim {
            crate::dossier::add_run(self.store, verdict)?;
        }
        self.store.write(Shelf::Runs, &format!("{}/run", self.name), &record)?;
        self.is_finished = true;
        Ok(())
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if !self.is_finished {
            _ = remove_tree(&self.folder);
        }
    }
}

/// The newest first. One that is unfinished or damaged is passed over.
fn records(store: &Store) -> impl Iterator<Item = Record> {
    all_records(store).filter(|record| !record.is_interim)
}

fn all_records(store: &Store) -> impl Iterator<Item = Record> {
    named_records(store).map(|(_, record)| record)
}

fn named_records(store: &Store) -> impl Iterator<Item = (String, Record)> {
    reads(store).filter_map(|(name, read)| Some((name, read.ok()?)))
}

fn reads(store: &Store) -> impl Iterator<Item = (String, truegreen_system::Result<Record>)> {
    store.list(Shelf::Runs).into_iter().rev().filter_map(|name| {
        let read = store.read(Shelf::Runs, &format!("{name}/run")).transpose()?;
        Some((name, read))
    })
}

/// What is left of a run.
pub(crate) struct Kept {
    pub verdict: Verdict,
    pub is_valid: bool,
    pub particulars: Option<Particulars>,
}

/// The run that gave `receipt`, or with none the last.
pub(crate) fn kept(store: &Store, receipt: Option<&Receipt>) -> Option<Kept> {
    let (name, Record { verdict, is_valid, .. }) = named_records(store).find(|(_, record)| {
        receipt.map_or(!record.is_interim, |receipt| record.verdict.receipt == *receipt)
    })?;
    let particulars = store.read(Shelf::Runs, &format!("{name}/particulars")).ok().flatten();
    Some(Kept { verdict, is_valid, particulars })
}

/// The verdicts of the runs whose tree stayed as it was, the newest first.
pub(crate) fn verdicts(store: &Store) -> impl Iterator<Item = Verdict> {
    records(store).filter(|record| record.is_valid).map(|record| record.verdict)
}

/// The id of the tree that a run was measured against.
pub(crate) fn base_tree(store: &Store, receipt: &Receipt) -> Option<String> {
    records(store).find(|record| record.verdict.receipt == *receipt)?.base_tree
}

impl Engine {
    /// The latest finding whose id starts with `id`: of a recent check, or else of an audit, which keeps none.
    pub fn explain(&self, id: &str) -> Result<Option<Explained>> {
        let id = &id.trim().to_lowercase();
        let find = |verdict: Verdict| {
            let violation =
                verdict.violations.into_iter().find(|violation| violation.id.starts_with(id));
            let note = || verdict.notes.into_iter().find(|note| note.id.starts_with(id));
            violation.map(Explained::Violation).or_else(|| note().map(Explained::Note))
        };
        if id.len() < SHORTEST_ID {
            return Ok(None);
        }
        let mut found = all_records(self.project.store()).find_map(|record| find(record.verdict));
        for against in [Against::Usual, Against::Task, Against::Staged] {
            if found.is_none()
                && let Ok(verdict) = self.audit(&against)
            {
                found = find(self.brought_up_to_date(verdict, &Policy::default())?);
            }
        }
        if let Some(Explained::Violation(violation)) = &mut found {
            violation.accepted = self.acceptances()?.remove(&violation.id);
        }
        Ok(found)
    }
}
