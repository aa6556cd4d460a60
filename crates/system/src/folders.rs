//! Tells the folders that tools keep in a project from the project's own.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::os_path;
use crate::paths::{contents, folders_above};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToolFolder {
    /// Installed packages, among which may be links back into the project.
    Packages,
    /// Another installation or checkout, used where it is.
    Environment,
    /// Derived from the working tree, so wrong for any other.
    Cache,
}

/// What a restore leaves in the `obj` folder of a .NET project.
pub(crate) const NUGET_ASSETS: &str = "project.assets.json";

fn is_msbuild_output(bin: &Path) -> bool {
    bin.with_file_name("obj").join(NUGET_ASSETS).exists()
        && ["Debug", "Release"].iter().any(|name| bin.join(name).is_dir())
}

fn has_restored_projects(obj: &Path) -> bool {
    let mut projects = contents(obj);
    projects.any(|project| project.path().join(NUGET_ASSETS).exists())
}

/// What `folder` is, by marks that a project's own folder never has.
pub(crate) fn tool_folder(folder: &Path) -> Option<ToolFolder> {
    let has = |name: &str| folder.join(name).exists();
    match folder.file_name()?.to_str()? {
        "node_modules" => Some(ToolFolder::Packages),
        "__pycache__" | ".pytest_cache" | ".mypy_cache" | ".nyc_output" => Some(ToolFolder::Cache),
        ".tox" | ".nox" | ".pixi" => Some(ToolFolder::Environment),
        // CI often keeps Gradle's downloads there too.
        ".gradle" if has("caches") => Some(ToolFolder::Environment),
        _ if is_of_a_jvm_build(folder) => Some(ToolFolder::Cache),
        "obj" if has(NUGET_ASSETS) => Some(ToolFolder::Cache),
        "bin" if is_msbuild_output(folder) => Some(ToolFolder::Cache),
        "artifacts" if has_restored_projects(&folder.join("obj")) => Some(ToolFolder::Cache),
        _ if has("pyvenv.cfg") || has("conda-meta") => Some(ToolFolder::Environment),
        _ if has("CACHEDIR.TAG") || has(".rustc_info.json") => Some(ToolFolder::Cache),
        _ => None,
    }
}

/// Whether Maven, Gradle or sbt made it.
fn is_of_a_jvm_build(folder: &Path) -> bool {
    let has_any =
        |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let scripts = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];
    match folder.file_name().and_then(|name| name.to_str()) {
        Some("target") => {
            has_any(folder, &["../pom.xml", "../build.sbt", "streams/_global", "config-classes"])
        }
        Some("build") => {
            has_any(folder, &["classes", "intermediates", "reports/problems", "tmp"])
                && (has_any(folder, &["../src"]) || has_any(&folder.join(".."), &scripts))
                && folder.ancestors().any(|above| has_any(above, &scripts))
        }
        Some(".gradle") => has_any(folder, &["buildOutputCleanup", "vcs-1"]),
        Some(".kotlin") => has_any(folder, &["errors", "sessions"]),
        _ => false,
    }
}

/// Sorts untracked paths into the project's own, and tool folders that nobody thought to ignore.
pub(crate) fn set_tool_folders_aside(root: &Path, paths: &mut Vec<String>) -> BTreeSet<String> {
    let mut known: HashMap<String, bool> = HashMap::new();
    let mut aside = BTreeSet::new();
    paths.retain(|path| {
        let mut candidates =
            folders_above(path).chain(path.ends_with("node_modules").then_some(path.as_str()));
        let found = candidates.find(|folder| {
            *known
                .entry((*folder).to_owned())
                .or_insert_with(|| tool_folder(&os_path(root, folder)).is_some())
        });
        aside.extend(found.map(str::to_owned));
        found.is_none()
    });
    aside
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_jvm_builds_output_is_told_from_packages_of_the_same_name() {
        let root = tempfile::tempdir().unwrap();
        let outputs = ["app/build/tmp", "lib/target/classes", "project/target/config-classes"];
        let packages = ["app/src/shop/build/tmp", "app/src/shop/target/streams"];
        let marks = ["settings.gradle", "lib/pom.xml"];
        for path in [&outputs[..], &packages, &marks].concat() {
            std::fs::create_dir_all(root.path().join(path)).unwrap();
        }
        let mut paths = Vec::from_iter(outputs.iter().chain(&packages).map(|it| format!("{it}/a")));
        let aside = super::set_tool_folders_aside(root.path(), &mut paths);
        assert_eq!(Vec::from_iter(aside), ["app/build", "lib/target", "project/target"]);
    }
}
