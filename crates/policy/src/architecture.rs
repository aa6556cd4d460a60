//! The `[architecture]` table.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Value;
use truegreen_core::architecture::{Architecture, Boundary, Pattern};

use crate::ConfigError;
use crate::parse::Source;
use crate::schema::Spanned;

/// One pattern, or a list of them.
type Patterns = Option<Spanned<Value>>;

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [architecture]")]
pub(crate) struct RawArchitecture {
    /// Where no new import cycle may form, or `true` for the whole project.
    #[schemars(schema_with = "crate::schema::patterns")]
    #[schemars(extend("type" = ["boolean", "string", "array"]))]
    no_cycles: Patterns,
    /// What some files may not import.
    rule: Vec<Spanned<RawBoundary>>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [[architecture.rule]]")]
struct RawBoundary {
    /// The files that the rule applies to. Required.
    #[schemars(schema_with = "crate::schema::patterns")]
    from: Patterns,
    /// Files of `from` that it leaves alone.
    #[schemars(schema_with = "crate::schema::patterns")]
    except: Patterns,
    /// Project files that they may not import.
    #[schemars(schema_with = "crate::schema::patterns")]
    deny: Patterns,
    /// All of the project that they may import, besides `from`. `[]` allows nothing else.
    #[schemars(schema_with = "crate::schema::patterns")]
    only: Patterns,
    /// Outside packages that they may not import, the standard library's included.
    #[schemars(schema_with = "crate::schema::patterns")]
    deny_packages: Patterns,
    /// Shown with each finding.
    reason: Option<String>,
}

impl Source<'_> {
    pub(crate) fn architecture(&self, raw: &RawArchitecture) -> Result<Architecture, ConfigError> {
        let no_cycles = match raw.no_cycles.as_ref().and_then(|value| value.get_ref().as_bool()) {
            Some(true) => vec![Pattern::of_paths("**").expect("it is a glob")],
            Some(false) => Vec::new(),
            None => self.patterns(&raw.no_cycles, Pattern::of_paths)?,
        };
        let rules = raw.rule.iter().map(|rule| self.boundary(rule));
        Ok(Architecture { rules: rules.collect::<Result<_, _>>()?, no_cycles })
    }

    fn boundary(&self, table: &Spanned<RawBoundary>) -> Result<Boundary, ConfigError> {
        let raw = table.get_ref();
        let paths = |patterns| self.patterns(patterns, Pattern::of_paths);
        let rule = Boundary {
            from: paths(&raw.from)?,
            except: paths(&raw.except)?,
            deny: paths(&raw.deny)?,
            only: raw.only.is_some().then(|| paths(&raw.only)).transpose()?,
            deny_packages: self.patterns(&raw.deny_packages, Pattern::of_packages)?,
            reason: raw.reason.clone().filter(|reason| !reason.trim().is_empty()),
        };
        let refusal = |lack: &str, hint| Err(self.error(table, format!("this rule {lack}"), hint));
        if rule.from.is_empty() {
            refusal("applies to no files", "add `from = \"…\"`")
        } else if rule.deny.is_empty() && rule.only.is_none() && rule.deny_packages.is_empty() {
            refusal("forbids nothing", "add `deny`, `only` or `deny_packages`")
        } else {
            Ok(rule)
        }
    }

    fn patterns(
        &self,
        raw: &Patterns,
        compile: fn(&str) -> Result<Pattern, globset::Error>,
    ) -> Result<Vec<Pattern>, ConfigError> {
        let Some(raw) = raw else { return Ok(Vec::new()) };
        let refusal = |message| self.error(raw, message, "write a pattern such as \"src/web/**\"");
        let pattern = |value: &Value| match value.as_str().map(str::trim) {
            None | Some("") => Err(refusal(format!("{value} is not a pattern"))),
            Some(text) if text.starts_with(['/', '~']) || text.split('/').any(|it| it == "..") => {
                let message = format!("`{text}` is outside the project");
                Err(self.error(raw, message, "give a path from the project's root"))
            }
            Some(text) if text.starts_with('!') => {
                let message = format!("`{text}` is negated, which a pattern cannot be");
                Err(self.error(raw, message, "use a rule's `except` or `only`"))
            }
            Some(text) if text.contains('\\') => {
                Err(self.error(raw, format!("`{text}` has a backslash"), "part folders with `/`"))
            }
            Some(text) => compile(text).map_err(|error| refusal(error.to_string())),
        };
        match raw.get_ref() {
            Value::Array(values) => values.iter().map(pattern).collect(),
            value => Ok(vec![pattern(value)?]),
        }
    }
}
