//! What the user asked for: a name, a spec, and which files.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use truegreen_core::Profile;

use crate::phrasing::one_line;
use crate::spec::{self, slug};
use crate::{Error, Result};

pub(super) const BRANCH_PREFIX: &str = "feat/";
const LONGEST_TITLE: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The feature's. Without one, the spec or the current branch gives it, or the person does.
    pub name: Option<String>,
    /// A path or a short name. Without one, the spec is found by the feature's name.
    pub spec: Option<String>,
    /// Of the commit and the pull request.
    pub title: Option<String>,
    /// The branch to merge into, if not the repository's default.
    pub base: Option<String>,
    pub remote: Option<String>,
    /// Paths from the project's root, to commit although they would be left out.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub profile: Profile,
    /// Stands for the person's consent.
    pub yes: bool,
}

impl Options {
    /// Reads `NAME`, or `Spec path: PATH Feature name: NAME` with either part first or missing.
    pub fn from_words(words: &str) -> Self {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            truegreen_core::pattern(r"(?i)(?:^|\s)(?:(spec\s+path)|feature\s+name)\s*:")
        });
        let mut values = LABEL.split(words).map(|value| {
            let value = value.trim().trim_end_matches([',', ';']).trim_matches(['"', '\'', '`']);
            (!value.is_empty()).then(|| value.to_owned())
        });
        let mut options = Self { name: values.next().flatten(), ..Self::default() };
        for (label, value) in LABEL.captures_iter(words).zip(values) {
            let field = if label.get(1).is_some() { &mut options.spec } else { &mut options.name };
            *field = value.or(field.take());
        }
        let is_path = |name: &mut String| name.to_lowercase().ends_with(".md");
        options.spec = options.spec.or_else(|| options.name.take_if(is_path));
        options
    }

    /// The feature that `build` has made from `spec`.
    pub(crate) fn of_spec(spec: &spec::Spec) -> Self {
        Self { name: Some(spec.name.clone()), spec: spec.path.clone(), ..Self::default() }
    }

    pub(super) fn title(&self, name: &str) -> Result<String> {
        let Some(title) = &self.title else { return Ok(format!("feat: {name}")) };
        let title = one_line(&truegreen_core::plain(title));
        match title.chars().count() {
            1..=LONGEST_TITLE => Ok(crate::tokens::redact(&title)),
            _ => Err(Error::usage("the title must have 1 to 256 characters", "give another")),
        }
    }
}

/// As it was given, if a branch can be called that; else its words, joined by hyphens.
pub(super) fn feature_name(given: &str) -> Result<String> {
    static FIT: LazyLock<Regex> =
        LazyLock::new(|| truegreen_core::pattern(r"^[\p{L}\d]+([-_./][\p{L}\d]+)*$"));
    let name = given.trim().trim_start_matches(BRANCH_PREFIX);
    let is_fit = FIT.is_match(name) && name.len() <= 100 && !name.contains(".lock");
    is_fit.then(|| name.to_owned()).or_else(|| slug(name)).ok_or_else(|| {
        Error::usage(format!("{given:?} cannot name a feature"), "use letters, digits and hyphens")
    })
}
