//! The runs and baselines that came before a verdict.

use truegreen_core::dossier::{PastBaseline, PastRun};
use truegreen_core::setup::Entry;
use truegreen_core::{Verdict, decode};
use truegreen_policy::baseline::Document;
use truegreen_policy::{BASELINE_FILE, MOST_CONFIG_BYTES};
use truegreen_system::{Project, Shelf, Store};

use crate::record;

const RECORD: &str = "history";
const MOST_RUNS: usize = 100;
const MOST_BASELINES: usize = 30;

/// The oldest first. Where the list is missing or damaged, the runs' own records stand in.
pub(super) fn runs(store: &Store) -> Vec<PastRun> {
    store.read(Shelf::State, RECORD).ok().flatten().unwrap_or_else(|| {
        let mut runs = Vec::from_iter(record::verdicts(store).map(|it| PastRun::from(&it)));
        runs.reverse();
        runs
    })
}

/// Comes before the run's own record is written, which would otherwise be counted too.
pub(crate) fn add_run(store: &Store, verdict: &Verdict) -> truegreen_system::Result<()> {
    let mut runs = runs(store);
    runs.push(verdict.into());
    store.write(Shelf::State, RECORD, &&runs[runs.len().saturating_sub(MOST_RUNS)..])
}

/// The oldest first, and the changelog of the newest. The file has only its own figures, so
/// earlier ones come from its past versions. One that cannot be read is passed over.
pub(super) fn baselines(project: &Project) -> (Vec<PastBaseline>, Vec<Entry>) {
    let most = MOST_CONFIG_BYTES as u64;
    let Some(working) = project.read_working(BASELINE_FILE, most) else {
        return Default::default();
    };
    let past = project.git().and_then(|git| git.versions(BASELINE_FILE, MOST_BASELINES, most).ok());
    let versions = [working].into_iter().chain(past.unwrap_or_default());
    let documents = Vec::from_iter(versions.filter_map(|it| Document::read(&decode(&it)?).ok()));
    let figures = documents.iter().filter_map(|document| document.figures().ok());
    let mut baselines = Vec::from_iter(figures.map(PastBaseline::from));
    baselines.dedup_by(|older, newer| older.id == newer.id);
    baselines.reverse();
    (baselines, documents.first().map(Document::changelog).unwrap_or_default())
}
