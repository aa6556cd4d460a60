use truegreen_core::Rule;
use truegreen_engine::{Engine, Explanation};

use super::Exit;
use crate::documents::Explained;
use crate::failure::{Failure, exit};
use crate::output::Output;

/// A rule can be explained outside any project, so the engine is opened only for an id.
pub(super) fn run(
    engine: impl FnOnce() -> truegreen_engine::Result<Engine>,
    subject: &str,
    output: Output,
) -> Exit {
    let subject = subject.trim().to_lowercase().replace('-', "_");
    if let Some(rule) = Rule::from_name(&subject) {
        let (severity, meaning, fixed) = (rule.default_severity(), rule.meaning(), rule.is_fixed());
        let document = Explained::Rule { rule, severity, meaning, fixed };
        output.show_versioned(&document, || truegreen_render::explain_rule(rule));
        return Ok(exit::SUCCESS);
    }
    match engine()?.explain(&subject)? {
        Some(Explanation::Violation(finding)) => {
            output.show_versioned(&Explained::Violation(&finding), || {
                truegreen_render::explain_violation(&finding)
            });
        }
        Some(Explanation::Note(finding)) => {
            output.show_versioned(&Explained::Note(&finding), || {
                truegreen_render::explain_note(&finding)
            });
        }
        None => {
            let rules: Vec<&str> = Rule::ALL.iter().map(|rule| rule.name()).collect();
            let hint = format!("`truegreen check` prints ids; the rules are: {}", rules.join(", "));
            return Err(Failure::usage(
                format!("`{subject}` is neither a rule nor the id of a recent finding"),
                hint,
            ));
        }
    }
    Ok(exit::SUCCESS)
}
