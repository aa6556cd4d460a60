//! Reads a short reply. Every word of it must be known, so that no condition or request is passed over.

use super::closing::words;
use crate::Scope;
use crate::front_matter::is_name;

const LONGEST: usize = 300;

/// Any other mark may change the sense, as a question mark or a thumb does.
const PUNCTUATION: &str = ",.;:!-–—\"'’“”`*";

const YES: &str = "yes|y|yep|yeah|yup|sure|go ahead|do it|please do|approve|approved|i approve|sounds good|of course";
const NO: &str = "no|n|nope|nah|no need|dont|reject|skip|dont do it|not needed";
const IDLE: &str = "please|thanks|thank you|ok|okay|but|and|just|only|then|instead|it|that|this|the|a|as|as is|as proposed|skill|one|make";
const ALL: &str = "both|to both|both of them|all|to all|all of them";
const PROJECT: &str = "project|project-local|project local|local|locally|project scope|keep it local|for this project|in this project|for this repo";
const GLOBAL: &str = "global|globally|global scope|personal|keep it global|for all projects";
const RENAME: &str = "call it|name it|rename it|rename it to|rename to|called|named";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Meaning {
    Yes,
    No,
    Nothing,
    All,
    /// One of several things that were asked about.
    Pick(usize),
    Scope(Scope),
    /// The next word is a name.
    Rename,
    Name(String),
}

pub(super) struct Reading {
    pub answer: Option<bool>,
    meanings: Vec<Meaning>,
}

/// Whether a reply is a yes or a no and nothing more.
pub fn plain_answer(reply: &str) -> Option<bool> {
    let reading = Reading::of(reply, [])?;
    reading.answer.filter(|_| reading.name().is_none() && reading.scope().is_none())
}

pub(super) fn phrases(list: &str, meaning: Meaning) -> impl Iterator<Item = (String, Meaning)> {
    list.split('|')
        .filter(|words| !words.is_empty())
        .map(move |words| (words.to_owned(), meaning.clone()))
}

impl Reading {
    /// `None` if the reply has a word that is neither usual nor among `own`, or contradicts itself.
    pub(super) fn of(
        reply: &str,
        own: impl IntoIterator<Item = (String, Meaning)>,
    ) -> Option<Self> {
        let is_plain =
            |c: char| c.is_alphanumeric() || c.is_whitespace() || PUNCTUATION.contains(c);
        (reply.len() <= LONGEST && reply.chars().all(is_plain)).then_some(())?;
        let usual = [
            (YES, Meaning::Yes),
            (NO, Meaning::No),
            (IDLE, Meaning::Nothing),
            (ALL, Meaning::All),
            (PROJECT, Meaning::Scope(Scope::Project)),
            (GLOBAL, Meaning::Scope(Scope::Global)),
            (RENAME, Meaning::Rename),
        ];
        let known = usual.into_iter().flat_map(|(list, meaning)| phrases(list, meaning)).chain(own);
        let known: Vec<_> = known.map(|(phrase, meaning)| (words(&phrase), meaning)).collect();

        let words = words(&reply.to_lowercase().replace("do not", "dont"));
        let (mut rest, mut meanings) = (&words[..], Vec::new());
        while let Some(next) = rest.first() {
            let fitting =
                known.iter().filter(|(phrase, _)| !phrase.is_empty() && rest.starts_with(phrase));
            let (length, meaning) = match meanings.pop_if(|last| *last == Meaning::Rename) {
                Some(_) if is_name(next) && next != "off" => (1, Meaning::Name(next.clone())),
                Some(_) => return None,
                None => fitting
                    .map(|(phrase, meaning)| (phrase.len(), meaning.clone()))
                    .max_by_key(|(length, _)| *length)?,
            };
            rest = &rest[length..];
            meanings.push(meaning);
        }
        let mut reading = Self { answer: None, meanings };
        let (yes, no) = (reading.has(&Meaning::Yes), reading.has(&Meaning::No));
        let has_both_scopes = [Scope::Project, Scope::Global]
            .iter()
            .all(|scope| reading.has(&Meaning::Scope(*scope)));
        reading.answer = (yes || no).then_some(yes);
        (!(yes && no || has_both_scopes || reading.has(&Meaning::Rename))).then_some(reading)
    }

    pub(super) fn has(&self, meaning: &Meaning) -> bool {
        self.meanings.contains(meaning)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.meanings.iter().find_map(|meaning| match meaning {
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
