//! The linters and type checkers that a Python project has settings for.

use std::collections::BTreeSet;

use truegreen_core::{NotMeasured, Step, StepKind};

use super::{Environment, NAME};
use crate::layout::{Folder, lookup};
use crate::runner::{Printed, Reporting};
use crate::script::quote;
use crate::{Detected, ToolStep};

struct Linter {
    name: &'static str,
    own_files: &'static [&'static str],
    arguments: fn(&Folder<'_>) -> String,
    /// A type checker reads the installed packages too.
    reads_packages: bool,
}

/// It reads Pyright's settings, and stands in for it.
const PYRIGHT_FORK: &str = "basedpyright";

const LINTERS: [Linter; 5] = [
    Linter {
        name: "ruff",
        own_files: &["ruff.toml", ".ruff.toml"],
        arguments: |_| "check --no-fix .".into(),
        reads_packages: false,
    },
    Linter {
        name: "flake8",
        own_files: &[".flake8"],
        arguments: |folder| words(top_level(folder)),
        reads_packages: false,
    },
    Linter {
        name: "pylint",
        own_files: &["pylintrc", ".pylintrc"],
        arguments: |folder| format!("--recursive=y {}", source(folder)),
        reads_packages: true,
    },
    Linter {
        name: "mypy",
        own_files: &["mypy.ini", ".mypy.ini"],
        arguments: mypy_arguments,
        reads_packages: true,
    },
    Linter {
        name: "pyright",
        own_files: &["pyrightconfig.json"],
        arguments: |_| String::new(),
        reads_packages: true,
    },
];

pub(super) fn detect(folder: &Folder<'_>, environment: &Environment) -> Detected {
    let pyproject = folder.toml("pyproject.toml");
    let shared = folder.text("setup.cfg") + &folder.text("tox.ini");
    let mut detected = Detected::default();
    for Linter { name, own_files, arguments, reads_packages } in LINTERS {
        let is_configured = own_files.iter().any(|file| folder.has(file))
            || lookup(&pyproject, &format!("tool.{name}")).is_some()
            || (name == "pyright" && lookup(&pyproject, &format!("tool.{PYRIGHT_FORK}")).is_some())
            || shared.lines().any(|line| line.trim_end() == format!("[{name}]"));
        if !is_configured || top_level(folder).is_empty() {
            continue;
        }
        let is_fork = name == "pyright"
            && (environment.has(PYRIGHT_FORK)
                || folder.text("pyproject.toml").contains(PYRIGHT_FORK));
        let package = if is_fork { PYRIGHT_FORK } else { name };
        let Some(program) = environment.tool(folder, package) else {
            let why = format!(
                "it is configured but not installed; {}",
                environment.how_to_get(folder, package)
            );
            detected.not_measured.push(NotMeasured::new(name, why));
            continue;
        };
        let step =
            Step::new(name, StepKind::Lint, format!("{program} {}", arguments(folder)).trim_end());
        let mut invocation = environment.invocation(&step.run);
        let linter = match name {
            "ruff" => {
                let flags = "--no-cache --output-format json --output-file";
                ToolStep::new(
                    Some(NAME),
                    step,
                    Reporting { invocation, flags, reader: truegreen_reports::ruff::read },
                )
            }
            _ => {
                invocation.line.push_str(if name == "mypy" { " --no-pretty" } else { "" });
                ToolStep::new(Some(NAME), step, Printed(invocation))
            }
        };
        detected.add(ToolStep { only_depends_on: (!reads_packages).then_some(name), ..linter });
    }
    detected
}

/// The top-level files and folders that hold Python. Naming them keeps a linter out of `.venv`.
fn top_level<'a>(folder: &Folder<'a>) -> BTreeSet<&'a str> {
    folder
        .paths()
        .filter(|path| path.ends_with(".py"))
        .filter_map(|path| path.split('/').next())
        .collect()
}

fn words<'a>(paths: impl IntoIterator<Item = &'a str>) -> String {
    let explicit = paths
        .into_iter()
        .map(|path| if path.starts_with('-') { quote(&format!("./{path}")) } else { quote(path) });
    explicit.collect::<Vec<_>>().join(" ")
}

/// The project's packages, without its tests and scripts.
fn source(folder: &Folder<'_>) -> String {
    let mut packages = top_level(folder);
    packages.retain(|name| {
        *name == "src" || (!name.starts_with("test") && folder.has(&format!("{name}/__init__.py")))
    });
    if packages.is_empty() { ".".to_owned() } else { words(packages) }
}

fn mypy_arguments(folder: &Folder<'_>) -> String {
    let pyproject = folder.toml("pyproject.toml");
    let ini = ["mypy.ini", ".mypy.ini", "setup.cfg"].map(|name| folder.text(name)).join("\n");
    let section = || {
        ini.lines()
            .skip_while(|line| line.trim() != "[mypy]")
            .skip(1)
            .take_while(|line| !line.starts_with('['))
    };
    let names_its_files = ["files", "packages", "modules"].iter().any(|key| {
        lookup(&pyproject, &format!("tool.mypy.{key}")).is_some()
            || section().any(|line| line.split('=').next().is_some_and(|name| name.trim() == *key))
    });
    if names_its_files { String::new() } else { source(folder) }
}
