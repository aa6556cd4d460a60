//! Tells new lint and compiler findings from old ones, across moved lines and renamed files.

use std::collections::HashMap;

use crate::failure::steady;
use crate::{Diagnostic, Evidence};

pub(super) struct Split<'a> {
    pub new: Vec<&'a Diagnostic>,
    pub old: Vec<&'a Diagnostic>,
}

/// What must agree, beside code and message, for two findings to be one.
#[derive(Clone, Copy)]
enum Anchor {
    /// The file, and the text of the line.
    LineInFile,
    /// The file, and the edited region: the line was reworded or reformatted.
    Edit,
    /// The text of the line: the code moved to another file.
    Line,
}

/// Each old finding excuses at most one new one, so a fix never hides a fault made elsewhere.
pub(super) fn split<'a>(
    now: &'a [Diagnostic],
    base: &[Diagnostic],
    evidence: &Evidence,
) -> Split<'a> {
    let mut split = Split { new: now.iter().collect(), old: Vec::new() };
    let moves: HashMap<&str, &str> = evidence.change.moves().collect();
    let mut unclaimed: Vec<&Diagnostic> = base.iter().collect();
    for anchor in [Anchor::LineInFile, Anchor::Edit, Anchor::Line] {
        if split.new.is_empty() {
            break;
        }
        let mut by_key: HashMap<Option<String>, Vec<&Diagnostic>> = HashMap::new();
        for old in unclaimed {
            let path = moves.get(path_of(old)).copied().unwrap_or(path_of(old));
            by_key.entry(key(old, path, anchor, true, evidence)).or_default().push(old);
        }
        split.new.retain(|diagnostic| {
            let key = key(diagnostic, path_of(diagnostic), anchor, false, evidence);
            let claimed = key.is_some() && by_key.get_mut(&key).and_then(Vec::pop).is_some();
            if claimed {
                split.old.push(diagnostic);
            }
            !claimed
        });
        unclaimed = by_key.into_values().flatten().collect();
    }
    split
}

fn path_of(found: &Diagnostic) -> &str {
    found.location.as_ref().map_or("", |location| &location.path)
}

/// `path` is where its file is now.
fn key(
    found: &Diagnostic,
    path: &str,
    anchor: Anchor,
    at_base: bool,
    evidence: &Evidence,
) -> Option<String> {
    let text = squeezed(&found.source_line);
    let place = match anchor {
        Anchor::LineInFile => format!("{path}\0{text}"),
        Anchor::Edit => {
            let line = found.location.as_ref()?.line?;
            let mut hunks = evidence.hunks.get(path)?.iter();
            let hunk =
                hunks.position(|h| if at_base { &h.before } else { &h.after }.contains(&line))?;
            format!("{path}\0{hunk}")
        }
        Anchor::Line if text.is_empty() => return None,
        Anchor::Line => text,
    };
    Some(format!("{}\0{}\0{}\0{place}", found.is_error, found.code, steady(&found.message)))
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect()
}

pub(super) fn identity(found: &Diagnostic) -> String {
    [path_of(found), &found.code, &steady(&found.message), &squeezed(&found.source_line)].join("\0")
}

pub(super) fn headline(found: &Diagnostic) -> String {
    let first = found.message.lines().next().unwrap_or_default();
    if found.code.is_empty() { first.to_owned() } else { format!("{first} [{}]", found.code) }
}

pub(super) fn line(found: &Diagnostic) -> String {
    match &found.location {
        Some(location) => format!("{location}: {}", headline(found)),
        None => headline(found),
    }
}
