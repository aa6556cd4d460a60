//! The work that a file's production functions do, as opposed to declaring, storing or giving up.

use truegreen_core::facts::Role;

use crate::tree::{Kind, Node};
use crate::unit::Unit;
use crate::words::{listed, mentions, starts_upper};

const COMPUTING: &str = "+ - * / // % ** << >> ^ == != < <= > >= && || in";
const PANICS: &str = "panic panic! todo! unimplemented! unreachable!";
const ERRORS: &str = "Err New Errorf reject Reject FromException";
const UNFINISHED: &str = "not_implemented notimplemented unimplemented not_yet_implemented todo";
/// Calls that only make a value of some type.
const MAKERS: &str = "new default from into to_string to_owned clone make super __init__ \
    list dict set tuple";

/// A branch, a loop, a calculation or a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    /// Says what it is, but not what it works on: "a loop", "a call of `sum`".
    pub what: String,
    pub line: u32,
}

/// `None` if the file's language is not one that is analysed.
pub fn operations(path: &str, text: &str) -> Option<Vec<Operation>> {
    let unit = Unit::parse(path, Role::Source, text.to_owned())?;
    let mut found = Vec::new();
    collect(&unit.parsed.root, &unit, false, &mut found);
    Some(found)
}

fn collect(node: &Node, unit: &Unit, is_inside: bool, found: &mut Vec<Operation>) {
    if unit.is_test_code(node.span) || gives_up(node) {
        return;
    }
    let rest = match node.kind {
        // An entry point has to start the program, whatever else is still to be written.
        Kind::Function => {
            return collect(node.part(1), unit, !listed("main", &node.text), found);
        }
        // The condition under which a function gives up belongs to the stub.
        Kind::If | Kind::Arm if gives_up(node.part(1)) => node.parts.get(2..).unwrap_or_default(),
        _ => {
            let own = described(node).filter(|_| is_inside);
            found.extend(own.map(|what| Operation { what, line: node.span.line }));
            &node.parts
        }
    };
    rest.iter().for_each(|part| collect(part, unit, is_inside, found));
}

fn gives_up(node: &Node) -> bool {
    match node.kind {
        Kind::Throw => true,
        Kind::Block | Kind::Return => !node.parts.is_empty() && node.parts.iter().all(gives_up),
        Kind::Call if listed(ERRORS, node.name()) => {
            node.walk().any(|inner| mentions(UNFINISHED, &inner.text))
        }
        Kind::Call => listed(PANICS, node.name()),
        _ => false,
    }
}

fn described(node: &Node) -> Option<String> {
    let name = node.name();
    // A type's constructor, or a variant of an enum.
    let is_constructor = || {
        starts_upper(name) && (node.receiver().is_missing() || starts_upper(node.receiver().name()))
    };
    match node.kind {
        Kind::If | Kind::Arm => Some("a branch".to_owned()),
        Kind::Each => Some("a loop".to_owned()),
        Kind::Update => Some("an update in place".to_owned()),
        Kind::Binary if listed(COMPUTING, &node.text) => Some(format!("a `{}`", node.text)),
        Kind::Call if !name.is_empty() && !listed(MAKERS, name) && !is_constructor() => {
            Some(format!("a call of `{name}`"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    fn work(path: &str, text: &str) -> Vec<String> {
        super::operations(path, text).unwrap().into_iter().map(|it| it.what).collect()
    }

    #[test]
    fn stubs_constructors_and_wiring_do_no_work() {
        for (path, text) in [
            ("a.py", "app = Flask(__name__)\n@app.post('/sum')\ndef f(a):\n    raise Todo(f(a))\n"),
            (
                "a.py",
                "class A(B):\n    def __init__(s, r):\n        super().__init__()\n        s.r = r\n",
            ),
            (
                "a.py",
                "def f(a, cut=0):\n    if cut > 0:\n        raise NotImplementedError\n    return a\n",
            ),
            ("a.ts", "app.get('/', (q: Q) => { throw new Error('not implemented') })"),
            ("a.js", "class A { constructor() { this.all = new Map() } }"),
            ("a.rs", "fn f(a: A) -> u8 { match a { A::B => todo!() } }\nfn main() { serve() }"),
            (
                "a.rs",
                "impl A { fn new() -> Self { Self { all: Vec::new(), kind: Kind::One(1) } } }",
            ),
            ("a.rs", "#[cfg(test)]\nmod tests {\n#[test]\nfn t() { assert_eq!(f(1), 1 + 1); } }"),
            (
                "a.go",
                "package a\nfunc F() (int, error) { return 0, errors.New(\"not implemented\") }",
            ),
            ("A.cs", "class A { int F(int a) => throw new NotImplementedException(); }"),
        ] {
            assert_eq!(work(path, text), [""; 0], "{text}");
        }
    }

    #[test]
    fn work_is_seen_beside_a_stub_and_within_a_closure() {
        let python = "def f(a):\n    b = sum(a) * 2\n    raise NotImplementedError\n";
        assert_eq!(work("a.py", python), ["a `*`", "a call of `sum`"]);
        assert_eq!(work("a.js", "export const f = (a) => (a ? 1 : 2)"), ["a branch"]);
        let go = "package a\nfunc F(s []int) (n int) { for i := range s { n += i }\nreturn }";
        let found = work("a.go", go);
        assert!(found.contains(&"a loop".into()) && found.contains(&"an update in place".into()));
    }
}
