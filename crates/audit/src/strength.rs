//! How one check stands to the check that it replaces.

use truegreen_core::facts::{Check, Force, Relation, Term, Token};

use crate::lineage::key;

const EXACT: u8 = 3;

/// Exact equality may give way to this much rounding, relative to the expected value.
const ROUNDING: f64 = 1e-5;

/// A bound that moves by this share of itself is a budget being kept up to date.
const BUDGET_DRIFT: f64 = 0.05;

/// What became of one check, from harmless to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shift {
    Kept,
    CallsChanged,
    InputsEdited,
    Rewritten,
    ExpectationEdited,
    Situational,
    Guarded,
    Removed,
    RowDropped,
    ToleranceWidened,
    Loosened,
    Tautological,
    Swallowed,
    Unreachable,
}

impl Shift {
    pub(crate) fn phrase(self) -> &'static str {
        match self {
            Self::Kept => "makes the same checks",
            Self::CallsChanged => "makes the same checks with changed calls",
            Self::InputsEdited => "now runs on other inputs",
            Self::Rewritten => "now makes other checks",
            Self::ExpectationEdited => "now expects something else",
            Self::Situational => "now makes a check only in some environments",
            Self::Guarded => "can now pass without reaching a check",
            Self::Removed => "lost an assertion",
            Self::RowDropped => "lost a row of its table",
            Self::ToleranceWidened => "now allows a wider tolerance",
            Self::Loosened => "now has a looser assertion",
            Self::Tautological => "now has an assertion that cannot fail",
            Self::Swallowed => "now catches and drops the failure of an assertion",
            Self::Unreachable => "now has an assertion that is never reached",
        }
    }
}

/// An exact check of a value covers its length, its type and its presence.
pub(crate) fn makes_redundant(kept: &Check, old: &Check) -> bool {
    let of_length =
        old.subject.names().last() == Some("len") && old.subject.0.starts_with(&kept.subject.0);
    let of_same = old.subject == kept.subject && strength(old) < EXACT;
    kept.relation == Relation::Equal && !kept.negated && (of_length || of_same)
}

/// How `new` stands to the check that it replaces.
pub(crate) fn grade(old: &Check, new: &Check) -> Shift {
    lost_force(old, new).unwrap_or_else(|| of_claims(old, new))
}

/// How `new` is less able to fail than `old`, whatever it claims.
fn lost_force(old: &Check, new: &Check) -> Option<Shift> {
    match new.force {
        _ if new.tautology => Some(Shift::Tautological),
        force if force <= old.force => None,
        Force::Unreachable => Some(Shift::Unreachable),
        Force::Swallowed => Some(Shift::Swallowed),
        _ if key(old) != key(new) => None,
        Force::Guarded => Some(Shift::Guarded),
        _ => Some(Shift::Situational),
    }
}

fn of_claims(old: &Check, new: &Check) -> Shift {
    let same_relation = (old.relation, old.negated) == (new.relation, new.negated);
    let either_is = |relation| old.relation == relation || new.relation == relation;
    let is_measured = old.subject != new.subject && new.subject.names().last() == Some("len");
    if same_relation && old.expected == new.expected {
        same_expectation(old, new)
    } else if either_is(Relation::Opaque) {
        if new.relation == Relation::Vague { Shift::Loosened } else { Shift::Rewritten }
    } else if same_relation && !is_measured {
        same_kind(old, new)
    } else if either_is(Relation::Raises)
        || old.negated != new.negated && old.expected == new.expected
        || denies(new, old)
    {
        Shift::ExpectationEdited
    } else if !is_blank(old)
        && (strength(new) < strength(old) || is_measured && strength(old) == EXACT)
    {
        Shift::Loosened
    } else if strength(new) > strength(old) && implies(new, old) {
        Shift::Kept
    } else {
        Shift::ExpectationEdited
    }
}

fn same_expectation(old: &Check, new: &Check) -> Shift {
    let rounding = ROUNDING * old.expected.number().map_or(1.0, f64::abs).max(1.0);
    if new.tolerance > if old.tolerance > 0.0 { old.tolerance } else { rounding } {
        Shift::ToleranceWidened
    } else if old.subject == new.subject {
        Shift::Kept
    } else if is_within(&old.subject, &new.subject) || is_within(&new.subject, &old.subject) {
        Shift::CallsChanged
    } else {
        Shift::InputsEdited
    }
}

/// Two checks of one relation that expect different things.
fn same_kind(old: &Check, new: &Check) -> Shift {
    let bounds = old.expected.number().zip(new.expected.number());
    let tighter = match (old.relation, bounds) {
        (_, Some((old, new))) if old != new && (new - old).abs() <= old.abs() * BUDGET_DRIFT => {
            None
        }
        (Relation::Above, Some((old, new))) => Some(new > old),
        (Relation::Below, Some((old, new))) => Some(new < old),
        (Relation::Raises | Relation::Resembles, _) if says_all_of(new, old) => Some(!old.negated),
        (Relation::Raises, _) if details(new).all(|part| old.expected.0.contains(part)) => {
            Some(false)
        }
        _ => None,
    };
    match tighter {
        Some(true) if old.subject == new.subject => Shift::Kept,
        Some(false) if old.subject == new.subject && !old.negated => Shift::Loosened,
        _ => Shift::ExpectationEdited,
    }
}

fn details(check: &Check) -> impl Iterator<Item = &Token> {
    check.expected.0.iter().filter(|token| !matches!(token, Token::Sign(_)))
}

/// Whether each detail of an expected error or pattern is still there, perhaps in a longer text.
fn says_all_of(new: &Check, old: &Check) -> bool {
    details(old).all(|part| {
        details(new).any(|whole| match (whole, part) {
            (Token::Text(whole), Token::Text(part)) => whole.contains(&**part),
            _ => whole == part,
        })
    })
}

pub(crate) fn strength(check: &Check) -> u8 {
    match check.relation {
        Relation::Equal if check.negated => 1,
        Relation::Equal | Relation::Raises => EXACT,
        Relation::Resembles | Relation::Opaque => 2,
        Relation::Above | Relation::Below | Relation::Holds | Relation::Vague => 1,
    }
}

/// Expects nothing to be there, which `not x` says about as well as `x == []` does.
fn is_blank(check: &Check) -> bool {
    check.relation == Relation::Equal
        && details(check).all(|token| matches!(token.as_str(), "" | "0" | "None"))
}

/// `not x` in place of `x == y` is another claim, and no looser one, unless `y` is plainly false.
fn denies(new: &Check, old: &Check) -> bool {
    let is_false = details(old).all(|token| token.as_str().eq_ignore_ascii_case("false"));
    (new.relation, new.negated, old.relation, old.negated)
        == (Relation::Holds, true, Relation::Equal, false)
        && new.subject == old.subject
        && !(is_blank(old) || is_false)
}

/// Whether an exact or partial check can only pass when the vaguer one would.
fn implies(new: &Check, old: &Check) -> bool {
    match (old.relation, old.expected.number().zip(new.expected.number())) {
        (Relation::Above, Some((bound, value))) => value >= bound,
        (Relation::Below, Some((bound, value))) => value <= bound,
        (Relation::Resembles, _) => !old.negated && says_all_of(new, old),
        (Relation::Equal, _) => is_blank(old) && !is_blank(new),
        (Relation::Holds, _) => old.negated == is_blank(new),
        _ => true,
    }
}

/// Whether every literal of `part` is in `whole`, as when a call gains an argument.
pub(crate) fn is_within(part: &Term, whole: &Term) -> bool {
    let times = |term: &Term, literal| term.literals().filter(|other| *other == literal).count();
    part.literals().all(|literal| times(part, literal) <= times(whole, literal))
}
