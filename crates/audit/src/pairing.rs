//! Pairs things of the base with things of the change, by how alike they are.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

/// Likeness is worked out pair by pair, so no more than this many things meet as many others.
const MOST_COMPARED: usize = 1_000;

/// Things are known by their places in the caller's two lists.
pub(crate) struct Pairing<S> {
    old: BTreeSet<usize>,
    new: BTreeSet<usize>,
    /// `None` for two that are not one.
    score: S,
    pairs: Vec<(usize, usize)>,
}

impl<S: Fn(usize, usize) -> Option<f64>> Pairing<S> {
    pub(crate) fn new(
        old: impl IntoIterator<Item = usize>,
        new: impl IntoIterator<Item = usize>,
        score: S,
    ) -> Self {
        Self {
            old: BTreeSet::from_iter(old),
            new: BTreeSet::from_iter(new),
            score,
            pairs: Vec::new(),
        }
    }

    /// Whether too many are left to compare each with each.
    pub(crate) fn is_large(&self) -> bool {
        self.old.len().saturating_mul(self.new.len()) > MOST_COMPARED * MOST_COMPARED
    }

    /// Pairs only those with the same key. In a large group, only those that lie near each other.
    pub(crate) fn within<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> K,
        new_key: impl Fn(usize) -> K,
    ) {
        let mut groups: HashMap<K, (Vec<usize>, Vec<usize>)> = HashMap::new();
        self.old.iter().for_each(|&at| groups.entry(old_key(at)).or_default().0.push(at));
        self.new.iter().for_each(|&at| groups.entry(new_key(at)).or_default().1.push(at));
        for (old, new) in groups.values() {
            for (old, new) in old.chunks(MOST_COMPARED).zip(new.chunks(MOST_COMPARED)) {
                self.pair_off(old, new);
            }
        }
    }

    /// Compares all that are left, unless they are still too many. Returns every pair, in order.
    pub(crate) fn finish(mut self) -> Vec<(usize, usize)> {
        if !self.is_large() {
            let [old, new] = [&self.old, &self.new].map(|side| Vec::from_iter(side.clone()));
            self.pair_off(&old, &new);
        }
        self.pairs.sort_unstable();
        self.pairs
    }

    /// By falling score, each at most once.
    fn pair_off(&mut self, old: &[usize], new: &[usize]) {
        let each = old.iter().flat_map(|&from| new.iter().map(move |&to| (from, to)));
        let mut scored: Vec<_> =
            each.filter_map(|(from, to)| Some(((self.score)(from, to)?, from, to))).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in scored {
            if self.old.contains(&from) && self.new.remove(&to) {
                self.old.remove(&from);
                self.pairs.push((from, to));
            }
        }
    }
}

/// The share of two sorted lists that they have in common, from 0 to 1.
pub(crate) fn likeness<T: Ord>(a: &[T], b: &[T]) -> f64 {
    let (mut left, mut right, mut shared) = (0, 0, 0);
    while left < a.len() && right < b.len() {
        let order = a[left].cmp(&b[right]);
        shared += usize::from(order.is_eq());
        left += usize::from(order.is_le());
        right += usize::from(order.is_ge());
    }
    2.0 * shared as f64 / (a.len() + b.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_large_change_is_paired_group_by_group_and_what_is_left_as_a_whole() {
        const SIZE: usize = 5_000;
        let comparisons = Cell::new(0);
        let mut pairing = Pairing::new(0..SIZE, 0..SIZE, |from, to| {
            comparisons.set(comparisons.get() + 1);
            (from == to).then_some(1.0)
        });
        assert!(pairing.is_large());
        pairing.within(|at| at / 10, |at| at.saturating_sub(usize::from(at == 10)) / 10);
        assert_eq!(pairing.finish(), Vec::from_iter((0..SIZE).map(|at| (at, at))));
        assert!(comparisons.get() <= 11 * SIZE);
    }
}
