//! A parsed file, and the few ways of looking at one that hold in every language.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};
pub(crate) use truegreen_syntax::imports::Family as Language;

use crate::paths;

pub(crate) struct Source {
    pub(crate) language: Language,
    pub(crate) text: String,
    tree: Tree,
}

impl Source {
    pub(crate) fn parse(path: &str, text: &str) -> Option<Self> {
        let language = Language::of_code(path)?;
        let grammar = match (language, paths::extension(path)) {
            (_, "ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            (_, "tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            (Language::JavaScript, _) => tree_sitter_javascript::LANGUAGE,
            (Language::Python, _) => tree_sitter_python::LANGUAGE,
            (Language::Rust, _) => tree_sitter_rust::LANGUAGE,
            (Language::Go, _) => tree_sitter_go::LANGUAGE,
            (Language::Java, _) => tree_sitter_java::LANGUAGE,
            (Language::CSharp, _) => tree_sitter_c_sharp::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        Some(Self { language, tree: parser.parse(text, None)?, text: text.to_owned() })
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub(crate) fn quote(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a node's field; empty if it has none.
    pub(crate) fn field(&self, node: Node, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.quote(child))
    }

    /// Every name that is written within a node.
    pub(crate) fn words(&self, node: Node) -> BTreeSet<&str> {
        names(node).map(|name| self.quote(name)).collect()
    }

    /// Where a string literal has its text, between the quotes.
    pub(crate) fn content(&self, node: Node) -> Option<Range<usize>> {
        let written = is_string(node).then(|| self.quote(node))?;
        let quotes = ['"', '\'', '`'];
        let opened = written.trim_start_matches(char::is_alphabetic).trim_start_matches(quotes);
        let start = node.end_byte() - opened.len();
        Some(start..start + opened.trim_end_matches(quotes).len())
    }

    pub(crate) fn string(&self, node: Node) -> Option<&str> {
        self.text.get(self.content(node)?)
    }

    /// The last name in what a call calls.
    pub(crate) fn callee(&self, call: Node) -> &str {
        self.field(call, "function").rsplit('.').next().unwrap_or_default().trim()
    }

    /// The callee of the call that a node is an argument of.
    pub(crate) fn passed_to(&self, argument: Node) -> &str {
        let list = argument.parent().filter(|list| is(*list, "arguments argument_list"));
        list.and_then(|list| list.parent()).map_or("", |call| self.callee(call))
    }
}

pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

pub(crate) fn is(node: Node, kinds: &str) -> bool {
    listed(kinds, node.kind())
}

pub(crate) fn is_string(node: Node) -> bool {
    let kind = node.kind();
    node.is_named() && (kind.ends_with("string") || kind.ends_with("string_literal"))
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// A node and those within it, in the order of the text, leaving out the parts of what is not entered.
pub(crate) fn walk_into<'a>(
    node: Node<'a>,
    enter: impl Fn(Node<'a>) -> bool,
) -> impl Iterator<Item = Node<'a>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        if enter(next) {
            pending.extend(children(next).into_iter().rev());
        }
        Some(next)
    })
}

pub(crate) fn walk(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    walk_into(node, |_| true)
}

pub(crate) fn is_name(node: Node) -> bool {
    node.child_count() == 0 && node.kind().contains("identifier")
}

pub(crate) fn names(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    walk(node).filter(|node| is_name(*node))
}

/// A statement or declaration, with the comments and Rust attributes that stand above it.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) above: Vec<Node<'a>>,
}

impl Item<'_> {
    fn first(&self) -> Node<'_> {
        *self.above.first().unwrap_or(&self.node)
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.first().start_byte()..self.node.end_byte()
    }

    /// Counted from 0.
    pub(crate) fn rows(&self) -> Range<usize> {
        self.first().start_position().row..self.node.end_position().row + 1
    }
}

pub(crate) fn items(container: Node<'_>) -> Vec<Item<'_>> {
    let (mut found, mut above) = (Vec::<Item>::new(), Vec::new());
    for node in children(container) {
        let trails =
            found.last().is_some_and(|last| last.rows().contains(&node.start_position().row));
        if !node.kind().ends_with("comment") && node.kind() != "attribute_item" {
            found.push(Item { node, above: std::mem::take(&mut above) });
        } else if node.child_by_field_name("inner").is_some() {
            above.clear();
        } else if node.kind() == "attribute_item" || !trails {
            above.push(node);
        }
    }
    found
}
