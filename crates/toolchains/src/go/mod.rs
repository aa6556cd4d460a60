//! Go: a tier per module, with its build, its tests, and the linters that it uses.

mod test;
pub(crate) mod tracing;

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, NotMeasured, Step, StepKind, pattern};

use crate::graph::Manifest;
use crate::layout::{self, Folder};
use crate::runner::Printed;
use crate::script::{Call, Word, make};
use crate::{Detected, Ecosystem, Invocation, ToolStep};

const NAME: &str = "go";

/// A line that is one import, alone or in a block.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^(?:import)?[ \t]+(?:[0-9A-Za-z_.]+ )?"([^"\n]+)"[ \t\r]*(?://.*)?$"#)
});

pub(crate) struct Go;

/// The import path that a `go.mod` declares.
pub fn module_path(manifest: &str) -> Option<String> {
    let mut lines = manifest.lines();
    let path = lines.find_map(|line| line.strip_prefix("module")?.split_whitespace().next())?;
    Some(path.trim_matches('"').to_owned())
}

impl Ecosystem for Go {
    fn name(&self) -> &'static str {
        NAME
    }

    fn toolchains(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn roots(&self, files: &dyn Files) -> Vec<String> {
        let mut roots = layout::folders_with(files, |name| name == "go.mod");
        // Go passes over folders that start with `_`. A module without code only pins tools.
        roots.retain(|root| {
            !root.split('/').any(|part| part.starts_with('_'))
                && layout::paths_under(files, root)
                    .any(|path| path.ends_with(".go") && path != "tools.go")
        });
        roots
    }

    /// Outside a workspace, only a replaced module is built from the folder beside it.
    fn manifest(&self, folder: &Folder<'_>) -> Manifest {
        let text = folder.text("go.mod");
        let is_in_workspace = folder.has_at_or_above("go.work");
        let local = text.lines().filter(|line| is_in_workspace || line.contains("=>"));
        let names = local.filter_map(|line| {
            line.split_whitespace().find(|word| !matches!(*word, "require" | "replace"))
        });
        Manifest {
            name: module_path(&text),
            dependencies: names.map(str::to_owned).collect(),
            imports: is_in_workspace.then(|| &*IMPORT),
            ..Manifest::default()
        }
    }

    fn detect(&self, folder: &Folder<'_>, _: Option<&str>) -> Detected {
        let (mut calls, rest) = make::calls_of(folder, |words| {
            words
                .windows(2)
                .position(|pair| layout::file_name(pair[0]) == "go" && pair[1] == "test")
                .map(|at| at + 2)
        });
        if calls.is_empty() {
            calls.push(Call { arguments: vec![Word::plain("./...")], ..Call::of("go test") });
        }
        let mut detected = Detected::default();
        let printed = |name, kind, line: &str| {
            ToolStep::new(Some(NAME), Step::new(name, kind, line), Printed(Invocation::new(line)))
        };
        // Set-up may generate code, or tags choose it, without which nothing would build.
        let needs_more =
            calls.iter().any(|call| !call.setup.is_empty() || call.has(&["-tags", "--tags"]));
        if !needs_more
            && !has_program_only_for_tests(folder)
            && folder.paths().any(|path| path.ends_with(".go") && !self.is_test_file(path))
        {
            detected.add(printed("build", StepKind::Build, "go build -o /dev/null ./..."));
        }
        if !folder.mentions(" vet").is_empty() {
            detected.add(printed("vet", StepKind::Lint, "go vet ./..."));
        }
        let has_golangci = ["yml", "yaml", "toml", "json"]
            .iter()
            .any(|end| folder.has_at_or_above(&format!(".golangci.{end}")));
        for (is_configured, program, line) in [
            (
                has_golangci,
                "golangci-lint",
                "golangci-lint run --fix=false --max-same-issues 0 --max-issues-per-linter 0",
            ),
            (
                folder.has_at_or_above("staticcheck.conf")
                    || !folder.mentions("staticcheck ").is_empty(),
                "staticcheck",
                "staticcheck ./...",
            ),
        ] {
            match folder.machine.which(program) {
                Some(_) if is_configured => detected.add(printed(program, StepKind::Lint, line)),
                None if is_configured => {
                    detected.not_measured.push(NotMeasured::new(
                        program,
                        "it is configured but not on PATH; `go install` it",
                    ));
                }
                _ => {}
            }
        }
        calls.into_iter().for_each(|call| detected.add(test::step(folder, call)));
        detected.add_after_test(&rest);
        if let Some(missing) = folder.lacks("go", "get it from https://go.dev/dl") {
            detected.steps.retain(|found| found.step.kind == StepKind::Test);
            detected.cannot_start(&missing);
        }
        detected
    }

    fn is_test_file(&self, path: &str) -> bool {
        path.ends_with("_test.go")
    }

    fn stamp(&self, folder: &Folder<'_>) -> String {
        let query = ["env", "GOVERSION", "GOFLAGS", "GOOS", "GOARCH", "CGO_ENABLED"];
        let answer = folder
            .machine
            .which("go")
            .and_then(|go| folder.machine.ask(&go, &query, &folder.on_disk()));
        answer.unwrap_or_default()
    }
}

/// Whether a folder of tests or examples has a `package main` with no `func main`. `go test` compiles
/// that, and `go build ./...` fails to link it.
fn has_program_only_for_tests(folder: &Folder<'_>) -> bool {
    let mut has_main: HashMap<&str, bool> = HashMap::new();
    for path in layout::paths_under(folder.files, folder.root) {
        let package = layout::folder_of(path);
        let is_in = |names: &[&str]| package.split('/').any(|part| names.contains(&part));
        let is_source = path.ends_with(".go") && !Go.is_test_file(path);
        if is_source && is_in(&["test", "tests", "example", "examples"]) && !is_in(&["testdata"]) {
            let text = folder.text(path);
            if text.lines().any(|line| line.trim_end() == "package main") {
                *has_main.entry(package).or_default() |= text.contains("func main(");
            }
        }
    }
    has_main.values().any(|has_main| !has_main)
}

#[cfg(test)]
mod tests {
    use crate::tests::plan;

    #[test]
    fn a_linters_settings_count_from_above_the_module() {
        for (file, linter) in
            [(".golangci.yml", "golangci-lint"), ("staticcheck.conf", "staticcheck")]
        {
            let has_linter = |file| {
                let steps = plan(&[("api/go.mod", "module a"), ("api/a.go", ""), (file, "")]);
                steps.iter().any(|step| step.contains(linter))
            };
            assert!(has_linter(file) && !has_linter("notes.txt"), "{linter}");
        }
    }

    #[test]
    fn the_build_is_left_to_the_tests_where_one_of_their_packages_cannot_be_linked() {
        let builds = |file| plan(&[("go.mod", "module a"), ("a.go", ""), file]).len() == 2;
        assert!(!builds(("test/docs/parse.go", "package main\n\nfunc parse() {}")));
        assert!(builds(("test/docs/parse.go", "package main\n\nfunc main() {}")));
        assert!(builds(("cmd/shop/parse.go", "package main\n\nfunc parse() {}")));
    }
}
