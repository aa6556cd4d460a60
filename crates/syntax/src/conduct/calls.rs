//! How the evaluator reads calls: of helpers, which it inlines, and with callbacks.

use truegreen_core::facts::{Force, Span};

use super::{Evaluator, signals, values};
use crate::tree::{Kind, Node};
use crate::unit::Item;
use crate::words::{listed, starts_upper};

const MOST_NESTED_HELPERS: usize = 4;
const SELVES: &str = "self this cls s suite";

/// A helper that is being inlined.
pub(super) struct OpenCall {
    pub(super) name: String,
    body: u64,
    pub(super) site: Span,
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, node: &Node) -> Node {
        let (callee, last) = (node.part(0), node.last());
        if listed("forEach for_each", node.name()) && last.kind == Kind::Function {
            let parts = [last.part(0).part(0), node.receiver(), last.part(1)];
            return self.repetition(&node.make(Kind::Each, parts.map(Node::clone).to_vec()));
        }
        for target in signals::mocked(node, self.home) {
            self.mock(&target, node.span);
        }
        let first = self.conduct.checks.len();
        let helper = self.helper(node);
        let mut parts = vec![match callee.kind {
            Kind::Name if helper.is_some() => callee.clone(),
            Kind::Member if node.name() == "catch" => {
                self.statement(callee.part(0)).member("catch")
            }
            // A method is not a field, even of a record that is written out.
            Kind::Member if !self.is_module(callee.part(0)) => self.parts(callee),
            _ => self.value(callee),
        }];
        let before_arguments = self.conduct.checks.len();
        parts.extend(node.arguments().iter().map(|argument| self.value(argument)));
        match helper {
            Some(function) => self.inline(&node.with_parts(parts.clone()), &function),
            None if self.stopped => {}
            None => self.conduct.may_check_by_method |= self.names_a_checking_method(node),
        }
        let drops_errors = node.name() == "catch" && last.kind == Kind::Function && !rethrows(last);
        if drops_errors && before_arguments == self.conduct.checks.len()
            || node.name() == "catch_unwind"
        {
            self.weaken(first, Force::Swallowed);
        }
        node.with_parts(parts)
    }

    pub(super) fn is_helper_call(&self, node: &Node) -> bool {
        node.kind == Kind::Call && self.helper(node).is_some()
    }

    /// The function of test code that a call refers to.
    pub(super) fn helper(&self, call: &Node) -> Option<Node> {
        let (name, receiver) = (call.name(), call.receiver());
        let is_function = |node: &&Node| node.kind == Kind::Function;
        if let Some(local) = self.variables.get(name).filter(|_| receiver.is_missing()) {
            return Some(local).filter(is_function).cloned();
        }
        if let Some(method) = self.declared_method(call) {
            return Some(method.clone());
        }
        let count = call.arguments().len();
        let item = self.units().find_map(|unit| unit.overload(name, self.position, count))?;
        // Any object may have a method of this name, so the receiver must lead to test code.
        let is_ours = receiver.is_missing()
            || listed(SELVES, receiver.name())
            || self.is_module(receiver)
            || starts_upper(receiver.name()) && item.owner_name() == Some(receiver.name())
            || signals::is_check_name(name) && !listed("expect check verify", name);
        Some(&item.value).filter(|value| is_ours && is_function(value)).cloned()
    }

    /// The method of the type that the receiver was written as. Where that is unknown, only test
    /// code is handed the tester, so a sole method of that name must be the one.
    fn declared_method(&self, call: &Node) -> Option<&Node> {
        let receiver = Some(call.receiver()).filter(|it| !it.is_missing())?;
        let methods = self.units().flat_map(|unit| unit.methods(call.name()));
        let shared = || Some(&self.home.definition(&receiver.text, self.position)?.value);
        let value = match receiver.kind {
            Kind::Name => self.variables.get(&receiver.text).or_else(shared)?,
            _ => receiver,
        };
        let is_of_its_type =
            |method: &&Item| value.kind == Kind::List && method.owner_name() == Some(&*value.text);
        let takes_the_tester = |method: &&Item| {
            let parameters = &method.value.part(0).parts;
            parameters.len() == call.arguments().len()
                && parameters.first().is_some_and(signals::is_tester)
                && signals::is_tester(call.argument(0))
        };
        let sole = methods.clone().next().filter(|_| methods.clone().count() == 1);
        let method = methods.clone().find(is_of_its_type).or(sole.filter(takes_the_tester));
        Some(&method?.value)
    }

    /// Without types the receiver is unknown, so this is too weak to compare checks by. It is
    /// enough to keep us from saying that a test has none.
    fn names_a_checking_method(&self, call: &Node) -> bool {
        let mut methods = self
            .units()
            .filter_map(|unit| unit.definition(call.name(), self.position))
            .filter(|item| item.is_function() && item.owner_name().is_some());
        let checks = |node: &Node| {
            signals::fails(node) || node.kind == Kind::Call && signals::is_check_name(node.name())
        };
        !call.receiver().is_missing() && methods.any(|method| method.value.walk().any(checks))
    }

    /// `call` has its receiver and its arguments evaluated.
    pub(super) fn inline(&mut self, call: &Node, function: &Node) {
        let (name, arguments) = (call.name(), call.arguments());
        if self.calls.len() >= MOST_NESTED_HELPERS
            || self.calls.iter().any(|open| open.body == function.hash)
        {
            return;
        }
        let is_closure = self.variables.contains_key(name);
        let outer =
            if is_closure { self.variables.clone() } else { std::mem::take(&mut self.variables) };
        if let Some(declared) = function.attribute("receiver") {
            self.bind_receiver(declared.argument(1), call.receiver());
        }
        let parameters = function.part(0).parts.iter();
        let parameters =
            parameters.skip_while(|first| matches!(first.name(), "cls" | "self" | "&self"));
        let (named, positional): (Vec<&Node>, Vec<&Node>) =
            arguments.iter().partition(|argument| argument.kind == Kind::Pair);
        for (index, parameter) in parameters.enumerate() {
            let by_name = named.iter().find(|pair| pair.part(0).text == parameter.text);
            match positional.get(index).copied().or(by_name.map(|pair| pair.part(1))) {
                Some(argument) => self.bind(parameter, argument),
                None => self.forget(parameter),
            }
        }
        self.calls.push(OpenCall { name: name.to_owned(), body: function.hash, site: call.span });
        self.bounded(|this| this.statement(function.part(1)));
        self.calls.pop();
        let inner = std::mem::replace(&mut self.variables, outer);
        // What a closure assigned is no longer known to its surroundings.
        for (name, value) in inner.iter().filter(|_| is_closure) {
            let is_parameter = function.part(0).walk().any(|parameter| parameter.text == *name);
            if !is_parameter && self.variables.get(name).is_some_and(|old| old.hash != value.hash) {
                self.forget(&Node::leaf(Kind::Name, name, value.span));
            }
        }
    }

    /// A function that is passed as a value, or registered by a decorator, is taken to run.
    pub(super) fn callback(&mut self, function: &Node) -> Node {
        let parameters = function.part(0);
        let names = parameters.walk().filter(|node| node.kind == Kind::Name);
        let hidden: Vec<_> =
            names.map(|name| (name, self.variables.get(&name.text).cloned())).collect();
        self.forget(parameters);
        let partial = std::mem::replace(&mut self.partial, true);
        let body = self.uncertain(function, |this| this.statement(function.part(1)));
        self.partial = partial;
        for (name, value) in hidden {
            match value {
                Some(value) => self.variables.insert(name.text.clone(), value),
                None => self.variables.remove(&name.text),
            };
        }
        function.with_parts(vec![parameters.clone(), body])
    }

    /// The rows of a table, which a helper without parameters may supply.
    pub(super) fn rows(&mut self, written: &Node) -> (Node, Option<Vec<Node>>) {
        let value = self.value(written);
        let supplied = || {
            let body = self.helper(written).filter(|_| written.arguments().is_empty())?;
            let last = body.part(1).statements().last()?;
            values::items(if last.kind == Kind::Return { last.part(0) } else { last })
        };
        let rows = values::items(&value).or_else(supplied);
        (value, rows)
    }
}

/// Whether a handler lets the failure out again.
pub(super) fn rethrows(handler: &Node) -> bool {
    let passes_on =
        |node: &Node| listed("done reject next", node.name()) && !node.arguments().is_empty();
    handler.walk().any(|node| node.kind == Kind::Throw || signals::fails(node) || passes_on(node))
}
