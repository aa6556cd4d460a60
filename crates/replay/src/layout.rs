//! Which files of a change are put back and where, and which are taken away.

use std::collections::BTreeSet;

use truegreen_core::FileChange;
use truegreen_core::facts::Role;
use truegreen_syntax::role;

use crate::moves::{Moves, Side};
use crate::source::{Language, is, listed, walk};
use crate::{imports, paths, rust};

/// A changed test file of the base.
pub(crate) struct Returning<'a> {
    pub(crate) base: &'a str,
    /// Its path in the replay tree.
    pub(crate) replay: String,
    /// Its path in the new tree, unless it was deleted.
    pub(crate) new: Option<&'a str>,
}

pub(crate) struct Layout<'a> {
    pub(crate) returning: Vec<Returning<'a>>,
    /// Test files that have no past as such.
    pub(crate) added: Vec<&'a str>,
    /// Files that stay as they are in the new tree, since its production code needs them.
    pub(crate) needed: BTreeSet<&'a str>,
}

pub(crate) fn lay_out<'a>(moves: &Moves<'a>) -> Layout<'a> {
    let for_tests = |side, path: &str| {
        role(path).is_for_tests() || rust::modules::is_declared_for_tests(moves, side, path)
    };
    let carriers = Carriers::among(moves);
    let (mut returning, mut added) = (Vec::new(), Vec::new());
    for file in &moves.change.files {
        match file.before().filter(|path| for_tests(Side::Before, path)) {
            Some(base) => {
                let new = file.after();
                returning.push(Returning { base, replay: place(moves, &carriers, base, new), new });
            }
            // What was production code at the base may be what the base's tests need.
            None if matches!(file, FileChange::Edited(_)) => {}
            None => added.extend(file.after().filter(|path| for_tests(Side::After, path))),
        }
    }
    let support = returning.iter().filter(|file| role(file.base) != Role::Test);
    let candidates = support.filter_map(|file| file.new).chain(added.iter().copied()).collect();
    let mut needed = needed(moves, candidates);
    // A helper that moved into production code is part of the new source.
    let promoted = returning.iter().filter_map(|file| file.new.filter(|new| *new != file.base));
    needed.extend(promoted.filter(|new| role(new) == Role::Source && !holds_tests(moves, new)));
    returning.retain(|file| !needed.contains(&*file.replay));
    added.retain(|path| !needed.contains(path));
    Layout { returning, added, needed }
}

fn holds_tests(moves: &Moves, path: &str) -> bool {
    moves.code.after().any(|file| file.path == path && !file.tests.is_empty())
}

/// A file gets its base name back, and its base folder unless it has to stay with code that moved.
fn place(moves: &Moves, carriers: &Carriers, base: &str, new: Option<&str>) -> String {
    match new {
        Some(new) if crate::listed::has_to_stay([base, new], [moves.before, moves.after]) => {
            new.to_owned()
        }
        Some(new) if paths::folder(new) == paths::folder(base) => base.to_owned(),
        Some(new) if carriers.shifts.contains(&shift(paths::folder(base), paths::folder(new))) => {
            // A Rust module's file name may be all that says which module it is.
            let is_module_root = paths::stem(base) == "mod" || paths::stem(new) == "mod";
            paths::join(paths::folder(new), paths::name(if is_module_root { new } else { base }))
        }
        _ => {
            let binds = |folder: &&str| carriers.folders.contains(*folder);
            let followed = |folder: &str| {
                Some(paths::join(&moves.vacated(folder)?, paths::below(folder, base)?))
            };
            paths::ancestors(base).filter(binds).find_map(followed).unwrap_or(base.to_owned())
        }
    }
}

/// The moves of production code that take tests along.
#[derive(Default)]
struct Carriers {
    shifts: BTreeSet<[String; 2]>,
    /// All that the code was within.
    folders: BTreeSet<String>,
}

impl Carriers {
    fn among(moves: &Moves) -> Self {
        let mut found = Self::default();
        let journeys = BTreeSet::from_iter(moves.journeys()).into_iter();
        for (from, to) in journeys.filter(|(from, to)| takes_tests_along(moves, from, to)) {
            let module = paths::module(from);
            found.shifts.insert(shift(paths::folder(from), paths::folder(to)));
            if Language::of_code(from) == Some(Language::Rust) {
                found.shifts.insert(shift(&module, &paths::module(to)));
            }
            found.folders.extend(paths::and_above(&module).map(str::to_owned));
        }
        found
    }
}

/// The parts in which two folders differ: `src/a/x` and `src/b/x` differ as `test/a` and `test/b` do.
fn shift(from: &str, to: &str) -> [String; 2] {
    let (mut from, mut to) = (paths::parts(from), paths::parts(to));
    while !from.is_empty() && from.last() == to.last() {
        from.pop();
        to.pop();
    }
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    [from[shared..].join("/"), to[shared..].join("/")]
}

/// A Python or JavaScript test can import from anywhere in its project, so it need not follow a
/// mere file. In other languages the folder is the package.
fn takes_tests_along(moves: &Moves, from: &str, to: &str) -> bool {
    let manifest = match Language::of_code(from) {
        Some(Language::Python) if paths::name(from) != "__init__.py" => "pyproject.toml",
        Some(Language::JavaScript) => "package.json",
        _ => return true,
    };
    paths::nearest(from, manifest, moves.before) != paths::nearest(to, manifest, moves.after)
}

/// The candidates that changed production code refers to, and those that these refer to in turn.
fn needed<'a>(moves: &Moves<'a>, mut candidates: BTreeSet<&'a str>) -> BTreeSet<&'a str> {
    let changed = moves.change.files.iter().filter_map(FileChange::after);
    let mut users: Vec<&str> =
        changed.filter(|path| role(path) == Role::Source && !candidates.contains(path)).collect();
    let mut needed = BTreeSet::new();
    while let Some(user) = users.pop().filter(|_| !candidates.is_empty()) {
        let references = references(moves, user);
        let is_used = |path: &&str| references.iter().any(|reference| names_file(reference, path));
        let used: Vec<&str> = candidates.iter().copied().filter(is_used).collect();
        candidates.retain(|path| !used.contains(path));
        needed.extend(&used);
        users.extend(used);
    }
    needed
}

/// What a file imports or embeds outside its tests, as paths or the ends of paths.
fn references(moves: &Moves, path: &str) -> Vec<String> {
    let Some(source) = moves.source(Side::After, path) else { return Vec::new() };
    let beside = |relative: &str| paths::join(paths::folder(path), relative);
    let is_production = rust::inline::production(&source);
    let mut found = Vec::new();
    for node in walk(source.root()).filter(|node| is_production(*node)) {
        let written = source.quote(node);
        for binding in imports::bindings_of(&source, node) {
            let named = binding.module.trim_start_matches('.');
            let dotted =
                [named.replace('.', "/"), format!("{named}.{}", binding.name).replace('.', "/")];
            match source.language {
                Language::JavaScript if binding.module.starts_with('.') => {
                    found.push(beside(&binding.module));
                }
                Language::Go => found.push(binding.module),
                Language::Python if named != binding.module => {
                    let up = "../".repeat(binding.module.len() - named.len() - 1);
                    found.extend(dotted.map(|module| beside(&format!("{up}{module}"))));
                }
                Language::Python => found.extend(dotted.map(|module| paths::join("", &module))),
                _ => {}
            }
        }
        if let Some(patterns) = written.strip_prefix("//go:embed ") {
            found.extend(patterns.split_whitespace().map(beside));
        } else if node.kind() == "mod_item" && node.child_by_field_name("body").is_none() {
            found.push(paths::join(&paths::module(path), source.field(node, "name")));
        } else if is(node, "export_statement")
            || listed("include include_str include_bytes", source.field(node, "macro"))
        {
            let target = node.child_by_field_name("source").or(node.named_child(1)).into_iter();
            found.extend(target.flat_map(walk).filter_map(|part| source.string(part)).map(beside));
        }
    }
    found
}

fn names_file(reference: &str, path: &str) -> bool {
    let ends = |long: &str, short: &str| {
        !short.is_empty()
            && long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    match Language::of_code(path) {
        Some(Language::Go) => !path.ends_with("_test.go") && ends(reference, paths::folder(path)),
        // `import utils` in production code does not mean `tests/utils.py`.
        Some(Language::Python) => {
            role(&format!("{reference}/__init__.py")).is_for_tests()
                && ends(&paths::module(path), reference)
        }
        Some(_) => [reference, &paths::module(reference)].contains(&&*paths::module(path)),
        None => paths::below(
            reference.split('*').next().unwrap_or_default().trim_end_matches('/'),
            path,
        )
        .is_some_and(|_| !reference.is_empty() && !reference.starts_with('*')),
    }
}
