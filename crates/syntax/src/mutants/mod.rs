//! Small bugs to put into a file's lines.
//!
//! `operators`, `statements` and `results` each propose edits for one node, and `spared` says where
//! none belongs. `wiring` puts many into one file, each behind a switch, and `go` finds room for those.
//! `go_names` rewords the edits that Go would refuse.

mod go;
mod go_names;
mod operators;
mod results;
mod spared;
mod statements;
#[cfg(test)]
mod tests;
mod wiring;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use truegreen_core::facts::{Role, Span};
use truegreen_core::mutation::Language;
pub use wiring::{Blame, Wired, wire};

use crate::role::FileName;
use crate::tree::{Raw, parse_raw};
use crate::unit::Unit;
use crate::words::listed;

const MOST_PER_LINE: usize = 4;

const FUNCTIONS: &str = "function_definition function_declaration function_expression \
    generator_function generator_function_declaration arrow_function method_definition \
    function_item method_declaration func_literal closure_expression lambda";

/// One edit of one file.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub line: u32,
    /// The innermost function that has a name.
    pub function: String,
    pub mutator: &'static str,
    /// The first line that differs, on each side and without its indentation.
    pub before: String,
    pub after: String,
    /// A whole expression or statement.
    range: Range<usize>,
    replacement: String,
    seat: Seat,
}

/// How an edit can be wired into a file beside the code that it replaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Seat {
    /// Each holds the number of Rust modules that lie between it and the top of its file.
    Expression(usize),
    Statement(usize),
    /// Go's: a choice between two conditions.
    Condition,
    /// Go's: a choice between two copies of the statements from one offset to another.
    Within(usize, usize),
    /// It cannot, but the statement at this offset can tell when it is reached.
    Watched(usize),
    None,
}

impl Candidate {
    /// `text` with this edit alone.
    pub fn applied(&self, text: &str) -> String {
        [&text[..self.range.start], &self.replacement, &text[self.range.end..]].concat()
    }

    /// Whether [`wire`] makes it tell when it is reached.
    pub fn can_be_watched(&self) -> bool {
        self.seat != Seat::None
    }

    /// Whether [`wire`] also lets it be switched on.
    pub fn can_be_switched(&self) -> bool {
        !matches!(self.seat, Seat::Watched(_) | Seat::None)
    }
}

/// The mutants of the `wanted` lines of a source file, in order. `None` if it cannot be parsed.
pub fn find(path: &str, text: &str, wanted: impl Fn(u32) -> bool) -> Option<Vec<Candidate>> {
    let source = Source { language: Language::of(path)?, text };
    let language = crate::language::Language::of(path)?;
    let tree = parse_raw(text, &(language.grammar)(FileName::of(path).extension))?;
    let unit = language.has_inline_tests.then(|| Unit::parse(path, Role::Source, text.to_owned()));
    let is_test = |node: Raw| {
        let span = Span { start: node.start_byte(), end: node.end_byte(), ..Span::default() };
        unit.iter().flatten().any(|unit| unit.is_test_code(span))
    };
    let mut found = Vec::new();
    let mut stack = vec![tree.root_node()];
    while let Some(node) = stack.pop() {
        let mut lines = node.start_position().row..=node.end_position().row;
        if !lines.any(|row| wanted(row as u32 + 1)) || source.spares(node) || is_test(node) {
            continue;
        }
        let edits = source.operator_edits(node).into_iter().chain(source.statement_edits(node));
        let edits = edits.chain(source.result_edits(node)).filter(|edit| !edit.node.has_error());
        found.extend(edits.filter_map(|edit| source.candidate(source.keeping_names_used(edit))));
        stack.extend(parts(node).into_iter().rev());
    }
    found.retain(|candidate| wanted(candidate.line));
    Some(thinned(found))
}

/// Keeps a few to a line, one of each kind before a second of any.
fn thinned(mut found: Vec<Candidate>) -> Vec<Candidate> {
    let mut seen = HashSet::new();
    found.retain(|it| seen.insert((it.range.clone(), it.replacement.clone())));
    let mut repeats: HashMap<(u32, &str), usize> = HashMap::new();
    let mut ranked: Vec<(usize, Candidate)> = found
        .into_iter()
        .map(|it| (*repeats.entry((it.line, it.mutator)).and_modify(|n| *n += 1).or_default(), it))
        .collect();
    ranked.sort_by_key(|(repeat, it)| (it.line, *repeat));
    let lines = ranked.chunk_by(|(_, a), (_, b)| a.line == b.line);
    lines.flat_map(|line| line.iter().take(MOST_PER_LINE)).map(|(_, it)| it.clone()).collect()
}

struct Edit<'t> {
    node: Raw<'t>,
    replacement: String,
    mutator: &'static str,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    language: Language,
    text: &'a str,
}

impl<'a> Source<'a> {
    fn of(self, node: Raw) -> &'a str {
        &self.text[node.byte_range()]
    }

    /// The text of `node`, with something else in the place of `inner`.
    fn replacing(self, node: Raw, inner: Raw, with: &str) -> String {
        let (head, tail) =
            (node.start_byte()..inner.start_byte(), inner.end_byte()..node.end_byte());
        [&self.text[head], with, &self.text[tail]].concat()
    }

    fn candidate(self, Edit { node, replacement, mutator }: Edit) -> Option<Candidate> {
        let (range, original) = (node.byte_range(), self.of(node));
        (original != replacement).then_some(())?;
        let same = original.bytes().zip(replacement.bytes()).take_while(|(a, b)| a == b).count();
        let skipped = original.as_bytes()[..same].iter().filter(|byte| **byte == b'\n').count();
        let line_start = self.text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        let rest_of_line = self.text[range.end..].lines().next().unwrap_or_default();
        let shown = |middle: &str| {
            let lines = [&self.text[line_start..range.start], middle, rest_of_line].concat();
            truegreen_core::excerpt(lines.lines().nth(skipped).unwrap_or_default().trim(), 1)
        };
        Some(Candidate {
            line: (node.start_position().row + skipped + 1) as u32,
            function: self.function_name(node).to_owned(),
            mutator,
            before: shown(original),
            after: shown(&replacement),
            seat: self.seat(node, mutator)?,
            range,
            replacement,
        })
    }

    fn function_name(self, node: Raw) -> &'a str {
        let name = functions_around(node).find_map(|function| {
            let holder = function.parent()?;
            let holders = "variable_declarator pair assignment_expression public_field_definition";
            let own = function.child_by_field_name("name");
            own.or_else(|| holder.named_child(0).filter(|_| listed(holders, holder.kind())))
        });
        name.map_or("", |name| self.of(name))
    }

    /// `None` where an edit would be unsound, or no test could reach it at run time.
    fn seat(self, node: Raw, mutator: &str) -> Option<Seat> {
        let is_statement = node.kind().ends_with("_statement");
        let modules = ancestors(node).filter(|above| above.kind() == "mod_item").count();
        let seat = if is_statement { Seat::Statement(modules) } else { Seat::Expression(modules) };
        match self.language {
            Language::Python if is_statement => {
                let head = self.text[..node.start_byte()].rsplit('\n').next()?;
                let tail = self.text[node.end_byte()..].trim_start_matches([' ', '\t']);
                (head.trim().is_empty() && !tail.starts_with(';')).then_some(seat)
            }
            Language::Python => Some(seat),
            // A bracket that opens a line would continue a last line that has no semicolon.
            Language::JavaScript => {
                let mut opened =
                    ancestors(node).take_while(|it| it.start_byte() == node.start_byte());
                (!opened.any(|above| above.kind() == "expression_statement")).then_some(seat)
            }
            Language::Rust => {
                let function = functions_around(node).find(|it| it.kind() == "function_item")?;
                let is_const = parts(function).into_iter().any(|part| {
                    part.kind() == "function_modifiers" && self.of(part).contains("const")
                });
                Some(if is_const { Seat::None } else { seat })
            }
            Language::Go => self.go_seat(node, mutator),
        }
    }
}

/// A node's named children, without comments.
fn parts(node: Raw) -> Vec<Raw> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn ancestors(node: Raw) -> impl Iterator<Item = Raw> {
    std::iter::successors(node.parent(), Raw::parent)
}

fn functions_around(node: Raw) -> impl Iterator<Item = Raw> {
    ancestors(node).filter(|above| listed(FUNCTIONS, above.kind()))
}

/// The expression within any brackets.
fn bare(mut node: Raw) -> Raw {
    while let ("parenthesized_expression", [inner]) = (node.kind(), &parts(node)[..]) {
        node = *inner;
    }
    node
}
