//! cargo-llvm-cov around the project's own test command, which keeps its doctests and its ids.

use std::path::Path;

use crate::coverage::REPORT;
use crate::layout::{Folder, file_name, paths_under};
use crate::script::{Call, quote};
use crate::{Invocation, Site};

/// Has the test files reported too, to notice an assertion that no longer runs.
const STAND_IN: &str = "llvm-cov";

/// How to get the tool, if it cannot be used here.
pub(super) fn lacks_tool(folder: &Folder<'_>) -> Option<&'static str> {
    let machine = folder.machine;
    if machine.which("cargo-llvm-cov").is_none() {
        return Some("run `cargo install cargo-llvm-cov`");
    }
    let is_named = ["LLVM_COV", "LLVM_PROFDATA"].iter().all(|name| machine.var(name).is_some());
    let is_in_toolchain = || {
        let rustc = machine.which("rustc")?;
        let libraries = machine.ask(&rustc, &["--print", "target-libdir"], &folder.on_disk())?;
        let program = Path::new(&libraries).with_file_name("bin").join("llvm-cov");
        Some(program.with_extension(std::env::consts::EXE_EXTENSION).exists())
    };
    (!is_named && is_in_toolchain() != Some(true))
        .then_some("run `rustup component add llvm-tools`")
}

/// The call as a person would type it to get the same coverage.
pub(super) fn shown(call: &Call) -> String {
    let mut call = call.clone();
    let program = call.program.join(" ").replace(" nextest run", " llvm-cov nextest");
    call.program = vec![
        program.strip_suffix(" test").map_or(program.clone(), |cargo| format!("{cargo} llvm-cov")),
    ];
    call.line("")
}

/// The tool reports on every binary that it finds, so those of another shape must go first.
pub(super) fn shape(workspace: &Folder<'_>) -> String {
    let paths = paths_under(workspace.files, workspace.root);
    truegreen_core::digest(paths.filter_map(|path| match file_name(path) {
        "Cargo.toml" | "Cargo.lock" => Some(workspace.text(path)),
        name => name.ends_with(".rs").then(|| path.to_owned()),
    }))
}

/// The instrumented build has a folder of its own, so that the project's stays warm.
pub(super) fn around(site: &Site<'_>, shape: &str, invocation: Invocation) -> Invocation {
    let target = quote(&site.cache.join("covered-target").to_string_lossy());
    let stand_in = site.out_file(STAND_IN);
    let line = format!(
        "export CARGO_TARGET_DIR={target} CARGO_BUILD_BUILD_DIR={target} CARGO_LLVM_COV_SETUP=no\n\
         eval \"$(cargo llvm-cov show-env --export-prefix 2>/dev/null)\"\n\
         grep -qs {shape} {target}/shape && stale=--profraw-only || stale=--workspace\n\
         cargo llvm-cov clean $stale >/dev/null 2>&1 && mkdir -p {target} && echo {shape} >{target}/shape\n\
         {}\n\
         ended=$?\n\
         report() {{ cargo llvm-cov report --lcov --output-path {} >/dev/null 2>&1; }}\n\
         (chmod +x {stand_in} && export TRUEGREEN_LLVM_COV=\"$LLVM_COV\" LLVM_COV={stand_in} && report) || report\n\
         exit $ended",
        invocation.line,
        site.out_file(REPORT)
    );
    Invocation { line, ..invocation }
        .with_coverage_folder()
        .with_file(STAND_IN, include_str!("llvm-cov.sh"))
}
