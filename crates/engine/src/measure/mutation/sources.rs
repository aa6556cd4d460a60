//! Which files get mutants, for which tier, and in what order.

use std::collections::HashMap;
use std::path::Path;

use truegreen_core::facts::Role;
use truegreen_core::mutation::{self, Bug, Language, MutantStatus};
use truegreen_core::{Evidence, Files, Location, NotMeasured, StepKind, paths, some_files};
use truegreen_syntax::mutants::{self, Candidate};
use truegreen_syntax::{is_generated, role};
use truegreen_system::Mode;
use truegreen_toolchains::{ToolStep, trial};

use crate::measure::Lab;
use crate::plan::Tier;
use crate::survey::{MOST_SOURCE_BYTES, Side};

/// Source that no mutation tester reads, so that a score is never owed for it.
const NO_LOGIC: [&str; 8] = ["sh", "bash", "ps1", "sql", "css", "scss", "html", "proto"];

pub(super) struct Source {
    pub path: String,
    pub text: String,
    pub language: Language,
    pub candidates: Vec<Candidate>,
}

impl Source {
    /// Or why the file cannot be mutated.
    pub(super) fn read(
        side: &Side<'_>,
        path: &str,
        wanted: impl Fn(u32) -> bool,
    ) -> Result<Self, &'static str> {
        let language = Language::of(path).ok_or("no step reports mutants for its language")?;
        let wanted = |line| wanted(line) && side.mode(path) != Some(Mode::Symlink);
        let bytes = side.bytes(path, MOST_SOURCE_BYTES).ok().flatten();
        let text = String::from_utf8(bytes.ok_or("it is over the limit of 8 MiB")?);
        let text = text.map_err(|_| "it is not UTF-8")?.trim_start_matches('\u{feff}').to_owned();
        let candidates = mutants::find(path, &text, wanted).ok_or("it could not be parsed")?;
        Ok(Self { path: path.to_owned(), text, language, candidates })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mutant<'a> {
    /// Its place among all of a sitting's.
    pub id: usize,
    pub source: &'a Source,
    pub candidate: &'a Candidate,
}

impl<'a> Mutant<'a> {
    pub(super) fn all_of(sources: &'a [Source]) -> Vec<Self> {
        let each =
            sources.iter().flat_map(|source| source.candidates.iter().map(move |it| (source, it)));
        each.enumerate().map(|(id, (source, candidate))| Self { id, source, candidate }).collect()
    }

    pub(super) fn as_bug(self, status: MutantStatus, caught_by: Option<String>) -> Bug {
        let Candidate { line, function, mutator, before, after, .. } = self.candidate.clone();
        let location = Location::new(&self.source.path, Some(line));
        let mutant = mutation::Mutant { location, mutator: mutator.to_owned(), status };
        Bug { mutant, function, before, after, caught_by }
    }
}

/// Each function gets a turn before any gets a second, and so does each line within a function.
pub(super) fn take_turns(mutants: &mut [Mutant<'_>]) {
    fn by_turn<'a, K: Eq + std::hash::Hash>(all: &mut [Mutant<'a>], key: fn(Mutant<'a>) -> K) {
        let mut turns: HashMap<K, usize> = HashMap::new();
        let mut next =
            |mutant| *turns.entry(key(mutant)).and_modify(|turn| *turn += 1).or_default();
        let by_id: HashMap<usize, usize> = all.iter().map(|it| (it.id, next(*it))).collect();
        all.sort_by_key(|mutant| by_id[&mutant.id]);
    }
    by_turn(mutants, |it| (&it.source.path, it.candidate.line));
    by_turn(mutants, |it| (&it.source.path, &it.candidate.function));
}

pub(super) fn gap(path: &str, why: impl Into<String>) -> NotMeasured {
    NotMeasured::new(format!("the mutants of {path}"), why)
}

/// The steps that try mutants. One that is judged by its exit code serves only for want of a better.
pub(super) fn testers(tier: &Tier, language: Option<Language>) -> Vec<&ToolStep> {
    let mut steps: Vec<_> = tier.steps.iter().filter(|it| trial::may_test(it, language)).collect();
    if steps.iter().any(|found| found.step.kind == StepKind::Test) {
        steps.retain(|found| found.step.kind == StepKind::Test);
    }
    steps
}

/// The innermost tier that holds a file, of those that can test it if there are any.
pub(super) fn belongs(lab: &Lab<'_>, path: &str, tier: &Tier) -> bool {
    let holders = lab.plan.tiers.iter().filter(|tier| Path::new(path).starts_with(&tier.root));
    let fit = |tier: &&Tier| (!testers(tier, Language::of(path)).is_empty(), tier.root.len());
    holders.rev().max_by_key(fit).is_some_and(|best| best.name == tier.name)
}

/// The changed source files, but for those whose mutants a step has reported.
fn changed_files(evidence: &Evidence) -> impl Iterator<Item = (&str, &[u32])> {
    let is_reported = |path: &str| {
        let mut reported = evidence.steps().flat_map(|step| &step.run.report.mutants);
        reported.any(|mutant| {
            let known = &mutant.location.path;
            // A file without mutants is absent from a report on its language.
            known == path
                || (Language::of(path).is_none()
                    && paths::extension(known) == paths::extension(path))
        })
    };
    let all = evidence.audit.changed_lines.iter().map(|(path, lines)| (path.as_str(), &lines[..]));
    all.filter(move |(path, lines)| {
        let has_logic = !lines.is_empty() && !NO_LOGIC.contains(&paths::extension(path));
        has_logic && role(path) == Role::Source && !is_reported(path)
    })
}

/// A tier's files that have mutants on changed lines, and those that should have and cannot.
pub(super) fn changed(
    lab: &Lab<'_>,
    tier: &Tier,
    evidence: &Evidence,
) -> (Vec<Source>, Vec<NotMeasured>) {
    let (mut sources, mut gaps) = (Vec::new(), Vec::new());
    for (path, lines) in changed_files(evidence).filter(|(path, _)| belongs(lab, path, tier)) {
        // A change cannot spare a file by adding the header.
        let was_generated = || {
            let old = lab.survey.before.as_ref().and_then(|before| before.text(path));
            old.is_none_or(|old| is_generated(path, &old))
        };
        match Source::read(&lab.survey.subject, path, |line| lines.binary_search(&line).is_ok()) {
            Ok(source) if is_generated(path, &source.text) && was_generated() => {}
            Ok(source) => sources.extend((!source.candidates.is_empty()).then_some(source)),
            Err(_) if testers(tier, Language::of(path)).is_empty() => {}
            Err(why) => gaps.push(gap(path, why)),
        }
    }
    (sources, gaps)
}

/// The changed files that can neither be mutated nor, to all appearances, be run by any test.
pub(super) fn in_other_languages(lab: &Lab<'_>, evidence: &Evidence) -> Option<NotMeasured> {
    let is_told = |path: &str| {
        lab.plan
            .tiers
            .iter()
            .any(|tier| belongs(lab, path, tier) && !testers(tier, None).is_empty())
    };
    let changed = changed_files(evidence).map(|(path, _)| path);
    let others =
        Vec::from_iter(changed.filter(|path| Language::of(path).is_none() && !is_told(path)));
    let why = "mutation is built in for Python, JavaScript, TypeScript, Rust and Go";
    (!others.is_empty()).then(|| gap(&some_files(&others), why))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_function_does_not_use_up_the_turns_of_a_short_one() {
        let text = "def a(x):\n    y = x + x + x\n    y = x + x\n\ndef b(x):\n    y = x + x\n";
        let candidates = mutants::find("a.py", text, |_| true).unwrap();
        let (path, text) = ("a.py".to_owned(), text.to_owned());
        let sources = [Source { path, text, language: Language::Python, candidates }];
        let mut all = Mutant::all_of(&sources);
        take_turns(&mut all);
        assert_eq!(Vec::from_iter(all.iter().map(|it| it.candidate.line)), [2, 6, 3, 2]);
    }
}
