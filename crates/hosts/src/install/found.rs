//! What was already there, but empty, when we installed.
//!
//! Uninstalling removes each folder, file and container that it leaves empty, except for these.
//! The list lives beside the settings, so that it reaches a clone with them. Most installs have none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};

pub(super) const FILE: &str = ".truegreen-install.json";

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record<T> {
    /// The earliest lists have none.
    #[serde(default)]
    format: u32,
    #[serde(flatten)]
    content: T,
}

/// Paths are from the site's base, where they are inside it.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FoundEmpty {
    pub empty_folders: BTreeSet<PathBuf>,
    /// The exact text of each, by its file and its JSON pointer. The whole file's pointer is "".
    pub empty_values: BTreeMap<PathBuf, BTreeMap<String, String>>,
}

impl FoundEmpty {
    pub(super) fn parse(file: &Path, text: &str) -> Result<Self> {
        let broken = |error: serde_json::Error| Error::BadSettings {
            file: file.to_owned(),
            line: error.line(),
            why: error.to_string(),
        };
        match serde_json::from_str::<Record<IgnoredAny>>(text).map_err(broken)?.format {
            format if format > FORMAT => Err(Error::Newer { file: file.to_owned(), format }),
            _ => serde_json::from_str(text).map_err(broken),
        }
    }

    pub(super) fn text(&self) -> Result<String> {
        let text = serde_json::to_string_pretty(&Record { format: FORMAT, content: self });
        Ok(text.map_err(std::io::Error::other)? + "\n")
    }

    pub(super) fn retain(&mut self, is_needed: impl Fn(&Path) -> bool) {
        self.empty_folders.retain(|folder| is_needed(folder));
        self.empty_values.retain(|file, _| is_needed(file));
    }
}
