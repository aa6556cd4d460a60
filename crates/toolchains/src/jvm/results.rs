//! Gives a test the same name whichever tool and framework reported it, and selects it by that name.
//!
//! A suite is a top-level class, after the task that ran it where there can be several. Nested
//! classes are groups within it.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Location, Report, Scope, TestResult, TestStatus, pattern};

use super::sources::Sources;
use crate::Site;

pub(super) const SEPARATOR: &str = " > ";
/// The task that goes without saying.
pub(super) const USUAL_TASK: &str = ":test";

/// What frameworks call a failure around a class's tests.
const CLASS_FAILURES: [&str; 4] = ["", "classMethod", "executionError", "initializationError"];

/// The parameter types in `adds()`, `rows(int)[2]` and `rows{int}[2]`.
static PARAMETERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:([\w$]+)[({][\w$.,\[\] ]*[)}]|(.*\S)\(\))((?:\[[0-9]+\])*)$"));

/// Stack frames that are not the project's, and counts of frames, which vary with how a test is run.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\s*(?:\.\.\.|…)\x20[0-9]+\x20more
        | ^\s+at\x20(?:\S*/)?(?:javax?|jdk|sun|com\.sun|kotlin|scala|sbt|munit|junit|worker
            |org\.(?:junit|testng|gradle|scalatest|opentest4j|apache\.maven))\.",
    )
});

/// What `Object.toString` prints after a class's name.
static IDENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"([A-Z][\w$]*;?)@[0-9a-f]{5,8}\b"));

/// Tidies results whose suites are classes, or tasks and classes. `module` is where to look first.
pub(super) fn tidy(
    report: &mut Report,
    sources: &Sources,
    module: impl Fn(&str) -> String,
    site: &Site<'_>,
) {
    for test in &mut report.tests {
        rename(test);
        test.messages.iter_mut().for_each(|message| *message = without_noise(message));
        let (task, class) = task_and_class(&test.suite);
        if let Some(path) = sources.find(&class.replace('.', "/"), &module(task)) {
            let line = failing_line(test, class, path);
            test.location = Some(Location::new(site.tree.join(path).to_string_lossy(), line));
        }
    }
}

fn task_and_class(suite: &str) -> (&str, &str) {
    suite.split_once(SEPARATOR).unwrap_or(("", suite))
}

fn rename(test: &mut TestResult) {
    let (task, class) = task_and_class(&test.suite);
    let own = test.names.pop().unwrap_or_default();
    let is_of_class = CLASS_FAILURES.contains(&own.as_str())
        || own == class
        || own.starts_with("(It is not a test");
    let mut classes = class.split('$').filter(|part| !part.is_empty());
    let suite = [task, classes.next().unwrap_or_default()];
    let suite = suite.into_iter().filter(|part| !["", USUAL_TASK].contains(part));
    let suite = suite.collect::<Vec<_>>().join(SEPARATOR);
    let mut names: Vec<String> = classes.map(str::to_owned).chain(test.names.drain(..)).collect();
    if is_of_class && test.status != TestStatus::Passed {
        test.scope = Scope::Suite;
    } else {
        names.push(PARAMETERS.replace(&own, "$1$2$3").into_owned());
    }
    TestResult { id: test.id, suite: test.suite, names: test.names, .. } =
        TestResult::new(&suite, names, SEPARATOR, test.status);
}

fn without_noise(message: &str) -> String {
    let kept: Vec<&str> = message.lines().filter(|line| !NOISE.is_match(line)).collect();
    IDENTITY.replace_all(&kept.join("\n"), "$1@…").into_owned()
}

/// The line in the test's own frame, or else in the first frame of its class.
fn failing_line(test: &TestResult, class: &str, path: &str) -> Option<u32> {
    let place = format!("({}:", crate::layout::file_name(path));
    let own = Selector::of(test).and_then(|it| it.method).map(|method| format!(".{method}"));
    let frames = test.message().lines().filter_map(|line| line.split_once(&place));
    let (_, number) = frames
        .filter(|(caller, _)| caller.contains(class))
        .min_by_key(|(caller, _)| !own.as_ref().is_some_and(|own| caller.ends_with(own)))?;
    number.trim_end().strip_suffix(')')?.parse().ok()
}

/// As much of a test's name as the tools' filters can take.
pub(super) struct Selector<'a> {
    /// Empty for the usual one.
    pub task: &'a str,
    pub class: &'a str,
    /// The classes within it, each after a `$`.
    nested: String,
    /// `None` for a title, which only its whole class is sure to match.
    method: Option<&'a str>,
    has_rows: bool,
}

impl<'a> Selector<'a> {
    /// `None` for a test that no class is known to hold.
    pub(super) fn of(test: &'a TestResult) -> Option<Self> {
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
        let (task, class) = task_and_class(&test.suite);
        let (own, groups) =
            test.names.split_last().map_or(("", &[][..]), |(own, rest)| (own, rest));
        let method = own.split('[').next().filter(|method| test.is_case() && is_word(method));
        class.split('.').all(is_word).then(|| Self {
            task,
            class,
            nested: groups.iter().flat_map(|group| ["$", group]).collect(),
            method,
            has_rows: own.contains('['),
        })
    }

    /// `None` unless there are some, and each can be selected.
    pub(super) fn each(tests: &[&'a TestResult]) -> Option<Vec<Self>> {
        tests.first()?;
        tests.iter().map(|test| Self::of(test)).collect()
    }

    /// Patterns for the method, which follows `mark`; or else for the class and those within it.
    pub(super) fn patterns(&self, mark: char) -> Vec<String> {
        let Self { class, nested, .. } = self;
        // JUnit 4 takes a row's brackets for a part of its method's name.
        let rows = if self.has_rows { "*" } else { "" };
        match self.method {
            Some(method) => vec![format!("{class}{nested}{mark}{method}{rows}")],
            None => vec![(*class).to_owned(), format!("{class}$*")],
        }
    }
}
