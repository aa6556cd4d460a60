//! Paths as strings, without losing those that are not UTF-8.

use std::path::{MAIN_SEPARATOR, Path};

/// A byte that is not UTF-8 is kept as this private-use code point plus its value.
const ESCAPES: u32 = 0x10_FF00;
/// Of the four that any code point of their plane has in UTF-8.
const ESCAPES_FIRST_BYTE: u8 = 0xF4;

pub fn from_bytes(bytes: &[u8]) -> String {
    let mut path = String::with_capacity(bytes.len());
    let escaped = |byte: &u8| char::from_u32(ESCAPES + u32::from(*byte));
    for chunk in bytes.utf8_chunks() {
        let mut rest = chunk.valid();
        // One of those code points that is really there would come back as a single byte.
        while let Some(at) = rest.bytes().position(|byte| byte == ESCAPES_FIRST_BYTE) {
            path.push_str(&rest[..at]);
            path.extend(rest.as_bytes()[at..at + 4].iter().filter_map(escaped));
            rest = &rest[at + 4..];
        }
        path.push_str(rest);
        path.extend(chunk.invalid().iter().filter_map(escaped));
    }
    path
}

pub fn to_bytes(path: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(path.len());
    for character in path.chars() {
        match raw_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// The byte that a character of a path stands for, if that is not UTF-8.
pub fn raw_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(ESCAPES)?).ok().filter(|byte| !byte.is_ascii())
}

/// With forward slashes on every system. A step gets its bytes back, in variables and quoted words.
pub fn of(path: &Path) -> String {
    let text = from_bytes(path.as_os_str().as_encoded_bytes());
    if MAIN_SEPARATOR == '/' { text } else { text.replace(MAIN_SEPARATOR, "/") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn bytes_that_are_not_utf8_survive() {
        let bytes = b"caf\xE9/\xC3\xA9\n.txt";
        assert_eq!(super::to_bytes(&super::from_bytes(bytes)), bytes);
    }

    #[test]
    fn a_name_that_holds_one_of_our_escapes_keeps_it() {
        let bytes = "a\u{10FFA1}é".as_bytes();
        assert_eq!(super::to_bytes(&super::from_bytes(bytes)), bytes);
    }
}
