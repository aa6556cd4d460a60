//! Projects whose runner is unknown: their own test command, or else a word that they were left out.

use std::path::Path;

use truegreen_core::{Files, NotMeasured, Step, StepKind};

use crate::graph::{Manifest, Project};
use crate::layout::{Folder, file_name, folders_with, is_inside};
use crate::runner::ByExitCode;
use crate::script::make;
use crate::{Detected, ECOSYSTEMS, Invocation, ToolStep};

/// The project's own way to run its tests, where no runner that we know shows through it.
pub(crate) fn test_command(folder: &Folder<'_>) -> Option<Detected> {
    let has_just_recipe = || {
        let text = ["justfile", "Justfile", ".justfile"].map(|name| folder.text(name)).concat();
        text.lines().any(|line| {
            line.starts_with("test:") || (line.starts_with("test ") && !line.contains(":="))
        })
    };
    let scripts = [
        "script/test",
        "scripts/test",
        "scripts/test.sh",
        "test.sh",
        "run_tests.sh",
        "run-tests.sh",
    ];
    let (program, line) =
        match (make::test_target(folder), scripts.iter().find(|path| folder.has(path))) {
            (Some(target), _) => ("make", format!("make {target}")),
            _ if has_just_recipe() => ("just", "just test".to_owned()),
            (None, Some(path)) => {
                let shebang = folder
                    .text(path)
                    .lines()
                    .next()
                    .and_then(|line| line.strip_prefix("#!").map(str::to_owned));
                ("sh", format!("{} {path}", shebang.as_deref().map_or("sh", str::trim)))
            }
            (None, None) => return None,
        };
    let mut detected =
        opaque_tests(None, &line, Invocation::new(&line).with_env("PYTHONDONTWRITEBYTECODE", "1"));
    detected.steps[0].missing =
        folder.lacks(program, "install it with your system's package manager");
    Some(detected)
}

/// Projects that no ecosystem can run, so that a verdict on the rest says what it left out.
pub(crate) fn unknown_projects(files: &dyn Files, known: &[Project]) -> Vec<Project> {
    let manifests = ["Package.swift", "pubspec.yaml", "project.clj", "build.zig"];
    let mut roots = folders_with(files, |name| manifests.contains(&name));
    roots.extend(ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.unrun_roots(files)));
    roots.sort_unstable();
    roots.dedup();
    let all = roots.clone();
    // A test command that is run whole is taken to cover all that lies under it.
    let is_covered = |root: &str| {
        known.iter().any(|Project { root: own, found, .. }| {
            Path::new(root).starts_with(own)
                && found.steps.iter().any(|found| found.step.kind == StepKind::Check)
        })
    };

    roots.retain(|root| !is_covered(root) && !all.iter().any(|outer| is_inside(root, outer)));
    let gap = || {
        NotMeasured::new(
            "all steps",
            "its toolchain is not detected; give it steps in truegreen.toml",
        )
    };
    let project = |root| Project {
        ecosystem: "other",
        root,
        manifest: Manifest::default(),
        found: Detected { not_measured: vec![gap()], ..Detected::default() },
    };
    roots.into_iter().map(project).collect()
}

/// A test command as a `check` step, with its lack of detail declared.
pub(crate) fn opaque_tests(
    ecosystem: Option<&'static str>,
    shown: &str,
    invocation: Invocation,
) -> Detected {
    let step =
        ToolStep::new(ecosystem, Step::new("test", StepKind::Check, shown), ByExitCode(invocation));
    let why = format!(
        "`{shown}` is judged by its exit code; a test step with a JUnit report in truegreen.toml gives more"
    );
    Detected {
        steps: vec![step],
        not_measured: vec![NotMeasured::new("per-test results", why)],
        artifacts: None,
    }
}

/// Lock files that count as a whole for a step of the config, which may install them anywhere.
pub(crate) fn locked_dependencies(files: &dyn Files, path: &str) -> Option<String> {
    let locks = ["Gemfile.lock", "composer.lock", "rebar.lock", "pubspec.lock", "environment.yml"];
    let text = files.text(Some(path).filter(|path| locks.contains(&file_name(path)))?)?;
    Some(format!("{path} {}", truegreen_core::digest(text.split_whitespace())))
}
