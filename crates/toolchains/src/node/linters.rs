//! The linters and type checkers that a package's scripts or settings name.

use truegreen_core::{NotMeasured, Step, StepKind};
use truegreen_reports::eslint;

use super::runners::WRAPPERS;
use super::tools::Tool;
use super::{NAME, Package, scripts, workspace};
use crate::runner::{Printed, Reporting};
use crate::script::{Call, Command, parse};
use crate::{Detected, ToolStep};

const LINTERS: [&str; 18] = [
    "biome",
    "ember-template-lint",
    "eslint",
    "glint",
    "jshint",
    "markdownlint",
    "markdownlint-cli2",
    "oxlint",
    "prettier",
    "semistandard",
    "standard",
    "stylelint",
    "svelte-check",
    "ts-standard",
    "tsd",
    "tslint",
    "tstyche",
    "xo",
];
const TYPE_CHECKERS: [&str; 3] = ["tsc", "vue-tsc", "ember-tsc"];
const TYPE_SCRIPTS: [&str; 7] = [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "lint:types",
    "test:types",
    "types:check",
];
const REWRITING_FLAGS: [&str; 4] = ["--fix", "--write", "--apply", "--cache"];

/// A compiler that writes its output is set-up, not a linter.
pub(super) fn is_linter(command: &Command) -> bool {
    let program = command.program();
    LINTERS.contains(&program)
        || (TYPE_CHECKERS.contains(&program) && command.values().contains(&"--noEmit"))
}

pub(super) fn checks_types(package: &Package<'_>) -> bool {
    TYPE_SCRIPTS.into_iter().any(|name| workspace::does_for_all(package, name))
}

/// Adds the `check` and `validate` scripts, unless they only gather what has a step already.
pub(super) fn add_other_checks(package: &Package<'_>, detected: &mut Detected) {
    let others = ["build", "lint", "test"].into_iter().chain(TYPE_SCRIPTS);
    let mut run: Vec<Command> =
        others.filter_map(|name| scripts::expand(package, name)).flatten().collect();
    for name in ["check", "validate"].into_iter().filter(|name| package.script(name).is_some()) {
        let commands = scripts::expand(package, name).unwrap_or_default();
        // One program for both, such as a kit of scripts, may well run the tests again.
        let is_repeat = |command: &Command| {
            let program = command.program();
            run.iter().any(|known| {
                known == command || (known.program() == program && !WRAPPERS.contains(&program))
            }) || Tool::called_by(package, command).is_some()
                || detected.steps.iter().any(|found| found.step.name == program)
        };
        let is_unreadable = commands.is_empty() && package.script("test").is_some();
        if !is_unreadable && !commands.iter().any(is_repeat) {
            detected.absorb(whole_script(package, name, &commands));
            run.extend(commands);
        }
    }
}

/// `from_tests` are the linters in the test script. `is_done_above` tells of the workspace's scripts.
pub(super) fn detect(
    package: &Package<'_>,
    from_tests: Vec<Command>,
    is_done_above: impl Fn(&str) -> bool,
) -> Detected {
    let mut detected = Detected::default();
    let mut commands = Vec::new();
    let type_script = TYPE_SCRIPTS.into_iter().find(|name| package.script(name).is_some());
    for name in ["lint"]
        .into_iter()
        .chain(type_script)
        .filter(|name| workspace::does_for_all(package, name) && !is_done_above(name))
    {
        let is_known =
            |command: &Command| is_linter(command) || TYPE_CHECKERS.contains(&command.program());
        match scripts::expand(package, name) {
            Some(expanded) if expanded.iter().all(is_known) => commands.extend(expanded),
            expanded => detected.absorb(whole_script(package, name, &expanded.unwrap_or_default())),
        }
    }
    commands.extend(from_tests);

    let is_named = |programs: &[&str]| {
        let mut lines = package.scripts().filter_map(|name| package.script(name));
        lines.any(|line| line.split(' ').any(|word| programs.contains(&word)))
    };
    let has_eslint_settings =
        package.has_settings(&["eslint.config.", ".eslintrc"]) || package.has_key("eslintConfig");
    if package.script("lint").is_none()
        && !is_done_above("lint")
        && has_eslint_settings
        && !commands.iter().any(is_linter)
    {
        commands.extend(parse("eslint .").unwrap_or_default());
    }
    let has_types = package.folder.has("tsconfig.json") && package.depends_on("typescript");
    if has_types
        && !is_only_extended(package)
        && type_script.is_none()
        && !is_named(&TYPE_CHECKERS)
        && !TYPE_SCRIPTS.into_iter().any(is_done_above)
    {
        // Plain tsc cannot follow an import of a Vue component.
        let checker = if package.depends_on("vue-tsc") { "vue-tsc" } else { "tsc" };
        commands.extend(parse(&format!("{checker} --noEmit")).unwrap_or_default());
    }

    // Two calls may differ only in what is dropped from them, such as `--fix`.
    for found in commands.iter().map(|command| linter(package, command)) {
        let is_run = |new: &ToolStep| detected.steps.iter().any(|it| it.step.run == new.step.run);
        let is_listed = |gap| detected.not_measured.contains(gap);
        if !found.steps.iter().any(is_run) && !found.not_measured.iter().any(is_listed) {
            detected.absorb(found);
        }
    }
    detected
}

/// Whether a workspace's `tsconfig.json` names no files, and is there for its members' to extend.
fn is_only_extended(package: &Package<'_>) -> bool {
    let settings = package.folder.text("tsconfig.json");
    package.is_workspace()
        && !["\"include\"", "\"files\""].iter().any(|key| settings.contains(key))
        && package.folder.paths().any(|path| path.ends_with("/tsconfig.json"))
}

fn not_measured(what: &str, why: String) -> Detected {
    Detected { steps: Vec::new(), not_measured: vec![NotMeasured::new(what, why)], artifacts: None }
}

fn linter(package: &Package<'_>, command: &Command) -> Detected {
    let name = command.program();
    if let Some(missing) = package.lacks(name) {
        return not_measured(name, missing);
    }
    let call = Call::from_command(command, command.assignments() + 1);
    let rewrites = call.has(&["--write", "-w"]);
    let mut call = call.without(&REWRITING_FLAGS).without(&["-w", "--watch"]);
    let mut added = "";
    match name {
        "prettier" if rewrites && !call.has(&["--check", "-c", "--list-different", "-l"]) => {
            added = "--check"
        }
        "eslint" => {
            call =
                call.without_options(&["-f", "--format", "-o", "--output-file", "--cache-location"])
        }
        "xo" => call = call.without_options(&["--reporter"]),
        _ if TYPE_CHECKERS.contains(&name) && !call.has(&["--noEmit", "-b", "--build"]) => {
            added = "--noEmit";
        }
        _ => {}
    }
    let line = call.line(added);
    let step = Step::new(name, StepKind::Lint, package.shown(&line));
    let mut invocation = package.invocation("lint", &line);
    let step = match name {
        "xo" => {
            let runner = Reporting { invocation, flags: "--reporter=json >", reader: eslint::read };
            ToolStep::new(Some(NAME), step, runner)
        }
        "eslint" => {
            let flags = "--format json --output-file";
            let runner = Reporting { invocation, flags, reader: eslint::read };
            ToolStep { only_depends_on: Some("eslint"), ..ToolStep::new(Some(NAME), step, runner) }
        }
        _ => {
            invocation.line.push_str(if TYPE_CHECKERS.contains(&name) {
                " --pretty false"
            } else {
                ""
            });
            ToolStep::new(Some(NAME), step, Printed(invocation))
        }
    };
    Detected { steps: vec![step], not_measured: Vec::new(), artifacts: None }
}

/// A script with commands that we do not know is run as it is, unless it would edit the project.
fn whole_script(package: &Package<'_>, name: &str, commands: &[Command]) -> Detected {
    let shown = package.run(name);
    let text = commands
        .iter()
        .fold(package.script(name).unwrap_or_default().to_owned(), |text, command| {
            text + " " + &command.text
        });
    if REWRITING_FLAGS[..3].iter().any(|flag| text.contains(flag)) {
        return not_measured(name, format!("`{shown}` would rewrite the project's files"));
    }
    if let Some(missing) = package
        .lacks_manager()
        .or_else(|| commands.iter().find_map(|command| package.lacks(command.program())))
    {
        return not_measured(name, missing);
    }
    let step = ToolStep::new(
        Some(NAME),
        Step::new(name, StepKind::Lint, &shown),
        Printed(package.invocation(name, &shown)),
    );
    Detected { steps: vec![step], not_measured: Vec::new(), artifacts: None }
}
