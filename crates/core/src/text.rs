//! Small helpers for text that every crate needs to treat alike.

use regex::Regex;

/// A hex digest of the fields. Each is length-prefixed, so no two lists share one.
pub fn digest<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> String {
    let mut hasher = blake3::Hasher::new();
    for field in fields {
        let bytes = field.as_ref();
        hasher.update(&(bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a.py", or "a.py and 2 more files".
pub fn some_files(paths: &[impl AsRef<str>]) -> String {
    match paths {
        [] => String::new(),
        [only] => only.as_ref().to_owned(),
        [first, more @ ..] => format!("{} and {}", first.as_ref(), count(more.len(), "more file")),
    }
}

/// Compiles a regular expression that is written in our own source.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Decodes a file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark.
/// `None` for binary content.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = body.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    let text = match bytes {
        [0xFF, 0xFE, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xFE, 0xFF, body @ ..] => utf16(body, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, body @ ..] | body => String::from_utf8_lossy(body).into_owned(),
    };
    (!text.contains('\0')).then_some(text)
}

/// Drops terminal escapes and control characters, and keeps line breaks and tabs.
pub fn plain(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(character) = chars.next() {
        match character {
            '\x1b' => match chars.next_if(|next| *next != '\n') {
                Some('[') => _ = chars.find(|c| ('@'..='~').contains(c)),
                Some(']') => {
                    while chars.next_if(|c| !matches!(c, '\x07' | '\x1b' | '\n')).is_some() {}
                }
                _ => {}
            },
            '\n' | '\t' => kept.push(character),
            // These reorder what a reader sees.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// The first lines of `text`, each of a length that fits a message, saying how many were left out.
pub fn excerpt(text: &str, most_lines: usize) -> String {
    const WIDTH: usize = 400;
    let text = plain(text);
    let lines: Vec<&str> = text.trim_matches('\n').trim_end().lines().collect();
    let clip = |line: &&str| match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.trim_end().to_owned(),
    };
    let mut kept: Vec<String> = lines.iter().take(most_lines).map(clip).collect();
    if lines.len() > most_lines {
        kept.push(format!("… {}", count(lines.len() - most_lines, "more line")));
    }
    kept.join("\n")
}

/// A revision's id, as messages give it. Only a hash can be cut and still name its revision.
pub fn short(rev: &str) -> &str {
    let is_hash = rev.len() > 10 && rev.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_hash { &rev[..7] } else { rev }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn field_boundaries_are_part_of_a_digest() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }

    #[test]
    fn marked_encodings_decode_like_plain_text() {
        assert_eq!(decode(b"\xEF\xBB\xBFa=1").as_deref(), Some("a=1"));
        assert_eq!(decode(b"\xFF\xFEa\0=\0").as_deref(), Some("a="));
        assert_eq!(decode(b"\xFE\xFF\0a\0=").as_deref(), Some("a="));
        assert_eq!(decode(b"a\0b"), None);
    }

    #[test]
    fn escapes_and_controls_are_dropped() {
        let noisy = "\x1b[31mred\x1b[0m\r\n\x1b]8;;http://x\x1b\\link\x07\x1b]0;title\x07!";
        assert_eq!(plain(noisy), "red\nlink!");
    }

    #[test]
    fn an_excerpt_says_what_it_left_out() {
        assert_eq!(excerpt("\na\nb\nc\nd\n", 2), "a\nb\n… 2 more lines");
    }
}
