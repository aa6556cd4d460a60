//! Haskell: a tier per Cabal or Stack project, with the test suites of all its packages.

mod hpc;
mod output;
mod package;
mod suites;
#[cfg(test)]
mod tests;

use truegreen_core::{Files, NotMeasured};

use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name};
use crate::script::{Call, make};
use crate::{Detected, Ecosystem};

const NAME: &str = "haskell";

pub(crate) struct Haskell;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tool {
    Cabal,
    Stack,
}

impl Tool {
    const ALL: [Self; 2] = [Self::Cabal, Self::Stack];

    fn program(self) -> &'static str {
        match self {
            Self::Cabal => "cabal",
            Self::Stack => "stack",
        }
    }

    fn project_file(self) -> &'static str {
        match self {
            Self::Cabal => "cabal.project",
            Self::Stack => "stack.yaml",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.program() == name)
    }
}

impl Ecosystem for Haskell {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["cabal", "stack"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let is_project = |name: &str| Tool::ALL.iter().any(|tool| tool.project_file() == name);
        let projects = layout::folders_with(files, is_project);
        let members = Vec::from_iter(projects.iter().flat_map(|root| {
            let listed = Tool::ALL.map(|tool| package::folders(files, root, tool)).concat();
            listed.into_iter().filter(move |member| layout::is_inside(member, root))
        }));
        let mut roots =
            layout::folders_with(files, |name| is_project(name) || name.ends_with(".cabal"));
        roots.retain(|root| !members.contains(root) && !root.contains("dist-newstyle"));
        roots
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        let listed = Tool::ALL.map(|tool| package::folders(folder.files, folder.root, tool));
        let mut built_on = listed.concat();
        built_on.retain(|other| other != folder.root);
        Manifest { built_on, ..Manifest::default() }
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let (calls, rest) = make::calls(folder, tool_in);
        let mut detected = Detected::default();
        let tool = toolchain.and_then(Tool::named).unwrap_or_else(|| {
            let (tool, other) = choose(folder, calls.first().map(|(tool, _)| *tool));
            detected.not_measured.extend(other.map(|other| left_out(tool, other)));
            tool
        });
        let packages = package::all(folder, tool);
        let suites = packages.iter().flat_map(|package| &package.suites);
        let opaque = suites.filter(|suite| suite.framework.is_none());
        let opaque = Vec::from_iter(opaque.map(|suite| suite.id.as_str()));
        if !opaque.is_empty() {
            let why = format!(
                "only hspec and tasty are read test by test, so each of these counts as one test: {}",
                opaque.join(", ")
            );
            detected.not_measured.push(NotMeasured::new("per-test results", why));
        }
        let own = calls.into_iter().filter(|(own, _)| *own == tool);
        let mut own = Vec::from_iter(own.map(|(_, call)| call));
        if own.is_empty() {
            let program = vec![tool.program().to_owned(), "test".to_owned()];
            own.push(Call { program, ..Call::default() });
        }
        for call in own {
            detected.add(suites::step(folder, tool, call, packages.clone()));
        }
        detected.add_after_test(&rest);
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let mut folders = layout::folder_of(path).split('/');
        is_haskell(path) && folders.any(|folder| matches!(folder, "test" | "tests" | "spec"))
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let programs = ["ghc", "cabal", "stack"].map(|name| folder.machine.which(name));
        let local = folder.on_disk().join("cabal.project.local");
        folder.machine.consult(&local);
        let files = programs.into_iter().flatten().chain([local]);
        truegreen_core::digest(files.map(|file| layout::file_stamp(&file)))
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["stack.yaml.lock"]
    }
}

fn is_haskell(path: &str) -> bool {
    matches!(truegreen_core::paths::extension(path), "hs" | "lhs" | "hsc")
}

/// The tool that a command tests with, and the word at which its arguments start.
fn tool_in(words: &[&str]) -> Option<(Tool, usize)> {
    let mut pairs = words.windows(2).enumerate();
    pairs.find_map(|(at, pair)| {
        let tool = Tool::named(file_name(pair[0]))?;
        matches!(pair[1], "test" | "v2-test" | "new-test").then_some((tool, at + 2))
    })
}

/// The tool to test with, and the other if that fits too. Both would run the same suites.
fn choose(folder: &Folder<'_>, in_makefile: Option<Tool>) -> (Tool, Option<Tool>) {
    let fits_cabal = folder.paths().any(|path| path.ends_with(".cabal"));
    if !(folder.has("stack.yaml") && fits_cabal) {
        return (if folder.has("stack.yaml") { Tool::Stack } else { Tool::Cabal }, None);
    }
    let rank = |tool: &Tool| {
        let is_installed = folder.machine.which(tool.program()).is_some();
        let is_in_ci = !folder.mentions(&format!("{} test", tool.program())).is_empty();
        let has_project = folder.has(tool.project_file());
        std::cmp::Reverse((is_installed, in_makefile == Some(*tool), is_in_ci, has_project))
    };
    let mut tools = Tool::ALL;
    tools.sort_by_key(rank);
    (tools[0], Some(tools[1]))
}

fn left_out(chosen: Tool, other: Tool) -> NotMeasured {
    let [chosen, other] = [chosen, other].map(Tool::program);
    NotMeasured::new(
        format!("the build with {other}"),
        format!(
            "Cabal and Stack both fit, and {chosen} was chosen; `toolchain = \"{other}\"` on the tier in truegreen.toml changes that"
        ),
    )
}
