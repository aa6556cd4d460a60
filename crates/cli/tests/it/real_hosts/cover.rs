//! `flow cover` with the real hosts, which have to work inside its sandbox.

use serde_json::json;

use super::{Agent, SOURCE};
use crate::harness::tools;
use crate::samples::PYTHON_SOURCE;

fn covers(host: &'static str, sandbox: &str) {
    let Some(mut agent) = Agent::of(host) else { return };
    agent.project.write(SOURCE, &format!("{PYTHON_SOURCE}\n\ndef toll():\n    return 5\n"));
    agent.project.commit();
    let config = format!("[cover]\nsandbox = '{sandbox}'\n");
    agent.project.write("../home/.config/truegreen/config.toml", &config);

    // As after a first start. The sandbox shows only folders that exist.
    agent.project.sh("cd ~ && mkdir -p .cache .local/share/opencode .local/state/opencode");

    let test = r"from shop import toll\n\n\ndef test_toll():\n    assert toll() == 5\n";
    agent.runs(&format!("printf '{test}' >snapshot/test_toll.py"));
    agent.runs("sh orders/try 'python -m pytest -q test_toll.py'");
    let after_the_try = agent.script.len();
    let reply = json!({"result": "tests", "files": ["test_toll.py"], "title": "a", "risk": "b", "why": "c"});
    agent.script.push(json!({"text": reply.to_string()}));

    let line = format!(
        "PATH=\"$PATH:{}\" truegreen flow cover --local --agent {} ||
          cat ~/.local/state/truegreen/trees/*/flows/*/transcript.md",
        tools().join("bwrap/bin").display(),
        host.trim_end_matches(['1', '2']),
    );
    let played = agent.plays_under(&["sh", "-c", &line]);
    assert!(played.output.contains(&format!("in a {sandbox} sandbox")), "{}", played.output);
    let told = &played.requests[after_the_try];
    assert!(told.contains("1 passed in"), "{told}");
}

#[test]
fn claude_under_bubblewrap() {
    covers("claude", "bubblewrap");
}

#[test]
fn claude_under_landlock() {
    covers("claude", "landlock");
}

#[test]
fn gemini_under_bubblewrap() {
    covers("gemini", "bubblewrap");
}

#[test]
fn opencode_under_bubblewrap() {
    covers("opencode2", "bubblewrap");
}
