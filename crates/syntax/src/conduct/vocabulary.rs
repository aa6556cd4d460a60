//! What the name of an assertion or a matcher means, in any library.

use crate::words::{folded, listed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    Equal,
    Unequal,
    /// Equal to a number of decimal places, with this default.
    Rounded(i32),
    Near,
    NearRelative,
    True,
    False,
    Null,
    Present,
    Empty,
    Length,
    Resembles,
    Within,
    Above,
    Below,
    OfType,
    Raises,
    Message,
}

const VOCABULARY: &[(Meaning, &str)] = &[
    (
        Meaning::Equal,
        "be is eq eql equal equals equalto same sameas strictequal deepequal deepstrictequal \
         equalvalues exactly containsexactly arrayequals arrayequal iterableequals listequal \
         dictequal setequal tupleequal sequenceequal multilineequal countequal elementsmatch \
         equivalent equivalentto jsoneq equalerror matchinlinesnapshot",
    ),
    (Meaning::Unequal, "ne"),
    (Meaning::Rounded(7), "almostequal almostequals"),
    (Meaning::Near, "closeto approximately indelta absdiffeq"),
    (Meaning::NearRelative, "inepsilon allclose relativeeq"),
    (Meaning::True, "assert debugassert true truthy ok that"),
    (Meaning::False, "false falsy"),
    (Meaning::Null, "null nil none undefined nullvalue noerror iferror"),
    (Meaning::Present, "defined exist exists present error"),
    (Meaning::Empty, "empty"),
    (Meaning::Length, "len length lengthof size count"),
    (
        Meaning::Resembles,
        "contain contains containequal containsstring include includes match matches regex regexp \
         matchobject startswith startwith endswith endwith erroris erroras errorcontains subset \
         property",
    ),
    (Meaning::Within, "in oneof inrange between"),
    (
        Meaning::Above,
        "greater greaterthan greaterequal greaterorequal greaterthanorequal greaterthanorequalto \
         above least gt gte positive",
    ),
    (
        Meaning::Below,
        "less lessthan lessequal lessorequal lessthanorequal lessthanorequalto below most lt lte \
         negative",
    ),
    (Meaning::OfType, "a an instance instanceof instanceoftype type typeof oftype assignablefrom"),
    (
        Meaning::Raises,
        "raises raisesregex throw throws throwerror throwsexactly throwsasync throwsany \
         throwsexception throwsexceptionasync throwasync rejects panics",
    ),
    (Meaning::Message, "message messagecontaining withmessage withmessagecontaining"),
];

const PREFIXES: [&str; 13] = [
    "debugassert",
    "assert",
    "should",
    "to",
    "be",
    "have",
    "has",
    "are",
    "is",
    "does",
    "not",
    "deep",
    "must",
];

/// A matcher's meaning, and whether its name negates it.
pub(super) fn meaning(name: &str) -> Option<(Meaning, bool)> {
    let word = folded(name);
    let (mut rest, mut negated) = (word.as_str(), false);
    loop {
        if let Some((meaning, _)) = VOCABULARY.iter().find(|(_, words)| listed(words, rest)) {
            return Some((*meaning, negated));
        }
        if rest == "isnot" {
            return Some((Meaning::Unequal, negated));
        }
        let prefix = PREFIXES.iter().find(|prefix| rest.starts_with(**prefix))?;
        negated ^= *prefix == "not";
        rest = &rest[prefix.len()..];
    }
}
