//! An Angular workspace: `ng test` over Karma or Vitest, and where `ng build` writes.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use truegreen_core::{Location, Report, Scope, TestResult, pattern};

use super::Package;
use super::browser::{KARMA, into_our_folder, preloading};
use super::launch::Launch;
use super::runners::{read_events, suites_of, titled};
use crate::layout::join;
use crate::script::{Call, Word, quote};
use crate::{Detected, Invocation, Output, Runner, Site};

/// An error and its place, as the esbuild and the webpack builders print them.
static COMPILE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let esbuild = r"^. \[ERROR\] (?<a>.+)(?:\n.+)*\n\n +(?<b>\S.*?):(?<c>[0-9]+):[0-9]+:$";
    let webpack = r"^(?:Error: )?(?<e>\S+):(?<f>[0-9]+):[0-9]+ - error (?<d>(?:TS|NG).+)$";
    pattern(&format!("(?m){esbuild}|{webpack}"))
});

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inner {
    Karma,
    Vitest,
}

/// Each project that has the target, with it.
fn targets(package: &Package<'_>, name: &str) -> Vec<(String, Value)> {
    let workspace = package.folder.json("angular.json");
    let projects = workspace["projects"].as_object().into_iter().flatten();
    let each = projects.filter_map(|(project, settings)| {
        let all = settings.get("architect").or(settings.get("targets"))?;
        Some((project.clone(), all.get(name)?.clone()))
    });
    each.collect()
}

/// What `ng test` starts, if that is one known runner for all projects.
pub(super) fn runner(package: &Package<'_>) -> Option<Inner> {
    let mut each = targets(package, "test").into_iter().map(|(_, target)| {
        let (_, builder) = target["builder"].as_str()?.split_once(':')?;
        match (builder, target["options"]["runner"].as_str()) {
            ("karma", _) | ("unit-test", Some("karma")) => Some(Inner::Karma),
            ("unit-test", _) => Some(Inner::Vitest),
            _ => None,
        }
    });
    each.next()?.filter(|first| each.all(|other| other == Some(*first)))
}

pub(super) fn output(package: &Package<'_>, call: &Call) -> Option<Output> {
    let mut all = targets(package, "build");
    let named = call.arguments.first().filter(|word| !word.value.starts_with('-'));
    all.retain(|(project, _)| named.is_none_or(|named| named.value == *project));
    let [(project, target)] = &all[..] else { return None };
    let chosen =
        call.value_of(&["-c", "--configuration"]).or(target["defaultConfiguration"].as_str());
    let layers = chosen.into_iter().flat_map(|names| names.rsplit(','));
    let mut layers = layers.map(|name| &target["configurations"][name]).chain([&target["options"]]);
    let set = layers.find_map(|options| {
        options["outputPath"].as_str().or(options["outputPath"]["base"].as_str())
    });
    let usual = format!("dist/{project}");
    let builder = target["builder"].as_str()?;
    // A library's folder is in a file of its own.
    let dir = call.value_of(&["--output-path"]).or(set);
    let dir = dir.or(builder.ends_with(":application").then_some(&usual))?;
    let watch = ["index.html", "main.js", "styles.css"].map(str::to_owned).into();
    Some(Output { dir: join("", dir), watch })
}

pub(super) fn add_step(to: &mut Detected, package: &Package<'_>, call: Call) {
    let inner = runner(package).unwrap_or(Inner::Karma);
    let mut call = call.without(&["--watch", "--no-watch", "--ui", "--debug"]);
    call.arguments.retain(|word| !matches!(word.value.as_str(), "true" | "false"));
    if inner == Inner::Vitest {
        call = call.without_options(&["--reporters", "--output-file"]);
    }
    call.arguments.push(Word::plain("--watch=false"));
    let launch = Launch::new(package, call, &[]);

    let projects = targets(package, "test");
    let is_unified = |target: &Value| target["builder"].to_string().contains(":unit-test");
    let is_unified = projects.iter().any(|(_, target)| is_unified(target));
    let has_filter = package.version_of("@angular/build").is_none_or(|(major, _)| major >= 21);
    let flag = if is_unified && has_filter { "--coverage" } else { "--code-coverage" };
    let tool = if inner == Inner::Karma { "karma-coverage" } else { "@vitest/coverage-v8" };
    let is_asked_for = launch.call.has(&[flag]);
    let obstacle = match () {
        () if !package.has_module(tool) => Some(package.how_to_add(tool)),
        () if projects.len() > 1 => {
            Some("each project of `ng test` would replace the last one's".into())
        }
        () if is_asked_for && inner == Inner::Karma => {
            Some(format!("the script's own `{flag}` keeps its report"))
        }
        () => None,
    };
    let coverage_flag = if is_asked_for { "" } else { flag };
    let covered = obstacle.is_none().then(|| launch.shown(&launch.call.line(coverage_flag)));
    let can_narrow = inner == Inner::Vitest && has_filter && projects.len() == 1;
    let step = launch.step("test", |launch| Angular { launch, inner, can_narrow, coverage_flag });
    to.add(step.covered_as(covered));
    obstacle.into_iter().for_each(|why| to.lacks_coverage(why));
}

struct Angular {
    launch: Launch,
    inner: Inner,
    can_narrow: bool,
    /// Empty where the script has it.
    coverage_flag: &'static str,
}

impl Angular {
    fn narrowing(&self, only: &[&TestResult]) -> String {
        if !self.can_narrow || self.launch.call.has(&["--include", "--filter"]) {
            return String::new();
        }
        let files = suites_of(only).into_iter().map(|file| format!("--include={file}"));
        // The project's name, in brackets, is no part of a title.
        let names = only.iter().map(|test| match &test.names[..] {
            [project, titles @ ..] if project.starts_with('[') && !titles.is_empty() => titles,
            titles => titles,
        });
        let by_name = !only.is_empty() && only.iter().all(|test| test.is_case());
        let filter = by_name.then(|| format!("--filter={}", titled(names)));
        Vec::from_iter(files.chain(filter).map(|word| quote(&word))).join(" ")
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], flags: &str) -> Invocation {
        let invocation = match self.inner {
            Inner::Karma => preloading(&self.launch, KARMA, flags),
            Inner::Vitest => {
                let (probe, narrowing) = (site.out_file("vitest.mjs"), self.narrowing(only));
                let flags = format!("--reporters=default --reporters={probe} {flags} {narrowing}");
                let invocation = self.launch.invocation(self.launch.call.line(&flags));
                invocation.with_file("vitest.mjs", include_str!("probes/vitest.mjs"))
            }
        };
        invocation.with_env("NG_CLI_ANALYTICS", "false").transcribed()
    }
}

fn compile_error(printed: &str) -> Option<TestResult> {
    let found = COMPILE_ERROR.captures(printed)?;
    let [message, path, line] = [["a", "d"], ["b", "e"], ["c", "f"]]
        .map(|[one, other]| found.name(one).or(found.name(other)).map_or("", |it| it.as_str()));
    let location = Some(Location::new(path, line.parse().ok()));
    Some(TestResult { location, ..TestResult::of_suite("", Scope::Build, message) })
}

impl Runner for Angular {
    fn name(&self) -> &'static str {
        match self.inner {
            Inner::Karma => "karma",
            Inner::Vitest => "ng test",
        }
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, "")
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        if self.inner == Inner::Karma {
            return Some(into_our_folder(self.reporting(site, only, self.coverage_flag), site));
        }
        let probe = "vitest-coverage.mjs";
        let flags = format!("{} --reporters={}", self.coverage_flag, site.out_file(probe));
        let told = serde_json::json!({"isAskedFor": true, "sources": []});
        let invocation = self.reporting(site, only, &flags).with_coverage_folder();
        Some(
            invocation
                .with_env("TRUEGREEN_COVERAGE", told.to_string())
                .with_file(probe, include_str!("probes/vitest-coverage.mjs")),
        )
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let mut report = read_events(site);
        if let Some(failure) = compile_error(&site.transcript()) {
            // It explains why there is no report.
            report.trouble.retain(|_| !report.tests.is_empty());
            report.tests.push(failure);
        }
        report
    }

    fn can_narrow(&self) -> bool {
        self.can_narrow
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        self.can_narrow.then(|| self.launch.shown(&self.launch.call.line(&self.narrowing(&[test]))))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn either_builders_compile_error_is_a_failed_build() {
        for printed in [
            "✘ [ERROR] TS2322: Not a number.\n\n    src/app/cart.spec.ts:7:10:\n      7 │ let a\n",
            "Error: src/app/cart.spec.ts:7:11 - error TS2322: Not a number.\n",
        ] {
            let failure = super::compile_error(printed).unwrap();
            let place = failure.location.clone().unwrap();
            assert_eq!(failure.message(), "TS2322: Not a number.");
            assert_eq!((place.path.as_str(), place.line), ("src/app/cart.spec.ts", Some(7)));
        }
        assert_eq!(super::compile_error("▲ [WARNING] Big.\n\n    src/a.ts:1:1:\n"), None);
    }
}
