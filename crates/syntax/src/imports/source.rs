//! What one file says about other files, before any name is resolved.

use std::collections::{BTreeSet, HashSet};

use truegreen_core::paths::extension;

use super::{Family, Import, Target, Timing, go, javascript, namespaces, python, rust};
use crate::language::Language;
use crate::tree::{Raw, children, parse_raw};

/// A longer string names no file or module.
const LONGEST_NAME: usize = 200;

#[derive(Default)]
pub(super) struct Source {
    pub requests: Vec<Request>,
    /// The imports in its doctests.
    pub examples: Vec<Request>,
    /// The names that other files can take from its own code.
    pub defined: HashSet<String>,
    /// The names that its own code uses, each with the members taken from it, as in `os.path.join`.
    pub references: BTreeSet<String>,
    /// Strings that may name a file or a module.
    pub strings: BTreeSet<String>,
    /// Rust's `mod` items, and the namespaces of Java and C#.
    pub declared: Vec<Request>,
    pub on_load: OnLoad,
    /// Whether it loads or starts code that it does not name.
    pub loads_anything: bool,
    /// Whether it starts programs or lists folders, which in a test may be the project's own.
    pub leaves_the_process: bool,
    /// Whether it may use names that do not stand in its code, as a template or `eval` does.
    pub hides_references: bool,
    /// Whether it takes notice of a class being derived from.
    pub watches_subclasses: bool,
    /// Whether it is no part of the package in its folder.
    pub stands_alone: bool,
}

/// What merely loading a file does.
#[derive(Default)]
pub(super) struct OnLoad {
    /// Whether it plainly changes something outside itself.
    pub acts: bool,
    /// The first names of what it calls. Empty stands for an expression.
    pub calls: HashSet<String>,
    /// The first names of the classes that it derives from.
    pub extends: HashSet<String>,
    /// The names that it declares, exported or not.
    pub own: HashSet<String>,
}

#[derive(Clone, Default)]
pub(super) struct Request {
    pub line: u32,
    pub name: String,
    /// Whether `name` is only the constant start of one that is computed.
    pub is_prefix: bool,
    pub timing: Timing,
    pub takes: Takes,
    /// The inline modules or the namespace around it.
    pub scope: Vec<String>,
}

/// How much of a module an import puts to use.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Takes {
    #[default]
    All,
    /// It is only loaded.
    Nothing,
    /// The module, or a member of it, under a name of the file's own.
    Bound { local: String, member: Option<String> },
    /// The same, for other files alone: `export { member as name } from`.
    Forwarded { name: String, member: Option<String> },
    /// Each of its names: `from m import *`, `export * from`.
    Star,
    /// What a string such as `"shop.tax.rate"` goes on to name inside the module.
    Named(String),
}

impl Request {
    pub(super) fn new(node: Raw, name: impl Into<String>, timing: Timing) -> Self {
        let line = node.start_position().row as u32 + 1;
        Self { line, name: name.into(), timing, ..Self::default() }
    }

    pub(super) fn taking(self, takes: Takes) -> Self {
        Self { takes, ..self }
    }

    pub(super) fn resolved<'a>(&self, target: Target<'a>) -> Import<'a> {
        let written = if self.is_prefix { format!("{}…", self.name) } else { self.name.clone() };
        Import { line: self.line, written, timing: self.timing, target, takes: self.takes.clone() }
    }

    /// The name by which the file's own code knows what is imported.
    pub(super) fn local(&self) -> Option<&str> {
        match &self.takes {
            Takes::Bound { local, .. } => Some(local),
            _ => None,
        }
    }
}

impl Source {
    /// `None` for a file that the parser gives up on.
    pub(super) fn read(path: &str, text: &str) -> Option<Self> {
        let mut source = match Family::of(path)? {
            Family::Python => python::read(text)?,
            Family::JavaScript => javascript::read(path, text)?,
            Family::Rust => rust::read(text)?,
            Family::Go => go::read(text),
            Family::Java | Family::CSharp => namespaces::read(extension(path), text)?,
        };
        source.requests.sort_by_key(|request| request.line);
        Some(source)
    }

    pub(super) fn note_string(&mut self, text: &str) {
        if text.len() <= LONGEST_NAME
            && text.contains(['.', '/'])
            && !text.contains(char::is_whitespace)
        {
            self.strings.insert(text.to_owned());
        }
    }

    /// What follows `name` in each reference that starts with it. Empty where it stands alone.
    pub(super) fn uses_of<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        let later = self.references.range(name.to_owned()..);
        let rests = later.map_while(move |reference| reference.strip_prefix(name));
        rests.filter_map(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') })
    }

    /// Drops the references that can lead to no other file, which are most.
    pub(super) fn keep_imported_references(&mut self) {
        if self.requests.iter().all(|request| request.takes != Takes::Star) {
            let locals = self.requests.iter().filter_map(Request::local);
            let locals: HashSet<&str> = locals.map(first_name).collect();
            self.references.retain(|reference| locals.contains(first_name(reference)));
        }
    }
}

pub(super) fn first_name(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

/// A file's text with its syntax tree.
pub(super) struct Code<'t> {
    text: &'t str,
    tree: tree_sitter::Tree,
}

impl<'t> Code<'t> {
    pub(super) fn parse(extension: &str, text: &'t str) -> Option<Self> {
        let grammar = (Language::of(&format!(".{extension}"))?.grammar)(extension);
        Some(Self { text, tree: parse_raw(text, &grammar)? })
    }

    /// Visits nodes in the order of the text, without recursion. `visit` lists those to go on to.
    pub(super) fn walk<'s, P>(
        &'s self,
        place: P,
        mut visit: impl FnMut(Raw<'s>, P, &mut Vec<(Raw<'s>, P)>),
    ) {
        let mut pending = vec![(self.tree.root_node(), place)];
        while let Some((node, place)) = pending.pop() {
            let waiting = pending.len();
            visit(node, place, &mut pending);
            pending[waiting..].reverse();
        }
    }

    pub(super) fn quote(&self, node: Raw) -> &'t str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub(super) fn field(&self, node: Raw, name: &str) -> &'t str {
        node.child_by_field_name(name).map_or("", |child| self.quote(child))
    }

    /// `a.b.c`, if the node is a name with members and nothing else. `fields` hold each access's
    /// object and member.
    pub(super) fn dotted(&self, mut node: Raw, fields: [&str; 2]) -> Option<String> {
        let mut names = Vec::new();
        while node.kind() != "identifier" {
            names.push(self.quote(node.child_by_field_name(fields[1])?));
            node = node.child_by_field_name(fields[0])?;
        }
        names.push(self.quote(node));
        names.reverse();
        Some(names.join("."))
    }

    /// The name that a run of calls, members and subscripts starts from; empty if there is none.
    pub(super) fn first_of(&self, mut node: Raw) -> &'t str {
        let inner = ["object", "function", "constructor", "value"];
        while let Some(next) = inner.iter().find_map(|field| node.child_by_field_name(field)) {
            node = next;
        }
        if node.kind() == "identifier" { self.quote(node) } else { "" }
    }

    /// The constant start of a string expression, and whether more is computed after it.
    pub(super) fn leading_text(&self, node: Raw) -> (&'t str, bool) {
        let left = std::iter::successors(Some(node), |node| node.child_by_field_name("left"));
        let first = left.last().unwrap_or(node);
        if !first.kind().contains("string") {
            return ("", true);
        }
        let is_quote = |part: &Raw| matches!(part.kind(), "string_start" | "string_end");
        let mut pieces = children(first).filter(|part| !is_quote(part));
        match pieces.next() {
            Some(piece)
                if piece.kind().ends_with("content") || piece.kind().ends_with("fragment") =>
            {
                (self.quote(piece), first != node || pieces.next().is_some())
            }
            piece => ("", first != node || piece.is_some()),
        }
    }
}

/// The children with the keywords and punctuation among them.
pub(super) fn tokens(node: Raw) -> Vec<Raw> {
    node.children(&mut node.walk()).collect()
}

pub(super) fn has_token(node: Raw, kind: &str) -> bool {
    tokens(node).iter().any(|child| child.kind() == kind)
}
