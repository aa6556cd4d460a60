//! The agent hosts that call truegreen: installing into them, their hooks, and the MCP server.
//!
//! No rule of the gate lives here.

pub mod evaluation;
pub mod hook;
mod host;
pub mod install;
pub mod mcp;
pub mod skills;

pub use host::{Event, Host, Scope};
