//! Samples for the tests of the gap, the proof and the page.

use truegreen_core::mutation::MutantStatus;
use truegreen_core::{Evidence, Policy, Receipt, judge};
use truegreen_engine::study::{Study, Tried};

pub(super) fn mutant(line: u32, status: MutantStatus) -> Tried {
    let [path, before, after] = ["shop.py", "a + 1", "a - 1"].map(str::to_owned);
    Tried { path, line, before, after, status, caught_by: None }
}

/// Of `shop.py`, with a verdict that finds nothing.
pub(super) fn study(ran: &[(u32, bool)], mutants: Vec<Tried>) -> Study {
    let receipt = Receipt { partial: true, ..Receipt::default() };
    Study {
        verdict: judge(&Policy::default(), &Evidence::default(), receipt),
        ran: [("shop.py".to_owned(), ran.iter().copied().collect())].into(),
        mutants,
        repeated: Vec::new(),
        not_measured: Vec::new(),
    }
}
