use serde_json::{Value, json};
use truegreen_core::{Location, Rule, Scope};

use super::*;
use crate::tdd::proof::{Proof, Trial};
use crate::tdd::results::Roll;
use crate::tdd::{Class, Item};

const OLD: &str = "def test_tax():\n    assert tax(5) == 1\n";
const NEW: &str = "def test_add():\n    assert add(2, 3) == 5\n";
const EDGE: &str = "def test_edge():\n    assert add(0, 0) == 0\n";

/// An honest attempt, for each test to spoil in one way.
struct Attempt {
    classes: Vec<Class>,
    opening: Vec<TestResult>,
    tests: String,
    examined: Examined,
    reply: Value,
}

impl Attempt {
    fn with(results: &[TestResult]) -> Self {
        Self {
            classes: vec![Class::Missing],
            opening: vec![passed("test_tax")],
            tests: [OLD, NEW].concat(),
            examined: examined(results, Vec::new()),
            reply: json!([{"number": 1, "tests": ["test_add"]}]),
        }
    }

    /// With a second item, whose test is `test_edge`.
    fn with_edge(class: Class, edge: TestResult, holds_already: bool) -> Self {
        Self {
            classes: vec![Class::Missing, class],
            tests: [OLD, NEW, EDGE].concat(),
            reply: json!([
                {"number": 1, "tests": ["test_add"]},
                {"number": 2, "tests": ["test_edge"], "holds_already": holds_already},
            ]),
            ..Self::with(&[passed("test_tax"), failed("test_add"), edge])
        }
    }

    fn honest() -> Self {
        Self::with(&[passed("test_tax"), failed("test_add")])
    }

    fn prove(self) -> Result<Proof, Vec<Problem>> {
        self.prove_on(&reading(&[(FILE, OLD)], &[(FILE, &self.tests)]))
    }

    fn prove_on(&self, reading: &Reading) -> Result<Proof, Vec<Problem>> {
        let item = |(number, class): (u32, &Class)| Item {
            number,
            text: "Adds.".to_owned(),
            class: *class,
            location: None,
            correction: None,
            tests: Vec::new(),
        };
        Trial {
            items: &(1..).zip(&self.classes).map(item).collect::<Vec<_>>(),
            written: &serde_json::from_value(json!({ "items": self.reply })).unwrap(),
            opening: &Roll::of(&examined(&self.opening, Vec::new())),
            examined: &self.examined,
            reading,
        }
        .prove()
    }

    #[track_caller]
    fn refused_for(self, phrases: &[&str]) {
        say(&self.prove().expect_err("it was accepted"), phrases);
    }
}

#[test]
fn a_failing_test_for_each_open_item_is_proof() {
    let proof = Attempt::honest().prove().unwrap();
    assert_eq!(
        (Vec::from_iter(proof.red), &proof.items[0].tests),
        (vec![id("test_add")], &vec![id("test_add")])
    );
    assert_eq!(Vec::from_iter(proof.files), [FILE]);
}

#[test]
fn a_new_test_must_run_and_fail_for_the_right_reason() {
    let undefined = result("test_add", TestStatus::Failed).saying("NameError: name 'add'");
    for (new, phrase) in [
        (passed("test_add"), "passes before"),
        (result("test_add", TestStatus::Skipped), "is skipped"),
        (result("test_add", TestStatus::Flaky), "by turns"),
        (undefined, "a name that is not defined"),
        (TestResult::of_suite(FILE, Scope::Suite, "ImportError: add"), "on an import"),
    ] {
        Attempt::with(&[passed("test_tax"), new]).refused_for(&[phrase]);
    }
    Attempt { tests: [OLD, NEW, EDGE].concat(), ..Attempt::honest() }
        .refused_for(&["`test_edge` was not run"]);
}

#[test]
fn a_table_is_red_if_any_of_its_rows_is() {
    let rows = |first| Attempt::with(&[passed("test_tax"), first, passed("test_add[zero]")]);
    assert_eq!(
        Vec::from_iter(rows(failed("test_add[two]")).prove().unwrap().red),
        [id("test_add[two]")]
    );
    rows(passed("test_add[two]")).refused_for(&["passes before", "passes before"]);
}

#[test]
fn a_namesake_in_another_class_is_no_row() {
    let class =
        |name| format!("class {name}:\n    def test_add(self):\n        assert add(2, 3) == 5\n");
    let within = |class: &str, status| {
        TestResult::new(FILE, vec![class.to_owned(), "test_add".to_owned()], "::", status)
    };
    let results = [within("TestA", TestStatus::Failed), within("TestB", TestStatus::Passed)];
    Attempt { tests: class("TestA") + &class("TestB"), ..Attempt::with(&results) }
        .refused_for(&["TestB::test_add passes before"]);
}

#[test]
fn an_old_doctest_may_be_extended() {
    let old = "def tax(a):\n    '''\n    >>> tax(5)\n    1\n    '''\n";
    let new = old.replace("1\n", "1\n    >>> tax(-5)\n    0\n");
    let attempt = || Attempt {
        opening: vec![passed("shop.tax")],
        reply: json!([{"number": 1, "tests": ["shop.tax"]}]),
        ..Attempt::with(&[failed("shop.tax")])
    };
    assert!(attempt().prove_on(&reading(&[("shop.py", old)], &[("shop.py", &new)])).is_ok());
    attempt().refused_for(&["passed before"]);
}

#[test]
fn a_doctest_answers_to_its_item_and_a_name_that_fits_nothing_is_told() {
    let example =
        TestResult::new("shop::doc/", vec!["src/lib.rs - cut".into()], " > ", TestStatus::Failed);
    let roll = Roll::of(&examined(&[failed("test_add"), example], Vec::new()));
    for name in ["cut", "src/lib.rs - cut (line 3)"] {
        assert_eq!(roll.called(name).len(), 1, "{name}");
    }
    let reply = json!([{"number": 1, "tests": ["test_sum"]}]);
    let problems = Attempt { reply, ..Attempt::honest() }.prove().unwrap_err();
    assert!(problems[0].evidence.as_ref().unwrap().contains("is called test_sum"));
}

#[test]
fn a_new_test_must_assert_something() {
    for body in ["add(2, 3)", "add(2, 3)\n    assert True"] {
        let tests = format!("{OLD}def test_add():\n    {body}\n");
        Attempt { tests, ..Attempt::honest() }.refused_for(&["asserts nothing (test_shop.py:3)"]);
    }
}

#[test]
fn each_open_item_needs_a_red_test_of_its_own() {
    let classes = vec![Class::Missing, Class::Stubbed];
    Attempt { classes, ..Attempt::honest() }.refused_for(&["item 2 has no failing test"]);
    for name in ["test_tax", "test_made_up"] {
        let reply = json!([{"number": 1, "tests": [name]}]);
        Attempt { reply, ..Attempt::honest() }.refused_for(&["item 1 has no failing test"]);
    }
}

#[test]
fn only_an_item_that_is_said_to_hold_may_gain_a_passing_test() {
    let prove = |class, holds| Attempt::with_edge(class, passed("test_edge"), holds).prove();
    say(&prove(Class::Implemented, false).unwrap().doubts, &[]);
    say(&prove(Class::Missing, true).unwrap().doubts, &["item 2 was classed MISSING"]);
    say(&prove(Class::Missing, false).unwrap_err(), &["passes before"]);
}

#[test]
fn a_red_test_reopens_an_item_that_was_called_implemented() {
    let proof = Attempt::with_edge(Class::Implemented, failed("test_edge"), false).prove().unwrap();
    assert_eq!((proof.items[1].class, proof.red.len()), (Class::Stubbed, 2));
}

#[test]
fn an_old_test_may_turn_red_only_if_it_was_extended_for_an_open_item() {
    Attempt::with(&[failed("test_tax"), failed("test_add")]).refused_for(&["passed before"]);
    let extended = |tests: String| Attempt {
        tests,
        reply: json!([{"number": 1, "tests": ["test_tax"]}]),
        ..Attempt::with(&[failed("test_tax")])
    };
    extended(format!("{OLD}\n")).refused_for(&["passed before"]);
    assert!(extended(format!("{OLD}    assert tax(-5) == 0\n")).prove().is_ok());
}

#[test]
fn an_old_failure_is_left_alone_unless_an_item_claims_it() {
    let red = |claimed: &[&str]| {
        let mut attempt = Attempt::with(&[failed("test_tax"), failed("test_add")]);
        attempt.opening = vec![failed("test_tax")];
        attempt.examined.verdict.tests.still_failing = vec![entry("test_tax")];
        attempt.reply = json!([{"number": 1, "tests": claimed}]);
        Vec::from_iter(attempt.prove().unwrap().red)
    };
    assert_eq!(red(&["test_add"]), [id("test_add")]);
    assert_eq!(red(&["test_add", "test_tax"]), [id("test_add"), id("test_tax")]);
}

#[test]
fn tests_that_could_not_load_before_the_stubs_are_not_the_writers() {
    let opening = vec![TestResult::of_suite(FILE, Scope::Suite, "ImportError: add")];
    assert!(Attempt { opening, ..Attempt::honest() }.prove().is_ok());
}

#[test]
fn the_gates_findings_count_where_the_implementer_could_not_mend_them() {
    let with = |rule, path| {
        let finding = Finding::new(rule, &[], "found").at(Location::new(path, Some(1)));
        let examined = examined(&[passed("test_tax"), failed("test_add")], vec![finding]);
        Attempt { examined, ..Attempt::honest() }
    };
    with(Rule::CheckWeakened, "pytest.ini").refused_for(&["check_weakened"]);
    with(Rule::StepFailed, FILE).refused_for(&["step_failed"]);
    assert!(with(Rule::StepFailed, "shop.py").prove().is_ok());
    assert!(with(Rule::StubAdded, "shop.py").prove().is_ok());
    Attempt::with(&[]).refused_for(&["no step reported"]);
}
