//! Project paths as text, and what a path says about its file.

pub(crate) use truegreen_core::paths::{and_above, extension, folder, join, name};

use crate::value::lists;

/// `path` as seen from `folder`, if it lies inside.
pub(crate) fn within<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Matches a file against a pattern with at most one `*`, and any of the pattern's [`endings`].
pub(crate) fn matches(pattern: &str, file: &str) -> bool {
    let (stem, mut endings) = endings(pattern);
    endings.any(|ending| file.strip_suffix(ending).is_some_and(|rest| matches_stem(stem, rest)))
}

/// Splits `name.{js,json}` into its stem and its endings, in order. Without braces, the one ending
/// is empty.
pub(crate) fn endings(pattern: &str) -> (&str, impl Iterator<Item = &str>) {
    let braced = pattern.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    let (stem, endings) = braced.unwrap_or((pattern, ""));
    (stem, endings.split(','))
}

pub(crate) fn matches_stem(stem: &str, file: &str) -> bool {
    let Some((start, end)) = stem.split_once('*') else { return stem == file };
    let middle = file.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    middle.is_some_and(|middle| !middle.contains('/'))
}

fn is_under(path: &str, folders: &str) -> bool {
    folder(path).split('/').any(|part| folders.split(' ').any(|f| f.eq_ignore_ascii_case(part)))
}

/// Sample data and other people's code, whose settings do not govern this project.
pub(crate) fn is_foreign(path: &str) -> bool {
    is_under(path, "fixtures __fixtures__ testdata node_modules vendor third_party .venv")
}

/// Code that projects commonly keep out of their checks: output, samples and tooling.
pub(crate) fn is_peripheral(path: &str) -> bool {
    const FOLDERS: &str = "dist build out target coverage generated gen docs doc examples \
        samples scripts bench benches benchmark benchmarks migrations templates sandbox playground";
    const MARKS: [&str; 7] = [".config.", ".d.ts", ".min.", ".pb.", "_pb2", "generated", ".gen."];
    is_foreign(path)
        || is_under(path, FOLDERS)
        || path.starts_with('.')
        || ["setup.py", "noxfile.py", "Gruntfile.js", "gulpfile.js"].contains(&name(path))
        || name(path).starts_with("playground.")
        || MARKS.iter().any(|mark| name(path).contains(mark))
}

pub(crate) fn is_code(path: &str) -> bool {
    const EXTENSIONS: &str = "py js jsx mjs cjs ts tsx mts cts vue svelte rs go java kt cs rb php \
        c cc cpp h swift";
    lists(EXTENSIONS, extension(path))
}

/// A file of test cases, by the naming conventions of the runners.
pub(crate) fn is_test(path: &str) -> bool {
    let stem = name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    const ENDINGS: [&str; 8] = ["_test", ".test", "-test", ".spec", "_spec", "Test", "Tests", "IT"];
    stem.starts_with("test_")
        || matches!(stem, "test" | "tests")
        || ENDINGS.iter().any(|ending| stem.ends_with(ending))
        || is_under(path, "__tests__")
}

/// A test, or a file that is kept with the tests.
pub(crate) fn serves_tests(path: &str) -> bool {
    let mut words = folder(path).split(['/', '-', '_', '.']).map(str::to_ascii_lowercase);
    is_test(path)
        || words
            .any(|word| matches!(&*word, "test" | "tests" | "spec" | "testing" | "e2e" | "mocks"))
}
