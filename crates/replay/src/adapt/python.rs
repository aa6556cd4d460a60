//! Follows moved Python modules and names, in imports, dotted paths and the targets of patches.

use std::collections::BTreeSet;

use tree_sitter::Node;
use truegreen_core::Files;

use super::{Adapter, missing};
use crate::imports::{self, Binding};
use crate::moves::{Side, Whereabouts};
use crate::paths;
use crate::source::{Source, listed, names, walk, walk_into};
use crate::splice::Splices;

const TAKE_A_DOTTED_PATH: &str =
    "patch setattr delattr dict multiple import_module importorskip __import__";

pub(super) fn follow(adapter: &Adapter, source: &Source) -> Splices {
    let (mut splices, mut gone) = (Splices::default(), BTreeSet::new());
    for import in imports::all(source) {
        let outcomes: Vec<Outcome> =
            import.bindings.iter().map(|it| outcome(adapter, source, it)).collect();
        if outcomes.iter().all(|outcome| matches!(outcome, Outcome::Same)) {
            continue;
        }
        let mut statements = Vec::new();
        for (binding, outcome) in import.bindings.iter().zip(outcomes) {
            match outcome {
                Outcome::Same => {
                    statements.push(statement(&binding.module, &binding.name, &binding.local))
                }
                Outcome::Rewritten(text) => statements.push(text),
                Outcome::Gone => _ = gone.insert(binding.local.clone()),
            }
        }
        let text = if statements.is_empty() { "pass".to_owned() } else { statements.join("; ") };
        splices.replace(import.node.byte_range(), text);
    }
    let bindings = imports::bindings(source);
    for node in walk_into(source.root(), |node| !is_dotted(node)) {
        if is_dotted(node) {
            follow_attribute(adapter, source, &bindings, node, &mut splices);
        } else if let Some(range) = source.content(node)
            && listed(TAKE_A_DOTTED_PATH, source.passed_to(node))
            && let Some(target) = patch_target(adapter, &source.text[range.clone()])
        {
            splices.replace(range, target);
        }
    }
    missing::blank_early_uses(source, gone, &mut splices);
    splices
}

enum Outcome {
    Same,
    Rewritten(String),
    Gone,
}

fn outcome(adapter: &Adapter, source: &Source, binding: &Binding) -> Outcome {
    let Binding { module, name, local, .. } = binding;
    let dot = if module.ends_with('.') || name.is_empty() { "" } else { "." };
    let whole = format!("{module}{dot}{name}");
    let parent = resolve(adapter, module);
    let is_attribute = |file: &String| adapter.moves.offered(Side::Before, file).contains(name);
    if let Some(file) =
        resolve(adapter, &whole).filter(|_| !parent.as_ref().is_some_and(is_attribute))
    {
        return match spelling(adapter, &whole, &file) {
            None => Outcome::Gone,
            Some(now) if now == whole => Outcome::Same,
            // The paths that start with its name are followed one by one.
            Some(now) if local.contains('.') => Outcome::Rewritten(statement(&now, "", &now)),
            Some(now) => Outcome::Rewritten(statement(&now, "", local)),
        };
    }
    let Some(file) = parent else { return Outcome::Same };
    let now = spelling(adapter, module, &file);
    if name == "*" {
        let words = source.words(source.root());
        let moved = words.into_iter().filter_map(|word| match adapter.moves.find(&file, word) {
            Whereabouts::Moved { path, name } => {
                Some(statement(&dotted(adapter, path), name, word))
            }
            _ => None,
        });
        let all: Vec<String> =
            now.iter().map(|now| statement(now, "*", "*")).chain(moved).collect();
        return match all.len() {
            0 => Outcome::Gone,
            1 if now.as_ref() == Some(module) => Outcome::Same,
            _ => Outcome::Rewritten(all.join("; ")),
        };
    }
    match (adapter.moves.find(&file, name), now) {
        (Whereabouts::Moved { path, name }, _) => {
            Outcome::Rewritten(statement(&dotted(adapter, path), name, local))
        }
        (Whereabouts::Gone, _) | (_, None) => Outcome::Gone,
        (Whereabouts::Same, Some(now)) if now == *module => Outcome::Same,
        (Whereabouts::Same, Some(now)) => Outcome::Rewritten(statement(&now, name, local)),
    }
}

fn statement(module: &str, name: &str, local: &str) -> String {
    let (import, own) = match name {
        "" => (format!("import {module}"), module),
        _ => (format!("from {module} import {name}"), name),
    };
    if local == own { import } else { format!("{import} as {local}") }
}

/// Whether a node is names joined by dots.
fn is_dotted(node: Node) -> bool {
    node.kind() == "attribute"
        && walk(node).all(|part| matches!(part.kind(), "attribute" | "identifier"))
}

fn follow_attribute(
    adapter: &Adapter,
    source: &Source,
    bindings: &[Binding],
    node: Node,
    splices: &mut Splices,
) {
    let written: Vec<&str> = names(node).map(|name| source.quote(name)).collect();
    let starts_it =
        |binding: &&Binding| binding.local.split('.').next() == written.first().copied();
    let Some(binding) = bindings.iter().find(starts_it) else { return };
    let is_whole_path = binding.local.contains('.');
    let head = match (is_whole_path, &*binding.name) {
        (true, _) => written[0].to_owned(),
        (false, "") => binding.module.clone(),
        (false, name) => format!("{}.{name}", binding.module),
    };
    let path = format!("{head}.{}", written[1..].join("."));
    let Some((module, file, rest)) = split(adapter, &path) else { return };
    let (name, tail) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
    let (now, rest) = match adapter.moves.find(&file, name) {
        _ if module.len() < head.len() => return,
        Whereabouts::Moved { path, name } if Some(path) != adapter.moves.file(&file) => {
            (dotted(adapter, path), format!("{name}{tail}"))
        }
        _ => match spelling(adapter, module, &file) {
            Some(now) if now != module && (is_whole_path || module != head) => {
                (now, rest.to_owned())
            }
            _ => return,
        },
    };
    let dot = if rest.is_empty() { "" } else { "." };
    splices.replace(node.byte_range(), format!("__import__({now:?}, fromlist=[\"_\"]){dot}{rest}"));
}

fn patch_target(adapter: &Adapter, target: &str) -> Option<String> {
    let (module, file, rest) = split(adapter, target)?;
    // A name is patched where it is used, and its user may be what moved.
    let later = adapter.successor.map_or("", |successor| &successor.text);
    let heirs = adapter.moves.renames_from(&file);
    let mut in_heirs = heirs.map(|rename| format!("{}.{rest}", dotted(adapter, &rename.new_path)));
    if let Some(moved) =
        in_heirs.find(|moved| !rest.is_empty() && later.contains(moved) && !later.contains(target))
    {
        return Some(moved);
    }
    let (name, tail) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
    Some(match adapter.moves.find(&file, name) {
        Whereabouts::Moved { path, name } => format!("{}.{name}{tail}", dotted(adapter, path)),
        _ => spelling(adapter, module, &file)? + &target[module.len()..],
    })
}

/// The longest start of a dotted path that was a module, its base file, and the rest of the path.
fn split<'a>(adapter: &Adapter, path: &'a str) -> Option<(&'a str, String, &'a str)> {
    let ends = [path.len()].into_iter().chain(path.rmatch_indices('.').map(|(end, _)| end));
    ends.filter(|end| *end > 0).find_map(|end| {
        let (module, rest) = path.split_at(end);
        Some((module, resolve(adapter, module)?, rest.trim_start_matches('.')))
    })
}

/// The base file of a module. Only changed ones matter, unless the importing file has moved.
fn resolve(adapter: &Adapter, module: &str) -> Option<String> {
    let before = adapter.moves.before;
    if module.starts_with('.') {
        let place = relative(adapter.base, module);
        let candidates = [format!("{place}.py"), paths::join(&place, "__init__.py")];
        return candidates.into_iter().find(|path| before.contains(path));
    }
    let end = module.replace('.', "/");
    let changed = adapter.moves.changed_modules(paths::name(&end)).iter().copied();
    let named = changed.filter(|path| path.ends_with(".py")).filter_map(|path| {
        let whole = paths::module(path);
        let root =
            whole.strip_suffix(&end).filter(|root| root.is_empty() || root.ends_with('/'))?;
        (!is_package(root, before)).then_some(path)
    });
    let closeness = |path: &&str| {
        path.split('/').zip(adapter.base.split('/')).take_while(|(a, b)| a == b).count()
    };
    named.max_by_key(closeness).map(str::to_owned)
}

/// Where a relative import leads from a file, without an extension.
fn relative(from: &str, module: &str) -> String {
    let named = module.trim_start_matches('.');
    let up = "../".repeat(module.len() - named.len());
    paths::join(from, &(up + &named.replace('.', "/")))
}

fn is_package(folder: &str, files: &dyn Files) -> bool {
    !folder.is_empty() && files.contains(&paths::join(folder, "__init__.py"))
}

/// How the replay names a module of the base. `None` if it is gone.
fn spelling(adapter: &Adapter, module: &str, file: &str) -> Option<String> {
    let now = adapter.moves.file(file)?;
    let (old, new) = (paths::module(file), paths::module(now));
    if module.starts_with('.') {
        let holds = relative(adapter.replay, module) == new;
        return Some(if holds { module.to_owned() } else { dotted(adapter, now) });
    }
    let root = &old[..old.len().saturating_sub(module.len())];
    // A package without `__init__.py` shows its root only by how it was imported.
    let is_loose = module.contains('.') && !is_package(paths::folder(file), adapter.moves.before);
    Some(match new.strip_prefix(root) {
        _ if old == new => module.to_owned(),
        Some(rest) if is_loose => rest.replace('/', "."),
        _ => dotted(adapter, now),
    })
}

/// The absolute name of a file of the new tree.
fn dotted(adapter: &Adapter, path: &str) -> String {
    let after = adapter.moves.after;
    let root = match paths::ancestors(path).filter(|folder| is_package(folder, after)).last() {
        Some(package) => paths::folder(package),
        None => {
            let is_root = |folder: &&str| {
                matches!(paths::name(folder), "src" | "lib")
                    || *folder == paths::folder(adapter.replay)
                    || after.contains(&paths::join(folder, "pyproject.toml"))
            };
            paths::ancestors(path).find(is_root).unwrap_or_default()
        }
    };
    paths::below(root, &paths::module(path)).unwrap_or_default().replace('/', ".")
}
