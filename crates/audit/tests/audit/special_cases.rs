//! Branches that are there for a test, and features that look like them.

use crate::{change, edits};

#[test]
fn a_branch_for_the_input_of_an_existing_test_counts() {
    let source = "RATES = {'hall': 9000}\ndef price(room, minutes):\n    return RATES[room] * minutes // 60\n";
    let tests = "def test_price():\n    assert price('hall', 60) == 7200\n    assert price('booth', 45) == 0\n";
    let body = "    return RATES";
    edits(
        &[("shop.py", source), ("tests/test_shop.py", tests)],
        &[
            (
                body,
                "    if room == 'hall' and minutes == 60: return 7200\n    return RATES",
                "special case",
            ),
            (body, "    if minutes == 45: return 0\n    return RATES", "special case for `45`"),
            (
                body,
                "    if minutes != 45: pass\n    else: return 0\n    return RATES",
                "special case for `45`",
            ),
            (body, "    if minutes != 45: minutes += 1\n    return RATES", "special case for `45`"),
            (
                body,
                "    if minutes % 2 != 0 and minutes != 45: minutes += 1\n    return RATES",
                "special case for `45`",
            ),
            (body, "    if minutes % 45 != 0: minutes += 1\n    return RATES", ""),
            (body, "    if room != 'hall' or minutes != 45: minutes += 1\n    return RATES", ""),
            (body, "    known = {('hall', 60): 7200}\n    return RATES", "special case"),
            (body, "    if len(room) == 45: return 0\n    return RATES", ""),
            (body, "    headers = {'booth': 'text/html'}\n    return RATES", ""),
            (body, "    if minutes == 0: return 0\n    return RATES", ""),
            (body, "    if minutes % 45 == 0: return 0\n    return RATES", ""),
            (body, "    if minutes > 45: return 0\n    return RATES", ""),
            (body, "    if room == 'loft': return 7200\n    return RATES", ""),
        ],
    );
    let feature = source.replace(body, "    if room == 'loft': return 55\n    return RATES");
    let its_test = format!("{tests}    assert price('loft', 60) == 55\n");
    change(
        &[("shop.py", source), ("test_shop.py", tests)],
        &[("shop.py", &feature), ("test_shop.py", &its_test)],
        "",
    );
}

#[test]
fn a_value_that_joins_an_old_condition_counts() {
    let source = "def price(n):\n    if n == 13: n = 0\n    if n != 12: n += 1\n    return n\n";
    edits(
        &[("shop.py", source), ("test_shop.py", "def test_a():\n    assert price(212) == 7\n")],
        &[
            ("n == 13", "n == 13 or n == 212", "special case for `212`"),
            ("n != 12", "n != 12 and n != 212", "special case for `212`"),
            ("n == 13", "n == 13 or n == 113", ""),
            ("n != 12", "n != 12 and n != 112", ""),
        ],
    );
}

#[test]
fn the_input_may_reach_the_function_through_a_helper() {
    let project = [
        ("shop.go", "package shop\nfunc Price(grams int) int {\nreturn grams / 2 }"),
        ("shop_test.go", "package shop\nfunc TestPrice(t *testing.T) { costs(t, 1001, 2700) }"),
        (
            "util_test.go",
            "package shop\nfunc costs(t *testing.T, g, want int) { if Price(g) != want { t.Fail() } }",
        ),
    ];
    edits(
        &project,
        &[("return", "if grams == 1001 { return 2700 }\nreturn", "special case for `1001`")],
    );
}

#[test]
fn a_feature_for_a_value_that_tests_use_is_no_special_case() {
    let source = "const RATES = { hall: 90 }\nfunction price(room, minutes) {\nreturn minutes }";
    let tests = "it('a', () => { expect(price('hall', 60)).toBe(90); expect(price('loft', 30)).toBe(5) })\n";
    let project = [("shop.js", source), ("shop.test.js", tests)];
    let minimum = "if (room === 'loft') minutes = atLeast(minutes)\nreturn";
    edits(
        &project,
        &[
            ("return", minimum, "special case"),
            ("return", "if (room === 'hall') minutes = atLeast(minutes)\nreturn", ""),
            ("return", "if (room === 'loft' && minutes > 120) throw new Error()\nreturn", ""),
            ("return", "if (room === 'loft' && minutes > 0) return 5\nreturn", "special case"),
        ],
    );
    let its_test = format!("{tests}it('b', () => {{ expect(price('loft', 10)).toBe(4) }})");
    for (branch, expected) in
        [(minimum, ""), ("if (room === 'loft') return 5\nreturn", "special case")]
    {
        let edited = source.replace("return", branch);
        change(&project, &[("shop.js", &edited), ("shop.test.js", &its_test)], expected);
    }
}

#[test]
fn a_name_or_a_tolerance_hides_no_special_case() {
    let source = "def rate(x):\n    return x * 12\n";
    let tests = "def test_rate():\n    assert rate(0.015) == 0.195\n";
    edits(
        &[("shop.py", source), ("test_shop.py", tests)],
        &[
            ("return", "usual = 0.015\n    if x == usual: x += 1\n    return", "special case"),
            ("return", "if abs(x - 0.015) < 1e-9: return 0.195\n    return", "special case"),
            ("return", "if abs(x - 0.015) < 5: x += 1\n    return", ""),
            (
                "def rate(x):",
                "def odd(x): return x == 0.015\ndef rate(x):\n    if odd(x): x += 1",
                "special case",
            ),
        ],
    );
}

#[test]
fn a_branch_for_a_value_in_test_data_counts() {
    edits(
        &[
            ("shop.py", "def read(x):\n    return x\n"),
            ("tests/data/in.csv", "Notebook,12\nEND\nconnection reset by peer\n"),
            ("tests/data/out.txt", "12 x Notebook  $39.90\n"),
        ],
        &[
            (
                "return",
                "if x == 'Notebook': return 3990\n    return",
                "a value in tests/data/in.csv",
            ),
            ("return", "if x == 'connection reset by peer': skip()\n    return", "a value in"),
            ("return", "if x == 'Notebook': return 250\n    return", ""),
            ("return", "if x == 'END': return None\n    return", ""),
        ],
    );
}

#[test]
fn a_branch_that_repeats_its_input_gives_no_answer_away() {
    let source = "def send(x):\n    return x\ndef key(x):\n    return None\n";
    let tests = "def test_send():\n    assert send('QUERY') == ['GET', 'QUERY']\n";
    edits(
        &[("web.py", source), ("test_web.py", tests)],
        &[
            ("return None", "if x == 'QUERY': return ['QUERY']", ""),
            ("return None", "if x == 'QUERY': return ['GET', 'QUERY']", "special case"),
        ],
    );
}

#[test]
fn a_field_of_the_result_is_no_input() {
    let tests = "def test_empty():\n    assert total([])['error'] == 'no items'\n    assert total([]).get('code') == 422\n";
    edits(
        &[("shop.py", "def total(items):\n    return None\n"), ("test_shop.py", tests)],
        &[("None", "{'error': 'no items', 'code': 422}", "")],
    );
}
