//! HPC's files as line coverage. A `.mix` file places a module's boxes, and a `.tix` file counts them.

use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Coverage, FileCoverage, pattern};
use truegreen_reports::ReadError;

use super::output::is_unit_of;
use super::package::Package;
use crate::{Site, coverage, layout};

const GATHERED: &str = "hpc";

static COUNTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"TixModule "[^"]*" ([0-9]+) [0-9]+ \[([0-9,]*)\]"#));
static MODULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(.*)\.mix:Mix "([^"]*)" .*? UTC ([0-9]+) [0-9]+ \[(.*)"#));
static BOX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\(([0-9]+):[0-9]+-[0-9]+:[0-9]+,([A-Za-z]+)"));

/// The command that copies the files below `folders`, each of which is one line, after its name.
pub(super) fn gathering(folders: &str, site: &Site<'_>) -> String {
    format!(
        r"find {folders} \( -name '*.mix' -o -name '*.tix' \) -exec grep -aH '' {{}} + >{} 2>/dev/null",
        site.out_file(GATHERED)
    )
}

pub(super) fn read(site: &Site<'_>, packages: &[Package]) -> Coverage {
    coverage::read_with(site, GATHERED, |mut file| {
        let mut gathered = Vec::new();
        file.read_to_end(&mut gathered)?;
        lines(&String::from_utf8_lossy(&gathered), packages).ok_or(ReadError::Empty)
    })
}

/// A line is covered if an expression that starts on it was evaluated. `None` if nothing was counted.
pub(super) fn lines(gathered: &str, packages: &[Package]) -> Option<Coverage> {
    let mut counted: HashMap<&str, Vec<Vec<bool>>> = HashMap::new();
    for (_, [hash, counts]) in COUNTS.captures_iter(gathered).map(|found| found.extract()) {
        counted.entry(hash).or_default().push(counts.split(',').map(|it| it != "0").collect());
    }
    let mut coverage = Coverage::default();
    for found in gathered.lines().filter_map(|line| MODULE.captures(line)) {
        let (_, [file, source, hash, boxes]) = found.extract();
        let runs = counted.get(hash).map_or(&[][..], Vec::as_slice);
        let mut record = FileCoverage::default();
        for (at, found) in BOX.captures_iter(boxes).enumerate() {
            if let ("ExpBox", Ok(line)) = (&found[2], found[1].parse()) {
                record.mark(line, runs.iter().any(|ticks| ticks.get(at) == Some(&true)));
            }
        }
        coverage.merge(layout::join(package_folder(file, packages), source), record);
    }
    (!counted.is_empty()).then_some(coverage)
}

/// Stack builds within the package, and Cabal in a folder that is named after it.
fn package_folder<'a>(file: &'a str, packages: &'a [Package]) -> &'a str {
    match file.split_once(".stack-work/") {
        Some((folder, _)) if !file.starts_with('/') => folder,
        _ => {
            let owner = |part| packages.iter().find(|package| is_unit_of(part, package));
            file.rsplit('/').find_map(owner).map_or("", |package| &package.folder)
        }
    }
}
