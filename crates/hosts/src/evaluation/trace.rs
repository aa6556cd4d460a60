//! What the hooks see of a conversation under evaluation. Being ours, it has one form for every host.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use truegreen_learn::{Action, Proposal, Saved, Scope};

/// Names the file that the hooks add to.
pub(super) const VARIABLE: &str = "TRUEGREEN_TRACE";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "lowercase")]
pub(crate) enum Entry {
    /// A call that the agent tried, whether or not the host then let it run.
    Tool {
        tool: String,
        arguments: Value,
        is_refused: bool,
    },
    /// What the user's reply approved.
    Saved {
        name: String,
        files: BTreeMap<PathBuf, String>,
    },
    Stop {
        message: String,
        asked: Vec<Asked>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Asked {
    pub action: Action,
    pub name: String,
    pub scope: Scope,
}

impl Entry {
    pub(crate) fn saved(saved: &Saved) -> Self {
        let files = saved.files.iter().map(|file| saved.path.join(file));
        let files =
            files.filter_map(|file| Some((file.clone(), std::fs::read_to_string(file).ok()?)));
        Self::Saved { name: saved.name.clone(), files: files.collect() }
    }

    pub(crate) fn stop(message: &str, asked: &[Proposal]) -> Self {
        let asked = asked.iter().map(|one| Asked {
            action: one.action,
            name: one.name.clone(),
            scope: one.scope,
        });
        Self::Stop { message: message.to_owned(), asked: asked.collect() }
    }
}

/// Does nothing outside an evaluation.
pub(crate) fn record(entry: impl FnOnce() -> Entry) {
    let Some(file) = std::env::var_os(VARIABLE) else { return };
    let line = format!("{}\n", serde_json::json!(entry()));
    _ = std::fs::File::options()
        .append(true)
        .open(file)
        .and_then(|mut file| file.write_all(line.as_bytes()));
}

pub(super) fn read(file: &Path) -> std::io::Result<Vec<Entry>> {
    fs_err::read_to_string(file)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
}
