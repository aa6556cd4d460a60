use truegreen_core::mutation::{Mutant, MutantStatus};
use truegreen_core::{FileCoverage, Location, MemoryFiles};

use super::*;

/// `files` are separated by spaces, and a `go.mod` among them declares `example.com/shop`.
fn placed(tier_root: &str, files: &str, mut report: Report) -> Report {
    let tree = Path::new("/nowhere/shop");
    let placed = truegreen_system::platform::inodes::changed;
    let site =
        Site { project: tree, tree, on_disk: tree, tier_root, out: tree, cache: tree, placed };
    let files: MemoryFiles =
        files.split(' ').map(|path| (path, "module example.com/shop")).collect();
    Placer::new(&site, &files).apply(&mut report);
    report
}

fn covering(paths: &str, roots: &[&str]) -> Report {
    let files = paths.split(' ').map(|path| (path.to_owned(), FileCoverage::default())).collect();
    let source_roots = roots.iter().map(ToString::to_string).collect();
    let coverage = Coverage { files, source_roots, ..Coverage::default() };
    Report { coverage: Some(coverage), ..Report::default() }
}

fn paths_in(report: Report) -> String {
    Vec::from_iter(report.coverage.unwrap().files.into_keys()).join(" ")
}

#[test]
fn a_path_from_anywhere_finds_its_file() {
    let files =
        "api/go.mod api/shop/x.go api/src/a.py api/src/main/java/com/x/A.java api/x.go src/a.py";
    for (given, expected) in [
        ("/nowhere/shop/src/a.py", "src/a.py"),
        ("file:///nowhere/shop/api/./src/a.py", "api/src/a.py"),
        ("src/a.py", "api/src/a.py"),
        ("api/src/a.py", "api/src/a.py"),
        ("../src/a.py", "src/a.py"),
        (r"src\a.py", "api/src/a.py"),
        (r"D:\agent\work\api\src\a.py", "api/src/a.py"),
        ("/app/src/a.py", "api/src/a.py"),
        ("example.com/shop/x.go", "api/x.go"),
        ("example.com/shop/shop/x.go", "api/shop/x.go"),
        ("com/x/A.java", "api/src/main/java/com/x/A.java"),
    ] {
        assert_eq!(paths_in(placed("api", files, covering(given, &[]))), expected, "{given}");
    }
}

#[test]
fn source_roots_settle_a_bare_name_unless_two_hold_it() {
    let with_roots = |roots| paths_in(placed("", "a/m.py b/m.py m.py", covering("m.py", roots)));
    assert_eq!(with_roots(&["/nowhere/shop/b"]), "b/m.py");
    assert_eq!(with_roots(&["a", "b"]), "");
}

#[test]
fn nothing_is_guessed_and_foreign_files_are_dropped() {
    for (files, given, expected) in [
        ("a/com/x/A.java b/com/x/A.java", "com/x/A.java", ""),
        ("src/utils.py", "/usr/lib/python3/json/utils.py", ""),
        ("lib/index.js", "/ci/node_modules/dep/lib/index.js", ""),
        ("src/shop/a.py", "/ci/.tox/lib/site-packages/shop/a.py", "src/shop/a.py"),
        ("src/a.rs src/lib.rs", "/nowhere/shop/src/a.rs /deps/x/src/lib.rs", "src/a.rs"),
        ("src/lib.rs", "/ci/one/src/lib.rs /ci/two/src/lib.rs", ""),
    ] {
        assert_eq!(paths_in(placed("", files, covering(given, &[]))), expected, "{given}");
    }
}

#[test]
fn a_report_of_which_nothing_matches_says_so_with_an_example() {
    let report = placed("", "a.py", covering("/ci/other/b.py", &[]));
    assert!(report.trouble.is_empty());
    assert_eq!(
        report.coverage.unwrap().trouble,
        ["no path in the coverage report is a file of the project; one is /ci/other/b.py"]
    );
}

#[test]
fn mutants_are_placed_in_the_same_way() {
    let at = |path: &str| Mutant {
        location: Location::new(path, Some(3)),
        mutator: "Math".to_owned(),
        status: MutantStatus::Survived,
    };
    let report = Report { mutants: vec![at("com/x/A.java"), at("B.java")], ..Report::default() };
    assert_eq!(placed("", "src/com/x/A.java", report).mutants, [at("src/com/x/A.java")]);
}

#[test]
fn a_detected_runner_measures_the_tiers_source_alone() {
    let kept = |paths| {
        let mut report = covering(paths, &[]);
        keep_source(report.coverage.as_mut().unwrap(), "web");
        paths_in(report)
    };
    assert_eq!(kept("lib/a.js web/a.js web/a.test.js web/vite.config.js"), "web/a.js");
    assert_eq!(kept("web/example/a.py web/tests/test_a.py"), "web/example/a.py");
}
