//! One result for each test, from a TRX file for each project and target framework.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, TestResult, TestStatus, pattern};
use truegreen_reports::{Contents, ReadError, read_any};

use crate::runner::read_file;

static FRAMEWORK: LazyLock<Regex> = LazyLock::new(|| pattern(r"_(net[a-z]*[0-9][0-9.]*[0-9])[_.]"));
static SOURCE_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*at .*\) in (.+):line ([0-9]+)$"));
static FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:at \S+\(.*\)(?: in .*)?|--- End of stack trace.*)$"));

/// A test that ran for several frameworks keeps one id, so that adding one renames nothing.
pub(super) fn read(files: &[PathBuf], tree: &Path) -> Report {
    let mut whole = Report::default();
    let mut by_id: BTreeMap<(String, usize), Vec<(String, TestResult)>> = BTreeMap::new();
    for file in files {
        let mut report = read_file(file, "a report", |file| match read_any(file)?.contents {
            Contents::Tests(report) => Ok(report),
            _ => Err(ReadError::Unknown),
        });
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let framework = FRAMEWORK.captures(&name).map_or(String::new(), |it| it[1].to_owned());
        // Rows that share a name come in no fixed order.
        report.tests.sort_by_cached_key(|it| (it.id.clone(), rank(it), it.messages.clone()));
        for namesakes in report.tests.chunk_by(|one, other| one.id == other.id) {
            for (number, test) in namesakes.iter().enumerate() {
                let own = (framework.clone(), located(test.clone(), tree));
                by_id.entry((test.id.clone(), number)).or_default().push(own);
            }
        }
        whole.trouble.extend(report.trouble);
    }
    whole.trouble.dedup();
    whole.tests.extend(by_id.into_values().filter_map(worst));
    whole
}

/// Lowest for the result that stands for the others.
fn rank(test: &TestResult) -> usize {
    let order = [TestStatus::Failed, TestStatus::Flaky, TestStatus::Passed];
    order.iter().position(|status| *status == test.status).unwrap_or(order.len())
}

/// A failure on only some frameworks names them, so that one on a further framework is another failure.
fn worst(mut results: Vec<(String, TestResult)>) -> Option<TestResult> {
    results
        .sort_by_cached_key(|(framework, it)| (rank(it), framework.clone(), it.messages.clone()));
    let failed = results.iter().filter(|(_, test)| test.status == TestStatus::Failed);
    let failed = Vec::from_iter(failed.map(|(framework, _)| framework.as_str()));
    let remark = (!failed.is_empty() && failed.len() < results.len()).then(|| {
        let places = Some(failed.join(", ")).filter(|_| !failed.contains(&""));
        places.map_or(format!("in {} of its runs", failed.len()), |places| format!("on {places}"))
    });
    let (_, mut worst) = results.into_iter().next()?;
    if let Some(remark) = remark {
        worst.messages = vec![format!("{}\nIt fails only {remark}", worst.message())];
    }
    Some(worst)
}

/// Keeps the project's own stack frames, the last of which is the test's. The runtime's frames
/// differ between a whole run and a run by name.
fn located(mut test: TestResult, tree: &Path) -> TestResult {
    let place = |line: &str| {
        let found = SOURCE_FRAME.captures(line)?;
        Path::new(&found[1])
            .starts_with(tree)
            .then(|| Location::new(&found[1], found[2].parse().ok()))
    };
    test.location = test.message().lines().rev().find_map(place);
    for message in &mut test.messages {
        let kept = message.lines().filter(|line| !FRAME.is_match(line) || place(line).is_some());
        *message = kept.collect::<Vec<_>>().join("\n");
    }
    test
}
