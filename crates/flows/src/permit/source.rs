//! Tells a source file's production code from the tests inside it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_replay::inline_tests;

/// Words, strings and marks. Spacing and a list's last comma are left out, as formatters move them.
fn words(text: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| truegreen_core::pattern(r#"\w+|'\\?"'|"(?:[^"\\\n]|\\.)*"|\S"#));
    let all: Vec<&str> = WORD.find_iter(text).map(|word| word.as_str()).collect();
    let is_last_comma =
        |at: usize| all[at] == "," && matches!(all.get(at + 1), Some(&(")" | "]" | "}")));
    (0..all.len()).filter(|at| !is_last_comma(*at)).map(|at| all[at]).collect()
}

fn tests_of<'a>(path: &str, text: &'a str) -> Vec<&'a str> {
    inline_tests(path, text).into_iter().map(|range| &text[range]).collect()
}

/// `text` with each range replaced by the next of `with`, or by nothing once those run out.
fn replaced(text: &str, ranges: &[Range<usize>], with: &[&str]) -> String {
    let mut result = text.to_owned();
    for (index, range) in ranges.iter().enumerate().rev() {
        result.replace_range(range.clone(), with.get(index).unwrap_or(&""));
    }
    result
}

pub(super) fn has_same_tests(path: &str, old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| tests_of(path, text).join("\n"));
    words(&old) == words(&new)
}

/// Whether the texts differ, and only in what formatters of any language move. That can change
/// their meaning, so it is no reason to keep an edit.
pub(super) fn looks_alike(old: &str, new: &str) -> bool {
    let bare = |text: &str| text.replace(|c: char| c.is_whitespace() || "'\",;()".contains(c), "");
    old != new && bare(old) == bare(new)
}

/// The production code of `new` with the tests of `old`, where it is clear where they go.
pub(super) fn with_tests_of(path: &str, old: &str, new: &str) -> Option<String> {
    let (tests, places) = (tests_of(path, old), inline_tests(path, new));
    let is_at_top = |range: Range<usize>| range.start == 0 || old[..range.start].ends_with('\n');
    let text = if tests.len() == places.len() {
        replaced(new, &places, &tests)
    } else if inline_tests(path, old).into_iter().all(is_at_top) {
        let code = replaced(new, &places, &[]);
        [code.trim_end()].into_iter().chain(tests).collect::<Vec<_>>().join("\n\n") + "\n"
    } else {
        return None;
    };
    has_same_tests(path, old, &text).then_some(text)
}

/// Whether all of the old production code is still there, in its order.
pub(super) fn only_adds(path: &str, old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| replaced(text, &inline_tests(path, text), &[]));
    let mut rest = words(&new).into_iter();
    words(&old).into_iter().all(|word| rest.any(|other| other == word))
}
