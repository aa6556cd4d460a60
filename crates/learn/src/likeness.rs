//! How alike two procedures are, by their words.
//!
//! A step counts as covered only if none of its words is new. In doubt it is therefore shown to
//! somebody, and never dropped.

use std::collections::BTreeSet;

use crate::front_matter::Document;

/// The share of two skills' words that they must have in common to be about the same work.
const ALIKE: f64 = 0.5;

const NEGATION: &str = "not";
const NEGATIONS: [&str; 9] =
    ["not", "never", "no", "dont", "doesnt", "mustnt", "cannot", "without", "avoid"];
const EMPTY_WORDS: &str = "a an and any are as at be been by do for from has have in into is it its of on \
    or our please so that the their them then these this those to use used we when which will with you your";

type Terms = BTreeSet<String>;

/// The words that carry meaning, without their endings.
pub(crate) fn terms(text: &str) -> Terms {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.filter(|word| !EMPTY_WORDS.split(' ').any(|empty| empty == *word));
    words
        .map(|word| if NEGATIONS.contains(&word) { NEGATION } else { stem(word) }.to_owned())
        .collect()
}

fn stem(word: &str) -> &str {
    let without = |word, endings: &[&str]| -> &str {
        let stems = endings.iter().filter_map(|ending| str::strip_suffix(word, ending));
        stems.into_iter().find(|stem| stem.len() >= 3).unwrap_or(word)
    };
    let word = without(word, &["ication", "ing", "ed", "es", "s"]);
    without(without(word, &["e", "y", "i"]), &["s"])
}

pub(crate) struct Procedure {
    /// Of the description and the body.
    terms: Terms,
    description: Terms,
    steps: Vec<(String, Terms)>,
}

impl Procedure {
    pub(crate) fn of(document: &Document) -> Self {
        let lines = document.body.lines().map(str::trim);
        let lines = lines.filter(|line| !line.starts_with('#') && !line.starts_with("```"));
        let sentences = lines.map(without_marker).flat_map(|line| line.split_inclusive(". "));
        let steps = sentences.map(|step| (step.trim().to_owned(), terms(step)));
        let steps: Vec<_> = steps.filter(|(_, terms)| !terms.is_empty()).collect();
        let description = terms(document.description());
        let all = steps.iter().flat_map(|(_, terms)| terms).chain(&description);
        Self { terms: all.cloned().collect(), description, steps }
    }

    /// From 0, for no word in common, to 1.
    pub(crate) fn overlap(&self, other: &Self) -> f64 {
        let shared = self.terms.intersection(&other.terms).count();
        2.0 * shared as f64 / (self.terms.len() + other.terms.len()).max(1) as f64
    }

    pub(crate) fn shares_a_subject(&self, other: &Self) -> bool {
        self.overlap(other) >= ALIKE || self.is_like(other)
    }

    /// Whether they are about the same work, or a host could not tell which to load.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        // Long skills about one tool have most words in common, and few steps.
        (self.overlap(other) >= ALIKE && (self.is_echoed_in(other) || other.is_echoed_in(self)))
            || (!self.description.is_empty() && self.description == other.description)
            || self.is_within(other)
            || other.is_within(self)
    }

    /// Whether most of its steps have a counterpart there.
    fn is_echoed_in(&self, other: &Self) -> bool {
        let echoed =
            self.steps.iter().filter(|(_, step)| other.counterparts(step).next().is_some());
        2 * echoed.count() > self.steps.len()
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|(_, step)| other.covers(step))
    }

    /// Its steps that `other` does not have.
    pub(crate) fn beyond(&self, other: &Self) -> Vec<String> {
        let own = self.steps.iter().filter(|(_, step)| !other.covers(step));
        own.map(|(text, _)| text.clone()).collect()
    }

    fn covers(&self, step: &Terms) -> bool {
        let agrees = |own: &Terms| own.contains(NEGATION) == step.contains(NEGATION);
        step.is_subset(&self.terms) && self.counterparts(step).any(agrees)
    }

    /// Its steps that have most of the words of `step`.
    fn counterparts(&self, step: &Terms) -> impl Iterator<Item = &Terms> {
        let own = self.steps.iter().map(|(_, own)| own);
        own.filter(|own| 2 * own.intersection(step).count() > step.len())
    }
}

/// A list's numbers shift when a step is added.
fn without_marker(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    [". ", ") ", "- ", "* "].iter().find_map(|marker| rest.strip_prefix(marker)).unwrap_or(line)
}
