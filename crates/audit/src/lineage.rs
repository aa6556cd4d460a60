//! Follows each base test through renames and moves, and each check from one test to another.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use truegreen_core::facts::{
    Check, CodeChange, FileFacts, Force, Relation, SilenceKind, Test, TestRef, Token, When,
};

use crate::novelty::Novelty;
use crate::pairing::{Pairing, likeness};

/// How many of their words two tests must share to be one test.
const ALIKE: f64 = 0.6;
const ALIKE_WITH_SAME_NAME: f64 = 0.3;

/// Equal for checks that claim the same.
pub(crate) type Key = u64;

pub(crate) fn key(check: &Check) -> Key {
    let mut sides = [&check.subject, &check.expected];
    if check.relation == Relation::Equal {
        sides.sort();
    }
    let mut hasher = DefaultHasher::new();
    (check.relation, check.negated, sides, check.tolerance.to_bits()).hash(&mut hasher);
    hasher.finish()
}

/// A test or a helper, with its file.
#[derive(Clone, Copy)]
pub(crate) struct Located<'a> {
    pub(crate) test: &'a Test,
    pub(crate) file: &'a FileFacts,
    /// Which of the change's files it is in.
    pub(crate) pair: usize,
}

impl<'a> Located<'a> {
    pub(crate) fn reference(self) -> TestRef {
        let Test { names, kind, span, .. } = self.test;
        TestRef { path: self.file.path.clone(), names: names.clone(), kind: *kind, span: *span }
    }

    /// The checks that say something and can fail.
    pub(crate) fn checks(self) -> impl Iterator<Item = &'a Check> + Clone {
        self.test.conduct.checks.iter().filter(|check| check.can_fail() && !check.tautology)
    }

    pub(crate) fn runs(self) -> bool {
        let mut silences = self.test.conduct.silences.iter();
        !silences.any(|silence| {
            silence.when == When::Always && silence.kind != SilenceKind::ExpectedToThrow
        })
    }
}

pub(crate) struct Lineage<'a> {
    pub(crate) code: &'a CodeChange,
    pub(crate) old: Vec<Located<'a>>,
    pub(crate) new: Vec<Located<'a>>,
    /// For each old test, the new test that it is.
    pub(crate) successors: Vec<Option<usize>>,
    /// For each new test, the old test that it was.
    pub(crate) predecessors: Vec<Option<usize>>,
    /// Every check of the base.
    known: HashSet<Key>,
    /// The checks of the base tests that have no successor.
    orphans: HashSet<Key>,
    /// The new tests that make each check, and did not at the base.
    heirs: HashMap<Key, Vec<usize>>,
    pub(crate) novelty: Novelty<'a>,
    /// The names and options that production code no longer has.
    vanished: HashSet<&'a str>,
}

impl<'a> Lineage<'a> {
    pub(crate) fn trace(code: &'a CodeChange) -> Self {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (pair, files) in code.files.iter().enumerate() {
            for (file, side) in [(&files.before, &mut old), (&files.after, &mut new)] {
                let Some(file) = file else { continue };
                side.extend(file.tests.iter().map(|test| Located { test, file, pair }));
            }
        }
        let known = old.iter().flat_map(|was| &was.test.conduct.checks).map(key).collect();
        let (successors, predecessors) = (vec![None; old.len()], vec![None; new.len()]);
        let vanished = vanished(code);
        let mut lineage = Self {
            code,
            old,
            new,
            successors,
            predecessors,
            known,
            orphans: HashSet::new(),
            heirs: HashMap::new(),
            novelty: Novelty::default(),
            vanished,
        };
        lineage.pair_by(|at| (at.pair, &at.test.names, at.test.shape));
        lineage.pair_by(|at| (at.test.name(), at.test.shape));
        // Examples and generated tests share names, so a match of bodies comes first.
        lineage.pair_by(|at| (at.pair, at.test.shape));
        lineage.pair_by(|at| (at.pair, &at.test.names));
        lineage.pair_by(|at| at.test.shape);
        lineage.pair_alike();
        let gone = unpaired(&lineage.successors).into_iter().map(|index| lineage.old[index]);
        lineage.orphans = gone.flat_map(Located::checks).map(key).collect();
        (0..lineage.new.len()).for_each(|index| lineage.note_gains(index));
        lineage
    }

    fn note_gains(&mut self, index: usize) {
        let is = self.new[index];
        let had = self.predecessors[index].into_iter().flat_map(|was| self.old[was].checks());
        let had: HashSet<Key> = had.map(key).collect();
        for check in is.checks().filter(|check| is.runs() && !had.contains(&key(check))) {
            if check.force <= Force::Situational {
                self.heirs.entry(key(check)).or_default().push(index);
            }
            if self.is_novel(check) {
                self.novelty.add(check);
            }
        }
    }

    /// The test other than `successor` that has taken over a check.
    pub(crate) fn heir(&self, check: &Check, successor: Option<usize>) -> Option<usize> {
        self.heirs.get(&key(check))?.iter().copied().find(|&index| Some(index) != successor)
    }

    /// The tests that the base did not have.
    pub(crate) fn newcomers(&self) -> impl Iterator<Item = Located<'a>> {
        unpaired(&self.predecessors).into_iter().map(|index| self.new[index])
    }

    /// Whether no base test made this check.
    pub(crate) fn is_novel(&self, check: &Check) -> bool {
        !self.known.contains(&key(check))
    }

    /// Whether the check came from a test that was merged away, and so replaces nothing.
    pub(crate) fn is_orphan(&self, check: &Check) -> bool {
        self.orphans.contains(&key(check))
    }

    /// Whether the change took this name or option out of production code.
    pub(crate) fn has_vanished(&self, token: &Token) -> bool {
        self.vanished.contains(token.as_str())
    }

    fn pair_by<K: Hash + Eq>(&mut self, identity: impl Fn(Located<'a>) -> K) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for index in unpaired(&self.predecessors).into_iter().rev() {
            waiting.entry(identity(self.new[index])).or_default().push(index);
        }
        for index in unpaired(&self.successors) {
            if let Some(found) = waiting.get_mut(&identity(self.old[index])).and_then(Vec::pop) {
                self.join(index, found);
            }
        }
    }

    fn pair_alike(&mut self) {
        let (old, new) = (unpaired(&self.successors), unpaired(&self.predecessors));
        // A test that only gathers the checks of others is not an edit of any one of them.
        let is_candidate = |&index: &usize| {
            let mut checks = self.new[index].checks().peekable();
            checks.peek().is_none()
                || !self.new[index].runs()
                || checks.any(|check| self.is_novel(check))
        };
        let [old_words, new_words] = [&self.old, &self.new]
            .map(|side| Vec::from_iter(side.iter().map(|at| Vec::from_iter(&at.test.words))));
        let score = |from: usize, to: usize| {
            let same_name = self.old[from].test.name() == self.new[to].test.name();
            let score = likeness(&old_words[from], &new_words[to]);
            let needed = if same_name { ALIKE_WITH_SAME_NAME } else { ALIKE };
            (score >= needed).then(|| score + f64::from(u8::from(same_name)))
        };
        let mut pairing = Pairing::new(old, new.into_iter().filter(is_candidate), score);
        if pairing.is_large() {
            pairing.within(|at| self.old[at].test.name(), |at| self.new[at].test.name());
            pairing.within(|at| self.old[at].pair, |at| self.new[at].pair);
        }
        pairing.finish().into_iter().for_each(|(from, to)| self.join(from, to));
    }

    fn join(&mut self, old: usize, new: usize) {
        self.successors[old] = Some(new);
        self.predecessors[new] = Some(old);
    }
}

fn unpaired(partners: &[Option<usize>]) -> Vec<usize> {
    (0..partners.len()).filter(|&index| partners[index].is_none()).collect()
}

fn vanished(code: &CodeChange) -> HashSet<&str> {
    fn names(file: &FileFacts) -> impl Iterator<Item = &str> {
        file.symbols.iter().map(|symbol| &*symbol.name)
    }
    /// The words that a program responds to: its flags, and the texts that it branches on.
    fn options(file: &FileFacts) -> impl Iterator<Item = &str> {
        let branches = file.special_cases.iter().filter(|case| case.function.is_some());
        let words = branches
            .flat_map(|case| &case.inputs)
            .filter(|input| matches!(input, Token::Text(text) if text.len() > 2));
        let flags = file.literals.iter().filter(|text| text.as_str().starts_with("--"));
        words.chain(flags).map(Token::as_str)
    }
    let literals = code.after().flat_map(|file| &file.literals).map(Token::as_str);
    let kept: HashSet<&str> = code.after().flat_map(names).chain(literals).collect();
    let words = code.before().flat_map(|file| names(file).chain(options(file)));
    words.filter(|word| !kept.contains(word)).collect()
}
