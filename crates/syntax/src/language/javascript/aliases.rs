//! Tests that are declared by another name: `const onLinux = isLinux ? it : it.skip`.

use std::collections::HashMap;
use std::sync::Arc;

use super::{GROUPS, MODIFIERS, TESTS};
use crate::tree::{Kind, Node};
use crate::words::listed;

/// Modifiers that are called with a condition, and declare nothing themselves.
const CONDITIONS: &str = "skipIf runIf if todoIf";

#[derive(Default)]
pub(super) struct Aliases(HashMap<Arc<str>, Node>);

impl Aliases {
    pub(super) fn learn(&mut self, assignment: &Node) {
        let (name, value) = (assignment.part(0), assignment.part(1));
        let value = self.spelled_out(value).unwrap_or_else(|| value.clone());
        if name.kind == Kind::Name && declares(&value) {
            self.0.insert(name.text.clone(), value);
        }
    }

    /// A chain in the runner's own words, if it starts with an alias or a choice.
    pub(super) fn spelled_out(&self, chain: &Node) -> Option<Node> {
        match chain.kind {
            Kind::Name => self.0.get(&chain.text).cloned(),
            Kind::Member | Kind::Call => {
                let start = self.spelled_out(chain.part(0))?;
                Some(chain.with_parts([&[start], &chain.parts[1..]].concat()))
            }
            Kind::If => {
                let [then, otherwise] = [chain.part(1), chain.part(2)]
                    .map(|branch| self.spelled_out(branch).unwrap_or_else(|| branch.clone()));
                let (running, modifier) = match (skips(&then), skips(&otherwise)) {
                    (true, false) => (otherwise, "skipIf"),
                    (false, true) => (then, "runIf"),
                    _ => return None,
                };
                Some(chain.make(Kind::Call, vec![running.member(modifier), chain.part(0).clone()]))
            }
            _ => None,
        }
    }
}

/// Whether calling the value declares a test or a group.
fn declares(value: &Node) -> bool {
    value.links().split_first().is_some_and(|(root, modifiers)| {
        let is_known = listed(TESTS, root.name) || listed(GROUPS, root.name);
        let mut modifiers = modifiers.iter();
        is_known
            && !root.called
            && modifiers.all(|it| listed(if it.called { CONDITIONS } else { MODIFIERS }, it.name))
    })
}

fn skips(value: &Node) -> bool {
    let name = value.name();
    declares(value) && (listed("skip todo", name) || name.starts_with('x'))
}
