//! Works out what a test does without running it.
//!
//! Local variables are replaced by their values, helpers are inlined and tables are unrolled. Two
//! tests that differ only in those respects therefore come out with the same checks.

mod calls;
mod claim;
mod evaluator;
mod flow;
mod matchers;
mod signals;
mod values;
mod variables;
mod vocabulary;

pub(crate) use evaluator::Evaluator;
pub(crate) use signals::{is_check_name, is_tester};
pub(crate) use values::fold;
