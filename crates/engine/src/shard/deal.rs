//! Deals out weighed work evenly: the heaviest first, each to the shard that has the least so far.

use std::cmp::Reverse;

/// The weights of one tier.
#[derive(Debug)]
pub(super) struct Load {
    /// Of all that cannot be split.
    pub whole: usize,
    /// Of the pieces of each step that can.
    pub steps: Vec<Vec<usize>>,
}

/// Where a [`Load`] goes. Shards count from 1.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Hand {
    pub lead: usize,
    pub steps: Vec<Vec<usize>>,
}

impl Load {
    fn sum(&self) -> usize {
        self.whole + self.steps.iter().flatten().sum::<usize>()
    }
}

struct Piece {
    tier: usize,
    step: usize,
    place: usize,
    weight: usize,
}

pub(super) fn deal(tiers: &[Load], total: usize) -> Vec<Hand> {
    let sum: usize = tiers.iter().map(Load::sum).sum();
    let mut led: Vec<(usize, usize)> = tiers.iter().map(Load::sum).enumerate().collect();
    let mut loose = Vec::new();
    // Spreading a small tier would repeat its builds and its start-up for little gain.
    for (tier, load) in tiers.iter().enumerate().filter(|(_, it)| 2 * total * it.sum() > sum) {
        for (step, weights) in load.steps.iter().enumerate() {
            let pieces = weights.iter().enumerate();
            let mut pieces: Vec<Piece> =
                pieces.map(|(place, &weight)| Piece { tier, step, place, weight }).collect();
            pieces.sort_by_key(|piece| Reverse(piece.weight));
            // The lead starts every step in any case, so it keeps a piece of each.
            for piece in pieces.into_iter().skip(1) {
                led[tier].1 -= piece.weight;
                loose.push(piece);
            }
        }
    }

    let mut loads = vec![0; total];
    let mut give = |weight: usize| {
        let lightest = (0..total).min_by_key(|&at| loads[at]).expect("there is a shard");
        loads[lightest] += weight;
        lightest + 1
    };
    led.sort_by_key(|&(_, weight)| Reverse(weight));
    let mut leads: Vec<_> = led.into_iter().map(|(tier, weight)| (tier, give(weight))).collect();
    leads.sort_unstable();
    let hands = leads.into_iter().map(|(tier, lead)| Hand {
        lead,
        steps: tiers[tier].steps.iter().map(|pieces| vec![lead; pieces.len()]).collect(),
    });
    let mut hands: Vec<Hand> = hands.collect();
    loose.sort_by_key(|piece| Reverse(piece.weight));
    for Piece { tier, step, place, weight } in loose {
        hands[tier].steps[step][place] = give(weight);
    }
    hands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(whole: usize, pieces: &[usize]) -> Load {
        Load { whole, steps: vec![pieces.to_vec()] }
    }

    fn weights(tiers: &[Load], total: usize) -> Vec<usize> {
        let mut all = vec![0; total];
        for (load, hand) in tiers.iter().zip(deal(tiers, total)) {
            all[hand.lead - 1] += load.whole;
            let pieces = load.steps.iter().flatten().zip(hand.steps.iter().flatten());
            pieces.for_each(|(weight, shard)| all[shard - 1] += weight);
        }
        all
    }

    #[test]
    fn files_fill_up_around_the_tiers_that_cannot_be_split() {
        assert_eq!(weights(&[load(0, &[2; 9])], 3), [6, 6, 6]);
        assert_eq!(weights(&[load(0, &[1, 1, 6, 1, 1, 2])], 2), [6, 6]);
        assert_eq!(weights(&[load(0, &[1; 12]), load(6, &[])], 3), [6, 6, 6]);
        assert_eq!(weights(&[load(1, &[]), load(1, &[]), load(1, &[])], 3), [1, 1, 1]);
        assert_eq!(weights(&[load(0, &[3, 2])], 4), [3, 2, 0, 0]);
    }

    #[test]
    fn small_tiers_stay_in_one_piece() {
        let tiers: Vec<Load> = (0..12).map(|_| load(0, &[1, 1, 1])).collect();
        assert_eq!(weights(&tiers, 3), [12, 12, 12]);
        assert!(deal(&tiers, 3).iter().all(|hand| hand.steps == [[hand.lead; 3]]));
    }
}
