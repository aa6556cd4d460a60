//! The same feature with other runners, and from an empty folder.

use super::super::kit::{DRIVERS, prompt};
use super::*;
use crate::samples::{RUST_FILES, go_project, shell_project};

const PACKAGE: &str =
    r#"{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "*"}}"#;
const TS_STUB: &str = "export function discounted(total: number): number {\n  throw new Error('not implemented');\n}\n";
const TS_CODE: &str = "export function discounted(total: number): number {\n  return total >= 100 ? (total * 9) / 10 : total;\n}\n";
const TS_TESTS: &str = "\
import { describe, expect, it } from 'vitest';
import { discounted } from './discount';

describe('discounted', () => {
  it.each([[100, 90], [250, 225]])('takes a tenth off %i', (total, rest) => {
    expect(discounted(total)).toBe(rest);
  });
  it('leaves a small total', () => {
    expect(discounted(99)).toBe(99);
  });
});
";

#[test]
fn a_vitest_feature_may_bring_a_dependency_and_a_helper_file() {
    require!("vitest");
    for driver in DRIVERS {
        let project = Project::new(&[
            ("package.json", PACKAGE),
            (".gitignore", "node_modules\n"),
            ("src/old.test.ts", "import { expect, it } from 'vitest';\nit('was broken', () => expect(1 + 1).toBe(3));\n"),
            ("spec.md", SPEC),
        ])
        .with_node_modules();
        let writer = |stub| {
            let files = [("src/discount.ts", stub), ("src/discount.test.ts", TS_TESTS)];
            covering(&files, &["takes a tenth off 100", "leaves a small total"])
        };
        let package =
            PACKAGE.replace("\"devDep", "\"dependencies\": {\"picocolors\": \"*\"}, \"devDep");
        let code = [
            ("package.json", package.as_str()),
            ("src/discount.ts", "import 'picocolors';\nexport { discounted } from './rates';\n"),
            ("src/rates.ts", TS_CODE),
        ];
        let turns = [
            ("test-writer", &*writer("export {};\n")),
            ("test-writer", &writer(TS_STUB)),
            ("implementer", &(writing(&code) + &saying("{}"))),
        ];
        let ran = story(&turns).play(&project, driver, &["tdd"]);
        ran.ends("success")
            .sums_up(&["3 tests went from red to green", "Mutation survivors: none"]);
        assert!(prompt(&project, "test-writer", 2).contains("fails on a name that is not defined"));
    }
}

const RUST_TESTS: &str = "
#[cfg(test)]
mod tests {
    #[test]
    fn large() {
        assert_eq!(super::discounted(100), 90);
    }

    #[test]
    fn small() {
        assert_eq!(super::discounted(99), 99);
    }
}
";
const RUST_BODY: &str = "if total >= 100 { total * 9 / 10 } else { total }";

fn rust_file(body: &str) -> String {
    format!("pub fn discounted(total: u32) -> u32 {{\n    {body}\n}}\n{RUST_TESTS}")
}

#[test]
fn cargos_inline_tests_must_compile_and_are_frozen() {
    for driver in DRIVERS {
        let project = Project::new(&RUST_FILES);
        project.write(SPEC_PATH, SPEC);
        let library = format!("pub mod discount;\n\n{}", project.read("src/lib.rs"));
        let writer = |file: &str| {
            covering(&[("src/lib.rs", &library), ("src/discount.rs", file)], &["large", "small"])
        };
        let implementer = |file: &str| writing(&[("src/discount.rs", file)]) + &saying("{}");
        let turns = [
            ("test-writer", &*writer(RUST_TESTS)),
            ("test-writer", &writer(&rust_file("todo!()"))),
            ("implementer", &implementer(&rust_file("total").replace(", 90)", ", 100)"))),
            ("implementer", &implementer(&rust_file(RUST_BODY))),
        ];
        story(&turns).play(&project, driver, &["tdd", "discount"]).ends("success").sums_up(&[
            "New tests written: src/discount.rs",
            "Iteration 1: rolled back: the change to src/discount.rs was undone",
            "Mutation survivors: none",
        ]);
        assert!(prompt(&project, "test-writer", 2).contains("cannot find function `discounted`"));
    }
}

#[test]
fn gos_stubs_may_panic_and_an_undefined_name_is_refused() {
    require!("go");
    let project = go_project();
    project.write("spec.md", SPEC);
    let test = |name: &str, total: u32, want: u32| {
        format!(
            "\nfunc Test{name}(t *testing.T) {{\n\tif got := Discounted({total}); got != {want} {{\n\t\tt.Errorf(\"got %d\", got)\n\t}}\n}}\n"
        )
    };
    let tests = format!(
        "package shop\n\nimport \"testing\"\n{}{}",
        test("Large", 100, 90),
        test("Small", 99, 99)
    );
    let source =
        |body: &str| format!("package shop\n\nfunc Discounted(total int) int {{\n\t{body}\n}}\n");
    let writer = |stub: &str| {
        covering(
            &[("discount.go", stub), ("discount_test.go", &tests)],
            &["TestLarge", "TestSmall"],
        )
    };
    let code = source("if total >= 100 {\n\t\treturn total * 9 / 10\n\t}\n\treturn total");
    let turns = [
        ("test-writer", &*writer("package shop\n")),
        ("test-writer", &writer(&source("panic(\"not implemented\")"))),
        ("implementer", &(writing(&[("discount.go", &code)]) + &saying("{}"))),
    ];
    story(&turns)
        .play(&project, Driver::Command, &["tdd"])
        .ends("success")
        .sums_up(&["2 tests went"]);
    assert!(prompt(&project, "test-writer", 2).contains("undefined: Discounted"));
}

#[test]
fn a_description_and_an_empty_folder_are_enough() {
    require!("pytest");
    let item =
        |number: u32, text: &str| json!({"number": number, "text": text, "class": "MISSING"});
    let analysis =
        saying(json!({"items": [item(1, "Large totals shrink"), item(2, "Small ones stay")]}));
    let python = writing(&[("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['.']\n")])
        + &writer(STUB, TESTS);
    let stub = rust_file("todo!()");
    let rust =
        covering(&[RUST_FILES[0], RUST_FILES[1], ("src/lib.rs", &stub)], &["large", "small"]);
    let rust_code = writing(&[("src/lib.rs", &rust_file(RUST_BODY))]) + &saying("{}");
    for (driver, writer, implementer) in
        [(Driver::Caller, python, implementer(CODE)), (Driver::Command, rust, rust_code)]
    {
        story(&[("analyst", &analysis), ("test-writer", &writer), ("implementer", &implementer)])
            .play(
                &Project::folder(&[]),
                driver,
                &["tdd", "take", "a", "tenth", "off", "large", "totals"],
            )
            .ends("success")
            .sums_up(&[
                "Feature: take a tenth off",
                "implemented: Large totals shrink; Small ones stay",
            ]);
    }
}

#[test]
fn a_configured_runner_is_frozen_and_what_cannot_be_read_is_named() {
    let project = shell_project();
    project.edit("run.sh", "cases/", "tests/");
    project.sh("mv cases tests");
    project.write("spec.md", SPEC);
    let tests = [("tests/large", "225"), ("tests/small", "40"), ("src/discount.rb", "")];
    let turns = [
        ("test-writer", &*covering(&tests, &["large", "small"])),
        ("implementer", &format!("grep -v 'cmp -s' run.sh > new; mv new run.sh\n{}", saying("{}"))),
        ("implementer", &(writing(&[("src/large", "225"), ("src/small", "40")]) + &saying("{}"))),
    ];
    story(&turns).play(&project, Driver::Command, &["tdd"]).ends("success").sums_up(&[
        "Iteration 1: rolled back: the change to run.sh was undone",
        "Not verified: that the test writer put only stubs in src/discount.rb",
        "Mutation survivors: not measured",
    ]);
}
