//! What only Linux offers.

pub(crate) mod landlock;
pub(crate) mod mounts;
pub(crate) mod orphans;
