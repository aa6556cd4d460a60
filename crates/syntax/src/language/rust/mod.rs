//! Rust, with the built-in harness, rstest and test-case.

mod examples;
mod grammar;
mod macros;

use truegreen_core::facts::{SilenceKind, When};

use super::{Language, Scope, Suite};
use crate::tree::{Kind, Node, Parsed};
use crate::words::{listed, mentions};

pub(super) const LANGUAGE: Language = Language {
    extensions: "rs",
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    shape: grammar::shape,
    discover,
    has_inline_tests: true,
    folder_is_scope: false,
    expected_first: false,
    failure_types: "",
};

const TEST_ATTRIBUTES: &str = "test rstest test_case quickcheck proptest wasm_bindgen_test";
/// Bare names that toolchains set. Any other is off unless someone passes it.
const KNOWN_FLAGS: &str = "unix windows debug_assertions miri doc docsrs doctest loom coverage \
    coverage_nightly tarpaulin fuzzing nightly";

fn discover(parsed: &Parsed, source: &str, suite: &mut Suite) {
    module(&parsed.root, Scope::default(), suite);
    examples::discover(parsed, source, suite);
}

fn module(body: &Node, mut scope: Scope, suite: &mut Suite) {
    for inner in body.parts.iter().filter(|item| item.kind == Kind::Attributes) {
        inner.parts.iter().for_each(|attribute| apply(attribute, &mut scope));
        if inner.parts.iter().any(is_for_tests) {
            suite.regions.push(body.span);
        }
    }
    for item in &body.parts {
        let is_test = item.kind == Kind::Function && item.attributes.iter().any(marks_a_test);
        let is_covered = suite.regions.last().is_some_and(|region| region.contains(item.span));
        if !is_covered && (is_test || item.attributes.iter().any(is_for_tests)) {
            suite.regions.push(item.span);
        }
        let within = |name: &str| {
            let mut scope = scope.enter(name);
            item.attributes.iter().for_each(|attribute| apply(attribute, &mut scope));
            scope
        };
        match item.kind {
            Kind::Function if is_test => {
                let mut scope = within(&item.text);
                let cases = item.attributes.iter().filter(|a| listed("case test_case", a.name()));
                let rows = cases.map(|case| case.make(Kind::List, case.arguments().to_vec()));
                scope.rows(item, rows.collect());
                suite.drafts.push(scope.test(item.part(1), item.span));
            }
            Kind::Type if item.attribute("mod").is_some() && item.part(1).is_missing() => {
                let off = |cfg: &Node| cfg.name() == "cfg" && holds(cfg.argument(0)) == Some(false);
                if !item.attributes.iter().any(off) {
                    suite.modules.push(item.text.to_string());
                }
            }
            Kind::Type if item.attribute("mod").is_some() => {
                module(item.part(1), within(&item.text), suite);
            }
            Kind::Type => {
                let members = item.part(1).parts.iter().filter(|_| !is_covered);
                let for_tests = members.filter(|member| member.attributes.iter().any(is_for_tests));
                suite.regions.extend(for_tests.map(|member| member.span));
            }
            // A macro that holds items, such as `proptest!`.
            Kind::Call if item.argument(0).kind == Kind::Block => {
                module(item.argument(0), scope.clone(), suite);
            }
            // A macro that makes a test of a name and a closure.
            Kind::Call if mentions("test", item.name()) && item.last().kind == Kind::Function => {
                suite
                    .drafts
                    .push(within(&item.argument(0).text).test(item.last().part(1), item.span));
            }
            _ => {}
        }
    }
}

fn marks_a_test(attribute: &Node) -> bool {
    match attribute.name() {
        "cfg_attr" => attribute.arguments().iter().skip(1).any(marks_a_test),
        name => listed(TEST_ATTRIBUTES, name),
    }
}

/// Whether the attribute compiles its item for tests alone.
fn is_for_tests(attribute: &Node) -> bool {
    fn needs_test(predicate: &Node) -> bool {
        predicate.is(Kind::Name, "test")
            || predicate.name() == "all" && predicate.arguments().iter().any(needs_test)
    }
    attribute.name() == "cfg" && needs_test(attribute.argument(0))
}

fn apply(attribute: &Node, scope: &mut Scope) {
    let mut skip_when = |holds: Option<bool>| match holds {
        Some(true) => scope.skip(attribute),
        Some(false) => {}
        None => scope.silence(SilenceKind::Skipped, When::Sometimes, attribute.span),
    };
    match attribute.name() {
        "ignore" => skip_when(Some(true)),
        "cfg" => skip_when(holds(attribute.argument(0)).map(|compiled| !compiled)),
        "cfg_attr" if attribute.argument(1).walk().any(|node| node.name() == "ignore") => {
            skip_when(holds(attribute.argument(0)));
        }
        "should_panic" => scope.expect_error(attribute.arguments(), attribute),
        _ => {}
    }
}

/// The value of a `cfg` predicate in a test build, if it is the same everywhere.
fn holds(predicate: &Node) -> Option<bool> {
    let values: Vec<Option<bool>> = predicate.arguments().iter().map(holds).collect();
    let decided_by = |value: bool| {
        if values.contains(&Some(value)) {
            Some(value)
        } else {
            (!values.contains(&None)).then_some(!value)
        }
    };
    match (predicate.kind, predicate.name()) {
        (Kind::Call, "not") => values.first().copied().flatten().map(|value| !value),
        (Kind::Call, "all") => decided_by(false),
        (Kind::Call, "any") => decided_by(true),
        (Kind::Constant, _) => Some(&*predicate.text == "true"),
        (Kind::Name, name) if !listed(KNOWN_FLAGS, name) => Some(name == "test"),
        _ => None,
    }
}
