//! Valid code that its grammar misreads, put in words of the same length that it reads.

use std::borrow::Cow;

const MODULE_TYPE: &str = "<typeof import(";
/// TypeScript's export of all types, and Rust's macro whose name later became a keyword.
const WORDS: [(&str, &str); 2] = [("export type *", "export      *"), ("try!(", "tri!(")];

/// Positions stay as they are, so a node's text is still taken from `source`.
pub(super) fn for_the_grammar(source: &str) -> Cow<'_, str> {
    if !source.contains(MODULE_TYPE) && WORDS.iter().all(|(word, _)| !source.contains(word)) {
        return Cow::Borrowed(source);
    }
    let mut text = WORDS.iter().fold(source.to_owned(), |text, (old, new)| text.replace(old, new));
    // `importActual<typeof import("a")>("a")` is otherwise read as two comparisons.
    for (start, _) in source.match_indices(MODULE_TYPE) {
        let open = start + MODULE_TYPE.len() - 1;
        let argument = source[open..].split_inclusive([')', '\n', '<']).next().unwrap_or_default();
        if argument.ends_with("')") || argument.ends_with("\")") {
            text.replace_range(open..open + argument.len(), &"_".repeat(argument.len()));
        }
    }
    Cow::Owned(text)
}
