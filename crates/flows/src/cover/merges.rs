//! What was merged lately, and where those lines are in the snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};
use truegreen_core::Files;
use truegreen_core::facts::Role;
use truegreen_syntax::{functions, is_generated, role};

/// A pull request, or with `--local` a commit. Its title and body are anybody's words.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Merge {
    /// `#12`, or a short commit id.
    pub name: String,
    pub title: String,
    pub body: String,
    pub has_tests: bool,
    #[serde(skip)]
    pub files: Vec<MergedFile>,
}

impl Merge {
    /// `number` is such as `#12`. A commit has it where GitHub puts it in the subject.
    pub(super) fn has_number(&self, number: &str) -> bool {
        match self.name.starts_with('#') {
            true => self.name == number,
            false => {
                self.title.ends_with(&format!("({number})"))
                    || self.title.starts_with(&format!("Merge pull request {number} "))
            }
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct MergedFile {
    pub path: String,
    pub moved_from: Option<String>,
    /// `None` where only the whole file is known to be new.
    pub hunks: Option<Vec<Hunk>>,
}

/// Consecutive lines as they were after the merge, each with whether the merge wrote it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Hunk {
    start: usize,
    lines: Vec<(String, bool)>,
}

impl Hunk {
    pub(super) fn all_in(patch: &str) -> Vec<Self> {
        let mut hunks: Vec<Self> = Vec::new();
        for line in patch.lines() {
            match (line.split_at_checked(1), hunks.last_mut()) {
                (Some(("@", header)), _) => {
                    let new_side = header.split_once('+').unwrap_or_default().1;
                    let first = new_side.split([',', ' ']).next().and_then(|it| it.parse().ok());
                    let start = first.unwrap_or(0_usize).saturating_sub(1);
                    hunks.push(Self { start, lines: Vec::new() });
                }
                (Some((sign @ ("+" | " "), text)), Some(hunk)) => {
                    hunk.lines.push((text.to_owned(), sign == "+"));
                }
                _ => {}
            }
        }
        hunks
    }

    pub(super) fn between(before: &str, after: &str) -> Self {
        let after = bare_lines(after);
        let kept = matches(&after, &bare_lines(before));
        let lines = after.iter().enumerate();
        let lines = lines.map(|(at, text)| ((*text).to_owned(), !kept.contains_key(&at)));
        Self { start: 0, lines: lines.collect() }
    }

    /// The indices in `now` of the lines that the merge wrote, and that are still there.
    fn written_in(&self, now: &[&str]) -> Vec<usize> {
        let own: Vec<&str> = self.lines.iter().map(|(text, _)| bare(text)).collect();
        let whole = now.windows(own.len().max(1)).enumerate().filter(|(_, lines)| *lines == own);
        let places = match whole.map(|(at, _)| at).min_by_key(|at| at.abs_diff(self.start)) {
            Some(start) => (start..).take(own.len()).enumerate().collect(),
            None => matches(&own, now),
        };
        places.into_iter().filter(|(at, _)| self.lines[*at].1).map(|(_, place)| place).collect()
    }
}

fn bare(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end()
}

pub(super) fn bare_lines(text: &str) -> Vec<&str> {
    text.lines().map(bare).collect()
}

/// For each line of `old` that `new` still has, its index there.
pub(super) fn matches(old: &[&str], new: &[&str]) -> BTreeMap<usize, usize> {
    let deadline = Some(Instant::now() + Duration::from_secs(5));
    let edits = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let equal = edits.iter().filter(|edit| edit.tag() == DiffTag::Equal);
    equal.flat_map(|edit| edit.old_range().zip(edit.new_range())).collect()
}

/// By path and line number, the index of the latest merge that wrote it.
pub(super) type MergedLines = BTreeMap<String, BTreeMap<u32, usize>>;

/// Finds the production lines of `merges`, which have the latest first, and notes which had tests.
pub(super) fn place(merges: &mut [Merge], snapshot: &dyn Files) -> MergedLines {
    let (mut placed, mut moves) = (MergedLines::new(), BTreeMap::<String, String>::new());
    for (index, merge) in merges.iter_mut().enumerate() {
        let now = |path: &String| moves.get(path).unwrap_or(path).clone();
        for file in &merge.files {
            let path = now(&file.path);
            merge.has_tests |= role(&path).is_for_tests();
            let text = (role(&path) == Role::Source).then(|| snapshot.text(&path)).flatten();
            let Some(text) = text.filter(|text| !is_generated(&path, text)) else {
                continue;
            };
            let inline = functions::outline(&path, &text).unwrap_or_default().inline_tests;
            for line in file.written_in(&bare_lines(&text)) {
                match inline.iter().any(|tests| tests.contains(&line)) {
                    true => merge.has_tests = true,
                    false => {
                        _ = placed.entry(path.clone()).or_default().entry(line).or_insert(index)
                    }
                }
            }
        }
        let moved =
            merge.files.iter().filter_map(|it| Some((it.moved_from.clone()?, now(&it.path))));
        moves.extend(Vec::from_iter(moved));
    }
    placed
}

impl MergedFile {
    fn written_in(&self, now: &[&str]) -> BTreeSet<u32> {
        let indices = match &self.hunks {
            Some(hunks) => hunks.iter().flat_map(|hunk| hunk.written_in(now)).collect(),
            None => Vec::from_iter(0..now.len()),
        };
        indices.into_iter().filter(|&at| !now[at].is_empty()).map(|at| at as u32 + 1).collect()
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::MemoryFiles;

    use super::*;

    fn merge(path: &str, moved_from: Option<&str>, patch: &str) -> Merge {
        let (path, moved_from) = (path.to_owned(), moved_from.map(str::to_owned));
        let files = vec![MergedFile { path, moved_from, hunks: Some(Hunk::all_in(patch)) }];
        Merge { files, ..Merge::default() }
    }

    fn placed(merges: &mut [Merge], path: &str, text: &str) -> Vec<(u32, usize)> {
        let mut lines = place(merges, &MemoryFiles::from_iter([(path, text)]));
        lines.remove(path).into_iter().flatten().collect()
    }

    #[test]
    fn lines_are_followed_through_later_edits_and_moves() {
        let merges = &mut [
            merge(
                "new.py",
                Some("old.py"),
                "@@ -1,3 +1,4 @@\n+import os\n a = 1\n-b = 2\n+b = 3\n c = 4",
            ),
            merge(
                "old.py",
                None,
                "@@ -1 +1,3 @@\n a = 1\n+b = 2\n+c = 4\n\\ No newline at end of file",
            ),
        ];
        let now = "\u{feff}import os\r\na = 1\r\nb = 3\r\nc = 4\r\n";
        assert_eq!(placed(merges, "new.py", now), [(1, 0), (3, 0), (4, 1)]);
    }

    #[test]
    fn of_equal_stretches_the_one_at_the_stated_line_is_meant() {
        let merges = &mut [merge("a.py", None, "@@ -3 +3,2 @@ def f(a=+1):\n x()\n+y()")];
        assert_eq!(placed(merges, "a.py", "x()\ny()\nx()\ny()\n"), [(4, 0)]);
    }

    #[test]
    fn tests_are_no_gap_and_count_for_their_merge() {
        let text = "fn a() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {}\n}\n";
        let hunks = Some(vec![Hunk::between("", text)]);
        let file = MergedFile { path: "src/lib.rs".to_owned(), moved_from: None, hunks };
        let merges =
            &mut [Merge { files: vec![file], ..Merge::default() }, merge("a.md", None, "")];
        let lines = placed(merges, "src/lib.rs", text);
        assert!(lines.contains(&(1, 0)) && lines.iter().all(|(line, _)| *line < 4), "{lines:?}");
        assert_eq!((merges[0].has_tests, merges[1].has_tests), (true, false));
    }
}
