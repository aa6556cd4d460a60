//! Looking around a project's files.

use std::path::{Path, PathBuf};

use truegreen_core::Files;
pub(crate) use truegreen_core::paths::{folder as folder_of, join, name as file_name};

use crate::Machine;

/// Folders whose manifests and tests belong to something other than the project itself.
const ASIDE: [&str; 22] = [
    "__fixtures__",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "doc",
    "docs",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "fuzz",
    "node_modules",
    "playground",
    "samples",
    "template",
    "templates",
    "test-data",
    "testdata",
    "third_party",
    "vendor",
];

pub(crate) const JVM_EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];

/// One side's files, seen from a tier's root.
#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    pub files: &'a dyn Files,
    pub root: &'a str,
    pub machine: &'a dyn Machine,
    /// The roots of all the tiers of its ecosystem.
    pub tiers: &'a [String],
}

impl<'a> Folder<'a> {
    pub(crate) fn new(files: &'a dyn Files, root: &'a str, machine: &'a dyn Machine) -> Self {
        Self { files, root, machine, tiers: &[] }
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.files.contains(&join(self.root, path))
    }

    /// Whether the tier's root, or a folder above it, has the file.
    pub(crate) fn has_at_or_above(&self, path: &str) -> bool {
        and_above(self.root).any(|root| self.files.contains(&join(root, path)))
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        paths_under(self.files, &join(self.root, path)).next().is_some()
    }

    /// Empty for a file that is absent.
    pub(crate) fn text(&self, path: &str) -> String {
        self.files.text(&join(self.root, path)).unwrap_or_default()
    }

    /// Empty for a file that is absent or broken; the tool that owns it will say what is wrong.
    pub(crate) fn toml(&self, path: &str) -> toml::Table {
        self.text(path).parse().unwrap_or_default()
    }

    /// Null for a file that is absent or broken, likewise.
    pub(crate) fn json(&self, path: &str) -> serde_json::Value {
        json(&self.text(path))
    }

    /// The tier's own files, from its root.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        paths_under(self.files, self.root).filter(|path| !is_aside(path))
    }

    /// If `program` is not on PATH: that, and how to get it.
    pub(crate) fn lacks(&self, program: &str, remedy: &str) -> Option<String> {
        self.machine.which(program).is_none().then(|| format!("{program} is not on PATH; {remedy}"))
    }

    pub(crate) fn on_disk(&self) -> PathBuf {
        self.machine.project().join(self.root).components().collect()
    }

    /// The tier's folder on the disk, and those above it within the project.
    pub(crate) fn upwards(&self) -> Vec<PathBuf> {
        let on_disk = self.on_disk();
        let inside =
            on_disk.ancestors().take_while(|folder| folder.starts_with(self.machine.project()));
        inside.map(Path::to_owned).collect()
    }

    /// The lines of the project's CI files and task runners that hold `command`.
    pub(crate) fn mentions(&self, command: &str) -> Vec<String> {
        let workflows = paths_under(self.files, ".github/workflows")
            .map(|path| join(".github/workflows", path));
        let shared = [".gitlab-ci.yml", ".circleci/config.yml", ".pre-commit-config.yaml"]
            .map(str::to_owned);
        let own = ["Makefile", "justfile", "Justfile"].map(|name| join(self.root, name));
        let texts = workflows.chain(shared).chain(own).filter_map(|path| self.files.text(&path));
        let holds = |line: &&str| line.contains(command) && !line.trim_start().starts_with('#');
        texts
            .flat_map(|text| text.lines().filter(holds).map(str::to_owned).collect::<Vec<_>>())
            .collect()
    }
}

/// Comments and trailing commas are allowed. Null if it is broken.
pub(crate) fn json(text: &str) -> serde_json::Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
}

/// The paths under `folder`, from there.
pub(crate) fn paths_under<'a>(
    files: &'a dyn Files,
    folder: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let paths = files.paths();
    let start = paths.partition_point(|path| *path < prefix);
    paths[start..].iter().map_while(move |path| path.strip_prefix(&prefix))
}

/// A folder, and each one above it up to the project's root.
pub(crate) fn and_above(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

pub(crate) fn is_aside(path: &str) -> bool {
    // Below `src`, `com/example` is a package.
    let has_packages = JVM_EXTENSIONS.contains(&truegreen_core::paths::extension(path));
    let mut folders = folder_of(path).split('/').take_while(|it| !(has_packages && *it == "src"));
    folders.any(|folder| ASIDE.contains(&folder) || folder.starts_with('.'))
}

pub(crate) fn is_inside(path: &str, folder: &str) -> bool {
    path != folder && Path::new(path).starts_with(folder)
}

/// The folders that hold a manifest, outermost first. One under a test folder is a fixture.
pub(crate) fn folders_with(files: &dyn Files, is_manifest: impl Fn(&str) -> bool) -> Vec<String> {
    let is_fixture = |folder: &str| {
        folder_of(folder).split('/').any(|part| matches!(part, "test" | "tests" | "__tests__"))
    };
    let manifests =
        files.paths().iter().filter(|path| is_manifest(file_name(path)) && !is_aside(path));
    let mut folders: Vec<String> = manifests.map(|path| folder_of(path).to_owned()).collect();
    folders.retain(|folder| !is_fixture(folder));
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// Changes when the file is replaced.
pub(crate) fn file_stamp(file: &Path) -> String {
    let found = file.metadata().ok();
    format!(
        "{:?} {:?}",
        dunce::canonicalize(file).ok(),
        found.map(|found| (found.len(), found.modified().ok()))
    )
}

/// The names in a folder on the disk, sorted.
pub(crate) fn listing(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort_unstable();
    names
}

/// The files with that ending in or below a folder on the disk, sorted. Links are not followed.
pub(crate) fn files_below(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let below = |name: String| match folder.join(&name) {
        inner if inner.is_dir() && !inner.is_symlink() => files_below(&inner, ending),
        file => Vec::from_iter(name.ends_with(ending).then_some(file)),
    };
    listing(folder).into_iter().flat_map(below).collect()
}

/// The string, or the list of them, at a dotted key.
pub(crate) fn strings<'a>(
    table: &'a toml::Table,
    key: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let listed = |value: &'a toml::Value| {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    };
    lookup(table, key).into_iter().flat_map(listed).filter_map(toml::Value::as_str)
}

/// The value at a dotted key.
pub(crate) fn lookup<'a>(table: &'a toml::Table, key: &str) -> Option<&'a toml::Value> {
    let mut parts = key.split('.');
    let first = table.get(parts.next()?)?;
    parts.try_fold(first, |value, part| value.get(part))
}
