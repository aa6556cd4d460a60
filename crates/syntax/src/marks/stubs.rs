//! Production code that only holds a place.

use truegreen_core::facts::{Mark, MarkKind};

use super::{mark, production_functions, qualified, result};
use crate::conduct::fold;
use crate::role::FileName;
use crate::tree::{Kind, Node};
use crate::unit::{Item, Unit};
use crate::words::{listed, mentions, starts_upper};

const UNFINISHED: &str = "not_implemented notimplemented unimplemented not_yet_implemented \
    implement_me implement_this implement_later";
/// Words by which a message says that the gap is meant to stay.
const DELIBERATE: &str = "subclass overrid abstract support must_ should_ inherit";
const NO_RESULT: &str = "none void any unknown undefined noreturn never ()";
const ABSTRACT: &str =
    "abstract abstractmethod abstractproperty overload virtual ABC ABCMeta Protocol";
/// Words by which a function's name or documentation says that it is meant to do nothing.
const IDLE: &str = "hook callback noop no-op no_op nothing ignor overrid default deprecat compat \
    always never empty dummy disabled unused reserved support plugin called_ protocol interface";
const HOOK_PREFIXES: &str = "on before after pre post pytest setup teardown";
/// A file that is named for one of these fills in for a platform that lacks a feature.
const PLATFORMS: &str = "windows linux darwin unix js wasm wasip1 plan9 other fallback noop";

pub(super) fn find(unit: &Unit) -> Vec<Mark> {
    let stubs = production_functions(unit).filter_map(|function| {
        let body = function.value.part(1);
        let marked = body.walk().find(|node| is_gap(node));
        let is_stub = !body.is_missing()
            && !is_abstract(function, unit)
            && (gives_up(body)
                || is_noted_as_unfinished(function, unit)
                || owes_a_result(function, unit)
                || belies_its_documentation(function, unit));
        let span = if is_stub { function.span } else { marked?.span };
        Some(mark(unit, MarkKind::Stub, qualified(function), span))
    });
    stubs.collect()
}

/// Code that stops the program where a part of a function has yet to be written.
fn is_gap(node: &Node) -> bool {
    let texts = || node.walk().filter(|inner| inner.kind == Kind::Text).map(|inner| &*inner.text);
    let says_todo = || texts().any(|text| listed("todo fixme", text) || text.starts_with("TODO:"));
    match (node.kind, node.name()) {
        (Kind::Call, "todo!") => true,
        (Kind::Throw, _) | (Kind::Call, "panic" | "panic!" | "unimplemented!") => says_todo(),
        // A catch-all arm stands for what is not expected; one for a given value, for work to do.
        (Kind::Arm, _) => {
            let is_given = |part: &Node| part.is_literal() || starts_upper(part.name());
            result(node.part(1)).name() == "unimplemented!"
                && node.part(0).walk().any(is_given)
                && !texts().any(|text| mentions(DELIBERATE, text))
        }
        _ => false,
    }
}

/// A public function whose documentation promises work, and that ignores all that it is given.
/// Methods and decorated functions are left alone, as their signature may be imposed on them.
fn belies_its_documentation(function: &Item, unit: &Unit) -> bool {
    let (name, value) = (&*function.name, &function.value);
    let is_idle = effective(value).is_some_and(is_zero) && !value.part(0).parts.is_empty();
    if !is_idle || !function.owner.is_missing() || !value.attributes.is_empty() {
        return false;
    }
    let first_word = name.split(|c: char| c == '_' || c.is_uppercase()).find(|it| !it.is_empty());
    let is_hook = first_word.is_some_and(|word| listed(HOOK_PREFIXES, word));
    let is_stand_in = FileName::of(&unit.path).stem.split('_').any(|word| listed(PLATFORMS, word))
        || unit.parsed.comments.iter().any(|comment| comment.text.starts_with("//go:build"));
    let is_passed_on = || unit.parsed.root.walk().any(|node| node.is(Kind::Name, name));
    // A function that takes `never` is there for the type checker, and cannot be called.
    let parameters = unit.text.get(value.part(0).span.bytes()).unwrap_or_default();
    let about = documentation(function, unit);
    !(about.is_empty()
        || parameters.contains(": never")
        || is_hook
        || is_stand_in
        || mentions(IDLE, name)
        || mentions(IDLE, &about))
        && is_public(function, unit)
        && !is_passed_on()
}

/// Whether the function is declared at the very top level, for other modules to call.
fn is_public(function: &Item, unit: &Unit) -> bool {
    let before = unit.text.get(..function.span.start).unwrap_or_default();
    let line = &unit.text[before.rfind('\n').map_or(0, |end| end + 1)..];
    match line.split(' ').next() {
        Some("pub" | "export") => true,
        Some("func") => starts_upper(&function.name),
        Some("def") => !function.name.starts_with('_') && !function.value.part(2).text.is_empty(),
        _ => false,
    }
}

/// The docstring of a function, or the comments right above it.
fn documentation(function: &Item, unit: &Unit) -> String {
    let body = unit.text.get(function.value.part(1).span.bytes()).unwrap_or_default();
    if body.starts_with("\"\"\"") || body.starts_with("'''") {
        return body.to_owned();
    }
    let mut line = function.span.line;
    let above =
        unit.parsed.comments.iter().rev().skip_while(|it| it.span.start > function.span.start);
    let adjoining = above.take_while(|comment| {
        let next = comment.span.line as usize + comment.text.lines().count();
        next == std::mem::replace(&mut line, comment.span.line) as usize
    });
    let text: String = adjoining.map(|comment| comment.text.as_str()).collect();
    if text.is_empty() { text } else { text + body }
}

/// The result of a function that does nothing else, but for discarding its parameters.
fn effective(function: &Node) -> Option<&Node> {
    let is_discard = |statement: &Node| match statement.kind {
        Kind::Assign => &*statement.part(0).text == "_" && statement.part(1).kind != Kind::Call,
        _ => statement.kind == Kind::Name || statement.is(Kind::Other, "delete_statement"),
    };
    let body = function.part(1);
    let before = body.statements().split_last().map_or(&[][..], |(_, before)| before);
    before.iter().all(is_discard).then(|| result(body))
}

/// Nothing, or the empty value of a type.
fn is_zero(value: &Node) -> bool {
    match value.kind {
        Kind::Block | Kind::Return | Kind::List => value.parts.iter().all(is_zero),
        Kind::Call => {
            let is_empty = listed("String Vec HashMap Default", value.receiver().name());
            (is_empty || value.name() == "Ok") && value.arguments().iter().all(is_zero)
        }
        _ => {
            fold(value) == Some(false)
                || value.name() == "None"
                || value.is(Kind::Other, "unit_expression")
        }
    }
}

/// Whether all that the body does is to say that it is not written.
fn gives_up(body: &Node) -> bool {
    let is_busywork = |statement: &Node| statement.size <= 3 && statement.kind != Kind::Call;
    let Some((last, before)) = body.statements().split_last() else { return false };
    let last = result(last);
    let is_error = last.kind == Kind::Throw
        || last
            .walk()
            .any(|node| listed("panic panic! unimplemented! Err New Errorf reject", node.name()));
    let words = || last.walk().filter(|node| matches!(node.kind, Kind::Name | Kind::Text));
    is_error
        && last.kind != Kind::Switch
        && before.iter().all(is_busywork)
        && last.size <= 12
        && words().any(|word| {
            mentions(UNFINISHED, &word.text)
                || word.kind == Kind::Text && word.text.starts_with("TODO")
                || listed("todo stub", &word.text)
        })
        && !words().any(|word| {
            word.kind == Kind::Text
                && mentions(DELIBERATE, &word.text)
                && !mentions("yet todo", &word.text)
        })
}

/// An empty body under a signature that promises a value.
fn owes_a_result(function: &Item, unit: &Unit) -> bool {
    let (body, promised) = (function.value.part(1), &function.value.part(2).text);
    // Signatures for a type checker stand under a condition.
    let is_conditional = || {
        unit.parsed
            .root
            .walk()
            .any(|node| node.kind == Kind::If && node.span.contains(function.span))
    };
    body.statements().is_empty()
        && !promised.is_empty()
        && !mentions(NO_RESULT, promised)
        && !is_conditional()
}

/// A body that does nothing, or returns a fixed value, under a comment that admits it.
fn is_noted_as_unfinished(function: &Item, unit: &Unit) -> bool {
    let body = function.value.part(1);
    let is_trivial =
        effective(&function.value).is_some_and(|value| is_constant(value, function.value.part(0)));
    let lines = function.span.line.saturating_sub(1)..=function.span.last_line;
    let admits_it = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric());
        words.any(|word| listed("todo fixme stub placeholder", word))
            || mentions("not_implemented not_yet_implemented", text)
    };
    let mut comments =
        unit.parsed.comments.iter().filter(|comment| lines.contains(&comment.span.line));
    // With no string in its code, any in the function is its documentation.
    let is_documented = || {
        let written = unit.text.get(body.span.bytes()).unwrap_or_default();
        written.contains("TODO") && body.walk().all(|node| node.kind != Kind::Text)
    };
    is_trivial && (comments.any(|comment| admits_it(&comment.text)) || is_documented())
}

/// A fixed value, or a parameter that is handed straight back.
fn is_constant(value: &Node, parameters: &Node) -> bool {
    let is_constant = |part| is_constant(part, parameters);
    match value.kind {
        Kind::Block | Kind::Return | Kind::List => value.parts.iter().all(is_constant),
        Kind::Call => {
            let (name, given) = (value.name(), value.arguments());
            listed("new default Ok of emptyList Empty", name) && given.iter().all(is_constant)
                || starts_upper(name)
                    && value.receiver().is_missing()
                    && !given.is_empty()
                    && given.iter().all(is_zero)
        }
        Kind::Name => {
            listed("None NotImplemented", value.name())
                || parameters.parts.iter().any(|given| given.hash == value.hash)
        }
        Kind::Other => value.parts.is_empty(),
        _ => value.is_literal(),
    }
}

/// Whether the method is there for other types to fill in.
fn is_abstract(function: &Item, unit: &Unit) -> bool {
    let class = &function.owner;
    let declared =
        function.value.attributes.iter().chain(&class.attributes).chain(class.part(0).walk());
    let is_heir = |item: &Item| {
        item.value.kind == Kind::Type
            && item.value.part(0).parts.iter().any(|base| base.name() == &*class.text)
    };
    let is_implemented = |item: &Item| item.name == function.name && item.owner.text != class.text;
    declared.into_iter().any(|word| listed(ABSTRACT, word.name()))
        || !class.is_missing()
            && class.attribute("impl").is_none()
            && (mentions("base abstract mixin interface", &class.text)
                || unit.items.iter().any(|item| is_heir(item) || is_implemented(item)))
}
