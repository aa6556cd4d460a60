//! PHPUnit, read through its JUnit and Clover reports.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Report, Step, StepKind, TestResult, TestStatus, pattern};

use super::{CONFIGS, NAME};
use crate::layout::{self, Folder};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site, ToolStep, coverage};

const REPORT: &str = "junit.xml";
const CONFIG_OPTIONS: [&str; 2] = ["-c", "--configuration"];
const REPORT_OPTIONS: [&str; 7] = [
    "--log-junit",
    "--coverage-clover",
    "--coverage-cobertura",
    "--coverage-html",
    "--coverage-php",
    "--coverage-xml",
    "--coverage-crap4j",
];
/// Where the edited copy of a config goes, among links to all that lies beside the original.
const EDITED_CONFIG: &str = "beside/truegreen.xml";

/// What would end a run at an old failure, or write reports into the project. No flag undoes these.
static UNWANTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)\sstopOn[A-Za-z]+\s*=\s*["'](?:true|[1-9][0-9]*)["']|<logging>.*?</logging>|<report>.*?</report>"#,
    )
});

pub(super) fn step(folder: &Folder<'_>, mut call: Call, has_driver: bool) -> ToolStep {
    call.arguments.retain(|word| !word.value.starts_with("--stop-on-"));
    let mut call = call
        .without(&["--coverage-text", "--no-coverage", "--parallel"])
        .without_options(&REPORT_OPTIONS);
    let named = call.value_of(&CONFIG_OPTIONS).unwrap_or_default();
    let usual = CONFIGS.iter().map(|name| layout::join(named, name));
    let configs = Vec::from_iter(std::iter::once(layout::join("", named)).chain(usual));
    let config = configs.iter().find(|path| folder.has(path));
    let settings = config.map(|path| folder.text(path)).unwrap_or_default();
    if config.is_none() && call.arguments.iter().all(|word| word.value.starts_with('-')) {
        call.arguments.push(Word::plain(if folder.has_folder("test") { "test" } else { "tests" }));
    }
    let has_scope = ["<source", "<include>", "<whitelist"].iter().any(|tag| settings.contains(tag));
    let sources =
        ["src", "lib", "app"].into_iter().filter(|name| !has_scope && folder.has_folder(name));
    let scope: String = sources.map(|name| format!(" --coverage-filter {name}")).collect();
    let covered = (has_driver && (has_scope || !scope.is_empty()))
        .then(|| call.line(&format!("--coverage-text{scope}")));
    let step = Step::new("test", StepKind::Test, call.line(""));
    ToolStep::new(Some(NAME), step, PhpUnit { call, configs, scope }).covered_as(covered)
}

struct PhpUnit {
    call: Call,
    /// The files that PHPUnit would try, in order.
    configs: Vec<String>,
    /// The flags that say what to measure, where the config does not.
    scope: String,
}

impl PhpUnit {
    fn run(&self, site: &Site<'_>, only: &[&TestResult], flags: &str) -> Invocation {
        let mut call = self.selecting(only);
        let mut invocation = Invocation::default();
        // Read from the tree itself, as it may be ignored, or be a replay's.
        let text =
            |path| std::fs::read_to_string(site.on_disk.join(site.tier_root).join(path)).ok();
        if let Some((path, text)) = self.configs.iter().find_map(|path| Some((path, text(path)?)))
            && UNWANTED.is_match(&text)
        {
            let (home, copy) =
                (quote(&format!("/{}", layout::folder_of(path))), site.out_file(EDITED_CONFIG));
            call.setup.push(format!(
                "find \"$PWD\"{home}/ -mindepth 1 -maxdepth 1 -exec ln -s {{}} {} ';'",
                site.out_file("beside")
            ));
            call = call.without_options(&CONFIG_OPTIONS);
            call.program.push(format!("--configuration {copy}"));
            invocation = invocation.with_file(EDITED_CONFIG, &UNWANTED.replace_all(&text, ""));
        }
        call.program.push(format!(
            "--do-not-cache-result --colors=never --log-junit {} {flags}",
            site.out_file(REPORT)
        ));
        Invocation { line: call.line(""), ..invocation }
    }

    /// A method is run with all its data sets.
    fn selecting(&self, only: &[&TestResult]) -> Call {
        let method = |test: &&TestResult| {
            let name = test.names.first()?.split(" with data set ").next()?;
            let is_own = !name.contains(' ') && !test.suite.starts_with("PHPUnit\\");
            is_own.then(|| regex::escape(&format!("{}::{name}", test.suite)))
        };
        let methods: Option<BTreeSet<String>> = only.iter().map(method).collect();
        let mut call = self.call.clone();
        if let Some(methods) = methods.filter(|methods| !methods.is_empty() && self.can_narrow()) {
            call = call.without_options(&["--filter"]);
            let filter = format!(r"/^({})\b/", Vec::from_iter(methods).join("|"));
            call.program.push(format!("--filter {}", quote(&filter)));
        }
        call
    }
}

/// Without the suites around it, which depend on how the run was started.
fn by_class(test: TestResult) -> TestResult {
    let names = Vec::from_iter(test.names.last().cloned());
    let class =
        if test.suite.contains('/') { test.suite.clone() } else { test.suite.replace('.', "\\") };
    let TestResult { id, suite, names, .. } = TestResult::new(&class, names, "::", test.status);
    // A failure opens with the test's own name.
    let told = |message: &String| {
        message
            .strip_prefix(&id)
            .and_then(|rest| rest.split_once('\n'))
            .map_or(message.clone(), |(_, rest)| rest.to_owned())
    };
    let messages = test.messages.iter().map(told).collect();
    TestResult { id, suite, names, messages, ..test }
}

/// PHPUnit 9 reports a test without assertions as an error, though it does not fail the run.
fn skipped_if_idle(test: TestResult) -> TestResult {
    let is_idle =
        |message: &String| message.starts_with("This test did not perform any assertions");
    match &test.messages[..] {
        [message] if is_idle(message) => TestResult { status: TestStatus::Skipped, ..test },
        _ => test,
    }
}

impl Runner for PhpUnit {
    fn name(&self) -> &'static str {
        "phpunit"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.run(site, only, "--no-coverage")
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let flags = format!("--coverage-clover {}{}", site.out_file(coverage::REPORT), self.scope);
        Some(
            self.run(site, only, &flags).with_env("XDEBUG_MODE", "coverage").with_coverage_folder(),
        )
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        let report = site.read(REPORT, truegreen_reports::junit::read);
        Report {
            tests: report.tests.into_iter().map(by_class).map(skipped_if_idle).collect(),
            ..report
        }
    }

    /// Pest's reports give a test's description, which its filter does not take.
    fn can_narrow(&self) -> bool {
        !self.call.program.iter().any(|word| layout::file_name(word) == "pest")
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        Some(self.selecting(&[test]).line(""))
    }
}
