//! What is wrong with one of the project files, where, and the likely fix.

use std::ops::Range;

use crate::CONFIG_FILE;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct ConfigError {
    pub file: &'static str,
    pub line: u32,
    pub message: String,
    pub hint: String,
}

pub(crate) fn line_of(text: &str, span: &Range<usize>) -> u32 {
    let before = &text.as_bytes()[..span.start.min(text.len())];
    before.iter().fold(1, |line, byte| line + u32::from(*byte == b'\n'))
}

/// Refuses a file in which a merge was left unfinished.
pub(crate) fn refuse_conflict(file: &'static str, text: &str) -> Result<(), ConfigError> {
    let is_marker = |line: &str| {
        let marker = line.split(' ').next().unwrap_or_default();
        matches!(marker, "<<<<<<<" | ">>>>>>>")
    };
    match text.lines().position(is_marker) {
        Some(index) => Err(ConfigError::new(
            file,
            index as u32 + 1,
            "the file holds merge-conflict markers",
            "resolve the conflict and remove the markers",
        )),
        None => Ok(()),
    }
}

/// The text with a line feed at each line's end, and no byte-order mark.
pub(crate) fn with_plain_lines(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Someone's own words, fit for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", truegreen_core::excerpt(text.trim(), 1))
}

impl ConfigError {
    pub(crate) fn new(
        file: &'static str,
        line: u32,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { file, line, message: message.into(), hint: hint.into() }
    }

    /// A name that is none of `known`, with the nearest as the hint.
    pub(crate) fn unknown(line: u32, what: &str, name: &str, known: &[&str]) -> Self {
        let likeness = |candidate: &&str| strsim::jaro_winkler(&name.to_lowercase(), candidate);
        let nearest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = match nearest.filter(|nearest| likeness(nearest) > 0.8) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        Self {
            file: CONFIG_FILE,
            line,
            message: format!("unknown {what} `{}`", truegreen_core::excerpt(name, 1)),
            hint,
        }
    }

    pub(crate) fn from_toml(text: &str, error: &toml::de::Error) -> Self {
        if let Err(conflict) = refuse_conflict(CONFIG_FILE, text) {
            return conflict;
        }
        let line = line_of(text, &error.span().unwrap_or_default());
        let message = error.message().trim();
        // serde's wording: unknown field `x`, expected one of `a`, `b`
        let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        let source_line = text.lines().nth(line as usize - 1).unwrap_or_default().trim();
        let hint = match quoted.as_slice() {
            [name, known @ ..] if message.starts_with("unknown field") => {
                return Self::unknown(line, "key", name, known);
            }
            [name, known @ ..] if message.starts_with("unknown variant") => {
                return Self::unknown(line, "value", name, known);
            }
            [name] if message.starts_with("missing field") => format!("add `{name} = \"…\"`"),
            _ => match usual_slip(message, source_line) {
                Some(hint) => hint.to_owned(),
                None => format!("correct this line: {}", truegreen_core::excerpt(source_line, 1)),
            },
        };
        Self::new(CONFIG_FILE, line, message.replace("missing field", "missing key"), hint)
    }
}

/// The fix, where the parser's message and the line show a slip that people often make.
fn usual_slip(message: &str, line: &str) -> Option<&'static str> {
    let wants_list = message.contains("expected a sequence");
    Some(match line {
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes: \"…\"",
        "[architecture.rule]" => "give each rule double brackets: [[architecture.rule]]",
        _ if line.starts_with('[') && wants_list => {
            "give each step double brackets: [[tier.NAME.step]]"
        }
        _ if line.starts_with("[[") && message.contains("invalid type") => {
            "give a tier single brackets and a name: [tier.NAME]"
        }
        _ if wants_list => "write a list: [\"…\"]",
        _ if message.contains("duplicate") => "keep one of the two",
        _ if message.contains("string") || has_bare_word(line) => {
            "put the whole value in quotes: \"…\""
        }
        _ => return None,
    })
}

fn has_bare_word(line: &str) -> bool {
    line.split_once('=').is_some_and(|(_, value)| value.trim().starts_with(char::is_alphabetic))
}
