//! What each file imports, and what that resolves to.
//!
//! A language's reader turns one file into a `Source`, which depends on its text alone. Its resolver
//! then makes that a `Module`, whose imports name the project's files. Both happen on first use.

mod go;
mod graph;
mod javascript;
mod namespaces;
mod python;
mod reach;
mod rust;
mod source;
#[cfg(test)]
mod tests;
mod uses;

pub use graph::Graph;
pub use reach::{Reached, Suite};
use source::Takes;
use truegreen_core::paths::extension;

#[derive(Debug, Clone)]
pub struct Import<'a> {
    /// Counted from 1.
    pub line: u32,
    /// The module, path or type as the file names it.
    pub written: String,
    pub timing: Timing,
    pub target: Target<'a>,
    takes: Takes,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target<'a> {
    /// Never empty. Several for a Go package, a partial class or a computed name.
    Files(Vec<&'a str>),
    /// Outside the project, with the path that is taken from it, as in `os.path`.
    Package(String),
    /// Computed when the program runs, or not to be found.
    Unknown,
}

/// When an import takes effect, from the most binding to the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// When the file is loaded or compiled.
    #[default]
    Load,
    /// When a function runs.
    Later,
    /// For a type checker alone.
    Types,
    /// In Rust's `#[cfg(test)]` code.
    Tests,
}

/// Languages whose files import each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Python,
    JavaScript,
    Rust,
    Go,
    Java,
    CSharp,
}

impl Family {
    pub fn of(path: &str) -> Option<Self> {
        let is_component = matches!(extension(path), "vue" | "svelte");
        if is_component { Some(Self::JavaScript) } else { Self::of_code(path) }
    }

    /// For a file that is code throughout, as a component with a script in it is not.
    pub fn of_code(path: &str) -> Option<Self> {
        Some(match extension(path) {
            "py" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" => Self::Java,
            "cs" => Self::CSharp,
            _ => return None,
        })
    }
}

impl<'a> Import<'a> {
    pub fn files(&self) -> &[&'a str] {
        match &self.target {
            Target::Files(files) => files,
            Target::Package(_) | Target::Unknown => &[],
        }
    }
}

impl<'a> Target<'a> {
    fn among(mut files: Vec<&'a str>) -> Option<Self> {
        files.sort_unstable();
        files.dedup();
        (!files.is_empty()).then_some(Self::Files(files))
    }
}

/// One file's place in the graph.
#[derive(Default)]
struct Module<'a> {
    imports: Vec<Import<'a>>,
    /// What it may depend on without a plain import: its package, and what its strings name.
    hints: Vec<Import<'a>>,
    /// What its doctests import.
    examples: Vec<Import<'a>>,
    /// Whether one of its imports may be any file of the project.
    is_open: bool,
}

impl<'a> Module<'a> {
    fn hint(&mut self, files: impl IntoIterator<Item = &'a str>, takes: Takes) {
        self.hints.extend(Target::among(files.into_iter().collect()).map(|target| Import {
            line: 1,
            written: String::new(),
            timing: Timing::Load,
            target,
            takes,
        }));
    }

    fn links(&self) -> impl Iterator<Item = &Import<'a>> {
        self.imports.iter().chain(&self.hints)
    }
}
