//! Workflows in which a model writes and the program decides.

pub mod spec;
