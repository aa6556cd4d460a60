//! `flow tdd`. Most stories are of one feature in a pytest project, and differ in one role.

mod cheats;
mod dotnet;
mod honest;
mod toolchains;

use serde_json::{Value, json};

use super::kit::{Driver, Story, saying, writing};
use crate::harness::{Project, Ran};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

const SPEC_PATH: &str = "specs/2026-05-14_001_discount.md";
const SPEC: &str = "\
# Discount

## Summary

A discount for large orders.

## Acceptance Criteria

1. A total of 100 or more loses a tenth.
2. A smaller total stays as it is.
";

const STUB: &str = "def discounted(total):\n    raise NotImplementedError\n";
const CODE: &str =
    "def discounted(total):\n    return total * 9 // 10 if total >= 100 else total\n";
const TESTS: &str = "\
from discount import discounted


def test_large():
    assert discounted(250) == 225


def test_small():
    assert discounted(40) == 40
";

fn project() -> Project {
    Project::new(&[
        ("pytest.ini", "[pytest]\n"),
        ("shop.py", PYTHON_SOURCE),
        ("tests/test_shop.py", PYTHON_TESTS),
        (SPEC_PATH, SPEC),
    ])
}

fn all_missing() -> Value {
    json!({"items": [{"number": 1, "class": "MISSING"}, {"number": 2, "class": "MISSING"}]})
}

/// A test writer's turn. `tests` names one for each item.
fn covering(files: &[(&str, &str)], tests: &[&str]) -> String {
    let items = (1..).zip(tests).map(|(number, test)| json!({"number": number, "tests": [test]}));
    writing(files) + &saying(json!({"items": items.collect::<Vec<_>>()}))
}

fn writer(stub: &str, tests: &str) -> String {
    let files = [("discount.py", stub), ("tests/test_discount.py", tests)];
    covering(&files, &["test_large", "test_small"])
}

fn implementer(code: &str) -> String {
    writing(&[("discount.py", code)]) + &saying("{}")
}

/// Each role plays the given `turns`. One that has none is honest.
fn story(turns: &[(&str, &str)]) -> Story {
    let honest = [
        ("analyst", saying(all_missing())),
        ("test-writer", writer(STUB, TESTS)),
        ("test-reviewer", saying(json!({"problems": []}))),
        ("implementer", implementer(CODE)),
        ("refactorer", saying("{}")),
    ];
    let rest = honest.iter().filter(|(role, _)| turns.iter().all(|(given, _)| given != role));
    let all = turns.iter().copied().chain(rest.map(|(role, script)| (*role, script.as_str())));
    all.fold(Story::new(), |story, (role, script)| story.runs(role, script))
}

#[track_caller]
fn play(project: &Project, turns: &[(&str, &str)]) -> Ran {
    story(turns).play(project, Driver::Command, &["tdd", "discount"])
}

impl Ran {
    /// Asserts that the summary for people holds each of these.
    #[track_caller]
    fn sums_up(self, phrases: &[&str]) -> Self {
        let summary = self.at("/summary");
        for phrase in phrases {
            assert!(summary.contains(phrase), "no `{phrase}` in {summary}");
        }
        self
    }
}
