//! Each function of a file, with its complexity and length. `docs/changed-code.md` has the rules.

mod lineage;
mod names;
mod python;
mod record;
mod tables;
#[cfg(test)]
mod tests;
mod walk;

use tree_sitter::Tree;
use truegreen_core::paths::extension;
use truegreen_core::touched::Outline;

pub use lineage::{Placed, ancestors};

use crate::component;
use crate::language::Language;
use crate::role::FOREIGN_FOLDERS;
use crate::tree::parse_raw;
use crate::words::listed;

/// Whether the file is in a language whose functions are measured.
pub fn is_measurable(path: &str) -> bool {
    is_python(path) || tables::of(path).is_some()
}

/// `None` for another language, or for text that is too tangled to parse.
pub fn outline(path: &str, text: &str) -> Option<Outline> {
    if is_python(path) {
        return Some(python::outline(text));
    }
    let script = component::script(path, text);
    let (dialect, source) = match &script {
        Some((dialect, script)) => (*dialect, script.as_str()),
        None => (path, text),
    };
    let grammar = (Language::of(dialect)?.grammar)(extension(dialect));
    Some(outline_of(path, source, &parse_raw(source, &grammar)?))
}

/// The same for a file that is parsed already.
pub(crate) fn outline_of(path: &str, text: &str, tree: &Tree) -> Outline {
    match tables::of(path) {
        Some(table) => walk::outline(table, text, tree),
        None => outline(path, text).unwrap_or_default(),
    }
}

fn is_python(path: &str) -> bool {
    extension(path).eq_ignore_ascii_case("py")
}

/// Whether a folder of this name holds other people's code.
pub fn is_foreign(folder_name: &str) -> bool {
    listed(FOREIGN_FOLDERS, folder_name)
}
