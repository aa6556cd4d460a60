//! Which packages belong to a workspace, and when they can be tiers of their own.

use std::collections::BTreeSet;
use std::path::Path;

use truegreen_core::{Change, Files, paths};

use super::share::Share;
use super::{Rust, harness_in};
use crate::Ecosystem;
use crate::graph::{Manifest, all_under};
use crate::layout::{self, Folder, file_name, folder_of, is_inside, join, lookup};
use crate::script::make;

/// Each tier starts Cargo twice, which past this many costs more than choosing among them saves.
const MOST_MEMBERS: usize = 32;

/// The root of the workspace that a package belongs to, which may be its own.
pub(super) fn root_of<'a>(folder: &Folder<'a>) -> Option<&'a str> {
    let (root, manifest) = layout::and_above(folder.root)
        .map(|root| (root, Folder { root, ..*folder }.toml("Cargo.toml")))
        .find(|(_, manifest)| manifest.contains_key("workspace"))?;
    (!is_excluded(&manifest, root, folder.root)).then_some(root)
}

fn is_excluded(manifest: &toml::Table, root: &str, member: &str) -> bool {
    let is_named =
        layout::strings(manifest, "workspace.members").any(|named| join(root, named) == member);
    let mut excluded = layout::strings(manifest, "workspace.exclude");
    !is_named
        && member != root
        && excluded.any(|path| Path::new(member).starts_with(join(root, path)))
}

pub(super) fn package_name(manifest: &toml::Table) -> Option<String> {
    Some(lookup(manifest, "package.name")?.as_str()?.to_owned())
}

/// Dependencies of every kind and platform, each with the key that it has.
fn dependencies(manifest: &toml::Table) -> Vec<(&String, &toml::Value)> {
    let platforms = manifest.get("target").and_then(toml::Value::as_table).into_iter().flatten();
    let tables = platforms.filter_map(|(_, platform)| platform.as_table()).chain([manifest]);
    let kinds = tables.flatten().filter(|(key, _)| key.ends_with("dependencies"));
    kinds.filter_map(|(_, kind)| kind.as_table()).flatten().collect()
}

/// The members below a workspace's root: those that it lists, and those that they name by path.
pub(super) fn members(folder: &Folder<'_>) -> BTreeSet<String> {
    let manifest = folder.toml("Cargo.toml");
    let globs = layout::strings(&manifest, "workspace.members")
        .filter_map(|glob| Some(paths::glob(&join("", glob)).ok()?.compile_matcher()));
    let globs: Vec<_> = globs.collect();
    let packages = layout::paths_under(folder.files, folder.root)
        .filter(|path| file_name(path) == "Cargo.toml");
    let listed =
        packages.map(folder_of).filter(|path| globs.iter().any(|glob| glob.is_match(path)));
    let mut open: Vec<String> = listed.map(|path| join(folder.root, path)).collect();
    open.extend(manifest.contains_key("workspace").then(|| folder.root.to_owned()));
    let mut found = BTreeSet::new();
    while let Some(root) = open.pop() {
        let package = Folder { root: &root, ..*folder };
        let belongs = Path::new(&root).starts_with(folder.root)
            && !is_excluded(&manifest, folder.root, &root);
        if belongs && package.has("Cargo.toml") && found.insert(root.clone()) {
            for (key, declared) in dependencies(&package.toml("Cargo.toml")) {
                let shared =
                    lookup(&manifest, "workspace.dependencies").and_then(|all| all.get(key));
                let path = |start: &str, declared: &toml::Value| {
                    Some(join(start, declared.get("path")?.as_str()?))
                };
                open.extend(path(&root, declared).or_else(|| path(folder.root, shared?)));
            }
        }
    }
    found.remove(folder.root);
    found
}

/// The members that can be tiers. A project that says how to test the workspace is taken at its word.
pub(super) fn separable_members(folder: &Folder<'_>) -> Vec<String> {
    let (manifest, members) = (folder.toml("Cargo.toml"), members(folder));
    let packages = members.len() + usize::from(manifest.contains_key("package"));
    let is_separable = (2..=MOST_MEMBERS).contains(&packages)
        && lookup(&manifest, "workspace.default-members").is_none()
        && make::calls(folder, harness_in).0.is_empty();
    members.into_iter().filter(|_| is_separable).collect()
}

pub(crate) fn reshaped(change: &Change, [before, after]: [Folder<'_>; 2]) -> Vec<String> {
    if !change
        .paths()
        .any(|path| path.ends_with(".rs") || matches!(file_name(path), "Cargo.toml" | "Makefile"))
    {
        return Vec::new();
    }
    let mut roots = Rust.roots(before.files);
    roots.retain(|root| {
        let [old, new] = [&before, &after].map(|side| separable_members(&Folder { root, ..*side }));
        let gains = Vec::from_iter(new.iter().chain([root]).map(|member| {
            let is_own = |path: &&str| {
                is_inside(path, member)
                    && !new.iter().any(|inner| is_inside(inner, member) && is_inside(path, inner))
            };
            let own: BTreeSet<&str> =
                change.paths().filter(|path| path.ends_with(".rs")).filter(is_own).collect();
            tests_in(after.files, &own).cmp(&tests_in(before.files, &own))
        }));
        old.is_empty() != new.is_empty()
            || old.iter().any(|member| !new.contains(member))
            || (gains.iter().any(|gain| gain.is_lt()) && gains.iter().any(|gain| gain.is_gt()))
    });
    roots
}

/// Test attributes and the fences of doctests, which is near enough to see some move.
fn tests_in(files: &dyn Files, paths: &BTreeSet<&str>) -> usize {
    let texts = paths.iter().filter_map(|path| files.text(path));
    texts
        .map(|text| {
            ["test]", "test(", "```"].map(|mark| text.matches(mark).count()).iter().sum::<usize>()
        })
        .sum()
}

pub(super) fn manifest(folder: &Folder<'_>) -> Manifest {
    let own = folder.toml("Cargo.toml");
    let workspace = root_of(folder);
    let shared =
        workspace.map(|root| Folder { root, ..*folder }.toml("Cargo.toml")).unwrap_or_default();
    let names = dependencies(&own).into_iter().map(|(key, declared)| {
        let inherited = || lookup(&shared, "workspace.dependencies")?.get(key)?.get("package");
        declared
            .get("package")
            .or_else(inherited)
            .and_then(toml::Value::as_str)
            .unwrap_or(key)
            .to_owned()
    });
    // Features are resolved across the workspace, so any manifest bears on every member.
    let around = workspace.filter(|root| *root != folder.root);
    let manifests = around.map(|root| join(&globset::escape(root), "*/**/Cargo.toml"));
    Manifest {
        paths: manifests.into_iter().flat_map(|all| [all_under(folder.root), all]).collect(),
        name: package_name(&own),
        dependencies: names.collect(),
        // Cargo locks the folder that it builds in.
        resource: workspace
            .filter(|_| Share::of(folder).is_some())
            .map(|root| join(root, "target")),
        ..Manifest::default()
    }
}
