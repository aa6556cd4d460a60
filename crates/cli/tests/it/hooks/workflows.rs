//! Stops during a workflow, and after one that fell short.

use serde_json::json;

use super::Chat;
use crate::fake_github::FakeGitHub;
use crate::harness::{Project, Ran, wait_until};
use crate::samples::{PYTHON_SOURCE, pytest_project, shell_project};

const NEW_TEST: &str = "from shop import fee\n\n\ndef test_new_fee():\n    assert fee() == 6\n";
const SPEC: &str = "# Fee\n\n## Acceptance Criteria\n\n1. The fee is 6.\n";

fn with_a_spec() -> Project {
    let project = pytest_project();
    project.write("spec.md", SPEC);
    project.commit();
    project
}

fn waits_for(ran: &Ran, role: &str) {
    assert_eq!(ran.at("/assignment/role"), role);
}

fn reach_the_test_writer(project: &Project) {
    waits_for(&project.json("flow tdd"), "analyst");
    let analysis = json!({"items": [{"number": 1, "class": "MISSING"}]});
    waits_for(&project.json(&format!("flow answer {analysis}")), "test-writer");
}

#[test]
fn new_tests_that_are_meant_to_fail_are_not_held_against_the_agent_but_all_else_is() {
    require!("pytest");
    let project = with_a_spec();
    let chat = Chat::begin(&project, "one");
    reach_the_test_writer(&project);
    chat.writes("tests/test_new.py", NEW_TEST);
    chat.sends("stop", json!({"hook_event_name": "SubagentStop"})).is_silent();

    let stop = chat.stops();
    let reason = stop.sends_back("Go on with `truegreen flow next`");
    assert!(!reason.contains("test_new_fee") && !reason.contains("Fix the cause"), "{reason}");
    chat.stops().releases("STOP: 1 test broke");
    chat.stops().releases("unfinished: `tdd` waits for the test-writer");

    chat.writes("shop.py", &PYTHON_SOURCE.replace("19", "20"));
    let stop = chat.stops();
    let reason = stop.sends_back("Sent back 2 of 3");
    assert!(reason.contains("test_tax") && !reason.contains("test_new_fee"), "{reason}");

    chat.writes("shop.py", PYTHON_SOURCE);
    project.run("flow abort");
    chat.stops().sends_back("Fix the cause");
}

#[test]
fn a_run_that_was_only_started_excuses_nothing() {
    require!("pytest");
    let project = with_a_spec();
    let chat = Chat::begin(&project, "one");
    chat.writes("tests/test_new.py", NEW_TEST);
    waits_for(&project.json("flow tdd"), "analyst");
    for round in ["1 of 3", "2 of 3", "3 of 3"] {
        assert!(chat.stops().sends_back(round).contains("test_new_fee"));
    }
    chat.stops().releases("STOP: 1 test broke");
}

#[test]
fn the_user_is_told_of_a_role_that_was_left_unplayed() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.writes("notes", "The tax is 19.\n");
    chat.stops().releases("PROCEED");
    chat.prompts("/review-loop");
    waits_for(&project.json("flow review Notes"), "reviewer");

    chat.sends("stop", json!({"background_tasks": [{"type": "subagent"}]})).is_silent();
    chat.stops().releases("unfinished: `review` waits for the reviewer");
    project.run("flow abort");
    chat.stops().is_silent();
}

#[test]
fn what_a_failed_run_left_goes_to_the_user_until_the_files_change() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.writes("src/tax", "20");
    waits_for(&project.json("flow review Tax"), "author");
    project.json("flow answer --unavailable").ends("failed");

    let stop = chat.stops();
    assert!(!stop.sends_back("Do not finish its work by other means").contains("Fix the cause"));
    chat.stops().says("STOP: 1 test broke").releases("ended on these files without success");

    chat.writes("src/tax", "21");
    chat.stops().sends_back("Fix the cause");
}

#[test]
fn only_a_process_that_a_run_started_is_left_to_that_run() {
    require!("pytest");
    let project = with_a_spec();
    let chat = Chat::begin(&project, "one");
    chat.writes("shop.py", &PYTHON_SOURCE.replace("19", "20"));
    let stop = r#"echo '{"session_id": "other"}' | "$TRUEGREEN" hook claude stop"#;
    let role = format!(
        "{stop} >../said; export -p | grep TRUEGREEN_ >../part; mv ../part ../variables; sleep 600"
    );
    let mut run = project.truegreen("flow tdd --agent-command");
    let mut run = run.arg(role).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| project.outside("variables").exists());

    let with_its_variables = project.sh(&format!(". ../variables; {stop}"));
    let meanwhile = chat.stops();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(project.read("../said"), "{}\n");
    assert!(with_its_variables.contains(r#""decision":"block""#), "{with_its_variables}");
    meanwhile.sends_back("Change nothing meanwhile");
    chat.stops().sends_back("Fix the cause");
}

#[test]
fn no_verify_is_refused_only_where_it_would_skip_our_check() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.runs("git commit -nm Tax").is_silent();
    project
        .sh("git config core.hooksPath .hooks && \"$TRUEGREEN\" install --git-hooks --host codex");
    chat.runs("cd src && git commit -nm Tax").says("pre-commit hook");
    chat.runs("git commit -m Tax").is_silent();
}

#[test]
fn a_plain_yes_to_that_very_question_opens_a_draft_pull_request() {
    const QUESTION: &str = "The plan is above. Open the draft pull request?";
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    let chat = Chat::begin(&project, "one");
    chat.writes("notes", "The tax is 19.\n");
    project.run("flow pr notes").says("Open the draft pull request?");
    let ends_on = |text: &str| chat.sends("stop", json!({"last_assistant_message": text}));
    let still_asks = || project.json("flow next").ends("needs_person");

    for (question, reply) in [
        ("Shall I tidy the notes?", json!({"prompt": "yes"})),
        ("Open the draft pull request, or wait?", json!({"prompt": "yes"})),
        (QUESTION, json!({"prompt": "yes, once you have renamed it"})),
        (QUESTION, json!({"prompt": "yes", "permission_mode": "plan"})),
        (QUESTION, json!({"prompt": "yes", "source": "schedule"})),
        (QUESTION, json!({"prompt": "yes", "agent_id": "helper"})),
    ] {
        ends_on(question);
        chat.sends("prompt", reply).is_silent();
        still_asks();
    }
    ends_on(QUESTION);
    Chat::begin(&project, "two").prompts("yes");
    chat.runs("ls");
    chat.prompts("yes");
    still_asks();
    assert_eq!(github.writes(), [""; 0]);

    ends_on(QUESTION).says("added    notes").releases("Nothing is published unless you reply yes");
    chat.sends("prompt", json!({"prompt": "Yes, please."})).says("truegreen flow next");
    let ended = project.json("flow next").ends("success");
    assert!(ended.transcript().contains("yes, by chat"));
    assert_eq!(github.open_pulls()[0]["draft"], true);
}
