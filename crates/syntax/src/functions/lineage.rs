//! Finds what each function was at the base, across renames, moves, reformatting and splits.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;
use std::hash::Hash;

use truegreen_core::touched::Function;

/// The share of their words that two functions of different names need, to be one.
const ALIKE: f64 = 0.6;
/// The same for two that keep their name, in another file or type.
const ALIKE_BY_NAME: f64 = 0.3;
/// The share of a new function's words that must come from the one that it is split from.
const TAKEN_OVER: f64 = 0.7;
/// Likeness is worked out pair by pair, so a function meets no more than this many others.
const MOST_COMPARED: usize = 1_000;

/// A function, and the path that its file has now.
pub type Placed<'a> = (&'a str, &'a Function);

/// For each function of `after`, the index in `before` of the one that it was, or was split from.
pub fn ancestors<'a>(before: &'a [Placed<'a>], after: &'a [Placed<'a>]) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        before,
        after,
        ancestors: vec![None; after.len()],
        heirs: vec![None; before.len()],
    };
    pairing.pair(|(path, function)| (path, &function.name, function.shape), 0.0);
    pairing.pair(|(_, function)| function.shape, 0.0);
    pairing.pair(|(path, function)| (path, &function.name), 0.0);
    pairing.pair(|(_, function)| function.name.rsplit('.').next(), ALIKE_BY_NAME);
    if pairing.heirs.iter().filter(|heir| heir.is_none()).count() > MOST_COMPARED {
        pairing.pair(|(path, _)| path, ALIKE);
    }
    pairing.pair(|_| (), ALIKE);
    pairing.trace_splits();
    pairing.ancestors
}

struct Pairing<'a> {
    before: &'a [Placed<'a>],
    after: &'a [Placed<'a>],
    ancestors: Vec<Option<usize>>,
    heirs: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Gives each function that is still alone, largest first, the likest one with the same key.
    fn pair<K: Hash + Eq>(&mut self, key: impl Fn(Placed<'a>) -> K, least_likeness: f64) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
        for old in (0..self.before.len()).filter(|&old| self.heirs[old].is_none()) {
            waiting.entry(key(self.before[old])).or_default().push(old);
        }
        for new in self.orphans() {
            let Some(candidates) = waiting.get_mut(&key(self.after[new])) else { continue };
            let function = self.after[new].1;
            let olds =
                || candidates.iter().take(MOST_COMPARED).map(|&old| self.before[old].1).enumerate();
            let twin = olds().find(|(_, old)| old.shape == function.shape).map(|(at, _)| at);
            let likest = || {
                let scored = olds().map(|(at, old)| (at, likeness(old, function, least_likeness)));
                let alike = scored.filter(|(_, likeness)| *likeness >= least_likeness);
                alike.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(at, _)| at)
            };
            if let Some(at) = twin.or_else(likest) {
                let old = candidates.remove(at);
                (self.ancestors[new], self.heirs[old]) = (Some(old), Some(new));
            }
        }
    }

    /// A new function that is made of what an old one lost is a part of that one. A copy is not.
    fn trace_splits(&mut self) {
        let loss = |old: usize| {
            let kept = self.heirs[old].map_or(0, |new| self.after[new].1.words.len());
            self.before[old].1.words.len().saturating_sub(kept)
        };
        let mut losses: Vec<(usize, usize)> =
            (0..self.before.len()).map(|o| (o, loss(o))).collect();
        losses.retain(|(_, lost)| *lost > 0);
        for new in self.orphans() {
            let words = &self.after[new].1.words;
            let needed = ((words.len() as f64 * TAKEN_OVER) as usize).max(1);
            let source = losses.iter_mut().take(MOST_COMPARED).find(|(old, lost)| {
                *lost >= needed && shared(&self.before[*old].1.words, words) >= needed
            });
            if let Some((old, lost)) = source {
                *lost -= needed;
                self.ancestors[new] = Some(*old);
            }
        }
    }

    fn orphans(&self) -> Vec<usize> {
        let mut orphans: Vec<usize> = (0..self.after.len()).collect();
        orphans.retain(|&new| self.ancestors[new].is_none());
        orphans.sort_by_key(|&new| Reverse(self.after[new].1.words.len()));
        orphans
    }
}

/// Dice's coefficient, or zero where their sizes alone keep it under `least`.
fn likeness(a: &Function, b: &Function, least: f64) -> f64 {
    let share = |common: usize| 2.0 * common as f64 / (a.words.len() + b.words.len()).max(1) as f64;
    if share(a.words.len().min(b.words.len())) < least {
        return 0.0;
    }
    share(shared(&a.words, &b.words))
}

/// The number of items that two sorted lists have in common.
fn shared(a: &[u32], b: &[u32]) -> usize {
    let (mut i, mut j, mut common) = (0, 0, 0);
    while let (Some(left), Some(right)) = (a.get(i), b.get(j)) {
        match left.cmp(right) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => (i, j, common) = (i + 1, j + 1, common + 1),
        }
    }
    common
}
