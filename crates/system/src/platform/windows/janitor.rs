//! There is none here, so what a kill leaves waits for the next write to its folder.

use std::path::{Path, PathBuf};

pub(crate) enum Janitor {}

impl Janitor {
    pub(crate) fn post(_: &Path, _: &[PathBuf]) -> Option<Self> {
        None
    }
}
