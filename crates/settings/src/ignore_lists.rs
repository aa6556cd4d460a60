//! Each source-control system's list of what to ignore, as rules of one form.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;

use crate::read;

/// Starts a rule that is a regular expression. Any other is in Git's syntax.
pub(crate) const REGEX: &str = "regexp:";

/// `name` is the end of the list's path.
pub(crate) fn rules(name: &str, text: &str) -> Vec<String> {
    let lines = read::lines(text).into_iter();
    match name {
        ".hgignore" => mercurial(lines),
        ".bzrignore" => lines.map(breezy).collect(),
        ".fossil-settings/ignore-glob" => lines.flat_map(fossil_patterns).map(fossil).collect(),
        ".boring" | ".darcs-boring" | ".darcsignore" => {
            lines.map(|it| format!("{REGEX}{it}")).collect()
        }
        "svn:ignore" => lines.map(|line| format!("/{}", line.trim())).collect(),
        "svn:global-ignores" => text.split_whitespace().map(str::to_owned).collect(),
        _ => lines.map(str::to_owned).collect(),
    }
}

fn mercurial<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut syntax = "regexp";
    let rules = lines.filter_map(|line| {
        let comment = line.match_indices('#').find(|(at, _)| !line[..*at].ends_with('\\'));
        let line = comment.map_or(line, |(at, _)| &line[..at]).trim_end();
        let (own, pattern) = match line.split_once(':') {
            Some(("syntax", name)) => {
                syntax = name.trim();
                return None;
            }
            Some(pair @ ("re" | "regexp" | "relre" | "glob" | "relglob" | "rootglob", _)) => pair,
            _ => (syntax, line),
        };
        Some(match own {
            "rootglob" => format!("/{pattern}"),
            "glob" | "relglob" if pattern.trim_end_matches('/').contains('/') => {
                format!("**/{pattern}")
            }
            "glob" | "relglob" => pattern.to_owned(),
            _ => format!("{REGEX}{pattern}"),
        })
    });
    rules.collect()
}

fn breezy(line: &str) -> String {
    match (line.strip_prefix("RE:"), line.strip_prefix("./")) {
        (Some(expression), _) => format!("{REGEX}^(?:{expression})$"),
        (_, Some(rooted)) => format!("/{rooted}"),
        _ => line.trim_start_matches("!!").to_owned(),
    }
}

/// Commas and spaces part them, outside quotes.
fn fossil_patterns(line: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = line.split(move |letter: char| {
        is_quoted ^= matches!(letter, '"' | '\'');
        !is_quoted && (letter == ',' || letter.is_whitespace())
    });
    parts.filter(|pattern| !pattern.is_empty())
}

/// A pattern is for the whole path, and its `*` crosses folders.
fn fossil(pattern: &str) -> String {
    let plain = regex::escape(pattern.trim_matches(['"', '\'']).trim_end_matches('/'));
    let wild = [(r"\*", ".*"), (r"\?", "."), (r"\[", "["), (r"\]", "]"), (r"\-", "-")];
    format!("{REGEX}^{}$", wild.iter().fold(plain, |text, (from, to)| text.replace(from, to)))
}

/// The rule as it was written, if what it hides cannot be told: it brings in another list, or is
/// an expression that looks around.
pub(crate) fn opaque(rule: &str) -> Option<&str> {
    let written = rule.strip_prefix(REGEX).unwrap_or(rule);
    let includes = written.starts_with("include:") || written.starts_with("subinclude:");
    (includes || written != rule && Regex::new(written).is_err()).then_some(written)
}

pub(crate) struct Matcher {
    globs: Gitignore,
    expressions: Vec<Regex>,
}

impl Matcher {
    /// A malformed rule is skipped, as Git skips one.
    pub(crate) fn new(rules: &[String]) -> Self {
        let (mut globs, mut expressions) = (GitignoreBuilder::new(""), Vec::new());
        for rule in rules {
            match rule.strip_prefix(REGEX) {
                Some(expression) => expressions.extend(Regex::new(expression).ok()),
                None => _ = globs.add_line(None, rule),
            }
        }
        Self { globs: globs.build().unwrap_or_else(|_| Gitignore::empty()), expressions }
    }

    /// Whether it names the file, or a folder above it.
    pub(crate) fn hides(&self, file: &str) -> bool {
        let mut paths = file.match_indices('/').map(|(end, _)| &file[..end]).chain([file]);
        self.globs.matched_path_or_any_parents(file, false).is_ignore()
            || paths.any(|path| self.expressions.iter().any(|it| it.is_match(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_cannot_be_followed_is_known_for_one() {
        let rules = rules(".hgignore", "^(?!src)\n^out\nsyntax: glob\n*.o\ninclude:more");
        assert_eq!(
            Vec::from_iter(rules.iter().filter_map(|it| opaque(it))),
            ["^(?!src)", "include:more"]
        );
    }

    #[test]
    fn each_syntax_is_read_as_its_system_reads_it() {
        for (name, text, hidden, seen) in [
            (".hgignore", r"\.py$ # scripts", "a/b.py", "a/b.pyc"),
            (".hgignore", "syntax: glob\nunit/*.py", "tests/unit/a.py", "tests/a.py"),
            (".hgignore", "rootglob:tests\nre:^x$", "tests/a.py", "src/tests/a.py"),
            (".hgignore", r"^a\#b#comment", "a#b.py", "a.py"),
            (".fossil-settings/ignore-glob", "*.o a.py 'b c.py'", "a.py", "c.py"),
            (".fossil-settings/ignore-glob", "*.o,'b c.py'", "b c.py", "b"),
            (".bzrignore", "./tests", "tests/a.py", "src/tests/a.py"),
            (".bzrignore", "RE:t.*s", "tests/a.py", "my_tests/a.py"),
            (
                ".fossil-settings/ignore-glob",
                "*.o, */conf[a-z]est.py",
                "a/b/conftest.py",
                "conftest.py",
            ),
            (".boring", r"(^|/)unit$", "tests/unit/a.py", "tests/units/a.py"),
            ("svn:ignore", "*.py", "a.py", "src/a.py"),
            ("svn:global-ignores", "*.o *.py", "src/a.py", "src/a.rs"),
        ] {
            let matcher = Matcher::new(&rules(name, text));
            assert!(matcher.hides(hidden) && !matcher.hides(seen), "{name}: {text}");
        }
    }
}
