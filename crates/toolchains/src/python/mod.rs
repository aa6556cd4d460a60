//! Python: pytest, unittest and Django's runner, on the project's own interpreter.

mod choice;
mod compiled;
mod dependencies;
mod django;
mod environment;
mod linters;
mod pytest;
#[cfg(test)]
mod tests;
mod unittest;
mod workspace;

use environment::Environment;
use truegreen_core::{Files, NotMeasured};

use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name, lookup};
use crate::script::Call;
use crate::{Detected, Ecosystem, Invocation, Site, coverage};

pub(crate) use self::pytest::settings as pytest_settings;

const NAME: &str = "python";

/// How a person runs a module under coverage.py as our probe does.
const UNDER_COVERAGE: &str = "coverage run --branch -m";

/// Modules at a project's root that its tools run.
const TOOLING: [&str; 6] =
    ["conftest.py", "fabfile.py", "manage.py", "noxfile.py", "setup.py", "versioneer.py"];

pub(crate) struct Python;

impl Ecosystem for Python {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["pytest", "unittest", "django"]
    }

    /// An inner project is a tier only where the one around it does not run its tests.
    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let manifests = [
            "pyproject.toml",
            "setup.py",
            "setup.cfg",
            "pytest.ini",
            "tox.ini",
            "requirements.txt",
            "Pipfile",
            "manage.py",
        ];
        let mut all = layout::folders_with(files, |name| manifests.contains(&name));
        all.retain(|root| !matches!(file_name(root), "test" | "tests"));
        let mut roots: Vec<String> = Vec::new();
        for root in &all {
            if !roots.iter().filter(|outer| layout::is_inside(root, outer)).any(|outer| {
                workspace::is_tested_from(files, root, outer, has_own_tests(files, outer, &all))
            }) {
                roots.push(root.clone());
            }
        }
        roots
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        workspace::manifest(folder)
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let environment = Environment::find(folder);
        let mut detected = linters::detect(folder, &environment);
        let has_tests = has_own_tests(folder.files, folder.root, folder.tiers);
        // Settings at a workspace's root may be there only for its members to inherit.
        let is_asked_for = workspace::members_apart(folder).is_empty()
            && (toolchain.is_some() || pytest::lists_test_paths(folder));
        if has_tests || is_asked_for {
            detected.absorb(choice::tests(folder, &environment, toolchain));
            if has_tox_commands(folder) {
                detected.not_measured.push(NotMeasured::new(
                    "tox",
                    "its environments, flags and variables are not used",
                ));
            }
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let name = file_name(path);
        name.ends_with("_test.py")
            || (name.starts_with("test_") && name.ends_with(".py"))
            || matches!(name, "test.py" | "tests.py")
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["htmlcov", "coverage.xml", "junit.xml", ".benchmarks"]
    }

    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &[
            "ImportError",
            "ModuleNotFoundError",
            "NameError",
            "AttributeError",
            "positional argument",
            "keyword argument",
            "keyword-only argument",
            "values for argument",
        ]
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        Environment::find(folder).stamp()
    }

    fn shared_dependencies(&self, files: &dyn Files, path: &str) -> Vec<String> {
        dependencies::declared(files, path)
    }

    fn unbuilt(&self, folder: &Folder<'_>, changed: &[&str]) -> Option<String> {
        compiled::unbuilt(folder, changed)
    }

    fn leak(&self, site: &Site<'_>) -> Option<String> {
        std::fs::read_to_string(site.out.join("redirect/leak")).ok()
    }

    /// Without a mount, editable installs still point at the working tree. A start-up hook turns them.
    fn isolate(&self, site: &Site<'_>, invocation: &mut Invocation) {
        if site.tree != site.project {
            invocation.files.push((
                "redirect/sitecustomize.py",
                include_str!("probes/sitecustomize.py").to_owned(),
            ));
            invocation.search_paths.insert(0, ("PYTHONPATH", site.out.join("redirect")));
            for (name, folder) in
                [("TRUEGREEN_WORKING_TREE", site.project), ("TRUEGREEN_SCRATCH_TREE", site.tree)]
            {
                invocation.env.push((name.to_owned(), folder.to_string_lossy().into_owned()));
            }
        }
    }
}

/// Where the project's own environment keeps its programs.
pub(crate) fn programs_folder(folder: &Folder<'_>) -> Option<std::path::PathBuf> {
    Some(environment::own(folder)?.join(crate::platform::VENV_PROGRAMS))
}

fn has_tox_commands(folder: &Folder<'_>) -> bool {
    folder.text("tox.ini").lines().any(|line| line.starts_with("commands"))
        || folder.has("tox.toml")
        || lookup(&folder.toml("pyproject.toml"), "tool.tox").is_some()
}

/// Whether `root` has test files outside the projects nested in it.
fn has_own_tests(files: &dyn Files, root: &str, roots: &[String]) -> bool {
    let nested: Vec<&String> =
        roots.iter().filter(|other| layout::is_inside(other, root)).collect();
    let mut tests = layout::paths_under(files, root)
        .filter(|path| Python.is_test_file(path) && !layout::is_aside(path));
    tests
        .any(|path| !nested.iter().any(|inner| layout::is_inside(&layout::join(root, path), inner)))
}

/// What every test run needs beside its line: our reporter, and the project's own source.
struct TestRun {
    base: Invocation,
    /// Whether the packages are under `src`, with nothing in them to compile.
    has_plain_src: bool,
    /// The files to measure even if no test imports them, one to a line.
    sources: String,
}

impl TestRun {
    fn new(folder: &Folder<'_>, environment: &Environment) -> Self {
        let is_src_package = folder.has("src/__init__.py")
            && lookup(&folder.toml("pyproject.toml"), "build-system").is_none();
        let has_plain_src =
            folder.has_folder("src") && !is_src_package && !folder.paths().any(compiled::is_source);
        let mut sources = coverage::sources(folder, &Python, &["py"]);
        let apart = workspace::members_apart(folder);
        sources.retain(|path| {
            !TOOLING.contains(path) && !apart.iter().any(|root| layout::is_inside(path, root))
        });
        let sources = Vec::from_iter(sources).join("\n");
        Self { base: environment.invocation(""), has_plain_src, sources }
    }

    /// A call that finds the same source when a person types it.
    fn by_hand(&self, call: &Call) -> Call {
        let mut call = call.clone();
        if self.has_plain_src {
            call.program.insert(0, "PYTHONPATH=src".to_owned());
        }
        call
    }

    fn with_coverage(&self, site: &Site<'_>, invocation: Invocation) -> Invocation {
        // Beside the tree's own cache, as the base and the change have most files in common.
        let records = format!("lcov-{}.json", &truegreen_core::digest([site.tier_root])[..8]);
        invocation
            .with_env("TRUEGREEN_LCOV_RECORDS", site.cache.with_file_name(records))
            .with_file("probes/truegreen_lcov.py", include_str!("probes/truegreen_lcov.py"))
            .with_file("probes/truegreen_coverage.py", include_str!("probes/truegreen_coverage.py"))
            .with_file("sources", &self.sources)
            .with_coverage_folder()
    }

    fn invocation(&self, site: &Site<'_>, line: String) -> Invocation {
        let mut invocation = Invocation { line, ..self.base.clone() }
            .with_env("COVERAGE_FILE", site.out.join("coverage"))
            .with_env("HYPOTHESIS_STORAGE_DIRECTORY", site.cache.join("hypothesis"))
            .with_file("probes/truegreen_events.py", include_str!("probes/truegreen_events.py"));
        invocation.search_paths.push(("PYTHONPATH", site.out.join("probes")));
        if self.has_plain_src {
            // Otherwise a copy that was installed earlier would be tested in place of the source.
            invocation
                .search_paths
                .push(("PYTHONPATH", site.tree.join(site.tier_root).join("src")));
        }
        invocation
    }
}
