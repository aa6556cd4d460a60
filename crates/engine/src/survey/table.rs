//! Which `[vcs]` table is in force.
//!
//! The table says how the base is read, so a change that could rewrite it could choose its own
//! base. The store therefore keeps the table that was first used, until a new task begins.

use std::time::Duration;

use truegreen_policy::{CONFIG_FILE, Config, VcsConfig};
use truegreen_system::{Commands, Project, Shelf, Table};

use crate::Result;
use crate::settings::project_config;

const RECORD: &str = "vcs";

/// Gives the project the table that is in force.
pub(crate) fn apply(project: Project) -> Result<Project> {
    if project.git().is_some() {
        return Ok(project);
    }
    let (written, kept) = (written(&project), kept(&project)?);
    // A broken config is reported by whatever needs the rest of it.
    let config = if kept.is_some() { written.unwrap_or_default() } else { written? };
    let table = kept.unwrap_or(config.vcs);
    Ok(project.with_table(&as_table(table, config.vcs_timeout_seconds)))
}

/// The project under the table that is written now, if that is not the one in force.
pub(crate) fn renewed(project: &Project) -> Result<Option<Project>> {
    let Some(config) = rewritten(project)? else { return Ok(None) };
    let table = as_table(config.vcs, config.vcs_timeout_seconds);
    Ok(Some(project.reopen()?.with_table(&table)))
}

/// Puts the written table in force. The project has been read with it.
pub(crate) fn keep(project: &Project) -> Result<()> {
    match project.git().is_none().then(|| written(project)) {
        Some(Ok(config)) => Ok(project.store().write(Shelf::State, RECORD, &config.vcs)?),
        _ => Ok(()),
    }
}

/// What a verdict should say about the choice of source control. The project has been read.
pub(super) fn settle(project: &Project) -> Result<Vec<String>> {
    let mut notes = Vec::from_iter(project.choice().map(str::to_owned));
    if project.vcs().is_some() && kept(project)?.is_none() {
        keep(project)?;
    } else if rewritten(project)?.is_some() {
        notes.push(
            "[vcs] has changed, and the earlier table stays in force until a new task begins"
                .to_owned(),
        );
    }
    Ok(notes)
}

fn kept(project: &Project) -> Result<Option<VcsConfig>> {
    Ok(project.store().read(Shelf::State, RECORD)?)
}

fn rewritten(project: &Project) -> Result<Option<Config>> {
    let kept = if project.git().is_none() { kept(project)? } else { None };
    Ok(kept.and_then(|kept| written(project).ok().filter(|config| config.vcs != kept)))
}

/// A config that is broken counts only if it tries to say something of source control.
fn written(project: &Project) -> Result<Config> {
    let text = project.read_working(CONFIG_FILE, truegreen_policy::MOST_CONFIG_BYTES as u64);
    match text.and_then(|bytes| truegreen_core::decode(&bytes)) {
        Some(text) if text.contains("vcs") => project_config(project),
        _ => Ok(Config::default()),
    }
}

fn as_table(config: VcsConfig, timeout_seconds: Option<u64>) -> Table {
    let VcsConfig { preset, root, revision, export, ignore } = config;
    let commands =
        revision.zip(export).map(|(revision, export)| Commands { root, revision, export });
    Table { preset, commands, ignore, timeout: timeout_seconds.map(Duration::from_secs) }
}
