//! Solutions and project files: which there are, and which of them hold the others.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::paths::extension;
use truegreen_core::{Files, pattern};

use crate::layout::{and_above, file_name, folder_of, is_aside, join, paths_under};

pub(super) const PROJECTS: [&str; 3] = ["csproj", "fsproj", "vbproj"];
pub(super) const SOLUTIONS: [&str; 2] = ["slnx", "sln"];

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
/// As both kinds of solution list a project, and as one project refers to another.
static PROJECT_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:<ProjectReference\s[^>]*?Include\s*=\s*|<Project\s[^>]*?Path\s*=\s*|Project\(.*, )["']([^"'\n]+\.(?:cs|fs|vb)proj)["']"#,
    )
});
static TEST_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"<istestproject>\s*true|["'](?:microsoft\.net\.test\.sdk|mstest(?:\.sdk)?|nunit3testadapter|tunit|xunit\.runner\.visualstudio|xunit\.v3(?:\.mtp[^"']*)?)["'/]"#,
    )
});

/// A solution, or a project that nothing else lists.
pub(super) struct Entry {
    /// From the project's root, as are all paths here.
    pub path: String,
    /// All that building it builds.
    pub projects: BTreeSet<String>,
    /// Those whose tests `dotnet test` would run.
    pub tests: BTreeSet<String>,
}

impl Entry {
    fn read(files: &dyn Files, path: &str) -> Self {
        let own = if is_solution(path) { listed(files, path) } else { vec![path.to_owned()] };
        let tests = own.iter().filter(|path| holds_tests(files, path)).cloned().collect();
        let (mut projects, mut open) = (BTreeSet::new(), own);
        while let Some(project) = open.pop() {
            if projects.insert(project.clone()) {
                open.extend(listed(files, &project));
            }
        }
        Self { path: path.to_owned(), projects, tests }
    }

    pub(super) fn is_solution(&self) -> bool {
        is_solution(&self.path)
    }

    /// The innermost folder that holds it and all its projects.
    pub(super) fn span(&self) -> &str {
        let holds_all =
            |folder: &&str| self.projects.iter().all(|path| Path::new(path).starts_with(folder));
        and_above(folder_of(&self.path)).find(holds_all).unwrap_or_default()
    }
}

fn is_solution(path: &str) -> bool {
    SOLUTIONS.contains(&extension(path))
}

/// The entries in and below `root`. Those with the most test projects come first.
pub(super) fn entries(files: &dyn Files, root: &str) -> Vec<Entry> {
    let is_entry = |path: &&str| is_solution(path) || PROJECTS.contains(&extension(path));
    let found = paths_under(files, root).filter(is_entry).filter(|path| !is_aside(path));
    let mut all = Vec::from_iter(found.map(|path| Entry::read(files, &join(root, path))));
    // A solution of C++ projects, or one that is only a folder view, has nothing for `dotnet`.
    all.retain(|entry| !entry.projects.is_empty());
    let tested: BTreeSet<String> =
        all.iter().filter(|it| it.is_solution()).flat_map(|it| it.tests.clone()).collect();
    let built = all.iter().flat_map(|it| it.projects.iter().filter(|path| **path != it.path));
    let built: BTreeSet<String> = built.cloned().collect();
    all.retain(|entry| match entry.tests.contains(&entry.path) {
        true => !tested.contains(&entry.path),
        false => !built.contains(&entry.path),
    });
    all.sort_by_key(|entry| {
        let size = (entry.tests.len(), entry.projects.len(), extension(&entry.path) == "slnx");
        std::cmp::Reverse(size)
    });
    all
}

/// The projects that a file names, and that exist.
fn listed(files: &dyn Files, path: &str) -> Vec<String> {
    let text = text(files, path);
    let named = PROJECT_PATH.captures_iter(&text).map(|found| {
        let relative = found[1].replace("$(MSBuildThisFileDirectory)", "").replace('\\', "/");
        join(folder_of(path), &relative)
    });
    named.filter(|path| files.contains(path)).collect()
}

fn text(files: &dyn Files, path: &str) -> String {
    COMMENT.replace_all(&files.text(path).unwrap_or_default(), "").into_owned()
}

/// Whether it is of the kind that Visual Studio wrote for the .NET Framework.
pub(super) fn is_legacy(files: &dyn Files, project: &str) -> bool {
    let text = text(files, project);
    text.contains("<TargetFrameworkVersion>") && !text.contains("Sdk=")
}

/// Shared settings often add the test packages to each project that is named as one of tests.
fn holds_tests(files: &dyn Files, project: &str) -> bool {
    let stem = file_name(project).rsplit_once('.').map_or("", |(stem, _)| stem);
    ["Tests", ".Test", ".Specs"].iter().any(|end| stem.ends_with(end))
        || TEST_MARK.is_match(&text(files, project).to_lowercase())
}

/// A project's text and that of the settings above it, in lower case, as MSBuild ignores case.
pub(super) fn settings(files: &dyn Files, project: &str) -> String {
    let shared = and_above(folder_of(project)).flat_map(|folder| {
        ["Directory.Build.props", "Directory.Build.targets"].map(|name| join(folder, name))
    });
    let paths = std::iter::once(project.to_owned()).chain(shared);
    paths.map(|path| text(files, &path).to_lowercase()).collect()
}
