//! Workflows, played by scripted agents.

mod agents;
mod build;
mod cover;
mod kernel;
mod kit;
mod pr;
mod pr_faults;
mod refine;
mod resume;
mod review;
mod review_faults;
mod shop;
mod tdd;
