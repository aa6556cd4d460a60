//! Follows Java and C# types into other packages and namespaces.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::Adapter;
use crate::imports;
use crate::moves::Side;
use crate::paths;
use crate::source::{Language, Source, children, is, walk_into};
use crate::splice::Splices;

const QUALIFIED: &str = "scoped_identifier scoped_type_identifier qualified_name";

pub(super) fn follow(adapter: &Adapter, source: &Source) -> Splices {
    let mut splices = Splices::default();
    let is_java = source.language == Language::Java;
    let own = namespace(source);
    // A Java test that went along with its package must declare the new one.
    if let Some((own, successor)) =
        own.zip(adapter.successor).filter(|_| is_java && adapter.base != adapter.replay)
        && let Some(now) = namespace(successor)
    {
        splices.replace(own.byte_range(), successor.quote(now));
    }
    let (words, bindings) = (source.words(source.root()), imports::bindings(source));
    let mut added = BTreeSet::new();
    for [old, new, old_type, new_type] in moved_types(adapter, &words) {
        let written = format!("{old}.{old_type}");
        let uses = walk_into(source.root(), |node| source.quote(node) != written);
        for node in uses.filter(|node| is(*node, QUALIFIED) && source.quote(*node) == written) {
            splices.replace(node.byte_range(), format!("{new}.{new_type}"));
        }
        if !is_java && bindings.iter().all(|binding| binding.module != new) {
            added.insert(format!("using {new}; "));
        } else if is_java && bindings.iter().all(|binding| binding.local != old_type) {
            added.insert(format!(" import {new}.{new_type};"));
        }
    }
    let package = own.and_then(|name| name.parent()).filter(|_| is_java);
    let first = children(source.root()).into_iter().find(|node| !node.is_extra());
    let at = package.map(|it| it.end_byte()).or(first.map(|it| it.start_byte()));
    splices.insert(at.unwrap_or(0), String::from_iter(added));
    splices
}

/// The namespace before and after, then the name before and after, of each moved type that is used.
fn moved_types(adapter: &Adapter, words: &BTreeSet<&str>) -> Vec<[String; 4]> {
    let moves = adapter.moves;
    let namespace_of = |side, path: &str| {
        let source = moves.source(side, path)?;
        Some(source.quote(namespace(&source)?).to_owned())
    };
    let moved = |from: &str| {
        let to = moves.heir(from).filter(|_| !moves.places.contains_key(from))?;
        let (old, new) = (namespace_of(Side::Before, from)?, namespace_of(Side::After, to)?);
        (old != new).then(|| [old, new, paths::stem(from).to_owned(), paths::stem(to).to_owned()])
    };
    let changed = moves.change.files.iter().filter_map(|file| file.before());
    let used = changed.filter(|path| {
        Language::of_code(path) == Language::of_code(adapter.base)
            && words.contains(paths::stem(path))
    });
    used.filter_map(moved).collect()
}

fn namespace(source: &Source) -> Option<Node<'_>> {
    let kinds = "package_declaration namespace_declaration file_scoped_namespace_declaration";
    let declaration = children(source.root()).into_iter().find(|node| is(*node, kinds))?;
    children(declaration).into_iter().find(|node| is(*node, "identifier") || is(*node, QUALIFIED))
}
