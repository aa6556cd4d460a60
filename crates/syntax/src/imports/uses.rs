//! What one file depends on, following the names that it takes to the files that define them.

use std::collections::HashSet;

use truegreen_core::paths::{folder, join, name};

use super::python::PACKAGE_FILE;
use super::source::{Source, Takes, first_name};
use super::{Family, Graph, Import, Module, Timing};
use crate::role::role;

/// A name that is passed on more often than this stands for the whole of the last file.
const MOST_HOPS: usize = 32;

/// Something about a file that a test can depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    /// That it loads.
    Loading,
    /// What it says, such as where it takes a name from.
    Text,
    /// What its own code does.
    Code,
    /// All that can be had through it.
    Whole,
    /// The tests in it.
    Tests,
}

pub(super) type Node<'a> = (&'a str, Aspect);

pub(super) fn is_test_code(path: &str) -> bool {
    role(path).is_for_tests()
}

pub(super) struct Uses<'u, 'a> {
    pub graph: &'u Graph<'a>,
    pub setup: Vec<&'a str>,
    /// Whether deriving from one of the project's classes may register the new one.
    pub is_watched: bool,
}

/// The needs of one node, as they are gathered.
struct Needs<'u, 'a> {
    graph: &'u Graph<'a>,
    nodes: HashSet<Node<'a>>,
    /// The names being followed, each with its file.
    trail: Vec<(&'a str, String)>,
}

impl<'a> Uses<'_, 'a> {
    pub(super) fn needs(&self, (path, aspect): Node<'a>) -> HashSet<Node<'a>> {
        let graph = self.graph;
        let mut needs = Needs { graph, nodes: HashSet::new(), trail: Vec::new() };
        let Some(module) = graph.module(path) else { return needs.nodes };
        let (nothing, is_package) = (Source::default(), name(path) == PACKAGE_FILE);
        let source = graph.source(path).unwrap_or(&nothing);
        // Python never runs what it imports for a type checker. TypeScript may be checked as it runs.
        let is_python = Family::of(path) == Some(Family::Python);
        let links = || module.links().filter(|link| !(is_python && link.timing == Timing::Types));
        match aspect {
            Aspect::Text => {}
            Aspect::Loading => {
                let at_once = module.links().filter(|link| link.timing == Timing::Load);
                needs.add(at_once.flat_map(Import::files), Aspect::Loading);
                needs.add([&path].into_iter().filter(|_| self.acts(module, source)), Aspect::Code);
                // An import that binds no name is there for what it does.
                let for_effect = module.imports.iter().filter(|it| it.timing == Timing::Load);
                let for_effect = for_effect.filter(|it| it.takes == Takes::All);
                needs.add(for_effect.flat_map(Import::files), Aspect::Code);
            }
            Aspect::Code => {
                needs.nodes.extend([(path, Aspect::Text), (path, Aspect::Loading)]);
                needs.add(links().flat_map(Import::files), Aspect::Loading);
                for link in links() {
                    let is_plain = module.imports.iter().any(|it| std::ptr::eq(it, link));
                    // Unless a package passes it on, an unused name is a fixture or has an effect.
                    needs.used_by(source, link, is_plain && !is_package);
                }
            }
            Aspect::Whole => {
                needs.nodes.insert((path, Aspect::Code));
                links().filter(|link| offers(link, module)).for_each(|link| needs.all_of(link));
                let inside = is_package.then(|| graph.under(folder(path))).into_iter().flatten();
                let inside = inside.filter(|file| file.ends_with(".py") && !is_test_code(file));
                needs.nodes.extend(inside.map(|file| (file, Aspect::Whole)));
            }
            Aspect::Tests => {
                let around = graph.conftests(path).chain(self.setup.iter().copied());
                needs.nodes.extend(around.map(|file| (file, Aspect::Code)));
                needs.nodes.insert((path, Aspect::Code));
                // Doctests see all of their module's names.
                if !is_test_code(path) {
                    needs.nodes.insert((path, Aspect::Whole));
                }
                module.examples.iter().for_each(|link| needs.all_of(link));
            }
        }
        if aspect == Aspect::Code && is_test_code(path) {
            // Fixtures and tests come in by `*` without being named, and doctests by their module.
            let stars = links().filter(|link| link.takes == Takes::Star).flat_map(Import::files);
            needs.add(stars.filter(|file| is_test_code(file)), Aspect::Whole);
        }
        needs.nodes
    }

    /// Whether loading a file may change what other files do.
    fn acts(&self, module: &Module<'a>, source: &Source) -> bool {
        let own = || module.imports.iter().filter(|import| !import.files().is_empty());
        let leads_out = |name: &String| {
            let is_local = name.is_empty() || source.on_load.own.contains(name);
            own().any(|import| match &import.takes {
                _ if is_local => true,
                Takes::Bound { local, .. } => first_name(local) == name,
                Takes::Star => import.files().iter().any(|it| self.may_offer(it, name)),
                Takes::All => true,
                _ => false,
            })
        };
        let on_load = &source.on_load;
        on_load.acts
            || on_load.calls.iter().any(leads_out)
            || (self.is_watched && on_load.extends.iter().any(leads_out))
    }

    fn may_offer(&self, path: &'a str, name: &str) -> bool {
        Needs { graph: self.graph, nodes: HashSet::new(), trail: Vec::new() }.find(path, name)
    }
}

/// Whether other files can get at what a link brings in.
fn offers(link: &Import<'_>, module: &Module<'_>) -> bool {
    match link.takes {
        Takes::Forwarded { .. } | Takes::Star => true,
        Takes::Bound { .. } => {
            link.files().iter().any(|file| file.ends_with(".py"))
                && module.imports.iter().any(|it| std::ptr::eq(it, link))
        }
        _ => false,
    }
}

fn joined(first: Option<&str>, rest: &str) -> String {
    first.into_iter().chain([rest]).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(".")
}

impl<'a> Needs<'_, 'a> {
    fn add<'p>(&mut self, files: impl Iterator<Item = &'p &'a str>, aspect: Aspect)
    where
        'a: 'p,
    {
        self.nodes.extend(files.map(|file| (*file, aspect)));
    }

    /// What a file's own code takes through one of its links.
    fn used_by(&mut self, source: &Source, link: &Import<'a>, counts_unused: bool) {
        match &link.takes {
            Takes::Nothing | Takes::Forwarded { .. } => {}
            Takes::All => self.all_of(link),
            Takes::Named(names) => self.take(link, names),
            _ if source.hides_references => self.all_of(link),
            Takes::Bound { local, member } => {
                let mut rests: Vec<&str> = source.uses_of(local).collect();
                if rests.is_empty() && counts_unused {
                    rests.push("");
                }
                rests
                    .into_iter()
                    .for_each(|rest| self.take(link, &joined(member.as_deref(), rest)));
            }
            Takes::Star => {
                for file in link.files().iter().filter(|file| file.ends_with(".py")) {
                    source.references.iter().for_each(|names| _ = self.find(file, names));
                }
            }
        }
    }

    fn all_of(&mut self, link: &Import<'a>) {
        match &link.takes {
            Takes::Nothing => {}
            Takes::Bound { member, .. } | Takes::Forwarded { member, .. } => {
                self.take(link, member.as_deref().unwrap_or_default());
            }
            _ => self.take(link, ""),
        }
    }

    /// Depends on `names`, such as `tax.rate`, in what a link leads to. Empty stands for all of it.
    fn take(&mut self, link: &Import<'a>, names: &str) {
        for &file in link.files() {
            self.nodes.insert((file, Aspect::Loading));
            if names.is_empty() || !self.find(file, names) {
                self.nodes.insert((file, Aspect::Whole));
            }
        }
    }

    /// Depends on whatever gives `names` a meaning in `path`, and returns whether anything does.
    fn find(&mut self, path: &'a str, names: &str) -> bool {
        let graph = self.graph;
        let (Some(module), Some(source)) = (graph.module(path), graph.source(path)) else {
            return false;
        };
        let step = (path, names.to_owned());
        if self.trail.len() >= MOST_HOPS || self.trail.contains(&step) {
            return false;
        }
        self.trail.push(step);
        let (first, rest) = names.split_once('.').unwrap_or((names, ""));
        let is_python = path.ends_with(".py");
        let mut is_found = source.defined.contains(first);
        if is_found {
            self.nodes.insert((path, Aspect::Code));
        }
        for link in module.links() {
            let (offered, member) = match &link.takes {
                Takes::Bound { local, member } if is_python => (local, member),
                Takes::Forwarded { name, member } => (name, member),
                Takes::Star => {
                    link.files().iter().for_each(|file| is_found |= self.find(file, names));
                    continue;
                }
                _ => continue,
            };
            if offered == first {
                self.take(link, &joined(member.as_deref(), rest));
                is_found = true;
            }
        }
        if name(path) == PACKAGE_FILE {
            let stem = join(folder(path), first);
            let inner = graph
                .file(&join(&stem, PACKAGE_FILE))
                .or_else(|| graph.file(&format!("{stem}.py")));
            if let Some(inner) = inner {
                self.nodes.insert((inner, Aspect::Loading));
                if rest.is_empty() || !self.find(inner, rest) {
                    self.nodes.insert((inner, Aspect::Whole));
                }
                is_found = true;
            }
        }
        self.trail.pop();
        if is_found {
            self.nodes.insert((path, Aspect::Text));
        }
        is_found
    }
}
