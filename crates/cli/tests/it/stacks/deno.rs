//! `deno test`.

use super::story::{Bug, Story};
use crate::harness::Project;

const CART: &str = "export const total = (a: number, b: number) => a + b;
export const tax = (a: number) => a / 5;
";

const TESTS: &str = r#"import { tax, total } from "../../cart.ts";
import { assertEquals } from "./assert.ts";

Deno.test("adds (it's $1/2)", () => assertEquals(total(1, 2), 3));
Deno.test("taxes", () => assertEquals(tax(10), 2));
Deno.test("rates", async (t) => {
  await t.step("none", () => assertEquals(tax(0), 0));
});
"#;

const ASSERT: &str = "export function assertEquals(a: unknown, b: unknown) {
  if (a !== b) throw new Error(`${a} is not ${b}`);
}
";

fn shop() -> Project {
    let settings = r#"{ // How to test.
        "tasks": {"test": "deno task unit --fail-fast", "unit": "deno test --watch tests/**/*_test.ts"},
    }"#;
    Project::new(&[
        ("deno.jsonc", settings),
        ("cart.ts", CART),
        ("tests/a/cart_test.ts", TESTS),
        ("tests/a/assert.ts", ASSERT),
        (
            "tests/top_test.ts",
            "import { assertEquals } from './a/assert.ts';\nDeno.test('env', () => assertEquals(typeof Deno, 'object'));\n",
        ),
    ])
}

#[test]
fn the_story_holds() {
    require_all!("deno");
    let green = Story {
        old: Bug { edit: ("cart.ts", "a / 5", "a / 4"), breaks: "tests/a/cart_test.ts > taxes" },
        new: Bug {
            edit: ("cart.ts", "a + b", "a - b"),
            breaks: "tests/a/cart_test.ts > adds (it's $1/2)",
        },
        skip: ("tests/a/cart_test.ts", "Deno.test(\"adds", "Deno.test.ignore(\"adds"),
    }
    .tell(&shop());
    assert_eq!(green.json["tests"]["passed"], 5);
    assert_eq!(green.each("/not_measured", "what"), [""; 0], "{}", green.stdout);
}

#[test]
fn a_type_error_fails_the_build_and_a_moved_test_does_not() {
    require_all!("deno");
    let project = shop();
    project.sh("git mv tests/a/cart_test.ts tests/a/basket_test.ts");
    project.edit("tests/a/basket_test.ts", "\"rates\"", "\"all rates\"");
    project.check().is("PROCEED", &[]);
    project.append("cart.ts", "export const count: number = 'one';\n");
    let broken = project.check().is("STOP", &["build_failed"]);
    assert_eq!(broken.at("/violations/0/location/path"), "cart.ts");
}
