//! Text for a CI job's log, whose runner obeys the commands that it finds there.

use serde::Serialize;
use truegreen_core::plain;

/// GitHub's older form, Azure's and TeamCity's, which count anywhere in a line.
const MARKERS: [&str; 3] = ["##", "##vso", "##teamcity"];

/// Puts a backslash into whatever a runner would take for a command: `::error` at the start of a
/// line, after any blanks and colours, and `##[error]` anywhere.
pub fn without_commands(text: &str) -> String {
    defused(text.to_owned(), |sign| format!("\\{sign}"))
}

/// Indented JSON that means the same, and holds nothing that a terminal or a runner would obey.
pub fn json(document: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(document).expect("documents have only string keys");
    let escape = |character: char| format!("\\u{:04x}", u32::from(character));
    let mut inert = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                inert.push_str(&escape(character));
            }
            _ => inert.push(character),
        }
    }
    defused(inert, escape)
}

/// Has `escape` write one sign of each command in another way.
pub(crate) fn defused(mut text: String, escape: impl Fn(char) -> String) -> String {
    if text.contains("::") {
        let lines = text.split_inclusive('\n').map(|line| match starts_a_command(line) {
            true => line.replacen(':', &escape(':'), 1),
            false => line.to_owned(),
        });
        text = lines.collect();
    }
    if text.contains("##") {
        for marker in MARKERS {
            text = text.replace(&format!("{marker}["), &format!("{marker}{}", escape('[')));
        }
    }
    text
}

fn starts_a_command(line: &str) -> bool {
    // A comparison that follows a locale may pass over these.
    let is_unseen = |it: char| matches!(it, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    line.contains("::")
        && plain(line)
            .trim_start_matches(|it: char| it.is_whitespace() || is_unseen(it))
            .starts_with("::")
}
