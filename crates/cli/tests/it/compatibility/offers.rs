//! What today's program offers, held to each snapshot of promises.

use serde_json::Value;
use truegreen_core::Rule;

use super::promises::{Promises, Writer, items, joined, word};
use crate::docs::{commands, schemas};
use crate::harness::{Project, Ran, wait_until};
use crate::mcp::client::Client;
use crate::samples::{one_step, shell_project};

fn facts_of(argument: &Value) -> Vec<String> {
    let aliases =
        items(&argument["flags"]).iter().skip(1).map(|flag| format!("also {}", word(flag)));
    let values = items(&argument["choices"]).iter().flat_map(|choice| items(&choice["names"]));
    let kind = match (&argument["value_name"], items(&argument["choices"])) {
        (Value::Null, _) => "a switch",
        (_, []) => "takes a value",
        _ => "takes a choice",
    };
    let others = [
        Some(kind.to_owned()),
        (argument["repeatable"] == true).then(|| "repeatable".to_owned()),
        argument["delimiter"].as_str().map(|it| format!("parted by `{it}`")),
        argument["default"].as_str().map(|it| format!("by default {it}")),
    ];
    aliases
        .chain(values.map(|it| format!("={}", word(it))))
        .chain(others.into_iter().flatten())
        .collect()
}

#[test]
fn the_command_line_keeps_its_promises() {
    let mut offered = Promises::default();
    // Only truegreen itself starts a hidden command.
    for command in commands().iter().filter(|command| command["hidden"] == false) {
        let (name, mut position, mut required) = (word(&command["command"]), 0, Vec::new());
        for argument in items(&command["arguments"]) {
            let own = items(&argument["flags"]).first().map(word).unwrap_or_else(|| {
                position += 1;
                format!("ARGUMENT {position}")
            });
            offered.add(&format!("{name} {own}"), facts_of(argument));
            required.extend((argument["required"] == true).then_some(own));
        }
        offered.add(
            &name,
            [format!("requires {}", joined(&required.into_iter().collect(), ", ", "nothing"))],
        );
    }
    offered.keep("commands");
}

#[test]
fn the_schemas_keep_their_promises() {
    let (mut outputs, mut configs) = (Promises::default(), Promises::default());
    for (name, schema) in schemas() {
        match name.ends_with("config") {
            true => configs.add_schema(name, schema, Writer::User),
            false => outputs.add_schema(name, schema, Writer::Truegreen),
        }
    }
    outputs.keep("json");
    configs.keep("config");
}

#[test]
fn the_mcp_tools_keep_their_promises() {
    let mut offered = Promises::default();
    for tool in &Client::new(&Project::folder(&[])).tools {
        let name = word(&tool["name"]);
        offered.add_schema(&format!("{name} arguments"), &tool["inputSchema"], Writer::User);
        offered.add_schema(&format!("{name} result"), &tool["outputSchema"], Writer::Truegreen);
    }
    offered.keep("mcp");
}

#[test]
fn the_rules_keep_their_names_and_weights() {
    let mut offered = Promises::default();
    for rule in Rule::ALL {
        let fixed = if rule.is_fixed() { "fixed" } else { "may be set" };
        offered.add(rule.name(), [rule.default_severity().to_string(), fixed.to_owned()]);
    }
    offered.keep("rules");
}

#[test]
fn the_toolchains_keep_their_names() {
    let refusal = Project::new(&[("truegreen.toml", "tier.shop.toolchain = '?'")]).json("check");
    let mut offered = Promises::default();
    for name in refusal.at("/error/hint").trim_start_matches("use one of: ").split(", ") {
        offered.add(name, []);
    }
    offered.keep("toolchains");
}

#[test]
fn the_exit_codes_keep_their_meanings() {
    let mut offered = Promises::default();
    let mut note = |case: &str, ran: Ran| {
        let error = ran.json["error"]["code"].as_str().map(|code| format!("error {code}"));
        offered.add(case, error.into_iter().chain([format!("exits {}", ran.code)]));
    };
    let project = shell_project();
    note("status, with no verdict", project.json("status"));
    note("check, with PROCEED", project.json("check"));
    note("check, with an unknown flag", project.json("check --nonsense"));
    note("begin --reset, with no person", project.json("begin --reset"));
    project.write("src/tax", "20");
    note("check, with STOP", project.json("check"));
    project.commit();
    note("check, with REVIEW", project.json("check"));
    note(
        "check --fail-on approval, with a REVIEW that needs none",
        project.json("check --reuse --fail-on approval"),
    );
    note("flow, waiting for the calling agent", project.json("flow refine tip: add a tip"));
    project.write("quality/gate.sh", "exit 7");
    note("gate, whose script exits 7", project.with_env("TRUEGREEN_HOME", "../state").json("gate"));

    let project = one_step("check", "touch \"$OUTSIDE/started\"; sleep 600", "");
    let first =
        project.truegreen("check --json").stdout(std::process::Stdio::piped()).spawn().unwrap();
    wait_until(|| project.outside("started").exists());
    note("check, beside another", project.json("check"));
    project.sh(&format!("kill -TERM {}", first.id()));
    note("check, ended by TERM", first.wait_with_output().unwrap().into());
    project.write("truegreen.toml", "tier = 1");
    note("check, with a bad config", project.json("check"));
    offered.keep("exit-codes");
}
