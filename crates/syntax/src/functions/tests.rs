use truegreen_core::touched::Function;

use super::*;

fn functions(path: &str, text: &str) -> Vec<Function> {
    let outline = outline(path, text).unwrap();
    assert_eq!(outline.misread, [], "{text}");
    outline.functions
}

/// `expected` has each function's name and complexity.
#[track_caller]
fn counts(path: &str, text: &str, expected: &str) {
    let found = functions(path, text).into_iter().map(|f| format!("{} {}", f.name, f.complexity));
    assert_eq!(found.collect::<Vec<_>>().join(", "), expected);
}

#[test]
fn python_counts_comprehensions_and_lambdas_but_not_the_wildcard_or_finally() {
    let text = "
class Cart:
    def total(self, a):
        if a and b or c: pass
        elif [x for x in a if x]: pass
        else: assert a
        try: key = lambda x: 1 if x else 2
        except A: pass
        finally: pass
        def inner():
            while a:
                match a:
                    case 1 if b: pass
                    case _: pass
";
    counts("a.py", text, "Cart.total 9, Cart.total.inner 4");
}

#[test]
fn python_keywords_count_in_an_f_strings_fields_and_in_no_other_text() {
    let text = r#"
async def f(a):  # if or and
	case = match = 'if\' or' + r"\" and" + """ if "
def g(): pass"""
	return f"{{if}} {a if b else "or"!r:>{c or d}} \N{for} {a:#x}" \
and é
def h(): return [a for a in b]
"#;
    counts("a.py", text, "f 4, h 2");
    counts("a.py", &text.replace('\n', "\r\n"), "f 4, h 2");
    let spans: Vec<_> = functions("a.py", text).iter().map(|f| (f.line, f.last_line)).collect();
    assert_eq!(spans, [(2, 6), (7, 7)]);
}

#[test]
fn python_that_is_cut_off_anywhere_is_read_without_a_panic() {
    let text = "def f(é):\n  a = (f'{b:{c}} \\é {d[\"é\"]}', \\\r\n r'''é\n''')";
    for (end, _) in text.char_indices().filter(|(end, _)| *end > text.find("(f").unwrap()) {
        let outline = outline("a.py", &text[..end]).unwrap();
        assert!(outline.functions.len() == 1 && !outline.misread.is_empty(), "{}", &text[..end]);
    }
}

#[test]
fn javascript_counts_every_function_apart_and_names_it_by_what_holds_it() {
    let text = "
const load = async (a = 1) => { a ??= b?.c ?? d; return a.map(x => x ? 1 : 2) };
class Cart { onAdd = () => a && b; get size() { switch (a) { case 1: case 2: default: } } }
export default function () { do { try {} catch {} } while (a); for (const a of b); }
const view = { 'row': () => <a onClick={() => a || b} /> };
";
    let expected = "load 3, load.(callback of map) 2, Cart.onAdd 2, Cart.size 3, default 4, \
        row 1, row.onClick 2";
    counts("a.js", text, expected);
    counts("a.tsx", text, expected);
    counts("a.ts", "function f(a: A): B;\nfunction f<T>(a?: T extends U ? 1 : 2) {}", "f 1");
}

#[test]
fn rust_counts_all_arms_but_one_and_knows_its_inline_tests() {
    let text = "
impl<T> Show for Cart<T> where T: Eq {
    fn show(&self) {
        let Some(a) = b()? else { return };
        if let Some(c) = a && c > 1 || d { run(|| if a { 1 } else { 2 }) }
        match a { 1 | 2 => {} /* why */ 3 if b => {} _ => loop {} }
    }
}
#[cfg(test)]
#[allow(unused)]
mod tests { fn helper() {} }
#[cfg(not(test))]
fn real() {}
#[tokio::test(flavor = \"current_thread\")]
async fn works() {}
";
    counts("a.rs", text, "Cart.show 9, tests.helper 1, real 1, works 1");
    let are_tests: Vec<bool> = functions("a.rs", text).iter().map(|f| f.is_inline_test).collect();
    assert_eq!(are_tests, [false, true, false, true]);
}

#[test]
fn go_counts_a_literal_towards_the_function_around_it() {
    let text = "package a
var hook = func() { if a {} }
func (c *Cart[T]) Total() {
    for range a { go func() { if a && b {} }() }
    switch a { case 1, 2: ; default: }
    select { case <-a: ; default: }
}
func assembly()
";
    counts("a.go", text, "hook 2, Cart.Total 6");
}

#[test]
fn java_and_csharp_count_cases_guards_and_accessors() {
    let java =
        "class Cart { static { if (a) {} } abstract void none(); Cart() { run(x -> a ? 1 : 2); }
        int size() { try { switch (a) { case 1: case 2: default: } } catch (A | B e) {}
        return switch (a) { case B b when b.c -> 1; default -> 2; }; } }";
    counts("A.java", java, "Cart.(static) 2, Cart.Cart 2, Cart.size 6");
    let csharp = "class Cart { int Plain { get; set; } int Size => a ?? b;
        int Top { set { foreach (var a in b) c ??= a?.d; } }
        int Total() { switch (a) { case 1: case 2: break; default: break; }
        int Local() => a switch { 1 when b => 1, _ => 2 }; } }";
    let expected = "Cart.Size.get 2, Cart.Top.set 3, Cart.Total 3, Cart.Total.Local 3";
    counts("A.cs", csharp, expected);
}

#[test]
fn a_components_scripts_keep_their_lines() {
    let text = "<template>\n<p v-if=\"a\">é</p>\n</template>\n<script setup lang=\"ts\"\n \
        generic=\"T extends A<B>\">\nfunction f(a: T) { return a || b }\n</script>\n";
    let [function] = &functions("a.vue", text)[..] else { panic!() };
    assert_eq!((function.line, function.complexity), (6, 2));
}

#[test]
fn length_leaves_out_blanks_comments_documentation_and_inner_functions() {
    let text = "@cached\ndef f(a):\n    '''Doc\n    string'''\n\n    # why\n    def g():\n        \
        pass\n    return '''a\n    b'''\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let lines: Vec<_> = functions("a.py", &text).into_iter().map(|f| f.code_lines).collect();
        assert_eq!(lines, [vec![2, 9, 10], vec![7, 8]]);
    }
}

#[test]
fn a_shape_ignores_name_and_layout_but_not_signs_or_nesting() {
    let shape = |text| functions("a.py", text)[0].shape;
    let plain = shape("def f(a):\n  if a < 1:\n    g('x')\n  h()\n");
    assert_eq!(plain, shape("def k(\n  a,\n):\n  if (a < 1):  # why\n    g(\"x\")\n  h()\n"));
    assert_ne!(plain, shape("def f(a):\n  if a > 1:\n    g('x')\n  h()\n"));
    assert_ne!(plain, shape("def f(a):\n  if a < 1:\n    g('x')\n    h()\n"));
    assert_ne!(plain, shape("def f(a):\n  if a < 1:\n    g(x)\n  h()\n"));
    assert_ne!(plain, shape("def f(a):\n  if a < 1:\n    g('x')\n  h\n"));
    assert_ne!(shape("def f(): return (a + b) * c"), shape("def f(): return a + b * c"));

    let shape = |text| functions("a.ts", text)[0].shape;
    let plain = shape("function f(a) { return (a + 1) * g('x') }");
    assert_eq!(plain, shape("function k(\n  a,\n) {\n  return ((a + 1) * g(\"x\"));\n}"));
    assert_ne!(plain, shape("function f(a) { return a + 1 * g('x') }"));
}

#[test]
fn types_imports_and_comments_are_no_statements() {
    let statements = |path, text| outline(path, text).unwrap().statements;
    let typescript = "import a from 'a'\nexport type A = 1\nexport interface B {}\n\
        export * from 'b'\n// c\nexport const f = () =>\n  a\nfunction g() {\n  f()\n}\n";
    assert_eq!(statements("a.ts", typescript), [6, 7, 9]);
    assert_eq!(statements("a.rs", "use a;\nstruct A;\nfn f() {\n  let a = 1;\n  a\n}\n"), [4, 5]);
    assert_eq!(statements("a.py", "'''Doc'''\nA = 1\ndef f():\n  return (\n    A)\n"), [2, 3, 4]);
}

#[test]
fn deep_nesting_and_broken_code_are_survived() {
    let deep = format!("function f() {{ return {}a }}", "a || ".repeat(20_000));
    assert_eq!(functions("a.js", &deep)[0].complexity, 20_001);
    assert_eq!(outline("a.py", "def f():\n  return ) 1\n").unwrap().misread, [2..=2]);
    assert_eq!(outline("a.js", &"(".repeat(100_000)), None);
}

const PRICE: &str =
    "    if cart.empty: return zero\n    for item in cart.items: total += item.price\n";
const SHIP: &str =
    "    while queue: parcel = queue.pop()\n    courier.send(parcel, address, express)\n";

/// The name of each function's ancestor, when `before` is in one file and `after` in `path`.
fn lineage(before: &str, path: &str, after: &str) -> String {
    let (before, after) = (functions("a.py", before), functions(path, after));
    let old: Vec<Placed<'_>> = before.iter().map(|function| ("a.py", function)).collect();
    let new: Vec<Placed<'_>> = after.iter().map(|function| (path, function)).collect();
    let names = ancestors(&old, &new).into_iter().map(|at| at.map_or("-", |at| &before[at].name));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_function_is_followed_through_a_rename_a_move_and_an_edit_at_once() {
    let before = format!("def price():\n{PRICE}def ship():\n{SHIP}");
    let after = format!("def send():\n{SHIP}    log()\ndef cost():\n{PRICE}def new(): other()\n");
    assert_eq!(lineage(&before, "b.py", &after), "ship price -");
}

#[test]
fn a_part_that_is_split_off_has_an_ancestor_and_a_copy_has_none() {
    let before = format!("def order():\n{PRICE}{SHIP}");
    let split = format!("def order():\n{PRICE}    ship()\ndef ship():\n{SHIP}");
    assert_eq!(lineage(&before, "a.py", &split), "order order");
    assert_eq!(
        lineage(&before, "a.py", &format!("def again():\n{PRICE}{SHIP}{before}")),
        "- order"
    );
}
