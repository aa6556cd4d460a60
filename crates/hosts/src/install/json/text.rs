//! JSON with comments, edited as text, so that removing what was added gives back every byte.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::install::error::{Error, Result};
use crate::install::lines::{BOM, line_end};

/// Comments and trailing commas, which some hosts accept, and no other liberty.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A value, and where it is in the text.
#[derive(Default)]
pub(super) struct Spot {
    pub key: Option<String>,
    /// Where its key begins, or else the value itself.
    start: usize,
    pub range: Range<usize>,
    pub children: Vec<Spot>,
}

pub(super) struct Text<'a> {
    pub text: &'a str,
    /// `None` for a text of white space and comments alone.
    pub root: Option<Spot>,
    commas: Vec<usize>,
    comments: Vec<Range<usize>>,
}

impl Spot {
    fn of(node: &Node<'_>, shift: usize) -> Self {
        let children = match node {
            Node::Array(array) => array.elements.iter().map(|node| Self::of(node, shift)).collect(),
            Node::Object(object) => (object.properties.iter())
                .map(|property| Self {
                    key: Some(property.name.as_str().to_owned()),
                    start: property.start() + shift,
                    ..Self::of(&property.value, shift)
                })
                .collect(),
            _ => Vec::new(),
        };
        let range = node.start() + shift..node.end() + shift;
        Self { key: None, start: range.start, range, children }
    }

    /// Of two members with one key, hosts read the last.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.children.iter().rfind(|child| child.key.as_deref() == Some(key))
    }

    /// Each step is a key, or an index in an array.
    pub(super) fn descend(&self, steps: &[String]) -> Option<&Self> {
        steps.iter().try_fold(self, |spot, step| {
            spot.get(step).or_else(|| spot.children.get(step.parse::<usize>().ok()?))
        })
    }
}

impl<'a> Text<'a> {
    pub(super) fn parse(file: &Path, text: &'a str) -> Result<Self> {
        let body = text.strip_prefix(BOM).unwrap_or(text);
        let shift = text.len() - body.len();
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(body, &collect, &DIALECT).map_err(|error| {
            Error::at(file, body, error.range().start, error.kind().to_string())
        })?;
        let (mut commas, mut comments) = (Vec::new(), Vec::new());
        for token in parsed.tokens.unwrap_or_default() {
            let range = token.range.start + shift..token.range.end + shift;
            match token.token {
                Token::Comma => commas.push(range.start),
                Token::CommentLine(_) | Token::CommentBlock(_) => comments.push(range),
                _ => {}
            }
        }
        Ok(Self { text, root: parsed.value.map(|root| Spot::of(&root, shift)), commas, comments })
    }

    pub(super) fn value(&self, spot: &Spot) -> Value {
        jsonc_parser::parse_to_serde_value(&self.text[spot.range.clone()], &DIALECT)
            .unwrap_or_default()
    }

    pub(super) fn comments(&self, within: &Range<usize>) -> Vec<&'a str> {
        let inside = self.comments.iter().filter(|comment| within.contains(&comment.start));
        inside.map(|comment| self.text[comment.clone()].trim_end()).collect()
    }

    /// The text with `value` as the last member of `container`, laid out as its neighbours are.
    pub(super) fn appending(&self, container: &Spot, key: Option<&str>, value: &Value) -> String {
        let close = container.range.end - 1;
        let end = self.text[..close].trim_end().len();
        let last = container.children.last();
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let outer = self.indent_at(container.start);
        let own_line = last.filter(|last| self.begins_line(last.start));
        let indent = own_line.map_or_else(
            || format!("{outer}{}", self.unit()),
            |last| self.indent_at(last.start).to_owned(),
        );
        let newline = line_end(self.text);
        let spread = format!("{newline}{indent}{label}{}", self.spread(value, &indent));
        let member = if end == container.range.start + 1 && self.is_spread(container) {
            return self.splice(end..close, &format!("{spread}{newline}{outer}"));
        } else if own_line.is_some() || self.text[end..close].contains('\n') {
            spread
        } else {
            format!("{}{label}{value}", if last.is_some() { " " } else { "" })
        };
        match last {
            None => self.splice(end..end, &member),
            Some(last) if self.comma_within(last.range.end..close).is_some() => {
                self.splice(end..end, &format!("{member},"))
            }
            Some(last) => self.splice(
                last.range.end..end,
                &format!(",{}{member}", &self.text[last.range.end..end]),
            ),
        }
    }

    /// The text without one member of `container`, nor the comma and the space that came with it.
    pub(super) fn removing(&self, container: &Spot, member: &Spot) -> String {
        let mut start = self.text[..member.start].trim_end().len();
        let next = container.children.iter().find(|child| child.start > member.start);
        let previous = container.children.iter().rfind(|child| child.start < member.start);
        let after = member.range.end..next.map_or(container.range.end, |next| next.start);
        let comma = self
            .comma_within(after)
            .or_else(|| self.comma_within(previous?.range.end..member.start));
        // What follows on the member's line must not end up inside a line comment above it.
        let rest_of_line = self.text[member.range.end..].lines().next().unwrap_or_default();
        let follows_comment = (self.comments.iter())
            .any(|it| it.contains(&(start - 1)) && self.text[it.clone()].starts_with("//"));
        if follows_comment && !rest_of_line.trim_start_matches(',').trim().is_empty() {
            start = member.start;
        }
        let mut text = self.splice(start..member.range.end, "");
        if let Some(comma) = comma {
            text.remove(if comma < start { comma } else { comma - (member.range.end - start) });
        }
        text
    }

    pub(super) fn replacing(&self, spot: &Spot, value: &Value) -> String {
        let new = match self.text[spot.range.clone()].contains('\n') {
            true => self.spread(value, self.indent_at(spot.start)),
            false => value.to_string(),
        };
        self.splice(spot.range.clone(), &new)
    }

    pub(super) fn splice(&self, range: Range<usize>, new: &str) -> String {
        [&self.text[..range.start], new, &self.text[range.end..]].concat()
    }

    fn comma_within(&self, range: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|comma| range.contains(comma))
    }

    /// Whether an empty container is opened up over several lines: not in a file of one line.
    fn is_spread(&self, container: &Spot) -> bool {
        self.root.as_ref().is_some_and(|root| {
            root.start == container.start || self.text[root.range.clone()].contains('\n')
        })
    }

    fn line_before(&self, offset: usize) -> &'a str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }

    fn begins_line(&self, offset: usize) -> bool {
        self.line_before(offset) == self.indent_at(offset)
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.line_before(offset);
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of the file's indentation.
    fn unit(&self) -> &'a str {
        let members = self.root.iter().flat_map(|root| &root.children);
        members
            .map(|member| self.indent_at(member.start))
            .find(|indent| !indent.is_empty())
            .unwrap_or("  ")
    }

    fn spread(&self, value: &Value, indent: &str) -> String {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.unit().as_bytes());
        value
            .serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
            .expect("a value has only string keys");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", line_end(self.text)))
    }
}
