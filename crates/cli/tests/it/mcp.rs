//! The MCP server, through its standard input and output.

pub(crate) mod client;
mod flows;
mod forms;
mod learn;
mod long_runs;

use serde_json::{Value, json};

use self::client::{Client, WITH_HANDSHAKE, WITHOUT_HANDSHAKE};
use crate::harness::{Project, Ran, skip, tools};
use crate::samples::shell_project;

const TOOLS: &str = "check status ask explain escalate accept flow_start flow_next flow_answer \
    flow_confirm flow_show flow_abort learn_propose learn_list learn_approve learn_reject \
    learn_ignore learn_curate";

#[test]
fn every_tool_answers_with_and_without_a_handshake() {
    for revision in ["2025-06-18", WITH_HANDSHAKE, WITHOUT_HANDSHAKE] {
        let project = shell_project();
        let mut client = Client::speaking(&project, revision, json!({}));
        assert_eq!(client.call("status", json!({})).at("/state"), "unchecked");

        project.write("src/tax", "20");
        let checked = client.call("check", json!({})).says("STOP  1 test broke");
        assert_eq!((checked.code, checked.at("/state")), (0, "finished"));
        assert_eq!(client.call("status", json!({})).at("/decision"), "STOP");
        let asked = client.call("ask", json!({"question": "Did we break anything?"})).says("Yes:");
        assert_eq!(asked.at("/answer"), "yes");
        client.call("explain", json!({"id": checked.at("/violations/0/id")})).says("got 20");
        assert_eq!(client.call("explain", json!({"id": "test-broke"})).at("/severity"), "high");

        project.write("src/tax", "19");
        assert_eq!(client.call("status", json!({})).at("/state"), "unchecked");
        let escalated = client.call("escalate", json!({"reason": "which rate applies?"}));
        let checked = client.call("check", json!({"profile": "full", "tiers": ["shop"]}));
        assert_eq!(checked.each("/violations", "id"), [escalated.at("/id")]);
        assert_eq!(checked.at("/receipt/profile"), "full");
    }
}

#[test]
fn a_check_starts_from_the_task_and_so_leaves_out_the_users_earlier_edits() {
    let project = shell_project();
    project.write("src/tax", "20");
    project.run("begin");
    project.write("notes", "mine");
    let checked = Client::new(&project).call("check", json!({}));
    assert_eq!(checked.at("/receipt/base/source"), "task");
    assert_eq!(checked.each("/violations", "rule"), ["still_failing"]);
}

#[test]
fn only_the_tools_that_change_nothing_say_so() {
    let client = Client::new(&Project::folder(&[]));
    let hinted = |hint: &str| -> Vec<&Value> {
        let found = client.tools.iter().filter(|tool| tool["annotations"][hint] == true);
        found.map(|tool| &tool["name"]).collect()
    };
    assert_eq!(
        hinted("readOnlyHint"),
        ["status", "explain", "flow_show", "learn_list", "learn_curate"]
    );
    assert_eq!(
        hinted("openWorldHint"),
        ["check", "ask", "flow_start", "flow_next", "flow_answer", "flow_confirm"]
    );
}

#[test]
fn the_server_outlives_bad_input_and_a_project_that_cannot_be_checked() {
    let project = Project::folder(&[]);
    let mut client = Client::new(&project);
    client.call("check", json!({})).fails_as("no_steps", 1).says("hint: a supported toolchain");
    project.write("truegreen.toml", "[tier\n");
    client.call("ask", json!({"question": "ok?"})).fails_as("config", 1).says("truegreen.toml");
    for (tool, arguments, words) in [
        ("check", json!({"base": "main"}), "takes: profile, tiers, wait_seconds"),
        ("check", json!({"profile": "quick"}), "`quick`"),
        ("status", json!({"wait": true}), "takes no arguments"),
        ("ask", json!({}), "missing field `question`"),
        ("explain", json!({"id": "nothing"}), "neither a rule"),
        ("escalate", json!({"reason": " "}), "the reason is empty"),
        ("accept", json!({"ids": []}), "no finding was named"),
    ] {
        client.call(tool, arguments).fails_as("usage", 1).says(words);
    }
    let id = client.begin_call("deploy", json!({}));
    assert_eq!(client.response(id)["error"]["code"], -32602);
    assert_eq!(Client::new(&project).tools.len(), TOOLS.split(' ').count());
}

#[test]
fn a_client_that_leaves_at_once_ends_the_server_quietly() {
    let ran = Project::folder(&[]).run("-C nowhere mcp --json");
    assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
}

#[test]
fn the_inspector_lists_and_calls_each_tool() {
    let inspector = tools()
        .join("hosts/node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js");
    if !inspector.is_file() && !skip("the MCP Inspector is not installed") {
        return;
    }
    let project = shell_project();
    project.write("src/tax", "20");
    let inspect = |arguments: &str| -> Ran {
        let mut node = project.command(tools().join("node24/bin/node").to_str().unwrap());
        node.arg(&inspector).args(["--cli", env!("CARGO_BIN_EXE_truegreen"), "mcp", "--method"]);
        node.args(arguments.split(' ')).output().unwrap().into()
    };
    let call = |tool: &str| inspect(&format!("tools/call --tool-name {tool}"));

    assert_eq!(inspect("tools/list").each("/tools", "name").join(" "), TOOLS);
    let checked = call("check --tool-arg wait_seconds=45");
    let id = checked.at("/structuredContent/violations/0/id");
    assert_eq!(call("status").at("/structuredContent/decision"), "STOP");
    assert_eq!(call("ask --tool-arg question=regressions?").at("/structuredContent/answer"), "yes");
    call("explain --tool-arg id=test_broke").says("cannot be turned off or accepted");
    call("escalate --tool-arg reason=stuck").says("truegreen accept");
    call(&format!("accept --tool-arg ids=[\"{id}\"]")).says("cannot be accepted");
}
