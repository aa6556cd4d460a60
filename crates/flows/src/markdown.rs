//! Other people's text in Markdown for GitHub, where it must not link, mention or close anything.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{excerpt, plain};

use crate::spec::one_line;
use crate::tokens::redact;

/// Of each list, which keeps a body within GitHub's limit.
const MOST_ITEMS: usize = 20;

pub(crate) fn code(text: &str) -> String {
    // A squash merge may copy the body into a commit message, where code is no shelter.
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(#|\bGH-|/issues/|/pull/)([0-9])").expect("the pattern is valid")
    });
    let text = excerpt(&one_line(&redact(&plain(text))), 1);
    let text = REFERENCE.replace_all(&text, "$1\u{2060}$2");
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// One paragraph. GitHub acts even on escaped signs, so any word that is not plain becomes code.
pub(crate) fn prose(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?<open>\(?)`(?<code>[^`]+)`(?<close>[).,;:!?]*)(\s|$)|\S+"#)
            .expect("the pattern is valid")
    });
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"[\p{L}\p{M}\p{Po}&&[\p{L}\p{M}[:^ascii:]]][\p{L}\p{M}\d[\p{P}&&[:^ascii:]]]*(['-]\p{L}+)*";
        let pattern = format!(r#"^["(]?({word}|\d+([.,]\d+)*%?|[–—])[")]?[.,;:!?]?$"#);
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let text = redact(&plain(text));
    let words = WORD.captures_iter(&text).map(|found| match found.name("code") {
        Some(span) => format!("{}{}{}", &found["open"], code(span.as_str()), &found["close"]),
        None if PLAIN.is_match(&found[0]) => found[0].to_owned(),
        None => code(&found[0]),
    });
    Vec::from_iter(words).join(" ")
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
    let mut items: Vec<String> = items.collect();
    let more = items.split_off(items.len().min(MOST_ITEMS)).len();
    items.extend((more > 0).then(|| format!("and {more} more")));
    items.iter().flat_map(|item| ["- ", item, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    /// What GitHub would search for mentions and references, having found nothing but code beside it.
    fn live_text(markdown: &str) -> String {
        let texts = Parser::new_ext(markdown, Options::all()).filter_map(|event| match event {
            Event::Text(text) => Some(text.into_string()),
            Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => None,
            other => panic!("{markdown} holds {other:?}"),
        });
        texts.collect()
    }

    #[test]
    fn ordinary_words_and_code_read_as_they_were_written() {
        for text in [
            "Counts each character (well-formed UTF8), in 1.5 seconds; it's 100% done.",
            "Calls `count(text, 2)`, then (`sum`).",
            "Zählt Zeichen — 文字を数える、全部。",
        ] {
            assert_eq!(prose(text), text);
        }
    }

    #[test]
    fn a_quote_keeps_its_paragraphs_and_bullets_and_no_heading() {
        let text = "They catch:\r\n- a lost check\n  * `fee` of @you\n\n## Validation\n---\n";
        let quoted =
            "> They catch:\n> - a lost check\n> - `fee` of `@you`\n>\n> `##` Validation\n> `---`\n";
        assert_eq!(quote(text), quoted);
    }

    #[test]
    fn no_mix_of_signs_is_left_live() {
        let parts = [
            "@octocat",
            "fixes #12",
            "GH-12",
            "<img src=x>",
            "`",
            "``",
            "\\",
            "[a](b)",
            "&#64;a",
            "\n# ",
            "*",
            "(",
            " ",
            "https://a.example/o/r/issues/3",
            "<!--",
            "$x$",
            ":tada:",
            "|",
        ];
        for (first, second) in parts.iter().flat_map(|a| parts.iter().map(move |b| (a, b))) {
            for text in parts.map(|third| format!("{first}{second}{third}")) {
                for markdown in [format!("a {} b", prose(&text)), format!("a {} b", code(&text))] {
                    let is_live =
                        live_text(&markdown).contains(['@', '#', '<', '/', '-', '$', '`']);
                    assert!(!is_live && !markdown.contains("#1"), "{text:?} gives {markdown}");
                }
            }
        }
    }
}
