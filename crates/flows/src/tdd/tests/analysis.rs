use serde_json::{Value, json};

use super::*;
use crate::spec::Spec;
use crate::tdd::items::Analysis;
use crate::tdd::results::Roll;
use crate::tdd::{Class, Item};

const SPEC: &str = "Sums.\n\n## Acceptance Criteria\n\n1. Adds numbers.\n";

fn items(spec: &str, claims: Value) -> Result<Vec<Item>, String> {
    let files = MemoryFiles::from_iter([
        (
            "shop.py",
            "def tax(a):\n    return a // 5\n\ndef add(a):\n    raise NotImplementedError\n",
        ),
        ("src/lib.rs", "pub fn a() {}\n#[cfg(test)]\nmod tests {\n    fn b() {}\n}\n"),
        (FILE, "def test_tax():\n    pass\n"),
    ]);
    let tests = [passed("test_tax"), failed("test_add"), result("test_off", TestStatus::Skipped)];
    let roll = Roll::of(&examined(&tests, Vec::new()));
    let analysis: Analysis = serde_json::from_value(json!({ "items": claims })).unwrap();
    analysis.items(&Spec::described(spec), &files, &roll)
}

fn implemented(location: &str, test: &str) -> Result<Item, String> {
    let claim = json!({"number": 1, "class": "IMPLEMENTED", "location": location, "tests": [test]});
    items(SPEC, json!([claim])).map(|mut items| items.remove(0))
}

#[test]
fn an_item_is_settled_only_by_real_code_and_a_passing_test() {
    assert!(implemented("./shop.py:1-2", "test_tax").unwrap().is_settled());
    for test in ["test_made_up", "test_off", FILE, ""] {
        assert!(!implemented("shop.py:2", test).unwrap().is_settled(), "{test}");
    }
}

#[test]
fn a_stub_or_a_failing_test_overrules_the_analyst() {
    for (location, test, why) in [
        ("shop.py:4", "test_tax", "shop.py:4 is a stub"),
        ("shop.py:2", "test_add", "test_shop.py::test_add fails"),
    ] {
        let item = implemented(location, test).unwrap();
        assert_eq!((item.class, item.correction.as_deref()), (Class::Stubbed, Some(why)));
    }
}

#[test]
fn a_location_must_be_a_line_of_production_code() {
    for (location, why) in [
        ("shop.py", "not of the form"),
        ("shop.py:6", "no line 6"),
        ("shop.py:0", "no line 0"),
        ("../shop.py:1", "no file"),
        ("test_shop.py:1", "not production code"),
        ("src/lib.rs:4", "not production code"),
    ] {
        assert!(implemented(location, "test_tax").unwrap_err().contains(why), "{location}");
    }
}

#[test]
fn every_criterion_is_classed_once_and_keeps_its_own_text() {
    let claim =
        |number: u32| json!({"number": number, "class": "MISSING", "text": "Less.\n\x1b[2J"});
    for wrong in [json!([]), json!([claim(2)]), json!([claim(1), claim(1)])] {
        assert!(items(SPEC, wrong).unwrap_err().contains("must be [1]"));
    }
    assert_eq!(items(SPEC, json!([claim(1)])).unwrap()[0].text, "Adds numbers.");
    assert_eq!(items("sum numbers", json!([claim(1)])).unwrap()[0].text, "Less.");
    assert!(items("sum numbers", json!([])).is_err());
    assert!(items("sum numbers", json!([{"number": 1, "class": "MISSING"}])).is_err());
}

#[test]
fn a_test_answers_to_the_names_that_people_give_it() {
    let test = |suite, names: &[&str], separator| {
        let names = names.iter().map(|name| (*name).to_owned()).collect();
        TestResult::new(suite, names, separator, TestStatus::Passed)
    };
    let tests = [
        test("a.py", &["test_sum[1-2]"], "::"),
        test("a.py", &["test_sum[3-4]"], "::"),
        test("b.py", &["test_sum"], "::"),
        test("a.test.ts", &["cart", "adds two (or more) prices"], " > "),
        test("shop", &["tests::caps"], " > "),
    ];
    let roll = Roll::of(&examined(&tests, Vec::new()));
    for (name, found) in [
        ("test_sum", 3),
        ("a.py::test_sum", 2),
        ("a.py::test_sum[1-2]", 1),
        ("adds two (or more) prices", 1),
        ("src/a.test.ts › cart › adds two (or more) prices", 1),
        ("src/lib.rs::tests::caps", 1),
        ("sum", 0),
        ("a.py", 0),
    ] {
        assert_eq!(roll.called(name).len(), found, "{name}");
    }
}
