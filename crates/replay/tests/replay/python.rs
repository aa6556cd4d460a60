//! Python tests under renames, moves and removals.

use crate::{Case, base};

const SPLIT: &str = "def split(total, parts):\n    share, spare = divmod(total, parts)\n    return [share + spare]\n";
const TEST: &str = "tests/test_money.py";

/// The change deletes the test file, so nothing but production code shows the way.
fn project(test: &str) -> Case {
    let money = format!("RATE = 3\n{SPLIT}");
    base(&[("src/shop/__init__.py", ""), ("src/shop/money.py", &money), (TEST, test)]).delete(TEST)
}

fn moved(test: &str) -> Case {
    project(test).edit("src/shop/money.py", SPLIT, "").write("src/shop/parts.py", SPLIT)
}

#[test]
fn a_renamed_function_is_followed_but_not_into_prose_or_test_names() {
    let test = "from shop.money import split\nfrom shop import money\n\n\
        def test_split():\n    # split\n    assert split(1, 1) == money.split(1, 1), 'split'\n";
    project(test).edit("src/shop/money.py", "split", "divide").adapts(
        TEST,
        &[("import split", "import divide as split"), ("money.split", "money.divide")],
    );
}

#[test]
fn a_name_that_the_new_test_still_uses_is_renamed_only_where_it_was() {
    let test = "from shop import money\ndef test_a():\n    assert money.split(*text.split())\n";
    project(test)
        .edit("src/shop/money.py", "split", "divide")
        .write(TEST, &test.replace("money.split", "money.divide"))
        .adapts(TEST, &[("money.split", "money.divide")]);
}

#[test]
fn a_name_that_still_exists_is_left() {
    project("from shop.money import split\n")
        .edit("src/shop/money.py", "split", "divide")
        .append("src/shop/money.py", "split = divide\n")
        .adapts(TEST, &[]);
    moved("from shop.money import split\n")
        .append("src/shop/money.py", "from shop.parts import split\n")
        .adapts(TEST, &[]);
}

#[test]
fn a_moved_function_is_followed_on_the_same_lines() {
    for (test, expected) in [
        (
            "from shop.money import (\n    RATE,\n    split as s,\n)\nx = 1",
            "from shop.money import RATE; from shop.parts import split as s\n\n\n\nx = 1",
        ),
        (
            "from shop.money import *\nsplit(1, 1)",
            "from shop.money import *; from shop.parts import split\nsplit(1, 1)",
        ),
        (
            "import shop.money as m\nm.split(m.RATE)",
            "import shop.money as m\n__import__(\"shop.parts\", fromlist=[\"_\"]).split(m.RATE)",
        ),
        (
            "mock.patch('shop.money.split', 'x')\nprint('shop.money.split')",
            "mock.patch('shop.parts.split', 'x')\nprint('shop.money.split')",
        ),
    ] {
        moved(test).gives(TEST, expected);
    }
}

#[test]
fn a_renamed_module_is_followed() {
    for (test, expected) in [
        ("from shop.money import RATE", "from shop.cash import RATE"),
        ("from shop import money\nmoney.RATE", "import shop.cash as money\nmoney.RATE"),
        (
            "import shop.money\nshop.money.RATE",
            "import shop.cash\n__import__(\"shop.cash\", fromlist=[\"_\"]).RATE",
        ),
        ("patch(\"shop.money.RATE\")", "patch(\"shop.cash.RATE\")"),
        ("import money", "import money"),
    ] {
        project(test).rename("src/shop/money.py", "src/shop/cash.py").gives(TEST, expected);
    }
}

#[test]
fn a_renamed_keyword_is_followed_where_the_new_test_shows_it() {
    let test = "def test_a():\n    parts = 2\n    assert split(4, parts=parts) == [2]\n";
    project(test)
        .edit("src/shop/money.py", "parts", "ways")
        .write(TEST, &test.replace("parts=", "ways=").replace("[2]", "[3]"))
        .adapts(TEST, &[("parts=", "ways=")]);
}

#[test]
fn a_removed_name_fails_only_the_tests_that_use_it() {
    let test = "from shop.money import RATE, split\nROWS = [split(1, 1)]\n\
        @mark.parametrize('a', ROWS)\ndef test_rows(a): pass\n\
        class TestA:\n    def test_split(self):\n        split(1, 1)\n";
    let expected = "from shop.money import RATE\npass\npass\n\nclass TestA:\n    def test_split(self):\n        split(1, 1)\n";
    project(test).edit("src/shop/money.py", SPLIT, "").gives(TEST, expected);
    project("import shop.money as m\nimport os")
        .delete("src/shop/money.py")
        .gives(TEST, "pass\nimport os");
}

const DOCUMENTED: &str = r#"class Cart:
    @property
    def tax(self):
        """The tax.

        >>> rate(100)
        19
        """
        return 19

    @tax.setter
    def tax(self, value): pass


def rate(amount):
    return amount * 19 // 100
"#;

#[test]
fn a_doctest_that_is_rewritten_or_dropped_gets_the_bases_examples() {
    let case = || base(&[("shop.py", DOCUMENTED)]).edit("shop.py", "* 19", "* 20");
    let docstring = &DOCUMENTED[DOCUMENTED.find('"').unwrap()..DOCUMENTED.find("return").unwrap()];
    for (old, new) in [("    19", "    20"), ("(100)", "(100)  # doctest: +SKIP"), (docstring, "")]
    {
        case().edit("shop.py", old, new).adapts("shop.py", &[("* 19", "* 20")]);
    }
}

#[test]
fn new_examples_other_words_and_renames_in_a_docstring_need_no_replay() {
    for (old, new) in [
        ("The tax.", "What is owed."),
        ("        19\n", "        19\n        >>> rate(0)\n        0\n"),
        ("rate(", "vat("),
    ] {
        assert!(
            base(&[("shop.py", DOCUMENTED)]).edit("shop.py", old, new).compose().is_none(),
            "{new}"
        );
    }
}
