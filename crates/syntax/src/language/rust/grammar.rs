//! How Rust's grammar maps to the common tree.

use truegreen_core::facts::Span;

use crate::tree::{Kind, Lowering, Node, Raw, Shape, children};
use crate::words::{listed, starts_upper};

pub(super) fn shape(kind: &str) -> Shape {
    match kind {
        "identifier" | "field_identifier" | "type_identifier" | "primitive_type" | "self"
        | "self_parameter" => Shape::Name,
        "integer_literal" | "float_literal" | "negative_literal" => Shape::Number,
        "string_literal" | "raw_string_literal" | "char_literal" => Shape::Text(""),
        "boolean_literal" => Shape::Constant,
        "mutable_specifier"
        | "visibility_modifier"
        | "empty_statement"
        | "type_arguments"
        | "label"
        | "lifetime" => Shape::Skip,
        "expression_statement"
        | "parenthesized_expression"
        | "else_clause"
        | "await_expression"
        | "try_expression"
        | "unsafe_block"
        | "async_block"
        | "mut_pattern"
        | "ref_pattern"
        | "reference_pattern"
        | "reference_expression"
        | "reference_type"
        | "match_pattern" => Shape::Through,
        "generic_function"
        | "generic_type"
        | "generic_type_with_turbofish"
        | "type_cast_expression"
        | "parameter" => Shape::First,
        "block"
        | "declaration_list"
        | "match_block"
        | "field_declaration_list"
        | "enum_variant_list"
        | "ordered_field_declaration_list" => Shape::All(Kind::Block),
        "array_expression"
        | "tuple_expression"
        | "tuple_pattern"
        | "slice_pattern"
        | "arguments"
        | "parameters"
        | "closure_parameters"
        | "field_initializer_list"
        | "or_pattern"
        | "token_tree" => Shape::All(Kind::List),
        "struct_expression" => Shape::Custom(|l, raw| {
            let (name, fields) = (l.field(raw, "name"), l.field(raw, "body"));
            l.node(Kind::List, name.name(), fields.parts.clone(), raw)
        }),
        "struct_pattern" => Shape::Custom(|l, raw| {
            let fields = l.of_kind(raw, "field_pattern");
            l.node(Kind::List, "", fields, raw)
        }),
        "field_initializer" => Shape::Fields(Kind::Pair, &["field", "value"]),
        "shorthand_field_initializer" | "field_pattern" => Shape::Custom(|l, raw| l.shorthand(raw)),
        "field_expression" => Shape::Labelled(Kind::Member, "field", &["value"]),
        "scoped_identifier" | "scoped_type_identifier" => Shape::Custom(path),
        "index_expression" => Shape::Custom(|l, raw| {
            let parts = l.children(raw);
            l.node(Kind::Binary, "[]", parts, raw)
        }),
        "call_expression" => Shape::Custom(call),
        "tuple_struct_pattern" => Shape::All(Kind::Call),
        "macro_invocation" => Shape::Custom(invocation),
        "binary_expression" | "unary_expression" => Shape::Operator,
        "let_condition" => {
            Shape::Custom(|l, raw| l.labelled(Kind::Binary, "matches", raw, &["value", "pattern"]))
        }
        "let_declaration" => Shape::Custom(binding),
        "const_item" | "static_item" => Shape::Fields(Kind::Assign, &["name", "value"]),
        "assignment_expression" | "compound_assignment_expr" => {
            Shape::Custom(|l, raw| l.assignment(raw))
        }
        "function_item" | "closure_expression" | "function_signature_item" => Shape::Function,
        "struct_item" | "enum_item" | "type_item" => Shape::Type(&[]),
        "macro_definition" => Shape::Custom(super::macros::definition),
        "mod_item" => Shape::Custom(|l, raw| l.declared_type(raw, &[]).tagged("mod")),
        "trait_item" => Shape::Custom(|l, raw| l.declared_type(raw, &[]).tagged("abstract")),
        "impl_item" => Shape::Custom(|l, raw| {
            let name = l.field(raw, "type");
            l.labelled(Kind::Type, name.name(), raw, &["trait", "body"]).tagged("impl")
        }),
        "field_declaration" | "enum_variant" => Shape::Labelled(Kind::Field, "name", &[]),
        "attribute_item" => Shape::All(Kind::Attributes),
        "inner_attribute_item" => Shape::Custom(|l, raw| {
            let attributes = l.children(raw);
            l.node(Kind::Attributes, "inner", attributes, raw)
        }),
        "attribute" => Shape::Custom(attribute),
        "use_declaration" => Shape::Custom(|l, raw| l.import(raw, l.field_text(raw, "argument"))),
        "if_expression" => Shape::Fields(Kind::If, &["condition", "consequence", "alternative"]),
        "for_expression" => Shape::Fields(Kind::Each, &["pattern", "value", "body"]),
        "match_expression" => Shape::Custom(|l, raw| l.switch(raw, "value")),
        "match_arm" => Shape::Fields(Kind::Arm, &["pattern", "value"]),
        "return_expression" => Shape::All(Kind::Return),
        "break_expression" | "continue_expression" => Shape::All(Kind::Jump),
        _ => Shape::Other,
    }
}

/// Modules are left out of a path, as they change when an item moves or is imported.
fn path(lowering: &mut Lowering, raw: Raw) -> Node {
    let (owner, name) = (lowering.field(raw, "path"), lowering.field_text(raw, "name"));
    if starts_upper(owner.name()) {
        lowering.node(Kind::Member, name, vec![owner], raw)
    } else {
        lowering.node(Kind::Name, name, Vec::new(), raw)
    }
}

/// `expect` is `unwrap` with a message, and not the assertion that it is elsewhere.
fn call(lowering: &mut Lowering, raw: Raw) -> Node {
    let callee = lowering.field(raw, "function");
    if callee.is(Kind::Member, "expect") {
        return lowering.node(Kind::Call, "", vec![callee.part(0).member("unwrap")], raw);
    }
    lowering.call(callee, raw, "arguments")
}

fn binding(lowering: &mut Lowering, raw: Raw) -> Node {
    let assignment = lowering.labelled(Kind::Assign, "", raw, &["pattern", "value"]);
    let otherwise = lowering.field(raw, "alternative");
    if otherwise.is_missing() {
        return assignment;
    }
    let mismatch = assignment.part(1).binary("matches", assignment.part(0)).negated();
    let choice = assignment.make(Kind::If, vec![mismatch, otherwise]);
    choice.make(Kind::Block, vec![choice.clone(), assignment])
}

fn invocation(lowering: &mut Lowering, raw: Raw) -> Node {
    let name = lowering.field(raw, "macro");
    let tokens = children(raw).find(|child| child.kind() == "token_tree");
    let arguments = tokens.map(|tokens| arguments(lowering, tokens)).unwrap_or_default();
    if name.name() == "vec" {
        return lowering.node(Kind::List, "", arguments, raw);
    }
    let callee = Node::leaf(Kind::Name, &format!("{}!", name.name()), name.span);
    lowering.node(Kind::Call, "", [vec![callee], arguments].concat(), raw)
}

fn attribute(lowering: &mut Lowering, raw: Raw) -> Node {
    let written = children(raw).next();
    let is_case = written.is_some_and(|path| lowering.text(path).starts_with("case::"));
    let name = if is_case {
        lowering.node(Kind::Name, "case", Vec::new(), raw)
    } else {
        lowering.optional(written)
    };
    let matters = "cfg cfg_attr should_panic case test_case allow expect coverage";
    let rest = match raw.child_by_field_name("arguments") {
        Some(tokens) if listed(matters, name.name()) => arguments(lowering, tokens),
        _ => lowering.repeated(raw, "value"),
    };
    lowering.node(Kind::Call, "", [vec![name], rest].concat(), raw)
}

/// The grammar leaves a macro's arguments as tokens. Most are expressions, and some are items.
fn arguments(lowering: &mut Lowering, tokens: Raw) -> Vec<Node> {
    let text = lowering.text(tokens);
    let code = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
    if code.is_empty() {
        return Vec::new();
    }
    let outer = lowering.span(tokens);
    let origin = Span { start: outer.start + 1, ..outer };
    if let Some(file) = lowering.embedded(["const C:T=f(", "\n);"], code, origin) {
        return file.part(0).part(1).arguments().to_vec();
    }
    match lowering.embedded(["fn f(){", "\n}"], code, origin) {
        Some(file) => vec![file.part(0).part(1).clone()],
        None => lowering.children(tokens),
    }
}
