//! Python's doctests, which stand in source files: the replay gives them the base's examples.

use std::collections::BTreeMap;

use tree_sitter::Node;
use truegreen_core::Files;

use crate::adapt::Adapter;
use crate::moves::{Moves, Side};
use crate::source::{Source, children, is, walk};
use crate::splice::Splices;

const PROMPT: &str = ">>>";

pub(crate) fn are_in(files: &dyn Files, path: &str) -> bool {
    path.ends_with(".py") && files.text(path).is_some_and(|text| text.contains(PROMPT))
}

/// Each `>>>` line with the lines that follow it, which hold what it expects.
pub fn python_examples(text: &str) -> Vec<String> {
    let (mut examples, mut is_open) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        let code = line.trim_start_matches(['r', '"', '\'']).trim_start();
        let closed = line.strip_suffix("\"\"\"").or_else(|| line.strip_suffix("'''"));
        if code.starts_with(PROMPT) {
            examples.push(code.to_owned());
            is_open = true;
        } else if let Some(example) = examples.last_mut().filter(|_| is_open) {
            let expected = closed.unwrap_or(line);
            example.extend((!expected.is_empty()).then(|| format!("\n{expected}")));
        }
        is_open &= !line.is_empty() && closed.is_none();
    }
    examples
}

/// The file at `path` with the base's docstring wherever an example was rewritten or taken out.
/// `None` if none was.
pub(crate) fn restored(moves: &Moves, base: &str, path: &str) -> Option<String> {
    let (old, new) = (moves.source(Side::Before, base)?, moves.source(Side::After, path)?);
    let adapter = Adapter { moves, base, replay: path, successor: Some(&new) };
    let openings = first_statements(&new);
    let mut splices = Splices::default();
    for (owner, first) in first_statements(&old) {
        let Some(now) = openings.get(&owner).filter(|_| is_docstring(first)) else { continue };
        let docstring = adapted(old.quote(first), &adapter);
        let kept = if is_docstring(*now) { python_examples(new.quote(*now)) } else { Vec::new() };
        if python_examples(&docstring).iter().all(|example| kept.contains(example)) {
            continue;
        }
        let start = now.start_byte();
        let indent = &new.text[start - now.start_position().column..start];
        match is_docstring(*now) {
            true => splices.replace(now.byte_range(), docstring),
            false if indent.trim().is_empty() => {
                splices.insert(start, format!("{docstring}\n{indent}"));
            }
            false => splices.insert(start, format!("{docstring}; ")),
        }
    }
    (!splices.is_empty()).then(|| splices.apply(&new.text))
}

/// The place of each docstring, by the names of the classes and functions around it. Of overloads
/// the last stands, as in Python; of a property's functions, the getter.
fn first_statements(source: &Source) -> BTreeMap<Vec<&str>, Node<'_>> {
    const DEFINITIONS: &str = "class_definition function_definition";
    let is_accessor = |definition: Node| {
        let above = definition.prev_named_sibling().filter(|node| is(*node, "decorator"));
        above.is_some_and(|it| {
            [".setter", ".deleter"].iter().any(|end| source.quote(it).ends_with(end))
        })
    };
    let definitions =
        walk(source.root()).filter(|node| is(*node, DEFINITIONS) && !is_accessor(*node));
    let bodies = definitions.filter_map(|definition| definition.child_by_field_name("body"));
    let keyed = bodies.chain([source.root()]).filter_map(|body| {
        let around = std::iter::successors(body.parent(), Node::parent);
        let names = around.filter(|it| is(*it, DEFINITIONS)).map(|it| source.field(it, "name"));
        Some((names.collect(), children(body).into_iter().find(|it| !is(*it, "comment"))?))
    });
    keyed.collect()
}

fn is_docstring(statement: Node) -> bool {
    is(statement, "expression_statement") && statement.child(0).is_some_and(|it| is(it, "string"))
}

/// A docstring whose examples use the new names.
fn adapted(docstring: &str, adapter: &Adapter) -> String {
    let lines = docstring.split_inclusive('\n').map(|line| match line.split_once(">>> ") {
        Some((indent, code)) => format!("{indent}>>> {}", adapter.file(code)),
        None => line.to_owned(),
    });
    lines.collect()
}
