//! Which code may import which.

use std::fmt;

use globset::GlobMatcher;

use crate::paths;

/// The `[architecture]` table of one config.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Architecture {
    pub rules: Vec<Boundary>,
    /// The files among which no new cycle may form.
    pub no_cycles: Vec<Pattern>,
}

/// What some of the project's files may not import.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Boundary {
    pub from: Vec<Pattern>,
    /// Files of `from` that the rule leaves alone.
    pub except: Vec<Pattern>,
    pub deny: Vec<Pattern>,
    /// All of the project that may be imported, beside `from` itself.
    pub only: Option<Vec<Pattern>>,
    pub deny_packages: Vec<Pattern>,
    pub reason: Option<String>,
}

/// A glob that also stands for everything inside the folders or packages that it matches.
#[derive(Debug, Clone)]
pub struct Pattern {
    written: String,
    /// With `/` between its parts, and without a final `/**`.
    stem: String,
    matcher: GlobMatcher,
}

impl Pattern {
    pub fn of_paths(written: &str) -> Result<Self, globset::Error> {
        let stem = match written.trim_start_matches("./").trim_end_matches('/') {
            "." | "" => "**",
            path => path.trim_end_matches("/**"),
        };
        Self::new(written, stem.to_owned())
    }

    pub fn of_packages(written: &str) -> Result<Self, globset::Error> {
        Self::new(written, package_as_path(written))
    }

    fn new(written: &str, stem: String) -> Result<Self, globset::Error> {
        let matcher = paths::glob(&stem)?.compile_matcher();
        Ok(Self { written: written.to_owned(), stem, matcher })
    }

    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|start| self.matcher.is_match(start))
    }

    /// Whether it plainly matches all that `other` does.
    fn covers(&self, other: &Self) -> bool {
        let is_literal = |part: &&str| !part.contains(['*', '?', '[', '{', '\\']);
        let start: Vec<&str> = other.stem.split('/').take_while(is_literal).collect();
        self.stem == other.stem
            || self.stem == "**"
            || (!start.is_empty() && self.matches(&start.join("/")))
    }
}

/// Languages part a package's name with `.`, `::` or `/`, and Cargo reads `-` as `_`.
fn package_as_path(name: &str) -> String {
    name.trim_start_matches("node:").replace("::", "/").replace('.', "/").replace('-', "_")
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.stem == other.stem
    }
}

impl Eq for Pattern {}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

fn any_matches(patterns: &[Pattern], path: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(path))
}

fn any_covers(patterns: &[Pattern], other: &Pattern) -> bool {
    patterns.iter().any(|pattern| pattern.covers(other))
}

impl Boundary {
    pub fn governs(&self, path: &str) -> bool {
        any_matches(&self.from, path) && !any_matches(&self.except, path)
    }

    /// The part of the rule that forbids importing the file `target`, as in "may not import web".
    pub fn against_file(&self, target: &str) -> Option<String> {
        if let Some(denied) = self.deny.iter().find(|pattern| pattern.matches(target)) {
            return Some(format!("may not import {denied}"));
        }
        let only = self.only.as_ref()?;
        (!any_matches(only, target) && !any_matches(&self.from, target)).then(|| allowance(only))
    }

    pub fn against_package(&self, name: &str) -> Option<&Pattern> {
        let path = package_as_path(name);
        self.deny_packages.iter().find(|pattern| pattern.matches(&path))
    }

    /// Whether it governs all that `earlier` did of `files`.
    fn inherits(&self, earlier: &Self, files: &Pattern) -> bool {
        any_covers(&self.from, files)
            && self.except.iter().all(|exempt| any_covers(&earlier.except, exempt))
    }

    fn allows_at_most(&self, earlier: &Self) -> bool {
        let was_allowed = |pattern| {
            any_covers(&earlier.from, pattern)
                || earlier.only.as_ref().is_some_and(|only| any_covers(only, pattern))
        };
        self.only.as_ref().is_some_and(|only| only.iter().chain(&self.from).all(was_allowed))
    }
}

fn allowance(only: &[Pattern]) -> String {
    let names: Vec<String> = only.iter().map(Pattern::to_string).collect();
    match names.is_empty() {
        true => "may import nothing else of the project".to_owned(),
        false => format!("may import only {}", names.join(", ")),
    }
}

impl Architecture {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.no_cycles.is_empty()
    }

    pub fn forbids_cycles_in(&self, path: &str) -> bool {
        any_matches(&self.no_cycles, path)
    }

    /// The rules of `before` that no longer hold in full, each as a line for a person.
    pub fn dropped_since(&self, before: &Self) -> Vec<String> {
        let mut dropped = Vec::new();
        for earlier in &before.rules {
            for files in &earlier.from {
                let heirs = || self.rules.iter().filter(|rule| rule.inherits(earlier, files));
                let paths = earlier.deny.iter();
                let paths = paths.filter(|it| !heirs().any(|rule| any_covers(&rule.deny, it)));
                let packages = earlier.deny_packages.iter();
                let packages =
                    packages.filter(|it| !heirs().any(|rule| any_covers(&rule.deny_packages, it)));
                dropped
                    .extend(paths.chain(packages).map(|it| format!("{files} may not import {it}")));
                if let Some(only) = &earlier.only
                    && !heirs().any(|rule| rule.allows_at_most(earlier))
                {
                    dropped.push(format!("{files} {}", allowance(only)));
                }
            }
        }
        let cyclic = before.no_cycles.iter().filter(|files| !any_covers(&self.no_cycles, files));
        dropped.extend(cyclic.map(|files| format!("{files} may have no new cycle")));
        dropped
    }
}
