//! JavaScript and TypeScript: the runners and linters behind a package's scripts.

mod angular;
mod artifacts;
mod ava;
mod browser;
mod bun;
mod coverage;
mod dependencies;
mod frameworks;
mod installed;
mod launch;
mod linters;
mod package;
mod playwright;
mod runners;
mod scripts;
mod test_lines;
mod test_steps;
mod tools;
mod web_test_runner;
mod workspace;

use package::Package;
use test_steps::{sorted_script, test_script};
use tools::Tool;
use truegreen_core::{Files, NotMeasured, Step, StepKind};

pub(crate) use self::runners::{any_of, escaped, suites_of, titled};
use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name};
use crate::runner::Printed;
use crate::script::Script;
use crate::{Detected, Ecosystem, ToolStep};

const NAME: &str = "node";

pub(crate) struct Node;

impl Ecosystem for Node {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &[
            "vitest",
            "jest",
            "mocha",
            "node:test",
            "ava",
            "bun",
            "playwright",
            "angular",
            "karma",
            "web-test-runner",
            "testem",
        ]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let mut roots = layout::folders_with(files, |name| name == "package.json");
        roots.extend(workspace::documents(files));
        roots
    }

    fn members(&self, folder: &Folder<'_>) -> Vec<String> {
        workspace::packages_aside(folder)
    }

    fn is_root(&self, folder: &Folder<'_>) -> bool {
        folder.has("package.json")
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        workspace::manifest(&Package::read(folder))
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let package = Package::read(folder);
        // What a workspace's root does for all, its members do not do again.
        let workspace = package.workspace_root();
        let outer = workspace.as_ref().filter(|root| folder.tiers.contains(root));
        let outer = outer.map(|root| Folder { root, ..*folder });
        let outer = outer.as_ref().map(Package::read);
        let is_done_above = |script: &str| {
            outer.as_ref().is_some_and(|outer| workspace::does_for_all(outer, script))
        };
        let is_tested_above =
            toolchain.is_none() && outer.as_ref().is_some_and(workspace::runs_all_tests);
        // Few who work on a project have installed its web site.
        let is_site = workspace::documents(folder.files).any(|root| root == folder.root)
            && workspace.is_none()
            && toolchain.is_none();

        let mut detected = Detected::default();
        let mut script = test_script(&package).filter(|_| !is_tested_above);
        if !is_site && !is_done_above("build") && workspace::does_for_all(&package, "build") {
            detected.absorb(build(&package, script.as_mut()));
        }
        let from_tests = script.as_mut().map(|script| std::mem::take(&mut script.linters));
        detected.absorb(linters::detect(&package, from_tests.unwrap_or_default(), is_done_above));
        if !is_tested_above && !is_site {
            detected.absorb(test_steps::detect(&package, script, toolchain));
        }
        let is_called =
            |package: &Package<'_>| scripts::mentions(package, "test", "playwright test");
        if toolchain.is_none()
            && !is_site
            && !is_called(&package)
            && !outer.as_ref().is_some_and(is_called)
        {
            playwright::add_beside(&mut detected, &package, is_tested_above);
        }
        if !package.is_workspace() && !is_done_above("lint") {
            linters::add_other_checks(&package, &mut detected);
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let Some((stem, extension)) = file_name(path).rsplit_once('.') else { return false };
        let is_code = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"].contains(&extension);
        let is_named = [".test", ".spec", "_test", "-test"].iter().any(|end| stem.ends_with(end))
            || stem == "test";
        is_code
            && (is_named
                || path.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__")))
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["coverage", ".nyc_output", "junit.xml", "tsconfig.tsbuildinfo"]
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &[
            "is not a function",
            "is not a constructor",
            "ReferenceError",
            "Cannot find module",
            "does not provide an export",
        ]
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        installed::stamp(folder)
    }

    fn shared_dependencies(&self, files: &dyn Files, path: &str) -> Vec<String> {
        dependencies::declared(files, path)
    }
}

/// Whether the folder's package calls `program` in a script that is run as a linter.
pub(crate) fn lints_with(folder: &Folder<'_>, program: &str) -> bool {
    let package = Package::read(folder);
    let commands = ["lint", "test"].into_iter().filter_map(|name| scripts::expand(&package, name));
    commands.flatten().any(|command| command.text.contains(program))
}

/// Whether the test script of the folder's package calls `deno test`.
pub(crate) fn tests_with_deno(folder: &Folder<'_>) -> bool {
    scripts::mentions(&Package::read(folder), "test", "deno test")
}

fn build(package: &Package<'_>, test_script: Option<&mut Script<Tool>>) -> Detected {
    let mut detected = Detected::default();
    let mut commands = scripts::expand(package, "build").unwrap_or_default();
    let watchers = commands.iter_mut().map(scripts::stop_watching).filter(|did| *did).count();
    let texts: Vec<String> = commands.iter().map(|command| command.text.clone()).collect();
    let mut blocks = false;
    if let Some((_, call)) =
        test_script.and_then(|script| script.runners.first_mut()).filter(|_| !texts.is_empty())
    {
        // A build that the tests begin with becomes a step of its own, so that its failure is named.
        blocks = call.setup.starts_with(&texts);
        if blocks {
            call.setup.drain(..texts.len());
        } else if texts.iter().all(|text| call.setup.contains(text)) {
            return detected;
        }
    }
    let line = if watchers == 0 { package.run("build") } else { texts.join(" && ") };
    let shown = if watchers == 0 { line.clone() } else { package.shown(&line) };
    let output = artifacts::of_build(package, &commands);
    let dir = output.as_ref().map_or("dist", |output| &output.dir).to_owned();
    if !blocks && package.folder.has_folder(&dir) {
        detected.not_measured.push(NotMeasured::new(
            "build",
            format!("`{shown}` would rewrite {dir}/, which is not ignored"),
        ));
        return detected;
    }
    let step = ToolStep::new(
        Some(NAME),
        Step::new("build", StepKind::Build, &shown),
        Printed(package.invocation("build", &line)),
    );
    let missing = package
        .lacks_manager()
        .or_else(|| commands.iter().find_map(|command| package.lacks(command.program())));
    detected.add(ToolStep { blocks, leaves_output: true, missing, also_writes: vec![dir], ..step });
    detected.artifacts = output;
    detected
}
