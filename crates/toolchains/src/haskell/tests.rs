use truegreen_core::{MemoryFiles, Report, Scope, TestResult, TestStatus};

use super::{Tool, hpc, package};
use crate::layout::Folder;
use crate::tests::{WellStocked, gaps, plan, read_from, steps_of};

const SHOP: &str = "\
Name: shop
common specs
  build-depends: base, hspec >= 2
Test-Suite spec
  import: specs
test-suite unit
  -- Was on hspec.
  build-depends: tasty, tasty-hunit
test-suite plain
  build-depends: hspec-expectations
";

const HSPEC_LIST: &str = "\
tax
  rounds [✔]
  it's [x] [✔]
  inner
    later [✔]

3 examples, 0 failures";

const HSPEC_RUN: &str = "\
tax
12:00 connected
half a line  rounds [✔]
  it's [x] [✘]
  inner
    later [‐]
      # PENDING: No reason given

Failures:

  test/Spec.hs:8:36: 
  1) tax it's [x]
       expected: 3
        but got: 2

  To rerun use: --match \"/tax/it's [x]/\"

3 examples, 1 failure, 1 pending";

const TASTY_LIST: &str = "connecting\nAll.tax.a: b\nAll.tax.v1.2\nAll.known";

const TASTY_RUN: &str = "\
connecting
All
  tax
    a: b:  noise
OK (0.02s)
    v1.2:  FAIL
      test/Unit.hs:5:
      expected: 3
      Use -p '/v1.2/' to rerun this test only.
  known:   FAIL (expected)

1 out of 3 tests failed (0.00s)";

fn by_cabal(suite: &str, output: &str, verdict: &str) -> String {
    let end =
        format!("Test suite {suite}: {verdict}\nTest suite logged to:\n/b/shop-0.1-{suite}.log");
    format!("Test suite {suite}: RUNNING...\n{output}\n{end}\n")
}

fn read(suite: &str, listing: &str, output: &str, verdict: &str) -> Report {
    let (listing, run) = (by_cabal(suite, listing, "PASS"), by_cabal(suite, output, verdict));
    read_from(&steps_of(&[("shop.cabal", SHOP)])[0], &[("listing", &listing), ("transcript", &run)])
}

fn listed(report: &Report) -> Vec<String> {
    report.tests.iter().map(|test| format!("{} {:?}", test.id, test.status)).collect()
}

#[test]
fn a_project_is_one_tier_with_the_packages_that_it_lists() {
    let files = [
        ("cabal.project", "-- All.\r\npackages:\r\n  libs/*/\r\n  app/app.cabal\r\n"),
        ("libs/shop/shop.cabal", SHOP),
        ("app/app.cabal", "name: app"),
        ("tool/stack.yaml", "packages:\n- . # Here.\n"),
        (
            "tool/package.yaml",
            "name: tool\ndependencies:\n- hspec\ntests:\n  spec:\n    main: A.hs",
        ),
    ];
    assert_eq!(plan(&files), ["haskell test: cabal test all", "tool test: stack test"]);
    let [gap] = &gaps(&files)[..] else { panic!("{:?}", gaps(&files)) };
    assert!(gap.ends_with("counts as one test: shop:plain"), "{gap}");
}

#[test]
fn where_both_tools_fit_the_choice_is_told_with_how_to_change_it() {
    let makefile = ("Makefile", "test:\n\tstack test --fast shop:spec --coverage\n");
    let files = [("a.cabal", "name: a"), ("stack.yaml", ""), ("cabal.project", ""), makefile];
    for (count, run, other) in [
        (2, "stack test", "cabal"),
        (3, "cabal test all", "stack"),
        (4, "stack test --fast shop:spec", "cabal"),
    ] {
        assert_eq!(plan(&files[..count]), [format!("haskell test: {run}")]);
        assert!(gaps(&files[..count])[0].contains(&format!("`toolchain = \"{other}\"`")));
    }
    let files = MemoryFiles::from_iter(files);
    let chosen = crate::detect_at(&files, ("", Some("cabal")), &[], &WellStocked);
    assert_eq!((&*chosen.steps[0].step.run, chosen.not_measured.len()), ("cabal test all", 0));
}

#[test]
fn hspecs_tests_are_told_from_what_they_print() {
    let report = read("spec", HSPEC_LIST, HSPEC_RUN, "FAIL");
    let expected = ["rounds Passed", "it's [x] Failed", "inner > later Skipped"];
    assert_eq!(listed(&report), expected.map(|test| format!("shop:spec > tax > {test}")));
    assert_eq!(report.tests[1].message(), "expected: 3\nbut got: 2");
    assert_eq!(report.tests[1].location.as_ref().unwrap().to_string(), "test/Spec.hs:8");
    assert_eq!(report.trouble, [""; 0]);
}

#[test]
fn tastys_tests_are_told_from_what_they_print() {
    let report = read("unit", TASTY_LIST, TASTY_RUN, "FAIL");
    let expected = ["All.tax > a: b Passed", "All.tax > v1.2 Failed", "All > known Skipped"];
    assert_eq!(listed(&report), expected.map(|test| format!("shop:unit > {test}")));
    assert_eq!((report.tests[1].message(), report.trouble.len()), ("expected: 3", 0));
}

#[test]
fn a_suite_that_cannot_be_read_is_one_test() {
    assert_eq!(listed(&read("plain", "", "fine", "PASS")), ["shop:plain Passed"]);
    let own_format = read("spec", HSPEC_LIST, "..F\n3 examples, 1 failure", "FAIL");
    assert_eq!(listed(&own_format), ["shop:spec Failed"]);
    let misleading = TASTY_RUN.replace("v1.2:  FAIL", "v1.2:  OK\nFAIL");
    assert_eq!(listed(&read("unit", TASTY_LIST, &misleading, "FAIL")), ["shop:unit Failed"]);
}

#[test]
fn a_suite_that_stops_early_or_fails_around_its_tests_is_never_green() {
    let first = "tax\n  rounds [✔]";
    for (suite, list, output) in [
        ("spec", HSPEC_LIST, first),
        ("spec", HSPEC_LIST, ""),
        ("spec", HSPEC_LIST, "tax\n  rounds [✔]\n1 example, 0 failures"),
        ("unit", TASTY_LIST, "All\n  tax\n    a: b:  OK\n    v1.2:  "),
    ] {
        assert_eq!(read(suite, list, output, "PASS").trouble.len(), 1, "{output}");
    }
    assert_eq!(read("plain", "", "", "unknown").trouble.len(), 1);
    let hook = HSPEC_RUN.replace("3 examples, 1 failure", "4 examples, 2 failures");
    for output in [first, &hook] {
        let report = read("spec", HSPEC_LIST, output, "FAIL");
        assert_eq!(report.tests.last().unwrap().scope, Scope::Suite);
    }
}

#[test]
fn stacks_prefixes_are_no_part_of_a_name() {
    let by_stack = |output: &str, verdict: &str| {
        let lines = format!("test (suite: spec, args: -j1)\n{output}\nTest suite spec {verdict}");
        String::from_iter(lines.lines().flat_map(|line| ["shop   > ", line, "\n"]))
    };
    let step = steps_of(&[("shop.cabal", SHOP), ("stack.yaml", "")]).remove(0);
    let (listing, run) = (by_stack(HSPEC_LIST, "passed"), by_stack(HSPEC_RUN, "failed"));
    let report = read_from(&step, &[("listing", &listing), ("transcript", &run)]);
    assert_eq!(report, read("spec", HSPEC_LIST, HSPEC_RUN, "FAIL"));
}

#[test]
fn only_the_compilers_error_is_a_failed_build() {
    let step = steps_of(&[("shop.cabal", SHOP)]).remove(0);
    let error = "src/Shop.hs:4:9-12: error: [GHC-88464]\n    Variable not in scope: x";
    let report = read_from(&step, &[("transcript", &format!("{error}\ncabal: Failed in /b"))]);
    assert_eq!((report.tests[0].scope, report.tests[0].message()), (Scope::Build, error));
    let report = read_from(&step, &[("transcript", "cabal: Could not resolve dependencies:")]);
    assert_eq!(report, Report::troubled("ran no test suite"));
}

#[test]
fn awkward_names_reach_each_framework_through_each_tool() {
    let line = |manifest: &str, suite: &str| {
        let test =
            TestResult::new(suite, vec!["a".into(), "\"b\" c".into()], "", TestStatus::Failed);
        steps_of(&[("shop.cabal", SHOP), (manifest, "")])[0].runner.reproduce(&test).unwrap()
    };
    assert_eq!(
        line("cabal.project", "shop:unit"),
        r#"cabal test shop:test:unit '--test-option=--pattern=$0 == "a.\"b\" c"' --test-show-details=direct"#
    );
    assert_eq!(
        line("stack.yaml", "shop:spec"),
        r#"stack test shop:test:spec '--test-arguments="--match=/a/\"b\" c/" "--seed=1"'"#
    );
}

#[test]
fn a_line_is_covered_if_any_suite_evaluated_an_expression_on_it() {
    let files = [("cabal.project", "packages: */"), ("a/a.cabal", SHOP), ("b/b.cabal", "name: b")];
    let files = MemoryFiles::from_iter(files);
    let packages = package::all(&Folder::new(&files, "", &WellStocked), Tool::Cabal);
    let boxes = r#"[(2:1-4:9,TopLevelBox ["f"]),(3:5-3:9,ExpBox False),(4:5-4:9,ExpBox True)]"#;
    let module =
        |file, hash| format!("{file}:Mix \"Lib.hs\" 2026-01-01 10:00:00.5 UTC {hash} 8 {boxes}\n");
    let modules = module("/c/shop-0.1/hpc/Lib.mix", 7) + &module("b/.stack-work/hpc/Lib.mix", 8);
    assert_eq!(hpc::lines(&modules, &packages), None);
    let counts = r#"x.tix:Tix [ TixModule "s/Lib" 7 3 [1,0,0], TixModule "Lib" 7 3 [1,20,0]]"#;
    let files = hpc::lines(&(modules + counts), &packages).unwrap().files;
    assert_eq!(Vec::from_iter(files["a/Lib.hs"].each_line()), [(3, true), (4, false)]);
    assert_eq!(Vec::from_iter(files["b/Lib.hs"].each_line()), [(3, false), (4, false)]);
}
