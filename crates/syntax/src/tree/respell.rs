//! Valid TypeScript that its grammar misreads, put in words of the same length that it reads.

use std::borrow::Cow;

const MODULE_TYPE: &str = "<typeof import(";
const TYPE_EXPORT: &str = "export type *";

/// Positions stay as they are, so a node's text is still taken from `source`.
pub(super) fn for_the_grammar(source: &str) -> Cow<'_, str> {
    if !source.contains(MODULE_TYPE) && !source.contains(TYPE_EXPORT) {
        return Cow::Borrowed(source);
    }
    let mut text = source.replace(TYPE_EXPORT, "export      *");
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
