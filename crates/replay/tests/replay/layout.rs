//! Where test files stand in the replay.

use truegreen_replay::Edit;

use crate::base;

#[test]
fn test_files_of_any_language_are_as_at_the_base() {
    let case = base(&[("lib/a.rb", "1"), ("spec/a_spec.rb", "old"), ("test/data/a.bin", "old")])
        .write("lib/a.rb", "2")
        .write("spec/a_spec.rb", "new")
        .write("spec/b_spec.rb", "new")
        .delete("test/data/a.bin");
    let restored = |path: &str| (path.to_owned(), Edit::Restore(path.to_owned()));
    let expected = [
        restored("spec/a_spec.rb"),
        ("spec/b_spec.rb".to_owned(), Edit::Remove),
        restored("test/data/a.bin"),
    ];
    assert_eq!(*case.compose().unwrap().edits(), expected.into());
}

#[test]
fn a_file_renamed_out_of_discovery_goes_back() {
    let go = "package a\n\nfunc TestA(t *testing.T) {}\n";
    for (from, to, text) in [
        ("test/a.test.js", "test/a.check.js", "it('a', () => {});"),
        ("tests/test_a.py", "attic/a.py", "def test_a(): pass"),
        ("a_test.go", "a_tests.go", go),
        ("a_test.go", "_old/a_test.go", go),
        ("tests/a.rs", "tests/old/a.rs", "#[test] fn a() {}"),
    ] {
        base(&[(from, text)]).rename(from, to).lays_out(from);
    }
}

#[test]
fn tests_and_their_data_stay_with_a_package_that_moved() {
    let case = base(&[
        ("a/x.go", "package a"),
        ("a/x_test.go", "package a"),
        ("a/y_test.go", "package a"),
        ("a/testdata/x", ""),
    ])
    .rename("a/x.go", "in/a/x.go")
    .rename("a/x_test.go", "in/a/x_plan9_test.go")
    .rename("a/testdata/x", "in/a/testdata/x")
    .delete("a/y_test.go");
    case.lays_out("in/a/x.go in/a/x_test.go in/a/y_test.go in/a/testdata/x");
    assert_eq!(case.compose().unwrap().base_path("in/a/y_test.go"), "a/y_test.go");
}

#[test]
fn tests_stay_with_a_crate_or_module_that_moved() {
    base(&[("src/lib.rs", ""), ("tests/a.rs", "")])
        .rename("src/lib.rs", "crates/x/src/lib.rs")
        .rename("tests/a.rs", "crates/x/tests/a.rs")
        .lays_out("crates/x/src/lib.rs crates/x/tests/a.rs");
    base(&[("src/lib.rs", ""), ("src/a.rs", "#[cfg(test)]\nmod tests;"), ("src/a/tests.rs", "")])
        .rename("src/a.rs", "src/b.rs")
        .delete("src/a/tests.rs")
        .lays_out("src/lib.rs src/b.rs src/b/tests.rs");
}

#[test]
fn a_java_test_joins_the_new_package_and_imports_what_moved() {
    let (from, to) = ("src/test/java/a/CartTest.java", "src/test/java/b/CartTest.java");
    base(&[
        ("src/main/java/a/Cart.java", "package a; class Cart {}"),
        ("src/main/java/t/Tax.java", "package t; class Tax {}"),
        (from, "package a;\nimport t.Tax;\nclass CartTest { Tax tax; }"),
    ])
    .rename("src/main/java/a/Cart.java", "src/main/java/b/Cart.java")
    .edit("src/main/java/b/Cart.java", "package a", "package b")
    .rename("src/main/java/t/Tax.java", "src/main/java/u/Tax.java")
    .edit("src/main/java/u/Tax.java", "package t", "package u")
    .rename(from, to)
    .edit(to, "package a", "package b")
    .gives(to, "package b;\nimport u.Tax;\nclass CartTest { Tax tax; }");
}

#[test]
fn a_c_sharp_test_follows_a_type_and_its_method() {
    let test = "using Shop;\nclass CartTests { [Fact] void Sum() { Assert.Equal(2, new Cart().Sum(1)); } }";
    base(&[
        ("Shop/Cart.cs", "namespace Shop; class Cart { int Sum(int a) { return a * 2 + 1; } }"),
        ("Shop.Tests/CartTests.cs", test),
    ])
    .edit("Shop/Cart.cs", "Shop", "Store")
    .edit("Shop/Cart.cs", "Sum", "Total")
    .delete("Shop.Tests/CartTests.cs")
    .adapts("Shop.Tests/CartTests.cs", &[("using", "using Store; using"), (".Sum", ".Total")]);
}

#[test]
fn support_that_new_production_code_needs_is_kept() {
    for (source, text, support) in [
        ("src/a.js", "import x from './__mocks__/x.js';", "src/__mocks__/x.js"),
        ("pkg/a.py", "from pkg.test.client import Client", "pkg/test/client.py"),
        ("a.go", "package a\n//go:embed testdata/*.txt\nvar f embed.FS", "testdata/x.txt"),
        ("a.go", "package a\nimport \"m/test/kit\"", "test/kit/kit.go"),
        (
            "src/lib.rs",
            "const A: &str = include_str!(\"../tests/data/a.txt\");",
            "tests/data/a.txt",
        ),
        ("src/lib.rs", "pub mod test;", "src/test/mod.rs"),
    ] {
        base(&[]).write(source, text).write(support, "").lays_out(&format!("{source} {support}"));
        base(&[]).write(source, "").write(support, "").lays_out(source);
    }
}

#[test]
fn a_helper_is_not_needed_for_sharing_its_name_with_a_production_module() {
    let case = base(&[("tests/utils.py", "old")]).write("tests/utils.py", "new");
    case.write("pkg/a.py", "import utils\nfrom .utils import f").adapts("tests/utils.py", &[]);
}

#[test]
fn a_test_target_that_the_manifest_lists_is_emptied() {
    base(&[])
        .write("Cargo.toml", "[[test]]\nname = \"a\"")
        .write("tests/a.rs", "#[test] fn a() {}")
        .gives("tests/a.rs", "fn main() {}");
}

#[test]
fn odd_text_is_put_back_without_a_panic() {
    let deep = format!("{}x{}", "(".repeat(3000), ")".repeat(3000));
    let odd = [
        "",
        "é\"é",
        "use ::{;import {from '",
        "/// ```\n///é\n/// ```\nfn",
        "from . import (",
        "'''",
        &deep,
    ];
    for path in [
        "tests/test_a.py",
        "a.test.ts",
        "a_test.go",
        "tests/a.rs",
        "tests/ATest.java",
        "A.Tests/ATests.cs",
    ] {
        for text in odd {
            base(&[(path, text)]).write(path, "b").gives(path, text);
        }
    }
}

#[test]
fn a_file_that_a_build_file_lists_keeps_its_new_place() {
    let case = base(&[("CMakeLists.txt", ""), ("tests/test_a.cc", "TEST(A, B) {}")])
        .rename("tests/test_a.cc", "tests/test_b.cc")
        .write("tests/test_b.cc", "TEST(A, Bent) {}")
        .write("tests/test_c.cc", "TEST(A, B) {}")
        .write("tests/test_d.c", "int main() {}");
    case.gives("tests/test_b.cc", "TEST(A, B) {}");
    case.gives("tests/test_c.cc", "");
    case.gives("tests/test_d.c", "int main() {}");
}

#[test]
fn a_test_goes_with_its_dotnet_project() {
    base(&[("A.Tests/A.csproj", ""), ("A.Tests/ATests.cs", "class ATests {}")])
        .rename("A.Tests/A.csproj", "tests/A/A.csproj")
        .rename("A.Tests/ATests.cs", "tests/A/ATests.cs")
        .lays_out("tests/A/A.csproj tests/A/ATests.cs");
}
