//! JavaScript and TypeScript: the runners and linters behind a package's scripts.

mod artifacts;
mod coverage;
mod dependencies;
mod linters;
mod package;
mod runners;
mod scripts;
mod test_lines;
mod workspace;

use package::Package;
use runners::Framework;
use truegreen_core::{Files, NotMeasured, Step, StepKind};

pub(crate) use self::runners::titled;
use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name};
use crate::runner::{ByExitCode, Printed};
use crate::script::{Part, Script, each_of};
use crate::{Detected, Ecosystem, ToolStep, custom};

const NAME: &str = "node";

pub(crate) struct Node;

impl Ecosystem for Node {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["vitest", "jest", "mocha", "node:test"]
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
            detected.absorb(tests(&package, script, toolchain));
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
        let markers = [
            ".package-lock.json",
            ".modules.yaml",
            ".yarn-integrity",
            ".yarn-state.yml",
            "../.pnp.cjs",
        ];
        let installed = folder.upwards().into_iter().flat_map(|above| {
            let modules = above.join("node_modules");
            folder.machine.consult(&modules);
            markers.iter().for_each(|marker| folder.machine.consult(&modules.join(marker)));
            let names = layout::listing(&modules).into_iter().filter(|name| !name.starts_with('.'));
            names
                .chain(markers.map(|marker| layout::file_stamp(&modules.join(marker))))
                .collect::<Vec<_>>()
        });
        let node = folder.machine.which("node").map(|node| layout::file_stamp(&node));
        truegreen_core::digest(installed.chain(node))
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

/// `None` without a test script, or with one that cannot be taken apart.
fn test_script(package: &Package<'_>) -> Option<Script<Framework>> {
    let commands = scripts::expand(package, "test")?;
    Some(Script::sort(commands, |command| match Framework::called_by(command) {
        _ if linters::is_linter(command) => Part::Linter,
        Some((framework, start)) => Part::Runner(framework, start),
        None => Part::Other,
    }))
}

fn build(package: &Package<'_>, test_script: Option<&mut Script<Framework>>) -> Detected {
    let mut detected = Detected::default();
    let commands = scripts::expand(package, "build").unwrap_or_default();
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
    let shown = package.run("build");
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
        Printed(package.invocation("build", &shown)),
    );
    let missing = package
        .lacks_manager()
        .or_else(|| commands.iter().find_map(|command| package.lacks(command.program())));
    detected.add(ToolStep { blocks, leaves_output: true, missing, also_writes: vec![dir], ..step });
    detected.artifacts = output;
    detected
}

fn tests(
    package: &Package<'_>,
    script: Option<Script<Framework>>,
    toolchain: Option<&str>,
) -> Detected {
    let wanted = toolchain.and_then(Framework::named);
    let (mut calls, mut rest) =
        script.map(|script| (script.runners, script.rest)).unwrap_or_default();
    calls.retain(|(framework, _)| wanted.is_none_or(|wanted| wanted == *framework));
    if calls.is_empty() {
        rest.clear();
        if workspace::has_member_tiers(package)
            && !workspace::runs_all_tests(package)
            && (package.script("test").is_none() || scripts::delegates(package))
        {
            return Detected::default();
        }
        if wanted.is_none() && package.script("test").is_some() {
            return unknown_runner(package);
        }
        let framework = wanted.or_else(|| Framework::used_in(package));
        calls.extend(framework.map(|framework| (framework, framework.default_call())));
    }
    let mut detected = Detected::default();
    calls
        .into_iter()
        .for_each(|(framework, call)| runners::add_step(&mut detected, package, framework, call));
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
