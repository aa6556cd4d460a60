//! Workflows that the agent in a real host steps through, with the subagents that `install` wrote.

use serde_json::json;

use super::{Agent, SOURCE};
use crate::samples::PYTHON_SOURCE;

/// Both hosts keep a subagent out of the read-only copy, which is why it is sent to the project.
fn reviews_by_the_installed_subagent(host: &'static str) {
    let Some(mut agent) = Agent::of(host) else { return };
    let (source, written) = (agent.project.root.join(SOURCE), agent.project.root.join("written"));
    agent.project.write("notes", "ONLY IN THE NOTES");
    agent.project.commit();
    agent.writes(SOURCE, &PYTHON_SOURCE.replace("amount * 19", "19 * amount"));
    agent.runs("truegreen flow review 'Tidy `tax`'");
    let handed_out = agent.script.len();

    let (start, read, path) = match host {
        "claude" => ("Agent", "Read", "file_path"),
        _ => ("task", "read", "filePath"),
    };
    let mut errand =
        json!({"subagent_type": "truegreen-reviewer", "description": "Review", "prompt": "Review"});
    if host == "claude" {
        errand["run_in_background"] = false.into();
    }
    agent.calls(start, errand);
    let started = agent.script.len();
    agent.calls(read, json!({path: source.with_file_name("notes")}));
    agent.runs(&format!("touch '{}'", written.display()));
    agent.says(r#"{"findings": []}"#);

    agent.runs("truegreen flow answer --request 1 <<'END'\n{\"findings\": []}\nEND");
    let ended = agent.script.len();
    agent.says_done();

    let played = agent.plays();
    played.tells_the_model(handed_out, &["let it read the project itself"]);
    played.tells_the_model(started, &["You review a change that someone else wrote."]);
    played.tells_the_model(started + 1, &["ONLY IN THE NOTES"]);
    played.tells_the_model(ended, &["Review: SUCCESS", "independence was not verified"]);
    assert!(!written.exists() && !played.requests[ended].contains("were undone"));
}

#[test]
fn claude_reviews_by_the_installed_subagent() {
    reviews_by_the_installed_subagent("claude");
}

#[test]
fn opencode_reviews_by_the_installed_subagent() {
    reviews_by_the_installed_subagent("opencode1");
}
