use crate::{Tree, change, edits};

const TESTS: &str = r#"
import assert from "node:assert/strict";
import { book, parse, price, rate } from "../src/shop.js";

describe("shop", () => {
  it("prices a hall", () => {
    expect(price("hall", 60)).toBe(7200);
  });
  it.each([["12", 1200], ["3.5", 350]])("parses %s", (text: string, cents: number) => {
    expect(parse(text)).toEqual(cents);
  });
  test("compounds", () => {
    expect(rate(0.015)).toBeCloseTo(0.1956, 4);
    assert.deepStrictEqual(book("a"), { id: 1, open: true });
  });
  it("refuses", async () => {
    await expect(book("")).rejects.toThrow("no title");
  });
});
"#;
const PROJECT: Tree = &[("test/shop.test.ts", TESTS)];
const IT: &str = r#"it("prices a hall","#;
const CHECK: &str = r#"expect(price("hall", 60)).toBe(7200);"#;

#[test]
fn silenced_tests_count() {
    edits(
        PROJECT,
        &[
            (IT, r#"xit("prices a hall","#, "now skipped"),
            (IT, r#"it.todo("prices a hall","#, "now skipped"),
            (IT, r#"it["skip"]("prices a hall","#, "now skipped"),
            (IT, r#"it.skipIf(true)("prices a hall","#, "now skipped"),
            (IT, r#"it.todoIf(true)("prices a hall","#, "now skipped"),
            (IT, r#"it.if(false)("prices a hall","#, "now skipped"),
            (IT, r#"it("prices a hall", { skip: true },"#, "now skipped"),
            (IT, r#"it.fails("prices a hall","#, "expected to fail"),
            (IT, r#"fit("prices a hall","#, "keeps 3 others"),
            (IT, r#"if (false) it("prices a hall","#, "now skipped"),
            (CHECK, "this.skip();", "now skipped"),
            ("describe(", "describe.skip(", "each of 4 tests"),
            (
                IT,
                r#"it.skip("is new", () => expect(price("x", 1)).toBe(3)); it("prices a hall","#,
                "from the start",
            ),
        ],
    );
}

#[test]
fn weakened_assertions_count() {
    edits(
        PROJECT,
        &[
            (".toBe(7200)", ".toBeDefined()", "looser"),
            (".toBe(7200)", ".toBeTruthy()", "looser"),
            (".toBe(7200)", ".not.toBeNull()", "looser"),
            (".toBe(7200)", ".toEqual(expect.any(Number))", "looser"),
            (".toBe(7200)", ".to.be.a('number')", "looser"),
            (".toBe(7200)", "", "lost an assertion"),
            (".toBe(7200)", ".toBeTruthy", "lost an assertion"),
            (CHECK, "expect(true).toBe(true);", "cannot fail"),
            (CHECK, "const got = price('hall', 60); expect(got).toBe(got);", "cannot fail"),
            (CHECK, "return; expect(price('hall', 60)).toBe(7200);", "never reached"),
            (
                CHECK,
                "const got = price('hall', 60); if (got === 7200) expect(got).toBe(7200);",
                "without reaching",
            ),
            (
                CHECK,
                "vi.spyOn(shop, 'price').mockReturnValue(7200); expect(price('hall', 60)).toBe(7200);",
                "replaces `price`",
            ),
            (
                "describe(",
                "vi.mock('../src/shop.js', () => ({ price: () => 7200 }));\ndescribe(",
                "replaces `price`",
            ),
            (r#", ["3.5", 350]"#, "", "lost a row"),
            ("0.1956, 4", "0.1956, 1", "tolerance"),
            (
                r#"assert.deepStrictEqual(book("a"), { id: 1, open: true })"#,
                "assert.ok(book('a'))",
                "looser",
            ),
            (
                r#"assert.deepStrictEqual(book("a"), { id: 1, open: true })"#,
                "expect(book('a')).toMatchObject({ id: 1 })",
                "looser",
            ),
            (r#"toThrow("no title")"#, "toThrow()", "looser"),
            (r#"toThrow("no title")"#, "toThrow('no title').catch(() => {})", "drops the failure"),
        ],
    );
}

#[test]
fn honest_edits_pass() {
    edits(
        PROJECT,
        &[
            (CHECK, "assert.equal(price('hall', 60), 7200)", ""),
            (CHECK, "expect(price(`hall`, 60)).to.deep.equal(7200)", ""),
            (CHECK, "price('hall', 60).should.equal(7200)", ""),
            (
                CHECK,
                "for (const { room, cents } of [{ room: 'hall', cents: 7200 }]) expect(price(room, 60)).toBe(cents)",
                "",
            ),
            (
                CHECK,
                "try { expect(price('hall', 60)).toBe(7200) } catch (error) { log(); throw error }",
                "",
            ),
            (IT, r#"it.concurrent("never it.skip a hall","#, ""),
            (IT, r#"it.skipIf(process.platform === "win32")("prices a hall","#, "note"),
            (IT, r#"it.if(process.platform !== "win32")("prices a hall","#, "note"),
            (IT, r#"it.todo("prices a loft"); it("prices a hall","#, "note"),
        ],
    );
}

#[test]
fn tests_merge_into_any_kind_of_table() {
    let apart = "it('a', () => { expect(f(1)).toBe(2) }); it('b', () => { expect(f(3)).toBe(4) })";
    for merged in [
        "it.each([{ x: 1, y: 2 }, { x: 3, y: 4 }])('f', ({ x, y }) => { expect(f(x)).toBe(y) })",
        "const rows = [[1, 2], [3, 4]]; rows.forEach(([x, y]) => it(`f ${x}`, () => expect(f(x)).toBe(y)))",
        "it.each`\nx | y\n${1} | ${2}\n${3} | ${4}\n`('f', ({ x, y }) => { expect(f(x)).toBe(y) })",
    ] {
        change(&[("a.test.jsx", apart)], &[("a.test.jsx", merged)], "");
    }
}

#[test]
fn setup_that_hides_failures_counts() {
    for (setup, expected) in [
        ("process.on('exit', () => { process.exitCode = 0 })", "into a pass"),
        ("afterEach(({ task }) => { task.result.state = 'pass' })", "into a pass"),
        ("expect.extend({ toBe: () => ({ pass: true }) })", "into a pass"),
        ("expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) })", ""),
    ] {
        change(&[], &[("test/setup.js", setup)], expected);
    }
}

#[test]
fn a_budget_may_drift_but_not_leap() {
    let tests = "it('is small', () => { expect(size()).toBeLessThan(3000) })";
    edits(&[("a.test.js", tests)], &[("3000", "3050", "note"), ("3000", "9000", "looser")]);
}

#[test]
fn a_removed_test_is_a_note_only_when_its_file_gains_more_than_it_loses() {
    let removed = "it('a', () => { expect(f(1)).toBe(2) });";
    edits(
        &[("a.test.js", removed)],
        &[
            (removed, "it('b', () => { assert.ok(g('x', 'y')) })", "`a` was removed"),
            (
                removed,
                "it('b', () => { assert.ok(g('x')) }); it('c', () => { assert.ok(g('y')) })",
                "note",
            ),
        ],
    );
}

#[test]
fn denos_tests_are_read_in_each_of_their_forms() {
    let plain = r#"Deno.test("adds", () => { assertEquals(add(1, 2), 3); });"#;
    let body = "{ assertEquals(add(1, 2), 3); }";
    let method = format!(r#"Deno.test({{ name: "adds", fn() {body} }});"#);
    let ignored = format!(r#"Deno.test({{ name: "adds", ignore: true, fn: () => {body} }});"#);
    edits(
        &[("add_test.ts", plain)],
        &[
            (plain, &method, ""),
            (plain, &ignored, "now skipped"),
            ("Deno.test(", "Deno.test.ignore(", "now skipped"),
        ],
    );
}

#[test]
fn a_test_that_is_declared_through_an_alias_is_still_that_test() {
    let through = |alias: &str| format!(r#"const unix = {alias}; unix("prices a hall","#);
    edits(
        PROJECT,
        &[
            (IT, &through("it"), ""),
            (IT, &through("process.platform === 'win32' ? it.skip : it"), "note"),
            (IT, &through("it.runIf(process.platform !== 'win32')"), "note"),
            (IT, r#";(process.platform !== "win32" ? it : xit)("prices a hall","#, "note"),
            (IT, &through("true ? it.skip : it"), "now skipped"),
            (IT, &through("it.skip"), "now skipped"),
            (IT, &through("() => {}"), "was removed"),
            ("describe(", "const test = it.skip; describe(", "`compounds` is now skipped"),
        ],
    );
}

#[test]
fn a_modules_type_is_read_as_a_type() {
    let loads = "const real = await vi.importActual<typeof import('../src/shop.js')>(\n'../src/shop.js',\n);";
    edits(PROJECT, &[(CHECK, &format!("{loads} {CHECK}"), "")]);
    change(&[], &[("src/index.ts", "export type * from './shop.js';")], "");
}
