//! How the evaluator binds variables and looks them up.

use super::{Evaluator, values};
use crate::tree::{Kind, Node, typed_rows};
use crate::words::{listed, mentions, starts_upper};

/// A larger value is known by its variable's name, unless it is a table.
const LARGEST_VALUE: usize = 200;
const LARGEST_TABLE: usize = 50_000;
const TALLEST_VALUE: usize = 60;
/// Imports that keep their name, because rules look for it.
const LIBRARIES: &str = "assert require pytest expect mock patch vi jest test it os process t";
const TABLE_TYPES: &str = "slice_type array_type map_type";

impl Evaluator<'_> {
    pub(super) fn variable(&mut self, name: &Node) -> Node {
        let shared = || self.home.definition(&name.text, self.position).map(|item| &item.value);
        match self.variables.get(&name.text).or_else(shared).cloned() {
            // A function that is passed on is taken to be called.
            Some(function) if function.kind == Kind::Function => {
                self.inline(name, &function);
                name.clone()
            }
            Some(value) if self.variables.contains_key(&name.text) => value,
            Some(flag) if flag.kind == Kind::Constant && !self.home.is_set_once(&name.text) => {
                name.clone()
            }
            Some(data)
                if data.is_literal() || values::items(&data).is_some_and(|i| !i.is_empty()) =>
            {
                data
            }
            _ => match self.home.import_of(&name.text) {
                Some(import)
                    if mentions("node:assert", &import.text) || &*import.text == "assert" =>
                {
                    let library = Node::leaf(Kind::Name, "assert", name.span);
                    if name.hash == library.hash { library } else { library.member(&name.text) }
                }
                _ => name.clone(),
            },
        }
    }

    pub(super) fn member(&mut self, node: &Node) -> Node {
        if self.is_module(node.part(0)) {
            return Node::leaf(Kind::Name, &node.text, node.span);
        }
        let record = self.value(node.part(0));
        let record = self.labelled(record);
        let value = values::field(&record, &node.text);
        let is_row = record.kind == Kind::List && record.part(0).kind == Kind::Pair;
        if is_row && self.row.is_some() && record.named(&node.text).is_none() {
            return Node::leaf(Kind::Constant, "null", node.span);
        }
        value
    }

    /// A module's name is dropped from what it qualifies, since it changes when code moves.
    pub(super) fn is_module(&self, node: &Node) -> bool {
        node.kind == Kind::Name
            && !starts_upper(&node.text)
            && !self.variables.contains_key(&node.text)
            && self.home.import_of(&node.text).is_some()
            && !listed(LIBRARIES, &node.text)
    }

    /// Names the fields of a record that lists them by position.
    fn labelled(&self, record: Node) -> Node {
        if record.kind != Kind::List || record.text.is_empty() || record.part(0).kind == Kind::Pair
        {
            return record;
        }
        let Some(declared) = self.declared_type(&record) else { return record };
        let pairs = declared.parts.iter().zip(&record.parts);
        record.with_parts(
            pairs.map(|(f, v)| v.make(Kind::Pair, vec![f.clone(), v.clone()])).collect(),
        )
    }

    /// Gives the rows of a table their type, where the table's own type has a name.
    fn with_typed_rows(&self, table: Node) -> Node {
        match self.declared_type(&table).filter(|it| listed(TABLE_TYPES, &it.text)) {
            Some(declared) => typed_rows(&table, declared.last()),
            None => table,
        }
    }

    /// What the type of a literal stands for, if test code declares it.
    fn declared_type(&self, literal: &Node) -> Option<&Node> {
        let name = Some(&literal.text).filter(|_| literal.kind == Kind::List)?;
        let shared = || self.units().find_map(|unit| unit.definition(name, self.position));
        Some(self.variables.get(name).or_else(|| Some(&shared()?.value))?.part(1))
    }

    pub(super) fn assignment(&mut self, node: &Node) -> Node {
        let (target, written) = (node.part(0), node.part(1));
        let is_double =
            written.kind == Kind::Function || listed("Mock MagicMock fn", written.name());
        if is_double {
            self.mock(target.name(), node.span);
        }
        if written.kind == Kind::Function && target.kind == Kind::Name {
            self.variables.insert(target.text.clone(), written.clone());
            return target.clone();
        }
        let value = self.statement(written);
        self.bind(target, &value);
        value
    }

    pub(super) fn bind(&mut self, target: &Node, value: &Node) {
        match target.kind {
            Kind::Name => {
                let is_table = value.kind == Kind::List || value.kind == Kind::Function;
                let fits = value.size <= if is_table { LARGEST_TABLE } else { LARGEST_VALUE };
                // An empty collection is there to be filled, so its name says more than its value.
                let is_blank =
                    value.is_missing() || value.kind == Kind::List && value.parts.is_empty();
                let is_known =
                    fits && value.height <= TALLEST_VALUE && (!is_blank || self.row.is_some());
                self.variables
                    .insert(target.text.clone(), if is_known { value } else { target }.clone());
            }
            Kind::List => {
                for (index, part) in target.parts.iter().enumerate() {
                    match part.kind {
                        Kind::Pair => {
                            self.bind(part.part(1), &values::field(value, &part.part(0).text))
                        }
                        _ => self.bind(part, &values::item(value, index)),
                    }
                }
            }
            // `Some(x)` and the like.
            Kind::Call => self.bind(target.argument(0), value),
            _ => {}
        }
    }

    pub(super) fn bind_receiver(&mut self, name: &Node, value: &Node) {
        match value.kind {
            // The matchers know a suite by the name that the method gives it.
            Kind::Name => self.forget(name),
            // Unlike a variable, an empty literal had no chance to be filled.
            Kind::List if value.parts.is_empty() => {
                self.variables.insert(name.text.clone(), value.clone());
            }
            _ => self.bind(name, &self.with_typed_rows(value.clone())),
        }
    }

    /// From here on, the variables in `target` stand for themselves.
    pub(super) fn forget(&mut self, target: &Node) {
        match target.kind {
            Kind::Name => _ = self.variables.insert(target.text.clone(), target.clone()),
            Kind::List | Kind::Pair => target.parts.iter().for_each(|part| self.forget(part)),
            _ => {}
        }
    }
}
