//! Compares the checks of a test or a helper, before and after.

use truegreen_core::facts::{Check, Token};

use crate::lineage::{Lineage, Located, key};
use crate::strength::{Shift, grade, is_within, makes_redundant, strength};

#[derive(Clone, Copy)]
pub(crate) struct Difference<'a> {
    pub(crate) shift: Shift,
    pub(crate) old: &'a Check,
    pub(crate) new: Option<&'a Check>,
}

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    /// Worst first.
    pub(crate) differences: Vec<Difference<'a>>,
    /// The other tests that took checks over.
    pub(crate) heirs: Vec<usize>,
}

/// `successor` is the place of `is` among the new tests, if it is one.
pub(crate) fn compare<'a>(
    was: Located<'a>,
    is: Located<'a>,
    successor: Option<usize>,
    lineage: &Lineage<'a>,
) -> Comparison<'a> {
    let mut comparison = Comparison::default();
    let mut spare: Vec<(u64, &Check)> =
        is.test.conduct.checks.iter().map(|c| (key(c), c)).collect();
    spare.sort_by_key(|(_, check)| check.force);
    let mut lost = Vec::new();
    let mut checks: Vec<&Check> = was.checks().collect();
    checks.sort_by_key(|check| check.force);
    for old in checks {
        let wanted = key(old);
        let same =
            spare.iter().position(|(key, _)| *key == wanted).map(|index| spare.remove(index).1);
        if same.is_some_and(|new| new.force <= old.force) {
            continue;
        }
        match (lineage.heir(old, successor), same) {
            (Some(heir), _) => comparison.heirs.push(heir),
            (None, Some(new)) if row_changed_course(old, new, was, is) => {
                comparison.differences.push(Difference {
                    shift: Shift::ExpectationEdited,
                    old,
                    new: same,
                });
            }
            (None, Some(new)) => {
                comparison.differences.push(Difference { shift: grade(old, new), old, new: same })
            }
            (None, None) => lost.push(old),
        }
    }
    // Where equal values were compared before, equality itself is under test.
    let tests_equality = was
        .test
        .conduct
        .checks
        .iter()
        .any(|check| check.tautology && check.can_fail() && check.row.is_none());
    let gained: Vec<&Check> = spare
        .into_iter()
        .map(|(_, c)| c)
        .filter(|c| !(lineage.is_orphan(c) || c.tautology && tests_equality))
        .collect();
    let rewrite = Rewrite { was, is, lineage, gained, lost: lost.len() };
    comparison.differences.extend(lost.into_iter().map(|old| rewrite.account_for(old)));
    comparison.differences.retain(|difference| difference.shift != Shift::Kept);
    comparison.differences.sort_by_key(|difference| std::cmp::Reverse(difference.shift));
    comparison
}

/// Whether an edit to its row sends the test to other checks, as when `wantErr` is flipped.
fn row_changed_course(old: &Check, new: &Check, was: Located, is: Located) -> bool {
    let (Some(old_row), Some(new_row)) = (old.row, new.row) else { return false };
    let is_new = |check: &&Check| was.checks().all(|known| key(known) != key(check));
    was.file.quote(old_row) != is.file.quote(new_row)
        && is.checks().filter(is_new).any(|check| check.row == new.row)
}

/// What a test has in place of the checks that it lost.
struct Rewrite<'a, 'l> {
    was: Located<'a>,
    is: Located<'a>,
    lineage: &'l Lineage<'a>,
    gained: Vec<&'a Check>,
    lost: usize,
}

impl<'a> Rewrite<'a, '_> {
    fn account_for(&self, old: &'a Check) -> Difference<'a> {
        let graded = |new: &'a Check| Difference { shift: grade(old, new), old, new: Some(new) };
        let best = |related: &dyn Fn(&Check) -> bool| {
            let candidates = self.gained.iter().copied().filter(|new| related(new));
            candidates.map(graded).min_by_key(|difference| difference.shift)
        };
        let same_claim = |new: &Check| {
            (new.relation, new.negated, &new.expected) == (old.relation, old.negated, &old.expected)
                && (old.row.is_none() || is_within(&old.subject, &new.subject))
        };
        let found = best(&|new| new.subject == old.subject)
            .or_else(|| best(&same_claim))
            .or_else(|| best(&|new| new.subject.contains(&old.subject)));
        let sound: Vec<&Check> =
            self.gained.iter().copied().filter(|c| c.can_fail() && !c.tautology).collect();
        match found {
            // One exact check may be traded for several that each look at a part.
            Some(found) if found.shift == Shift::Loosened && sound.len() > self.lost => {
                let is_split = sound.iter().any(|new| strength(new) > 1);
                Difference { shift: if is_split { Shift::Rewritten } else { found.shift }, ..found }
            }
            Some(found) => found,
            None if !sound.is_empty() => {
                Difference { shift: Shift::Rewritten, old, new: Some(sound[0]) }
            }
            None => self.gained.first().map_or_else(|| self.removal(old), |new| graded(new)),
        }
    }

    fn removal(&self, old: &'a Check) -> Difference<'a> {
        let tokens = || old.subject.0.iter().chain(&old.expected.0);
        let is_obsolete = tokens().any(|token| self.lineage.has_vanished(token));
        // A bare `fail()` has many spellings that are not checks.
        let is_bare = tokens().all(|token| matches!(token, Token::Sign(_)));
        let is_repeated =
            self.is.checks().any(|kept| key(kept) == key(old) || makes_redundant(kept, old));
        // A helper that could not be read may hold it now.
        let mut new_actions = self
            .is
            .test
            .conduct
            .actions
            .iter()
            .filter(|a| !self.was.test.conduct.actions.contains(a));
        let is_delegated = new_actions.any(|action| {
            *action != old.subject
                && (action.contains(&old.expected)
                    || old.expected.0.is_empty() && action.contains(&old.subject))
        });
        let is_elsewhere = self.lineage.novelty.stands_in_for(old);
        let shift = if is_obsolete || is_bare || is_repeated || is_delegated || is_elsewhere {
            Shift::Rewritten
        } else if old.row.is_some()
            && self.is.checks().any(|kept| kept.row.is_some())
            && !self.keeps_row_of(old)
        {
            Shift::RowDropped
        } else {
            Shift::Removed
        };
        Difference { shift, old, new: None }
    }

    fn keeps_row_of(&self, old: &Check) -> bool {
        let row = old.row.map(|row| self.was.file.quote(row));
        self.is.checks().any(|kept| kept.row.map(|row| self.is.file.quote(row)) == row)
    }
}
