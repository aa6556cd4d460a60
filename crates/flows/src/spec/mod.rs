//! Specs: what a feature must do, in six sections, the last of which lists its acceptance criteria.
//!
//! Any Markdown file can be read as a spec. Only one that `refine` writes must be complete.

mod criteria;
mod locate;
mod name;
mod outline;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub(crate) use self::criteria::unmarked;
pub(crate) use self::locate::{Located, locate};
pub(crate) use self::name::{next_path, slug, split_name};
use self::outline::{Kind, Outline};
use crate::phrasing::one_line;

/// The folder that holds a project's specs.
pub(crate) const FOLDER: &str = "specs";

const SUMMARY: &str = "Summary";
const CRITERIA: &str = "Acceptance Criteria";

/// The sections of a complete spec, in order.
pub(crate) const SECTIONS: [&str; 6] =
    [SUMMARY, "Inputs", "Outputs", "Behavior", "Examples", CRITERIA];

/// What a feature must do, from a file or from a few words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spec {
    /// Lower-case words joined by hyphens, fit for a file or a branch: `char-freq`.
    pub name: String,
    /// From the project's root; absolute for a file outside it; `None` for a description.
    pub path: Option<String>,
    /// All of it, with plain line ends.
    pub text: String,
    /// The first paragraph of the Summary, or else of the text, on one line.
    pub summary: String,
    /// Empty where the text has no Acceptance Criteria section.
    pub criteria: Vec<Criterion>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Criterion {
    /// Unique within the spec: the author's own number where each has one, or else its place.
    pub number: u32,
    /// On one line, without its number.
    pub text: String,
}

/// Why a spec cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct SpecError {
    pub message: String,
    pub hint: String,
}

impl SpecError {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}

impl From<SpecError> for crate::Error {
    fn from(SpecError { message, hint }: SpecError) -> Self {
        Self::new("spec", message, hint)
    }
}

impl Spec {
    /// Reads the text of the file at `path`.
    pub(crate) fn parse(path: &str, text: &str) -> Result<Self, SpecError> {
        let text = tidy(text);
        let outline = Outline::of(&text);
        if outline.blocks().iter().all(|block| block.is_heading()) {
            return Err(SpecError::new(format!("{path} is empty"), "describe the feature in it"));
        }
        if let Some(line) = outline.unclosed_over(CRITERIA) {
            return Err(SpecError::new(
                format!(
                    "{path}:{line}: a code block or comment is never closed, and hides the {CRITERIA}"
                ),
                "close it",
            ));
        }
        let mut spec = Self::outlined(text, &outline);
        if spec.criteria.is_empty() && outline.section(CRITERIA).is_some() {
            return Err(SpecError::new(
                format!("{path}: the section \"{CRITERIA}\" lists nothing"),
                "add a numbered line for each thing that must hold",
            ));
        }
        spec.name = name::of_file(path).or_else(|| slug(outline.title()?)).unwrap_or(spec.name);
        spec.path = Some(path.to_owned());
        Ok(spec)
    }

    /// Takes a description, with or without `name:` before it, in place of a file.
    pub(crate) fn described(description: &str) -> Self {
        let (name, rest) = split_name(description);
        let text = tidy(rest);
        let outline = Outline::of(&text);
        let spec = Self::outlined(text, &outline);
        // What stands before the colon may be all that says which function is meant.
        Self { name: name.unwrap_or(spec.name), text: tidy(description.trim()), ..spec }
    }

    fn outlined(text: String, outline: &Outline) -> Self {
        let section = outline.section(SUMMARY).unwrap_or_default();
        let mut blocks = section.into_iter().chain(outline.blocks());
        let first = blocks.find(|block| matches!(block.kind, Kind::Paragraph | Kind::Item));
        let summary = one_line(first.map_or(&text, |block| unmarked(&block.text)));
        Self {
            name: name::of_summary(&summary),
            path: None,
            criteria: criteria::read(&outline.section(CRITERIA).unwrap_or_default()),
            summary,
            text,
        }
    }

    /// What keeps this from being a complete spec, a sentence for each fault.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let outline = Outline::of(&self.text);
        let gap = |title: &&str| match outline.section(title) {
            None => Some(format!("the section \"{title}\" is missing")),
            Some(blocks) if blocks.iter().all(|block| block.is_placeholder()) => {
                Some(format!("the section \"{title}\" is empty"))
            }
            Some(_) => None,
        };
        SECTIONS.iter().filter_map(gap).collect()
    }
}

/// Plain line ends and spaces, and none of the characters that a terminal would obey.
fn tidy(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let text = truegreen_core::plain(&text.replace(['\u{feff}', '\u{200b}'], ""));
    text.trim_matches('\n').lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
