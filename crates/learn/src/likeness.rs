//! How alike two procedures are, by their words.
//!
//! A step counts as covered only if none of its words is new. In doubt it is therefore shown to
//! somebody, and never dropped.

use std::collections::BTreeSet;

use crate::front_matter::Document;

/// The share of two skills' words that they must have in common to be about the same work.
const ALIKE: f64 = 0.5;
/// The same for their names and descriptions, where one skill has all the steps of the other.
const RELATED: f64 = 0.25;

const NEGATION: &str = "not";
const NEGATIONS: [&str; 9] =
    ["not", "never", "no", "dont", "doesnt", "mustnt", "cannot", "without", "avoid"];
const EMPTY_WORDS: &str = "a an and any are as at be been by do for from has have in into is it its of on \
    or our please so that the their them then these this those to use used we when which will with you your";

type Terms = BTreeSet<String>;

/// The words that carry meaning, without their endings.
pub(crate) fn terms(text: &str) -> Terms {
    in_order(text).into_iter().collect()
}

fn in_order(text: &str) -> Vec<String> {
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

/// From 0, for no word in common, to 1.
fn share(a: &Terms, b: &Terms) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()).max(1) as f64
}

struct Step {
    text: String,
    terms: Terms,
}

impl Step {
    /// Whether it has most of the words of `other`.
    fn echoes(&self, other: &Self) -> bool {
        2 * self.terms.intersection(&other.terms).count() > other.terms.len()
    }

    /// Whether it says what `other` does, in more words or fewer: none is negated, replaced or swapped.
    fn agrees_with(&self, other: &Self) -> bool {
        self.echoes(other)
            && self.terms.contains(NEGATION) == other.terms.contains(NEGATION)
            && (self.terms.is_subset(&other.terms) || other.terms.is_subset(&self.terms))
            && !self.swaps(other)
    }

    /// As "copy staging to production" does with "copy production to staging".
    fn swaps(&self, other: &Self) -> bool {
        let shared = |of: &Self, with: &Self| {
            in_order(&of.text)
                .into_iter()
                .filter(|word| with.terms.contains(word))
                .collect::<Vec<_>>()
        };
        shared(self, other).iter().zip(&shared(other, self)).filter(|(a, b)| a != b).count() == 2
    }
}

pub(crate) struct Procedure {
    name: Terms,
    description: Terms,
    steps: Vec<Step>,
    /// Of the description and the steps.
    terms: Terms,
}

impl Procedure {
    pub(crate) fn of(document: &Document) -> Self {
        let lines = document.body.lines().filter_map(instruction);
        let sentences = lines.flat_map(|line| line.split_inclusive(". "));
        let steps = sentences.map(|text| Step { text: text.trim().to_owned(), terms: terms(text) });
        let steps: Vec<_> = steps.filter(|step| !step.terms.is_empty()).collect();
        let (name, description) = (terms(document.name()), terms(document.description()));
        let all = steps.iter().flat_map(|step| &step.terms).chain(&description);
        Self { terms: all.cloned().collect(), name, description, steps }
    }

    /// From 0, for no word in common, to 1.
    pub(crate) fn overlap(&self, other: &Self) -> f64 {
        share(&self.terms, &other.terms)
    }

    pub(crate) fn shares_a_subject(&self, other: &Self) -> bool {
        self.overlap(other) >= ALIKE || self.is_like(other)
    }

    /// Whether they are about the same work, or a host could not tell which to load.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        // "Run the linter" is a step of many a procedure that is not about linting.
        let is_related = || share(&self.purpose(), &other.purpose()) >= RELATED;
        (self.resembles(other) && !self.is_sibling_of(other))
            || (!self.description.is_empty() && self.description == other.description)
            || (is_related() && (self.is_within(other) || other.is_within(self)))
    }

    /// Whether they do like work on different things, as `deploy-docs` and `deploy-staging` do.
    pub(crate) fn is_sibling_of(&self, other: &Self) -> bool {
        let has_own_subject = |one: &Self, other: &Self| {
            let foreign = other.purpose();
            let mut own =
                one.name.intersection(&one.description).filter(|word| !foreign.contains(*word));
            own.any(|word| one.steps.iter().any(|step| step.terms.contains(word)))
        };
        has_own_subject(self, other)
            && has_own_subject(other, self)
            && self.resembles(other)
            && !(self.is_within(other) || other.is_within(self))
    }

    fn purpose(&self) -> Terms {
        &self.name | &self.description
    }

    /// Long skills about one tool have most words in common, and few steps.
    fn resembles(&self, other: &Self) -> bool {
        self.overlap(other) >= ALIKE && (self.is_echoed_in(other) || other.is_echoed_in(self))
    }

    /// Whether most of its steps have a counterpart there.
    fn is_echoed_in(&self, other: &Self) -> bool {
        let echoed =
            self.steps.iter().filter(|step| other.steps.iter().any(|one| one.echoes(step)));
        2 * echoed.count() > self.steps.len()
    }

    /// Whether `other` has all of its steps, in the same order.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        let mut steps = self.steps.iter();
        !self.steps.is_empty() && steps.try_fold(0, |from, step| other.find(step, from)).is_some()
    }

    /// Its steps that `other` does not have.
    pub(crate) fn beyond(&self, other: &Self) -> Vec<String> {
        let own = self.steps.iter().filter(|step| other.find(step, 0).is_none());
        own.map(|step| step.text.clone()).collect()
    }

    /// The first of its steps that covers `step`, at or after `from`.
    fn find(&self, step: &Step, from: usize) -> Option<usize> {
        step.terms.is_subset(&self.terms).then_some(())?;
        (from..self.steps.len()).find(|index| self.steps[*index].agrees_with(step))
    }
}

/// What a line says to do. A heading does so only if it is numbered.
fn instruction(line: &str) -> Option<&str> {
    let line = line.trim();
    let Some(heading) = line.strip_prefix('#') else {
        return (!line.starts_with("```")).then(|| without_marker(line));
    };
    let heading = heading.trim_start_matches(['#', ' ']).trim_start_matches("Step ");
    heading.starts_with(|c: char| c.is_ascii_digit()).then(|| without_marker(heading))
}

/// A list's numbers shift when a step is added.
fn without_marker(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    [". ", ") ", ": ", "- ", "* "]
        .iter()
        .find_map(|marker| rest.strip_prefix(marker))
        .unwrap_or(line)
}
