//! The diff and the project's rules, as the reviewer is shown them.

use std::collections::BTreeSet;

use serde::Serialize;
use truegreen_core::paths;
use truegreen_secrets::is_secret_file;

use super::scope::{Change, Scope};
use crate::{Desk, Result};

/// What a model can be expected to read with care. The rest is named, and is in its folder.
const MOST_DIFF_BYTES: usize = 200 << 10;
const MOST_RULE_BYTES: usize = 60 << 10;

/// These apply to the folder that they are in, and to all below it.
const NESTED_RULES: [&str; 3] = ["agents.md", "claude.md", "gemini.md"];
const RULES: [&str; 8] = [
    "review.md",
    "architecture.md",
    "docs/architecture.md",
    "quality/readme.md",
    "testing-protocol.md",
    "contributing.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
];

#[derive(Serialize)]
pub(super) struct Diff {
    /// `None` if there is nothing to show.
    text: Option<String>,
    too_long: Vec<String>,
    secret: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Rules {
    path: String,
    /// `None` if it is too long to show.
    text: Option<String>,
}

/// Leaves out the files with the longest diffs until the rest fits, as those are mostly generated.
pub(super) fn diff(changes: Vec<Change>) -> Diff {
    let (secret, mut shown): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| is_secret_file(&change.path));
    shown.sort_by_key(|change| change.diff.len());
    let mut size = 0;
    let fits = |change: &&Change| {
        size += change.diff.len();
        size <= MOST_DIFF_BYTES
    };
    let too_long = shown.split_off(shown.iter().take_while(fits).count());
    shown.sort_by(|a, b| a.path.cmp(&b.path));
    let text: String = shown.into_iter().map(|change| change.diff).collect();
    let named = |changes: Vec<Change>| changes.into_iter().map(|change| change.path).collect();
    Diff {
        text: (!text.is_empty()).then(|| fenced(&text)),
        too_long: named(too_long),
        secret: named(secret),
    }
}

/// The rules are read from the base, so that a change cannot write those that it is judged by.
pub(super) fn rules(scope: &Scope, changes: &[Change], desk: &Desk<'_>) -> Result<Vec<Rules>> {
    let tree = &scope.base;
    let rank = |path: &String| {
        let lower = path.to_lowercase();
        let folder = path.strip_suffix(paths::name(path))?;
        let governs = NESTED_RULES.contains(&paths::name(&lower))
            && changes.iter().any(|change| change.path.starts_with(folder));
        if governs { Some(0) } else { Some(1 + RULES.iter().position(|name| *name == lower)?) }
    };
    let found = desk.paths_at(tree)?.into_iter().filter_map(|path| Some((rank(&path)?, path)));
    let (mut rules, mut seen, mut room) = (Vec::new(), BTreeSet::new(), MOST_RULE_BYTES);
    for (_, path) in BTreeSet::from_iter(found) {
        let text = desk.text_at(tree, &path)?.unwrap_or_default();
        // A link, or a line that points a host at another of these files, is a single word.
        if text.trim().contains(char::is_whitespace) && seen.insert(text.clone()) {
            let left = room.checked_sub(text.len());
            room = left.unwrap_or(room);
            rules.push(Rules { path, text: left.map(|_| fenced(&text)) });
        }
    }
    Ok(rules)
}

/// A code block that nothing in `text` can close.
pub(super) fn fenced(text: &str) -> String {
    truegreen_render::markdown::fenced("", text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_diffs_and_secret_files_are_only_named() {
        let change = |path: &str, diff: String| Change { path: path.to_owned(), diff };
        let shown = diff(vec![
            change(".env", "+KEY=1\n".to_owned()),
            change("a.lock", "+".repeat(MOST_DIFF_BYTES)),
            change("b.py", "+longer\n".to_owned()),
            change("c.md", "+````\n".to_owned()),
        ]);
        assert_eq!(shown.text.unwrap(), "`````\n+longer\n+````\n`````");
        assert_eq!((shown.too_long, shown.secret), (vec!["a.lock".into()], vec![".env".into()]));
    }
}
