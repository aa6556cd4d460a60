//! From a package's test script, or what it has in the place of one, to its test steps.

use truegreen_core::{NotMeasured, Step, StepKind};

use super::tools::Tool;
use super::{NAME, Package, bun, linters, playwright, scripts, workspace};
use crate::runner::ByExitCode;
use crate::script::{Call, Part, Script, each_of};
use crate::{Detected, ToolStep, custom};

/// Where Vue's generators put the unit tests, in a package with no `test` script.
const UNIT: &str = "test:unit";

/// `None` without that script, or with one that cannot be taken apart.
pub(super) fn sorted_script(package: &Package<'_>, name: &str) -> Option<Script<Tool>> {
    let mut commands = scripts::expand(package, name)?;
    for command in commands.iter_mut().filter(|it| Tool::called_by(package, it).is_none()) {
        scripts::stop_watching(command);
    }
    Some(Script::sort(commands, |command| match Tool::called_by(package, command) {
        _ if linters::is_linter(command) => Part::Linter,
        Some((tool, start)) => Part::Runner(tool, start),
        None => Part::Other,
    }))
}

pub(super) fn test_script(package: &Package<'_>) -> Option<Script<Tool>> {
    match package.script("test") {
        Some(_) => sorted_script(package, "test"),
        None => unit_script(package),
    }
}

/// `test:unit`, unless another script gives its runner further tests.
fn unit_script(package: &Package<'_>) -> Option<Script<Tool>> {
    let script = sorted_script(package, UNIT).filter(|_| !package.is_workspace())?;
    let (tool, _) = script.runners.first()?;
    let is_variant = |name: &str| {
        name == UNIT || ["watch", "cov", "ui", "debug", "dev"].iter().any(|it| name.contains(it))
    };
    let others = package.scripts().filter(|name| !is_variant(name));
    let mut calls =
        others.filter_map(|name| sorted_script(package, name)).flat_map(|it| it.runners);
    (!calls.any(|(other, _)| other == *tool)).then_some(script)
}

pub(super) fn detect(
    package: &Package<'_>,
    script: Option<Script<Tool>>,
    toolchain: Option<&str>,
) -> Detected {
    let wanted = toolchain.and_then(Tool::named);
    let (mut calls, mut rest) =
        script.map(|script| (script.runners, script.rest)).unwrap_or_default();
    if let Some(wanted) = wanted {
        keep_for(wanted, &mut calls);
    }
    if calls.is_empty() {
        rest.clear();
        if workspace::has_member_tiers(package)
            && !workspace::runs_all_tests(package)
            && wanted != Some(Tool::Playwright)
            && (package.script("test").is_none() || scripts::delegates(package))
        {
            return Detected::default();
        }
        if wanted.is_none() && package.script("test").is_some() {
            return unknown_runner(package);
        }
        calls.extend(wanted.or_else(|| Tool::used_in(package)).map(|tool| {
            let own = playwright::own_call(package).filter(|_| tool == Tool::Playwright);
            (tool, own.and_then(Result::ok).unwrap_or_else(|| tool.default_call()))
        }));
    }
    let mut detected = Detected::default();
    if wanted.is_none() {
        detected.not_measured.extend(passed_over(package, &calls));
    }
    calls.into_iter().for_each(|(tool, call)| tool.add_step(&mut detected, package, call));
    if !rest.is_empty() {
        let line = rest.join(" && ");
        let runner = ByExitCode(package.invocation("test", &each_of(&rest)));
        detected.add(ToolStep::new(
            Some(NAME),
            Step::new("after-test", StepKind::Check, package.shown(&line)),
            runner,
        ));
    }
    detected
}

/// `toolchain` chooses among Vitest, Jest, Mocha, node:test and AVA. What else the script runs beside
/// the chosen one stays.
fn keep_for(wanted: Tool, calls: &mut Vec<(Tool, Call)>) {
    let is_common = |tool: Tool| matches!(tool, Tool::Common(_));
    let keeps_others = is_common(wanted) && calls.iter().any(|(tool, _)| *tool == wanted);
    calls.retain(|(tool, _)| *tool == wanted || (keeps_others && !is_common(*tool)));
}

/// Says so where Bun fits too, and another runner was chosen.
fn passed_over(package: &Package<'_>, calls: &[(Tool, Call)]) -> Option<NotMeasured> {
    let is_left_out = package.is_for_bun() && calls.iter().all(|(tool, _)| *tool != Tool::Bun);
    let file = is_left_out.then(|| bun::own_test(package))??;
    let why = format!(
        "{file} is for Bun, and another runner was chosen; a tier with `toolchain = \"bun\"` runs it"
    );
    Some(NotMeasured::new("Bun's tests", why))
}

/// The script without its linters, which have steps of their own; or all of it, if it is too involved.
fn unknown_runner(package: &Package<'_>) -> Detected {
    let shown = package.run("test");
    let parts = test_script(package).map_or_else(|| vec![shown.clone()], |script| script.rest);
    if parts.is_empty() {
        return Detected::default();
    }
    let mut detected =
        custom::opaque_tests(Some(NAME), &shown, package.invocation("test", &each_of(&parts)));
    let commands = crate::script::parse(&parts.join(" && ")).unwrap_or_default();
    detected.steps[0].missing =
        commands.iter().find_map(|command| package.lacks(command.program()));
    detected
}
