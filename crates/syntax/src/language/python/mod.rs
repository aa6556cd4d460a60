//! Python, with pytest and unittest.

mod grammar;

use std::collections::HashMap;

use truegreen_core::facts::{SilenceKind, When};

use super::{Language, Scope, Setup, Suite};
use crate::tree::{Kind, Node, Parsed};
use crate::words::listed;

pub(super) const LANGUAGE: Language = Language {
    extensions: "py",
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    shape: grammar::shape,
    discover,
    has_inline_tests: false,
    folder_is_scope: false,
    expected_first: false,
    failure_types: "AssertionError Exception BaseException",
};

const SETUPS: &str = "setUp setUpClass setUpModule asyncSetUp setup setup_method setup_class \
    setup_function setup_module";

fn discover(parsed: &Parsed, _: &str, suite: &mut Suite) {
    Module { root: &parsed.root, suite }.block(&parsed.root, Scope::default());
}

struct Module<'a> {
    root: &'a Node,
    suite: &'a mut Suite,
}

impl Module<'_> {
    fn block(&mut self, block: &Node, mut scope: Scope) {
        let statements = block.statements();
        for assignment in statements.iter().filter(|node| node.kind == Kind::Assign) {
            let value = assignment.part(1);
            match assignment.part(0).name() {
                "pytestmark" if value.kind == Kind::List => {
                    value.parts.iter().for_each(|mark| self.mark(mark, &mut scope));
                }
                "pytestmark" => self.mark(value, &mut scope),
                "__test__" if assignment.part(0).kind == Kind::Name && &*value.text == "false" => {
                    scope.hide(assignment);
                }
                _ => {}
            }
        }
        let mut waiting: HashMap<&str, Vec<&Node>> = HashMap::new();
        for node in statements.iter().rev() {
            waiting.entry(subject(node)).or_default().push(node);
        }
        for node in statements {
            let later = waiting.entry(subject(node)).or_default();
            later.pop();
            match node.kind {
                Kind::Function if is_setup(node) => {
                    self.suite.setups.push(Setup { scope: block.span, body: node.part(1).clone() });
                }
                Kind::Function | Kind::Type => {
                    self.definition(node, later, &scope);
                }
                Kind::If if node.walk().any(|inner| inner.kind == Kind::Function) => {
                    let [then, otherwise] = scope.branches(node);
                    self.block(node.part(1), then);
                    self.block(node.part(2), otherwise);
                }
                _ => self.suite.setups.push(Setup { scope: block.span, body: node.clone() }),
            }
        }
    }

    /// `later` are the block's later statements about the same name, the last first.
    fn definition(&mut self, node: &Node, later: &[&Node], outer: &Scope) {
        let is_test = node.text.starts_with("test") && node.attribute("fixture").is_none();
        if node.kind == Kind::Function && !is_test {
            return;
        }
        let mut scope = outer.enter(&node.text);
        node.attributes.iter().for_each(|mark| self.mark(mark, &mut scope));
        let takes_the_name = |other: &&Node| match other.kind {
            Kind::Function | Kind::Type => other.text == node.text,
            Kind::Assign => {
                other.part(0).is(Kind::Name, &node.text) && other.part(1).kind != Kind::Call
            }
            _ => false,
        };
        if let Some(other) = later.iter().copied().rfind(takes_the_name) {
            scope.silence(SilenceKind::Shadowed, When::Always, other.span);
        }
        let opts_out = |other: &&Node| {
            let target = other.part(0);
            target.is(Kind::Member, "__test__") && target.receiver().name() == &*node.text
        };
        if let Some(other) = later.iter().copied().rfind(opts_out) {
            scope.hide(other);
        }
        if node.kind == Kind::Function {
            self.suite.drafts.push(scope.test(node.part(1), node.span));
        } else {
            if !self.is_collected(node) {
                scope.hide(node);
            }
            self.block(node.part(1), scope);
        }
    }

    /// A class with a base may be a `TestCase`, and one that is inherited runs as its heirs.
    fn is_collected(&self, class: &Node) -> bool {
        let bases = |class: &Node| class.part(0).parts.clone();
        let constructed =
            class.part(1).parts.iter().any(|node| node.is(Kind::Function, "__init__"));
        let heirs = self.root.parts.iter().filter(|node| node.kind == Kind::Type);
        class.text.starts_with("Test") && !constructed
            || class.text.contains("Mixin")
            || class.text.contains("Base")
            || bases(class).iter().any(|base| base.name() != "object")
            || heirs.flat_map(bases).any(|base| base.name() == &*class.text)
    }

    fn mark(&self, written: &Node, scope: &mut Scope) {
        let defines =
            |node: &&Node| node.kind == Kind::Assign && node.part(0).name() == &*written.text;
        let alias =
            (written.kind == Kind::Name).then(|| self.root.parts.iter().find(defines)).flatten();
        let mark = alias.map_or(written, |alias| alias.part(1));
        let positional = mark.arguments().first().filter(|first| first.kind != Kind::Pair);
        match (mark.name(), positional.or(mark.named("condition"))) {
            ("skip", _) | ("skipif", None) => scope.skip(written),
            ("skipif" | "skipIf", Some(condition)) => {
                scope.on_condition(&as_code(condition), "skip", written);
            }
            ("skipUnless", Some(condition)) => scope.skip_unless(condition, written),
            ("xfail", Some(condition)) => scope.on_condition(&as_code(condition), "xfail", written),
            ("xfail" | "expectedFailure", None) => {
                scope.silence(SilenceKind::ExpectedToFail, When::Always, written.span);
            }
            ("parametrize", _) => {
                let names = mark.named("argnames").unwrap_or(mark.argument(0));
                let rows = mark.named("argvalues").unwrap_or(mark.argument(1));
                scope.table(targets(names), rows.clone());
            }
            _ if mark.links().iter().any(|link| link.name == "patch") => scope.run_first(mark),
            _ => {}
        }
    }
}

/// The name that a statement defines, or sets a member of.
fn subject(statement: &Node) -> &str {
    let target = statement.part(0);
    match statement.kind {
        Kind::Function | Kind::Type => &statement.text,
        _ if target.kind == Kind::Member => target.receiver().name(),
        _ => target.name(),
    }
}

fn is_setup(function: &Node) -> bool {
    let fixture = function.attribute("fixture");
    listed(SETUPS, &function.text) || fixture.is_some_and(|mark| mark.named("autouse").is_some())
}

/// pytest evaluates a condition that is given as a string.
fn as_code(condition: &Node) -> Node {
    match condition.kind {
        Kind::Text if &*condition.text != "True" => {
            Node::leaf(Kind::Name, &condition.text, condition.span)
        }
        _ => condition.clone(),
    }
}

/// `"a, b"` and `["a", "b"]` as the target that a row is unpacked into.
fn targets(names: &Node) -> Node {
    let texts = names.walk().filter(|node| node.kind == Kind::Text);
    let words = texts.flat_map(|node| node.text.split(',')).map(str::trim);
    let words = words.filter(|word| !word.is_empty());
    let mut parts: Vec<Node> = words.map(|word| Node::leaf(Kind::Name, word, names.span)).collect();
    if parts.len() == 1 && names.kind == Kind::Text {
        parts.remove(0)
    } else {
        names.make(Kind::List, parts)
    }
}
