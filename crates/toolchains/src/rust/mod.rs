//! Rust: a tier per package, built and tested by Cargo or nextest, with Clippy where it is used.

mod cargo;
mod clippy;
mod coverage;
mod nextest;
mod share;
pub(crate) mod workspace;

use truegreen_core::{Files, Report, Step, StepKind};

use self::cargo::{CargoTest, Compile};
use self::share::Share;
use crate::graph::Manifest;
use crate::layout::{self, Folder, lookup};
use crate::runner::ByExitCode;
use crate::script::{Call, Word, each_of, make, quote};
use crate::{Detected, Ecosystem, Invocation, Runner, Site, ToolStep};

const NAME: &str = "rust";

pub(crate) struct Rust;

#[derive(Clone, Copy, PartialEq)]
enum Harness {
    Cargo,
    Nextest,
}

impl Ecosystem for Rust {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["cargo", "nextest"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let mut roots: Vec<String> = Vec::new();
        for root in layout::folders_with(files, |name| name == "Cargo.toml") {
            let is_workspace = || {
                files
                    .text(&layout::join(&root, "Cargo.toml"))
                    .is_some_and(|text| text.contains("[workspace]"))
            };
            if !roots.iter().any(|outer| layout::is_inside(&root, outer)) || is_workspace() {
                roots.push(root);
            }
        }
        roots
    }

    fn members(&self, folder: &Folder<'_>) -> Vec<String> {
        workspace::separable_members(folder)
    }

    fn is_root(&self, folder: &Folder<'_>) -> bool {
        folder.has("Cargo.toml")
    }

    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        workspace::manifest(folder)
    }

    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected {
        let manifest = folder.toml("Cargo.toml");
        let is_whole = manifest.contains_key("workspace")
            && lookup(&manifest, "workspace.default-members").is_none();
        let scope = Call {
            arguments: Vec::from_iter(is_whole.then(|| Word::plain("--workspace"))),
            ..Call::default()
        };
        let cargo = Cargo::of(folder);
        let mut detected = match &cargo.share {
            Some(share) if share.is_empty(folder) => Detected::default(),
            Some(share) => {
                tests(folder, toolchain, &Call { arguments: share.selection(), ..Call::default() })
            }
            None => tests(folder, toolchain, &scope),
        };
        if let Some(missing) = folder.lacks("cargo", "get it from https://rustup.rs") {
            detected.steps.retain(|found| found.step.name == "test");
            detected.not_measured.clear();
            detected.cannot_start(&missing);
            return detected;
        }
        // Clippy runs once, at the workspace's root.
        let workspace = workspace::root_of(folder);
        if !folder.tiers.iter().any(|root| root != folder.root && Some(root.as_str()) == workspace)
        {
            detected.absorb(clippy::detect(folder, &manifest, scope));
        }
        for step in &mut detected.steps {
            step.cache_root = workspace.map(str::to_owned);
            step.also_writes.extend(cargo.share.as_ref().map(Share::lock_file));
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        path.ends_with(".rs") && layout::file_name(layout::folder_of(path)) == "tests"
    }

    fn side_files(&self) -> &'static [&'static str] {
        &["Cargo.lock"]
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let machine = folder.machine;
        let version = machine
            .which("rustc")
            .and_then(|rustc| machine.ask(&rustc, &["-vV"], &folder.on_disk()));
        format!("{version:?} {:?}", machine.var("RUSTFLAGS"))
    }

    /// Cargo trusts modification times, so two trees that share a target folder run each other's
    /// binaries. Each kind of scratch tree gets its own, which is kept for the dependencies in it.
    fn isolate(&self, site: &Site<'_>, invocation: &mut Invocation) {
        let target = own_target(site, invocation);
        let manifest =
            |root: &str| std::fs::read_to_string(site.on_disk.join(root).join("Cargo.toml"));
        if manifest(site.tier_root).is_ok() {
            let mut above = layout::and_above(site.tier_root);
            let depth = above
                .position(|root| manifest(root).is_ok_and(|text| text.contains("[workspace]")));
            let link = format!(
                "[ -e {1}target ] || {{ mkdir -p {0} && ln -sfn {0} {1}target; }}",
                quote(&target),
                "../".repeat(depth.unwrap_or(0))
            );
            invocation.line = format!("{link}\n{}", invocation.line);
        }
    }
}

fn own_target(site: &Site<'_>, invocation: &mut Invocation) -> String {
    let target = site.cache.join("target").to_string_lossy().into_owned();
    invocation.env.extend(
        ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name.to_owned(), target.clone())),
    );
    target
}

/// What every call of Cargo needs.
#[derive(Clone)]
struct Cargo {
    /// Whether building in the usual place would leave files that nothing ignores.
    must_build_elsewhere: bool,
    share: Option<Share>,
    /// Changes when a build may leave binaries that the next one does not replace.
    shape: String,
}

impl Cargo {
    fn of(folder: &Folder<'_>) -> Self {
        let share = Share::of(folder);
        let folder = &Folder { root: workspace::root_of(folder).unwrap_or(folder.root), ..*folder };
        let ignores_target = |above: &std::path::PathBuf| {
            std::fs::read_to_string(above.join(".gitignore"))
                .is_ok_and(|patterns| patterns.contains("target"))
        };
        let is_settled = folder.on_disk().join("target").exists()
            || folder.machine.var("CARGO_TARGET_DIR").is_some();
        let has_tool = folder.machine.which("cargo-llvm-cov").is_some();
        let shape = if has_tool { coverage::shape(folder) } else { String::new() };
        let must_build_elsewhere = !is_settled && !folder.upwards().iter().any(ignores_target);
        Self { must_build_elsewhere, share, shape }
    }

    fn localised(&self, site: &Site<'_>, mut report: Report) -> Report {
        self.share.iter().for_each(|share| share.localise(&mut report, site.tier_root));
        report
    }

    fn invocation(&self, site: &Site<'_>, line: String) -> Invocation {
        let shared = self.share.as_ref().map(|share| share.apply(&line));
        let mut invocation = shared
            .unwrap_or_else(|| Invocation::new(line))
            .with_env("CARGO_TERM_COLOR", "never")
            .with_env("CARGO_TERM_QUIET", "false")
            .with_env("CARGO_TERM_VERBOSE", "false")
            .with_env("RUST_TEST_NOCAPTURE", "0")
            .with_env("INSTA_UPDATE", "no");
        if self.must_build_elsewhere && !site.is_scratch() {
            own_target(site, &mut invocation);
        }
        invocation
    }
}

fn cargo_step(
    name: &str,
    kind: StepKind,
    shown: String,
    runner: impl Runner + 'static,
) -> ToolStep {
    let step = ToolStep::new(Some(NAME), Step::new(name, kind, shown), runner);
    ToolStep { blocks: kind == StepKind::Build, ..step }
}

fn harness_in(words: &[&str]) -> Option<(Harness, usize)> {
    let cargo = words.iter().position(|word| layout::file_name(word) == "cargo")?;
    let command = cargo + 1 + usize::from(words.get(cargo + 1)?.starts_with('+'));
    match words.get(command..)? {
        ["test", ..] => Some((Harness::Cargo, command + 1)),
        ["nextest", "run", ..] => Some((Harness::Nextest, command + 2)),
        _ => None,
    }
}

fn tests(folder: &Folder<'_>, toolchain: Option<&str>, scope: &Call) -> Detected {
    let cargo = Cargo::of(folder);
    let has_nextest = folder.machine.which("cargo-nextest").is_some();
    let wanted =
        toolchain.map(|name| if name == "nextest" { Harness::Nextest } else { Harness::Cargo });
    let (mut calls, rest) =
        if cargo.share.is_some() { Default::default() } else { make::calls(folder, harness_in) };
    calls.retain(|(harness, _)| {
        wanted.map_or(has_nextest || *harness == Harness::Cargo, |wanted| wanted == *harness)
    });
    let default = |program: &str| Call { arguments: scope.arguments.clone(), ..Call::of(program) };
    if calls.is_empty() {
        let is_set_up = has_nextest && folder.has_at_or_above(".config/nextest.toml");
        calls = match wanted.unwrap_or(if is_set_up { Harness::Nextest } else { Harness::Cargo }) {
            Harness::Cargo => vec![(Harness::Cargo, default("cargo test"))],
            Harness::Nextest => vec![(Harness::Nextest, default("cargo nextest run"))],
        };
        // nextest leaves doctests out, and `--doc` is an error without a library.
        if calls[0].0 == Harness::Nextest && folder.paths().any(|path| path.ends_with("src/lib.rs"))
        {
            let mut doctests = default("cargo test");
            doctests.arguments.push(Word::plain("--doc"));
            calls.push((Harness::Cargo, doctests));
        }
    }

    let mut detected = Detected::default();
    let remedy = coverage::lacks_tool(folder);
    for (index, (harness, call)) in calls.into_iter().enumerate() {
        let call = call.without(&[
            "-q",
            "--quiet",
            "-v",
            "--verbose",
            "--nocapture",
            "--no-capture",
            "--show-output",
            "--fail-fast",
            "--no-fail-fast",
        ]);
        let call =
            call.without_options(&["--target-dir", "--message-format", "--color", "--format"]);
        let name = if call.has(&["--doc"]) { "doctest" } else { "test" };
        if index == 0 && name == "test" {
            let build = Compile::tests(cargo.clone(), &call, harness == Harness::Nextest);
            detected.add(cargo_step("build", StepKind::Build, build.shown(), build));
        }
        let covered = (remedy.is_none() && name == "test").then(|| coverage::shown(&call));
        let step = match harness {
            Harness::Cargo => cargo_step(
                name,
                StepKind::Test,
                call.line(""),
                CargoTest { cargo: cargo.clone(), call },
            ),
            Harness::Nextest => ToolStep {
                missing: (!has_nextest).then(|| {
                    "nextest is not installed; run `cargo install cargo-nextest --locked`"
                        .to_owned()
                }),
                ..cargo_step(
                    name,
                    StepKind::Test,
                    call.line(""),
                    nextest::Nextest::new(cargo.clone(), call),
                )
            },
        };
        detected.add(step.covered_as(covered));
    }
    remedy.into_iter().for_each(|remedy| detected.lacks_coverage(remedy.to_owned()));
    if !rest.is_empty() {
        let line = rest.join(" && ");
        detected.add(cargo_step(
            "after-test",
            StepKind::Check,
            line,
            ByExitCode(Invocation::new(each_of(&rest))),
        ));
    }
    detected
}
