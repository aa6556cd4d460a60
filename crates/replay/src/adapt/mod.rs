//! Applies the change's renames and moves to the text of a base test, line for line.

mod go;
mod javascript;
mod missing;
mod names;
mod namespaces;
mod python;
mod rust;

pub(crate) use names::Renamings;

use crate::moves::Moves;
use crate::source::{Language, Source};
use crate::splice::Splices;

/// One file on its way into the replay tree.
pub(crate) struct Adapter<'a> {
    pub(crate) moves: &'a Moves<'a>,
    pub(crate) base: &'a str,
    pub(crate) replay: &'a str,
    /// The file as the change left it. It settles which uses of an old name mean something else.
    pub(crate) successor: Option<&'a Source>,
}

type Pass = fn(&Adapter, &Source) -> Splices;

impl Adapter<'_> {
    pub(crate) fn file(&self, text: &str) -> String {
        let imports: Pass = match Language::of_code(self.base) {
            Some(Language::Python) => python::follow,
            Some(Language::JavaScript) => javascript::follow,
            Some(Language::Rust) => rust::follow,
            Some(Language::Go) => go::follow,
            Some(Language::Java | Language::CSharp) => namespaces::follow,
            None => return text.to_owned(),
        };
        self.run([imports, names::rename], text)
    }

    /// The code of a Rust doctest, which sees its crate from outside.
    pub(crate) fn example(&self, code: &str) -> String {
        self.run([rust::follow_in_example, names::rename], code)
    }

    fn run(&self, passes: [Pass; 2], text: &str) -> String {
        passes.into_iter().fold(text.to_owned(), |text, pass| {
            match Source::parse(self.base, &text) {
                Some(source) => pass(self, &source).apply(&text),
                None => text,
            }
        })
    }
}
