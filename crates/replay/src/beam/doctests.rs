//! Elixir's doctests: the examples in the docs of a module or function.

use std::collections::BTreeMap;
use std::ops::Range;

use super::compact;
use crate::splice::Splices;

const DEFINERS: [&str; 4] = ["def", "defmacro", "defdelegate", "defguard"];

/// A module, and a function's name and arity unless it is the module itself.
type Owner<'a> = (&'a str, Option<(&'a str, usize)>);

/// `new` with the base's docs wherever an example was rewritten or taken out.
pub(super) fn restored(old: &str, new: &str) -> Option<String> {
    let places = docs(new);
    let mut splices = Splices::default();
    for (owner, was) in docs(old) {
        let Some(now) = places.get(&owner) else { continue };
        let kept = examples(&new[now.clone()]);
        if !examples(&old[was.clone()]).iter().all(|example| kept.contains(example)) {
            splices.replace(now.clone(), old[was].to_owned());
        }
    }
    (!splices.is_empty()).then(|| splices.apply(new))
}

/// Each runs from a prompt to the next blank line.
fn examples(doc: &str) -> Vec<String> {
    let lines: Vec<&str> = doc.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| matches!(*line, "" | "\"\"\"" | "'''" | "```"));
    let from_prompt = |paragraph: &[&str]| {
        let start = paragraph.iter().position(|line| line.starts_with("iex"))?;
        Some(compact(&paragraph[start..].concat()))
    };
    paragraphs.filter_map(from_prompt).collect()
}

/// The lines of each owner's doc; or, if it has none in a heredoc, the place for one.
fn docs(text: &str) -> BTreeMap<Owner<'_>, Range<usize>> {
    let (mut found, mut module, mut pending) = (BTreeMap::new(), "", None);
    let mut start = 0;
    while let Some(line) = text[start..].split_inclusive('\n').next() {
        let end = start + heredoc(&text[start..]).unwrap_or(line).len();
        let (keyword, rest) = line.trim().split_once(' ').unwrap_or_default();
        match keyword {
            "defmodule" => {
                module = rest.split([' ', ',']).next().unwrap_or_default();
                found.insert((module, None), end..end);
            }
            "@moduledoc" if !rest.contains(": ") => _ = found.insert((module, None), start..end),
            "@doc" if !rest.contains(": ") => pending = Some(start..end),
            _ if DEFINERS.contains(&keyword) => {
                let head = text[start..].trim_start()[keyword.len()..].trim_start();
                let doc = pending.take().unwrap_or(start..start);
                found.entry((module, Some(signature(head)))).or_insert(doc);
            }
            _ => {}
        }
        start = end;
    }
    found
}

/// The first line of `text` and all up to the end of the heredoc, if that line opens one.
fn heredoc(text: &str) -> Option<&str> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let fence = ["\"\"\"", "'''"].into_iter().find(|fence| first.trim_end().ends_with(fence))?;
    let mut end = first.len();
    for line in lines {
        end += line.len();
        if line.trim_start().starts_with(fence) {
            return Some(&text[..end]);
        }
    }
    None
}

fn signature(head: &str) -> (&str, usize) {
    let end = head.find(['(', ' ', ',', '\r', '\n']).unwrap_or(head.len());
    let (name, rest) = head.split_at(end);
    let (mut depth, mut arity) = (0, 1);
    if !rest.starts_with('(') || rest.starts_with("()") {
        return (name, 0);
    }
    for character in rest.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => break,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 1 => arity += 1,
            _ => {}
        }
    }
    (name, arity)
}
