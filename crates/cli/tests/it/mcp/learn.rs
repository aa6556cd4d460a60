//! Proposing a skill, and approving it through a form.

use serde_json::json;

use super::client::{Client, WITH_HANDSHAKE};
use crate::harness::Project;
use crate::learn::{DESCRIPTION, NAME, PASSWORD, QUESTION, SAVED, STEPS, skill};

#[test]
fn a_skill_is_written_only_on_a_yes_in_the_form() {
    let project = Project::new(&[("README.md", "")]);
    let mut client = Client::speaking(&project, WITH_HANDSHAKE, json!({"elicitation": {}}));
    let mut draft = json!({"name": NAME, "description": DESCRIPTION, "body": STEPS});
    let id = client.call("learn_propose", draft.clone()).says(QUESTION).at("/id").to_owned();
    draft["files"] = json!({"login.md": format!("password: {PASSWORD}")});
    client.call("learn_propose", draft).fails_as("secret", 1);
    assert_eq!(client.call("learn_list", json!({})).each("/proposals", "id"), [&id]);
    Client::new(&project).call("learn_approve", json!({"id": id})).fails_as("needs_person", 1);

    for is_yes in [false, true] {
        assert_eq!(project.learned(), [""; 0]);
        let call = client.begin_call("learn_approve", json!({"id": id}));
        let form = client.until(|message| message["method"] == "elicitation/create");
        assert!(form["params"]["message"].as_str().unwrap().contains("+3. Apply only"));
        let answer = json!({"action": "accept", "content": {&id: is_yes}});
        client.send(json!({"id": form["id"], "result": answer}));
        assert_eq!(client.finish_call("learn_approve", call).code == 0, is_yes);
    }
    assert_eq!(project.read(SAVED), skill());
    assert_eq!(client.call("learn_curate", json!({})).each("/skills", "name"), [NAME]);

    let deletion = client.call("learn_propose", json!({"name": NAME, "intent": "delete"}));
    client.call("learn_reject", json!({"id": deletion.at("/id")})).says("Dropped");
    client.call("learn_ignore", json!({"topic": "aliases", "scope": "project"}));
    assert!(project.read("truegreen.toml").contains("aliases") && project.learned() == [SAVED]);
}
