//! Keeps the manual from drifting away from the program.

mod examples;
mod reference;
mod schemas;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

pub(crate) use self::schemas::schemas;
use crate::harness::{Project, is_refreshing, repository};

fn page(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

fn manual() -> Vec<PathBuf> {
    let files = repository().join("docs").read_dir().unwrap().map(|page| page.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|it| it == "md"));
    pages.chain([repository().join("README.md")]).collect()
}

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES)
}

/// Holds a generated file to being `text`, or makes it so.
#[track_caller]
fn is_current(path: &str, text: &str) {
    let file = repository().join(path);
    if is_refreshing() {
        std::fs::write(&file, text).unwrap();
    }
    let is_current = std::fs::read_to_string(file).is_ok_and(|it| it == text);
    assert!(is_current, "{path} is stale; run scripts/refresh");
}

/// As `--help --json` has them, each before those below it.
pub(crate) fn commands() -> &'static [Value] {
    fn flattened(command: &Value) -> Vec<Value> {
        let below = command["commands"].as_array().unwrap().iter().flat_map(flattened);
        [command.clone()].into_iter().chain(below).collect()
    }
    static ALL: LazyLock<Vec<Value>> =
        LazyLock::new(|| flattened(&Project::folder(&[]).json("--help").json));
    &ALL
}

/// The anchors of a page's headings, as GitHub makes them.
fn anchors(text: &str) -> Vec<String> {
    let (mut anchors, mut is_heading) = (Vec::<String>::new(), false);
    for event in events(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                anchors.push(String::new());
                is_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Text(words) | Event::Code(words) if is_heading => {
                let words = words.to_lowercase().replace(' ', "-");
                let kept = words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it));
                anchors.last_mut().unwrap().extend(kept);
            }
            _ => {}
        }
    }
    anchors
}

fn links(text: &str) -> impl Iterator<Item = String> {
    events(text).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) if !dest_url.starts_with("http") => {
            Some(dest_url.into_string())
        }
        _ => None,
    })
}

#[test]
fn every_link_and_every_named_path_exists() {
    let for_contributors = ["ARCHITECTURE.md", "AGENTS.md"].map(|name| repository().join(name));
    let mut missing = Vec::new();
    for file in manual().into_iter().chain(for_contributors) {
        let text = page(&file);
        let is_dead = |link: &String| {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            !target.exists()
                || !(anchor.is_empty() || anchors(&page(target)).iter().any(|it| it == anchor))
        };
        let tops = ["crates/", "bench/", "docs/", "scripts/tools", "testdata/"];
        let quoted = text.split('`').filter(|words| tops.iter().any(|top| words.starts_with(top)));
        let named = quoted.filter_map(|words| words.split_whitespace().next());
        let absent = named.filter(|path| !repository().join(path).exists()).map(str::to_owned);
        missing.extend(
            links(&text)
                .filter(is_dead)
                .chain(absent)
                .map(|it| format!("{}: {it}", file.display())),
        );
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn every_page_is_in_the_index_and_every_rule_on_its_page() {
    let listed: BTreeSet<String> = links(&page("docs/README.md")).collect();
    for name in manual().iter().map(|file| file.file_name().unwrap().to_str().unwrap()) {
        assert!(name == "README.md" || listed.contains(name), "docs/README.md lacks {name}");
    }
    for rule in truegreen_core::Rule::ALL {
        let row = format!("| `{rule}` ({})", rule.default_severity());
        assert!(page("docs/rules.md").contains(&row), "{rule}");
    }
}

#[test]
fn every_test_that_the_page_on_evaluating_names_exists() {
    let sources =
        format!("cd '{}' && grep -rh --include='*.rs' 'fn ' crates", repository().display());
    let (sources, manual) = (Project::folder(&[]).sh(&sources), page("docs/learn-eval.md"));
    let tables = manual.split_once("## What is enforced").unwrap().1;
    let names: Vec<_> = tables.split('`').filter(|words| words.matches('_').count() > 2).collect();
    assert!(names.len() >= 22);
    for name in names {
        assert!(sources.contains(&format!("fn {name}(")), "{name}");
    }
}
