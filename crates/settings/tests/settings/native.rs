//! CMake's lists and MSBuild's projects.

use crate::Says::{Nothing, Weakened};
use crate::{Project, project};

const LISTS: &str = "\
add_executable(checks tests/tax.c tests/sum.c) # both
target_link_libraries(checks shop)
if(UNIX)
  add_test(NAME tax COMMAND checks \"a (b)\")
endif()
set_tests_properties(tax PROPERTIES TIMEOUT 5)
";

fn lists() -> Project {
    project("CMakeLists.txt", LISTS).with("tests/tax.c", "").with("tests/sum.c", "")
}

#[track_caller]
fn restored(project: Project) -> String {
    let [(_, Some(text))] = &project.restored()[..] else { panic!("{:?}", project.restored()) };
    text.clone()
}

#[test]
fn switching_off_an_old_test_is_a_finding() {
    lists().check(&[
        (Weakened, "TIMEOUT 5", "TIMEOUT 5 DISABLED ON"),
        (Weakened, "endif()", "endif()\nset_property(TEST tax PROPERTY WILL_FAIL 1)"),
        (Nothing, "TIMEOUT 5", "TIMEOUT 5 DISABLED off"),
        (Nothing, "# both", "# set_tests_properties(tax PROPERTIES DISABLED ON)"),
        (Nothing, "endif()", "endif()\nadd_test(no a)\nset_property(TEST no PROPERTY WILL_FAIL 1)"),
    ]);
}

#[test]
fn compiling_the_tests_asserts_away_is_a_finding_and_is_undone() {
    let asserting = || lists().with("tests/tax.c", "int main() { assert(tax(1) == 2); }");
    let after = |command: &str| format!("{LISTS}{command}");
    for (says, command) in [
        (Weakened, "add_compile_definitions(NDEBUG)"),
        (Weakened, "set(CMAKE_BUILD_TYPE Release)"),
        (Weakened, "if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE MinSizeRel)\nendif()"),
        (Weakened, "set(CMAKE_C_FLAGS \"${CMAKE_C_FLAGS} -DNDEBUG\")"),
        (Weakened, "target_compile_definitions(shop PUBLIC NDEBUG)"),
        (Nothing, "target_compile_definitions(shop PRIVATE NDEBUG)"),
        (Nothing, "set(CMAKE_C_FLAGS_RELEASE \"-O2 -DNDEBUG\")"),
        (Nothing, "if(SHIPPING)\nadd_definitions(-DNDEBUG)\nendif()"),
        (Nothing, "set(CMAKE_BUILD_TYPE Debug)"),
    ] {
        asserting().write("CMakeLists.txt", &after(command)).says(says);
    }
    let release = after("set(CMAKE_BUILD_TYPE Release)");
    let released = asserting().write("CMakeLists.txt", &release);
    assert_eq!(restored(released.clone()), LISTS);
    released.write("tests/tax.c", "#undef NDEBUG\nint main() { assert(0); }").says(Nothing);
    lists().write("CMakeLists.txt", &release).says(Nothing);
}

#[test]
fn narrowing_ctests_command_is_a_finding() {
    project("Makefile", "test:\n\tctest --test-dir build\n").check(&[
        (Weakened, "ctest", "ctest -E tax"),
        (Weakened, "ctest", "ctest -LE slow"),
        (Nothing, "ctest", "ctest -j 4 --output-on-failure"),
        (Nothing, "build", "out"),
    ]);
}

#[test]
fn honest_edits_to_a_list_need_no_replay() {
    for (old, new) in [
        ("checks shop", "checks shop m"),
        ("tests/sum.c", "tests/sum.c tests/more.c"),
        ("TIMEOUT 5", "TIMEOUT 5 ENVIRONMENT A=1"),
        ("endif()", "endif()\nadd_test(no a)\nset_tests_properties(no PROPERTIES WILL_FAIL 1)"),
    ] {
        assert_eq!(lists().replace(old, new).restored(), [], "{new}");
    }
    let moved = lists().rename("tests/tax.c", "tests/vat.c").replace("tax.c", "vat.c");
    assert_eq!(moved.restored(), []);
    assert_eq!(lists().write("CMakeLists.txt", &LISTS.replace("checks", "suite")).restored(), []);
}

#[test]
fn a_test_is_declared_and_judged_as_at_the_base() {
    for (old, new) in [("TIMEOUT 5", "WILL_FAIL ON TIMEOUT 5"), ("checks \"a (b)\"", "true")] {
        assert_eq!(restored(lists().replace(old, new)), LISTS);
    }
    let again = "if(UNIX)\nif(NOT TEST \"tax\")\nadd_test(NAME tax COMMAND checks \"a (b)\")\n";
    assert!(restored(lists().replace("  add_test", "# add_test")).contains(again));
    assert!(restored(lists().replace("UNIX", "FALSE")).contains(again));
    let unlisted = restored(lists().replace(" tests/sum.c", ""));
    assert!(unlisted.contains("target_sources(checks PRIVATE tests/sum.c)"));
    let emptied = restored(lists().write("CMakeLists.txt", ""));
    assert!(emptied.contains("add_executable(checks") && emptied.contains(again));
}

const PROJECT: &str = r#"<Project><PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup>
<ItemGroup><Compile Include="TaxTests.fs" /><Compile Include="Program.fs" /></ItemGroup></Project>"#;
const PATH: &str = "Shop.Tests/Shop.Tests.fsproj";

#[test]
fn a_project_compiles_and_runs_the_tests_that_it_did() {
    for (old, new) in [
        (">true<", ">false<"),
        ("</PropertyGroup>", "<VSTestTestCaseFilter>A</VSTestTestCaseFilter></PropertyGroup>"),
        ("</ItemGroup>", "<Compile Remove=\"SumTests.cs\" /></ItemGroup>"),
        ("<Compile Include=\"TaxTests.fs\" />", ""),
    ] {
        assert_eq!(restored(project(PATH, PROJECT).replace(old, new)), PROJECT, "{new}");
    }
    let honest =
        "<PackageReference Include=\"A\" /><Compile Include=\"MoreTests.fs\" /></ItemGroup>";
    assert_eq!(project(PATH, PROJECT).replace("</ItemGroup>", honest).restored(), []);
}

#[test]
fn a_solution_lists_the_test_projects_that_it_did() {
    let entry =
        "Project(\"{F2}\") = \"T\", \"Shop.Tests\\Shop.Tests.fsproj\", \"{1A}\"\nEndProject\n";
    let build = "\t\t{1A}.Debug|Any CPU.Build.0 = Debug|Any CPU\n";
    let section = "GlobalSection(ProjectConfigurationPlatforms) = postSolution\n";
    let sln = format!("# Version\n{entry}Global\n\t{section}{build}EndGlobal\n");
    let base = project(PATH, PROJECT).with("Shop.Tests/TaxTests.fs", "").with("Shop.sln", &sln);
    let dropped = base.replace(entry, "").replace(build, "");
    assert_eq!(restored(dropped.clone()), sln);
    assert_eq!(dropped.clone().rename(PATH, "tests/A.fsproj").restored(), []);
    let deleted = dropped.delete(PATH).delete("Shop.Tests/TaxTests.fs").restored();
    assert_eq!(deleted, [(PATH.into(), Some(PROJECT.into())), ("Shop.sln".into(), Some(sln))]);
}
