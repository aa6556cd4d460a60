//! Maven, Gradle and sbt: a tier per build, with all its modules. The test command also compiles.

mod compiler;
mod gradle;
mod leftovers;
mod maven;
mod results;
mod sbt;
mod sources;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use truegreen_core::{Files, NotMeasured, Step, StepKind};

use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name, file_stamp};
use crate::script::{Call, make};
use crate::{Detected, Ecosystem, Runner, ToolStep};

const NAME: &str = "jvm";

/// Of several in one folder, the first is chosen, unless only a later one has its wrapper there.
const TOOLS: [&BuildTool; 3] = [&maven::MAVEN, &gradle::GRADLE, &sbt::SBT];

pub(crate) struct Jvm;

struct BuildTool {
    /// Its value of `toolchain`.
    name: &'static str,
    program: &'static str,
    wrapper: &'static str,
    manifests: &'static [&'static str],
    /// Those of some folders that are parts of a build that starts in another.
    members: fn(&dyn Files, &[String]) -> BTreeSet<String>,
    manifest: fn(&Folder<'_>) -> Manifest,
    /// What a call in a Makefile comes to, if it runs tests.
    as_test_call: fn(Call) -> Option<Call>,
    /// A call without arguments stands for the usual one.
    detect: fn(&Folder<'_>, Call) -> Detected,
}

impl BuildTool {
    fn is_in(&self, folder: &Folder<'_>) -> bool {
        self.manifests.iter().any(|name| folder.has(name))
    }

    /// The nearest wrapper script at or above the folder, as a command.
    fn wrapper(&self, folder: &Folder<'_>) -> Option<String> {
        let levels = layout::and_above(folder.root).map(|root| Folder { root, ..*folder });
        let (depth, holder) = levels.enumerate().find(|(_, level)| level.has(self.wrapper))?;
        let file = holder.on_disk().join(self.wrapper);
        folder.machine.consult(&file);
        // A checkout from Windows or from an archive loses the permission.
        let lacks_permission = file.metadata().is_ok_and(|it| !crate::platform::may_run(&it));
        let way = if depth == 0 { "./".to_owned() } else { "../".repeat(depth) };
        Some(format!("{}{way}{}", if lacks_permission { "bash " } else { "" }, self.wrapper))
    }

    /// The Makefile's calls that run tests, or else the usual one; and the commands that follow them.
    fn calls(&self, folder: &Folder<'_>) -> (Vec<Call>, Vec<String>) {
        let (found, rest) = make::calls_of(folder, |words| {
            let is_tool = |word: &&str| [self.program, self.wrapper].contains(&file_name(word));
            // In a container, the tool could not reach the files that it is given.
            let is_local = !words.iter().any(|word| matches!(*word, "docker" | "podman"));
            words.iter().position(is_tool).filter(|_| is_local).map(|at| at + 1)
        });
        let (mut calls, mut setup) = (Vec::new(), Vec::new());
        for mut call in found {
            setup.append(&mut call.setup);
            let tests = (self.as_test_call)(call);
            calls.extend(tests.map(|call| Call { setup: std::mem::take(&mut setup), ..call }));
        }
        if calls.is_empty() {
            let program = self.wrapper(folder).unwrap_or_else(|| self.program.to_owned());
            return (vec![Call::of(&program)], Vec::new());
        }
        (calls, rest)
    }

    fn missing(&self, folder: &Folder<'_>, call: &Call) -> Option<String> {
        let Self { name, program, wrapper, .. } = self;
        let java = folder.lacks("java", "install a JDK, or set JAVA_HOME");
        java.filter(|_| folder.machine.var("JAVA_HOME").is_none()).or_else(|| {
            call.program.last().filter(|last| last == program)?;
            folder.lacks(program, &format!("install {name}, or commit its wrapper, {wrapper}"))
        })
    }
}

/// The tool that builds the folder, and the others that could.
fn choose(folder: &Folder<'_>) -> Vec<&'static BuildTool> {
    let mut fitting: Vec<&BuildTool> =
        TOOLS.into_iter().filter(|tool| tool.is_in(folder)).collect();
    fitting.sort_by_key(|tool| !folder.has(tool.wrapper));
    fitting
}

impl Ecosystem for Jvm {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["maven", "gradle", "sbt"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let is_manifest = |name: &str| TOOLS.iter().any(|tool| tool.manifests.contains(&name));
        let mut roots = layout::folders_with(files, is_manifest);
        let members = TOOLS.map(|tool| (tool.members)(files, &roots));
        roots.retain(|root| {
            // Under a module's `src` lie the projects that its tests and archetypes use.
            let is_sample = layout::and_above(root).any(|above| {
                let has = |name| files.contains(&layout::join(layout::folder_of(above), name));
                file_name(above) == "src"
                    && TOOLS.iter().flat_map(|it| it.manifests).copied().any(has)
            });
            !is_sample && !members.iter().any(|own| own.contains(root))
        });
        roots
    }

    fn is_root(&self, folder: &Folder<'_>) -> bool {
        !choose(folder).is_empty()
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        choose(folder).first().map(|tool| (tool.manifest)(folder)).unwrap_or_default()
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let fitting = match toolchain {
            Some(name) => TOOLS.into_iter().filter(|tool| tool.name == name).collect(),
            None => choose(folder),
        };
        let mut detected = Detected::default();
        let Some((tool, others)) = fitting.split_first() else { return detected };
        let (calls, rest) = tool.calls(folder);
        for call in calls {
            let missing = tool.missing(folder, &call);
            let mut found = (tool.detect)(folder, call);
            missing.inspect(|missing| found.cannot_start(missing));
            found.not_measured.retain(|gap| !detected.not_measured.contains(gap));
            detected.absorb(found);
        }
        detected.add_after_test(&rest);
        detected.not_measured.extend(others.iter().map(|BuildTool { name, .. }| {
            let how =
                format!("a tier with `toolchain = \"{name}\"` in truegreen.toml runs this one");
            NotMeasured::new(
                format!("the {name} build"),
                format!("{} was chosen; {how}", tool.name),
            )
        }));
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        sources::is_test(path)
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let machine = folder.machine;
        let under = |name, path| machine.var(name).map(|home| Path::new(&home).join(path));
        let files = [
            machine.which("java"),
            under("JAVA_HOME", "release"),
            under("HOME", ".m2/settings.xml"),
            under("HOME", ".gradle/gradle.properties"),
            under("GRADLE_USER_HOME", "gradle.properties"),
        ];
        let files = files.iter().flatten().inspect(|file| machine.consult(file));
        let options = [
            "JAVA_TOOL_OPTIONS",
            "JAVA_OPTS",
            "MAVEN_OPTS",
            "MAVEN_ARGS",
            "GRADLE_OPTS",
            "SBT_OPTS",
        ];
        let options = options.map(|name| machine.var(name).unwrap_or_default());
        truegreen_core::digest(files.map(|file| file_stamp(file)).chain(options))
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &["NoSuchMethodException", "NoSuchFieldException", "MissingMethodException"]
    }
}

/// The step of a runner that is shown as `run`, and as `covered` if it collects coverage.
fn test_step(
    run: String,
    covered: Result<String, &str>,
    runner: impl Runner + 'static,
) -> Detected {
    let step = ToolStep::new(Some(NAME), Step::new("test", StepKind::Test, run), runner);
    let mut detected = Detected::default();
    detected.add(step.covered_as(covered.clone().ok()));
    if let Err(remedy) = covered {
        detected.lacks_coverage(remedy.to_owned());
    }
    detected
}
