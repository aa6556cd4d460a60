//! Which lines of the test files ran, from the data that V8 leaves and coverage reports pass over.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use percent_encoding::percent_decode_str;
use truegreen_core::{FileCoverage, paths};
use truegreen_reports::v8::{self, Script};

use super::Node;
use crate::{Ecosystem, Site};

/// By path from the project's root. `folder` holds a file of data for each process.
pub(super) fn read(site: &Site<'_>, folder: &Path) -> BTreeMap<String, FileCoverage> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let scripts = files.filter_map(|file| v8::read(File::open(file.path()).ok()?).ok()).flatten();
    let mut tests: BTreeMap<String, FileCoverage> = BTreeMap::new();
    for (path, lines) in scripts.filter_map(|script| of_test(site, &script)) {
        tests.entry(path).or_default().merge(lines);
    }
    tests
}

fn of_test(site: &Site<'_>, script: &Script) -> Option<(String, FileCoverage)> {
    let full = percent_decode_str(paths::in_url(&script.url)?).decode_utf8().ok()?;
    let inner = Path::new(&*full).strip_prefix(site.tree.join(site.tier_root)).ok()?.to_str()?;
    (Node.is_test_file(inner) && !inner.contains("node_modules/")).then_some(())?;
    let path = paths::join(site.tier_root, inner);
    let lines = script.lines(&std::fs::read_to_string(site.on_disk.join(&path)).ok()?)?;
    Some((path, lines))
}
