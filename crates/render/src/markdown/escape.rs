//! Other people's text in Markdown for GitHub, where it must not link, mention or close anything.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{excerpt, plain};

use crate::log::without_commands;

/// One line, as a code span that nothing in `text` can close.
pub fn code(text: &str) -> String {
    // A squash merge may copy the body into a commit message, where code is no shelter.
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| truegreen_core::pattern(r"(?i)(#|\bGH-|/issues/|/pull/)([0-9])"));
    let text = excerpt(&Vec::from_iter(plain(text).split_whitespace()).join(" "), 1);
    let text = REFERENCE.replace_all(&text, "$1\u{2060}$2");
    let fence = "`".repeat(longest_run_of_ticks(&text) + 1);
    let gap = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    without_commands(&format!("{fence}{gap}{text}{gap}{fence}"))
}

/// One paragraph. GitHub acts even on escaped signs, so any word that is not plain becomes code.
pub fn prose(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        truegreen_core::pattern(r#"(?<open>\(?)`(?<code>[^`]+)`(?<close>[).,;:!?]*)(\s|$)|\S+"#)
    });
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"[\p{L}\p{M}\p{Po}&&[\p{L}\p{M}[:^ascii:]]][\p{L}\p{M}\d[\p{P}&&[:^ascii:]]]*(['-]\p{L}+)*";
        let pattern = format!(r#"^["(]?({word}|[+-]?\d+([.,]\d+)*%?|[–—])[")]?[.,;:!?]?$"#);
        truegreen_core::pattern(&pattern)
    });
    let text = plain(text);
    let words = WORD.captures_iter(&text).map(|found| match found.name("code") {
        Some(span) => format!("{}{}{}", &found["open"], code(span.as_str()), &found["close"]),
        None if PLAIN.is_match(&found[0]) => found[0].to_owned(),
        None => match found[0].strip_suffix(',').filter(|word| !word.is_empty()) {
            Some(word) => code(word) + ",",
            None => code(&found[0]),
        },
    });
    Vec::from_iter(words).join(" ")
}

/// A code block that nothing in `text` can close.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}
