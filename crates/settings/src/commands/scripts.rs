//! The named scripts of a folder: package.json, Makefile, justfile, tox and shell scripts.

use std::collections::BTreeMap;

use regex::Regex;

use crate::path;
use crate::read::recipes;
use crate::side::{Side, Unreadable};
use crate::value::{self, Value};

#[derive(Default, PartialEq)]
pub(crate) struct Script {
    /// Each is run by a shell of its own, and the first failure ends the script.
    pub(crate) lines: Vec<String>,
    /// Whether a leading `-` ignores a line's failure.
    pub(crate) has_prefixes: bool,
    /// A setting that ignores the failure of every line.
    pub(crate) muted: Option<&'static str>,
    pub(crate) variables: BTreeMap<String, String>,
}

pub(crate) type Scripts = BTreeMap<String, Script>;

pub(super) const FILES: [&str; 5] =
    ["package.json", "tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"];

pub(super) fn is_script_file(file: &str) -> bool {
    let name = path::name(file);
    FILES.contains(&name) || recipes::FILES.contains(&name) || is_shell_script(file)
}

pub(super) fn is_shell_script(file: &str) -> bool {
    let is_in_scripts =
        matches!(path::name(path::folder(file)), "scripts" | "script" | "bin" | "ci");
    matches!(path::extension(file), "sh" | "bash")
        || (is_in_scripts && !path::name(file).contains('.'))
}

pub(crate) fn read(side: &Side, file: &str) -> Result<Scripts, Unreadable> {
    let name = path::name(file);
    if recipes::FILES.contains(&name) {
        return Ok(of_recipes(file, &side.text(file).unwrap_or_default()));
    }
    if is_shell_script(file) {
        let script = side.text(file).and_then(|text| of_shell_script(&text));
        return Ok(script.map(|script| (name.to_owned(), script)).into_iter().collect());
    }
    let root = side.value(file)?;
    Ok(match name {
        "package.json" => of_package(&root),
        "pyproject.toml" => of_tox(&root["tool"]["tox"]),
        _ => of_tox(&root),
    })
}

/// The scripts that a package manager runs for this word. pnpm takes `/a regular expression/`.
pub(super) fn meant_by(word: &str, scripts: &Scripts) -> Vec<String> {
    let pattern = word.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    match pattern.and_then(|pattern| Regex::new(pattern).ok()) {
        Some(pattern) => scripts.keys().filter(|name| pattern.is_match(name)).cloned().collect(),
        None => vec![if word == "t" { "test" } else { word }.to_owned()],
    }
}

fn of_package(package: &Value) -> Scripts {
    let scripts = &package["scripts"];
    let script = |name: &String| {
        let names = [format!("pre{name}"), name.clone(), format!("post{name}")];
        let lines = names.iter().filter_map(|name| scripts[name].as_str()).map(str::to_owned);
        Script { lines: lines.collect(), ..Script::default() }
    };
    value::entries(scripts).map(|(name, _)| (name.clone(), script(name))).collect()
}

fn of_recipes(file: &str, text: &str) -> Scripts {
    let parsed = recipes::parse(file, text);
    let runner = recipes::program(file);
    let mut variables: BTreeMap<String, String> =
        parsed.variables.into_iter().map(|(name, variable)| (name, variable.value)).collect();
    variables.insert("MAKE".to_owned(), "make".to_owned());
    let ignores_errors = |name: &String| {
        let listed = parsed.recipes.get(".IGNORE").map(|special| &special.needs);
        let flags = variables.get("MAKEFLAGS").map_or("", String::as_str);
        listed.is_some_and(|targets| targets.is_empty() || targets.contains(name))
            || flags.split(' ').any(|flag| matches!(flag, "-i" | "--ignore-errors"))
    };
    let script = |name: &String, recipe: &recipes::Recipe| {
        let needs = recipe.needs.iter().filter(|need| parsed.recipes.contains_key(*need));
        let own = if recipe.commands.iter().any(|line| line.starts_with("set -e")) {
            vec![recipe.commands.join("\n")]
        } else {
            recipe.commands.clone()
        };
        Script {
            lines: needs.map(|need| format!("{runner} {need}")).chain(own).collect(),
            has_prefixes: true,
            muted: ignores_errors(name).then_some("make ignores its errors"),
            variables: variables.clone(),
        }
    };
    let named = parsed.recipes.iter().filter(|(name, _)| !name.starts_with('.'));
    named.map(|(name, recipe)| (name.clone(), script(name, recipe))).collect()
}

fn of_shell_script(text: &str) -> Option<Script> {
    let shebang = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or("sh");
    let flags = shebang.split(' ').find(|word| word.starts_with('-')).unwrap_or_default();
    let lines = vec![format!("set {flags}\n{text}")];
    shebang.contains("sh").then(|| Script { lines, ..Script::default() })
}

fn of_tox(config: &Value) -> Scripts {
    let in_ini = value::entries(config).filter_map(|(section, table)| match section.as_str() {
        "testenv" | "env_run_base" => Some(("testenv", table)),
        _ => Some((section.strip_prefix("testenv:")?, table)),
    });
    let in_toml = value::entries(&config["env"]).map(|(name, table)| (name.as_str(), table));
    let script = |table: &Value| {
        let lines = match &table["commands"] {
            Value::String(text) => text.replace("\\\n", " ").lines().map(str::to_owned).collect(),
            other => value::elements(other).iter().map(quoted).collect(),
        };
        let is_ignored = value::strings(&table["ignore_outcome"]).iter().any(|v| value::is_true(v));
        let muted = is_ignored.then_some("`ignore_outcome` is on");
        Script { lines, has_prefixes: true, muted, ..Script::default() }
    };
    in_ini.chain(in_toml).map(|(name, table)| (name.to_owned(), script(table))).collect()
}

/// A list of arguments as a command line. Tables, such as tox's replacements, are left out.
pub(super) fn quoted(arguments: &Value) -> String {
    let words = value::elements(arguments).iter().filter_map(Value::as_str);
    shlex::try_join(words).unwrap_or_default()
}
