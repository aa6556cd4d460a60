//! Printing, as text or as JSON. A reader that has gone away never changes the exit code.
//!
//! Whatever is printed here may be the project's text, so none of it is left a command to a CI runner.

use std::io::Write;

use serde::Serialize;
use truegreen_ci::{Annotation, is_github_actions};
use truegreen_core::{SCHEMA, plain};
use truegreen_render::{json, without_commands};

use crate::documents::Versioned;
use crate::failure::{ErrorDocument, Failure, exit};

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub json: bool,
}

impl Output {
    pub(crate) fn show(self, document: &impl Serialize, text: impl FnOnce() -> String) {
        if self.json {
            print_json(document);
        } else {
            _ = writeln!(anstream::stdout(), "{}", without_commands(&text()));
        }
    }

    /// For a result that has no `schema` key of its own.
    pub(crate) fn show_versioned(self, content: &impl Serialize, text: impl FnOnce() -> String) {
        self.show(&Versioned { schema: SCHEMA, content }, text);
    }

    /// The runner reads both streams, so JSON can have its own.
    pub(crate) fn annotate(self, annotation: &Annotation) {
        if self.json {
            annotate(annotation);
        } else {
            _ = writeln!(std::io::stdout(), "{}", annotation.line());
        }
    }

    /// Tells of a failure, and returns its exit code.
    pub(crate) fn failure(self, failure: &Failure) -> u8 {
        if self.json {
            print_json(&ErrorDocument { schema: SCHEMA, error: failure });
        } else {
            tell(&format!(
                "truegreen: {}\n  hint: {}",
                plain(&failure.message),
                plain(&failure.hint)
            ));
        }
        if failure.exit == exit::NO_VERDICT && is_github_actions() {
            annotate(&Annotation::error(format!("{}\n{}", failure.message, failure.hint)));
        }
        failure.exit
    }
}

pub(crate) fn print_json(document: &impl Serialize) {
    _ = writeln!(std::io::stdout(), "{}", json(document));
}

/// Speaks to the person, apart from the command's result.
pub(crate) fn tell(text: &str) {
    _ = writeln!(anstream::stderr(), "{}", without_commands(text));
}

/// Speaks to the reader of a CI job, apart from the command's result.
pub(crate) fn annotate(annotation: &Annotation) {
    _ = writeln!(std::io::stderr(), "{}", annotation.line());
}
