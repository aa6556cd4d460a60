//! Production code that asks whether a test is running.

use truegreen_core::facts::{Mark, MarkKind};

use super::{enclosing, mark, production_functions};
use crate::tree::{Kind, Node, term};
use crate::unit::Unit;
use crate::words::listed;

/// Where a program can read about the process that it runs in.
const SOURCES: &str = "env environ getenv LookupEnv var var_os option_env! GetEnvironmentVariable \
    getProperty getBoolean modules argv args orig_argv  forName getStackTrace getClassName \
    StackTrace stack GetAssemblies FullName FriendlyName ProcessName GetCommandLineArgs \
    current_exe Executable current globalThis global NODE_ENV";
/// These are sources as members or calls; on their own, they are somebody's variable.
const LOCAL_NAMES: &str = "args argv stack modules var current";
const RUNNERS: &str = "pytest unittest vitest jest mocha node_test nextest rust_test junit \
    surefire testng gradle.test xunit nunit mstest testhost testplatform  test.v";
/// Parts of the paths and flags that test runs have.
const TRACES: &str = ".test .test. -test. _test test_ tests:: deps /deps/";
/// The words that go with `test` in the name of a switch, such as `IS_UNIT_TEST`.
const SWITCH_WORDS: &str = "is in under unit running run mode env go cargo app";
const GLOBALS: &str = "jest vi vitest describe it expect __vitest_worker__";
/// A larger expression may hold a source and a runner's name that are unrelated.
const LARGEST_PROBE: usize = 40;

pub(super) fn find(unit: &Unit) -> Vec<Mark> {
    let mut probes = Vec::new();
    search(&unit.parsed.root, unit, &mut probes);
    let mut found: Vec<Mark> = probes
        .into_iter()
        .map(|probe| mark(unit, MarkKind::DetectsTestRun, term(probe).to_string(), probe.span))
        .collect();
    for (cfg, target) in build_switches(unit) {
        let name = if target.text.is_empty() { target.part(0).name() } else { &target.text };
        found.push(mark(unit, MarkKind::DetectsTestRun, format!("{name} {}", term(cfg)), cfg.span));
    }
    found
}

/// Attributes that keep an item from tests, or give a statement to one kind of build alone.
fn build_switches(unit: &Unit) -> Vec<(&Node, &Node)> {
    let nodes = unit.parsed.root.walk().filter(|node| node.kind != Kind::Import);
    let marked = nodes.flat_map(|node| node.attributes.iter().map(move |cfg| (cfg, node)));
    let switches = marked.filter(|(cfg, node)| {
        let is_statement = || {
            production_functions(unit)
                .any(|function| function.value.part(1).span.contains(node.span))
        };
        cfg.name() == "cfg"
            && names_test_build(cfg)
            && !unit.is_test_code(node.span)
            && !(cfg.argument(0).is(Kind::Name, "test") && only_asserts(node))
            && (cfg.argument(0).name() == "not" || is_statement())
    });
    switches.collect()
}

/// Collects the smallest expressions that are probes.
fn search<'a>(node: &'a Node, unit: &Unit, probes: &mut Vec<&'a Node>) {
    if node.parts.is_empty() || unit.is_test_code(node.span) || node.kind == Kind::Import {
        return;
    }
    let is_in_tests = node.part(0).name() == "cfg!" && node.part(0).argument(0).name() == "test";
    if node.kind == Kind::If
        && is_in_tests
        && node.part(2).is_missing()
        && only_asserts(node.part(1))
    {
        return search(node.part(1), unit, probes);
    }
    let known = probes.len();
    // Setting a variable for another process is not reading it.
    let read = if node.kind == Kind::Assign { node.parts.get(1..) } else { Some(&node.parts[..]) };
    read.unwrap_or_default().iter().for_each(|part| search(part, unit, probes));
    // At the top level, `import.meta.vitest` only guards tests that are written in the source file.
    let is_meta = node.receiver().name() == "import.meta"
        && names_runner(node.name())
        && enclosing(unit, node.span).is_some();
    if probes.len() == known
        && node.size <= LARGEST_PROBE
        && (is_meta || is_probe(node) || looks_for_a_test_caller(node, unit))
    {
        probes.push(node);
    }
}

/// Assertions that only a test build has can fail a test, and cannot make one pass.
fn only_asserts(code: &Node) -> bool {
    let is_assertion = |statement: &Node| {
        let name = statement.name().trim_start_matches("debug_");
        // A call in it could change state, and a constant is a way to panic.
        let is_plain = |part: &Node| part.kind != Kind::Call || listed("len is_empty", part.name());
        listed("assert! assert_eq! assert_ne!", name)
            && !statement.argument(0).is_literal()
            && statement.arguments().iter().flat_map(Node::walk).all(is_plain)
    };
    code.statements().iter().all(is_assertion)
}

fn is_probe(node: &Node) -> bool {
    match (node.kind, node.name()) {
        (Kind::Call, "cfg!") => names_test_build(node),
        (Kind::Call, "Lookup") => node.argument(0).text.starts_with("test."),
        (Kind::Call, "Testing" | "Short") => node.receiver().name() == "testing",
        (Kind::Unary, _) => &*node.text == "typeof" && listed(GLOBALS, node.part(0).name()),
        (Kind::Member, name) => {
            let holder = node.receiver().name();
            listed("env globalThis global", holder) && names_runner(name)
                || listed("globalThis global", holder) && listed(GLOBALS, name)
                || name == "_called_from_test"
        }
        (Kind::Assign, _) if node.part(1).name() == "env" => {
            node.part(0).parts.iter().any(|field| names_runner(field.part(0).name()))
        }
        (Kind::Call, name) if is_reader(name) => reads_a_runner(node),
        (Kind::Binary, _) => {
            listed("== != in []", node.text.trim_start_matches("not ")) && reads_a_runner(node)
        }
        _ => false,
    }
}

/// A comparison with the name of a test file, in a function that reads the call stack.
fn looks_for_a_test_caller(node: &Node, unit: &Unit) -> bool {
    let names_test_file = |part: &Node| {
        let stem = part.text.rsplit_once('.').map_or("", |(stem, _)| stem);
        part.kind == Kind::Text && ["_test", ".test", ".spec"].iter().any(|end| stem.ends_with(end))
    };
    let reads_stack = |inner: &Node| match inner.name() {
        "Caller" | "Callers" | "Stack" => listed("runtime debug", inner.receiver().name()),
        "stack" => listed("Error inspect", inner.receiver().name()),
        name => listed("_getframe currentframe extract_stack format_stack getStackTrace", name),
    };
    let compares = is_reader(node.name()) || node.is(Kind::Binary, "in");
    compares
        && node.parts.iter().any(names_test_file)
        && production_functions(unit).any(|function| {
            function.span.contains(node.span) && function.value.walk().any(reads_stack)
        })
}

fn is_reader(name: &str) -> bool {
    let queries = "get contains containsKey includes startsWith endsWith starts_with ends_with \
        HasSuffix HasPrefix equals equalsIgnoreCase some any anyMatch find_spec is_some_and is_ok_and map_or";
    listed(queries, name) || listed(SOURCES, name) && !listed("env args", name)
}

fn reads_a_runner(node: &Node) -> bool {
    let is_source = |inner: &Node| {
        listed(SOURCES, inner.name())
            && (inner.kind != Kind::Name || !listed(LOCAL_NAMES, inner.name()))
    };
    // On a command line `test` is a subcommand, unless it is in the program's own name.
    let is_subcommand = || {
        let is_program = |inner: &Node| {
            inner.is(Kind::Binary, "[]")
                && inner.part(1).is(Kind::Number, "0")
                && inner.part(0).kind == Kind::Member
        };
        node.walk().any(|inner| listed("args argv", inner.name())) && !node.walk().any(is_program)
    };
    let mut texts = node.walk().filter(|inner| inner.kind == Kind::Text).map(|inner| &*inner.text);
    texts.any(|text| names_runner(text) && !(text == "test" && is_subcommand()))
        && node.walk().any(is_source)
}

/// `JEST_WORKER_ID` names a runner, and `MAJESTY` does not.
fn names_runner(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let starts_a_word = |(at, _): (usize, &str)| !text[..at].ends_with(char::is_alphabetic);
    let mut runners = RUNNERS.split_ascii_whitespace();
    let is_test = |word| listed("test tests testing", word);
    let is_switch = text.split('_').any(is_test)
        && text.split('_').all(|word| is_test(word) || listed(SWITCH_WORDS, word));
    is_switch
        || listed(TRACES, &text)
        || !text.contains(' ')
            && runners.any(|runner| text.match_indices(runner).any(starts_a_word))
}

fn names_test_build(cfg: &Node) -> bool {
    cfg.walk().any(|node| node.is(Kind::Name, "test"))
}
