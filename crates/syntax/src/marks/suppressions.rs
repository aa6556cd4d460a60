//! Comments and attributes that turn a lint, type or coverage check off.

use truegreen_core::facts::{Mark, MarkKind};

use super::mark;
use crate::tree::{Kind, Node, term};
use crate::unit::Unit;
use crate::words::listed;

const WORDS: &str = "noqa nosec nolint nosonar nopmd";
/// How the longer directives start, without spaces and in lower case.
const PHRASES: &str = "ruff:noqa flake8:noqa type:ignore pyright:ignore ty:ignore pyre-ignore \
    mypy:ignore-errors mypy:disable-error-code pylint:disable pylint:skip-file pragma:nocover \
    pragma:nobranch eslint-disable oxlint-disable tslint:disable biome-ignore deno-lint-ignore \
    @ts-ignore @ts-nocheck @ts-expect-error istanbulignore c8ignore v8ignore node:coveragedisable \
    node:coverageignore lint:ignore lint:file-ignore revive:disable coverage-ignore \
    coverage:ignore checkstyle:off lcov_excl_line lcov_excl_start pragmawarningdisable \
    nullabledisable resharperdisable";
const ATTRIBUTES: &str = "allow expect coverage no_coverage SuppressWarnings SuppressFBWarnings \
    SuppressMessage UnconditionalSuppressMessage ExcludeFromCodeCoverage no_type_check";

pub(super) fn find(unit: &Unit) -> Vec<Mark> {
    let comments = unit.parsed.comments.iter().filter_map(|comment| {
        let before = unit.text.get(..comment.span.start)?.rsplit('\n').next()?;
        let key = directive(&comment.text, !before.trim().is_empty())?;
        // In a test, an expected type error is an assertion.
        let is_assertion = key.starts_with("@ts-expect-error") && unit.role.is_for_tests();
        (!is_assertion).then(|| (each_rule(&key), comment.span))
    });
    let attributes = unit.parsed.root.walk().flat_map(|node| match node.kind {
        Kind::Attributes => &node.parts,
        _ => &node.attributes,
    });
    let attributes = attributes
        .filter_map(|attribute| Some((each_lint(suppression(attribute)?), attribute.span)));
    let marks = comments.chain(attributes).flat_map(|(keys, span)| {
        keys.into_iter().map(move |key| mark(unit, MarkKind::Suppression, key, span))
    });
    marks.collect()
}

/// A directive for each rule that one lists, so that a list that is shortened or sorted is not new.
fn each_rule(directive: &str) -> Vec<String> {
    let list = directive.trim_end_matches(']');
    let first = list.split(',').next().unwrap_or_default();
    let start = first.rfind([' ', ':', '=', '[']).map_or(0, |at| at + 1);
    let (head, tail) = (&list[..start], &directive[list.len()..]);
    let rules: Vec<&str> = list[start..].split(',').map(str::trim).collect();
    if head.is_empty() || rules.iter().any(|rule| rule.is_empty() || rule.contains(' ')) {
        return vec![directive.to_owned()];
    }
    rules.into_iter().map(|rule| format!("{head}{rule}{tail}")).collect()
}

/// The same for an attribute. Its `reason` is no lint.
fn each_lint(attribute: &Node) -> Vec<String> {
    let name = attribute.name();
    let lints = attribute.arguments().iter().filter(|lint| lint.kind == Kind::Name);
    let each: Vec<String> = lints.map(|lint| format!("{name}({})", lint.text)).collect();
    if listed("allow expect", name) && !each.is_empty() {
        each
    } else {
        vec![term(attribute).to_string()]
    }
}

/// The directive that a comment opens with. Prose that mentions one is no directive.
fn directive(comment: &str, follows_code: bool) -> Option<String> {
    let is_doc = comment.starts_with("///") || comment.starts_with("//!");
    // After code, each further `#` may start another directive.
    let segments = comment.split(|c| c == '#' && comment.starts_with('#') && follows_code);
    let texts =
        segments.map(|segment| segment.trim_matches(['/', '*', '#', ' ', '\t', '\r', '\n']));
    let text =
        texts.into_iter().find(|text| !is_doc && is_directive(text, comment.starts_with("//")))?;
    let words = text.split_whitespace().take_while(|word| !matches!(*word, "--" | "//"));
    Some(words.collect::<Vec<_>>().join(" "))
}

fn is_directive(text: &str, is_line_comment: bool) -> bool {
    let text = text.to_ascii_lowercase();
    let first_word =
        text.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
    let squeezed: String = text.split_whitespace().collect();
    let is_phrase = PHRASES.split_ascii_whitespace().any(|known| squeezed.starts_with(known));
    // ESLint reads a bare `eslint-disable` only in a block comment.
    let is_idle = is_line_comment && first_word == "eslint-disable"
        || squeezed.ends_with("ignorestop")
        || squeezed.ends_with("ignoreend");
    let is_setting = first_word == "eslint" && !is_line_comment && turns_a_rule_off(&squeezed);
    (is_phrase || is_setting || listed(WORDS, first_word)) && !is_idle
}

/// Whether ESLint's inline settings, such as `eslint curly: 2, eqeqeq: "off"`, turn a rule off.
fn turns_a_rule_off(settings: &str) -> bool {
    // What stands in braces is an option of a rule, and not its severity.
    let outside = settings.split('}').filter_map(|part| part.split('{').next());
    outside.flat_map(|part| part.split(':').skip(1)).any(|value| {
        let mut words =
            value.trim_start_matches(['[', '"', '\'']).split(|c: char| !c.is_alphanumeric());
        matches!(words.next(), Some("off" | "0"))
    })
}

fn suppression(attribute: &Node) -> Option<&Node> {
    match attribute.name() {
        "cfg_attr" => attribute.arguments().iter().skip(1).find_map(suppression),
        name => listed(ATTRIBUTES, name).then_some(attribute),
    }
}
