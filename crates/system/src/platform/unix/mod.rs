//! Linux and macOS.

pub(crate) mod group;
pub mod inodes;
pub(crate) mod janitor;
pub mod links;
pub mod locks;
pub mod modes;
pub mod names;
pub mod processes;
pub(crate) mod shell;
pub(crate) mod signals;
pub mod sockets;
pub mod user;
