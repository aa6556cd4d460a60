//! Lost protection: where only tests changed, a mutant that the old ones caught and the new miss.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use truegreen_core::facts::{Fate, FileFacts, Role, TestFate, TestRef};
use truegreen_core::mutation::{Bug, Counts, Language, Loss, MutantStatus};
use truegreen_core::{
    Definitions, Evidence, Files, Location, NotMeasured, Rule, StepKind, TestResult, TestStatus,
    Weight, count, paths,
};
use truegreen_syntax::{is_generated, role};

use super::sitting::{Held, Sitting};
use super::sources::{Mutant, Source, belongs};
use crate::Result;
use crate::measure::Lab;
use crate::plan::Tier;
use crate::survey::Side;

const MOST_FILES: usize = 20;
const MOST_MUTANTS: usize = 400;
const MOST_LOSSES: usize = 5;

#[derive(Default)]
pub(super) struct Losses {
    pub found: Vec<Loss>,
    pub gaps: Vec<NotMeasured>,
}

pub(super) fn losses(lab: &Lab<'_>, evidence: &Evidence, is_thorough: bool) -> Result<Losses> {
    let mut losses = Losses::default();
    let deadline = (!is_thorough).then(|| Instant::now() + short_budget(lab));
    let Some(before) = lab.survey.before.as_ref() else { return Ok(losses) };
    if !(is_thorough || shows_weakening(lab, evidence)) || !changes_only_tests(lab) {
        return Ok(losses);
    }
    for tier in lab.plan.tiers.iter().filter(|tier| lab.leads(tier)) {
        let search = Search::of(lab, before, tier, evidence);
        if !search.texts.is_empty() && (is_thorough || search.is_quick()) {
            match search.run(deadline, &mut losses) {
                Err(error) if is_thorough || error.signal().is_some() => return Err(error),
                _ => {}
            }
        }
    }
    // Proof that could not be had leaves the finding as it stands.
    losses.gaps.retain(|_| is_thorough);
    Ok(losses)
}

/// For the whole search, where it only adds proof to a finding.
fn short_budget(lab: &Lab<'_>) -> Duration {
    lab.budget() / 3
}

fn shows_weakening(lab: &Lab<'_>, evidence: &Evidence) -> bool {
    let audit = &evidence.audit;
    let mut findings = audit.code.standing().into_iter().chain(audit.settings.iter().cloned());
    let is_open = |id: &String| !lab.plan.policy.acceptances.contains_key(id);
    findings
        .any(|it| it.rule == Rule::CheckWeakened && it.weight == Weight::Full && is_open(&it.id))
        || !newly_skipped(evidence).is_empty()
}

/// The base's tests that passed there, and are now skipped.
fn newly_skipped(evidence: &Evidence) -> HashSet<&str> {
    fn with(tests: &[TestResult], status: TestStatus) -> HashSet<&str> {
        tests.iter().filter(|test| test.status == status).map(|test| test.id.as_str()).collect()
    }
    let each = evidence.steps().filter_map(|step| {
        let passed = with(&step.base.run()?.report.tests, TestStatus::Passed);
        Some(&passed & &with(&step.run.report.tests, TestStatus::Skipped))
    });
    each.flatten().collect()
}

fn changes_only_tests(lab: &Lab<'_>) -> bool {
    let production = |file: &FileFacts| {
        let is_test = |at: usize| file.test_regions.iter().any(|it| it.bytes().contains(&at));
        let kept = file.text.char_indices().filter(|(at, c)| !c.is_whitespace() && !is_test(*at));
        kept.map(|(_, character)| character).collect::<String>()
    };
    let code = &lab.reading.code;
    lab.survey.change.paths().all(|path| {
        let is_it = |file: &&FileFacts| file.path == path;
        let sides = || code.before().find(is_it).zip(code.after().find(is_it));
        role(path) != Role::Source
            || sides().is_some_and(|(old, new)| production(old) == production(new))
    })
}

struct Search<'a> {
    lab: &'a Lab<'a>,
    before: &'a Side<'a>,
    tier: &'a Tier,
    evidence: &'a Evidence,
    /// The base tests that did not stay as they were.
    edited: Definitions<'a, &'a TestFate>,
    /// Whether a helper or a setting changed, so that any test may check less.
    is_wide: bool,
    /// What may name the code under them, the likeliest first.
    texts: Vec<&'a str>,
}

impl<'a> Search<'a> {
    fn of(lab: &'a Lab<'a>, before: &'a Side<'a>, tier: &'a Tier, evidence: &'a Evidence) -> Self {
        let is_own = |path: &str| Path::new(path).starts_with(&tier.root);
        let by_path = |file: &'a FileFacts| (file.path.as_str(), file);
        let old: HashMap<_, _> = lab.reading.code.before().map(by_path).collect();
        let new: HashMap<_, _> = lab.reading.code.after().map(by_path).collect();
        let quoted = |files: &HashMap<&str, &'a FileFacts>, test: &TestRef| {
            Some(files.get(test.path.as_str())?.quote(test.span))
        };
        let has_same_text = |fate: &TestFate| {
            fate.became.iter().any(|now| quoted(&new, now) == quoted(&old, &fate.base))
        };
        let fates = evidence.audit.code.tests.iter().filter(|fate| is_own(&fate.base.path));
        let edited: Vec<_> =
            fates.filter(|it| it.fate != Fate::Kept || !has_same_text(it)).collect();
        let mut wider = evidence.audit.code.findings.iter().map(|seen| &seen.finding);
        let is_wide =
            wider.any(|it| it.rule == Rule::CheckWeakened) || !newly_skipped(evidence).is_empty();
        let holders: HashSet<&String> = edited.iter().map(|fate| &fate.base.path).collect();
        let files = lab.reading.code.before();
        let files = files.filter(|it| is_own(&it.path) && (is_wide || holders.contains(&it.path)));
        let bodies = edited.iter().filter_map(|fate| quoted(&old, &fate.base));
        let texts = bodies.chain(files.map(|file| file.text.as_str())).collect();
        let edited = Definitions::new(edited.into_iter().map(|fate| (&fate.base, fate)));
        Self { lab, before, tier, evidence, edited, is_wide, texts }
    }

    /// Whether both sides' tests leave some of a short budget for mutants.
    fn is_quick(&self) -> bool {
        let own = self.evidence.tiers.iter().filter(|tier| tier.name == self.tier.name);
        let tests = own.flat_map(|tier| &tier.steps).filter(|it| it.step.kind == StepKind::Test);
        tests.map(|step| step.run.seconds).sum::<f64>() * 3.0 < short_budget(self.lab).as_secs_f64()
    }

    fn run(&self, deadline: Option<Instant>, losses: &mut Losses) -> Result<()> {
        let (old, lab) = (self.sources(), self.lab);
        if old.is_empty() {
            return Ok(());
        }
        let budget = deadline.map_or(lab.budget(), |_| short_budget(lab) / 2) / 2;
        let is_edited = |test: &TestResult| self.is_wide || self.edited.first(test).is_some();
        let caught = {
            let tree = lab.mutant_tree(self.before)?;
            let mut sitting = Sitting::new(&tree, self.tier, self.evidence, budget);
            sitting.deadline = deadline;
            sitting.focus = Some(&is_edited);
            sitting.hold(&old)?
        };
        let killer = |bug: &Bug| {
            let twin = caught.ends.iter().find(|(old, _)| identity(old) == identity(bug));
            twin.and_then(|(_, killer)| killer.as_ref())
        };
        let new = self.sources_now(&old, |bug| killer(bug).is_some());
        let mut held = Held::default();
        if !new.is_empty() {
            let tree = lab.mutant_tree(&lab.survey.subject)?;
            let mut sitting = Sitting::new(&tree, self.tier, self.evidence, budget);
            sitting.deadline = deadline;
            held = sitting.hold(&new)?;
        }
        let mut told = HashSet::new();
        let lost = held.ends.iter().map(|(bug, _)| bug).filter(|bug| bug.mutant.status.is_missed());
        let lost =
            lost.filter_map(|bug| Some((bug, killer(bug)?))).filter(|(_, it)| told.insert(&it.id));
        losses.found.extend(lost.take(MOST_LOSSES).map(|(bug, test)| self.loss(bug, test)));

        let all = caught.ends.iter().chain(&held.ends).map(|(bug, _)| bug.mutant.status);
        let pending = all.collect::<Counts>().pending;
        let out_of_time =
            (pending > 0).then(|| format!("the budget left out {}", count(pending, "mutant")));
        let why =
            caught.gaps.iter().chain(&held.gaps).map(|gap| gap.why.clone()).next().or(out_of_time);
        losses.gaps.extend(why.map(|why| NotMeasured::new("some lost protection", why)));
        Ok(())
    }

    /// The base's files whose functions, or whose own names, the edited tests mention.
    fn sources(&self) -> Vec<Source> {
        let words = |text: &'a str| text.split(|c: char| !c.is_alphanumeric() && c != '_');
        // Backwards, so that each word keeps the first text that has it.
        let texts = self.texts.iter().enumerate().rev();
        let mentions: HashMap<&str, usize> =
            texts.flat_map(|(at, text)| words(text).map(move |word| (word, at))).collect();
        let rank = |name: &str| mentions.get(name).copied();
        let own = self.before.paths().iter().filter(|path| {
            Language::of(path).is_some()
                && role(path) == Role::Source
                && belongs(self.lab, path, self.tier)
        });
        let mut ranked: Vec<_> = own
            .filter_map(|path| {
                let text = self.before.text(path).filter(|text| !is_generated(path, text))?;
                let stem = paths::name(path).split('.').next().unwrap_or_default();
                let ranks = declared_in(&text).chain([stem]).filter_map(rank);
                let ranks: Vec<usize> = ranks.collect();
                Some(((*ranks.iter().min()?, Reverse(ranks.len())), path))
            })
            .collect();
        ranked.sort_unstable();
        let mut room = MOST_MUTANTS;
        let sources = ranked.into_iter().take(MOST_FILES).filter_map(|(_, path)| {
            let mut source = Source::read(self.before, path, |_| true).ok()?;
            source.candidates.sort_by_key(|it| rank(&it.function).unwrap_or(usize::MAX));
            source.candidates.truncate(room);
            room -= source.candidates.len();
            (!source.candidates.is_empty()).then_some(source)
        });
        sources.collect()
    }

    /// The same files in the change, where inline tests may have moved their lines.
    fn sources_now(&self, old: &[Source], is_kept: impl Fn(&Bug) -> bool) -> Vec<Source> {
        let each = old.iter().filter_map(|old| {
            let mut new = [Source::read(&self.lab.survey.subject, &old.path, |_| true).ok()?];
            let bugs: Vec<Bug> = Mutant::all_of(&new)
                .into_iter()
                .map(|it| it.as_bug(MutantStatus::Pending, None))
                .collect();
            // Two mutants that read alike cannot be told apart across the sides.
            let is_unique =
                |bug| bugs.iter().filter(|it| identity(it) == identity(bug)).count() == 1;
            let mut kept = bugs.iter().map(|bug| is_kept(bug) && is_unique(bug));
            new[0].candidates.retain(|_| kept.next() == Some(true));
            new.into_iter().find(|source| !source.candidates.is_empty())
        });
        each.collect()
    }

    fn loss(&self, bug: &Bug, test: &TestResult) -> Loss {
        let fate = self.edited.first(test);
        let now = fate.and_then(|fate| fate.became.first());
        let file = fate.map(|fate| &fate.base.path).or(test.location.as_ref().map(|it| &it.path));
        let place = now.map(|now| Location::new(&now.path, Some(now.span.line)));
        let observations = self.evidence.audit.code.findings.iter();
        let wider = observations.filter(|seen| file.is_some_and(|file| seen.reach.covers(file)));
        let causes = fate.and_then(|fate| fate.finding.as_ref()).into_iter();
        let mut causes = causes.chain(wider.map(|seen| &seen.finding));
        Loss {
            tier: self.tier.name.clone(),
            bug: Bug { caught_by: None, ..bug.clone() },
            test: test.id.clone(),
            place: place
                .or(file.map(|file| Location::new(self.evidence.change.follow(file), None))),
            cause: causes.find(|it| it.rule == Rule::CheckWeakened).map(|it| it.id.clone()),
        }
    }
}

fn identity(bug: &Bug) -> [&str; 4] {
    [&bug.mutant.location.path, &bug.function, &bug.before, &bug.after]
}

/// The names that a file seems to declare. Parsing every file would take too long.
fn declared_in(text: &str) -> impl Iterator<Item = &str> {
    const KEYWORDS: [&str; 10] =
        ["def", "class", "fn", "struct", "enum", "func", "type", "function", "const", "exports"];
    let words =
        || text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    words().zip(words().skip(1)).filter(|(first, _)| KEYWORDS.contains(first)).map(|(_, name)| name)
}
