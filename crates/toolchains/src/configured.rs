//! The steps of `truegreen.toml`, and the reports of any kind that they leave.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use truegreen_core::{Coverage, Report, Step, StepKind, TestResult};
use truegreen_reports::{Contents, Kind, Mutation, ReadError, kind_of, lines, read_path};

use crate::layout::{file_name, file_stamp, listing};
use crate::runner::TRANSCRIPT;
use crate::{Invocation, Runner, Site, ToolStep, coverage};

pub(crate) const CONFIGURED: &str = "configured";

/// `reports` are globs from the tier's root.
pub fn configured_step(step: Step, reports: Vec<String>) -> ToolStep {
    let runner = Configured { line: step.run.clone(), kind: step.kind, reports: reports.clone() };
    let is_build = step.kind == StepKind::Build;
    ToolStep {
        reports,
        blocks: is_build,
        leaves_output: is_build,
        ..ToolStep::new(None, step, runner)
    }
}

struct Configured {
    line: String,
    kind: StepKind,
    reports: Vec<String>,
}

impl Configured {
    fn matching(&self, site: &Site<'_>) -> Vec<(&str, Vec<PathBuf>)> {
        let root = site.on_disk.join(site.tier_root);
        let own = self.reports.iter().filter(|glob| !glob.contains("TRUEGREEN_OUT"));
        own.map(|glob| (glob.as_str(), find(&root, glob))).collect()
    }

    /// The reports that this run wrote. A glob that stands for none of them is added to `report`.
    fn fresh_reports(
        &self,
        site: &Site<'_>,
        surveyed: &[String],
        report: &mut Report,
    ) -> BTreeMap<PathBuf, Kind> {
        // The output folder may also hold screenshots, logs and the like.
        let offered =
            find(site.out, "**").into_iter().filter(|file| *file != site.out.join(TRANSCRIPT));
        let mut files: BTreeMap<PathBuf, Kind> =
            offered.filter_map(|file| kind_at(&file).map(|kind| (file, kind))).collect();
        let offered: Vec<Kind> = files.values().copied().collect();
        for (glob, found) in self.matching(site) {
            let kind = |file: &Path| kind_at(file).unwrap_or_else(|| kind_by_name(glob));
            let (stale, fresh): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|file| surveyed.contains(&file_stamp(file)));
            match stale.first() {
                _ if !fresh.is_empty() => {}
                Some(file) => report.absorb(troubled(
                    kind(file),
                    format!("{glob} is stale: this run did not write it"),
                )),
                None if offered.contains(&kind_by_name(glob)) => {}
                None => {
                    report.absorb(troubled(kind_by_name(glob), format!("no report matches {glob}")))
                }
            }
            files.extend(fresh.iter().map(|file| (file.clone(), kind(file))));
        }
        files
    }
}

impl Runner for Configured {
    fn name(&self) -> &'static str {
        CONFIGURED
    }

    fn invocation(&self, _: &Site<'_>, _: &[&TestResult]) -> Invocation {
        let invocation = Invocation::new(&self.line).with_env("PYTHONDONTWRITEBYTECODE", "1");
        match self.kind {
            StepKind::Lint | StepKind::Build => invocation.transcribed(),
            StepKind::Test | StepKind::Check => invocation,
        }
    }

    /// The reports that are there already. One that the step leaves as it was is stale.
    fn survey(&self, site: &Site<'_>) -> Vec<String> {
        self.matching(site)
            .iter()
            .flat_map(|(_, files)| files)
            .map(|file| file_stamp(file))
            .collect()
    }

    fn read(&self, site: &Site<'_>, surveyed: &[String]) -> Report {
        let mut report = Report::default();
        let files = self.fresh_reports(site, surveyed, &mut report);
        let has = |wanted| files.iter().any(|(_, kind)| *kind == wanted);
        match self.kind {
            StepKind::Lint | StepKind::Build if !has(Kind::Lint) => {
                report.absorb(site.read(TRANSCRIPT, lines::read));
            }
            StepKind::Test if !has(Kind::Tests) && report.trouble.is_empty() => {
                let named = if self.reports.is_empty() {
                    "has no `reports`"
                } else {
                    "none to its `reports`"
                };
                report.trouble.push(format!("wrote no test report to $TRUEGREEN_OUT, and {named}"));
            }
            _ => {}
        }
        for (file, kind) in &files {
            match read_path(file) {
                Ok(reading) => report.absorb(as_report(reading.contents, site)),
                Err(error) => {
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    report.absorb(troubled(*kind, format!("its report {name} {error}")));
                }
            }
        }
        report
    }

    /// A report's file names may start anywhere, so they rule nothing out.
    fn may_hold(&self, _: &TestResult, _: &str, _: &str) -> bool {
        true
    }

    fn can_narrow(&self) -> bool {
        false
    }
}

/// A report that was opened and never written counts, so that it is noticed.
fn kind_at(file: &Path) -> Option<Kind> {
    let name = file.file_name()?.to_string_lossy();
    match kind_of(File::open(file).ok()?) {
        // Any program may leave `{}` or `[]` behind.
        Ok(Kind::Coverage) if file.metadata().ok()?.len() < 5 => None,
        Ok(kind) => Some(kind),
        Err(ReadError::CutOff) => Some(kind_by_name(&name)),
        Err(ReadError::Empty)
            if [".xml", ".info", ".lcov"].iter().any(|end| name.ends_with(end)) =>
        {
            Some(kind_by_name(&name))
        }
        Err(_) => None,
    }
}

/// For a report that has no content to tell by.
fn kind_by_name(path: &str) -> Kind {
    let path = path.to_lowercase();
    let names_tests =
        ["junit", "test-", "result"].iter().any(|word| file_name(&path).contains(word));
    let mut words = path.split(|c: char| !c.is_alphanumeric());
    let names_coverage = words.any(|word| {
        ["cov", "lcov", "cobertura", "jacoco", "clover", "opencover"]
            .iter()
            .any(|start| word.starts_with(start))
    });
    if names_coverage && (!names_tests || path.contains("jacoco")) {
        Kind::Coverage
    } else {
        Kind::Tests
    }
}

/// Coverage is optional evidence, so its trouble is kept apart from the step's.
fn troubled(kind: Kind, trouble: String) -> Report {
    match kind {
        Kind::Coverage => {
            Report { coverage: Some(coverage::troubled(&trouble)), ..Report::default() }
        }
        Kind::Tests | Kind::Lint | Kind::Mutation => Report::troubled(trouble),
    }
}

fn as_report(contents: Contents, site: &Site<'_>) -> Report {
    match contents {
        Contents::Tests(report) | Contents::Lint(report) => report,
        Contents::Coverage(coverage) => {
            Report { coverage: Some(from_its_root(coverage, site)), ..Report::default() }
        }
        Contents::Mutation(Mutation { mutants, trouble }) => {
            Report { mutants, trouble, ..Report::default() }
        }
    }
}

/// Two reports may use one path for two files, each from a source root of its own.
pub(crate) fn from_its_root(mut coverage: Coverage, site: &Site<'_>) -> Coverage {
    let [root] = coverage.source_roots.as_slice() else { return coverage };
    let root = site.tree.join(site.tier_root).join(root);
    let Ok(inside) = root.strip_prefix(site.tree) else { return coverage };
    for (path, record) in std::mem::take(&mut coverage.files) {
        let is_there = site.on_disk.join(inside).join(&path).is_file();
        let path = if is_there { root.join(path).to_string_lossy().into_owned() } else { path };
        coverage.merge(path, record);
    }
    coverage
}

/// The files under `root` that match `glob`, ignored ones included, in order.
fn find(root: &Path, glob: &str) -> Vec<PathBuf> {
    fn descend(path: PathBuf, parts: &[&str], found: &mut Vec<PathBuf>) {
        match parts {
            [] => found.extend(path.is_file().then_some(path)),
            ["**", rest @ ..] => {
                descend(path.clone(), rest, found);
                for name in listing(&path)
                    .iter()
                    .filter(|name| !matches!(name.as_str(), ".git" | "node_modules"))
                {
                    let inner = path.join(name);
                    if !inner.is_symlink() && (rest.is_empty() || inner.is_dir()) {
                        descend(inner, parts, found);
                    }
                }
            }
            [part, rest @ ..] => match GlobBuilder::new(part).build() {
                Ok(glob) if part.contains(['*', '?', '[', '{']) => {
                    let glob = glob.compile_matcher();
                    for name in listing(&path).iter().filter(|name| glob.is_match(name)) {
                        descend(path.join(name), rest, found);
                    }
                }
                _ => descend(path.join(part), rest, found),
            },
        }
    }
    let start = if glob.starts_with('/') { Path::new("/") } else { root };
    let mut found = Vec::new();
    descend(
        start.to_owned(),
        &glob.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>(),
        &mut found,
    );
    found
}
