//! Fits text and lists into messages.

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first `most` items, and then `more`'s words for the number of the others, if there are any.
pub(crate) fn first_few(
    mut items: impl Iterator<Item = String>,
    most: usize,
    more: impl FnOnce(usize) -> String,
) -> Vec<String> {
    let mut kept: Vec<String> = items.by_ref().take(most).collect();
    kept.extend(Some(items.count()).filter(|others| *others > 0).map(more));
    kept
}
