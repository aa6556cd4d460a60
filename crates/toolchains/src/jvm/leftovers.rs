//! Reports that a tool writes into the tree, beside those of its earlier runs.

use std::path::{Path, PathBuf};

use truegreen_core::Report;
use truegreen_reports::junit;

use crate::layout::{file_stamp, listing};
use crate::runner::read_file;
use crate::{Invocation, Site};

const STALE: &str = "stale";

/// Folders with no report, or with a second copy of TestNG's.
const PASSED_OVER: [&str; 6] =
    ["classes", "junitreports", "node_modules", "src", "streams", "test-classes"];

/// The files below `folder` that `is_wanted`. A folder that holds a `boundary` is another project's.
pub(super) fn find(
    folder: &Path,
    boundary: Option<&str>,
    is_wanted: fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for name in listing(folder) {
        let inner = folder.join(&name);
        if !inner.is_dir() {
            found.extend(is_wanted(&inner).then_some(inner));
        } else if !name.starts_with('.')
            && !PASSED_OVER.contains(&name.as_str())
            && (!inner.is_symlink() || name == "target")
            && !boundary.is_some_and(|file| inner.join(file).exists())
        {
            found.extend(find(&inner, boundary, is_wanted));
        }
    }
    found
}

/// Empty for a report that the run left as it was when it was `surveyed`.
pub(super) fn read_if_fresh(file: &Path, surveyed: &[String]) -> Report {
    if surveyed.binary_search(&file_stamp(file)).is_ok() {
        return Report::default();
    }
    let label = format!("its report {}", file.file_name().unwrap_or_default().to_string_lossy());
    read_file(file, &label, junit::read)
}

pub(super) fn survey(files: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let mut stamps: Vec<String> = files.into_iter().map(|file| file_stamp(&file)).collect();
    stamps.sort_unstable();
    stamps
}

/// Has the invocation begin by removing `paths`. They may be too many for a command line.
pub(super) fn removing(
    mut invocation: Invocation,
    paths: Vec<PathBuf>,
    site: &Site<'_>,
) -> Invocation {
    let present = paths.iter().filter(|path| path.exists());
    let list: String = present.map(|path| format!("{}\0", path.display())).collect();
    if list.is_empty() {
        return invocation;
    }
    invocation.line.insert_str(0, &format!("xargs -0 rm -rf <{} && ", site.out_file(STALE)));
    invocation.with_file(STALE, &list)
}
