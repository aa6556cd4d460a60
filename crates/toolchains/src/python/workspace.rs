//! Which Python projects are tiers, and what each declares of the others.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, paths, pattern};

use super::dependencies;
use crate::graph::Manifest;
use crate::layout::{self, Folder, is_inside, join, lookup};

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ *(?:from|import) ([0-9A-Za-z_]+)"));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9A-Za-z][0-9A-Za-z_.-]*"));

fn pyproject(files: &dyn Files, root: &str) -> toml::Table {
    files.text(&join(root, "pyproject.toml")).and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// Whether the uv workspace at `outer` lists `root`.
fn is_member(files: &dyn Files, root: &str, outer: &str) -> bool {
    let manifest = pyproject(files, outer);
    let lists = |key: &str| {
        layout::strings(&manifest, &format!("tool.uv.workspace.{key}")).any(|glob| {
            let glob = paths::glob(&join(outer, glob));
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(root))
        })
    };
    lists("members") && !lists("exclude")
}

/// Whether the tests of the project at `root` are run from the one at `outer`.
///
/// A runner collects from the folders below it. A workspace's members are left out of that, unless
/// the root's settings name them or its fixtures may serve them.
pub(super) fn is_tested_from(
    files: &dyn Files,
    root: &str,
    outer: &str,
    has_own_tests: bool,
) -> bool {
    let listed = test_paths(files, outer);
    let reaches = |path: &String| {
        let fixed = join(outer, path.split(['*', '[']).next().unwrap_or_default());
        fixed == root || is_inside(root, &fixed) || is_inside(&fixed, root)
    };
    if listed.is_empty() {
        let has_shared_fixtures = files.contains(&join(outer, "conftest.py"));
        has_own_tests && (has_shared_fixtures || !is_member(files, root, outer))
    } else {
        listed.iter().any(reaches) || (has_own_tests && !is_member(files, root, outer))
    }
}

/// pytest's `testpaths`.
fn test_paths(files: &dyn Files, root: &str) -> Vec<String> {
    let manifest = pyproject(files, root);
    let keys = ["tool.pytest.ini_options.testpaths", "tool.pytest.testpaths"];
    let in_toml = keys.iter().flat_map(|key| layout::strings(&manifest, key)).map(str::to_owned);
    let ini = ["pytest.ini", "setup.cfg", "tox.ini"]
        .map(|name| files.text(&join(root, name)).unwrap_or_default())
        .join("\n");
    let mut lines = ini.lines().skip_while(|line| !line.starts_with("testpaths"));
    let first = lines.next().and_then(|line| line.split_once('=')).map(|(_, value)| value);
    let values = first.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    in_toml.chain(values.flat_map(str::split_whitespace).map(str::to_owned)).collect()
}

/// The members that have tiers of their own, from the workspace's root.
pub(super) fn members_apart(folder: &Folder<'_>) -> Vec<String> {
    let apart = folder
        .tiers
        .iter()
        .filter(|root| is_inside(root, folder.root) && is_member(folder.files, root, folder.root));
    apart.map(|root| join("", &root[folder.root.len()..])).collect()
}

pub(super) fn manifest(folder: &Folder<'_>) -> Manifest {
    // As the module is most often spelled, so that imports match too.
    let spelled =
        |text: &str| Some(NAME.find(text)?.as_str().to_lowercase().replace(['-', '.'], "_"));
    let own = folder.toml("pyproject.toml");
    let name =
        ["project.name", "tool.poetry.name"].iter().find_map(|key| lookup(&own, key)?.as_str());
    let tables = ["tool.poetry.dependencies", "tool.uv.sources"]
        .iter()
        .filter_map(|key| lookup(&own, key)?.as_table());
    let declared = dependencies::declared(folder.files, &join(folder.root, "pyproject.toml"));
    let declared = declared.iter().chain(tables.flat_map(toml::Table::keys));
    let mut above = layout::and_above(folder.root).skip(1);
    let is_in_workspace = lookup(&own, "tool.uv.workspace").is_some()
        || above.any(|outer| is_member(folder.files, folder.root, outer));
    Manifest {
        name: name.and_then(spelled),
        dependencies: declared.filter_map(|entry| spelled(entry)).collect(),
        imports: is_in_workspace.then(|| &*IMPORT),
        ..Manifest::default()
    }
}
