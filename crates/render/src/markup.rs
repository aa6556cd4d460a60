//! The project's text in HTML and XML.

use truegreen_core::plain;

use crate::log::defused;

/// For an element's content or a quoted attribute, and for a log into which the file is printed.
pub(crate) fn escaped(text: &str) -> String {
    let mut markup = String::with_capacity(text.len());
    for character in plain(text).chars() {
        match character {
            '&' => markup.push_str("&amp;"),
            '<' => markup.push_str("&lt;"),
            '>' => markup.push_str("&gt;"),
            '"' => markup.push_str("&quot;"),
            '\'' => markup.push_str("&#39;"),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => markup.push(char::REPLACEMENT_CHARACTER),
            _ => markup.push(character),
        }
    }
    defused(markup, |sign| format!("&#{};", u32::from(sign)))
}
