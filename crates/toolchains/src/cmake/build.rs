//! Configuring and building, in a folder of our own.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Location, Report, TestResult, digest, pattern};
use truegreen_reports::lines;

use crate::layout::{file_name, files_below};
use crate::script::quote;
use crate::{Invocation, Runner, Site, backdated};

const INSTRUMENTING: &str = "coverage.cmake";
/// Where the commands that are shown to people build.
pub(super) const USUAL_FOLDER: &str = "build";

static CMAKE_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^CMake Error at (.+?):([0-9]+).*:\n((?:  .*\n?)+)"));

#[derive(Clone, Default)]
pub(super) struct Project {
    /// The tier's files, from its root.
    pub sources: Vec<String>,
    /// What the shell runs first.
    pub setup: Vec<String>,
    /// For configuring, each quoted.
    pub flags: Vec<String>,
    /// For a generator that builds several.
    pub configuration: Option<String>,
    /// Changes when the compilers or their flags do, which CMake looks up only once.
    pub compilers: String,
}

impl Project {
    /// `folder` and `more` are for the shell.
    pub(super) fn line(&self, folder: &str, more: Option<String>) -> String {
        let flags = self.flags.iter().chain(&more).map(|flag| format!(" {flag}"));
        let configure = format!("cmake -S . -B {folder}{}", String::from_iter(flags));
        let configuration = self.configuration.iter().map(|it| format!(" --config {}", quote(it)));
        let build = format!("cmake --build {folder}{}", String::from_iter(configuration));
        self.setup.iter().cloned().chain([configure, build]).collect::<Vec<_>>().join(" && ")
    }

    /// Each kind of tree has one that is instrumented, and one that is not.
    pub(super) fn folder(site: &Site<'_>, is_covered: bool) -> PathBuf {
        site.cache.join(if is_covered { "cmake-covered" } else { "cmake" })
    }

    /// Goes on to `then` if the build succeeds.
    pub(super) fn invocation(&self, site: &Site<'_>, is_covered: bool, then: &str) -> Invocation {
        let path = Self::folder(site, is_covered);
        let folder = quote(&path.to_string_lossy());
        let more =
            is_covered.then(|| format!("-DCMAKE_PROJECT_INCLUDE={}", site.out_file(INSTRUMENTING)));
        let mark = self.mark(site);
        let is_sound = path.join(&mark).exists()
            && !backdated::has_source(site, &self.sources, &files_below(&path, ".o"));
        let clearing = format!("rm -rf {folder} && mkdir -p {folder} && : > {folder}/{mark} && ");
        // Without a number, `make` would start every compiler at once.
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        let line = format!(
            "export CMAKE_BUILD_PARALLEL_LEVEL=\"${{CMAKE_BUILD_PARALLEL_LEVEL:-{jobs}}}\"\n{}{}{then}",
            if is_sound { "" } else { &clearing },
            self.line(&folder, more),
        );
        Invocation::new(line).with_file(INSTRUMENTING, include_str!("coverage.cmake")).transcribed()
    }

    /// A folder keeps options, tests and programs that its project no longer has. It therefore
    /// serves only the tree, the tools and the CMake files with which it was begun.
    fn mark(&self, site: &Site<'_>) -> String {
        let root = site.on_disk.join(site.tier_root);
        let own = self.sources.iter().filter(|path| {
            ["CMakeLists.txt", "CMakePresets.json"].contains(&file_name(path))
                || path.ends_with(".cmake")
        });
        let texts = own.map(|path| std::fs::read(root.join(path)).unwrap_or_default());
        let texts = texts.map(|text| String::from_utf8_lossy(&text).into_owned());
        let place = [site.tree.display().to_string(), self.line("", None), self.compilers.clone()];
        format!(".truegreen-{}", digest(texts.chain(place)))
    }
}

pub(super) struct Build(pub Project);

impl Runner for Build {
    fn name(&self) -> &'static str {
        "cmake"
    }

    fn invocation(&self, site: &Site<'_>, _: &[&TestResult]) -> Invocation {
        self.0.invocation(site, false, "")
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        Report { diagnostics: errors(&site.transcript()), ..Report::default() }
    }
}

/// The compiler's and CMake's own. Much else that a build prints also starts with a place.
pub(super) fn errors(printed: &str) -> Vec<Diagnostic> {
    let compilers = printed.lines().filter(|line| line.contains(" error: "));
    let read = compilers.filter_map(|line| lines::read(line.as_bytes()).ok());
    let own = CMAKE_ERROR.captures_iter(printed).map(|found| {
        let message = found[3].split_whitespace().collect::<Vec<_>>().join(" ");
        Diagnostic::new("", true, &message, Some(Location::new(&found[1], found[2].parse().ok())))
    });
    let mut errors = Vec::from_iter(read.flat_map(|report| report.diagnostics).chain(own));
    // A parallel build reports them in any order, and a header's once for each file that includes it.
    errors.sort_by_cached_key(|it| {
        (it.location.as_ref().map(ToString::to_string), it.message.clone())
    });
    errors.dedup();
    errors
}
