//! Project paths as imports and manifests relate them.

use truegreen_core::Files;
pub(crate) use truegreen_core::paths::{and_above, extension, folder, join, name};

pub(crate) fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

/// The folders above a path, from the innermost to the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    and_above(folder(path))
}

/// The nearest folder above a path that holds a file of this name.
pub(crate) fn nearest<'a>(path: &'a str, file_name: &str, files: &dyn Files) -> Option<&'a str> {
    ancestors(path).find(|above| files.contains(&join(above, file_name)))
}

/// What is left of a path below a folder.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub(crate) fn parts(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect()
}

/// The way from a folder to a path, starting with `./` or `../`.
pub(crate) fn relative(folder: &str, path: &str) -> String {
    let (from, to) = (parts(folder), parts(path));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = if shared == from.len() { "./".to_owned() } else { "../".repeat(from.len() - shared) };
    up + &to[shared..].join("/")
}

/// A file as imports name it: `a/b.py`, `a/b/__init__.py` and `a/b/mod.rs` are all `a/b`.
pub(crate) fn module(path: &str) -> String {
    match (stem(path), extension(path)) {
        ("__init__", "py") | ("mod" | "lib" | "main", "rs") => folder(path).to_owned(),
        ("index", extension) if !matches!(extension, "py" | "rs") => folder(path).to_owned(),
        (stem, _) => join(folder(path), stem),
    }
}
