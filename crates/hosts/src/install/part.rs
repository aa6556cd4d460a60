//! One thing that we install: a file of our own, or an entry in a file of the user's.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use super::draft::Draft;
use super::error::Result;
use super::stamp;

pub(super) trait Part {
    fn file(&self) -> &Path;
    /// What is in this part's place now, if anything.
    fn inspect(&self, draft: &Draft) -> Result<Option<Present>>;
    /// Called only where the place is free, or holds our unedited work.
    fn put(&self, draft: &mut Draft, program: &str) -> Result<()>;
    /// Called only where the place holds our unedited work.
    fn remove(&self, draft: &mut Draft) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Skill,
    Command,
    Subagent,
    Hooks,
    McpServer,
    GitHook,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Us,
    UsThenEdited,
    Others,
}

pub(super) struct Present {
    pub author: Author,
    pub version: Option<String>,
    /// The program that a hook or a server starts.
    pub program: Option<String>,
    /// The shell line of a hook.
    pub line: Option<String>,
}

impl Present {
    pub(super) fn by(author: Author) -> Self {
        Self { author, version: None, program: None, line: None }
    }
}

/// A part, and what it is there for.
pub(super) struct Item {
    pub kind: Kind,
    /// The skill that it comes with.
    pub skill: Option<&'static str>,
    pub part: Box<dyn Part>,
}

impl Item {
    pub(super) fn new(kind: Kind, part: impl Part + 'static) -> Self {
        Self { kind, skill: None, part: Box::new(part) }
    }

    /// What we wrote here, edited or not. A file that does not name us is not even parsed.
    pub(super) fn ours(&self, draft: &Draft) -> Result<Option<Present>> {
        if !draft.names_us(self.part.file()) {
            return Ok(None);
        }
        Ok(self.part.inspect(draft)?.filter(|present| present.author != Author::Others))
    }
}

/// A file that is wholly ours.
pub(super) struct Document {
    pub file: PathBuf,
    pub text: String,
}

impl Part for Document {
    fn file(&self) -> &Path {
        &self.file
    }

    fn inspect(&self, draft: &Draft) -> Result<Option<Present>> {
        Ok(draft.read_lossily(&self.file)?.map(|text| stamp::read(&text)))
    }

    fn put(&self, draft: &mut Draft, _: &str) -> Result<()> {
        let text = stamp::stamped(&self.text, &self.file);
        let words = |text: &str| text.split_whitespace().collect::<String>();
        match draft.read(&self.file)? {
            Some(old) if words(&old) == words(&text) => Ok(()),
            _ => draft.write(&self.file, text),
        }
    }

    fn remove(&self, draft: &mut Draft) -> Result<()> {
        draft.delete(&self.file)
    }
}
