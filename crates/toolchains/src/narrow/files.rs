//! The files that may hold a step's tests, and those that its settings load for all of them.

use truegreen_core::Files;
use truegreen_core::paths::{self, extension, folder, join, name};

use super::{Method, listed};
use crate::Ecosystem;
use crate::layout::{Folder, paths_under};
use crate::node::Node;
use crate::python::{Python, pytest_settings};
use crate::script::parse;

pub(super) const OWN_SELECTION: &str = "its command makes a selection of its own";
const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";
pub(super) const NODE_SETTINGS: [&str; 5] =
    ["jest.config.", "vitest.config.", "vitest.workspace.", "vite.config.", ".mocharc."];
/// Options of Node's runners that take no value.
const SWITCHES: &str = "--test --coverage --globals --runInBand -i --verbose --silent --no-cache \
    --forceExit --detectOpenHandles --colors --no-warnings --experimental-test-coverage \
    --experimental-strip-types --enable-source-maps --test-force-exit";

/// From the tier's root.
pub(super) fn tests<'a>(
    method: Method,
    tier: &Folder<'a>,
    run: &str,
) -> Result<Vec<&'a str>, &'static str> {
    match method {
        Method::Pytest => of_pytest(tier, run),
        Method::Unittest => Ok(of_unittest(tier)),
        Method::Filters => among_operands(scripts_with_tests(tier).collect(), run),
        Method::Mocha => {
            Ok(scripts_with_tests(tier).filter(|path| !has_root_hook(&tier.text(path))).collect())
        }
        Method::NodeTest => of_node_test(tier, run),
        Method::Go => Ok(of_go(tier)),
        Method::Cargo => Ok(having(tier, "rs").collect()),
    }
}

fn having<'a>(tier: &Folder<'a>, endings: &'static str) -> impl Iterator<Item = &'a str> {
    tier.paths()
        .filter(move |path| listed(endings, extension(path)) && !path.contains("node_modules/"))
}

fn of_pytest<'a>(tier: &Folder<'a>, run: &str) -> Result<Vec<&'a str>, &'static str> {
    let settings = pytest_settings(tier) + run;
    if settings.contains("doctest-glob") {
        return Err("it runs doctests in files that are not Python");
    }
    let has_own_names = settings.contains("python_files");
    let has_doctests = settings.contains("doctest-modules") || settings.contains("doctest_plus");
    let holds_tests = |path: &&str| {
        Python.is_test_file(path)
            || run.contains(path)
            || (has_own_names && (path.contains("test") || tier.text(path).contains("def test")))
            || (has_doctests && tier.text(path).contains(">>>"))
    };
    Ok(having(tier, "py").filter(|path| name(path) != "conftest.py").filter(holds_tests).collect())
}

fn of_unittest<'a>(tier: &Folder<'a>) -> Vec<&'a str> {
    let is_case = |line: &str| line.starts_with("class ") && line.contains("TestCase");
    let is_named = |path: &str| name(path).starts_with("test") || Python.is_test_file(path);
    having(tier, "py")
        .filter(|path| is_named(path) || tier.text(path).lines().any(is_case))
        .collect()
}

fn scripts_with_tests<'a>(tier: &Folder<'a>) -> impl Iterator<Item = &'a str> {
    let is_test = |line: &str| {
        let call = line.trim_start().split_once('(').map_or("", |(callee, _)| callee);
        listed("describe it test suite", call.split('.').next().unwrap_or(call))
            || line.contains("import.meta.vitest")
    };
    having(tier, SCRIPTS)
        .filter(move |path| Node.is_test_file(path) || tier.text(path).lines().any(is_test))
}

fn of_node_test<'a>(tier: &Folder<'a>, run: &str) -> Result<Vec<&'a str>, &'static str> {
    let mut found = among_operands(having(tier, SCRIPTS).collect(), run)?;
    // A file or a glob is run whatever its name, and a folder is searched.
    let is_explicit = |path: &str| run.contains(path) || run.contains('*');
    found.retain(|path| is_explicit(path) || is_found_by_node(path));
    if found.is_empty() { Err("its test files are not known") } else { Ok(found) }
}

fn of_go<'a>(tier: &Folder<'a>) -> Vec<&'a str> {
    let modules: Vec<&str> = tier.paths().filter_map(|it| it.strip_suffix("/go.mod")).collect();
    let is_passed_over = |path: &str| {
        path.split('/').any(|it| it.starts_with(['_', '.']) || listed("testdata vendor", it))
            || modules.iter().any(|inner| path.starts_with(&format!("{inner}/")))
    };
    having(tier, "go").filter(|path| path.ends_with("_test.go") && !is_passed_over(path)).collect()
}

/// A hook outside any `describe` runs around the tests of every file.
fn has_root_hook(text: &str) -> bool {
    let mut calls = text.lines().filter_map(|line| line.split_once('('));
    calls.any(|(callee, _)| listed("before beforeEach after afterEach", callee))
}

/// Node's own patterns, for the endings that every version takes.
fn is_found_by_node(path: &str) -> bool {
    let stem = name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_named = stem == "test"
        || stem.starts_with("test-")
        || [".test", "-test", "_test"].iter().any(|end| stem.ends_with(end));
    listed("js cjs mjs", extension(path))
        && (is_named || folder(path).split('/').any(|it| it == "test"))
}

/// The `files` that the paths in a command select.
fn among_operands<'a>(files: Vec<&'a str>, run: &str) -> Result<Vec<&'a str>, &'static str> {
    let commands = parse(run).ok_or(OWN_SELECTION)?;
    let words = commands.last().map(|command| command.values()).unwrap_or_default();
    let is_runner = |word: &&str| {
        *word == "--test"
            || ["jest", "vitest", "react-scripts", "craco"]
                .iter()
                .any(|it| name(word).starts_with(it))
    };
    let start = words.iter().position(is_runner).ok_or(OWN_SELECTION)?;
    let mut selected: Option<Vec<&str>> = None;
    for (at, pair) in words[start..].windows(2).enumerate() {
        let [before, word] = [pair[0], pair[1].trim_start_matches("./")];
        let is_verb = at == 0
            && before != "--test"
            && !name(before).starts_with("jest")
            && listed("run test", word);
        if word.starts_with('-') || is_verb {
            continue;
        }
        let glob = paths::glob(word).map(|it| it.compile_matcher());
        let fits =
            |path: &&str| path.contains(word) || glob.as_ref().is_ok_and(|it| it.is_match(path));
        let fitting: Vec<&str> = files.iter().copied().filter(fits).collect();
        let may_be_value =
            before.starts_with('-') && !before.contains('=') && !listed(SWITCHES, before);
        match (may_be_value, fitting.is_empty()) {
            (true, true) => {}
            (false, false) => selected.get_or_insert_default().extend(fitting),
            _ => return Err(OWN_SELECTION),
        }
    }
    Ok(selected.unwrap_or(files))
}

/// From the tier's root.
pub(super) fn setup<'a>(method: Method, tier: &Folder<'a>, run: &str) -> Vec<&'a str> {
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-./@".contains(c));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    match method {
        Method::Pytest => {
            let settings = pytest_settings(tier) + " " + run;
            let all = words(&settings);
            // `-p module`, and the entry point `pytest11 = name = module`.
            let by_option = all.windows(2).filter(|pair| pair[0] == "-p").map(|pair| &pair[1]);
            let by_entry = all.windows(3).filter(|it| it[0].ends_with("pytest11")).map(|it| &it[2]);
            let plugins: Vec<String> =
                by_option.chain(by_entry).map(|it| it.replace('.', "/")).collect();
            let is_plugin = |path: &&str| {
                let stem = path.strip_suffix(".py").map(|it| it.trim_end_matches("/__init__"));
                stem.is_some_and(|stem| plugins.iter().any(|plugin| stem.ends_with(plugin)))
            };
            tier.paths().filter(is_plugin).collect()
        }
        Method::Filters | Method::Mocha | Method::NodeTest => {
            let of_command = words(run);
            let values = of_command
                .windows(2)
                .filter(|it| it[0].starts_with('-') && !listed(SWITCHES, &it[0]));
            let mut named: Vec<String> = values.map(|pair| join("", &pair[1])).collect();
            for path in tier.paths().filter(|path| !path.contains("node_modules/")) {
                let text = match name(path) {
                    "package.json" => {
                        let package: serde_json::Value =
                            serde_json::from_str(&tier.text(path)).unwrap_or_default();
                        format!("{} {}", package["jest"], package["mocha"])
                    }
                    file if NODE_SETTINGS.iter().any(|it| file.starts_with(it)) => tier.text(path),
                    _ => continue,
                };
                named.extend(words(&text).iter().map(|word| join(folder(path), word)));
            }
            let is_setup = |path: &&str| {
                let stem = path.rsplit_once('.').map_or(*path, |(stem, _)| stem);
                named.iter().any(|it| it == path || it == stem)
                    || name(stem) == "setupTests"
                    || path.contains("__mocks__/")
                    || (method == Method::Mocha && has_root_hook(&tier.text(path)))
            };
            tier.paths().filter(|path| listed(SCRIPTS, extension(path))).filter(is_setup).collect()
        }
        Method::Unittest | Method::Go | Method::Cargo => Vec::new(),
    }
}

/// Whether every file of a Go package has a build constraint.
pub(super) fn is_all_tagged(files: &dyn Files, package: &str) -> bool {
    let own =
        paths_under(files, package).filter(|path| path.ends_with(".go") && !path.contains('/'));
    let mut texts = own.filter_map(|path| files.text(&join(package, path))).peekable();
    texts.peek().is_some() && texts.all(|text| text.contains("//go:build"))
}
