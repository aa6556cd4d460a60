//! The processes that this one descends from.

use std::iter::successors;

use crate::platform::processes::{parent, parent_of};

/// A process that ends can pass its id on, so a walk upwards might otherwise go round for ever.
const MOST_GENERATIONS: usize = 200;

pub fn is_ancestor(pid: u32) -> bool {
    let line = successors(parent(), |child| parent_of(*child));
    line.take_while(|pid| *pid > 0).take(MOST_GENERATIONS).any(|ancestor| ancestor == pid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parent_is_an_ancestor_and_a_process_is_not_its_own() {
        assert_eq!(parent_of(std::process::id()), parent());
        assert!(is_ancestor(parent().unwrap()) && !is_ancestor(std::process::id()));
    }
}
