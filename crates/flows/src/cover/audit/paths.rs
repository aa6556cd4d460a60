//! Which changes are to tests alone.

use truegreen_core::Files;
use truegreen_core::facts::Role;
use truegreen_core::paths::{extension, name};
use truegreen_syntax::imports::{Family, Graph};
use truegreen_syntax::{analyse, role};
use truegreen_system::{Content, Difference};

/// Agents, build tools and Git obey files of these names, even in a test folder.
const OBEYED: &str = "agents.md claude.md gemini.md dockerfile containerfile codeowners build \
    build.bazel jenkinsfile justfile";
const SETTINGS: [&str; 6] = ["yml", "yaml", "json", "toml", "ini", "cfg"];

/// What makes a change more than one to tests, to follow its path.
pub(super) fn objection(change: &Difference) -> Option<&'static str> {
    let path = &change.path;
    let is_odd = |it: char| it.is_control() || it == '\\' || it > '\u{10_0000}';
    match role(path) {
        _ if path.contains(is_odd) => Some("has a name that not every system can hold"),
        role if role.is_for_tests() && !is_settings(path) => None,
        Role::Source if extension(path) == "rs" => {
            let sides = production(path, &change.before).zip(production(path, &change.after));
            let is_same = sides.is_some_and(|(before, after)| are_alike(&before, &after));
            (!is_same).then_some("was changed outside its `#[cfg(test)]` items")
        }
        _ => Some("is not a test, a test helper or a fixture"),
    }
}

/// A source file that imports the changed one, which then only has a test's path, as `ab_test.py` may.
pub(super) fn importer<'a>(change: &Difference, baseline: &'a dyn Files) -> Option<&'a str> {
    let path = &*change.path;
    // The other languages' build tools keep test code from the product themselves.
    let family = Family::of(path).filter(|it| matches!(it, Family::Python | Family::JavaScript))?;
    if analyse(path, &baseline.text(path)?).is_some_and(|facts| !facts.tests.is_empty()) {
        return None;
    }
    let graph = Graph::new(baseline);
    let sources = baseline.paths().iter().map(String::as_str);
    sources.filter(|it| role(it) == Role::Source && Family::of(it) == Some(family)).find(|source| {
        graph.imports(source).into_iter().flatten().any(|import| import.files() == [path])
    })
}

fn is_settings(path: &str) -> bool {
    let name = name(path).to_ascii_lowercase();
    let folder = path.rsplit('/').nth(1);
    path.split('/').any(|part| part.starts_with('.'))
        || OBEYED.split_whitespace().any(|obeyed| obeyed == name)
        || name.starts_with("docker-compose")
        // `specs/openapi.yaml` specifies the product.
        || matches!(folder, Some("spec" | "specs")) && SETTINGS.contains(&extension(path))
}

/// The stretches between a file's test items. `None` if it cannot be read exactly.
fn production<'a>(path: &str, side: &'a Option<Content>) -> Option<Vec<&'a [u8]>> {
    let Some(content) = side else { return Some(Vec::new()) };
    let text = str::from_utf8(&content.bytes).ok()?;
    // The replay knows where items begin, but also takes a module for tests by its name alone.
    let marked = analyse(path, text)?.test_regions;
    let items = truegreen_replay::inline_tests(path, text).into_iter();
    let (mut stretches, mut from) = (Vec::new(), 0);
    for item in items.filter(|item| marked.iter().any(|region| region.end == item.end)) {
        stretches.extend(content.bytes.get(from..item.start));
        from = item.end;
    }
    stretches.extend(content.bytes.get(from..));
    Some(stretches.into_iter().map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).collect())
}

/// Equal byte for byte, but for the white space where either side has a break.
fn are_alike(before: &[&[u8]], after: &[&[u8]]) -> bool {
    let mut waiting = [before.iter(), after.iter()];
    let mut rest: [&[u8]; 2] = [&[], &[]];
    loop {
        for (rest, waiting) in rest.iter_mut().zip(&mut waiting) {
            *rest = match rest.trim_ascii_start() {
                [] => waiting.next().copied().unwrap_or_default(),
                more => more,
            };
        }
        let common = rest[0].len().min(rest[1].len());
        if common == 0 || rest[0][..common] != rest[1][..common] {
            return rest[0] == rest[1];
        }
        rest = rest.map(|rest| &rest[common..]);
    }
}
