//! Other people's text in Markdown for GitHub, where it must not link, mention or close anything.

use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::excerpt;

pub(super) fn code(text: &str) -> String {
    let text = excerpt(&Vec::from_iter(text.split_whitespace()).join(" "), 1);
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or_default();
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// One paragraph. GitHub acts even on escaped signs, so any word that is not plain becomes code.
pub(super) fn prose(text: &str) -> String {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"^["(]?(\p{L}[\p{L}\d]*(['’-]\p{L}+)*|\d+([.,]\d+)*%?)[")]?[.,;:!?]?$"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let words = text.split_whitespace().map(|word| word.replace('`', ""));
    let words = words.filter(|word| !word.is_empty());
    Vec::from_iter(words.map(|word| if PLAIN.is_match(&word) { word } else { code(&word) }))
        .join(" ")
}
