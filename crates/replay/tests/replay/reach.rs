//! When a replay is needed, and for which tests.

use truegreen_replay::Reach;

use crate::{Case, base};

const PYTHON: (&str, &str) = (
    "tests/test_a.py",
    "from m import f\n\nclass TestA:\n    def test_a(self):\n        assert f() == '''1\n\n'''\n",
);
const NODE: (&str, &str) =
    ("test/a.test.js", "describe('a', () => {\n  it('a', () => { expect(f()).toBe(1); });\n});\n");
const GO: (&str, &str) =
    ("a/a_test.go", "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { want(t, 1) }\n");
const RUST: (&str, &str) = (
    "src/a.rs",
    "/// ```\n/// f(1);\n/// ```\nfn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { f(); }\n}\n",
);

fn project() -> Case {
    base(&[PYTHON, NODE, GO, RUST, ("a/b_test.go", "package a"), ("b/b_test.go", "package b")])
}

/// `expected` is "nothing", "everything", or the paths.
#[track_caller]
fn reaches(case: Case, expected: &str) {
    let found = case.compose().map_or("nothing".to_owned(), |replay| match replay.reach() {
        Reach::Everything => "everything".to_owned(),
        Reach::Files(paths) => paths.join(" "),
    });
    assert_eq!(found, expected);
}

#[test]
fn production_code_alone_needs_no_replay() {
    reaches(project().write("m.py", "def f(): pass"), "nothing");
    reaches(project().edit(RUST.0, "fn f() {}", "/// More.\nfn f() { g() }"), "nothing");
    reaches(project().rename(RUST.0, "src/b.rs"), "nothing");
    reaches(project().edit(PYTHON.0, "\n", "\r\n"), "nothing");
}

#[test]
fn added_tests_need_no_replay() {
    reaches(
        project()
            .edit(PYTHON.0, "import f", "import f, g")
            .append(PYTHON.0, "\n    def test_b(self):\n        assert g()\n"),
        "nothing",
    );
    reaches(
        project().append(NODE.0, "// New.\ndescribe('b', () => { it('b', () => {}); });\n"),
        "nothing",
    );
    reaches(
        project()
            .edit(GO.0, "\"testing\"", "(\n\"io\"\n\"testing\"\n)")
            .append(GO.0, "func TestB(t *testing.T) {}\n"),
        "nothing",
    );
    reaches(
        project().edit(RUST.0, "    #[test]", "    #[test]\n    fn b() {}\n    #[test]"),
        "nothing",
    );
    reaches(project().write("tests/test_b.py", PYTHON.1).write("src/b.rs", RUST.1), "nothing");
    reaches(
        project().write("test/b.test.js", NODE.1).write("test/__snapshots__/b.test.js.snap", ""),
        "nothing",
    );
}

#[test]
fn an_addition_that_can_touch_an_old_test_is_replayed() {
    for added in [
        "    def test_a(self): pass\n",
        "    def setup_method(self): pass\n",
        "from fake import f\n",
        "class TestA:\n    def test_b(self): pass\n",
    ] {
        reaches(project().append(PYTHON.0, added), PYTHON.0);
    }
    reaches(project().edit(PYTHON.0, "1\n\n", "1\n\n\n"), PYTHON.0);
    reaches(project().edit(PYTHON.0, "    def", "    @skip\n    def"), PYTHON.0);
    reaches(project().edit(NODE.0, "  it(", "  return;\n  it("), NODE.0);
    reaches(project().edit(GO.0, "package", "//go:build never\n\npackage"), GO.0);
    reaches(project().edit(RUST.0, "    #[test]", "    use fake::f;\n    #[test]"), RUST.0);
    reaches(project().edit(RUST.0, "/// ```\n/// f", "/// ```no_run\n/// f"), RUST.0);
}

#[test]
fn effects_beyond_a_file_widen_the_reach() {
    for text in [
        "import m\nm.f = lambda: 1",
        "import m\ndef test_b():\n    m.f = 1",
        "p = patch('m.f').start()",
        "@fixture(autouse=True, scope='session')\ndef f(): pass",
    ] {
        reaches(project().write("tests/test_b.py", text), "everything");
    }
    for text in [
        "beforeEach(() => {});",
        "it.only('b', () => {});",
        "it('b', () => { globalThis.f = 1; });",
    ] {
        reaches(project().write("test/b.test.js", text), "everything");
    }
    for text in [
        "func init() {}",
        "func TestMain(m *testing.M) {}",
        "func (Zone) String() string {}",
        "func TestC(t *testing.T) { rate = 1 }",
    ] {
        reaches(
            project().write("a/c_test.go", &format!("package a\n{text}")),
            "a/a_test.go a/b_test.go",
        );
    }
    reaches(project().write("tests/conftest.py", ""), "everything");
    reaches(project().write("spec/a_spec.rb", ""), "everything");
}

#[test]
fn a_snapshot_or_a_helper_reaches_its_users() {
    let snapshot = "test/__snapshots__/a.test.js.snap";
    reaches(base(&[NODE, (snapshot, "1")]).write(snapshot, "2"), NODE.0);
    let heir = ("tests/test_b.py", "from test_a import TestA");
    reaches(base(&[PYTHON, heir]).edit(PYTHON.0, "==", "!="), "tests/test_a.py tests/test_b.py");
}

#[test]
fn tests_with_no_place_give_a_replay_that_reaches_none() {
    reaches(project().delete(RUST.0), "");
}

#[test]
fn an_inherited_java_test_reaches_the_classes_that_run_it() {
    let [a, b, c] = ["A", "B", "C"].map(|name| format!("src/test/java/{name}Test.java"));
    let project = base(&[
        (&a, "abstract class ATest { @Test void adds() { assertEquals(1, f()); } }"),
        (&b, "abstract class BTest extends ATest {}"),
        (&c, "class CTest extends BTest {}"),
    ]);
    reaches(project.edit(&a, "(1,", "(2,"), &format!("{a} {b} {c}"));
}
