//! Karma and Testem, which run a whole suite in a browser, and which our probes reach from within.

use truegreen_core::{Report, TestResult};

use super::Package;
use super::launch::Launch;
use super::runners::read_events;
use crate::coverage::FOLDER;
use crate::script::{Call, Word};
use crate::{Invocation, Runner, Site, ToolStep};

/// A probe's name and source.
pub(super) type Probe = (&'static str, &'static str);

pub(super) const KARMA: Probe = ("karma.cjs", include_str!("probes/karma.cjs"));
const TESTEM: Probe = ("testem.cjs", include_str!("probes/testem.cjs"));

pub(super) fn karma(package: &Package<'_>, call: Call) -> ToolStep {
    let mut call = call.without(&["--no-single-run", "--auto-watch"]);
    if !call.has(&["--single-run", "--singleRun"]) {
        call.arguments.push(Word::plain("--single-run"));
    }
    let launch = Launch::new(package, call, &[]);
    // Karma has coverage only where its settings say which files to instrument.
    let usual = || package.folder.paths().find(|path| path.starts_with("karma.conf."));
    let named = launch.call.arguments.first().map(|word| word.value.as_str());
    let settings = named.filter(|word| !word.starts_with('-')).or_else(usual);
    let settings = settings.map(|path| package.code(path)).unwrap_or_default();
    let is_covered = ["'coverage'", "\"coverage\""].iter().any(|word| settings.contains(word))
        && !settings.contains("check");
    let covered = is_covered.then(|| launch.shown(&launch.call.line("")));
    launch.step("test", |launch| Whole { launch, name: "karma", probe: KARMA }).covered_as(covered)
}

pub(super) fn testem(package: &Package<'_>, call: Call) -> ToolStep {
    let mut call = call.without(&["-s", "--server", "--serve"]);
    if call.program.last().is_some_and(|word| word.ends_with("testem")) {
        call.program.push("ci".to_owned());
    }
    let launch = Launch::new(package, call, &[]);
    launch.step("test", |launch| Whole { launch, name: "testem", probe: TESTEM })
}

/// Runs the launch with `flags`, and has Node load the probe first.
pub(super) fn preloading(launch: &Launch, (name, source): Probe, flags: &str) -> Invocation {
    let option = format!(r#"" --require \"$TRUEGREEN_OUT/{name}\"""#);
    let mut call = launch.call.clone();
    call.setup.push(format!(r#"export NODE_OPTIONS="$NODE_OPTIONS"{option}"#));
    // A script that sets the variable would otherwise replace ours.
    let own = call.program.iter_mut().filter(|word| word.starts_with("NODE_OPTIONS="));
    own.for_each(|word| *word += &option);
    launch
        .invocation(call.line(flags))
        .with_file("when-loaded.cjs", include_str!("probes/when-loaded.cjs"))
        .with_file(name, source)
}

/// Tells a probe where coverage is to go.
pub(super) fn into_our_folder(invocation: Invocation, site: &Site<'_>) -> Invocation {
    invocation.with_env("TRUEGREEN_COVERAGE", site.out.join(FOLDER)).with_coverage_folder()
}

struct Whole {
    launch: Launch,
    name: &'static str,
    probe: Probe,
}

impl Runner for Whole {
    fn name(&self) -> &'static str {
        self.name
    }

    fn invocation(&self, _: &Site<'_>, _: &[&TestResult]) -> Invocation {
        preloading(&self.launch, self.probe, "")
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(into_our_folder(self.invocation(site, only), site))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        read_events(site)
    }

    fn can_narrow(&self) -> bool {
        false
    }
}
