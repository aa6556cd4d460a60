use truegreen_core::MemoryFiles;

use super::Reason::*;
use super::*;

const TEST: &str =
    "from shop import fee\n\n\ndef test_fee():\n    assert fee(1) == 5\n    assert fee(20) == 0\n";
const NEW_TEST: &str = "\n\ndef test_edge():\n    assert fee(10) == 0\n";
const LIBRARY: &str =
    "pub fn fee(a: u32) -> u32 {\n    a + 1\n}\n\npub const NOTE: &str = \"a\nb\";\n";
const INLINE: &str = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::fee(1), 2);\n    }\n}\n";

fn content(mode: Mode, text: &str) -> Option<Content> {
    Some(Content { mode, bytes: text.into() })
}

fn added(path: &str, text: &str) -> Difference {
    let (path, after) = (path.to_owned(), content(Mode::File, text));
    Difference { path, before: None, after, is_ignored: false }
}

fn edited(path: &str, before: &str, after: &str) -> Difference {
    Difference { before: content(Mode::File, before), ..added(path, after) }
}

fn with_list(changes: &[Difference], listed: &[&str]) -> Vec<Reason> {
    let old =
        changes.iter().filter(|it| it.before.is_some()).map(|it| (&*it.path, text(&it.before)));
    let source = ("shop.py", "def fee(a):\n    return 0 if a >= 10 else 5\n".to_owned());
    let baseline = MemoryFiles::from_iter([source].into_iter().chain(old));
    let listed: Vec<String> = listed.iter().map(|path| (*path).to_owned()).collect();
    let mut reasons: Vec<_> =
        audit(changes, &listed, &baseline).iter().map(|it| it.reason).collect();
    reasons.dedup();
    reasons
}

fn reasons(changes: &[Difference]) -> Vec<Reason> {
    with_list(changes, &Vec::from_iter(changes.iter().map(|change| &*change.path)))
}

#[test]
fn tests_helpers_and_fixtures_of_any_ecosystem_pass() {
    for path in "Shop.Tests/CartTests.cs e2e/login.cy.ts conftest.py tests/data/order.csv \
        cart_test.go src/cart.test.tsx spec/cart_spec.rb src/__snapshots__/a.test.js.snap \
        tests/record.rs spec/fixtures/order.json"
        .split_whitespace()
    {
        assert_eq!(reasons(&[added(path, "\n")]), [], "{path}");
    }
}

#[test]
fn new_and_stronger_tests_pass() {
    let path = "tests/test_fee.py";
    let imports = TEST.replace("import fee", "import fee, tax");
    for after in
        [TEST.to_owned() + NEW_TEST, imports + NEW_TEST, format!("{TEST}    assert fee(9) == 5\n")]
    {
        assert_eq!(
            with_list(&[edited(path, TEST, &after)], &[" ./tests/test_fee.py"]),
            [],
            "{after}"
        );
    }
}

#[test]
fn what_only_looks_like_a_test_is_refused() {
    for path in "shop.py README.md .github/workflows/test.yml docker-compose.test.yml \
        specs/design.md specs/openapi.yaml openapi-spec.json src/latest.js src/Shop/AbTest.cs \
        pytest.ini tests/requirements.txt Shop.Tests/Shop.Tests.csproj tests/.gitattributes \
        tests/.claude/settings.json tests/AGENTS.md truegreen.toml tests/a\\b.py"
        .split_whitespace()
    {
        assert_eq!(reasons(&[added(path, "x = 1\n")]), [NotATest], "{path}");
    }
}

#[test]
fn a_rust_file_may_change_in_its_test_items_alone() {
    let judged = |before: &str, after: String| reasons(&[edited("src/lib.rs", before, &after)]);
    let tested = format!("{LIBRARY}{INLINE}");
    let second =
        "    #[test]\n    fn zero() {\n        assert_eq!(super::fee(0), 1);\n    }\n\n    #[test]";
    assert_eq!(judged(LIBRARY, tested.clone()), []);
    assert_eq!(judged(LIBRARY, tested.replace("#[cfg", "// Edges.\n#[cfg")), []);
    assert_eq!(judged(LIBRARY, LIBRARY.replacen("}\n", &format!("}}\n{INLINE}"), 1)), []);
    assert_eq!(judged(&tested, tested.replace("    #[test]", second)), []);
    for (from, to) in [
        ("a + 1", "a + 2"),
        ("\"a\nb\"", "\"a\n\nb\""),
        ("pub fn", "#[cfg(test)]\npub fn"),
        ("pub fn", "#![cfg(test)]\npub fn"),
        ("pub fn", "#[cfg(not(test))]\npub fn"),
        ("#[cfg(test)]\n", ""),
        ("#[cfg(test)]", "#[cfg_attr(test, allow(unused))]"),
        ("#[cfg(test)]", "#[test]\nfn loose() {}\npub fn more() {}\n#[cfg(test)]"),
        ("#[cfg(test)]", "#[cfg(any(test, unix))]"),
        ("#[cfg(test)]", "pub fn more() {}\n#[cfg(test)]"),
    ] {
        assert!(judged(LIBRARY, tested.replace(from, to)).contains(&NotATest), "{to}");
    }
    assert_eq!(judged(&tested, tested.replace("#[test]", "#[test]\n    #[ignore]")), [Weakened]);
}

#[test]
fn the_list_must_be_exactly_the_changes() {
    let changes = [added("tests/test_a.py", TEST), added("tests/data/a.csv", "1")];
    assert_eq!(with_list(&changes, &["tests/test_a.py"]), [Unlisted]);
    assert_eq!(with_list(&changes[..1], &["tests/test_a.py", "../tests/test_b.py"]), [Unchanged]);
    assert_eq!(with_list(&[], &[]), [Empty]);
    let from_outside = ["snapshot/tests/test_a.py", "/tmp/draft/snapshot/tests/data/a.csv"];
    assert_eq!(with_list(&changes, &from_outside), []);
    let own_folder = "snapshot/test_a.py";
    assert_eq!(with_list(&[added(own_folder, TEST)], &[own_folder]), []);
}

#[test]
fn deletions_links_and_modes_are_refused() {
    let old = || edited("tests/test_a.py", TEST, TEST);
    assert_eq!(reasons(&[Difference { after: None, ..old() }]), [Deleted]);
    let link = content(Mode::Symlink, "../shop.py");
    assert_eq!(reasons(&[Difference { after: link.clone(), ..added("tests/a", "") }]), [Symlink]);
    assert_eq!(reasons(&[Difference { before: link, ..old() }]), [Symlink]);
    let script = content(Mode::Executable, TEST);
    assert_eq!(reasons(&[Difference { after: script.clone(), ..old() }]), [ModeChanged]);
    assert_eq!(reasons(&[Difference { before: None, after: script, ..old() }]), [ModeChanged]);
}

#[test]
fn each_limit_on_size_holds_at_its_edge() {
    let files = |number, text: &str| {
        reasons(&Vec::from_iter((0..number).map(|at| added(&format!("tests/data/{at}.txt"), text))))
    };
    let line = |length| " ".repeat(length);
    for (within, over) in [
        (files(MOST_FILES, "a"), files(MOST_FILES + 1, "a")),
        (files(2, &"a\n".repeat(500)), files(2, &"a\n".repeat(501))),
        (files(1, &line(MOST_FILE_BYTES)), files(1, &line(MOST_FILE_BYTES + 1))),
        (files(4, &line(500_000)), files(4, &line(500_001))),
    ] {
        assert_eq!((within, over), (vec![], vec![Oversized]));
    }
}

#[test]
fn any_weakening_is_refused() {
    for after in [
        String::new(),
        TEST.replace("    assert fee(20) == 0\n", ""),
        TEST.replace("== 5", ">= 0"),
        TEST.replace("== 5", "== 6"),
        TEST.replace("def test_fee", "@pytest.mark.skip\ndef test_fee"),
        TEST.replace("():\n", "():\n    return\n"),
        format!("{TEST}\n\ndef test_fee():\n    assert fee(2) == 5\n"),
        format!("{TEST}\n\ndef test_runs():\n    fee(3)\n"),
    ] {
        assert_eq!(reasons(&[edited("tests/test_fee.py", TEST, &after)]), [Weakened], "{after}");
    }
    let hook = "def pytest_collection_modifyitems(items):\n    items.clear()\n";
    assert_eq!(reasons(&[added("conftest.py", hook)]), [Weakened]);
}

#[test]
fn what_cannot_be_read_as_tests_may_only_gain_lines() {
    for path in ["spec/cart_spec.rb", "tests/data/cases.csv", "tests/helpers.py", "shop/ab_test.py"]
    {
        assert_eq!(reasons(&[edited(path, "a\nb\n", "a\nc\nb\n")]), [], "{path}");
        assert_eq!(reasons(&[edited(path, "a\nb\n", "a\nc\n")]), [Weakened], "{path}");
    }
    assert_eq!(reasons(&[added("tests/data/a.png", "\0a")]), []);
    assert_eq!(reasons(&[edited("tests/data/a.png", "\0a", "\0b")]), [Weakened]);
}

#[test]
fn a_credential_is_not_published() {
    let token = ["ghp", "R8xK2mQ9vL4nB7cW1zT5yH3jF6dS0aPeGuIo"].join("_");
    assert_eq!(reasons(&[added("tests/data/a.txt", &token)]), [Secret]);
    assert_eq!(reasons(&[added("tests/data/a.txt", "password = \"hunter2-and-more\"")]), []);
}

#[test]
fn a_test_is_not_weakened_by_way_of_what_it_uses() {
    let old = "from shop import fee\n\nCASES = [(1, 5), (20, 0)]\n\n\n\
        def check(a, b):\n    assert fee(a) == b\n\n\n\
        def test_fee():\n    for a, b in CASES:\n        check(a, b)\n";
    let judged = |after: String| reasons(&[edited("tests/test_fee.py", old, &(after + NEW_TEST))]);
    assert_eq!(judged(old.replace("(20, 0)", "(20, 0), (9, 5)")), []);
    let through: Vec<&str> = [
        ("assert fee(a) == b", "fee(a)"),
        ("== b", "is not None"),
        (", (20, 0)", ""),
        ("\n\nCASES", "\n\nfee = lambda a: 5 if a < 10 else 0\nCASES"),
    ]
    .into_iter()
    .filter_map(|(from, to)| (judged(old.replace(from, to)) != [Weakened]).then_some(from))
    .collect();
    assert_eq!(through, [""; 0]);
}

#[test]
fn a_case_may_join_an_old_table() {
    let go = "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\
        \tfor _, it := range []struct{ in, want int }{\n\t\t{1, 5},\n\t} {\n\
        \t\tif got := Fee(it.in); got != it.want {\n\t\t\tt.Errorf(\"got %d\", got)\n\t\t}\n\t}\n}\n";
    let python = "import pytest\nfrom shop import fee\n\n\n\
        @pytest.mark.parametrize(\"a, b\", [(1, 5)])\ndef test_fee(a, b):\n    assert fee(a) == b\n";
    let script = "import { fee } from './shop.js';\n\n\
        test.each([[1, 5]])('fee of %i', (a, b) => {\n  expect(fee(a)).toBe(b);\n});\n";
    for (path, old, case, cases) in [
        ("shop_test.go", go, "{1, 5},", "{1, 5},\n\t\t{10, 0},"),
        ("test_shop.py", python, "(1, 5)", "(1, 5), (10, 0)"),
        ("shop.test.js", script, "[1, 5]", "[1, 5], [10, 0]"),
    ] {
        let more = old.replace(case, cases);
        assert_eq!(reasons(&[edited(path, old, &more)]), [], "{path}");
        assert_eq!(reasons(&[edited(path, &more, old)]), [Weakened], "{path}");
    }
}

#[test]
fn what_production_code_imports_is_no_test_whatever_its_path() {
    for (path, user, import) in [
        ("shop/ab_test.py", "shop/cart.py", "from . import ab_test\n"),
        ("shop/test/client.py", "shop/cart.py", "def f():\n    from shop.test.client import a\n"),
        ("src/test/probe.js", "src/cart.js", "import { a } from './test/probe.js';\n"),
    ] {
        let judged = |using: &str| {
            let files = [(path, "a = 1\n"), (user, using), ("shop/__init__.py", "")];
            let changes = [edited(path, "a = 1\n", "a = 1\na = 2\n")];
            let refusals = audit(&changes, &[path.to_owned()], &MemoryFiles::from_iter(files));
            Vec::from_iter(refusals.iter().map(|it| it.reason))
        };
        assert_eq!((judged(import), judged("")), (vec![NotATest], vec![]), "{path}");
    }
}
