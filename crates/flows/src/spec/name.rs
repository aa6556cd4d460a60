//! A feature's name, and the name of its file: `specs/YYYY-MM-DD_NNN_name.md`.

use std::path::Path;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;
use truegreen_core::paths;

use super::FOLDER;

const MOST_CHARACTERS: usize = 60;

static DATED: LazyLock<Regex> =
    LazyLock::new(|| truegreen_core::pattern(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}_([0-9]{1,9})_(.+)$"));

/// Lower-case words joined by hyphens. `None` for text without a letter or a digit.
pub(crate) fn slug(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let joined: String = words.join("-").chars().take(MOST_CHARACTERS).collect();
    (!joined.is_empty()).then(|| joined.trim_end_matches('-').to_owned())
}

/// Splits `name: request`. The colon of a sentence, an address or a path marks no name.
pub(crate) fn split_name(text: &str) -> (Option<String>, &str) {
    const MOST_WORDS: usize = 3;
    let text = text.trim();
    let named = text.split_once(':').filter(|(name, rest)| {
        name.split_whitespace().count() <= MOST_WORDS
            && name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c))
            && !rest.starts_with(['/', '\\', ':'])
            && !rest.starts_with(|c: char| c.is_ascii_digit())
            && (!name.trim_end().contains(' ') || rest.starts_with(char::is_whitespace))
    });
    match named.and_then(|(name, rest)| Some((slug(name)?, rest))) {
        Some((name, rest)) => (Some(name), rest.trim_start()),
        None => (None, text),
    }
}

/// Where a new spec goes. Its number follows the highest in the folder, whatever the day.
pub(crate) fn next_path(root: &Path, today: Date, name: &str) -> String {
    let number = |path: &String| DATED.captures(stem(path))?[1].parse::<u32>().ok();
    let last = super::locate::list(root).iter().filter_map(number).max().unwrap_or(0);
    format!("{FOLDER}/{today}_{:03}_{name}.md", last + 1)
}

/// The feature that a file's name names. `spec.md` names none.
pub(super) fn of_file(path: &str) -> Option<String> {
    let stem = stem(path);
    match DATED.captures(stem) {
        Some(dated) => slug(&dated[2]),
        None => slug(stem).filter(|name| name != "spec"),
    }
}

/// A name for a feature that was given none.
pub(super) fn of_summary(summary: &str) -> String {
    let words: Vec<&str> = summary.split(' ').take(5).collect();
    slug(&words.join(" ")).unwrap_or_else(|| "feature".to_owned())
}

pub(super) fn stem(path: &str) -> &str {
    let name = paths::name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
