//! What there is to deal out: the pieces of each tier's steps, and how many tests each has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use truegreen_core::facts::Role;
use truegreen_core::{Files, StepKind};
use truegreen_syntax::role;
use truegreen_toolchains::ToolStep;
use truegreen_toolchains::narrow::share::Divisible;

use super::deal::Load;
use crate::audit::Reading;
use crate::machine::AnyMachine;
use crate::plan::{Plan, Tier};
use crate::survey::Survey;

/// How the line that declares a test begins. The count only has to be the same in every shard.
const DECLARATIONS: [&str; 14] = [
    "def test",
    "async def test",
    "func Test",
    "it(",
    "it.",
    "it ",
    "test(",
    "test.",
    "test ",
    "#[test",
    "@Test",
    "[Fact",
    "[Test",
    "public function test",
];

pub(super) struct Work {
    /// For each of the tier's steps: how it is split, or why it is not.
    pub steps: Vec<Result<Split, &'static str>>,
    whole: usize,
}

pub(super) struct Split {
    pub now: Divisible,
    /// Where the base has the step too.
    pub then: Option<Divisible>,
    pub pieces: Vec<Piece>,
}

/// Units that go to the same shard.
#[derive(Default)]
pub(super) struct Piece {
    pub units: BTreeSet<String>,
    weight: usize,
}

impl Work {
    pub(super) fn load(&self) -> Load {
        let weights = |split: &Split| split.pieces.iter().map(|piece| piece.weight).collect();
        let steps = self.steps.iter().map(|step| step.as_ref().map(weights).unwrap_or_default());
        Load { whole: self.whole, steps: steps.collect() }
    }
}

pub(super) struct Scales<'a> {
    pub survey: &'a Survey<'a>,
    pub plan: &'a Plan,
    pub reading: &'a Reading,
}

impl Scales<'_> {
    pub(super) fn work(&self, tier: &Tier) -> Work {
        let steps = Vec::from_iter(tier.steps.iter().map(|step| self.split(tier, step)));
        let splits = || steps.iter().flatten();
        let mut kinds = tier.steps.iter().zip(&steps).filter(|(_, split)| split.is_err());
        let whole = if kinds.any(|(step, _)| step.step.kind == StepKind::Test) {
            let dealt: BTreeSet<&String> = splits().flat_map(|split| &split.now.files).collect();
            let rest = self.test_files(tier).filter(|path| !dealt.contains(path));
            1 + rest.map(|path| self.tests_in(path)).sum::<usize>()
        } else {
            usize::from(splits().all(|split| split.pieces.is_empty()))
        };
        Work { steps, whole }
    }

    /// Both sides must be split alike, or each would seem to have tests that the other lacks.
    fn split(&self, tier: &Tier, step: &ToolStep) -> Result<Split, &'static str> {
        if step.step.kind != StepKind::Test || step.missing.is_some() {
            return Err("it runs no tests");
        }
        if tier.is_narrowed {
            return Err("the profile has narrowed its tier");
        }
        let now = Divisible::of(step, &self.survey.subject, &tier.root, &AnyMachine)?;
        let then = match self.plan.at_base.counterpart(tier, step).zip(self.survey.before.as_ref())
        {
            Some(((old_tier, old), before))
                if old_tier.name == tier.name
                    && old_tier.root == tier.root
                    && old.runner.name() == step.runner.name() =>
            {
                Some(Divisible::of(old, before, &tier.root, &AnyMachine)?)
            }
            Some(_) => return Err("the base defines it otherwise"),
            None => None,
        };
        let files = now.files.iter().chain(then.iter().flat_map(|then| &then.files));
        let pieces = self.pieces(&now, files.collect());
        Ok(Split { now, then, pieces })
    }

    fn pieces(&self, step: &Divisible, files: BTreeSet<&String>) -> Vec<Piece> {
        let mut weights: BTreeMap<&str, usize> = BTreeMap::new();
        for (unit, path) in files.into_iter().filter_map(|path| Some((step.unit_of(path)?, path))) {
            *weights.entry(unit).or_default() += self.tests_in(path).max(1);
        }
        // Each unit, and the one that its piece is named after.
        let mut heads: BTreeMap<&str, &str> = weights.keys().map(|unit| (*unit, *unit)).collect();
        for (from, to) in
            self.moves().filter_map(|(from, to)| step.unit_of(from).zip(step.unit_of(to)))
        {
            if from != to && (heads.contains_key(from) || heads.contains_key(to)) {
                let [kept, joined] = [from, to].map(|unit| *heads.entry(unit).or_insert(unit));
                heads.values_mut().filter(|head| **head == joined).for_each(|head| *head = kept);
            }
        }
        let mut pieces: BTreeMap<&str, Piece> = BTreeMap::new();
        for (unit, head) in heads {
            let piece = pieces.entry(head).or_default();
            piece.units.insert(unit.to_owned());
            piece.weight += weights.get(unit).unwrap_or(&0);
        }
        pieces.into_values().collect()
    }

    /// The old and the new path of each file and test that the change moved.
    fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        let tests = self.reading.evidence.code.tests.iter().flat_map(|fate| {
            fate.became.iter().map(|now| (fate.base.path.as_str(), now.path.as_str()))
        });
        self.survey.change.moves().chain(tests)
    }

    /// Those under its root, and not under that of a tier within it.
    fn test_files(&self, tier: &Tier) -> impl Iterator<Item = &String> {
        let holds = |tier: &Tier, path: &str| Path::new(path).starts_with(&tier.root);
        self.survey.subject.paths().iter().filter(move |path| {
            let mut deeper = self.plan.tiers.iter().filter(|it| it.root.len() > tier.root.len());
            holds(tier, path)
                && (role(path) == Role::Test || path.ends_with(".rs"))
                && !deeper.any(|inner| holds(inner, path))
        })
    }

    /// Counted at the base where it can be, so that a later push finds the base's results again.
    fn tests_in(&self, path: &str) -> usize {
        let before = self.survey.before.as_ref().and_then(|before| before.text(path));
        let text = before.or_else(|| self.survey.subject.text(path)).unwrap_or_default();
        let lines = text.lines().map(str::trim_start);
        lines.filter(|line| DECLARATIONS.iter().any(|start| line.starts_with(start))).count()
    }
}
