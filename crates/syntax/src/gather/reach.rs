//! The files of test code that a file refers to.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::{closeness, folder};
use crate::conduct::is_check_name;
use crate::role::{FileName, role};
use crate::tree::{Kind, Node};
use crate::unit::Unit;
use crate::words::starts_upper;

/// Files of test code, each with something of the caller's, by the ways to refer to them.
pub(super) struct Directory<'a, T> {
    files: Vec<(&'a str, T)>,
    by_reference: HashMap<Reference<'a>, Vec<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Reference<'a> {
    Module(&'a str),
    /// Any file of a folder.
    Sibling(&'a str),
    /// Rust names the module around a file by its place.
    Around(&'a str),
}

impl<'a, T: Copy> Directory<'a, T> {
    pub(super) fn new(files: impl Iterator<Item = (&'a str, T)>) -> Self {
        let files: Vec<_> = files.filter(|(path, _)| role(path).is_for_tests()).collect();
        let mut by_reference: HashMap<Reference<'a>, Vec<usize>> = HashMap::new();
        for (index, (path, _)) in files.iter().enumerate() {
            let (stem, parent) = (FileName::of(path).stem, folder(path));
            let module = match stem {
                "index" | "mod" | "__init__" => parent.rsplit('/').next().unwrap_or(parent),
                _ => stem,
            };
            let around = matches!(stem, "main" | "mod").then_some(Reference::Around(parent));
            for reference in
                around.into_iter().chain([Reference::Module(module), Reference::Sibling(parent)])
            {
                by_reference.entry(reference).or_default().push(index);
            }
        }
        Self { files, by_reference }
    }

    /// Those that `unit` refers to, the nearest first, and otherwise by path.
    pub(super) fn reached_from(&self, unit: &Unit) -> Vec<T> {
        let (words, own) = (words(unit), folder(&unit.path));
        let is_nested = words.contains("crate") || words.contains("super");
        let references = (words.into_iter().map(Reference::Module))
            .chain(unit.language.folder_is_scope.then_some(Reference::Sibling(own)))
            .chain(is_nested.then_some(Reference::Around(own)));
        let places: BTreeSet<&usize> =
            references.filter_map(|it| self.by_reference.get(&it)).flatten().collect();
        let mut found = Vec::from_iter(places.into_iter().map(|&index| self.files[index]));
        found.retain(|(path, _)| *path != unit.path && unit.language.reads(path));
        found.sort_by_cached_key(|&(path, _)| (Reverse(closeness(path, &unit.path)), path));
        found.into_iter().map(|(_, own)| own).collect()
    }
}

/// The modules and types that a file names.
fn words(unit: &Unit) -> HashSet<&str> {
    let mut words: HashSet<&str> = unit.suite.modules.iter().map(String::as_str).collect();
    for node in unit.parsed.root.walk() {
        match node.kind {
            Kind::Import => {
                words.extend(node.text.split(['/', '.', ':']));
                words.extend(node.parts.iter().map(Node::name));
            }
            Kind::Type => words.extend(node.part(0).parts.iter().map(Node::name)),
            Kind::Call if is_check_name(node.name()) && starts_upper(node.receiver().name()) => {
                words.insert(node.receiver().name());
            }
            _ => {}
        }
    }
    words
}
