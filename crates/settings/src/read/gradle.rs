//! Gradle scripts, Groovy or Kotlin, as nested blocks of `name arguments` statements.
//!
//! `test.ignoreFailures = true`, `tasks.named("test") { ignoreFailures = true }` and
//! `tasks.withType<Test> { ignoreFailures.set(true) }` all give the same tree.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::pattern;

use super::MOST_DEPTH;
use crate::value::{self, Map, Value};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\n])*"|'[^'\n]*'|[0-9]+\.[0-9]+|[A-Za-z0-9_]+|,\s*|[{};\n=(]"#,
    )
});

/// Words that only say how a task or property is reached.
const PLUMBING: [&str; 9] = [
    "tasks",
    "named",
    "withType",
    "getByName",
    "configureEach",
    "configure",
    "set",
    "class",
    "java",
];

pub(super) fn parse(text: &str) -> Result<Value, String> {
    let mut open: Vec<(Vec<&str>, Map)> = Vec::new();
    let mut block = Map::new();
    let (mut names, mut arguments): (Vec<&str>, Vec<&str>) = Default::default();
    let mut in_arguments = false;
    for token in TOKEN.find_iter(text).map(|token| token.as_str()).chain(["\n"]) {
        match token {
            "{" if open.len() == MOST_DEPTH => return Err("it is nested too deeply".to_owned()),
            "{" => {
                let header = names.drain(..).chain(arguments.drain(..)).take(4).collect();
                open.push((header, std::mem::take(&mut block)));
                in_arguments = false;
            }
            "}" | ";" | "\n" => {
                if names.is_empty() && !arguments.is_empty() {
                    names.push("result");
                }
                insert(&mut block, &names, std::mem::take(&mut arguments).into());
                names.clear();
                in_arguments = false;
                if let Some((header, parent)) = open.pop_if(|_| token == "}") {
                    let finished = std::mem::replace(&mut block, parent);
                    insert(&mut block, &header, Value::Object(finished));
                }
            }
            "=" | "(" => in_arguments = true,
            _ if token.starts_with(['/', ',']) || PLUMBING.contains(&token) => {}
            _ if token.starts_with(['"', '\'']) => arguments.push(&token[1..token.len() - 1]),
            "true" | "false" => arguments.push(token),
            _ if in_arguments || token.starts_with(|c: char| c.is_ascii_digit()) => {
                arguments.push(token);
            }
            _ if names.len() < 4 => names.push(token),
            _ => {}
        }
    }
    Ok(Value::Object(block))
}

fn insert(block: &mut Map, names: &[&str], leaf: Value) {
    if let Some((first, rest)) = names.split_first() {
        let nested = rest.iter().rfold(leaf, |inner, name| serde_json::json!({ *name: inner }));
        value::append(block, first, nested);
    }
}
