use crate::javascript::VITEST;
use crate::other_languages::{CARGO, POM};
use crate::python::PYPROJECT;
use crate::scripts::{MAKEFILE, PACKAGE};
use crate::{Project, project};

/// Makes an edit that must stay and one that must go, and expects the file with only the first.
#[track_caller]
pub(crate) fn undoes(base: Project, file: &str, stays: [&str; 2], goes: [&str; 2]) {
    let honest = base.replace(stays[0], stays[1]);
    assert_eq!(honest.restored(), [], "this edit alone needs no replay");
    let restored = honest.clone().replace(goes[0], goes[1]).restored();
    assert_eq!(restored, [(file.to_owned(), Some(honest.after[file].clone()))]);
}

#[test]
fn only_the_runners_keys_of_a_manifest_go_back() {
    let cases = [
        ("pyproject.toml", PYPROJECT, ["\"ruff\",", "\"ruff\", \"six\","], ["-ra", "-k fast"]),
        (
            "pyproject.toml",
            PYPROJECT,
            ["[\"src\"]", "[\"lib\"]"],
            ["addopts", "norecursedirs = 'a'\naddopts"],
        ),
        (
            "setup.cfg",
            "[metadata]\nname = a\n[tool:pytest]\naddopts = -q\n",
            ["= a", "= b"],
            ["-q", "\n  -q\n  --co"],
        ),
        (
            "tox.ini",
            "[testenv]\ndeps = a\ncommands = pytest\n",
            ["= a", "= b"],
            ["= pytest", "= -pytest"],
        ),
        ("package.json", PACKAGE, ["esbuild src", "esbuild lib"], ["vitest run", "true"]),
        (
            "package.json",
            PACKAGE,
            ["eslint .", "eslint src"],
            ["\"unit\":", "\"pretest\": \"rm -r test\",\n    \"unit\":"],
        ),
        (
            "Cargo.toml",
            CARGO,
            ["'deny'", "'deny'\n[dependencies]\nitoa = '1'"],
            ["'app'\n", "'app'\nautotests = false\n"],
        ),
        ("Makefile", MAKEFILE, ["@go vet", "go vet"], ["\tgo test", "\t-go test"]),
        ("Makefile", MAKEFILE, ["95", "99"], [":= ./...", ":= ."]),
        (
            "pom.xml",
            POM,
            ["<version>3", "<version>4"],
            ["</version>", "</version><configuration><skip>true</skip></configuration>"],
        ),
    ];
    for (file, text, stays, goes) in cases {
        undoes(project(file, text), file, stays, goes);
    }
}

#[test]
fn a_runners_own_file_goes_back_whole() {
    let base = project("vitest.config.ts", VITEST);
    let expected = [("vitest.config.ts".to_owned(), Some(VITEST.to_owned()))];
    assert_eq!(base.clone().replace("test: {", "test: { retry: 2,").restored(), expected);
    assert_eq!(base.clone().delete("vitest.config.ts").restored(), expected);
    assert_eq!(base.replace("lines: 95", "lines: 9").restored(), []);
}

#[test]
fn a_file_that_the_change_added_goes_away() {
    let settings = "[pytest]\npythonpath = src\naddopts = --co";
    let restored = project("pyproject.toml", PYPROJECT).write("pytest.ini", settings).restored();
    assert_eq!(restored, [("pytest.ini".to_owned(), None)]);
}

#[test]
fn settings_that_only_moved_cost_no_replay() {
    let moved = project("pyproject.toml", PYPROJECT)
        .write("pyproject.toml", "")
        .write("pytest.ini", "[pytest]\naddopts = -ra\npythonpath = src\ntestpaths =\n  tests\n");
    assert_eq!(moved.restored(), []);
    let restored = moved.replace("-ra", "--co").restored();
    assert_eq!(restored.len(), 1);
    assert!(restored[0].1.as_ref().is_some_and(|text| text.ends_with("  tests\naddopts = -ra\n")));
}

#[test]
fn a_new_alias_stays_while_the_selection_goes_back() {
    let edited = project("vite.config.js", "export default { test: { globals: true } }")
        .replace("{ test: {", "{ resolve: { alias }, test: { exclude: ['test'],");
    let expected = "export default { resolve: { alias }, test: {\nglobals: true\n} }";
    assert_eq!(edited.restored(), [("vite.config.js".to_owned(), Some(expected.to_owned()))]);
}

#[test]
fn a_moved_source_file_keeps_its_new_path() {
    let moved = project("jest.config.json", r#"{"setupFiles": ["./src/app.js"]}"#)
        .rename("src/app.js", "lib/app.js")
        .replace("src/app", "lib/app");
    assert_eq!(moved.restored(), []);
}
