//! Rust: paths, followed through the modules of the workspace's crates.

mod read;
mod tree;

use std::collections::HashMap;
use std::sync::OnceLock;

pub(super) use read::read;
use toml::{Table, Value};
use truegreen_core::paths::{folder, join};

use self::tree::{ModuleId, Tree, as_folder};
use super::graph::folders_around;
use super::source::{Request, Source, Takes};
use super::{Graph, Import, Module, Target, Timing};
use crate::gather::parallel;
use crate::words::listed;

const MANIFEST: &str = "Cargo.toml";
/// How many `use` declarations a name is followed through.
const MOST_HOPS: usize = 4;

/// By folder.
pub(super) struct Packages<'a>(HashMap<&'a str, Package<'a>>);

struct Package<'a> {
    library: Option<&'a str>,
    /// The first file of each crate.
    roots: Vec<&'a str>,
    /// The crates that its code can name, each with its folder if it is the project's own.
    crates: HashMap<String, Option<String>>,
    tree: OnceLock<Tree<'a>>,
}

fn text_at<'v>(value: Option<&'v Value>, key: &str) -> Option<&'v str> {
    value?.get(key)?.as_str()
}

impl<'a> Package<'a> {
    fn new(graph: &Graph<'a>, top: &'a str, manifests: &HashMap<&str, Table>) -> Option<Self> {
        let manifest = &manifests[top];
        let name =
            text_at(manifest.get("lib"), "name").or(text_at(manifest.get("package"), "name"))?;
        let library = text_at(manifest.get("lib"), "path").unwrap_or("src/lib.rs");
        let library = graph.file(&join(top, library));

        let listed_targets = ["bin", "test", "example", "bench"].iter();
        let listed_targets =
            listed_targets.filter_map(|kind| manifest.get(*kind)?.as_array()).flatten();
        let listed_targets =
            listed_targets.filter_map(|it| graph.file(&join(top, it.get("path")?.as_str()?)));
        let is_root = |file: &&str| {
            let own = file[top.len()..].trim_start_matches('/');
            let holder = folder(own.strip_suffix("/main.rs").unwrap_or(own));
            matches!(own, "src/main.rs" | "build.rs" | "tests/main.rs")
                || (own.ends_with(".rs") && listed("src/bin tests examples benches", holder))
        };
        let mut by_convention: Vec<&str> = graph.under(top).filter(is_root).collect();
        by_convention.sort_by_key(|file| !file.ends_with("main.rs"));
        let roots = library.into_iter().chain(listed_targets).chain(by_convention).collect();

        let inherited = |name: &str| {
            folders_around(&join(top, MANIFEST)).find_map(|outer| {
                let entry = manifests.get(outer)?.get("workspace")?.get("dependencies")?.get(name);
                Some(join(outer, text_at(entry, "path")?))
            })
        };
        let per_target = manifest.get("target").and_then(Value::as_table).into_iter().flatten();
        let tables =
            per_target.filter_map(|(_, table)| table.as_table()).chain([manifest]).flatten();
        let lists = tables.filter(|(key, _)| key.ends_with("dependencies"));
        let mut crates = HashMap::from([(name.replace('-', "_"), Some(top.to_owned()))]);
        for (key, entry) in lists.filter_map(|(_, list)| list.as_table()).flatten() {
            let place = text_at(Some(entry), "path").map(|path| join(top, path));
            let place = place.or_else(|| entry.get("workspace").and_then(|_| inherited(key)));
            let library = place.as_ref().and_then(|it| manifests.get(it.as_str())?.get("lib"));
            let name = text_at(library, "name").filter(|_| entry.get("package").is_none());
            crates.insert(name.unwrap_or(key).replace('-', "_"), place);
        }
        Some(Self { library, roots, crates, tree: OnceLock::new() })
    }

    fn tree(&self, graph: &Graph<'a>) -> &Tree<'a> {
        self.tree.get_or_init(|| {
            let beside = self.roots.first().into_iter().flat_map(|root| graph.under(folder(root)));
            parallel::map(&beside.collect::<Vec<_>>(), |file| _ = graph.source(file));
            Tree::of(graph, &self.roots)
        })
    }
}

impl<'a> Packages<'a> {
    pub(super) fn of(graph: &Graph<'a>) -> Self {
        let parsed = |path| Some((folder(path), graph.files.text(path)?.parse().ok()?));
        let manifests: HashMap<&str, Table> =
            graph.ending_in(MANIFEST).filter_map(parsed).collect();
        let packages =
            manifests.keys().filter_map(|&top| Some((top, Package::new(graph, top, &manifests)?)));
        Self(packages.collect())
    }

    fn holding(&self, path: &str) -> Option<(&'a str, &Package<'a>)> {
        folders_around(path).find_map(|top| self.0.get_key_value(top)).map(|(top, it)| (*top, it))
    }

    /// Traits and macros act without being named, so a package's code leans on all of that package
    /// and of those below it. Its manifest stands for them.
    pub(super) fn manifest(&self, graph: &Graph<'a>, path: &'a str) -> Module<'a> {
        let mut module = Module::default();
        let Some(package) = self.0.get(folder(path)) else { return module };
        let is_built_in = |file: &&str| {
            let own = file[folder(path).len()..].trim_start_matches('/');
            let is_aside = listed("tests examples benches", own.split('/').next().unwrap_or(own));
            own.ends_with(".rs")
                && !is_aside
                && self.holding(file).is_some_and(|(top, _)| top == folder(path))
        };
        module.hint(graph.under(folder(path)).filter(is_built_in), Takes::All);
        let below = package.crates.values().flatten();
        module.hint(below.filter_map(|top| graph.file(&join(top, MANIFEST))), Takes::All);
        module
    }

    pub(super) fn resolve(&self, graph: &Graph<'a>, path: &'a str, source: &Source) -> Module<'a> {
        let mut module = Module::default();
        let Some((top, package)) = self.holding(path) else { return module };
        module.hint(graph.file(&join(top, MANIFEST)), Takes::All);
        let tree = package.tree(graph);
        let Some(&own) = tree.by_file.get(path) else { return module };
        let inner = tree
            .modules
            .iter()
            .filter(|it| it.parent.is_some_and(|up| tree.modules[up].file == path));
        module.hint(inner.map(|child| child.file), Takes::All);

        for request in &source.requests {
            let finder = Finder {
                graph,
                packages: self,
                package,
                tree,
                from: tree.inside(own, &request.scope),
            };
            let target = match finder.find(finder.from, &request.name, MOST_HOPS) {
                Some(Target::Files(files)) if files == [path] => continue,
                Some(target) => target,
                None => continue,
            };
            let timing =
                if tree.modules[own].is_for_tests { Timing::Tests } else { request.timing };
            module.imports.push(Import { timing, takes: Takes::All, ..request.resolved(target) });
        }
        module
    }

    /// The two modules with one parent that hold these files. A module and those inside it use each
    /// other freely, and Cargo allows no cycle between packages.
    pub(super) fn siblings(&self, from: &'a str, to: &'a str) -> Option<(&'a str, &'a str)> {
        (self.holding(from)?.0 == self.holding(to)?.0).then_some(())?;
        let outwards = |module: &'a str| {
            let mut modules: Vec<&str> =
                [module].into_iter().chain(folders_around(module)).collect();
            modules.reverse();
            modules
        };
        outwards(as_folder(from)).into_iter().zip(outwards(as_folder(to))).find(|(a, b)| a != b)
    }
}

struct Finder<'f, 'a> {
    graph: &'f Graph<'a>,
    packages: &'f Packages<'a>,
    package: &'f Package<'a>,
    tree: &'f Tree<'a>,
    from: ModuleId,
}

impl<'a> Finder<'_, 'a> {
    /// What `path` leads to from `module`. `None` for a name that is no module's or crate's.
    fn find(&self, module: ModuleId, path: &str, hops: usize) -> Option<Target<'a>> {
        let names: Vec<&str> = path.trim_start_matches("::").split("::").collect();
        let (at, used) = self.descend(module, path);
        let rest = &names[used..];
        let own = (used > 0).then(|| Target::Files(vec![self.tree.modules[at].file]));
        // A module that is imported hides a crate of its name. A macro or a function does not.
        let names_a_module =
            |it: &Request| self.descend(at, &it.name).1 == it.name.split("::").count();
        let is_hidden =
            || !path.starts_with("::") && self.use_of(at, names[0]).is_some_and(names_a_module);
        if used == 0
            && !is_hidden()
            && let Some(target) = self.in_crate(&names)
        {
            return Some(target);
        }
        // Another module's `pub use` is its face to the world, and is not looked behind.
        let is_around = self.tree.outwards(self.from).any(|outer| outer == at);
        let behind = rest.first().filter(|_| is_around && hops > 0).and_then(|name| {
            let path =
                [self.use_of(at, name)?.name.as_str()].into_iter().chain(rest[1..].iter().copied());
            self.find(at, &path.collect::<Vec<_>>().join("::"), hops - 1)
        });
        behind.or(own)
    }

    /// The module that the first names of `path` lead to from `module`, and how many those are.
    fn descend(&self, module: ModuleId, path: &str) -> (ModuleId, usize) {
        let (mut at, mut used) = (module, 0);
        for name in path.split("::") {
            let here = &self.tree.modules[at];
            let next = match name {
                "crate" => self.tree.outwards(at).last(),
                "self" => Some(at),
                "super" => here.parent,
                _ => here.children.get(name).copied(),
            };
            let Some(next) = next else { break };
            (at, used) = (next, used + 1);
        }
        (at, used)
    }

    fn use_of(&self, module: ModuleId, name: &str) -> Option<&Request> {
        let module = &self.tree.modules[module];
        let mut requests = self.graph.source(module.file)?.requests.iter();
        requests.find(|request| request.local() == Some(name) && request.scope == module.scope)
    }

    fn in_crate(&self, names: &[&str]) -> Option<Target<'a>> {
        let outside = || Some(Target::Package(names.join("::")));
        let place = match self.package.crates.get(names[0]) {
            Some(place) => place,
            None => return outside().filter(|_| matches!(names[0], "std" | "core" | "alloc")),
        };
        let Some(package) = place.as_ref().and_then(|it| self.packages.0.get(it.as_str())) else {
            return outside();
        };
        let tree = package.tree(self.graph);
        let mut module = &tree.modules[*tree.by_file.get(package.library?)?];
        for name in &names[1..] {
            let Some(child) = module.children.get(*name) else { break };
            module = &tree.modules[*child];
        }
        Some(Target::Files(vec![module.file]))
    }
}
