//! The published schemas are the program's, and fit what it really prints.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{commands, is_current};
use crate::harness::{Project, Ran};
use crate::learn::{DRAFT, NAME, PROPOSE, skill};
use crate::samples::{one_step, shell_project};

/// Each that `truegreen schema` offers, with its name.
pub(crate) fn schemas() -> &'static [(String, Value)] {
    static ALL: LazyLock<Vec<(String, Value)>> = LazyLock::new(|| {
        let command = commands().iter().find(|it| it["command"] == "truegreen schema").unwrap();
        let (project, choices) =
            (Project::folder(&[]), command["arguments"][0]["choices"].as_array());
        let names = choices.unwrap().iter().map(|choice| choice["names"][0].as_str().unwrap());
        names.map(|name| (name.to_owned(), project.run(&format!("schema {name}")).json)).collect()
    });
    &ALL
}

#[test]
fn the_generated_schemas_are_current() {
    for (name, schema) in schemas() {
        is_current(&format!("schemas/{name}.json"), &format!("{schema:#}\n"));
    }
}

/// In an order in which each works. The first word names the schema.
const OUTPUTS: &str = "init init
    baseline baseline show
    baseline-update baseline update
    begin begin
    verdict check --output junit=../tests.xml
    verdict status
    verdict audit
    plan check --dry-run
    history audit --history 1
    ask ask did we break anything
    mutate mutate
    error check --tier none
    explain explain flaky
    escalate escalate why
    complexity complexity
    report report
    inspect inspect ../tests.xml
    ci-flags ci flags
    ci-notify ci notify ../absent.json
    gate gate --dry-run
    flow flow refine tip: add a tip
    flow-prompts flow prompts
    flow-prompts flow prompts review
    learn-list learn list
    learn-ignore learn ignore editors
    learn-curate learn curate
    learn-eval learn eval --host claude --case 1 --command true
    install install --host cursor
    doctor doctor --host cursor
    install uninstall
    completions completions bash
    help flow --help";

/// What a command printed last, after its questions.
fn last_document(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout[ran.stdout.rfind("{\r\n  \"schema\"").unwrap()..]).unwrap()
}

#[test]
fn every_schema_fits_real_output() {
    let mut untried = BTreeSet::from_iter(schemas().iter().map(|(name, _)| name.as_str()));
    let mut fits = |name: &str, output: &Value| {
        let (_, schema) = schemas().iter().find(|(known, _)| known == name).unwrap();
        let validator = jsonschema::validator_for(schema).unwrap();
        validator.validate(output).unwrap_or_else(|error| panic!("{name}: {error}\n{output}"));
        assert!(!validator.is_valid(&json!({"schema": 1})), "{name} fits anything");
        untried.remove(name);
    };
    let project =
        shell_project().with_env("NO_COLOR", "1").with_env("GITHUB_EVENT_PATH", "../event.json");
    project.write("../event.json", "{}");
    project.write(DRAFT, &skill());
    project.write("fee.py", "def fee():\n    return 5\n");
    project.commit();
    for (name, command) in OUTPUTS.lines().filter_map(|line| line.trim().split_once(' ')) {
        match name {
            "verdict" => project.write("src/tax", "20"),
            "gate" => project.write("quality/gate.sh", "true"),
            _ => {}
        }
        fits(name, &project.json(command).json);
    }

    let agreed =
        |command: &str| last_document(&project.at_terminal(&format!("{command} --json"), "y"));
    let id = project.json("escalate again").at("/id").to_owned();
    fits("explain", &project.json(&format!("explain {id}")).json);
    fits("accept", &agreed(&format!("accept {id}")));
    let proposed = project.json(PROPOSE);
    fits("learn-propose", &proposed.json);
    fits("learn-reject", &project.json(&format!("learn reject {}", proposed.at("/id"))).json);
    fits("learn-reject", &agreed(&format!("learn reject --undo {NAME}")));
    fits("learn-approve", &agreed(&format!("learn approve {}", project.json(PROPOSE).at("/id"))));

    let nested = one_step("check", "\"$TRUEGREEN\" check --json > \"$OUTSIDE/inner\"", "");
    nested.append(
        "truegreen.toml",
        "[[tier.shop.step]]\nname = 'other'\nkind = 'check'\nrun = 'true'\n",
    );
    nested.run("check");
    fits("deferred", &serde_json::from_str(&nested.read("../inner")).unwrap());
    assert_eq!(Vec::from_iter(untried), ["config", "user-config"]);
}
