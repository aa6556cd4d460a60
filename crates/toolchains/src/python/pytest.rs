//! pytest, with a plugin of ours that reports exact node ids.

use truegreen_core::{Report, Step, StepKind, TestResult};

use super::{Environment, NAME, Python, TestRun, UNDER_COVERAGE};
use crate::layout::{Folder, file_name, lookup};
use crate::runner::EVENTS;
use crate::script::{Call, Word, operand, quote};
use crate::{Ecosystem, Invocation, Runner, Site, ToolStep};

const SETTINGS_FILES: [&str; 6] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini"];

/// Options whose value may look like a path of tests.
const PATH_OPTIONS: [&str; 8] =
    ["-c", "-k", "-m", "-p", "--cov", "--rootdir", "--ignore", "--deselect"];

/// The text of every file that may hold them.
pub(crate) fn settings(folder: &Folder<'_>) -> String {
    SETTINGS_FILES.map(|name| folder.text(name)).join("\n")
}

/// For projects whose tests have names of their own, or are doctests.
pub(super) fn lists_test_paths(folder: &Folder<'_>) -> bool {
    let settings = settings(folder);
    ["testpaths", "python_files", "--doctest-modules"].iter().any(|key| settings.contains(key))
}

/// Whether the project says that it uses pytest.
pub(super) fn is_declared(folder: &Folder<'_>) -> bool {
    let is_configured = SETTINGS_FILES[..3].iter().any(|name| folder.has(name))
        || lookup(&folder.toml("pyproject.toml"), "tool.pytest").is_some()
        || settings(folder)
            .lines()
            .any(|line| matches!(line.trim_end(), "[pytest]" | "[tool:pytest]"));
    let is_required = || {
        let lists =
            folder.paths().filter(|path| path.contains("requirements") && path.ends_with(".txt"));
        lists.chain(["pyproject.toml", "Pipfile"]).any(|path| folder.text(path).contains("pytest"))
    };
    is_configured || folder.paths().any(|path| file_name(path) == "conftest.py") || is_required()
}

/// The test files that are written for it.
pub(super) fn needed_by<'a>(folder: &Folder<'a>) -> Vec<&'a str> {
    let tests = folder.paths().filter(|path| Python.is_test_file(path));
    tests.filter(|path| needs_pytest(&folder.text(path))).collect()
}

/// Whether a file has tests that unittest would pass over without a word.
fn needs_pytest(text: &str) -> bool {
    let is_mixin = |name: &str| {
        let mut bases =
            text.lines().filter_map(|line| Some(line.strip_prefix("class ")?.split_once('(')?.1));
        name.contains("Mixin") || bases.any(|bases| bases.contains(name))
    };
    text.lines().any(|line| {
        let (keyword, rest) = line.trim_start_matches("async ").split_once(' ').unwrap_or_default();
        let (name, bases) = rest.split_once(['(', ':']).unwrap_or((rest, ""));
        match keyword {
            "import" | "from" => name.split([' ', '.']).next() == Some("pytest"),
            "def" => name.starts_with("test") && !matches!(name, "test_suite" | "test_main"),
            "class" => {
                name.starts_with("Test")
                    && (!rest.contains('(') || bases.starts_with("object"))
                    && !is_mixin(name)
            }
            _ => false,
        }
    })
}

pub(super) fn step(folder: &Folder<'_>, environment: &Environment, mut call: Call) -> ToolStep {
    let mut missing = environment.lacks(folder, "pytest");
    // pytest as a program of its own, from pipx or a distribution, with no environment beside it.
    let stands_alone = missing.is_some()
        && !environment.program().contains('/')
        && folder.machine.which("pytest").is_some();
    call.program.push(if stands_alone {
        "pytest".to_owned()
    } else {
        format!("{} -m pytest", environment.program())
    });
    missing = missing.filter(|_| !stands_alone);

    let mut call =
        call.without(&["-x", "--exitfirst", "--pdb", "-f", "--looponfail", "--snapshot-update"]);
    let apart = super::workspace::members_apart(folder);
    call.arguments.extend(apart.iter().map(|root| Word::plain(&format!("--ignore={root}"))));
    let mut narrowed = call.clone();
    narrowed.drop_words(&PATH_OPTIONS, |word| {
        let path = word.trim_start_matches("./").trim_end_matches('/');
        path == "." || folder.has(path) || folder.has_folder(path)
    });
    let has_cache = !(settings(folder) + &call.line("")).contains("no:cacheprovider");
    let step = Step::new("test", StepKind::Test, call.line(""));
    let has_own_coverage = call.has(&["--cov"]) || settings(folder).contains("--cov");
    let covered = (environment.has("coverage") && !stands_alone).then(|| match has_own_coverage {
        true => call.line(""),
        false => {
            let mut call = call.clone();
            call.program.pop();
            call.program.push(format!("{} -m {UNDER_COVERAGE} pytest", environment.program()));
            call.line("")
        }
    });
    let runner = Pytest { call, narrowed, has_cache, run: TestRun::new(folder, environment) };
    ToolStep { missing, ..ToolStep::new(Some(NAME), step, runner) }.covered_as(covered)
}

struct Pytest {
    call: Call,
    /// The call without the paths that it collects from.
    narrowed: Call,
    has_cache: bool,
    run: TestRun,
}

impl Runner for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        let mut added =
            vec!["-p truegreen_pytest --maxfail=0 --continue-on-collection-errors".to_owned()];
        if self.has_cache {
            // An empty cache also keeps `--last-failed` from narrowing the run.
            added.push(format!("-o cache_dir={}", site.out_file("cache")));
        }
        added.extend(only.iter().map(|test| quote(&format!("./{}", test.id))));
        let call = if only.is_empty() { &self.call } else { &self.narrowed };
        let invocation = self.run.invocation(site, call.line(&added.join(" ")));
        invocation
            .with_file("probes/truegreen_pytest.py", include_str!("probes/truegreen_pytest.py"))
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        let mut invocation = self.invocation(site, only);
        invocation.line.push_str(" -p truegreen_coverage");
        Some(self.run.with_coverage(site, invocation))
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        site.read(EVENTS, |file| truegreen_reports::events::read(file, "::"))
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        let call = self.run.by_hand(&self.narrowed);
        (!test.suite.is_empty()).then(|| call.line(&quote(&operand(&test.id))))
    }
}
