//! Holds a proposal to being tests and nothing else. It runs nothing, and no setting loosens it.

mod paths;
#[cfg(test)]
mod tests;
mod weakening;

use std::collections::BTreeSet;

use truegreen_core::{Files, count};
use truegreen_secrets::Proof;
use truegreen_system::{Content, Difference, Mode};

use super::merges::{bare_lines, matches};
use super::refusal::{Reason, Refusal};

pub(super) const MOST_FILES: usize = 20;
pub(super) const MOST_NEW_LINES: usize = 1000;
pub(super) const MOST_FILE_BYTES: usize = 1_000_000;
const MOST_BYTES: usize = 2_000_000;

/// Every refusal, so that one more attempt can mend them all. `listed` is the agent's own list.
pub(super) fn audit(
    changes: &[Difference],
    listed: &[String],
    baseline: &dyn Files,
) -> Vec<Refusal> {
    let listed: BTreeSet<&str> = listed.iter().map(|path| meant(path, changes)).collect();
    let mut refusals = Vec::new();
    if changes.is_empty() {
        refusals.push(Refusal::new(Reason::Empty, "no file was changed"));
    }
    for change in changes {
        let imported = || {
            let source = paths::importer(change, baseline)?;
            Some((Reason::NotATest, format!("is production code, as {source} imports it")))
        };
        let own = of_file(change).or_else(imported).or_else(|| {
            let is_listed = listed.contains(&*change.path);
            (!is_listed).then(|| (Reason::Unlisted, "was changed, and is not listed".to_owned()))
        });
        refusals.extend(own.map(|(reason, what)| Refusal::of(reason, &change.path, &what)));
    }
    let idle = listed.iter().filter(|path| changes.iter().all(|change| change.path != **path));
    let what = "is listed, and is unchanged or ignored";
    refusals.extend(idle.map(|path| Refusal::of(Reason::Unchanged, path, what)));
    refusals.extend(oversize(changes).map(|what| Refusal::new(Reason::Oversized, what)));

    let is_readable = |change: &&Difference| {
        let was_link = change.before.as_ref().is_some_and(|before| before.mode == Mode::Symlink);
        !was_link && change.after.as_ref().is_some_and(fits)
    };
    let readable: Vec<&Difference> = changes.iter().filter(is_readable).collect();
    refusals.extend(weakening::find(&readable, baseline));
    refusals
}

/// The agent starts beside the snapshot, and so may well give a path from there, or a whole one.
fn meant<'a>(listed: &'a str, changes: &[Difference]) -> &'a str {
    let given = listed.trim().trim_start_matches("./");
    let within = given.split_once("snapshot/").map(|(_, within)| within);
    let is_changed = |path: &&str| changes.iter().any(|change| change.path == *path);
    [given].into_iter().chain(within).find(is_changed).unwrap_or(given)
}

fn fits(content: &Content) -> bool {
    content.bytes.len() <= MOST_FILE_BYTES
}

fn of_file(change: &Difference) -> Option<(Reason, String)> {
    let refused = |reason, what: &str| Some((reason, what.to_owned()));
    let Some(after) = &change.after else { return refused(Reason::Deleted, "was deleted") };
    let mode_before = change.before.as_ref().map_or(Mode::File, |before| before.mode);
    match () {
        () if [mode_before, after.mode].contains(&Mode::Symlink) => {
            refused(Reason::Symlink, "is a symbolic link, or replaces one")
        }
        () if after.mode != mode_before => match change.before {
            Some(_) => refused(Reason::ModeChanged, "has another mode"),
            None => refused(Reason::ModeChanged, "is new and executable"),
        },
        () if !fits(after) => refused(Reason::Oversized, "is over the limit of 1 MB"),
        () => match paths::objection(change) {
            Some(what) => refused(Reason::NotATest, what),
            None => secret(change).map(|what| (Reason::Secret, format!("would publish {what}"))),
        },
    }
}

/// The agent's own environment holds its key. Words such as `password` are common in honest tests.
fn secret(change: &Difference) -> Option<&'static str> {
    let added = new_lines(change).join("\n");
    let mut found = truegreen_secrets::find(&added).into_iter();
    found.find(|secret| secret.proof == Proof::Shape).map(|secret| secret.what)
}

fn oversize(changes: &[Difference]) -> Option<String> {
    let kept = || changes.iter().filter(|change| change.after.as_ref().is_some_and(fits));
    let lines: usize = kept().map(|change| new_lines(change).len()).sum();
    let bytes: usize = kept().flat_map(|change| &change.after).map(|it| it.bytes.len()).sum();
    match () {
        () if changes.len() > MOST_FILES => Some(format!("more than {MOST_FILES} files changed")),
        () if lines > MOST_NEW_LINES => {
            Some(format!("{} are new, over the limit of {MOST_NEW_LINES}", count(lines, "line")))
        }
        () => (bytes > MOST_BYTES).then(|| "the files hold more than 2 MB together".to_owned()),
    }
}

/// Empty for a side that is absent or binary.
pub(super) fn text(side: &Option<Content>) -> String {
    side.as_ref().and_then(Content::text).unwrap_or_default()
}

pub(super) fn new_lines(change: &Difference) -> Vec<String> {
    let (before, after) = (text(&change.before), text(&change.after));
    let lines = bare_lines(&after);
    let kept = matches(&lines, &bare_lines(&before));
    let new = lines.iter().enumerate().filter(|(at, _)| !kept.contains_key(at));
    new.map(|(_, line)| (*line).to_owned()).collect()
}
