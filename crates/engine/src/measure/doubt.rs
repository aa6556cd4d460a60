//! Reasons to believe that a run in the base's tree was not really of the base.

use std::collections::HashSet;

use truegreen_core::paths::{extension, name};
use truegreen_system::Mode;
use truegreen_toolchains::{self as toolchains, ToolStep};

use super::tree::Tree;
use crate::survey::Survey;

const SCRIPTS: [&str; 8] = ["py", "js", "mjs", "cjs", "ts", "go", "rs", "json"];
const BINARIES: [&str; 7] = ["so", "dylib", "pyd", "node", "wasm", "a", "jar"];
const NATIVE_SOURCES: [&str; 9] = ["c", "cc", "cpp", "h", "hpp", "rs", "pyx", "go", "java"];
const BUNDLE_FOLDERS: [&str; 3] = ["dist", "out", "lib"];

/// The base runs on the packages that are installed now.
pub(super) fn of_dependencies(survey: &Survey<'_>, step: &ToolStep) -> Option<String> {
    let changed = toolchains::changed_dependencies(
        step,
        &survey.change,
        survey.before.as_ref()?,
        &survey.subject,
    );
    let first = truegreen_core::excerpt(changed.first()?, 1);
    Some(format!("the dependencies changed ({first}) and no earlier result of the base is stored"))
}

pub(super) fn of_tree(survey: &Survey<'_>, tree: &Tree<'_>, step: &ToolStep) -> Option<String> {
    let before = &survey.before.as_ref()?.snapshot;
    let is_lost = |(path, entry): &(&String, &truegreen_system::Entry)| {
        entry.mode == Mode::Submodule && survey.subject.snapshot.entries.get(*path) != Some(*entry)
    };
    if let Some((path, _)) = before.entries.iter().find(is_lost) {
        return Some(format!("the base's commit of the submodule {path} is not here"));
    }
    // Such a linter reads the files that it is given, and follows no import.
    step.only_depends_on.is_none().then_some(())?;
    tree.leak().map(str::to_owned).or_else(|| built_from_the_change(survey, tree))
}

/// An ignored file that the base was given, and that looks generated from the changed files.
fn built_from_the_change(survey: &Survey<'_>, tree: &Tree<'_>) -> Option<String> {
    let changed: Vec<&str> = survey.change.paths().collect();
    let first_edit = changed.iter().filter_map(|path| survey.project.last_touched(path)).min()?;
    let has_extension = |path: &str, among: &[&str]| among.contains(&extension(path));
    let stem = |path: &'_ str| name(path).split('.').next().unwrap_or_default().to_owned();
    let stems: HashSet<String> =
        changed.iter().map(|path| stem(path)).filter(|stem| !stem.is_empty()).collect();

    let mut late = tree.scratch.as_ref()?.inputs_written_since(first_edit);
    let suspect = late.find(|path| {
        let own = stem(path);
        let heads = own.match_indices('_').map(|(end, _)| &own[..end]);
        let is_named_alike = heads.chain([own.as_str()]).any(|head| stems.contains(head));
        let is_bundle = path.split('/').any(|folder| BUNDLE_FOLDERS.contains(&folder));
        // setuptools leaves a copy there that nothing imports.
        let is_script = has_extension(path, &SCRIPTS) && !path.contains("build/lib");
        (is_script && (is_named_alike || is_bundle))
            || (has_extension(path, &BINARIES)
                && changed.iter().any(|path| has_extension(path, &NATIVE_SOURCES)))
    })?;
    Some(format!(
        "the base was given {suspect}, which may be built from the change; a build step would remake it"
    ))
}
