//! `bun test`.

use std::fs::File;

use truegreen_core::{Report, TestResult};

use super::launch::Launch;
use super::runners::{suites_of, titled};
use super::{Node, Package};
use crate::coverage::FOLDER;
use crate::layout::{file_name, folder_of, join};
use crate::runner::TRANSCRIPT;
use crate::script::{Call, quote};
use crate::{Ecosystem, Invocation, Runner, Site, ToolStep};

const JUNIT: &str = "bun.xml";
const SETTINGS: &str = "bunfig.toml";
/// The keys of `[test]` that would prevail over our flags, or keep results from being printed.
const OVERRULING: [&str; 4] = ["reporter", "onlyFailures", "coverageReporter", "coverageDir"];

fn test_files<'a>(package: &Package<'a>) -> impl Iterator<Item = &'a str> {
    package.folder.paths().filter(|path| Node.is_test_file(path))
}

/// A test file that only Bun can run.
pub(super) fn own_test<'a>(package: &Package<'a>) -> Option<&'a str> {
    test_files(package).find(|path| package.folder.text(path).contains("bun:test"))
}

pub(super) fn is_used_in(package: &Package<'_>) -> bool {
    // Bun's `test` and `expect` need no import.
    let is_plain = |path: &str| {
        [".test.", "_test."].iter().any(|mark| file_name(path).contains(mark))
            && !package.folder.text(path).contains("playwright")
    };
    own_test(package).is_some() || (package.is_for_bun() && test_files(package).any(is_plain))
}

pub(super) fn step(package: &Package<'_>, mut call: Call) -> ToolStep {
    // `--bail` may have its number as a word of its own.
    let mut follows_bail = false;
    call.arguments.retain(|word| {
        let is_count = follows_bail && word.value.parse::<u32>().is_ok();
        follows_bail = word.value == "--bail";
        !is_count
    });
    call.program.retain(|word| !matches!(word.as_str(), "--watch" | "--hot"));
    let call = call
        .without(&["--watch", "--hot", "--bail", "-u", "--update-snapshots", "--changed"])
        .without(&["--dots", "--only-failures", "--pass-with-no-tests"])
        .without_options(&["--reporter", "--reporter-outfile"])
        .without_options(&["--coverage-reporter", "--coverage-dir"]);
    let launch = Launch::new(package, call, &[]);
    let flag = if launch.call.has(&["--coverage"]) { "" } else { "--coverage" };
    let covered = launch.shown(&launch.call.line(flag));
    // Bun starts the file of a snapshot even when it may not write the snapshot.
    let snapshots = test_files(package)
        .filter(|path| package.folder.text(path).contains("toMatchSnapshot"))
        .map(|path| (join(folder_of(path), "__snapshots__"), file_name(path)))
        .flat_map(|(folder, name)| [format!("{folder}/{name}.snap"), folder]);
    ToolStep {
        also_writes: snapshots.collect(),
        ..launch.step("test", Bun).covered_as(Some(covered))
    }
}

struct Bun(Launch);

impl Bun {
    fn line(call: &Call, flags: &str, only: &[&TestResult]) -> String {
        let by_name =
            !call.has(&["-t", "--test-name-pattern"]) && only.iter().all(|test| test.is_case());
        let pattern = titled(only.iter().map(|test| &test.names[..]));
        let filter = (by_name && !only.is_empty())
            .then(|| format!("--test-name-pattern={}", quote(&pattern)));
        // Without `./` it would be a part of a path to look for.
        let files = suites_of(only).into_iter().map(|file| quote(&format!("./{file}")));
        let added = Vec::from_iter([flags.to_owned()].into_iter().chain(filter).chain(files));
        call.line(added.join(" ").trim_start())
    }

    /// The tree's own settings without what overrules our flags, if they have any such.
    fn tamed_settings(&self, site: &Site<'_>, is_covering: bool) -> Option<String> {
        let name = self.0.call.value_of(&["-c", "--config"]).unwrap_or(SETTINGS);
        let bytes = std::fs::read(site.on_disk.join(site.tier_root).join(name)).ok()?;
        let mut settings: toml::Table = truegreen_core::decode(&bytes)?.parse().ok()?;
        let test = settings.get_mut("test")?.as_table_mut()?;
        let is_asked_for = self.0.call.has(&["--coverage"])
            || test.get("coverage").and_then(toml::Value::as_bool) == Some(true);
        let known = test.len();
        test.retain(|key, _| match key {
            "coverage" | "coverageThreshold" => is_asked_for || !is_covering,
            _ => !OVERRULING.contains(&key),
        });
        (test.len() < known).then(|| settings.to_string())
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], is_covering: bool) -> Invocation {
        let mut call = self.0.call.clone();
        let mut flags = format!(
            "--pass-with-no-tests --reporter=junit --reporter-outfile={}",
            site.out_file(JUNIT)
        );
        if is_covering {
            let folder = site.out_file(FOLDER);
            // Only the text reporter holds coverage to the project's threshold.
            flags += " --coverage --coverage-reporter=text --coverage-reporter=lcov";
            flags += &format!(" --coverage-dir={folder}");
        }
        let settings = self.tamed_settings(site, is_covering);
        if settings.is_some() {
            call = call.without_options(&["-c", "--config"]);
            flags += &format!(" --config={}", site.out_file(SETTINGS));
        }
        let mut invocation = self.0.invocation(Self::line(&call, &flags, only));
        invocation.files.extend(settings.map(|text| (SETTINGS, text)));
        // The first keeps Bun from writing snapshots, and unlike `CI` is seldom read by tests.
        // The second has it print each result, even if an agent started the check.
        invocation.with_env("CONTINUOUS_INTEGRATION", "true").with_env("AGENT", "0").transcribed()
    }
}

impl Runner for Bun {
    fn name(&self) -> &'static str {
        "bun test"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, false)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.reporting(site, only, true).with_coverage_folder())
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let junit = File::open(site.out.join(JUNIT)).ok();
        site.read(TRANSCRIPT, |printed| truegreen_reports::bun::read(printed, junit))
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.0.shown(&Self::line(&self.0.call, "", &[test])))
    }
}
