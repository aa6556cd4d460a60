//! The errors of javac, kotlinc, scalac and groovyc, in what a build tool prints.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Diagnostic, Location, Report, Scope, TestResult, pattern, plain};
use truegreen_reports::lines;

use crate::Site;
use crate::runner::TRANSCRIPT;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        ^(?: \[(?:ERROR|error)\]\x20(?:--\x20(?<title>[^:]*):\x20)? | (?<kotlin>e:\x20) )?
        (?:file://)? (?<path>/.*?\.(?:java|kt|scala|groovy))
        :\x20?[\[(]? (?<line>[0-9]+) (?:[,:]\x20?[0-9]+)? [\])]? :? (?:\x20-*\x20?(?<text>.*))?$",
    )
});

/// What javac adds, some lines below "cannot find symbol".
static SYMBOL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\[[A-Za-z]+\])? +symbol: +(.+)"));

/// Each line that a step printed, without colours.
pub(super) fn printed(site: &Site<'_>) -> impl Iterator<Item = String> + use<> {
    let file = File::open(site.out.join(TRANSCRIPT)).into_iter();
    let lines = file.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines.map(|line| plain(&String::from_utf8_lossy(&line)))
}

/// One result that stands for all code that did not compile. Ask only once the tool has said that
/// a compiler failed, as a test may print such errors too.
pub(super) fn failure(site: &Site<'_>, summary: &str) -> TestResult {
    let root =
        format!("{}/", site.tree.join(site.tier_root).to_string_lossy().trim_end_matches('/'));
    let mut errors: Vec<(Location, String)> = Vec::new();
    for line in printed(site) {
        if let Some((place, text)) = error_in(&line) {
            let path = place.path.strip_prefix(&root).unwrap_or(&place.path);
            errors.push((Location::new(path, place.line), text));
        } else if let Some(symbol) = SYMBOL.captures(&line)
            && let Some((_, text)) = errors.last_mut().filter(|(_, text)| text.ends_with("symbol"))
        {
            *text += &format!(": {}", &symbol[1]);
        }
    }
    let mut listed: Vec<String> = Vec::new();
    for line in errors.iter().map(|(place, text)| format!("{place}: error: {text}")) {
        // Maven repeats them at its end.
        if !listed.contains(&line) {
            listed.push(line);
        }
    }
    let message = if listed.is_empty() { summary.to_owned() } else { listed.join("\n") };
    TestResult {
        id: "the code".to_owned(),
        location: errors.into_iter().next().map(|(place, _)| place),
        ..TestResult::of_suite("", Scope::Build, &message)
    }
}

fn error_in(line: &str) -> Option<(Location, String)> {
    let found = ERROR.captures(line)?;
    let text = found.name("title").or(found.name("text")).map_or("", |text| text.as_str());
    let path = match found.name("kotlin") {
        Some(_) => percent_encoding::percent_decode_str(&found["path"]).decode_utf8_lossy(),
        None => found["path"].into(),
    };
    let place = Location::new(path, found["line"].parse().ok());
    (!text.starts_with("warning:")).then(|| (place, text.trim_start_matches("error: ").to_owned()))
}

/// The errors in a report's [`failure`].
pub(super) fn errors(report: &Report) -> Vec<Diagnostic> {
    let unbuilt = report.failures().find(|test| test.scope == Scope::Build);
    let read = unbuilt.and_then(|test| lines::read(test.message().as_bytes()).ok());
    read.map(|read| read.diagnostics).unwrap_or_default()
}
