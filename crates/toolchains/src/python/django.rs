//! Django's test command, or a project's script around it, run through a module of ours.

use truegreen_core::{Report, Step, StepKind, TestResult};

use super::{Environment, NAME, Python, TestRun, unittest};
use crate::layout::{Folder, file_name};
use crate::runner::ByExitCode;
use crate::script::{Call, Word, quote};
use crate::{Ecosystem, Invocation, Runner, Site, ToolStep};

/// A reusable app has no `manage.py`, and one of these in its place.
const SCRIPTS: [&str; 4] = ["runtests.py", "run_tests.py", "tests/runtests.py", "tests/run.py"];
const SETTINGS: [&str; 3] = ["tests/settings.py", "tests/test_settings.py", "test_settings.py"];

/// The word of a command that names Django's test command, or a script around it.
pub(super) fn command_in(folder: &Folder<'_>, words: &[&str]) -> Option<usize> {
    (0..words.len()).find(|&at| match file_name(words[at]) {
        "manage.py" | "django-admin" | "django" => words.get(at + 1) == Some(&"test"),
        name => name.ends_with(".py") && starts_the_runner(folder, words[at]),
    })
}

fn starts_the_runner(folder: &Folder<'_>, script: &str) -> bool {
    let text = folder.text(script);
    let runs_command = text.contains("execute_from_command_line") || text.contains("call_command");
    let names_tests = text.contains("\"test\"") || text.contains("'test'");
    let makes_runner = text.contains("get_runner") || text.contains("DiscoverRunner");
    (makes_runner || (runs_command && names_tests)) && !text.contains("pytest")
}

/// Its first argument is the script or module to run.
pub(super) fn default_call(folder: &Folder<'_>) -> Option<Call> {
    let script = SCRIPTS.iter().find(|path| starts_the_runner(folder, path));
    let has_apps = |path: &&&str| folder.text(path).contains("INSTALLED_APPS");
    let line = match script {
        _ if folder.text("manage.py").contains("django") => "manage.py test".to_owned(),
        Some(script) => (*script).to_owned(),
        None => {
            let module = SETTINGS.iter().find(has_apps)?.trim_end_matches(".py").replace('/', ".");
            format!("django test --settings={module}")
        }
    };
    Some(call_of(&line))
}

/// For a project that names its settings in the environment.
pub(super) fn bare_call() -> Call {
    call_of("django test")
}

fn call_of(line: &str) -> Call {
    Call { arguments: line.split(' ').map(Word::plain).collect(), ..Call::default() }
}

/// Each new app comes with a `tests.py` that holds none.
fn has_tests(folder: &Folder<'_>) -> bool {
    let mut files = folder.paths().filter(|path| Python.is_test_file(path));
    files.any(|path| folder.text(path).lines().any(|line| line.starts_with("class ")))
}

pub(super) fn step(folder: &Folder<'_>, environment: &Environment, call: Call) -> ToolStep {
    let mut call = call.without(&["--failfast", "--pdb"]);
    if matches!(file_name(&call.arguments[0].value), "django" | "django-admin") {
        call.arguments.splice(..1, ["-m", "django"].map(Word::plain));
    }
    let is_command = call.arguments.iter().any(|word| word.value == "test");
    if is_command && !call.has(&["--noinput", "--no-input"]) {
        call.arguments.push(Word::plain("--noinput"));
    }
    let python = environment.program().to_owned();
    let runner = Django { call, python, run: TestRun::new(folder, environment) };
    let line = runner.line("", "");
    let step = if has_tests(folder) {
        let covered =
            environment.has("coverage").then(|| runner.covered("-m coverage run --branch"));
        ToolStep::new(Some(NAME), Step::new("test", StepKind::Test, line), runner)
            .covered_as(covered)
    } else {
        // The command still runs Django's system checks.
        let runner = ByExitCode(environment.invocation(&line));
        ToolStep::new(Some(NAME), Step::new("test", StepKind::Check, line), runner)
    };
    ToolStep { missing: environment.lacks(folder, "django"), ..step }
}

struct Django {
    call: Call,
    python: String,
    run: TestRun,
}

impl Django {
    fn line(&self, front: &str, added: &str) -> String {
        self.call.with_flags(format!("{} {front}", self.python).trim_end()).line(added)
    }

    /// What workers run would go unmeasured.
    fn covered(&self, front: &str) -> String {
        self.line(front, if self.call.has(&["--parallel"]) { "--parallel=1" } else { "" })
    }
}

impl Runner for Django {
    fn name(&self) -> &'static str {
        "django"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let wanted = only.iter().map(|test| if test.is_case() { &test.id } else { &test.suite });
        let mut wanted: Vec<&String> = wanted.collect();
        // The suite without a name stands for the whole run.
        if wanted.iter().any(|name| name.is_empty()) {
            wanted.clear();
        }
        unittest::with_probe(self.run.invocation(site, self.line("-m truegreen_django", "")))
            .with_file("probes/truegreen_django.py", include_str!("probes/truegreen_django.py"))
            .with_file("probes/only.json", &serde_json::json!(wanted).to_string())
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let line = self.covered("-m truegreen_coverage truegreen_django");
        Some(self.run.with_coverage(site, Invocation { line, ..self.invocation(site, only) }))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        unittest::read(site)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        let call = self.run.by_hand(&self.call).with_flags(&self.python);
        test.is_case().then(|| call.line(&format!("-k {}", quote(&format!("*{}", test.id)))))
    }
}
