//! Workflows, played by scripted agents.

mod agents;
mod build;
mod cover;
mod kernel;
pub(crate) mod kit;
mod pr;
mod pr_faults;
mod refine;
mod resume;
mod review;
mod review_faults;
pub(crate) mod shop;
mod tdd;
