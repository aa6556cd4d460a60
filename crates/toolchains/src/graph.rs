//! What each detected project needs and reads, and the order that follows from it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::paths::{extension, folder as folder_of, join};
use truegreen_core::{Files, pattern};

use crate::layout::{is_inside, paths_under};
use crate::{Detected, DetectedTier};

/// The kinds of file in which a relative path is likely to be followed. In prose it is only a link.
const SCANNED: [&str; 22] = [
    "cjs", "css", "cts", "go", "html", "js", "json", "jsx", "mjs", "mod", "mts", "py", "rs",
    "scss", "sh", "svelte", "toml", "ts", "tsx", "vue", "yaml", "yml",
];

static WAY_OUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\.\./)+[0-9A-Za-z_@][0-9A-Za-z_@./-]*"));

/// What a project says of itself and of the others of its ecosystem.
#[derive(Default)]
pub(crate) struct Manifest {
    pub name: Option<String>,
    /// Of every kind, by name.
    pub dependencies: Vec<String>,
    /// The roots of further projects that must come before it.
    pub built_on: Vec<String>,
    /// Captures the names that a file imports, where a workspace lets those go undeclared.
    pub imports: Option<&'static Regex>,
    pub resource: Option<String>,
    /// Globs from the project's root, if its inputs are not simply all under its own.
    pub paths: Vec<String>,
}

pub(crate) struct Project {
    pub ecosystem: &'static str,
    pub root: String,
    pub manifest: Manifest,
    pub found: Detected,
}

impl Project {
    /// A library with no checks of its own is no tier, and still links those around it.
    pub(crate) fn is_tier(&self) -> bool {
        !(self.found.steps.is_empty() && self.found.not_measured.is_empty())
    }
}

/// By index among the projects.
#[derive(Default)]
struct Links {
    needs: BTreeSet<usize>,
    reads: BTreeSet<usize>,
    /// Those that it reads within a project around it.
    folders: BTreeSet<String>,
}

/// The tiers among `projects`, each after those that it needs. `names` has one for each project.
///
/// What cannot be a need, as it is no tier or closes a cycle, is listed among the tier's inputs.
pub(crate) fn arrange(
    files: &dyn Files,
    projects: Vec<Project>,
    names: &[String],
) -> Vec<DetectedTier> {
    let all = 0..projects.len();
    let links: Vec<Links> = all.clone().map(|at| links_of(files, &projects, at)).collect();
    let mut needs: Vec<BTreeSet<usize>> = Vec::from_iter(all.clone().map(|at| {
        reachable(at, |other| match other == at || !projects[other].is_tier() {
            true => links[other].needs.clone(),
            false => BTreeSet::new(),
        })
    }));
    needs.iter_mut().for_each(|own| own.retain(|&other| projects[other].is_tier()));

    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    all.clone().for_each(|at| visit(at, &needs, &mut seen, &mut order));
    for (place, &at) in order.iter().enumerate() {
        needs[at].retain(|other| order[..place].contains(other));
    }
    let paths = Vec::from_iter(all.map(|at| {
        let followed = reachable(at, |other| needs[other].clone());
        let reached = reachable(at, |other| &links[other].needs | &links[other].reads);
        inputs(files, &projects, &links, at, &reached - &followed)
    }));

    let each =
        projects.into_iter().zip(paths).enumerate().filter(|(_, (project, _))| project.is_tier());
    let mut tiers =
        Vec::from_iter(each.map(|(at, (Project { root, manifest, found, .. }, paths))| {
            let needs = needs[at].iter().map(|&other| names[other].clone()).collect();
            let (name, resource) = (names[at].clone(), manifest.resource);
            (at, DetectedTier { name, root, needs, resource, paths, found })
        }));
    tiers.sort_by_key(|(at, _)| order.iter().position(|other| other == at));
    tiers.into_iter().map(|(_, tier)| tier).collect()
}

fn visit(at: usize, needs: &[BTreeSet<usize>], seen: &mut BTreeSet<usize>, order: &mut Vec<usize>) {
    if seen.insert(at) {
        needs[at].iter().for_each(|&other| visit(other, needs, seen, order));
        order.push(at);
    }
}

/// All that `next` leads to from `start`, at any remove, apart from `start` itself.
fn reachable(start: usize, next: impl Fn(usize) -> BTreeSet<usize>) -> BTreeSet<usize> {
    let (mut found, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(at) = open.pop() {
        open.extend(next(at).into_iter().filter(|&other| found.insert(other)));
    }
    found.remove(&start);
    found
}

/// The `paths` of the project `at`, given the others whose changes no need brings to it.
fn inputs(
    files: &dyn Files,
    projects: &[Project],
    links: &[Links],
    at: usize,
    others: BTreeSet<usize>,
) -> Vec<String> {
    let Project { ecosystem, root, manifest, .. } = &projects[at];
    let mut folders = links[at].folders.clone();
    for other in others {
        folders.extend(links[other].folders.iter().cloned());
        match &projects[other].root {
            around if is_inside(root, around) => {
                folders.extend(code_folders(files, around, projects))
            }
            apart => _ = folders.insert(apart.clone()),
        }
    }
    let mut paths = manifest.paths.clone();
    // What a workspace keeps for all its members would count for its root's tier alone. At the
    // project's root, such files are nobody's, and run every tier.
    let around = projects.iter().filter(|other| other.ecosystem == *ecosystem && other.is_tier());
    for outer in around.filter(|outer| !outer.root.is_empty() && is_inside(root, &outer.root)) {
        let shared = top_folders(files, &outer.root, projects, |_| true);
        let own = code_folders(files, &outer.root, projects);
        folders.extend(
            shared.into_iter().filter(|top| !(outer.found.has_tests() && own.contains(top))),
        );
        paths.push(join(&globset::escape(&outer.root), "*"));
    }
    folders.retain(|folder| !Path::new(folder).starts_with(root));
    if manifest.paths.is_empty() && !(folders.is_empty() && paths.is_empty()) {
        paths.insert(0, all_under(root));
    }
    paths.extend(folders.iter().map(|folder| all_under(folder)));
    paths
}

pub(crate) fn all_under(folder: &str) -> String {
    join(&globset::escape(folder), "**")
}

fn code_folders(files: &dyn Files, root: &str, projects: &[Project]) -> BTreeSet<String> {
    top_folders(files, root, projects, |kind| ["go", "js", "py", "rs", "ts"].contains(&kind))
}

/// The top folders of `root` that hold a file with a `wanted` extension, and no other project.
fn top_folders(
    files: &dyn Files,
    root: &str,
    projects: &[Project],
    wanted: fn(&str) -> bool,
) -> BTreeSet<String> {
    let held = paths_under(files, root).filter(|path| wanted(extension(path)));
    let mut tops: BTreeSet<String> =
        held.filter_map(|path| Some(join(root, path.split_once('/')?.0))).collect();
    tops.retain(|top| !projects.iter().any(|other| Path::new(&other.root).starts_with(top)));
    tops
}

fn links_of(files: &dyn Files, projects: &[Project], at: usize) -> Links {
    let Project { ecosystem, root, manifest, .. } = &projects[at];
    let mut links = Links::default();
    let mut wanted: BTreeSet<String> = manifest.dependencies.iter().cloned().collect();
    // A project at the root holds every file already.
    if projects.len() > 1 && (!root.is_empty() || manifest.imports.is_some()) {
        let nested: Vec<&Project> =
            projects.iter().filter(|other| is_inside(&other.root, root)).collect();
        let own = paths_under(files, root).filter(|path| SCANNED.contains(&extension(path)));
        let own = own.map(|path| join(root, path));
        for path in own.filter(|path| !nested.iter().any(|other| is_inside(path, &other.root))) {
            let text = files.text(&path).unwrap_or_default();
            for way in WAY_OUT.find_iter(&text) {
                links.follow(
                    files,
                    projects,
                    at,
                    &target(files, [folder_of(&path), root], way.as_str()),
                );
            }
            let imported = manifest.imports.iter().flat_map(|imports| imports.captures_iter(&text));
            wanted.extend(imported.map(|found| found[1].to_owned()));
        }
    }
    // An import of `name/part` belongs to the longest name that begins it.
    let kin = || projects.iter().enumerate().filter(|(_, other)| other.ecosystem == *ecosystem);
    for name in &wanted {
        let begins = |own: &&String| Path::new(name).starts_with(own);
        let owners = kin().filter_map(|(at, other)| {
            Some((other.manifest.name.as_ref().filter(begins)?.len(), at))
        });
        let owners: Vec<(usize, usize)> = owners.collect();
        let longest = owners.iter().map(|(length, _)| *length).max();
        links
            .needs
            .extend(owners.iter().filter(|(length, _)| Some(*length) == longest).map(|(_, at)| at));
    }
    links.needs.extend(
        kin().filter(|(_, other)| manifest.built_on.contains(&other.root)).map(|(at, _)| at),
    );
    links
}

/// Imports start at their file's folder, and a program's own paths at the tier's root.
fn target(files: &dyn Files, starts: [&str; 2], way: &str) -> String {
    let [imported, opened] = starts.map(|start| join(start, way));
    let is_opened = !imported.is_empty() && !exists(files, &imported) && exists(files, &opened);
    if is_opened { opened } else { imported }
}

/// As a file, as a folder, or as an import that leaves out its extension.
fn exists(files: &dyn Files, path: &str) -> bool {
    let all = files.paths();
    let later = all[all.partition_point(|known| known.as_str() < path)..].iter();
    let mut rests = later.map_while(|known| known.strip_prefix(path));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

impl Links {
    /// A folder that no tier holds is not listed: a change there runs every tier.
    fn follow(&mut self, files: &dyn Files, projects: &[Project], at: usize, target: &str) {
        let own = Path::new(&projects[at].root);
        let holders = || {
            projects
                .iter()
                .enumerate()
                .filter(|(_, other)| Path::new(target).starts_with(&other.root))
        };
        let deepest = holders().map(|(_, other)| other.root.len()).max();
        let is_way_out = !Path::new(target).starts_with(own);
        for (other, holder) in
            holders().filter(|(_, other)| is_way_out && Some(other.root.len()) == deepest)
        {
            let is_recorded = exists(files, target);
            if !own.starts_with(&holder.root) {
                let is_built =
                    !is_recorded && holder.found.steps.iter().any(|step| step.leaves_output);
                self.needs.extend(is_built.then_some(other));
                self.reads.extend(is_recorded.then_some(other));
            } else if is_recorded && (!holder.root.is_empty() || holder.found.has_tests()) {
                let apart = Path::new(target)
                    .ancestors()
                    .take_while(|above| !own.starts_with(above))
                    .last();
                let apart = apart
                    .and_then(Path::to_str)
                    .filter(|top| paths_under(files, top).next().is_some());
                self.folders.extend(apart.map(str::to_owned));
            }
        }
    }
}
