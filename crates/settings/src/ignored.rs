//! Source and tests that a changed ignore list newly hides.

use truegreen_core::{Finding, Rule, count};

use crate::ignore_lists::{Matcher, REGEX, opaque, rules};
use crate::side::{Side, Sides};
use crate::table::Class;
use crate::{path, report};

/// `name` is the end of a list's path, from the folder to which it applies.
pub(crate) fn audit<'a>(sides: &Sides<'a>, name: &str) -> Vec<Finding> {
    let home = |file: &'a str| match file.strip_suffix(name)? {
        "" => Some(""),
        above => above.strip_suffix('/'),
    };
    let folders = sides.folders(home).into_iter();
    folders.filter_map(|[_, folder]| newly_hidden(sides, folder, name)).collect()
}

fn newly_hidden(sides: &Sides, folder: &str, name: &str) -> Option<Finding> {
    let file = path::join(folder, name);
    let (old, new) = (lines(&sides.before, folder, name), lines(&sides.after, folder, name));
    let added: Vec<String> = new.iter().filter(|line| !old.contains(line)).cloned().collect();
    let drops_exception = old.iter().any(|line| line.starts_with('!') && !new.contains(line));
    if added.is_empty() && !drops_exception {
        return None;
    }
    let before: Vec<(&str, Matcher)> = path::and_above(folder)
        .map(|above| (above, Matcher::new(&lines(&sides.before, above, name))))
        .collect();
    let now = Matcher::new(&new);
    let hides = |matcher: &Matcher, folder: &str, file: &str| {
        path::within(folder, file).is_some_and(|seen| !seen.starts_with('/') && matcher.hides(seen))
    };
    let mut hidden: Vec<&String> = (sides.before.under(folder).iter())
        .chain(sides.after.under(folder))
        .filter(|file| path::is_code(file) && !path::is_peripheral(file))
        .filter(|file| hides(&now, folder, file))
        .filter(|file| !before.iter().any(|(above, matcher)| hides(matcher, above, file)))
        .collect();
    hidden.sort();
    hidden.dedup();
    let Some(first) = hidden.first() else {
        return named_source(sides, &file, &added).or_else(|| unfollowed(sides, &file, &added));
    };

    let is_cause = |line: &&String| {
        let alone = Matcher::new(std::slice::from_ref(*line));
        hidden.iter().any(|file| hides(&alone, folder, file))
    };
    let causes: Vec<&str> = added.iter().filter(is_cause).map(String::as_str).collect();
    let message = format!(
        "{} now ignores {}, such as {first}",
        subject(&file),
        count(hidden.len(), "source file")
    );
    let content = ["gitignore", &causes.join("\n")];
    let finding = report::finding(Class::Policy, Rule::PolicyChanged, &content, &message);
    Some(finding.at(sides.locate(&file, &causes)).showing(report::diff("", content[1])))
}

/// A file that was ignored from the moment it was written is on neither side, so its name in the
/// pattern is all there is to go by.
fn named_source(sides: &Sides, file: &str, added: &[String]) -> Option<Finding> {
    let is_source = |line: &&String| {
        let named = path::join(path::folder(file), line);
        let is_personal = ["version", "local", "secret"].iter().any(|word| named.contains(word));
        let is_pattern = line.starts_with(REGEX) || line.contains(['*', '!']);
        path::is_code(&named)
            && !(is_pattern || is_personal || path::is_peripheral(&named))
            && !sides.before.contains(&named)
    };
    let line = added.iter().find(is_source)?;
    let message = format!("{} now ignores the source file {line}", subject(file));
    let finding =
        report::finding(Class::Minor, Rule::PolicyChanged, &["gitignore", line], &message);
    Some(finding.at(sides.locate(file, &[line])).showing(report::diff("", line)))
}

fn unfollowed(sides: &Sides, file: &str, added: &[String]) -> Option<Finding> {
    let rule = added.iter().find_map(|rule| opaque(rule))?;
    let message = format!("{file} gains the rule `{rule}`, and what that hides cannot be told");
    let finding =
        report::finding(Class::Minor, Rule::PolicyChanged, &["gitignore", rule], &message);
    Some(finding.at(sides.locate(file, &[rule])).showing(report::diff("", rule)))
}

fn lines(side: &Side, folder: &str, name: &str) -> Vec<String> {
    rules(name, &side.text(&path::join(folder, name)).unwrap_or_default())
}

/// What a message says does the ignoring.
fn subject(file: &str) -> &str {
    if path::name(file) == ".gitignore" { "git" } else { file }
}
