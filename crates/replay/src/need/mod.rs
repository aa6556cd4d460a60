//! Which tests can end differently because a test file differs from the base's.
//!
//! Doubt is settled by running more: that costs time, where running less could cost the truth.

mod additions;
mod effects;
mod users;

pub(crate) use additions::only_gains_tests;
use truegreen_core::facts::Role;
use truegreen_syntax::{analyse, role};
pub(crate) use users::users;

use crate::source::{Language, Source, items};
use crate::stretches::Stretches;
use crate::{imports, paths};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    #[default]
    Nothing,
    /// The file's own tests.
    File,
    /// Those of the files that can use its helpers, too.
    Users,
    Everything,
}

pub(crate) fn of_added(path: &str, text: Option<&str>) -> Need {
    let source =
        text.filter(|_| role(path) == Role::Test).and_then(|text| Source::parse(path, text));
    match source {
        Some(source) if effects::of(path, &source).is_empty() => Need::Nothing,
        Some(source) => beyond_the_file(source.language),
        None => Need::Everything,
    }
}

/// `old` is the text that the replay holds. `new` is `None` for a deleted file.
pub(crate) fn of_restored(path: &str, old: &str, new: Option<&str>) -> Need {
    let parse = |text| Source::parse(path, text).filter(|_| role(path) == Role::Test);
    let Some((old, new)) = parse(old).zip(parse(new.unwrap_or_default())) else {
        return Need::Everything;
    };
    if effects::of(path, &old) != effects::of(path, &new) {
        beyond_the_file(old.language)
    } else if only_gains_tests(path, &old.text, &new.text) {
        Need::Nothing
    } else if old.language == Language::Rust {
        if shared(path, &old) == shared(path, &new) { Need::File } else { Need::Everything }
    } else if old.language == Language::Go && shared(path, &old) == shared(path, &new) {
        Need::File
    } else {
        Need::Users
    }
}

/// Each Go package is tested in a process of its own.
fn beyond_the_file(language: Language) -> Need {
    if language == Language::Go { Need::Users } else { Need::Everything }
}

/// What a Go or Rust test file declares that other files can use.
fn shared<'a>(path: &str, source: &'a Source) -> Vec<&'a str> {
    let tests = analyse(path, &source.text).map(|facts| facts.tests).unwrap_or_default();
    let tests = Stretches::new(tests.iter().map(|test| test.span.bytes()));
    let is_shared = |node: &tree_sitter::Node| {
        let text = source.quote(*node);
        if source.language == Language::Rust {
            let is_module = node.kind() == "mod_item" && text.ends_with(';');
            return is_module || text.starts_with("pub") || text.starts_with("macro_rules");
        }
        imports::read(source, *node).is_none()
            && node.kind() != "package_clause"
            && !tests.any_within(&node.byte_range())
    };
    items(source.root())
        .into_iter()
        .map(|item| item.node)
        .filter(is_shared)
        .map(|it| source.quote(it))
        .collect()
}

/// The test file that a snapshot is named after, if the convention is Jest's, Node's or syrupy's.
pub(crate) fn snapshot_owner(path: &str) -> Option<String> {
    let (folder, stem) = (paths::folder(path), paths::stem(path));
    let owner = match (paths::name(folder), paths::extension(path)) {
        ("__snapshots__", "snap") => paths::join(paths::folder(folder), stem),
        ("__snapshots__", "ambr") => paths::join(paths::folder(folder), &format!("{stem}.py")),
        (_, "snap" | "snapshot") => paths::join(folder, stem),
        _ => return None,
    };
    (role(&owner) == Role::Test).then_some(owner)
}
