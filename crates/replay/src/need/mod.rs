//! Which tests can end differently because a test file differs from the base's.
//!
//! Doubt is settled by running more: that costs time, where running less could cost the truth.

mod additions;
mod effects;

pub(crate) use additions::only_gains_tests;
use truegreen_core::Files;
use truegreen_core::facts::Role;
use truegreen_syntax::{analyse, role};

use crate::source::{Language, Source, covers, items};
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
    let is_shared = |node: &tree_sitter::Node| {
        let text = source.quote(*node);
        if source.language == Language::Rust {
            let is_module = node.kind() == "mod_item" && text.ends_with(';');
            return is_module || text.starts_with("pub") || text.starts_with("macro_rules");
        }
        imports::read(source, *node).is_none()
            && node.kind() != "package_clause"
            && !tests.iter().any(|test| covers(&node.byte_range(), &test.span.bytes()))
    };
    items(source.root())
        .into_iter()
        .map(|item| item.node)
        .filter(is_shared)
        .map(|it| source.quote(it))
        .collect()
}

/// The test files that may use a test file's helpers: its Go package, or those that name it.
/// An abstract class among them runs its tests only in its own users.
pub(crate) fn users<'a>(path: &str, files: &'a dyn Files) -> Vec<&'a str> {
    let inherits = matches!(Language::of_code(path), Some(Language::Java | Language::CSharp));
    let (mut found, mut next) = (direct_users(path, files), 0);
    while let Some(user) = found.get(next).filter(|_| inherits) {
        let is_abstract = files.text(user).is_some_and(|text| text.contains("abstract "));
        let mut further = if is_abstract { direct_users(user, files) } else { Vec::new() };
        further.retain(|other| *other != path && !found.contains(other));
        found.extend(further);
        next += 1;
    }
    found
}

fn direct_users<'a>(path: &str, files: &'a dyn Files) -> Vec<&'a str> {
    let language = Language::of_code(path);
    let others = files
        .paths()
        .iter()
        .filter(|it| *it != path && Language::of_code(it) == language && role(it) == Role::Test);
    let uses = |other: &&String| match language {
        Some(Language::Go) => paths::folder(other) == paths::folder(path),
        _ => files.text(other).is_some_and(|text| {
            let stem = paths::stem(path);
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            text.match_indices(stem).any(|(at, _)| {
                !text[..at].ends_with(is_word) && !text[at + stem.len()..].starts_with(is_word)
            })
        }),
    };
    others.filter(uses).map(String::as_str).collect()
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
