//! Elixir and Erlang: a tier per Mix or rebar3 project, an umbrella's apps included.

mod mix;
mod rebar;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, NotMeasured, Report, Scope, TestResult, pattern};
use truegreen_reports::events;

use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name};
use crate::runner::EVENTS;
use crate::script::make;
use crate::{Detected, Ecosystem, Site};

const NAME: &str = "beam";

/// Where the two tools put other people's projects.
const INSTALLED: [&str; 3] = ["deps", "_build", "_checkouts"];

static PATH_DEPENDENCY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bpath:\s*"([^"]+)""#));
static APPS_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bapps_path:\s*"([^"]+)""#));

/// Process ids, references and funs, which differ from run to run; and the lines in EUnit's terms.
static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"<[0-9]+(?:\.[0-9]+){2,3}>|#Fun(?:ction)?<[^>]*>|\{(?:line,[0-9]+|module,[^{}]+)\},\s*",
    )
});

pub(crate) struct Beam;

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Mix,
    Eunit,
    CommonTest,
}

impl Ecosystem for Beam {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["mix", "rebar3"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let manifests = ["mix.exs", "rebar.config", "rebar.config.script", "rebar.lock"];
        let mut all = layout::folders_with(files, |name| manifests.contains(&name));
        // erlang.mk and the older rebar have a rebar.config too, and are left to `make test`.
        let has_other_tool = |root: &str| {
            let has = |name| files.contains(&layout::join(root, name));
            (has("erlang.mk") || has("rebar")) && !has("rebar.lock") && !has("mix.exs")
        };
        all.retain(|root| !is_installed(root) && !has_other_tool(root));
        let is_app = |root: &str| {
            let parent = layout::folder_of(root);
            let mut outer = all.iter().filter(|outer| layout::is_inside(root, outer));
            outer.any(|outer| app_folders(files, outer).iter().any(|apps| apps == parent))
        };
        all.iter().filter(|root| !is_app(root)).cloned().collect()
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        let manifests = own_paths(folder).filter(|path| file_name(path) == "mix.exs");
        let mut built_on = Vec::new();
        for path in manifests {
            let from = layout::join(folder.root, layout::folder_of(path));
            let text = folder.text(path);
            let found = PATH_DEPENDENCY.captures_iter(&text);
            built_on.extend(found.map(|found| layout::join(&from, &found[1])));
        }
        built_on.retain(|other| other != folder.root);
        Manifest { built_on, ..Manifest::default() }
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let (calls, rest) = make::calls(folder, task_in);
        let mut detected = Detected::default();
        let tasks = tasks(folder, toolchain, &mut detected);
        for task in tasks {
            let own = calls.iter().filter(|(own, _)| *own == task).map(|(_, call)| Some(call));
            let mut own = Vec::from_iter(own);
            own.extend(own.is_empty().then_some(None));
            for call in own {
                detected.add(match task {
                    Task::Mix => mix::step(folder, call.cloned()),
                    _ => rebar::step(folder, task, call.cloned()),
                });
            }
        }
        detected.add_after_test(&rest);
        let is_property =
            |path: &str| file_name(path).starts_with("prop_") && path.ends_with(".erl");
        if own_paths(folder).any(is_property) && !rest.iter().any(|line| line.contains("proper")) {
            let why = "`rebar3 proper` is not detected; give it a step in truegreen.toml";
            detected.not_measured.push(NotMeasured::new("PropEr's properties", why));
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let endings = ["_test.exs", "_test.erl", "_tests.erl", "_SUITE.erl"];
        endings.iter().any(|ending| path.ends_with(ending)) && !is_installed(path)
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let programs = ["erl", "elixir", "rebar3"].map(|name| folder.machine.which(name));
        let fetched = ["deps", "_build/default/lib"].map(|name| folder.on_disk().join(name));
        let fetched = fetched.iter().flat_map(|parent| {
            folder.machine.consult(parent);
            // Hex leaves this file in each package. rebar3's copies of the project's apps have none.
            let marks = layout::listing(parent).into_iter();
            marks.map(|name| parent.join(name).join("hex_metadata.config")).filter(|it| it.exists())
        });
        let files = programs.into_iter().flatten().chain(fetched);
        truegreen_core::digest(files.map(|file| layout::file_stamp(&file)))
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["_build", "cover", "rebar.lock", "erl_crash.dump", "rebar3.crashdump"]
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &["UndefinedFunctionError", "{undef,"]
    }

    /// rebar3 fetches what each side's lock asks for. Mix only has the one `deps` folder.
    fn shared_dependencies(&self, files: &dyn Files, path: &str) -> Vec<String> {
        let lock = Some(path).filter(|path| file_name(path) == "mix.lock");
        let text = lock.and_then(|path| files.text(path)).unwrap_or_default();
        let entries = text.lines().filter(|line| line.contains(':'));
        entries.map(|line| line.trim().trim_end_matches(',').to_owned()).collect()
    }
}

fn is_installed(path: &str) -> bool {
    path.split('/').any(|part| INSTALLED.contains(&part))
}

fn own_paths<'a>(folder: &Folder<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    folder.paths().filter(|path| !is_installed(path))
}

/// The folders whose projects are apps of the one at `root`.
fn app_folders(files: &dyn Files, root: &str) -> Vec<String> {
    let manifest = files.text(&layout::join(root, "mix.exs")).unwrap_or_default();
    let of_mix = APPS_PATH.captures(&manifest).map(|found| layout::join(root, &found[1]));
    let of_rebar = ["apps", "lib"].into_iter().filter(|_| has_rebar(files, root));
    of_rebar.map(|name| layout::join(root, name)).chain(of_mix).collect()
}

fn has_rebar(files: &dyn Files, root: &str) -> bool {
    let names = ["rebar.config", "rebar.config.script", "rebar.lock"];
    names.iter().any(|name| files.contains(&layout::join(root, name)))
}

/// The task that a command runs, and the word at which its arguments start.
fn task_in(words: &[&str]) -> Option<(Task, usize)> {
    let at = words.iter().position(|word| matches!(file_name(word), "mix" | "rebar3"))?;
    let profile = if words.get(at + 1) == Some(&"as") { 2 } else { 0 };
    let task = match (file_name(words[at]), *words.get(at + profile + 1)?) {
        ("mix", "test") => Task::Mix,
        ("rebar3", "eunit") => Task::Eunit,
        ("rebar3", "ct") => Task::CommonTest,
        _ => return None,
    };
    Some((task, at + profile + 2))
}

/// A library often has both manifests, so that either tool can build it. Each runs if it has tests.
fn tasks(folder: &Folder<'_>, toolchain: Option<&str>, detected: &mut Detected) -> Vec<Task> {
    let has = |ending: &str| own_paths(folder).any(|path| path.ends_with(ending));
    let has_erlang_tests = || {
        let mut modules = own_paths(folder).filter(|path| path.ends_with(".erl"));
        modules.any(|path| Beam.is_test_file(path) || folder.text(path).contains("eunit.hrl"))
    };
    let (with_mix, with_rebar) =
        match (toolchain, folder.has("mix.exs"), has_rebar(folder.files, folder.root)) {
            (Some(name), ..) => (name == "mix", name != "mix"),
            (None, true, true) => {
                let with_rebar = has_erlang_tests();
                let with_mix = has("_test.exs") || !with_rebar;
                let idle = [(with_mix, "mix"), (with_rebar, "rebar3")];
                let idle = idle.into_iter().filter(|(runs, _)| !runs);
                detected.not_measured.extend(idle.map(|(_, name)| left_out(name)));
                (with_mix, with_rebar)
            }
            (None, with_mix, _) => (with_mix, !with_mix),
        };
    let all = [
        (Task::Mix, with_mix),
        (Task::Eunit, with_rebar),
        (Task::CommonTest, with_rebar && has("_SUITE.erl")),
    ];
    all.into_iter().filter_map(|(task, runs)| runs.then_some(task)).collect()
}

fn left_out(toolchain: &str) -> NotMeasured {
    NotMeasured::new(
        format!("the build with {toolchain}"),
        format!(
            "Mix and rebar3 both fit, and {toolchain} has no tests here; a tier with `toolchain = \"{toolchain}\"` in truegreen.toml runs it"
        ),
    )
}

/// What a probe wrote, unless `transcript` has a compiler's error, which starts where `error` matches.
fn read(site: &Site<'_>, transcript: &str, error: &Regex, separator: &str) -> Report {
    let mut report = site.read(EVENTS, |file| events::read(file, separator));
    let unfinished = !report.trouble.is_empty();
    if let Some(found) = error.find(transcript).filter(|_| unfinished) {
        report.trouble.clear();
        report.tests.push(TestResult::of_suite("", Scope::Build, &transcript[found.start()..]));
    }
    for message in report.tests.iter_mut().flat_map(|test| &mut test.messages) {
        let steady = |found: &regex::Captures<'_>| match found[0].starts_with('{') {
            true => "",
            false => "<…>",
        };
        *message = VOLATILE.replace_all(message, steady).into_owned();
    }
    report
}
