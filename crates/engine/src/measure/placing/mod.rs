//! Finds the project's own file behind each path in a coverage or mutation report.
//!
//! Tools write paths from anywhere: absolute, from a source root, as an import path or a package,
//! or as another machine saw them. A path that fits two files equally is given to neither.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use truegreen_core::facts::Role;
use truegreen_core::paths::{folder, join, name};
use truegreen_core::{Coverage, Files, Report, paths};
use truegreen_syntax::role;
use truegreen_toolchains::Site;

use super::relocate::Relocation;

/// What lies below one of these is the project's only as an installed copy of it.
const INSTALLED: [&str; 5] = ["node_modules", "site-packages", "dist-packages", ".cargo", "vendor"];

pub(super) struct Placer<'a> {
    site: &'a Site<'a>,
    files: &'a dyn Files,
}

/// A file that ends as a report's path does.
#[derive(Clone, Copy)]
struct Likeness<'a> {
    file: &'a str,
    /// What comes before the shared end, in the report and in the project.
    prefixes: (&'a str, &'a str),
}

impl<'a> Placer<'a> {
    pub(super) fn new(site: &'a Site<'a>, files: &'a dyn Files) -> Self {
        Self { site, files }
    }

    /// Leaves a report with paths from the project's root, and nothing that is not the project's.
    pub(super) fn apply(&self, report: &mut Report) {
        if let Some(coverage) = &mut report.coverage {
            let given = std::mem::take(&mut coverage.files);
            let roots = std::mem::take(&mut coverage.source_roots);
            let places = self.place(given.keys().map(String::as_str), &roots);
            let relocation = Relocation::new(self.site);
            coverage.trouble.iter_mut().for_each(|trouble| *trouble = relocation.text(trouble));
            if let Some(example) = given.keys().next().filter(|_| places.is_empty()) {
                let example = relocation.text(example);
                coverage.note(&format!(
                    "no path in the coverage report is a file of the project; one is {example}"
                ));
            } else if given.is_empty() && coverage.trouble.is_empty() {
                coverage.note("the coverage report lists no file");
            }
            for (path, record) in given {
                if let Some(place) = places.get(&path) {
                    coverage.merge(place.clone(), record);
                }
            }
        }
        let places = self.place(report.mutants.iter().map(|one| one.location.path.as_str()), &[]);
        report.mutants.retain_mut(|mutant| {
            let place = places.get(&mutant.location.path);
            place.map(|place| mutant.location.path.clone_from(place)).is_some()
        });
    }

    /// Each of `paths` that stands for one of the project's files, with that file.
    fn place<'p>(
        &self,
        paths: impl Iterator<Item = &'p str>,
        roots: &[String],
    ) -> HashMap<String, String> {
        let paths: BTreeMap<&str, String> = paths.map(|path| (path, normalised(path))).collect();
        let roots: Vec<String> =
            roots.iter().filter_map(|root| self.in_project(&normalised(root))).collect();
        let modules = if paths.keys().any(|path| path.ends_with(".go")) {
            self.go_modules()
        } else {
            Vec::new()
        };
        // A report that knows this tree by its own name means some other place by any other.
        let is_local = paths.values().any(|path| self.below_a_tree(path).is_some());
        let mut places = HashMap::new();
        let mut unplaced = Vec::new();
        for (given, path) in &paths {
            match self.exact(path, &roots, &modules).as_slice() {
                [place] => _ = places.insert((*given).to_owned(), place.clone()),
                [] if !(is_local && is_absolute(path) || self.is_ignored(path)) => {
                    unplaced.push((*given, path.as_str()));
                }
                _ => {}
            }
        }
        let taken: HashSet<String> = places.values().cloned().collect();
        let alike =
            self.by_suffix(&unplaced).into_iter().filter(|(_, file)| !taken.contains(*file));
        places.extend(alike.map(|(given, file)| (given.to_owned(), file.to_owned())));
        places
    }

    fn below_a_tree(&self, path: &str) -> Option<String> {
        let trees = [self.site.on_disk, self.site.tree, self.site.project];
        let inside = trees.into_iter().find_map(|tree| Path::new(path).strip_prefix(tree).ok())?;
        Some(join("", inside.to_str()?))
    }

    /// A path that is absolute or starts at the tier's root, from the project's.
    fn in_project(&self, path: &str) -> Option<String> {
        match is_absolute(path) {
            true => self.below_a_tree(path),
            false => Some(join(self.site.tier_root, path)),
        }
    }

    /// Whether the path names a file that is here and is not the project's, such as a build's output.
    fn is_ignored(&self, path: &str) -> bool {
        self.in_project(path).is_some_and(|path| self.site.on_disk.join(path).is_file())
    }

    /// The files that a path names by the first reading of it that names any.
    fn exact(&self, path: &str, roots: &[String], modules: &[(String, &str)]) -> Vec<String> {
        let own = Vec::from_iter(self.in_project(path));
        let readings = if is_absolute(path) {
            vec![own]
        } else {
            let imported = modules.iter().filter_map(|(module, root)| {
                Some(join(root, path.strip_prefix(module)?.strip_prefix('/')?))
            });
            let rooted = roots.iter().map(|root| join(root, path));
            vec![imported.collect(), rooted.collect(), own, vec![join("", path)]]
        };
        let mut found = readings.into_iter().map(|mut reading| {
            reading.retain(|path| self.files.contains(path));
            reading.sort_unstable();
            reading.dedup();
            reading
        });
        found.find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The import path and folder of each module.
    fn go_modules(&self) -> Vec<(String, &'a str)> {
        let manifests = self.files.paths().iter().filter(|path| name(path) == "go.mod");
        let modules = manifests.filter(|path| role(path) != Role::TestSupport).filter_map(|path| {
            Some((truegreen_toolchains::go_module(&self.files.text(path)?)?, folder(path)))
        });
        modules.collect()
    }

    fn by_suffix<'p>(&self, paths: &[(&'p str, &'p str)]) -> Vec<(&'p str, &'p str)>
    where
        'a: 'p,
    {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in self.files.paths().iter().filter(|_| !paths.is_empty()) {
            by_name.entry(name(file)).or_default().push(file);
        }
        let mut claims: BTreeMap<&str, Vec<(&str, Likeness<'_>)>> = BTreeMap::new();
        let mut votes: HashMap<(&str, &str), usize> = HashMap::new();
        for (given, path) in paths {
            let namesakes = by_name.get(name(path)).into_iter().flatten();
            let alike = namesakes.filter_map(|file| self.likeness(path, file));
            let rank = |found: &Likeness<'_>| {
                (
                    path.len() - found.prefixes.0.len(),
                    Path::new(found.file).starts_with(self.site.tier_root),
                )
            };
            if let Some(best) = only_best(alike, rank) {
                *votes.entry(best.prefixes).or_default() += 1;
                claims.entry(best.file).or_default().push((given, best));
            }
        }
        // Of two paths that end like one file, the project's is the one with more of its kind.
        let settled = claims.into_values().filter_map(|rivals| {
            only_best(rivals.into_iter(), |(_, found)| votes[&found.prefixes])
        });
        settled.map(|(given, found)| (given, found.file)).collect()
    }

    /// A shared name alone says nothing, unless it is all that one of the two paths has.
    fn likeness<'p>(&self, path: &'p str, file: &'p str) -> Option<Likeness<'p>> {
        let pairs = path.rsplit('/').zip(file.rsplit('/'));
        let shared: Vec<&str> = pairs.take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
        let length = shared.iter().map(|part| part.len() + 1).sum::<usize>();
        let prefix = |whole: &'p str| &whole[..whole.len().saturating_sub(length)];
        let prefixes = (prefix(path), prefix(file));
        let is_telling = match prefixes.0.split('/').any(|part| INSTALLED.contains(&part)) {
            true => INSTALLED.contains(&name(prefixes.0)),
            false => {
                shared.len() > 1
                    || prefixes.0.is_empty()
                    || [self.site.tier_root, ""].contains(&prefixes.1)
            }
        };
        is_telling.then_some(Likeness { file, prefixes })
    }
}

/// Drops what a runner of ours measured beside the source: tests, examples and settings.
pub(super) fn keep_source(coverage: &mut Coverage, tier_root: &str) {
    let role_of = |path: &str| Path::new(path).strip_prefix(tier_root).ok()?.to_str().map(role);
    // A project may well have named its one package `example`.
    let has_source = coverage.files.keys().any(|path| role_of(path) == Some(Role::Source));
    let tests = coverage.files.iter().filter(|(path, _)| role(path).is_for_tests());
    coverage.tests.extend(tests.map(|(path, record)| (path.clone(), record.clone())));
    coverage.files.retain(|path, _| match role_of(path) {
        Some(Role::Source) => true,
        Some(Role::Other) => !has_source,
        _ => false,
    });
    if coverage.files.is_empty() && coverage.trouble.is_empty() {
        coverage.note("the tests loaded no source file of the tier");
    }
}

/// The item that ranks highest, unless another is its equal.
fn only_best<T, R: Ord>(items: impl Iterator<Item = T>, rank: impl Fn(&T) -> R) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_by_key(&rank);
    let best = items.pop()?;
    items.last().is_none_or(|next| rank(next) < rank(&best)).then_some(best)
}

fn normalised(path: &str) -> String {
    let path = paths::in_url(path).unwrap_or(path).replace('\\', "/");
    let lead = if path.starts_with('/') { "/" } else { "" };
    format!("{lead}{}", join("", &path))
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

#[cfg(test)]
mod tests;
