//! Where a switch fits in Go, which has no conditional expression.

use super::{Raw, Seat, Source, ancestors, functions_around, parts};
use crate::words::listed;

const CONDITIONS: &str = "boundary negation logic";
/// A label may stand only once in a function, and `fallthrough` only last in its case.
const UNCOPYABLE: &str = "labeled_statement fallthrough_statement";

impl Source<'_> {
    /// `None` outside any function.
    pub(super) fn go_seat(self, node: Raw, mutator: &str) -> Option<Seat> {
        let is_listed = |it: &Raw| it.parent().is_some_and(|up| up.kind() == "statement_list");
        let statement = std::iter::once(node).chain(ancestors(node)).find(is_listed)?;
        let start = statement.start_byte();
        if listed(CONDITIONS, mutator) {
            return Some(Seat::Condition);
        }
        // A declaration takes along the statements that can see it.
        let mut copied = parts(statement.parent()?);
        let declares = listed("short_var_declaration var_declaration", statement.kind());
        copied.retain(|it| *it == statement || (declares && it.start_byte() > start));
        let earlier = &self.text[functions_around(node).next()?.start_byte()..start];
        match copied.iter().any(|it| is_uncopyable(*it) || self.may_reassign(*it, earlier)) {
            true => Some(Seat::Watched(start)),
            false => Some(Seat::Within(start, copied.last()?.end_byte())),
        }
    }

    /// In a block of its own, `a, err := …` would no longer assign to an `earlier` `err`.
    fn may_reassign(self, statement: Raw, earlier: &str) -> bool {
        let left = statement.child_by_field_name("left");
        let names = left.filter(|_| statement.kind() == "short_var_declaration").map(parts);
        let mut words = earlier.split(|c: char| !c.is_alphanumeric() && c != '_');
        names.filter(|names| names.len() > 1).is_some_and(|names| {
            words.any(|word| word != "_" && names.iter().any(|name| self.of(*name) == word))
        })
    }
}

fn is_uncopyable(statement: Raw) -> bool {
    let mut open = vec![statement];
    while let Some(node) = open.pop() {
        if listed(UNCOPYABLE, node.kind()) {
            return true;
        }
        open.extend(parts(node));
    }
    false
}
