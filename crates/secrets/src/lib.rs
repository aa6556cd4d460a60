//! Finds credentials in text, and takes them out.
//!
//! A finding says where a credential is and what kind it is. It never holds the value, so it is safe to print.

mod files;
mod labelled;
mod shapes;
mod value;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

pub use files::is_secret_file;

/// What stands in the place of a credential that was taken out.
pub const REDACTED: &str = "[REDACTED]";

/// A shorter exact value would also match ordinary words.
const SHORTEST_EXACT_VALUE: usize = 4;
const MOST_PASSES: usize = 8;

/// A credential in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// What it is, to follow "holds": `a GitHub token`.
    pub what: &'static str,
    pub proof: Proof,
    /// Counted from one.
    pub line: usize,
    /// The bytes of the value alone.
    pub span: Range<usize>,
}

/// Why a value is taken for a credential.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// It has an issuer's format, or is a private key.
    Shape,
    /// The text around it calls it one. Test fixtures do that too.
    Label,
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} holds {}", self.line, self.what)
    }
}

/// Every credential in `text`, in order. Placeholders and references to variables are none.
pub fn find(text: &str) -> Vec<Secret> {
    let shaped = shapes::find(text).map(|(span, what)| (span, what, Proof::Shape));
    let labelled = labelled::find(text).map(|(span, what)| (span, what, Proof::Label));
    let mut candidates: Vec<_> = shaped.chain(labelled).collect();
    candidates.sort_by_key(|(span, ..)| span.start);

    let mut found: Vec<Secret> = Vec::new();
    for (span, what, proof) in candidates {
        match found.last_mut() {
            Some(last) if span.start < last.span.end => {
                last.span.end = last.span.end.max(span.end);
                if (last.proof, proof) == (Proof::Label, Proof::Shape) {
                    (last.what, last.proof) = (what, proof);
                }
            }
            last => {
                let (from, line) = last.map_or((0, 1), |last| (last.span.start, last.line));
                let line = line + text[from..span.start].matches('\n').count();
                found.push(Secret { what, proof, line, span });
            }
        }
    }
    found
}

/// `text` with [`REDACTED`] in the place of every credential, and of every one of the `exact` values.
pub fn redact(text: &str, exact: &[&str]) -> String {
    redact_in_passes(text, exact, MOST_PASSES)
}

/// A value may stand between a label and another value, which shows only once it is gone. Where
/// that outlasts the passes, the rest of the text goes too.
fn redact_in_passes(text: &str, exact: &[&str], passes: usize) -> String {
    let (mut before, mut clean) = (Cow::Borrowed(text), redact_once(text, exact));
    for _ in 1..passes {
        if clean == before {
            return clean;
        }
        let next = redact_once(&clean, &[]);
        before = Cow::Owned(std::mem::replace(&mut clean, next));
    }
    match find(&clean).first() {
        Some(left) => clean[..left.span.start].to_owned() + REDACTED,
        None => clean,
    }
}

fn redact_once(text: &str, exact: &[&str]) -> String {
    let known =
        exact.iter().map(|value| value.trim()).filter(|value| value.len() >= SHORTEST_EXACT_VALUE);
    let known =
        known.flat_map(|value| text.match_indices(value)).map(|(at, value)| at..at + value.len());
    let mut spans: Vec<_> = find(text).into_iter().map(|secret| secret.span).chain(known).collect();
    spans.sort_by_key(|span| span.start);

    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        if span.start >= copied {
            clean.push_str(&text[copied..span.start]);
            clean.push_str(REDACTED);
        }
        copied = copied.max(span.end);
    }
    clean + &text[copied..]
}

#[cfg(test)]
mod tests;
