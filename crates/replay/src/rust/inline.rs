//! The items of a Rust file, and which of them exist for tests alone.

use std::ops::Range;

use tree_sitter::Node;
use truegreen_core::facts::Role;
use truegreen_syntax::role;

use crate::source::{Item, Language, Source, children, is, items, listed, names, walk};
use crate::stretches::Stretches;

const TEST_ATTRIBUTES: &str = "test rstest test_case quickcheck proptest wasm_bindgen_test";
const MOST_DEPTH: usize = 32;

pub(crate) struct Entry<'a> {
    pub(crate) item: Item<'a>,
    /// What identifies the items around it, and then itself.
    pub(crate) key: Vec<String>,
    pub(crate) is_for_tests: bool,
}

/// The items of a file in order. Those within an item that is for tests are not listed.
pub(crate) fn outline(source: &Source) -> Vec<Entry<'_>> {
    let mut found = Vec::new();
    if source.language == Language::Rust {
        list(source, source.root(), &[], &mut found);
    }
    found
}

fn list<'a>(
    source: &'a Source,
    container: Node<'a>,
    around: &[String],
    found: &mut Vec<Entry<'a>>,
) {
    for item in items(container) {
        let node = item.node;
        let key = [around, &[identity(source, node)]].concat();
        let is_for_tests = is_for_tests(source, &item);
        found.push(Entry { item, key: key.clone(), is_for_tests });
        let holds_items = is(node, "mod_item impl_item trait_item struct_item enum_item");
        if let Some(body) = node.child_by_field_name("body")
            && holds_items
            && !is_for_tests
            && key.len() < MOST_DEPTH
        {
            list(source, body, &key, found);
        }
    }
}

pub(crate) fn ranges(source: &Source) -> Vec<Range<usize>> {
    let entries = outline(source).into_iter().filter(|entry| entry.is_for_tests);
    entries.map(|entry| entry.item.range()).collect()
}

/// Tells whether a node lies outside every item that is for tests.
pub(crate) fn production(source: &Source) -> impl Fn(Node) -> bool + use<> {
    let tests = Stretches::new(ranges(source));
    move |node| !tests.any_around(&node.byte_range())
}

fn identity(source: &Source, node: Node) -> String {
    let bare = |field| source.field(node, field).split('<').next().unwrap_or_default().trim();
    match (node.kind(), source.field(node, "name")) {
        ("impl_item", _) => format!("impl {} {}", bare("trait"), bare("type")),
        (kind, "") => {
            let first: Vec<&str> = names(node).take(8).map(|name| source.quote(name)).collect();
            format!("{kind} {}", first.join(" "))
        }
        (kind, name) => format!("{kind} {name}"),
    }
}

/// The attributes above an item, without brackets or spaces, with their nodes.
pub(crate) fn attributes<'a>(source: &'a Source, item: &Item<'a>) -> Vec<(String, Node<'a>)> {
    let inner = item.node.child_by_field_name("body").filter(|_| is(item.node, "mod_item"));
    let inner =
        inner.into_iter().flat_map(children).filter(|node| is(*node, "inner_attribute_item"));
    let outer = item.above.iter().copied().filter(|node| is(*node, "attribute_item"));
    let written = |node: Node<'a>| {
        Some((source.quote(node.named_child(0)?).split_whitespace().collect(), node))
    };
    outer.chain(inner).filter_map(written).collect()
}

pub(crate) fn is_test(source: &Source, item: &Item) -> bool {
    attributes(source, item).iter().any(|(attribute, _)| marks_a_test(attribute))
}

fn marks_a_test(attribute: &str) -> bool {
    let path = attribute.split('(').next().unwrap_or_default();
    listed(TEST_ATTRIBUTES, path.rsplit(':').next().unwrap_or_default())
}

fn is_for_tests(source: &Source, item: &Item) -> bool {
    let node = item.node;
    let holds_tests = || {
        let is_mark = |part: Node| is(part, "attribute") && marks_a_test(source.quote(part));
        source.quote(node).contains("#[test]") || walk(node).any(is_mark)
    };
    let is_named_for_tests = || {
        let name = source.field(node, "name");
        role(&format!("src/{name}.rs")) == Role::Test && !source.quote(node).starts_with("pub")
    };
    // A field cannot be taken out without the code that fills it.
    !is(node, "field_declaration enum_variant inner_attribute_item")
        && (is_test(source, item)
            || attributes(source, item).iter().any(|(attribute, _)| needs_test(attribute))
            || is(node, "mod_item")
                && is_named_for_tests()
                && (node.child_by_field_name("body").is_none() || holds_tests())
            || is(node, "macro_invocation expression_statement") && holds_tests())
}

/// `cfg(test)`, alone or as one of `all(…)`.
fn needs_test(attribute: &str) -> bool {
    let Some(conditions) = attribute.strip_prefix("cfg(all(") else {
        return attribute == "cfg(test)";
    };
    let mut depth = 0;
    let mut outermost = conditions.split(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0 || depth < 0
    });
    outermost.any(|condition| condition == "test")
}
