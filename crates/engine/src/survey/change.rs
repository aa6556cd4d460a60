//! The files that differ between two sides, with renames told from deletions.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use truegreen_core::{Change, FileChange, Files};

use super::Side;

/// The deleted files that an added one is compared with.
const MOST_SOURCES: usize = 100;

pub(crate) fn change_between(before: &Side<'_>, after: &Side<'_>) -> Change {
    let mut files = Vec::new();
    let (mut added, mut deleted) = (BTreeSet::new(), BTreeSet::new());
    for (path, entry) in after.snapshot.changes_from(&before.snapshot) {
        match entry {
            Some(_) if before.contains(&path) => files.push(FileChange::Edited(path)),
            Some(_) => _ = added.insert(path),
            None => _ = deleted.insert(path),
        }
    }
    for find in [identical, alike] {
        let mut pairs = find(before, after, &deleted, &added);
        pairs
            .sort_by_cached_key(|(score, from, to)| (Reverse(*score), Reverse(nearness(from, to))));
        for (_, from, to) in pairs {
            if deleted.contains(&from) && added.remove(&to) {
                deleted.remove(&from);
                files.push(FileChange::Renamed { from, to });
            }
        }
    }
    files.extend(
        added
            .into_iter()
            .map(FileChange::Added)
            .chain(deleted.into_iter().map(FileChange::Deleted)),
    );
    files.sort_by(|a, b| a.path().cmp(b.path()));
    Change { files }
}

/// A percentage of likeness, a deleted path and an added one.
type Pair = (usize, String, String);

/// How much two paths share at their two ends.
fn nearness(a: &str, b: &str) -> usize {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    start + a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count()
}

fn identical(
    before: &Side<'_>,
    after: &Side<'_>,
    deleted: &BTreeSet<String>,
    added: &BTreeSet<String>,
) -> Vec<Pair> {
    let mut by_content: HashMap<&str, Vec<&String>> = HashMap::new();
    for path in deleted {
        by_content.entry(&before.snapshot.entries[path].id).or_default().push(path);
    }
    let pairs = added.iter().flat_map(|to| {
        let sources = by_content.get(after.snapshot.entries[to].id.as_str()).into_iter().flatten();
        sources.take(MOST_SOURCES).map(|from| (100, (*from).clone(), to.clone()))
    });
    pairs.collect()
}

/// Files that share at least half of their lines, whatever the spacing.
fn alike(
    before: &Side<'_>,
    after: &Side<'_>,
    deleted: &BTreeSet<String>,
    added: &BTreeSet<String>,
) -> Vec<Pair> {
    if deleted.is_empty() || added.is_empty() {
        return Vec::new();
    }
    let old = Vec::from_iter(deleted.iter().map(|path| (path, lines(before, path))));
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, lines)) in old.iter().enumerate() {
        lines.iter().for_each(|line| holders.entry(line).or_default().push(index));
    }
    let mut pairs = Vec::new();
    for (to, new) in added.iter().map(|path| (path, lines(after, path))) {
        // The rarer a line, the more it says of where the file came from.
        let mut clues = Vec::from_iter(new.iter().filter_map(|line| holders.get(line.as_str())));
        clues.sort_unstable_by_key(|holders| (holders.len(), *holders));
        let mut seen = HashSet::new();
        let sources = clues.into_iter().flatten().filter(|index| seen.insert(*index));
        for (from, old) in
            BTreeSet::from_iter(sources.take(MOST_SOURCES)).into_iter().map(|&at| &old[at])
        {
            let score = old.intersection(&new).count() * 100 / old.len().max(new.len());
            pairs.extend((score >= 50).then(|| (score, (*from).clone(), to.clone())));
        }
    }
    pairs
}

fn lines(side: &Side<'_>, path: &str) -> HashSet<String> {
    let text = side.text(path).unwrap_or_default();
    let squeezed = text.lines().map(|line| line.split_whitespace().collect::<String>());
    squeezed.filter(|line| line.contains(char::is_alphanumeric)).collect()
}
