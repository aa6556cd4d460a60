//! The change as a reader is shown it, within bounds that keep a run's record and its page small.

use std::ops::Range;

use truegreen_core::dossier::{DiffLine, FileDiff};
use truegreen_core::facts::Role;
use truegreen_core::{FileChange, Files, Hunk, count};
use truegreen_secrets::is_secret_file;
use truegreen_syntax::role;

use crate::survey::{Survey, edits};

const CONTEXT: u32 = 3;
const MOST_FILES_READ: usize = 500;
const MOST_LINES: usize = 20_000;
const MOST_LINES_OF_A_FILE: usize = 2_000;
const MOST_CHARACTERS: usize = 500;

/// Every changed file, production code first. Files are read from the disk, so this comes before any step.
pub(crate) fn diffs(survey: &Survey<'_>) -> Vec<FileDiff> {
    let of = |before: &dyn Files| between(&survey.change.files, before, &survey.subject);
    survey.before.as_ref().map(|before| of(before)).unwrap_or_default()
}

fn between(files: &[FileChange], before: &dyn Files, after: &dyn Files) -> Vec<FileDiff> {
    let unread = files.iter().map(|file| FileDiff {
        before: file.before().map(str::to_owned),
        after: file.after().map(str::to_owned),
        ..FileDiff::default()
    });
    let mut diffs = Vec::from_iter(unread);
    diffs.sort_by_cached_key(|diff| {
        let role = role(diff.path());
        (role == Role::Other, role != Role::Source, diff.path().to_owned())
    });
    let mut room = MOST_LINES;
    for (rank, diff) in diffs.iter_mut().enumerate() {
        let text = |side: &dyn Files, path: &Option<String>| {
            path.as_deref().map_or(Some(String::new()), |path| side.text(path))
        };
        let texts = match () {
            () if is_secret_file(diff.path()) => Err("it may hold credentials"),
            () if rank >= MOST_FILES_READ || room == 0 => Err("the change is too large"),
            () => (text(before, &diff.before).zip(text(after, &diff.after)))
                .ok_or("it is not text, or is over 8 MiB"),
        };
        match texts {
            Ok((old, new)) => room -= fill(diff, &old, &new, room.min(MOST_LINES_OF_A_FILE)),
            Err(why) => diff.omission = Some(format!("Its lines are not shown, as {why}.")),
        }
    }
    diffs
}

/// Returns how many lines it kept.
fn fill(diff: &mut FileDiff, old: &str, new: &str, most_lines: usize) -> usize {
    let edits = edits(old, new);
    diff.added = edits.iter().map(|edit| edit.after.len()).sum();
    diff.removed = edits.iter().map(|edit| edit.before.len()).sum();
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let line = |(before, after): Numbers| {
        let on = |lines: &[&str], number: u32| clipped(lines[number as usize - 1]);
        let text = after.map(|it| on(&new, it)).or_else(|| before.map(|it| on(&old, it)));
        DiffLine { before, after, text: text.unwrap_or_default(), is_covered: None }
    };
    let (mut kept, mut left_out) = (0, 0);
    for near in edits.chunk_by(|one, next| next.after.start - one.after.end <= 2 * CONTEXT) {
        let mut numbers = numbered(near, new.len() as u32);
        let rest = numbers.split_off(numbers.len().min(most_lines - kept));
        left_out += rest.iter().filter(|(before, after)| before.and(*after).is_none()).count();
        kept += numbers.len();
        diff.hunks.extend((!numbers.is_empty()).then(|| numbers.into_iter().map(line).collect()));
    }
    diff.omission =
        (left_out > 0).then(|| format!("Not shown: {}.", count(left_out, "more changed line")));
    kept
}

/// A line's number at the base, and now.
type Numbers = (Option<u32>, Option<u32>);

/// The lines of edits that lie near each other, with those between and around them.
fn numbered(edits: &[Hunk], line_count: u32) -> Vec<Numbers> {
    let unchanged = |lines: Range<u32>, (before, after): (u32, u32)| {
        lines.map(move |line| (Some(line + before - after), Some(line)))
    };
    let mut numbers = Vec::new();
    let mut next = edits[0].after.start.saturating_sub(CONTEXT).max(1);
    for Hunk { before, after } in edits {
        numbers.extend(unchanged(next..after.start, (before.start, after.start)));
        numbers.extend(before.clone().map(|line| (Some(line), None)));
        numbers.extend(after.clone().map(|line| (None, Some(line))));
        next = after.end;
    }
    let end = (next + CONTEXT).min(line_count + 1);
    numbers.extend(unchanged(next..end, (edits[edits.len() - 1].before.end, next)));
    numbers
}

fn clipped(line: &str) -> String {
    match line.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::MemoryFiles;

    use super::*;

    fn edited(path: &str, old: &str, new: &str) -> FileDiff {
        let [before, after] = [old, new].map(|text| MemoryFiles::from_iter([(path, text)]));
        between(&[FileChange::Edited(path.to_owned())], &before, &after).remove(0)
    }

    #[test]
    fn near_edits_share_a_hunk_and_far_ones_do_not() {
        let old: String = (1..=20).map(|number| format!("{number}\n")).collect();
        let new = old.replacen("1\n2\n", "1\n", 1).replace("\n5\n", "\nfive\n") + "21\n";
        let diff = edited("a.py", &old, &new);
        let texts = diff.hunks.iter().map(|hunk| Vec::from_iter(hunk.iter().map(|it| &*it.text)));
        assert_eq!(
            Vec::from_iter(texts.map(|texts| texts.join(" "))),
            ["1 2 3 4 5 five 6 7 8", "18 19 20 21"]
        );
        assert_eq!((diff.added, diff.removed, diff.omission), (2, 2, None));
    }

    #[test]
    fn every_line_has_the_text_that_its_numbers_have_on_their_sides() {
        // Each number spells a file of up to five lines, with many alike.
        let file = |number: u32| -> String {
            (0..number.ilog2()).map(|bit| ["a\n", "b\n"][(number >> bit & 1) as usize]).collect()
        };
        for (old, new) in (1..64).flat_map(|old| (1..64).map(move |new| (file(old), file(new)))) {
            for line in edited("a.py", &old, &new).hunks.concat() {
                for (side, number) in [(&old, line.before), (&new, line.after)] {
                    let there = number.map(|number| side.lines().nth(number as usize - 1));
                    assert!(there.is_none_or(|it| it == Some(&line.text)), "{old:?} {new:?}");
                }
            }
        }
    }

    #[test]
    fn what_is_left_out_is_said() {
        let long = edited("a.py", "", &"x\n".repeat(MOST_LINES_OF_A_FILE + 7));
        assert_eq!((long.added, long.hunks[0].len()), (2_007, 2_000));
        assert_eq!(long.omission.unwrap(), "Not shown: 7 more changed lines.");

        let secret = edited(".env", "", "KEY=1\n");
        assert!(secret.hunks.is_empty() && secret.omission.unwrap().contains("credentials"));
    }
}
