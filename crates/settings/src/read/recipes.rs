//! Makefiles and justfiles: variables, and recipes with their prerequisites.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub(crate) struct Recipes {
    pub(crate) variables: BTreeMap<String, Variable>,
    pub(crate) recipes: BTreeMap<String, Recipe>,
}

#[derive(Default)]
pub(crate) struct Variable {
    pub(crate) value: String,
    pub(crate) lines: Vec<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct Recipe {
    pub(crate) needs: Vec<String>,
    pub(crate) commands: Vec<String>,
    pub(crate) lines: Vec<Range<usize>>,
}

pub(crate) const FILES: [&str; 6] =
    ["GNUmakefile", "makefile", "Makefile", "justfile", "Justfile", ".justfile"];

/// What runs the recipes of one of those files.
pub(crate) fn program(file: &str) -> &'static str {
    if file.ends_with("ustfile") { "just" } else { "make" }
}

pub(crate) fn parse(file: &str, text: &str) -> Recipes {
    let is_just = program(file) == "just";
    let mut parsed = Recipes::default();
    let mut targets: Vec<String> = Vec::new();
    for (line, lines) in logical_lines(text) {
        let code = line.trim();
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        if line.starts_with('\t') || (is_just && line.starts_with(' ')) {
            for target in &targets {
                let recipe = parsed.recipes.entry(target.clone()).or_default();
                recipe.commands.push(code.to_owned());
                recipe.lines.push(lines.clone());
            }
            continue;
        }
        let code = code.split(" #").next().unwrap_or_default();
        if let Some((name, operator, value)) = assignment(code) {
            let variable = parsed.variables.entry(name.to_owned()).or_default();
            let value = if is_just { value.trim_matches(['"', '\'']) } else { value };
            match operator {
                '+' => variable.value = format!("{} {value}", variable.value),
                '?' if !variable.lines.is_empty() => {}
                _ => variable.value = value.to_owned(),
            }
            variable.lines.push(lines);
        } else if let Some((head, rest)) = code.split_once(':') {
            // After a just recipe's name come its parameters; a make rule may name several targets.
            let names = head.trim_start_matches('@').split_whitespace();
            targets = names.take(if is_just { 1 } else { 16 }).map(str::to_owned).collect();
            let (needs, inline) = rest.split_once(';').map_or((rest, None), |(n, c)| (n, Some(c)));
            for target in &targets {
                let recipe = parsed.recipes.entry(target.clone()).or_default();
                recipe.needs.extend(needs.split_whitespace().map(str::to_owned));
                recipe.commands.extend(inline.map(|command| command.trim().to_owned()));
                recipe.lines.push(lines.clone());
            }
        }
    }
    parsed
}

fn assignment(code: &str) -> Option<(&str, char, &str)> {
    let (left, value) = code.split_once('=')?;
    let name = left.trim_end_matches([':', '?', '+', '!']);
    let operator = left[name.len()..].chars().next().unwrap_or('=');
    let name = name.trim().trim_start_matches("export ").trim_start_matches("override ");
    (!name.contains([':', ' '])).then_some((name, operator, value.trim()))
}

/// Joins lines that end in a backslash, and says which lines of the file each result covers.
fn logical_lines(text: &str) -> Vec<(String, Range<usize>)> {
    let mut joined: Vec<(String, Range<usize>)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match joined.last_mut().filter(|(last, _)| last.ends_with('\\')) {
            Some((last, lines)) => {
                last.pop();
                last.push(' ');
                last.push_str(line.trim_start());
                lines.end = index + 1;
            }
            None => joined.push((line.to_owned(), index..index + 1)),
        }
    }
    joined
}
