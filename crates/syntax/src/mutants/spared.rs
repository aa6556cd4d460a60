//! Code in which a mutant would say nothing about the tests.

use super::operators::condition_of;
use super::{Raw, Source, parts};
use crate::words::listed;

/// Types, messages, and what is settled before the program runs.
const SPARED: &str = "ERROR type type_annotation type_alias_declaration type_arguments \
    interface_declaration enum_declaration ambient_declaration array_type decorator \
    attribute_item const_item static_item const_block const_declaration case_pattern \
    assert_statement raise_statement throw_statement string";
const LOGGERS: &str = "log logger logging console slog tracing warnings klog glog logrus zap";
const MESSAGES: &str = "print println printf eprint eprintln pprint dbg panic errorf assert \
    invariant print_exc breakpoint";
/// These log only where they are called bare and for their effect, as `log` is also arithmetic.
const LEVELS: &str = "log debug trace info warn warning error";
/// Conditions that tell how a file was loaded.
const GUARDS: [&str; 4] = ["__name__ ==", "TYPE_CHECKING", "require.main", "import.meta.main"];

impl<'a> Source<'a> {
    pub(super) fn spares(self, node: Raw) -> bool {
        listed(SPARED, node.kind())
            || self.is_logging(node)
            || self.is_guard(node)
            || node
                .parent()
                .is_some_and(|choice| condition_of(choice) == Some(node) && self.only_logs(choice))
    }

    /// The names that lead to the function that `node` calls, outermost first.
    pub(super) fn call_in(self, mut node: Raw) -> Option<Vec<&'a str>> {
        while listed("await await_expression try_expression expression_statement", node.kind()) {
            node = node.named_child(0)?;
        }
        listed("call call_expression", node.kind()).then_some(())?;
        let mut names = Vec::new();
        loop {
            let field =
                |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
            names.extend(field(&["attribute", "property", "field", "name"]).map(|it| self.of(it)));
            match field(&["function", "object", "operand", "value", "path"]) {
                Some(inner) => node = inner,
                None => break,
            }
        }
        names.push(self.of(node));
        names.reverse();
        Some(names)
    }

    pub(super) fn is_logging(self, node: Raw) -> bool {
        let is_statement = node.kind() == "expression_statement";
        let inner = if is_statement { node.named_child(0).unwrap_or(node) } else { node };
        if let Some(name) = inner.child_by_field_name("macro") {
            let name = self.of(name).rsplit(':').next().unwrap_or_default();
            return listed(LEVELS, name) || (listed(MESSAGES, name) && name != "panic");
        }
        let Some(path) = self.call_in(node) else { return false };
        let Some((name, owners)) = path.split_last() else { return false };
        let is_logger = |owner: &&str| {
            let last_word = owner.rsplit('_').next().unwrap_or(owner);
            listed(LOGGERS, last_word) || owner.ends_with("Logger")
        };
        owners.iter().any(is_logger)
            || (listed(MESSAGES, name) && matches!(owners, [] | ["fmt" | "traceback" | "pprint"]))
            || (is_statement && owners.is_empty() && listed(LEVELS, name))
    }

    fn is_guard(self, node: Raw) -> bool {
        let condition = condition_of(node).map_or("", |condition| self.of(condition));
        GUARDS.iter().any(|guard| condition.contains(guard))
    }

    /// Whether an `if` decides nothing but what is logged.
    fn only_logs(self, choice: Raw) -> bool {
        let Some(mut body) = choice.child_by_field_name("consequence") else { return false };
        while let [inner] = parts(body)[..]
            && inner.kind() == "statement_list"
        {
            body = inner;
        }
        let is_block = listed("block statement_block statement_list", body.kind());
        let statements = if is_block { parts(body) } else { vec![body] };
        let stops = |it: &Raw| ["panic", "Fatal"].iter().any(|word| self.of(*it).contains(word));
        choice.child_by_field_name("alternative").is_none()
            && statements.iter().all(|it| self.is_logging(*it) && !stops(it))
    }
}
