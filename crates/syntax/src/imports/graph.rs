//! The imports of one side's files, each read and resolved when first asked for.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use truegreen_core::paths::{folder, join, name};
use truegreen_core::{Change, Files};

use super::source::{Source, Takes};
use super::{Family, Import, Module, go, javascript, namespaces, python, rust};
use crate::gather::parallel;

pub struct Graph<'a> {
    pub(super) files: &'a dyn Files,
    slots: HashMap<&'a str, Slot<'a>>,
    by_name: HashMap<&'a str, Vec<&'a str>>,
    python: OnceLock<python::Roots<'a>>,
    javascript: OnceLock<javascript::Manifests<'a>>,
    rust: OnceLock<rust::Packages<'a>>,
    go: OnceLock<go::Modules<'a>>,
    java: OnceLock<namespaces::Types<'a>>,
    csharp: OnceLock<namespaces::Types<'a>>,
}

#[derive(Default)]
struct Slot<'a> {
    /// Shared with the other side, where the file is the same there.
    source: Arc<OnceLock<Option<Source>>>,
    module: OnceLock<Module<'a>>,
}

impl<'a> Graph<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let paths = || files.paths().iter().map(String::as_str);
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        paths().for_each(|path| by_name.entry(name(path)).or_default().push(path));
        Self {
            files,
            slots: paths().map(|path| (path, Slot::default())).collect(),
            by_name,
            python: OnceLock::new(),
            javascript: OnceLock::new(),
            rust: OnceLock::new(),
            go: OnceLock::new(),
            java: OnceLock::new(),
            csharp: OnceLock::new(),
        }
    }

    /// The graph of the change's other side. A file that is the same on both is parsed once.
    pub fn other_side(&self, files: &'a dyn Files, change: &Change) -> Self {
        let sides = change.files.iter().flat_map(|file| [file.before(), file.after()]);
        let changed: HashSet<&str> = sides.flatten().collect();
        let mut other = Self::new(files);
        for (path, slot) in other.slots.iter_mut().filter(|(path, _)| !changed.contains(*path)) {
            if let Some(own) = self.slots.get(path) {
                slot.source = Arc::clone(&own.source);
            }
        }
        other
    }

    /// A file's imports, by line. `None` if it cannot be read as one of the known languages.
    pub fn imports(&self, path: &str) -> Option<&[Import<'a>]> {
        self.source(path)?;
        Some(&self.module(path)?.imports)
    }

    /// Reads files on all cores, ahead of their use.
    pub fn prepare(&self, paths: &[&str]) {
        parallel::map(paths, |path| _ = self.module(path));
    }

    /// The two parts of the project that an import joins, where the language has such a thing as a
    /// cycle between them: files, packages, or Rust's sibling modules.
    pub fn joined(&self, from: &'a str, to: &'a str) -> Option<(&'a str, &'a str)> {
        let (from, to) = match Family::of(from)? {
            Family::Python | Family::JavaScript => (from, to),
            Family::Go | Family::Java | Family::CSharp => (folder(from), folder(to)),
            Family::Rust => self.cargo().siblings(from, to)?,
        };
        (from != to).then_some((from, to))
    }

    pub(super) fn source(&self, path: &str) -> Option<&Source> {
        let read = || Source::read(path, &Family::of(path).and_then(|_| self.files.text(path))?);
        self.slots.get(path)?.source.get_or_init(read).as_ref()
    }

    pub(super) fn module(&self, path: &str) -> Option<&Module<'a>> {
        let (path, slot) = self.slots.get_key_value(path)?;
        Some(slot.module.get_or_init(|| self.resolve(path)))
    }

    fn resolve(&self, path: &'a str) -> Module<'a> {
        let (Some(family), Some(source)) = (Family::of(path), self.source(path)) else {
            return match name(path) {
                "Cargo.toml" => self.cargo().manifest(self, path),
                _ => Module { is_open: Family::of(path).is_some(), ..Module::default() },
            };
        };
        let types = || namespaces::Types::of(self, family);
        let mut module = match family {
            Family::Python => {
                self.python.get_or_init(|| python::Roots::of(self)).resolve(self, path, source)
            }
            Family::JavaScript => {
                let manifests = self.javascript.get_or_init(|| javascript::Manifests::of(self));
                javascript::resolve(self, manifests, path, source)
            }
            Family::Rust => self.cargo().resolve(self, path, source),
            Family::Go => self.go.get_or_init(|| go::Modules::of(self)).resolve(self, path, source),
            Family::Java => self.java.get_or_init(types).resolve(self, path, source),
            Family::CSharp => self.csharp.get_or_init(types).resolve(self, path, source),
        };
        let named = source.strings.iter().flat_map(|text| self.named_by(path, text));
        module.hint(named, Takes::All);
        module
    }

    fn cargo(&self) -> &rust::Packages<'a> {
        self.rust.get_or_init(|| rust::Packages::of(self))
    }

    /// The files that a string in `path` may be the path of, or the end of it.
    fn named_by(&self, path: &str, text: &str) -> Vec<&'a str> {
        match self.file(&join(folder(path), text)) {
            Some(beside) if text.starts_with('.') => vec![beside],
            _ => self.ending_in(text.trim_start_matches("./").trim_start_matches("../")).collect(),
        }
    }

    pub(super) fn file(&self, path: &str) -> Option<&'a str> {
        self.slots.get_key_value(path).map(|(path, _)| *path)
    }

    /// The files whose last parts are those of `end`.
    pub(super) fn ending_in(&self, end: &str) -> impl Iterator<Item = &'a str> {
        let fits = move |path: &&str| {
            path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        self.by_name.get(name(end)).into_iter().flatten().copied().filter(fits)
    }

    pub(super) fn starting_with(&self, start: String) -> impl Iterator<Item = &'a str> + use<'a> {
        let paths = self.files.paths();
        let later = paths[paths.partition_point(|path| *path < start)..].iter();
        later.map(String::as_str).take_while(move |path| path.starts_with(&start))
    }

    /// The files in a folder, at any depth.
    pub(super) fn under(&self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.starting_with(if folder.is_empty() { String::new() } else { format!("{folder}/") })
    }
}

/// The folders around a file, from its own to the project's root.
pub(super) fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    truegreen_core::paths::and_above(folder(path))
}
