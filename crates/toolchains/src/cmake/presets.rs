//! `CMakePresets.json`: which preset to use, and what it asks of CTest.
//!
//! CTest gets flags in place of `--preset`, with which it would write into the preset's own build
//! folder, and might stop at the first failure or try one again.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use truegreen_core::pattern;

use crate::layout::{Folder, folder_of, join};
use crate::platform::SYSTEM_NAME;
use crate::script::{Word, quote};

const FILE: &str = "CMakePresets.json";
/// Guards against files and presets that lead back to themselves.
const MOST_DEPTH: usize = 16;
/// The names of presets for everyday work, best first.
const USUAL: [&str; 4] = ["default", "dev", "debug", "test"];

static MACRO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(p?env)?\{(\w+)\}"));

pub(super) struct Choice {
    /// Of the configure preset.
    pub name: String,
    /// Of the test preset, or else the same.
    pub title: String,
    /// The presets that would have done as well.
    pub others: Vec<String>,
    pub configuration: Option<String>,
    pub test_flags: Vec<Word>,
    /// Assignments for the shell.
    pub variables: Vec<String>,
}

/// The first usual preset that can run here, or else the first. A test preset comes before any other.
pub(super) fn choose(folder: &Folder<'_>) -> Option<Choice> {
    let mut files = Vec::new();
    read(folder, FILE, 0, &mut files);
    let configures = usable(&files, "configurePresets");
    let configure_for =
        |test: &Value| configures.iter().find(|it| it["name"] == test["configurePreset"]);
    let mut tests = usable(&files, "testPresets");
    tests.retain(|test| configure_for(test).is_some());

    let candidates = if tests.is_empty() { &configures } else { &tests };
    let name = |preset: &Value| preset["name"].as_str().unwrap_or_default().to_owned();
    let chosen = candidates.iter().min_by_key(|preset| {
        let own = name(preset).to_lowercase();
        let is_usual = |usual: &&str| own.split(['-', '_']).any(|word| word == *usual);
        (USUAL.iter().position(is_usual).unwrap_or(USUAL.len()), !USUAL.contains(&&*own))
    })?;
    let configure = configure_for(chosen).unwrap_or(chosen);
    let mut environment = configure["environment"].clone();
    if chosen["inheritConfigureEnvironment"] == false {
        environment = Value::Null;
    }
    let mut own = chosen["environment"].clone();
    fill_in(&mut own, &environment);
    Some(Choice {
        name: name(configure),
        title: name(chosen),
        others: candidates.iter().map(name).filter(|other| *other != name(chosen)).collect(),
        configuration: chosen["configuration"].as_str().map(str::to_owned),
        test_flags: test_flags(chosen),
        variables: variables(&own, &name(configure)),
    })
}

/// Building without the presets would be building something else.
pub(super) fn fault(folder: &Folder<'_>) -> Option<String> {
    let error =
        serde_json::from_str::<Value>(&folder.text(FILE)).err().filter(|_| folder.has(FILE))?;
    Some(format!("{FILE} is not JSON: {error}"))
}

fn read(folder: &Folder<'_>, path: &str, depth: usize, files: &mut Vec<Value>) {
    let file: Value = serde_json::from_str(&folder.text(path)).unwrap_or_default();
    let included = Vec::from_iter(names(&file["include"]).map(|it| join(folder_of(path), it)));
    files.push(file);
    for path in included.iter().filter(|_| depth < MOST_DEPTH) {
        if files.len() < MOST_DEPTH * MOST_DEPTH {
            read(folder, path, depth + 1, files);
        }
    }
}

fn names(value: &Value) -> impl Iterator<Item = &str> {
    let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    listed.iter().filter_map(Value::as_str)
}

/// The presets of one kind that are offered on this system, with all that they inherit.
fn usable(files: &[Value], kind: &str) -> Vec<Value> {
    let all = Vec::from_iter(files.iter().filter_map(|file| file[kind].as_array()).flatten());
    let offered = all.iter().filter(|preset| preset["hidden"] != true);
    let whole = offered.map(|preset| inherit(preset, &all, &mut Vec::new()));
    let is_foreign = |preset: &Value| {
        let generator = preset["generator"].as_str().unwrap_or_default();
        ["Visual Studio", "NMake", "MinGW"].iter().any(|name| generator.starts_with(name))
            || (generator == "Xcode" && SYSTEM_NAME != "Darwin")
    };
    whole.filter(|preset| holds(&preset["condition"]) && !is_foreign(preset)).collect()
}

fn inherit<'v>(preset: &'v Value, all: &[&'v Value], seen: &mut Vec<&'v str>) -> Value {
    let mut whole = preset.clone();
    for name in names(&preset["inherits"]) {
        if let Some(parent) = all.iter().find(|it| it["name"] == name && !seen.contains(&name)) {
            seen.push(name);
            fill_in(&mut whole, &inherit(parent, all, seen));
        }
    }
    whole
}

/// Gives `own` what it lacks. A condition is taken whole.
fn fill_in(own: &mut Value, inherited: &Value) {
    match (own, inherited) {
        (Value::Object(own), Value::Object(inherited)) => {
            for (key, value) in inherited {
                match own.get_mut(key) {
                    Some(known) if known.is_object() && key != "condition" => fill_in(known, value),
                    Some(_) => {}
                    None => _ = own.insert(key.clone(), value.clone()),
                }
            }
        }
        (own @ Value::Null, _) => *own = inherited.clone(),
        _ => {}
    }
}

/// Only the system's name is filled in, so a preset that asks for a variable is passed over.
fn holds(condition: &Value) -> bool {
    let expand = |text: &str| text.replace("${hostSystemName}", SYSTEM_NAME);
    let text = |key: &str| expand(condition[key].as_str().unwrap_or_default());
    let mut inner = condition["conditions"].as_array().into_iter().flatten();
    let is_listed = || names(&condition["list"]).any(|item| expand(item) == text("string"));
    let matches = || Regex::new(&text("regex")).is_ok_and(|it| it.is_match(&text("string")));
    match condition["type"].as_str() {
        Some("const") => condition["value"] == true,
        Some("equals") => text("lhs") == text("rhs"),
        Some("notEquals") => text("lhs") != text("rhs"),
        Some("inList") => is_listed(),
        Some("notInList") => !is_listed(),
        Some("matches") => matches(),
        Some("notMatches") => !matches(),
        Some("anyOf") => inner.any(holds),
        Some("allOf") => inner.all(holds),
        Some("not") => !holds(&condition["condition"]),
        _ => *condition != false,
    }
}

fn test_flags(preset: &Value) -> Vec<Word> {
    let flags = [
        ("-R", "/filter/include/name"),
        ("-L", "/filter/include/label"),
        ("-E", "/filter/exclude/name"),
        ("-LE", "/filter/exclude/label"),
        ("-FA", "/filter/exclude/fixtures/any"),
        ("-j", "/execution/jobs"),
        ("--timeout", "/execution/timeout"),
    ];
    let given = flags.into_iter().filter_map(|(flag, at)| match preset.pointer(at)? {
        Value::String(text) if !text.is_empty() => Some([flag.to_owned(), text.clone()]),
        Value::Number(number) => Some([flag.to_owned(), number.to_string()]),
        _ => None,
    });
    given.flatten().map(|word| Word::plain(&word)).collect()
}

/// Those that name another come last.
fn variables(environment: &Value, preset: &str) -> Vec<String> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let given = environment.as_object().into_iter().flatten().filter(|(name, _)| is_name(name));
    let ordered = given.filter_map(|(name, value)| {
        Some(((value.as_str()?.contains("$env{"), name), value.as_str()?))
    });
    let expand = |found: &Captures<'_>| match (found.get(1), &found[2]) {
        (Some(_), name) => format!("'\"${name}\"'"),
        (None, "sourceDir" | "fileDir") => "'\"$PWD\"'".to_owned(),
        (None, "presetName") => format!("'{}'", quote(preset)),
        (None, "hostSystemName") => SYSTEM_NAME.to_owned(),
        (None, "pathListSep") => ":".to_owned(),
        (None, "dollar") => "$".to_owned(),
        _ => found[0].to_owned(),
    };
    let assignments = BTreeMap::from_iter(ordered).into_iter().map(|((_, name), value)| {
        let quoted = quote(value);
        format!("export {name}={}", MACRO.replace_all(&quoted, expand))
    });
    assignments.collect()
}
