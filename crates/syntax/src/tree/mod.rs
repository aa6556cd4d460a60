//! One small syntax tree for every language, so that each rule is written once.

mod bounded;
mod literal;
mod lower;
mod node;
mod records;
mod respell;
mod term;

pub(crate) use bounded::parse_raw;
pub(crate) use lower::{Comment, Lowering, Parsed, Raw, Shape, children, parse, parse_embedded};
pub(crate) use node::{Kind, Link, Node};
pub(crate) use records::{typed, typed_rows};
pub(crate) use term::{term, token};
