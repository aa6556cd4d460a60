//! All that differs between operating systems. No other file of the product calls one directly.
//!
//! `unix` and `windows` have a file per job, with the same items in each. The Unix file says what
//! an item is for, and the Windows one says what differs. `linux` has what only Linux offers, and
//! `elsewhere` answers for the systems that lack it.
#![allow(clippy::disallowed_methods, reason = "their stand-ins are made here")]

#[cfg(not(target_os = "linux"))]
mod elsewhere;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(not(target_os = "linux"))]
pub(crate) use elsewhere::{landlock, mounts, orphans};
#[cfg(target_os = "linux")]
pub(crate) use linux::{landlock, mounts, orphans};
#[cfg(unix)]
use unix as family;
#[cfg(windows)]
use windows as family;

pub(crate) use self::family::{group, janitor, shell, signals};
pub use self::family::{inodes, links, locks, modes, names, processes, sockets, user};

/// Whether a runner can go on in a fork of itself. macOS kills a fork that touches its frameworks,
/// which would pass for a test that fails.
pub const CAN_FORK: bool = cfg!(target_os = "linux");

/// POSIX's numbers, which exit codes tell of on every system.
pub(crate) mod signal {
    pub(crate) const HUP: i32 = 1;
    pub(crate) const INT: i32 = 2;
    pub(crate) const QUIT: i32 = 3;
    pub(crate) const KILL: i32 = 9;
    pub(crate) const TERM: i32 = 15;
}
