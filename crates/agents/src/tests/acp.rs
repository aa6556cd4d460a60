use serde_json::Value;

use super::*;

const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/acp_agent.py");

fn started_by(line: &str, config: &str) -> Stage {
    let config = format!("{config}\n[agents.custom.mine]\nacp = {}", Value::from(line));
    Stage::new(Driver::Named("mine".to_owned()), &config)
}

fn agent(arguments: &str, config: &str) -> Stage {
    started_by(&format!("python3 '{AGENT}' {arguments}"), config)
}

/// The parameters of each message of one method that the agent got.
fn heard(stage: &Stage, method: &str) -> Vec<Value> {
    let all = stage.read("heard.jsonl");
    let all = all.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|it| it["method"] == method).map(|it| it["params"].clone()).collect()
}

fn last_prompt(stage: &Stage) -> String {
    let last = heard(stage, "session/prompt").pop().unwrap();
    last["prompt"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn the_reply_is_the_models_last_message_without_notices_or_history() {
    let mut stage = agent("load", "");
    assert_eq!(stage.ask("one").unwrap(), "one");
    assert_eq!(stage.ask("two").unwrap(), "two");
    assert_eq!([heard(&stage, "session/new").len(), heard(&stage, "session/load").len()], [1, 1]);
    assert_eq!(last_prompt(&stage), "two");
    assert!(stage.read("log").contains("[acp] notice: Warning"));
}

#[test]
fn an_agent_that_cannot_take_up_a_session_is_given_the_earlier_exchange() {
    let mut stage = agent("", "");
    stage.ask("one").unwrap();
    assert_eq!(stage.ask("two").unwrap(), "two");
    assert!(last_prompt(&stage).contains("# You replied\n\none"));
}

#[test]
fn a_model_is_chosen_or_its_refusal_names_those_on_offer() {
    let mut stage = agent("", "agents.model = 'large'");
    stage.ask("one").unwrap();
    assert_eq!(heard(&stage, "session/set_config_option")[0]["value"], "large");
    let mut stage = agent("", "agents.model = 'huge'");
    stage.fails("one", "is unavailable: it refused the model `huge` (it offers small, large)");
    assert!(heard(&stage, "session/prompt").is_empty());
}

#[test]
fn permission_follows_the_role_and_a_refused_agent_is_told_to_go_on() {
    for (role, call, is_allowed) in [
        (Role::Implementer, "edit src/new.py", true),
        (Role::Implementer, "execute /", true),
        (Role::Implementer, "edit ../log", false),
        (Role::Implementer, "delete new/../../log", false),
        (Role::Implementer, "edit link/new", false),
        (Role::Implementer, "switch_mode .", false),
        (Role::Reviewer, "read shop.py", true),
        (Role::Reviewer, "read ../log", false),
        (Role::Reviewer, "edit shop.py", false),
        (Role::Reviewer, "execute .", false),
        (Role::Reviewer, "other .", false),
    ] {
        let mut stage = Stage { role, ..agent("", "") };
        std::os::unix::fs::symlink("..", stage.path("work/link")).unwrap();
        let reply = stage.ask(&format!("ask {call}")).unwrap();
        assert_eq!(!reply.starts_with("That call was refused"), is_allowed, "{role} {call}");
        assert!(!stage.read("heard.jsonl").contains("_always"));
    }
}

#[test]
fn a_turn_that_runs_out_of_time_is_cancelled_and_then_ended() {
    for order in ["hang", "freeze"] {
        let mut stage = Stage { time_limit: Duration::from_secs(2), ..agent("", "") };
        assert_eq!(stage.ask(order), Err(Fault::TimedOut { seconds: 2 }));
        // On a busy machine the time may be up before the prompt is sent.
        if order == "hang" && stage.read("heard.jsonl").contains("session/prompt") {
            assert_eq!(heard(&stage, "session/cancel").len(), 1);
        }
    }
}

#[test]
fn each_other_fault_is_named() {
    agent("login", "").fails("one", "is unavailable: it needs you to log in");
    agent("", "").fails("crash", "it exited with 1: it broke");
    agent("", "").fails("flood", "over the limit of 8 MiB");
    agent("", "").fails("end max_tokens", "ran out of tokens");
    agent("", "").fails("end cancelled", "cancelled its turn");
    started_by("no-such-agent-program", "").fails("one", "is unavailable: it exited with 127");
    started_by("yes", "").fails("one", "not the Agent Client Protocol");
}
