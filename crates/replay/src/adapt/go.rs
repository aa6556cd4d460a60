//! Follows moved and renamed Go packages, and symbols that went to another package.

use std::collections::BTreeSet;

use tree_sitter::Node;
use truegreen_core::Files;
use truegreen_core::facts::Rename;

use super::Adapter;
use crate::imports::{self, Binding};
use crate::moves::{Moves, Side};
use crate::paths;
use crate::source::{Source, children, is, names};
use crate::splice::Splices;

pub(super) fn follow(adapter: &Adapter, source: &Source) -> Splices {
    let mut splices = Splices::default();
    let Some(clause) = package_clause(source) else { return splices };
    let moves = adapter.moves;
    let home = paths::folder(adapter.replay);
    let own = source.quote(clause);
    let suffix = if own.ends_with("_test") { "_test" } else { "" };
    let was = package(moves, Side::Before, paths::folder(adapter.base));
    if was.is_some_and(|was| own == was + suffix)
        && let Some(now) = package(moves, Side::After, home)
    {
        splices.replace(clause.byte_range(), now + suffix);
    }
    let bindings = imports::bindings(source);
    let packages: Vec<(String, String)> =
        bindings.iter().filter_map(|it| follow_import(adapter, source, it, &mut splices)).collect();
    let is_inside = |folder: &str| folder == home && suffix.is_empty();
    let mut added = BTreeSet::new();
    for node in names(source.root()) {
        let (whole, folder) = match qualifier(node) {
            Some(first) => match packages.iter().find(|(local, _)| local == source.quote(first)) {
                Some((_, folder)) => (first.start_byte()..node.end_byte(), folder.as_str()),
                None => continue,
            },
            None if is_reference(source, node) && suffix.is_empty() => {
                (node.byte_range(), paths::folder(adapter.base))
            }
            None => continue,
        };
        let Some(rename) = departure(moves, folder, source.quote(node)) else { continue };
        let target = paths::folder(&rename.new_path);
        if is_inside(target) {
            splices.replace(whole, &*rename.new_name);
        } else if let Some(path) = import_path(moves.after, target)
            && rename.new_name.starts_with(char::is_uppercase)
            && !(suffix.is_empty() && depends_on(moves, target, home))
        {
            // The package's own name may be taken by a variable of the test.
            let alias = format!("{}_", package(moves, Side::After, target).unwrap_or_default());
            splices.replace(whole, format!("{alias}.{}", rename.new_name));
            added.insert(format!("; import {alias} {path:?}"));
        }
    }
    splices.insert(clause.end_byte(), String::from_iter(added));
    splices
}

/// For a package of the project, returns its name in this file and its base folder.
fn follow_import(
    adapter: &Adapter,
    source: &Source,
    binding: &Binding,
    splices: &mut Splices,
) -> Option<(String, String)> {
    let moves = adapter.moves;
    let (root, module) = module(moves.before, paths::folder(adapter.base))?;
    let folder = paths::join(&root, paths::below(&module, &binding.module)?);
    let now = moves.vacated(&folder).unwrap_or(folder.clone());
    let (old_name, path) =
        (package(moves, Side::Before, &folder)?, import_path(moves.after, &now)?);
    let alias = Some(source.field(binding.node, "name")).filter(|alias| !alias.is_empty());
    if package(moves, Side::After, &now).is_some_and(|name| name != old_name) {
        splices
            .replace(binding.node.byte_range(), format!("{} {path:?}", alias.unwrap_or(&old_name)));
    } else if path != binding.module {
        splices
            .replace(binding.node.child_by_field_name("path")?.byte_range(), format!("{path:?}"));
    }
    Some((alias.map_or(old_name, str::to_owned), folder))
}

/// The move that took a name out of a package, and not along with it.
fn departure(moves: &Moves, folder: &str, name: &str) -> Option<Rename> {
    let leaves =
        |from: &str, to: &str| paths::folder(from) == folder && paths::folder(to) != folder;
    let alone =
        moves.renames_of(name).find(|it| it.owner.is_none() && leaves(&it.old_path, &it.new_path));
    let with_its_file = || {
        moves.code.files.iter().find_map(|pair| {
            let (was, is) = pair
                .before
                .as_ref()
                .zip(pair.after.as_ref())
                .filter(|(was, is)| leaves(&was.path, &is.path))?;
            is.symbols.iter().any(|it| it.name == name && it.owner.is_none()).then(|| Rename {
                old_name: name.to_owned(),
                new_name: name.to_owned(),
                old_path: was.path.clone(),
                new_path: is.path.clone(),
                owner: None,
            })
        })
    };
    let rename = alone.cloned().or_else(with_its_file)?;
    (moves.vacated(folder).as_deref() != Some(paths::folder(&rename.new_path))).then_some(rename)
}

fn qualifier(name: Node<'_>) -> Option<Node<'_>> {
    let parent =
        name.parent().filter(|parent| is(*parent, "selector_expression qualified_type"))?;
    parent.named_child(0).filter(|first| *first != name)
}

/// A key in a literal is most often a field.
fn is_reference(source: &Source, name: Node) -> bool {
    is(name, "identifier type_identifier")
        && !(source.text[name.end_byte()..].starts_with(':')
            && name.parent().is_some_and(|it| is(it, "literal_element")))
}

fn package_clause(source: &Source) -> Option<Node<'_>> {
    children(source.root()).into_iter().find(|node| is(*node, "package_clause"))?.named_child(0)
}

fn sources<'a>(moves: &'a Moves, side: Side, folder: &'a str) -> impl Iterator<Item = Source> {
    let files = moves.files(side);
    let is_member = move |path: &&String| {
        paths::folder(path) == folder && path.ends_with(".go") && !path.ends_with("_test.go")
    };
    let members =
        files.paths().iter().filter(is_member).filter_map(move |path| moves.source(side, path));
    members.filter(|source| !source.text.contains("//go:build ignore"))
}

fn package(moves: &Moves, side: Side, folder: &str) -> Option<String> {
    sources(moves, side, folder)
        .find_map(|source| Some(source.quote(package_clause(&source)?).to_owned()))
}

/// A test within a package cannot import one that imports that package.
fn depends_on(moves: &Moves, folder: &str, other: &str) -> bool {
    let path = import_path(moves.after, other);
    sources(moves, Side::After, folder)
        .any(|source| imports::bindings(&source).iter().any(|it| Some(&it.module) == path.as_ref()))
}

/// The root folder and the path of the module that a folder belongs to.
fn module(files: &dyn Files, folder: &str) -> Option<(String, String)> {
    let root = paths::nearest(&paths::join(folder, "go.mod"), "go.mod", files)?.to_owned();
    let text = files.text(&paths::join(&root, "go.mod"))?;
    let declared = text
        .lines()
        .find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
    Some((root, declared.trim_matches('"').to_owned()))
}

fn import_path(files: &dyn Files, folder: &str) -> Option<String> {
    let (root, module) = module(files, folder)?;
    Some(paths::join(&module, paths::below(&root, folder)?))
}
