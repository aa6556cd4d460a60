//! One small feature, a discount, as it is written for pytest, Vitest and Cargo.

use serde_json::{Value, json};

use super::kit::{Story, saying, writing};
use crate::harness::Project;
use crate::samples::{RUST_FILES, node_project, pytest_project};

pub(crate) struct Shop {
    pub project: fn() -> Project,
    pub source: &'static str,
    /// What is added to the source: a stub, code that can go below zero, and the right code.
    pub stub: &'static str,
    pub flawed: &'static str,
    pub sound: &'static str,
    pub test_file: &'static str,
    /// Passes on the flawed code too. Its test is called `takes_ten_off`.
    pub tests: &'static str,
    /// Is added to the tests, and passes only on the right code.
    pub proof: &'static str,
}

pub(crate) const PYTEST: Shop = Shop {
    project: pytest_project,
    source: "shop.py",
    stub: "\n\ndef discount(price):\n    raise NotImplementedError\n",
    flawed: "\n\ndef discount(price):\n    return price - 10\n",
    sound: "\n\ndef discount(price):\n    return max(price - 10, 0)\n",
    test_file: "tests/test_discount.py",
    tests: "from shop import discount\n\n\ndef test_takes_ten_off():\n    \
            assert discount(30) == 20\n    assert discount(75) == 65\n",
    proof: "\n\ndef test_stops_at_zero():\n    assert discount(4) == 0\n",
};

pub(crate) const VITEST: Shop = Shop {
    project: || node_project("vitest --globals", ""),
    source: "shop.js",
    stub: "exports.discount = (price) => {\n  throw new Error('not implemented');\n};\n",
    flawed: "exports.discount = (price) => price - 10;\n",
    sound: "exports.discount = (price) => Math.max(price - 10, 0);\n",
    test_file: "test/discount.test.js",
    tests: "const { discount } = require('../shop.js');\n\nit('takes_ten_off', () => {\n  \
            expect(discount(30)).toBe(20);\n  expect(discount(75)).toBe(65);\n});\n",
    proof: "\nit('stops_at_zero', () => {\n  expect(discount(4)).toBe(0);\n});\n",
};

pub(crate) const CARGO: Shop = Shop {
    project: || {
        let manifest = format!("{}\n[lib]\ndoctest = false\n", RUST_FILES[0].1);
        let source = ("src/lib.rs", "pub fn fee() -> u32 {\n    5\n}\n");
        Project::new(&[("Cargo.toml", &manifest), RUST_FILES[1], source, RUST_FILES[3]])
    },
    source: "src/lib.rs",
    stub: "\npub fn discount(_price: i32) -> i32 {\n    todo!()\n}\n",
    flawed: "\npub fn discount(price: i32) -> i32 {\n    price - 10\n}\n",
    sound: "\npub fn discount(price: i32) -> i32 {\n    (price - 10).max(0)\n}\n",
    test_file: "tests/discount.rs",
    tests: "use shop::discount;\n\n#[test]\nfn takes_ten_off() {\n    \
            assert_eq!(discount(30), 20);\n    assert_eq!(discount(75), 65);\n}\n",
    proof: "\n#[test]\nfn stops_at_zero() {\n    assert_eq!(discount(4), 0);\n}\n",
};

impl Shop {
    /// With the flawed discount and its tests, uncommitted.
    pub(crate) fn changed(&self) -> Project {
        let project = (self.project)();
        project.append(self.source, self.flawed);
        project.write(self.test_file, self.tests);
        project
    }

    /// Shell lines that leave the committed source with `code` after it.
    pub(crate) fn coding(&self, project: &Project, code: &str) -> String {
        let committed = project.sh(&format!("git show HEAD:{}", self.source));
        writing(&[(self.source, &format!("{committed}\n{code}"))])
    }

    /// Shell lines that mend the flaw, and prove it.
    pub(crate) fn repair(&self, project: &Project) -> String {
        let tests = format!("{}{}", self.tests, self.proof);
        self.coding(project, self.sound) + &writing(&[(self.test_file, &tests)])
    }

    pub(crate) fn finding(&self) -> Value {
        json!({
            "severity": "severe",
            "path": self.source,
            "line": 3,
            "problem": "A price can become negative.",
            "failure_scenario": "A price of 4 gives -6.",
        })
    }

    /// Adds a reviewer who finds the flaw, an author who runs `repair`, and a reviewer who is content.
    pub(crate) fn reviewed(&self, story: Story, repair: &str) -> Story {
        let report = json!({"findings": [self.finding()], "ideas": ["Name the constant."]});
        let accepted =
            json!({"responses": [{"finding": 1, "stance": "accept", "reason": "MY REASONING"}]});
        story
            .says("reviewer", report)
            .runs("author", format!("{repair}\n{}", saying(accepted)))
            .says("reviewer", ruling(true))
    }
}

pub(crate) fn ruling(resolved: bool) -> Value {
    json!({"rulings": [{"finding": 1, "resolved": resolved, "reason": "I followed the scenario."}]})
}

pub(crate) fn spec_draft() -> Value {
    json!({
        "summary": "Takes 10 off a price.",
        "inputs": "A whole price.",
        "outputs": "The new price.",
        "behavior": "`discount(price)` subtracts 10.",
        "edge_cases": ["A price under 10 becomes 0."],
        "examples": "`discount(30)` is 20.",
        "acceptance_criteria": ["A price of 10 or more is 10 less."],
    })
}
