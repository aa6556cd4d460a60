//! The acceptance criteria, from any of the ways in which people list them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::Criterion;
use super::outline::{Block, Kind};
use crate::phrasing::one_line;

/// What may stand before a criterion: a bullet, a box, and `1.`, `(1)` or `**AC-1:**`.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)^
        (?: [-+*•–](?:\s+|$) | (?<listed>[0-9]{1,6})[.)](?:\s+|$) | \((?<bracketed>[0-9]{1,6})\)\s+ )?
        (?: \[[\x20xX]\](?:\s+|$) )?
        (?: [*_\[]* (?i:ac|criterion)[-\s\#]*(?<labelled>[0-9]{1,6}) [*_\]:.)]* (?:\s+[-–—])? (?:\s+|$) )?";
    truegreen_core::pattern(pattern)
});

/// A criterion, and the number that its author gave it.
type Written = (Option<u32>, String);

pub(super) fn read(section: &[&Block]) -> Vec<Criterion> {
    let is_labelled = |block: &&Block| block.is_heading() && number(&block.text).is_some();
    let has_list = section.iter().any(|block| matches!(block.kind, Kind::Item | Kind::Row));
    let written = if section.iter().any(is_labelled) && !has_numbered_items(section) {
        under_headings(section)
    } else {
        let listed: Vec<Written> = section.iter().flat_map(|block| listed(block)).collect();
        if has_list || !listed.is_empty() { listed } else { in_prose(section) }
    };
    numbered(written)
}

/// Text without the bullet, box or number before it.
pub(crate) fn unmarked(text: &str) -> &str {
    &text[MARK.find(text).map_or(0, |mark| mark.end())..]
}

fn number(text: &str) -> Option<u32> {
    let mark = MARK.captures(text)?;
    let digits = ["labelled", "listed", "bracketed"].iter().find_map(|name| mark.name(name))?;
    digits.as_str().parse().ok()
}

fn written(text: &str) -> Written {
    (number(text), unmarked(text).to_owned())
}

fn has_numbered_items(section: &[&Block]) -> bool {
    section.iter().any(|block| block.kind == Kind::Item && number(&block.text).is_some())
}

fn listed(block: &Block) -> Vec<Written> {
    match block.kind {
        Kind::Item if !block.is_placeholder() => vec![written(&block.text)],
        Kind::Row => vec![row(&block.text)],
        // Marks that Markdown does not know, and a list that is indented like code.
        Kind::Paragraph | Kind::Code if !block.text.starts_with(['`', '~']) => {
            split(&block.text, |line| unmarked(line).len() < line.len())
        }
        Kind::Code => split(&block.text, |line| line.starts_with("Scenario")),
        _ => Vec::new(),
    }
}

/// A criterion for each line that `opens` one, with the lines after it.
fn split(text: &str, opens: impl Fn(&str) -> bool) -> Vec<Written> {
    let mut found: Vec<Written> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with("```")) {
        match found.last_mut() {
            _ if opens(line) => found.push(written(line)),
            Some((_, text)) => *text += &format!(" {line}"),
            None => {}
        }
    }
    found
}

fn row(text: &str) -> Written {
    let cells: Vec<&str> = text.trim_matches('|').split('|').map(str::trim).collect();
    let id = cells[0].parse().ok().or_else(|| number(cells[0]));
    let said = cells.iter().skip(usize::from(id.is_some())).filter(|cell| !cell.is_empty());
    (id, said.copied().collect::<Vec<_>>().join(" | "))
}

/// `### AC1: Title`, and all that stands under it.
fn under_headings(section: &[&Block]) -> Vec<Written> {
    let mut found: Vec<Written> = Vec::new();
    for block in section {
        match found.last_mut() {
            _ if block.is_heading() && number(&block.text).is_some() => {
                found.push(written(&block.text));
            }
            Some((_, text)) => *text += &format!(" {}", block.text),
            None => {}
        }
    }
    found
}

/// Without a list, each paragraph is a criterion.
fn in_prose(section: &[&Block]) -> Vec<Written> {
    let said = section.iter().filter(|block| !block.is_placeholder());
    said.map(|block| (None, block.text.clone())).collect()
}

fn numbered(mut written: Vec<Written>) -> Vec<Criterion> {
    written.retain(|(_, text)| !text.trim().is_empty());
    let own: BTreeSet<u32> = written.iter().filter_map(|(number, _)| *number).collect();
    let keeps_own = own.len() == written.len();
    let criterion = |(place, (number, text)): (u32, Written)| Criterion {
        number: number.filter(|_| keeps_own).unwrap_or(place),
        text: one_line(&text),
    };
    (1..).zip(written).map(criterion).collect()
}
