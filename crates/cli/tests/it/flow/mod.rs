//! Workflows, played by scripted agents.

mod kit;
mod refine;
mod review;
mod review_faults;
mod shop;
mod tdd;
