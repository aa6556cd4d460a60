//! CMake: a tier for each outermost project that declares tests, built apart and run by CTest.

mod build;
mod ctest;
mod presets;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::paths::extension;
use truegreen_core::{Files, NotMeasured, Step, StepKind, pattern};

use self::build::{Build, Project, USUAL_FOLDER};
use self::ctest::CTest;
use crate::layout::{self, Folder, file_name, is_inside};
use crate::script::{make, parse, quote};
use crate::{Detected, Ecosystem, ToolStep};

const NAME: &str = "cmake";
const LISTS: &str = "CMakeLists.txt";

static PROJECT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mi)^[ \t]*project\s*\("));
static TESTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mi)^[ \t]*(?:enable_testing\s*\(|include\s*\(\s*CTest\s*\))"));
/// An option such as `BUILD_TESTS` or `SHOP_TEST`. One such as `SHOP_FUZZ_TESTS` asks for more than tests.
static TEST_SWITCH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mi)^[ \t]*(?:cmake_dependent_)?option\s*\(\s*((?:(?:\w+_)?(?:BUILD|ENABLE|WITH)_?|([a-z0-9]+)_)(?:UNIT_?)?TEST(?:S|ING)?)\s",
    )
});
/// Before `_TESTS`, these words name a kind of test or turn tests off, and no project.
const NO_PROJECT: [&str; 12] = [
    "NO",
    "SKIP",
    "DISABLE",
    "WITHOUT",
    "OMIT",
    "INSTALL",
    "FUZZ",
    "PERF",
    "SLOW",
    "LONG",
    "GPU",
    "INTEGRATION",
];

pub(crate) struct CMake;

impl Ecosystem for CMake {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &[NAME]
    }

    /// Without tests, it is often the native part of a package that only another tool can build.
    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let mut all = layout::folders_with(files, |name| name == LISTS);
        all.retain(|root| {
            files.text(&layout::join(root, LISTS)).is_some_and(|text| PROJECT.is_match(&text))
                && !root.split('/').any(|part| ["deps", "extern", "external"].contains(&part))
        });
        let outermost = all.iter().filter(|root| !all.iter().any(|outer| is_inside(root, outer)));
        outermost.filter(|root| TESTING.is_match(&scripts(files, root))).cloned().collect()
    }

    fn detect(&self, folder: &Folder<'_>, _: Option<&str>) -> Detected {
        let mut detected = Detected::default();
        let scripts = scripts(folder.files, folder.root);
        let mut runner = CTest {
            project: Project {
                sources: layout::paths_under(folder.files, folder.root)
                    .map(str::to_owned)
                    .collect(),
                flags: test_switches(&scripts),
                compilers: self.stamp(folder),
                ..Project::default()
            },
            flags: Vec::new(),
        };
        detected.not_measured.extend(follow_preset(folder, &mut runner));
        follow_makefile(folder, &mut runner);

        let remedy = "get CMake 3.21 or later from https://cmake.org/download";
        let missing = [NAME, "ctest"].iter().find_map(|program| folder.lacks(program, remedy));
        let missing = missing.or_else(|| presets::fault(folder));
        let has_tests = TESTING.is_match(&scripts);
        if missing.is_none() || !has_tests {
            let step = Step::new("build", StepKind::Build, runner.project.line(USUAL_FOLDER, None));
            let build = ToolStep::new(Some(NAME), step, Build(runner.project.clone()));
            detected.add(ToolStep { blocks: true, missing: missing.clone(), ..build });
        }
        if has_tests {
            let shown = runner.shown(&[]);
            let has_gcov = ["gcov", "llvm-cov"].iter().any(|it| folder.machine.which(it).is_some());
            let covered = format!("export CFLAGS=--coverage CXXFLAGS=--coverage && {shown}");
            let step = ToolStep::new(Some(NAME), Step::new("test", StepKind::Test, shown), runner);
            detected.add(ToolStep { missing, ..step }.covered_as(has_gcov.then_some(covered)));
            if !has_gcov {
                detected
                    .lacks_coverage("install gcov, which comes with GCC, or llvm-cov".to_owned());
            }
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        let words = || path.split(['/', '_', '.', '-']);
        ["c", "cc", "cpp", "cxx"].contains(&extension(path))
            && words().any(|word| ["test", "tests", "unittest"].contains(&word))
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let machine = folder.machine;
        let programs = [NAME, "cc", "c++"].into_iter().filter_map(|name| machine.which(name));
        let variables = ["CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "CMAKE_GENERATOR"];
        let variables = variables.map(|name| machine.var(name).unwrap_or_default());
        truegreen_core::digest(programs.map(|file| layout::file_stamp(&file)).chain(variables))
    }
}

/// The text of the top list and of the modules that it may include. CTest starts only from there.
fn scripts(files: &dyn Files, root: &str) -> String {
    let is_top =
        |path: &&str| *path == LISTS || path.starts_with("cmake/") && path.ends_with(".cmake");
    let own = layout::paths_under(files, root).filter(is_top);
    own.filter_map(|path| files.text(&layout::join(root, path))).collect::<Vec<_>>().join("\n")
}

/// Many projects build their tests only when asked.
fn test_switches(scripts: &str) -> Vec<String> {
    let switches = TEST_SWITCH.captures_iter(scripts).filter(|found| {
        found.get(2).is_none_or(|word| !NO_PROJECT.contains(&&*word.as_str().to_uppercase()))
    });
    let flags = switches.map(|found| format!("-D{}=ON", &found[1]));
    flags.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Returns what choosing one preset has left out.
fn follow_preset(folder: &Folder<'_>, runner: &mut CTest) -> Option<NotMeasured> {
    let choice = presets::choose(folder)?;
    runner.project.flags.insert(0, format!("--preset {}", quote(&choice.name)));
    runner.project.setup = choice.variables;
    runner.project.configuration = choice.configuration;
    runner.flags = choice.test_flags;
    let why = format!(
        "{} was chosen; a step in truegreen.toml can run another: {}",
        choice.title,
        choice.others.join(", ")
    );
    (!choice.others.is_empty()).then(|| NotMeasured::new("the other CMake presets", why))
}

/// Takes the definitions and CTest's flags from `make test`, and leaves it its build folder.
fn follow_makefile(folder: &Folder<'_>, runner: &mut CTest) {
    let (calls, _) = make::calls_of(folder, |words| {
        words.iter().position(|word| file_name(word) == "ctest").map(|at| at + 1)
    });
    let Some(call) = calls.into_iter().next() else { return };
    for command in call.setup.iter().filter_map(|line| parse(line)).flatten() {
        let definitions = command.words.iter().filter(|word| word.value.starts_with("-D"));
        match command.program() {
            "export" => runner.project.setup.push(command.text.clone()),
            NAME => runner.project.flags.extend(definitions.map(|word| word.raw.clone())),
            _ => {}
        }
    }
    let call = call.without(&["--output-on-failure", "--stop-on-failure", "--rerun-failed"]);
    let ours = ["--test-dir", "--preset", "--output-junit", "--repeat", "--no-tests"];
    runner.flags.extend(call.without_options(&ours).arguments);
}
