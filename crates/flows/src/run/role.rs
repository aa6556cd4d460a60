//! Tells a process that a run started for a role from any other.

use truegreen_system::platform::names;
use truegreen_system::{Store, is_held, process};

use super::saved::Lock;
use crate::Role;

/// Names the lock of the run that started an agent.
const LOCK: &str = "TRUEGREEN_FLOW_LOCK";

pub(super) fn variables(role: Role, store: &Store) -> [(String, String); 2] {
    let lock = Lock::file(store).to_string_lossy().into_owned();
    [("TRUEGREEN_ROLE".to_owned(), role.to_string()), (LOCK.to_owned(), lock)]
}

/// Whether this process descends from one that is driving a run now, by way of a role. The variable
/// alone proves nothing, as some hosts load variables from a file that an agent can write.
pub fn is_in_a_role() -> bool {
    let driver = || {
        let lock = names::canonical(std::env::var_os(LOCK)?).ok()?;
        let is_ours = lock.starts_with(names::canonical(truegreen_engine::state_home()?).ok()?);
        (is_ours && is_held(&lock)).then(|| std::fs::read_to_string(lock).ok()?.parse().ok())?
    };
    driver().is_some_and(process::is_ancestor)
}
