//! Playwright Test, whether the `test` script calls it or it only lies beside the other tests.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{NotMeasured, Profile, Report, TestResult, pattern};

use super::launch::Launch;
use super::runners::{any_of, escaped, read_events, suites_of};
use super::tools::Tool;
use super::{Node, Package, scripts, sorted_script};
use crate::script::{Call, Word, quote};
use crate::{Detected, Ecosystem, Invocation, Runner, Site, ToolStep};

const STEP: &str = "e2e";
const PROBE: &str = "playwright.cjs";
/// The names that generators and custom give the script, likeliest first.
const SCRIPTS: [&str; 5] = ["test:e2e", "e2e", "test:playwright", "playwright", "test:integration"];

static OPENS_A_PAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\(\s*\{[^}]*\b(?:page|browser|context|mount)\b"));

/// The text of its settings, without comments.
fn settings(package: &Package<'_>, call: &Call) -> Option<String> {
    let usual = || package.folder.paths().find(|path| path.starts_with("playwright.config."));
    Some(package.code(call.value_of(&["-c", "--config"]).or_else(usual)?))
}

/// Whether its tests take a port, which those of another package may want too.
pub(super) fn starts_a_server(package: &Package<'_>) -> bool {
    settings(package, &Call::default()).is_some_and(|text| text.contains("webServer"))
}

/// The call of a package whose `test` script has none. The error is a script that is too involved.
pub(super) fn own_call(package: &Package<'_>) -> Option<Result<Call, &'static str>> {
    let calls_it = |name: &&str| scripts::mentions(package, name, "playwright test");
    let Some(name) = SCRIPTS.into_iter().find(calls_it) else {
        let is_declared =
            package.depends_on("@playwright/test") || package.depends_on("playwright");
        let call = Tool::Playwright.default_call();
        return (is_declared && settings(package, &call).is_some()).then_some(Ok(call));
    };
    let runners = sorted_script(package, name).map(|script| script.runners).unwrap_or_default();
    let call = runners.into_iter().find(|(tool, _)| *tool == Tool::Playwright);
    Some(call.map(|(_, call)| call).ok_or(name))
}

/// Adds the tests that the `test` script leaves out, from the profile `auto` on.
pub(super) fn add_beside(to: &mut Detected, package: &Package<'_>, is_tested_above: bool) {
    let is_there = to.steps.iter().any(|known| known.step.name == STEP);
    let Some(call) = own_call(package).filter(|_| !is_there) else { return };
    let is_alone = !to.has_tests() && package.folder.root.is_empty() && !package.is_workspace();
    let obstacle = match &call {
        Err(script) => Some(format!("`{}` cannot be taken apart", package.run(script))),
        Ok(_) if is_tested_above => Some("the workspace's `test` script leaves them out".into()),
        // Where they are all the tests that there are, whatever keeps them from running is no_evidence.
        Ok(call) => obstacle(package, call).filter(|_| !is_alone),
    };
    match (call, obstacle) {
        (Ok(call), None) => {
            let mut found = step(package, call);
            found.step.profile = Profile::Auto;
            to.add(found);
        }
        (_, why) => {
            let remedy = "a tier with `toolchain = \"playwright\"` runs them in any case";
            let why = format!("{}; {remedy}", why.unwrap_or_default());
            to.not_measured.push(NotMeasured::new("Playwright's tests", why));
        }
    }
}

fn obstacle(package: &Package<'_>, call: &Call) -> Option<String> {
    let settings = settings(package, call).unwrap_or_default();
    let opens_a_page = || {
        let tests = package.folder.paths().filter(|path| Node.is_test_file(path));
        let mut texts = tests.map(|path| package.folder.text(path));
        texts.any(|text| text.contains("playwright") && OPENS_A_PAGE.is_match(&text))
    };
    let brings_a_browser =
        ["executablePath", "channel", "connectOptions"].iter().any(|key| settings.contains(key));
    if settings.contains("baseURL") && !settings.contains("webServer") && call.setup.is_empty() {
        Some("they visit a server that no `webServer` starts".to_owned())
    } else if !brings_a_browser && !has_browsers(package) && opens_a_page() {
        Some("no browser is installed, which `npx playwright install` does".to_owned())
    } else {
        package.lacks("playwright")
    }
}

fn has_browsers(package: &Package<'_>) -> bool {
    let machine = package.folder.machine;
    let under = |name: &str, path: &str| Some(PathBuf::from(machine.var(name)?).join(path));
    let caches = [
        under("XDG_CACHE_HOME", "ms-playwright"),
        under("HOME", ".cache/ms-playwright"),
        under("HOME", "Library/Caches/ms-playwright"),
    ];
    machine.var("PLAYWRIGHT_BROWSERS_PATH").is_some()
        || caches.iter().flatten().inspect(|cache| machine.consult(cache)).any(|it| it.is_dir())
}

pub(super) fn step(package: &Package<'_>, mut call: Call) -> ToolStep {
    // These may have their value as a word of its own.
    let mut takes_a_mode = false;
    call.arguments.retain(|word| {
        let modes = ["all", "changed", "missing", "none", "default"];
        let is_mode = takes_a_mode && modes.contains(&word.value.as_str());
        takes_a_mode = matches!(word.value.as_str(), "-u" | "--update-snapshots");
        !is_mode
    });
    let call = call
        .without(&["--ui", "--debug", "--headed", "-x", "-u", "--update-snapshots"])
        .without(&["--last-failed", "--only-changed", "--pass-with-no-tests"])
        .without_options(&["--reporter", "--add-reporter", "--output", "--max-failures"])
        .without_options(&["--ui-host", "--ui-port"]);
    let version =
        package.version_of("@playwright/test").or_else(|| package.version_of("playwright"));
    let has_snapshot_modes = version.is_none_or(|version| version >= (1, 50));
    Launch::new(package, call, &[]).step(STEP, |launch| Playwright { launch, has_snapshot_modes })
}

struct Playwright {
    launch: Launch,
    has_snapshot_modes: bool,
}

/// Playwright matches the project, the file, the titles and the tags, joined by spaces.
fn title_pattern(test: &TestResult) -> String {
    let titles = test.names.iter().enumerate().map(|(at, name)| {
        let project = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        escaped(project.filter(|_| at == 0 && test.names.len() > 1).unwrap_or(name).trim())
    });
    format!(r"(?:{}\s*( @\S+)*$)", Vec::from_iter(titles).join(".*"))
}

impl Playwright {
    fn line(&self, flags: &str, only: &[&TestResult]) -> String {
        let mut call = self.launch.call.clone();
        // Files go first, as `--project` takes every word that follows it.
        let files =
            suites_of(only).into_iter().map(|file| Word::plain(&format!("{}$", escaped(file))));
        call.arguments.splice(..0, files);
        let by_name = !only.is_empty() && only.iter().all(|test| test.is_case());
        if by_name && !call.has(&["-g", "--grep"]) {
            let titles = any_of(only.iter().map(|test| title_pattern(test)));
            call.arguments.push(Word::plain(&format!("--grep={titles}")));
        }
        call.line(flags)
    }
}

impl Runner for Playwright {
    fn name(&self) -> &'static str {
        "playwright"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let reporters = quote(&format!("--reporter=list,{}", site.out.join(PROBE).display()));
        let output = site.out_file("test-results");
        let snapshots = if self.has_snapshot_modes { " --update-snapshots=none" } else { "" };
        let flags = format!(
            "{reporters} --output={output} --max-failures=0 --pass-with-no-tests{snapshots}"
        );
        self.launch
            .invocation(self.line(&flags, only))
            .with_file(PROBE, include_str!("probes/playwright.cjs"))
            .with_env("DEBUG", "pw:webserver")
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        read_events(site)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.launch.shown(&self.line("", &[test])))
    }
}
