use truegreen_core::{Explained, Rule};
use truegreen_engine::Engine;

use super::Exit;
use crate::failure::{Failure, exit};
use crate::output::Output;

/// A rule can be explained outside any project, so the engine is opened only for an id.
pub(super) fn run(
    engine: impl FnOnce() -> truegreen_engine::Result<Engine>,
    subject: &str,
    output: Output,
) -> Exit {
    let explained = match Explained::rule(subject) {
        Some(rule) => rule,
        None => engine()?.explain(subject)?.ok_or_else(|| unknown(subject))?,
    };
    output.show_versioned(&explained, || truegreen_render::explain(&explained));
    Ok(exit::SUCCESS)
}

fn unknown(subject: &str) -> Failure {
    let rules: Vec<&str> = Rule::ALL.iter().map(|rule| rule.name()).collect();
    let hint = format!("`truegreen check` prints ids; the rules are: {}", rules.join(", "));
    Failure::usage(format!("`{subject}` is neither a rule nor the id of a recent finding"), hint)
}
