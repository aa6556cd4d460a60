//! The checks that a change brings, in tests that run, arranged by what they are about.

use std::collections::{HashMap, HashSet};

use truegreen_core::facts::{Check, Term, Token};

use crate::strength::strength;

#[derive(Default)]
pub(crate) struct Novelty<'a> {
    called: HashSet<&'a str>,
    strongest: HashMap<Topic<'a>, u8>,
}

#[derive(PartialEq, Eq, Hash)]
enum Topic<'a> {
    Subject(&'a Term),
    /// A member of any value, and what is expected of it.
    Member(&'a Token, &'a Term),
}

fn topics(check: &Check) -> impl Iterator<Item = Topic<'_>> {
    let member = check.subject.0.last().filter(|last| matches!(last, Token::Name(_)));
    let member = member.map(|name| Topic::Member(name, &check.expected));
    member.into_iter().chain([Topic::Subject(&check.subject)])
}

impl<'a> Novelty<'a> {
    pub(crate) fn add(&mut self, check: &'a Check) {
        self.called.extend(check.subject.calls());
        for topic in topics(check) {
            let strongest = self.strongest.entry(topic).or_default();
            *strongest = strength(check).max(*strongest);
        }
    }

    /// Whether a new check looks at the result of a function that `old` did.
    pub(crate) fn shares_a_call_with(&self, old: &Check) -> bool {
        old.subject.calls().any(|name| self.called.contains(name))
    }

    /// Whether a new check is about the same as `old`, and no weaker.
    pub(crate) fn stands_in_for(&self, old: &Check) -> bool {
        topics(old).any(|topic| self.strongest.get(&topic).is_some_and(|new| *new >= strength(old)))
    }
}
