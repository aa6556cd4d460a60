//! Workflows, played by scripted agents.

mod kit;
