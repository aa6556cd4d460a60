//! Which runner a project's tests get, and with which arguments.

use truegreen_core::{NotMeasured, Step, StepKind, some_files};

use super::{Environment, django, pytest, unittest};
use crate::layout::{Folder, file_name};
use crate::runner::ByExitCode;
use crate::script::{Call, each_of, make};
use crate::{Detected, ToolStep};

#[derive(Clone, Copy, PartialEq)]
enum Framework {
    Pytest,
    Unittest,
    Django,
}

pub(super) fn tests(
    folder: &Folder<'_>,
    environment: &Environment,
    toolchain: Option<&str>,
) -> Detected {
    let wanted = toolchain.map(|name| match name {
        "pytest" => Framework::Pytest,
        "django" => Framework::Django,
        _ => Framework::Unittest,
    });
    let (mut calls, rest) = make::calls(folder, |words| framework_in(folder, words));
    calls.retain(|(framework, _)| wanted.is_none_or(|wanted| wanted == *framework));
    let is_declared = calls.iter().any(|(framework, _)| *framework == Framework::Pytest)
        || wanted == Some(Framework::Pytest)
        || (calls.is_empty() && wanted.is_none() && pytest::is_declared(folder));
    let need_pytest = if is_declared { Vec::new() } else { pytest::needed_by(folder) };
    if calls.is_empty() {
        let chosen = wanted.unwrap_or_else(|| match () {
            () if is_declared => Framework::Pytest,
            () if django::default_call(folder).is_some() => Framework::Django,
            () if need_pytest.is_empty() => Framework::Unittest,
            () => Framework::Pytest,
        });
        calls.extend(default_calls(folder, chosen).into_iter().map(|call| (chosen, call)));
    }

    let is_pytest = calls.iter().any(|(framework, _)| *framework == Framework::Pytest);
    let mut detected = Detected::default();
    calls.into_iter().for_each(|(framework, call)| {
        detected.add(step(folder, environment, framework, call));
    });
    if !need_pytest.is_empty() {
        tell_of_need(&mut detected, is_pytest, &some_files(&need_pytest));
    }
    if detected.steps.iter().all(|it| it.step.kind == StepKind::Test && !it.collects_coverage()) {
        detected.lacks_coverage(environment.how_to_add(folder, "coverage"));
    }
    if !rest.is_empty() {
        let rest: Vec<String> = rest.iter().map(|line| without_installing(line)).collect();
        let step = Step::new("after-test", StepKind::Check, rest.join(" && "));
        detected.add(ToolStep::new(
            None,
            step,
            ByExitCode(environment.invocation(&each_of(&rest))),
        ));
    }
    detected
}

/// The runner that a command calls, and the word at which its arguments start.
fn framework_in(folder: &Folder<'_>, words: &[&str]) -> Option<(Framework, usize)> {
    if matches!(*words.first()?, "echo" | "rm" | "chmod" | "docker" | "docker-compose") {
        return None;
    }
    let named = words.iter().enumerate().find_map(|(at, word)| match file_name(word) {
        "pytest" | "py.test" => Some((Framework::Pytest, at + 1)),
        "unittest" if at > 0 && words[at - 1] == "-m" => Some((Framework::Unittest, at + 1)),
        _ => None,
    });
    named.or_else(|| Some((Framework::Django, django::command_in(folder, words)?)))
}

fn default_calls(folder: &Folder<'_>, framework: Framework) -> Vec<Call> {
    match framework {
        Framework::Pytest => vec![Call::default()],
        Framework::Unittest => unittest::default_calls(folder),
        Framework::Django => vec![django::default_call(folder).unwrap_or_else(django::bare_call)],
    }
}

fn step(
    folder: &Folder<'_>,
    environment: &Environment,
    framework: Framework,
    mut call: Call,
) -> ToolStep {
    // The interpreter is ours to choose; `uv run` and its like would install first.
    call.program
        .retain(|word| word.split_once('=').is_some_and(|(name, _)| !name.starts_with('-')));
    call.setup.iter_mut().for_each(|line| *line = without_installing(line));
    match framework {
        Framework::Pytest => pytest::step(folder, environment, call),
        Framework::Unittest => unittest::step(folder, environment, call),
        Framework::Django => django::step(folder, environment, call),
    }
}

/// `uv run` would first bring the environment in line with the lock file, or replace it.
fn without_installing(line: &str) -> String {
    match line.contains("--no-sync") {
        true => line.to_owned(),
        false => line.replace("uv run ", "uv run --no-sync "),
    }
}

/// For a project that does not say that it uses pytest, and has `files` that are written for it.
fn tell_of_need(detected: &mut Detected, is_pytest: bool, files: &str) {
    if !is_pytest {
        let why = format!("the project's runner passes over tests written for pytest, in {files}");
        return detected.not_measured.push(NotMeasured::new("some tests", why));
    }
    for missing in detected.steps.iter_mut().filter_map(|step| step.missing.as_mut()) {
        *missing = format!("unittest would pass over tests in {files}, and {missing}");
    }
}
