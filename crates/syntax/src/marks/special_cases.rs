//! Branches and table entries of production code that single out particular values.
//!
//! Most are ordinary. The audit decides, by whether only tests know the values.

use std::collections::HashMap;

use truegreen_core::facts::{SpecialCase, Token};

use super::{enclosing, production_functions, result};
use crate::tree::{Kind, Node, token};
use crate::unit::Unit;
use crate::words::listed;

const COMPARISONS: &str = "equal equals eq equalsIgnoreCase EqualFold DeepEqual contains includes \
    startswith starts_with endswith ends_with HasPrefix HasSuffix matches!";
/// A longer branch is a feature, and not an answer.
const LARGEST_BRANCH: usize = 40;

pub(crate) fn special_cases(unit: &Unit) -> Vec<SpecialCase> {
    let reader = Reader::of(unit);
    unit.parsed.root.walk().flat_map(|node| reader.cases(node)).collect()
}

/// Reads conditions through the names that a file gives to its values and predicates.
struct Reader<'a> {
    unit: &'a Unit,
    /// The value of each variable, or `None` if it is set more than once.
    variables: HashMap<&'a str, Option<&'a Node>>,
    /// The result of each function that has one statement.
    one_liners: HashMap<&'a str, &'a Node>,
}

impl<'a> Reader<'a> {
    fn of(unit: &'a Unit) -> Self {
        let mut variables = HashMap::new();
        for node in unit.parsed.root.walk() {
            if matches!(node.kind, Kind::Assign | Kind::Update) && node.part(0).kind == Kind::Name {
                let value = (node.kind == Kind::Assign).then(|| node.part(1));
                variables.entry(node.part(0).name()).and_modify(|it| *it = None).or_insert(value);
            }
        }
        let bodies = production_functions(unit).map(|item| (&*item.name, item.value.part(1)));
        let short = bodies.filter(|(_, body)| body.statements().len() == 1);
        let one_liners = short.map(|(name, body)| (name, result(body))).collect();
        Self { unit, variables, one_liners }
    }

    fn cases(&self, node: &'a Node) -> Vec<SpecialCase> {
        let (key, branch) = (node.part(0), node.part(1));
        let by = |read: fn(&Self, &Node, &mut Vec<Token>), key: &Node, branch: &Node| {
            let mut inputs = Vec::new();
            read(self, key, &mut inputs);
            self.case(node, inputs, branch)
        };
        match node.kind {
            Kind::If => {
                let condition = self.spelled_out(key);
                let ways_in = operands("||", condition).into_iter();
                let taken = ways_in.filter_map(|way| by(Self::compared, way, branch));
                // To be kept out of a branch is a treatment too, even where there is no other.
                let nothing = node.make(Kind::Block, Vec::new());
                let other = Some(node.part(2)).filter(|it| !it.is_missing()).unwrap_or(&nothing);
                let bars = operands("&&", condition).into_iter();
                let barred = bars.filter(|bar| bar.is(Kind::Binary, "!=")).filter_map(|bar| {
                    by(Self::compared, &bar.part(0).binary("==", bar.part(1)), other)
                });
                taken.chain(barred).collect()
            }
            Kind::Arm if key.part(0).kind == Kind::Binary => {
                Vec::from_iter(by(Self::compared, key.part(0), branch))
            }
            Kind::Arm => Vec::from_iter(by(Self::literals, key, branch)),
            Kind::Pair if key.kind != Kind::Name => Vec::from_iter(by(Self::literals, key, branch)),
            _ => Vec::new(),
        }
    }

    fn case(&self, node: &Node, inputs: Vec<Token>, branch: &Node) -> Option<SpecialCase> {
        let is_short = !branch.is_missing() && branch.size <= LARGEST_BRANCH;
        if inputs.is_empty() || !is_short || self.unit.is_test_code(node.span) {
            return None;
        }
        let (value, mut outputs) = (result(branch), Vec::new());
        if value.kind != Kind::Throw {
            self.literals(value, &mut outputs);
        }
        // A table's entry belongs to no function, and so counts only if it holds a test's answer.
        let function = enclosing(self.unit, node.span).filter(|_| node.kind != Kind::Pair);
        Some(SpecialCase { function, inputs, outputs, span: node.span })
    }

    /// The condition, or the one line of the predicate that it calls.
    fn spelled_out(&self, condition: &'a Node) -> &'a Node {
        let is_own =
            condition.receiver().is_missing() || listed("self this", condition.receiver().name());
        let body = self.one_liners.get(condition.name());
        body.filter(|_| condition.kind == Kind::Call && is_own).map_or(condition, |body| body)
    }

    /// The literals that a condition tests something for being equal to.
    fn compared(&self, condition: &Node, found: &mut Vec<Token>) {
        match (condition.kind, &*condition.text) {
            (Kind::Binary, "&&") if sets_a_limit(condition) => {}
            (Kind::Binary, "&&" | "||") => {
                condition.parts.iter().for_each(|side| self.compared(side, found))
            }
            (Kind::Binary, _) if listed("len length size count", condition.part(0).name()) => {}
            // A remainder is the same for endlessly many values.
            (Kind::Binary, _) if condition.parts.iter().any(|side| side.is(Kind::Binary, "%")) => {}
            (Kind::Binary, "==" | "in" | "matches") => self.literals(condition, found),
            (Kind::Call, _) if listed(COMPARISONS, condition.name()) => {
                self.literals(condition, found)
            }
            _ => self.literals(near_miss(condition).unwrap_or(Node::missing()), found),
        }
    }

    /// The literals in a node, with those that it names through a constant.
    fn literals(&self, node: &Node, found: &mut Vec<Token>) {
        match node.kind {
            Kind::Text | Kind::Number => found.extend(token(node)),
            Kind::Name => {
                found.extend(self.constant(node).and_then(token).filter(Token::is_literal))
            }
            // An index or a key says where a value is, and not what it is.
            Kind::Binary if &*node.text == "[]" => {}
            _ => node.parts.iter().for_each(|part| self.literals(part, found)),
        }
    }

    /// The value of a constant of the file, or of the function that names it.
    fn constant(&self, name: &Node) -> Option<&'a Node> {
        let local = self.variables.get(name.name()).copied().flatten().filter(|value| {
            value.is_literal()
                && enclosing(self.unit, value.span) == enclosing(self.unit, name.span)
        });
        let mut items = self.unit.items.iter();
        local.or_else(|| {
            Some(&items.find(|item| item.name == name.text && item.value.is_literal())?.value)
        })
    }
}

/// The operands of a chain of one operator, or else the node itself.
fn operands<'n>(operator: &str, node: &'n Node) -> Vec<&'n Node> {
    match node.is(Kind::Binary, operator) {
        true => node.parts.iter().flat_map(|side| operands(operator, side)).collect(),
        false => vec![node],
    }
}

/// Whether a condition holds for a range of sizes, which makes it a rule and not one answer.
fn sets_a_limit(condition: &Node) -> bool {
    let is_trivial = |side: &Node| side.number().is_some_and(|bound| bound.abs() <= 1.0);
    match (condition.kind, &*condition.text) {
        (Kind::Binary, "&&") => condition.parts.iter().any(sets_a_limit),
        (Kind::Binary, "<" | "<=" | ">" | ">=") => {
            near_miss(condition).is_none() && !condition.parts.iter().any(is_trivial)
        }
        _ => false,
    }
}

/// The difference in `abs(a - b) < epsilon`, which is how real numbers are tested for equality.
fn near_miss(condition: &Node) -> Option<&Node> {
    let (distance, bound) = (condition.part(0), condition.part(1));
    let is_tiny = bound.number().is_some_and(|bound| bound < 0.01)
        || listed("eps epsilon tol tolerance", bound.name());
    let is_near = condition.kind == Kind::Binary
        && listed("< <=", &condition.text)
        && listed("abs fabs", distance.name())
        && is_tiny;
    let mut operands = [distance.argument(0), distance.receiver()].into_iter();
    operands.find(|operand| is_near && operand.is(Kind::Binary, "-"))
}
