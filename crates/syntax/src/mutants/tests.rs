use super::*;

/// Asserts the mutated lines, and that each mutant alone, and all of them wired, still parse.
#[track_caller]
fn mutates(path: &str, text: &str, expected: &[&str]) {
    let found = find(path, text, |_| true).unwrap();
    assert_eq!(found.iter().map(|it| it.after.as_str()).collect::<Vec<_>>(), expected);
    let numbered: Vec<_> = found.iter().enumerate().collect();
    let wired = wire(Language::of(path).unwrap(), text, &numbered, "").text;
    let language = crate::language::Language::of(path).unwrap();
    let grammar = (language.grammar)(FileName::of(path).extension);
    for edited in found.iter().map(|it| it.applied(text)).chain([wired]) {
        assert!(!parse_raw(&edited, &grammar).unwrap().root_node().has_error(), "{edited}");
    }
}

#[test]
fn python_gets_each_kind_of_mutant() {
    let text = "\
def buy(self, n):
    if n > 9 and self.open:
        self.total += n * 2
    self.last = n
    self.save()
    return n is None
";
    mutates(
        "a.py",
        text,
        &[
            "if not (n > 9 and self.open):",
            "if n > 9 or self.open:",
            "if n >= 9 and self.open:",
            "self.total -= n * 2",
            "self.total += n / 2",
            "pass",
            "pass",
            "return None",
            "return n is not None",
        ],
    );
}

#[test]
fn logging_messages_types_and_guards_are_spared() {
    let python = "\
def f(a: Literal[1 + b]):
    if a > 1:
        self._log.info(a + 1)
    print(a - 1)
    assert a > 0, a + 1
    raise E(a + 1)
if __name__ == '__main__':
    f(1)
";
    mutates("a.py", python, &[]);
    mutates("a.ts", "function f(a: number) { console.log(a + 1); throw new E(a - 1); }", &[]);
    mutates(
        "a.go",
        "package a\nfunc F(a int) {\n\tif a > 1 {\n\t\tlog.Print(a + 1)\n\t}\n}\n",
        &[],
    );
    mutates("a.rs", "fn f(a: u8) { if a > 1 { log::warn!(\"{}\", a + 1); } }", &[]);
    mutates("a.py", "y = math.log(a + b)\n", &["y = math.log(a - b)"]);
}

#[test]
fn equivalent_and_ill_typed_mutants_are_not_made() {
    mutates("a.py", "y = 'a' + b + c\nz = '%d' % b\nw = b * 1\nv = 60 * 60\n", &[]);
    mutates("a.py", "if a > top:\n    a = top\n", &["if not (a > top):"]);
    mutates("a.js", "y = a < b ? a : b;", &["y = !(a < b) ? a : b;"]);
}

#[test]
fn javascript_without_semicolons_is_wired_soundly() {
    let text =
        "const f = (a) => a.b\nfunction g(a) {\n  a && f(a)\n  if (!a) f(a)\n  else a++\n}\n";
    mutates("a.js", text, &["const f = (a) => undefined", "if (a) f(a)", "if (!a) {}", "else a--"]);
}

#[test]
fn rust_returns_a_wrong_value_of_the_right_type_and_spares_its_tests() {
    let text = "\
const LIMIT: u8 = A + 1;
fn a(x: u8) -> Result<u8, E> {
    match x {
        0 => Err(E),
        1 => todo!(),
        _ => Ok(x),
    }
}
fn b(x: u8) -> Option<u8> {
    if let 0 = x { None } else { Some(x) }
}
#[cfg(test)]
mod tests {
    fn helper(x: u8) -> u8 { x + 2 }
}
";
    mutates("a.rs", text, &["_ => Ok(x + 1),", "if let 0 = x { None } else { None }"]);
}

#[test]
fn go_leaves_alone_the_values_that_go_with_an_error() {
    let text = "\
package a

func F(n int) (int, error) {
\tif n == 0 {
\t\treturn 0, errEmpty
\t}
\tn++
\treturn n, nil
}
";
    mutates("a.go", text, &["if n != 0 {", "return 0, nil", "n--", "return n + 1, nil"]);
}

#[test]
fn go_keeps_the_last_use_of_a_variable_or_an_import() {
    let text = "\
package a

func F(kept *T, items []T) error {
\tonce, twice, written := g(), g(), g()
\twritten = g()
\tkept.save(once)
\tkept.save(twice, T{once: 1})
\tkept.save(written)
\tsort.Sort(items)
\tsort.Stable(items)
\treturn errors.New(twice)
}
";
    let expected = [
        "if false { kept.save(once) }",
        "{}",
        "if false { kept.save(written) }",
        "{}",
        "{}",
        "if true { return nil }; return errors.New(twice)",
    ];
    mutates("a.go", text, &expected);
}

#[test]
fn go_switches_all_but_what_cannot_be_copied() {
    let text = "\
package a

func F(n int) (err error) {
\tconst top = low + 1
\ta, err := g(n + 2)
\tb := n + 3
\tif a < b {
\t\th(b)
\t}
outer:
\tfor g(n + 4) {
\t\tcontinue outer
\t}
\tc := n + 5
\treturn h(c)
}

func G(n int) (err error) {
\ta := n + 6
\tb, err := g(a)
\tc, ok := g(b + 7)
\treturn
}
";
    let found = find("a.go", text, |_| true).unwrap();
    let unswitched = found.iter().filter(|it| !it.can_be_switched());
    let lines: Vec<_> = unswitched.map(|it| it.line).collect();
    assert_eq!(lines, [5, 6, 11, 19]);
    let last = found.iter().find(|it| it.after == "c := n - 5").unwrap();
    let wired = wire(Language::Go, text, &[(7, last)], "").text;
    let choice = "c := n + 5\n\treturn h(c) } else {\nc := n - 5\n\treturn h(c)\n}";
    assert!(wired.contains(&format!("if !__truegreen__(7) {{ {choice}")), "{wired}");
}

#[test]
fn only_the_wanted_lines_are_mutated_and_few_times_each() {
    let text = "y = (a\n     + b)\nz = a + b + c + d + e + f + g\n";
    let lines = |wanted| find("a.py", text, |line| line == wanted).unwrap();
    assert!(lines(1).is_empty());
    assert_eq!((lines(2)[0].before.as_str(), lines(2)[0].after.as_str()), ("+ b)", "- b)"));
    assert_eq!(lines(3).len(), MOST_PER_LINE);
}

#[test]
fn an_error_is_blamed_on_the_mutant_or_the_switch_around_it() {
    let text = "mod m {\nfn f(a: A) {\n    let b = a + a;\n}\n}\n";
    let found = find("a.rs", text, |_| true).unwrap();
    let wired = wire(Language::Rust, text, &[(7, &found[0])], "");
    assert!(wired.text.contains("super::__truegreen__(7)"));
    let blamed = [2, 3, 4].map(|line| wired.blame(line));
    assert_eq!(blamed, [None, Some(Blame::Switch(7)), Some(Blame::Mutant(7))]);
}
