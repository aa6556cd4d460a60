//! Follows moved Rust modules and items, in `use` declarations and in paths.

use std::collections::BTreeSet;
use std::iter::successors;

use tree_sitter::Node;

use super::Adapter;
use crate::imports;
use crate::moves::{Side, Whereabouts};
use crate::paths;
use crate::rust::uses::{self, Leaf};
use crate::rust::{inline, modules};
use crate::source::{Source, children, is, is_name, walk, walk_into};
use crate::splice::Splices;

pub(super) fn follow(adapter: &Adapter, source: &Source) -> Splices {
    File::new(adapter, source, false).follow()
}

pub(super) fn follow_in_example(adapter: &Adapter, source: &Source) -> Splices {
    File::new(adapter, source, true).follow()
}

struct File<'a> {
    adapter: &'a Adapter<'a>,
    source: &'a Source,
    is_example: bool,
    /// The base name of the package's library.
    library: Option<String>,
    imported: Vec<Leaf>,
}

/// What a path led to at the base.
struct Target<'a> {
    file: String,
    /// The part of the path that lies within the file.
    rest: &'a [String],
}

impl<'a> File<'a> {
    fn new(adapter: &'a Adapter<'a>, source: &'a Source, is_example: bool) -> Self {
        let library = modules::library_name(adapter.base, adapter.moves.before);
        Self { adapter, source, is_example, library, imported: imported(source, source.root()) }
    }

    fn follow(&self) -> Splices {
        let mut splices = Splices::default();
        let mut path: Vec<Node> = Vec::new();
        for node in walk_into(self.source.root(), |node| !is(node, "use_declaration")) {
            if is(node, "use_declaration") {
                self.follow_use(node, &mut splices);
            } else if is_name(node) || is(node, "crate super self") {
                // Within a macro a path is only tokens, so every path is read from its tokens.
                let joins = |last: &Node| {
                    self.source.text.get(last.end_byte()..node.start_byte()) == Some("::")
                };
                if !path.last().is_some_and(joins) {
                    self.follow_path(&std::mem::take(&mut path), &mut splices);
                }
                path.push(node);
            }
        }
        self.follow_path(&path, &mut splices);
        splices
    }

    fn follow_use(&self, declaration: Node, splices: &mut Splices) {
        let Some(argument) = declaration.child_by_field_name("argument") else { return };
        let old = uses::leaves(self.source, declaration);
        let mut new = Vec::new();
        for leaf in &old {
            let moved =
                self.moved(&leaf.path, declaration).map(|path| self.as_imported_later(path));
            new.push(moved.map_or(leaf.clone(), |path| Leaf::named(path, leaf.local())));
            if leaf.local() == "*" {
                new.extend(self.lost_to_glob(leaf, declaration));
            }
        }
        if new != old {
            splices.replace(argument.byte_range(), uses::written(&new));
        }
    }

    fn follow_path(&self, nodes: &[Node], splices: &mut Splices) {
        let [first, .., last] = nodes else { return };
        let written: Vec<String> =
            nodes.iter().map(|node| self.source.quote(*node).to_owned()).collect();
        let moved = match self.imported.iter().find(|leaf| leaf.local() == written[0]) {
            // The import follows its own module, so only what left that module needs a new path.
            Some(leaf) => {
                let followed = self.moved(&leaf.path, *first).unwrap_or(leaf.path.clone());
                let whole = self.moved(&[&leaf.path, &written[1..]].concat(), *first);
                whole.filter(|path| *path != [&followed, &written[1..]].concat())
            }
            None => self.moved(&written, *first),
        };
        if let Some(path) = moved {
            splices.replace(first.start_byte()..last.end_byte(), path.join("::"));
        }
    }

    /// The new path to something, if the old one no longer leads there.
    fn moved(&self, path: &[String], at: Node) -> Option<Vec<String>> {
        let moves = self.adapter.moves;
        let Target { file, rest } = self.resolve(path, at)?;
        if let [name, tail @ ..] = rest
            && let Whereabouts::Moved { path, name } = moves.find(&file, name)
        {
            return Some([&self.module_path(path)?, &[name.to_owned()][..], tail].concat());
        }
        let now = moves.file(&file)?;
        let is_relative = matches!(&*path[0], "super" | "self");
        let is_renamed = Some(&path[0]) == self.library.as_ref()
            && modules::library_name(now, moves.after) != self.library;
        let holds = if is_relative && file == self.adapter.base {
            true
        } else {
            let has_left = is_relative
                && paths::folder(&paths::module(self.adapter.base))
                    != paths::folder(&paths::module(self.adapter.replay));
            paths::module(now) == paths::module(&file) && !is_renamed && !has_left
        };
        let new = [&self.module_path(now).filter(|_| !holds)?, rest].concat();
        (new != path).then_some(new)
    }

    fn resolve<'p>(&self, path: &'p [String], at: Node) -> Option<Target<'p>> {
        let (base, before) = (self.adapter.base, self.adapter.moves.before);
        let (first, mut rest) = path.split_first()?;
        let mut module = match &**first {
            _ if Some(first) == self.library.as_ref() => {
                paths::join(paths::nearest(base, "Cargo.toml", before)?, "src")
            }
            _ if self.is_example => return None,
            "crate" => modules::root(base, before)?,
            "super" | "self" => {
                let ups = path.iter().take_while(|part| *part == "super").count();
                let depth =
                    successors(at.parent(), Node::parent).filter(|it| is(*it, "mod_item")).count();
                rest = &path[ups.max(1)..];
                paths::join(&paths::module(base), &"../".repeat(ups.checked_sub(depth)?))
            }
            _ => return None,
        };
        let is_own = module == paths::module(base) && Some(first) != self.library.as_ref();
        let mut file = if is_own { base.to_owned() } else { modules::file(&module, before)? };
        while let [name, tail @ ..] = rest
            && let Some(inner) = modules::file(&paths::join(&module, name), before)
        {
            (module, file, rest) = (paths::join(&module, name), inner, tail);
        }
        Some(Target { file, rest })
    }

    /// The path to a file's module in the replay tree.
    fn module_path(&self, file: &str) -> Option<Vec<String>> {
        let after = self.adapter.moves.after;
        let root = modules::root(file, after)?;
        let is_inside =
            !self.is_example && modules::root(self.adapter.replay, after).as_ref() == Some(&root);
        let first =
            if is_inside { "crate".to_owned() } else { modules::library_name(file, after)? };
        let module = paths::module(file);
        let rest = paths::parts(paths::below(&root, &module)?).into_iter().map(str::to_owned);
        Some([first].into_iter().chain(rest).collect())
    }

    /// A moved item may be public only through a re-export, which the new version of the file shows.
    fn as_imported_later(&self, path: Vec<String>) -> Vec<String> {
        let later = self.adapter.successor.map(|it| imported(it, it.root())).unwrap_or_default();
        let is_alike =
            |leaf: &Leaf| leaf.path.first() == path.first() && leaf.path.last() == path.last();
        let is_plain = |leaf: &Leaf| leaf.local() != "*" && leaf.path[0] != "crate";
        later
            .into_iter()
            .find(|leaf| is_alike(leaf) && is_plain(leaf))
            .map_or(path.clone(), |leaf| leaf.path)
    }

    /// Imports of what a glob brought in at the base, and would not now.
    fn lost_to_glob(&self, glob: &Leaf, declaration: Node) -> Vec<Leaf> {
        let moves = self.adapter.moves;
        let Some(Target { file, rest: [_] }) = self.resolve(&glob.path, declaration) else {
            return Vec::new();
        };
        let Some(scope) = declaration.parent() else { return Vec::new() };
        let own = bound(self.source, scope, |_| true);
        let mut wanted = self.source.words(scope);
        wanted.retain(|word| !own.contains(*word));
        let now = moves.file(&file).and_then(|now| moves.source(Side::After, now));
        // A module sees the private imports of those around it.
        let is_within = glob.path[0] == "super";
        let still_bound = now
            .as_ref()
            .filter(|_| is_within)
            .map(|now| bound(now, now.root(), inline::production(now)));
        let is_lost = |name: &str| still_bound.as_ref().is_none_or(|bound| !bound.contains(name));
        let moved = |word: &&str| match moves.find(&file, word) {
            Whereabouts::Moved { path, name }
                if Some(path) != moves.file(&file) && is_lost(word) =>
            {
                Some(Leaf::named([self.module_path(path)?, vec![name.to_owned()]].concat(), word))
            }
            _ => None,
        };
        let mut found: Vec<Leaf> = wanted.iter().filter_map(moved).collect();
        let Some(old) = moves.source(Side::Before, &file).filter(|_| is_within) else {
            return found;
        };
        let parent =
            Adapter { base: &file, replay: moves.file(&file).unwrap_or(&file), ..*self.adapter };
        let parent = File::new(&parent, &old, false);
        let kept = now.as_ref().map(|now| imported(now, now.root())).unwrap_or_default();
        let is_production = inline::production(&old);
        let is_import = |node: &Node| is(*node, "use_declaration") && is_production(*node);
        for node in children(old.root()).into_iter().filter(is_import) {
            for leaf in uses::leaves(&old, node) {
                let local = leaf.local();
                // A trait is used without being named.
                let may_be_trait = local.starts_with(char::is_uppercase) && !own.contains(local);
                let is_needed = match local {
                    "*" | "_" => !kept.contains(&leaf),
                    _ => is_lost(local) && (wanted.contains(local) || may_be_trait),
                };
                if is_needed && found.iter().all(|it| it.local() != local || local == "*") {
                    found.extend(
                        parent.absolute(&leaf.path, node).map(|path| Leaf::named(path, local)),
                    );
                }
            }
        }
        found
    }

    /// A path that means the same in any module of the crate. `None` if what it named is gone.
    fn absolute(&self, path: &[String], at: Node) -> Option<Vec<String>> {
        let moves = self.adapter.moves;
        let is_local = moves.offered(Side::Before, self.adapter.base).contains(path.first()?);
        let path = if is_local { [&["self".to_owned()], path].concat() } else { path.to_vec() };
        let Some(Target { file, rest }) = self.resolve(&path, at) else { return Some(path) };
        if rest
            .first()
            .is_some_and(|name| name != "*" && matches!(moves.find(&file, name), Whereabouts::Gone))
        {
            return None;
        }
        self.moved(&path, at)
            .or_else(|| Some([&self.module_path(moves.file(&file)?)?, rest].concat()))
    }
}

fn imported(source: &Source, within: Node) -> Vec<Leaf> {
    let declarations = walk(within).filter(|node| is(*node, "use_declaration"));
    declarations.flat_map(|node| uses::leaves(source, node)).collect()
}

/// The names that some of the items directly in a scope define or import.
fn bound(source: &Source, scope: Node, counts: impl Fn(Node) -> bool) -> BTreeSet<String> {
    let items = children(scope).into_iter().filter(|node| counts(*node));
    items.flat_map(|node| imports::introduced(source, node)).collect()
}
