use truegreen_core::count;
use truegreen_engine::Engine;

use super::Exit;
use crate::documents::Accepted;
use crate::failure::exit;
use crate::output::{Output, tell};
use crate::person::{Person, declined};

pub(super) fn run(engine: &Engine, ids: &[String], reason: &str, output: Output) -> Exit {
    let violations = engine.acceptable(ids)?;
    let ids: Vec<&str> = violations.iter().map(|violation| violation.id.as_str()).collect();
    let person = Person::at_terminal(&format!("truegreen accept {}", ids.join(" ")))?;
    let mut accepted = Vec::new();
    for violation in &violations {
        tell(&format!("{}\n", truegreen_render::explain_violation(violation)));
        if person.agrees("Accept this finding?")? {
            engine.accept(violation, reason, "terminal")?;
            accepted.push(&violation.id);
        }
    }
    if accepted.is_empty() {
        return Err(declined());
    }
    output.show_versioned(&Accepted { accepted: &accepted }, || {
        format!("Accepted {} of {}.", accepted.len(), count(violations.len(), "finding"))
    });
    Ok(if accepted.len() == violations.len() { exit::SUCCESS } else { exit::NEEDS_PERSON })
}
