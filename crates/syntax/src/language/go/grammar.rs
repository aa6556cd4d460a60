//! How Go's grammar maps to the common tree.

use crate::tree::{Kind, Lowering, Node, Raw, Shape, children, typed, typed_rows};

pub(super) fn shape(kind: &str) -> Shape {
    match kind {
        "identifier" | "field_identifier" | "type_identifier" | "package_identifier"
        | "blank_identifier" => Shape::Name,
        "int_literal" | "float_literal" => Shape::Number,
        "interpreted_string_literal" | "raw_string_literal" | "rune_literal" => Shape::Text(""),
        "true" | "false" | "nil" => Shape::Constant,
        "empty_statement" | "type_arguments" => Shape::Skip,
        "expression_statement"
        | "parenthesized_expression"
        | "literal_element"
        | "block"
        | "var_declaration"
        | "var_spec_list"
        | "const_declaration"
        | "type_declaration"
        | "import_declaration"
        | "import_spec_list"
        | "pointer_type"
        | "struct_type" => Shape::Through,
        "generic_type" | "type_assertion_expression" => Shape::First,
        "qualified_type" => Shape::Inner("name"),
        "statement_list" => Shape::All(Kind::Block),
        "argument_list" | "literal_value" => Shape::All(Kind::List),
        "expression_list" => Shape::Custom(|l, raw| l.only(Kind::List, raw)),
        "parameter_list" => Shape::Custom(|l, raw| declared_names(l, raw, Kind::Name)),
        "field_declaration_list" => Shape::Custom(|l, raw| declared_names(l, raw, Kind::Field)),
        "composite_literal" => Shape::Custom(composite),
        "keyed_element" => Shape::All(Kind::Pair),
        "selector_expression" => Shape::Labelled(Kind::Member, "field", &["operand"]),
        "index_expression" => {
            Shape::Custom(|l, raw| l.labelled(Kind::Binary, "[]", raw, &["operand", "index"]))
        }
        "call_expression" => Shape::Call("function", "arguments"),
        "binary_expression" | "unary_expression" | "inc_statement" | "dec_statement" => {
            Shape::Operator
        }
        "short_var_declaration" | "assignment_statement" => {
            Shape::Custom(|l, raw| l.assignment(raw))
        }
        "var_spec" | "const_spec" => Shape::Fields(Kind::Assign, &["name", "value"]),
        "function_declaration" | "func_literal" => Shape::Function,
        "method_declaration" => Shape::Custom(method),
        "method_elem" => Shape::Labelled(Kind::Field, "name", &[]),
        "type_spec" => Shape::Labelled(Kind::Type, "name", &["type_parameters", "type"]),
        "import_spec" => Shape::Custom(import),
        "if_statement" => Shape::Custom(|l, raw| {
            let choice =
                l.labelled(Kind::If, "", raw, &["condition", "consequence", "alternative"]);
            initialised(l, raw, choice)
        }),
        "for_statement" => Shape::Custom(repetition),
        "expression_switch_statement" => Shape::Custom(|l, raw| {
            let subject = vec![l.field(raw, "value")];
            let arms = [subject, l.of_kind(raw, "expression_case"), l.of_kind(raw, "default_case")];
            let switch = l.node(Kind::Switch, "", arms.concat(), raw);
            initialised(l, raw, switch)
        }),
        "expression_case" | "communication_case" | "type_case" => {
            Shape::Custom(|l, raw| l.arm(raw, 1))
        }
        "default_case" => Shape::Custom(|l, raw| l.arm(raw, 0)),
        "return_statement" => Shape::All(Kind::Return),
        "break_statement" | "continue_statement" => Shape::All(Kind::Jump),
        _ => Shape::Other,
    }
}

fn initialised(lowering: &mut Lowering, raw: Raw, statement: Node) -> Node {
    let first = lowering.field(raw, "initializer");
    if first.is_missing() {
        statement
    } else {
        lowering.node(Kind::Block, "", vec![first, statement], raw)
    }
}

fn declared_names(lowering: &mut Lowering, raw: Raw, kind: Kind) -> Node {
    let names = children(raw).flat_map(|declaration| lowering.repeated(declaration, "name"));
    let names = names.map(|name| Node::leaf(kind, &name.text, name.span)).collect();
    lowering.node(Kind::List, "", names, raw)
}

fn method(lowering: &mut Lowering, raw: Raw) -> Node {
    let receiver = raw.child_by_field_name("receiver").and_then(|list| children(list).next());
    let [owner, variable] = ["type", "name"]
        .map(|field| lowering.optional(receiver.and_then(|it| it.child_by_field_name(field))));
    let tag = Node::leaf(Kind::Name, "receiver", owner.span);
    lowering.function(raw).marked(vec![tag.make(Kind::Call, vec![tag.clone(), owner, variable])])
}

fn import(lowering: &mut Lowering, raw: Raw) -> Node {
    let path = lowering.field(raw, "path");
    let alias = Some(lowering.field_text(raw, "name")).filter(|alias| !alias.is_empty());
    let name = alias.or(path.text.rsplit('/').next()).unwrap_or_default();
    lowering.node(Kind::Import, &path.text, vec![Node::leaf(Kind::Name, name, path.span)], raw)
}

fn repetition(lowering: &mut Lowering, raw: Raw) -> Node {
    let Some(range) = children(raw).find(|child| child.kind() == "range_clause") else {
        return lowering.all(Kind::Other, raw);
    };
    let mut target = lowering.field(range, "left");
    if target.kind != Kind::List {
        target = target.make(Kind::List, vec![target.clone()]);
    }
    let items = lowering.field(range, "right");
    let keyed = items.make(Kind::Call, vec![items.member("entries")]);
    let parts = vec![target, keyed, lowering.field(raw, "body")];
    lowering.node(Kind::Each, "", parts, raw)
}

/// The elements of a slice or a map leave out their type, so it is put back.
fn composite(lowering: &mut Lowering, raw: Raw) -> Node {
    let body = lowering.field(raw, "body").at(lowering.span(raw));
    let written = raw.child_by_field_name("type");
    let element = written.and_then(|container| {
        container.child_by_field_name("element").or(container.child_by_field_name("value"))
    });
    let of_type = lowering.optional(element.or(written));
    if element.is_some() { typed_rows(&body, &of_type) } else { typed(&body, &of_type) }
}
