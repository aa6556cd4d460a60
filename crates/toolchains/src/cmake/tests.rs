//! Plans for CMake projects, and the reading of a build's errors.

use truegreen_core::{MemoryFiles, TestResult, TestStatus};

use crate::tests::{WellStocked, plan};
use crate::{Detected, detect};

const LISTS: &str = "project(shop C)\r\ninclude(CTest)\r\n";

fn found(more: &[(&str, &str)]) -> Detected {
    let files = MemoryFiles::from_iter([("CMakeLists.txt", LISTS)].iter().chain(more).copied());
    detect(&files, &WellStocked).remove(0).found
}

fn reproduce(found: &Detected, name: &str) -> String {
    let test = TestResult::new("", vec![name.to_owned()], "", TestStatus::Failed);
    found.steps[1].runner.reproduce(&test).unwrap()
}

#[test]
fn only_an_outermost_project_with_tests_is_a_tier() {
    let files = [
        ("core/CMakeLists.txt", LISTS),
        ("core/zip/CMakeLists.txt", LISTS),
        ("external/zip/CMakeLists.txt", LISTS),
        ("addon/CMakeLists.txt", "project(addon)\n# enable_testing()\n"),
    ];
    let build = "cmake -S . -B build && cmake --build build";
    let test = format!("core test: {build} && ctest --test-dir build --output-on-failure");
    assert_eq!(plan(&files), [format!("core build: {build}"), test]);
}

#[test]
fn the_options_that_build_tests_are_turned_on_and_no_others() {
    let names =
        "SHOP_BUILD_TESTS FMT_TEST JSON_BuildTests SKIP_TESTS FMT_CUDA_TEST USE_GTEST FUZZ_TESTS";
    let options =
        String::from_iter(names.split(' ').map(|name| format!("option({name} \"\" OFF)\n")));
    let flags = ["-DFMT_TEST=ON", "-DJSON_BuildTests=ON", "-DSHOP_BUILD_TESTS=ON"];
    assert_eq!(super::test_switches(&options), flags);
}

#[test]
fn a_name_is_matched_whole_within_the_makefiles_own_selection() {
    let makefile = "test:\n\tcmake -B out -DFAST=1\n\tctest --test-dir out -R unit -LE slow --repeat until-pass:3\n";
    assert_eq!(
        reproduce(&found(&[("Makefile", makefile)]), "adds (a+b) [x]"),
        "cmake -S . -B build -DFAST=1 && cmake --build build && ctest --test-dir build \
         --output-on-failure -LE slow -R '^adds \\(a\\+b\\) \\[x\\]$'"
    );
}

#[test]
fn a_preset_for_this_system_is_chosen_and_the_others_are_named() {
    let presets = r#"{"include": ["cmake/base.json"], "configurePresets": [
        {"name": "msvc", "inherits": "windows"}, {"name": "unix", "inherits": ["base", "unix"]}],
      "testPresets": [{"name": "default", "configurePreset": "msvc"},
        {"name": "release", "configurePreset": "unix"},
        {"name": "unix-debug", "configurePreset": "unix", "configuration": "Debug",
         "filter": {"exclude": {"label": "slow"}}, "execution": {"stopOnFailure": true}}]}"#;
    let base = r#"{"configurePresets": [
        {"name": "base", "hidden": true, "environment": {"DATA": "${sourceDir}/it's:$penv{DATA}"}},
        {"name": "windows", "hidden": true,
         "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "Windows"}}]}"#;
    let found = found(&[("CMakePresets.json", presets), ("cmake/base.json", base)]);
    assert_eq!(
        reproduce(&found, "a"),
        r#"export DATA=''"$PWD"'/it'\''s:'"$DATA"'' && cmake -S . -B build --preset unix && "#
            .to_owned()
            + "cmake --build build --config Debug && "
            + "ctest --test-dir build --output-on-failure -LE slow -R '^a$' -C Debug"
    );
    let why = "unix-debug was chosen; a step in truegreen.toml can run another: release";
    assert_eq!(found.not_measured[0].why, why);
}

#[test]
fn presets_that_cannot_be_read_are_named() {
    let found = found(&[("CMakePresets.json", "{\"version\": 3,")]);
    assert!(found.steps[0].missing.as_ref().unwrap().starts_with("CMakePresets.json is not JSON"));
}

#[test]
fn only_errors_are_read_from_a_build() {
    let printed = "/s/a.h:3:1: error: no type\nIn file included from /s/a.c:1:\n/s/a.h:3:1: error: no type
/s/a.c:9:2: warning: unused\n/s/b.cc:4:7:   required from here\nmake[2]: *** [b.make:76: a.o] Error 1
CMake Error at tests/CMakeLists.txt:2 (add_executable):\n  Cannot find\n  source file\n\n";
    let errors = super::build::errors(printed);
    let shown = errors.iter().map(|it| format!("{} {}", it.location.as_ref().unwrap(), it.message));
    let expected = ["/s/a.h:3 no type", "tests/CMakeLists.txt:2 Cannot find source file"];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}
