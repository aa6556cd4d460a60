//! Crates and modules, as Cargo's conventions lay them out in files.

use truegreen_core::Files;

use super::inline;
use crate::moves::{Moves, Side};
use crate::paths;

/// The file that holds a module, given as a path without an extension.
pub(crate) fn file(module: &str, files: &dyn Files) -> Option<String> {
    holders(module).find(|path| files.contains(path))
}

fn holders(module: &str) -> impl Iterator<Item = String> {
    let within = ["mod.rs", "lib.rs", "main.rs"].map(|name| paths::join(module, name));
    [format!("{module}.rs")].into_iter().chain(within)
}

/// The folder of the root module of the crate that a source file belongs to.
pub(crate) fn root(path: &str, files: &dyn Files) -> Option<String> {
    let holds_root = |folder: &&str| {
        ["lib.rs", "main.rs"].iter().any(|name| files.contains(&paths::join(folder, name)))
    };
    paths::ancestors(path).find(holds_root).map(str::to_owned)
}

/// The folder and the manifest of the package that a file belongs to.
fn package_of<'a>(path: &'a str, files: &dyn Files) -> Option<(&'a str, toml::Table)> {
    let package = paths::nearest(path, "Cargo.toml", files)?;
    Some((package, files.text(&paths::join(package, "Cargo.toml"))?.parse().ok()?))
}

/// The name by which other crates know the library that a file belongs to.
pub(crate) fn library_name(path: &str, files: &dyn Files) -> Option<String> {
    let (_, manifest) = package_of(path, files)?;
    let name =
        ["lib", "package"].iter().find_map(|table| manifest.get(*table)?.get("name")?.as_str())?;
    Some(name.replace('-', "_"))
}

/// Whether the manifest lists a file as a test target, and so fails to load without it.
pub(crate) fn is_listed_target(path: &str, files: &dyn Files) -> bool {
    let listed = || {
        let (package, manifest) = package_of(path, files)?;
        let is_it = |target: &toml::Value| match target.get("path").and_then(toml::Value::as_str) {
            Some(written) => paths::join(package, written) == path,
            None => target.get("name").and_then(toml::Value::as_str).is_some_and(|name| {
                paths::join(package, &format!("tests/{name}")) == paths::module(path)
            }),
        };
        Some(manifest.get("test")?.as_array()?.iter().any(is_it))
    };
    path.ends_with(".rs") && listed().unwrap_or(false)
}

/// Whether a file with an ordinary name is compiled for tests alone, by a `mod` line above it.
pub(crate) fn is_declared_for_tests(moves: &Moves, side: Side, path: &str) -> bool {
    let files = moves.files(side);
    let declares = |module: &str| {
        let line = format!("mod {};", paths::name(module));
        // Parsing is kept for a declaration that has `test` in the few lines up to it.
        let is_likely = |parent: &String| {
            let text = files.text(parent).unwrap_or_default();
            text.find(&line)
                .is_some_and(|at| text[..at].lines().rev().take(4).any(|it| it.contains("(test")))
        };
        let mut parents = holders(paths::folder(module))
            .filter(is_likely)
            .filter_map(|it| moves.source(side, &it));
        parents.any(|parent| {
            inline::outline(&parent)
                .iter()
                .any(|it| it.is_for_tests && parent.quote(it.item.node).ends_with(&line))
        })
    };
    let module = paths::module(path);
    path.ends_with(".rs")
        && (files
            .text(path)
            .is_some_and(|text| text.lines().any(|line| line.starts_with("#![cfg(test)]")))
            || [&*module].into_iter().chain(paths::ancestors(&module)).any(declares))
}
