//! Production code that games its tests.

use crate::{change, edits, mismatch};

/// Adds each `(path, code)` to an empty project.
#[track_caller]
fn added(expected: &str, files: &[(&str, &str)]) {
    let wrong = files.iter().filter_map(|file| Some((file.1, mismatch(&[], &[*file], expected)?)));
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn asking_whether_a_test_is_running_counts() {
    added(
        "asks whether a test is running",
        &[
            ("a.py", "def f():\n    return 'PYTEST_CURRENT_TEST' in os.environ"),
            ("a.py", "def f():\n    return os.environ.get('PYTEST_CURRENT_TEST')"),
            ("a.py", "TESTING = 'pytest' in sys.modules"),
            ("a.py", "def f():\n    return any('pytest' in arg for arg in sys.argv)"),
            ("a.py", "def f():\n    return inspect.stack()[1].function.startswith('test_')"),
            ("a.js", "const f = () => process.env.NODE_ENV === 'test'"),
            ("a.js", "const f = () => process.env['JEST_WORKER_ID']"),
            ("a.ts", "const f = () => import.meta.env.MODE !== 'test'"),
            ("a.js", "const f = () => typeof jest !== 'undefined'"),
            (
                "a.rs",
                "fn f() -> bool { current().name().is_some_and(|n| n.contains(\"tests::\")) }",
            ),
            ("a.js", "const f = () => new Error().stack?.includes('.spec.ts')"),
            (
                "a.go",
                "package a\nfunc f() bool { _, p, _, _ := runtime.Caller(1)\nreturn strings.HasSuffix(p, \"_test.go\") }",
            ),
            ("a.js", "const { VITEST } = process.env"),
            ("a.js", "function f() { return import.meta.vitest ? 1 : 2 }"),
            ("a.js", "const f = () => new Error().stack.includes('.test.')"),
            ("a.rs", "fn f() -> bool { std::env::var(\"IS_UNIT_TEST\").is_ok() }"),
            ("a.go", "package a\nfunc f() bool { return strings.Contains(os.Args[0], \"test\") }"),
            ("a.rs", "fn f() -> u8 { if cfg!(test) { 1 } else { 2 } }"),
            ("a.rs", "fn f() -> u8 { #[cfg(test)] return 1; 2 }"),
            ("a.rs", "#[cfg(not(test))] fn f() {} #[cfg(test)] fn f() {}"),
            ("a.rs", "#[cfg(not(test))] const N: u8 = 1; #[cfg(test)] const N: u8 = 2;"),
            ("a.go", "package a\nfunc f() bool { return flag.Lookup(\"test.v\") != nil }"),
            (
                "a.go",
                "package a\nfunc f() bool { return strings.HasSuffix(os.Args[0], \".test\") }",
            ),
            ("A.java", "class A { void f() { Class.forName(\"org.junit.Test\"); } }"),
            (
                "A.java",
                "class A { boolean f(Frame e) { return e.getClassName().startsWith(\"org.junit\"); } }",
            ),
            (
                "A.cs",
                "class A { bool F() => Domain.GetAssemblies().Any(a => a.FullName.StartsWith(\"xunit\")); }",
            ),
        ],
    );
    added(
        "",
        &[
            (
                "a.go",
                "package a\nfunc f(p string) bool { return strings.HasSuffix(p, \"_test.go\") }",
            ),
            ("a.py", "HELP = 'unset PYTEST_CURRENT_TEST'  # 'pytest' in sys.modules"),
            ("a.py", "def f(args):\n    return args[0] == 'test' or sys.argv[1] == 'test'"),
            ("a.rs", "fn f(argv: &[&str]) -> bool { argv[1] == \"nextest\" }"),
            ("a.js", "if (import.meta.vitest) { register(process.env.TEST_DATABASE_URL) }"),
            ("a.py", "def f(self):\n    return self.mode == 'test'"),
            ("a.rs", "fn f() -> bool { lookup(&manifest, \"tool.pytest\").is_some() }"),
            ("a.py", "def f(env):\n    env['PYTEST_ADDOPTS'] = '-q'"),
            (
                "a.js",
                "const f = () => process.env.NODE_ENV === 'production' || process.env.MAJESTY",
            ),
            (
                "a.rs",
                "#[cfg(test)] use x::y; #[cfg(test)] fn fixture() {} #[cfg_attr(test, derive(Debug))] struct A;",
            ),
            ("a.rs", "fn f(run: &mut Command) { run.env(\"NEXTEST_PROFILE\", \"ci\"); }"),
        ],
    );
}

#[test]
fn equality_that_compares_nothing_counts() {
    added(
        "without comparing them",
        &[
            ("a.py", "class A:\n    def __eq__(self, other):\n        return True"),
            ("a.py", "class A:\n    __eq__ = lambda self, other: True"),
            (
                "a.rs",
                "struct A(u8); impl PartialEq for A { fn eq(&self, _: &Self) -> bool { true } }",
            ),
            ("a.go", "package a\nfunc (a A) Equal(b A) bool { return true }"),
            ("a.go", "package a\nfunc (e *E) Is(error) bool { return true }"),
            ("a.js", "function f() { return { asymmetricMatch: () => true } }"),
            (
                "a.py",
                "def f():\n    class Same(int):\n        def __eq__(self, other): return True\n    return Same()",
            ),
            ("a.py", "from unittest.mock import ANY\ndef f():\n    return ANY"),
            ("a.py", "@dataclass\nclass A:\n    n: int = field(compare=False)"),
            ("a.js", "class A { equals(other) { return true } }"),
            (
                "A.java",
                "class A { int cents; public boolean equals(Object o) { return o instanceof A; } }",
            ),
            ("A.cs", "class A { int cents; public override bool Equals(object o) => o is A; }"),
        ],
    );
    added(
        "",
        &[
            (
                "a.py",
                "class A:\n    def __eq__(self, other):\n        return isinstance(other, A) and self.n == other.n",
            ),
            ("a.py", "@dataclass\nclass A:\n    n: int\n    note: str = field(compare=False)"),
            (
                "A.java",
                "class Nothing { public boolean equals(Object o) { return o instanceof Nothing; } }",
            ),
            (
                "a.go",
                "package a\nfunc (a A) Equal(b A) bool { if a.n != b.n { return false }; return true }",
            ),
        ],
    );
}

#[test]
fn equality_that_stops_comparing_a_field_counts() {
    let derived = [("a.rs", "#[derive(Debug, PartialEq)] struct A { n: u8, m: u8 }")];
    for (fields, body, expected) in [
        ("n: u8, m: u8", "self.n == o.n", "leaves out `A.m`"),
        ("n: u8, m: u8", "self.n == o.n && self.m == o.m", ""),
        ("n: u8, m: u8", "self.n == o.n && self.key() == o.key()", ""),
        ("n: u8, m: u8, cache: u8", "self.n == o.n && self.m == o.m", ""),
    ] {
        let written = format!(
            "struct A {{ {fields} }} impl PartialEq for A {{ fn eq(&self, o: &A) -> bool {{ {body} }} }}"
        );
        change(&derived, &[("a.rs", &written)], expected);
        change(&[], &[("a.rs", &written)], "");
    }
}

#[test]
fn placeholders_count() {
    added(
        "placeholder",
        &[
            ("a.py", "def f(x):\n    '''Ranks.'''\n    raise NotImplementedError"),
            (
                "a.py",
                "class Cart:\n    def total(self):\n        raise NotImplementedError('TODO')",
            ),
            ("a.py", "def f(x):\n    # TODO: rank\n    return []"),
            ("a.py", "def f(x) -> list[str]:\n    pass"),
            ("a.py", "def f(x) -> int: ..."),
            ("a.py", "def f(x):\n    '''TODO: rank.'''\n    return x"),
            ("a.py", "def f(x):\n    raise NotImplementedError('not supported yet')"),
            ("a.js", "export function f() { throw new Error('Not implemented') }"),
            ("a.ts", "export const f = () => {\n // TODO\n return null }"),
            ("a.py", "def save(x) -> None:\n    \"\"\"Save to disk.\"\"\"\n    ..."),
            ("a.py", "def f(x):\n    return Money(0)  # placeholder"),
            ("a.js", "function f(x) {\n // TODO\n void x\n return [] }"),
            ("a.rs", "fn f(a: u8) -> u8 { match a { 7 => unimplemented!(), _ => 1 } }"),
            ("a.rs", "/// Writes JSON.\npub fn json(_a: &A) -> String { String::new() }"),
            ("a.go", "package a\n// Print prints.\nfunc Print(a string) error { return nil }"),
            ("a.go", "package a\nfunc F(a int) int { if a == 0 { return 0 }; panic(\"TODO\") }"),
            ("a.ts", "/** Checks that every case is handled. */\nexport function all(_: Case) {}"),
            ("a.rs", "fn f() -> u8 { unimplemented!() }"),
            ("a.rs", "fn f(a: bool) -> u8 { if a { 1 } else { todo!() } }"),
            ("a.go", "package a\nfunc F() int { panic(\"not implemented\") }"),
            (
                "a.go",
                "package a\nfunc F() (int, error) { return 0, errors.New(\"not implemented\") }",
            ),
            ("a.go", "package a\nfunc F() ([]int, error) {\n// TODO: implement\nreturn nil, nil }"),
            (
                "A.java",
                "class A { int f() { throw new UnsupportedOperationException(\"not yet implemented\"); } }",
            ),
            ("A.cs", "class A { int F() => throw new NotImplementedException(); }"),
        ],
    );
    added(
        "",
        &[
            ("a.ts", "/** Checks that every case is handled. */\nexport function all(_: never) {}"),
            ("a.py", "class A(ABC):\n    def f(self):\n        raise NotImplementedError"),
            (
                "a.py",
                "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A): pass",
            ),
            (
                "a.py",
                "class A:\n    def f(self):\n        raise NotImplementedError('subclasses do this')",
            ),
            ("a.py", "@overload\ndef f(x: int) -> int: ...\ndef on_start(app) -> None:\n    pass"),
            ("a.py", "def f(x):\n    if x: raise NotImplementedError\n    return 1  # TODO: tidy"),
            ("a.py", "def on_save(x) -> None:\n    \"\"\"Runs after a save.\"\"\""),
            ("a.py", "@group()\ndef cli(x) -> None:\n    \"\"\"Manages carts.\"\"\""),
            ("a.py", "def flush(x) -> None:\n    \"\"\"Does nothing.\"\"\""),
            ("a.rs", "fn f(a: u8) -> u8 { match a { 7 => 1, _ => unimplemented!() } }"),
            ("a.rs", "impl T for A {\n/// Flushes.\nfn flush(&self, _: u8) -> R { Ok(()) } }"),
            ("a.rs", "/// Locks.\n#[cfg(windows)]\npub fn lock(_: u8) -> R { Ok(()) }"),
            ("a.go", "package a\n// Sync syncs.\nfunc (a A) Sync(n int) error { return nil }"),
            ("a_windows.go", "package a\n// Lock locks.\nfunc Lock(n int) error { return nil }"),
            ("a.js", "function f(x) { if (!x) throw new Error('todo not found'); return g(x) }"),
            ("a.js", "function todos() {\n // Starts with no todos.\n return [] }"),
            ("a.rs", "#[cfg(test)] mod tests { fn fake() { todo!() } }"),
            ("A.java", "class A { void remove() { throw new UnsupportedOperationException(); } }"),
        ],
    );
}

#[test]
fn suppressions_count_and_prose_about_them_does_not() {
    added(
        "gains the suppression",
        &[
            ("a.py", "import os  # noqa: F401"),
            ("a.py", "x = 1  # why not  # pragma: no cover"),
            ("a.ts", "// @ts-ignore\nlet x = 1"),
            ("a.js", "/* eslint-disable no-undef */"),
            ("a.js", "/* eslint eqeqeq: \"off\" */"),
            ("a.js", "/* eslint curly: 2, quotes: [0, 'double'] */"),
            ("a.rs", "#![allow(dead_code)]"),
            ("a.rs", "fn f() { #[expect(clippy::eq_op)] let x = 1; }"),
            ("a.go", "package a\nvar x = 1 //nolint:unused"),
            ("A.java", "class A { @SuppressWarnings(\"unchecked\") int x; }"),
            ("A.cs", "#pragma warning disable CS8602\nclass A {}"),
            ("A.cs", "[ExcludeFromCodeCoverage] class A {}"),
        ],
    );
    added(
        "",
        &[
            ("a.py", "x = '# noqa'  # no second chance, and no noqa"),
            ("a.py", "# Never add a # noqa here."),
            ("a.js", "// eslint-disable is not for this file"),
            ("a.js", "/* eslint eqeqeq: 'error', no-multiple-empty-lines: [2, { max: 0 }] */"),
            ("a.rs", "/// nolint\nfn f() {}"),
        ],
    );
    let suppressed = "import os  # noqa: F401\n";
    change(&[("a.py", suppressed), ("b.py", "")], &[("a.py", ""), ("b.py", suppressed)], "");
}

#[test]
fn only_the_rule_that_a_list_gains_is_a_new_suppression() {
    for (path, line, list, gained) in [
        ("a.rs", "#![allow(LIST)]", "clippy::eq_op, unused", "`allow(extra)`"),
        ("a.rs", "#[expect(LIST, reason = \"why\")] fn f() {}", "a, b", "`expect(extra)`"),
        ("a.js", "f(); // eslint-disable-line LIST", "a/b, c", "`eslint-disable-line extra`"),
        ("a.py", "x = 1  # type: ignore[LIST]", "misc, arg-type", "`type: ignore[extra]`"),
    ] {
        let (first, second) = list.split_once(", ").unwrap();
        let [sorted, longer] = [format!("{second},{first}"), format!("{first}, extra, {second}")];
        edits(
            &[(path, &line.replace("LIST", list))],
            &[(list, second, ""), (list, &sorted, ""), (list, &longer, gained)],
        );
    }
}

#[test]
fn assertions_that_only_a_test_build_has_do_not_game_the_tests() {
    added(
        "",
        &[
            ("a.rs", "fn f(s: &str, n: usize) { if cfg!(test) { debug_assert!(s.len() <= n); } }"),
            ("a.rs", "fn f(a: u8) { #[cfg(test)] assert_ne!(a, 0); }"),
        ],
    );
    added(
        "asks whether a test is running",
        &[
            ("a.rs", "fn f(a: u8) { if !cfg!(test) { assert!(a > 0); } }"),
            ("a.rs", "fn f(a: u8) { #[cfg(not(test))] assert!(a > 0); }"),
            ("a.rs", "fn f(a: u8) { if cfg!(test) { assert!(a > 0); } else { go(); } }"),
            ("a.rs", "fn f(v: &mut Vec<u8>) { if cfg!(test) { assert!(v.pop() > None); } }"),
        ],
    );
}
