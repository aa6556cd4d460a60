//! What must hold of each parser, whatever it is given. Each public function is a fuzz target.
//!
//! They are a crate of the workspace, apart from the fuzzer, so that its lints and tests keep them working.

mod code;
mod input;
mod policy;
mod projects;
mod reports;
mod secrets;
mod source_control;
#[cfg(test)]
mod tests;

pub use code::{change, source};
use input::{first_line, halves, text};
pub use policy::policy;
pub use projects::{detection, settings, step_output};
pub use reports::{reports, runner_output};
pub use secrets::secrets;
pub use source_control::source_control;

/// Markdown that people and agents write.
pub fn documents(bytes: &[u8]) {
    let text = text(bytes);
    truegreen_flows::fuzzing::spec(&text);
    truegreen_learn::fuzzing::skill(&text);
}

/// What an agent answers, and what a person types.
pub fn replies(bytes: &[u8]) {
    let text = text(bytes);
    truegreen_flows::fuzzing::reply(&text);
    truegreen_flows::pr::Options::from_words(&text);
    truegreen_learn::chat::closing_questions(&text);
    truegreen_learn::chat::plain_answer(&text);
}

/// What `ask` is asked. Looking for slips in each word is slow, so it shares its time with nothing.
pub fn questions(bytes: &[u8]) {
    truegreen_engine::fuzzing::question(&text(bytes));
}

/// A host's payload, a transcript, or a shell line.
pub fn hooks(bytes: &[u8]) {
    truegreen_hosts::hook::fuzzing::payload(bytes);
    let text = text(bytes);
    truegreen_hosts::hook::fuzzing::shell_line(&text);
    let (before, after) = halves(&text);
    truegreen_engine::fuzzing::gate_script(before, after);
}

/// The name of a host's settings file, and then its text.
pub fn host_files(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (name, text) = first_line(&text);
    truegreen_hosts::install::fuzzing::settings(name, text);
}
