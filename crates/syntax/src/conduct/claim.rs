//! What a boolean condition claims, in the terms that matchers share.

use truegreen_core::facts::Relation;

use super::values::{fold, is_fixed};
use crate::tree::{Kind, Node};
use crate::words::{folded, listed};

const EQUALITIES: &str = "equal equals eq deepequal sequenceequal isdeepstrictequal isequal";
const RESEMBLANCES: &str = "contains includes startswith endswith hasprefix hassuffix matches \
    matchstring ismatch is as containskey";
const PRESENCES: &str = "isok issome iserr ispresent hasattr callable any";
/// Modules and classes whose functions compare their arguments.
const COMPARERS: &str = "strings bytes slices reflect errors regexp cmp re math np numpy util _ \
    Objects Arrays Pattern Regex String string StringUtils";
const LENGTHS: &str = "len length size count";
const WILDCARDS: &str = "any anything";
const PARTIAL_VALUES: &str = "objectContaining arrayContaining stringContaining stringMatching";

#[derive(Clone)]
pub(super) struct Claim {
    pub(super) relation: Relation,
    pub(super) negated: bool,
    pub(super) subject: Node,
    pub(super) expected: Node,
    pub(super) tolerance: f64,
}

impl Claim {
    pub(super) fn new(relation: Relation, subject: &Node, expected: &Node) -> Self {
        let (subject, expected) = (measured(subject), measured(expected));
        Self { relation, negated: false, subject, expected, tolerance: 0.0 }
    }

    pub(super) fn of(relation: Relation, subject: &Node) -> Self {
        Self::new(relation, subject, Node::missing())
    }

    pub(super) fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    pub(super) fn negated_if(self, negate: bool) -> Self {
        match self.relation {
            _ if !negate => self,
            Relation::Above => Self { relation: Relation::Below, ..self },
            Relation::Below => Self { relation: Relation::Above, ..self },
            _ => Self { negated: !self.negated, ..self },
        }
    }

    /// The error types that catch everything say nothing, and so are left out.
    pub(super) fn raises(subject: &Node, details: &[Node]) -> Self {
        let values = details.iter().map(|d| if d.kind == Kind::Pair { d.part(1) } else { d });
        let broad = "Exception BaseException Error Throwable RuntimeException";
        let says_something = |detail: &&Node| match detail.kind {
            Kind::Name => !listed(broad, detail.name()),
            Kind::Text => !matches!(&*detail.text, "" | ".*" | "." | ".+"),
            _ => !detail.is_missing(),
        };
        let details: Vec<Node> = values.filter(says_something).cloned().collect();
        let mut claim = Self::of(Relation::Raises, subject);
        if !details.is_empty() {
            claim.expected = subject.make(Kind::List, details);
        }
        claim
    }

    pub(super) fn is_tautology(&self) -> bool {
        let (subject, expected) = (&self.subject, &self.expected);
        let compare = |sign| fold(&subject.binary(sign, expected));
        match self.relation {
            Relation::Equal if subject.hash == expected.hash => !self.negated,
            Relation::Equal => compare("==") == Some(!self.negated),
            // A condition and its message, in brackets, make a tuple that is always true.
            Relation::Holds if subject.kind == Kind::List => subject.part(0).kind == Kind::Binary,
            Relation::Holds => fold(subject) == Some(!self.negated),
            Relation::Above => subject.hash == expected.hash || compare(">=") == Some(true),
            Relation::Below => subject.hash == expected.hash || compare("<=") == Some(true),
            Relation::Vague | Relation::Resembles => {
                subject.hash == expected.hash
                    || subject.is_literal() && !expected.walk().any(is_computed)
            }
            Relation::Raises | Relation::Opaque => false,
        }
    }
}

fn is_computed(node: &Node) -> bool {
    matches!(node.kind, Kind::Name | Kind::Call)
}

/// The claims that together say that `condition` is true, or that it is false.
pub(super) fn claims(condition: &Node, negate: bool) -> Vec<Claim> {
    let (left, right) = (condition.part(0), condition.part(1));
    let one = |claim: Claim| vec![claim.negated_if(negate)];
    if fold(condition).is_some() {
        return one(Claim::of(Relation::Holds, condition));
    }
    match (condition.kind, &*condition.text) {
        (Kind::Unary, "!") => claims(left, !negate),
        (Kind::Binary, "&&" | "||") if fold(left).is_some() => claims(right, negate),
        (Kind::Binary, "&&" | "||") if fold(right).is_some() => claims(left, negate),
        (Kind::Binary, sign @ ("&&" | "||")) if negate == (sign == "||") => {
            [claims(left, negate), claims(right, negate)].concat()
        }
        (Kind::Binary, "&&" | "||") => vec![Claim::of(Relation::Vague, condition)],
        (Kind::Binary, "==") => equality(left, right, negate),
        (Kind::Binary, "!=") => equality(left, right, !negate),
        (Kind::Binary, "<" | "<=") => vec![ordering(left, right, negate)],
        (Kind::Binary, ">" | ">=") => vec![ordering(right, left, negate)],
        (Kind::Binary, "in") => one(membership(left, right)),
        (Kind::Binary, "not in") => vec![membership(left, right).negated_if(!negate)],
        (Kind::Binary, "matches") => one(Claim::new(Relation::Resembles, left, right)),
        (Kind::Binary, "instanceof") => one(Claim::new(Relation::Vague, left, right)),
        (Kind::Call, _) => predicate(condition, negate),
        _ => one(Claim::of(Relation::Holds, condition)),
    }
}

pub(super) fn equality(actual: &Node, expected: &Node, negate: bool) -> Vec<Claim> {
    let is_pattern = |node: &Node| node.name() == "approx" || listed(WILDCARDS, node.name());
    let swap =
        is_fixed(actual) && !is_fixed(expected) || is_pattern(actual) && !is_pattern(expected);
    let (actual, expected) = if swap { (expected, actual) } else { (actual, expected) };
    let name = expected.name();
    let claim = match (expected.kind, &*expected.text) {
        (Kind::Constant, "true") | (Kind::Member, "TRUE") => return claims(actual, negate),
        (Kind::Constant, "false") | (Kind::Member, "FALSE") => return claims(actual, !negate),
        // A comparison's own result: no difference, in Go's `cmp.Diff`.
        (Kind::Text, "") if actual.name() == "Diff" => {
            return equality(actual.argument(1), actual.argument(0), negate);
        }
        _ if name == "approx" => {
            let (absolute, relative) = (expected.named("abs"), expected.named("rel"));
            let positional = Some(expected.argument(1)).filter(|rel| rel.kind == Kind::Number);
            close(actual, expected.argument(0), absolute, relative.or(positional))
        }
        _ if listed(WILDCARDS, name) => Claim::of(Relation::Vague, actual),
        _ if actual.is(Kind::Unary, "typeof") => {
            Claim::new(Relation::Vague, actual.part(0), expected)
        }
        _ if expected.walk().any(|node| listed(PARTIAL_VALUES, node.name())) => {
            Claim::new(Relation::Resembles, actual, expected)
        }
        _ => Claim::new(Relation::Equal, actual, expected),
    };
    vec![claim.negated_if(negate)]
}

/// Equality within an absolute or a relative tolerance, whichever is wider.
pub(super) fn close(
    actual: &Node,
    expected: &Node,
    absolute: Option<&Node>,
    relative: Option<&Node>,
) -> Claim {
    const DEFAULT_RELATIVE: f64 = 1e-6;
    let default = if absolute.is_some() { 0.0 } else { DEFAULT_RELATIVE };
    let scale = expected.number().map_or(1.0, f64::abs);
    let relative = relative.and_then(Node::number).unwrap_or(default) * scale;
    let absolute = absolute.and_then(Node::number).unwrap_or(0.0);
    Claim::new(Relation::Equal, actual, expected).within(absolute.max(relative))
}

/// `smaller < larger`, which is a tolerance when one side is `abs(a - b)`.
pub(super) fn ordering(smaller: &Node, larger: &Node, negate: bool) -> Claim {
    let (smaller, larger) = if negate { (larger, smaller) } else { (smaller, larger) };
    let operand =
        if smaller.arguments().is_empty() { smaller.receiver() } else { smaller.argument(0) };
    if smaller.name().eq_ignore_ascii_case("abs") && operand.is(Kind::Binary, "-") {
        let (a, b) = (operand.part(0), operand.part(1));
        let (actual, expected) = if is_fixed(a) { (b, a) } else { (a, b) };
        return close(actual, expected, Some(larger), None);
    }
    if is_fixed(smaller) {
        Claim::new(Relation::Above, larger, smaller)
    } else {
        Claim::new(Relation::Below, smaller, larger)
    }
}

pub(super) fn membership(item: &Node, container: &Node) -> Claim {
    if container.kind == Kind::List && !is_fixed(item) {
        Claim::new(Relation::Vague, item, container)
    } else {
        Claim::new(Relation::Resembles, container, item)
    }
}

pub(super) fn length(subject: &Node, expected: &Node) -> Claim {
    Claim::new(Relation::Equal, &subject.member("len"), expected)
}

pub(super) fn emptiness(subject: &Node) -> Claim {
    length(subject, &Node::leaf(Kind::Number, "0", subject.span))
}

fn predicate(call: &Node, negate: bool) -> Vec<Claim> {
    let name = folded(call.name());
    // A function takes both operands, and a method is called on the first.
    let as_function = call.arguments().len() >= 2 || call.receiver().is_missing();
    // `mime.matches("text", "plain")` asks about `mime`, and does not compare two constants.
    let asks_its_receiver = !call.receiver().is_missing()
        && !listed(COMPARERS, call.receiver().name())
        && call.arguments().iter().all(Node::is_literal);
    if as_function && asks_its_receiver {
        return vec![Claim::of(Relation::Holds, call).negated_if(negate)];
    }
    let (subject, other) = if as_function {
        (call.argument(0), call.argument(1))
    } else {
        (call.receiver(), call.argument(0))
    };
    let claim = match name.as_str() {
        name if listed(EQUALITIES, name) && !other.is_missing() => {
            return equality(subject, other, negate);
        }
        "isnone" => return equality(subject, &Node::leaf(Kind::Name, "None", call.span), negate),
        "isclose" | "allclose" => {
            let named = |keys: [&str; 2]| keys.into_iter().find_map(|key| call.named(key));
            close(subject, other, named(["abs_tol", "atol"]), named(["rel_tol", "rtol"]))
        }
        "isempty" => emptiness(subject),
        name if listed(RESEMBLANCES, name) => Claim::new(Relation::Resembles, subject, other),
        "isinstance" => Claim::new(Relation::Vague, subject, other),
        name if listed(PRESENCES, name) => {
            Claim::new(Relation::Vague, subject, &Node::leaf(Kind::Name, name, call.span))
        }
        _ => Claim::of(Relation::Holds, call),
    };
    vec![claim.negated_if(negate)]
}

/// `len(x)`, `x.length` and `x.size()` all read as `x.len`.
fn measured(node: &Node) -> Node {
    match (node.receiver(), node.arguments()) {
        _ if !listed(LENGTHS, node.name()) => node.clone(),
        (receiver, [of]) if receiver.is_missing() => of.member("len"),
        (receiver, []) if !receiver.is_missing() => receiver.member("len"),
        _ => node.clone(),
    }
}
