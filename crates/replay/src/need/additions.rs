//! Whether a file only gained whole tests, so that its old ones run exactly as they did.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use tree_sitter::Node;
use truegreen_core::facts::{SilenceKind, Test, TestKind};
use truegreen_syntax::analyse;

use crate::imports;
use crate::source::{Item, Language, Source, is, is_string, items, walk, walk_into};
use crate::splice::Splices;
use crate::stretches::Stretches;

const CONTAINERS: &str = "module program source_file compilation_unit block statement_block \
    declaration_list class_body";

pub(crate) fn only_gains_tests(path: &str, old: &str, new: &str) -> bool {
    old.lines().eq(new.lines()) || compare(path, old, new).unwrap_or(false)
}

fn compare(path: &str, old: &str, new: &str) -> Option<bool> {
    let (was, now) = (analyse(path, old)?.tests, analyse(path, new)?.tests);
    let (old, new) = (Source::parse(path, old)?, Source::parse(path, new)?);
    let silences = now.iter().flat_map(|test| &test.conduct.silences);
    let hides = silences
        .into_iter()
        .any(|it| matches!(it.kind, SilenceKind::Shadowed | SilenceKind::Unfocused));
    let words = old.words(old.root());
    let added = added_items(&new, &was, &now, &words);
    let (imports_before, imports_now) = (bindings(&old, &[]), bindings(&new, &added));
    let is_harmless =
        |[_, _, local]: &[String; 3]| !matches!(&**local, "" | "*") && !words.contains(&**local);
    Some(
        !hides
            && !new.root().has_error()
            && imports_before.is_subset(&imports_now)
            && imports_now.difference(&imports_before).all(is_harmless)
            && skeleton(&old, &[]) == skeleton(&new, &added),
    )
}

/// The tests, and the groups of tests, that are new and take no name that the base used.
fn added_items(
    source: &Source,
    was: &[Test],
    now: &[Test],
    words: &BTreeSet<&str>,
) -> Vec<Range<usize>> {
    let code = now.iter().filter(|test| test.kind == TestKind::Code);
    let known: HashSet<&Vec<String>> = was.iter().map(|test| &test.names).collect();
    let (kept, new): (Vec<&Test>, Vec<&Test>) = code.partition(|test| known.contains(&test.names));
    let bodies = Stretches::new(kept.iter().map(|test| test.span.bytes()));
    let within_kept = |node: Node| bodies.any_around(&node.byte_range());
    let last_byte = |test: &&Test| test.span.end.saturating_sub(1)..test.span.end;
    let [kept, new] = [kept, new].map(|tests| Stretches::new(tests.iter().map(last_byte)));
    let containers = walk_into(source.root(), |node| node == source.root() || !within_kept(node));
    let containers = containers
        .filter(|node| is(*node, CONTAINERS) && (*node == source.root() || !within_kept(*node)));
    let is_added = |item: &Item| {
        let range = item.range();
        // The file of such a module is weighed by itself.
        let declares_module = is(item.node, "mod_item")
            && source.text[range.clone()].ends_with(';')
            && !source.text[range.clone()].contains("macro_use");
        (new.any_within(&range) || declares_module)
            && !kept.any_within(&range)
            && imports::declared(source, item.node).iter().all(|name| !words.contains(&**name))
    };
    containers.flat_map(items).filter(is_added).map(|item| item.range()).collect()
}

fn bindings(source: &Source, without: &[Range<usize>]) -> BTreeSet<[String; 3]> {
    let without = Stretches::new(without.iter().cloned());
    let counts = |it: &imports::Binding| !without.any_around(&it.node.byte_range());
    imports::bindings(source)
        .into_iter()
        .filter(counts)
        .map(|it| [it.module, it.name, it.local])
        .collect()
}

/// The lines that are left without imports and `added`, and the strings in which blank lines count.
fn skeleton(source: &Source, added: &[Range<usize>]) -> (Vec<String>, Vec<String>) {
    let imports = imports::all(source).into_iter().map(|import| import.node.byte_range());
    // A Rust attribute on an import would otherwise seem to stand on the next item.
    let mark = |range: &Range<usize>| {
        source.language == Language::Rust && source.text[..range.start].trim_end().ends_with(']')
    };
    let cut: Vec<Range<usize>> =
        imports.filter(|range| !mark(range)).chain(added.iter().cloned()).collect();
    let left_out = Stretches::new(cut.iter().cloned());
    let strings = walk(source.root())
        .filter(|node| is_string(*node) && !left_out.any_around(&node.byte_range()));
    let strings = strings.map(|node| source.quote(node).replace("\r\n", "\n")).collect();
    let mut splices = Splices::default();
    cut.into_iter().for_each(|range| splices.blank(range));
    let left = splices.apply(&source.text);
    (
        left.lines()
            .map(str::trim_end)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect(),
        strings,
    )
}
