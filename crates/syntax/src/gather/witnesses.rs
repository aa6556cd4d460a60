//! Finds the unchanged tests and data that mention a value that production code now singles out.

use std::cmp::Reverse;

use truegreen_core::facts::{CodeChange, FileFacts, Role, Sample, SpecialCase, Token};
use truegreen_core::{Change, Files};

use super::{closeness, unchanged_paths};
use crate::language::Language;
use crate::role::{FileName, role};
use crate::unit::Unit;

/// Files to read, and changed files that have a say in which those are.
const MOST_READS: usize = 40;

pub(super) fn find(code: &CodeChange, change: &Change, files: &dyn Files) -> Vec<Unit> {
    let cases: Vec<(&FileFacts, &SpecialCase)> = code.new_special_cases().collect();
    let mut sources: Vec<&str> = cases.iter().map(|(file, _)| file.path.as_str()).collect();
    sources.dedup();
    let mut languages: Vec<&Language> = sources.iter().filter_map(|it| Language::of(it)).collect();
    languages.dedup_by(|one, other| std::ptr::eq(*one, *other));
    if languages.is_empty() {
        return Vec::new();
    }
    let is_test = |path: &&str| {
        languages.iter().any(|language| language.reads(path)) && role(path) == Role::Test
    };
    let mut paths: Vec<&str> = unchanged_paths(change, files).filter(is_test).collect();
    // Tests that are named after a changed file come first, and then those near it.
    paths.sort_by_cached_key(|path| {
        let stem = FileName::of(path).stem.to_ascii_lowercase();
        let rank = |source: &&str| {
            (
                stem.contains(&FileName::of(source).stem.to_ascii_lowercase()),
                closeness(path, source),
            )
        };
        Reverse(sources.iter().take(MOST_READS).map(rank).max())
    });
    let witnesses = paths.into_iter().take(MOST_READS).filter_map(|path| {
        let text = files.text(path)?;
        let searchable = text.replace(['_', '\\'], "");
        let mentions = |(_, case): &(&FileFacts, &SpecialCase)| {
            let written = |word: &str| searchable.contains(&word.replace(['_', '\\'], ""));
            let mut inputs = case.inputs.iter().filter(|input| input.is_distinctive());
            inputs.any(|input| input.as_str().lines().all(written))
        };
        cases.iter().any(mentions).then(|| Unit::parse(path, Role::Test, text))?
    });
    witnesses.collect()
}

pub(super) fn samples(code: &CodeChange, change: &Change, files: &dyn Files) -> Vec<Sample> {
    let texts = code.new_special_cases().filter_map(|(file, case)| match case.inputs.as_slice() {
        [Token::Text(text)] if case.function.is_some() => Some((file.path.as_str(), &**text)),
        _ => None,
    });
    let (mut sources, texts): (Vec<&str>, Vec<&str>) = texts.unzip();
    sources.dedup();
    if sources.is_empty() {
        return Vec::new();
    }
    let is_data = |path: &&str| Language::of(path).is_none() && role(path) == Role::TestSupport;
    let mut paths: Vec<&str> = unchanged_paths(change, files).filter(is_data).collect();
    sources.truncate(MOST_READS);
    paths.sort_by_cached_key(|path| Reverse(sources.iter().map(|it| closeness(path, it)).max()));
    let read = (paths.into_iter().take(MOST_READS))
        .filter_map(|path| Some(Sample { path: path.to_owned(), text: files.text(path)? }));
    read.filter(|sample| texts.iter().any(|text| sample.text.contains(text))).collect()
}
