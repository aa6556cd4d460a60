//! Gives records that are written without their type its name, or the names of its fields.

use super::{Kind, Node};

pub(crate) fn typed(value: &Node, of_type: &Node) -> Node {
    if !value.is(Kind::List, "") {
        return value.clone();
    }
    if of_type.part(0).kind != Kind::Field || value.part(0).kind == Kind::Pair {
        return Node::new(Kind::List, of_type.name(), value.parts.clone(), value.span);
    }
    let fields = of_type.parts.iter().zip(&value.parts).map(|(field, item)| {
        item.make(Kind::Pair, vec![Node::leaf(Kind::Name, &field.text, item.span), item.clone()])
    });
    value.with_parts(fields.collect())
}

/// The same, for each element of a list or each value of a map.
pub(crate) fn typed_rows(table: &Node, of_type: &Node) -> Node {
    let rows = table.parts.iter().map(|row| match row.kind {
        Kind::Pair => row.with_parts(vec![row.part(0).clone(), typed(row.part(1), of_type)]),
        _ => typed(row, of_type),
    });
    table.with_parts(rows.collect())
}
