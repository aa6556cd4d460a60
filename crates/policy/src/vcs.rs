//! The `[vcs]` table: source control that is not built in.

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ConfigError;
use crate::parse::Source;
use crate::schema::Spanned;

const PRESETS: [&str; 3] = ["perforce", "pijul", "unity"];

/// What `export` is given, each with the names that people guess for it.
const VARIABLES: [(&str, &str); 2] = [
    ("TRUEGREEN_REV", "rev|revision|commit"),
    ("TRUEGREEN_OUT", "out|output|dir|dest|destination|folder|target"),
];
const HOW_TO_EXPORT: &str = r#"`export` is a shell line that writes the files of "$TRUEGREEN_REV" into the folder "$TRUEGREEN_OUT""#;

/// How the base is read. It has a preset, or both `revision` and `export`, or none of the three.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VcsConfig {
    pub preset: Option<String>,
    pub root: Option<String>,
    pub revision: Option<String>,
    pub export: Option<String>,
    pub ignore: Vec<String>,
}

#[derive(Deserialize, Default, JsonSchema)]
#[serde(deny_unknown_fields, default, expecting = "a table such as [vcs]")]
pub(crate) struct RawVcs {
    /// Stands in place of `root`, `revision` and `export`.
    #[schemars(extend("enum" = PRESETS))]
    preset: Option<Spanned<String>>,
    /// A shell line that prints the top of the checkout, where the other two run. Default: the
    /// folder of `truegreen.toml`, which is always the project.
    root: Option<Spanned<String>>,
    /// A shell line that prints the current revision on one line, or nothing at all before the
    /// first. An id must always mean the same files.
    revision: Option<Spanned<String>>,
    /// A shell line that writes the files of `$TRUEGREEN_REV` straight into the empty folder
    /// `$TRUEGREEN_OUT`.
    export: Option<Spanned<String>>,
    /// What is no part of the project, in the syntax of `.gitignore`. With shell lines,
    /// `.gitignore` files are read too.
    ignore: Vec<Spanned<String>>,
    /// One limit for every call, such as `"5m"`. This key also applies to the built-in systems,
    /// apart from Git. Default: 60 seconds, and 10 minutes for an export.
    #[schemars(with = "Option<String>")]
    pub(crate) timeout: Option<Spanned<toml::Value>>,
}

impl VcsConfig {
    /// Each key that differs, with its old value and its new.
    pub fn changes_from(&self, old: &Self) -> Vec<(&'static str, String, String)> {
        let keys = |table: &Self| {
            let Self { preset, root, revision, export, ignore } = table.clone();
            let ignore = (!ignore.is_empty()).then(|| format!("{ignore:?}"));
            [preset, root, revision, export, ignore].map(|it| it.unwrap_or("none".to_owned()))
        };
        let names = ["preset", "root", "revision", "export", "ignore"];
        let both = names.into_iter().zip(keys(old)).zip(keys(self));
        both.filter(|((_, old), new)| old != new).map(|((key, old), new)| (key, old, new)).collect()
    }
}

/// A placeholder that nothing fills. Were it run, the line would write where nobody meant it to.
fn guessed_in(export: &str) -> Option<&str> {
    VARIABLES.iter().filter(|(name, _)| !export.contains(name)).find_map(|(_, guesses)| {
        let guess = Regex::new(&format!(r"(?i)\$?\{{({guesses})\}}|\$({guesses})\b")).ok()?;
        Some(guess.find(export)?.as_str())
    })
}

impl Source<'_> {
    pub(crate) fn vcs(&self, raw: &RawVcs) -> Result<VcsConfig, ConfigError> {
        let lines = [&raw.root, &raw.revision, &raw.export];
        let refusal = |at, message: &str, hint| Err(self.error(at, message.to_owned(), hint));
        let given = || lines.into_iter().flatten();
        if let Some(empty) = given().find(|line| line.get_ref().trim().is_empty()) {
            return refusal(empty, "a command of [vcs] is empty", "give a shell line");
        }
        match (given().next(), &raw.preset) {
            (Some(line), Some(_)) => {
                return refusal(
                    line,
                    "[vcs] has both a preset and commands",
                    "keep one of the two",
                );
            }
            (Some(line), None) if raw.revision.is_none() || raw.export.is_none() => {
                return refusal(
                    line,
                    "[vcs] needs both `revision` and `export`",
                    if raw.export.is_none() {
                        HOW_TO_EXPORT
                    } else {
                        "add a `revision` line that prints the current one"
                    },
                );
            }
            _ => {}
        }
        if let Some(line) = &raw.export
            && let Some(guess) = guessed_in(line.get_ref())
        {
            return refusal(line, &format!("nothing fills in {guess}"), HOW_TO_EXPORT);
        }
        let preset = raw.preset.as_ref().map(|name| self.one_of("preset", name, &PRESETS));
        let [root, revision, export] = lines.map(|line| Some(line.as_ref()?.get_ref().clone()));
        let ignore = self.globs(&raw.ignore)?;
        Ok(VcsConfig { preset: preset.transpose()?, root, revision, export, ignore })
    }
}

#[cfg(test)]
mod tests {
    use crate::parse;

    #[test]
    fn a_command_of_several_lines_is_the_same_when_saved_on_windows() {
        let config =
            parse("[vcs]\r\nrevision = 'a'\r\nexport = \'\'\'\r\nb\r\nc\'\'\'\r\n", &[]).unwrap();
        assert_eq!(config.vcs.export.as_deref(), Some("b\nc"));
    }

    #[test]
    fn an_export_may_have_variables_of_its_own() {
        for line in ["$TOOLS/export", "out=$TRUEGREEN_OUT; x -T {rev} $TRUEGREEN_REV $out"] {
            assert_eq!(super::guessed_in(line), None);
        }
    }

    #[test]
    fn a_table_that_could_not_work_is_refused_at_its_line() {
        for (table, message) in [
            ("preset = 'perfroce'", "unknown preset `perfroce`"),
            ("revision = 'x id'", "needs both `revision` and `export`"),
            ("export = 'x'\npreset = 'pijul'", "both a preset and commands"),
            ("export = ' '\nrevision = 'x'", "is empty"),
            ("export = 'x -r {rev} {out}'\nrevision = 'x'", "nothing fills in {rev}"),
            ("export = 'x $TRUEGREEN_REV $OUT/'\nrevision = 'x'", "nothing fills in $OUT"),
            ("ignore = ['a[']", "a["),
            ("timeout = 'soon'", "not a length of time"),
        ] {
            let error = parse(&format!("[vcs]\n{table}"), &[]).unwrap_err();
            assert!(error.line == 2 && error.message.contains(message), "{error}");
        }
    }
}
