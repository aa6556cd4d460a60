//! A project's manifests, scripts and settings, and what its steps leave behind.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use truegreen_core::{Files, MemoryFiles};
use truegreen_settings::{audit, left_out_of_coverage, newly_ignored, restore_runner_settings};
use truegreen_toolchains::narrow::share::Divisible;
use truegreen_toolchains::{
    Machine, Site, ToolStep, changed_dependencies, detect, reshaped_workspaces,
};

use crate::input::{Sides, files, first_line, text};
use crate::reports::is_storable;

/// Has every program, starts none, and has nothing on its disk.
struct Stocked;

impl Machine for Stocked {
    fn project(&self) -> &Path {
        Path::new("/nowhere")
    }

    fn var(&self, _: &str) -> Option<String> {
        None
    }

    fn which(&self, program: &str) -> Option<PathBuf> {
        Some(self.project().join(program))
    }

    fn ask(&self, _: &Path, _: &[&str], _: &Path) -> Option<String> {
        Some("99.0.0".to_owned())
    }
}

fn site_in<'a>(folder: &'a Path, tier_root: &'a str) -> Site<'a> {
    let [project, tree, on_disk, out, cache] = [folder; 5];
    Site { project, tree, on_disk, tier_root, out, cache, placed: |_, _| std::time::UNIX_EPOCH }
}

/// The settings of runners, linters, CI and hooks.
pub fn settings(bytes: &[u8]) {
    let sides = Sides::of(&text(bytes));
    let Sides { change, before, after } = &sides;
    audit(change, before, after);
    newly_ignored(&[".hgignore", ".bzrignore", ".boring", "ignore.conf"], change, before, after);
    restore_runner_settings(change, before, after);
    left_out_of_coverage(after, after.paths().to_vec());

    let idle = sides.idle();
    assert_eq!(audit(&idle, before, before).findings, [], "nothing changed");
    assert_eq!(restore_runner_settings(&idle, before, before), [], "nothing changed");
}

/// Manifests, Makefiles and scripts, from detection to the lines that would be run.
pub fn detection(bytes: &[u8]) {
    let Sides { change, before, after } = &Sides::of(&text(bytes));
    reshaped_workspaces(change, [before, after], &Stocked);
    let tiers = detect(after, &Stocked);
    for (index, tier) in tiers.iter().enumerate() {
        let is_earlier = |name: &String| tiers[..index].iter().any(|other| other.name == *name);
        assert!(!is_earlier(&tier.name), "two tiers are called {}", tier.name);
        assert!(tier.needs.iter().all(is_earlier), "{} comes too early", tier.name);
        for step in &tier.found.steps {
            step.runner.invocation(&site_in(Stocked.project(), &tier.root), &[]);
            changed_dependencies(step, change, before, after);
            _ = Divisible::of(step, after, &tier.root, &Stocked);
        }
    }
}

/// The steps of the projects that are the seeds of `detection`.
static STEPS: LazyLock<Vec<ToolStep>> = LazyLock::new(|| {
    let projects = include_str!("../../seeds/detection.txt").split("%%\n");
    let tiers = projects.flat_map(|it| detect(&MemoryFiles::from_iter(files(it)), &Stocked));
    tiers.flat_map(|tier| tier.found.steps).collect()
});

/// A runner's name, and then the files that it wrote. They are put in a temporary folder.
pub fn step_output(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (runner, written) = first_line(&text);
    let mut steps = STEPS.iter().filter(|step| step.runner.name() == runner).peekable();
    let Some(folder) = steps.peek().and_then(|_| tempfile::tempdir().ok()) else { return };
    for (path, text) in files(written) {
        let file = folder.path().join(path);
        _ = file.parent().map(fs::create_dir_all);
        _ = fs::write(file, text);
    }
    let site = site_in(folder.path(), "");
    for ToolStep { runner, .. } in steps {
        let report = runner.read(&site, &[]);
        is_storable(&report);
        runner.compile_errors(&report);
        runner.resume(&site, &report);
        runner.coverage(&site);
        runner.invocation(&site, &Vec::from_iter(report.failures()));
        report.tests.iter().for_each(|test| _ = runner.reproduce(test));
    }
}

#[cfg(test)]
pub(crate) fn has_runner(name: &str) -> bool {
    STEPS.iter().any(|step| step.runner.name() == name)
}
