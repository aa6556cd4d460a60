//! How the work is divided between a workspace's root and its members.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, pattern};

use super::runners::Framework;
use super::{Package, playwright, scripts, sorted_script, test_script};
use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name, folder_of, is_inside};

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:from|import|require) ?\(?["']([@0-9A-Za-z][^"'\n]*)["']"#));

/// The listed members that call a known runner, which count even in a folder that is passed over.
pub(super) fn packages_aside(folder: &Folder<'_>) -> Vec<String> {
    let own = Package::read(folder);
    let manifests = layout::paths_under(folder.files, folder.root)
        .filter(|path| file_name(path) == "package.json");
    let roots = manifests.map(|path| layout::join(folder.root, folder_of(path)));
    let listed = roots.filter(|root| own.lists(root));
    listed
        .filter(|root| {
            test_script(&Package::read(&Folder { root, ..*folder }))
                .is_some_and(|script| !script.runners.is_empty())
        })
        .collect()
}

/// A `docs` folder at the top that has a package of its own.
pub(super) fn documents(files: &dyn Files) -> impl Iterator<Item = String> {
    ["doc", "docs"]
        .into_iter()
        .filter(|root| files.contains(&format!("{root}/package.json")))
        .map(str::to_owned)
}

/// Whether a workspace's script does its work itself, as opposed to leaving it to the members'.
pub(super) fn does_for_all(root: &Package<'_>, script: &str) -> bool {
    root.script(script).is_some() && !is_left_to_members(root, script)
}

/// Whether a script only calls the members' own, each of which runs in the member's tier.
pub(super) fn is_left_to_members(root: &Package<'_>, script: &str) -> bool {
    has_member_tiers(root) && !runs_all_tests(root) && scripts::only_delegates(root, script)
}

pub(super) fn has_member_tiers(root: &Package<'_>) -> bool {
    root.folder.tiers.iter().any(|tier| root.lists(tier))
}

/// A runner at the root collects from every folder, with the root's settings.
pub(super) fn runs_all_tests(root: &Package<'_>) -> bool {
    match sorted_script(root, "test") {
        Some(script) => script.runners.iter().any(|(tool, _)| tool.collects_from_all()),
        None => {
            root.script("test").is_none()
                && lists_projects(root)
                && Framework::used_in(root).is_some()
        }
    }
}

fn lists_projects(root: &Package<'_>) -> bool {
    let is_settings = |path: &&str| {
        ["vitest.config.", "vite.config.", "jest.config."]
            .iter()
            .any(|start| path.starts_with(start))
    };
    root.has_settings(&["vitest.workspace.", "vitest.projects."])
        || root
            .folder
            .paths()
            .filter(is_settings)
            .any(|path| root.folder.text(path).contains("projects"))
}

pub(super) fn manifest(package: &Package<'_>) -> Manifest {
    let folder = package.folder;
    let outer = package.workspace_root();
    let builds_all =
        |root: &String| does_for_all(&Package::read(&Folder { root, ..*folder }), "build");
    let mut built_on = Vec::from_iter(outer.clone().filter(builds_all));
    // What the root runs over all members may read what their builds leave.
    let reads_all = runs_all_tests(package) || super::linters::checks_types(package);
    if package.is_workspace() && !does_for_all(package, "build") && reads_all {
        built_on.extend(folder.tiers.iter().filter(|root| is_inside(root, folder.root)).cloned());
    }
    Manifest {
        name: package.name().map(str::to_owned),
        dependencies: package.dependencies().map(str::to_owned).collect(),
        built_on,
        resource: playwright::starts_a_server(package).then(|| "web server".to_owned()),
        imports: outer.is_some().then(|| &*IMPORT),
        ..Manifest::default()
    }
}
