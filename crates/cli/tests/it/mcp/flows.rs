//! Stepping through workflows.

use serde_json::{Value, json};

use super::client::{Client, WITH_HANDSHAKE, WITHOUT_HANDSHAKE};
use crate::fake_github::FakeGitHub;
use crate::harness::{Project, wait_until};
use crate::samples::shell_project;

fn changed() -> Project {
    let project = shell_project();
    project.write("notes", "The tax is 19.\n");
    project
}

fn review() -> Value {
    json!({"workflow": "review", "input": "Note the tax"})
}

#[test]
fn a_review_goes_from_its_start_to_its_handoff() {
    let project = changed();
    let mut client = Client::speaking(&project, WITHOUT_HANDSHAKE, json!({}));
    client.call("flow_show", json!({})).fails_as("no_run", 1);
    let started = client.call("flow_start", review()).says("`flow_answer`, with `request` 1");
    assert_eq!(started.at("/assignment/subagent"), "truegreen-reviewer");
    assert_eq!(client.call("flow_next", json!({})).json, started.json);
    assert_eq!(project.json("flow show").json["assignment"], started.json["assignment"]);

    for wrong in
        [json!({"request": 1}), json!({"request": 7, "answer": "{}"}), json!({"answer": "{}"})]
    {
        client.call("flow_answer", wrong).fails_as("usage", 1);
    }
    let prose = client.call("flow_answer", json!({"request": 1, "answer": "All is well."}));
    assert_eq!(prose.json["assignment"]["is_correction"], true);
    let ended = client.call("flow_answer", json!({"request": 2, "answer": {"findings": []}}));
    assert_eq!(ended.says("not verified").at("/state"), "success");
    project.write("notes", "The tax is 20.\n");
    assert_eq!(client.call("flow_show", json!({})).at("/state"), "outdated");
}

#[test]
fn an_answer_that_was_taken_between_two_calls_is_not_taken_again() {
    let project = changed();
    let mut client = Client::new(&project);
    client.call("flow_start", review());
    let prose = json!({"request": 1, "answer": "All is well.", "wait_seconds": 0});
    client.call_once("flow_answer", prose);
    wait_until(|| {
        let run = project.json("flow show");
        run.json["request"] == 2 && run.at("/state") == "waiting"
    });
    while client.call_once("status", json!({})).at("/state") == "running" {}
    let collected = client.call("flow_answer", json!({"request": 1, "answer": "All is well."}));
    assert_eq!((collected.at("/state"), &collected.json["request"]), ("waiting", &json!(2)));
    assert_eq!(client.call("flow_abort", json!({})).at("/state"), "aborted");
}

#[test]
fn only_a_yes_in_a_form_publishes() {
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    project.write("notes", "The tax is 19.\n");
    let pr = json!({"workflow": "pr", "input": "notes"});
    let mut formless = Client::new(&project);
    let asked = formless.call("flow_start", pr.clone()).says("Call `flow_confirm`");
    let relayed = json!({"request": asked.json["request"], "answer": "yes"});
    formless.call("flow_answer", relayed).fails_as("needs_person", 1);
    formless.call("flow_confirm", json!({})).fails_as("needs_person", 1).says("flow next");

    let mut client = Client::speaking(&project, WITH_HANDSHAKE, json!({"elicitation": {}}));
    for (is_ticked, pulls) in [(false, 0), (true, 1)] {
        assert_eq!(github.writes(), [""; 0]);
        let asked = client.call("flow_start", pr.clone());
        let id = client.begin_call("flow_confirm", json!({}));
        let form = client.until(|message| message["method"] == "elicitation/create");
        assert_eq!(form["params"]["message"], asked.at("/question/text"));
        let boxes = form["params"]["requestedSchema"]["properties"].as_object().unwrap();
        let said = json!({boxes.keys().next().unwrap(): is_ticked});
        client.send(json!({"id": form["id"], "result": {"action": "accept", "content": said}}));
        client.finish_call("flow_confirm", id);
        let ended = client.call("flow_confirm", json!({}));
        assert_eq!((ended.json["next"].is_null(), github.open_pulls().len()), (true, pulls));
    }
}
