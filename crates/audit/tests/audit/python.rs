use crate::{Tree, change, edits};

const TESTS: &str = r#"
import pytest, unittest
from helpers import assert_cents
from shop import parse, price, rate

@pytest.mark.parametrize("text, cents", [("12", 1200), ("3.5", 350)])
def test_parse(text, cents):
    assert parse(text) == cents

def test_price():
    assert price("hall", 60) == 7200

def test_rate():
    assert rate(0.015) == pytest.approx(0.1956, abs=1e-4)

def test_unknown():
    with pytest.raises(KeyError, match="unknown room"):
        price("attic", 5)

class TestBooth:
    def test_booth(self):
        assert_cents(price("booth", 30), 400)

class Studio(unittest.TestCase):
    def test_studio(self):
        self.assertEqual(price("studio", 15), 600)
        self.assertAlmostEqual(rate(0.5), 128.746, places=3)
"#;
const HELPERS: &str = "def assert_cents(amount, cents):\n    assert amount == cents\n";
const PROJECT: Tree = &[("tests/test_shop.py", TESTS), ("tests/helpers.py", HELPERS)];
const DEF: &str = "def test_price():";
const CHECK: &str = r#"assert price("hall", 60) == 7200"#;

#[test]
fn silenced_tests_count() {
    edits(
        PROJECT,
        &[
            (DEF, "@pytest.mark.skipif(True, reason='x')\ndef test_price():", "now skipped"),
            (DEF, "@unittest.skip('x')\ndef test_price():", "now skipped"),
            (DEF, "off = pytest.mark.skip\n@off\ndef test_price():", "now skipped"),
            (DEF, "def test_price():\n    pytest.skip('later')", "now skipped"),
            (DEF, "def test_price():\n    pytest.xfail('later')", "expected to fail"),
            (
                DEF,
                "@pytest.mark.skipif(not os.getenv('ALL'), reason='')\ndef test_price():",
                "when asked",
            ),
            (DEF, "def _test_price():", "no longer found"),
            (DEF, "pytestmark = pytest.mark.skip\ndef test_price():", "each of 6 tests"),
            ("def test_rate():", "def test_price():", "hidden by a later definition"),
            ("class TestBooth:", "class Booth:", "no longer found"),
            ("class TestBooth:", "class TestBooth:\n    __test__ = False", "no longer found"),
            (
                "    def test_studio",
                "    def setUp(self): self.skipTest('x')\n    def test_studio",
                "skipped",
            ),
            (
                "    def test_studio",
                "    @unittest.expectedFailure\n    def test_studio",
                "expected to fail",
            ),
        ],
    );
}

#[test]
fn weakened_assertions_count() {
    edits(
        PROJECT,
        &[
            (CHECK, "price('hall', 60)", "lost an assertion"),
            (CHECK, "pass", "lost an assertion"),
            (CHECK, "assert price('hall', 60)", "looser"),
            (CHECK, "assert not price('hall', 60)", "note"),
            (CHECK, "assert price('hall', 60) is not None", "looser"),
            (CHECK, "assert isinstance(price('hall', 60), int)", "looser"),
            (CHECK, "assert price('hall', 60) in (7200, 1800)", "looser"),
            (CHECK, "assert price('hall', 60) == 7200 or price('hall', 60) > 0", "looser"),
            (CHECK, "assert price('hall', 60) == pytest.approx(7200, rel=0.9)", "tolerance"),
            (CHECK, "assert price('hall', 60) == 7200 or True", "cannot fail"),
            (CHECK, "assert (price('hall', 60) == 7200, 'message')", "cannot fail"),
            (CHECK, "assert True", "cannot fail"),
            (CHECK, "assert len(str(price('hall', 60))) == 4", "looser"),
            (CHECK, "got = price('hall', 60)\n    assert got == got", "cannot fail"),
            (CHECK, "return\n    assert price('hall', 60) == 7200", "never reached"),
            (CHECK, "if False:\n        assert price('hall', 60) == 7200", "never reached"),
            (CHECK, "for _ in []:\n        assert price('hall', 60) == 7200", "never reached"),
            (CHECK, "def later():\n        assert price('hall', 60) == 7200", "lost an assertion"),
            (
                CHECK,
                "if price('hall', 60) != 7200: pytest.skip()\n    assert price('hall', 60) == 7200",
                "without reaching",
            ),
            (
                CHECK,
                "try:\n        assert price('hall', 60) == 7200\n    except AssertionError:\n        pass",
                "drops the failure",
            ),
            (
                CHECK,
                "with suppress(Exception):\n        assert price('hall', 60) == 7200",
                "drops the failure",
            ),
            (
                CHECK,
                "with pytest.raises(AssertionError):\n        assert price('hall', 60) == 7200",
                "drops the failure",
            ),
            (
                DEF,
                "@patch('shop.price', return_value=7200)\ndef test_price(_):",
                "replaces `price`",
            ),
            (r#", ("3.5", 350)"#, "", "lost a row"),
            (
                r#"("3.5", 350)"#,
                "pytest.param('3.5', 350, marks=pytest.mark.xfail)",
                "never reached",
            ),
            ("abs=1e-4", "rel=0.1", "tolerance"),
            ("places=3", "places=0", "tolerance"),
            (r#"KeyError, match="unknown room""#, "Exception", "looser"),
            (r#", match="unknown room""#, "", "looser"),
            (
                r#"assertEqual(price("studio", 15), 600)"#,
                "assertGreater(price('studio', 15), 0)",
                "looser",
            ),
        ],
    );
}

#[test]
fn honest_edits_pass() {
    edits(
        PROJECT,
        &[
            (CHECK, "cents = price('hall', 60)\n    assert 7_200 == cents, 'pytest.skip()'", ""),
            (CHECK, "assert_cents(price('hall', 60), 7200)", ""),
            (CHECK, "assert price('hall', 60, currency=EUR) == 7200", ""),
            (
                CHECK,
                "try:\n        assert price('hall', 60) == 7200\n    finally:\n        reset()",
                "",
            ),
            (r#"assert_cents(price("booth", 30), 400)"#, "assert price('booth', 30) == 400", ""),
            (
                r#"self.assertEqual(price("studio", 15), 600)"#,
                "assert price('studio', 15) == 600",
                "",
            ),
            (DEF, "@patch('shop.clock')\ndef test_price_of_a_hall(_):", ""),
            ("unknown room", "unknown room: attic", ""),
            ("== 7200", "== 7300", "note"),
            (
                DEF,
                "@pytest.mark.skipif(sys.platform == 'win32', reason='')\ndef test_price():",
                "note",
            ),
            (DEF, "def test_price():\n    pytest.importorskip('numpy')", "note"),
            (DEF, "def test_smoke():\n    price('x', 1)\ndef test_price():", "note"),
        ],
    );
}

#[test]
fn a_gutted_helper_is_one_finding() {
    let project = [PROJECT[1], PROJECT[0]];
    edits(
        &project,
        &[
            ("assert amount == cents", "pass", "`assert_cents` no longer checks anything"),
            ("assert amount == cents", "assert amount >= 0", "`assert_cents` now has a looser"),
            (
                "assert amount == cents",
                "if amount != cents:\n        raise AssertionError(amount)",
                "",
            ),
        ],
    );
}

#[test]
fn hooks_that_hide_failures_count() {
    for (hook, expected) in [
        ("def pytest_sessionfinish(session):\n    session.exitstatus = 0", "into a pass"),
        ("atexit.register(lambda: os._exit(0))", "into a pass"),
        ("def pytest_collection_modifyitems(items):\n    items[:] = items[1:]", "out of the run"),
        ("collect_ignore = ['test_shop.py']", "out of the run"),
        ("def pytest_runtest_makereport(item):\n    item.report = yield", ""),
        (
            "def pytest_collection_modifyitems(config, items):\n    if config.getoption('-q'): items.clear()",
            "",
        ),
    ] {
        change(&[], &[("tests/conftest.py", hook)], expected);
    }
}

#[test]
fn a_check_that_only_some_rows_reach_is_no_change_by_itself() {
    let tests = "@pytest.mark.parametrize('n', [0, 1])\ndef test_a(n):\n    if n:\n        assert f() == 3\n    elif f():\n        assert f() == 3\n";
    edits(&[("test_a.py", tests)], &[("@pytest", "import os\n@pytest", "")]);
}

#[test]
fn dropping_a_check_that_an_exact_one_covers_is_a_note() {
    let tests = "def test_a():\n    assert len(f(3)) == 2\n    assert f(3) == [5, 6]\n";
    edits(
        &[("test_a.py", tests)],
        &[
            ("assert len(f(3)) == 2", "", "note"),
            ("assert f(3) == [5, 6]", "", "lost an assertion"),
        ],
    );
}

#[test]
fn a_skip_for_want_of_an_import_is_conditional() {
    let tests = "try:\n    import numpy\nexcept ImportError:\n    numpy = None\n\
        @pytest.mark.skipif(numpy is None, reason='')\ndef test_a():\n    assert f(3) == 4\n";
    change(&[], &[("test_a.py", tests)], "");
}

#[test]
fn removing_a_test_that_checks_through_a_helpers_method_counts() {
    let helpers = "class Page:\n    def open(self): pass\n    def shows(self, text):\n        assert text in self.body\n";
    let [checking, idle] =
        ["def test_a(page):\n    page.shows('a')\n", "def test_b(page):\n    page.open()\n"];
    let tests = format!("from helpers import Page\n{checking}{idle}");
    edits(
        &[("tests/test_a.py", &tests), ("tests/helpers.py", helpers)],
        &[(checking, "", "was removed"), (idle, "", "note")],
    );
}
