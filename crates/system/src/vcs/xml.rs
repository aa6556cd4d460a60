//! The XML that Subversion and Darcs answer in.

use std::collections::HashMap;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::Program;
use crate::Result;

#[derive(Default)]
pub(super) struct Element {
    name: String,
    attributes: HashMap<String, String>,
    pub text: String,
    children: Vec<Element>,
}

impl Program {
    /// The root element of what the program prints.
    pub(super) fn xml(&self, arguments: &[&str]) -> Result<Element> {
        let text = self.text(arguments)?;
        parse(&text).ok_or_else(|| self.puzzled(arguments, &text))
    }
}

impl Element {
    /// Empty if it is absent.
    pub(super) fn get(&self, attribute: &str) -> &str {
        self.attributes.get(attribute).map_or("", String::as_str)
    }

    /// The outermost elements of that name within this one, in order.
    pub(super) fn all(&self, name: &str) -> Vec<&Self> {
        let within = |child| if Self::is(child, name) { vec![child] } else { child.all(name) };
        self.children.iter().flat_map(within).collect()
    }

    fn is(&self, name: &str) -> bool {
        self.name == name
    }

    /// The text of the first of them.
    pub(super) fn text_of(&self, name: &str) -> &str {
        self.all(name).first().map_or("", |found| &found.text)
    }

    fn of(tag: &BytesStart<'_>) -> Self {
        let attributes = tag
            .attributes()
            .flatten()
            .map(|attribute| (attribute.key.into_inner().to_owned(), unescaped(&attribute.value)));
        let name = tag.name().into_inner().to_owned();
        Self { name, attributes: attributes.collect(), ..Self::default() }
    }
}

fn unescaped(raw: &str) -> String {
    unescape(raw).unwrap_or(raw.into()).into_owned()
}

/// `None` for a document that is malformed or cut off.
pub(super) fn parse(text: &str) -> Option<Element> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), Vec::<Element>::new());
    loop {
        let start = reader.buffer_position() as usize;
        let closed = match reader.read_event().ok()? {
            Event::Start(tag) => {
                open.push(Element::of(&tag));
                continue;
            }
            Event::Empty(tag) => Element::of(&tag),
            Event::End(_) => open.pop()?,
            Event::Eof => return None,
            _ => {
                let raw = text.get(start..reader.buffer_position() as usize)?;
                open.last_mut().into_iter().for_each(|it| it.text.push_str(&unescaped(raw)));
                continue;
            }
        };
        match open.last_mut() {
            Some(parent) => parent.children.push(closed),
            None => return Some(closed),
        }
    }
}
