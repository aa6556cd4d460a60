//! A `macro_rules!` that tests call as they would a helper.

use crate::tree::{Kind, Lowering, Node, Raw, children};

/// A function named as it is called, where the macro can be read as one; otherwise only a name.
pub(super) fn definition(lowering: &mut Lowering, raw: Raw) -> Node {
    as_function(lowering, raw).unwrap_or_else(|| lowering.declared_type(raw, &[]))
}

/// It must have one rule, without repetition, that asserts or hands its arguments to another macro.
fn as_function(lowering: &mut Lowering, raw: Raw) -> Option<Node> {
    let rules: Vec<Raw> = children(raw).filter(|child| child.kind() == "macro_rule").collect();
    let [rule] = rules[..] else { return None };
    let (pattern, body) = (rule.child_by_field_name("left")?, rule.child_by_field_name("right")?);
    let text = lowering.text(body);
    let may_check = text.contains("assert") || text.contains("!(") && text.contains('$');
    if !may_check || ["$(", "fn ", "todo!", "unimplemented!"].iter().any(|it| text.contains(it)) {
        return None;
    }
    let bound = children(pattern).filter(|child| child.kind() == "token_binding_pattern");
    let names = bound.map(|binding| {
        let name = lowering.field_text(binding, "name").trim_start_matches('$');
        Node::leaf(Kind::Name, name, lowering.span(binding))
    });
    let parameters = lowering.node(Kind::List, "", names.collect(), pattern);
    let code = without_dollars(text);
    let file = lowering.embedded(["fn f(){", "\n}"], &code, lowering.span(body))?;
    let name = format!("{}!", lowering.field_text(raw, "name"));
    Some(lowering.node(Kind::Function, &name, vec![parameters, file.part(0).part(1).clone()], raw))
}

/// Blanks the sign before each variable, outside strings, so that the rest parses in its place.
fn without_dollars(code: &str) -> String {
    let parts = code.split('"').enumerate();
    let blanked = parts.map(|(at, part)| part.replace('$', if at % 2 == 0 { " " } else { "$" }));
    Vec::from_iter(blanked).join("\"")
}
