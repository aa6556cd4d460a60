//! How each runner tries mutants: few tests, and no further than the first failure.

mod selection;
mod stopping;
mod switch;

use std::path::Path;

pub use selection::{Labelled, Roster, knows_company, request, selection};
use serde_json::json;
pub use switch::{Journal, Runtime, Setting, Switchboard};
use truegreen_core::mutation::Language;
use truegreen_core::{Files, StepKind, StepRun, TestResult, paths};

use crate::{Invocation, Machine, Site, ToolStep, quote};

/// Cargo's options that choose what to test.
const TARGETS: [&str; 6] = ["--doc", "--lib", "--bin", "--test", "--example", "--all-targets"];

/// Signs that one test may be handed what the code worked out for another.
const MEMORIES: [&str; 7] =
    ["lru_cache", "@cache", "functools.cache", "OnceLock", "OnceCell", "Lazy", "lazy_static"];

/// One run of a step in a tree with mutants.
pub struct Trying<'a> {
    pub board: &'a Switchboard,
    /// Empty for all.
    pub only: &'a [&'a TestResult],
    pub stops_early: bool,
    pub is_recording: bool,
    /// The socket at which a runner that [`can_stay`] is to call in after this run.
    pub stays: Option<&'a Path>,
    /// Whether the code is as it was for the recording.
    pub is_as_recorded: bool,
    /// For each process, as is the next.
    pub most_bytes: u64,
    /// Ends a looping test that has left its process group, should truegreen be killed.
    pub most_cpu_seconds: u64,
}

impl Trying<'_> {
    pub fn invocation(&self, step: &ToolStep, site: &Site<'_>) -> Invocation {
        let prebuilt = self.is_as_recorded.then(|| step.runner.prebuilt(site, self)).flatten();
        let mut invocation = match prebuilt {
            Some(invocation) => invocation,
            None => self.adapted(step, step.runner.invocation(site, self.only)),
        };
        // Unlike a limit on address space, this lets V8 and Go reserve what they never touch.
        let (kilobytes, seconds) = (self.most_bytes / 1024, self.most_cpu_seconds);
        let limits = format!("{{ ulimit -d {kilobytes}; ulimit -t {seconds}; ulimit -c 0; }}");
        let line = match self.stops_early && self.only.len() != 1 {
            true => stopping::around(step.runner.name(), invocation.launched(), site),
            false => invocation.launched(),
        };
        invocation.line = format!("{limits} 2>/dev/null\n{line}");
        invocation.launcher = None;
        invocation
    }

    fn adapted(&self, step: &ToolStep, mut invocation: Invocation) -> Invocation {
        let (runner, line) = (step.runner.name(), &mut invocation.line);
        let stop = stopping::FLAGS.iter().find(|(name, ..)| self.stops_early && *name == runner);
        if let Some((_, going_on, stopping)) = stop {
            swap_last(line, going_on, &format!(" {stopping}"));
        }
        let is_doctest = |test: &&TestResult| test.suite.ends_with("::doc/");
        let needs_no_doctest = !self.only.is_empty() && !self.only.iter().any(is_doctest);
        let probe = |name| self.board.quoted(name);
        match runner {
            "pytest" => line.push_str(" -p truegreen_trial_pytest"),
            "unittest" => swap_last(line, "-m truegreen_unittest", "-m truegreen_trial_unittest"),
            "jest" => {
                *line += &format!(" --coverage=false --reporters={}", probe("jest-reporter.cjs"));
            }
            "mocha" => *line += &format!(" --require={}", probe("mocha-hooks.cjs")),
            "node:test" => {
                let words = "--test-reporter=spec";
                swap_last(
                    line,
                    words,
                    &format!("--require {} {words}", probe("node-test-watch.cjs")),
                );
            }
            "go test" => {
                let keep = quote(&format!("-exec=sh {}", probe("go-keep.sh")));
                let keep = if self.is_recording && !line.contains("-exec") { &keep } else { "" };
                swap_last(line, " -json", &format!(" -vet=off {keep} -json"));
            }
            "vitest" if !line.contains("--coverage") => line.push_str(" --coverage.enabled=false"),
            // rustdoc takes longer to find that it has nothing to run than most tests take.
            "libtest" if needs_no_doctest && !TARGETS.iter().any(|flag| line.contains(flag)) => {
                swap_last(line, "--message-format", "--tests --message-format");
            }
            _ => {}
        }
        if can_fork(step) {
            invocation.search_paths.push(("PYTHONPATH", self.board.folder.clone()));
        }
        if self.stays.is_some() && runner == "vitest" {
            invocation.line += &format!(" --reporter={}", probe("vitest-reporter.mjs"));
        }
        // Both are set in any case, as the project's tests may themselves run under a trial.
        invocation
            .with_env("TRUEGREEN_STOPS", if self.stops_early { "1" } else { "" })
            .with_env("TRUEGREEN_STAY", self.stays.unwrap_or(Path::new("")))
    }
}

fn swap_last(line: &mut String, words: &str, others: &str) {
    if let Some(start) = line.rfind(words) {
        line.replace_range(start..start + words.len(), others);
    }
}

/// Whether the step's runner can stay after its run, to be forked for each mutant.
pub fn can_fork(step: &ToolStep) -> bool {
    matches!(step.runner.name(), "pytest" | "unittest")
}

/// Whether the step's runner can stay after a run, to take each further one as a [`request`].
pub fn can_stay(step: &ToolStep) -> bool {
    matches!(step.runner.name(), "vitest" | "jest")
}

/// Whether a probe skipped tests after a failure that the runner then let pass, as on a retry.
pub fn has_stopped_for_nothing(site: &Site<'_>, run: &StepRun) -> bool {
    run.exited_cleanly() && site.out.join("stopped").exists()
}

/// Asks a runner that [`can_fork`] for a number of workers at a socket, and to watch for other copies of the `wired` files.
pub fn with_forks<'a>(
    invocation: Invocation,
    workers: Option<(&Path, usize)>,
    wired: impl Iterator<Item = &'a str>,
    files: &dyn Files,
) -> Invocation {
    let modules: serde_json::Map<_, _> =
        wired.map(|path| (path.to_owned(), python_module(path, files).into())).collect();
    let (socket, workers) = workers.map(|(at, count)| (at.to_string_lossy(), count)).unzip();
    let orders = json!({"socket": socket, "workers": workers, "modules": modules});
    invocation.with_env("TRUEGREEN_FORKS", orders.to_string())
}

fn python_module(path: &str, files: &dyn Files) -> String {
    let mut top = paths::folder(path);
    while !top.is_empty() && files.contains(&paths::join(top, "__init__.py")) {
        top = paths::folder(top);
    }
    let inner = path[top.len()..].trim_start_matches('/').trim_end_matches(".py");
    inner.trim_end_matches("/__init__").replace('/', ".")
}

/// Whether a step runs tests that may run code in `language`. `None` stands for any other.
pub fn may_test(step: &ToolStep, language: Option<Language>) -> bool {
    let ecosystem = language.map(|language| match language {
        Language::Python => "python",
        Language::JavaScript => "node",
        Language::Rust => "rust",
        Language::Go => "go",
    });
    step.is_test() && (step.ecosystem.is_none() || step.ecosystem == ecosystem)
}

/// The steps that tell whether `language` compiles, for a test step whose own report would not.
pub fn compilers(
    step: &ToolStep,
    language: Language,
    (files, root): (&dyn Files, &str),
    machine: &dyn Machine,
) -> Vec<ToolStep> {
    let toolchain = match language {
        Language::Rust if step.ecosystem.is_none() => "cargo",
        Language::Go if step.ecosystem.is_none() => "go",
        _ => return Vec::new(),
    };
    let mut steps = crate::detect_at(files, (root, Some(toolchain)), &[], machine).steps;
    steps.retain(|found| found.step.kind == StepKind::Build);
    steps
}

/// Whether a failure of a suite is a compiler's, which a runner reports as any other.
pub fn is_compile_error(failure: &TestResult) -> bool {
    failure.scope == truegreen_core::Scope::Build
        || (!failure.is_case() && failure.message().contains("error TS"))
}

/// Whether a file is a Rust build script or macro, which has run before any switch is set.
pub fn runs_in_the_compiler(path: &str, files: &dyn Files) -> bool {
    let folders = || Path::new(path).ancestors().filter_map(Path::to_str);
    let manifest = || folders().find_map(|folder| files.text(&paths::join(folder, "Cargo.toml")));
    let is_of_macros = |manifest: String| manifest.replace(' ', "").contains("proc-macro=true");
    Language::of(path) == Some(Language::Rust)
        && (paths::name(path) == "build.rs" || manifest().is_some_and(is_of_macros))
}

/// Whether the tests that reach a file's line may not be all that depend on it.
pub fn may_remember(text: &str) -> bool {
    MEMORIES.iter().any(|sign| text.contains(sign))
}

/// Whether `output`, which source control ignores, may be a compiled copy of the source at `path`.
pub fn may_be_built_from(output: &str, path: &str) -> bool {
    let stem = |path| paths::name(path).split('.').next();
    [output, path].into_iter().all(|it| Language::of(it) == Some(Language::JavaScript))
        && (stem(output) == stem(path) || stem(output) == Some("index"))
}

#[cfg(test)]
mod tests {
    use truegreen_core::MemoryFiles;

    #[test]
    fn a_module_is_named_from_the_top_of_its_package() {
        let files: MemoryFiles = ["src/shop/__init__.py", "src/shop/tax/__init__.py"]
            .map(|it| (it, ""))
            .into_iter()
            .collect();
        for (path, name) in [
            ("src/shop/tax/vat.py", "shop.tax.vat"),
            ("src/shop/__init__.py", "shop"),
            ("tool.py", "tool"),
        ] {
            assert_eq!(super::python_module(path, &files), name);
        }
    }
}
