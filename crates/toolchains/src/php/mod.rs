//! PHP: PHPUnit, as Composer installed it or from PATH.

mod phpunit;

use serde_json::Value;
use truegreen_core::{Files, NotMeasured};

use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name};
use crate::script::{Call, Part, Script, make, parse};
use crate::{Detected, Ecosystem, Site};

const NAME: &str = "php";
const MANIFEST: &str = "composer.json";
/// In the order that PHPUnit tries them.
const CONFIGS: [&str; 3] = ["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"];
/// Pest runs on PHPUnit and takes its flags, but PHPUnit cannot run Pest's tests.
const PROGRAMS: [&str; 3] = ["pest", "phpunit", "simple-phpunit"];

pub(crate) struct Php;

impl Ecosystem for Php {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["phpunit"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let mut roots =
            layout::folders_with(files, |name| name == MANIFEST || CONFIGS.contains(&name));
        roots.retain(|root| {
            CONFIGS.iter().any(|name| files.contains(&layout::join(root, name)))
                || json(files, &layout::join(root, MANIFEST))["require-dev"]["phpunit/phpunit"]
                    .is_string()
        });
        // The parts of a framework each have a config, and are installed and tested together.
        let all = roots.clone();
        roots.retain(|root| {
            files.contains(&layout::join(root, "composer.lock"))
                || !all.iter().any(|outer| layout::is_inside(root, outer))
        });
        roots
    }

    fn unrun_roots(&self, files: &dyn Files) -> Vec<String> {
        let tested = self.roots(files);
        let mut roots = layout::folders_with(files, |name| name == MANIFEST);
        roots.retain(|root| !tested.iter().any(|own| root == own || layout::is_inside(root, own)));
        roots
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        let composer = folder.json(MANIFEST);
        let required = ["require", "require-dev"].map(|key| composer[key].as_object());
        Manifest {
            name: composer["name"].as_str().map(str::to_owned),
            dependencies: required
                .into_iter()
                .flatten()
                .flat_map(|all| all.keys().cloned())
                .collect(),
            ..Manifest::default()
        }
    }

    fn detect(&self, folder: &Folder<'_>, _: Option<&str>) -> Detected {
        let (program, missing) = program(folder);
        let (mut calls, rest) = make::calls_of(folder, |words| Some(runner_in(words)? + 1));
        let mut detected = Detected::default();
        if calls.is_empty() {
            let script = composer_script(folder, &program);
            calls.extend(script.runners.into_iter().map(|((), call)| call));
            detected.not_measured.extend(script.linters.iter().map(|command| {
                let what = format!("`{}` of Composer's test script", command.text);
                NotMeasured::new(
                    what,
                    "only its test runner is detected; add a step to truegreen.toml",
                )
            }));
        }
        calls.extend(calls.is_empty().then(|| Call::of(&program)));
        let has_driver = has_coverage_driver(folder);
        calls.into_iter().for_each(|call| detected.add(phpunit::step(folder, call, has_driver)));
        missing.inspect(|missing| detected.cannot_start(missing));
        detected.add_after_test(&rest);
        if !has_driver {
            detected.lacks_coverage(
                "PHP has neither PCOV nor Xdebug; run `pecl install pcov`".to_owned(),
            );
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        path.ends_with("Test.php") || path.ends_with(".phpt")
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let installed = folder.on_disk().join(vendor(folder)).join("composer/installed.json");
        folder.machine.consult(&installed);
        let files = folder.machine.which("php").into_iter().chain([installed]);
        truegreen_core::digest(files.map(|file| layout::file_stamp(&file)))
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &["Call to undefined", "\" not found", "ArgumentCountError", "Undefined constant"]
    }

    fn shared_dependencies(&self, files: &dyn Files, path: &str) -> Vec<String> {
        let lock = if file_name(path) == "composer.lock" { json(files, path) } else { Value::Null };
        let lists = ["packages", "packages-dev"].map(|key| lock[key].as_array());
        let pinned = |package: &Value| {
            Some(format!("{} {}", package["name"].as_str()?, package["version"].as_str()?))
        };
        lists.into_iter().flatten().flatten().filter_map(pinned).collect()
    }

    /// Composer's autoloader finds the project's classes from its own real place.
    fn leak(&self, site: &Site<'_>) -> Option<String> {
        let loader =
            dunce::canonicalize(site.on_disk.join(site.tier_root).join("vendor/autoload.php"))
                .ok()?;
        (site.is_scratch() && loader.starts_with(site.project))
            .then(|| "vendor/autoload.php loads the working tree's classes".to_owned())
    }
}

fn json(files: &dyn Files, path: &str) -> Value {
    layout::json(&files.text(path).unwrap_or_default())
}

fn vendor(folder: &Folder<'_>) -> String {
    folder.json(MANIFEST)["config"]["vendor-dir"].as_str().unwrap_or("vendor").to_owned()
}

/// The runner's command, and why it cannot be run, if it cannot.
fn program(folder: &Folder<'_>) -> (String, Option<String>) {
    let usual = format!("{}/bin", vendor(folder));
    let composer = folder.json(MANIFEST);
    let programs = composer["config"]["bin-dir"].as_str().unwrap_or(&usual);
    let mut own = PROGRAMS.iter().map(|name| layout::join(programs, name));
    let installed = own.find(|path| {
        let file = folder.on_disk().join(path);
        folder.machine.consult(&file);
        file.is_file()
    });

    match installed {
        Some(path) => {
            (crate::quote(&path), folder.lacks("php", "get it from https://www.php.net/downloads"))
        }
        None => ("phpunit".to_owned(), folder.lacks("phpunit", "run `composer install`")),
    }
}

fn runner_in(words: &[&str]) -> Option<usize> {
    words.iter().position(|word| PROGRAMS.contains(&file_name(word)))
}

/// The `test` script, which Composer runs with its own programs on PATH.
fn composer_script(folder: &Folder<'_>, program: &str) -> Script<()> {
    let scripts = &folder.json(MANIFEST)["scripts"];
    let lines = |name: &str| -> Vec<&str> {
        let script = &scripts[name];
        script
            .as_array()
            .map_or(std::slice::from_ref(script), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .collect()
    };
    let expanded =
        lines("test").into_iter().flat_map(|line| match line.strip_prefix('@').map(lines) {
            Some(inner) if !inner.is_empty() => inner,
            _ => vec![line],
        });
    let commands = expanded
        .filter_map(|line| parse(&line.replace("@putenv ", "export ").replace("@php ", "php ")));
    let mut script =
        Script::sort(commands.flatten().collect(), |command| match runner_in(&command.values()) {
            Some(at) => Part::Runner((), at + 1),
            None if command.program() == "export" => Part::Other,
            None => Part::Linter,
        });
    let named = script.runners.iter_mut().filter_map(|((), call)| call.program.last_mut());
    named.filter(|word| !word.contains('/')).for_each(|word| program.clone_into(word));
    script
}

fn has_coverage_driver(folder: &Folder<'_>) -> bool {
    let php = folder.machine.which("php");
    let modules = php.and_then(|php| folder.machine.ask(&php, &["-m"], &folder.on_disk()));
    modules.is_some_and(|modules| modules.lines().any(|name| matches!(name, "pcov" | "xdebug")))
}
