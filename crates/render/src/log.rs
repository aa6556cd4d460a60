//! Text for a CI job's log, whose runner obeys the commands that it finds there.

use truegreen_core::plain;

/// GitHub's older form, Azure's and TeamCity's, which count anywhere in a line.
pub(crate) const MARKERS: [&str; 3] = ["##", "##vso", "##teamcity"];

/// Puts a backslash into whatever a runner would take for a command: `::error` at the start of a
/// line, after any blanks and colours, and `##[error]` anywhere.
pub fn without_commands(text: &str) -> String {
    let is_unseen = |it: char| {
        it.is_whitespace() || matches!(it, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    let lines = text.split_inclusive('\n').map(|line| {
        match plain(line).trim_start_matches(is_unseen).starts_with("::") {
            true => line.replacen(':', "\\:", 1),
            false => line.to_owned(),
        }
    });
    MARKERS.iter().fold(lines.collect(), |text: String, marker| {
        text.replace(&format!("{marker}["), &format!("{marker}\\["))
    })
}
