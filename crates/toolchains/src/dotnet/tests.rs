//! Plans for solutions and projects, and the reading of what `dotnet` leaves.

use std::path::Path;

use truegreen_core::{MemoryFiles, Report, Scope, TestResult, TestStatus};

use crate::tests::{WellStocked, plan};
use crate::{DetectedTier, Site, detect};

const LIBRARY: &str = r#"<Project Sdk="Microsoft.NET.Sdk" />"#;
const TESTS: &str = r#"<Project Sdk="Microsoft.NET.Sdk"><ItemGroup>
  <PackageReference Include="Microsoft.NET.Test.Sdk" Version="17.12.0" />
  <ProjectReference Include="..\..\src\Shop\Shop.csproj" /></ItemGroup></Project>"#;
const SLN: &str = "Project(\"{FAE04EC0}\") = \"Checks\", \"tests\\Checks\\Checks.fsproj\", \"{1}\"\r\nEndProject\r\n";
const SHOP: [(&str, &str); 2] =
    [("src/Shop/Shop.csproj", LIBRARY), ("tests/Checks/Checks.fsproj", TESTS)];

fn shop_with(more: &[(&str, &str)]) -> DetectedTier {
    let files = MemoryFiles::from_iter(SHOP.iter().chain(more).copied());
    detect(&files, &WellStocked).remove(0)
}

fn commands(tier: &DetectedTier) -> Vec<&str> {
    tier.found.steps.iter().map(|found| found.step.run.as_str()).collect()
}

fn gaps(tier: &DetectedTier) -> Vec<String> {
    tier.found.not_measured.iter().map(|gap| format!("{}: {}", gap.what, gap.why)).collect()
}

#[test]
fn a_tier_holds_its_tests_and_all_that_they_refer_to() {
    let nested = SHOP.map(|(path, text)| (format!("api/{path}"), text));
    let mut files = Vec::from_iter(nested.iter().map(|(path, text)| (path.as_str(), *text)));
    files.extend([("tools/Gen/Gen.csproj", LIBRARY), ("samples/A/A.Tests.csproj", TESTS)]);
    let expected = [
        "api build: dotnet build tests/Checks/Checks.fsproj",
        "api test: dotnet test tests/Checks/Checks.fsproj",
    ];
    assert_eq!(plan(&files), expected);
}

#[test]
fn every_solution_with_tests_of_its_own_runs_and_what_is_left_out_is_named() {
    let listing = |path: &str| format!("<Solution><Project Path=\"{path}\" /></Solution>");
    let tier = shop_with(&[
        ("Shop.sln", SLN),
        ("More.slnx", &listing("More.Tests/More.Tests.vbproj")),
        ("More.Tests/More.Tests.vbproj", LIBRARY),
        ("Tool.slnx", &listing("Tool/Tool.csproj")),
        ("Tool/Tool.csproj", LIBRARY),
        ("Lost.Tests/Lost.Tests.csproj", LIBRARY),
    ]);
    assert_eq!(commands(&tier)[1], "dotnet test Shop.sln && dotnet test More.slnx");
    let gaps = gaps(&tier);
    assert!(gaps[0].starts_with("solution Tool.slnx: Shop.sln was chosen"), "{gaps:?}");
    assert!(gaps[1].ends_with("`dotnet sln Shop.sln add Lost.Tests/Lost.Tests.csproj`"));
    assert!(gaps[2].ends_with("package coverlet.collector`"));
}

#[test]
fn a_project_for_the_old_framework_is_named_and_not_run() {
    let old = "<Project><TargetFrameworkVersion>v4.8</TargetFrameworkVersion></Project>";
    let tier = shop_with(&[("Shop.sln", SLN), ("tests/Checks/Checks.fsproj", old)]);
    assert!(commands(&tier).is_empty() && gaps(&tier)[0].starts_with("all steps"));
}

fn case(suite: &str, names: &[&str]) -> TestResult {
    let names = names.iter().map(|name| (*name).to_owned()).collect();
    TestResult::new(suite, names, ".", TestStatus::Failed)
}

fn site(out: &Path) -> Site<'_> {
    let tree = Path::new("/shop");
    let placed = |_: &Path, found: &std::fs::Metadata| found.modified().unwrap();
    Site { project: tree, tree, on_disk: tree, tier_root: "", out, cache: out, placed }
}

/// The line that runs `N.C.Adds` again.
fn rerun(tier: &DetectedTier) -> String {
    let runner = &tier.found.steps.last().unwrap().runner;
    runner.invocation(&site(Path::new("/out")), &[&case("N.C", &["Adds"])]).line
}

#[test]
fn the_projects_own_flags_and_filter_are_kept() {
    let makefile =
        "test:\n\tdotnet test -c Release --no-build --filter Kind=Unit -l html -- A.B=1\n";
    let tier = shop_with(&[("Shop.sln", SLN), ("Makefile", makefile)]);
    assert_eq!(commands(&tier), ["dotnet test -c Release --filter Kind=Unit -- A.B=1"]);
    assert!(rerun(&tier).contains("--filter '(Kind=Unit)&(FullyQualifiedName=N.C.Adds)' --logger"));
}

#[test]
fn a_filter_holds_no_character_that_needs_escaping() {
    let tier = shop_with(&[("Shop.sln", SLN)]);
    for (suite, names, filter) in [
        ("N.C+D", &["Adds", "one, (or) two"][..], "FullyQualifiedName=N.C+D.Adds"),
        ("N.C", &["Adds(a: \"x|y\")"], "'FullyQualifiedName~N.C.Adds'"),
        ("N.C(1;2)", &["Adds"], "'FullyQualifiedName~N.C'"),
        ("N.C", &[], "'FullyQualifiedName~N.C.'"),
    ] {
        let line = tier.found.steps[1].runner.reproduce(&case(suite, names)).unwrap();
        assert_eq!(line, format!("dotnet test Shop.sln --filter {filter}"));
    }
}

#[test]
fn each_framework_on_the_testing_platform_gets_its_own_flags() {
    let native = r#"{ "test": { "runner": "Microsoft.Testing.Platform" } }"#;
    let indirect = "<TestingPlatformDotnetTestSupport>true</TestingPlatformDotnetTestSupport>";
    let using = |package: &str, setting: (&str, &str)| {
        let project = TESTS.replace("Microsoft.NET.Test.Sdk", package);
        shop_with(&[("Shop.sln", SLN), ("tests/Checks/Checks.fsproj", &project), setting])
    };
    for (package, setting, flags) in [
        (
            "xunit.v3",
            ("global.json", native),
            "--project P --filter-method N.C.Adds --ignore-exit-code 8 --report-xunit-trx",
        ),
        (
            "MSTest",
            ("Directory.Build.props", indirect),
            "P -- --filter FullyQualifiedName=N.C.Adds --ignore-exit-code 8 --report-trx",
        ),
        ("TUnit", ("global.json", "{}"), "P -- --report-trx"),
    ] {
        let line = rerun(&using(package, setting)).replace("tests/Checks/Checks.fsproj", "P");
        assert_eq!(line, format!("dotnet test {flags} --results-directory /out/results/0"));
    }
    let nunit = using("NUnit3TestAdapter", ("global.json", native));
    assert!(nunit.found.steps[1].missing.as_ref().unwrap().ends_with("Extensions.TrxReport`"));
}

fn trx(outcome: &str) -> String {
    let trace = "at Xunit.Assert.Equal() in /_/src/Assert.cs:line 9\n   \
        at N.C.Adds() in /shop/C.cs:line 7\n   at InvokeStub_C.Adds(Object, Span`1)";
    let error =
        format!("<ErrorInfo><Message>4 != 5</Message><StackTrace>{trace}</StackTrace></ErrorInfo>");
    format!(
        "<TestRun><Results><R testName='N.C.Adds' outcome='{outcome}'>{error}</R></Results></TestRun>"
    )
}

fn output(files: &[(&str, &str)]) -> tempfile::TempDir {
    let out = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let file = out.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    out
}

fn read(step: usize, files: &[(&str, &str)]) -> Report {
    shop_with(&[]).found.steps[step].runner.read(&site(output(files).path()), &[])
}

#[test]
fn a_test_has_one_result_for_all_its_frameworks() {
    let (old, new) = ("results/0/run_net8.0_2026.trx", "results/0/run_net10.0_2026.trx");
    let report = read(1, &[(old, &trx("Failed")), (new, &trx("Passed"))]);
    let [test] = &report.tests[..] else { panic!("{report:?}") };
    assert_eq!(
        test.message(),
        "4 != 5\n   at N.C.Adds() in /shop/C.cs:line 7\nIt fails only on net8.0"
    );
    assert_eq!(test.location.as_ref().unwrap().to_string(), "/shop/C.cs:7");
    let both = read(1, &[(old, &trx("Failed")), (new, &trx("Failed"))]);
    assert!(!truegreen_core::fails_alike(&both.tests[0], test));
}

#[test]
fn a_project_that_starts_and_reports_nothing_is_trouble() {
    let started = "Test run for /shop/a.dll (net10.0)\nTest run for /shop/b.dll (net10.0)\n";
    let report = read(1, &[("transcript", started), ("results/0/a.trx", &trx("Passed"))]);
    assert_eq!(report.trouble, ["a test project wrote no report"]);
    assert_eq!(read(1, &[("results/0/a.trx", "<TestRun><Res")]).trouble, ["a report is cut off"]);
}

#[test]
fn an_error_of_the_build_is_read_once_whichever_step_meets_it() {
    let error = "/shop/my (a)/C.cs(3,9): error CS0103: No 'x[0]' here [/shop/A.csproj::TargetFramework=net8.0]";
    let printed = format!(
        "{error}\n/shop/C.cs(1,1): warning CS0168: Unused\n{error}\nCSC : error CS5001: No Main\n"
    );
    let found = read(0, &[("transcript", &printed)]).diagnostics;
    let messages = Vec::from_iter(found.iter().map(|it| (&*it.code, &*it.message)));
    assert_eq!(messages, [("CS0103", "No 'x[0]' here"), ("CS5001", "No Main")]);
    assert_eq!(found[0].location.as_ref().unwrap().to_string(), "/shop/my (a)/C.cs:3");
    assert_eq!(read(1, &[("transcript", &printed)]).tests[0].scope, Scope::Build);
}

#[test]
fn coverlets_reports_are_joined() {
    let tier = shop_with(&[("tests/Directory.Build.props", r#"Include="coverlet.collector""#)]);
    assert!(commands(&tier)[1].ends_with("--collect 'XPlat Code Coverage'"));
    let report = |line: u32| {
        let lines =
            format!("<lines><line number='{line}' hits='1'/><line number='9' hits='0'/></lines>");
        format!("<coverage><packages><class filename='A.cs'>{lines}</class></packages></coverage>")
    };
    let out = output(&[
        ("results/0/1f/coverage.cobertura.xml", &report(1)),
        ("results/0/2e/coverage.cobertura.xml", &report(2)),
    ]);
    let lines = tier.found.steps[1].runner.coverage(&site(out.path())).lines();
    assert_eq!((lines.covered, lines.total), (2, 3));
}
