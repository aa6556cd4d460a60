//! What truegreen is put through: kills, full disks, a damaged store, edits under a run, odd names.
//!
//! A seeded sample of each series runs by default, and all of it with `TRUEGREEN_TEST_FAULTS=all`.
#![cfg(target_os = "linux")]

mod commands;
mod confined;
mod damage;
mod kills;
mod meddling;
mod names;
mod trial;

use std::hash::{DefaultHasher, Hash, Hasher};

fn is_in_full() -> bool {
    std::env::var_os("TRUEGREEN_TEST_FAULTS").is_some_and(|value| value == "all")
}

/// In an order that depends only on `TRUEGREEN_TEST_SEED`.
fn shuffled<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let seed = std::env::var_os("TRUEGREEN_TEST_SEED");
    let mut items = Vec::from_iter(items.into_iter().enumerate());
    items.sort_by_key(|(index, _)| {
        let mut hasher = DefaultHasher::new();
        (&seed, index).hash(&mut hasher);
        hasher.finish()
    });
    items.into_iter().map(|(_, item)| item).collect()
}

/// That many of the items, or all of them in a full run.
fn sample<T>(items: impl IntoIterator<Item = T>, size: usize) -> Vec<T> {
    let mut items = shuffled(items);
    items.truncate(if is_in_full() { usize::MAX } else { size });
    items
}
