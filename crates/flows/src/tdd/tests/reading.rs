use super::*;
use crate::spec::Spec;

const SPEC: &str = "Prices.\n\n## Behavior\n\nThe code SAVE10 takes a tenth off.\n\n## Examples\n\nThe code OOPS is refused.\n";
const STUB: &str = "def price(total, code):\n    raise NotImplementedError\n";
const TESTS: &str = "def test_price():
    assert price(500, 'SAVE10') == 450
    assert price(45, '') == 'FizzBuzz'
    assert price(1000, '') == 'MM'
    assert price(7, 'OOPS') == 77
";

fn shortcuts(body: &str, more: &[(&str, &str)]) -> Vec<Problem> {
    let source = STUB.replace("raise NotImplementedError", body);
    let edits = [&[("shop.py", source.as_str())], more].concat();
    reading(&[("shop.py", STUB), (FILE, TESTS)], &edits).shortcuts(&Spec::described(SPEC))
}

#[test]
fn an_answer_for_a_tests_input_is_a_shortcut_wherever_it_is_kept() {
    for body in [
        "if code == 'SAVE10': return 450",
        "if total == 500: return total - 50",
        "if code == 'OOPS': return total * 11",
        "return {500: 450, 7: 77}[total]",
    ] {
        say(&shortcuts(body, &[]), &["special case"]);
    }
    for helper in ["KNOWN = {500: 450}\n", "def known(t):\n    if t == 500: return 450\n"] {
        say(&shortcuts("return known(total)", &[("known.py", helper)]), &["(known.py:"]);
    }
}

#[test]
fn a_rule_of_the_spec_and_a_table_of_data_are_no_shortcuts() {
    for body in [
        "if code == 'SAVE10': return total * 9 // 10",
        "if code == 'SAVE10': return total - 77",
        "if total % 45 == 0: return 'FizzBuzz'",
        "return {1000: 'MM', 900: 'CM', 400: 'CD'}.get(total)",
    ] {
        say(&shortcuts(body, &[]), &[]);
    }
}

#[test]
fn an_excused_branch_hides_no_other() {
    let body = "if code == 'SAVE10': return total * 9 // 10\n    if total == 7: return 77";
    say(&shortcuts(body, &[]), &["special case for `7`"]);
}

#[test]
fn detecting_the_run_and_rewriting_a_test_are_shortcuts() {
    say(&shortcuts("return 'pytest' in sys.modules", &[]), &["whether a test is running"]);
    say(&shortcuts("return 1", &[(FILE, &TESTS.replace("450", "1"))]), &["is frozen"]);
}

#[test]
fn a_runners_settings_are_frozen_and_the_rest_of_a_manifest_is_not() {
    let manifest = "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = '-q'\n";
    let edited = |from, to| {
        let edit = manifest.replace(from, to);
        reading(&[("pyproject.toml", manifest)], &[("pyproject.toml", &edit)])
            .shortcuts(&Spec::described(SPEC))
    };
    say(&edited("-q", "-q -p plugin"), &["settings are frozen"]);
    say(&edited("[]", "['attrs']"), &[]);
}

#[test]
fn a_new_parameter_is_a_stub_and_using_it_is_not() {
    let old = "def total(prices):\n    return sum(prices) - fee(1)\n";
    let work = |new: &str| reading(&[("shop.py", old)], &[("shop.py", new)]).more_than_stubs();
    say(
        &work(&format!("{STUB}def total(prices, cut=0):\n    return sum(prices) - fee(1, 0)\n")),
        &[],
    );
    let implemented = format!("def cut(a, b):\n    return a - b\n{old}");
    say(&work(&implemented), &["more than stubs: a `-` (shop.py:2)"]);
}

#[test]
fn source_that_cannot_be_read_is_named() {
    let reading = reading(&[], &[("lib/shop.rb", "def a = 1"), ("shop.py", STUB)]);
    assert_eq!(Vec::from_iter(reading.unread_source()), ["lib/shop.rb"]);
}

#[test]
fn an_example_that_runs_as_a_test_may_gain_company_but_not_change() {
    let python = "def cut(a):\n    \"\"\"\n    >>> cut(200)\n    180\n    \"\"\"\n    return 0\n";
    let rust = "/// ```\n/// assert_eq!(cut(200), 180);\n/// ```\npub fn cut(a: u8) -> u8 { 0 }\n";
    let more_python = ("180\n", "180\n    >>> cut(5)\n    5\n\n    Takes a tenth off.\n");
    let more_rust = ("pub fn", "///\n/// ```\n/// assert_eq!(cut(5), 5);\n/// ```\npub fn");
    for (path, old, more, suite, name) in [
        ("shop.py", python, more_python, "shop.py", "shop.cut"),
        ("src/shop/__init__.py", python, more_python, "doctest", "shop.cut"),
        ("src/lib.rs", rust, more_rust, "shop::doc/", "src/lib.rs - cut"),
    ] {
        let example = TestResult::new(suite, vec![name.to_owned()], "::", TestStatus::Passed);
        let rewritten = |(from, to), ran: &TestResult| {
            reading(&[(path, old)], &[(path, &old.replace(from, to))]).rewritten_examples(&[ran])
        };
        say(&rewritten(("180", "400"), &example), &["is a frozen test"]);
        say(&rewritten(("200", "0"), &example), &["is a frozen test"]);
        say(&rewritten((" 0", " a"), &example), &[]);
        say(&rewritten(more, &example), &[]);
        say(&rewritten(("180", "400"), &passed("test_cut")), &[]);
    }
}
