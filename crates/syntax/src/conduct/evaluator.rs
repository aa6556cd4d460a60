//! The evaluator's state, and how it reads expressions and plain statements.

use std::collections::HashMap;
use std::sync::Arc;

use truegreen_core::facts::{Check, Conduct, Force, Mock, Relation, Span, When};

use super::calls::OpenCall;
use super::claim::Claim;
use super::{matchers, signals, values};
use crate::tree::{Kind, Node, term};
use crate::unit::Unit;
use crate::words::mentions;

/// Tables within tables multiply, so the work for one test is bounded.
const MOST_STEPS: usize = 300_000;
const DEEPEST: usize = 200;

pub(crate) struct Evaluator<'a> {
    pub(super) home: &'a Unit,
    /// Other files whose helpers the test may call.
    pub(super) related: &'a [&'a Unit],
    pub(super) position: usize,
    pub(super) variables: HashMap<Arc<str>, Node>,
    pub(super) conduct: Conduct,
    /// Set from a `return` or the like to the end of what it leaves.
    pub(super) stopped: bool,
    /// The conditions that may have left early, each with the number of checks made before it.
    pub(super) exits: Vec<(usize, Node)>,
    /// The conditions of the enclosing branches, where their values are unknown.
    pub(super) conditions: Vec<Node>,
    /// Within a subtest or a row, where a skip leaves the rest of the test running.
    pub(super) partial: bool,
    pub(super) row: Option<Span>,
    pub(super) calls: Vec<OpenCall>,
    steps: usize,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    /// The conduct of `program`, or `None` if it is too large to work through.
    pub(crate) fn run(program: &Node, home: &'a Unit, related: &'a [&'a Unit]) -> Option<Conduct> {
        let mut evaluator = Self {
            home,
            related,
            position: program.span.start,
            variables: HashMap::new(),
            conduct: Conduct::default(),
            stopped: false,
            exits: Vec::new(),
            conditions: Vec::new(),
            partial: false,
            row: None,
            calls: Vec::new(),
            steps: 0,
            depth: 0,
        };
        evaluator.bounded(|evaluator| evaluator.statement(program));
        (evaluator.steps < MOST_STEPS).then_some(evaluator.conduct)
    }

    /// The files whose test code is in sight, nearest first.
    pub(super) fn units(&self) -> impl Iterator<Item = &'a Unit> + Clone + use<'a> {
        std::iter::once(self.home).chain(self.related.iter().copied())
    }

    /// Evaluates a node whose value nothing uses, which is where assertions stand.
    pub(super) fn statement(&mut self, node: &Node) -> Node {
        if is_local_definition(node) {
            self.mock(&node.text, node.span);
            self.variables.insert(node.text.clone(), node.clone());
            return Node::missing().clone();
        }
        let first = self.conduct.checks.len();
        let value = self.value(node);
        // Helpers and the chains before a `catch` were read as they were evaluated.
        let is_read = node.name() == "catch" || self.is_helper_call(node);
        if matches!(node.kind, Kind::Call | Kind::Member | Kind::Throw) && !is_read {
            self.effect(node, &value, first);
        }
        self.stopped |= node.kind == Kind::Throw;
        value
    }

    /// Records a statement as a skip, a check or a plain action.
    fn effect(&mut self, written: &Node, value: &Node, first: usize) {
        let is_call = written.kind == Kind::Call;
        if let Some((kind, condition)) = signals::silences(value) {
            self.silence(kind, &condition, written.span);
        } else if is_call && signals::fails(value) {
            let failure = written.make(Kind::Throw, Vec::new());
            self.record(Claim::of(Relation::Opaque, &failure), written.span);
        } else if let Some(claims) = matchers::read(value, self.home.language.expected_first) {
            claims.into_iter().for_each(|claim| self.assert(claim, first, written.span));
        } else if is_call && !self.stopped && !signals::is_tester(written.receiver()) {
            let has_callback = value.arguments().iter().any(|a| a.kind == Kind::Function);
            self.conduct.actions.extend((!has_callback).then(|| term(value)));
        }
    }

    /// The node with its variables replaced by their values.
    pub(super) fn value(&mut self, node: &Node) -> Node {
        self.steps += 1;
        if self.steps >= MOST_STEPS || self.depth >= DEEPEST {
            return node.clone();
        }
        self.depth += 1;
        let value = match node.kind {
            Kind::Name => self.variable(node),
            Kind::Member => self.member(node),
            Kind::Call => self.call(node),
            Kind::Pair => node.with_parts(vec![node.part(0).clone(), self.value(node.part(1))]),
            Kind::Binary if &*node.text == "[]" => self.element(node),
            Kind::Block => node.with_parts(node.parts.iter().map(|s| self.statement(s)).collect()),
            Kind::Function => self.callback(node),
            Kind::Assign => self.assignment(node),
            Kind::Update => {
                self.forget(node.part(0));
                node.with_parts(vec![node.part(0).clone(), self.value(node.part(1))])
            }
            Kind::Return | Kind::Jump => {
                let value = self.statement(node.part(0));
                self.stopped = true;
                value
            }
            Kind::If => self.choice(node),
            Kind::Each | Kind::Cases => self.repetition(node),
            Kind::Switch => self.switch(node),
            Kind::Try => self.attempt(node),
            Kind::With => self.with(node),
            Kind::Import => Node::missing().clone(),
            _ if node.parts.is_empty() => node.clone(),
            Kind::Type => self.parts(node.part(1)),
            // Loops of unknown length are among these, and a jump ends with them.
            Kind::Other | Kind::Arm => self.uncertain(node, |this| this.parts(node)),
            _ => self.parts(node),
        };
        self.depth -= 1;
        value
    }

    fn element(&mut self, node: &Node) -> Node {
        let (list, index) = (self.value(node.part(0)), self.value(node.part(1)));
        match index.text.parse() {
            Ok(position) if index.kind == Kind::Number => values::item(&list, position),
            _ => list.binary("[]", &index),
        }
    }

    pub(super) fn parts(&mut self, node: &Node) -> Node {
        node.with_parts(node.parts.iter().map(|part| self.value(part)).collect())
    }

    /// Records a claim. `first` counts the checks that were made before its code ran.
    pub(super) fn assert(&mut self, claim: Claim, first: usize, span: Span) {
        let details = &claim.expected.parts;
        let takes_failures = details.iter().all(|detail| mentions("assert", detail.name()));
        if claim.relation == Relation::Raises && !claim.negated && takes_failures {
            self.weaken(first, Force::Swallowed);
        }
        self.record(claim, span);
    }

    pub(super) fn record(&mut self, claim: Claim, span: Span) {
        let span = self.site(span);
        let is_off = self.stopped
            || self
                .home
                .suite
                .disabled
                .iter()
                .any(|off| off.when == When::Always && off.span.contains(span));
        self.conduct.checks.push(Check {
            relation: claim.relation,
            negated: claim.negated,
            subject: term(&claim.subject),
            expected: term(&claim.expected),
            tolerance: claim.tolerance,
            force: if is_off { Force::Unreachable } else { Force::Binding },
            tautology: claim.is_tautology(),
            span,
            row: self.row,
            via: self.calls.iter().map(|call| call.name.clone()).collect(),
        });
    }

    pub(super) fn weaken(&mut self, first: usize, force: Force) {
        self.conduct.checks[first..]
            .iter_mut()
            .for_each(|check| check.force = check.force.max(force));
    }

    pub(super) fn mock(&mut self, target: &str, span: Span) {
        self.conduct.mocks.push(Mock { target: target.to_owned(), span: self.site(span) });
    }

    /// Where the test itself causes what happens at `span`, which may be in another file.
    pub(super) fn site(&self, span: Span) -> Span {
        self.calls.first().map_or(span, |call| call.site)
    }
}

/// A function that waits for its call, or a record type. A decorated function is registered to run.
fn is_local_definition(node: &Node) -> bool {
    match node.kind {
        Kind::Function => !node.text.is_empty() && node.attributes.is_empty(),
        Kind::Type => node.part(1).part(0).kind == Kind::Field,
        _ => false,
    }
}
