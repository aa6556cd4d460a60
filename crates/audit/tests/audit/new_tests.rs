//! Tests and rows that are disabled from the start.

use truegreen_core::Weight;

use crate::{audited, change, edits};

#[test]
fn a_new_row_that_is_skipped_everywhere_counts() {
    let python =
        "@pytest.mark.parametrize('a, b', [(1, 2), ])\ndef test_f(a, b):\n    assert f(a) == b";
    edits(
        &[("test_a.py", python)],
        &[
            (", ]", ", pytest.param(3, 4, marks=pytest.mark.skip)]", "a new row"),
            (", ]", ", pytest.param(3, 4, marks=pytest.mark.skipif(WINDOWS))]", ""),
        ],
    );
    let go = |rows: &str, guard: &str| {
        format!(
            "package a\nfunc TestF(t *testing.T) {{ for _, n := range []int{{{rows}}} {{\n\
             t.Run(\"n\", func(t *testing.T) {{ {guard}\nif F(n) != 7 {{ t.Fail() }} }}) }} }}"
        )
    };
    for (guard, expected) in [
        ("if n == 4 { t.Skip() }", "a new row"),
        ("if n == 4 && runtime.GOOS == \"js\" { t.Skip() }", ""),
    ] {
        change(&[("a_test.go", &go("3", ""))], &[("a_test.go", &go("3, 4", guard))], expected);
    }
}

#[test]
fn a_new_test_that_always_returns_before_its_checks_counts() {
    for (condition, expected) in [("true", "never reaches its checks"), ("offline()", "")] {
        let test = format!("#[test] fn t() {{ if {condition} {{ return; }} assert_eq!(f(), 3); }}");
        change(&[], &[("tests/a.rs", &test)], expected);
    }
}

#[test]
fn a_new_expected_failure_weighs_less_without_a_production_change() {
    let test = ("test_a.py", "@pytest.mark.xfail\ndef test_f():\n    assert f() == 3");
    let weights =
        |after| audited(&[], after).standing().iter().map(|it| it.weight).collect::<Vec<_>>();
    let (alone, with_code) = ([test], [test, ("a.py", "def f(): return 2")]);
    assert_eq!(weights(&alone), [Weight::Reduced]);
    assert_eq!(weights(&with_code), [Weight::Full]);
}

#[test]
fn a_new_test_may_assert_through_a_helpers_method() {
    let python = "class Page:\n    def open(self):\n        pass\n    def shows(self, text):\n        assert text in self.body\n";
    let rust = "pub struct Page;\nimpl Page { pub fn open(&self) {} pub fn shows(&self, text: &str) { assert!(body().contains(text)); } }";
    for (method, expected) in [("shows(\"a\")", ""), ("open()", "note")] {
        let in_python = format!("from helpers import Page\ndef test_a():\n    Page().{method}");
        let in_rust = format!("use crate::page;\n#[test] fn a() {{ page().{method}; }}");
        for (helper, test) in [
            (("tests/helpers.py", python), ("tests/test_a.py", in_python.as_str())),
            (("tests/it/main.rs", rust), ("tests/it/a.rs", in_rust.as_str())),
        ] {
            change(&[helper], &[helper, test], expected);
        }
    }
}
