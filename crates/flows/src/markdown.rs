//! Other people's text in Markdown for GitHub, where it must not link, mention or give away anything.

use truegreen_core::plain;
use truegreen_render::markdown;

use crate::phrasing::first_few;
use crate::tokens::redact;

/// Of each list, which keeps a body within GitHub's limit.
const MOST_ITEMS: usize = 20;

pub(crate) fn code(text: &str) -> String {
    markdown::code(&redact(&plain(text)))
}

pub(crate) fn prose(text: &str) -> String {
    markdown::prose(&redact(&plain(text)))
}

/// A block quote that keeps the lines and the bullets of `text`, and is otherwise as [`prose`].
pub(crate) fn quote(text: &str) -> String {
    // A secret can span lines.
    let text = redact(&plain(text));
    let lines = text.trim().lines().map(|line| match line.trim().split_once(' ') {
        Some(("-" | "*" | "•", item)) => format!("> - {}", prose(item)),
        _ => format!("> {}", prose(line)),
    });
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

/// The items are Markdown already.
pub(crate) fn list(items: impl Iterator<Item = String>) -> String {
    let items = first_few(items, MOST_ITEMS, |more| format!("and {more} more"));
    items.iter().flat_map(|item| ["- ", item, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_keeps_its_paragraphs_and_bullets_and_no_heading() {
        let text = "They catch:\r\n- a lost check\n  * `fee` of @you\n\n## Validation\n---\n";
        let quoted =
            "> They catch:\n> - a lost check\n> - `fee` of `@you`\n>\n> `##` Validation\n> `---`\n";
        assert_eq!(quote(text), quoted);
    }
}
