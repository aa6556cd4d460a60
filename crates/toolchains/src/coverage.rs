//! What the runners share in collecting coverage: where it goes, and what counts as source.

use std::collections::BTreeSet;
use std::fs::File;

use truegreen_core::{Coverage, NotMeasured};
use truegreen_reports::{Contents, ReadError, read_any};

use crate::layout::{Folder, file_name};
use crate::{Detected, Ecosystem, Site};

/// The folder of a step's output that is the coverage tool's. Some tools empty it first.
pub(crate) const FOLDER: &str = "covered";
/// The report, in any format that can be read.
pub(crate) const REPORT: &str = "covered/lcov.info";
/// Why there is no report, in the words of a probe.
const EXCUSE: &str = "coverage-trouble";
/// How many seconds a probe spent on the report.
const REPORTING_TIME: &str = "coverage-seconds";

/// Folders of code that is run by hand or is a build's output, and so is no gap while no test loads it.
const NOT_PRODUCT: [&str; 12] = [
    "__mocks__",
    "__tests__",
    "build",
    "coverage",
    "dist",
    "e2e",
    "public",
    "script",
    "scripts",
    "test",
    "tests",
    "tools",
];

pub(crate) fn read(site: &Site<'_>) -> Coverage {
    if let Ok(excuse) = std::fs::read_to_string(site.out.join(EXCUSE)) {
        return troubled(&truegreen_core::excerpt(&excuse, 1));
    }
    read_named(site, REPORT)
}

/// A report in any format. `name` starts at the output folder, unless it is absolute.
pub(crate) fn read_named(site: &Site<'_>, name: &str) -> Coverage {
    read_with(site, name, |file| match read_any(file)?.contents {
        Contents::Coverage(coverage) => Ok(coverage),
        _ => Err(ReadError::Unknown),
    })
}

pub(crate) fn read_with(
    site: &Site<'_>,
    name: &str,
    reader: impl FnOnce(File) -> Result<Coverage, ReadError>,
) -> Coverage {
    match File::open(site.out.join(name)).map(reader) {
        Ok(Ok(coverage)) => coverage,
        Err(_) | Ok(Err(ReadError::Empty)) => troubled("the coverage tool wrote no report"),
        Ok(Err(error)) => troubled(&format!("the coverage report {error}")),
    }
}

pub(crate) fn troubled(trouble: &str) -> Coverage {
    Coverage { trouble: vec![trouble.to_owned()], ..Coverage::default() }
}

/// The tier's files that count against it even if no test loads them.
pub(crate) fn sources<'a>(
    folder: &Folder<'a>,
    ecosystem: &dyn Ecosystem,
    extensions: &[&str],
) -> BTreeSet<&'a str> {
    let is_source = |path: &&str| {
        let top = path.split_once('/').map(|(top, _)| top);
        extensions.contains(&truegreen_core::paths::extension(path))
            && !file_name(path).starts_with('.')
            && !top.is_some_and(|top| NOT_PRODUCT.contains(&top))
            && !ecosystem.is_test_file(path)
    };
    folder.paths().filter(is_source).collect()
}

impl Site<'_> {
    /// The part of a run that went into its coverage report, where a probe can tell. That varies
    /// with what the probe had kept, and is none of the tests' time.
    pub fn reporting_seconds(&self) -> f64 {
        let told = std::fs::read_to_string(self.out.join(REPORTING_TIME)).unwrap_or_default();
        told.parse::<f64>().unwrap_or_default().max(0.0)
    }
}

impl Detected {
    /// Says how to get a coverage tool, unless the tests themselves cannot run.
    pub(crate) fn lacks_coverage(&mut self, remedy: String) {
        if self.steps.iter().any(|found| found.is_test() && found.missing.is_none()) {
            self.not_measured.retain(|gap| gap.what != "coverage");
            self.not_measured.push(NotMeasured::new("coverage", remedy));
        }
    }
}
