//! `bun test`.

use super::story::{Bug, Story};
use crate::harness::Project;

const TESTS: &str = r#"import { describe, expect, test } from "bun:test";
import { tax, total } from "./cart";

describe("cart & <co>", () => {
  test("adds (it's $1)", () => expect(total(1, 2)).toBe(3));
  test("taxes", () => expect(tax(10)).toBe(2));
});
"#;

fn shop(settings: &str) -> Project {
    Project::new(&[
        ("package.json", r#"{"scripts": {"test": "bun test --watch --bail 1"}}"#),
        ("bunfig.toml", settings),
        ("cart.ts", "export const total = (a, b) => a + b;\nexport const tax = (a) => a / 5;\n"),
        ("cart.test.ts", TESTS),
    ])
}

#[test]
fn the_story_holds_whatever_the_project_reports_to() {
    require_all!("bun");
    let settings = "\u{feff}[test]\r\nonlyFailures = true\r\ncoverageReporter = ['text']\r\ncoverageThreshold = 2.0\r\nreporter.junit = 'own.xml'";
    let green = Story {
        old: Bug {
            edit: ("cart.ts", "a / 5", "a / 4"),
            breaks: "cart.test.ts > cart & <co> > taxes",
        },
        new: Bug {
            edit: ("cart.ts", "a + b", "a - b"),
            breaks: "cart.test.ts > cart & <co> > adds (it's $1)",
        },
        skip: ("cart.test.ts", "test(\"adds", "test.skip(\"adds"),
    }
    .tell(&shop(settings));
    assert_eq!(green.each("/not_measured", "what"), [""; 0], "{}", green.stdout);
}

#[test]
fn what_bun_leaves_out_of_its_report_is_never_green() {
    require_all!("bun");
    let project = shop("");
    let with_test = |text: &str| {
        project
            .write("more.test.ts", &format!("import {{ expect, test }} from 'bun:test';\n{text}"));
        project.check()
    };
    with_test("import './gone';").is("STOP", &["test_broke"]).says("Cannot find module");
    with_test("test('a', () => { expect(1).toBe(1); process.exit(0); });")
        .is("STOP", &["no_evidence"]);
    with_test("test('a', () => expect(1).toMatchSnapshot());").is("STOP", &["test_broke"]);

    project.sh("rm more.test.ts");
    project.edit("cart.ts", "a + b", "a - b");
    project.write("other.test.ts", "test('zero', () => expect(require('./cart').tax(0)).toBe(0));");
    project.write("bunfig.toml", "[test]\npathIgnorePatterns = ['cart.*']\n");
    assert!(project.check().each("/violations", "rule").contains(&"failure_hidden"));
}
