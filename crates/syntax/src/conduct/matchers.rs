//! Reads the assertions of every library. They come in two styles, `assertEqual(a, b)` and
//! `expect(a).toEqual(b)`, and draw on one vocabulary.

use truegreen_core::facts::Relation;

use super::claim::{Claim, claims, close, emptiness, equality, length, membership, ordering};
use super::signals::{is_check_name, is_tester};
use super::vocabulary::{Meaning, meaning};
use crate::tree::{Kind, Link, Node};
use crate::words::{folded, listed};

/// Objects whose every method is an assertion.
const LIBRARIES: &str = "assert require Assertions CollectionAssert StringAssert ClassicAssert";
/// Objects that have assertions among their methods.
const HOSTS: &str = "t s suite self pytest";
const OPENERS: &str =
    "expect assertThat assert_that assertThatThrownBy assertThatCode soft expectTypeOf";
const ASIDES: &str = "as describedAs withFailMessage because usingRecursiveComparison";

/// The claims of a statement, if it is an assertion.
pub(super) fn read(statement: &Node, expected_first: bool) -> Option<Vec<Claim>> {
    if !matches!(statement.kind, Kind::Call | Kind::Member) {
        return None;
    }
    let links = statement.links();
    fluent(&links).or_else(|| classic(&links, expected_first)).or_else(|| {
        let named = links.iter().filter(|link| link.called && is_check_name(link.name));
        let opaque = |link: &Link| {
            let details = link.node.make(Kind::List, link.arguments.to_vec());
            let on = link.node.receiver().links().into_iter().find(|l| is_check_name(l.name));
            match on.map_or(link.node.receiver(), |first| first.node.receiver()) {
                on if on.kind == Kind::Call => Claim::new(Relation::Opaque, on, &details),
                _ => Claim::of(Relation::Opaque, statement),
            }
        };
        Some(named.map(opaque).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    })
}

fn classic(links: &[Link], expected_first: bool) -> Option<Vec<Claim>> {
    let (last, before) = links.split_last().filter(|(last, _)| last.called)?;
    let of_library = before.iter().any(|link| listed(LIBRARIES, link.name));
    let of_host = matches!(before, [host] if listed(HOSTS, host.name)) && last.name != "Error";
    if !(of_library || of_host || is_check_name(last.name) || last.name == "raises") {
        return None;
    }
    let Some((meaning, negated)) = meaning(last.name) else {
        let is_check = of_library && !listed("New Multiple Require Assert", last.name);
        return is_check.then(|| vec![Claim::of(Relation::Opaque, last.node)]);
    };
    let arguments = from_the_operands(last.arguments, meaning, expected_first);
    let (first, rest) = arguments.split_first()?;
    // In xUnit, a whole number after the two values counts decimal places.
    let places = last.node.named("precision").unwrap_or(last.node.argument(2)).number();
    let is_rounded = last.name == "Equal"
        && last.node.receiver().name() == "Assert"
        && places.is_some_and(|n| n.fract() == 0.0);
    let meaning = if is_rounded { Meaning::Rounded(0) } else { meaning };
    let takes_expected_first = match meaning {
        Meaning::Equal | Meaning::Rounded(_) => expected_first && last.name != "EqualError",
        Meaning::Near | Meaning::NearRelative | Meaning::OfType => expected_first,
        Meaning::Resembles => before.first().is_some_and(|link| link.name == "Assert"),
        _ => false,
    };
    Some(match (meaning, rest) {
        (Meaning::Raises, _) => {
            let (code, details): (Vec<Node>, Vec<Node>) = arguments
                .iter()
                .cloned()
                .partition(|a| matches!(a.kind, Kind::Function | Kind::Call));
            vec![
                Claim::raises(code.first().unwrap_or(Node::missing()), &details)
                    .negated_if(negated),
            ]
        }
        (_, [second, more @ ..]) if takes_expected_first => {
            apply(meaning, negated, second, &[std::slice::from_ref(first), more].concat())
        }
        _ => apply(meaning, negated, first, rest),
    })
}

/// Without the tester or the message that some libraries take first.
fn from_the_operands(arguments: &[Node], meaning: Meaning, expected_first: bool) -> &[Node] {
    let is_text = |index: usize| arguments.get(index).is_some_and(|node| node.kind == Kind::Text);
    let operands =
        if matches!(meaning, Meaning::True | Meaning::False | Meaning::Null) { 1 } else { 2 };
    let message_first =
        expected_first && arguments.len() > operands && is_text(0) && !is_text(operands);
    let has_tolerance = arguments.len() == 3 && arguments[2].kind == Kind::Number;
    let is_led = arguments.len() > 1 && is_tester(&arguments[0]) || message_first && !has_tolerance;
    &arguments[usize::from(is_led)..]
}

fn fluent(links: &[Link]) -> Option<Vec<Claim>> {
    let opener = links.iter().take(3).enumerate().find(|(index, link)| {
        link.called && listed(OPENERS, link.name) && links[..*index].iter().all(|l| !l.called)
    });
    if let Some((index, opener)) = opener {
        let subject = opener.node.argument(0);
        if let [_, matcher] = opener.arguments
            && index + 1 == links.len()
        {
            return Some(constraint(subject, matcher, false));
        }
        let throws = opener.name == "assertThatThrownBy";
        let is_chain = index + 1 < links.len() || index == 0 && opener.arguments.len() == 1;
        return is_chain.then(|| chain(subject, &links[index + 1..], throws, false));
    }
    if let [.., last] = links
        && let ("That", [subject, matcher, ..]) = (last.name, last.arguments)
        && matcher.kind != Kind::Text
    {
        return Some(constraint(subject, matcher, false));
    }
    let should = links.iter().skip(1).position(|link| folded(link.name).starts_with("should"))? + 1;
    let bare = usize::from(links[should].name.eq_ignore_ascii_case("should"));
    (bare == 1 || meaning(links[should].name).is_some())
        .then(|| chain(links[should - 1].node, &links[should + bare..], false, false))
}

/// A matcher that is passed as a value: `is(not(1))`, `Is.Not.EqualTo(1)`.
fn constraint(subject: &Node, matcher: &Node, negated: bool) -> Vec<Claim> {
    let inner = matcher.argument(0);
    match matcher.name() {
        name @ ("is" | "not") if inner.kind == Kind::Call && meaning(inner.name()).is_some() => {
            constraint(subject, inner, negated ^ (name == "not"))
        }
        "not" => equality(subject, inner, !negated),
        _ => {
            let links = matcher.links();
            chain(subject, &links, links[0].name == "Throws", negated)
        }
    }
}

fn chain(subject: &Node, links: &[Link], mut throws: bool, mut negated: bool) -> Vec<Claim> {
    let mut found: Vec<Claim> = Vec::new();
    for (index, link) in links.iter().enumerate() {
        // A Jest matcher that is not called checks nothing; a Chai property does.
        let is_property = index + 1 == links.len() && !link.name.starts_with("to");
        match link.name {
            "not" | "Not" => negated = !negated,
            "rejects" => throws = true,
            "Within" => {
                let tolerance = link.node.argument(0).number().unwrap_or(0.0);
                found.iter_mut().for_each(|claim| claim.tolerance = tolerance);
            }
            name if !(link.called || is_property) || listed(ASIDES, name) => {}
            _ if throws => found.push(Claim::raises(subject, link.arguments).negated_if(negated)),
            name => match meaning(name) {
                Some((meaning, by_name)) => {
                    let meaning = if name == "toBeCloseTo" { Meaning::Rounded(2) } else { meaning };
                    found.extend(apply(meaning, negated ^ by_name, subject, link.arguments));
                }
                None => {
                    let word = Node::leaf(Kind::Name, name, link.node.span);
                    let details = word
                        .make(Kind::Call, [std::slice::from_ref(&word), link.arguments].concat());
                    let is_vague = listed("toHaveBeenCalled toBeCalled called", name) && !negated;
                    let relation = if is_vague { Relation::Vague } else { Relation::Opaque };
                    found.push(Claim::new(relation, subject, &details).negated_if(negated));
                }
            },
        }
    }
    found
}

fn apply(meaning: Meaning, negated: bool, subject: &Node, arguments: &[Node]) -> Vec<Claim> {
    let all = subject.make(Kind::List, arguments.to_vec());
    let (other, extra) = (all.part(0), all.part(1));
    let constant = |kind, text| Node::leaf(kind, text, subject.span);
    let bound = if other.is_missing() { constant(Kind::Number, "0") } else { other.clone() };
    let rounded = |places: f64| close(subject, other, None, None).within(0.5 * 10f64.powf(-places));
    let named = |keys: &[&str]| keys.iter().find_map(|key| option(&all, key));
    let claim = match meaning {
        Meaning::Equal if extra.kind == Kind::Number => close(subject, other, Some(extra), None),
        Meaning::Equal => match named(&["delta", "tolerance"]) {
            Some(delta) => close(subject, other, Some(delta), None),
            None => return equality(subject, other, negated),
        },
        Meaning::Unequal => return equality(subject, other, !negated),
        Meaning::True => return claims(subject, negated),
        Meaning::False => return claims(subject, !negated),
        Meaning::Null => return equality(subject, &constant(Kind::Constant, "null"), negated),
        Meaning::Present => return equality(subject, &constant(Kind::Constant, "null"), !negated),
        Meaning::Above => return vec![ordering(&bound, subject, negated)],
        Meaning::Below => return vec![ordering(subject, &bound, negated)],
        Meaning::Rounded(default) => match named(&["delta"]) {
            Some(delta) => close(subject, other, Some(delta), None),
            None => rounded(
                named(&["places", "precision"]).unwrap_or(extra).number().unwrap_or(default.into()),
            ),
        },
        Meaning::Near => {
            let written = if extra.kind == Kind::Call { extra.argument(0) } else { extra };
            close(subject, other, Some(named(&["epsilon"]).unwrap_or(written)), None)
        }
        Meaning::NearRelative => {
            let relative = named(&["rtol", "max_relative"]).unwrap_or(extra);
            close(subject, other, named(&["atol", "epsilon"]), Some(relative))
        }
        Meaning::Empty => emptiness(subject),
        Meaning::Length => length(subject, other),
        Meaning::Resembles => Claim::new(Relation::Resembles, subject, other),
        Meaning::Within if extra.kind == Kind::Number => membership(subject, &all),
        Meaning::Within => membership(subject, other),
        Meaning::OfType => Claim::new(Relation::Vague, subject, other),
        Meaning::Raises | Meaning::Message => Claim::raises(subject, arguments),
    };
    vec![claim.negated_if(negated)]
}

/// An option written as a named argument, or as `name = value` in a macro.
fn option<'a>(arguments: &'a Node, key: &str) -> Option<&'a Node> {
    let is_it = |node: &&Node| node.parts.len() == 2 && node.part(0).is(Kind::Name, key);
    arguments.parts.iter().find(is_it).map(Node::last)
}
