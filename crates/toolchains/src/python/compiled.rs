//! Projects with extension modules, whose tests run what was last built and not the source.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use truegreen_core::paths::extension;

use super::Environment;
use crate::layout::{Folder, files_below, folder_of, is_aside, join, listing};

const SOURCES: [&str; 10] = ["c", "cc", "cpp", "cxx", "f90", "h", "hpp", "pxd", "pyx", "rs"];

pub(super) fn is_source(path: &str) -> bool {
    SOURCES.contains(&extension(path))
}

/// Why the tests would not see one of the `changed` files, which start at the tier's root.
pub(super) fn unbuilt(folder: &Folder<'_>, changed: &[&str]) -> Option<String> {
    let is_built = |path: &&&str| is_source(path) || path.starts_with("src/");
    let is_for_tests = |path: &str| path.split('/').any(|part| matches!(part, "test" | "tests"));
    let is_own = |path: &&&str| !is_aside(path) && !is_for_tests(path);
    let changed: Vec<&str> = changed.iter().filter(is_built).filter(is_own).copied().collect();
    (!changed.is_empty() && folder.paths().any(is_source)).then_some(())?;
    let environment = Environment::find(folder);
    let rebuilds_on_import = environment.has("maturin_import_hook")
        || folder.text("pyproject.toml").contains("editable.rebuild");
    (!rebuilds_on_import).then_some(())?;
    let cause = older_module(folder, &environment, &changed)
        .or_else(|| differing_copy(folder, &environment, &changed))?;
    Some(format!(
        "{cause}, so the tests would not see the change; {}",
        environment.how_to_rebuild(folder)
    ))
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|found| found.modified()).ok()
}

fn older_module(
    folder: &Folder<'_>,
    environment: &Environment,
    changed: &[&str],
) -> Option<String> {
    let sources = changed.iter().filter(|path| is_source(path));
    let (edited, source) =
        sources.filter_map(|path| Some((modified(&folder.on_disk().join(path))?, path))).max()?;
    let modules = modules(folder, environment);
    modules.iter().for_each(|module| folder.machine.consult(module));
    let (built, module) = modules.iter().filter_map(|it| Some((modified(it)?, it))).max()?;
    let name = module.file_name()?.to_string_lossy();
    (built < edited).then(|| format!("{source} is newer than the compiled {name}"))
}

/// Those that were built in place, and those in an installed copy of one of the project's packages.
fn modules(folder: &Folder<'_>, environment: &Environment) -> Vec<PathBuf> {
    let mut folders: Vec<&str> = folder
        .paths()
        .filter(|path| path.ends_with(".py") || is_source(path))
        .map(folder_of)
        .collect();
    folders.sort_unstable();
    folders.dedup();
    let mut modules = Vec::new();
    for own in folders {
        let built = listing(&folder.on_disk().join(own))
            .into_iter()
            .filter(|name| name.ends_with(".so") && !folder.has(&join(own, name)));
        modules.extend(built.map(|name| folder.on_disk().join(own).join(name)));
        let package = own.strip_prefix("src/").unwrap_or(own);
        if !package.is_empty() && !package.contains('/') {
            let copies = environment.sites().iter().map(|site| site.join(package));
            modules.extend(copies.flat_map(|copy| files_below(&copy, ".so")));
        }
    }
    modules
}

/// A `src` folder cannot go first on the import path, as its compiled modules may be elsewhere.
fn differing_copy(
    folder: &Folder<'_>,
    environment: &Environment,
    changed: &[&str],
) -> Option<String> {
    changed.iter().filter(|path| path.ends_with(".py")).find_map(|path| {
        let own = std::fs::read(folder.on_disk().join(path)).ok()?;
        let mut copies = environment.sites().iter().map(|site| site.join(&path["src/".len()..]));
        let copy = copies.find(|copy| copy.is_file())?;
        folder.machine.consult(&copy);
        (std::fs::read(&copy).ok()? != own)
            .then(|| format!("the installed copy of {path} is older"))
    })
}
