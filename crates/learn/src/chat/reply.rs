//! Reads a short reply. Every word of it must be known, so that no condition or request is passed over.

use super::closing::words;
use super::phrases::{self, Meaning, Phrase};
use crate::Scope;
use crate::front_matter::is_name;

const LONGEST: usize = 300;

/// Any other mark may change the sense, as a question mark or a thumb that points down does.
const PUNCTUATION: &str = ",.;:!-–—\"'’“”`*👍";
const QUOTES: [char; 4] = ['"', '\'', '“', '`'];

/// What follows "call it" in a sentence that gives no name.
const NO_NAMES: [&str; 9] =
    ["a", "anything", "later", "off", "something", "that", "the", "this", "whatever"];

pub(super) struct Reading {
    pub answer: Option<bool>,
    meanings: Vec<Meaning>,
}

/// Whether a reply is a yes or a no and nothing more.
pub fn plain_answer(reply: &str) -> Option<bool> {
    Reading::of(reply, &phrases::usual())?.answer
}

impl Reading {
    /// `None` if the reply has a word that is not `known`, trails off, or can be read in two ways.
    pub(super) fn of(reply: &str, known: &[Phrase]) -> Option<Self> {
        let is_plain =
            |c: char| c.is_alphanumeric() || c.is_whitespace() || PUNCTUATION.contains(c);
        (reply.len() <= LONGEST && reply.chars().all(is_plain) && !reply.contains(".."))
            .then_some(())?;
        let reply = reply.to_lowercase().replace("do not", "dont");
        let mut reading = Self { answer: None, meanings: meanings(&reply, known)? };
        let yes = reading.has(&Meaning::Yes);
        let no = reading.has(&Meaning::No) || reading.has(&Meaning::Dont);
        // A plain word may not have been meant as a name, so it is shown before it is saved.
        let is_sure = reading.name().is_none_or(|name| looks_like_a_name(name, &reply));
        reading.answer = ((yes || no) && is_sure).then_some(yes);
        (!(yes && no) && reading.hangs_together()).then_some(reading)
    }

    fn hangs_together(&self) -> bool {
        use Meaning::{All, And, But, Dont, Instead, No, Pick, Rename};
        let picks = self.meanings.iter().any(|meaning| matches!(meaning, Pick(_)));
        let revises = self.name().is_some() || self.scope().is_some();
        let doubts = [
            // "yes, but"
            matches!(self.meanings.last(), Some(And | But | Rename { .. })),
            // "all but triage"
            picks && self.has(&All),
            self.meanings.windows(2).any(|pair| matches!(pair, [But, Pick(_)])),
            // "no, just triage"
            picks && self.has(&No) && !self.has(&Dont),
            // "don't make it global"
            revises && self.has(&Dont),
            // "save that instead"
            !revises && self.has(&Instead),
            [Scope::Project, Scope::Global].iter().all(|scope| self.has(&Meaning::Scope(*scope))),
        ];
        !doubts.contains(&true)
    }

    pub(super) fn has(&self, meaning: &Meaning) -> bool {
        self.meanings.contains(meaning)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.meanings.iter().rev().find_map(|meaning| match meaning {
            Meaning::Name(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub(super) fn scope(&self) -> Option<Scope> {
        [Scope::Project, Scope::Global].into_iter().find(|scope| self.has(&Meaning::Scope(*scope)))
    }

    /// Whether it asks for another name, or another scope than `proposed`.
    pub(super) fn revises(&self, proposed: Scope) -> bool {
        self.name().is_some() || self.scope().is_some_and(|scope| scope != proposed)
    }
}

/// Takes the longest phrase that fits, again and again.
fn meanings(reply: &str, known: &[Phrase]) -> Option<Vec<Meaning>> {
    let words = words(reply);
    let (mut rest, mut meanings) = (&words[..], Vec::new());
    while let Some(next) = rest.first() {
        if let Some(&Meaning::Rename { is_explicit }) = meanings.last() {
            let may_be = is_explicit && !NO_NAMES.contains(&next.as_str());
            (is_name(next) && (may_be || looks_like_a_name(next, reply))).then_some(())?;
            meanings.push(Meaning::Name(next.clone()));
            rest = &rest[1..];
            continue;
        }
        let fitting =
            known.iter().filter(|(phrase, _)| !phrase.is_empty() && rest.starts_with(phrase));
        let (phrase, meaning) = fitting.max_by_key(|(phrase, _)| phrase.len())?;
        meanings.push(meaning.clone());
        rest = &rest[phrase.len()..];
    }
    Some(meanings)
}

fn looks_like_a_name(word: &str, reply: &str) -> bool {
    word.contains('-') || QUOTES.iter().any(|quote| reply.contains(&format!("{quote}{word}")))
}
