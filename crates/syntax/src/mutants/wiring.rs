//! Puts many mutants into one file, each behind a switch, so that one build serves them all.
//!
//! A switch is a call of the function `__truegreen__` with the mutant's number. It answers whether
//! that mutant is on, and while none is, records which test got there.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use truegreen_core::mutation::Language;

use super::{Candidate, Seat, parts};
use crate::tree::parse_raw;

/// A file with its switches in.
pub struct Wired {
    pub text: String,
    /// The lines of each switch and of each mutated branch, innermost first.
    places: Vec<(RangeInclusive<u32>, Blame)>,
}

/// What a compiler's error in a wired file is due to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Mutant(usize),
    Switch(usize),
}

impl Wired {
    pub fn blame(&self, line: u32) -> Option<Blame> {
        self.places.iter().find(|(lines, _)| lines.contains(&line)).map(|(_, blame)| *blame)
    }
}

/// `runtime` is the code that brings the function into the file.
pub fn wire(
    language: Language,
    text: &str,
    mutants: &[(usize, &Candidate)],
    runtime: &str,
) -> Wired {
    let mut mutants = mutants.to_vec();
    mutants.sort_by_key(|(_, it)| (span(it).start, Reverse(span(it).end)));
    let mut out = Writer { text, copied: 0, written: String::new(), line: 1 };
    let (place, head) = head(language, text, runtime);
    out.copy_to(place);
    out.push(&head);

    let mut places = Vec::new();
    let mut open: Vec<(usize, &Candidate, u32)> = Vec::new();
    for next in mutants.into_iter().map(Some).chain([None]) {
        let start = next.map_or(text.len(), |(_, it)| span(it).start);
        while let Some((id, candidate, first)) = open.pop_if(|(_, it, _)| span(it).end <= start) {
            let [_, between, after] = switch(language, text, id, candidate);
            let (span, edit) = (span(candidate), &candidate.range);
            out.copy_to(span.end);
            out.push(&between);
            let mutated = out.line;
            out.push(&text[span.start..edit.start]);
            out.push(&candidate.replacement);
            out.push(&text[edit.end..span.end]);
            // A condition shares its line with its switch, and compiles wherever the original did.
            if candidate.seat != Seat::Condition {
                places.push((mutated..=out.line, Blame::Mutant(id)));
            }
            out.push(&after);
            places.push((first..=out.line, Blame::Switch(id)));
        }
        out.copy_to(start);
        if let Some((id, candidate)) = next {
            out.push(&switch(language, text, id, candidate)[0]);
            open.extend(candidate.can_be_switched().then_some((id, candidate, out.line)));
        }
    }
    if language != Language::Python {
        out.push(&format!("\n{runtime}"));
    }
    Wired { text: out.written, places }
}

/// The code that a switch goes around.
fn span(candidate: &Candidate) -> Range<usize> {
    match candidate.seat {
        Seat::Within(start, end) => start..end,
        Seat::Watched(statement) => statement..candidate.range.end,
        _ => candidate.range.clone(),
    }
}

/// What goes before the original code, between it and the mutated code, and after that.
fn switch(language: Language, text: &str, id: usize, candidate: &Candidate) -> [String; 3] {
    let on = format!("__truegreen__({id})");
    let of = |before: &str, between: &str, after: &str| [before, between, after].map(str::to_owned);
    match (language, candidate.seat) {
        (_, Seat::None) => Default::default(),
        (_, Seat::Watched(_)) => of(&format!("{on}; "), "", ""),
        (_, Seat::Condition) => of(&format!("(!{on} && ("), &format!(") || {on} && ("), "))"),
        (_, Seat::Within(..)) => of(&format!("if !{on} {{ "), " } else {\n", "\n}"),
        (Language::Python, Seat::Expression(_)) => of("((", &format!(") if not {on} else ("), "))"),
        (Language::Python, Seat::Statement(_)) => {
            let indent = text[..candidate.range.start].rsplit('\n').next().unwrap_or_default();
            of(&format!("if not {on}: "), &format!("\n{indent}else: "), "")
        }
        // The mutated code has lines of its own, and comes second, so that errors point at it.
        (Language::Rust, Seat::Expression(depth)) => {
            of(&format!("(if !{}{on} {{ ", "super::".repeat(depth)), " } else {\n", "\n})")
        }
        (Language::Rust, Seat::Statement(depth)) => {
            of(&format!("if !{}{on} {{ ", "super::".repeat(depth)), " } else {\n", "\n};")
        }
        (_, Seat::Expression(_)) => of(&format!("(!{on} ? ("), ") : (", "))"),
        (_, Seat::Statement(_)) => of(&format!("{{ if (!{on}) {{ "), " } else { ", " } }"),
    }
}

/// What must come early in the file, and where.
fn head(language: Language, text: &str, runtime: &str) -> (usize, String) {
    let has_shebang = text.starts_with("#!") && !text.starts_with("#![");
    let top = text.find('\n').filter(|_| has_shebang).map_or(0, |end| end + 1);
    match language {
        Language::Python => (after_python_preamble(text).unwrap_or(top), format!("{runtime}\n")),
        // A switch in a condition hides from the compiler what the condition proves. It reads
        // pragmas in all the leading comments, but Jest reads them only in the first.
        Language::JavaScript => {
            let block = text[top..].starts_with("/*").then(|| text[top..].find("*/")).flatten();
            (block.map_or(top, |end| top + end + 2), "// @ts-nocheck\n".to_owned())
        }
        Language::Rust => (top, "#![allow(unused, unused_qualifications)] ".to_owned()),
        Language::Go => (0, String::new()),
    }
}

/// A docstring and the imports from `__future__` must stay first.
fn after_python_preamble(text: &str) -> Option<usize> {
    let tree = parse_raw(text, &tree_sitter_python::LANGUAGE.into())?;
    let first = parts(tree.root_node()).into_iter().find(|statement| {
        let is_text = statement.kind() == "expression_statement"
            && statement.named_child(0).is_some_and(|inner| inner.kind() == "string");
        !is_text && statement.kind() != "future_import_statement"
    });
    first.map(|statement| statement.start_byte())
}

struct Writer<'a> {
    text: &'a str,
    copied: usize,
    written: String,
    line: u32,
}

impl Writer<'_> {
    fn push(&mut self, piece: &str) {
        self.line += piece.matches('\n').count() as u32;
        self.written.push_str(piece);
    }

    fn copy_to(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.copied, end);
        self.push(&self.text[start..end]);
    }
}
