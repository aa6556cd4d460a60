//! Go refuses a variable or an import that is not used, so an edit must not take away the last use.

use truegreen_core::mutation::Language;

use super::{Edit, Raw, Source, ancestors, functions_around, parts};
use crate::words::listed;

const DECLARATIONS: &str =
    "short_var_declaration var_spec range_clause receive_statement type_switch_statement";
const WRITES: &str = "assignment_statement inc_statement dec_statement";

impl Source<'_> {
    /// The same bug, with the replaced code left in place where it cannot run.
    pub(super) fn keeping_names_used(self, edit: Edit<'_>) -> Edit<'_> {
        let is_removal = self.language == Language::Go && listed("{} nil", &edit.replacement);
        if !is_removal || !names_in(edit.node).any(|name| self.is_last_use(name, edit.node)) {
            return edit;
        }
        let is_return = |above: &Raw| above.kind() == "return_statement";
        match ancestors(edit.node).take(2).find(is_return) {
            Some(node) => {
                let wrong = self.replacing(node, edit.node, &edit.replacement);
                Edit {
                    node,
                    replacement: format!("if true {{ {wrong} }}; {}", self.of(node)),
                    ..edit
                }
            }
            None => Edit { replacement: format!("if false {{ {} }}", self.of(edit.node)), ..edit },
        }
    }

    /// Where names shadow each other it says yes, which costs only a longer line.
    fn is_last_use(self, name: Raw, removed: Raw) -> bool {
        let Some(function) = functions_around(name).last() else { return false };
        let is_other_use = |it: &Raw| !removed.byte_range().contains(&it.start_byte());
        let namesakes = |scope| names_in(scope).filter(|it| self.of(*it) == self.of(name));
        let local: Vec<Raw> = namesakes(function).filter(is_other_use).collect();
        let bound = local.iter().filter(|it| is_parameter(**it)).count();
        match local.iter().filter(|it| is_target_of(DECLARATIONS, **it)).count() {
            0 if bound > 0 || !is_qualifier(name) => false,
            0 => {
                let file = ancestors(function).last().unwrap_or(function);
                is_last_of_an_import(namesakes(file).filter(is_other_use).collect())
            }
            1 if bound == 0 => !local.into_iter().any(is_read),
            _ => true,
        }
    }
}

/// `others` are the file's remaining names that are spelt like a qualifier.
fn is_last_of_an_import(others: Vec<Raw>) -> bool {
    let bindings =
        others.iter().filter(|it| is_parameter(**it) || is_target_of(DECLARATIONS, **it));
    let is_local: Vec<bool> = bindings.map(|it| functions_around(*it).next().is_some()).collect();
    !is_local.contains(&false)
        && (is_local.contains(&true) || !others.into_iter().any(is_qualifier))
}

fn names_in(scope: Raw) -> impl Iterator<Item = Raw> {
    let mut open = vec![scope];
    let nodes = std::iter::from_fn(move || open.pop().inspect(|node| open.extend(parts(*node))));
    nodes.filter(|node| listed("identifier package_identifier", node.kind()))
}

fn is_parameter(name: Raw) -> bool {
    name.parent().is_some_and(|above| above.kind().ends_with("parameter_declaration"))
}

/// Whether it stands before a dot.
fn is_qualifier(name: Raw) -> bool {
    name.next_sibling().is_some_and(|next| next.kind() == ".")
}

/// A key in a literal may be a field of the same name.
fn is_read(name: Raw) -> bool {
    let is_key = name.parent().and_then(|it| it.next_sibling()).is_some_and(|it| it.kind() == ":");
    !is_key && !is_target_of(DECLARATIONS, name) && !is_target_of(WRITES, name)
}

/// Whether one of those `statements` declares it or writes to it.
fn is_target_of(statements: &str, name: Raw) -> bool {
    let list = name.parent().filter(|above| above.kind() == "expression_list").unwrap_or(name);
    list.parent().is_some_and(|statement| {
        let mut before = std::iter::successors(list.prev_sibling(), Raw::prev_sibling);
        listed(statements, statement.kind())
            && !before.any(|it| it.kind().ends_with('=') || it.kind() == "range")
    })
}
