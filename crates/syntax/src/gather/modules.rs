//! Tests that stop being compiled because the line that names their module is gone.

use std::collections::HashSet;

use truegreen_core::Files;
use truegreen_core::facts::{FilePair, Silence, SilenceKind, Span, When};

use super::{Sides, analyse, folder};
use crate::role::FileName;
use crate::unit::Unit;

pub(super) fn add_dropped(changed: &[Sides], after: &dyn Files, files: &mut Vec<FilePair>) {
    let declared =
        |side: usize| changed.iter().flat_map(move |sides| &sides[side]).flat_map(module_paths);
    let kept: HashSet<String> = declared(1).collect();
    let sunk = changed.iter().filter_map(|[was, is]| {
        let (was, is) = (was.as_ref()?, is.as_ref()?);
        (was.language.has_inline_tests && is_test_crate(&was.path)).then(|| is.path.clone())
    });
    let is_dropped =
        |path: &String| !kept.contains(path) && !is_test_crate(path) && after.contains(path);
    for path in declared(0).chain(sunk).filter(is_dropped) {
        let is_it = |pair: &FilePair| pair.after.as_ref().is_some_and(|file| file.path == path);
        if !files.iter().any(is_it) {
            let file = after.text(&path).and_then(|text| analyse(&path, &text));
            files.extend(
                file.map(|file| FilePair { before: Some(file.clone()), after: Some(file) }),
            );
        }
        let orphans = files.iter_mut().filter(|pair| is_it(pair)).flat_map(|pair| &mut pair.after);
        for test in orphans.flat_map(|file| &mut file.tests) {
            let (kind, when) = (SilenceKind::Uncollected, When::Always);
            test.conduct.silences.push(Silence { kind, when, span: Span::default() });
        }
    }
}

/// `tests/a.rs` and `tests/a/main.rs` are compiled without being named.
fn is_test_crate(path: &str) -> bool {
    let is_tests =
        |folder: &str| FileName::of(folder).stem == "tests" && !folder.ends_with("src/tests");
    is_tests(folder(path)) || FileName::of(path).stem == "main" && is_tests(folder(folder(path)))
}

/// Where the modules that a file declares may be.
fn module_paths(unit: &Unit) -> Vec<String> {
    let file = FileName::of(&unit.path);
    let parent = folder(&unit.path);
    let is_root = matches!(file.stem, "lib" | "main" | "mod") || is_test_crate(&unit.path);
    let base =
        if is_root { parent } else { &unit.path[..unit.path.len() - file.extension.len() - 1] };
    let extension = file.extension;
    let paths = unit.suite.modules.iter().flat_map(|name| {
        [format!("{base}/{name}.{extension}"), format!("{base}/{name}/mod.{extension}")]
    });
    paths.map(|path| path.trim_start_matches('/').to_owned()).collect()
}
