//! Deno: its tests, its type checker, and its linter and formatter where the project uses them.

mod tasks;
mod test;

use globset::Glob;
use serde_json::Value;
use truegreen_core::{Files, NotMeasured, Step, StepKind};

pub(crate) use self::test::add_steps as add_test_steps;
use crate::layout::{self, Folder, file_name, is_inside, join};
use crate::node::Node;
use crate::runner::Printed;
use crate::script::{Call, Command, Part, Script, parse};
use crate::{Detected, Ecosystem, Invocation, ToolStep, custom};

const NAME: &str = "deno";
const MANIFESTS: [&str; 2] = ["deno.json", "deno.jsonc"];

pub(crate) struct Deno;

impl Ecosystem for Deno {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &[NAME]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let all = layout::folders_with(files, |name| MANIFESTS.contains(&name));
        // `deno test` at a workspace's root runs its members.
        let is_member = |root: &String| all.iter().any(|outer| lists(files, outer, root));
        let mut roots = Vec::from_iter(all.iter().filter(|root| !is_member(root)).cloned());
        let has_manifest = || !all.is_empty() || !Node.roots(files).is_empty();
        let mut tests = layout::paths_under(files, "")
            .filter(|path| self.is_test_file(path) && !layout::is_aside(path));
        let uses_it = |path| files.text(path).is_some_and(|text| text.contains("Deno.test"));
        roots.extend((!has_manifest() && tests.any(uses_it)).then(String::new));
        roots
    }

    fn is_root(&self, folder: &Folder<'_>) -> bool {
        MANIFESTS.iter().any(|name| folder.has(name))
            || self.roots(folder.files).iter().any(|root| root == folder.root)
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let settings = settings(folder.files, folder.root);
        let script =
            tasks::expand(&settings, "test").map(|commands| Script::sort(commands, part_of));
        let mut detected = Detected::default();
        let mut linters = Vec::new();
        match script {
            Some(script) if !script.runners.is_empty() => {
                linters = script.linters;
                for ((), call) in script.runners {
                    add_test_steps(&mut detected, folder, call, &Invocation::default());
                }
                detected.add_after_test(&script.rest);
            }
            _ if tasks::has(&settings, "test") => {
                let line = "deno task test";
                detected = custom::opaque_tests(Some(NAME), line, Invocation::new(line));
                detected.steps[0].missing = missing(folder);
            }
            _ if toolchain.is_none() && is_run_by_package(folder) => {}
            _ => {
                if let Some(call) = test::default_call(folder, &settings, toolchain.is_some()) {
                    add_test_steps(&mut detected, folder, call, &Invocation::default());
                }
            }
        }
        // Beside a package.json, a deno.json with no tests is there to publish, or for an editor.
        if detected.has_tests() || !folder.has("package.json") {
            add_linters(&mut detected, folder, &settings, linters);
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let Some((stem, extension)) = file_name(path).rsplit_once('.') else { return false };
        let is_named = stem == "test" || stem.ends_with("_test") || stem.ends_with(".test");
        ["js", "mjs", "jsx", "ts", "mts", "tsx"].contains(&extension)
            && (is_named || path.split('/').any(|folder| folder == "__tests__"))
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let deno = folder.machine.which(NAME).map(|program| layout::file_stamp(&program));
        let packages = folder.has("package.json").then(|| Node.stamp(folder));
        truegreen_core::digest(deno.into_iter().chain(packages))
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["deno.lock", "coverage"]
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        Node.signs_of_a_bad_call()
    }

    /// What deno.json imports is cached by version, so that each side has its own.
    fn shared_dependencies(&self, files: &dyn Files, path: &str) -> Vec<String> {
        Node.shared_dependencies(files, path)
    }
}

fn settings(files: &dyn Files, root: &str) -> Value {
    let text = MANIFESTS.iter().find_map(|name| files.text(&join(root, name)));
    layout::json(&text.unwrap_or_default())
}

/// Whether the workspace at `outer` has the folder as a member.
fn lists(files: &dyn Files, outer: &str, root: &str) -> bool {
    let names_it = |member: &str| {
        Glob::new(&join(outer, member)).is_ok_and(|glob| glob.compile_matcher().is_match(root))
    };
    is_inside(root, outer) && {
        let workspace = &settings(files, outer)["workspace"];
        let members = workspace.as_array().or(workspace["members"].as_array());
        members.into_iter().flatten().filter_map(Value::as_str).any(names_it)
    }
}

/// Whether a script of package.json calls `deno test`, and so has a step in that package's tier.
fn is_run_by_package(folder: &Folder<'_>) -> bool {
    folder.has("package.json") && crate::node::tests_with_deno(folder)
}

fn missing(folder: &Folder<'_>) -> Option<String> {
    folder.lacks(NAME, "get it from https://deno.com")
}

/// The words after `deno`, if that is the command's program.
fn deno_words(command: &Command) -> Option<Vec<&str>> {
    (command.program() == NAME).then(|| command.values().split_off(command.assignments() + 1))
}

fn part_of(command: &Command) -> Part<()> {
    match deno_words(command).as_deref() {
        Some(["test", ..]) => Part::Runner((), command.assignments() + 2),
        Some(["lint" | "check" | "fmt", ..]) => Part::Linter,
        _ => Part::Other,
    }
}

/// Those of the test and lint tasks, and those that the settings or CI name.
fn add_linters(to: &mut Detected, folder: &Folder<'_>, settings: &Value, mut all: Vec<Command>) {
    let tasks = ["lint", "check"].into_iter().filter_map(|name| tasks::expand(settings, name));
    all.extend(tasks.flatten().filter(|command| matches!(part_of(command), Part::Linter)));
    if settings.get("lint").is_some() || !folder.mentions("deno lint").is_empty() {
        all.extend(parse("deno lint").unwrap_or_default());
    }
    for command in all {
        let start = command.assignments() + 2;
        let name = format!("deno-{}", command.words[start - 1].value);
        if to.steps.iter().any(|known| known.step.name == name) {
            continue;
        }
        let call = Call::from_command(&command, start).without(&[
            "--fix",
            "--watch",
            "--json",
            "--compact",
        ]);
        let rewrites = name == "deno-fmt" && !call.has(&["--check"]);
        let line = call.line(if rewrites { "--check" } else { "" });
        let step = Step::new(&name, StepKind::Lint, &line);
        match missing(folder) {
            Some(why) => to.not_measured.push(NotMeasured::new(name, why)),
            None if name == "deno-check" => {
                to.add(ToolStep::new(Some(NAME), step, test::Checker(Invocation::new(line))));
            }
            None => to.add(ToolStep::new(Some(NAME), step, Printed(Invocation::new(line)))),
        }
    }
}
